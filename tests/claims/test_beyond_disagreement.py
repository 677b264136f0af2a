"""Tests of the closed forms for Algorithm 7 and `fresh-cell-majority` against the real learners."""

from fractions import Fraction
from random import Random
from statistics import fmean, stdev

import pytest
from agreement import assert_matches_definition

from demur.claims.thesis.algorithm_7_mistakes import k, padding
from demur.learners.classes import Thresholds
from demur.learners.distributions import Uniform, Weighted
from demur.learners.game import play_adversarial_game
from demur.learners.noise import ConstantNoise
from demur.learners.noisy.batches import NoisyBatches
from demur.learners.noisy.fresh_cell_majority import FreshCellMajority
from demur.learners.protocol import AdversaryModel
from demur.properties.adversaries.batches import PROBE_POINT
from demur.properties.guarantees.fresh_cell_majority import MAX_DEPARTURES
from demur.properties.guarantees.noisy_loss import excess_mistakes, expected_departures, noisy_abstentions
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.terms import variable
from demur.symbolic.theories.learning import T, alpha
from demur.symbolic.theories.noise.fresh_cell_majority import fresh_cell_majority
from demur.symbolic.theories.noise.game import eta
from demur.symbolic.theories.noise.noisy_batches import algorithm_7
from demur.symbolic.theories.noise.noisy_thirds import H, M
from demur.symbolic.theories.noise.update_failures import a_star, noise, peeker
from demur.symbolic.theories.noise.version_space import D, Delta, threshold

LOSSES = (excess_mistakes, expected_departures, noisy_abstentions)
RATE = Fraction(3, 10)
draws = variable("draws", D.sort)
"""The distribution of the draws in enumerated games. The learner is still given the uniform one."""


def build_loss(quantity, learner, distribution=D):
    return quantity(learner, threshold(a_star), distribution, noise, peeker, T)


def build_padding_valuation(size, probe_count, slack, horizon, target=0, rates=()):
    values = {M: size, Delta: Fraction(slack), T: horizon, alpha: Fraction(1, horizon), D: Uniform()}
    values |= {a_star: Fraction(target), noise: Table(rates, RATE), draws: Weighted([Fraction(1, 2)], [1])}
    return Valuation(
        values | {peeker: create_named_adversary("padded-batches", batch=size, lures=probe_count)}
    )


@pytest.mark.parametrize(("size", "probe_count", "slack"), [(2, 1, "1/2"), (3, 1, "2/5"), (5, 2, "2/5")])
@pytest.mark.parametrize(("target", "rates"), [(0, ()), (0, ((PROBE_POINT, Fraction(1, 10)),)), ("1/2", ())])
def test_padding_closed_form_matches_enumeration(size, probe_count, slack, target, rates):
    value = build_padding_valuation(size, probe_count, slack, 6, target, rates).evaluate
    for quantity in LOSSES:
        assert value(build_loss(quantity, algorithm_7)) == value(build_loss(quantity, algorithm_7, draws))


def test_probe_count_above_slack_has_no_closed_form():
    with pytest.raises(UndecidedError, match="no closed form"):
        build_padding_valuation(5, 3, "2/5", 20).evaluate(build_loss(excess_mistakes, algorithm_7))


def test_padding_closed_form_is_undecided_for_nonconforming_learner(monkeypatch):
    update = NoisyBatches.update
    monkeypatch.setattr(NoisyBatches, "update", lambda self, x, y: x > 0 and update(self, x, y))
    with pytest.raises(UndecidedError, match="does not match the closed form"):
        build_padding_valuation(5, 2, "2/5", 20).evaluate(build_loss(excess_mistakes, algorithm_7))


def test_padding_definition_matches_named_adversary():
    histories = [((PROBE_POINT, t % 2),) * t for t in range(9)]
    assert_matches_definition(
        padding(M, k), hints={"M": [1, 3, 4], "k": lambda M: range(M + 1), "H": histories}, at=[H]
    )


def build_cell_valuation(horizon, points):
    game = {
        T: horizon,
        eta: RATE,
        a_star: Fraction(1, 3),
        noise: Table((), RATE),
        peeker: create_named_adversary("nature"),
    }
    return Valuation(game | {D: Uniform(), draws: points})


def test_one_point_per_cell_matches_finer_grid():
    finer = Weighted([Fraction(2 * i + 1, 24) for i in range(12)], [Fraction(1, 12)] * 12)
    value, learner = build_cell_valuation(2, finer).evaluate, fresh_cell_majority(D, T, eta)
    for quantity in LOSSES:
        assert value(build_loss(quantity, learner)) == value(build_loss(quantity, learner, draws))
    assert value(build_loss(noisy_abstentions, learner)) == Fraction(1, 4)


class FreshCellAdversary:
    """An adversary that accepts a draw in a visited cell.

    For any other draw, the adversary injects a point that `learner` mispredicts.
    """

    def __init__(self, learner, target):
        self.learner, self.target = learner, target

    def move(self, view):
        if self.learner.predict(view.draw) is None:
            return None
        for step in (1, -1):
            x = self.target + Fraction(step, 2 * self.learner.cell_count)
            while (answer := self.learner.predict(x)) is None:
                x += Fraction(step, self.learner.cell_count)
            if answer != (x <= self.target):
                return x
        return None


def test_both_bounds_hold_at_nonvacuous_horizon():
    horizon, rate, target = 200, Fraction(1, 10), Fraction(1, 2)
    departures, abstentions = [], []
    for seed in range(30):
        learner = FreshCellMajority(Thresholds(), horizon, eta=rate)
        game = play_adversarial_game(
            learner,
            FreshCellAdversary(learner, target),
            Thresholds(),
            horizon,
            rng=Random(seed),
            distribution=Uniform(),
            target=target,
            noise=ConstantNoise(rate),
            model=AdversaryModel.PEEKING,
        )
        predicted_rounds = zip(game.predictions, game.rounds, strict=True)
        departures.append(
            sum(prediction == (game_round.x > target) for prediction, game_round in predicted_rounds)
        )
        abstentions.append(game.abstentions)
    bound = Valuation({T: horizon, eta: rate}).evaluate(MAX_DEPARTURES)
    assert bound / 10 < Fraction(sum(departures), 30) < bound < horizon // 2
    assert fmean(abstentions) < 1 / 2 + 3 * stdev(abstentions) / 30**0.5
