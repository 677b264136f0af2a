"""The guarantees of `box-evidence` on boxes of dimension p, with threshold α. The learner L is free."""

from functools import partial

from demur.counterexamples.scenario import Scenario
from demur.internal.rationals import format_short_repr
from demur.learners.classes import Boxes
from demur.learners.potentials import EvidenceRetired
from demur.properties.guarantees.guarantee import (
    ATTACKABLE,
    FORCED,
    MISTAKES,
    POTENTIAL,
    Guarantee,
    LearnerProfile,
    SearchProfile,
)
from demur.properties.guarantees.monitors import ForcedLabelMonitor, MistakeMonitor, PotentialMonitor
from demur.properties.guarantees.schemas import (
    attackable_bound,
    mistake_bound,
    on_points_of,
    potential_step,
    right_outside_disagreement,
)
from demur.symbolic.syntax.statement import statement
from demur.symbolic.syntax.terms import Term, ceil, indicator
from demur.symbolic.theories.boxes import algorithm_4, boxes, has_positive, live_evidence, negative_rounds, p
from demur.symbolic.theories.learning import H, L, alpha, extended, realizable, wrong, x, y


def build_potential(history: Term) -> Term:
    """Return the potential of `history`: its live evidence minus 1 per negative round.

    One coordinate of each negative example is always live. The potential includes α until the first positive
    example.
    """
    return live_evidence(p, history) - negative_rounds(history) + alpha * indicator(~has_positive(history))


class EvidenceMonitor(PotentialMonitor):
    def create_potential(self, scenario: Scenario) -> EvidenceRetired:
        assert isinstance(scenario.concepts, Boxes)
        return EvidenceRetired(scenario.concepts)

    def describe_insufficient_drop(self, potential_drop: int) -> str | None:
        if potential_drop >= self.alpha:
            return None
        alpha_text = format_short_repr(self.alpha)
        return f"which retires {potential_drop} of the (round, coordinate) pairs: fewer than α = {alpha_text}"


PARAMETERS = (p >= 1, alpha > 0)

evidence_retired = potential_step(boxes(p), build_potential, alpha, p - 1, PARAMETERS)
"""A weaker form of `MISTAKE_RETIRES`, in which the drop by α is offset by the round's increase of p − 1."""

_create_guarantee = partial(
    Guarantee,
    learner=algorithm_4,
    variables={"p": lambda scenario: getattr(scenario.concepts, "dimension", None)},
)
_on = on_points_of(boxes(p))
_before, _after = _on(H), _on(extended(H, x, y))

FORCED_LABELS = _create_guarantee(
    FORCED, right_outside_disagreement(boxes(p), PARAMETERS), monitor_factory=ForcedLabelMonitor
)
MISTAKE_RETIRES = _create_guarantee(
    POTENTIAL,
    statement(
        [*PARAMETERS, realizable(boxes(p), _after), has_positive(_before), _on(wrong(L, H, x, y))],
        live_evidence(p, _before) - live_evidence(p, _after) >= alpha,
    ),
    monitor_factory=EvidenceMonitor,
    template="a mistake after the first positive retires at least {bound} (round, coordinate) pairs",
)
MISTAKE_BOUND = _create_guarantee(
    MISTAKES,
    mistake_bound(boxes(p), lambda T: 1 + (p - 1) * T / alpha, PARAMETERS),
    monitor_factory=MistakeMonitor,
)
ATTACKABLE_BOUND = _create_guarantee(
    ATTACKABLE, attackable_bound(boxes(p), 2 * p * (ceil(alpha) + 1), PARAMETERS)
)

PROFILE = LearnerProfile(
    (FORCED_LABELS, MISTAKE_RETIRES, MISTAKE_BOUND, ATTACKABLE_BOUND),
    derives_abstention_bounds=True,
    search=SearchProfile(favors_negatives=True),
)
