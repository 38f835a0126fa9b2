"""The daemon: the one program that touches the pins. Every front end is its client. Internal.

`core` decides everything, and does no I/O. `machine` joins it to the `pins`: edges go in, and the motor's orders come
out. Requests arrive on the `transports`, take turns in the `exchange`, and are handed on by `dispatch`. `loop` runs
all this in one thread, which sleeps until something is due. The `journal` keeps what must outlast a restart, `trace`
records each step, and `process` starts the parts in a safe order. Read `machine` first, and then `loop`.
"""

from launcher.common.errors import CurableError


class StartError(CurableError):
    """The daemon can't start. The message names the cure."""
