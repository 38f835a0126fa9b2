import sys

from launcher.client import Launcher

with Launcher.connect(sys.argv[1]) as shooter:
    usual = shooter.status().odds
    shooter.set(odds="wild")
    try:
        print(shooter.hit(until="cards").presses)
    finally:
        shooter.set(odds=usual)
