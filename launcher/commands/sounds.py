"""`launcher sounds`: play the cues of a running launcher on a speaker."""

import argparse
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from launcher.client import Launcher, LauncherError
from launcher.commands.shared.arguments import load_config
from launcher.commands.shared.connection import add_url, connect_to, local_url
from launcher.commands.shared.settings_in_effect import values_or_configured
from launcher.commands.shared.terminal import wrapped
from launcher.common.errors import UsageError
from launcher.common.text import masked
from launcher.config.paths import sounds_folder
from launcher.protocol.cues import (
    EVERY_CUE,
    LEVELS,
    WINDUP,
    WINDUP_OVER,
    Cue,
    CueReader,
    Fields,
    Line,
    Signal,
)
from launcher.sounds.aplay import choose_device, require_aplay, try_device
from launcher.sounds.pack import Pack, name_of
from launcher.sounds.player import Player
from launcher.sounds.presence import playing_from
from launcher.sounds.sound import SoundError

RETRY = 0.3
PAUSE = 0.3  # before each of the demo's sounds
FOLDER_WAIT = 5.0  # a larger pack goes on loading while it plays
STATUS_EVERY = 3.0  # seconds without an event. None tells of low batteries, or of a restart.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_url(parser)
    parser.add_argument("--demo", action="store_true", help="play each sound once, with no launcher")


def run(args: argparse.Namespace) -> int:
    config = load_config(args)
    require_aplay()
    if args.demo:
        try:
            try_device(choose_device(config.sound.device))
        except SoundError as problem:
            raise UsageError(problem.cause, problem.cure) from None
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # not under nohup
            signal.signal(number, signal.default_int_handler)
    sys.setswitchinterval(0.001)  # the player's thread must not wait long for those that load
    pack = Pack(sounds_folder(config), optional=not config.sound.pack)
    with suppress(KeyboardInterrupt), Player(pack, config.sound.device, _say) as player, pack.watched(_say):
        player.volume = values_or_configured(config).volume if args.demo else config.sound.volume
        pack.was_read.wait(None if args.demo else FOLDER_WAIT)
        if args.demo:
            _demo(pack, player, [*EVERY_CUE, *Line] if config.sound.voice else [*EVERY_CUE])
        else:
            with playing_from(pack):
                _follow(lambda: args.url or local_url(config), player, config.sound.voice)
    return 0


def _demo(pack: Pack, player: Player, signals: list[Signal]) -> None:
    for each in signals:
        name, level, levels = name_of(each), 1, range(1, 2)
        if isinstance(each, Cue):
            level, levels = each.level, LEVELS[each.name]
        sounds = {f"{name}: {masked(str(path))}": sound for path, sound in pack.own(name).items()}
        if sounds and level != levels[0]:
            continue
        for title, sound in (
            sounds or {f"{name} {level}" if len(levels) > 1 else name: pack.pick(each)}
        ).items():
            time.sleep(PAUSE)
            print(title, flush=True)
            time.sleep(player.play(each, sound))
            if each == WINDUP:
                player.play(WINDUP_OVER)
    time.sleep(PAUSE)


def _follow(find: Callable[[], str], player: Player, voice: bool) -> NoReturn:
    """`find` is asked at each try, as the daemon may start later."""
    reader, told = CueReader(player.volume), None

    def read(name: str, fields: Fields) -> None:
        signals = reader.read(name, fields)
        player.volume = reader.volume
        for each in signals:
            if voice or not isinstance(each, Line):
                player.play(each)

    while True:
        try:
            with connect_to(find()) as launcher:
                _listen(launcher, read, player.wake)
        except LauncherError as problem:
            if problem.message != told:
                told = problem.message
                _say(f"{told}\nThe sounds begin once it answers.")
        time.sleep(RETRY)


def _listen(launcher: Launcher, read: Callable[[str, Fields], None], wake: Callable[[], None]) -> NoReturn:
    with launcher.events(timeout=STATUS_EVERY) as events:
        read("status", launcher.status().fields)
        print("Playing the launcher's sounds.", flush=True)
        while True:
            for event in events:
                wake()
                read(event.name, event.fields)
            read("status", launcher.status().fields)


def _say(text: str) -> None:
    with suppress(OSError):  # a closed terminal must not end the thread that speaks
        sys.stderr.write(wrapped(text, stream=sys.stderr) + "\n")
