"""Tests of `--seconds`, `--call-timeout`, SIGINT, and the validation of output paths before a search."""

import contextlib
import signal
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli
from demur.internal import timeout
from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.internal.interrupts import propagate_interrupts
from demur.internal.user_code import call_user_code, enable_call_timeouts
from demur.learners.catalog import LEARNERS

MAX_TEST_SECONDS = 15
"""The wall time limit of each test. A computation that ignored its deadline or SIGINT would take minutes."""


@pytest.fixture(autouse=True)
def _use_temporary_directory_and_default_handler(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    yield
    signal.signal(signal.SIGINT, previous_handler)
    assert time.monotonic() - start < MAX_TEST_SECONDS


def create_slow_learner(seconds, like="leave-one-out"):
    class Slow(LEARNERS[like]):
        def predict(self, x):
            with contextlib.suppress(BaseException):
                time.sleep(seconds)
                return super().predict(x)
            return 1  # A swallowed timeout must not become a mistake.

    return Slow


@pytest.mark.parametrize(
    ("like", "concepts"), [("leave-one-out", "paths"), ("fresh-cell-majority", "thresholds")]
)
def test_guard_timeout_interrupts_slow_call(like, concepts):
    result = demur.guard(create_slow_learner(30, like), like, concepts=concepts, seconds=0.3, workers=1)
    assert result.searched.out_of_time and result.inconclusive and result.violated is None


def test_guard_timeout_interrupts_long_simulation():
    options = {"concepts": "thresholds", "horizon": 10**8, "only": "abstention-bound", "workers": 1}
    assert demur.guard("noisy-thirds", "noisy-thirds", seconds=0.5, **options).inconclusive


def test_guard_timeout_during_shrinking_preserves_violation():
    def check_length(scenario):
        time.sleep(60 * bool(violations))
        violations.append(scenario)
        return "Always violated."

    violations = []
    result = demur.guard("disagreement", checks={"own": check_length}, concepts="paths", seconds=1, workers=1)
    assert result.violated == "own" and result.counterexample.exists()


def test_empty_snapshot_recording_is_an_error():
    with pytest.raises(demur.InputError, match="nothing to record"):
        demur.record_snapshot(create_slow_learner(30), "old.json", concepts="paths", seconds=0.2, workers=1)
    assert not Path("old.json").exists()


@pytest.mark.parametrize("objective", ["mistakes", "total"])
def test_attack_on_slow_learner_reports_completed_rounds(objective):
    options = {"concepts": "paths", "alpha": 2, "horizon": 10**5, "seconds": 1.5, "workers": 1}
    result = demur.attack(learner=create_slow_learner(0.005), objective=objective, **options)
    assert result.out_of_time and 0 < len(result.scenario.rounds) < 300
    assert demur.run(result.scenario, learner="leave-one-out").mistakes == result.value


def test_attack_timeout_before_independent_games_returns_trivial_interval(monkeypatch):
    def select_first_leader_and_slow_learner(trial_runner, leaders, budget):
        monkeypatch.setattr("demur.properties.attack.trial.play_scenario", lambda *_: time.sleep(60))
        return leaders[0]

    monkeypatch.setattr(
        "demur.properties.attack.search._select_best_candidate", select_first_leader_and_slow_learner
    )
    options = {"concepts": "thresholds", "horizon": 20, "trials": 1, "seconds": 2, "workers": 1}
    result = demur.attack(learner="disagreement", objective="abstentions", **options)
    assert (result.estimate.runs, result.estimate.low, result.estimate.high) == (0, 0, 20)
    assert result.out_of_time and not result.violates_bound


def test_deadline_does_not_affect_later_calls():
    with pytest.raises(SearchTimeoutError):
        timeout.run_with_deadline(Deadline.from_wall_seconds(0.05), time.sleep, 60)
    assert call_user_code(time.sleep, (0.15,)) is None


def test_call_timeout_counts_cpu_time(monkeypatch):
    def run_loop_suppressing_exceptions():
        with contextlib.suppress(BaseException):
            while True:
                pass

    enable_call_timeouts()
    assert call_user_code(time.sleep, (0.6,), 0.2) is None
    with pytest.raises(demur.UserCodeError, match=r"within 0\.1 s of CPU time.*--call-timeout"):
        call_user_code(run_loop_suppressing_exceptions, (), 0.1)
    monkeypatch.setattr(timeout, "WALL_GRACE_SECONDS", 0)
    with pytest.raises(demur.UserCodeError, match=r"within 0\.6 s of wall time"):
        call_user_code(time.sleep, (60,), 0.1)


@pytest.mark.parametrize(
    "command",
    [
        "run --learner spin.py:Learner --horizon 2 --strategy bisection",
        "sweep --learner spin.py:Learner --horizons 2,4 --workers 1",
        "guard disagreement --same-as spin.py:Learner --workers 1",
    ],
)
def test_call_timeout_flag_applies_to_learner_calls(command):
    Path("spin.py").write_text(
        "class Learner:\n    update = print\n    def predict(self, x):\n        while True: pass\n"
    )
    result = CliRunner().invoke(cli, f"{command} --class thresholds --call-timeout 0.1")
    assert result.exit_code == 2
    assert "spin.py, line 4: Learner.predict did not return within 0.1 s of CPU time" in result.stderr


def interrupt_in_bare_except():
    with contextlib.suppress(BaseException):
        signal.raise_signal(signal.SIGINT)


def interrupt_in_finalizer():
    class Resource:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    Resource()


def interrupt_as_another_error():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt as interrupt:
        raise ValueError("converted") from interrupt


INTERRUPTS = [interrupt_in_bare_except, interrupt_in_finalizer, interrupt_as_another_error]


@pytest.mark.parametrize("interrupt", INTERRUPTS)
def test_suppressed_interrupt_is_redelivered(interrupt):
    with pytest.raises(KeyboardInterrupt), propagate_interrupts():
        with contextlib.suppress(ValueError):
            interrupt()
        time.sleep(60)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert call_user_code(time.sleep, (0.05,)) is None


@pytest.mark.parametrize("interrupt", INTERRUPTS)
@pytest.mark.parametrize("search", [demur.guard, demur.attack])
def test_learner_cannot_suppress_an_interrupt(search, interrupt):
    class Swallowing(LEARNERS["disagreement"]):
        def predict(self, x):
            calls.append(x)
            interrupt()

    calls = []
    with pytest.raises(KeyboardInterrupt):
        search(learner=Swallowing, like="disagreement", concepts="paths", horizon=20, workers=1)
    assert len(calls) == 1


GAME = "--class tree --parents -1,0,0 --learner never.py:Learner"
OUTPUT_COMMANDS = [
    f"run {GAME} --horizon 5 --save",
    f"attack {GAME} --horizon 5 --save",
    f"solve {GAME} --horizon 5 --distribution uniform --save",
    f"solve {GAME} --horizon 5 --distribution uniform --prism",
    f"sweep {GAME} --horizons 5,10 --csv",
    f"sweep {GAME} --horizons 5,10 --plot",
    "guard never.py:Learner --class paths --record",
]


@pytest.mark.parametrize(
    ("command", "path", "message"),
    [
        *((command, "old.svg/new.svg", "not a directory") for command in OUTPUT_COMMANDS),
        *((line, "old.svg", "--force") for line in OUTPUT_COMMANDS if line.startswith(("attack", "guard"))),
    ],
)
def test_output_path_is_rejected_before_the_learner_runs(command, path, message):
    Path("never.py").write_text("def Learner():\n    raise AssertionError('the work has started')\n")
    Path("old.svg").write_text("old")
    result = CliRunner().invoke(cli, f"{command} {path}")
    assert result.exit_code == 2 and message in result.stderr
    assert Path("old.svg").read_text() == "old"


def test_result_is_preserved_when_output_path_conflicts_during_search():
    Path("writer.py").write_text(
        "from pathlib import Path\n"
        "class Learner:\n"
        "    def predict(self, x): return 0\n"
        "    def update(self, x, y): Path('best.json').exists() or Path('best.json').write_text('other')\n"
    )
    arguments = "--class paths --learner writer.py:Learner --horizon 5 --objective mistakes --trials 2"
    result = CliRunner().invoke(cli, f"attack {arguments} --workers 1 --save best.json")
    [saved] = Path().glob("best-*.json")
    assert result.exit_code == 2 and saved.name in result.stderr
    assert Path("best.json").read_text() == "other"
    assert demur.run(saved, learner="writer.py:Learner").mistakes == 5
