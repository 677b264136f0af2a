"""Example 2.28: on thresholds, Algorithm 3 is the disagreement-based learner."""

from demur.language import alpha, by, claim, disagreement, leave_one_out, realizable, statement, thresholds
from demur.symbolic.theories.algorithms.leave_one_out_thresholds import H, a0_small, zero
from demur.symbolic.theories.line import x

same = leave_one_out(thresholds, zero, alpha)(H, x) == disagreement(thresholds)(H, x)

example_2_28 = claim(
    "thesis/example-2.28",
    given=[alpha > 1, realizable(thresholds, H)],
    then=same,
    says="On thresholds with the reference 0 and α > 1, Algorithm 3 answers as the disagreement-based "
    "learner does.",
    source="Thesis, Example 2.28",
    kind="step",
    note="A threshold labels x ≤ a with 1, as in Example 2.24; this example prints x < a.",
    proof=by(a0_small, unfold=[leave_one_out, disagreement, zero.value]),
    twin=statement([alpha >= 1, realizable(thresholds, H)], same),
    expect="proved",
)
