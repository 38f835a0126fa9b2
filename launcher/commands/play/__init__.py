"""`launcher play`: the card game in a terminal, for people and bots.

Read `host.py` first. It runs a match of `launcher.game`, and asks `people.py` or a bot for each move. `draws.py` makes
the draws on the launcher, and sees to its faults. `wording.py` and `screen.py` tell the players what happened.
`command.py` reads the arguments and puts these together.
"""
