"""The condition under which Algorithm 2 of the thesis predicts a forced label."""

from demur.claims.thesis.theorem_2_22_mistakes import SMALL
from demur.language import F, T, by, claim, disagreement, disagrees, right_outside_disagreement
from demur.properties.guarantees.shattering import FORCED_LABELS
from demur.symbolic.theories.algorithms.shattering import algorithm_2, level, shattering
from demur.symbolic.theories.shattering import d, has_dimension, rho_when_forced

forced_labels = claim(
    "demur/shattering/forced-labels",
    FORCED_LABELS.theorem,
    says="Algorithm 2 predicts the label that the history forces, unless ρₖ = 0 at a level k > 0.",
    source="demur, on Algorithm 2 of the thesis",
    note="The level drops at most once a round, so ρₖ can be 0. The learner then abstains on every point.",
    proof=by(rho_when_forced.of(k=level()), unfold=[shattering, disagreement, disagrees]),
    twin=right_outside_disagreement(F, [T >= 1, has_dimension(F, d)]).where(L=algorithm_2),
    hints=SMALL,
    expect="proved",
)
