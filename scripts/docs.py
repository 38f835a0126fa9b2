"""Rewrites the parts of the docs that are made from the code. A test fails while they are out of date.

A code block that follows a comment with a file's path, such as `<!-- examples/hit.py -->`, shows that file.
"""

import json
import re
from pathlib import Path

from launcher.commands.scope.picture import Scope
from launcher.config import Config
from launcher.config.schema import walk
from launcher.daemon.core.counting.feeder import TRANSITIONS
from launcher.testing import Rig

ROOT = Path(__file__).parents[1]
MADE = re.compile(r"(?<=<!-- made by scripts/docs.py -->\n).*(?=<!-- end -->)", re.DOTALL)
LISTING = re.compile(r"(<!-- (\S+) -->\n```\w*\n).*?(?=^```$)", re.DOTALL | re.MULTILINE)


def config_keys():
    yield "| Key | Default | Meaning |\n|---|---|---|"
    for name, spec, value in walk(Config()):
        yield f"| `{name}` | {'' if value is None else f'`{json.dumps(value)}`'} | {spec.metadata['doc']} |"


def launch_diagram():
    yield "```mermaid\nstateDiagram-v2\n    [*] --> idle"
    for (before, after), reason in TRANSITIONS.items():
        yield f"    {before} --> {after}: {reason}"
    yield "```"


def scope_picture():
    rig = Rig(seed=1)
    events, scope = rig.client.events(timeout=0, pins=True), Scope(rig.client.status(), seconds=2)
    rig.client.deal(7)
    rig.wait(0.2)
    for event in events:
        scope.take(event)
    return ["```", *(line.rstrip() for line in scope.frame(rig.now, 80)), "```"]


MAKERS = {"diagnosis.md": scope_picture, "config.md": config_keys, "counting.md": launch_diagram}


def pages():
    for path in sorted(ROOT.glob("docs/*.md")):
        text = path.read_text(encoding="utf-8")
        if path.name in MAKERS:
            before, after = MADE.split(text)
            text = before + "\n".join(MAKERS[path.name]()) + "\n" + after
        yield path, LISTING.sub(lambda found: found[1] + (ROOT / found[2]).read_text(encoding="utf-8"), text)


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
