"""Checks a running launcher against the protocol. Internal: `launcher conform` is the way in."""
