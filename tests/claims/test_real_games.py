"""Tests that the refutation of an expectation bound runs the learner, and reports its game statistics."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate
from random import Random

import pytest

import demur
from demur.claims.claim import claim
from demur.claims.engine import validation
from demur.claims.engine.discovery import get_claim
from demur.claims.engine.explain import build_explanation
from demur.claims.thesis.noisy_setting import AS_PRINTED, build_hints
from demur.learners.distributions import Uniform
from demur.learners.noisy.batches import NoisyBatches, NoisyThirds
from demur.learners.noisy.version_space import FastSurvivors
from demur.learners.realizable.disagreement import Disagreement
from demur.properties import trust
from demur.properties.guarantees import noisy_loss
from demur.properties.guarantees.noisy_thirds import GAME, HALF
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.properties.solver.noisy.confidence import compute_interval
from demur.properties.solver.noisy.estimation import GameSample, use_estimator
from demur.properties.solver.noisy.experiments import LossExperiment, create_game
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.theories.learning import T
from demur.symbolic.theories.noise.game import eta, n
from demur.symbolic.theories.noise.noisy_batches import algorithm_7
from demur.symbolic.theories.noise.noisy_thirds import H, M, algorithm_6, make_noisy_thirds
from demur.symbolic.theories.noise.update_failures import a_star, adversary, i, noise
from demur.symbolic.theories.noise.version_space import D, Delta, threshold
from demur.text.explanation import format_explanation
from demur.text.verdicts import encode_result

ZERO, ONE = Fraction(0), Fraction(1)
ERROR_PROBABILITY = Fraction(1, 10**9)
MISTAKES, ALGORITHM_7 = "thesis/theorem-3.6/mistakes", "thesis/algorithm-7/sublinear-mistakes"


@pytest.fixture
def check_claim(tmp_path):
    def run_check(selected):
        selected = get_claim(selected)
        [result] = demur.check(replace(selected, repair=None), fixtures=tmp_path, workers=1)
        return result

    return run_check


@pytest.fixture
def short_pilot(monkeypatch):
    monkeypatch.setattr(validation, "_PILOT_ROUNDS", 10_000)


def mutate_predictions(monkeypatch, learner_class, round_count, predict):
    """Replace the predictions of `learner_class` by `predict` after `round_count` updates."""
    original_predict, original_update = learner_class.predict, learner_class.update

    def count_update(self, x, y):
        self.age = getattr(self, "age", 0) + 1
        original_update(self, x, y)

    def predict_with_mutation(self, x):
        return predict(x) if getattr(self, "age", 0) >= round_count else original_predict(self, x)

    monkeypatch.setattr(learner_class, "update", count_update)
    monkeypatch.setattr(learner_class, "predict", predict_with_mutation)


def predict_abstention(x):
    return None


def create_threshold_predictor(target):
    return lambda x: int(x <= target)


def test_interval_matches_markov_bound_for_constant_sample():
    low, high = compute_interval({Fraction(1, 2): 100}, ZERO, ONE, ERROR_PROBABILITY)
    # A distribution with mass 1e-9^(1/100) = 0.813 on 1/2 and the rest on 0 gives this sample too often.
    assert 0.39 < low < 0.5 * 1e-9**0.01
    assert high == 1 - low


@pytest.mark.parametrize("success_rate", [0.02, 0.5, 0.9])
def test_interval_covers_mean_at_every_sample_size(success_rate):
    rng, miss_count = Random(0), 0
    for _ in range(40):
        totals = list(accumulate(rng.random() < success_rate for _ in range(256)))
        samples = (+Counter({ONE: totals[k - 1], ZERO: k - totals[k - 1]}) for k in (1, 4, 16, 64, 256))
        intervals = [compute_interval(sample, ZERO, ONE, Fraction(1, 10)) for sample in samples]
        miss_count += any(not low <= success_rate <= high for low, high in intervals)
        assert intervals[-1][1] - intervals[-1][0] < 0.3
    assert miss_count <= 4


def test_interval_rejects_value_outside_range():
    with pytest.raises(ValueError, match="outside"):
        compute_interval({Fraction(2): 1}, ZERO, ONE, ERROR_PROBABILITY)


def create_loss(quantity, learner=algorithm_6):
    return quantity(learner, threshold(a_star), *AS_PRINTED[1:], T)


TWO_POINTS = create_named_adversary("two-points", batch=5, left=2)
UPDATE = (*AS_PRINTED, M, Delta, i, T)


@pytest.mark.parametrize(
    ("quantity", "player", "target"),
    [
        (create_loss(noisy_loss.excess_mistakes), create_named_adversary("bisected-batch", batch=5), ZERO),
        (
            create_loss(noisy_loss.expected_departures),
            create_named_adversary("bisected-batch", batch=5),
            ZERO,
        ),
        (
            create_loss(noisy_loss.excess_mistakes, algorithm_7),
            create_named_adversary("padded-batches", batch=5, lures=1),
            ZERO,
        ),
        (noisy_loss.removal_chance(*UPDATE), TWO_POINTS, HALF),
        (noisy_loss.survival_chance(*UPDATE, Fraction(5, 2)), TWO_POINTS, HALF),
        (noisy_loss.stall_chance(*UPDATE), create_named_adversary("nature"), HALF),
        (noisy_loss.batch_abstentions(*UPDATE), create_named_adversary("nature"), HALF),
        (noisy_loss.waiting_chance(a_star, D, noise, M, Delta, H, n), create_named_adversary("nature"), HALF),
    ],
    ids=lambda value: value.value.name if hasattr(value, "op") else "",
)
def test_real_games_agree_with_closed_form(quantity, player, target):
    rate = Fraction(3, 10)
    values = {a_star: target, D: Uniform(), eta: rate, noise: Table((), rate), adversary: player}
    values |= {M: 5, Delta: Fraction(1, 5), i: 1, T: 16, H: ((HALF, 1),), n: 12}
    values |= {variable: Fraction(1, 16) for variable in quantity.free if variable.value == "alpha"}

    def estimate_mean(experiment):
        sample = GameSample(experiment, ERROR_PROBABILITY)
        sample.play_games(1000)
        assert sample.estimate.low <= expected <= sample.estimate.high
        return sample.estimate.mean

    expected = Valuation(values).evaluate(quantity)
    with use_estimator(estimate_mean):
        mean = Valuation(values).evaluate(quantity)
    assert expected != 0
    assert float(mean) == pytest.approx(float(expected), abs=0.05 if 0 < expected < 1 else 0.4)


def test_experiment_key_distinguishes_learner_parameters():
    def create_key(slack, rate):
        build_learner = partial(make_noisy_thirds, Uniform(), 5, slack)
        game = create_game(
            build_learner, HALF, Uniform(), Table((), rate), create_named_adversary("nature"), 9
        )
        return LossExperiment("abstentions", game).key

    assert create_key(HALF, 0) == create_key(HALF, ZERO) != create_key(ONE, 0)


def test_refutation_reports_its_statistical_test(check_claim):
    result = check_claim("thesis/lemma-3.9/fixed")
    assert encode_result(result)["trusts"] == (trust.STATISTICAL_TEST,)
    output = "\n".join(format_explanation(build_explanation(result, {}, {})))
    assert trust.STATISTICAL_TEST in output
    assert "real games of 100 rounds, confidence interval" in output
    assert trust.CLOSED_FORM not in output


def test_deterministic_game_is_evaluated_exactly(check_claim):
    result = check_claim(ALGORITHM_7)
    [estimate] = result.estimates.values()
    assert (result.verdict, result.trusts) == ("refuted", (trust.EXACT_EVALUATION,))
    assert (estimate.game_count, estimate.low, estimate.high) == (1, 9954, 9954)  # 126 batches of 79 probes


def test_exact_solver_is_listed_in_assumptions(check_claim):
    assert check_claim("thesis/theorem-2.21/peeking").trusts == (trust.EXACT_EVALUATION, trust.EXACT_SOLVER)


@pytest.mark.usefixtures("short_pilot")
@pytest.mark.parametrize(
    ("claim_id", "learner_class", "round_count", "predict"),
    [
        (MISTAKES, NoisyThirds, 629, predict_abstention),
        (MISTAKES, NoisyThirds, 630, predict_abstention),
        (MISTAKES, NoisyThirds, 1000, predict_abstention),
        (MISTAKES, NoisyThirds, 0, create_threshold_predictor(0)),
        ("thesis/theorem-3.6", NoisyThirds, 900, create_threshold_predictor(0)),
        ("thesis/remark-3.12", NoisyThirds, 900, predict_abstention),
        ("thesis/theorem-3.6/abstentions", NoisyThirds, 3000, create_threshold_predictor(HALF)),
        ("thesis/theorem-3.6/peeking", NoisyThirds, 6000, create_threshold_predictor(HALF)),
        ("thesis/equation-3.2", NoisyThirds, 300, create_threshold_predictor(Fraction(1, 3))),
        (ALGORITHM_7, NoisyBatches, 160, predict_abstention),
        (ALGORITHM_7, NoisyBatches, 10_000, create_threshold_predictor(0)),
    ],
)
def test_mutant_within_bound_is_not_refuted(
    check_claim, monkeypatch, claim_id, learner_class, round_count, predict
):
    mutate_predictions(monkeypatch, learner_class, round_count, predict)
    result = check_claim(claim_id)
    assert result.verdict in ("unknown", "tested")
    assert not result.as_expected
    assert "would need" not in result.reason


def test_late_mutation_changes_displayed_value(monkeypatch, tmp_path):
    mutate_predictions(monkeypatch, NoisyBatches, 100 * 159, create_threshold_predictor(0))
    explanation = demur.show(replace(get_claim(ALGORITHM_7), repair=None), fixtures=tmp_path, workers=1)
    assert explanation.result.verdict == "refuted"
    assert explanation.trace.quantities[0][1] == 100 * 79


@pytest.mark.usefixtures("short_pilot")
@pytest.mark.parametrize("claim_id", ["thesis/lemma-3.9", "thesis/lemma-3.9/fixed"])
def test_learner_without_pruning_does_not_remove_target(check_claim, monkeypatch, claim_id):
    monkeypatch.setattr(FastSurvivors, "prune_thresholds", lambda self, batch, slack: None)
    assert check_claim(claim_id).verdict != "refuted"


@pytest.mark.usefixtures("short_pilot")
@pytest.mark.parametrize("claim_id", ["thesis/lemma-3.10", "thesis/lemma-3.10/shrink"])
def test_learner_without_slack_removes_distant_thresholds(check_claim, monkeypatch, claim_id):
    prune = FastSurvivors.prune_thresholds
    monkeypatch.setattr(
        FastSurvivors, "prune_thresholds", lambda self, batch, slack: prune(self, batch, ZERO)
    )
    assert check_claim(claim_id).verdict != "refuted"


def test_exact_solver_detects_late_mutation_hidden_from_state(check_claim, monkeypatch):
    mutate_predictions(monkeypatch, Disagreement, 150, predict_abstention)
    with pytest.raises(RuntimeError, match="equal state"):
        check_claim("thesis/theorem-2.21/peeking")


def create_abstention_claim(bound, horizon):
    hints = build_hints(
        HALF,
        T=[horizon],
        eta=[ZERO],
        M=[4],
        Delta=[HALF],
        adversary=[create_named_adversary("even-batches", batch=4)],
    )
    return claim(
        "mine/abstentions", given=GAME, then=create_loss(noisy_loss.noisy_abstentions) <= bound, hints=hints
    )


@pytest.mark.usefixtures("short_pilot")
def test_violation_too_small_to_test_is_unknown(check_claim, monkeypatch):
    monkeypatch.setattr(validation, "MAX_ROUNDS", 50_000)
    result = check_claim(create_abstention_claim(820, 1000))
    assert (result.verdict, result.as_expected) == ("unknown", False)
    assert "would need over 50,000 rounds" in result.reason


def test_passing_search_lists_its_closed_form(check_claim):
    result = check_claim(create_abstention_claim(95, 100))
    assert result.verdict in ("bounded", "tested")
    assert result.trusts == (trust.CLOSED_FORM,)
