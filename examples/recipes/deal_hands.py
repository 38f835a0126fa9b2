import sys

from launcher.client import Launcher

url, *names = sys.argv[1:]
with Launcher.connect(url) as shooter, shooter.claim():
    for name in names:
        print(f"{name}, press for your hand.")
        shooter.deal(7, by="button")
