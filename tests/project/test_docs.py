"""The docs agree with the code, and their links and examples work."""

import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_args

import pytest

from launcher.commands.main import COMMANDS
from launcher.config.odds import PROFILES
from launcher.protocol.cures import FAULTS
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.parse import VERBS
from launcher.protocol.replies import Outcome, StatusReport
from launcher.protocol.requests import SimAction
from scripts.docs import pages

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("hardware/*.md"))]


def read(name):
    return (ROOT / name).read_text()


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_what_is_made_from_the_code_is_up_to_date():
    for path, text in pages():
        assert path.read_text() == text, "run scripts/docs.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[\w-]+\.md)\)", read("README.md").split("\n## Manual\n")[1]))
    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


def test_the_python_files_that_the_pages_name_exist():
    folders = ("launcher", "tests", "benchmarks", "scripts", "hardware", "examples", "deb")
    files = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {name for page in PAGES for name in re.findall(r"[` ]([\w/]+\.py)`", page.read_text())}
    assert len(named) > 10
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_every_command_verb_and_error_code_has_its_place():
    for page, names in (
        ("README.md", COMMANDS),
        ("docs/protocol.md", VERBS),
        ("docs/troubleshooting.md", FAULTS),
    ):
        assert [name for name in names if not re.search(rf"^\|.*`{name}\b", read(page), re.MULTILINE)] == []


def test_the_protocol_page_has_every_event_and_field():
    page = read("docs/protocol.md")
    events = get_args(ProtocolEvent)
    keys = {key.name for kind in (*events, Outcome, StatusReport) for key in fields(kind)}
    names = {*keys, *(event.name for event in events), *SimAction}
    assert [name for name in names if not re.search(rf"`(sim )?{name}\b", page)] == []


def test_the_table_of_odds():
    for name, odds in PROFILES.items():
        shares = odds.shares()
        fewest = min(cards for cards in shares if cards)
        row = rf"`{name}` \| {1 - shares[0]:.0%} \| {fewest} to {max(shares)}\b.* \| {odds.max_blanks} \|"
        assert re.search(row, read("docs/config.md"))


def test_the_safety_page_cites_tests_that_exist():
    tests = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))
    cited = re.findall(r"`(test_\w+)`", read("docs/safety.md"))
    assert len(cited) > 10
    assert [name for name in cited if f"def {name}(" not in tests] == []


def test_the_examples_of_the_testing_page_pass(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", read("docs/testing.md"), re.DOTALL)
    assert blocks[0] == read("examples/test_jam.py")
    (tmp_path / "bug.trace").write_text(read("tests/formats/b1799d6/trace.jsonl"))
    (tmp_path / "test_page.py").write_text("\n".join(block for block in blocks if "def test_" in block))
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "5 passed" in done.stdout, done.stdout
