import sys

from launcher.client import Launcher, what_to_check

with Launcher.connect(sys.argv[1]) as shooter:
    result = shooter.deal(5)
    print(f"Cards thrown: {result.cards}")
    if result.uncertain:
        print(what_to_check(result.doubt))
