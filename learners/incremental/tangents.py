"""Counts the same-label pairs in the plane that half-planes can still shatter.

Each point has two extreme directions to the points of the other label: its tangents to their hull. A pair is
shattered exactly if both tangents order it strictly the same way. All directions from a negative to a
positive span less than π, so one number orders them.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import product
from math import comb
from typing import NamedTuple

from demur.learners.classes.halfspaces import Vector
from demur.learners.types import Label


def _compute_angle_keys(pairs: Iterable[tuple[Vector, Vector]], bits: int) -> list[int]:
    """Return for each (positive, negative) in `pairs` an integer that increases with its angle.

    Only equal directions get equal keys, provided that no coordinate is wider than `bits`. A right angle is
    `_get_right_angle_key(bits)`.
    """
    quarter, keys = _get_right_angle_key(bits), []
    shift, half = quarter.bit_length() - 1, 2 * quarter
    for (x, y, w), (s, t, u) in pairs:
        dx, dy = x * u - s * w, y * u - t * w
        slope = (dy << shift) // (abs(dx) + abs(dy))
        keys.append(slope if dx >= 0 else half - slope)
    return keys


def _get_right_angle_key(bits: int) -> int:
    return 1 << (4 * bits + 5)


def get_bit_width(v: Vector) -> int:
    return (abs(v[0]) | abs(v[1]) | v[2]).bit_length()


def _count_concordant_pairs(low: Sequence[int], high: Sequence[int]) -> int:
    """Return the number of index pairs (i, j) with `low[i] < low[j]` and `high[i] < high[j]`."""
    total = 0
    later_keys: list[int] = []
    for _, key in sorted(zip(low, map(int.__neg__, high), strict=True), reverse=True):
        position = bisect_left(later_keys, key)
        later_keys.insert(position, key)
        total += position
    return total


class _Side(NamedTuple):
    """The `points` of one label, and the angle keys `low` and `high` of their tangents to the opposite hull.

    `low` and `high` are empty while the opposite label has no point.
    """

    points: tuple[Vector, ...] = ()
    low: Sequence[int] = ()
    high: Sequence[int] = ()

    def narrow_tangents(self, keys: list[int]) -> _Side:
        return _Side(self.points, [*map(min, self.low or keys, keys)], [*map(max, self.high or keys, keys)])

    def count_shattered_pairs(self) -> int:
        return _count_concordant_pairs(self.low, self.high) if self.low else comb(len(self.points), 2)


_NO_POINTS = _Side(), _Side()


class Tangents:
    """An immutable set of labelled homogeneous points, with each point's tangents to the opposite hull."""

    __slots__ = ("_bits", "_shattered_counts", "_sides")

    def __init__(self, sides: tuple[_Side, _Side] = _NO_POINTS, bits: int = 24) -> None:
        self._sides, self._bits = sides, bits
        self._shattered_counts: list[int | None] = [None, None]

    def has_both_labels(self) -> bool:
        return bool(self._sides[0].low)

    def _ensure_precision(self, v: Vector) -> Tangents:
        if get_bit_width(v) <= self._bits:
            return self
        wider = Tangents(bits=2 * get_bit_width(v))
        for label, side in enumerate(self._sides):
            for point in side.points:
                wider = wider.add_example(point, label)
        return wider

    def _compute_directions(self, v: Vector, label: Label) -> list[int]:
        """Return the angles between `v` and the points without `label`, shifted to avoid wraparound."""
        other_points = self._sides[1 - label].points
        angles = _compute_angle_keys(
            product([v], other_points) if label else product(other_points, [v]), self._bits
        )
        if not angles:
            return angles
        half = 2 * _get_right_angle_key(self._bits)
        start = (self._sides[0].low or angles)[0] - half
        return [start + (angle - start) % (2 * half) for angle in angles]

    def add_example(self, v: Vector, y: Label) -> Tangents:
        old = self._ensure_precision(v)
        keys, same_side = old._compute_directions(v, y), old._sides[y]
        low, high = ([*same_side.low, min(keys)], [*same_side.high, max(keys)]) if keys else ([], [])
        same_side, other_side = (
            _Side((*same_side.points, v), low, high),
            old._sides[1 - y].narrow_tangents(keys),
        )
        return Tangents((other_side, same_side) if y else (same_side, other_side), old._bits)

    def count_lost_pairs(self, v: Vector, label: Label) -> int:
        """Return the decrease in shattered pairs with `label` if `v` is added with the opposite label."""
        if len(self._sides[label].points) < 2:
            return 0
        old = self._ensure_precision(v)
        side = old._sides[label]
        narrowed = side.narrow_tangents(old._compute_directions(v, 1 - label))
        if narrowed == side:
            return 0
        if (shattered_count := self._shattered_counts[label]) is None:
            shattered_count = self._shattered_counts[label] = side.count_shattered_pairs()
        return shattered_count - narrowed.count_shattered_pairs()
