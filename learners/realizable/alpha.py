"""Parsing of the parameter α, and integer defaults that are equivalent to the theorems' values of α."""

from fractions import Fraction
from functools import lru_cache
from math import isqrt

from demur.internal.errors import InputError
from demur.internal.exact_logarithm import evaluate_at_log
from demur.internal.rationals import format_short_repr, parse_rational


def parse_alpha(raw: object, *, may_be_zero: bool = False) -> Fraction:
    try:
        alpha = parse_rational(raw)
    except InputError as error:
        raise InputError(f"alpha: {error}") from None
    if alpha.numerator < (0 if may_be_zero else 1):
        relation = "of at least" if may_be_zero else "above"
        raise InputError(f"alpha is {format_short_repr(alpha)}. Give a number {relation} 0.")
    return alpha


@lru_cache(maxsize=1024)
def compute_thesis_alpha(horizon: int | None) -> int:
    """Return ⌈√(T / ln T)⌉ for T = `horizon` (thesis, Theorems 2.29 and 2.37).

    An integer count is at least the result exactly if the count is at least √(T / ln T). Raise `InputError`
    if `horizon` is None or below 2.
    """
    if horizon is None or horizon < 2:
        raise InputError("the default alpha, √(T / log T), needs a horizon T of at least 2. Give alpha.")
    return evaluate_at_log(lambda log: isqrt(horizon // log), horizon) + 1


@lru_cache(maxsize=1024)
def compute_voting_alpha(horizon: int | None, size: int = 2) -> int:
    """Return ⌊T^(s²/(s+1))⌋ for T = `horizon` and s = `size`, which is the paper's T^(4/3) for pairs.

    This α balances T^s/α mistakes against α^(1/s) attackable points. An integer vote count exceeds the result
    exactly if the count exceeds T^(s²/(s+1)). Raise `InputError` if `horizon` is None or below 1.
    """
    if horizon is None or horizon < 1:
        raise InputError(
            "the default alpha is a power of the horizon, which is missing. Give alpha or horizon."
        )
    power, root = horizon ** (size * size), 0
    for bit in reversed(range(power.bit_length() // (size + 1) + 1)):
        if (root | 1 << bit) ** (size + 1) <= power:
            root |= 1 << bit
    return root
