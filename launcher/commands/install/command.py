"""Decides which services are wanted, and carries out the installer's steps."""

import argparse
import os
import pwd
import shutil
import sys
from pathlib import Path

from launcher import config as configs
from launcher.commands.install import installer, sandbox
from launcher.commands.install.installer import Installer, InstallStep
from launcher.commands.shared import hotspot_needs
from launcher.commands.shared.service import SOUNDS_UNIT, TABLE_UNIT, UNIT, WIFI_UNIT
from launcher.common.errors import CurableError, UsageError
from launcher.config.paths import SYSTEM_CONFIG, SYSTEM_STATE, TABLE_STATE
from launcher.config.reader import from_document
from launcher.config.toml_file import read_text
from launcher.table import invite
from launcher.table.wifi import hotspot

FROM_CLONE = "In the clone, run: make install"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="list the steps, and change nothing")
    parser.add_argument(
        "--root", type=_folder, default="/", metavar="DIR", help="only write the files, under this folder"
    )
    parser.add_argument("--table", action="store_true", help="also serve the table page on the home network")
    parser.add_argument(
        "--hotspot", action="store_true", help="also the page, and a Wi-Fi of its own when it finds no other"
    )
    parser.add_argument("--sound", action="store_true", help="also play the sounds on a speaker")
    parser.add_argument(
        "--boot-config", action="store_true", help="also put the lines for the config's pins in config.txt"
    )
    parser.add_argument(
        "--shutdown-button",
        action=argparse.BooleanOptionalAction,
        help="as --boot-config, with or without the line for a shutdown button on pin 5",
    )
    parser.add_argument(
        "--uninstall", action="store_true", help="remove the services; keep the config and the journal"
    )


def _folder(text: str) -> Path:
    if not text.strip():  # an unset shell variable must not mean this system
        raise argparse.ArgumentTypeError("must name a folder")
    return Path(os.path.realpath(os.path.expanduser(text)))


def run(args: argparse.Namespace) -> int:
    args.boot_config |= args.shutdown_button is not None
    if args.uninstall and (args.table or args.hotspot or args.sound or args.boot_config):
        raise UsageError(
            "--uninstall removes every service. Give it without --table, --hotspot, --sound or --boot-config."
        )
    system = Installer(args.root)
    umask = os.umask(0o022)
    try:
        (_uninstall if args.uninstall else _install)(system, args)
    except invite.InviteError as problem:
        raise CurableError(str(problem)) from None
    except OSError as problem:
        where = problem.filename2 or problem.filename or args.root
        raise CurableError(f"{where}: {problem.strerror}.", "Mend that, then run this again.") from None
    finally:
        os.umask(umask)
    return 0


def _install(system: Installer, args: argparse.Namespace) -> None:
    program, user = installer.own_program(), _sudo_user() if system.is_this_system else None
    asked = {
        UNIT: True,
        TABLE_UNIT: args.table or args.hotspot,
        SOUNDS_UNIT: args.sound,
        WIFI_UNIT: args.hotspot,
    }
    wanted = [unit for unit in asked if asked[unit] or system.wants(unit)]
    _check_needs(program, wanted, for_real=system.is_this_system and not args.dry_run)
    if (
        args.hotspot
        and system.is_this_system
        and not args.dry_run
        and (lack := hotspot_needs.missing_programs())
    ):
        raise lack
    config = _first_config(system, args.config, user)
    newcomer = user.pw_name if user and installer.outside_gpio(user.pw_name) else None
    boot_steps = list(system.edit_boot_config(args.shutdown_button)) if args.boot_config else []
    if not _carry_out([*boot_steps, *system.install(program, config, wanted, newcomer)], system, args):
        return
    print(f"Installed. The service's config is {system.at(SYSTEM_CONFIG)}.")
    if newcomer:
        print(f"{newcomer} is now in group gpio. Log out and in again for that to count.")
    if boot_steps:
        print("The lines in config.txt count from the next boot.")
    if not system.is_this_system:
        print("No user was made and nothing was started: for that, run launcher install on that system.")
    elif not system.configured:
        print("The service drives no pin until that file names them. Next: launcher setup")
    else:
        print(
            f"{UNIT} {'is running' if system.systemd_runs else 'starts at the next boot'}. Next: launcher doctor"
        )
    if WIFI_UNIT in wanted:
        print(f"\nWhere it finds no network that it knows, it makes the Wi-Fi {system.own_wifi().name!r}.")
        print(f"Print {system.at(installer.TABLE_CODE)} and keep it with the launcher: it has the password.")
    if TABLE_UNIT in wanted:
        _show_invitation(system)


def _check_needs(program: Path, wanted: list[str], *, for_real: bool) -> None:
    if TABLE_UNIT in wanted and not invite.has_table_extra():
        raise UsageError("The table page needs the table extra.", f"{FROM_CLONE} TABLE=1")
    if for_real and SOUNDS_UNIT in wanted and not shutil.which("aplay"):
        raise UsageError("The sounds need aplay.", "Run: sudo apt install alsa-utils")
    if for_real and not shutil.which("systemctl"):
        raise CurableError(
            "This machine has no systemd.", "Start the daemon by other means, with: launcher run"
        )
    if obstacle := installer.why_unrunnable(program):
        if for_real:
            raise CurableError(f"{obstacle}\n{FROM_CLONE}, which installs under /opt.")
        print(f"Warning: {obstacle} {FROM_CLONE}")


def _show_invitation(system: Installer) -> None:
    import segno

    url = invite.join_url(system.table_token())
    print(f"\nThe table page is at {url}")
    print(f"Scan this with a phone on the same network, or print {system.at(installer.TABLE_CODE)}:")
    segno.make_qr(url, error="m").terminal(compact=sys.stdout.encoding.lower() == "utf-8", border=2)


def _uninstall(system: Installer, args: argparse.Namespace) -> None:
    steps = list(system.uninstall())
    if not steps:
        print("The service is not installed: there is nothing to remove.")
    elif _carry_out(steps, system, args):
        kept = (SYSTEM_CONFIG.parent, SYSTEM_STATE, TABLE_STATE, hotspot.FOLDER)
        there = [str(path) for path in map(system.at, kept) if path.exists()]
        print(f"Uninstalled. Kept: {', '.join([*there, 'the users that ran the services'])}.")
        if system.has_deb:
            print("To remove the program too, run: sudo apt remove card-launcher")


def _carry_out(steps: list[InstallStep], system: Installer, args: argparse.Namespace) -> bool:
    if system.is_this_system and not args.dry_run and os.geteuid():
        raise CurableError(
            "This changes the system.", "Run it again with sudo, or add --dry-run to see the steps."
        )
    for step in steps:
        print(f"would {step.says}" if args.dry_run else step.says, flush=True)
        if not args.dry_run:
            step.do()
    if args.dry_run:
        print("Nothing was changed.")
    return not args.dry_run


def _sudo_user() -> pwd.struct_passwd | None:
    try:
        user = pwd.getpwnam(os.environ.get("SUDO_USER", ""))
    except KeyError:
        return None
    return user if user.pw_uid else None


def _first_config(system: Installer, given: Path | None, user: pwd.struct_passwd | None) -> str:
    """The text for a service with no config yet: the file given, or the user's if it names the motor's pin."""
    if not given and (named := os.environ.get("LAUNCHER_CONFIG")):
        given = Path(named)
    if system.configured:
        if given and read_text(given) != read_text(system.at(SYSTEM_CONFIG)):
            raise UsageError(
                "The service has a config already, and it is never replaced.",
                f"Edit {system.at(SYSTEM_CONFIG)}, or copy {given} over it.",
            )
        return ""
    source = given or (user and Path(user.pw_dir, ".config/launcher/config.toml"))
    if not source or not (given or os.path.exists(source)):
        return ""
    configs.load(source)
    document = configs.read_document(source)
    motor = [key.lower() for name in document if name.lower() == "motor" for key in document[name]]
    if not given and "forward" not in motor:
        return ""
    # Relative paths will start at the service's folder.
    if system.is_this_system and (
        trouble := sandbox.unusable_setting(from_document(document, SYSTEM_CONFIG.parent))
    ):
        raise UsageError(f"{source}: {trouble}")
    print(f"The service's config is a copy of {source}.")
    return read_text(source)
