"""What outlasts a restart: totals, ids, past launches, saved settings and what was learned. Internal.

The controller puts out a `Save`. `writer` stores it from a thread of its own and answers with a `Saved`, so a slow disk
never holds up the motor. `database` knows the SQLite file, and `rows` the JSON in it. Read `writer` first.
"""
