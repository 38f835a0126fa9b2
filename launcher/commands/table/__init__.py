"""`launcher table` serves the page for phones, which itself is in `launcher.table`.

Read `command.py` first: it finds the launcher and the state folder, and starts the server. `this_computer.py`
gives the page what only other commands know how to do, such as making a report. `rehearsal.py` lets `--sim`
borrow a real table's files without changing them.
"""
