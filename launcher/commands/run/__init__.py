"""`launcher run` starts the daemon, which itself is in `launcher.daemon`.

Read `command.py` first: it chooses real or simulated hardware, and serves until it is stopped. With `--sim`
in a terminal, `panel.py` lets keys stand in for the button and the lid.
"""
