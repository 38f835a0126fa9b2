"""The table: a page for phones that deals, keeps score and looks after the launcher, for a game with real cards.

It is a client of the daemon like any other, in a process of its own. `match` knows the game, `web` serves it to
the phones, and `box` is the Launcher screen. `wifi` is a second service, which keeps the box on a network. Read `match`
first. Only `invite`, which makes the code that lets a phone in, is public.
"""
