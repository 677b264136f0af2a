"""The guarantees of `disagreement` on any class F. The learner L is free."""

from functools import partial

from demur.counterexamples.scenario import Scenario
from demur.learners.dimensions import star_number
from demur.properties.guarantees.guarantee import (
    ATTACKABLE,
    FORCED,
    MISTAKES,
    Guarantee,
    LearnerProfile,
    SearchProfile,
)
from demur.properties.guarantees.monitors import ForcedLabelMonitor, MistakeMonitor
from demur.properties.guarantees.schemas import attackable_bound, mistake_bound, right_outside_disagreement
from demur.symbolic.syntax.sorts import INT
from demur.symbolic.syntax.terms import variable
from demur.symbolic.theories.algorithms.disagreement import disagreement
from demur.symbolic.theories.dimensions import MAX_STAR_SIZE, has_star
from demur.symbolic.theories.learning import F

s = variable("s", INT)


def _find_star_number(scenario: Scenario) -> int | None:
    """Return the star number of `scenario.concepts`, or 2 if that class is a chain.

    For any other class, return None if the domain is infinite or has more than `MAX_STAR_SIZE` points.
    """
    concepts = scenario.concepts
    if concepts.is_chain:
        return 2
    return (
        star_number(concepts)
        if concepts.domain is not None and len(concepts.domain) <= MAX_STAR_SIZE
        else None
    )


_create_guarantee = partial(Guarantee, learner=disagreement(F), required_parameters={"budget": None})

FORCED_LABELS = _create_guarantee(FORCED, right_outside_disagreement(F), monitor_factory=ForcedLabelMonitor)
MISTAKE_BOUND = _create_guarantee(MISTAKES, mistake_bound(F, lambda T: 0), monitor_factory=MistakeMonitor)
ATTACKABLE_BOUND = _create_guarantee(
    ATTACKABLE,
    attackable_bound(F, s, [~has_star(F, s + 1)]),
    variables={"s": _find_star_number},
    template="at most {bound} attackable points, where s is the star number",
)

PROFILE = LearnerProfile(
    (FORCED_LABELS, MISTAKE_BOUND, ATTACKABLE_BOUND),
    derives_abstention_bounds=True,
    search=SearchProfile(needs_small_classes=True),
)
