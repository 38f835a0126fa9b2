"""Builds dist/card-launcher_VERSION_all.deb. It needs pip and dpkg-deb, but no root and no compiler."""

import argparse
import gzip
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from email.utils import formatdate
from importlib.metadata import Distribution, distributions
from pathlib import Path
from string import Template

from deb.libraries import BUNDLED, LOCK, PROJECT, ROOT, depends
from launcher import __version__

HERE = Path(__file__).parent
NAME = PROJECT["name"]
MAINTAINER = "The card-launcher contributors <card-launcher@example.org>"  # dpkg wants one; there is none
PRIVATE = f"usr/share/{NAME}"
DOCS = f"usr/share/doc/{NAME}"
SCRIPTS = {
    "launcher": "usr/bin/launcher",
    "rtupdate": f"usr/share/python3/runtime.d/{NAME}.rtupdate",
    "postinst": "DEBIAN/postinst",
    "prerm": "DEBIAN/prerm",
    "postrm": "DEBIAN/postrm",
}


def pip_install(folder: Path, *what: object) -> None:
    command = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-compile",
    ]
    command += ["--root-user-action=ignore", "--no-warn-conflicts", "--only-binary=:all:"]
    subprocess.run([*command, f"--constraint={LOCK}", f"--target={folder}", *map(str, what)], check=True)


def put(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    data = text.encode()
    path.write_bytes(gzip.compress(data, 9, mtime=0) if path.suffix == ".gz" else data)
    path.chmod(mode)


def add_python(tree: Path) -> None:
    """The project's wheel and the bundled ones, less what only pip has a use for."""
    folder = tree / PRIVATE
    pip_install(folder, "--no-deps", ROOT, *BUNDLED)
    shutil.rmtree(folder / "bin")
    for name in ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json"):
        for path in folder.glob(f"*.dist-info/{name}"):
            path.unlink()
    for path in folder.rglob("*"):
        if path.is_file():
            path.chmod(0o644)
    if compiled := next(folder.rglob("*.so"), None):
        raise SystemExit(f"{compiled.name} is for one kind of processor. Take that library from Debian.")


def add_system_files(tree: Path, work: Path, date: str) -> None:
    """The units and rules, the manual page and the completion. These need the program, and so its libraries."""
    # gpiod may need a compiler, and is imported only to open a chip.
    needs = [line for line in PROJECT["dependencies"] if not line.startswith("gpiod")]
    pip_install(work / "libraries", *needs)
    path = os.pathsep.join(map(str, (ROOT, work / "libraries")))
    command = [sys.executable, "-B", "-m", "deb.system_files", str(tree), date]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": path})


def add_docs(tree: Path, made_at: int) -> None:
    docs = tree / DOCS
    programs = shutil.ignore_patterns("*.py", "__pycache__")
    for folder in "docs", "hardware":
        shutil.copytree(ROOT / folder, docs / folder, ignore=programs, copy_function=shutil.copyfile)
    for name in "README.md", "CHANGELOG.md":
        put(docs / name, (ROOT / name).read_text("utf-8"))
    put(
        docs / "changelog.gz",
        f"{NAME} ({__version__}) stable; urgency=medium\n\n  * See CHANGELOG.md.\n\n"
        f" -- {MAINTAINER}  {formatdate(made_at).replace('-0000', '+0000')}\n",
    )
    libraries = sorted(distributions(path=[str(tree / PRIVATE)]), key=lambda library: library.name)
    put(docs / "copyright", "\n\n".join(_take_licence(library, tree / PRIVATE) for library in libraries))


def _take_licence(library: Distribution, folder: Path) -> str:
    """Debian keeps these in one file."""
    [info] = folder.glob(f"{library.name.replace('-', '_')}-*.dist-info")
    [licence] = info.rglob("LICENSE*")
    text = f"{library.name} {library.version}, in /{PRIVATE}:\n\n{licence.read_text('utf-8')}"
    licence.unlink()
    shutil.rmtree(info / "licenses", ignore_errors=True)
    return text


def add_control(tree: Path) -> None:
    for name, place in SCRIPTS.items():
        put(tree / place, (HERE / "files" / name).read_text(), 0o755)
    files = sorted(path for path in (tree / "usr").rglob("*") if path.is_file())
    sums = [f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(tree)}\n" for path in files]
    put(tree / "DEBIAN/md5sums", "".join(sums))
    control = Template((HERE / "files/control").read_text()).substitute(
        version=__version__,
        maintainer=MAINTAINER,
        size=sum(path.stat().st_size // 1024 + 1 for path in files),
        depends=", ".join(depends()),
    )
    put(tree / "DEBIAN/control", control)


def build(folder: Path) -> Path:
    made_at = int(os.environ.get("SOURCE_DATE_EPOCH") or time.time())
    package = folder / f"{NAME}_{__version__}_all.deb"
    depends()  # a library with no source is said before the downloads
    with tempfile.TemporaryDirectory(prefix="launcher-deb-") as work:
        tree = Path(work, "tree")
        add_python(tree)
        add_system_files(tree, Path(work), time.strftime("%Y-%m-%d", time.gmtime(made_at)))
        add_docs(tree, made_at)
        add_control(tree)
        for path in filter(Path.is_dir, tree.rglob("*")):
            path.chmod(0o755)
        folder.mkdir(parents=True, exist_ok=True)
        command = ["dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", str(tree), str(package)]
        environment = os.environ | {"SOURCE_DATE_EPOCH": str(made_at)}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
    return package


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m deb.build", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("dist"), help="where to put it")
    os.umask(0o022)
    try:
        built = build(parser.parse_args().folder)
    except subprocess.CalledProcessError:
        sys.exit("No package was built. The lines above say why.")
    print(f"Built {built}. To install it, run: sudo apt install {os.path.join('.', built)}")
