import signal

import pytest

from launcher.common.interrupts import interrupt_on_signals


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_only_the_first_signal_interrupts_and_the_handlers_come_back(number):
    before = signal.signal(number, signal.SIG_DFL)
    with interrupt_on_signals():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(number)
        signal.raise_signal(number)
    assert signal.signal(number, before) is signal.SIG_DFL


def test_under_nohup_a_hangup_stays_ignored():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with interrupt_on_signals():
        assert signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    signal.signal(signal.SIGHUP, before)
