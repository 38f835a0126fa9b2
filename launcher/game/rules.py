"""What the table agrees on before the first deal."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from launcher.game.cards import DEFAULT_EDITION, Card, Kind, deck
from launcher.protocol import MAX_PRESSES

MAX_TEXT = 80


class Action(StrEnum):
    BLANK = "blank"
    NEXT = "next"  # presses, as for Hit 2
    CHOSEN = "chosen"  # presses, as for Attack-Attack
    EVERYONE = "everyone"  # presses, as for All Hit
    SKIP = "skip"
    REVERSE = "reverse"
    TRADE = "trade"
    TEXT = "text"


_PRESSING = (Action.NEXT, Action.CHOSEN, Action.EVERYONE)


@dataclass(frozen=True)
class Custom:
    """What the table wrote on a Wild Customizable."""

    action: Action = Action.BLANK
    presses: int = 0
    text: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "action", Action(self.action))
        if self.action in _PRESSING:
            if not 1 <= self.presses <= MAX_PRESSES:
                raise ValueError(f"A custom card takes 1 to {MAX_PRESSES} presses, as in {self.action}:3.")
        elif self.presses:
            raise ValueError(f"A custom {self.action} card takes no presses.")
        if self.action is Action.TEXT:
            if not 1 <= len(self.text) <= MAX_TEXT or not is_printable(self.text):
                raise ValueError(f"A custom card takes 1 to {MAX_TEXT} printable characters after text:.")
        elif self.text:
            raise ValueError(f"A custom {self.action} card takes no text.")

    @classmethod
    def parse(cls, written: str) -> Self:
        """Read `next:3`, `chosen:2`, `everyone:1`, `skip`, `reverse`, `trade`, `text:Sing` or `blank`."""
        word, _, rest = (part.strip() for part in written.partition(":"))
        try:
            action = Action(word.lower())
        except ValueError:
            raise ValueError(
                f"A custom card can't say {written[:MAX_TEXT]!r}. "
                "Write next:N, chosen:N, everyone:N, skip, reverse, trade, blank or text:ANYTHING."
            ) from None
        if action in _PRESSING:
            return cls(action, presses=int(rest) if rest.isdecimal() and len(rest) < 9 else 0)
        return cls(action, text=rest)


@dataclass(frozen=True)
class Rules:
    edition: str = DEFAULT_EDITION
    customs: tuple[Custom, ...] = ()  # for Customizable 1, 2 and 3; the others stay blank
    again_with_two_only: bool = False  # one more card after Skip or Reverse
    all_hit_spares_player: bool = False
    resume_after_attacker: bool = False  # instead of after the victim
    target: int = 500

    def __post_init__(self) -> None:
        room = sum(card.kind is Kind.CUSTOM for card in deck(self.edition))
        if len(self.customs) > room:
            raise ValueError(
                f"The {self.edition} edition has {room or 'no'} customizable cards. "
                + (f"Write on {room} at most." if room else f"Use the {DEFAULT_EDITION} edition.")
            )
        if self.target < 1:
            raise ValueError("The target must be 1 point or more.")

    @property
    def hits_stack(self) -> bool:
        """Whether a player who is hit may pass the presses on, with a hit card of their own."""
        return self.edition == "mega"

    def written_on(self, card: Card) -> Custom | None:
        """What the table wrote on this card, if it is a Customizable that was written on."""
        written = card.kind is Kind.CUSTOM and 1 <= card.number <= len(self.customs)
        return self.customs[card.number - 1] if written else None

    @classmethod
    def printed(cls, edition: str = DEFAULT_EDITION) -> Self:
        """The rules as the leaflet in the box has them."""
        return cls(edition, again_with_two_only=True, all_hit_spares_player=True)


def is_printable(text: str) -> bool:
    """Whether text is safe to show. The zero-width joiner is let through: emoji and some scripts need it."""
    return text.replace("\u200d", "").replace("\u200c", "").isprintable()
