"""Example 2.24: on thresholds, a sample of d positives and n − d negatives has γ = n − d."""

from demur.language import (
    all_of,
    by,
    claim,
    each,
    function,
    gamma,
    implies,
    member,
    one,
    prove,
    realizable,
    statement,
    thresholds,
    variables,
)
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.algorithms.leave_one_out_thresholds import (
    H,
    cut_at,
    d,
    e,
    fits_keeps,
    gamma_means,
    in_gamma,
    in_range,
    is_largest,
    keeps_means,
    negative_in_gamma,
    negatives,
    one_largest,
    only_largest,
    zero,
)
from demur.symbolic.theories.counting import count_none, least_member, pointwise
from demur.symbolic.theories.line import a

SOURCE = "Thesis, Example 2.24"

u, v = variables("u v", e.sort)
given = [realizable(thresholds, H), in_range, one(e, H, e.second & (e.first > 0))]
size = gamma(thresholds, zero, H)


def prove_rightmost_exists(condition: Term) -> Step:
    """Return a proof that the examples d of H that satisfy `condition`, if any, have a rightmost member."""
    return least_member.of(S=H, P=function(d, condition), before=function(u, v, u.first >= v.first))


has_largest = prove(
    "some positive is the largest",
    implies(given[2], one(e, H, is_largest & (e.first > 0))),
    [prove_rightmost_exists(d.second)],
)
other = d.second & (d != e)
largest = all_of(*given[:2], member(e, H), is_largest, e.first > 0)
parted = prove(
    "a threshold between it and the other positives puts it in Γ",
    implies(all_of(largest, a >= 0, a < e.first, each(d, H, implies(other, d.first <= a))), in_gamma),
    [cut_at, gamma_means, keeps_means, fits_keeps],
    unfold=[realizable],
)
largest_in_gamma = prove(
    "the next largest positive, or 0, is such a threshold",
    implies(largest, in_gamma),
    [prove_rightmost_exists(other), parted.of(a=0), parted.of(a=u.first).for_all("u")],
)
in_both = in_gamma & e.second

example_2_24 = claim(
    "thesis/example-2.24",
    given=given,
    then=size == negatives,
    says="On thresholds with the reference 0, γ is the number n − d of negatives.",
    source=SOURCE,
    kind="step",
    note="The example rightly finds Γ = {x_d, …, x_n}, which has n − d + 1 points. A positive at 0 is set "
    "aside here, since every threshold labels it 1.",
    repair=claim(
        "thesis/example-2.24/repaired",
        given=given,
        then=size == negatives + 1,
        says="If some positive lies above 0, then γ = n − d + 1.",
        source=SOURCE,
        kind="step",
        proof=by(
            prove(
                "γ ≤ n − d + 1",
                size <= negatives + 1,
                [
                    only_largest.for_all("e"),
                    pointwise(e, H, [in_gamma], [~e.second, is_largest]),
                    one_largest,
                ],
                unfold=[gamma],
            ),
            prove(
                "γ ≥ n − d + 1",
                implies(all_of(*given), size >= negatives + 1),
                [
                    has_largest,
                    largest_in_gamma.for_all("e"),
                    count_none.of(S=H, P=function(e, in_both)),
                    negative_in_gamma.for_all("e"),
                    pointwise(e, H, [~e.second, in_both], [in_gamma]),
                ],
                unfold=[gamma],
            ),
        ),
        twin=statement(given[:2], size == negatives + 1),
        expect="proved",
    ),
    expect="refuted",
)
