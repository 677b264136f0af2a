import random
from fractions import Fraction

import pytest

from demur import InputError, expected_loss, solve, with_adversary
from demur.claims.thesis.theorem_2_29_peeking import build_outer_band_scenario
from demur.counterexamples.scenario import load_scenario
from demur.properties.adversaries.simulation import play_scenario

GRID = [Fraction(i, 4) for i in range(1, 5)]
LINE = load_scenario(
    concepts="thresholds",
    learner="disagreement",
    distribution={"points": GRID, "weights": ["1/4"] * 4},
    target=0,
    horizon=5,
)


def test_without_injections_the_learner_abstains_on_each_new_minimum():
    probabilities = (Fraction(1, 4) * Fraction(4 - i, 4) ** t for i in range(1, 5) for t in range(5))
    assert expected_loss(LINE, "abstentions").exact == sum(probabilities)


class DescendingAdversary:
    """An adversary that injects 0 unless the draw is the largest point in the disagreement region."""

    def move(self, view):
        edge = min((x for x, _ in view.history if x), default=Fraction(5, 4))
        return None if view.draw == edge - Fraction(1, 4) else 0


def test_finite_memory_policy_matches_history_enumeration():
    peeking = load_scenario(LINE, adversary="peeking")
    tabulated = with_adversary(
        peeking,
        start=Fraction(1),
        inject=lambda edge: 0,
        lets_through=lambda edge, draw: draw == edge,
        then=lambda edge, x, y: edge - Fraction(1, 4) if x else edge,
    )
    # Each round has an abstention with probability 1/4, up to a maximum of four abstentions.
    value = Fraction(5, 4) - Fraction(1, 4) ** 5
    assert (
        expected_loss(tabulated).exact == expected_loss(peeking, strategy=DescendingAdversary).exact == value
    )
    for call in (expected_loss, play_scenario):
        with pytest.raises(InputError, match="peeking"):
            call(load_scenario(tabulated, adversary="standard"))


def test_abstention_on_an_injected_point_has_zero_loss():
    always = with_adversary(LINE, start=0, inject=lambda memory: Fraction(1, 8), then=lambda memory, x, y: 0)
    assert expected_loss(always).exact == 0


def test_a_policy_can_be_evaluated_against_another_learner():
    star = {"parents": [-1] * 4, "distribution": "uniform", "target": 0, "horizon": 6}
    worst = solve(learner="leave-one-out", alpha=1, **star).scenario
    assert 0 < expected_loss(worst, alpha=3).exact < solve(worst, alpha=3).exact


@pytest.mark.parametrize("uses_global_random", [False, True])
def test_expected_loss_rejects_a_random_adversary(uses_global_random):
    class RandomInjector:
        def __init__(self, rng):
            self.rng = random if uses_global_random else rng

        def move(self, view):
            return self.rng.choice(GRID)

    with pytest.raises(InputError, match="random"):
        expected_loss(LINE, strategy=RandomInjector)


@pytest.mark.parametrize(
    ("state", "expected_message"),
    [
        ({"moves": [{"until": 5, "inject": 4}], "next": [0] * 4}, "index from 0 to 3"),
        ({"moves": [{"until": 5}], "next": [0, 0, 0, 1]}, "index from 0 to 0"),
        ({"moves": [{"until": 5}], "next": [0]}, "one for each"),
        ({"moves": [{"until": 5}, {"until": 2}], "next": [0] * 4}, "out of order"),
        ({"moves": [{"untill": 5}], "next": [0] * 4}, "until"),
        ({"moves": [], "next": [0] * 4}, "not empty"),
        ({"moves": [{"until": 5}], "next": [None] * 4}, "no plan"),
    ],
)
def test_invalid_policy_error_reports_the_cause(state, expected_message):
    scenario = load_scenario(LINE, strategy={"name": "policy", "points": GRID, "states": [state]})
    for call in (expected_loss, play_scenario):
        with pytest.raises(InputError, match=expected_message):
            call(scenario)


@pytest.mark.parametrize("learner", ["leave-one-out", "leave-one-out-two-sided", "subset-votes"])
@pytest.mark.parametrize("uneven", [False, True])
def test_leaf_symmetry_reduction_preserves_the_value(learner, uneven, monkeypatch):
    keys = {"distribution": [Fraction(w, 20) for w in (0, 1, 1, 2, 2, 1, 3, 3, 3, 4)]} if uneven else {}
    game = build_outer_band_scenario(2, 4, 4, 9, learner=learner, alpha=3, **keys)
    counted = expected_loss(game).exact
    monkeypatch.setattr(
        "demur.properties.solver.policy_evaluation.find_interchangeable_leaves", lambda *_: {}
    )
    assert counted == expected_loss(game).exact > 0


def test_fast_mode_evaluates_a_wide_caterpillar_tree():
    assert expected_loss(build_outer_band_scenario(9, 40, 11, 1000), "abstentions", fast=True).low > 83.2
