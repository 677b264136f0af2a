"""Tests that the defining terms for the plane, convex hulls and voting match their Python functions."""

from fractions import Fraction
from itertools import combinations, product
from random import Random

import pytest
from agreement import assert_matches_definition

from demur.learners.classes import HalfPlanes, HalfSpaces
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.smt import translation, z3_backend
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.syntax.terms import all_of, function, pair
from demur.symbolic.theories import halfspaces, plane
from demur.symbolic.theories.algorithms.voting import U, a, b, label, pair_votes, phi, votes
from demur.symbolic.theories.hulls import balances, in_triangle, segments_meet
from demur.symbolic.theories.learning import F, H, alpha, realizable, x
from demur.symbolic.theories.pair_sums import pair_sum

GRID = list(product(map(Fraction, range(3)), repeat=2))


def is_satisfiable_formula(formula, unfold):
    answer = z3_backend.check_satisfiability(
        translation.build_script(translation.expand_definitions([formula], unfold))
    )
    assert answer != "unknown"
    return answer == "sat"


def test_a_pair_sum_counts_each_pair_of_distinct_members_once():
    entries = (0, 3, 1, 3, 2, 0)
    gap = function(plane.p, plane.q, abs(plane.p.first - plane.q.first) // 1)
    points = tuple((Fraction(entry), Fraction(0)) for entry in entries)
    expected = sum(abs(u - v) for u, v in combinations(set(entries), 2))
    assert Valuation({plane.S: points}).evaluate(pair_sum(plane.S, gap)) == expected


def test_phi_matches_its_definition():
    assert_matches_definition(phi(F, label, a, b, U))


def test_votes_match_their_definition():
    assert_matches_definition(votes(F, H, x, label), given=[realizable(F, H)])


def test_pair_votes_matches_its_definition_on_any_class():
    assert_matches_definition(pair_votes(F, alpha), given=[alpha >= 0, realizable(F, H)], at=(H, x))


def test_pair_votes_matches_its_definition_on_halfplanes_near_the_threshold():
    rng, learner = Random(0), pair_votes(plane.halfplanes, alpha)
    points = list(product(map(Fraction, range(-3, 4)), repeat=2))
    answers = []
    for _ in range(60):
        history = tuple((point, int(point[1] >= 0)) for point in rng.choices(points, k=7))
        values = {plane.H: history, plane.x: (Fraction(rng.randint(-9, 9)), Fraction(rng.randint(-3, 3)))}
        max_votes = max(
            Valuation(values).evaluate(votes(plane.halfplanes, plane.H, plane.x, y)) for y in (0, 1)
        )
        for threshold in (max_votes, max(max_votes - Fraction(1, 2), 0)):
            evaluate = Valuation(values | {alpha: threshold}).evaluate
            answers.append(evaluate(learner(plane.H, plane.x)))
            assert answers[-1] == evaluate(unfold_call(learner)(plane.H, plane.x))
    assert {(None, 0), (None, 1)} <= set(zip(answers[::2], answers[1::2], strict=True))


@pytest.mark.parametrize("relation", [in_triangle, segments_meet])
def test_python_hull_intersection_holds_exactly_when_weights_exist(relation):
    rng, seen = Random(1), set()
    for _ in range(25):
        points = rng.choices(GRID, k=4)
        seen.add(meet := relation.python(*points))
        assert meet == is_satisfiable_formula(
            unfold_call(relation(*(pair(*p) for p in points))).body, [balances]
        )
    assert seen == {False, True}


def test_open_and_closed_halfplane_labellings_match_python_class():
    rng, seen = Random(2), set()
    for trial in range(24):
        sample = [(point, rng.randrange(2)) for point in rng.choices(GRID, k=4)]
        boundary = unfold_call(plane.has_boundary(plane.h, plane.w, plane.level)).arguments[trial % 2]
        fitted = all_of(
            *(boundary.body.where(p=pair(*point), h=function(plane.x, bool(y))) for point, y in sample)
        )
        seen.add(consistent := HalfPlanes().consistent(sample))
        assert consistent == is_satisfiable_formula(fitted, [plane.dot])
    assert seen == {False, True}


def test_halfspace_labellings_match_python_class():
    rng, seen = Random(3), set()
    corners = list(product((0, 1), repeat=3))
    for _ in range(12):
        sample = [(point, rng.randrange(2)) for point in rng.sample(corners, 6)]
        concept = halfspaces.build_halfspace(halfspaces.w, halfspaces.level)
        fitted = all_of(*(concept(halfspaces.build_vector(*point)) == y for point, y in sample))
        seen.add(consistent := HalfSpaces(3).consistent(sample))
        assert consistent == is_satisfiable_formula(fitted, [halfspaces.dot])
    assert seen == {False, True}


def test_orientation_is_positive_on_the_left():
    left = plane.orientation(*(pair(*point) for point in (GRID[0], GRID[3], GRID[1])))
    assert Valuation({}).evaluate(left) == 1
