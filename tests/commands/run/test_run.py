"""`launcher run`: the simulator's keys, and what a start has to import."""

import os
import sys

from tests.support.wire import Wire


def test_the_keys_of_the_simulator(site):
    site.configure("[odds]\nweights = { 2 = 1 }\n[sim]\nspeed = 30")
    master, slave = os.openpty()
    command = (
        f"import os; os.login_tty({slave}); from launcher.commands.main import main; raise SystemExit(main())"
    )
    site.command = [sys.executable, "-c", command]
    daemon = site.spawn("run", "--sim", stdout=slave, pass_fds=[slave])
    os.close(slave)
    with Wire(master) as screen:

        def shows(keys, text):
            screen.write(keys)
            assert any(text in line for line in iter(screen.line, None)), screen.heard

        shows("", "holds 112 cards")
        shows(" ", "[#] [#] 2 cards")
        shows("l", "lid is open")
        shows("l", "lid is closed")
        shows("j", "will stick")
        shows(" ", "0 cards, 2 wanted. ")
        shows("r", "holds 112 cards")
        # The advice has two forms, as the card may have come to rest in the beam before it stuck.
        assert "stuck" in " ".join(screen.heard)
        shows(" ", "2 cards")
        shows("h", "2 cards")  # plain mode knows no holds
        screen.write("q")
        assert daemon.wait(15) == 0
        assert max(len(line.rstrip("\r")) for line in screen.heard) < 80


def test_the_daemon_imports_only_what_it_uses(site):
    site.on_outside_pins()
    site.env["PYTHONPROFILEIMPORTTIME"] = "1"
    site.start()
    imported = {line.rpartition("|")[2].strip() for line in site.log.splitlines()}
    assert {"gpiozero", "sqlite3"} <= imported
    unused = {
        "rich",
        "tomlkit",
        "aiohttp",
        "paho",
        "serial",
        "launcher.sim",
        "launcher.client",
        "launcher.game",
    }
    assert not imported & unused
