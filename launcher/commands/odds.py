"""`launcher odds` charts what a press throws."""

import argparse
import json

from launcher.commands.shared.arguments import load_config
from launcher.commands.shared.settings_in_effect import values_or_configured
from launcher.common.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "profile", nargs="?", help="classic, gentle, wild or custom (default: those in effect)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    config = load_config(args)
    settings, name = config.settings(), (args.profile or values_or_configured(config).odds).lower()
    if name not in settings.profiles:
        raise UsageError(f"There are no odds called {name!r}. Use one of {', '.join(settings.profiles)}.")
    odds = settings.profiles[name]
    shares = odds.shares()
    mean = sum(cards * share for cards, share in shares.items())
    if args.json:
        print(json.dumps({"profile": name, "shares": shares, "mean": mean, "max_blanks": odds.max_blanks}))
        return 0

    from rich.bar import Bar
    from rich.console import Console
    from rich.table import Table

    console = Console(highlight=False)
    chart = Table("cards", "presses", "", box=None, width=min(console.width, 80))
    chart.columns[0].justify = chart.columns[1].justify = "right"
    tallest = max(shares.values())
    for cards, share in shares.items():
        bar = Bar(tallest, 0, share, color="yellow" if cards else "blue")
        plain = "#" * round(50 * share / tallest)
        chart.add_row(str(cards), f"{share:.1%}", plain if console.options.ascii_only else bar)
    limit = "" if odds.max_blanks is None else f" At most {odds.max_blanks} blanks in a row."
    console.print(f"{name}: {1 - shares[0]:.0%} of presses fire; {mean:.2f} cards a press.{limit}", chart)
    return 0
