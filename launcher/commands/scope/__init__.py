"""`launcher scope` draws the running daemon's pins as they change.

`command.py` subscribes to the pins' events and redraws the terminal. `picture.py` turns those events into
lines of text, with a verdict on the beam, and does no I/O. Read `command.py` first.
"""
