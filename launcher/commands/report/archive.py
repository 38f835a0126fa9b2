"""Gathers a report's members, and packs them. What can't be had is named in `about.json`."""

import io
import json
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote

from launcher import config as configs
from launcher.client import Launcher, LauncherError
from launcher.commands.report import system
from launcher.commands.report.mechanism import sim_toml
from launcher.commands.report.secrets import Secrets
from launcher.commands.shared.broken_config import read_valid_keys
from launcher.commands.shared.config_listing import all_settings, as_toml
from launcher.commands.shared.past_launches import history_fields, kept_faults, last_launches, read_history
from launcher.commands.shared.state_folder import find_state
from launcher.common.errors import CurableError
from launcher.common.files import write_atomically
from launcher.config import Config, ConfigError
from launcher.config.paths import SYSTEM_CONFIG, TABLE_STATE, listening_socket, state_dir, user_config
from launcher.daemon.journal.database import KEPT_LAUNCHES
from launcher.daemon.trace.reader import Trace
from launcher.protocol import Fields

FORMAT = 2


@dataclass
class Report:
    """A report's files, each of which passes through `secrets` on its way in, and what is missing from it."""

    secrets: Secrets
    members: dict[str, bytes] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)

    def add_text(self, name: str, text: str) -> None:
        self.members[name] = self.secrets.hide(text).encode(errors="replace")

    def add_json(self, name: str, data: Fields) -> None:
        self.members[name] = json.dumps(self.secrets.hide_in_data(data), indent=1).encode() + b"\n"

    def add_trace(self, name: str, trace: Trace) -> None:
        self.members[f"traces/{name}"] = self.secrets.hide_in_trace(trace.data)

    @contextmanager
    def if_possible(self) -> Iterator[None]:
        try:
            yield
        except CurableError as problem:
            self.missing.append(str(problem))

    def packed(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in sorted(self.members.items()):
                archive.writestr(name, data)
        return packed.getvalue()

    def write(self, path: Path) -> None:
        try:
            write_atomically(path, self.packed(), mode=0o644)
        except OSError as problem:
            raise CurableError(f"Can't write {path}: {problem.strerror}.", "Give another path.") from None


def gather(named_config: Path | None, socket: Path | None = None) -> Report:
    """`socket` is the daemon's, where the config does not lead to it."""
    path = configs.find(named_config)
    config, broken = _read_config(path)
    config = replace(config, socket=socket or config.socket)
    report = Report(_secrets(path, config))
    status = _status(config, report)
    settings = report.secrets.hide_in_data(all_settings(config))
    note = (
        f"The config is broken, and these are the keys that could be read. {broken}"
        if broken
        else f"The settings in {path or 'no file'}. Each trace holds those that the daemon ran with."
    )
    comment = "".join(f"# {line}\n" for line in report.secrets.hide(note).splitlines())
    report.members["config.toml"] = (comment + as_toml(settings)).encode(errors="replace")
    report.add_text("doctor.txt", system.doctor(named_config, sim=bool(status and status.get("simulated"))))
    report.add_text("log.txt", system.log_tail())
    learned = None
    with report.if_possible():
        memory, launches = read_history(find_state(config), KEPT_LAUNCHES)
        report.add_json("history.json", history_fields(memory.totals, launches))
        learned = memory.learned
    _add_traces(config, report)
    report.members["sim.toml"] = sim_toml(config, learned).encode()
    made = {"report": FORMAT, "time": time.strftime("%Y-%m-%dT%H:%M:%S%z"), "missing": report.missing}
    about = {"versions": system.versions(), "board": system.board(), "status": status}
    report.add_json("about.json", made | about | {"learned": learned and learned.to_row()})
    return report


def may_replace(path: Path) -> bool:
    """True of no file, an empty one, and an earlier report."""
    if not path.is_file():
        return not path.exists()
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "about.json" in archive.namelist()
    return not path.stat().st_size


def _read_config(path: Path | None) -> tuple[Config, ConfigError | None]:
    try:
        return configs.load(path), None
    except ConfigError as problem:
        with suppress(ConfigError):
            return read_valid_keys(path, needs_motor=False), problem
        return Config(), problem


def _secrets(path: Path | None, config: Config) -> Secrets:
    """The log is the service's, whichever config we were given."""
    tables = [
        state / name for state in (state_dir(config), find_state(config)) for name in ("table", "table-sim")
    ]
    config_files = [each for each in (path, user_config(), SYSTEM_CONFIG) if each]
    return Secrets(config_files, [folder / "token.json" for folder in (*tables, TABLE_STATE)])


def _status(config: Config, report: Report) -> Fields | None:
    try:
        if socket := listening_socket(config):
            with Launcher.connect(f"unix://{quote(str(socket.absolute()))}") as launcher:
                return launcher.status().fields
        report.missing.append("The status, as no daemon answers.")
    except LauncherError as problem:
        report.missing.append(f"The status. {problem.message}")
    return None


def _add_traces(config: Config, report: Report) -> None:
    with report.if_possible():
        if launches := last_launches(config):  # first, as the daemon then saves any fault that it holds
            report.add_trace("last.trace", launches)
    with report.if_possible():
        for fault in kept_faults(find_state(config)):
            with report.if_possible():
                report.add_trace(fault.path.name, Trace.open(fault.path))
