import sys

from launcher.client import Launcher, LauncherError

with Launcher.connect(sys.argv[1]) as shooter, shooter.claim():
    missing = 7
    while missing:
        try:
            shooter.deal(missing, by="button")
            missing = 0
        except LauncherError as error:
            if error.code not in ("empty", "jam", "lid_open"):
                raise
            missing = error.owed
            print(f"{error.code}, with {missing} to come. Put it right, and press.")
    print("That makes 7.")
