"""Tests that the defining terms for boxes match the reference implementation."""

from fractions import Fraction
from itertools import product

import pytest
from agreement import assert_matches_definition

from demur.claims.thesis.equation_2_5 import lies_between
from demur.learners.classes import Boxes
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.syntax.terms import forall, implies
from demur.symbolic.theories.boxes import (
    H,
    a,
    algorithm_4,
    b,
    boxes,
    coordinate,
    i,
    is_axis,
    is_within_bounds,
    live_evidence,
    p,
    target,
    witnesses,
    x,
    z,
)
from demur.symbolic.theories.learning import alpha, realizable

ENDS = ((Fraction(0), Fraction(1)), (Fraction(1), Fraction(1)))
GRID = list(product(map(Fraction, range(-1, 3)), repeat=2))


@pytest.mark.parametrize("use", [witnesses(p, H, x), live_evidence(p, H), algorithm_4], ids=repr)
def test_box_evidence_quantities_match_their_definitions(use):
    positive = [alpha > 0] if alpha in use.free else []
    assert_matches_definition(
        use, given=[*positive, realizable(boxes(p), H)], hints={"p": [1, 2, 3]}, trials=150
    )


def test_coordinates_are_one_based():
    for by_definition in (False, True):
        coordinates = [
            Valuation({x: (5, 7), i: axis}, by_definition=by_definition).evaluate(coordinate(x, i))
            for axis in range(4)
        ]
        assert coordinates == [0, 5, 7, 0]


def test_box_labels_match_the_coordinate_bounds():
    low, high = (Table(tuple(enumerate(side, 1)), 0) for side in zip(*ENDS, strict=True))
    for point in GRID:
        inside = Valuation({p: 2, a: low, b: high, x: point}).evaluate(
            forall(i, implies(is_axis, is_within_bounds(x)))
        )
        assert inside == Boxes(2).label(ENDS, point)


@pytest.mark.parametrize("ends", [ENDS, None])
def test_lies_between_matches_its_definition(ends, monkeypatch):
    # `GRID` contains the box's corners, so quantifying over it is equivalent to quantifying over the plane.
    monkeypatch.setattr(quantifiers, "_list_values", lambda sort, model: GRID)
    use, seen = lies_between(p, target, x, z), set()
    for first, second in product(GRID, repeat=2):
        value = Valuation({p: 2, target: Concept(Boxes(2), ends), x: first, z: second}).evaluate
        seen.add(value(use))
        assert value(use) == value(unfold_call(use))
    assert seen == {False, ends is not None}
