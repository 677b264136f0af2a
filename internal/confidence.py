"""Confidence intervals for the mean of independent runs, and a sequential test of a bound on that mean."""

import functools
import itertools
import math
import operator
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

lazy import mpmath

CONFIDENCE = 0.95
_BET_FRACTION = 0.8


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float
    runs: int


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Return the mean of at least two `values`, with Student's t interval at level `CONFIDENCE`."""
    mean, runs = statistics.fmean(values), len(values)
    margin = _compute_student_quantile(runs - 1) * statistics.stdev(values) / math.sqrt(runs)
    return Estimate(mean, mean - margin, mean + margin, runs)


def compute_e_values(bound: float, values: Iterable[float], minimum: float = 0) -> Iterator[float]:
    """Yield, after each of the independent `values`, the e-value for the null hypothesis mean ≤ `bound`.

    No value may be below `minimum`. Under the null hypothesis the e-values form a nonnegative
    supermartingale, so by Ville's inequality their supremum is at least k with probability at most 1/k.
    """
    if bound <= minimum:
        return (math.inf if value > bound else 1.0 for value in values)
    factors = (1 + _BET_FRACTION * (value - bound) / (bound - minimum) for value in values)
    return itertools.accumulate(factors, operator.mul)


@functools.cache
def _compute_student_quantile(degrees_of_freedom: int) -> float:

    def compute_tail_excess(t: float) -> float:
        mass = mpmath.betainc(
            degrees_of_freedom / 2,
            0.5,
            0,
            degrees_of_freedom / (degrees_of_freedom + t * t),
            regularized=True,
        )
        return float(mass) - (1 - CONFIDENCE)

    return float(mpmath.findroot(compute_tail_excess, (1.9, 13), solver="bisect", tol=1e-9, verify=False))
