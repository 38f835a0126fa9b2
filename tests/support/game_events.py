"""Game mode's events as the protocol has them, for feeding to whatever reads cues."""


def state(name):
    return {"name": "state", "state": name, "presses_left": 0}


def settings(**changes):
    return {"name": "settings", "volume": 100, "mode": "game", "speed": 1, "dealing": False} | changes


def status(**changes):
    return settings(name="status", state="ready", owed=0, warnings=[]) | changes


def launched(cards, wanted, **more):
    event = {"name": "launched", "source": "button", "kind": "draw", "cards": cards, "wanted": wanted}
    return event | ({} if wanted else {"blanks": 1}) | more


def owed(cards):
    return {"name": "owed", "cards": cards}


GAME = settings()
WINDUP = [{"name": "windup"}, state("launching")]
