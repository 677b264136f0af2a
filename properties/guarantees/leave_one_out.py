"""The guarantees of `leave-one-out` on a class F, with reference f. The learner L is free."""

from demur.counterexamples.scenario import Scenario
from demur.internal.rationals import format_short_repr
from demur.learners.potentials import Gamma
from demur.properties.guarantees.guarantee import (
    ATTACKABLE,
    FORCED,
    MISTAKES,
    POTENTIAL,
    Guarantee,
    LearnerProfile,
    SearchProfile,
    get_parameters,
)
from demur.properties.guarantees.monitors import ForcedLabelMonitor, MistakeMonitor, PotentialMonitor
from demur.properties.guarantees.schemas import (
    attackable_bound,
    mistake_bound,
    potential_step,
    right_outside_disagreement,
)
from demur.symbolic.syntax.terms import Term, ceil
from demur.symbolic.theories.algorithms.leave_one_out import algorithm_3, gamma
from demur.symbolic.theories.learning import F, alpha, f
from demur.symbolic.theories.trees import tree_like, twin_free, vc_at_most_one


def build_potential(history: Term) -> Term:
    return gamma(F, f, history)


class GammaMonitor(PotentialMonitor):
    def create_potential(self, scenario: Scenario) -> Gamma:
        return Gamma(scenario.concepts, get_parameters(scenario).get("reference"))

    def describe_insufficient_drop(self, potential_drop: int) -> str | None:
        if potential_drop >= self.alpha:
            return None
        after = self.potential.value
        before = after + potential_drop - 1
        bound_text = format_short_repr(before + 1 - self.alpha)
        return f"and γ goes from {before} to {after}: above γ + 1 − α = {bound_text}"


VC_ONE = (alpha > 0, vc_at_most_one(F))
TREE_LIKE = (alpha > 0, tree_like(F, f))

FORCED_LABELS = Guarantee(FORCED, right_outside_disagreement(F), algorithm_3, ForcedLabelMonitor)
GAMMA_DROP = Guarantee(
    POTENTIAL,
    potential_step(F, build_potential, alpha, 1, VC_ONE),
    algorithm_3,
    GammaMonitor,
    template="γ rises by at most 1 a round, less α on a mistake",
)
MISTAKE_BOUND = Guarantee(
    MISTAKES, mistake_bound(F, lambda T: T / alpha, VC_ONE), algorithm_3, MistakeMonitor
)
ATTACKABLE_WITHOUT_TWINS = Guarantee(
    ATTACKABLE,
    attackable_bound(F, ceil(alpha), [*TREE_LIKE, twin_free(F, f)]),
    algorithm_3,
    template="at most {bound} attackable points in a class without twins",
)
ATTACKABLE_BOUND = Guarantee(ATTACKABLE, attackable_bound(F, ceil(alpha) + 1, TREE_LIKE), algorithm_3)

PROFILE = LearnerProfile(
    (FORCED_LABELS, GAMMA_DROP, MISTAKE_BOUND, ATTACKABLE_WITHOUT_TWINS, ATTACKABLE_BOUND),
    derives_abstention_bounds=True,
    search=SearchProfile(favors_negatives=True),
    hint="It needs VC dimension 1: give a class of your own a vc_dimension attribute.",
)
