"""A frozen dataclass that costs next to nothing to declare.

`@dataclass(frozen=True)` writes and compiles six methods for each class, at every start. For the config's sections and
the protocol's messages, that took longer than all the rest of `launcher stop`. A `Record` has those methods once.
`fields`, `replace`, `asdict` and `match` work on it as on any dataclass. It has no `__post_init__` and no slots, so a
class that is kept by the thousand is better as a plain dataclass.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from inspect import Parameter, Signature
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, dataclass_transform


class _Signature:
    """What `help` and `inspect.signature` show in place of `*values, **named`."""

    def __get__(self, _record: object, kind: type["Record"]) -> Signature:
        return Signature(sorted(map(self._parameter, fields(kind)), key=lambda each: each.kind))

    @staticmethod
    def _parameter(spec: Field[Any]) -> Parameter:
        kind = Parameter.KEYWORD_ONLY if spec.kw_only else Parameter.POSITIONAL_OR_KEYWORD
        default = spec.default if spec.default_factory is MISSING else spec.default_factory()
        return Parameter(spec.name, kind, default=Parameter.empty if default is MISSING else default)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record:
    """Inherit from it, and declare the fields as in a dataclass."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    __match_args__: ClassVar[tuple[str, ...]]
    _names: ClassVar[set[str]]
    _required: ClassVar[set[str]]
    _factories: ClassVar[dict[str, Callable[[], object]]]
    _compared: ClassVar["attrgetter[object]"]
    __signature__ = _Signature()

    def __init_subclass__(cls, *, kw_only: bool = False) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out
        specs = fields(dataclass(init=False, repr=False, eq=False, kw_only=kw_only)(cls))
        cls._names = {spec.name for spec in specs}
        cls._required = {spec.name for spec in specs if spec.default is MISSING}
        cls._factories = {
            spec.name: spec.default_factory for spec in specs if spec.default_factory is not MISSING
        }
        cls._compared = attrgetter("__class__", *(spec.name for spec in specs if spec.compare))

    def __init__(self, /, *values: object, **named: object) -> None:
        own = self.__dict__  # a field that is not here has its default, which is on the class
        own.update(zip(self.__match_args__, values, strict=False), **named)
        fits = len(own) == len(values) + len(named)
        for name, make in self._factories.items():
            if name not in own:
                own[name] = make()
        if not (fits and self._required <= own.keys() <= self._names):
            self.__signature__.bind(*values, **named)  # raises the TypeError that says what is wrong

    def __setattr__(self, name: str, _value: object) -> NoReturn:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> NoReturn:
        raise FrozenInstanceError(f"cannot delete field {name!r}")

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._compared(self) == self._compared(other)

    def __hash__(self) -> int:
        return hash(self._compared(self))

    def __repr__(self) -> str:
        shown = (f"{spec.name}={getattr(self, spec.name)!r}" for spec in fields(self) if spec.repr)
        return f"{type(self).__qualname__}({', '.join(shown)})"
