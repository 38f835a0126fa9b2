"""The daemon and the commands as real processes, in a folder of their own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from launcher import config as configs
from launcher.config.paths import is_listening, simulator_state
from launcher.sim.simulator import with_lid
from tests.support.waiting import eventually
from tests.support.wire import Wire
from tests.support.world import World

LAUNCHER = [sys.executable, "-m", "launcher"]


class Site:
    """One launcher's config, state and socket. `close` ends whatever it started."""

    def __init__(self, folder, command=LAUNCHER):
        self.folder = folder
        self.command = command
        self.config = folder / "config.toml"
        self.socket = folder / "l.sock"
        (folder / "state").mkdir(exist_ok=True)
        self.url = f"unix://{self.socket}"
        self.env = {}
        self.world = None
        self.daemon = None
        self._started = []
        self._wires = []
        self.configure()

    @property
    def state(self):
        """Where the daemon of `start` keeps its journal and its traces."""
        return self.folder / "state" if self.world else simulator_state(self.folder / "state")

    def configure(self, text=""):
        self.config.write_text(f'state_dir = "state"\nsocket = "l.sock"\n{text}\n')
        return self

    def on_outside_pins(self, text="", mechanism=None):
        """Use pins whose levels outlive the daemon, and so the guard too."""
        self.configure(f'{text}\n[gpio]\nbackend = "outside"\n[lid]\npin = 22')
        self.world = World(self.folder, with_lid(configs.load(self.config)), mechanism)
        self.env |= self.world.env
        return self.world

    def spawn(self, *words, **options):
        command = [*self.command, *map(str, words), "--config", self.config]
        options = {"stdin": subprocess.DEVNULL, "cwd": self.folder, "text": True} | options
        process = subprocess.Popen(command, env=os.environ | self.env, **options)
        self._started.append(process)
        return process

    def cli(self, *words):
        process = self.spawn(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        out, err = process.communicate(timeout=60)
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def start(self, *flags, sim=True, **options):
        with (self.folder / "log").open("a") as log:
            mode = ["--sim"] if sim and not self.world else []
            self.daemon = self.spawn("run", *mode, *flags, **{"stderr": log} | options)
        eventually(lambda: self.daemon.poll() is not None or is_listening(self.socket))
        assert self.daemon.poll() is None, self.log
        with Wire.to_socket(self.socket) as wire:
            wire.ask("status")  # the loop turns, so signals are handled too
        return self.daemon

    def stop(self, how=signal.SIGTERM):
        self.daemon.send_signal(how)
        return self.daemon.wait(15)

    def wire(self):
        self._wires.append(Wire.to_socket(self.socket))
        return self._wires[-1]

    def status(self):
        with Wire.to_socket(self.socket) as wire:
            return wire.ask({"cmd": "status"})

    @property
    def guard(self):
        pid = self.daemon.pid
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                    return int(stat.parent.name)
        raise AssertionError("the daemon has no guard")

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def close(self):
        for wire in self._wires:
            wire.close()
        for process in self._started:
            process.kill()
            process.wait()
        if self.world:
            self.world.close()
