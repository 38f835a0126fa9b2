"""Wording that the commands and the page share."""


def count(number: int, thing: str = "card") -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def masked(text: str, mark: str = "?") -> str:
    """With `mark` in place of each control character, and of anything else that can't be printed."""
    return "".join(letter if letter.isprintable() else mark for letter in text)


def escaped(text: str) -> str:
    """As it is if it can be printed. Otherwise in quotes and with escapes, so that it can't work the terminal."""
    return text if text.isprintable() else ascii(text)
