"""The shattering probabilities ρₖ of a shrinking version space."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import singledispatch
from itertools import accumulate
from math import factorial
from typing import ClassVar

from demur.internal.copyable import Copyable
from demur.internal.rationals import OrderKey, compute_order_key
from demur.internal.sorted_set import SortedSet
from demur.learners.classes import ConceptClass, Intervals, IntervalUnions, Thresholds, VersionSpace
from demur.learners.classes.base import LiteralVersionSpace
from demur.learners.classes.line import (
    LEFT_SENTINEL,
    ONE,
    RIGHT_SENTINEL,
    ZERO,
    IntervalSpace,
    ThresholdSpace,
    UnionSpace,
)
from demur.learners.classes.trees import RootPaths, Span, TreeSpace
from demur.learners.distributions import Distribution, Weighted
from demur.learners.incremental.lazy_sum import LazySum
from demur.learners.quantities import rho
from demur.learners.types import Example, Label, Point

type Probability = Fraction | LazySum
type _Series = dict[tuple[int, int], Fraction]


class Rho(Copyable):
    """The shattering probabilities ρₖ for 1 ≤ k ≤ the VC dimension, computed from their definition.

    The argument `x` of each method must be in the disagreement region.
    """

    _mutable: ClassVar[tuple[str, ...]] = ("space",)
    space: VersionSpace

    def __init__(self, concepts: ConceptClass, distribution: Distribution) -> None:
        self.space = LiteralVersionSpace(concepts)
        self._distribution = distribution

    def _compute_rho_of_space(self, k: int, space: VersionSpace) -> Fraction:
        assert isinstance(space, LiteralVersionSpace)
        return rho(space.concepts, self._distribution, k, space.examples)

    def compute_current_rho(self, k: int) -> Probability:
        return self._compute_rho_of_space(k, self.space)

    def compute_restricted_rho(self, k: int, x: Point, y: Label) -> Probability:
        return self._compute_rho_of_space(k, self.space.create_restricted_copy(x, y))

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self.space.restrict_to_label(x, y)


class _AnyRho(Rho):
    """ρₖ for any class, by enumerating the shattered subsets of the support in the disagreement region."""

    def __init__(self, concepts: ConceptClass, distribution: Weighted) -> None:
        self.space = concepts.create_version_space()
        self._denominator = distribution.denominator
        self._disagreement_support = [
            (x, int(mass * self._denominator)) for x, mass in distribution.support.items()
        ]

    def _compute_rho_of_space(self, k: int, space: VersionSpace) -> Fraction:
        return Fraction(
            factorial(k) * _compute_shattered_mass([space], self._disagreement_support, k),
            self._denominator**k,
        )

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self.space.restrict_to_label(x, y)
        self._disagreement_support = [
            (z, mass) for z, mass in self._disagreement_support if self.space.get_forced_label(z) is None
        ]


def _compute_shattered_mass(spaces: list[VersionSpace], points: list[tuple[Point, int]], k: int) -> int:
    for space in spaces:
        points = [(x, mass) for x, mass in points if space.get_forced_label(x) is None]
    if k == 1:
        return sum(mass for _, mass in points)
    return sum(
        mass
        * _compute_shattered_mass(
            [space.create_restricted_copy(x, y) for space in spaces for y in (0, 1)], points[i + 1 :], k - 1
        )
        for i, (x, mass) in enumerate(points[: max(len(points) - k + 1, 0)])
    )


class _TreeRho(Rho):
    """ρ₁ for root paths: the mass below `top` outside removed subtrees, in a preorder Fenwick tree."""

    _mutable = ("space", "_sums", "_uncut")
    space: TreeSpace

    def __init__(self, tree: RootPaths, distribution: Weighted) -> None:
        self.space = tree.create_version_space()
        self._denominator = distribution.denominator
        support = sorted(
            (tree.get_span(x)[0], int(mass * self._denominator)) for x, mass in distribution.support.items()
        )
        self._positions = [position for position, _ in support]
        self._masses = [mass for _, mass in support]
        prefix = [0, *accumulate(self._masses)]
        self._sums = [prefix[i] - prefix[i & (i - 1)] for i in range(len(prefix))]
        self._uncut = SortedSet()
        for i in range(len(support)):
            self._uncut.add(i)

    def _sum_masses(self, start: int, stop: int) -> int:
        total = 0
        while stop > start:
            total, stop = total + self._sums[stop], stop & (stop - 1)
        while start > stop:
            total, start = total - self._sums[start], start & (start - 1)
        return total

    def _find_index_range(self, span: Span) -> tuple[int, int]:
        return bisect_left(self._positions, span[0]), bisect_left(self._positions, span[1])

    def _compute_subtree_mass(self, top: Span, cut: Span | None) -> Fraction:
        mass = self._sum_masses(bisect_right(self._positions, top[0]), bisect_left(self._positions, top[1]))
        if cut is not None and top[0] < cut[0] < top[1]:
            mass -= self._sum_masses(*self._find_index_range(cut))
        return Fraction(mass, self._denominator)

    def compute_current_rho(self, k: int) -> Probability:
        return self._compute_subtree_mass(self.space.top, None)

    def compute_restricted_rho(self, k: int, x: Point, y: Label) -> Probability:
        return self._compute_subtree_mass(*self.space.compute_restriction(x, y))

    def restrict_to_label(self, x: Point, y: Label) -> None:
        if (cut := self.space.compute_restriction(x, y)[1]) is not None:
            start, stop = self._find_index_range(cut)
            for index in self._uncut.iter_range(start, stop):
                i = index + 1
                while i < len(self._sums):
                    self._sums[i] -= self._masses[index]
                    i += i & -i
            self._uncut.delete_range(start, stop)
        self.space.restrict_to_label(x, y)


class _GapProbability:
    """The probability that k ∈ {1, 2} draws from `distribution` are distinct and lie in (`low`, `high`)."""

    def __init__(self, distribution: Distribution) -> None:
        self._denominator = 0
        if isinstance(distribution, Weighted):
            self._denominator = distribution.denominator
            support = sorted(
                (compute_order_key(x), int(mass * self._denominator))
                for x, mass in distribution.support.items()
            )
            self._keys = [key for key, _ in support]
            self._masses = [0, *accumulate(mass for _, mass in support)]
            self._squares = [0, *accumulate(mass**2 for _, mass in support)]

    def __call__(self, k: int, low: OrderKey, high: OrderKey) -> Fraction:
        if not self._denominator:
            length = (ONE if high == RIGHT_SENTINEL else high[1]) - (ZERO if low == LEFT_SENTINEL else low[1])
            return length if k == 1 else Fraction(length) ** 2
        i, j = bisect_right(self._keys, low), bisect_left(self._keys, high)
        mass = self._masses[j] - self._masses[i]
        return Fraction(
            mass if k == 1 else mass**2 - self._squares[j] + self._squares[i], self._denominator**k
        )

    def compute_split_loss(self, k: int, low: OrderKey, cut: OrderKey, high: OrderKey) -> Fraction:
        """Return the decrease in the probability for `k` draws when (`low`, `high`) is split at `cut`."""
        if self._denominator:
            return self(k, low, high) - self(k, low, cut) - self(k, cut, high)
        return ZERO if k == 1 else 2 * self(1, low, cut) * self(1, cut, high)


class _ThresholdRho(Rho):
    def __init__(self, distribution: Distribution) -> None:
        self.space = Thresholds().create_version_space()
        self._gaps = _GapProbability(distribution)

    def _compute_rho_of_space(self, k: int, space: VersionSpace) -> Fraction:
        assert isinstance(space, ThresholdSpace)
        return self._gaps(1, space.low, space.high)


class _IntervalRho(Rho):
    """The shattering probabilities ρ₁ and ρ₂ of the class of intervals.

    Before the first positive, a shattered pair lies in one gap between negatives. Afterwards, its two points
    lie on opposite sides of the positives.
    """

    space: IntervalSpace

    def __init__(self, distribution: Distribution) -> None:
        self.space = IntervalSpace()
        self._gaps = _GapProbability(distribution)
        self._totals: dict[int, Probability] = {
            k: self._gaps(k, LEFT_SENTINEL, RIGHT_SENTINEL) for k in (1, 2)
        }
        if not isinstance(distribution, Weighted):
            self._totals[2] = LazySum(ONE)

    def _compute_rho_from_ends(self, k: int, ends: tuple[OrderKey, OrderKey, OrderKey, OrderKey]) -> Fraction:
        left, right = self._gaps(1, ends[0], ends[1]), self._gaps(1, ends[2], ends[3])
        return left + right if k == 1 else 2 * left * right

    def compute_current_rho(self, k: int) -> Probability:
        return self._totals[k] if self.space.ends is None else self._compute_rho_from_ends(k, self.space.ends)

    def compute_restricted_rho(self, k: int, x: Point, y: Label) -> Probability:
        key = compute_order_key(x)
        if y or self.space.ends is not None:
            return self._compute_rho_from_ends(k, self.space.compute_restricted_ends(key, y))
        low, high = self.space.find_gap(key)
        return self._totals[k] - self._gaps.compute_split_loss(k, low, key, high)

    def restrict_to_label(self, x: Point, y: Label) -> None:
        if not y and self.space.ends is None:
            self._totals = {k: self.compute_restricted_rho(k, x, 0) for k in (1, 2)}
        self.space.restrict_to_label(x, y)


class _UnionRho(Rho):
    """ρₖ for unions of intervals under the uniform distribution.

    Draws are shattered if no labelling of them needs more than `remaining_runs` new runs of positives. For m
    draws in a gap, the maximum is ⌈m/2⌉ between equal labels and ⌊m/2⌋ between unequal labels. `_series` is
    the product over the gaps of Σ lengthᵐ/m!, with its terms keyed by (draws, new runs).
    """

    space: UnionSpace

    def __init__(self, concepts: IntervalUnions) -> None:
        self.space = UnionSpace(SortedSet(), concepts.k)
        self._degree = concepts.vc_dimension
        self._series = self._scale_series({(0, 0): ONE}, (ZERO, 0), (ONE, 0), 1)

    def _scale_series(self, series: _Series, low: Example, high: Example, power: int) -> _Series:
        """Return `series` times the factor of the gap (`low`, `high`) to the `power` 1 or −1."""
        factor = [
            (m, (m + (low[1] == high[1])) // 2, power * Fraction(high[0] - low[0]) ** m / factorial(m))
            for m in range(1, self._degree + 1)
        ]
        result = dict(series)
        for draws in range(self._degree):
            for runs in range(min(draws, self.space.remaining_runs) + 1):
                if term := (series if power == 1 else result).get((draws, runs)):
                    for m, new_runs, weight in factor[: self._degree - draws]:
                        result[draws + m, runs + new_runs] = (
                            result.get((draws + m, runs + new_runs), 0) + term * weight
                        )
        return result

    def _split_series(self, x: Point, y: Label) -> _Series:
        low, high = self.space.find_neighbours(compute_order_key(x))
        series = self._scale_series(self._series, low, high, -1)
        return self._scale_series(self._scale_series(series, low, (x, y), 1), (x, y), high, 1)

    def compute_current_rho(self, k: int) -> Probability:
        return _sum_coefficients(self._series, k, self.space.remaining_runs)

    def compute_restricted_rho(self, k: int, x: Point, y: Label) -> Probability:
        return _sum_coefficients(
            self._split_series(x, y), k, self.space.count_restricted_runs(compute_order_key(x), y)
        )

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self._series = self._split_series(x, y)
        self.space.restrict_to_label(x, y)


def _sum_coefficients(series: _Series, k: int, remaining_runs: int) -> Fraction:
    return factorial(k) * sum((series.get((k, runs), ZERO) for runs in range(remaining_runs + 1)), ZERO)


@singledispatch
def create_incremental_rho(concepts: ConceptClass, distribution: Distribution) -> Rho:
    """Return the `Rho` implementation that is specialized for `concepts` and `distribution`.

    The default is `_AnyRho` if `distribution` is `Weighted`, and the literal `Rho` otherwise.
    """
    return (
        _AnyRho(concepts, distribution) if isinstance(distribution, Weighted) else Rho(concepts, distribution)
    )


create_incremental_rho.register(Thresholds, lambda concepts, distribution: _ThresholdRho(distribution))
create_incremental_rho.register(Intervals, lambda concepts, distribution: _IntervalRho(distribution))


@create_incremental_rho.register
def _create_union_rho(concepts: IntervalUnions, distribution: Distribution) -> Rho:
    return _AnyRho(concepts, distribution) if isinstance(distribution, Weighted) else _UnionRho(concepts)


@create_incremental_rho.register
def _create_tree_rho(concepts: RootPaths, distribution: Distribution) -> Rho:
    return (
        _TreeRho(concepts, distribution)
        if isinstance(distribution, Weighted)
        else Rho(concepts, distribution)
    )
