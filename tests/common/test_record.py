import dataclasses
import inspect
import pickle
from dataclasses import FrozenInstanceError, asdict, field, replace

import pytest

from launcher.common.record import Record


class Hand(Record):
    owner: str
    cards: int = 7
    notes: list = field(default_factory=list, compare=False, repr=False)
    seat: int | None = field(default=None, kw_only=True)


@dataclasses.dataclass(frozen=True)
class PlainHand:
    owner: str
    cards: int = 7
    notes: list = field(default_factory=list, compare=False, repr=False)
    seat: int | None = field(default=None, kw_only=True)


@pytest.mark.parametrize(
    ("values", "named"),
    [(["Ann"], {}), (["Ann", 2, ["uno"]], {"seat": 1}), ([], {"cards": 0, "owner": "Bo"})],
)
def test_a_record_is_what_a_frozen_dataclass_would_be(values, named):
    hand, plain = Hand(*values, **named), PlainHand(*values, **named)
    assert asdict(hand) == asdict(plain)
    assert f"Plain{hand!r}" == repr(plain)
    assert hand != plain
    assert hand == replace(hand, notes=["other"]) == pickle.loads(pickle.dumps(hand))
    assert hand != replace(hand, cards=9)
    assert len({hand, replace(hand)}) == 1
    with pytest.raises(FrozenInstanceError):
        hand.cards = 1
    with pytest.raises(FrozenInstanceError):
        del hand.owner


@pytest.mark.parametrize(
    ("values", "named"),
    [([], {}), (["Ann"], {"owner": "Bo"}), (["Ann", 1, [], 2], {}), (["Ann"], {"card": 1})],
)
def test_arguments_that_do_not_fit_are_refused(values, named):
    with pytest.raises(TypeError):
        Hand(*values, **named)


def test_each_record_gets_its_own_made_default():
    assert Hand("Ann").notes is not Hand("Bo").notes


def test_help_shows_the_fields():
    assert str(inspect.signature(Hand)) == "(owner, cards=7, notes=[], *, seat=None)"
