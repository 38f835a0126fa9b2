"""`launcher trace` shows a recorded fault or launch, and replays it.

Read `command.py` first: it picks the trace and prints it. `timeline.py` turns the steps into lines and pin
levels, `replay_check.py` runs them again and compares the counts, and `vcd_export.py` writes the pins for a
waveform viewer. Recording and the file's format are in `launcher.daemon.trace`, and the replay
itself is in `launcher.testing.replay`.
"""
