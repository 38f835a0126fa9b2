"""`launcher install` sets up the system services, or removes them.

`installer.py` compares the system with what is wanted, and lists the steps that remain. `command.py` carries
them out, or only prints them for `--dry-run`. The units themselves are in the repository's `systemd/`. Read
`installer.py` first.
"""
