"""Thresholds and intervals on the line."""

from demur.learners.classes import Intervals, Thresholds
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import BOOL, REAL, function_of
from demur.symbolic.syntax.terms import exists, forall, function, implies, variable, variables

a, b, x, z = variables("a b x z", REAL)
h = variable("h", function_of(REAL, BOOL))

thresholds = define(
    "thresholds",
    [],
    function(h, exists(a, (a >= 0) & (a <= 1) & forall(x, h(x) == (x <= a)))),
    python=Thresholds,
    text="thresholds",
    latex=r"\mathrm{{thresholds}}",
)()
"""The class of all 1{· ≤ a} with a in [0, 1]. Pass `thresholds.value` to `unfold` to unfold it."""

threshold_is_monotone = prove(
    "a threshold labels 1 whatever lies below a positive point",
    implies(thresholds(h) & (z <= x) & h(x), h(z)),
    unfold=[thresholds.value],
)
threshold_at = prove(
    "each point of [0, 1] gives a threshold",
    implies((a >= 0) & (a <= 1) & forall(x, h(x) == (x <= a)), thresholds(h)),
    unfold=[thresholds.value],
)

intervals = define(
    "intervals",
    [],
    function(h, exists(a, b, (a >= 0) & (b <= 1) & forall(x, h(x) == ((a <= x) & (x <= b))))),
    python=Intervals,
    text="intervals",
    latex=r"\mathrm{{intervals}}",
)()
"""The class of all 1{a ≤ · ≤ b} within [0, 1]. It contains the empty concept, for a > b."""
