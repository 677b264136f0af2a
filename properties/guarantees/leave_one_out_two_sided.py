"""The guarantees of `leave-one-out-two-sided`: the forced labels and attackable bounds of `leave-one-out`."""

from dataclasses import replace

from demur.properties.guarantees import leave_one_out
from demur.properties.guarantees.guarantee import LearnerProfile
from demur.symbolic.theories.algorithms.leave_one_out import two_sided
from demur.symbolic.theories.learning import F, alpha, f

LEARNER = two_sided(F, f, alpha)

FORCED_LABELS = replace(leave_one_out.FORCED_LABELS, learner=LEARNER)
ATTACKABLE_WITHOUT_TWINS = replace(leave_one_out.ATTACKABLE_WITHOUT_TWINS, learner=LEARNER)
ATTACKABLE_BOUND = replace(leave_one_out.ATTACKABLE_BOUND, learner=LEARNER)
PRINTED_MISTAKE_BOUND = replace(leave_one_out.MISTAKE_BOUND, learner=LEARNER)

PROFILE = LearnerProfile(
    (FORCED_LABELS, ATTACKABLE_WITHOUT_TWINS, ATTACKABLE_BOUND),
    derives_abstention_bounds=True,
    refuted=(PRINTED_MISTAKE_BOUND,),
)
