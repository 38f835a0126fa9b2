"""Reads JSON into typed classes, and refuses whatever does not fit them exactly."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

import cattrs
from cattrs.cols import list_structure_factory

T = TypeVar("T")
Json = dict[str, Any]


def strict_converter(*, omit_if_default: bool = False) -> cattrs.Converter:
    """Left to itself, cattrs would take "4" and true for numbers, and "Ann" for a list of three names."""
    # Without detailed validation, Debian 13's cattrs can't make a dataclass that is kw_only.
    converter = cattrs.Converter(
        forbid_extra_keys=True, detailed_validation=True, omit_if_default=omit_if_default
    )
    for plain in (int, str, bool):
        converter.register_structure_hook(plain, exactly)
    converter.register_structure_hook(StrEnum, lambda value, kind: kind(value))

    def list_hook(kind: Any) -> Callable[[Any, Any], Any]:
        items = list_structure_factory(kind, converter)
        return lambda value, _: items(exactly(value, list), kind)

    converter.register_structure_hook_factory(_is_list, list_hook)
    return converter


def _is_list(kind: Any) -> bool:
    return bool(getattr(kind, "__origin__", None) is list)


def read(converter: cattrs.Converter, data: object, kind: type[T]) -> T:
    """Raises ValueError if the data does not fit."""
    try:
        return converter.structure(data, kind)
    except Exception as error:  # cattrs raises whatever a hook ran into, and bare Exception for a Literal
        raise ValueError(f"no {kind.__name__}: {error!r}") from None


def exactly(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise ValueError(f"{value!r} is no {kind.__name__}")
    return value
