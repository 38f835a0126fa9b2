from ten_and_out import play


def test_the_first_to_hold_ten_is_out(launcher_client, launcher_rig):
    launcher_rig.fix_odds(4, 0, 6)  # Ann, Ben, and Ann again
    for seconds in (10, 20, 30):
        launcher_rig.press_in(seconds)

    assert play(launcher_client, ["Ann", "Ben"]) == "Ann"
    assert launcher_rig.cards_out == 10
