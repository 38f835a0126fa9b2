import sys
from itertools import cycle

from launcher.client import Launcher


def play(shooter, names):
    held = dict.fromkeys(names, 0)
    with shooter.claim():
        for name in cycle(names):
            print(f"{name}, press the button!")
            held[name] += shooter.hit(by="button").cards
            print(f"{name} holds {held[name]}.")
            if held[name] >= 10:
                break
    return name


if __name__ == "__main__":
    url, *names = sys.argv[1:]
    with Launcher.connect(url) as shooter:
        print(f"{play(shooter, names)} is out!")
