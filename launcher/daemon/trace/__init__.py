"""Traces: recordings of the controller's inputs and outputs, from which a launch can be replayed. Internal.

`buffer` holds the last launches in memory, and `writer` saves them after a fault or on request. `folder` says where
they go, and `reader` opens those of every release. Read `format` first.
"""
