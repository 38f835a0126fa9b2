"""The match on disk: `match.db`, an SQLite file of format 4.

A tap adds one row with the parts of the scoresheet that it changed, and a happening adds one row too, so a save costs
the same in any round. Nothing that can be worked out is stored, and none of this is what the page is sent.
`match_file.py` has the tables, `rows.py` the JSON in them, and the two migrations bring `match.json` of formats
1 to 3 up to date. Read `match_file.py` first.
"""
