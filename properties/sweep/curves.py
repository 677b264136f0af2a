"""The result of a sweep: for each learner and adversary, the losses at each horizon and their growth."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from demur.internal.confidence import Estimate


@dataclass(frozen=True)
class Row:
    """The estimates and bounds at one horizon, keyed by measure.

    The measures are mistakes, abstentions, total and, with noise, excess-mistakes.
    """

    horizon: int
    losses: Mapping[str, Estimate]
    bounds: Mapping[str, float]  # Only the measures for which the learner has a bound.


@dataclass(frozen=True)
class Fit:
    """The power law loss ≈ `constant` · T^`exponent`, fitted to the mean losses of a curve.

    [`low`, `high`] is a confidence interval for `exponent`. It covers the sampling error, not the model
    error.
    """

    exponent: float
    low: float
    high: float
    constant: float


@dataclass(frozen=True)
class Curve:
    learner: str
    strategy: str
    rows: tuple[Row, ...]

    def fit(self, measure: str) -> Fit | None:
        """Return the least-squares fit of the log mean of `measure` against log T.

        Return None if fewer than two horizons have a positive mean.
        """
        rows = [row for row in self.rows if measure in row.losses and row.losses[measure].mean > 0]
        if len(rows) < 2:
            return None
        losses = [row.losses[measure] for row in rows]
        xs = [math.log(row.horizon) for row in rows]
        slope, intercept = statistics.linear_regression(xs, [math.log(loss.mean) for loss in losses])
        margin = _compute_slope_margin(xs, [(loss.high - loss.mean) / loss.mean for loss in losses])
        return Fit(slope, slope - margin, slope + margin, math.exp(intercept))


def _compute_slope_margin(xs: Sequence[float], errors: Sequence[float]) -> float:
    """Return the error margin of a regression slope on `xs`, from the relative `errors` of the means.

    The slope is linear in the log means, which are independent with absolute errors of about `errors`.
    """
    centred = [x - statistics.fmean(xs) for x in xs]
    return math.hypot(*(x * error for x, error in zip(centred, errors, strict=True))) / sum(
        x * x for x in centred
    )


@dataclass(frozen=True)
class Sweep:
    curves: tuple[Curve, ...]
    runs: int
    resumed: int  # The number of runs that were read from the journal.
