"""`launcher report` packs what a bug report needs into one archive.

`archive.py` gathers the config, the history and the traces. `system.py` describes the computer, and
`mechanism.py` describes the launcher as a config for the simulator. `secrets.py` takes passwords and tokens
out before anything is packed. Read `archive.py` first.
"""
