"""An anytime-valid confidence interval for the mean of independent, identically distributed values.

For values X ≥ 0 with mean m and a stake λ in [0, 1], the product of the factors 1 − λ + λX/m is a nonnegative
martingale, and so is a weighted average over several stakes. By Ville's inequality, that e-value ever reaches
1/δ with probability at most δ. It decreases in m, so every m at which it has reached 1/δ is a lower bound.
"""

import math
from collections.abc import Mapping
from fractions import Fraction

from flint import arb, fmpq

type Counts = Mapping[Fraction, int]
"""The number of observations of each value."""

_STAKE_WEIGHTS = {
    Fraction(1): Fraction(1, 2),
    **dict.fromkeys(map(Fraction, ("15/16", "1/2", "1/8", "1/64")), Fraction(1, 8)),
}
"""The mixture weight of each stake, summing to 1. Stake 1 suits low variance; small stakes, rare events."""
_LOG_RANGE = 64.0
_BISECTION_STEPS = 20


def compute_interval(
    counts: Counts, minimum: Fraction, maximum: Fraction, error_probability: Fraction
) -> tuple[Fraction, Fraction]:
    """Return a confidence interval for the mean of a distribution on [`minimum`, `maximum`].

    `counts` maps each observed value to its frequency. For any stopping rule, the mean lies outside the
    interval with probability at most `error_probability`. Raise `ValueError` if a value in `counts` is
    outside [`minimum`, `maximum`].
    """
    if not all(minimum <= value <= maximum for value in counts):
        raise ValueError(f"a value in counts lies outside [{minimum}, {maximum}]")
    threshold = 2 / error_probability
    above = _compute_lower_bound({value - minimum: count for value, count in counts.items()}, threshold)
    below = _compute_lower_bound({maximum - value: count for value, count in counts.items()}, threshold)
    return minimum + above, maximum - below


def _compute_lower_bound(counts: Counts, threshold: Fraction) -> Fraction:
    """Return a lower confidence bound: a mean at which the e-value of `counts` is at least `threshold`.

    The mean is found by floating-point bisection and verified in interval arithmetic. Return 0 if every value
    in `counts` is 0 or the verification fails.
    """
    if not any(counts):
        return Fraction(0)
    sample = [(float(value), count) for value, count in counts.items()]
    high = math.log(max(counts))
    low = high - _LOG_RANGE
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        if _approximate_log_e_value(sample, math.exp(middle)) > math.log(threshold) + 1e-6:
            low = middle
        else:
            high = middle
    mean = Fraction(math.exp(low))
    return mean if _enclose_e_value(counts, mean) >= _to_arb(threshold) else Fraction(0)


def _approximate_log_e_value(sample: list[tuple[float, int]], mean: float) -> float:
    """Return a lower bound on the logarithm of the e-value of `sample` at `mean`.

    The bound is the logarithm of the largest term in the mixture over `_STAKE_WEIGHTS`.
    """
    terms = []
    for stake, weight in _STAKE_WEIGHTS.items():
        offset, slope = float(1 - stake), stake / mean
        if offset or all(value for value, _ in sample):
            logs = (count * math.log(offset + slope * value) for value, count in sample)
            terms.append(math.log(weight) + sum(logs))
    return max(terms)


def _enclose_e_value(counts: Counts, mean: Fraction) -> arb:
    ratios = [(_to_arb(value) / _to_arb(mean), count) for value, count in counts.items()]
    e_value = arb(0)
    for stake, weight in _STAKE_WEIGHTS.items():
        offset, slope = _to_arb(1 - stake), _to_arb(stake)
        factors = ((offset + slope * ratio) ** count for ratio, count in ratios)
        e_value += math.prod(factors, start=_to_arb(weight))
    return e_value


def _to_arb(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))
