"""A vectorized version of `tangents` for thousands of points, which are kept sorted by each tangent.

A new point changes the tangents of one contiguous range of the opposite label's order, and the changed
tangents stay within that range. Bisection finds the range, and only that range is sorted again.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from demur.learners.classes.cones import Cone, contains_vector, extend_cone, find_tangent_edges
from demur.learners.classes.halfspaces import Vector
from demur.learners.incremental.angular_order import (
    AngularOrder,
    Array,
    compute_direction,
    compute_orientation,
    to_flint_vector,
)
from demur.learners.types import Label

_BLOCK_SIZE = 32
_NO_INDICES = np.zeros(0, int)


class _TangentOrder(NamedTuple):
    """The points of one label, sorted by lowest tangent if `sign` is 1, or by highest tangent if −1."""

    sign: int
    indices: Array = _NO_INDICES
    is_increasing: Array = _NO_INDICES.astype(bool)
    """Whether the angle at each position exceeds the angle at the previous position."""
    contacts: tuple[Vector, ...] = ()
    """The vertex of the other label's hull that the tangent at each position touches."""

    def _compute_tangent(self, angles: AngularOrder, position: int) -> Vector:
        return compute_direction(self.contacts[position], angles.points[self.indices[position]])

    def insert_point(self, angles: AngularOrder, contacts: Cone) -> _TangentOrder:
        """Return a new order that includes the last point of `angles`.

        The tangent of that point passes through one of `contacts`.
        """
        v, positions = angles.points[-1], range(len(self.indices))
        contact, other = contacts[0], contacts[-1]
        if self.sign * compute_orientation(compute_direction(other, v), compute_direction(contact, v)) > 0:
            contact = other
        tangent = compute_direction(contact, v)
        insertion_index = bisect_left(
            positions,
            True,
            key=lambda position: compute_orientation(tangent, self._compute_tangent(angles, position)) >= 0,
        )
        is_increasing = np.concatenate(
            [self.is_increasing[:insertion_index], [True], self.is_increasing[insertion_index:]]
        )
        if insertion_index in positions:
            is_increasing[insertion_index + 1] = (
                compute_orientation(tangent, self._compute_tangent(angles, insertion_index)) > 0
            )
        indices = np.concatenate(
            [self.indices[:insertion_index], [len(positions)], self.indices[insertion_index:]]
        )
        return _TangentOrder(
            self.sign,
            indices,
            is_increasing,
            (*self.contacts[:insertion_index], contact, *self.contacts[insertion_index:]),
        )

    def _find_affected_range(self, angles: AngularOrder, v: Vector) -> range:
        """Return the range of positions in this order for which `v` is strictly outside the tangent."""

        def is_affected_position(position: int, contact_position: int) -> bool:
            step = compute_direction(v, self.contacts[contact_position])
            return self.sign * compute_orientation(step, self._compute_tangent(angles, position)) > 0

        low, high = 0, len(self.indices)
        while low < high:
            middle = (low + high) // 2
            if is_affected_position(middle, middle):
                start = bisect_left(
                    range(middle), True, low, key=lambda position: is_affected_position(position, position)
                )
                stop = bisect_left(
                    range(high),
                    True,
                    middle,
                    key=lambda position: not is_affected_position(position, position),
                )
                return range(start, stop)
            # An affected tangent is also affected if it is translated to this contact. The affected
            # translated tangents span an angle of π, so they form a prefix or a suffix.
            low, high = (low, middle) if is_affected_position(0, middle) else (middle + 1, high)
        return range(0)

    def narrow_tangents(self, angles: AngularOrder, v: Vector) -> tuple[_TangentOrder, Array]:
        """Return the order after adding `v` with the opposite label, and the indices of the affected points.

        The indices are empty if neither the order nor its ties changed.
        """
        contact = to_flint_vector(v)
        if not (affected_range := self._find_affected_range(angles, contact)):
            return self, _NO_INDICES
        part = slice(affected_range.start, affected_range.stop)
        indices, is_increasing = self.indices.copy(), self.is_increasing.copy()
        indices[part], is_increasing[part] = angles.sort_by_angle(v, self.indices[part])
        contacts = self.contacts[: part.start] + (contact,) * len(affected_range) + self.contacts[part.stop :]
        is_unchanged = np.array_equal(indices, self.indices) and np.array_equal(
            is_increasing, self.is_increasing
        )
        return _TangentOrder(
            self.sign, indices, is_increasing, contacts
        ), _NO_INDICES if is_unchanged else indices[part]

    def compute_ranks(self) -> Array:
        """Return the dense rank, from 1, of each point's tangent angle."""
        ranks = np.empty_like(self.indices)
        ranks[self.indices] = self.is_increasing.cumsum()
        return ranks


class _Narrowing(NamedTuple):
    orders: tuple[_TangentOrder, ...]
    reordered_indices: Array
    """The indices of the points among which every changed pair lies."""


@dataclass(frozen=True)
class _Side:
    angles: AngularOrder
    hull: Cone
    orders: tuple[_TangentOrder, ...] = (_TangentOrder(1), _TangentOrder(-1))
    _narrowing_cache: dict[Vector, _Narrowing] = field(default_factory=dict)
    """The last result of `compute_narrowing`, since `update` repeats the query of `predict`."""

    def add_point(self, v: Vector, opposite_hull: Cone) -> _Side:
        angles = self.angles.add_point(v)
        point = angles.points[-1]
        hull = self.hull if contains_vector(self.hull, point) else extend_cone(self.hull, point)
        contacts = find_tangent_edges(opposite_hull, point)
        return _Side(angles, hull, tuple(order.insert_point(angles, contacts) for order in self.orders))

    def compute_narrowing(self, v: Vector) -> _Narrowing:
        if v not in self._narrowing_cache:
            orders, reordered_indices = zip(
                *(order.narrow_tangents(self.angles, v) for order in self.orders), strict=True
            )
            self._narrowing_cache.clear()
            self._narrowing_cache[v] = _Narrowing(orders, np.concatenate(reordered_indices))
        return self._narrowing_cache[v]


@dataclass(frozen=True)
class SortedTangents:
    sides: tuple[_Side, _Side]

    @staticmethod
    def from_examples(examples: Iterable[tuple[Vector, Label]]) -> SortedTangents:
        """Return the tangents of `examples`, which must be distinct and include both labels."""
        examples = list(examples)
        anchors = {y: v for v, y in examples}
        negative, positive = (
            _Side(AngularOrder.from_anchors(anchors[0], anchors[1], y), ()).add_point(
                anchors[y], (to_flint_vector(anchors[1 - y]),)
            )
            for y in (0, 1)
        )
        tangents = SortedTangents((negative, positive))
        for v, label in examples:
            if v != anchors[label]:
                tangents = tangents.add_example(v, label)
        return tangents

    def add_example(self, v: Vector, y: Label) -> SortedTangents:
        other_side = self.sides[1 - y]
        same_side, other_side = (
            self.sides[y].add_point(v, other_side.hull),
            _Side(other_side.angles, other_side.hull, other_side.compute_narrowing(v).orders),
        )
        return SortedTangents((other_side, same_side) if y else (same_side, other_side))

    def count_lost_pairs(self, v: Vector, label: Label) -> int:
        side = self.sides[label]
        orders, reordered_indices = side.compute_narrowing(v)
        # At most one tangent of each point changes, so no index is repeated.
        return (
            _count_shattered_pairs(side.orders, reordered_indices)
            - _count_shattered_pairs(orders, reordered_indices)
            if len(reordered_indices)
            else 0
        )


def _count_shattered_pairs(orders: tuple[_TangentOrder, ...], indices: Array) -> int:
    size = len(orders[0].indices) + 1
    low, high = (order.compute_ranks()[indices] for order in orders)
    # Both sorts put tied points in opposite orders, so that they do not count.
    high = high[np.argsort(low * size - high)]
    return _count_increasing_pairs(np.argsort(high * size - np.arange(len(indices))))


def _count_increasing_pairs(permutation: Array) -> int:
    """Return the number of pairs i < j with `permutation[i] < permutation[j]`.

    A 2-D histogram counts the pairs that differ in both position block and value block. Pairs within one
    block of `_BLOCK_SIZE` are compared directly.
    """
    block_count = -(-len(permutation) // _BLOCK_SIZE)
    positions = np.arange(block_count * _BLOCK_SIZE, dtype=np.int32)
    padding = len(positions) - len(permutation)
    values = np.concatenate([permutation + padding, positions[:padding][::-1]], dtype=np.int32)
    grid = np.bincount(
        positions // _BLOCK_SIZE * block_count + values // _BLOCK_SIZE, minlength=block_count**2
    ).reshape(block_count, block_count)
    prefix_sums = grid.cumsum(0).cumsum(1)
    total = int((grid[1:, 1:] * prefix_sums[:-1, :-1]).sum())
    block_of_value = np.empty_like(values)
    block_of_value[values] = positions // _BLOCK_SIZE
    for sequence in (values, block_of_value):
        rows = np.ascontiguousarray(sequence.reshape(block_count, _BLOCK_SIZE).T)
        total += sum(int(np.count_nonzero(rows[:-gap] < rows[gap:])) for gap in range(1, _BLOCK_SIZE))
    return total
