"""Press twice, and say what came out. Run: python hit.py unix:///run/launcher/launcher.sock"""

import sys

from launcher.client import Launcher, LauncherError, what_to_check

if len(sys.argv) != 2:
    sys.exit(__doc__)
try:
    with Launcher.connect(sys.argv[1]) as shooter:
        result = shooter.hit(times=2)
        print(f"{result.cards} cards: {result.presses}")
        if result.uncertain:
            print(what_to_check(result.doubt))
except LauncherError as error:
    sys.exit(f"{error.message} {error.cards} cards came out.")
except ValueError as error:  # a bad URL
    sys.exit(str(error))
