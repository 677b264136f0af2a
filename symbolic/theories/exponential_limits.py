"""Bounds on (1 − x/n)ⁿ in terms of exp(−x), and an upper bound on n!/nⁿ."""

from demur.symbolic.kernel import definition, prove
from demur.symbolic.syntax.operators import exp, factorial, log, power
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import all_of, implies, variable, variables
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import (
    exp_log,
    exp_of_log,
    exp_order,
    exp_sum,
    exp_tangent,
    log_above,
    log_power,
    log_tangent,
    power_positive,
    scaled,
)

x, y, t, a, b = variables("x y t a b", REAL)
n = variable("n", INT)

_base = 1 - x / n
_compound = power(_base, n)
_through_logs = prove(
    "a power is the exp of a multiple of a log",
    implies((y > 0) & (n >= 0), power(y, n) == exp(n * log(y))),
    [log_power.of(x=y), power_positive.of(x=y), exp_of_log.of(x=power(y, n))],
).of(y=_base)
_sign = prove(
    "the sign of the base", implies(t >= 1, implies(x < t, 1 - x / t > 0) & implies(x == t, 1 - x / t == 0))
).of(t=n)

compound_below = prove(
    "(1 − x/n)ⁿ ≤ exp(−x)",
    implies((n >= 1) & (x <= n), _compound <= exp(-x)),
    [
        _sign,
        _through_logs,
        log_tangent.of(x=_base),
        prove("n times the tangent", implies((t >= 1) & (y <= 1 - x / t - 1), t * y <= -x)).of(
            t=n, y=log(_base)
        ),
        exp_order.of(x=n * log(_base), y=-x),
        prove("a power of zero", implies((n >= 1) & (y == 0), power(y, n) == 0), unfold=[power]).of(y=_base),
        exp_log.of(x=-x),
    ],
)

_loss = x * x / (n - x)
compound_above = prove(
    "(1 − x/n)ⁿ ≥ exp(−x)(1 − x²/(n − x))",
    implies((n >= 1) & (x < n), _compound >= exp(-x) * (1 - _loss)),
    [
        _sign,
        _through_logs,
        log_above.of(x=_base),
        prove(
            "n times the lower bound on the log",
            implies(all_of(t >= 1, x < t, y >= 1 - 1 / (1 - x / t)), t * y >= -x + -(x * x / (t - x))),
        ).of(t=n, y=log(_base)),
        exp_order.of(x=-x + -_loss, y=n * log(_base)),
        prove(
            "exp lies above its tangent at any point",
            exp(a + -b) >= exp(a) * (1 - b),
            [
                exp_sum.of(x=a, y=-b),
                exp_tangent.of(x=-b),
                exp_log.of(x=a),
                scaled.of(x=1 - b, y=exp(-b), c=exp(a)),
            ],
        ).of(a=-x, b=_loss),
    ],
)

_falling = factorial(n) * power(y, n)
factorial_small = by_induction(
    "n!·yⁿ ≤ y when ny ≤ 1",
    implies(all_of(n >= 1, y >= 0, n * y <= 1), (_falling >= 0) & (_falling <= y)),
    on=n,
    using=[
        prove(
            "the first term",
            implies(n == 1, _falling == y),
            [definition(factorial(n)), definition(power(y, n))],
            [factorial, power],
        ),
        prove(
            "the next term",
            implies(n >= 1, _falling == _falling.where(n=n - 1) * (n * y)),
            [definition(factorial(n)), definition(power(y, n))],
        ),
        prove(
            "a factor of at most 1",
            implies(
                all_of(t >= 1, y >= 0, t * y <= 1),
                ((t - 1) * y <= 1) & implies(a >= 0, (a * (t * y) >= 0) & (a * (t * y) <= a)),
            ),
        ).of(t=n, a=_falling.where(n=n - 1)),
    ],
)
