"""Proof of the bounds on the attackable points of Algorithm 3. One target labels S and every attack.

As in the thesis, a point is positive if the target differs from the reference f on it, and otherwise
negative.
"""

from demur.language import (
    POINTS,
    F,
    S,
    all_of,
    alpha,
    attack,
    attackable_points,
    ceil,
    count,
    define,
    each,
    exists,
    f,
    forall,
    function,
    gamma,
    implies,
    labelled,
    member,
    one,
    pair,
    prove,
    target,
    tree_like,
    twin_free,
    variable,
    x,
)
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.algorithms.leave_one_out import (
    abstention_means,
    algorithm_3,
    count_labelled,
    d,
    fits_others,
    gamma_given,
    given_means,
    in_estimate,
    restricted,
)
from demur.symbolic.theories.counting import (
    count_none,
    count_subset,
    count_unique,
    least_member,
    pointwise,
)
from demur.symbolic.theories.counting_bounds import rank_bound
from demur.symbolic.theories.learning import (
    A,
    attacks,
    disagrees_means,
    e,
    fits_labelled,
    h,
    member_labelled,
    z,
)
from demur.symbolic.theories.trees import (
    above,
    ancestor_reflexive,
    ancestor_transitive,
    branches_off,
    chain,
    departs,
    inherited,
    q,
    r,
    separated,
    u,
    v,
)

B = variable("B", POINTS)
history = labelled(target, A)
setting = tree_like(F, f) & F(target)


def is_positive_point(point: Term) -> Term:
    return departs(target, point)


def is_attacked_point(point: Term, attack_points: Term | None = None) -> Term:
    """Return the formula that `attack_points`, by default `attack(point)`, is an attack on `point`."""
    return attacks(algorithm_3, target, S, point, attack(point) if attack_points is None else attack_points)


def is_gamma_member(point: Term, other: Term, points: Term = A) -> Term:
    """Return the formula `other` ∈ Γ(`points`, F^{point → f(point)}), for a member `other` of `points`."""
    return in_estimate(
        restricted(F, point, f(point)), f, labelled(target, points), pair(other, target(other))
    )


branches_no_later = define(
    "branches_no_later",
    [F, f, target, u, v],
    forall(q, implies(is_positive_point(q) & above(q, u), above(q, v))),
    text="pos({u}) ≼ pos({v})",
    latex=r"\mathrm{{pos}}({u}) \preceq \mathrm{{pos}}({v})",
)
"""The order pos(u) ≼ pos(v), where pos(u) is the deepest positive ancestor of u."""


def build_branching_order(left: Term, right: Term) -> Term:
    return branches_no_later(F, f, target, left, right)


# Consequences of a successful attack

is_alternative = F(h) & (h(u) != target(u)) & each(z, A, h(z) == target(z))
has_alternative = prove(
    "an attack holds the rest of S, and some concept that fits it errs at the attacked point",
    implies(is_attacked_point(u, A), each(z, S, implies(z != u, member(z, A))) & exists(h, is_alternative)),
    [
        abstention_means.of(H=history, x=u),
        disagrees_means.of(H=history, x=u),
        fits_labelled.of(f=h, h=target, S=A).for_all("h"),
    ],
    unfold=[attacks],
)
small_estimate = prove(
    "an attack has a₀ < α",
    implies(is_attacked_point(u, A), count(z, A, is_gamma_member(u, z)) < alpha),
    [
        abstention_means.of(H=history, x=u),
        count_labelled.of(h=target, S=A, P=function(e, in_estimate(restricted(F, u, f(u)), f, history, e))),
    ],
    unfold=[attacks, gamma, gamma_given],
)

keeps = each(z, A, implies(is_positive_point(z) & (z != v), departs(h, z)))
left_out = prove(
    "a concept that departs at the other positives fits S_f without v",
    implies(keeps, fits_others(h, f, history, pair(v, target(v)))),
    [member_labelled.of(e=d, h=target, S=A).for_all("d")],
    unfold=[fits_others],
)
counted = prove(
    "v counts towards a₀ at a negative u if a concept right on u and the other positives errs at v",
    implies(
        all_of(F(target), ~is_positive_point(u), F(h), ~departs(h, u), keeps, h(v) != target(v)),
        is_gamma_member(u, v),
    ),
    [given_means.of(x=u, y=f(u), H=history, e=pair(v, target(v))), left_out, left_out.of(h=target)],
)

# Positive points

deepest = prove(
    "an attackable positive lies below every positive of S",
    implies(
        all_of(setting, is_attacked_point(u, A), is_positive_point(u), member(v, S), is_positive_point(v)),
        above(v, u),
    ),
    [has_alternative, ancestor_reflexive.of(x=u), branches_off.of(h=target, h1=h, x=v, z=u).for_all("h")],
)
not_both = prove(
    "two positives cannot both be attacked",
    implies(
        all_of(setting, *(member(w, S) & is_positive_point(w) & is_attacked_point(w) for w in (u, v))),
        u == v,
    ),
    [
        deepest.of(u=v, v=u, A=attack(v)),
        has_alternative.of(A=attack(u)),
        inherited.of(x=u, z=v).for_all("h"),
    ],
)
positives = count(x, S, is_attacked_point(x) & is_positive_point(x))
one_positive = prove(
    "at most one positive is attackable",
    implies(setting, positives <= 1),
    [
        not_both.for_all("u", "v"),
        count_unique.of(S=S, P=function(x, is_attacked_point(x) & is_positive_point(x))),
    ],
)

# Negative points

earlier_total = prove(
    "of two points, one leaves the target's path no later",
    implies(setting, build_branching_order(u, v) | build_branching_order(v, u)),
    [chain.of(h=target).for_all("x", "z"), ancestor_transitive.for_all("x", "z", "u")],
    unfold=[branches_no_later],
)
earlier_transitive = prove(
    "leaving no later is transitive",
    implies(build_branching_order(u, v) & build_branching_order(v, r), build_branching_order(u, r)),
    unfold=[branches_no_later],
)
injected_above = prove(
    "the positives in an attack on a negative are its ancestors",
    implies(
        all_of(setting, is_attacked_point(u, A), ~is_positive_point(u), member(q, A), is_positive_point(q)),
        above(q, u),
    ),
    [has_alternative, branches_off.of(h1=target, x=q, z=u).for_all("h")],
)
two_negatives = all_of(
    setting,
    is_attacked_point(u, A),
    is_attacked_point(v, B),
    member(u, S),
    u != v,
    ~is_positive_point(u),
    ~is_positive_point(v),
    build_branching_order(u, v),
)
later_counts = prove(
    "an attackable negative that leaves the path no earlier than u counts towards u's a₀",
    implies(two_negatives, is_gamma_member(u, v)),
    [
        has_alternative.of(u=v, A=B),
        injected_above.for_all("q"),
        inherited.of(z=v).for_all("x", "h"),
        counted.for_all("h"),
    ],
    unfold=[branches_no_later],
)


def is_attacked_negative_point(point: Term) -> Term:
    return is_attacked_point(point) & ~is_positive_point(point)


later = is_attacked_negative_point(z) & (z != u) & build_branching_order(u, z)
in_attack = member(z, attack(u)) & is_gamma_member(u, z, attack(u))
later_in_attack = prove(
    "the later attackable negatives are members of u's Γ",
    implies(all_of(setting, member(u, S), is_attacked_negative_point(u), member(z, S), later), in_attack),
    [has_alternative.of(A=attack(u)), later_counts.of(v=z, A=attack(u), B=attack(z))],
)
in_gamma = function(z, is_gamma_member(u, z, attack(u)))
few_later = prove(
    "fewer than α attackable negatives leave the path no earlier than an attackable negative",
    implies(setting & member(u, S) & is_attacked_negative_point(u), count(z, S, later) < alpha),
    [
        later_in_attack.for_all("z"),
        count_subset.of(S=S, U=attack(u), P=function(z, later), Q=in_gamma),
        small_estimate.of(A=attack(u)),
    ],
)
negatives = count(x, S, is_attacked_negative_point(x))
ranking = {
    "S": S,
    "P": function(x, is_attacked_negative_point(x)),
    "before": function(u, v, build_branching_order(u, v)),
}
preorder = [earlier_total.for_all("u", "v"), earlier_transitive.for_all("u", "v", "r")]
few_negatives = prove(
    "at most ⌈α⌉ negatives are attackable",
    implies(setting & (alpha > 0), negatives <= ceil(alpha)),
    [rank_bound.of(**ranking), *preorder, few_later.for_all("u")],
)

total = attackable_points(algorithm_3, target, S, attack)
by_label = prove(
    "an attackable point is positive or negative",
    total == positives + negatives,
    [
        pointwise(
            x,
            S,
            [is_attacked_point(x)],
            [is_attacked_point(x) & is_positive_point(x), is_attacked_negative_point(x)],
        ),
        pointwise(
            x,
            S,
            [is_attacked_point(x) & is_positive_point(x), is_attacked_negative_point(x)],
            [is_attacked_point(x)],
        ),
    ],
)

# Without twins, an attackable positive lowers the bound on the negatives by 1


def is_deepest_member(point: Term, condition: Term) -> Term:
    """Return the formula that `point` is the deepest of the members z of A that satisfy `condition`."""
    return member(point, A) & condition.where(z=point) & each(z, A, implies(condition, above(z, point)))


has_lowest = [
    prove(
        f"among {description}, one is deepest",
        implies(setting & one(z, A, condition), exists(r, is_deepest_member(r, condition))),
        [
            least_member.of(S=A, P=function(z, condition), before=function(u, v, above(v, u))),
            chain.of(h=target).for_all("x", "z"),
            ancestor_transitive.for_all("x", "z", "u"),
        ],
    )
    for description, condition in (
        ("some positives", is_positive_point(z)),
        ("the other positives", is_positive_point(z) & (z != v)),
    )
]
droppable = F(h) & ~departs(h, v)
drops_lowest = prove(
    "without twins, some concept drops the deepest positive and keeps the others",
    implies(
        all_of(setting, twin_free(F, f), is_deepest_member(v, is_positive_point(z)), exists(h, droppable)),
        exists(h, droppable & keeps),
    ),
    [has_lowest[1], separated.of(x=v).for_all("z"), inherited.for_all("x", "z", "h")],
    unfold=[twin_free],
)
twin_free_attack = all_of(setting, twin_free(F, f), is_attacked_point(u, A), ~is_positive_point(u))
lowest_counts = prove(
    "the deepest positive in an attack on a negative counts towards its a₀",
    implies(
        twin_free_attack & is_deepest_member(v, is_positive_point(z)) & exists(h, droppable),
        is_gamma_member(u, v),
    ),
    [drops_lowest, injected_above.of(q=v), inherited.of(x=v, z=u).for_all("h"), counted.for_all("h")],
)
attacked_positive = member(r, S) & is_attacked_point(r) & is_positive_point(r)
some_positive_counts = prove(
    "if a positive is attackable, some positive counts towards a₀ in each attack on a negative",
    implies(twin_free_attack & attacked_positive, one(v, A, is_positive_point(v) & is_gamma_member(u, v))),
    [
        has_alternative,
        has_alternative.of(u=r, A=attack(r)),
        has_lowest[0],
        inherited.of(x=r).for_all("z", "h"),
        lowest_counts.for_all("v"),
    ],
)
of_label = [
    is_gamma_member(u, z, attack(u)) & label for label in (is_positive_point(z), ~is_positive_point(z))
]
fewer_later = prove(
    "then fewer than α − 1 attackable negatives leave the path no earlier than an attackable negative",
    implies(
        all_of(setting, twin_free(F, f), attacked_positive, member(u, S), is_attacked_negative_point(u)),
        count(z, S, later) < alpha - 1,
    ),
    [
        later_in_attack.for_all("z"),
        count_subset.of(S=S, U=attack(u), P=function(z, later), Q=function(z, of_label[1])),
        some_positive_counts.of(A=attack(u)),
        count_none.of(S=attack(u), P=function(z, of_label[0])),
        pointwise(z, attack(u), of_label, [in_gamma(z)]),
        small_estimate.of(A=attack(u)),
    ],
)
fewer_negatives = prove(
    "without twins, an attackable positive leaves at most ⌈α − 1⌉ attackable negatives",
    implies(all_of(setting, twin_free(F, f), alpha > 0, attacked_positive), negatives <= ceil(alpha - 1)),
    [rank_bound.of(**ranking, alpha=alpha - 1), *preorder, fewer_later.for_all("u")],
)
