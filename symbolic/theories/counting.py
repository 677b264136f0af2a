"""Finite sets represented as lists, with lemmas about membership and cardinality."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import add

from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import (
    ELEMENT,
    count,
    count_of,
    each,
    joined,
    length,
    member,
    one,
    size,
    without,
)
from demur.symbolic.syntax.quantity import define_recursive
from demur.symbolic.syntax.sorts import BOOL, REAL, function_of, list_of
from demur.symbolic.syntax.terms import (
    Term,
    empty,
    forall,
    function,
    if_,
    implies,
    indicator,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction

a, z, v = variables("a z v", ELEMENT)
S, U = variables("S U", list_of(ELEMENT))
P, Q = variables("P Q", function_of(ELEMENT, BOOL))
before = variable("before", function_of(ELEMENT, ELEMENT, BOOL))

member_empty = prove("the empty list has no member", ~member(z, empty(S.sort)), unfold=[member])
member_append = prove(
    "members of a longer list", member(z, S.append(a)) == (member(z, S) | (z == a)), unfold=[member]
)
member_joined = by_induction(
    "members of two lists joined",
    member(z, joined(S, U)) == (member(z, S) | member(z, U)),
    on=U,
    using=[member_append.of(S=joined(S, U.init), a=U.last)],
    unfold=[member, joined],
)
member_without = by_induction(
    "members after a removal",
    member(z, without(S, a)) == (member(z, S) & (z != a)),
    on=S,
    using=[member_append.of(S=without(S.init, a), a=S.last)],
    unfold=[member, without],
)

count_range = by_induction(
    "a count lies between 0 and the length",
    (count_of(S, P) >= 0) & (count_of(S, P) <= length(S)),
    on=S,
    unfold=[count_of, length],
)


members_split = prove(
    "a member is the last entry or an earlier one",
    member(z, S) == (~S.is_empty & (member(z, S.init) | (z == S.last))),
    unfold=[member],
).for_all("z")
last_member = prove("the last entry is a member", S.is_empty | member(S.last, S), unfold=[member])


@cache
def _prove_count_lifting(left_count: int, right_count: int) -> Step:
    predicates = variables(" ".join(f"P{i}" for i in range(left_count + right_count)), P.sort)
    sides = predicates[:left_count], predicates[left_count:]
    left_indicators, right_indicators = (
        reduce(add, [indicator(predicate(z)) for predicate in side], to_term(0)) for side in sides
    )
    left_total, right_total = (
        reduce(add, [count_of(S, predicate) for predicate in side], to_term(0)) for side in sides
    )
    return by_induction(
        "an inequality at each member carries over to counts",
        implies(each(z, S, left_indicators <= right_indicators), left_total <= right_total),
        on=S,
        using=[members_split, last_member],
        unfold=[count_of],
    )


def pointwise(bound: Term, among: Term, fewer: Sequence[Term], more: Sequence[Term]) -> Step:
    """Return the lemma that lifts Σ [`fewer`] ≤ Σ [`more`] at each member of `among` to the counts.

    `fewer` and `more` are conditions on the variable `bound`. The conclusion is Σ |`fewer`| ≤ Σ |`more`|.
    """
    predicates = {f"P{i}": function(bound, condition) for i, condition in enumerate([*fewer, *more])}
    return _prove_count_lifting(len(fewer), len(more)).of(S=among, **predicates)


count_append = prove(
    "a count over a longer list",
    count_of(S.append(a), P) == count_of(S, P) + indicator(P(a) & ~member(a, S)),
    unfold=[count_of],
)
count_none = by_induction(
    "a count is positive exactly when some member counts",
    (count_of(S, P) >= 1) == one(z, S, P(z)),
    on=S,
    using=[members_split, last_member, count_range.of(S=S.init)],
    unfold=[count_of],
)
count_remove = by_induction(
    "a count without one member",
    count_of(S, P) == count(z, S, P(z) & (z != a)) + indicator(member(a, S) & P(a)),
    on=S,
    unfold=[count_of, member],
)
count_unique = by_induction(
    "at most one counts if any two that count are equal",
    implies(forall(z, v, implies(member(z, S) & member(v, S) & P(z) & P(v), z == v)), count_of(S, P) <= 1),
    on=S,
    using=[members_split, last_member, count_none.of(S=S.init)],
    unfold=[count_of],
)

_subset = implies(each(z, S, implies(P(z), member(z, U) & Q(z))), count_of(S, P) <= count_of(U, Q))
count_subset = by_induction(
    "a subset is no larger",
    _subset,
    on=S,
    varying=[Q],
    using=[
        members_split,
        last_member,
        count_range.of(S=U, P=Q),
        count_remove.of(S=U, P=Q, a=S.last),
    ],
    unfold=[count_of],
)
size_at_most_length = prove(
    "no more members than entries", size(S) <= length(S), [count_range.of(P=function(z, True))]
)

_total = forall(z, v, implies(member(z, S) & member(v, S) & P(z) & P(v), before(z, v) | before(v, z)))
_transitive = forall(z, v, a, implies(before(z, v) & before(v, a), before(z, a)))
least_member = by_induction(
    "a finite set has a least member in any total preorder",
    implies(
        _total & _transitive & one(z, S, P(z)),
        one(z, S, P(z) & each(v, S, implies(P(v), before(z, v)))),
    ),
    on=S,
    using=[members_split, last_member],
)

filtered = define_recursive(
    "filtered",
    [S, P],
    on=S,
    base=S,
    step=lambda earlier: if_(P(S.last), earlier.append(S.last), earlier),
    text="[{P.var} ∈ {S} : {P.body}]",
    latex=r"[{P.var} \in {S} : {P.body}]",
)
member_filtered = by_induction(
    "members that pass a test",
    member(z, filtered(S, P)) == (member(z, S) & P(z)),
    on=S,
    using=[member_append.of(S=filtered(S.init, P), a=S.last)],
    unfold=[member, filtered],
)

height = variable("height", function_of(ELEMENT, REAL))
highest_member = by_induction(
    "a finite set has a highest member",
    implies(one(z, S, P(z)), one(z, S, P(z) & each(v, S, implies(P(v), height(v) <= height(z))))),
    on=S,
    using=[members_split, last_member],
)
