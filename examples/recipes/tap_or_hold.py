import sys

from launcher.client import Launcher

with Launcher.connect(sys.argv[1]) as shooter, shooter.claim():
    print("Tap for one card, or hold for three.")
    with shooter.events() as events:
        held = next(event.held for event in events if event.name == "release")
    result = shooter.deal(1 if held < 1 else 3)
    print(f"Cards thrown: {result.cards}")
