"""The definitions of novelty and measurability that the module `exchangeability` uses.

`Q(S, z)` is the condition that z is novel relative to the points S. This module constructs no proof, so that
evaluating a bound imports no proof.
"""

from fractions import Fraction

from demur.symbolic.syntax.operators import (
    ELEMENT,
    count,
    each,
    jointly_measurable,
    mean,
    member,
    total,
    without,
)
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, distribution_of, function_of, list_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    forall,
    function,
    implies,
    indicator,
    minimum,
    variable,
    variables,
)

x, z, v = variables("x z v", ELEMENT)
S, U, Z = variables("S U Z", list_of(ELEMENT))
Q = variable("Q", function_of(S.sort, ELEMENT, BOOL))
D = variable("D", distribution_of(ELEMENT))
i, n = variables("i n", INT)
k, p = variables("k p", REAL)

contained = define(
    "contained", [S, U], each(v, S, member(v, U)), text="{S} ⊆ {U}", latex=r"{S} \subseteq {U}"
)
hereditary = define(
    "hereditary",
    [Q],
    forall(S, U, z, implies(contained(S, U) & Q(U, z), Q(S, z)))
    & forall(S, z, implies(Q(S, z), ~member(z, S))),
)
"""The condition that `Q(S, z)` implies z ∉ S, and implies `Q` for each subset of S in any order."""
rare = define("rare", [Q, k], forall(S, count(z, S, Q(without(S, z), z)) <= k))

stands_out = define_recursive(
    "stands_out",
    [Q, D, n, S, z],
    on=n,
    varying=[S],
    base=indicator(Q(S, z)) + Fraction(0),
    step=lambda later: mean(x, D, later(S.append(x))),
)
"""The probability that `z` is novel relative to `S` and `n` further draws."""


def build_probability_term(draws: Operand, points: Term, point: Term = z) -> Term:
    return stands_out(Q, D, draws, points, point)


novelty = define("novelty", [Q, D, n, S], mean(z, D, build_probability_term(n, S)))
"""The probability that a new draw is novel relative to `S` and `n` further draws."""


two_draws = function(z, x, build_probability_term(n, S.append(x)))
measurable_chances = define("measurable_chances", [Q, D], forall(n, S, jointly_measurable(D, two_draws)))
"""The condition that `stands_out(Q, D, n, S + x, z)` is jointly measurable in z and x, for all n and S.

By Tonelli's theorem it holds if "z is novel relative to S and the draws" is an event for each S and draw
count.
"""


def capped_harmonic(limit: Operand, draws: Operand) -> Term:
    """Return the term Σ min(1, `limit`/i) for i from 1 to `draws`."""
    return total(i, 1, n, minimum(1, k / i)).where(k=limit, n=draws)
