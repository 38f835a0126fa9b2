"""public_names.txt has what the released manual shows, in the words of `tests/support/public.py`."""

from pathlib import Path

from tests.support.public import facts

RELEASED = set(Path(__file__).with_name("public_names.txt").read_text().splitlines())


def test_every_released_name_argument_flag_and_key_is_still_there():
    assert sorted(fact for fact in RELEASED - facts() if " requires " not in fact) == []


def test_nothing_released_has_gained_a_required_argument():
    required = [fact for fact in facts() - RELEASED if " requires " in fact]
    assert [fact for fact in required if fact.partition(" requires ")[0] in RELEASED] == []
