import itertools
import random
from fractions import Fraction
from math import factorial

import pytest

from demur import InputError, RandomAdversary, optimal_loss, tree_adversary
from demur.learners.game import Round

HALF = Fraction(1, 2)


@pytest.mark.parametrize("arity", [1, 2, 3, 4])
def test_the_tree_game_has_the_closed_form(arity):
    b = Fraction(arity)
    closed_form = (
        (b + 1) / 2
        - (b - 1) * (1 - 2 / b) ** arity / 2
        - (1 - 1 / b) ** arity
        - factorial(arity) / b ** (arity + 1)
    )
    assert optimal_loss(tree_adversary(arity)) == closed_form


@pytest.mark.parametrize("seed", range(8))
def test_optimal_loss_equals_the_minimum_over_all_learners(seed):
    """Check that `optimal_loss` equals the minimum loss of all 27 learners in a random game from `seed`.

    The game has two rounds on one point, so a learner consists of a first prediction and, for each first
    label, a second prediction.
    """
    rng = random.Random(seed)
    table = {
        (state, t): [
            (p, Round(0, rng.randrange(2), rng.random() < 0.5)) for p in (Fraction(1, 3), Fraction(2, 3))
        ]
        for state in range(3)
        for t in (1, 2)
    }
    moves = {key: rng.randrange(3) for key in itertools.product(range(3), (0, 1, None))}
    prior = {0: HALF, 1: Fraction(1, 3), 2: Fraction(1, 6)}

    def compute_round_loss(played, prediction):
        return not played.injected if prediction is None else prediction != played.y

    def compute_learner_loss(first, *second):
        return sum(
            p * q * r * (compute_round_loss(one, first) + compute_round_loss(two, second[one.y]))
            for state, p in prior.items()
            for q, one in table[state, 1]
            for r, two in table[moves[state, first], 2]
        )

    adversary = RandomAdversary(
        prior, lambda state, t: table[state, t], 2, lambda state, _, prediction: moves[state, prediction]
    )
    assert optimal_loss(adversary) == min(
        itertools.starmap(compute_learner_loss, itertools.product((0, 1, None), repeat=3))
    )


@pytest.mark.parametrize("prior", [{0: HALF}, {0: 0.5, 1: 0.5}, {0: 2, 1: -1}])
def test_probabilities_must_be_exact_and_sum_to_one(prior):
    with pytest.raises(InputError, match="sum to 1"):
        optimal_loss(RandomAdversary(prior, lambda state, t: [(1, Round(0, state))], 1))
