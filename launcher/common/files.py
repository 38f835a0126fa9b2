"""Writes a file so that a power cut leaves the old one or the new one, never half of each."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def write_atomically(
    path: Path, data: bytes | BinaryIO, *, mode: int = 0o600, keep_access: bool = False, replace: bool = True
) -> None:
    """Return once the file is on the disk. Its folder must exist.

    An open file as `data` is copied from its present position.
    With `keep_access`, a file that is there keeps its mode and group, and its owner if we may give files away.
    With `replace=False`, a file that is there wins.
    """
    with _draft(path, path.parent, mode, keep_access) as (fd, draft):
        with open(fd, "wb", closefd=False) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        os.fsync(fd)
        if replace:
            os.replace(draft, path)
        else:
            with suppress(FileExistsError):
                os.link(draft, path)
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def check_writable(path: Path) -> None:
    """Raise the OSError that would stop a write with `keep_access`. The folder need not exist yet."""
    with suppress(FileNotFoundError):
        os.close(os.open(path, os.O_WRONLY))  # a rename would get past a read-only file
    with _draft(path, next(folder for folder in path.parents if folder.exists()), 0o600, keep_access=True):
        pass


@contextmanager
def _draft(path: Path, folder: Path, mode: int, keep_access: bool) -> Iterator[tuple[int, str]]:
    """An empty file. Nobody else can open it until it has its final owner and mode."""
    fd, name = tempfile.mkstemp(dir=folder, prefix=f".{path.name}.")
    try:
        if keep_access and path.exists():
            _copy_access(path.stat(), fd)
        else:
            if os.geteuid() == 0:  # the installer writes for the user who owns the folder
                owner = folder.stat()
                os.fchown(fd, owner.st_uid, owner.st_gid)
            os.fchmod(fd, mode)
        yield fd, name
    finally:
        os.close(fd)
        Path(name).unlink(missing_ok=True)


def _copy_access(old: os.stat_result, fd: int) -> None:
    try:
        os.fchown(fd, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)  # only root may give a file away
    except PermissionError:
        # Unless the group has the same rights as everyone, another one would lock somebody out or let them in.
        if old.st_mode >> 3 & 0o7 != old.st_mode & 0o7:
            raise
    os.fchmod(fd, stat.S_IMODE(old.st_mode))
