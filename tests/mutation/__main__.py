"""`make mutants`: do the tests notice a small change to the core or the guard? See docs/architecture.md."""

import argparse
import json
import re
import sys
from pathlib import Path
from random import Random

import pytest

from tests.mutation.mutants import mutants_of
from tests.mutation.trial import Trials

FILES = [
    *sorted(Path("launcher/daemon/core").rglob("*.py")),
    Path("launcher/daemon/machine.py"),
    *(Path(f"launcher/daemon/pins/{name}.py") for name in ("guard", "lease", "bridge")),
]
TESTS = [
    "tests/daemon/core",
    *(f"tests/daemon/pins/test_{name}.py" for name in ("lease", "guard_loop", "bridge", "motor_speed")),
    "tests/daemon/test_frozen_loop.py",
    "tests/daemon/test_machine.py",
]
# These match a mutant's name. Of machine.py, only the defences against a frozen daemon or a lost guard count.
LEFT_OUT = re.compile(r"machine\.(?!.*(running_job|tick_motor|_end_job_if_frozen|Lapse))")
# They decide how well a launch goes, but not whether the motor may run or a count is believed.
NO_SAFETY_RULE = re.compile(
    r"(battery_gauge|dice|feed_warnings|kalman|learned|motion|starting_models|timed)\b"
    r"|(learner|model|tracker)(?!\.\w+\.(weigh_|_other_signs|_vote|read_partial|proven|rests\b|runs_on))"
    r"|planner(\.plan: .*\b(aim|past|pitch)\b|: (AIM|LEAST_AIM|SCATTERS))"
)
EQUIVALENT = Path(__file__).with_name("equivalent.txt")
KILLERS = Path(".cache/mutants.json")  # each mutant's last killer, which is tried first


class Run:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, options):
        self._options = options
        self._equivalent = {line.strip() for line in EQUIVALENT.read_text().splitlines() if line[:1] == " "}
        self._killers = json.loads(KILLERS.read_text()) if KILLERS.exists() else {}

    def pytest_runtestloop(self, session):
        every = [mutant for path in FILES for mutant in mutants_of(path) if not LEFT_OUT.match(mutant.name)]
        rules = [mutant for mutant in every if not NO_SAFETY_RULE.match(mutant.name)]
        rest = [mutant for mutant in every if NO_SAFETY_RULE.match(mutant.name)]
        sample = Random(1).sample(rest, min(self._options.sample, len(rest)))
        trials = Trials([item for item in session.items if "site" not in item.fixturenames], FILES)
        alive = self._try("Safety rules", rules, trials)
        self._try(f"The rest ({len(rest)} in all)", sorted(sample, key=rest.index), trials)
        stale = {name for name in self._equivalent - alive if re.search(self._options.only, name)}
        for name in sorted(stale):
            print(f"Take this out of {EQUIVALENT}, as it has died or is no more: {name}")
        if untested := alive - self._equivalent:
            print(f"{len(untested)} mutants of safety rules need a test, or a reason in {EQUIVALENT}.")
        pytest.exit("done", int(bool(untested or stale)))

    def _try(self, title, mutants, trials):
        """Return the names of those that stay alive."""
        mutants = [mutant for mutant in mutants if re.search(self._options.only, mutant.name)]
        for mutant in mutants:
            name, killer = mutant.name, self._killers.get(mutant.name)
            if self._options.again and (killer or name in self._equivalent):
                continue
            must_die = not NO_SAFETY_RULE.match(name) and name not in self._equivalent
            self._killers[name] = trials.killer_of(mutant, killer, must_die)
            if not self._killers[name] and name not in self._equivalent:
                print("alive:", name, flush=True)
        KILLERS.parent.mkdir(exist_ok=True)
        KILLERS.write_text(json.dumps(self._killers, indent=0))
        alive = {mutant.name for mutant in mutants if not self._killers.get(mutant.name)}
        killed, listed = len(mutants) - len(alive), len(alive & self._equivalent)
        print(f"{title}: {killed} of {len(mutants)} killed, {listed} equivalent", flush=True)
        return alive


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation")
    parser.add_argument("tests", nargs="*", default=TESTS, help="test files that start no process")
    parser.add_argument("--only", default="", metavar="REGEX", help="mutants whose name matches")
    parser.add_argument("--again", action="store_true", help="only new mutants, and those that stayed alive")
    parser.add_argument("--sample", type=int, default=100, help="how many that are no safety rule")
    options = parser.parse_args()
    flags = ["-qq", "--noconftest", "--capture=no", "--assert=plain"]
    return pytest.main(
        [*flags, "--ignore=tests/daemon/core/test_core_properties.py", *options.tests], [Run(options)]
    )


if __name__ == "__main__":
    sys.exit(main())
