"""Throws a number of cards, and says how many really left. docs/counting.md explains the method. Internal.

A card blocks the beam for a while, which is its shadow, and a gap follows. `beam` turns raw edges into real changes,
and `counter` counts a card as its shadow ends. The roller runs on after the power is cut, so the cut must come early:
`learner` fits the motor's equation (`motion`) to the shadows and gaps, `tracker` reckons from that where the cards
are, and `planner` picks the moment. `doubt` then judges the count. Read `feeder` first: it takes a launch through its
phases.
"""
