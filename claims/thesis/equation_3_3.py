"""Equation 3.3: the number N of updates of Algorithm 6 for which the batches' waiting times sum to T."""

from fractions import Fraction

from demur.claims.thesis.noisy_setting import HEADLINE
from demur.language import INT, REAL, by, by_induction, claim, implies, power, prove, total, variables
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.analysis import power_positive
from demur.symbolic.theories.sums import unrolled

SOURCE = "Thesis, Equation 3.3"
SHRINK, GROW = Fraction(2, 3), Fraction(3, 2)
i, N, T = variables("i N T", INT)
M, u, v = variables("M u v", REAL)

PRINTED_N = [M > 0, T >= 1, N >= 1, power(GROW, N) == T / (12 * M) + GROW]
"""The premises that N = log(T/(12M) + 3/2)/log(3/2) and that this value is an integer."""
_hints = {"M": range(1, 5), "N": range(1, 5), "T": range(1, 100)}


def sum_waiting_times(update_count: Term) -> Term:
    return total(i, 1, update_count, 6 * M / power(SHRINK, i))


_inverse = by_induction("(2/3)ᴺ(3/2)ᴺ = 1", power(SHRINK, N) * power(GROW, N) == 1, on=N, unfold=[power])
_geometric = by_induction(
    "the geometric sum",
    implies(N >= 0, sum_waiting_times(N) == 18 * M * (power(GROW, N) - 1)),
    on=N,
    using=[
        *unrolled(sum_waiting_times(N)),
        prove(
            "dividing by an inverse",
            implies((u > 0) & (u * v == 1), 6 * M / u == 6 * M * v),
            [prove("a multiple of 1", implies(u * v == 1, u * (M * v) == M))],
        ).of(u=power(SHRINK, N), v=power(GROW, N)),
        _inverse,
        power_positive.of(x=SHRINK, n=N),
        prove(
            "one more factor",
            implies(N >= 1, M * power(GROW, N) == GROW * (M * power(GROW, N - 1)))
            & implies(N == 0, M * power(GROW, N) == M),
            unfold=[power],
        ),
    ],
)

repaired = claim(
    "thesis/equation-3.3/repaired",
    given=PRINTED_N,
    then=sum_waiting_times(N - 1) == T,
    says="Where N = log(T/(12M) + 3/2)/log(3/2) is whole, it is one more than the solution: the first N − 1 "
    "terms of Σ 6M/(2/3)ⁱ add up to T.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        _geometric.of(N=N - 1),
        prove(
            "one factor less", implies(N >= 1, power(GROW, N) == GROW * power(GROW, N - 1)), unfold=[power]
        ),
        prove(
            "solving for T", implies((M > 0) & (GROW * u == v / (12 * M) + GROW), 18 * M * (u - 1) == v)
        ).of(u=power(GROW, N - 1), v=T),
    ),
    defined=[power_positive.of(x=SHRINK).for_all("n")],
    hints=_hints,
    expect="proved",
)

equation_3_3 = claim(
    "thesis/equation-3.3",
    given=PRINTED_N,
    then=sum_waiting_times(N) == T,
    says="N = log(T/(12M) + 3/2)/log(3/2) solves Σ 6M/(2/3)ⁱ = T, the sum running from 1 to N.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The sum is defined only where that N is whole, and is then 3T/2 + 9M. The slip is harmless, since "
    "only an upper bound on N is needed.",
    hints=_hints,
    repair=repaired,
    expect="refuted",
)
