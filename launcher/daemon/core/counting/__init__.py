"""Throws a number of cards, and says how many really left. docs/counting.md explains the method. Internal.

A card blocks the beam for a while, which is its shadow, and a gap follows. Read `feeder` first: it takes a launch
through its phases, and asks the other files four questions.

- How many have left? `beam` turns raw edges into real changes, and `counter` counts a card as its shadow ends.
- When must the power go off? The roller runs on, so the cut must come early. `learner` keeps rival models of the
  mechanism, and each `model` fits the motor's equation (`motion`) to the shadows and gaps with a `kalman` filter.
  `tracker` reckons from the best one where the cards are, and `planner` picks the moment.
- When is it time to give up? `stalls` limits how far the roller turns with no change in the beam.
- Is the count right? `doubt` decides, helped by `pairs_and_misses` and `polarity`.
"""
