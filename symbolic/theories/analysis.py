"""Lemmas about log, exp, square roots and powers, derived from the axioms in `trusted`."""

from fractions import Fraction

from demur.symbolic.kernel import prove, trusted
from demur.symbolic.syntax.operators import exp, log, power, sqrt
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import implies, variable, variables
from demur.symbolic.tactics import by_induction

x, y, c = variables("x y c", REAL)
n = variable("n", INT)

root = trusted("square root")
log_product = trusted("log of a product")
log_tangent = trusted("log lies below its tangent")
exp_log = trusted("exp inverts log")

scaled = prove("multiplying an inequality", implies((x <= y) & (c >= 0), c * x <= c * y))
quotient = prove("a quotient times its denominator", implies(y != 0, y * (x / y) == x))
quotient_positive = prove("a quotient of positive numbers", implies((x > 0) & (y > 0), x / y > 0))

log_one = prove("log 1 = 0", log(1) == 0, [log_product.of(x=1, y=1)])
log_quotient = prove(
    "log of a quotient",
    implies((x > 0) & (y > 0), log(x / y) == log(x) - log(y)),
    [log_product.of(x=y, y=x / y), quotient, quotient_positive],
)
_gap = prove(
    "a quotient less one",
    implies(y > 0, (x / y - 1 == (x - y) / y) & ((x / y < 1) == (x < y))),
)
log_difference = prove(
    "log is concave",
    implies((x > 0) & (y > 0), log(x) - log(y) <= (x - y) / y),
    [log_quotient, log_tangent.of(x=x / y), quotient_positive, _gap],
)
log_increasing = prove(
    "log is increasing",
    implies((x > 0) & (x < y), log(x) < log(y)),
    [log_quotient, log_tangent.of(x=x / y), quotient_positive, _gap],
)
log_order = prove(
    "log keeps order",
    implies((x > 0) & (y > 0), ((log(x) <= log(y)) == (x <= y)) & ((log(x) < log(y)) == (x < y))),
    [log_increasing, log_increasing.of(x=y, y=x)],
)
log_sign = prove(
    "the sign of log",
    implies(x > 0, ((log(x) > 0) == (x > 1)) & ((log(x) >= 0) == (x >= 1))),
    [log_order.of(x=1, y=x), log_one],
)
log_above = prove(
    "log lies above 1 − 1/x",
    implies(x > 0, log(x) >= 1 - 1 / x),
    [log_quotient.of(x=1, y=x), log_tangent.of(x=1 / x), quotient_positive.of(x=1, y=x), log_one],
)

exp_of_log = prove(
    "exp of a log", implies(x > 0, exp(log(x)) == x), [exp_log.of(x=log(x)), log_order.of(y=exp(log(x)))]
)
exp_zero = prove("exp 0 = 1", exp(0) == 1, [exp_of_log.of(x=1), log_one])
exp_order = prove(
    "exp keeps order",
    ((exp(x) <= exp(y)) == (x <= y)) & ((exp(x) < exp(y)) == (x < y)),
    [exp_log, exp_log.of(x=y), log_order.of(x=exp(x), y=exp(y))],
)
product_positive = prove("a product of positive numbers", implies((x > 0) & (y > 0), x * y > 0))
exp_sum = prove(
    "exp of a sum",
    exp(x + y) == exp(x) * exp(y),
    [
        exp_log,
        exp_log.of(x=y),
        log_product.of(x=exp(x), y=exp(y)),
        product_positive.of(x=exp(x), y=exp(y)),
        exp_of_log.of(x=exp(x) * exp(y)),
    ],
)
exp_tangent = prove("exp lies above its tangent", exp(x) >= 1 + x, [exp_log, log_tangent.of(x=exp(x))])

_squares = prove("squares keep order", implies((c >= 0) & (y >= 0), (y <= c) == (y * y <= c * c)))
root_above = prove(
    "a lower bound on a root",
    implies((x >= 0) & (y >= 0), (y <= sqrt(x)) == (y * y <= x)),
    [root, _squares.of(c=sqrt(x))],
)
root_below = prove(
    "an upper bound on a root",
    implies((x >= 0) & (y >= 0), (sqrt(x) <= y) == (x <= y * y)),
    [root, _squares.of(y=sqrt(x), c=y)],
)
root_positive = prove("a root is positive", implies(x > 0, sqrt(x) > 0), [root_below.of(y=Fraction(0))])
log_root = prove(
    "log of a root",
    implies(x > 0, log(x) == 2 * log(sqrt(x))),
    [root, root_positive, log_product.of(x=sqrt(x), y=sqrt(x))],
)

power_positive = by_induction("a power is positive", implies(x > 0, power(x, n) > 0), on=n, unfold=[power])
power_nonnegative = by_induction(
    "a power is not negative", implies(x >= 0, power(x, n) >= 0), on=n, unfold=[power]
)
log_power = by_induction(
    "log of a power",
    implies((x > 0) & (n >= 0), log(power(x, n)) == n * log(x)),
    on=n,
    using=[log_one, power_positive.of(n=n - 1), log_product.of(x=power(x, n - 1), y=x)],
    unfold=[power],
)
