"""The match: who is playing, what they have scored, and where every card that flew has gone.

Two kinds of thing are kept, and kept apart. What people said with their taps is the `Scoresheet`, and Undo goes back
to an earlier one. What happened at the launcher is a list that only grows. `cards` works out the rest from the two,
and `Match` holds all three. None of that does any I/O. Around it, `Listener` turns the launcher's events into things
that happened, `TapDispatcher` takes the taps, `ButtonOwner` decides what the next press does, and `store` saves each
change before a phone shows it. They meet in `Table`. Read `match.py` first, and then `cards/account.py`.
"""
