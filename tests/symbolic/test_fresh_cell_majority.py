"""Tests that the term in the claim `demur/fresh-cell-majority` matches the learner's implementation."""

from fractions import Fraction
from random import Random

import pytest
from agreement import assert_matches_definition

from demur.learners.distributions import Uniform, Weighted
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.theories.learning import T
from demur.symbolic.theories.noise.fresh_cell_majority import fresh_cell_majority
from demur.symbolic.theories.noise.game import eta
from demur.symbolic.theories.noise.noisy_thirds import H
from demur.symbolic.theories.noise.quantile_cells import mass
from demur.symbolic.theories.noise.version_space import D, x

LEARNER = fresh_cell_majority(D, T, eta)
UNEVEN = Weighted([Fraction(i, 6) for i in range(7)], [Fraction(w, 16) for w in (1, 3, 0, 5, 1, 2, 4)])


@pytest.mark.parametrize("distribution", [Uniform(), UNEVEN])
def test_the_term_matches_the_implementation_on_random_labels(distribution):
    """Check that `LEARNER` and its defining term predict equally on random histories under `distribution`.

    Half of the points are cell boundaries.
    """
    rng, answers = Random(0), set()
    for _ in range(25):
        horizon = rng.randint(1, 4)
        values = {D: distribution, T: horizon, eta: Fraction(rng.randrange(5), 10)}
        ends = 2 * horizon**2
        rounds = [(Fraction(rng.randint(0, ends), ends), rng.randrange(2)) for _ in range(8)]
        for t, (point, _) in enumerate(rounds):
            round_values = values | {H: tuple(rounds[:t]), x: point}
            answer = Valuation(round_values).evaluate(LEARNER(H, x))
            defined = Valuation(round_values).evaluate(unfold_call(LEARNER)(H, x))
            assert answer == defined, round_values
            answers.add(answer)
    assert answers == {0, 1, None}


def test_cumulative_mass_matches_its_definition():
    assert_matches_definition(
        mass(D, x), hints={"D": [UNEVEN], "x": [Fraction(i, 12) for i in range(-1, 14)]}
    )
