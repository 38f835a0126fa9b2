"""Which config setup and calibrate change. A rehearsal must never change a real launcher's."""

import argparse
import os
import shlex
from pathlib import Path

from launcher.commands.shared import service
from launcher.commands.shared.bench.config_file import ConfigFile
from launcher.commands.shared.prompter import Prompter
from launcher.config import Config
from launcher.config.paths import SYSTEM_CONFIG, sim_config, state_dir, user_config
from launcher.daemon.journal import database


def config_path(args: argparse.Namespace) -> Path:
    """A simulation has a file of its own, which no real launcher finds."""
    if args.sim:
        return Path(args.config or sim_config())
    return service.config_path(args.config)


def command_line(verb: str, args: argparse.Namespace, path: Path) -> str:
    """What to type to run another command on the same launcher."""
    config = f" --config {shlex.quote(str(path))}" if args.sim or args.config else ""
    return f"launcher {verb}{' --sim' * args.sim}{config}"


def may_save(args: argparse.Namespace, prompter: Prompter, what: str, *, exists: bool) -> bool:
    """What a simulation has found never goes into a real launcher's config."""
    named = args.sim and args.config and os.path.realpath(args.config) != os.path.realpath(sim_config())
    if named and _runs_a_real_launcher(args.config, exists):
        prompter.say(
            f"These come from a simulation, and {args.config} is a real launcher's config. "
            "To save a rehearsal, leave out --config, or name a new file."
        )
        return False
    risky = named and exists
    if risky:
        prompter.say(f"These come from a simulation. Say no if {args.config} is meant for a real launcher.")
    if not prompter.confirm(f"Save {what}?", default=not risky):
        return False
    if named and not exists:  # this section marks it as a rehearsal's
        ConfigFile(args.config).save({"sim.cards": Config().sim.cards})
    return True


def _runs_a_real_launcher(path: Path, exists: bool) -> bool:
    """It is where a launcher looks, or one has run on it, or it says how a motor is wired and simulates nothing."""
    if os.path.realpath(path) in map(os.path.realpath, (user_config(), SYSTEM_CONFIG)):
        return True
    if not exists:
        return False
    file = ConfigFile(path)
    sections = {key.partition(".")[0] for key in file.stated()}
    has_run = os.path.exists(state_dir(file.config) / database.NAME)
    if "sim" in sections:  # then a journal in the usual folder may be another config's
        return has_run and "state_dir" in sections
    return has_run or "motor" in sections
