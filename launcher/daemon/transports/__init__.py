"""The ways in for requests: the `local` socket, the `serial_port` and `mqtt`. Internal.

Each is a plugin of the control loop, and opens a channel on the exchange for each party that it hears. None ever makes
the loop wait. The socket and the serial port both carry lines of text, so read `line` first.
"""

from pathlib import Path

from launcher.daemon import StartError
from launcher.daemon.loop import Daemon
from launcher.daemon.transports.local import LocalSocket


def plug_in_transports(daemon: Daemon, socket: Path) -> None:
    """Open the socket, and the others that the config names. Only those are imported."""
    config = daemon.machine.config
    if config.serial.port:
        from launcher.daemon.transports.serial_port import SerialPort

        daemon.plug_in(SerialPort(daemon, config.serial.port, config.serial.baud))
    if config.mqtt.host:
        from launcher.daemon.transports.mqtt.plugin import MqttPlugin

        daemon.plug_in(MqttPlugin(daemon))
    try:
        daemon.plug_in(LocalSocket(daemon.exchange, daemon.poller, socket))
    except OSError as problem:
        raise StartError(f"Can't listen on {socket}: {problem}. Set socket in the config.") from None
