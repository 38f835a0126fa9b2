"""Players' names: how one is taken as typed, and how it is set in a sentence."""

import re
import unicodedata

JOINERS = "\u200c\u200d"  # of emoji, and of letters in Persian and other scripts
# The flags of Scotland, Wales and England are a black flag, and then letters that can't be seen.
TAGGED_FLAG = "\U0001f3f4[\U000e0030-\U000e007a]{3,6}\U000e007f"
RIGHT_TO_LEFT = ("R", "AL", "AN")


def tidy(name: str) -> str:
    """Drop what can't be seen or would turn the text around it, but keep what joins emoji and letters."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    pieces = re.findall(f"{TAGGED_FLAG}|.", name)
    seen = (one for one in pieces if one in JOINERS or unicodedata.category(one[0]) not in ("Cc", "Cf", "Cs"))
    return "".join(seen).strip(" " + JOINERS)


def length(name: str) -> int:
    """In characters, of which such a flag is one."""
    return len(re.findall(f"{TAGGED_FLAG}|.", name))


def isolated(name: str) -> str:
    """For a sentence. A name that runs from right to left would turn the words and numbers beside it."""
    turns = any(unicodedata.bidirectional(letter) in RIGHT_TO_LEFT for letter in name)
    return f"\u2068{name}\u2069" if turns else name
