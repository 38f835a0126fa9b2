"""What is heard when cues come close together."""

from array import array
from itertools import groupby, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from launcher.protocol.cues import LONGEST_WINDUP, CueName, Line
from launcher.sounds.mixer import CHUNK, Mixer
from launcher.sounds.sound import FULL_SCALE, RATE, Track


def level(height, seconds=1):
    return array("h", [height]) * int(seconds * RATE)


def rest_of(mixer):
    stream = array("h")
    while any(chunk := mixer.next_chunk()):
        stream += chunk
    return stream


def test_a_sound_is_played_whole_and_followed_by_silence():
    mixer, sound = Mixer(), array("h", range(1, 1001))
    assert not rest_of(mixer)
    mixer.start(CueName.JAM, sound)
    stream = rest_of(mixer)
    assert stream[:1000] == sound
    assert not any(stream[1000:])
    assert len(stream) % CHUNK == 0


def test_a_press_is_heard_beside_its_blank():
    mixer = Mixer()
    mixer.start(CueName.PRESS, level(100))
    mixer.start(CueName.BLANK, level(2000))
    assert set(mixer.next_chunk()) == {2100}


def test_a_new_outcome_cuts_the_old_one_off_without_a_click():
    mixer = Mixer()
    mixer.start(CueName.PILE, level(20000, seconds=4))
    for _ in range(50):
        mixer.next_chunk()
    mixer.start(CueName.BLANK, level(7))
    chunk = mixer.next_chunk()
    assert max(abs(a - b) for a, b in pairwise([20000, *chunk])) < 400
    assert set(chunk[CHUNK // 2 :] + rest_of(mixer)) == {7, 0}


def test_a_blank_that_comes_with_a_pile_plays_beneath_it():
    mixer = Mixer()
    mixer.start(CueName.PILE, level(20000))
    mixer.start(CueName.BLANK, level(200))
    assert set(mixer.next_chunk()) == {20100}


def test_lines_follow_their_sound_in_order_and_once_each():
    mixer = Mixer()
    mixer.start(CueName.EMPTY, level(1))
    for line, height in ((Line.EMPTY, 2), (Line.MOTOR, 3), (Line.MOTOR, 3)):
        mixer.say(line, level(height))
    assert [(height, len(list(run))) for height, run in groupby(rest_of(mixer))] == [
        (1, RATE),
        (2, RATE),
        (3, RATE),
    ]


def test_words_that_the_game_has_overtaken_are_not_said():
    mixer = Mixer()
    mixer.start(CueName.EMPTY, level(1))
    mixer.say(Line.EMPTY, level(2000))
    mixer.start(CueName.FEW, level(3))
    assert max(rest_of(mixer)) == 3


def test_a_short_windup_recording_goes_on_until_it_is_cut():
    mixer = Mixer()
    mixer.start(CueName.WINDUP, level(500, seconds=0.33))
    assert all(set(mixer.next_chunk()) == {500} for _ in range(5 * RATE // CHUNK))
    mixer.start(CueName.WINDUP, array("h"))
    assert len(rest_of(mixer)) <= CHUNK


def test_a_windup_that_nothing_ends_does_not_last_for_ever():
    mixer = Mixer()
    mixer.start(CueName.WINDUP, level(500))
    assert len(rest_of(mixer)) == LONGEST_WINDUP * RATE


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(sorted({*CueName} - {CueName.WINDUP})), st.integers(0, 12)),
        max_size=12,
    )
)
def test_no_run_of_cues_clips_or_outlasts_its_last_sound(cues):
    mixer, stream = Mixer(), array("h", [0])
    for name, chunks in cues:
        mixer.start(name, level(int(Track.of(name).value * FULL_SCALE), seconds=0.2))
        for _ in range(chunks):
            stream += mixer.next_chunk()
    rest = rest_of(mixer)
    assert max(stream + rest) < FULL_SCALE
    assert not any(rest[int(0.21 * RATE) :])
