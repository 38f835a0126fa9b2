"""The reference build, as hardware/wiring.svg draws it."""

from dataclasses import replace

from launcher.config import Config
from launcher.config.schema import Buzzer, Led, Lid

REFERENCE = Config(lid=Lid(22), led=Led(12), buzzer=Buzzer(13))  # the other pins are the config's defaults


def with_reference_outputs(config: Config) -> Config:
    """A motor that was found to run the other way round stays so."""
    drawn, motor = REFERENCE.motor, config.motor
    if {motor.forward, motor.backward} != {drawn.forward, drawn.backward}:
        motor = replace(motor, forward=drawn.forward, backward=drawn.backward)
    motor = replace(motor, enable=None, standby=None)
    return replace(config, motor=motor, led=REFERENCE.led, buzzer=REFERENCE.buzzer)


def has_reference_outputs(config: Config) -> bool:
    return with_reference_outputs(config) == config
