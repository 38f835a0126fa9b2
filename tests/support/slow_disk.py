"""Runs a launcher command on a disk that takes $DISK_DELAY seconds for each write of the journal."""

import os
import time

from launcher.commands.main import main
from launcher.daemon.journal import database

write = database.write


def slow_write(*arguments):
    time.sleep(float(os.environ["DISK_DELAY"]))
    write(*arguments)


database.write = slow_write
raise SystemExit(main())
