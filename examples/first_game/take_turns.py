import sys

from launcher.client import Launcher

url, *names = sys.argv[1:]
with Launcher.connect(url) as shooter:
    for name in names:
        print(f"{name}, press the button!")
        result = shooter.hit(by="button")
        print(f"{name} gets {result.cards}.")
