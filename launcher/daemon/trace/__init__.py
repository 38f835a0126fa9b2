"""Traces: recordings of the controller's inputs and outputs. Internal.

`buffer` holds the last launches in memory, and `writer` saves them, as `format` says, where `folder` says.
`launcher.daemon.trace.reader` reads them.
"""
