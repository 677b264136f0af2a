"""Finds the guarantees of a reference learner, and the bounds that they state for a scenario.

The learner `a-b` has its profile in the module `a_b` of this package. A module is imported on first use.
"""

import importlib
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from demur.counterexamples.scenario import Scenario
from demur.learners.catalog import LEARNERS, LearnerSpec, get_signature_parameters, list_parameter_names
from demur.properties.guarantees.guarantee import (
    ABSTENTIONS,
    ATTACKABLE,
    EXCESS,
    FORCED,
    MISTAKES,
    POTENTIAL,
    Guarantee,
    LearnerProfile,
    SearchProfile,
)
from demur.properties.guarantees.monitors import MonitorGroup
lazy from demur.properties.guarantees.attackable_abstentions import derive_abstention_guarantee
lazy from demur.symbolic.reals import Ball

MONITORED_NAMES = (FORCED, POTENTIAL, MISTAKES)

_OBJECTIVE_GUARANTEES: dict[str, list[tuple[str, ...]]] = {
    "mistakes": [(MISTAKES, EXCESS)],
    "abstentions": [(ABSTENTIONS,)],
    "total": [(MISTAKES, EXCESS), (ABSTENTIONS,)],
    "attackable": [(ATTACKABLE,)],
}
"""For each summand of an objective, the names of the guarantees that can bound it."""


@cache
def get_profile(learner_name: str) -> LearnerProfile:
    profile: LearnerProfile = importlib.import_module(
        f"{__package__}.{learner_name.replace('-', '_')}"
    ).PROFILE
    return profile


def get_search_profile(learner_name: str | None) -> SearchProfile:
    return SearchProfile() if learner_name is None else get_profile(learner_name).search


def depends_on_parameters(learner_name: str | None) -> bool:
    """Return whether `learner_name` takes `alpha` or `horizon`, on which its bounds then depend."""
    return learner_name is not None and any(
        has_constructor_parameter(LearnerSpec(learner_name), name) for name in ("alpha", "horizon")
    )


def to_reference_scenario(scenario: Scenario, like: str) -> Scenario:
    """Return `scenario` with its learner replaced by the reference learner `like`, with defaults resolved."""
    assert scenario.learner is not None
    names = list_parameter_names(LEARNERS[like])
    spec = LearnerSpec(
        like, {name: value for name, value in scenario.learner.parameters.items() if name in names}
    )
    return replace(scenario, learner=spec.resolve_defaults(scenario.concepts, scenario.horizon))


def apply_reference_defaults(like: str | None, scenario: Scenario) -> Scenario:
    """Return `scenario` with the defaults of `like` for the unset parameters of a user's learner.

    Return `scenario` unchanged if `like` is None or the learner is built in.
    """
    learner = scenario.learner
    if like is None or learner is None or learner.built_in:
        return scenario
    defaults = to_reference_scenario(scenario, like).resolve_learner().parameters
    filled = {name: value for name, value in defaults.items() if value is not None}
    return replace(scenario, learner=LearnerSpec(learner.source, {**learner.parameters, **filled}))


def has_constructor_parameter(learner: LearnerSpec | None, name: str, *, required: bool = False) -> bool:
    """Return whether the constructor of `learner` takes `name`, without a default if `required`."""
    parameter = get_signature_parameters(learner.constructor).get(name) if learner else None
    return parameter is not None and (not required or parameter.default is parameter.empty)


def iter_guarantees(learner_name: str, names: Collection[str] | None = None) -> Iterator[Guarantee]:
    """Yield the proved guarantees of `learner_name` whose name is in `names`, or all if `names` is None.

    The abstention guarantees that are derived from attackable bounds come last.
    """
    profile = get_profile(learner_name)
    yield from (guarantee for guarantee in profile.guarantees if names is None or guarantee.name in names)
    if profile.derives_abstention_bounds and (names is None or ABSTENTIONS in names):
        yield from (
            derive_abstention_guarantee(guarantee)
            for guarantee in profile.guarantees
            if guarantee.name == ATTACKABLE
        )


def find_guarantee(reference: Scenario, *names: str, refuted: bool = False) -> Guarantee | None:
    """Return the first proved guarantee with a name in `names` that matches the scenario `reference`.

    With `refuted`, search the refuted published bounds instead. Return None if no guarantee matches.
    """
    assert reference.learner is not None
    learner_name = reference.learner.name
    candidates = get_profile(learner_name).refuted if refuted else iter_guarantees(learner_name, names)
    return next(
        (
            guarantee
            for guarantee in candidates
            if guarantee.name in names and guarantee.matches_setting(reference)
        ),
        None,
    )


def get_guarantees(reference: Scenario) -> dict[str, Guarantee]:
    """Return the proved guarantees that match the scenario `reference`, keyed by name.

    The results of `derive_abstention_guarantee` are excluded.
    """
    assert reference.learner is not None
    names = dict.fromkeys(candidate.name for candidate in get_profile(reference.learner.name).guarantees)
    return {name: guarantee for name in names if (guarantee := find_guarantee(reference, name))}


def create_monitors(reference: Scenario, names: Collection[str]) -> MonitorGroup:
    """Return the monitors of the guarantees in `names` that are stated for `reference`."""
    guarantees = filter(None, (find_guarantee(reference, name) for name in MONITORED_NAMES if name in names))
    return MonitorGroup(
        {
            guarantee.name: monitor
            for guarantee in guarantees
            if (monitor := guarantee.create_monitor(reference))
        }
    )


def compute_attackable_bound(reference: Scenario) -> tuple[int | None, bool]:
    """Return (bound, per_label) of the attackable-point guarantee for the scenario `reference`.

    The bound is rounded down. Return (None, False) if no attackable-point guarantee matches `reference`.
    """
    guarantee = find_guarantee(reference, ATTACKABLE)
    if guarantee is None:
        return None, False
    return math.floor(guarantee.compute_bound(reference)), guarantee.per_label


@dataclass(frozen=True)
class StatedBound:
    """The bound on an objective: the sum of the bounds of `guarantees`."""

    value: Fraction | float
    """The bound: a `Fraction` for a count, and a float for an expectation or an irrational bound."""
    guarantees: tuple[Guarantee, ...]
    is_refuted: bool
    """Whether a summand is a refuted published bound."""

    def applies_to_scenario(self, reference: Scenario) -> bool:
        return all(guarantee.applies_to_scenario(reference) for guarantee in self.guarantees)


def find_bound(reference: Scenario, objective: str) -> StatedBound | None:
    """Return the bound on `objective` for the scenario `reference`, or None if a summand has no bound.

    A summand without a proved bound uses the refuted published bound.
    """
    value: Fraction | float = Fraction(0)
    guarantees, is_refuted = [], False
    for names in _OBJECTIVE_GUARANTEES[objective]:
        proved = find_guarantee(reference, *names)
        guarantee = proved or find_guarantee(reference, *names, refuted=True)
        if guarantee is None:
            return None
        bound = guarantee.compute_bound(reference) * (1 + guarantee.per_label)
        value += float(bound) if isinstance(bound, Ball) or guarantee.is_expectation else bound
        guarantees.append(guarantee)
        is_refuted |= proved is None
    return StatedBound(value, tuple(guarantees), is_refuted)
