"""Entering a claim waits for the button's own press, and for nothing else."""

import pytest

from launcher.client import session


@pytest.mark.parametrize("mode", ["plain", "game"])
@pytest.mark.parametrize("presses", [1, 3])
@pytest.mark.parametrize("client", ["blocking", "asyncio"])
def test_a_game_that_starts_just_after_a_press_is_not_refused_as_busy(launcher_rig, mode, presses, client):
    rig = launcher_rig
    rig.ask(f"set mode={mode}")
    rig.fix_odds(8, 2)
    for _ in range(presses):
        rig.press(settle=False)
        rig.wait(0.1)
    assert rig.ask("status")["state"] == "launching"

    async def game():
        async with rig.async_client.claim():
            rig.press_in(1)
            return await rig.async_client.hit(by="button")

    if client == "asyncio":
        result = rig.run(game())
    else:
        with rig.client.claim():
            rig.press_in(1)
            result = rig.client.hit(by="button")
    assert (result.cards, rig.cards_out) == (2, 10)


@pytest.mark.parametrize("job", ["deal 30", "deal 30 id=other", "hit by=button"])
def test_another_programs_job_is_not_waited_for(launcher_rig, job):
    launcher_rig.send(job)
    launcher_rig.wait(0.2)
    began = launcher_rig.now
    with launcher_rig.client.claim():
        assert launcher_rig.now - began < 0.05
        assert launcher_rig.ask("deal 1")["code"] == "busy"


def test_the_wait_for_a_press_has_an_end(launcher_rig, monkeypatch):
    monkeypatch.setattr(session, "LONGEST_PRESS", 0.2)
    launcher_rig.fix_odds(12)
    launcher_rig.press(settle=False)
    with launcher_rig.client.claim():
        assert launcher_rig.ask("claim")["finishing"] is True
