"""The `launcher` program. Each file or folder here is the command of its name, but for `main.py` and `shared/`.

A command is a module with `add_arguments(parser)` and `run(args)`, which returns the exit status. One that
needs several files is a folder, with those two in its `command.py`. To fail, it raises a `CurableError`,
which `main.py` prints as one line. Only the chosen command is imported, so that a Pi Zero starts it quickly.

To add a command, write its file and give it a line in `COMMANDS` in `main.py`. Read `load.py` first: it is
the shortest. The commands are public; these modules are not.
"""
