"""Past matches as JSON: the latest few in the state, and all of them, a page at a time, at `GET /past`."""

from dataclasses import asdict

from aiohttp import web

from launcher.table.match.past import PastMatch, PastMatches
from launcher.table.match.table import Table
from launcher.table.strict_json import Json

MATCHES_A_PAGE = 10
NAMES_A_PAGE = 6


class LatestMatches:
    """Call it for the state's `past`. It comes back as the same object until that changes."""

    def __init__(self, past: PastMatches) -> None:
        self._past, self._changes = past, -1
        self._latest: list[Json] = []

    def __call__(self) -> list[Json]:
        if self._changes != self._past.changes:
            self._latest = list(map(_match, self._past.shown()[:MATCHES_A_PAGE]))
            self._changes = self._past.changes
        return self._latest


class PastPages:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.routes = [web.get("/past", self._pages)]

    async def _pages(self, request: web.Request) -> web.Response:
        """The query's `matches` and `wins` each say which page of that list, from 0."""
        past = self._table.past
        matches, matches_place = _page(request, "matches", len(past.shown()), MATCHES_A_PAGE)
        wins, wins_place = _page(request, "wins", len(past.wins()), NAMES_A_PAGE)
        pages = {
            "matches": matches_place | {"items": list(map(_match, past.shown()[matches]))},
            "wins": wins_place | {"items": list(map(asdict, past.wins()[wins]))},
        }
        await self._table.on_disk()  # so that a power cut takes back nothing that a phone has shown
        return web.json_response(pages)


def _page(request: web.Request, name: str, total: int, size: int) -> tuple[slice, Json]:
    """A page beyond the end is the last one, since another phone may have removed a match."""
    try:
        wanted = int(request.query.get(name, 0))
    except ValueError:
        raise web.HTTPBadRequest(text=f"`{name}` takes a page's number, from 0.") from None
    last = max(0, (total - 1) // size)
    page = min(max(0, wanted), last)
    return slice(page * size, (page + 1) * size), {"page": page, "last": last, "total": total}


def _match(entry: PastMatch) -> Json:
    result = entry.result
    return {
        "number": entry.number,
        "winner": result.names[result.winner],
        "date": entry.date,
        "players": [
            {"name": name, "score": score, "left": place >= result.seated}
            for place, (name, score) in enumerate(zip(result.names, result.scores, strict=True))
        ],
        "rounds": result.rounds,
        "edition": result.edition,
        "all_hit_spares_player": result.all_hit_spares_player,
    }
