"""Tests of the bounds that `derive` builds, and of expectation bounds for a user's learner."""

import math
from fractions import Fraction

import pytest

from demur.claims.claim import claim
from demur.claims.engine.check import check
from demur.claims.engine.derive import derive
from demur.claims.engine.python_terms import the_class, the_learner
from demur.claims.thesis import lemma_2_30, lemma_2_31, lemma_2_33, theorem_2_21
from demur.internal.errors import InputError, UserCodeError
from demur.learners.classes import Thresholds, Tree
from demur.learners.distributions import create_uniform_distribution
from demur.learners.realizable.leave_one_out import LeaveOneOut
from demur.properties.adversaries.policy import Move, Policy, State
from demur.properties.guarantees import solver_evaluation
from demur.properties.guarantees.expected_loss import abstention_bound
from demur.properties.guarantees.leave_one_out import TREE_LIKE, build_potential
from demur.properties.solver.finite_game import iter_finite_games
from demur.properties.solver.policy_evaluation import expected_loss
from demur.properties.solver.symmetry import find_interchangeable_leaves
from demur.symbolic.evaluation.values import Concept, Predictor
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.terms import ceil, function, indicator
from demur.symbolic.tactics import by
from demur.symbolic.theories.abstentions import seen_is_forced
from demur.symbolic.theories.algorithms.leave_one_out import algorithm_3
from demur.symbolic.theories.game import adversary
from demur.symbolic.theories.learning import F, H, S, alpha, fits, labelled, target, x
from demur.symbolic.theories.sums import harmonic
from demur.symbolic.theories.trees import tree_like_vc

LINE = the_class("thresholds")


class OptimisticLearner:
    """A learner that predicts 1 in the disagreement region until it receives a negative example.

    After the first negative example, the learner abstains in the disagreement region.
    """

    def __init__(self):
        self.low, self.high = 0, 2

    def predict(self, x):
        return 1 if x <= self.low or self.high == 2 else 0 if x >= self.high else None

    def update(self, x, y):
        self.low, self.high = (max(self.low, x), self.high) if y else (self.low, min(self.high, x))


class HiddenStateLearner(OptimisticLearner):
    def state(self):
        return 0


def build_no_negative_indicator(history):
    return indicator(fits(function(x, True), history))


def check_claims(claims, fixture_directory, trials=30):
    check_results = check(*claims, fixtures=fixture_directory, workers=1, trials=trials)
    return {result.id.split("/")[-1]: result for result in check_results}


def test_assumed_lemmas_derive_conditional_bounds(tmp_path):
    claims = derive(
        "bold",
        LINE,
        the_learner(OptimisticLearner, LINE),
        potential=build_no_negative_indicator,
        rise=0,
        attackable=2,
    )
    assert {derived_claim.file for derived_claim in claims} == {__file__}
    results = check_claims(claims, tmp_path)
    assert {name for name in results if results[name].verdict == "conditional"} == {"mistakes", "abstentions"}
    assert all(result.as_expected for result in results.values())


def test_false_lemmas_and_their_derived_bounds_are_refuted(tmp_path):
    learner = the_learner(OptimisticLearner, LINE)
    claims = derive(
        "bold",
        LINE,
        learner,
        potential=build_no_negative_indicator,
        drop=2,
        rise=0,
        attackable=Fraction(1, 2),
    )
    results = check_claims(claims, tmp_path, trials=100)
    refuted = {name for name in results if results[name].verdict == "refuted"}
    assert refuted == {"potential", "mistakes", "attackable", "abstentions"}


def test_proved_lemmas_derive_proved_bounds(tmp_path):
    proofs = {
        "potential": by(lemma_2_30.lemma_2_30.fact, tree_like_vc),
        "nonnegative": lemma_2_31.gamma_range,
        "attackable": lemma_2_33.repaired,
        "repeats": by(lemma_2_30.forced.fact.of(H=labelled(target, S), y=target(x)), seen_is_forced),
    }
    bounds = {"potential": build_potential, "drop": alpha, "attackable": ceil(alpha) + 1}
    claims = derive("again", F, algorithm_3, given=TREE_LIKE, proofs=proofs, **bounds)
    assert [result.verdict for result in check_claims(claims, tmp_path, trials=8).values()] == ["proved"] * 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to derive"),
        ({"potential": length(H)}, "function of the history"),
        ({"potential": length, "drop": 0}, "positive"),
        ({"attackable": length(S)}, "range over S"),
        ({"attackable": 2, "proofs": {"atackable": by()}}, "attackable"),
        ({"attackable": 2, "hints": {"t": [1]}}, "unknown variable"),
    ],
)
def test_invalid_arguments_raise_input_error(arguments, message):
    with pytest.raises(InputError, match=message):
        derive("mine", LINE, the_learner(OptimisticLearner, LINE), **arguments)


@pytest.mark.parametrize("learner", [OptimisticLearner, HiddenStateLearner])
def test_a_false_expectation_is_refuted_with_its_adversary(learner, tmp_path):
    bound = abstention_bound(LINE, lambda T: harmonic(T) / 2).where(L=the_learner(learner, LINE))
    [result] = check_claims([claim("mine", bound)], tmp_path, trials=100).values()
    assert result.verdict == "refuted"
    values = result.witness.values
    game = {
        "concepts": "thresholds",
        "learner": OptimisticLearner,
        "horizon": values["T"],
        "target": values["target"],
    }
    loss = expected_loss(None, "abstentions", distribution=values["D"], strategy=values["adversary"], **game)
    assert loss.exact > sum(Fraction(1, 2 * i) for i in range(1, values["T"] + 1))


def test_incomplete_state_is_detected_in_long_game():
    target = Concept(Thresholds(), Fraction(0))
    scenario = solver_evaluation.build_solver_scenario(
        Predictor(HiddenStateLearner),
        target,
        theorem_2_21.build_grid_distribution(4),
        20,
        adversary_variable=adversary,
    )
    with pytest.raises(UserCodeError, match="hides"):
        solver_evaluation.compute_optimal_policy(scenario, "abstentions")


@pytest.mark.parametrize(("reference", "expected_count"), [(None, 4), (lambda x: int(x == 3), 0)])
def test_leaves_are_interchangeable_only_under_the_reference_zero(reference, expected_count):
    star = Tree((-1,) * 4)
    predictor = Predictor(lambda: LeaveOneOut(star, 2, reference))
    scenario = solver_evaluation.build_solver_scenario(
        predictor, Concept(star, None), create_uniform_distribution(star), 4, adversary_variable=adversary
    )
    [finite_game] = iter_finite_games(scenario, "total", star.domain)
    nature = Policy(star.domain, (State((Move(1),), (0,) * 4),))
    assert len(find_interchangeable_leaves(scenario, finite_game, nature)) == expected_count


@pytest.mark.parametrize(
    ("learner", "horizons", "bound"),
    [
        ("disagreement", range(2, 4), lambda T: 2 * math.log(T)),
        ("leave-one-out", range(2, 8), lambda T: math.sqrt(T * math.log(T))),
    ],
)
def test_the_printed_bounds_fail_at_each_short_horizon(learner, horizons, bound):
    nature = {"points": [Fraction(i, 100) for i in range(1, 101)], "weights": ["1/100"] * 100}
    for T in horizons:
        game = {"concepts": "thresholds", "learner": learner, "horizon": T, "target": "1/2"}
        assert expected_loss(None, "abstentions", fast=True, distribution=nature, **game).low > bound(T)
