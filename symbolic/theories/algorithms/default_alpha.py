"""The thesis's choice α = √(T / log T), which balances T/α mistakes against α log T abstentions."""

from fractions import Fraction

from demur.symbolic.kernel import compute, prove
from demur.symbolic.syntax.operators import log, sqrt
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import all_of, implies, variable, variables
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import log_difference, log_order, root
from demur.symbolic.theories.learning import T
from demur.symbolic.theories.novelty import capped_harmonic
from demur.symbolic.theories.sums import unrolled

tuned = sqrt(T / log(T))
rate = sqrt(T * log(T))

_t, _l, _a, _r = variables("t l a r", REAL)
_values = {"t": T, "l": log(T), "a": tuned, "r": rate}
_large = (_t >= 2) & (_l >= Fraction(2, 3))

log_large = prove(
    "log T ≥ 2/3 from T = 2 on",
    implies(T >= 2, log(T) >= Fraction(2, 3)),
    [log_order.of(x=2, y=T), compute("log 2 ≥ 2/3", log(2) >= Fraction(2, 3))],
)
defined = prove(
    "T / log T and T log T are positive",
    implies(T >= 2, all_of(log(T) > 0, T / log(T) > 0, T * log(T) > 0)),
    [log_large, prove("signs", implies(_large, (_t / _l > 0) & (_t * _l > 0))).of(t=T, l=log(T))],
)
_roots = all_of(_a >= 0, _a * _a == _t / _l, _r >= 0, _r * _r == _t * _l)
_balanced = all_of(_a > 0, _t / _a == _r, _a * _l == _r, _a * _a * _l == _t, _r >= 1)
balanced = prove(
    "T/α = α log T = √(T log T)",
    implies(T >= 2, _balanced.where(**_values)),
    [
        log_large,
        defined,
        root.of(x=T / log(T)),
        root.of(x=T * log(T)),
        prove("two roots", implies(_large & _roots, _balanced)).of(**_values),
    ],
)

k = variable("k", INT)
_capped = capped_harmonic(k, T)
capped_below_rounds = by_induction(
    "Σ min(1, k/i) ≤ T", implies(T >= 0, _capped <= T), on=T, using=unrolled(_capped)
)
_next_term = prove(
    "a multiple of a step of log",
    implies((_r >= 0) & (_t > 0) & (_a - _l <= -1 / _t), _r / _t <= _r * _l - _r * _a),
)
capped_below_log = by_induction(
    "Σ min(1, k/i) ≤ k(1 + log(T/k))",
    implies((k >= 1) & (k <= T), _capped <= k * (1 + log(T) - log(k))),
    on=T,
    using=[
        *unrolled(_capped),
        capped_below_rounds,
        log_difference.of(x=T - 1, y=T),
        _next_term.of(r=k, t=T, a=log(T - 1), l=log(T)),
    ],
)
