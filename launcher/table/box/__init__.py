"""The page's Launcher screen, where a parent looks after the box. It needs no match.

Each file is one thing that the screen offers, such as the settings, the lamps or switching off. Their part of the
page is in `web/static/launcher-screen`. Read `screen.py` first: it has the routes, and the screen's share of the state.
"""
