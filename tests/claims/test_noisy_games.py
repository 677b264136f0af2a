"""Tests of the closed forms for Algorithm 6 against enumerated and simulated games of the real learner."""

from fractions import Fraction
from functools import partial
from itertools import combinations, product
from math import comb
from random import Random
from statistics import fmean, stdev

import pytest

from demur.claims.thesis import lemma_3_9, lemma_3_10, theorem_3_6
from demur.learners.classes import Thresholds
from demur.learners.distributions import Uniform, Weighted
from demur.learners.game import play_adversarial_game
from demur.learners.noise import ConstantNoise
from demur.learners.noisy.version_space import FastSurvivors
from demur.properties.adversaries.batches import PROBE_POINT
from demur.properties.guarantees import noisy_loss
from demur.properties.guarantees.noisy_thirds import unrounded
from demur.properties.solver.noisy import closed_forms, straddling
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.properties.solver.noisy.conformance import create_setting
from demur.symbolic import kernel
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.syntax.sorts import INT
from demur.symbolic.syntax.terms import all_of, variable
from demur.symbolic.theories.learning import T
from demur.symbolic.theories.noise.fixed_adversary import FIXED
from demur.symbolic.theories.noise.game import Game, eta, n, standard
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    after,
    algorithm_6,
    fills,
    make_noisy_thirds,
    updates,
)
from demur.symbolic.theories.noise.update_failures import (
    a_star,
    adversary,
    build_distant_survivor_event,
    build_expected_count,
    i,
    noise,
    peeker,
    removes_target,
    stalls,
)
from demur.symbolic.theories.noise.version_space import D, Delta, threshold, x

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
draws = variable("draws", D.sort)
"""The distribution of the draws in enumerated games. The learner is still given the uniform one."""
ONE_POINT = Weighted([HALF], [1])
REGIONS = Weighted([Fraction(1, 6), Fraction(2, 5), Fraction(3, 5)], ["2/3", "1/6", "1/6"])


def build_valuation(
    target, player, size, slack, rate, horizon, draw_distribution=ONE_POINT, noiseless_points=()
):
    rates = Table(tuple((point, Fraction(0)) for point in noiseless_points), Fraction(rate))
    named_values = {
        a_star: target,
        adversary: player,
        M: size,
        Delta: Fraction(slack),
        T: horizon,
        noise: rates,
    }
    return Valuation(
        named_values | {D: Uniform(), draws: draw_distribution, i: 1, noisy_loss.distance: Fraction(size, 2)}
    )


def build_loss(quantity, distribution):
    return quantity(algorithm_6, threshold(a_star), distribution, noise, standard(adversary), T)


def build_update_quantity(quantity, *extra_arguments):
    return quantity(a_star, D, noise, standard(adversary), M, Delta, i, T, *extra_arguments)


def build_enumerated_probability(event):
    if set(fills.arguments) <= set(event.arguments):  # Detect a full batch by the real update count.
        event = all_of(updates(after) > updates(H), *event.arguments[len(fills.arguments) :])
    return build_expected_count(Game(threshold(a_star), draws, noise, standard(adversary)), i, i, event)


INJECTING = [
    (Fraction(0), create_named_adversary("bisected-batch", batch=size), size) for size in (1, 3, 4)
] + [
    (HALF, create_named_adversary("two-points", batch=size, left=left), size)
    for size, left in ((2, 0), (4, 2), (5, 2))
]


@pytest.mark.parametrize(("target", "player", "size"), INJECTING)
@pytest.mark.parametrize("slack", ["0", "1/4", "2/5"])
def test_injected_batch_closed_form_matches_enumeration(target, player, size, slack):
    for horizon, noiseless_points in ((size - 1, ()), (size + 2, ()), (size + 1, [PROBE_POINT])):
        value = build_valuation(
            target, player, size, slack, "3/10", horizon, noiseless_points=noiseless_points
        ).evaluate
        for quantity in (noisy_loss.excess_mistakes, noisy_loss.noisy_abstentions):
            assert value(build_loss(quantity, D)) == value(build_loss(quantity, draws))
        assert value(build_update_quantity(noisy_loss.removal_chance)) == value(
            build_enumerated_probability(removes_target)
        )


@pytest.mark.parametrize("slack", ["0", "1/4", "1/2"])
def test_two_point_survival_closed_form_matches_enumeration(monkeypatch, slack):
    monkeypatch.setattr(quantifiers, "_list_values", lambda sort, model: [Fraction(k, 10) for k in range(11)])
    value = build_valuation(
        HALF, create_named_adversary("two-points", batch=5, left=2), 5, slack, "1/5", 5
    ).evaluate
    assert (
        0
        < value(build_update_quantity(noisy_loss.survival_chance, noisy_loss.distance))
        == value(build_enumerated_probability(build_distant_survivor_event(noisy_loss.distance)))
    )
    assert value(build_update_quantity(noisy_loss.stall_chance)) == value(
        build_enumerated_probability(stalls)
    )


@pytest.mark.parametrize(("size", "horizon"), [(2, 1), (2, 4), (4, 5)])
def test_even_batch_series_matches_enumeration(size, horizon):
    value = build_valuation(
        HALF, create_named_adversary("even-batches", batch=size), size, HALF, 0, horizon, REGIONS
    ).evaluate
    assert value(build_loss(noisy_loss.noisy_abstentions, D)) == value(
        build_loss(noisy_loss.noisy_abstentions, draws)
    )


@pytest.mark.parametrize(("size", "slack"), [(1, 0), (2, 1), (5, 1), (6, 0), (6, 2), (7, 3)])
def test_reflection_count_matches_enumerated_stall_probability(size, slack):
    rate, probability = Fraction(1, 5), 0
    for left, flips in product(range(size + 1), product((0, 1), repeat=size)):
        points = [HALF + Fraction(2 * (k - left) + 1, 12 * size) for k in range(size)]
        learner = make_noisy_thirds(Uniform(), size, Fraction(slack, size))
        for point, flip in zip(points, flips, strict=True):
            learner.update(point, int(point <= HALF) ^ flip)
        if 3 * learner.rho > 2:
            probability += (
                Fraction(comb(size, left), 2**size) * rate ** sum(flips) * (1 - rate) ** flips.count(0)
            )
    assert closed_forms.compute_both_ends_probability(size, slack, rate) == probability


@pytest.mark.parametrize("count", [0, 3])
def test_opening_enclosure_matches_simulation(count):
    size, horizon, player, rng = 6, 24, create_named_adversary("opening", point=THIRD, count=count), Random(0)
    enclosure = build_valuation(THIRD, player, size, HALF, 0, horizon).evaluate(
        build_loss(noisy_loss.noisy_abstentions, D)
    )
    play_game = partial(
        play_adversarial_game, concepts=Thresholds(), horizon=horizon, distribution=Uniform(), target=THIRD
    )
    runs = [
        play_game(make_noisy_thirds(Uniform(), size, HALF), player.create_adversary(), rng=rng).abstentions
        for _ in range(1500)
    ]
    error = 4 * stdev(runs) / len(runs) ** 0.5 + float(enclosure.ball.rad())
    assert abs(fmean(runs) - float(enclosure)) < error < 1


def test_enclosure_flip_counts_split_the_version_space():
    size, slack, player = 12, 2, create_named_adversary("straddle", batch=12)
    build = partial(make_noisy_thirds, Uniform(), size, Fraction(slack, size))
    first_batch = create_setting(build, HALF, Table((), Fraction(2, 5)), player, size)
    halves = [
        flips for k in straddling.get_splitting_flip_counts(6, slack) for flips in combinations(range(6), k)
    ]
    assert len(halves) == 20
    for left, right in product(halves, repeat=2):
        learner, _ = first_batch.play_rounds(size, [*left, *(6 + k for k in right)])
        assert straddling.is_split_version_space(learner.survivors.get_state_key())
        assert abs(sum(learner.middle_third) - 1) < Fraction(1, 10**5)
    assert not straddling.is_split_version_space(
        first_batch.play_rounds(size, [])[0].survivors.get_state_key()
    )


def test_straddle_enclosure_matches_simulation():
    size, slack, rate, horizon = 600, Fraction(1, 6), Fraction(9, 20), 6600
    player, rng = create_named_adversary("straddle", batch=size), Random(0)
    enclosure = build_valuation(HALF, player, size, slack, rate, horizon).evaluate(
        build_loss(noisy_loss.noisy_abstentions, D)
    )
    options = {"distribution": Uniform(), "target": HALF, "noise": ConstantNoise(rate), "rng": rng}
    runs = [
        play_adversarial_game(
            make_noisy_thirds(Uniform(), size, slack),
            player.create_adversary(),
            Thresholds(),
            horizon,
            **options,
        )
        for _ in range(8)
    ]
    assert 1990 < enclosure < 2010
    assert abs(fmean(run.abstentions for run in runs) - 2000) < 50  # 4 standard errors


def test_middle_third_is_empty_under_peeking_adversary():
    valuation = build_valuation(HALF, create_named_adversary("outer-thirds"), 2, "1/4", "1/5", 3, REGIONS)
    peeking = Valuation({**valuation.values, peeker: create_named_adversary("outer-thirds")}).evaluate
    closed_form, enumerated = (
        noisy_loss.noisy_abstentions(algorithm_6, threshold(a_star), distribution, noise, peeker, T)
        for distribution in (D, draws)
    )
    assert peeking(closed_form) == peeking(enumerated) == 2
    assert (
        valuation.decide_condition(build_loss(noisy_loss.noisy_abstentions, D) > 0) is None
    )  # `outer-thirds` needs the draw, so it has no value as a standard adversary.


def test_named_adversaries_and_constant_noise_match_definitions():
    k = variable("k", INT)
    for count, rounds in product(range(3), repeat=2):
        values = {H: ((HALF, 1),) * rounds, x: THIRD, k: count, eta: Fraction(1, 5)}
        value = Valuation(values).evaluate
        for use in (noisy_loss.nature, noisy_loss.opening(x, k)):
            assert value(use(H)) == value(unfold_call(use)(H))
            assert value(standard(use)(H, x)) == value(unfold_call(standard(use))(H, x))
        assert value(noisy_loss.constant(eta)(x)) == value(unfold_call(noisy_loss.constant(eta))(x))


def test_binomial_waiting_time_matches_enumeration():
    valuation = build_valuation(HALF, create_named_adversary("nature"), 3, 0, "1/5", 4, REGIONS)
    value = Valuation({**valuation.values, H: ((HALF, 1),), n: 4, x: HALF}).evaluate
    for use in (
        noisy_loss.waiting_chance(a_star, D, noise, M, Delta, H, n),
        build_update_quantity(noisy_loss.batch_abstentions),
    ):
        gain, final, target, _, *rest = (defining := unfold_call(use)).arguments
        if use.value is noisy_loss.batch_abstentions:
            gain = Game(target, D, noise, rest[1]).build_gain(
                noisy_loss.build_window_indicator(i, i, noisy_loss.drawn)
            )
        assert 0 < value(use) == value(defining.value(gain, final, target, draws, *rest))


@pytest.mark.parametrize(
    ("player", "fixed"),
    [
        (create_named_adversary("bisected-batch", batch=3), False),
        (create_named_adversary("straddle", batch=6), False),
        (create_named_adversary("two-points", batch=3, left=1), True),
        (create_named_adversary("even-batches", batch=4), True),
        (create_named_adversary("opening", point=HALF, count=1), True),
        (create_named_adversary("nature"), True),
    ],
)
def test_adversary_is_fixed_only_if_independent_of_labels(player, fixed):
    moves = {player(tuple(zip((HALF, HALF), labels, strict=True))) for labels in product((0, 1), repeat=2)}
    assert build_valuation(HALF, player, 3, 0, 0, 3).evaluate(FIXED) == fixed == (len(moves) == 1)


def test_closed_form_is_undecided_for_nonconforming_learner(monkeypatch):
    prune = FastSurvivors.prune_thresholds
    monkeypatch.setattr(
        FastSurvivors,
        "prune_thresholds",
        lambda self, batch, slack: prune(self, batch, slack - Fraction(1, 99)),
    )
    valuation = build_valuation(HALF, create_named_adversary("even-batches", batch=4), 4, HALF, 0, 60)
    assert valuation.decide_condition(build_loss(noisy_loss.noisy_abstentions, D) > 0) is None


def test_closed_forms_match_independently_computed_values():
    bisected = build_valuation(
        Fraction(0), create_named_adversary("bisected-batch", batch=922), 922, "1/5", "3/10", 10**4
    )
    assert round(float(bisected.evaluate(build_loss(noisy_loss.excess_mistakes, D))), 1) == 3354.6
    assert round(float(closed_forms.compute_both_ends_probability(231, 92, Fraction(1, 10))), 3) == 0.163


@pytest.mark.parametrize("printed", [theorem_3_6.few_mistakes, theorem_3_6.few_abstentions])
def test_repair_proof_does_not_prove_printed_theorem_3_6(printed):
    """Check that the steps that prove `printed.repair` do not prove `printed`."""

    def solve_obligation(claim):
        step = kernel.prove("bound", claim.statement.formula, theorem_3_6.repaired_adaptive.proof.uses)
        return z3_backend.check_satisfiability(kernel.build_obligation(step), z3_backend.ATTEMPTS[:1])

    assert solve_obligation(printed.repair) == "unsat"
    assert solve_obligation(printed) != "unsat"
    assert isinstance(
        kernel.certify_statement(printed.statement, theorem_3_6.repaired_adaptive.proof), kernel.Rejection
    )


@pytest.mark.parametrize(
    ("rule", "rate"),
    [(lemma_3_9.repaired, "3/10"), (lemma_3_10.shrink_repaired, "0"), (lemma_3_10.shrink_repaired, "3/10")],
)
def test_printed_parameters_violate_tail_bound_premise(rule, rate):
    values = {T: 10**4, eta: Fraction(rate), Delta: HALF - Fraction(rate)}
    values[M] = int(float(Valuation(values).evaluate(unrounded))) + 1
    assert Valuation(values).decide_condition(rule.statement.premises[-1]) is False
