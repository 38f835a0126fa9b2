"""Writes the files that come from the program itself into the package's tree.

Usage: python -m deb.system_files TREE DATE
"""

import sys
from pathlib import Path

from deb import manual
from deb.build import put
from launcher.commands.install.installer import SERVICES, SHIPPED, USUAL_PROGRAM, shipped

PROGRAM = "/usr/bin/launcher"


def write(tree: Path, date: str) -> None:
    for name, place in SHIPPED.items():
        text = shipped(name).replace(USUAL_PROGRAM, PROGRAM)
        put(tree / ("usr/share" if place.startswith("polkit") else "usr/lib") / place, text)
    for unit in SERVICES:
        text = shipped(unit).replace(USUAL_PROGRAM, PROGRAM)
        text = text.replace("[Unit]\n", "[Unit]\nDocumentation=man:launcher(1)\n")
        put(tree / "usr/lib/systemd/system" / unit, text)
    put(tree / "usr/share/man/man1/launcher.1.gz", manual.manual_page(date))
    put(tree / "usr/share/bash-completion/completions/launcher", manual.completion())


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
