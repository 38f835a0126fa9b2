"""Errors that a user can mend. A command that meets one prints it, and exits with its `exit_status`."""


class CurableError(Exception):
    """A failure that reads as its cause and then its cure. `launcher doctor` shows the two apart."""

    exit_status = 1

    def __init__(self, cause: str = "", cure: str | None = None) -> None:
        super().__init__(f"{cause} {cure}" if cure else cause)
        self.cause = cause
        self.cure = cure


class UsageError(CurableError):
    """A mistake in what the user typed, or in a file that they named."""

    exit_status = 2
