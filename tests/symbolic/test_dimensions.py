"""Tests that the defining terms for mistake trees and stars match the reference implementation."""

from fractions import Fraction
from itertools import combinations, product

import pytest

from demur.learners.classes import Finite, HalfPlanes, Intervals
from demur.learners.dimensions import littlestone_dimension, star_number
from demur.properties.enumeration import small_classes
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import list_concepts
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.theories.dimensions import has_star, has_tree, is_star
from demur.symbolic.theories.learning import F, S, f
from demur.symbolic.theories.line import h, intervals
from demur.symbolic.theories.shattering import d

CLASSES = [*small_classes(3), Finite(("0000", "1000", "1100", "1110", "1111"))]


def test_the_deepest_tree_is_the_littlestone_dimension():
    for concepts in CLASSES:
        depth = littlestone_dimension(concepts)
        for candidate in (depth, depth + 1):
            for by_definition in (True, False):
                values = Valuation({F: concepts, d: candidate}, concepts.domain, by_definition)
                assert values.evaluate(has_tree(F, d)) == (candidate == depth)


def test_the_largest_star_is_the_star_number():
    for concepts in CLASSES:
        domain = concepts.domain
        largest = max(
            size
            for size in range(len(domain) + 1)
            for points in combinations(domain, size)
            for centre in list_concepts(concepts)
            if Valuation({F: concepts, f: centre, S: points}, domain, True).evaluate(is_star(F, f, S))
        )
        assert largest == star_number(concepts)
        for candidate in (largest, largest + 1):
            assert Valuation({F: concepts, d: candidate}).evaluate(has_star(F, d)) == (candidate == largest)


def test_intervals_match_their_definition(monkeypatch):
    grid, implemented = [Fraction(k, 3) for k in range(4)], Valuation({}).evaluate(intervals)
    monkeypatch.setattr(quantifiers, "_list_values", lambda sort, model: grid)
    for labels in product((0, 1), repeat=len(grid)):
        sample = tuple(zip(grid, labels, strict=True))
        assert Valuation({h: Table(sample, 0)}).evaluate(unfold_call(intervals)(h)) == implemented.consistent(
            sample
        )


@pytest.mark.parametrize("quantity", [has_tree, has_star])
@pytest.mark.parametrize(("concepts", "size"), [(HalfPlanes(), 2), (Intervals(), 10**9)])
def test_unsupported_classes_and_sizes_are_undecided(quantity, concepts, size):
    assert Valuation({F: concepts, d: size}).decide_condition(quantity(F, d)) is None
