"""launcher calibrate, against what the simulated mechanism really is and really threw."""

import io
import os
import signal
import subprocess
import tomllib
from random import Random

import pytest

from launcher import config as configs
from launcher.commands.calibrate.measure import CARDS, Measurement, timings
from launcher.commands.main import main
from launcher.commands.shared.beam_verdict import flaw_of
from launcher.commands.shared.bench.hardware import SimBench
from launcher.commands.shared.prompter import CannotContinue
from launcher.config.paths import user_config
from launcher.config.reader import from_document
from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.core.preferences import Values
from launcher.protocol.codes import Mode
from launcher.sim.simulator import Simulator
from launcher.sim.trajectory import Trajectory
from launcher.testing import Mechanism, Rig
from tests.support.waiting import eventually

H_BRIDGE = {"lid": {"pin": 22}, "sim": {"cards": 500}}
MOSFET = H_BRIDGE | {"motor": {"backward": False}}
CORNERS = [
    Mechanism(speed, shadow, coast, spin_up=spin_up, braking=min(spin_up, 0.065), chatter=0.003)
    for speed, shadow in ((5, 0.35), (12, 0.9), (35, 0.6))
    for coast, spin_up in ((0.05, 0.11), (0.5, 0.03), (0.5, 0.11))
]
WORST = Mechanism(28, 0.55, 0.1)


def on_bench(build=H_BRIDGE, mechanism=None):
    config = from_document(build)
    sim = Simulator(config, mechanism, seed=1)

    def measure():
        measurement = Measurement(SimBench(config, sim), config)
        measurement.check(measurement.first_launch())
        measured = measurement.finish(CARDS)
        assert measurement.thrown == sim.roller.cards_out
        return measured

    return sim, measure


def calibrated(build, mechanism):
    timing = timings(on_bench(build, mechanism)[1](), from_document(build).motor)
    return Rig(build | {"timing": timing}, mechanism, seed=2)


def extra_cards(rig, deals=12):
    """Every reply must be true, and no deal short."""
    rng, extra = Random(3), 0
    for _ in range(deals):
        wanted, before = rng.randint(1, 7), rig.cards_out
        reply = rig.ask(f"deal {wanted}")
        rig.wait(1)
        assert reply["cards"] == rig.cards_out - before >= wanted, reply
        extra += reply["cards"] - wanted
    return extra


@pytest.fixture
def calibrate(monkeypatch, capsys):
    def run(*words, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        status = main(["calibrate", *map(str, words)])
        return status, "".join(capsys.readouterr())

    return run


# Measuring


@pytest.mark.parametrize("mechanism", CORNERS[::2], ids=str)
def test_it_measures_what_the_mechanism_is_despite_noise_and_lag(mechanism):
    sim, run = on_bench(mechanism=mechanism)
    sim.spikes("button", "lid")
    sim.lag(0.002, 0.002, jitter=False)
    figures = run().figures
    assert figures.pitch == pytest.approx(1 / mechanism.speed, rel=0.07)
    assert figures.shadow == pytest.approx(mechanism.shadow / mechanism.speed, rel=0.07)
    assert figures.spin_up == pytest.approx(mechanism.spin_up, rel=0.2, abs=0.02)
    run_on = Trajectory(mechanism, MotorState.BRAKE, 1, 1).distance(1)
    assert figures.motion.run_on(1) == pytest.approx(run_on, abs=0.15 / mechanism.speed)
    assert (sim.motor, sim.roller.cards_out <= CARDS + 4) == (MotorState.COAST, True)


def test_a_slip_and_a_stuck_pair_do_not_skew_it():
    sim, run = on_bench()
    sim.roller.snag(6, in_beam=False, slack=0.3)
    sim.roller.double(13, 1.8)
    assert run().figures[:2] == pytest.approx((0.1, 0.055), rel=0.03)


@pytest.mark.parametrize("longer", [1.05, 1.4, 1.9])
@pytest.mark.parametrize("after", [0, 4, 9])
def test_one_pair_in_the_first_launch_is_no_reason_to_refuse(calibrate, tmp_path, monkeypatch, longer, after):
    def with_a_pair(*arguments, **options):
        simulator = Simulator(*arguments, **options)
        simulator.roller.double(after, longer)
        return simulator

    monkeypatch.setattr("launcher.sim.simulator.Simulator", with_a_pair)
    (path := tmp_path / "c.toml").write_text("odds.seed = 1")
    status, shown = calibrate("--sim", "--config", path, typed="y\ny\n")
    assert (status, "stuck together" in shown) == (0, True)
    assert configs.load(path).timing.break_time == pytest.approx(0.055, rel=0.05)


def test_opening_the_lid_brakes_at_once_and_ends_it():
    sim, run = on_bench()
    opened = []

    def open_in_mid_run():
        if sim.motor is MotorState.FORWARD and sim.roller.cards_out >= 26:
            opened.append(sim.now)
            sim.set("lid", True)
        else:
            sim.later(0.02, open_in_mid_run)

    open_in_mid_run()
    with pytest.raises(CannotContinue, match="lid is open"):
        run()
    after = [(at - opened[0], motor) for at, motor in sim.history if at > opened[0]]
    assert [motor for _, motor in after] == [MotorState.BRAKE, MotorState.COAST]
    assert (after[0][0] < 0.005, after[1][0] < 0.3) == (True, True)


def test_a_dead_sensor_bounds_the_run():
    sim, run = on_bench()
    sim.kill_sensor(False)
    with pytest.raises(CannotContinue, match="dead sensor"):
        run()
    assert sim.roller.cards_out <= 15
    assert sim.motor is MotorState.COAST


def test_the_button_launches_nothing_meanwhile():
    sim, run = on_bench()
    for _ in range(30):
        sim.press()
    run()
    assert sim.roller.cards_out < 34


# What the saved timings do


@pytest.mark.parametrize("build", [H_BRIDGE, MOSFET], ids=["bridge", "transistor"])
@pytest.mark.parametrize("mechanism", CORNERS[1::2], ids=str)
def test_it_is_exact_afterwards_also_as_the_batteries_fade(build, mechanism):
    rig = calibrated(build, mechanism)
    assert extra_cards(rig, 4) == 0
    rig.fade(0.014)  # to half the speed
    assert extra_cards(rig) == 0


def test_the_same_single_transistor_overshoots_without_them():
    assert extra_cards(Rig(MOSFET, WORST, seed=2)) > 0
    assert extra_cards(calibrated(MOSFET, WORST)) == 0


def test_a_long_deal_notices_fresher_batteries_than_at_calibration():
    timing = timings(on_bench(MOSFET, Mechanism(28 / 1.5, 0.55, 0.1 / 1.5))[1](), from_document(MOSFET).motor)
    rig = Rig(MOSFET | {"timing": timing}, WORST)
    assert [rig.ask("deal 7")["cards"] for _ in range(5)] == [7] * 5
    assert rig.cards_out == 35


def test_an_empty_hopper_is_noticed_sooner():
    took = []
    for rig in (Rig(H_BRIDGE), calibrated(H_BRIDGE, Mechanism())):
        rig.load(0)
        assert rig.ask("deal 1")["code"] == "empty"
        took.append(rig.now)
    assert took[1] < took[0] - 0.3


def test_status_warns_of_a_feed_that_is_slow_from_the_start():
    timing = timings(on_bench()[1](), from_document(H_BRIDGE).motor)

    def warnings(timing, speed):
        rig = Rig({"timing": timing}, Mechanism(speed))
        rig.ask("deal 12")
        return rig.ask("status")["warnings"]

    assert warnings(timing, 10) == warnings({}, 7) == []
    assert "slowed to 7" in warnings(timing, 7.2)[0]


# The command


def test_it_saves_on_request_and_keeps_the_rest_of_the_file(calibrate, tmp_path):
    path = tmp_path / "c.toml"
    text = "# Zoë's\n[motor]\nbackward = false # one MOSFET\n[Timing]\nPatience = 0.9 # guessed\n[sim]\nspeed = 20\n"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    path.chmod(0o640)
    status, shown = calibrate("--sim", "--config", path, typed="y\ny\n")
    assert status == 0
    for word in (str(path), "Launching", "Speed", "Beam", "Coasting", "motor >>>>"):
        assert word in shown
    for kept in ("# Zoë's", "backward = false # one MOSFET", "Patience = 0.4", " # guessed"):
        assert kept in path.read_text()
    timing = configs.load(path).timing
    assert timing.card_time == pytest.approx(0.05, rel=0.05)
    assert (timing.spin_up, timing.brake_time) == (pytest.approx(0.05, rel=0.2), None)
    assert (path.stat().st_mode & 0o777, os.listdir(tmp_path)) == (0o640, ["c.toml"])


@pytest.mark.parametrize(
    "text",
    [
        "timing = { patience = 1 }",
        "timing.patience = 1\n[led]\npin = 12",
        "name = \u201cden\u201d",
        "",
        "[led]\npin=12",
    ],
)
def test_it_saves_through_a_link_into_any_style_of_file(calibrate, tmp_path, text):
    (tmp_path / "real").write_text(text)
    (tmp_path / "link").symlink_to("real")
    assert calibrate("--sim", "--yes", "--config", tmp_path / "link")[0] == 0
    assert (tmp_path / "link").is_symlink()
    assert configs.load(tmp_path / "real").timing.card_time == pytest.approx(0.1, rel=0.05)


def test_enter_enter_takes_the_default_and_is_no_failure(calibrate, tmp_path):
    status, shown = calibrate("--sim", "--config", tmp_path / "c.toml", typed="\n\n")
    assert (status, "Nothing was launched" in shown) == (0, True)


@pytest.mark.parametrize(
    ("text", "typed", "status", "says"),
    [
        ("", "", 1, "input ended"),
        ("", "y\n", 1, "input ended"),
        ("", "y\n\n", 0, "Nothing was saved"),  # a simulation's figures need a typed yes
        ("", "what\n" * 99, 1, "No usable answer"),
        ("[sim]\ncards = 9", "y\ny\n", 1, "after 9 cards"),
        ("[counter]\npin = false", "y\ny\n", 2, "needs a sensor"),
        ("[motor]\nspeed = 0.3", "y\ny\n", 1, "stalls at motor.speed 0.3"),
        ("version = 2", "y\ny\n", 2, "newer"),
        ("[timing", "y\ny\n", 2, "not valid TOML"),
    ],
)
def test_otherwise_the_file_is_untouched(calibrate, tmp_path, text, typed, status, says):
    path = tmp_path / "c.toml"
    path.write_text(text)
    result, shown = calibrate("--sim", "--config", path, typed=typed)
    assert (result, path.read_text()) == (status, text)
    assert says in shown


@pytest.mark.parametrize(
    ("sim", "mishap", "cause", "cure"),
    [
        ("", lambda sim: sim.roller.overlap(), "Overlap", "rubber pad"),
        ("", lambda sim: sim.roller.overlap(2, 3), "Overlap", "rubber pad"),
        ("speed = 8\nchatter = 0.007", None, "Chatter", "trimmer"),
        ("speed = 26\nchatter = 0.012", None, "Chatter", "trimmer"),
        ("speed = 65\nshadow = 0.4", None, "Too fast", "motor.speed"),
        ("speed = 90\nshadow = 0.6\nchatter = 0.003", None, "Too fast", "motor.speed"),
        ("speed = 90\nshadow = 0.85", None, "Too fast", "motor.speed"),
        ("chatter = 0.02", None, "Chatter", "trimmer"),
        ("", lambda sim: sim.flicker(100, "opposite"), "Stray light", "Shade"),
        ("", lambda sim: sim.flicker(120, "clear"), "Stray light", "Shade"),
        ("", lambda sim: sim.later(0.5, lambda: sim.toggle_beam(1000)), "Stray light", "Shade"),
        ("speed = 35\nshadow = 0.93\nchatter = 0", None, "Too fast", "motor.speed"),
        ("speed = 35\nshadow = 0.15\nchatter = 0", None, "Too fast", "motor.speed"),
        ("", lambda sim: sim.kill_sensor(False), "misses the cards", "launcher scope"),
    ],
)
def test_it_names_the_cause_of_a_wrong_count_and_saves_nothing(
    calibrate, tmp_path, monkeypatch, sim, mishap, cause, cure
):
    def troubled(*arguments, **options):
        simulator = Simulator(*arguments, **options)
        if mishap:
            mishap(simulator)
        return simulator

    monkeypatch.setattr("launcher.sim.simulator.Simulator", troubled)
    path = tmp_path / "c.toml"
    path.write_text(text := f"[odds]\nseed = 1\n[sim]\n{sim}")
    status, shown = calibrate("--sim", "--config", path, typed="y\ny\n")
    assert (status, path.read_text()) == (1, text)
    assert cause in shown
    assert cure in " ".join(shown.split())


def test_a_card_may_rest_in_the_beam_at_the_start():
    sim, _ = on_bench()
    sim.roller.refill(100, in_beam=True)
    config = from_document(H_BRIDGE)
    measurement = Measurement(SimBench(config, sim), config)
    measurement.watch()
    outcome = measurement.first_launch()
    assert (measurement.began_blocked, flaw_of(measurement.beam)) == (True, None)
    assert outcome.cards == sim.roller.cards_out == 10


def test_a_simulation_leaves_the_real_config_alone(calibrate, monkeypatch):
    real = user_config()
    real.parent.mkdir()
    real.write_text("# mine\n")
    monkeypatch.setenv("LAUNCHER_CONFIG", str(real))
    assert calibrate("--sim", "--yes")[0] == 0
    assert real.read_text() == "# mine\n"
    assert tomllib.loads(real.with_name("sim.toml").read_text())["version"] == 1


def test_with_no_config_it_drives_no_default_pin(calibrate, tmp_path):
    status, shown = calibrate("--yes", "--config", tmp_path / "absent.toml")
    assert status == 2
    assert "launcher setup" in shown


# As a process, on pins that outlive it


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL, signal.SIGSTOP], ids=lambda how: how.name)
def test_the_motor_stops_whatever_happens_to_the_command(site, how):
    world = site.on_outside_pins(mechanism=Mechanism(3))
    site.env["PATH"] = str(site.folder)  # no systemctl
    before = site.config.read_text()
    process = site.spawn("calibrate", "--yes", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    eventually(lambda: world.motor is MotorState.FORWARD)
    process.send_signal(how)
    eventually(lambda: world.all_low)
    process.send_signal(signal.SIGCONT)
    errors = process.communicate(timeout=15)[1]
    assert process.returncode == {signal.SIGINT: 130, signal.SIGKILL: -9, signal.SIGSTOP: 1}[how], errors
    assert [motor for _, motor in world.motors].count(MotorState.FORWARD) == 1
    assert world.all_low
    assert site.config.read_text() == before


def test_it_measures_at_a_speed_that_was_set_and_the_launcher_uses_that(calibrate, tmp_path, monkeypatch):
    slowed = Values("classic", 100, Mode.PLAIN, 0.8)
    monkeypatch.setattr("launcher.commands.calibrate.command.values_in_effect", lambda *_, **__: slowed)
    path = tmp_path / "c.toml"
    assert calibrate("--sim", "--yes", "--config", path)[0] == 0
    config = configs.load(path)
    assert (config.motor.speed, config.timing.speed, config.warnings()) == (1, 0.8, [])
    assert config.settings().timing(0.8)["pitch"] == pytest.approx(config.timing.card_time)
    assert config.timing.card_time > 0.12
    assert "shadow" not in config.settings().timing(1)
