"""`launcher conform`: checks a running launcher against the protocol.

Read `basic_checks.py` first: a check is a function whose name says what must hold. Those in `launch_checks.py` may
move cards, and so need consent. `runner.py` runs each, and then puts the launcher's settings back. The checks talk
through `probe.py` and `message.py`, which repeat nothing and share no parser with the daemon.
"""
