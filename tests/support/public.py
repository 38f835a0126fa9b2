"""Lists all that a program could reach from the public modules, commands and config, one fact a line."""

import argparse
import dis
import enum
import importlib
import inspect
from unittest import mock

MODULES = ("launcher.client", "launcher.testing", "launcher.game", "launcher.table.invite")
PLAIN = (type(None), bool, int, float, str)


def facts():
    return {*_python(), *_commands(), *_config_keys(), *_fixtures()}


def _python():
    for name in MODULES:
        module = importlib.import_module(name)
        for member in module.__all__:
            yield from _describe(f"{name}.{member}", getattr(module, member))


def _describe(name, thing):
    yield name
    if isinstance(thing, enum.EnumMeta):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in thing)
    elif inspect.isclass(thing):
        yield from _class(name, thing)
    elif inspect.isroutine(thing):
        yield from _arguments(name, thing)


def _class(name, cls):
    for base in cls.__mro__[1:]:
        if issubclass(base, Exception):
            yield f"{name} is a {base.__name__}"
    for base in cls.__mro__:
        if not base.__module__.startswith("launcher."):
            continue
        members = {*vars(base), *vars(base).get("__annotations__", ())}
        if inspect.isfunction(init := vars(base).get("__init__")):
            members |= {step.argval for step in dis.get_instructions(init) if step.opname == "STORE_ATTR"}
        for member in members:
            if not member.startswith("_") or member in ("__enter__", "__exit__", "__iter__", "__next__"):
                yield f"{name}.{member}"
                if not member.startswith("_") and inspect.isroutine(method := getattr(cls, member, None)):
                    yield from _arguments(f"{name}.{member}", method)
    # A program gets these from connect(), events() and status(): it never makes one.
    if inspect.isfunction(cls.__init__) and cls.__name__ not in ("Launcher", "Events", "Status"):
        yield from _arguments(name, cls)


def _arguments(name, function):
    arguments = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(arguments):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name} takes {each.kind.description} arguments"
            continue
        yield f"{name} takes {each.name}"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name} takes {each.name} in place {place}"
        if each.default is each.empty:
            yield f"{name} requires {each.name}"
        elif type(each.default) in PLAIN:
            yield f"{name} defaults {each.name} to {each.default!r}".removesuffix(".0")


def _commands():
    from launcher.commands.main import COMMANDS

    for command in COMMANDS:
        name = f"launcher {command}"
        yield name
        for action in _own_arguments(command):
            for flag in action.option_strings or [action.dest]:
                yield f"{name} {flag}{' VALUE' * bool(action.option_strings and action.nargs != 0)}"
                yield from (f"{name} {flag} {choice}" for choice in action.choices or ())
                if action.required and action.nargs not in ("?", "*"):
                    yield f"{name} requires {flag}"


def _own_arguments(command):
    """Taken from the parser that `launcher COMMAND` would use. Every command has --help and --config."""
    from launcher.commands import main

    with mock.patch.object(main.Parser, "parse_args", lambda parser, _: parser):
        actions = main.parse([command])._actions
    commands = next(action for action in actions if isinstance(action, argparse._SubParsersAction))
    return [action for action in commands.choices[command]._actions if action.dest not in ("help", "config")]


def _config_keys():
    from launcher.config.schema import Config, walk

    for key, *_ in walk(Config()):
        yield f"config {key}"


def _fixtures():
    import pytest_card_launcher

    return [f"fixture {name}" for name in vars(pytest_card_launcher) if name.startswith("launcher_")]


if __name__ == "__main__":
    print(*sorted(facts()), sep="\n")
