"""`guard`: replays the stored counterexamples, then searches for, shrinks and stores a new counterexample."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from demur.counterexamples import json_io
from demur.counterexamples.field_codecs import CUSTOM, expand_shorthand, prefix_error_location
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.scenario import KEYS, check_format
from demur.counterexamples.store import (
    DEFAULT_FIXTURE_DIRECTORY,
    Counterexample,
    decode_counterexample,
    find_fixtures,
    save_counterexample,
)
from demur.internal.deadline import NO_DEADLINE, Deadline, SearchTimeoutError
from demur.internal.errors import InputError, UserCodeError
from demur.internal.files import check_output_paths
from demur.internal.interrupts import acknowledge_interrupt, propagate_interrupts
from demur.internal.long_numbers import format_record
from demur.internal.partial_results import Interrupted, SaveError
from demur.internal.rationals import parse_integer
from demur.internal.timeout import run_with_deadline
from demur.learners.classes import KINDS
from demur.learners.external.determinism import check_determinism
from demur.learners.game import NO_TARGET
from demur.properties.generation.samples import generate_mixed_sample
from demur.properties.guarantees.guarantee import FORCED
from demur.properties.guard.config import GuardConfig, create_guard_config
from demur.properties.guard.coverage import explain_inconclusive_guarantees, find_trivial_guarantees
from demur.properties.guard.oracle import Check, find_violation
from demur.properties.guard.shrink_passes import compute_witness_size, shrink_violation
from demur.properties.guard.snapshot import compare_with_snapshot, is_snapshot, write_snapshot
from demur.properties.guard.trial import TrialOutcome, run_trial
from demur.properties.guard.trial_generation import draw_trial_plan
from demur.properties.guard.witness import (
    PURE,
    PURITY_DESCRIPTION,
    SAME,
    Violation,
    create_witness,
    format_claim_id,
    get_attacks,
    get_reference_name,
    get_sample,
    get_scenario,
    parse_witness,
)
from demur.properties.search.budget import Budget, create_budget, draw_trial_input

DEFAULT_TRIALS = 1000
DEFAULT_SNAPSHOT_GAMES = 200
_TRIALS_WITHOUT_ALPHA = 60
_RESTART_TRIALS = 300
_SHRINK_SECONDS, _RESTART_SECONDS = 10, 3
_GRACE_SECONDS = 0.5
"""The time past the deadline that is allowed for shrinking a violation."""


@dataclass(frozen=True)
class GuardStatistics:
    trials: int = 0
    rounds: int = 0
    questions: int = 0
    """The number of calls of `predict` whose result was checked."""
    longest: int = 0
    most_mistakes: int = 0
    """The maximum number of mistakes in one game."""
    samples: int = 0
    """The number of samples whose attackable points were counted."""
    alphas: tuple[Fraction, ...] = ()
    fixtures: int = 0
    out_of_time: bool = False

    __repr__ = format_record


@dataclass(frozen=True)
class GuardResult:
    """The result of `guard`. Its truth value is `passed`."""

    guarantees: Mapping[str, str]
    searched: GuardStatistics
    violation: Violation | None = None
    counterexample: Path | None = None
    replayed: bool = False
    """Whether `violation` comes from a stored counterexample that still fails."""
    inconclusive: Mapping[str, str] = field(default_factory=dict)
    """The guarantees that the search did not exercise, each with the reason. Empty after a violation."""
    trivial: Mapping[str, str] = field(default_factory=dict)
    """The guarantees that no learner can violate with this class and these parameters, with the reasons."""

    @property
    def passed(self) -> bool:
        return self.violation is None and not self.inconclusive

    @property
    def violated(self) -> str | None:
        return None if self.violation is None else self.violation.guarantee

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.inconclusive:
            reasons = "; ".join(f"{name}: {reason}" for name, reason in self.inconclusive.items())
            return f"GuardResult(inconclusive {reasons})"
        if self.violation is None:
            return f"GuardResult(passed {', '.join(self.guarantees)} in {self.searched.trials} trials)"
        return f"GuardResult(violated {self.violated}: {self.violation.reason})"


@propagate_interrupts()
def guard(
    learner: Any,
    like: str | None = None,
    *,
    same: Any = False,
    only: str | Collection[str] | None = None,
    checks: Mapping[str, Check] | None = None,
    seed: int | None = None,
    trials: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fixtures: PathLike | None = DEFAULT_FIXTURE_DIRECTORY,
    on_progress: Callable[[], object] | None = None,
    **keys: Any,
) -> GuardResult:
    """Test `learner` (a class, a factory, a built-in name or FILE.py:NAME) against the guarantees of `like`.

    `same` also compares predictions: with `like` if it is True, else with another learner or a snapshot.
    `only` selects guarantees by name, and `checks` adds user-defined ones. `keys` are the keywords of
    `load_scenario`; the settings that they omit vary between trials. Return a `GuardResult`. A new violation
    is stored in the directory `fixtures`, unless `fixtures` is None.
    """
    snapshot = same if is_snapshot(same) else None
    config = create_guard_config(learner, like, keys, same, checks, snapshot)
    if only is not None:
        config = config.select_guarantees([only] if isinstance(only, str) else only)
    seed = parse_integer(seed or 0, "seed")
    limits = create_budget(DEFAULT_TRIALS, trials, seconds, workers, scheduler)
    if config.is_alpha_missing:
        limits = replace(limits, trials=_TRIALS_WITHOUT_ALPHA)
    _check_determinism(config, limits.deadline)
    # After a timeout in these steps no trial completes, and so the result is inconclusive.
    replays = _collect_items_until(
        limits.deadline, _replay_fixtures(config, fixtures) if fixtures is not None else ()
    )
    for fixture, violation in replays:
        if violation is not None:
            return GuardResult(
                config.guarantees, GuardStatistics(fixtures=len(replays)), violation, fixture, replayed=True
            )
    comparisons = compare_with_snapshot(config, snapshot) if snapshot and SAME in config.guarantees else ()
    outcomes = _collect_items_until(limits.deadline, comparisons)
    violation = min(
        filter(None, (o.violation for o in outcomes)),
        key=lambda v: compute_witness_size(v.witness),
        default=None,
    )
    found_by, out_of_time, interrupted = "guard, against a snapshot", False, False
    trial_outcomes: list[TrialOutcome] = []
    final_deadline = replace(limits.deadline, end=limits.deadline.end + _GRACE_SECONDS)
    if violation is None:
        trial_outcomes = run_trials_until_violation(config, seed, limits, on_progress)
        outcomes += trial_outcomes
        found_by = f"guard, seed {seed}, trial {len(trial_outcomes) - 1}"
        violation = trial_outcomes[-1].violation
        try:
            violation = violation and _minimize_violation(
                config, violation, seed, final_deadline.take_fraction(0.8)
            )
        except KeyboardInterrupt:
            acknowledge_interrupt()
            interrupted = True  # The violation is reported without shrinking.
        out_of_time = violation is None and (
            len(trial_outcomes) != limits.trials or not all(o.finished for o in trial_outcomes)
        )
    if violation is None and config.is_alpha_missing:
        raise config.create_missing_alpha_error()
    # An impure `predict` invalidates the other checks, so it is reported even if `only` excludes it.
    purity_guarantee = {PURE: PURITY_DESCRIPTION} if violation and violation.guarantee == PURE else {}
    result = GuardResult(
        {**config.guarantees, **purity_guarantee},
        _compute_statistics(outcomes, len(replays), out_of_time),
        violation,
    )
    if violation is None:
        return _add_coverage(result, config, outcomes, sum(outcome.finished for outcome in trial_outcomes))
    try:
        if not interrupted:
            build_learner, sample = violation.scenario.build_learner, violation.sample
            run_with_deadline(final_deadline, check_determinism, build_learner, sample)
    except SearchTimeoutError:
        pass  # The violation has already been confirmed on a fresh learner.
    except KeyboardInterrupt:
        acknowledge_interrupt()
        interrupted = True
    if fixtures is not None:
        try:
            result = replace(
                result,
                counterexample=save_counterexample(replace(violation.witness, found_by=found_by), fixtures),
            )
        except InputError as error:
            raise SaveError(str(error), result) from None
    if interrupted:
        raise Interrupted(result)
    return result


def _collect_items_until[Item](deadline: Deadline, items: Iterable[Item]) -> list[Item]:
    """Return the elements that the lazy iterable `items` yields before `deadline` expires."""
    collected: list[Item] = []
    with suppress(SearchTimeoutError):
        run_with_deadline(deadline, collected.extend, items)
    return collected


def _add_coverage(
    result: GuardResult, config: GuardConfig, outcomes: Iterable[TrialOutcome], completed_trials: int
) -> GuardResult:
    """Return `result` with `trivial` and `inconclusive` set from the guarantees exercised in `outcomes`."""
    exercised = {name for outcome in outcomes for name in outcome.exercised}
    trivial = find_trivial_guarantees(config, exercised)
    inconclusive = explain_inconclusive_guarantees(
        config, exercised | trivial.keys(), completed_trials, timed_out=result.searched.out_of_time
    )
    return replace(result, inconclusive=inconclusive, trivial=trivial)


def run_trials_until_violation(
    config: GuardConfig, seed: int, limits: Budget, on_progress: Callable[[], object] | None = None
) -> list[TrialOutcome]:
    """Run the trials of `config` from `seed` within `limits`, and return their outcomes.

    Stop at the first outcome with a violation. The violation is not shrunk.
    """
    trial = partial(run_trial, config, seed, limits.deadline)
    return list(limits.run_trials(trial, lambda outcome: outcome.violation, on_progress))


def run_trials(
    config: GuardConfig, seed: int, limits: Budget, on_progress: Callable[[], object] | None = None
) -> GuardResult:
    """Run the trials of `config` from `seed` within `limits`, and return the result.

    No fixture is read or stored, and no violation is shrunk.
    """
    _check_determinism(config, limits.deadline)
    outcomes = run_trials_until_violation(config, seed, limits, on_progress)
    completed_trials, violation = sum(outcome.finished for outcome in outcomes), outcomes[-1].violation
    out_of_time = violation is None and completed_trials != limits.trials
    result = GuardResult(config.guarantees, _compute_statistics(outcomes, 0, out_of_time), violation)
    return result if violation else _add_coverage(result, config, outcomes, completed_trials)


def _minimize_violation(
    config: GuardConfig, violation: Violation, seed: int, deadline: Deadline
) -> Violation:
    """Return the smallest violation of `config` that is found from `violation` before `deadline`.

    Shrinking preserves the structure of a witness, so up to `_RESTART_TRIALS` shorter trials, seeded with
    `seed` + 1, then search for a smaller violation of the same guarantee.
    """
    shrink_deadline = deadline.limit_duration(_SHRINK_SECONDS) if deadline.is_finite else NO_DEADLINE
    if FORCED in config.guarantees:
        with suppress(SearchTimeoutError):
            violation = (
                run_with_deadline(shrink_deadline, _find_forced_label_violation, violation.witness)
                or violation
            )
    best = shrink_violation(config, violation, shrink_deadline)
    deadline = deadline.limit_duration(_RESTART_SECONDS) if deadline.is_finite else NO_DEADLINE
    narrowed = replace(config, guarantees={best.guarantee: ""})
    for index in range(_RESTART_TRIALS):
        if (length := compute_witness_size(best.witness)[0]) <= 4 or deadline.is_expired:
            break
        with suppress(UserCodeError):
            candidate = run_trial(replace(narrowed, max_rounds=length), seed + 1, deadline, index).violation
            if candidate and candidate.guarantee == best.guarantee:
                best = min(
                    best,
                    shrink_violation(config, candidate, deadline, length**2),
                    key=lambda v: compute_witness_size(v.witness),
                )
    return best


def _find_forced_label_violation(witness: Counterexample) -> Violation | None:
    """Return a `forced-labels` violation from repeating an attacked point of `witness`, or None.

    If points are attackable because the learner discards their labels, this witness shrinks further.
    """
    sample, game = get_sample(witness), replace(get_scenario(witness), target=NO_TARGET)
    labels, like = dict(sample), get_reference_name(witness)
    if len(labels) >= (game.horizon or 0):
        return None
    with suppress(UserCodeError):
        violations = (
            find_violation(create_witness(FORCED, like, game, [*sample, (x, labels[x])]))
            for x, _ in get_attacks(witness)
        )
        return next(filter(None, violations), None)
    return None


def _check_determinism(config: GuardConfig, deadline: Deadline) -> None:
    """Raise `UserCodeError` if the learner of `config` is nondeterministic on a generated sample.

    The check is limited to a fifth of the time until `deadline`.
    """
    game = draw_trial_input(partial(draw_trial_plan, config, 0), 0, 0).game
    sample = generate_mixed_sample(game.concepts, min(30, game.horizon or 1), config.allows_point)
    with suppress(SearchTimeoutError):
        run_with_deadline(deadline.take_fraction(0.2), check_determinism, game.build_learner, sample)


def _replay_fixtures(config: GuardConfig, directory: PathLike) -> Iterator[tuple[Path, Violation | None]]:
    claims = {format_claim_id(config.like, name) for name in config.guarantees}
    for claim_id, path in find_fixtures(directory, claims):
        data = json_io.read_json(path)
        with prefix_error_location(str(path)):
            _check_fixture(data)
            game = config.load_compatible_scenario(data)
            # A prediction stored from an earlier snapshot does not apply to the current snapshot.
            if game is not None and (
                config.comparison_factory or claim_id != format_claim_id(config.like, SAME)
            ):
                witness = parse_witness(Counterexample(claim_id, data.get("values"), game))
                yield path, find_violation(witness, config.comparison_factory, config.checks)


def _check_fixture(data: Any) -> None:
    """Raise `InputError` if the fixture `data` is malformed, or has no valid `class` or `learner` entry."""
    check_format(data)
    decode_counterexample({key: value for key, value in data.items() if key not in KEYS})
    if expand_shorthand(data.get("class"), "kind").get("kind") not in (*KINDS, CUSTOM):
        raise InputError("its `class` is missing or unknown. Repair or delete this fixture.")
    if not isinstance(data.get("learner"), dict):
        raise InputError("its `learner` is missing or is not an object. Repair or delete this fixture.")


def replay_guard_counterexample(
    counterexample: Counterexample, checks: Mapping[str, Check] | None = None
) -> Violation | None:
    """Replay `counterexample` on the learner in its scenario, and return the violation or None."""
    return find_violation(parse_witness(counterexample), checks=checks)


def _compute_statistics(
    outcomes: Iterable[TrialOutcome], fixture_count: int, out_of_time: bool
) -> GuardStatistics:
    outcomes = list(outcomes)
    return GuardStatistics(
        trials=sum(outcome.finished for outcome in outcomes),
        rounds=sum(outcome.round_count for outcome in outcomes),
        questions=sum(outcome.query_count for outcome in outcomes),
        longest=max(outcome.round_count for outcome in outcomes),
        most_mistakes=max(outcome.mistake_count for outcome in outcomes),
        samples=sum(outcome.sample_count for outcome in outcomes),
        alphas=tuple(sorted({outcome.alpha for outcome in outcomes if outcome.alpha is not None})),
        fixtures=fixture_count,
        out_of_time=out_of_time,
    )


@propagate_interrupts()
def record_snapshot(
    learner: Any,
    path: PathLike,
    like: str | None = None,
    *,
    seed: int | None = None,
    trials: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    replace: bool = False,
    on_progress: Callable[[], object] | None = None,
    **keys: Any,
) -> int:
    """Record the predictions of `learner` in the snapshot `path`, and return the number of games.

    `guard(same=path)` compares a learner with the snapshot. An existing file is overwritten only if `replace`
    is true. The other arguments are those of `guard`.
    """
    check_output_paths(path, may_exist=replace)
    config = create_guard_config(learner, like, keys, snapshot=path)
    limits = create_budget(DEFAULT_SNAPSHOT_GAMES, trials, seconds, workers, scheduler)
    _check_determinism(config, limits.deadline)
    return write_snapshot(
        config, path, parse_integer(seed or 0, "seed"), limits, on_progress, replace=replace
    )
