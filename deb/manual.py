"""The manual page and bash's completion, made from the argument parser."""

import argparse

from launcher import __version__
from launcher.commands.main import COMMANDS, make_parser

DESCRIPTION = (
    "The daemon reads the button, drives the motor and counts the cards. The other commands talk to it, or set it "
    "up. On a new launcher, begin with launcher setup. When something is wrong, run launcher doctor."
)
EXIT_STATUSES = {
    "0": "It is done.",
    "1": "The launcher refused or failed.",
    "2": "The command line or the config is wrong.",
    "3": "There is no daemon to talk to.",
    "130": "Ctrl-C interrupted it.",
}
FILES = {
    "/etc/launcher/config.toml": "The service's config. While it is empty, no pin is driven.",
    "/etc/launcher/table-code.svg": "The code that lets a phone in, to print.",
    "/run/launcher/launcher.sock": "The daemon's socket, open to group gpio.",
    "/var/lib/launcher": "The journal and the traces.",
    "/var/lib/launcher-table": "The table's match and token.",
    "/var/lib/launcher-sounds": "A family's own sounds.",
    "/usr/share/doc/card-launcher": "The rest of the manual.",
}
COMPLETION = """\
# bash completion for launcher, made from its argument parser
_launcher() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=""
    if ((COMP_CWORD == 1)); then
        words="{commands} --help --version"
    else
        case "${{COMP_WORDS[1]}} $before" in
{cases}
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
# With nothing to offer, bash completes a file's name.
complete -o default -F _launcher launcher
"""


def command_parser(name: str) -> argparse.ArgumentParser:
    # argparse has no public way to list what a parser takes.
    [commands] = [action for action in make_parser(name)._actions if action.choices]
    assert isinstance(commands.choices, dict)
    parser: argparse.ArgumentParser = commands.choices[name]
    return parser


def arguments(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    return [action for action in parser._actions if action.help != argparse.SUPPRESS]


def manual_page(date: str) -> str:
    lines = [f'.TH LAUNCHER 1 {date} "card-launcher {__version__}"', ".nh", ".ad l"]
    lines += [".SH NAME", r"launcher \- controller for a retrofitted card shooter"]
    lines += [".SH SYNOPSIS", ".B launcher", r"\fICOMMAND\fR [\fIOPTION\fR...]"]
    lines += [".SH DESCRIPTION", _roff(DESCRIPTION), ".SH COMMANDS"]
    for name in COMMANDS:
        parser = command_parser(name)
        formatter = parser._get_formatter()
        usage = " ".join(parser.format_usage().split()[1:])
        lines += [f".SS {_roff(name)}", _roff(usage), ".PP", _roff(parser.description or "")]
        lines += _list(
            {
                formatter._format_action_invocation(action): formatter._expand_help(action)
                for action in arguments(parser)
                if action.help and action.dest != "help"
            }
        )
    lines += [".SH EXIT STATUS", *_list(EXIT_STATUSES), ".SH FILES", *_list(FILES)]
    return "\n".join(lines) + "\n"


def _list(entries: dict[str, str]) -> list[str]:
    return [line for term, text in entries.items() for line in (".TP", f".B {_roff(term)}", _roff(text))]


def _roff(text: str) -> str:
    """As plain text: a dot or a quote at the start would make it a request."""
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def completion() -> str:
    cases = []
    for name in COMMANDS:
        flags: list[str] = []
        operands: list[str] = []
        for action in arguments(command_parser(name)):
            choices = list(map(str, action.choices or ()))
            flags += action.option_strings
            if not action.option_strings:
                operands += choices
            elif action.nargs != 0:
                pattern = " | ".join(f'"{name} {flag}"' for flag in action.option_strings)
                cases.append(f'{pattern}) words="{" ".join(choices)}" ;;')
        cases.append(
            f'"{name} "*) [[ $word == -* ]] && words="{" ".join(flags)}" || words="{" ".join(operands)}" ;;'
        )
    return COMPLETION.format(commands=" ".join(COMMANDS), cases="\n".join(" " * 12 + case for case in cases))
