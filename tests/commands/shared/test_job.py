"""A command's job ends with the command, whichever signal ends that."""

import signal
import subprocess

from tests.support.waiting import eventually

DEAL = ("deal", 30, "--by", "button")


def waiting(site, *words, ignoring=None):
    def set_signals():
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    command = site.spawn(*words, preexec_fn=set_signals, stdout=subprocess.DEVNULL)
    eventually(lambda: site.status()["state"] == "waiting")
    return command


def test_an_interrupt_or_a_hangup_stops_the_job_that_waits_for_the_button(site):
    site.configure('[safety]\nremote = "button"').start()
    for words, number in (
        (DEAL, signal.SIGINT),
        (DEAL, signal.SIGTERM),
        (DEAL, signal.SIGHUP),
        (("hit", "--by", "button"), signal.SIGQUIT),
        (("play", "--bots", 2, "--url", site.url), signal.SIGHUP),
    ):
        command = waiting(site, *words)
        command.send_signal(number)
        assert (command.wait(15), site.status()["state"]) == (130, "ready"), words


def test_a_second_hangup_does_not_cut_the_stop_short(site):
    site.start()
    command = waiting(site, *DEAL)
    eventually(lambda: command.send_signal(signal.SIGHUP) or command.poll() is not None)
    assert site.status()["state"] == "ready"


def test_under_nohup_the_job_outlasts_a_hangup(site):
    site.start()
    command = waiting(site, "deal", 1, "--by", "button", ignoring=signal.SIGHUP)
    command.send_signal(signal.SIGHUP)
    site.wire().ask("sim press")
    assert (command.wait(15), site.status()["total_cards"]) == (0, 1)
