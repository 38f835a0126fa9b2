"""Makes the built-in sounds in launcher/sounds/cues. After a change, run `python -m scripts.synthesiser`.

Read `scores.py` first: it has a few notes for each cue, which `instruments.py` plays on the oscillators of `synth.py`.
"""
