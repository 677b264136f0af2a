"""The cumulative masses and quantiles of a distribution on [0, 1], for the noisy learners."""

import functools
from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import accumulate

from demur.internal.errors import InputError
from demur.learners.distributions import Distribution, Uniform, Weighted
from demur.learners.types import Point


class LineMeasure:
    """The measure of the uniform distribution, and the base class of other measures."""

    def get_cumulative_mass(self, x: Point) -> Fraction:
        return x if x <= 1 else Fraction(1)

    def get_strict_cumulative_mass(self, x: Point) -> Fraction:
        return self.get_cumulative_mass(x)

    def find_quantile(self, mass: Fraction) -> Point:
        """Return the least x whose cumulative mass is at least `mass`."""
        return mass


class _DiscreteMeasure(LineMeasure):
    def __init__(self, distribution: Weighted) -> None:
        self.points = sorted(distribution.support)
        if self.points[0] < 0 or self.points[-1] > 1:
            raise InputError("a noisy learner needs a distribution on [0, 1].")
        self.masses = list(accumulate((distribution.support[x] for x in self.points), initial=Fraction(0)))

    def get_cumulative_mass(self, x: Point) -> Fraction:
        return self.masses[bisect_right(self.points, x)]

    def get_strict_cumulative_mass(self, x: Point) -> Fraction:
        return self.masses[bisect_left(self.points, x)]

    def find_quantile(self, mass: Fraction) -> Point:
        return self.points[bisect_left(self.masses, mass) - 1] if mass else 0


@functools.lru_cache(maxsize=8)
def get_line_measure(distribution: Distribution | None) -> LineMeasure:
    if isinstance(distribution, Weighted):
        return _DiscreteMeasure(distribution)
    if distribution not in (None, Uniform()):
        raise InputError("a noisy learner needs the masses of its distribution. Use `uniform` or weights.")
    return LineMeasure()
