"""A simulated launcher on the far side of mock pins. Internal: tests reach it through launcher.testing.

It sees only the motor's pins, and answers only on the sensors' pins, so its own count of cards can check the daemon's.
A `mechanism` gives the figures, the `roller` moves the cards along a `trajectory`, and each `wire` adds its noise. All
that happens is an entry in the `agenda`, which runs in virtual time or follows a real `clock`. `hardware` plugs it into
our daemon, and `header` into other people's code. Read `simulator` first.
"""
