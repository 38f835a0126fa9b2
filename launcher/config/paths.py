"""Where the config, the journal and the socket are when nobody says."""

import os
import socket
from pathlib import Path

from launcher.config.schema import Config

SYSTEM_CONFIG = Path("/etc/launcher/config.toml")
SYSTEM_STATE = Path("/var/lib/launcher")
SYSTEM_SOCKET = Path("/run/launcher/launcher.sock")
TABLE_STATE = Path("/var/lib/launcher-table")
SYSTEM_SOUNDS = Path("/var/lib/launcher-sounds")  # the table page writes it, and everyone may read it


def _from_env(name: str) -> Path | None:
    value = os.environ.get(name, "").partition(":")[0]  # systemd joins several folders with colons
    return Path(value) if os.path.isabs(value) else None


def _home(below: str) -> Path:
    return Path(os.path.expanduser("~")) / below


def user_config() -> Path:
    return (_from_env("XDG_CONFIG_HOME") or _home(".config")) / "launcher/config.toml"


def sim_config() -> Path:
    """What `setup --sim` writes. No real launcher finds it."""
    return user_config().with_name("sim.toml")


def _user_state() -> Path:
    return (_from_env("XDG_STATE_HOME") or _home(".local/state")) / "launcher"


def state_dir(config: Config) -> Path:
    return config.state_dir or _from_env("STATE_DIRECTORY") or _user_state()


def simulator_state(state: Path) -> Path:
    """Where a simulated daemon keeps what a real one keeps in `state`."""
    return state / "simulator"


def sounds_folder(config: Config) -> Path:
    """Where a family's own sounds are. The speaker and the table page must agree on it."""
    return config.sound.pack or (SYSTEM_SOUNDS if SYSTEM_SOUNDS.is_dir() else _user_state() / "sounds")


def socket_path(config: Config) -> Path:
    """Where a daemon started in this environment listens."""
    user = _from_env("XDG_RUNTIME_DIR")
    folder = _from_env("RUNTIME_DIRECTORY") or (user / "launcher" if user else state_dir(config))
    return config.socket or folder / "launcher.sock"


def socket_candidates(config: Config) -> list[Path]:
    """Where a command looks for the daemon: the user's own first, then the service."""
    if config.socket:
        return [config.socket]
    return list(dict.fromkeys([socket_path(config), state_dir(config) / "launcher.sock", SYSTEM_SOCKET]))


def is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(str(path))
        except (TimeoutError, BlockingIOError):
            return True  # somebody is there, but frozen
        except OSError:
            return False
    return True


def listening_socket(config: Config) -> Path | None:
    """That of a daemon on this computer, if one runs."""
    return next(filter(is_listening, socket_candidates(config)), None)
