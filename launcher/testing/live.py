"""A live daemon with the simulated mechanism, in real time, on real transports."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Self

from launcher.common.system import is_unix
from launcher.protocol.codes import Source
from launcher.sim.mechanism import Mechanism, check_number
from launcher.testing.controller_controls import ControllerControls
from launcher.testing.controls import ConfigSource, T

if TYPE_CHECKING:
    from launcher.testing.cable import Relay

LOOP_TIMEOUT = 10


class LiveDaemon(ControllerControls):
    """A context manager. `broker` is "host:port" of an MQTT broker that the test has started."""

    socket_url: str
    serial_url: str

    def __init__(
        self,
        config: ConfigSource = None,
        mechanism: Mechanism | None = None,
        seed: int = 0,
        broker: str | None = None,
    ) -> None:
        super().__init__(config, mechanism, seed)
        self._lock = threading.RLock()  # a restart holds up the controls of other threads
        self._running = ExitStack()
        self._plugged_at = -inf
        self._drop: threading.Timer | None = None
        self._relay: Relay | None = None
        if broker:
            host, _, port = broker.rpartition(":")
            topic = self._config.mqtt.topic or f"launcher/test-{os.urandom(4).hex()}"
            mqtt = replace(self._config.mqtt, host=host, port=int(port), topic=topic)
            self._config = replace(self._config, mqtt=mqtt)

    def __enter__(self) -> Self:
        if not is_unix():
            raise OSError("A live daemon needs Linux or macOS. Use launcher_rig and its client, or WSL.")
        from launcher.sim.embedded import socket_folder
        from launcher.testing.cable import Relay, null_modem

        with ExitStack() as stack:
            self._socket = stack.enter_context(socket_folder()) / "socket"
            near, far = stack.enter_context(null_modem(self._is_plugged))
            self.socket_url, self.serial_url = f"unix://{self._socket}", f"serial://{far}"
            config = replace(self._config, serial=replace(self._config.serial, port=near))
            if config.mqtt.host and not config.mqtt.tls:  # a certificate would not name the relay
                self._relay = Relay((config.mqtt.host, config.mqtt.port), self._is_plugged)
                stack.callback(self._relay.close)
                config = replace(config, mqtt=replace(config.mqtt, host="127.0.0.1", port=self._relay.port))
            self._daemon_config = config
            stack.push(self._running)
            stack.callback(self._cancel_drop)
            self._start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def drop_link(self, seconds: float) -> None:
        check_number("seconds", seconds, 0)
        if self._config.mqtt.host and not self._relay:
            raise ValueError("drop_link can't cut a connection with TLS. Use a broker without it.")
        with self._lock:
            self._cancel_drop()
            self._plugged_at = max(self._plugged_at, time.monotonic() + seconds)
            self._unplug()
            left = min(self._plugged_at - time.monotonic(), threading.TIMEOUT_MAX)
            self._drop = threading.Timer(left, self._plug_socket)
            self._drop.daemon = True
            self._drop.start()

    def restart(self) -> None:
        with self._lock:
            draws = self._do(lambda: list(self._dispatcher.machine.controller.dice.fixed))
            self._running.close()
            self._start()
            self.fix_odds(*draws)

    @property
    def mqtt_url(self) -> str:
        mqtt = self._config.mqtt
        if not mqtt.host:
            raise LookupError('There is no broker. Define a launcher_broker fixture that gives "host:port".')
        return f"mqtt://{mqtt.host}:{mqtt.port}/{self._config.topic}"

    def wait(self, seconds: float) -> None:
        passed = threading.Event()
        self._do(lambda: self._sim.later(seconds, lambda: self._calls.add(passed.set)))
        if not passed.wait(seconds + LOOP_TIMEOUT):
            raise TimeoutError("The daemon has stopped.")

    def _do(self, action: Callable[[], T]) -> T:
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(action())
            except Exception as problem:
                result.set_exception(problem)

        with self._lock:
            self._calls.add(attempt)
            return result.result(LOOP_TIMEOUT)

    def _start(self) -> None:
        from launcher.sim.embedded import serving
        from launcher.testing.loop_calls import LoopCalls

        daemon = serving(self._daemon_config, self._sim, self._socket, state=self._socket.parent)
        self._daemon = self._running.enter_context(daemon)
        self._dispatcher, self._calls = self._daemon.dispatcher, LoopCalls(self._daemon)
        if not self._is_plugged():
            self._unplug()
        ends = time.monotonic() + LOOP_TIMEOUT
        while self._config.mqtt.host and self._is_plugged() and not self._do(self._is_subscribed):
            if time.monotonic() > ends:
                warnings = " ".join(self._do(self._dispatcher.status).warnings)
                raise TimeoutError(f"The daemon did not connect to {self.mqtt_url}: {warnings}")
            time.sleep(0.005)

    def _is_subscribed(self) -> bool:
        from launcher.daemon.transports.mqtt.channel import MqttChannel

        channels = self._dispatcher.exchange.channels.values()
        return all(channel.session.subscribed for channel in channels if isinstance(channel, MqttChannel))

    def _is_plugged(self) -> bool:
        return time.monotonic() >= self._plugged_at

    def _unplug(self) -> None:
        """The cable and the relay ask `_is_plugged`. The socket is moved to where no client finds it."""
        from launcher.daemon.transports.line import LineChannel

        def hang_up() -> None:
            for channel in list(self._dispatcher.exchange.channels.values()):
                if isinstance(channel, LineChannel) and channel.source is Source.SOCKET:
                    channel.end()

        with suppress(FileNotFoundError):
            self._socket.rename(self._socket.with_name("hidden"))
        if self._relay:
            self._relay.cut()
        self._do(lambda: None)  # a turn, in which a client that has just connected is accepted
        self._do(hang_up)

    def _plug_socket(self) -> None:
        with self._lock, suppress(FileNotFoundError):
            if threading.current_thread() is self._drop and not self._socket.exists():
                self._socket.with_name("hidden").rename(self._socket)

    def _cancel_drop(self) -> None:
        if self._drop:
            self._drop.cancel()
