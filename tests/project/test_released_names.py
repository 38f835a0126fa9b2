"""Each public.txt in formats/ is what support/public.py printed under that release. Never edit them."""

from pathlib import Path

import pytest

from tests.support.public import facts


@pytest.fixture(params=["b1799d6", "f08c991"])
def released(request):
    return set(
        (Path(__file__).parents[1] / "formats" / request.param / "public.txt").read_text().splitlines()
    )


def test_every_released_name_argument_flag_and_key_is_still_there(released):
    assert sorted(fact for fact in released - facts() if " requires " not in fact) == []


def test_nothing_released_has_gained_a_required_argument(released):
    required = [fact for fact in facts() - released if " requires " in fact]
    assert [fact for fact in required if fact.partition(" requires ")[0] in released] == []
