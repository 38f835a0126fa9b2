"""Inside the guest: a phone that has scanned the table's code."""

import json
import re
from contextlib import nullcontext, suppress
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import HTTPCookieProcessor, Request, build_opener

from guest import eventually

PAGE = "http://127.0.0.1:8080"
PLAYERS = ["Ada", "Ben", "Cy", "Di"]


def printed_token():
    return re.search(r"\?token=([\w-]+)", Path("/etc/launcher/table-code.svg").read_text())[1]


class Phone:
    def __init__(self, token=None, page=PAGE, through=nullcontext):
        self.page, self.through, self.opener = page, through, build_opener(HTTPCookieProcessor())

        def joined():
            with suppress(URLError, ConnectionError):
                return self.open(f"{page}/?token={token or printed_token()}")

        eventually(joined, every=0.5)

    def open(self, request):
        with self.through():
            return self.opener.open(request, timeout=300)

    def get(self, path):
        return json.load(self.open(f"{self.page}/{path}"))

    def state(self):
        return self.get("state")

    def post(self, path, data):
        try:
            return self.open(Request(f"{self.page}/{path}", data, {"Origin": self.page}))
        except HTTPError as refusal:
            refusal.add_note(refusal.read().decode())
            raise

    def tap(self, name, /, **fields):
        try:
            self.post(f"tap/{name}", json.dumps(fields).encode())
        except HTTPError as refusal:
            if refusal.code != 409:  # that one is a tap which was made before a power cut
                raise

    def score_a_round(self):
        """Return the new scores."""
        if not self.state()["match"]:
            self.tap("start", names=PLAYERS, edition=self.state()["editions"][0]["name"])
        self.tap("dealt_by_hand")
        self.tap("end_round")
        before = self.state()["match"]["scores"]
        winner = before.index(min(before))
        self.tap("went_out", player=winner)
        self.tap("type_points", player=(winner + 1) % len(PLAYERS), points=1, was=0)
        self.tap("score")
        scores = self.state()["match"]["scores"]
        assert sum(scores) > sum(before), (before, scores)
        return scores
