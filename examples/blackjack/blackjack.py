"""A blackjack dealer that owns the button. The cards are real, so the players do their own sums.

Run: python blackjack.py unix:///run/launcher/launcher.sock Ann Bob
"""

import asyncio
import sys
from contextlib import suppress

from launcher.client import AsyncLauncher, LauncherError, what_to_check

THINKING_TIME = 15  # seconds for a player to make up their mind
LONG_PRESS = 1.0


async def wants_a_card(shooter):
    """A tap asks for a card. A long press stands, and so does no press."""
    pressed = False  # a press that began before the question is no answer to it
    with suppress(TimeoutError):
        async with asyncio.timeout(THINKING_TIME), shooter.events() as events:
            async for event in events:
                pressed |= event.name == "press"
                if pressed and event.name == "release":
                    return event.held < LONG_PRESS
    return False


def counted(result, say):
    """A doubt need not stop the game: go by the best count, and say what to check."""
    if result.uncertain:
        say(what_to_check(result.doubt))
    return result.cards


async def play_hand(shooter, name, say):
    say(f"{name}, press for your two cards.")
    try:
        # The launcher's timeout covers only the wait, so a press at the last moment gets both cards.
        cards = counted(await shooter.deal(2, by="button", timeout=THINKING_TIME), say)
    except LauncherError as error:
        if error.code != "timeout":
            raise
        say(f"{name} sits this one out.")
        return 0
    say("Tap for another card, or hold to stand.")
    while await wants_a_card(shooter):
        cards += counted(await shooter.deal(1), say)
    say(f"{name} stands on {cards} cards.")
    return cards


async def play_round(shooter, names, say=print):
    """Return how many cards each player holds."""
    hands = {}
    async with shooter.claim():  # from here on, a stray press throws nothing
        await shooter.stop()  # a dealer that was killed may have left a deal waiting
        for name in [*names, "House"]:
            hands[name] = await play_hand(shooter, name, say)
            await asyncio.sleep(2)  # to turn the launcher to the next player
    return hands


async def main(url, *names):
    async with AsyncLauncher.connect(url) as shooter:
        await play_round(shooter, names)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        asyncio.run(main(*sys.argv[1:]))
    except (LauncherError, ValueError) as error:  # the second is a bad URL
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
