import sys

from launcher.client import Launcher

with Launcher.connect(sys.argv[1]) as shooter:
    result = shooter.hit()
    print(f"Cards thrown: {result.cards}")
