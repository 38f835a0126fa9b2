"""The change from one state to the next, as JSON. `changed` in `static/link.js` applies it.

A change is `[value]`, for a new value, or an object with a change for each key that differs. For a list, the keys are
its indices and `length`.
"""

from typing import Any


def change_between(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        pairs = [(key, old[key], value) for key, value in new.items()]
        return _changes(pairs)
    if isinstance(old, list | tuple) and isinstance(new, list | tuple) and old and new:
        changes = _changes(list(zip(range(len(new)), old, new, strict=False)))
        changes |= {index: [new[index]] for index in range(len(old), len(new))}
        return changes | {"length": [len(new)]} if len(new) < len(old) else changes
    return [new]


def _changes(pairs: list[tuple[Any, Any, Any]]) -> dict[Any, Any]:
    # A part that the view keeps from one state to the next is not looked into.
    return {key: change_between(old, new) for key, old, new in pairs if old is not new and old != new}
