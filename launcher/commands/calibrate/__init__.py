"""`launcher calibrate` learns the mechanism's timings now, instead of in the first game.

It launches a few cards, and has the maker check the beam's count. Then it launches the rest in runs of
several lengths, and saves what the controller has learned as `[timing]`. Read `command.py` first: it is the
dialogue, and `measure.py` does the launching.
"""
