"""What the service can't reach from inside its unit, so that it is said before the service fails."""

import grp
import os
import pwd
import stat
from contextlib import suppress
from pathlib import Path

from launcher.config import Config, ConfigError
from launcher.config.paths import SYSTEM_CONFIG, SYSTEM_SOCKET, SYSTEM_STATE

HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")  # by ProtectHome and PrivateTmp
USER = "launcher"
GROUPS = ("gpio", "dialout")


def out_of_reach(path: Path) -> str | None:
    """Why the service could not read this file, if so."""
    real = Path(os.path.realpath(path))
    for folder in HIDDEN:
        if path.is_relative_to(folder) or real.is_relative_to(folder):
            return f"the service can't see into {folder}"
    for part in (*reversed(real.parents), real):
        try:
            found = part.stat()
        except OSError as problem:
            return f"{part}: {problem.strerror}"
        if not allows(found, os.X_OK if stat.S_ISDIR(found.st_mode) else os.R_OK):
            return f"{part} is closed to the user {USER}"
    return None


def allows(found: os.stat_result, access: int) -> bool:
    """Whether a file's mode gives the service's user this access."""
    shift = 0
    with suppress(KeyError):
        if grp.getgrgid(found.st_gid).gr_name in GROUPS:
            shift = 3
    with suppress(KeyError):
        if pwd.getpwuid(found.st_uid).pw_name == USER:
            shift = 6
    return found.st_mode >> shift & access == access


def password_in_pages_sight(config: Config) -> bool:
    """The page is in group gpio too, and only the config's folder is hidden from it."""
    if config.mqtt.password is None and not config.mqtt.password_file:
        return False
    real = Path(os.path.realpath(config.mqtt.password_file or SYSTEM_CONFIG))
    folder = Path(os.path.realpath(SYSTEM_CONFIG.parent))
    if real.is_relative_to(folder) and not real.is_relative_to(folder / "sounds"):
        return False
    return not out_of_reach(real) and bool(real.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))


def unusable_setting(config: Config) -> ConfigError | None:
    """The first setting that works by hand but not for the service."""
    for key, path, own in (
        ("state_dir", config.state_dir, SYSTEM_STATE),
        ("socket", config.socket and config.socket.parent, SYSTEM_SOCKET.parent),
    ):
        if path and not any(path.is_relative_to(folder) for folder in (SYSTEM_STATE, SYSTEM_SOCKET.parent)):
            return ConfigError(
                f"The service can't write in {path}.", f"Remove {key} from the config, and it uses {own}."
            )
    for key, path in (("password_file", config.mqtt.password_file), ("ca_file", config.mqtt.ca_file)):
        if path and (cause := out_of_reach(path)):
            if not os.path.lexists(path):  # not named: a password may have been typed there
                return ConfigError(f"mqtt.{key} names no file that the service can reach.", "Check its path.")
            return ConfigError(
                f"mqtt.{key} is {path}, but {cause}.",
                f"Copy it to {SYSTEM_CONFIG.parent}, readable by group gpio.",
            )
    return None
