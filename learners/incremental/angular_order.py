"""Sorts the points of one label by angle from a viewpoint, with a floating-point filter.

For the filter, the plane is rotated and scaled exactly so that one negative is (0, 0) and one positive (1,
0). Angles then lie strictly between −2 and 2 right angles, and floats are most precise along that axis.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import numpy as np
from flint import fmpz

from demur.learners.classes.halfspaces import Vector, compute_dot_product
from demur.learners.incremental.tangents import get_bit_width
from demur.learners.types import Label

type Array = np.ndarray[Any, Any]

_ROUNDING_ERROR = 2.0**-50
"""At least twice the relative error of the few roundings in any one step below."""
_LARGEST_EXPONENT = 400
_MAX_RELATIVE_ERROR = 2.0**-30


def to_flint_vector(v: Vector) -> Any:
    """Return `v` with FLINT integers, which are several times faster than `int` above a few hundred bits."""
    return tuple(map(fmpz, v))


def compute_direction(start: Vector, end: Vector) -> Vector:
    return end[0] * start[2] - start[0] * end[2], end[1] * start[2] - start[1] * end[2]


def compute_orientation(a: Vector, b: Vector) -> int:
    """Return the cross product of `a` and `b`, which is positive if `b` has the larger angle.

    The angles of `a` and `b` must differ by less than π.
    """
    return a[0] * b[1] - a[1] * b[0]


def _to_float(numerator: int, denominator: int) -> float:
    """Return `numerator / denominator` as a float, or NaN if the quotient is out of range.

    A nonzero quotient is out of range if the operands' bit lengths differ by more than `_LARGEST_EXPONENT`,
    where overflow or underflow could invalidate the error bounds.
    """
    is_out_of_range = abs(numerator.bit_length() - denominator.bit_length()) > _LARGEST_EXPONENT
    return nan if numerator and is_out_of_range else numerator / denominator


@dataclass(frozen=True)
class AngularOrder:
    """The points of one `label`, for sorting by the angle of the direction from a negative to a positive."""

    label: Label
    frame: tuple[Vector, Vector, Vector]
    """The matrix that rotates and scales homogeneous points."""
    points: tuple[Vector, ...]
    floats: Array
    bits: int

    @staticmethod
    def from_anchors(negative: Vector, positive: Vector, label: Label) -> AngularOrder:
        """Return an empty order for `label`, in the frame that `negative` and `positive` define."""
        (s, t, u), w, (dx, dy) = negative, positive[2], compute_direction(negative, positive)
        frame = (
            (dx * u * w, dy * u * w, -(dx * s + dy * t) * w),
            (-dy * u * w, dx * u * w, (dy * s - dx * t) * w),
            (0, 0, dx * dx + dy * dy),
        )
        return AngularOrder(label, frame, (), np.zeros((2, 0)), 1)

    def _compute_offset(self, v: Vector) -> Array:
        """Return `v` as float offsets from (`label`, 0), which preserves precision near that point."""
        x, y, w = (compute_dot_product(row, v) for row in self.frame)
        return np.array([[_to_float(x - self.label * w, w)], [_to_float(y, w)]])

    def add_point(self, v: Vector) -> AngularOrder:
        floats = np.hstack([self.floats, self._compute_offset(v)])
        return replace(
            self,
            points=(*self.points, to_flint_vector(v)),
            floats=floats,
            bits=max(self.bits, get_bit_width(v)),
        )

    def sort_by_angle(self, v: Vector, indices: Array) -> tuple[Array, Array]:
        """Return `indices` sorted by the angle of their points from `v`, and a boolean array.

        Entry i of the boolean array is true if the angle at position i exceeds the angle at position i − 1,
        or i is 0.
        """
        value, error = self._approximate_angles(v, indices)
        order = np.argsort(value)
        highest, lowest = np.maximum.accumulate((value + error)[order]), (value - error)[order]
        overlaps = highest[:-1] >= np.minimum.accumulate(lowest[::-1])[-2::-1]
        is_increasing = np.ones(len(order), bool)
        if len(positions := _find_linked_indices(overlaps)):
            ambiguous = np.sort(order[positions])  # The input is usually almost sorted, which is fast.
            by_angle, is_increasing[positions] = self._sort_indices_exactly(v, indices[ambiguous])
            order[positions] = ambiguous[by_angle]
        return indices[order], is_increasing

    def _approximate_angles(self, v: Vector, indices: Array) -> tuple[Array, Array]:
        """Return the angles from `v` of the points at `indices`, in right angles, and their error bounds."""
        offsets, viewpoint = self.floats.take(indices, axis=1), self._compute_offset(v)
        dx, dy = offsets - viewpoint if self.label else viewpoint - offsets
        error_x, error_y = _ROUNDING_ERROR * (abs(offsets) + abs(viewpoint))
        with np.errstate(all="ignore"):
            length = abs(dx) + abs(dy)
            slope = dy / length
            value = np.where(dx >= 0, slope, np.copysign(2, dy) - slope)
            # The angle's derivatives in dx and dy are at most |slope| / length and 1 / length.
            error = (error_x * abs(slope) + error_y) / length + _ROUNDING_ERROR * abs(value)
            # For dx < 0, the sign of dy decides between −2 and 2.
            is_reliable = (error_x + error_y < _MAX_RELATIVE_ERROR * length) & (
                (dx >= 0) | (abs(dy) > error_y)
            )
        return np.where(is_reliable, value, 0), np.where(is_reliable, error, np.inf)

    def _sort_indices_exactly(self, v: Vector, indices: Array) -> tuple[Array, Array]:
        bits, viewpoint = max(self.bits, get_bit_width(v)), to_flint_vector(v)
        order, is_increasing = np.arange(len(indices)), np.ones(len(indices), bool)
        positions = order.copy()
        # Low precision is tried first for speed. At full precision, only equal slopes round to equal keys.
        for digits in (bits // 2 + 64, 4 * bits + 2):
            points = map(self.points.__getitem__, indices[order[positions]].tolist())
            slopes = np.fromiter(_compute_slopes(viewpoint, points, digits, bits), object)
            by_slope = np.argsort(slopes, kind="stable")
            order[positions], slopes = order[positions[by_slope]], slopes[by_slope]
            is_increasing[positions[1:]] = slopes[1:] != slopes[:-1]
            positions = _find_linked_indices(~is_increasing[1:])
        # The directions span less than π. Those past the vertical have low slopes, but must come last.
        first = compute_direction(viewpoint, self.points[indices[order[0]]])
        wrap_index = bisect_left(
            indices[order],
            True,
            key=lambda i: compute_orientation(first, compute_direction(viewpoint, self.points[i])) < 0,
        )
        return np.roll(order, -wrap_index), np.roll(is_increasing, -wrap_index)


def _compute_slopes(viewpoint: Vector, points: Iterable[Vector], digits: int, bits: int) -> list[Any]:
    """Return the slopes from `viewpoint` to `points`, rounded down to `digits` fractional bits.

    The value for a vertical direction exceeds every slope between points with coordinates of `bits` bits.
    """
    (s, t, u), vertical = viewpoint, fmpz(1) << (digits + 2 * bits + 1)
    return [((y * u - t * w) << digits) // dx if (dx := x * u - s * w) else vertical for x, y, w in points]


def _find_linked_indices(links: Array) -> Array:
    """Return the indices i and i + 1 for each i at which `links` is true."""
    return np.flatnonzero(np.append(links, False) | np.append(False, links))
