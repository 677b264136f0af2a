"""Evaluates a noisy game by a closed form against a named adversary, or else by enumerating its histories.

Closed forms are used only during the search. Inside `use_estimator`, simulated games replace them.
"""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import floor
from random import Random
from typing import Any

from demur.internal.rationals import parse_rational
from demur.learners.classes import Thresholds
from demur.learners.distributions import Distribution, Uniform, Weighted
from demur.learners.noisy.batches import NoisyBatches, NoisyThirds
from demur.learners.noisy.fresh_cell_majority import FreshCellMajority
from demur.learners.noisy.line_measure import get_line_measure
from demur.learners.types import Point, Sample
from demur.properties.adversaries.batches import HALF, MIDDLE_THIRD, PROBE_POINT
from demur.properties.solver.noisy import closed_forms
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.properties.solver.noisy.cells import build_cell_distribution
from demur.properties.solver.noisy.closed_forms import THIRD, compute_binomial_tail
from demur.properties.solver.noisy.conformance import (
    NoisySetting,
    create_setting,
    require_closed_form,
    require_conformance,
)
from demur.properties.solver.noisy.estimation import evaluate_quantity
from demur.properties.solver.noisy.experiments import (
    BatchAbstentionExperiment,
    LossExperiment,
    UpdateExperiment,
    WaitingExperiment,
    compute_round_loss,
    create_game,
    get_named_adversary,
    has_distant_survivor,
    is_surviving_threshold,
)
from demur.properties.solver.noisy.padding import compute_padded_loss
from demur.properties.solver.noisy.straddling import compute_straddle_abstentions
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.quantifiers import MAX_CASES
from demur.symbolic.evaluation.values import Concept, Predictor, check_sample
from demur.symbolic.reals import Real, UndecidedError, enclose_interval
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.noise.noisy_thirds import make_noisy_thirds

type Case = tuple[Fraction, list[Collection[int]]]
"""The probability of an outcome, and sample sets of flipped round indices that produce that outcome."""

MAX_HORIZON = 20_000
"""The maximum round count that a closed form plays or sums over. For `straddle` it limits the batch size."""
_SEEDS = range(4)


def _resolve_setting(
    build_learner: Any,
    target: Fraction,
    distribution: Distribution,
    noise: Any,
    adversary_value: Any,
    horizon: int,
) -> NoisySetting:
    adversary = get_named_adversary(adversary_value)
    require_closed_form(adversary is not None and distribution == Uniform())
    assert adversary is not None
    game = create_setting(build_learner, target, noise, adversary, horizon)
    require_closed_form((game.batch_size if adversary.name == "straddle" else horizon) <= MAX_HORIZON)
    return game


def _iter_first_batches(game: NoisySetting) -> Iterator[Case]:
    """Yield (probability, example lists of flipped indices) for each outcome of the first batch of `game`.

    The adversary must be `bisected-batch` or `two-points`, which inject that entire batch.
    """
    size = game.batch_size
    if game.adversary.name == "bisected-batch":
        # Bisection leaves some threshold without errors, so only the number of flips matters.
        require_closed_form(game.target < PROBE_POINT)
        removal_probability = compute_binomial_tail(game.slack + 1, size, game.rate)
        for probability, flips in (
            (1 - removal_probability, min(game.slack, size)),
            (removal_probability, game.slack + 1),
        ):
            if probability:
                yield probability, [Random(seed).sample(range(size), flips) for seed in (0, 1)]
        return
    require_closed_form(game.adversary.name == "two-points" and game.target == HALF)
    left = int(dict(game.adversary.parameters)["left"])
    for probability, counts in closed_forms.compute_two_point_outcomes(
        left, size - left, game.slack, game.rate
    ):
        yield probability, [[*range(i), *range(left, left + j)] for i, j in counts]


def _iter_first_batch_outcomes[Outcome](
    game: NoisySetting, get_outcome: Callable[[NoisyThirds, Sample], Outcome]
) -> Iterator[tuple[Fraction, Outcome]]:
    """Yield (probability, result of `get_outcome` on the learner) for each first batch of `game`."""
    for probability, examples in _iter_first_batches(game):
        outcomes = set()
        for flipped in examples:
            learner, transcript = game.play_rounds(game.batch_size, flipped)
            require_conformance(
                learner.batches == 1 and not learner.middle_third[0] <= PROBE_POINT <= learner.middle_third[1]
            )
            require_conformance(set(transcript.predictions) == {None})
            outcomes.add(get_outcome(learner, [(x, y) for x, y, _ in transcript.rounds]))
        require_conformance(len(outcomes) == 1)
        yield probability, outcomes.pop()


def _compute_probe_loss(loss: str, game: NoisySetting) -> Fraction:
    """Return the expected `loss` of `game`, whose adversary injects one batch and then only `PROBE_POINT`.

    The learner abstains throughout the first batch, and its prediction on `PROBE_POINT` is then constant.
    """
    flip_rate, true_label = game.noise(PROBE_POINT), int(game.target >= PROBE_POINT)
    predictions = _iter_first_batch_outcomes(game, lambda learner, batch: learner.predict(PROBE_POINT))
    loss_per_round = sum(
        probability * compute_round_loss(loss, prediction, true_label, flip_rate)
        for probability, prediction in predictions
    )
    first_batch_rounds = min(game.batch_size, game.horizon)
    return Fraction(
        (game.horizon - first_batch_rounds) * loss_per_round
        + first_batch_rounds * compute_round_loss(loss, None, true_label, game.rate)
    )


def _compute_abstentions(game: NoisySetting) -> Real:
    if game.adversary.name in ("bisected-batch", "two-points"):
        return Fraction(0)  # Every round is injected.
    if game.adversary.name == "straddle":
        return compute_straddle_abstentions(game)
    if game.adversary.name == "outer-thirds":
        _require_full_version_space(game)
        return game.horizon * (1 - THIRD)
    require_closed_form(game.noise.entries == () and game.rate == 0 and 2 * game.slack == game.batch_size)
    if game.adversary.name in ("nature", "opening"):
        return _compute_opening_abstentions(game)
    require_closed_form(game.adversary.name == "even-batches" and game.target == HALF)
    _require_full_version_space(game)
    return game.horizon - closed_forms.compute_even_batch_injections(game.batch_size, game.horizon)


def _require_full_version_space(game: NoisySetting) -> None:
    learner, transcript = game.play_rounds(game.horizon)
    require_conformance(
        learner.rho == 1
        and transcript.abstentions == sum(not game_round.injected for game_round in transcript.rounds)
    )


def _compute_opening_abstentions(game: NoisySetting) -> Real:
    """Return an enclosure of the expected abstentions in `game` against `nature` or `opening`.

    With the target 1/3, draws in the middle third have the label 0. After M/2 injections of 1/3, the first
    update removes nothing. An update on draws alone ends the region at the point of rank M/2 + 1. The effect
    of later updates is only enclosed.
    """
    opening, half = dict(game.adversary.parameters), game.batch_size // 2
    padding = int(opening.get("count", 0))
    require_closed_form(game.target == THIRD and padding <= game.horizon)
    require_closed_form(padding == 0 or (padding == half and opening["point"] == THIRD))
    required_hits, rounds = game.batch_size + padding, game.horizon - padding
    for seed in _SEEDS:
        learner, hits = _play_until_middle_count(game, padding + required_hits, seed)
        require_conformance(learner.rho == sorted(x for x, _ in hits[-game.batch_size :])[half])
    require_conformance(_play_until_middle_count(game, padding + required_hits - 1, 0)[0].rho == 1)
    removed = 1 - THIRD * (1 + Fraction(half + 1, game.batch_size + 1))
    upper_bound = rounds - removed * closed_forms.compute_rounds_after_hits(required_hits, rounds)
    width = closed_forms.compute_rounds_after_hits(required_hits + game.batch_size, rounds)
    return enclose_interval(upper_bound - width, upper_bound) if width else upper_bound


def _play_until_middle_count(game: NoisySetting, point_count: int, seed: int) -> tuple[NoisyThirds, Sample]:
    """Play `game` with `seed` until `point_count` points have been in `MIDDLE_THIRD`.

    Return the learner and the examples on those points. Raise `UndecidedError` if fewer occur in 6 ·
    `point_count` + 60 rounds.
    """
    _, transcript = game.play_rounds(6 * point_count + 60, seed=seed)
    inside = [i for i, (x, _, _) in enumerate(transcript.rounds) if _is_in_middle_third(x)][:point_count]
    require_conformance(len(inside) == point_count)
    learner, transcript = game.play_rounds(inside[-1] + 1, seed=seed)
    return learner, [transcript.rounds[i][:2] for i in inside]


def _is_in_middle_third(x: Point) -> bool:
    return bool(MIDDLE_THIRD[0] <= x <= MIDDLE_THIRD[1])


def _sum_over_histories(body: Term, values: dict[Term, Any]) -> Real:
    """Return the value of `body` at `values`, by enumerating the histories of a finite distribution.

    Raise `UndecidedError` if there are more than `MAX_CASES` histories.
    """
    _, _, distribution, _, _, horizon = values.values()
    if (2 * len(distribution.support)) ** min(horizon, MAX_CASES.bit_length()) > MAX_CASES:
        raise UndecidedError("too many noisy histories to list")
    value: Real = Valuation(values).evaluate(body)
    return value


def _compute_uniform_loss(loss: str, body: Term, values: dict[Term, Any]) -> Real:
    learner, target, distribution, noise, adversary_value, horizon = values.values()
    instance = learner.build_learner()
    if isinstance(instance, NoisyBatches):
        return compute_padded_loss(
            loss, learner.build_learner, target.target, noise, get_named_adversary(adversary_value), horizon
        )
    if isinstance(instance, FreshCellMajority):
        require_closed_form(instance.mass is get_line_measure(distribution))
        cells = build_cell_distribution(
            instance.cell_count, target.target, noise, get_named_adversary(adversary_value)
        )
        return _sum_over_histories(body, values | {list(values)[2]: cells})
    game = _resolve_setting(
        learner.build_learner, target.target, distribution, noise, adversary_value, horizon
    )
    return _compute_abstentions(game) if loss == "abstentions" else _compute_probe_loss(loss, game)


def compute_expected_loss(loss: str, body: Term, values: dict[Term, Any]) -> Real:
    """Return the expectation of `loss`, which the term `body` defines.

    `values` holds the learner, the target, D, the noise, the adversary and T, in that order. Raise
    `UndecidedError` unless D is finite, or is uniform with a threshold as the target.
    """
    learner, target, distribution, noise, adversary_value, horizon = values.values()
    if isinstance(distribution, Weighted):
        return _sum_over_histories(body, values)
    require_closed_form(isinstance(learner, Predictor) and isinstance(target, Concept))
    require_closed_form(distribution == Uniform() and isinstance(target.concepts, Thresholds))
    game = partial(
        create_game, learner.build_learner, target.target, distribution, noise, adversary_value, horizon
    )
    return evaluate_quantity(
        lambda: _compute_uniform_loss(loss, body, values), lambda: LossExperiment(loss, game())
    )


def _is_stalled_learner(learner: NoisyThirds, batch: Sample) -> bool:
    return 3 * learner.rho > 2


def _compute_nature_stall_probability(game: NoisySetting) -> Fraction:
    """Return the probability that the first update of `game` occurs and retains more than 2/3 of [0, 1].

    The update retains that much if and only if it retains both outer thirds. Raise `UndecidedError` unless
    `game.target` is 1/2.
    """
    require_closed_form(game.target == HALF)
    for seed in _SEEDS:
        learner, batch = _play_until_middle_count(game, game.batch_size, seed)
        errors = list(accumulate((1 - 2 * y for _, y in sorted(batch)), initial=0))
        require_conformance(
            _is_stalled_learner(learner, batch) == (max(errors[0], errors[-1]) - min(errors) <= game.slack)
        )
    update_probability = compute_binomial_tail(game.batch_size, game.horizon, THIRD)
    stall_probability = closed_forms.compute_both_ends_probability(game.batch_size, game.slack, game.rate)
    return update_probability * stall_probability


def _compute_first_update_probability(event: str, game: NoisySetting, distance: int) -> Fraction:
    if game.adversary.name == "nature" and event == "stall_chance":
        return _compute_nature_stall_probability(game)
    require_closed_form(game.adversary.name == "two-points" or event == "removal_chance")
    events: dict[str, Callable[[NoisyThirds, Sample], bool]] = {
        "removal_chance": lambda learner, batch: not is_surviving_threshold(learner, game.target),
        "stall_chance": _is_stalled_learner,
        "survival_chance": partial(has_distant_survivor, target=game.target, distance=distance),
    }
    outcomes = _iter_first_batch_outcomes(game, events[event])
    total = (
        sum(probability for probability, has_event in outcomes if has_event)
        if game.horizon >= game.batch_size
        else 0
    )
    return Fraction(total)


def compute_update_probability(
    event: str, target: Fraction, distribution: Distribution, noise: Any, adversary_value: Any, *rest: Any
) -> Real:
    """Return the probability of `event` at one update of Algorithm 6 against `adversary_value`.

    `rest` is M, Δ, the update index, T and an optional distance.
    """
    size, slack, update, horizon, *optional = rest
    distance = floor(optional[0]) if optional else 0
    game = (
        partial(make_noisy_thirds, distribution, size, slack),
        target,
        distribution,
        noise,
        adversary_value,
        horizon,
    )

    def compute_closed_form() -> Fraction:
        require_closed_form(update == 1)
        return _compute_first_update_probability(event, _resolve_setting(*game), distance)

    return evaluate_quantity(
        compute_closed_form, lambda: UpdateExperiment(event, create_game(*game), update, distance)
    )


def compute_waiting_probability(target: Fraction, distribution: Distribution, noise: Any, *rest: Any) -> Real:
    """Return the probability that Algorithm 6 makes no update during the draws from `distribution`.

    `rest` is M, Δ, the history and the draw count.
    """
    size, slack, history, draw_count = rest
    check_sample(Thresholds(), history)
    build_learner = partial(make_noisy_thirds, distribution, size, slack)
    game = partial(
        create_game, build_learner, target, distribution, noise, create_named_adversary("nature"), draw_count
    )

    def compute_closed_form() -> Fraction:
        require_closed_form(0 <= draw_count <= MAX_HORIZON)
        learner: Any = Predictor(build_learner).replay_history(history)
        low, high = learner.middle_third
        return 1 - compute_binomial_tail(size - len(learner.sample), draw_count, Fraction(high - low))

    def create_experiment() -> WaitingExperiment:
        return WaitingExperiment(
            "waiting_chance", game(), tuple((parse_rational(x), int(y)) for x, y in history)
        )

    return evaluate_quantity(compute_closed_form, create_experiment)


def compute_batch_abstentions(
    target: Fraction, distribution: Distribution, noise: Any, adversary_value: Any, *rest: Any
) -> Real:
    """Return the expected abstentions of Algorithm 6 during one batch against `adversary_value`.

    `rest` is M, Δ, the batch index and T.
    """
    size, slack, update, horizon = rest
    game = (
        partial(make_noisy_thirds, distribution, size, slack),
        target,
        distribution,
        noise,
        adversary_value,
        horizon,
    )

    def compute_closed_form() -> Real:
        """Return the expected number of draws until the first update, each of which is an abstention."""
        modelled = _resolve_setting(*game)
        require_closed_form(update == 1 and modelled.adversary.name == "nature")
        require_conformance(_play_until_middle_count(modelled, size, 0)[0].batches == 1)
        return modelled.horizon - closed_forms.compute_rounds_after_hits(size, horizon)

    return evaluate_quantity(
        compute_closed_form,
        lambda: BatchAbstentionExperiment("batch_abstentions", create_game(*game), update),
    )
