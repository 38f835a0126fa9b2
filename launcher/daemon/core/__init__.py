"""What the launcher does, as pure logic: no I/O, no clock and no threads. Internal.

`Controller.handle` takes one input and the time, and returns the outputs. `messages` and `pin_changes` list both. A
request, or a press that `button` has queued, becomes a `job`, and one job runs at a time. The `dice` say how many cards
a press throws, `counting` runs the motor until they have left, and `tally` adds them up. `gestures` has game mode's
rules, `ledger` remembers the ids, and `duty` makes the motor rest. Read `controller` first, from `handle` on.
"""
