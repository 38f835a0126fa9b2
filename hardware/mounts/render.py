"""`make mounts`: renders and checks the STL files in dist/, and redraws the pictures and the template here."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from solid import faults, triangles

HERE = Path(__file__).parent
DIST = HERE.parents[1] / "dist"
DRAWN_FROM = HERE / "drawn-from.sha256"
PICTURES = {
    "bracket": ["--camera=0,0,0,40,0,335,0", "--viewall", "--autocenter", "--imgsize=800,560"],
    "tray": ["--camera=0,0,0,55,0,25,0", "--viewall", "--autocenter", "--imgsize=800,560"],
    "measure": ["--camera=0,11,0,0,0,0,235", "--projection=ortho", "--imgsize=1200,780"],
}


def openscad(name: str, output: Path, *options: str) -> None:
    display = ["xvfb-run", "--auto-servernum"] if output.suffix == ".png" else []
    command = [
        *display,
        "openscad",
        "--hardwarnings",
        *options,
        "-o",
        str(output),
        str(HERE / f"{name}.scad"),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{name}.scad did not render:\n{done.stdout}{done.stderr}")


def solid(name: str) -> None:
    stl = DIST / f"{name}.stl"
    stl.unlink(missing_ok=True)  # a failed run must not leave the last measurements' part to be printed
    openscad(name, stl)
    if found := faults(triangles(stl.read_text())):
        stl.unlink()
        sys.exit(f"The {name} {' and '.join(found)}. Check measurements.scad.")
    print(f"dist/{stl.name}: one manifold solid that needs no supports")


def template() -> None:
    svg, pdf = DIST / "template.svg", HERE / "template.pdf"
    openscad("template", svg)
    # OpenSCAD paints shapes grey with a thick edge, which would blur the lines and the words.
    svg.write_text(svg.read_text().replace('stroke="black" fill="lightgray"', 'fill="black"'))
    undated = os.environ | {"SOURCE_DATE_EPOCH": "0"}
    subprocess.run(["rsvg-convert", "--format=pdf", "--output", pdf, svg], check=True, env=undated)
    svg.unlink()
    print("hardware/mounts/template.pdf: print it at 100%")


def sources() -> str:
    """A checksum of all that the pictures and the template are drawn from."""
    texts = [path.read_text(encoding="utf-8") for path in [*sorted(HERE.glob("*.scad")), Path(__file__)]]
    return hashlib.sha256("".join(texts).encode()).hexdigest() + "\n"


def is_drawn() -> bool:
    """Each version of the tools writes other bytes for the same drawing, so one that is current is left alone."""
    made = [DRAWN_FROM, HERE / "template.pdf", *(HERE / f"{name}.png" for name in PICTURES)]
    return all(path.exists() for path in made) and DRAWN_FROM.read_text() == sources()


def main() -> None:
    DIST.mkdir(exist_ok=True)
    solid("bracket")
    solid("tray")
    if is_drawn():
        print("hardware/mounts/template.pdf and the pictures are up to date")
        return
    template()
    for name, view in PICTURES.items():
        openscad(name, HERE / f"{name}.png", "--colorscheme=Tomorrow", *view)
    DRAWN_FROM.write_text(sources())


if __name__ == "__main__":
    main()
