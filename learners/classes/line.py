"""Classes on the rationals of [0, 1]: thresholds, intervals and unions of intervals."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Self

from demur.internal.errors import InputError
from demur.internal.rationals import (
    OrderKey,
    compute_order_key,
    format_short_repr,
    is_at_most,
    parse_integer,
    parse_rational,
)
from demur.internal.sorted_set import SortedSet
from demur.learners.classes.base import ConceptClass, VersionSpace, parse_coordinates, parse_list
from demur.learners.types import Label, Point, Prediction, Sample, Target

ZERO, ONE = Fraction(0), Fraction(1)
LEFT_SENTINEL, RIGHT_SENTINEL = compute_order_key(Fraction(-1)), compute_order_key(Fraction(2))
"""The sentinel keys that replace the nearest negative on a side that has none."""


def insert_midpoints(values: Iterable[Fraction]) -> list[Fraction]:
    """Return the distinct `values` in order, with the midpoint of each adjacent pair between them."""
    sorted_values = sorted(set(values), key=compute_order_key)
    return [sorted_values[0], *(x for a, b in pairwise(sorted_values) for x in (Fraction(a + b, 2), b))]


def parse_interval(raw: object) -> tuple[Fraction, Fraction]:
    low, high = parse_coordinates(raw, 2, "an interval")
    if low > high:
        raise InputError(f"the interval {format_short_repr(raw)} has low > high. Give the lower end first.")
    return low, high


class LineClass(ConceptClass):
    """A concept class on [0, 1] whose labellings of interior points depend only on the points' order."""

    def point(self, raw: object) -> Fraction:
        x = parse_rational(raw)
        if not 0 <= x.numerator <= x.denominator:
            raise InputError(
                f"{format_short_repr(x)} lies outside class {self.kind}. Give a number from 0 to 1."
            )
        return x

    def candidates(self, history: Sample) -> Sequence[Point]:
        return insert_midpoints([ZERO, ONE, *(x for x, _ in history)])

    def get_grid_points(self, size: int) -> Sequence[Point]:
        return [Fraction(k, size) for k in range(size + 1)]

    def get_positive_intervals(self, target: Target) -> Sequence[tuple[Fraction, Fraction]]:
        """Return the intervals that `target` labels 1, for figures. The default is an empty list."""
        return []


@dataclass(frozen=True)
class Thresholds(LineClass):
    """Thresholds on [0, 1]. The target a labels x as 1 if x ≤ a, so the point 0 always has the label 1."""

    kind = "thresholds"
    has_fast_learners = is_tree_ordered = is_chain = True

    @property
    def vc_dimension(self) -> int:
        return 1

    def parse_target(self, raw: object) -> Fraction:
        return self.point(raw)

    def label(self, target: Target, x: Point) -> Label:
        return 1 if is_at_most(x, target) else 0

    def _propose_target(self, sample: Sample) -> Target:
        return max((x for x, y in sample if y), default=ZERO)

    def get_positive_intervals(self, target: Target) -> Sequence[tuple[Fraction, Fraction]]:
        return [(ZERO, target)]

    def create_version_space(self) -> ThresholdSpace:
        return ThresholdSpace(compute_order_key(ZERO), RIGHT_SENTINEL)


class ThresholdSpace(VersionSpace):
    """The version space of thresholds. Its disagreement region is the open interval (`low`, `high`)."""

    __slots__ = ("high", "low")

    def __init__(self, low: OrderKey, high: OrderKey) -> None:
        self.low, self.high = low, high

    def get_forced_label(self, x: Point) -> Prediction:
        key = compute_order_key(x)
        if key <= self.low:
            return 1
        return 0 if key >= self.high else None

    def restrict_to_label(self, x: Point, y: Label) -> None:
        if y:
            self.low = compute_order_key(x)
        else:
            self.high = compute_order_key(x)

    def copy(self) -> Self:
        return type(self)(self.low, self.high)

    def get_state_key(self) -> Hashable:
        return self.low[1].as_integer_ratio(), self.high[1].as_integer_ratio()


@dataclass(frozen=True)
class Intervals(LineClass):
    """Closed intervals. The target (a, b) labels x as 1 if a ≤ x ≤ b, and None labels every point 0."""

    kind = "intervals"

    @property
    def vc_dimension(self) -> int:
        return 2

    def parse_target(self, raw: object) -> Target:
        return None if raw is None else tuple(map(self.point, parse_interval(raw)))

    def label(self, target: Target, x: Point) -> Label:
        return 1 if target is not None and target[0] <= x <= target[1] else 0

    def _propose_target(self, sample: Sample) -> Target:
        positives = [x for x, y in sample if y]
        return (min(positives), max(positives)) if positives else None

    def get_positive_intervals(self, target: Target) -> Sequence[tuple[Fraction, Fraction]]:
        return [] if target is None else [target]

    def create_version_space(self) -> IntervalSpace:
        return IntervalSpace()


class IntervalSpace(VersionSpace):
    """The version space of intervals, stored as the negatives until the first positive, and then as `ends`.

    `ends` holds the order keys of the nearest negative on the left, the smallest positive, the largest
    positive, and the nearest negative on the right.
    """

    __slots__ = ("_negatives", "ends")

    def __init__(self) -> None:
        self._negatives = SortedSet()
        self.ends: tuple[OrderKey, OrderKey, OrderKey, OrderKey] | None = None

    def find_gap(self, key: OrderKey) -> tuple[OrderKey, OrderKey]:
        """Return the keys of the nearest negatives at or below and at or above `key`.

        A side without a negative yields `LEFT_SENTINEL` or `RIGHT_SENTINEL`. `ends` must be None.
        """
        return self._negatives.find_floor(key) or LEFT_SENTINEL, self._negatives.find_ceiling(
            key
        ) or RIGHT_SENTINEL

    def compute_restricted_ends(
        self, key: OrderKey, y: Label
    ) -> tuple[OrderKey, OrderKey, OrderKey, OrderKey]:
        """Return `ends` after labelling `key`, which is in the disagreement region, as `y`.

        `y` must be 1 if there is no positive yet.
        """
        if self.ends is None:
            left, right = self.find_gap(key)
            return left, key, key, right
        left, low, high, right = self.ends
        if key < low:
            return (left, key, high, right) if y else (key, low, high, right)
        return (left, low, key, right) if y else (left, low, high, key)

    def get_forced_label(self, x: Point) -> Prediction:
        key = compute_order_key(x)
        if self.ends is None:
            return 0 if self._negatives.find_floor(key) == key else None
        left, low, high, right = self.ends
        if low <= key <= high:
            return 1
        return None if left < key < right else 0

    def restrict_to_label(self, x: Point, y: Label) -> None:
        if self.ends is None and not y:
            self._negatives.add(compute_order_key(x))
        else:
            self.ends, self._negatives = self.compute_restricted_ends(compute_order_key(x), y), SortedSet()

    def copy(self) -> Self:
        clone = type(self)()
        clone._negatives, clone.ends = self._negatives.copy(), self.ends
        return clone

    def get_state_key(self) -> Hashable:
        return self.ends is None, *(x.as_integer_ratio() for _, x in self.ends or self._negatives)


@dataclass(frozen=True)
class IntervalUnions(LineClass):
    """Unions of intervals. A target is a tuple of at most `k` closed intervals."""

    kind = "interval-unions"
    k: int = field(default=2, metadata={"metavar": "N", "help": "Number of intervals in `interval-unions`."})

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", parse_integer(self.k, "k", 1, 1000))

    @property
    def vc_dimension(self) -> int:
        return 2 * self.k

    def parse_target(self, raw: object) -> Target:
        parts = (
            () if raw is None else parse_list(raw, 'a union. Give a list of intervals, as in [[0, "1/3"]]')
        )
        if len(parts) > self.k:
            raise InputError(
                f"{format_short_repr(raw)} has {len(parts)} intervals. Give at most k = {self.k}."
            )
        return tuple(sorted(tuple(map(self.point, parse_interval(part))) for part in parts))

    def label(self, target: Target, x: Point) -> Label:
        return 1 if any(low <= x <= high for low, high in target) else 0

    def _propose_target(self, sample: Sample) -> Target:
        ordered = sorted(sample, key=lambda example: compute_order_key(example[0]))
        runs = [list(run) for y, run in groupby(ordered, key=lambda example: example[1]) if y]
        return tuple((run[0][0], run[-1][0]) for run in runs[: self.k])

    def get_positive_intervals(self, target: Target) -> Sequence[tuple[Fraction, Fraction]]:
        return list(target)

    def create_version_space(self) -> VersionSpace:
        return UnionSpace(SortedSet(), self.k)


class UnionSpace(VersionSpace):
    """The version space of interval unions: the sorted `examples`, and `remaining_runs` unused intervals."""

    __slots__ = ("_examples", "remaining_runs")

    def __init__(self, examples: SortedSet, remaining_runs: int) -> None:
        self._examples, self.remaining_runs = examples, remaining_runs

    def find_neighbours(self, key: OrderKey) -> tuple[tuple[Fraction, Label], tuple[Fraction, Label]]:
        """Return the nearest examples (x, y) at or below and at or above `key`.

        A side without an example yields (0, 0) on the left and (1, 0) on the right.
        """
        left, right = self._examples.find_floor((*key, 1)), self._examples.find_ceiling(key)
        return left[1:] if left else (ZERO, 0), right[1:] if right else (ONE, 0)

    def count_restricted_runs(self, key: OrderKey, y: Label) -> int:
        return self.remaining_runs - all(label != y for _, label in self.find_neighbours(key))

    def get_forced_label(self, x: Point) -> Prediction:
        key = compute_order_key(x)
        (_, left), (_, right) = self.find_neighbours(key)
        if left == right and (not self.remaining_runs or self._examples.count_range(key, (*key, 2))):
            return left
        return None

    def restrict_to_label(self, x: Point, y: Label) -> None:
        key = compute_order_key(x)
        self.remaining_runs = self.count_restricted_runs(key, y)
        self._examples.add((*key, y))

    def copy(self) -> Self:
        return type(self)(self._examples.copy(), self.remaining_runs)

    def get_state_key(self) -> Hashable:
        examples = [(x.as_integer_ratio(), y) for _, x, y in self._examples]
        if self.remaining_runs:
            return tuple(examples)
        runs = (list(run) for _, run in groupby(examples, key=lambda example: example[1]))
        return tuple((run[0], run[-1]) for run in runs)
