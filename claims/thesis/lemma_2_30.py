"""Lemma 2.30: γₜ ≤ γₜ₋₁ − α·[mistake at t] + 1, and equations (2.1) and (2.2), which imply this bound."""

from demur.language import (
    F,
    H,
    alpha,
    by,
    claim,
    count,
    disagrees,
    extended,
    f,
    function,
    gamma,
    implies,
    leave_one_out,
    pair,
    prove,
    realizable,
    statement,
    vc_at_most_one,
    x,
    y,
)
from demur.properties.guarantees.leave_one_out import FORCED_LABELS, GAMMA_DROP
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.algorithms.leave_one_out import (
    d,
    estimate_means,
    fits_others,
    gamma_given,
    given_means,
    in_estimate,
    mistake_means,
    restricted,
)
from demur.symbolic.theories.counting import count_append, count_remove, member_append, pointwise
from demur.symbolic.theories.learning import e, h
from demur.symbolic.theories.potentials import realizable_earlier
from demur.symbolic.theories.trees import shatters_pair

HEADLINE = "thesis/theorem-2.29/mistakes"

after, new = extended(H, x, y), pair(x, y)
in_old_gamma, in_new_gamma = in_estimate(F, f, H, e), in_estimate(F, f, after, e)


def is_in_restricted_gamma(label: Term) -> Term:
    """Return the formula e ∈ Γ(H, F^{x → `label`})."""
    return in_estimate(restricted(F, x, label), f, H, e)


one_more = prove(
    "fitting S_f after one more round",
    fits_others(h, f, after, e) == (fits_others(h, f, H, e) & implies((e != new) & (f(x) != y), h(x) == y)),
    [member_append.of(S=H, a=new, z=d).for_all("d"), member_append.of(S=H, a=new, z=new)],
    unfold=[fits_others],
)
old_members = prove(
    "an old example is in the new Γ only if it was in Γ, and, if f was wrong, in Γ of F^{x → y}",
    implies(in_new_gamma, in_old_gamma & implies((e != new) & (f(x) != y), is_in_restricted_gamma(y))),
    [one_more.for_all("h"), estimate_means, estimate_means.of(H=after), given_means],
)
only_new = prove(
    "besides the old examples, Γ can gain only the new one",
    gamma(F, f, after) <= count(e, H, in_new_gamma & (e != new)) + 1,
    [
        count_remove.of(S=after, P=function(e, in_new_gamma), a=new),
        count_append.of(S=H, a=new, P=function(e, in_new_gamma & (e != new))),
    ],
    unfold=[gamma],
)
grows_slowly = prove(
    "γ rises by at most 1",
    gamma(F, f, after) <= gamma(F, f, H) + 1,
    [only_new, old_members.for_all("e"), pointwise(e, H, [in_new_gamma & (e != new)], [in_old_gamma])],
    unfold=[gamma],
)

equation_2_1 = claim(
    "thesis/equation-2.1",
    given=[realizable(F, after), y != f(x)],
    then=gamma(F, f, after) <= gamma_given(F, f, H, x, y) + 1,
    says="After a round on which the reference is wrong, γ is at most 1 more than it was with that label "
    "fixed.",
    source="Thesis, equation (2.1)",
    kind="step",
    headline=HEADLINE,
    proof=by(
        only_new,
        old_members.for_all("e"),
        pointwise(e, H, [in_new_gamma & (e != new)], [is_in_restricted_gamma(y)]),
        unfold=[gamma, gamma_given],
    ),
    twin=statement([realizable(F, after), y != f(x)], gamma(F, f, after) <= gamma_given(F, f, H, x, y)),
    expect="proved",
)

disjoint = prove(
    "a member of both restricted estimates would be shattered together with x",
    implies(is_in_restricted_gamma(~f(x)) & is_in_restricted_gamma(f(x)), shatters_pair(F, x, e.first)),
    [given_means.of(y=~f(x)), given_means.of(y=f(x))],
    unfold=[shatters_pair],
)
within = prove(
    "restricting the class shrinks Γ",
    implies(is_in_restricted_gamma(y), in_old_gamma),
    [given_means, estimate_means],
)
split = gamma_given(F, f, H, x, ~f(x)) + gamma_given(F, f, H, x, f(x)) <= gamma(F, f, H)

equation_2_2 = claim(
    "thesis/equation-2.2",
    given=[vc_at_most_one(F), realizable(F, H)],
    then=split,
    says="In VC dimension 1, the estimates for the two labels of x together are no larger than γ.",
    source="Thesis, equation (2.2)",
    kind="step",
    headline=HEADLINE,
    proof=by(
        disjoint.for_all("e"),
        within.of(y=~f(x)).for_all("e"),
        within.of(y=f(x)).for_all("e"),
        pointwise(e, H, [is_in_restricted_gamma(~f(x)), is_in_restricted_gamma(f(x))], [in_old_gamma]),
        unfold=[gamma, gamma_given, vc_at_most_one],
    ),
    twin=statement([realizable(F, H)], split),
    expect="proved",
)

drop = GAMMA_DROP.theorem
lemma_2_30 = claim(
    "thesis/lemma-2.30",
    drop,
    says="In each round γ rises by at most 1, less α if Algorithm 3 makes a mistake.",
    source="Thesis, Lemma 2.30",
    headline=HEADLINE,
    note="It holds for any reference f, in the class or not.",
    proof=by(mistake_means, equation_2_1.fact, equation_2_2.fact, grows_slowly, realizable_earlier),
    twin=statement([alpha > 0, realizable(F, after)], drop.conclusion),
    expect="proved",
)

forced = claim(
    "thesis/lemma-2.30/forced-labels",
    FORCED_LABELS.theorem,
    says="Outside the disagreement region, Algorithm 3 predicts the true label.",
    source="Thesis, proof of Lemma 2.30",
    kind="step",
    headline=HEADLINE,
    proof=by(unfold=[leave_one_out, disagrees]),
    expect="proved",
)
