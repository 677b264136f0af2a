"""Finite sums, and the harmonic numbers."""

from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import log, terms_of, total, total_of
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import INT, REAL, function_of
from demur.symbolic.syntax.terms import Term, forall, if_, implies, variable, variables
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import log_difference, log_one

i, j, k, m, n = variables("i j k m n", INT)
c = variable("c", REAL)
g, u = variables("g u", function_of(INT, REAL))

total_empty = prove("an empty sum", implies(n < m, total_of(m, n, g) == 0), unfold=[total_of, terms_of])
total_last = prove(
    "a sum is its last term plus the rest",
    implies(m <= n, total_of(m, n, g) == total_of(m, n - 1, g) + g(n)),
    unfold=[total_of, terms_of],
)


def unrolled(summed: Term) -> list[Step]:
    """Return the base and step lemmas for an induction on the upper limit of the sum `summed`."""
    low, high, summand = summed.arguments
    return [
        total_last.of(m=low, n=high, g=summand),
        total_empty.of(m=low, n=high, g=summand),
        total_empty.of(m=low, n=high - 1, g=summand),
    ]


def _prove_by_term_count(name: str, goal: Term, *sums: Term) -> Step:
    """Prove `goal` by induction on n − m + 1, the possibly negative term count of each sum in `sums`."""
    upper_limit = m + k - 1
    facts = [fact for sum_term in sums for fact in unrolled(sum_term.where(n=upper_limit))]
    induction = by_induction(name, goal.where(n=upper_limit), on=k, using=facts)
    return prove(name, goal, [induction.of(k=n - m + 1)])


total_monotone = _prove_by_term_count(
    "sums keep order",
    implies(forall(i, implies((m <= i) & (i <= n), g(i) <= u(i))), total_of(m, n, g) <= total_of(m, n, u)),
    total_of(m, n, g),
    total_of(m, n, u),
)
total_gap = _prove_by_term_count(
    "sums differ by at least the gap at one term",
    implies(
        forall(i, implies((m <= i) & (i <= n), g(i) <= u(i))),
        total_of(m, n, g) + if_((m <= j) & (j <= n), u(j) - g(j), 0) <= total_of(m, n, u),
    ),
    total_of(m, n, g),
    total_of(m, n, u),
)
_both = total(i, m, n, g(i) + u(i))
total_add = _prove_by_term_count(
    "a sum of sums",
    _both == total_of(m, n, g) + total_of(m, n, u),
    _both,
    total_of(m, n, g),
    total_of(m, n, u),
)
_multiple = total(i, m, n, c * g(i))
total_scale = _prove_by_term_count(
    "a factor leaves a sum", _multiple == c * total_of(m, n, g), _multiple, total_of(m, n, g)
)
_w = variable("w", g.sort)
total_linear = _prove_by_term_count(
    "a linear equation at each term carries over to sums",
    implies(
        forall(i, g(i) == u(i) + c * _w(i)), total_of(m, n, g) == total_of(m, n, u) + c * total_of(m, n, _w)
    ),
    *(total_of(m, n, summand) for summand in (g, u, _w)),
)
total_constant = _prove_by_term_count(
    "a sum of equal terms", implies(n >= m - 1, total(i, m, n, c) == (n - m + 1) * c), total(i, m, n, c)
)
_differences = total(i, m, n, g(i) - g(i - 1))
total_telescopes = _prove_by_term_count(
    "a telescoping sum", implies(n >= m - 1, _differences == g(n) - g(m - 1)), _differences
)

harmonic = define("harmonic", [n], total(i, 1, n, 1 / i), text="H({n})", latex="H_{{{n}}}")

_H = total(i, 1, n, 1 / i)
harmonic_step = prove(
    "the next harmonic number",
    implies(n >= 1, harmonic(n) == harmonic(n - 1) + 1 / n) & implies(n <= 0, harmonic(n) == 0),
    unrolled(_H),
    unfold=[harmonic],
)
_r = variable("r", REAL)
_minus_one = prove("the sign of a quotient", implies(_r > 0, (-1 / _r == -(1 / _r)) & (1 / _r > 0)))
harmonic_nonnegative = by_induction(
    "harmonic numbers are not negative", harmonic(n) >= 0, on=n, using=[harmonic_step, _minus_one.of(r=n)]
)
harmonic_above = by_induction(
    "H(n) ≥ log(n + 1)",
    implies(n >= 0, harmonic(n) >= log(n + 1)),
    on=n,
    using=[harmonic_step, log_one, log_difference.of(x=n + 1, y=n)],
)
harmonic_below = by_induction(
    "H(n) ≤ 1 + log n",
    implies(n >= 1, harmonic(n) <= 1 + log(n)),
    on=n,
    using=[
        harmonic_step,
        harmonic_step.of(n=n - 1),
        log_one,
        log_difference.of(x=n - 1, y=n),
        _minus_one.of(r=n),
    ],
)
