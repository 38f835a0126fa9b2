"""What `table --sim` borrows from a real table. It only ever reads that one's files."""

import os
from contextlib import suppress
from pathlib import Path

from launcher.common.files import write_atomically

FOLDER = "table-sim"


def begin_as_copy(real: Path, own: Path) -> None:
    """Up to 0.2.0, `--sim --state-dir DIR` kept its match and token in DIR itself. They must still open."""
    if os.path.lexists(own):
        return
    for name in ("match.json", "token.json"):
        with suppress(OSError):
            data = (real / name).read_bytes()
            own.mkdir(mode=0o700, exist_ok=True)
            write_atomically(own / name, data)


def link_recordings(real: Path, own: Path) -> None:
    """Let the family's recordings play from `own`, where adding or removing one leaves `real` as it is."""
    for link in _two_levels(own):
        if link.is_symlink():
            with suppress(OSError):
                link.unlink()
    for file in _two_levels(real):
        with suppress(OSError):
            if file.is_file():
                link = own / file.relative_to(real)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(file.absolute())


def _two_levels(folder: Path) -> list[Path]:
    """As deep as a pack goes."""
    with suppress(OSError):
        return [*folder.glob("*"), *folder.glob("*/*")]
    return []
