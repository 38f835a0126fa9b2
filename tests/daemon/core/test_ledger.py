"""How long ids are kept, and when the journal counts as keeping up."""

from math import inf

import pytest

from launcher.daemon.core.ledger import KEPT_STOPPED_IDS, Ledger
from launcher.daemon.core.messages import Memory, Saved, Ticket
from launcher.protocol.codes import Source
from launcher.protocol.replies import Outcome, Reply
from launcher.protocol.requests import Origin


@pytest.fixture
def ledger():
    return Ledger(Memory())


def test_the_newest_thousand_are_kept(ledger):
    for n in range(1001):
        ledger.next_serial(0, Ticket(str(n), "hit", None))
    assert list(ledger.tickets) == [str(n) for n in range(1, 1001)]


def test_barred_ids_and_those_of_jobs_do_not_push_each_other_out(ledger):
    for kind, arguments in ("ran", "hit"), ("barred", None), ("again", "hit"):
        for n in range(KEPT_STOPPED_IDS + 1 if arguments is None else 500):
            ledger.next_serial(0, Ticket(f"{kind}{n}", arguments, None))
    assert [id in ledger.tickets for id in ("ran0", "barred0", "barred1")] == [True, False, True]


def test_a_write_may_take_a_second(ledger):
    ledger.next_serial(5, None)
    ledger.next_serial(5.5, None)
    assert (ledger.durable(5.99), ledger.durable(6)) == (True, False)
    ledger.saved(Saved(1), 5.99)
    assert (ledger.durable(6.49), ledger.durable(6.5)) == (True, False)
    ledger.saved(Saved(2), 6.49)
    assert ledger.durable(100)


def test_one_slow_write_is_forgotten_when_it_ends(ledger):
    serial = ledger.next_serial(5, None)
    assert not ledger.durable(8)
    ledger.saved(Saved(serial), 8)
    assert ledger.durable(8)


def test_a_write_that_failed_counts_until_a_good_one(ledger):
    ledger.saved(Saved(ledger.next_serial(5, None), ok=False), 5)
    assert not ledger.durable(7)
    ledger.saved(Saved(ledger.next_serial(8, None)), 8)
    assert ledger.durable(9)


def test_a_write_that_succeeds_at_a_later_try_counts(ledger):
    serial = ledger.next_serial(5, None)
    ledger.saved(Saved(serial, ok=False), 5)
    ledger.saved(Saved(serial), 9)
    assert ledger.durable(9)


def test_only_the_write_that_is_waited_for_tells_of_the_disk(ledger):
    for _ in range(3):
        ledger.next_serial(5, None)
    ledger.saved(Saved(1), 5)
    ledger.saved(Saved(2, ok=False), 5)
    assert ledger.durable(5)
    ledger.saved(Saved(3), 5)
    ledger.saved(Saved(3), 5)
    assert ledger.durable(9)


def test_a_journal_that_did_not_open_is_not_durable():
    assert not Ledger(Memory(durable=False)).durable(0)


def test_a_reply_is_held_until_its_write_is_done_or_for_a_second(ledger):
    first, second, third = (Reply(Origin(Source.SOCKET), id, "deal", Outcome(1, 1)) for id in "abc")
    for at, reply in (5, first), (5.5, second), (5.75, third):
        ledger.next_serial(at, None)
        ledger.hold(reply, at)
    assert (ledger.release(5.99), ledger.deadline) == ([], 6)
    assert ledger.release(6) == [first]
    assert ledger.saved(Saved(2), 6) == [second]
    assert (ledger.saved(Saved(4), 6), ledger.deadline) == ([third], inf)
