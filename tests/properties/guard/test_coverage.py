"""Tests that every interface reports a guarantee as inconclusive if no trial exercised it."""

import json
import time

import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli
from demur.learners.catalog import LEARNERS

LARGE_ALPHA = {"concepts": "paths", "alpha": 5000, "trials": 8, "workers": 1}


def run_guard(like, **options):
    return demur.guard(like, like, **{"trials": 24, "workers": 1} | options)


def test_unreachable_alpha_is_inconclusive():
    result = run_guard("leave-one-out", same=True, **LARGE_ALPHA)
    assert not result and not result.passed and result.violated is None
    assert list(result.inconclusive) == ["potential", "mistake-bound", "attackable-bound", "same"]
    assert "inconclusive potential" in repr(result)


def test_command_prints_each_reason_and_exits_with_status_4():
    arguments = "guard leave-one-out --like leave-one-out --class paths --alpha 5000 --trials 8 --workers 1"
    text, data = (CliRunner().invoke(cli, arguments + flag) for flag in ("", " --json"))
    assert (text.exit_code, data.exit_code) == (4, 4)
    assert "INCONCLUSIVE attackable-bound  not exercised: no sample had more points" in text.stdout
    assert "Passed" not in text.stdout
    report = json.loads(data.stdout)
    assert (report["passed"], report["violated"]) == (False, None)
    assert "reach α" in report["inconclusive"]["potential"]


def test_inconclusive_pytest_case_fails():
    cases = demur.guard_cases("leave-one-out", "leave-one-out", **LARGE_ALPHA)
    cases[0]()
    with pytest.raises(AssertionError, match="potential is inconclusive"):
        cases[1]()


@pytest.mark.parametrize("only", [None, "forced-labels", "mistake-bound"])
def test_slow_learner_is_inconclusive(only):
    class Slow(LEARNERS["leave-one-out"]):
        def predict(self, x):
            time.sleep(0.01)
            return super().predict(x)

    result = demur.guard(Slow, "leave-one-out", concepts="paths", only=only, seconds=0.1, workers=1)
    assert result.inconclusive.keys() == result.guarantees.keys()
    assert all("timed out" in reason for reason in result.inconclusive.values())


@pytest.mark.parametrize(("alpha", "expected"), [(2, []), (5000, ["same"])])
def test_comparison_is_inconclusive_unless_alpha_is_reached(alpha, expected):
    options = {"concepts": "boxes", "alpha": alpha, "horizon": 60, "trials": 16, "workers": 1}
    demur.record_snapshot("box-evidence", "old.json", **options)
    for other in ("box-evidence", "old.json"):
        assert list(demur.guard("box-evidence", same=other, **options).inconclusive) == expected


@pytest.mark.parametrize(
    ("like", "options", "expected"),
    [
        ("noisy-thirds", {"concepts": "thresholds", "horizon": 100}, ["abstention-bound"]),
        ("fresh-cell-majority", {"concepts": "thresholds", "horizon": 20}, ["excess-mistake-bound"]),
        ("shattering", {"concepts": "intervals", "horizon": 6}, ["mistake-bound", "abstention-bound"]),
        ("shattering", {"concepts": "intervals", "trials": 7}, ["abstention-bound"]),
        ("box-evidence", {"concepts": "boxes", "alpha": 3, "horizon": 14}, ["attackable-bound"]),
    ],
)
def test_bound_above_the_possible_loss_is_inconclusive(like, options, expected):
    assert list(run_guard(like, **options).inconclusive) == expected


@pytest.mark.parametrize(
    ("like", "options", "trivial"),
    [
        ("leave-one-out", {"concepts": "paths", "alpha": 1}, ["mistake-bound"]),
        ("leave-one-out", {"parents": [-1, 0, 0, 1, 1], "alpha": 9}, ["attackable-bound"]),
        ("leave-one-out", {"concepts": "thresholds", "alpha": 20}, []),
        ("disagreement", {"concepts": "tree"}, []),
        ("shattering", {"concepts": "boxes", "trials": 8}, []),
        ("noisy-thirds", {"concepts": "thresholds", "eta": "1/10", "trials": 8}, []),
    ],
)
def test_correct_learner_passes(like, options, trivial):
    result = run_guard(like, **options)
    assert result.passed
    assert list(result.trivial) == trivial
