"""Small helpers that know nothing of launchers, and import nothing else of ours. Internal.

Each file stands alone. Read `errors` first: every error that a user can mend names its cause and its cure.
"""
