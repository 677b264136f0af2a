"""Sums over the unordered pairs of a finite set."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import add

from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import ELEMENT, count_of, each, member, size, without
from demur.symbolic.syntax.quantity import define_recursive
from demur.symbolic.syntax.sorts import INT, function_of, list_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    forall,
    function,
    if_,
    implies,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import last_member, member_without, members_split

a, b, c, d = variables("a b c d", ELEMENT)
S, U = variables("S U", list_of(ELEMENT))
g = variable("g", function_of(ELEMENT, ELEMENT, INT))
m, n = variables("m n", INT)

_repeated = member(S.last, S.init)
row = define_recursive(
    "row", [S, g, c], on=S, base=0, step=lambda earlier: earlier + if_(_repeated, 0, g(S.last, c))
)
"""The sum of g(a, `c`) over the distinct members a of `S`."""

pair_sum = define_recursive(
    "pair_sum",
    [S, g],
    on=S,
    base=0,
    step=lambda earlier: earlier + if_(_repeated, 0, row(S.init, g, S.last)),
    text="Σ[pairs of {S}] {g}",
    latex=r"\sum_{{\text{{pairs of }} {S}}} {g}",
)
"""The sum of g(a, b) over the unordered pairs of distinct members of `S`."""


def build_pair_quantifier(first: Term, second: Term, among: Term, condition: Operand) -> Term:
    """Return the formula that `condition` holds for all distinct members `first` and `second` of `among`."""
    distinct = member(first, among) & member(second, among) & (first != second)
    return forall(first, second, implies(distinct, condition))


@cache
def _prove_pair_lifting(left_count: int, right_count: int) -> Step:
    summands = variables(" ".join(f"g{i}" for i in range(left_count + right_count)), g.sort)

    def build_inequality(values: Sequence[Term]) -> Term:
        return reduce(add, values[:left_count], to_term(0)) <= reduce(add, values[left_count:], to_term(0))

    rows = by_induction(
        "an inequality at each member carries over to sums",
        implies(
            each(a, S, build_inequality([summand(a, c) for summand in summands])),
            build_inequality([row(S, summand, c) for summand in summands]),
        ),
        on=S,
        using=[members_split, last_member],
        unfold=[row],
    )
    return by_induction(
        "an inequality at each pair carries over to sums",
        implies(
            build_pair_quantifier(a, b, S, build_inequality([summand(a, b) for summand in summands])),
            build_inequality([pair_sum(S, summand) for summand in summands]),
        ),
        on=S,
        using=[members_split, last_member, rows.of(S=S.init, c=S.last)],
        unfold=[pair_sum],
    )


def prove_pairwise_inequality(
    among: Term, left_summands: Sequence[Term], right_summands: Sequence[Term]
) -> Step:
    """Return the lemma that lifts Σ `left_summands` ≤ Σ `right_summands` from each pair to the pair sums.

    Each summand is a function of two members of `among`.
    """
    summands = {f"g{i}": summand for i, summand in enumerate([*left_summands, *right_summands])}
    return _prove_pair_lifting(len(left_summands), len(right_summands)).of(S=among, **summands)


row_append = prove(
    "a sum over a longer list",
    row(S.append(a), g, c) == row(S, g, c) + if_(member(a, S), 0, g(a, c)),
    unfold=[row],
)
pair_sum_append = prove(
    "the pairs of a longer list",
    pair_sum(S.append(a), g) == pair_sum(S, g) + if_(member(a, S), 0, row(S, g, a)),
    unfold=[pair_sum],
)

_one = function(a, b, 1)
_row_size = by_induction("a sum of ones", row(S, _one, c) == size(S), on=S, unfold=[row, count_of])
_next = prove("one more member", implies(m == n + 1, m * (m - 1) == n * (n - 1) + 2 * n))
number_of_pairs = by_induction(
    "n members make n(n − 1)/2 pairs",
    2 * pair_sum(S, _one) == size(S) * (size(S) - 1),
    on=S,
    using=[_row_size.of(S=S.init, c=S.last), _next.of(m=size(S), n=size(S.init))],
    unfold=[pair_sum, count_of],
)
more_pairs = prove("more members make more pairs", implies((m >= 0) & (m <= n), m * (m - 1) <= n * (n - 1)))

_symmetric = forall(a, b, g(a, b) == g(b, a))
_nonnegative = forall(a, b, g(a, b) >= 0)
_rest = without(S.init, d)
_row_remove = by_induction(
    "a sum without one member",
    row(S, g, c) == row(without(S, d), g, c) + if_(member(d, S), g(d, c), 0),
    on=S,
    using=[row_append.of(S=_rest, a=S.last), member_without.of(S=S.init, a=d, z=S.last)],
    unfold=[row, without, member],
)
_pairs_remove = by_induction(
    "the pairs without one member",
    implies(
        _symmetric,
        pair_sum(S, g) == pair_sum(without(S, d), g) + if_(member(d, S), row(without(S, d), g, d), 0),
    ),
    on=S,
    using=[
        pair_sum_append.of(S=_rest, a=S.last),
        row_append.of(S=_rest, a=S.last, c=d),
        _row_remove.of(S=S.init, c=S.last),
        member_without.of(S=S.init, a=d, z=S.last),
    ],
    unfold=[pair_sum, without, member],
)

_subset = each(a, S, member(a, U))
_smaller = [members_split, last_member, member_without.of(S=U, a=S.last).for_all("z")]
row_nonnegative = by_induction(
    "a sum of terms that are not negative", implies(_nonnegative, row(S, g, c) >= 0), on=S, unfold=[row]
)
_row_subset = by_induction(
    "a sum over a subset is no larger",
    implies(_nonnegative & _subset, row(S, g, c) <= row(U, g, c)),
    on=S,
    varying=[U],
    using=[*_smaller, _row_remove.of(S=U, d=S.last), row_nonnegative.of(S=U)],
    unfold=[row],
)
pair_sum_subset = by_induction(
    "a sum over the pairs of a subset is no larger",
    implies(_symmetric & _nonnegative & _subset, pair_sum(S, g) <= pair_sum(U, g)),
    on=S,
    varying=[U],
    using=[
        *_smaller,
        _pairs_remove.of(S=U, d=S.last),
        _row_subset.of(S=S.init, U=without(U, S.last), c=S.last),
        prove_pairwise_inequality(U, [], [g]),
    ],
    unfold=[pair_sum],
)
