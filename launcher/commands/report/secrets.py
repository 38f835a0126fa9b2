"""Finds the secrets on this computer that a report could quote, and takes them out of its text."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from launcher.config import ConfigError
from launcher.config.toml_file import parse_toml, read_text

HIDDEN = "***"
SHORT = 6  # a shorter secret is hidden only where it stands as a word, or it would riddle the text
# These read the file as plain lines, so they also work on comments, misspelt keys and broken TOML.
SECRET_LINE = re.compile(r"([\w-]*(?:pas+w|pass|pwd|secret|token)[\w-]*)[\"']?\s*[=:]\s*(.+)", re.IGNORECASE)
LOGIN = re.compile(r"(?:://|[\"'= ])[^\s:/\"'=]*:(?!//)(.+)@")
QUOTES = "\"'\u201c\u201d\u2018\u2019 "
PATTERNS = (
    (re.compile(r"://.*@"), f"://{HIDDEN}@"),
    (re.compile(r"(://[^\s:/\[]*:)(?!\d+\b(?![^\s/.,'\")]))\S+"), rf"\1{HIDDEN}"),  # cut off before its @
    (re.compile(r"(token=)[^\s&\"']+", re.IGNORECASE), rf"\1{HIDDEN}"),
)
TRACE_ID = re.compile(rb'"(?:id|job|ticket)"[:,] ?("[\w.:-]+")')


class Secrets:
    """The passwords and tokens that are in these files."""

    def __init__(self, config_files: Iterable[Path], token_files: Iterable[Path]) -> None:
        found = {secret for path in config_files for secret in _in_config(path)}
        found |= {token for path in token_files for token in re.findall(r"[\w-]{16,}", _text(path))}
        forms = {form for secret in found for form in _forms(secret) if form.strip()}
        longest_first = sorted(forms, key=len, reverse=True)
        patterns = [
            re.escape(form) if len(form) >= SHORT else rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"
            for form in longest_first
        ]
        self._known = re.compile("|".join(patterns) or "(?!)")

    def hide(self, text: str) -> str:
        text = self._known.sub(HIDDEN, text)
        for pattern, replacement in PATTERNS:
            text = pattern.sub(replacement, text)
        return text

    def hide_in_data(self, data: Any) -> Any:
        """In each text value, so that JSON and TOML stay valid."""
        if isinstance(data, dict):
            return {key: self.hide_in_data(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.hide_in_data(value) for value in data]
        return self.hide(data) if isinstance(data, str) else data

    def hide_in_trace(self, trace: bytes) -> bytes:
        """Its only free text is the ids that clients chose. Each gets one new name, so the replay still works."""
        for number, quoted in enumerate(sorted(set(TRACE_ID.findall(trace)))):
            if self._known.search(quoted.decode()):
                trace = trace.replace(quoted, b'"hidden-%d"' % number)
        return trace


def _in_config(path: Path) -> Iterator[str]:
    text = _text(path)
    with suppress(ValueError, RecursionError):  # a value of several lines, or in an inline table
        text += "".join(f"\n{key} = {json.dumps(value)}" for key, value in _pairs(parse_toml(text)))
    for line in text.split("\n"):
        if login := LOGIN.search(line):
            yield from (login[1], unquote(login[1]))
        if setting := SECRET_LINE.search(line):
            for value in _readings(setting[2]):
                content = _text(path.parent / value) if "file" in setting[1].lower() else ""
                # A password_file that isn't there may be the password itself, under the wrong key.
                yield from (content, *content.split("\n")) if content else (value, *value.split("\n"))


def _pairs(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        yield from _pairs(value) if isinstance(value, dict) else [(key, str(value))]


def _readings(typed: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        return [str(parse_toml(f"value = {typed}")["value"])]
    return [typed.strip(QUOTES), typed.partition(" #")[0].strip(QUOTES + "},")]


def _forms(secret: str) -> set[str]:
    """As it is, and as a message, JSON or a URL would quote it."""
    return {secret, secret.strip(), repr(secret)[1:-1], json.dumps(secret)[1:-1], quote(secret, safe="")}


def _text(path: Path) -> str:
    with suppress(ConfigError, OSError, ValueError, RuntimeError):
        if path.is_file():
            return read_text(path)
    return ""
