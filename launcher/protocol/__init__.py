"""What the daemon and its clients say to each other. docs/protocol.md is public; these modules are internal.

Read `requests.py` first, then `replies.py` and `events.py`: each message is a dataclass, and its fixed words are in
`codes.py`. `parse.py` turns a line into a request, and `render.py` turns a reply or an event into a line.
`schema.json` describes the same messages for other languages. So that all front ends agree, `cures.py` says what to
do about each fault, and `cues.py` which events deserve a sound or a flash. The protocol's limits are below.
"""

import re
from typing import Any

VERSION = 1
MAX_REQUEST = 512  # bytes
MAX_PRESSES = 20
MAX_CARDS = 112
MAX_HOPPER = 200
MAX_TIMEOUT = 86400  # seconds
MAX_CLAIM = 300  # seconds
MAX_VOLUME = 100
MIN_SPEED = 0.2
MAX_EXPIRY = 60  # seconds ahead; a later `expires` was reckoned from the clock before a restart
ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")

Fields = dict[str, Any]  # a message as JSON has it
Id = str | int  # 7 and "7" are one id, but each is echoed as it was spelt
