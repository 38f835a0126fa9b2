"""The call to press for missing cards, while a program uses the launcher."""

import pytest

from launcher.protocol.cues import CueReader, Line


@pytest.mark.launcher(config='button.mode = "game"')
def test_a_programs_jobs_do_not_repeat_the_call_for_the_buttons_missing_cards(launcher_rig, launcher_client):
    reader = CueReader()
    reader.read("status", launcher_rig.ask("status"))
    unread = len(launcher_rig.events)

    def calls():
        nonlocal unread
        events, unread = launcher_rig.events[unread:], len(launcher_rig.events)
        return [signal for event in events for signal in reader.read(event["name"], event)].count(Line.OWED)

    launcher_rig.load(1)
    launcher_rig.fix_odds(4, 0)
    launcher_rig.wait(1)
    launcher_rig.press()
    launcher_rig.load(50)
    assert calls() == 1

    with launcher_client.claim():
        launcher_client.deal(2)
        launcher_rig.press_in(1)
        launcher_client.hit(by="button")
    assert calls() == 0
    assert launcher_client.status().owed == 3

    launcher_rig.open_lid()
    launcher_rig.wait(1)
    launcher_rig.close_lid()
    launcher_rig.wait(1)
    assert calls() == 1
