"""Tests that the defining terms of Algorithms 6 and 7 match the learners' implementations."""

from fractions import Fraction
from random import Random

import pytest

from demur.learners.classes import Thresholds
from demur.learners.distributions import Uniform, Weighted
from demur.learners.noisy.batches import NoisyBatches
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.smt import translation
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.syntax.sorts import REAL
from demur.symbolic.theories.learning import alpha
from demur.symbolic.theories.noise import noisy_batches
from demur.symbolic.theories.noise.game import eta, massart
from demur.symbolic.theories.noise.middle_third import in_middle
from demur.symbolic.theories.noise.noisy_batches import algorithm_7, heavier_side
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    algorithm_6,
    batch,
    make_noisy_thirds,
    region,
    survivors,
    updates,
)
from demur.symbolic.theories.noise.update_failures import noise
from demur.symbolic.theories.noise.version_space import (
    B,
    D,
    Delta,
    V,
    VersionSpace,
    a,
    atomless,
    pruned,
    rho,
    threshold,
    unanimous,
    x,
)


@pytest.fixture
def install_grid(monkeypatch):
    """Return a function that makes real quantifiers range over a grid with a given number of cells.

    For points on the grid, sums over its cells are exact integrals.
    """

    def install_cells(cells):
        points = [Fraction(k, cells) for k in range(cells + 1)]
        thresholds = [Fraction(k, 2 * cells) for k in range(2 * cells + 1)]
        original_list_values = quantifiers._list_values
        monkeypatch.setattr(
            quantifiers,
            "_list_values",
            lambda sort, model: thresholds if sort == REAL else original_list_values(sort, model),
        )
        distribution = Weighted(
            [point + Fraction(1, 4 * cells) for point in points[:-1]], [Fraction(1, cells)] * cells
        )
        return points, thresholds, distribution

    return install_cells


def test_each_quantity_of_a_round_matches_the_implementation(install_grid):
    points, thresholds, distribution = install_grid(6)
    rng, gap_count, update_count = Random(0), 0, 0
    for _ in range(10):
        size, slack = rng.randint(1, 5), Fraction(rng.randrange(3), 5)
        learner = make_noisy_thirds(Uniform(), size, slack)
        for _ in range(16):
            low, high = learner.middle_third
            point = rng.choice([p for p in points if low <= p <= high] * 4 + points)
            before, example = VersionSpace(learner.survivors.get_state_key()), (point, rng.randrange(2))
            collected, batches = (*learner.sample, example), learner.batches
            table = Table(tuple((t, True) for t in thresholds if before(t)), False)
            values = {D: distribution, V: table, x: point, B: collected, Delta: slack}
            defined = Valuation(values).evaluate
            assert defined(unanimous(V, x)) == learner.predict(point)
            assert (
                defined(rho(D, V)) == learner.rho == Valuation({D: Uniform(), V: before}).evaluate(rho(D, V))
            )
            learner.update(*example)
            assert defined(in_middle(D, V, x)) == (
                learner.batches > batches or len(learner.sample) == len(collected)
            )
            if learner.batches > batches:
                pruned_space, after = (
                    defined(pruned(V, B, Delta)),
                    VersionSpace(learner.survivors.get_state_key()),
                )
                assert list(map(pruned_space, thresholds)) == list(map(after, thresholds))
                update_count, gap_count = update_count + 1, gap_count + (len(after.ends) > 2)
    assert update_count > 20 and gap_count > 2


def test_algorithm_6_matches_the_implementation_on_short_histories(install_grid):
    points, thresholds, distribution = install_grid(3)
    rng, seen = Random(1), set()
    quantities = [use.value for use in (algorithm_6, updates(H), batch(H), survivors(H), threshold(a))]
    for _ in range(20):
        history = tuple((rng.choice(points), rng.randrange(2)) for _ in range(rng.randint(0, 5)))
        values = {
            H: history,
            M: 2,
            Delta: Fraction(rng.randrange(2), 2),
            x: rng.choice(points),
            a: rng.choice(thresholds),
        }
        implemented, defined = Valuation(values | {D: Uniform()}), Valuation(values | {D: distribution})
        for part in (algorithm_6(H, x), updates(H), batch(H), survivors(H)(a), region(H), threshold(a)(x)):
            assert implemented.evaluate(part) == defined.evaluate(
                translation.expand_definitions([part], quantities)[0]
            )
        seen.add(implemented.evaluate(algorithm_6(H, x)))
    assert seen == {0, 1, None}


def test_a_distribution_on_listed_points_has_atoms(install_grid):
    points, _, _ = install_grid(2)
    values = {D: Weighted(points, ["1/3"] * 3)}
    assert not Valuation(values).evaluate(atomless(D))
    assert not Valuation(values).evaluate(unfold_call(atomless(D)))


@pytest.mark.parametrize("rate", [Fraction(-1, 9), Fraction(0), Fraction(1, 4), Fraction(1, 3)])
def test_massart_matches_its_definition_on_a_table(install_grid, rate):
    install_grid(2)
    values = {noise: Table(((Fraction(1, 2), rate),), Fraction(1, 8)), eta: Fraction(1, 4)}
    assert Valuation(values).evaluate(massart(noise, eta)) == Valuation(values, by_definition=True).evaluate(
        massart(noise, eta)
    )


def test_the_rule_of_algorithm_7_matches_the_implementation_at_every_point(install_grid):
    points, thresholds, distribution = install_grid(6)
    rng, seen = Random(2), set()
    for min_rho in [Fraction(1, 3), Fraction(2, 3), Fraction(1)] * 3:
        learner = NoisyBatches(Thresholds(), batch=2, slack=Fraction(0), alpha=min_rho)
        for _ in range(3):
            version_space = VersionSpace(learner.survivors.get_state_key())
            table = Table(tuple((t, True) for t in thresholds if version_space(t)), False)
            for point in points:
                defined = Valuation({D: distribution, alpha: min_rho, V: table, x: point})
                assert defined.evaluate(heavier_side(D, alpha, V, x)) == learner.predict(point)
                seen.add((learner.predict(point), learner.rho >= min_rho))
            for _ in range(2):
                learner.update(rng.choice(points), rng.randrange(2))
    assert seen == {(0, True), (1, True), (0, False), (1, False), (None, False)}


def test_algorithm_7_matches_the_implementation_on_short_histories(install_grid):
    points, _, grid_distribution = install_grid(3)
    rng, seen = Random(3), set()
    for _ in range(16):
        values = {
            H: tuple((rng.choice(points), rng.randrange(2)) for _ in range(rng.randint(1, 5))),
            M: rng.randint(2, 3),
            Delta: Fraction(rng.randrange(2), 2),
            alpha: Fraction(rng.randint(2, 3), 3),
        }
        for point in points[1:]:
            implemented, defined = (
                Valuation(values | {x: point, D: distribution})
                for distribution in (Uniform(), grid_distribution)
            )
            seen.add(answer := implemented.evaluate(algorithm_7(H, x)))
            assert answer == defined.evaluate(unfold_call(algorithm_7)(H, x))
        implemented, defined = (
            Valuation(values | {x: points[2], D: distribution})
            for distribution in (Uniform(), grid_distribution)
        )
        for mass in (noisy_batches.region(D, M, Delta, H), noisy_batches.region_given(D, M, Delta, H, x, 0)):
            assert implemented.evaluate(mass) == defined.evaluate(unfold_call(mass))
    assert seen == {0, 1, None}
