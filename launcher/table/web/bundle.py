"""Joins the page's modules into one script, and its stylesheets into one, as each request costs a phone a round trip.

This is no JavaScript parser. It takes the two forms that the page's modules use, each at the start of a line:
`import { a, b as c } from "./x.js";` and `export` before `const`, `function` or `class`. Any other form, and any circle
of imports, is an error. The script exports `modules`, which has each module's exports by its path.
"""

import json
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

IMPORT = re.compile(r'^import\s*\{([^}]*)\}\s*from\s*"(\.[^"]+)";', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) ([\w$]+))", re.MULTILINE)
OTHER_FORM = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)
RELATIVE_URL = re.compile(r"""(?<=url\()(["']?)(?![a-z]+:)([\w.][^"')]*)""")


class BundleError(Exception):
    """A mistake in the page's own source."""


def join_modules(folder: Path, first: str) -> str:
    """`first`, and all that it imports, in the order in which a browser would run them."""
    joined: dict[str, str] = {}
    exports: dict[str, list[str]] = {}

    def add(name: str, importers: tuple[str, ...]) -> None:
        if name in importers:
            raise BundleError(f"These modules import one another: {' > '.join([*importers, name])}.")
        if name in joined:
            return

        def take_import(found: re.Match[str]) -> str:
            add(other := _beside(name, found[2]), (*importers, name))
            if missing := set(re.findall(r"(?:^|,)\s*([\w$]+)", found[1])) - set(exports[other]):
                raise BundleError(f"{name} imports {min(missing)}, which {other} does not export.")
            return f"const {{{found[1].replace(' as ', ': ')}}} = modules[{json.dumps(other)}];"

        source = (folder / name).read_text("utf-8")
        exports[name] = EXPORT.findall(source)
        body = EXPORT.sub("", IMPORT.sub(take_import, source))
        if unknown := OTHER_FORM.search(body):
            raise BundleError(f"{name} has a form that can't be joined (see bundle.py): {unknown[0]}")
        names = ", ".join(exports[name])
        joined[name] = f"{{ // {name}\n{body}\nmodules[{json.dumps(name)}] = {{ {names} }};\n}}\n"

    add(first, ())
    return "".join(["export const modules = {};\n", *joined.values()])


def join_stylesheets(folder: Path, names: Iterable[str]) -> str:
    """For serving from the top of `folder`."""

    def rebased(name: str) -> str:
        source = (folder / name).read_text("utf-8")
        return RELATIVE_URL.sub(lambda found: found[1] + _beside(name, found[2]), source)

    return "\n".join(map(rebased, names))


def _beside(name: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
