"""Weighted majority over the grid thresholds 0, 1, ..., N of N cells.

Threshold j labels the cells below j with 1. Its weight is β to the power of its error count.
"""

import heapq
import itertools
import math
from collections.abc import Hashable
from fractions import Fraction
from typing import Protocol, Self

from demur.internal.copyable import Copyable
from demur.learners.types import Label


class Weights(Protocol):
    def get_majority_label(self, cell: int) -> Label | None:
        """Return the label of `cell` with more weight, 0 on a tie, or None if `cell` has been labelled."""

    def add(self, cell: int, y: Label) -> None:
        """Update the weights for the label `y` of `cell`, unless `cell` has been labelled."""

    def copy(self) -> Self: ...

    def get_state_key(self) -> Hashable: ...


class LiteralWeights(Copyable):
    """The reference implementation of the weights, which iterates over every threshold."""

    _mutable = ("labels",)

    def __init__(self, cell_count: int, beta: Fraction) -> None:
        self.cell_count, self.beta = cell_count, beta
        self.labels: dict[int, Label] = {}

    def get_majority_label(self, cell: int) -> Label | None:
        if cell in self.labels:
            return None
        weight = [Fraction(0), Fraction(0)]
        for j in range(self.cell_count + 1):
            weight[cell < j] += self.beta ** sum(int(c < j) != y for c, y in self.labels.items())
        return int(weight[1] > weight[0])

    def add(self, cell: int, y: Label) -> None:
        self.labels.setdefault(cell, y)

    def get_state_key(self) -> Hashable:
        return frozenset(self.labels.items())


type _Node = "tuple[int, int, float, _Node, _Node, int | None] | None"
"""A node for the cells [low, high) and the thresholds low+1..high, or None if no cell is labelled.

Its fields are the errors of threshold `high` and the minimum errors, both relative to threshold `low`; the
total weight divided by the maximum weight; and either the two children, or the offset of the only labelled
cell. That limits the tree to a few nodes per label.
"""

type _Part = tuple[_Node, int, int, int]
"""A node, its number of thresholds, the errors of the threshold before it, and their vote, +1 or −1."""


class FastWeights(Copyable):
    """Threshold weights in a persistent segment tree: O(log N) per round and O(1) per copy for N cells.

    A majority whose floating-point margin is within the rounding error is recomputed exactly.
    """

    def __init__(self, cell_count: int, beta: Fraction) -> None:
        self.cell_count, self.beta, self.float_beta = cell_count, beta, float(beta)
        self.root: _Node = None
        self.labelled_count = 0
        # The error of β^k is about k roundings, plus a few for each level of the tree. Beyond this k,
        # the sum of all weights is less than e^−45 times the largest weight.
        self.negligible_exponent = (math.log(cell_count + 1) + 45) / max(
            math.log1p(float(1 / beta - 1)), 1e-300
        )

    def _create_leaf(self, size: int, cell: int, error_delta: int) -> _Node:
        """Return the node of `size` cells in which only `cell` is labelled.

        The error count of every threshold after the first `cell` thresholds changes by `error_delta`.
        """
        if error_delta < 0 or cell == 0:
            return error_delta, error_delta, cell * self.float_beta + (size - cell), None, None, cell
        return error_delta, 0, cell + (size - cell) * self.float_beta, None, None, cell

    def _split_node(self, node: _Node, size: int) -> tuple[_Node, _Node]:
        assert node
        error_delta, _, _, left, right, labelled_cell = node
        if labelled_cell is None:
            return left, right
        half = size // 2
        if labelled_cell < half:
            return self._create_leaf(half, labelled_cell, error_delta), None
        return None, self._create_leaf(size - half, labelled_cell - half, error_delta)

    def add(self, cell: int, y: Label) -> None:
        path = []
        node, size = self.root, self.cell_count
        while node:
            if node[5] == cell:
                return
            half = size // 2
            left, right = self._split_node(node, size)
            if cell < half:
                path.append((True, right, size - half))
                node, size = left, half
            else:
                path.append((False, left, half))
                node, size, cell = right, size - half, cell - half
        beta = self.float_beta
        node = self._create_leaf(size, cell, 1 - 2 * y)
        assert node
        error_delta, min_errors, weight = node[:3]
        for on_left, sibling, size in reversed(path):
            sibling_delta, sibling_min, sibling_weight = sibling[:3] if sibling else (0, 0, float(size))
            if on_left:
                sibling_min += error_delta
            else:
                min_errors += sibling_delta
            if min_errors <= sibling_min:
                weight += sibling_weight * beta ** (sibling_min - min_errors)
            else:
                weight, min_errors = sibling_weight + weight * beta ** (min_errors - sibling_min), sibling_min
            error_delta += sibling_delta
            left, right = (node, sibling) if on_left else (sibling, node)
            node = error_delta, min_errors, weight, left, right, None
        self.root = node
        self.labelled_count += 1

    def get_majority_label(self, cell: int) -> Label | None:
        parts = self._partition_thresholds(cell)
        if parts is None:
            return None
        min_errors = min(0, self.root[1]) if self.root else 0
        beta = self.float_beta
        margin = total = 0.0
        for node, size, errors, vote in parts:
            weight = (
                node[2] * beta ** (errors + node[1] - min_errors)
                if node
                else size * beta ** (errors - min_errors)
            )
            margin += vote * weight
            total += weight
        roundings = min(self.labelled_count, self.negligible_exponent) + 8 * self.cell_count.bit_length()
        return int(
            margin > 0
            if abs(margin) > total * roundings * 2.0**-50
            else self._compute_exact_margin(parts) > 0
        )

    def _partition_thresholds(self, cell: int) -> list[_Part] | None:
        """Return the thresholds partitioned by their vote on `cell`, or None if `cell` is labelled."""
        parts: list[_Part] = [(None, 1, 0, -1)]
        node, size, errors = self.root, self.cell_count, 0
        while node:
            if node[5] == cell:
                return None
            half = size // 2
            left, right = self._split_node(node, size)
            middle = errors + left[0] if left else errors
            if cell < half:
                parts.append((right, size - half, middle, 1))
                node, size = left, half
            else:
                parts.append((left, half, errors, -1))
                node, size, cell, errors = right, size - half, cell - half, middle
        return [*parts, (None, cell, errors, -1), (None, size - cell, errors, 1)]

    def _compute_exact_margin(self, parts: list[_Part]) -> Fraction:
        """Return a number with the sign of (weight of label 1) − (weight of label 0) over `parts`.

        Thresholds are summed by decreasing weight until the remainder cannot change the sign.
        """
        heap: list[tuple[int, int, _Part]] = []
        order = itertools.count()

        def push_subtree(node: _Node, size: int, errors: int, vote: int) -> None:
            heapq.heappush(
                heap, (errors + node[1] if node else errors, next(order), (node, size, errors, vote))
            )

        for part in parts:
            push_subtree(*part)
        margin, level = Fraction(0), heap[0][0]  # `margin` is in units of β^level.
        while heap:
            min_errors, _, (node, size, errors, vote) = heapq.heappop(heap)
            if min_errors > level:
                margin, level = margin / self.beta ** (min_errors - level), min_errors
                if abs(margin) > self.cell_count + 1:
                    break
            if node and size > 1:
                left, right = self._split_node(node, size)
                push_subtree(left, size // 2, errors, vote)
                push_subtree(right, size - size // 2, errors + left[0] if left else errors, vote)
            else:
                margin += vote * size
        return margin

    def get_state_key(self) -> Hashable:
        return self.root
