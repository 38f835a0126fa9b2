"""`launcher setup` takes a maker from unknown wires to a working config.

Driving a pin on a guess could do harm, so the maker either says that this is the reference build, or names the
outputs. Setup finds the inputs by watching the free pins while the maker works each part, and then tries the
motor. Nothing is saved until the maker has seen the result.

Last, `finish.py` offers what needs root. Read `steps.py` first: it has the order, and calls
`outputs.py`, `inputs.py` and `motor.py`.
"""
