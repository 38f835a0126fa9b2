"""The stand-in for RPi.GPIO does what rpi-lgpio 0.6 does, and our rpigpio back end works on it."""

import re
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from launcher.client import Launcher, LauncherError
from launcher.config.reader import from_document
from launcher.daemon.loop import Daemon
from launcher.daemon.pins.backends import open_factory
from launcher.daemon.pins.hardware import Hardware
from launcher.daemon.pins.unguarded import Unguarded
from launcher.daemon.transports import plug_in_transports
from launcher.testing import Mechanism
from launcher.testing import rpi_gpio as GPIO
from tests.support.waiting import eventually

pytestmark = pytest.mark.launcher(mechanism=Mechanism(speed=30, chatter=0))


@pytest.fixture
def pins(launcher_pins):
    GPIO.setmode(GPIO.BCM)
    GPIO.setup([23, 24], GPIO.OUT)
    GPIO.setup((17, 27), GPIO.IN, pull_up_down=GPIO.PUD_UP)
    return launcher_pins


def test_board_numbers_reach_the_same_pins(launcher_pins):
    import RPi.GPIO

    assert (RPi.GPIO, GPIO.getmode()) == (GPIO, None)
    GPIO.setmode(GPIO.BOARD)
    GPIO.setup([16, 18], GPIO.OUT, initial=GPIO.LOW)
    GPIO.setup(13, GPIO.IN)
    heard = []
    GPIO.add_event_detect(13, GPIO.RISING, heard.append)
    GPIO.output([16, 18], (1, 0))
    eventually(lambda: len(heard) >= 2)
    GPIO.output([16, 18], True)
    launcher_pins.wait(0.1)
    assert (launcher_pins.motor, GPIO.input(16)) == ("brake", 1)
    assert heard == [13] * launcher_pins.cards_out
    for channel in (0, 1, 6, 27, 41):
        with pytest.raises(ValueError, match="invalid on a Raspberry Pi"):
            GPIO.setup(channel, GPIO.IN)


def test_pwm_runs_until_it_is_stopped_or_forgotten(pins):
    pwm = GPIO.PWM(23, 1000)
    assert pins.motor == "coast"
    pwm.start(85)
    eventually(lambda: pins.cards_out)
    pwm.ChangeDutyCycle(0)
    pwm.ChangeDutyCycle(100)
    pwm.stop()
    pwm.start(90)
    del pwm
    assert [motor for _, motor in pins.motor_history] == ["forward", "coast"] * 3


@pytest.mark.parametrize(("options", "fewest", "most"), [({}, 3, 99), ({"bouncetime": 30}, 2, 2)])
def test_bouncetime_hides_chatter(pins, options, fewest, most):
    heard, also = [], []
    GPIO.add_event_detect(17, GPIO.BOTH, callback=heard.append, **options)
    GPIO.add_event_callback(17, also.append)
    assert not GPIO.event_detected(17)
    pins.press(hold=0.06, chatter=0.01)
    assert fewest <= len(heard) == len(also) <= most
    assert (GPIO.event_detected(17), GPIO.event_detected(17)) == (True, False)
    GPIO.remove_event_detect(17)
    pins.press(hold=0.01)
    assert len(heard) == len(also) <= most
    assert not GPIO.event_detected(17)


def test_a_level_that_is_shorter_than_the_bouncetime_is_never_reported(pins):
    GPIO.add_event_detect(17, GPIO.BOTH, bouncetime=50)
    pins.press(hold=0.02)
    pins.wait(0.06)
    assert not GPIO.event_detected(17)


def test_wait_for_edge_hears_nothing_inside_a_callback(pins):
    results = []

    def throw(_):
        GPIO.output(23, 1)
        results.append(GPIO.wait_for_edge(27, GPIO.RISING, timeout=200))

    GPIO.add_event_detect(17, GPIO.FALLING, throw)
    pins.press_in(0)
    assert eventually(lambda: results) == [None]
    assert GPIO.wait_for_edge(27, GPIO.RISING, timeout=20000) == 27


def test_an_input_that_becomes_an_output_keeps_its_level(pins):
    GPIO.setup(23, GPIO.IN, GPIO.PUD_UP)
    GPIO.setup(23, GPIO.OUT)
    assert GPIO.input(23) == GPIO.HIGH


def test_cleanup_lets_go_of_some_pins_or_of_all(pins):
    GPIO.output([23, 24], 1)
    GPIO.cleanup(24)
    assert (pins.motor, GPIO.gpio_function(24), GPIO.gpio_function(23)) == ("forward", GPIO.IN, GPIO.OUT)
    GPIO.add_event_detect(17, GPIO.BOTH, pytest.fail)
    GPIO.cleanup()
    pins.press()
    assert (pins.motor, GPIO.getmode()) == ("coast", None)
    with pytest.raises(RuntimeError, match="Please set pin numbering mode"):
        GPIO.setup(23, GPIO.OUT)
    GPIO.setmode(GPIO.BCM)
    with pytest.warns(Warning, match="nothing to clean up"):
        GPIO.cleanup()


MISUSE = [
    ("setmode(BOARD)", ValueError, "A different mode"),
    ("cleanup(); setmode(3)", ValueError, "An invalid mode"),
    ("setup(54, IN)", ValueError, "invalid on a Raspberry Pi"),
    ("setup(None, IN)", ValueError, "integer or list/tuple"),
    ("setup(channel=5, direction=IN)", TypeError, "channel"),
    ("setup(5, 7)", ValueError, "invalid direction"),
    ("setup(5, OUT, PUD_UP)", ValueError, "not valid for outputs"),
    ("setup(5, IN, initial=1)", ValueError, "not valid for inputs"),
    ("setup(5, IN, HIGH)", ValueError, "Invalid value for pull_up_down"),
    ("setup(2, IN, PUD_DOWN)", Warning, "physical pull up"),
    ("output(17, 1)", RuntimeError, "not been set up as an OUTPUT"),
    ("output([23, 24], [1, 1, 1])", RuntimeError, "Number of channels"),
    ("output(23, [1, 1])", RuntimeError, "Number of channels"),
    ("input(5)", RuntimeError, "You must setup() the GPIO channel first"),
    ("add_event_detect(23, BOTH)", RuntimeError, "as an input first"),
    ("add_event_detect(17, HIGH)", ValueError, "RISING, FALLING or BOTH"),
    ("add_event_detect(17, BOTH, 5)", TypeError, "must be callable"),
    ("add_event_detect(17, BOTH, bouncetime=0)", ValueError, "Bouncetime must be"),
    ("add_event_detect(17, BOTH, bouncetime=0.2)", TypeError, "integer"),
    ("add_event_detect(17, BOTH); add_event_detect(17, BOTH, bouncetime=5)", RuntimeError, "Conflicting"),
    ("add_event_detect(17, BOTH); add_event_detect(17, RISING)", RuntimeError, "Conflicting"),
    ("add_event_detect(17, BOTH, print); wait_for_edge(17, BOTH)", RuntimeError, "Conflicting"),
    ("add_event_callback(17, print)", RuntimeError, "add_event_detect first"),
    ("wait_for_edge(17, BOTH, timeout=0)", ValueError, "Timeout must be"),
    ("PWM(17, 50)", RuntimeError, "as an output first"),
    ("PWM(23, 0)", ValueError, "frequency must be"),
    ("PWM(23, 50).start(101)", ValueError, "from 0.0 to 100.0"),
    ("first = PWM(23, 50); first.stop(); PWM(23, 50)", RuntimeError, "already exists"),
    ("PWM(23, 10001).start(50)", Exception, "bad PWM frequency"),
    ("PWM(23, 0.09).start(50)", Exception, "bad PWM frequency"),
]


@pytest.mark.filterwarnings("error:A physical")
@pytest.mark.parametrize(("code", "error", "text"), MISUSE, ids=[code for code, *_ in MISUSE])
def test_misuse_gets_the_library_s_error(pins, code, error, text):
    with pytest.raises(error, match=re.escape(text)):
        exec(code, dict(vars(GPIO)))
    assert pins.motor_history == []


SCRIPT = """
import sys, RPi.GPIO as GPIO
GPIO.setmode(GPIO.BCM)
GPIO.setup([17, 27], GPIO.IN, GPIO.PUD_UP)
GPIO.setup(23, GPIO.OUT)
GPIO.wait_for_edge(17, GPIO.BOTH, timeout=3000)
GPIO.output(23, 1)
print(GPIO.wait_for_edge(27, GPIO.FALLING), *sys.argv[1:])
"""


def test_a_plain_script_is_run_on_it_and_hears_that_it_left_the_motor_on(tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "launcher.testing", "--press", "0.2", "mine.py", "--fast"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.stdout == "27 --fast\n"
    assert re.match(r"Cards that left .*: \d+\. The motor was still running\.\n", done.stderr)


@pytest.mark.launcher(mechanism=Mechanism())
class TestOurBackEnd:
    """The whole daemon but its guard, whose process could not share the mechanism."""

    @pytest.fixture
    def client(self, launcher_pins, site):
        config = from_document(
            {
                "gpio": {"backend": "rpigpio"},
                "lid": {"pin": 22},
                "led": {"pin": 5},
                "odds": {"weights": {"2": 1}},
            }
        )
        with ExitStack() as stack:
            factory = stack.enter_context(open_factory(config.gpio))
            hardware = Hardware(factory, Unguarded(factory, config.motor), max_stall=30)
            daemon = Daemon(config, hardware, stack, state=None)
            plug_in_transports(daemon, site.socket)
            thread = threading.Thread(target=daemon.serve)
            thread.start()
            stack.callback(thread.join)
            stack.callback(daemon.stop)
            yield stack.enter_context(Launcher.connect(site.url))
        assert launcher_pins.motor == "coast"

    def test_a_deal_and_a_press_are_counted_through_chatter(self, client, launcher_pins):
        assert client.deal(4).cards == launcher_pins.cards_out >= 4
        before = launcher_pins.cards_out
        with client.events(15) as events:
            launcher_pins.press(hold=0.1, chatter=0.005)
            launched = next(event for event in events if event.name == "launched")
        assert (launched.source, launched.wanted) == ("button", 2)
        assert launched.cards == launcher_pins.cards_out - before
        assert launcher_pins.pin_history["GPIO5"]

    def test_a_jam_is_freed_by_reversing(self, client, launcher_pins):
        launcher_pins.jam(after=1, frees=True)
        assert client.deal(2).cards == launcher_pins.cards_out >= 2
        assert "reverse" in [motor for _, motor in launcher_pins.motor_history]

    def test_the_lid_stops_the_motor(self, client, launcher_pins):
        opener = threading.Thread(
            target=lambda: (eventually(lambda: launcher_pins.cards_out), launcher_pins.open_lid())
        )
        opener.start()
        with pytest.raises(LauncherError, match="lid_open") as error:
            client.deal(60)
        opener.join()
        assert error.value.cards == launcher_pins.cards_out < 60
