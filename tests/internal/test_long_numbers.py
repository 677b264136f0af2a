"""Tests that results with very long numbers print under the interpreter's default digit limit."""

import contextlib
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import demur
from demur.internal.long_numbers import format_repr
from demur.learners.game import Round

LONG = 10**5000 + 1
TINY = Fraction(1, LONG)
GAME = {"concepts": "thresholds", "learner": "leave-one-out", "horizon": 3, "alpha": 1 + TINY}
SOLVABLE = GAME | {"target": TINY, "distribution": {"points": [TINY, "1/2"], "weights": [TINY, 1 - TINY]}}


@contextlib.contextmanager
def limit_digits(limit):
    previous = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(limit)
    try:
        yield
        assert sys.get_int_max_str_digits() == limit
    finally:
        sys.set_int_max_str_digits(previous)


@pytest.fixture(autouse=True)
def default_limit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with limit_digits(sys.int_info.default_max_str_digits):
        yield


class AlwaysZeroLearner:
    def __init__(self, alpha): ...

    def predict(self, x):
        return 0

    def update(self, x, y): ...


@pytest.mark.parametrize(
    "value", [-LONG, TINY, (LONG,), [1, (TINY, "a")], {TINY: frozenset([LONG])}], ids=type
)
def test_format_repr_matches_the_unlimited_repr(value):
    actual = format_repr(value)
    with limit_digits(0):
        assert actual == repr(value)


def test_an_exact_value_prints_in_full():
    exact = pickle.loads(pickle.dumps(demur.solve(**SOLVABLE))).exact
    actual = str(exact), f"{exact}", repr(exact), f"{exact:.3f}"
    with limit_digits(0):
        expected = Fraction(*exact.as_integer_ratio())
        assert actual == (str(expected), str(expected), repr(expected), f"{expected:.3f}")
    assert len(actual[0]) > 10_000


RESULTS = {
    "scenario": lambda: demur.load_scenario(**SOLVABLE, noise=TINY, seed=LONG),
    "run": lambda: demur.run(**GAME, rounds=[(TINY, 1)]),
    "round": lambda: demur.run(concepts="paths", learner="disagreement", rounds=[[[LONG], 1]]).rounds,
    "solve": lambda: demur.solve(**SOLVABLE),
    "policy": lambda: demur.solve(**SOLVABLE).policy,
    "expected_loss": lambda: demur.expected_loss(**SOLVABLE),
    "prism_model": lambda: demur.prism_model(**SOLVABLE),
    "optimal_loss": lambda: demur.optimal_loss(
        demur.RandomAdversary({0: TINY, 1: 1 - TINY}, lambda label, t: [(1, Round(0, label))], 1)
    ),
    "attack": lambda: demur.attack(objective="mistakes", trials=2, workers=1, **GAME),
    "guard": lambda: (
        demur.guard(AlwaysZeroLearner, "leave-one-out", concepts="paths", alpha=1 + TINY, trials=9).violation
    ),
    "guard-integer": lambda: (
        demur.guard(
            "leave-one-out", "leave-one-out", concepts="paths", alpha=LONG, horizon=4, trials=2
        ).searched
    ),
}


@pytest.mark.parametrize("compute", RESULTS.values(), ids=RESULTS)
def test_results_print_every_digit(compute):
    assert "0" * 4999 + "1" in str(compute())


def test_a_long_witness_is_stored_replayed_and_shown():
    Path("mine.py").write_text(
        "from demur.language import *\n"
        "a, b = variables('a b', REAL)\n"
        "claim('long', given=[a >= 10**5000 + 1], then=a < 0)\n"
    )
    [result] = demur.check("mine.py", workers=1, trials=10)
    assert result.verdict == "refuted" and "0" * 4999 in repr(result.witness)
    assert "refuted" in repr(result) and "long" in str(demur.show("mine.py:long"))
    assert [replayed.violates for replayed in demur.replay(result.counterexample, claims=["mine.py"])] == [
        True
    ]


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        ("given=[a > 0], then=a * 10**5000 >= 1", "refuted"),
        ("given=[a >= 1], then=log(a - 10**5000) < 0", "unknown"),
    ],
    ids=["long-model", "undefined"],
)
def test_claim_with_long_constant_has_a_verdict(arguments, verdict):
    header = "from demur.language import *\na = variable('a', REAL)\n"
    Path("mine.py").write_text(f"{header}claim('c', {arguments})")
    [result] = demur.check("mine.py", workers=1, trials=10)
    assert result.verdict == verdict, result.reason
