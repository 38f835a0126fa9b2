"""Which slips in a config leave the motor's pins in doubt."""

import pytest

from launcher.commands.shared.broken_config import read_valid_keys
from launcher.config import ConfigError


@pytest.mark.parametrize(
    "text",
    [
        "[moter]\nforward = 12",
        "[motor]\nfoward = 12",
        "[motor]\npin = 12",
        "[motor]\nfoward = = 12",
        "[moter\nin1 = 12",
        "[engine]\npin = 12",
        "[gpoi]\nchip = 4",
        "forward = 12",
        "motor = 12",
        "[[motor]]\nforward = 12",
        "[odds]\nforward = 12",
        "[odds]\nmotor.forward = 12",
    ],
)
def test_a_misspelt_motor_is_refused(tmp_path, text):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(ConfigError, match="cut its power"):
        read_valid_keys(tmp_path / "config.toml")


@pytest.mark.parametrize(
    "slip", ["speed = 7", "[mqqt]\nhost = 'a'", "[buton]\npin = 4", "[odds]\nprofil = 3", "```"]
)
def test_a_slip_elsewhere_leaves_the_motor_known(tmp_path, slip):
    (tmp_path / "config.toml").write_text(f"[motor]\nforward = 12\n{slip}")
    assert read_valid_keys(tmp_path / "config.toml").motor.forward == 12
