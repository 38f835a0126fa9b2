import pytest

from launcher.common.waveform import LEGEND, draw


def test_levels_stand_over_their_times():
    beam = [(10.0, False), (10.5, True), (11.0, False)]
    motor = [(10.2, "forward"), (11.0, "brake"), (11.3, "coast")]
    assert draw({"beam": beam, "motor": motor}, 10, 12, width=47) == [
        "beam  _________##########_____________________",
        "motor    >>>>>>>>>>>>>>>>======_______________",
        "      '0 s      '0.5 s    '1 s      '1.5 s",
    ]


@pytest.mark.parametrize("at", [0.3, 0.49999, 0.5, 0.99])
def test_a_spike_far_shorter_than_a_column_is_seen(at):
    row, _ = draw({"beam": [(0, False), (at, True), (at + 0.0001, False)]}, 0, 1, width=26)
    assert row.count("|") + row.count("#") == 1


def test_a_repeated_level_is_no_change():
    row, _ = draw({"lid": [(0, True), (0.51, True), (0.511, True)]}, 0, 1, width=25)
    assert row == "lid " + "#" * 20


@pytest.mark.parametrize("span", [0, 0.004, 0.3, 7, 900, 1e7])
def test_it_fits_80_columns_of_ascii(span):
    lines = [*draw({"button": [(-1, True)]}, 5, 5 + span, zero=5 + span / 2), LEGEND]
    assert all(len(line) < 80 and line.isascii() for line in lines)
    assert lines[1].count("'") >= 2


def test_an_edges_bounce_shows_only_close_up():
    beam = {"beam": [(0, False), (0.0210, True), (0.0215, False), (0.0220, True)]}
    assert draw(beam, 0, 0.2, width=26)[0] == "beam __" + "#" * 18
    assert "|" in draw(beam, 0, 0.05, width=26)[0]
