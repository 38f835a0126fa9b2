"""Time that passes only when a test says so, for a table and its phones.

What a tap means depends on the time since the last one. On this clock a busy machine can't change that, and
nobody waits for it. The launcher keeps real time.
"""

from pathlib import Path

IN_THE_PAGE = Path(__file__).with_suffix(".js")


class StoppedClock:
    def __init__(self, folder):
        self.now, self.pages, self._file = 1000.0, [], folder / "clock"
        self.advance(0)

    def in_the_table(self):
        """Python for the table's process to run first."""
        read = f"float(pathlib.Path({str(self._file)!r}).read_text())"
        return f"import pathlib, launcher.table.clock as clock; clock.now = lambda: {read}; "

    def advance(self, seconds, ahead=None):
        """The phones go first: to them, a message with the old time is only a slow message.

        The page `ahead` has moved its own clock already.
        """
        for page in self.pages:
            if page is not ahead:
                page.evaluate("(ms) => advanceClock(ms)", seconds * 1000)
        self.now += seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(str(self.now))
        draft.replace(self._file)
