"""Guarantee coverage. A guarantee is exercised if other predictions could have violated it in some game."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from demur.counterexamples.scenario import Scenario
from demur.internal.rationals import format_short_repr
from demur.learners.types import Label, Prediction, Sample
from demur.properties.guarantees.guarantee import ABSTENTIONS, ATTACKABLE, EXCESS, FORCED, MISTAKES, POTENTIAL
from demur.properties.guarantees.registry import (
    compute_attackable_bound,
    depends_on_parameters,
    find_guarantee,
    get_search_profile,
    to_reference_scenario,
)
from demur.properties.guard.config import GuardConfig
from demur.properties.guard.witness import PURE, SAME, create_witness, get_alpha, get_scenario
from demur.properties.search.budget import compute_critical_size

MIN_TIMED_TRIALS = 8
"""The period of the trial kinds. A search that times out after fewer trials is inconclusive."""

INCONCLUSIVE_ADVICE = (
    "Raise --seconds, --trials or --horizon, lower --alpha, or select guarantees with --only."
)

_SAMPLED_HORIZONS = (*range(1, 257), *(1 << exponent for exponent in range(9, 65)))

_BELOW_ALPHA = "no game had enough evidence to reach α"
_SHORT_GAMES = "no game was long enough for the bound to be below the possible loss"
_REASONS = {
    FORCED: "no game queried a forced label",
    POTENTIAL: _BELOW_ALPHA,
    MISTAKES: f"{_SHORT_GAMES}, with enough evidence to reach α",
    ATTACKABLE: "no sample had more points than the bound",
    EXCESS: _SHORT_GAMES.replace("game", "simulated game"),
    ABSTENTIONS: _SHORT_GAMES.replace("game", "simulated game"),
    PURE: "no game was played both with and without extra calls of predict",
    SAME: "no answers were compared after an update, with enough evidence to reach α",
}


@runtime_checkable
class PartialCheck(Protocol):
    """A user-defined check that some games leave undecided. Only a decided game exercises it."""

    def is_decided(self, scenario: Scenario) -> bool: ...


@dataclass(frozen=True)
class PlayedGame:
    """A completed game of `scenario`, in which every prediction was checked."""

    scenario: Scenario
    sample: Sample
    predictions: Sequence[Prediction]
    in_disagreement: Sequence[bool]
    """For each round, whether its point was in the disagreement region of the earlier rounds."""


def find_exercised_guarantees(config: GuardConfig, game: PlayedGame) -> frozenset[str]:
    """Return the names of the single-game guarantees of `config` that `game` exercised, excluding `PURE`."""
    if not game.sample:
        return frozenset()
    exercised = {FORCED}
    for name, check in config.checks.items():
        if not isinstance(check, PartialCheck) or check.is_decided(
            get_scenario(create_witness(name, config.like, game.scenario, game.sample))
        ):
            exercised.add(name)
    evidence_counts = _count_evidence(config, game)
    if reaches_alpha := _reaches_alpha(config, game, evidence_counts.total()):
        exercised.add(POTENTIAL)
        if len(game.sample) > 1:
            exercised.add(SAME)
    if (
        MISTAKES in config.guarantees
        and (reaches_alpha or "alpha" in config.varied_parameters)
        and _can_exceed_mistake_bound(config, game.scenario, range(1, len(game.sample) + 1))
    ):
        exercised.add(MISTAKES)
    if ATTACKABLE in config.guarantees:
        bound, per_label = _compute_attackable_bound(config, game.scenario)
        point_count = max(evidence_counts.values(), default=0) if per_label else evidence_counts.total()
        # A later query of a forced label adds one point to the sample.
        point_count += _get_fixed_domain_size(config) is None
        if bound is not None and point_count > bound:
            exercised.add(ATTACKABLE)
    return frozenset(exercised & config.guarantees.keys())


def find_trivial_guarantees(config: GuardConfig, exercised: Collection[str]) -> dict[str, str]:
    """Return the reason, by name, for each guarantee that no learner can violate under `config`.

    Only the mistake bound and the attackable bound are considered, and only if they are not in `exercised`.
    Return {} if the bounds vary between trials.
    """
    remaining, trivial = config.guarantees.keys() - exercised, {}
    if (
        config.like is None or depends_on_parameters(config.like)
    ) and "alpha" not in config.learner.parameters:
        return {}  # The bounds vary from trial to trial.
    scenario = config.build_scenario(
        config.base_scenario.concepts, config.base_scenario.horizon or 2, {}, None
    )
    if MISTAKES in remaining and not _can_exceed_mistake_bound(config, scenario, _SAMPLED_HORIZONS):
        trivial[MISTAKES] = "with this α the bound is never below the number of rounds"
    if ATTACKABLE in remaining and (domain_size := _get_fixed_domain_size(config)) is not None:
        bound, _ = _compute_attackable_bound(config, scenario)
        if bound is not None and bound >= domain_size:
            trivial[ATTACKABLE] = (
                f"the bound is {format_short_repr(bound)}, and the class has only {domain_size} points"
            )
    return trivial


def explain_inconclusive_guarantees(
    config: GuardConfig, covered: Collection[str], completed_trials: int, *, timed_out: bool
) -> dict[str, str]:
    """Map each guarantee of `config` that is not in `covered` to the reason why it is inconclusive.

    If `timed_out` is set and `completed_trials` < `MIN_TIMED_TRIALS`, every guarantee is inconclusive.
    """
    if timed_out and completed_trials < MIN_TIMED_TRIALS:
        reason = f"the search timed out after {completed_trials} of at least {MIN_TIMED_TRIALS} trials"
        return dict.fromkeys(config.guarantees, reason)
    reasons = _REASONS | {
        name: "no game satisfied the premises and decided the conclusion"
        for name, check in config.checks.items()
        if isinstance(check, PartialCheck)
    }
    return {
        name: reasons.get(name, "no game had a round") for name in config.guarantees if name not in covered
    }


def _get_fixed_domain_size(config: GuardConfig) -> int | None:
    """Return the domain size of the class in `config`, or None for an infinite or generated class."""
    domain = config.base_scenario.concepts.domain
    return None if domain is None or config.generates_classes else len(domain)


def _count_evidence(config: GuardConfig, game: PlayedGame) -> Counter[Label]:
    """Return the number of points of `game` that were in the disagreement region, by label.

    If `config` has a fixed finite class, count all distinct points, since such a class may force every label
    in fewer than α rounds.
    """
    if _get_fixed_domain_size(config) is not None:
        return Counter(dict(game.sample).values())
    return Counter(y for (_, y), is_open in zip(game.sample, game.in_disagreement, strict=True) if is_open)


def _reaches_alpha(config: GuardConfig, game: PlayedGame, evidence_count: int) -> bool:
    """Return whether `game` tested the threshold α, or True if the learner has no α or is noisy.

    α is tested if the learner predicts in the disagreement region after an abstention or after both labels,
    or if `evidence_count` exceeds twice the critical size. On a fixed finite class, it suffices that the
    critical size is at most `evidence_count` or at least the domain size.
    """
    labels: set[Label] = set()
    has_abstained = False
    for (_, y), prediction, is_open in zip(game.sample, game.predictions, game.in_disagreement, strict=True):
        # Some learners guess regardless of α at first. They never abstain before they have seen both labels.
        if is_open and prediction is not None and (has_abstained or len(labels) == 2):
            return True
        has_abstained |= prediction is None
        labels.add(y)
    if get_alpha(game.scenario) is None or get_search_profile(config.like).is_noisy:
        return True
    # On some classes, such as thresholds, no history allows a guess. The amount of evidence decides there.
    required_count = compute_critical_size(
        game.scenario.resolve_learner().parameters, get_search_profile(config.like).counts_votes
    )
    if (domain_size := _get_fixed_domain_size(config)) is not None:
        return evidence_count >= required_count or required_count >= domain_size
    return evidence_count > 2 * required_count


def _can_exceed_mistake_bound(config: GuardConfig, scenario: Scenario, round_counts: Sequence[int]) -> bool:
    """Return whether the mistake bound of `config.like` in `scenario` is below some n in `round_counts`.

    The bound is evaluated on the first n rounds. Return False if `scenario` has no mistake bound.
    """
    assert config.like is not None and scenario.horizon is not None
    reference = to_reference_scenario(scenario, config.like)
    guarantee = find_guarantee(reference, MISTAKES)
    return guarantee is not None and any(
        guarantee.compute_prefix_bound(reference, round_count) < round_count for round_count in round_counts
    )


def _compute_attackable_bound(config: GuardConfig, scenario: Scenario) -> tuple[int | None, bool]:
    assert config.like is not None
    return compute_attackable_bound(to_reference_scenario(scenario, config.like))
