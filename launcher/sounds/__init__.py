"""Sound packs, and the player behind `launcher sounds`. A pack's folder is public; these modules are internal.

Read `pack.py` first. For each cue of `protocol/cues.py`, a `Pack` picks one of a family's recordings
(`recording.py`), or else the built-in file (`builtin.py`). The `Player` puts that sound on one of the mixer's two
tracks, and feeds the mix to one `aplay` that stays open. The table's page edits a pack through `library.py`.
"""
