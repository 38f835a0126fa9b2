"""The doctor's look at the speaker and the sound pack. It plays only silence."""

from collections.abc import Iterator

from launcher.commands.doctor.findings import Finding, hidden_device
from launcher.commands.install import sandbox
from launcher.commands.shared import service
from launcher.commands.shared.service import SOUNDS_UNIT
from launcher.common.errors import CurableError
from launcher.config import Config
from launcher.config.paths import SYSTEM_CONFIG, sounds_folder
from launcher.sounds.aplay import (
    USE_PLUGHW,
    DeviceBusy,
    choose_device,
    require_aplay,
    try_device,
    usb_speakers,
)
from launcher.sounds.pack import Pack


def sound(config: Config, *, for_service: bool) -> Iterator[Finding]:
    if service.installed(SOUNDS_UNIT) or config.sound.device or usb_speakers():
        yield hidden_device("sound") or _speaker(config.sound.device)
    elif not config.sound.pack:
        yield Finding("sound", "skip", "Not set up. For sounds on a speaker, see docs/sounds.md.")
    yield from _pack(Pack(sounds_folder(config), optional=not config.sound.pack), for_service)


def _speaker(configured: str | None) -> Finding:
    device = choose_device(configured)
    name = configured or (f"the USB speaker {device}" if device else "ALSA's default speaker")
    try:
        require_aplay()
        try_device(device)
    except CurableError as problem:
        if not (isinstance(problem, DeviceBusy) and service.running(SOUNDS_UNIT)):
            return Finding.of("sound", "fail", problem)
    if name.startswith("hw:"):  # aplay plays on at the wrong speed if such a card lacks our rate
        return Finding("sound", "warn", f"{name} may play at the wrong speed.", USE_PLUGHW)
    if device:
        return Finding("sound", "ok", f"The sounds go to {name}.")
    if speakers := usb_speakers():
        cure = f"Set sound.device to one of: {', '.join(speakers)}."
        return Finding("sound", "warn", f"There are several USB speakers, so the sounds go to {name}.", cure)
    cause = f"There is no USB speaker, so the sounds go to {name}. On a Pi that is HDMI or the jack."
    return Finding(
        "sound", "warn", cause, 'Plug one in. If you hear the sounds, set sound.device = "default".'
    )


def _pack(pack: Pack, for_service: bool) -> Iterator[Finding]:
    problems = pack.read_folder()
    if pack.sounds:
        yield Finding("sound pack", "ok", f"Files in use from {pack.folder}: {len(pack.sounds)}.")
    yield from (Finding.of("sound pack", "warn", problem) for problem in problems)
    if for_service and (cause := next(filter(None, map(sandbox.out_of_reach, pack.sounds)), None)):
        cure = (
            f"Copy the pack to {SYSTEM_CONFIG.with_name('sounds')}, readable by everyone, and set sound.pack."
        )
        yield Finding("sound pack", "fail", f"The service can't read it: {cause}.", cure)
