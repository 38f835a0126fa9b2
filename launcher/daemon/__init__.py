"""Joins the machine to its transports and the journal. Internal."""

from launcher.common.errors import CurableError


class StartError(CurableError):
    """The daemon can't start. The message names the cure."""
