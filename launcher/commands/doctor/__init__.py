"""`launcher doctor` checks an installation, and moves nothing.

Each check gives a `Finding`: what was looked at, how it stands, and the cure. The checks are grouped by
subject in the `*_checks.py` files, and `command.py` prints what they find. Read `checks.py` first: it runs
them in order.
"""
