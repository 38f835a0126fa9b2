"""The `launcher` marker."""

import pytest

from launcher.testing import Mechanism, Rig

BUILD = ({"odds": {"profile": "wild"}}, Mechanism(speed=20), 5)


@pytest.mark.launcher(*BUILD)
def test_all_three_arguments_of_the_marker_count_by_position(launcher_rig):
    def history(rig):
        rig.ask("hit until=cards")
        return rig.motor_history

    found = history(launcher_rig)
    assert found == history(Rig(*BUILD))
    assert found != history(Rig(*BUILD[:2]))
    assert found != history(Rig(BUILD[0], seed=BUILD[2]))
