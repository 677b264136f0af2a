"""Tests that the defining terms for classes of VC dimension 1 match the reference implementation."""

from fractions import Fraction
from itertools import product

import pytest
from agreement import assert_matches_definition

from demur.claims.thesis.definition_2_32 import is_attackable
from demur.claims.thesis.lemma_2_33_attained import broom, path
from demur.learners.classes import Thresholds
from demur.properties.enumeration import iter_lists, small_classes
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import list_concepts
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.theories import line
from demur.symbolic.theories.algorithms.leave_one_out import algorithm_3, gamma, gamma_given, two_sided
from demur.symbolic.theories.algorithms.leave_one_out_thresholds import zero
from demur.symbolic.theories.learning import A, F, H, S, alpha, attacks, f, realizable, target, x, y, z
from demur.symbolic.theories.trees import ancestor, tree_like, twin_free, vc_at_most_one


@pytest.mark.parametrize(
    "use", [vc_at_most_one(F), tree_like(F, f), twin_free(F, f), ancestor(F, f, x, z)], ids=repr
)
def test_class_predicates_match_their_definitions(use):
    assert_matches_definition(use, trials=100)


@pytest.mark.parametrize(
    "use", [gamma(F, f, H), gamma_given(F, f, H, x, y), algorithm_3, two_sided(F, f, alpha)], ids=repr
)
def test_gamma_and_its_learners_match_their_definitions(use):
    positive = [alpha > 0] if alpha in use.free else []
    assert_matches_definition(use, given=[*positive, realizable(F, H)], trials=150)


@pytest.mark.parametrize("threshold", [1, 2])
def test_a_point_is_attackable_exactly_when_some_history_attacks_it(threshold):
    seen = set()
    for concepts in small_classes(3):
        for concept in list_concepts(concepts):
            values = {
                F: concepts,
                f: list_concepts(concepts)[0],
                alpha: threshold,
                target: concept,
                S: concepts.domain[:2],
                x: 0,
            }
            expected = any(
                Valuation(values | {A: history}).decide_condition(attacks(algorithm_3, target, S, x, A))
                for history in iter_lists(concepts.domain, 2)
            )
            assert Valuation(values).decide_condition(is_attackable(algorithm_3, target, S, x)) is expected
            seen.add(expected)
    assert seen == {True, False}


@pytest.mark.parametrize("leaf_count", [1, 2, 3])
def test_the_broom_class_matches_its_definition(leaf_count):
    paths = [path(k) for k in range(leaf_count + 2)]
    defined = {
        tuple(int(Valuation({}).evaluate(path_concept(point))) for point in range(leaf_count + 2))
        for path_concept in paths
    }
    implemented = Valuation({}).evaluate(broom(leaf_count))
    assert {tuple(map(concept, implemented.domain)) for concept in list_concepts(implemented)} == defined


def test_thresholds_and_their_reference_match_their_definitions(monkeypatch):
    grid = [Fraction(k, 3) for k in range(4)]
    monkeypatch.setattr(quantifiers, "_list_values", lambda sort, model: grid)
    for labels in product((0, 1), repeat=len(grid)):
        sample = tuple(zip(grid, labels, strict=True))
        defined = Valuation({line.h: Table(sample, 0)}).evaluate(unfold_call(line.thresholds)(line.h))
        assert defined == Thresholds().consistent(sample)
    for point in grid:
        assert Valuation({}).evaluate(zero(point)) == Valuation({}).evaluate(unfold_call(zero)(point))
