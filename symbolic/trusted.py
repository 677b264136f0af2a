"""The axioms that a proof may use without checking. Each is a textbook result, and none mentions a learner.

The facts and the kernel's rules have this model in ZFC. A sort is a non-empty set, and a function sort has
all functions. A distribution is a probability measure whose σ-algebra contains each singleton and, on the
reals, each Borel set. It comes with a positive linear extension of its integral to all bounded functions,
which exists by the Hahn-Banach theorem. `mean` is that extension, or the integral of an unbounded integrable
function, or else arbitrary. So U[0,1] is a distribution, and only "independent draws commute" needs
measurability: without that premise, a well-ordering of [0,1] is a counterexample.
"""

from types import MappingProxyType

from demur.symbolic.syntax.operators import (
    ELEMENT,
    discrete,
    exp,
    jointly_measurable,
    log,
    mean,
    mean_of,
    sqrt,
)
from demur.symbolic.syntax.sorts import REAL, distribution_of, function_of
from demur.symbolic.syntax.terms import exists, forall, implies, indicator, variable, variables

x, y, c, B = variables("x y c B", REAL)
z, v = variables("z v", ELEMENT)
g, w = variables("g w", function_of(ELEMENT, REAL))
q = variable("q", function_of(ELEMENT, ELEMENT, REAL))
D = variable("D", distribution_of(ELEMENT))
_on_line = variable("D", distribution_of(REAL))

_both_bounded = forall(z, (abs(g(z)) <= B) & (abs(w(z)) <= B))

FACTS = MappingProxyType(
    {
        "square root": implies(x >= 0, (sqrt(x) >= 0) & (sqrt(x) * sqrt(x) == x)),
        "log of a product": implies((x > 0) & (y > 0), log(x * y) == log(x) + log(y)),
        "log lies below its tangent": implies(x > 0, log(x) <= x - 1),
        "exp inverts log": (exp(x) > 0) & (log(exp(x)) == x),
        "Hoeffding's lemma": implies((c >= 0) & (c <= 1), 1 - c + c * exp(x) <= exp(c * x + x * x / 8)),
        "mean of a constant": mean(z, D, c) == c,
        "mean is linear": implies(
            _both_bounded, mean(z, D, g(z) + c * w(z)) == mean_of(D, g) + c * mean_of(D, w)
        ),
        "mean is monotone": implies(_both_bounded & forall(z, g(z) <= w(z)), mean_of(D, g) <= mean_of(D, w)),
        "independent draws commute": implies(
            jointly_measurable(D, q) & forall(z, v, abs(q(z, v)) <= B),
            mean(z, D, mean(v, D, q(z, v))) == mean(v, D, mean(z, D, q(z, v))),
        ),
        "a discrete distribution measures every function": implies(discrete(D), jointly_measurable(D, q)),
        "a distribution without atoms has every quantile": implies(
            forall(y, mean(x, _on_line, indicator(x == y)) == 0) & (c > 0) & (c < 1),
            exists(y, mean(x, _on_line, indicator(x <= y)) == c),
        ),
    }
)
