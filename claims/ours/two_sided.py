"""Guarantees of Remark 2.36's two-sided rule, whose abstentions are a subset of those of Algorithm 3."""

from demur.claims.thesis import lemma_2_33
from demur.language import (
    S,
    attack,
    attackable_points,
    by,
    claim,
    disagrees,
    implies,
    leave_one_out,
    prove,
    target,
    x,
)
from demur.properties.guarantees.leave_one_out_two_sided import (
    ATTACKABLE_BOUND,
    ATTACKABLE_WITHOUT_TWINS,
    FORCED_LABELS,
    LEARNER,
)
from demur.symbolic.theories.algorithms.leave_one_out import algorithm_3, two_sided
from demur.symbolic.theories.counting import pointwise
from demur.symbolic.theories.learning import attacks

ID = "demur/two-sided"
SOURCE = "demur, on the two-sided rule of the thesis's Remark 2.36"

forced_labels = claim(
    f"{ID}/forced-labels",
    FORCED_LABELS.theorem,
    says="Outside the disagreement region, the two-sided rule predicts the true label.",
    source=SOURCE,
    proof=by(unfold=[two_sided, disagrees]),
    expect="proved",
)

_attacks_two_sided, _attacks_algorithm_3 = (
    attacks(learner, target, S, x, attack(x)) for learner in (LEARNER, algorithm_3)
)
_fewer_attackable = prove(
    "the two-sided rule has no more attackable points than Algorithm 3",
    attackable_points(LEARNER, target, S, attack) <= attackable_points(algorithm_3, target, S, attack),
    [
        pointwise(x, S, [_attacks_two_sided], [_attacks_algorithm_3]),
        prove(
            "an attack on the two-sided rule is one on Algorithm 3",
            implies(_attacks_two_sided, _attacks_algorithm_3),
            unfold=[attacks, two_sided, leave_one_out],
        ).for_all("x"),
    ],
)

attackable = claim(
    f"{ID}/attackable",
    ATTACKABLE_BOUND.theorem,
    says="If F ∪ {f} has VC dimension at most 1, at most ⌈α⌉ + 1 points of any sample are attackable under "
    "the two-sided rule.",
    source=SOURCE,
    proof=by(_fewer_attackable, lemma_2_33.repaired.fact),
    expect="proved",
)

attackable_without_twins = claim(
    f"{ID}/attackable/no-twins",
    ATTACKABLE_WITHOUT_TWINS.theorem,
    says="Without twins, at most ⌈α⌉ points are attackable under the two-sided rule.",
    source=SOURCE,
    proof=by(_fewer_attackable, lemma_2_33.no_twins.fact),
    expect="proved",
)
