"""What several commands use. Nothing here imports a command.

A command that talks to the daemon finds it with `connection.py`, and sends one request with `request.py`, or
with `job.py` if it launches cards. One that reads the daemon's files starts from `state_folder.py`. One that
needs the pins for itself uses `bench/`, and asks its questions through `prompter.py`. Read `connection.py`
first.
"""
