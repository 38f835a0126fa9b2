"""The match on disk: `match.db`, an SQLite file of format 4.

A tap adds one row with the parts of the scoresheet that it changed, and a happening adds one row too, so a save costs
the same in any round. Nothing that can be worked out is stored, and none of this is what the page is sent.
`match_file.py` has the tables, and `rows.py` the JSON in them. Earlier releases wrote `match.json`: `older_json.py`
brings its formats 1 and 2 up to 3, and `from_json_file.py` reads that. Read `match_file.py` first.
"""
