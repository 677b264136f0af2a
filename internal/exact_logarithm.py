"""Exact evaluation of integer-valued functions of a natural logarithm."""

from collections.abc import Callable
from decimal import Context
from fractions import Fraction


def evaluate_at_log(step_function: Callable[[Fraction], int], number: int) -> int:
    """Return `step_function(ln(number))` exactly.

    `step_function` must be monotone with rational discontinuities, and `number` must be at least 2.
    """
    digits = 20
    while True:
        # `Context.ln` is correctly rounded, so the adjacent decimals enclose the irrational logarithm.
        context = Context(prec=digits)
        log = context.ln(number)
        value = step_function(Fraction(context.next_minus(log)))
        if value == step_function(Fraction(context.next_plus(log))):
            return value
        digits *= 2
