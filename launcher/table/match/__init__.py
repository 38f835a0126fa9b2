"""The match: who is playing, what they have scored, and who is due cards.

A tap on a phone changes a copy of the scoresheet, and Undo goes back to an earlier copy. `Table` holds the match,
hears the launcher, and saves each change before a phone shows it. Read `scoresheet.py` first, and then `table.py`.
"""
