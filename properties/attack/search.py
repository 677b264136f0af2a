"""`attack`: run the named adversaries and random programs, then measure the best candidate independently."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from demur.counterexamples.scenario import Scenario, Source, load_scenario
from demur.internal.confidence import Estimate, compute_e_values, estimate_mean
from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.internal.errors import InputError
from demur.internal.interrupts import acknowledge_interrupt, propagate_interrupts
from demur.internal.partial_results import Interrupted
from demur.internal.rationals import parse_integer
from demur.internal.suggestions import format_unknown_name
from demur.internal.timeout import run_with_deadline
from demur.internal.user_code import get_display_name
from demur.learners.catalog import LEARNERS
from demur.learners.distributions import create_uniform_distribution
from demur.learners.external.adapter import is_float_representable
from demur.learners.external.determinism import check_determinism
from demur.learners.game import Round, play
from demur.learners.protocol import Objective, is_mistake, play_round
from demur.properties.adversaries.catalog import DEFAULT_ADVERSARIES, takes_floats
from demur.properties.attack.result import AttackResult, Candidate
from demur.properties.attack.trial import AttackTrialRunner, NamedStrategy
from demur.properties.generation.samples import generate_mixed_sample
from demur.properties.guarantees.registry import (
    StatedBound,
    apply_reference_defaults,
    find_bound,
    get_search_profile,
    has_constructor_parameter,
    to_reference_scenario,
)
from demur.properties.search.budget import Budget, compute_critical_size, create_budget

OBJECTIVES = (*map(str, Objective), "attackable")
DEFAULT_TRIALS = 200
DEFAULT_RUNS = 200
MAX_HORIZON = 1_000_000

_TOP_CANDIDATE_COUNT, _RESCORING_RUNS = 6, 16
_MAX_GENERATIONS, _GENERATION_SIZE = 6, 12
_INTERRUPTED_RUNS, _INTERRUPTED_SECONDS = 5, 3
"""The budget for measuring the best candidate after Ctrl-C."""
_DEFAULT_SAMPLE_HORIZON = 400
_E_VALUE_THRESHOLD = 1e9
"""The e-value at which independent games reject the hypothesis that an expectation is within its bound."""


@propagate_interrupts()
def attack(
    source: Source = None,
    /,
    objective: str = "total",
    *,
    like: str | None = None,
    adversaries: Sequence[Any] = (),
    named: bool = True,
    runs: int = DEFAULT_RUNS,
    seed: int | None = None,
    trials: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[], object] | None = None,
    **keys: Any,
) -> AttackResult:
    """Search for the game that maximizes `objective`, and return a lower bound on the learner's worst case.

    The learner is treated as a black box. `source` and `keys` are the arguments of `load_scenario`; the
    adversary chooses a missing target or distribution. `like` names the reference learner whose bounds and
    default parameters apply to a user's learner. `adversaries` are run in addition to the built-in ones,
    which `named=False` disables. Raise `InputError` if `objective` or `like` is unknown, or if no game ends
    before the timeout.
    """
    if objective not in OBJECTIVES:
        raise InputError(format_unknown_name("objective", objective, OBJECTIVES))
    if like is not None and like not in LEARNERS:
        raise InputError(f"--like: {format_unknown_name('learner', like, LEARNERS)}")
    input_scenario = load_scenario(source, seed=seed, **keys)
    runs, limits = (
        parse_integer(runs, "runs", 2),
        create_budget(DEFAULT_TRIALS, trials, seconds, workers, scheduler),
    )
    scenario, like = _complete_scenario(input_scenario, objective, like)
    bound, attackable_bound = (_find_bound(scenario, like, name) for name in (objective, "attackable"))
    try:
        queries_copies = run_with_deadline(limits.deadline.take_fraction(0.2), _has_impure_predict, scenario)
    except SearchTimeoutError:
        queries_copies = not scenario.resolve_learner().built_in  # Safe for any learner.
    runner = AttackTrialRunner(
        scenario,
        objective,
        compute_critical_size(scenario.resolve_learner().parameters, _counts_votes(scenario, like)),
        scenario.seed or 0,
        limits.deadline,
        queries_copies,
        int(attackable_bound.value) if attackable_bound else None,
        0.4 * limits.deadline.remaining_seconds,
    )
    # Part of the time is reserved for the final measurement.
    search_limits = limits.take_fraction(
        0.95 if objective == "attackable" else 0.7 if runner.is_exact else 0.5
    )
    strategies = list(_iter_strategies(scenario, adversaries, named)) if objective != "attackable" else []
    trial_indices = itertools.count() if limits.trials is None else range(limits.trials)
    run_trial = replace(runner, deadline=search_limits.deadline).run_trial
    queue: Iterable[NamedStrategy | int] = itertools.chain(strategies, trial_indices)
    baseline_candidates = list(
        _iter_baseline_candidates(
            replace(runner, deadline=limits.deadline.take_fraction(0.4)), input_scenario
        )
    )
    trial_candidates = search_limits.map_items(run_trial, queue, on_progress=on_progress)
    top_candidates: list[Candidate] = []
    trial_count = 0

    def build_result(best: Candidate) -> AttackResult:
        # The listed rounds of an attack are all injections, so the premises are checked without them.
        applies = bool(
            bound
            and like
            and bound.applies_to_scenario(to_reference_scenario(replace(best.scenario, rounds=()), like))
        )
        score = best.score if best.scenario.strategy else int(best.score)
        return AttackResult(
            objective,
            score,
            best.scenario,
            best.found_by,
            trial_count,
            trial_count < (limits.trials or math.inf),
            like=like,
            bound=bound.value if bound else None,
            bound_is_refuted=bool(bound and bound.is_refuted),
            injections=best.injections,
            bound_applies=applies,
        )

    try:
        for candidate in filter(None, itertools.chain(trial_candidates, baseline_candidates)):
            trial_count += candidate.found_by.startswith("trial ")
            top_candidates = _select_top_candidates([*top_candidates, candidate])
        if not top_candidates and objective == "total" and scenario.noise is None:
            # No adversary finished a game. Trial 0 is a sequence, and any prefix of it is a result.
            top_candidates = list(
                filter(None, [replace(runner, deadline=limits.deadline.take_fraction(0.45)).run_trial(0)])
            )
            trial_count += len(top_candidates)
        unrefined_candidates = top_candidates
        for refinement in _iter_refinements(
            runner, unrefined_candidates, limits.take_fraction(0.5 if runner.is_exact else 0.3), on_progress
        ):
            top_candidates = _select_top_candidates([*unrefined_candidates, refinement])
        top_candidates = [_select_best_candidate(runner, top_candidates, limits.take_fraction(0.35))]
        return _measure_result(runner, build_result(top_candidates[0]), runs, limits)
    except KeyboardInterrupt:
        if not top_candidates:
            raise
        acknowledge_interrupt()
    partial_result = replace(build_result(top_candidates[0]), out_of_time=True)
    limits = Budget(None, Deadline.from_wall_seconds(_INTERRUPTED_SECONDS), workers=1)
    raise Interrupted(_measure_result(runner, partial_result, min(runs, _INTERRUPTED_RUNS), limits))


def _complete_scenario(
    input_scenario: Scenario, objective: str, like: str | None
) -> tuple[Scenario, str | None]:
    """Return `input_scenario` with defaults resolved and no rounds, and the reference learner's name.

    The defaults are the learner's parameters and its distribution. Raise `InputError` if a value that
    `objective` requires is missing.
    """
    if input_scenario.learner is None:
        raise InputError("there is no learner. Give one, as in --learner leave-one-out.")
    learner, like = (
        input_scenario.learner,
        like or (input_scenario.learner.name if input_scenario.learner.built_in else None),
    )
    if objective == "attackable":
        if input_scenario.noise is not None:
            raise InputError("attackable points are defined without noise. Remove the noise.")
        if (
            input_scenario.horizon is None
            and "alpha" not in learner.parameters
            and has_constructor_parameter(learner, "alpha")
        ):
            raise InputError("the attackable points depend on α. Give it with --alpha.")
        input_scenario = replace(input_scenario, horizon=input_scenario.horizon or _DEFAULT_SAMPLE_HORIZON)
    if input_scenario.horizon is None:
        raise InputError("there is no horizon. Give the number of rounds, as in --horizon 1000.")
    parse_integer(input_scenario.horizon, "an attack's horizon", 1, MAX_HORIZON)
    if input_scenario.distribution is None and (
        input_scenario.noise or has_constructor_parameter(learner, "distribution", required=True)
    ):
        input_scenario = replace(
            input_scenario, distribution=create_uniform_distribution(input_scenario.concepts)
        )
    input_scenario = apply_reference_defaults(like, input_scenario)
    return replace(input_scenario, learner=input_scenario.resolve_learner(), rounds=()), like


def _counts_votes(scenario: Scenario, like: str | None) -> bool:
    """Return whether the α of the reference learner `like` is a number of votes, not a number of points.

    If `like` is None, return whether the α of `scenario.learner` exceeds `scenario.horizon`.
    """
    alpha = scenario.resolve_learner().parameters.get("alpha", 0)
    return get_search_profile(like).counts_votes if like else alpha > (scenario.horizon or 0)


def _find_bound(scenario: Scenario, like: str | None, objective: str) -> StatedBound | None:
    return None if like is None else find_bound(to_reference_scenario(scenario, like), objective)


def _has_impure_predict(scenario: Scenario) -> bool:
    """Return whether extra calls of `predict` change the predictions of the learner in `scenario`.

    Raise `UserCodeError` if the learner is random or shares state, since no sequence would be reproducible.
    """
    assert scenario.learner is not None
    if scenario.learner.built_in:
        scenario.build_learner()
        return False
    is_allowed = is_float_representable if takes_floats(scenario) else None
    sample = generate_mixed_sample(scenario.concepts, min(30, scenario.horizon or 1), is_allowed)
    check_determinism(scenario.build_learner, sample)
    expected_predictions = play(scenario.build_learner(), (Round(x, y) for x, y in sample)).predictions
    learner = scenario.build_learner()
    for (x, y), (other, _), expected in zip(sample, reversed(sample), expected_predictions, strict=True):
        learner.predict(other)
        if play_round(learner, x, y) != expected:
            return True
    return False


def _iter_strategies(scenario: Scenario, adversaries: Sequence[Any], named: bool) -> Iterator[NamedStrategy]:
    user_strategies = [
        load_scenario(concepts=scenario.concepts, strategy=adversary).strategy for adversary in adversaries
    ]
    for strategy in filter(None, [scenario.strategy, *user_strategies]):
        name = strategy["name"]
        yield name if isinstance(name, str) else get_display_name(name), {**strategy}, False
    if named:
        yield from ((name, {"name": name}, True) for name in DEFAULT_ADVERSARIES)


def _iter_baseline_candidates(runner: AttackTrialRunner, input_scenario: Scenario) -> Iterator[Candidate]:
    """Yield a baseline candidate that consists of the rounds of `input_scenario`, all marked as injected.

    Yield nothing if `input_scenario` has no rounds or has noise, or if `runner.objective` is neither
    `mistakes` nor `total`.
    """
    if input_scenario.rounds and input_scenario.noise is None and runner.objective in ("mistakes", "total"):
        rounds = tuple(Round(x, y, True) for x, y, _ in input_scenario.rounds)
        mistake_count, scenario = _replay_rounds(
            replace(runner.scenario, rounds=rounds, strategy=None), runner.deadline
        )
        yield Candidate(mistake_count, scenario, "the scenario's rounds")


def _replay_rounds(scenario: Scenario, deadline: Deadline) -> tuple[int, Scenario]:
    """Replay `scenario.rounds` on a new learner until `deadline`.

    Return the mistake count, and `scenario` truncated to the rounds that were played.
    """
    mistake_flags: list[bool] = []

    def play_rounds() -> None:
        learner = scenario.build_learner()
        for x, y, _ in scenario.rounds:
            mistake_flags.append(is_mistake(play_round(learner, x, y), y))

    with suppress(SearchTimeoutError):
        run_with_deadline(deadline, play_rounds)
    return sum(mistake_flags), replace(scenario, rounds=scenario.rounds[: len(mistake_flags)])


def _select_top_candidates(candidates: list[Candidate]) -> list[Candidate]:
    """Return the `_TOP_CANDIDATE_COUNT` `candidates` with the highest scores. Ties keep their order."""
    return sorted(candidates, key=lambda c: -c.score)[:_TOP_CANDIDATE_COUNT]


def _iter_refinements(
    runner: AttackTrialRunner,
    top_candidates: list[Candidate],
    limits: Budget,
    on_progress: Callable[[], object] | None,
) -> Iterator[Candidate]:
    """Mutate the best program in `top_candidates`, and yield the best candidate after each generation.

    Stop after two consecutive generations without an improvement, or at the deadline of `limits`.
    """
    best = next((candidate for candidate in top_candidates if candidate.program), None)
    if best is None:
        return
    size, stall_count = min(_GENERATION_SIZE, limits.trials or _GENERATION_SIZE), 0
    for start_index in range(0, _MAX_GENERATIONS * size, size):
        if stall_count == 2 or limits.deadline.is_expired:
            break
        run_variation = partial(replace(runner, deadline=limits.deadline).run_variation, best)
        generation_best = max(
            limits.map_items(run_variation, range(start_index, start_index + size), on_progress=on_progress),
            key=lambda c: c.score,
        )
        best, stall_count = (
            (generation_best, 0) if generation_best.score > best.score else (best, stall_count + 1)
        )
        yield best


def _select_best_candidate(
    runner: AttackTrialRunner, top_candidates: list[Candidate], limits: Budget
) -> Candidate:
    """Return the element of `top_candidates` with the highest score.

    If there are several candidates, each strategy is first rescored within `limits` on up to
    `_RESCORING_RUNS` games, to reduce variance. Raise `InputError` if `top_candidates` is empty.
    """
    if not top_candidates:
        raise InputError("no game ended before the timeout. Raise --seconds, or lower the horizon.")
    if len(top_candidates) == 1 or all(candidate.scenario.strategy is None for candidate in top_candidates):
        return top_candidates[0]
    scored = limits.map_items(
        partial(_rescore_candidate, replace(runner, deadline=limits.deadline)), top_candidates
    )
    return max(scored, key=lambda candidate: candidate.score)


def _rescore_candidate(runner: AttackTrialRunner, candidate: Candidate) -> Candidate:
    score = (
        runner.estimate_mean_loss(candidate.scenario, "final", _RESCORING_RUNS)
        if candidate.scenario.strategy
        else None
    )
    return candidate if score is None else replace(candidate, score=score)


def _measure_result(
    runner: AttackTrialRunner, result: AttackResult, runs: int, limits: Budget
) -> AttackResult:
    """Return `result` with its value measured on new learners, stopping at `limits.deadline`.

    A strategy is estimated from up to `runs` games, and a fixed sequence is replayed once.
    """
    scenario, deadline = result.scenario, limits.deadline
    if scenario.strategy is not None:
        play_fresh_game = partial(replace(runner, deadline=deadline).simulate_loss, scenario, "fresh")
        # Games after the first timeout are discarded: the run time may correlate with the loss.
        games = limits.map_items(play_fresh_game, range(runs), until=lambda loss: loss is None)
        losses = [loss for loss in games if loss is not None]
        minimum_loss = -runner.horizon if scenario.noise and result.objective != "abstentions" else 0
        loss_estimate = (
            estimate_mean(losses)
            if len(losses) >= 2
            else Estimate(losses[0] if losses else result.value, minimum_loss, runner.horizon, len(losses))
        )
        result = replace(result, value=loss_estimate.mean, estimate=loss_estimate)
        is_complete = len(losses) == runs
        is_significant = (
            max(compute_e_values(float(result.bound or 0), losses, minimum_loss), default=0)
            >= _E_VALUE_THRESHOLD
        )
    else:
        if result.objective != "attackable":
            mistake_count, replayed = _replay_rounds(scenario, deadline)
            result = replace(result, value=mistake_count, scenario=replayed)
        with suppress(SearchTimeoutError):
            sample = [(x, y) for x, y, _ in scenario.rounds[:100]]
            run_with_deadline(deadline, check_determinism, scenario.build_learner, sample)
        is_complete, is_significant = len(result.scenario.rounds) == len(scenario.rounds), True
    return replace(
        result,
        out_of_time=result.out_of_time or not is_complete,
        violates_bound=is_significant and result.bound_applies and result.exceeds_bound,
    )
