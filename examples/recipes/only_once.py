import sys

from launcher.client import Launcher

with Launcher.connect(sys.argv[1]) as shooter:
    for _ in range(2):
        result = shooter.deal(7, id="match-12-round-1-ann")
        print(f"cards={result.cards} replayed={result.replayed}")
