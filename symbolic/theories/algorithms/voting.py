"""The paper's Algorithm 1 and its quantities Φ and ρ, on any class."""

import math

from demur.learners import quantities
from demur.learners.realizable.voting import PairVotes
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import each, member
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import BOOL
from demur.symbolic.syntax.terms import (
    Term,
    empty,
    exists,
    function,
    if_,
    implies,
    indicator,
    maximum,
    pair,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import member_append
from demur.symbolic.theories.learning import (
    ABSTAIN,
    POINT,
    POINTS,
    A,
    F,
    H,
    S,
    alpha,
    extended,
    fits,
    fits_extended,
    fits_labelled,
    fits_split,
    h,
    labelled,
    member_labelled,
    realizable,
    says,
    target,
    x,
    y,
    z,
)
from demur.symbolic.theories.pair_sums import pair_sum, prove_pairwise_inequality

a, b = variables("a b", POINT)
U = variable("U", POINTS)
label, p, q = variables("label p q", BOOL)

side = define_recursive(
    "side",
    [H, label],
    on=H,
    base=empty(POINTS),
    step=lambda earlier: if_(H.last.second == label, earlier.append(H.last.first), earlier),
    text="points({H}, {label})",
    latex="{{{H}}}^{{{label}}}",
)
"""S^ℓ: the points of `H` whose label is `label`."""

_constant_sample = labelled(function(z, label), U)
allows = define(
    "allows", [F, label, U, a, p, b, q], realizable(F, extended(extended(_constant_sample, a, p), b, q))
)
"""The condition that some concept of `F` is `label` on all of `U`, `p` at `a`, and `q` at `b`."""

_labelling_indicators = [
    indicator(allows(F, label, U, a, first, b, second)) for first in (0, 1) for second in (0, 1)
]
phi = define(
    "phi",
    [F, label, a, b, U],
    _labelling_indicators[0] + _labelling_indicators[1] + _labelling_indicators[2] + _labelling_indicators[3],
    python=lambda F, label, a, b, U: quantities.phi(F, int(label), (a, b), U),
    text="Φ[{label}]({{{a}, {b}}}, {U})",
    latex=r"\Phi_{{{label}}}(\{{{a}, {b}\}}, {U})",
)
"""Φ: the number of labellings of `a` and `b` by the concepts of `F` that are `label` on all of `U`."""

vote = define("vote", [F, label, x, U, a, b], phi(F, label, a, b, U) - phi(F, label, a, b, U.append(x)))
"""The decrease in Φ when `x` is appended to `U`."""

_vote = function(a, b, vote(F, label, x, U, a, b))
rho = define(
    "rho",
    [F, label, x, S, U],
    pair_sum(S, _vote),
    text="ρ[{label}]({x}, {S}, {U})",
    latex=r"\rho_{{{label}}}({x}, {S}, {U})",
)

votes = define(
    "votes",
    [F, H, x, label],
    rho(F, ~label, x, side(H, label), side(H, ~label)),
    python=lambda F, H, x, label: quantities.votes(F, H, x, int(label)),
)
"""The number of votes for `label` at `x` after the history `H`."""


def build_voting_rule(for_0: Term, for_1: Term) -> Term:
    """Return the learner of Algorithm 1, given the votes `for_0` and `for_1` as terms in `H` and `x`."""
    by_votes = if_(maximum(for_0, for_1) > alpha, says(for_1 > for_0), ABSTAIN)
    by_consistency = if_(
        ~realizable(F, extended(H, x, 1)), says(0), if_(~realizable(F, extended(H, x, 0)), says(1), by_votes)
    )
    return function(
        H, x, if_(side(H, 1).is_empty, says(0), if_(side(H, 0).is_empty, says(1), by_consistency))
    )


_for_0, _for_1 = votes(F, H, x, 0), votes(F, H, x, 1)
pair_votes = define(
    "pair_votes",
    [F, alpha],
    build_voting_rule(_for_0, _for_1),
    python=lambda F, alpha: Predictor(lambda: PairVotes(F, math.floor(alpha))),
)
"""Algorithm 1 of the paper. Vote counts are integers, so it depends only on ⌊`alpha`⌋."""

has_both_labels = define("has_both_labels", [H], ~side(H, 0).is_empty & ~side(H, 1).is_empty)

side_extended = prove(
    "one label's points after a round",
    side(extended(H, x, y), label) == if_(y == label, side(H, label).append(x), side(H, label)),
    unfold=[side],
)
member_side = by_induction(
    "one label's points",
    member(z, side(H, label)) == member(pair(z, label), H),
    on=H,
    using=[member_append.of(S=side(H.init, label), a=H.last.first)],
    unfold=[side, member],
)
side_fitted = prove(
    "a concept that fits the history gives each side its label",
    implies(fits(h, H) & member(z, side(H, label)), h(z) == label),
    [member_side],
    unfold=[fits],
)
fits_constant = by_induction(
    "a constant concept fits a history that lacks the other label",
    implies(side(H, ~label).is_empty, fits(function(z, label), H)),
    on=H,
    using=[fits_split.of(h=function(z, label))],
    unfold=[side],
)
side_labelled = prove(
    "one label's points in a labelled list",
    member(z, side(labelled(target, A), label)) == (member(z, A) & (target(z) == label)),
    [member_side.of(H=labelled(target, A)), member_labelled.of(e=pair(z, label), h=target, S=A)],
)

allows_means = prove(
    "an allowed labelling of a pair",
    allows(F, label, U, a, p, b, q)
    == exists(h, F(h) & each(z, U, h(z) == label) & (h(a) == p) & (h(b) == q)),
    [
        fits_extended.of(H=extended(_constant_sample, a, p), x=b, y=q).for_all("h"),
        fits_extended.of(H=_constant_sample, x=a, y=p).for_all("h"),
        fits_labelled.of(h=function(z, label), f=variable("g", h.sort), S=U).for_all("g"),
    ],
    unfold=[allows, realizable],
)
allowed_by = prove(
    "a concept allows its own labelling",
    implies(F(h) & each(z, U, h(z) == label) & (h(a) == p) & (h(b) == q), allows(F, label, U, a, p, b, q)),
    [allows_means],
)
_shrinks = prove(
    "one more point allows nothing new",
    implies(allows(F, label, U.append(x), a, p, b, q), allows(F, label, U, a, p, b, q)),
    [allows_means, allows_means.of(U=U.append(x)), member_append.of(S=U, a=x).for_all("z")],
).for_all("p", "q")
vote_counts = prove(
    "a pair's vote counts the labellings that it loses",
    vote(F, label, x, U, a, b)
    >= indicator(allows(F, label, U, a, p, b, q) & ~allows(F, label, U.append(x), a, p, b, q)),
    [_shrinks],
    unfold=[vote, phi],
)
vote_nonnegative = prove("Φ never grows", vote(F, label, x, U, a, b) >= 0, [vote_counts])
rho_nonnegative = prove(
    "votes are not negative",
    rho(F, label, x, S, U) >= 0,
    [prove_pairwise_inequality(S, [], [_vote]), vote_nonnegative.for_all("a", "b")],
    unfold=[rho],
)
phi_at_most_four = prove("a pair has four labellings", phi(F, label, a, b, U) <= 4, unfold=[phi])

allows_swapped = prove(
    "a pair has no order",
    allows(F, label, U, a, p, b, q) == allows(F, label, U, b, q, a, p),
    [allows_means, allows_means.of(a=b, p=q, b=a, q=p)],
)
phi_symmetric = prove(
    "Φ is symmetric",
    phi(F, label, a, b, U) == phi(F, label, b, a, U),
    [allows_swapped.for_all("p", "q")],
    unfold=[phi],
)
vote_symmetric = prove(
    "a vote is symmetric",
    vote(F, label, x, U, a, b) == vote(F, label, x, U, b, a),
    [phi_symmetric, phi_symmetric.of(U=U.append(x))],
    unfold=[vote],
)

abstains_means = prove(
    "when the learner abstains",
    (pair_votes(F, alpha)(H, x) == ABSTAIN)
    == (
        has_both_labels(H)
        & realizable(F, extended(H, x, 0))
        & realizable(F, extended(H, x, 1))
        & (_for_0 <= alpha)
        & (_for_1 <= alpha)
    ),
    unfold=[pair_votes, has_both_labels],
)
