"""The Debian package, as far as it can be judged without installing it. tests/kernel installs it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.version import Version

from deb import libraries, manual
from launcher import __version__
from launcher.commands.main import COMMANDS

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run(sys.executable, "-m", "deb.build", folder, cwd=ROOT, umask=0o077)
    return folder / f"card-launcher_{__version__}_all.deb"


def test_each_library_comes_from_debian_or_is_bundled():
    assert sorted([*libraries.FROM_DEBIAN, *libraries.BUNDLED]) == sorted(libraries.requirements())


def test_the_lock_file_pins_what_pyproject_allows_and_names_no_host():
    _, *lines = libraries.LOCK.read_text().splitlines()
    pinned = dict(re.fullmatch(r"([\w-]+)==([\w.]+)", line).groups() for line in lines)
    for name, oldest in libraries.requirements().items():
        assert Version(pinned.get(name, "0")) >= Version(oldest), f"{name}: run make lock"


def test_lintian_finds_no_error_and_no_warning(package):
    run("lintian", "--fail-on=error,warning", package)


def test_the_package_has_the_program_its_data_and_units_that_run_it(package, tmp_path):
    run("dpkg-deb", "--extract", package, tmp_path)
    private = tmp_path / "usr/share/card-launcher"
    sources = [path for path in (ROOT / "launcher").rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in sources if not (private / path.relative_to(ROOT)).exists()] == []
    assert (private / "gpiozero/__init__.py").is_file()
    assert (tmp_path / "usr/share/doc/card-launcher/hardware/board.svg").is_file()  # the checklist needs it
    for unit in tmp_path.glob("usr/lib/systemd/system/*.service"):
        assert re.search("^ExecStart=/usr/bin/", unit.read_text(), re.MULTILINE), unit
    for path in tmp_path.glob("usr/**/*"):
        assert path.stat().st_mode & 0o026 == 0o004, f"{path} has the builder's umask"
        assert path.is_dir() or str(ROOT).encode() not in path.read_bytes(), path


def test_the_manual_page_has_every_command_with_its_options():
    shown = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", input=manual.manual_page("2026-01-01"))
    assert all(f"launcher {name} " in shown for name in COMMANDS)
    assert "--dry-run" in shown
    assert "list the steps, and change nothing" in shown


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("doc", "doctor"),
        ("install --dr", "--dry-run"),
        ("deal 7 --ur", "--url"),
        ("run --config -", ""),  # so bash completes a file
    ],
)
def test_bash_completes(typed, offered):
    press_tab = (
        f'COMP_WORDS=(launcher {typed}); COMP_CWORD={len(typed.split())}; _launcher; echo "${{COMPREPLY[@]}}"'
    )
    assert run("bash", "-ec", manual.completion() + press_tab).strip() == offered
