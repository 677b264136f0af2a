"""Cardinality bounds by rank in a preorder and by a union bound, for counting attackable points."""

from demur.symbolic.kernel import choice, prove
from demur.symbolic.syntax.operators import ELEMENT, count, count_of, each, member, sum_over, sum_over_of
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of
from demur.symbolic.syntax.terms import (
    ceil,
    choose,
    exists,
    forall,
    implies,
    indicator,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import (
    P,
    S,
    a,
    before,
    count_none,
    count_remove,
    last_member,
    least_member,
    members_split,
    pointwise,
    v,
    z,
)

alpha, c = variables("alpha c", REAL)
i, k = variables("i k", INT)
case = variable("case", function_of(INT, ELEMENT, BOOL))
w, g, u = variables("w g u", function_of(ELEMENT, REAL))

_is_first = member(a, S) & P(a) & each(v, S, implies(P(v), before(a, v)))
_first = choose(a, _is_first)
_later = P(z) & (z != a) & before(a, z)
_preorder = forall(
    z, v, implies(member(z, S) & member(v, S) & P(z) & P(v), before(z, v) | before(v, z))
) & forall(z, v, a, implies(before(z, v) & before(v, a), before(z, a)))

_from_first = prove(
    "all the others come after the first",
    implies(_is_first, count_of(S, P) <= count(z, S, _later) + 1),
    [count_remove, pointwise(z, S, [P(z) & (z != a)], [_later])],
)
rank_bound = prove(
    "at most ⌈α⌉ count if fewer than α others come after each",
    implies(
        (alpha > -1) & _preorder & each(a, S, implies(P(a), count(z, S, _later) < alpha)),
        count_of(S, P) <= ceil(alpha),
    ),
    [least_member, count_none, choice(a, _is_first), _from_first.of(a=_first)],
)

_some_case = exists(i, (i >= 1) & (i <= k) & case(i, z))
_earlier_case = _some_case.where(k=k - 1)
union_bound = by_induction(
    "a union of k sets of at most c members",
    implies(
        (k >= 0) & forall(i, implies((i >= 1) & (i <= k), count(z, S, case(i, z)) <= c)),
        count(z, S, _some_case) <= k * c,
    ),
    on=k,
    using=[
        prove(
            "the last case apart",
            count(z, S, _some_case) <= count(z, S, _earlier_case) + count(z, S, case(k, z)),
            [pointwise(z, S, [_some_case], [_earlier_case, case(k, z)])],
        ),
        prove("no case", implies(k <= 0, count(z, S, _some_case) <= 0), [pointwise(z, S, [_some_case], [])]),
    ],
)

sum_monotone = by_induction(
    "an inequality at each entry carries over to sums",
    implies(each(z, S, w(z) <= g(z)), sum_over_of(S, w) <= sum_over_of(S, g)),
    on=S,
    using=[members_split, last_member],
    unfold=[sum_over_of],
)
sums_added = by_induction(
    "an inequality at each entry carries over to sums",
    implies(each(z, S, w(z) + g(z) <= u(z)), sum_over_of(S, w) + sum_over_of(S, g) <= sum_over_of(S, u)),
    on=S,
    using=[members_split, last_member],
    unfold=[sum_over_of],
)
count_below_entries = by_induction(
    "no more members count than entries do",
    count_of(S, P) <= sum_over(z, S, indicator(P(z))),
    on=S,
    unfold=[count_of, sum_over_of],
)
