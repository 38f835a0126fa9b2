"""The end of `launcher setup`: it offers what needs root, and does all of that with one sudo."""

import os
import shlex
import shutil
import subprocess

from launcher.commands.install import boot_config, installer
from launcher.commands.setup.pin_answers import named
from launcher.commands.shared import hotspot_needs, service
from launcher.commands.shared.pin_functions import other_functions, use_of
from launcher.commands.shared.prompter import Prompter
from launcher.commands.shared.wiring import SHUTDOWN_PIN
from launcher.common.errors import CurableError
from launcher.config import Config
from launcher.table.invite import PORT, has_table_extra


class Finish:
    """What is in place already is not offered, so a second setup needs no sudo.

    A `rehearsal` makes the offers that a new Pi would get, and neither reads nor changes this computer.
    """

    def __init__(self, prompter: Prompter, *, rehearsal: bool = False) -> None:
        self._prompter = prompter
        self._rehearsal = rehearsal
        try:
            self._boot_files = {boot_config.PATH: ""} if rehearsal else boot_config.files()
        except OSError:  # only root may read them, so their lines can't be offered
            self._boot_files = {}

    @property
    def lacks_shutdown_line(self) -> bool:
        """Then a press of that button does not switch the Pi off, and setup may ask for one."""
        return bool(self._boot_files) and not any(map(boot_config.has_shutdown, self._boot_files.values()))

    def run(self, config: Config, has_shutdown_button: bool | None = None) -> None:
        """`config` is the service's. The maker is asked about the shutdown button, if that is not known."""
        flags = [*self._boot_config(config, has_shutdown_button), *self._table()]
        flags += [*self._hotspot(with_table="--table" in flags), *self._sounds()]
        if not flags:
            return
        by_hand = f"sudo launcher install {' '.join(flags)}"
        if self._rehearsal:
            self._prompter.say("On a real launcher, setup would now run:")
            print(f"  {by_hand}")
            return
        command = ["sudo"] * (os.geteuid() != 0) + [str(installer.own_program()), "install", *flags]
        self._prompter.say(f"Running {shlex.join(command)}")
        # The service's config is the one, whatever the environment names.
        environment = {name: value for name, value in os.environ.items() if name != "LAUNCHER_CONFIG"}
        if not shutil.which(command[0]) or subprocess.run(command, env=environment).returncode:
            raise CurableError(
                "The pins are saved, but that last step failed.", f"To try again, run: {by_hand}"
            )

    def _boot_config(self, config: Config, has_button: bool | None) -> list[str]:
        prompter, files = self._prompter, self._boot_files
        change = self._shutdown_change(config, has_button)
        shutdown = boot_config.keeps_shutdown(files) if change is None else change
        if not boot_config.changed(files, config, shutdown=shutdown):
            return []
        path, text = next(iter(files.items()))
        if lines := boot_config.needed(text, config, shutdown=shutdown):
            prompter.say("The Pi reads these lines as it starts:")
            for line in lines:
                prompter.say(f"  {line:36}{boot_config.purpose(line)}")
            question = f"Put them in {path}?"
        else:
            question = f"Take setup's earlier lines out of {path}?"
        if not prompter.offer(question, default=True):
            return []
        return [
            "--boot-config",
            *{True: ["--shutdown-button"], False: ["--no-shutdown-button"], None: []}[change],
        ]

    def _shutdown_change(self, config: Config, has_button: bool | None) -> bool | None:
        """True to add the shutdown button's line, False to take it out, None to leave things as they are."""
        prompter, place = self._prompter, named(SHUTDOWN_PIN)
        if not self._boot_files or SHUTDOWN_PIN in config.pins().values():
            return None
        use = boot_config.shutdown_pin_use(self._boot_files, config)
        if boot_config.keeps_shutdown(self._boot_files):
            # The line's own driver holds the pin, so only another function is a clash.
            if not (use := use or other_functions().get(SHUTDOWN_PIN)):
                return None
            prompter.say(
                f"The shutdown button's line takes {place}, which is also {use}, and may silence a HAT."
            )
            return False if prompter.offer("Give up the shutdown button?") else None
        if not self.lacks_shutdown_line:
            return None
        if use := use or (None if self._rehearsal else use_of(SHUTDOWN_PIN, config.gpio.chip)):
            prompter.say(f"There can be no shutdown button on {place}, which is {use}.")
            return None
        if has_button is None:
            has_button = prompter.offer(f"Is a shutdown button wired to {place}?")
        return has_button or None

    def _table(self) -> list[str]:
        prompter = self._prompter
        if not self._rehearsal:
            if service.installed(service.TABLE_UNIT):
                return []
            if not has_table_extra():
                prompter.say("For the page for phones, run make install TABLE=1 in the clone.")
                return []
        prompter.say(
            "The table page keeps score on a phone, and has the launcher's settings. "
            f"It opens port {PORT} on your network, to phones that have scanned its code."
        )
        return ["--table"] if prompter.recommend("Switch on the table page?") else []

    def _hotspot(self, *, with_table: bool) -> list[str]:
        """It is there for the table page, so a maker who wants no page is not asked."""
        prompter = self._prompter
        if not (with_table or (not self._rehearsal and service.installed(service.TABLE_UNIT))):
            return []
        if not self._rehearsal:
            if service.installed(service.WIFI_UNIT):
                return []
            if lack := hotspot_needs.missing():
                prompter.say(f"The launcher can't make its own Wi-Fi yet. {lack}")
                return []
        prompter.say(
            "Away from home, the launcher can make its own Wi-Fi, so that phones still reach the page."
        )
        return ["--hotspot"] if prompter.recommend("Switch on the launcher's own Wi-Fi?") else []

    def _sounds(self) -> list[str]:
        if not self._rehearsal:
            if service.installed(service.SOUNDS_UNIT):
                return []
            if not shutil.which("aplay"):
                self._prompter.say("For sounds on a speaker, run make install SOUND=1 in the clone.")
                return []
        return (
            ["--sound"] if self._prompter.recommend("Switch on the sounds, for a speaker on the Pi?") else []
        )
