"""Builds the Debian package.

The package holds the program as private modules, with the few libraries that `libraries.py` says Debian can't
supply. `system_files.py` adds the units of `systemd/`, and the manual page and completion that `manual.py`
makes from the commands' own parsers. dpkg's scripts are in `files/`. Read `build.py` first.
"""
