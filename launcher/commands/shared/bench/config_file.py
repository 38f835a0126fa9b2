"""Changes some keys of the config file, and keeps the rest: comments, order, group and mode."""

import os
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from launcher import config as configs
from launcher.common.files import check_writable, write_atomically
from launcher.config import Config, ConfigError
from launcher.config.reader import from_document, plain_key
from launcher.config.schema import FORMAT, walk
from launcher.config.toml_file import as_meant, parse_toml, read_text

KeyChanges = Mapping[str, str | float | bool | None]  # by dotted key; None removes the key

NEW = f"# `launcher check` shows every setting. Pins are GPIO (BCM) numbers.\nversion = {FORMAT}\n"


class ConfigFile:
    """A config file that is to be edited.

    Making one proves that the file is valid, or absent, and that it can be saved.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))  # a link stays a link
        with self._explained():
            self.exists = self._real.exists()
            if self.exists and not self._real.is_file():
                raise ConfigError(f"{path} is not a plain file. Name another with --config.")
            self.config = configs.load(path) if self.exists else Config()
            self._edited({})
            check_writable(self._real)

    def stated(self) -> dict[str, Any]:
        """The keys that the file itself sets, with their values as read. Defaults are left out."""
        document = self._document()
        found = {}
        for dotted, _, value in walk(self.config):
            section, _, key = dotted.rpartition(".")
            table = document.get(_spelling(document, section), {}) if section else document
            if _spelling(table, key) in table:
                found[dotted] = value
        return found

    def save(self, changes: KeyChanges) -> None:
        """All or nothing. The file is read again, in case it was edited meanwhile."""
        with self._explained():
            text = self._edited(changes)
            self._real.parent.mkdir(parents=True, exist_ok=True)
            umask = os.umask(0o077)
            os.umask(umask)
            write_atomically(self._real, text.encode(), mode=0o644 & ~umask, keep_access=True)

    def _document(self) -> tomlkit.TOMLDocument:
        text = read_text(self.path) if self._real.exists() else ""
        text = text.rstrip("\n") + "\n" if text.strip() else NEW
        return tomlkit.parse(as_meant(text))

    def _edited(self, changes: KeyChanges) -> str:
        document = self._document()
        for dotted, value in changes.items():
            section, key = dotted.split(".")
            section = _spelling(document, section)
            if section not in document and value is not None:
                document[section] = tomlkit.table()
            table: MutableMapping[str, Any] = document.get(section, {})
            if value is None:
                table.pop(_spelling(table, key), None)
            else:
                table[_spelling(table, key)] = value
        text = tomlkit.dumps(document)
        from_document(parse_toml(text), self.path.absolute().parent)
        return text

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except PermissionError:
            raise ConfigError(f"No permission to change {self.path}. Run this with sudo.") from None
        except OSError as problem:
            raise ConfigError(
                f"Can't write {self.path}: {problem.strerror}. Mend that, or name another with --config."
            ) from None
        except (TOMLKitError, ValueError) as problem:
            raise ConfigError(f"Can't edit {self.path}: {problem}. Run launcher check.") from None


def _spelling(table: Mapping[str, Any], key: str) -> str:
    """The key as this file writes it."""
    return next((name for name in table if plain_key(name) == key), key)
