"""The way up from formats 1 and 2 of `match.json` to format 3. It works on the JSON alone."""

from launcher.table.match.deck import Penalty
from launcher.table.strict_json import Json


def from_format_1(data: Json) -> Json:
    """Format 1 has no history, and its players are numbered by seat."""
    match, serial = None, 0
    if data["match"] is not None:
        match = dict(data["match"])
        serial, tally = match.pop("serial"), match["tally"]
        late = bool(tally and tally["late"])  # a scored round, taken off the list to be corrected
        match |= {
            "id": 0,
            "seating": list(range(len(match["players"]))),
            "rounds": [_count_from_1(one, "counted") for one in match["rounds"] + [tally] * late],
            "tally": _count_from_1(tally, "counting") if tally and not late else None,
            "counting": bool(tally) and not late,
            "owed": [_debt_from_1(debt, match["owed"], len(match["players"])) for debt in match["owed"]],
        }
    steps = [{"serial": serial, "label": "", "changes": match}]
    return data | {"format": 2, "match": match, "serial": serial, "steps": steps, "undone": 0, "launches": []}


def _count_from_1(tally: Json, progress: str) -> Json:
    hands = [
        hand | {"player": seat, "progress": progress if hand["cards"] or hand["typed"] else "uncounted"}
        for seat, hand in enumerate(tally["hands"])
    ]
    return {"dealer": tally["dealer"], "hands": hands, "winner": tally["winner"]}


def _debt_from_1(debt: Json, owed: list[Json], seats: int) -> Json:
    """Whom a card hit, and which way round, shows in the debts that are left of it."""
    places = [(other["player"] - debt["by"]) % seats for other in owed if other["tap"] == debt["tap"]]
    others = [place for place in places if place]
    whom = "one" if not others and debt["card"] != "allhit" else "everyone" if 0 in places else "others"
    debt = debt | {"whom": whom, "rightwards": others != sorted(others)}
    if debt["card"] == "hitfire":  # it had no cap
        debt["left"] = max(1, Penalty.HIT_FIRE.effect.presses - len(debt["drawn"]))
    return debt


def from_format_2(data: Json) -> Json:
    """Format 2 keeps the cards that flew inside each throw, and what came of each launch in one list."""
    results = [launch for launch in data["launches"] if "throw" in launch]
    steps, match = [], None
    for step in data["steps"]:
        match = None if step["changes"] is None else (match or {}) | step["changes"]
        so_far = _thrown([result for result in results if result["serial"] <= step["serial"]])
        steps.append(step | {"changes": match and _match_from_2(match, so_far)})
    return {
        "format": 3,
        "match": data["match"] and _match_from_2(data["match"], _thrown(results)),
        "job": data["job"] and data["job"] | {"account": account_of(data["job"]["throw"])},
        "serial": data["serial"],
        "steps": steps,
        "undone": data["undone"],
        "presses": [launch for launch in data["launches"] if "throw" not in launch],
        "thrown": _thrown(results),
        "first_odds": None,
        "odds_unsent": bool(data["match"] and data["match"].get("odds")),  # the launcher kept none then
    }


def _thrown(results: list[Json]) -> Json:
    thrown: Json = {}
    for result in results:
        account = thrown.setdefault(account_of(result["throw"]), {"cards": 0, "doubts": 0})
        account["cards"] += result["cards"]
        account["doubts"] += result["doubt"]
        account["serial"] = result["serial"]
    return thrown


def _match_from_2(match: Json, thrown: Json) -> Json:
    match = dict(match)
    return {
        "paused": not match.pop("armed") and bool(match["throws"]),
        **match,
        "players": [player | {"identity": str(number)} for number, player in enumerate(match["players"])],
        "throws": [_throw_from_2(dict(throw), thrown) for throw in match["throws"]],
    }


def _throw_from_2(throw: Json, thrown: Json) -> Json:
    account = account_of(throw["id"])
    flown = thrown.get(account, {"cards": 0, "doubts": 0})
    got, doubt = throw.pop("got"), throw.pop("doubt")
    return throw | {
        "account": account,
        "correction": got - flown["cards"],
        "doubts_settled": flown["doubts"] - doubt,
    }


def account_of(throw: int) -> str:
    return f"throw {throw}"
