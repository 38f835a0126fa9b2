"""Rewrites the parts of the docs that are made from the code. A test fails while they are out of date."""

import json
import re
from pathlib import Path

from launcher.config import Config
from launcher.config.schema import walk
from launcher.daemon.core.counting.feeder import TRANSITIONS

DOCS = Path(__file__).parents[1] / "docs"
MADE = re.compile(r"(?<=<!-- made by scripts/docs.py -->\n).*(?=<!-- end -->)", re.DOTALL)


def config_keys():
    yield "| Key | Default | Meaning |\n|---|---|---|"
    for name, spec, value in walk(Config()):
        yield f"| `{name}` | {'' if value is None else f'`{json.dumps(value)}`'} | {spec.metadata['doc']} |"


def launch_diagram():
    yield "```mermaid\nstateDiagram-v2\n    [*] --> idle"
    for (before, after), reason in TRANSITIONS.items():
        yield f"    {before} --> {after}: {reason}"
    yield "```"


def pages():
    for name, lines in (("config.md", config_keys()), ("counting.md", launch_diagram())):
        before, after = MADE.split((DOCS / name).read_text())
        yield DOCS / name, before + "\n".join(lines) + "\n" + after


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text)
