"""The commands that are one request, beside a real daemon."""

import json


def test_talking_to_the_daemon(site, cli):
    site.configure("[odds]\nweights = { 2 = 1 }\n[sim]\nspeed = 30\ncards = 9").start()
    assert cli("load", 9).stdout == "The hopper holds 9 cards.\n"
    assert site.cli("hit", 2).stdout == "4 cards (2 + 2).\n"
    reply = json.loads(cli("deal", 2, "--json", "--id", "x", "--url", site.url).stdout)
    assert reply == {"type": "ok", "id": "x", "cmd": "deal", "cards": 2, "wanted": 2}
    assert "hopper   3 cards" in cli("status").stdout
    failed = cli("deal", 7, "--json")
    assert (failed.returncode, json.loads(failed.stdout)["code"]) == (1, "empty")
    assert "3 of 7 cards came out" in failed.stderr
    assert cli("stop").returncode == 0
    assert "3 of 7   empty" in cli("history", "-n", 1).stdout
