import sys

from launcher.client import Launcher

with Launcher.connect(sys.argv[1]) as shooter:
    for event in shooter.events(timeout=600):
        if event.name == "launched":
            print(f"Ouch, that's {event.cards}!" if event.cards else "Phew.")
