"""The end of `launcher setup`: it offers what needs root, and does all of that with one sudo."""

import os
import shlex
import shutil
import subprocess

from launcher.commands.install import boot_config, installer
from launcher.commands.shared import service
from launcher.commands.shared.prompter import Prompter
from launcher.common.errors import CurableError
from launcher.config import Config
from launcher.table.invite import PORT, has_table_extra


def finish(prompter: Prompter, config: Config) -> None:
    """`config` is the service's. What is in place already is not offered, so a second setup needs no sudo."""
    offers = {
        "--boot-config": _boot_config(prompter, config),
        "--table": _table(prompter),
        "--sound": _sounds(prompter),
    }
    if not (flags := [flag for flag, taken in offers.items() if taken]):
        return
    command = ["sudo"] * (os.geteuid() != 0) + [str(installer.own_program()), "install", *flags]
    prompter.say(f"Running {shlex.join(command)}")
    # The service's config is the one, whatever the environment names.
    environment = {name: value for name, value in os.environ.items() if name != "LAUNCHER_CONFIG"}
    if not shutil.which(command[0]) or subprocess.run(command, env=environment).returncode:
        cure = f"To try again, run: sudo launcher install {' '.join(flags)}"
        raise CurableError("The pins are saved, but that last step failed.", cure)


def _boot_config(prompter: Prompter, config: Config) -> bool:
    try:
        text = boot_config.read(boot_config.PATH)
    except OSError:  # no Raspberry Pi OS
        return False
    if boot_config.edited(text, config) == text:
        return False
    lines = boot_config.needed(text, config)
    if not lines:
        return prompter.offer(f"Take setup's earlier lines out of {boot_config.PATH}?", default=True)
    prompter.say("These lines keep the motor still while the Pi boots and after a crash:")
    for line in lines:
        prompter.say(f"  {line}")
    return prompter.offer(f"Put them in {boot_config.PATH}?", default=True)


def _table(prompter: Prompter) -> bool:
    if service.installed(service.TABLE_UNIT):
        return False
    if not has_table_extra():
        prompter.say("For the page for phones, run make install TABLE=1 in the clone.")
        return False
    prompter.say(
        "The table page keeps score on a phone, and has the launcher's settings. "
        f"It opens port {PORT} on your network, to phones that have scanned its code."
    )
    return prompter.offer("Switch on the table page?")


def _sounds(prompter: Prompter) -> bool:
    if service.installed(service.SOUNDS_UNIT):
        return False
    if not shutil.which("aplay"):
        prompter.say("For sounds on a speaker, run make install SOUND=1 in the clone.")
        return False
    return prompter.offer("Switch on the sounds, for a speaker on the Pi?")
