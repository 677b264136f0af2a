"""Tests that guard's default settings reject every faulty learner and accept every correct learner."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import demur
from demur.counterexamples.store import read_counterexample
from demur.internal.loader import load_module
from demur.properties.guard.search import DEFAULT_TRIALS, replay_guard_counterexample

SUBJECTS = Path(__file__).parent / "subjects"
faults = load_module(SUBJECTS / "faults.py")
FAULTY_LEARNERS = [
    learner
    for file in ("tuned_faults.py", "held_out_faults.py")
    for learner in faults.list_faulty_learners(load_module(SUBJECTS / file))
]
CORRECT_LEARNER_NAMES = {
    "tree": "TreeLearner",
    "paths": "TreeLearner",
    "boxes": "BoxLearner",
    "halfplanes": "PlaneLearner",
}


@pytest.mark.parametrize("faulty_learner", FAULTY_LEARNERS)
def test_faulty_learner_is_detected_and_its_witness_is_shrunk_and_stored(
    faulty_learner, independent_learners
):
    result = demur.guard(
        faulty_learner,
        faults.REFERENCE_BY_CLASS[faulty_learner.concepts],
        concepts=faulty_learner.concepts,
        trials=DEFAULT_TRIALS,
        workers=1,
    )
    assert not result.passed
    assert len(result.violation.sample) <= faulty_learner.shortest + 3
    assert (
        replay_guard_counterexample(read_counterexample(result.counterexample, learner=faulty_learner)).reason
        == result.violation.reason
    )
    correct = getattr(independent_learners, CORRECT_LEARNER_NAMES[faulty_learner.concepts])
    assert replay_guard_counterexample(read_counterexample(result.counterexample, learner=correct)) is None


@pytest.mark.parametrize("kind", CORRECT_LEARNER_NAMES)
def test_an_independent_correct_learner_passes(kind, independent_learners):
    learner = getattr(independent_learners, CORRECT_LEARNER_NAMES[kind])
    result = demur.guard(
        learner, faults.REFERENCE_BY_CLASS[kind], concepts=kind, same=True, trials=60, workers=1
    )
    assert result.passed
    assert result.searched.trials == 60
    assert max(result.searched.alphas) >= 8
    assert any(alpha.denominator > 1 for alpha in result.searched.alphas)


def test_conforming_variant_passes_the_guarantees_but_fails_the_comparison(independent_learners):
    class CountsCoordinates(independent_learners.BoxLearner):
        def count_evidence(self, x):
            pairs = (
                (c, *ends, far) for z in self.negatives for c, ends, far in zip(z, self.box, x, strict=True)
            )
            return sum(self.is_coordinate_between(*pair) for pair in pairs)

    options = {"concepts": "boxes", "dimension": 3, "trials": 80, "workers": 1}
    assert demur.guard(CountsCoordinates, "box-evidence", **options).passed
    assert demur.guard(CountsCoordinates, "box-evidence", same=True, **options).violated == "same"


@pytest.mark.parametrize(
    ("like", "keys", "trials"),
    [
        *(("leave-one-out", {"concepts": kind}, 40) for kind in ("thresholds", "finite")),
        ("leave-one-out", {"concepts": ["000", "110", "111"], "reference": "110"}, 20),
        ("leave-one-out", {"concepts": "paths", "arity": 3, "depth": 3, "leaves_only": True}, 20),
        ("leave-one-out-two-sided", {"concepts": "tree"}, 20),
        ("box-evidence", {"concepts": "boxes", "dimension": 1}, 20),
        *(
            ("subset-votes", {"concepts": kind}, 6)
            for kind in ("halfspaces", "interval-unions", "thresholds")
        ),
        *(("disagreement", {"concepts": kind}, 20) for kind in ("thresholds", "finite", "halfspaces")),
        *(("shattering", {"concepts": kind}, 16) for kind in ("tree", "intervals")),
        *(
            (name, {"concepts": "thresholds"}, 16)
            for name in ("noisy-thirds", "noisy-batches", "fresh-cell-majority")
        ),
    ],
)
def test_reference_learner_satisfies_its_guarantees(like, keys, trials):
    assert demur.guard(like, like, trials=trials, workers=1, **keys).passed


class NumpyBoxes:
    def __init__(self, alpha):
        self.alpha, self.rows = float(alpha), {0: [], 1: []}

    def predict(self, x):
        if not self.rows[1]:
            return np.int64(0)
        low, high = np.min(self.rows[1], axis=0), np.max(self.rows[1], axis=0)
        if np.all((low <= x) & (x <= high)):
            return np.True_
        z = np.reshape(self.rows[0], (-1, len(x)))
        if np.all((np.minimum(low, x) <= z) & (z <= np.maximum(high, x)), axis=1).any():
            return np.False_
        witnesses = np.any((x <= z) & (z < low) | (high < z) & (z <= x), axis=1).sum()
        return 0 if witnesses >= self.alpha else None

    def update(self, x, y):
        self.rows[y].append(x)


def test_guard_supports_numpy_float_learners(independent_learners):
    class RaisesAlpha(NumpyBoxes):
        def __init__(self, alpha):
            super().__init__(alpha + 1)

    class FloatPlane(independent_learners.PlaneLearner):
        """A `PlaneLearner` that computes its lines and votes in floats."""

        def to_homogeneous_vector(self, x):
            return float(x[0]), float(x[1]), 1.0

        def has_separating_line(self, ones, zeros):
            exact = (
                [super(FloatPlane, self).to_homogeneous_vector([*map(Fraction, v)]) for v in vs]
                for vs in (ones, zeros)
            )
            return super().has_separating_line(*exact)

    options = {"points": "float", "trials": 40, "workers": 1, "same": True}
    assert demur.guard(NumpyBoxes, "box-evidence", concepts="boxes", **options).passed
    assert demur.guard(FloatPlane, "pair-votes", concepts="halfplanes", **options).passed
    result = demur.guard(RaisesAlpha, "box-evidence", concepts="boxes", points="float", workers=1)
    assert result.violated == "attackable-bound"
    assert replay_guard_counterexample(read_counterexample(result.counterexample, learner=RaisesAlpha))
