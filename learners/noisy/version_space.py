"""The version space of Algorithms 6 and 7: the thresholds with near-minimal error on every batch.

The threshold a labels x ≤ a with 1. The points of a batch divide [0, 1] into cells [x, x′) of thresholds with
equal error, so the version space is a union of such cells, which may be disconnected. The last cell includes
the threshold 1, and is represented as ending at `RIGHT_SENTINEL`.
"""

import collections
from bisect import bisect_left, bisect_right
from fractions import Fraction
from itertools import pairwise
from typing import Protocol, Self

from demur.internal.copyable import Copyable
from demur.internal.rationals import compute_order_key
from demur.learners.types import Label, Point, Sample

RIGHT_SENTINEL = 2

type Span = tuple[Point, Point]
"""The minimum and supremum of a set of thresholds. Its disagreement region is the open interval."""


class Survivors(Protocol):
    def get_span(self) -> Span: ...

    def get_restricted_span(self, x: Point, y: Label) -> Span | None:
        """Return the span of the remaining thresholds that label `x` as `y`, or None if there are none."""

    def prune_thresholds(self, batch: Sample, slack: Fraction) -> None:
        """Keep the thresholds whose error rate on `batch` is within `slack` of the minimum.

        This is F ← {h ∈ F : er(h) − min over F of er ≤ Δ}: Algorithm 6, line 16, and Algorithm 7, line 20.
        """

    def copy(self) -> Self: ...

    def get_state_key(self) -> tuple[Point, ...]:
        """Return the sorted endpoints of the maximal intervals of remaining thresholds."""


class LiteralSurvivors(Copyable):
    """The reference version space, which counts the errors of the least threshold of each cell."""

    def __init__(self) -> None:
        self.cells: list[Span] = [(0, RIGHT_SENTINEL)]

    def get_span(self) -> Span:
        return self.cells[0][0], self.cells[-1][1]

    def get_restricted_span(self, x: Point, y: Label) -> Span | None:
        cells = [(a, end) for a, end in self._split_cells({x}) if int(x <= a) == y]
        return (cells[0][0], cells[-1][1]) if cells else None

    def prune_thresholds(self, batch: Sample, slack: Fraction) -> None:
        def compute_error_rate(a: Point) -> Fraction:
            return Fraction(sum(int(x <= a) != y for x, y in batch), len(batch))

        cells = self._split_cells({x for x, _ in batch})
        min_error_rate = min(compute_error_rate(a) for a, _ in cells)
        self.cells = [(a, end) for a, end in cells if compute_error_rate(a) - min_error_rate <= slack]

    def _split_cells(self, points: set[Point]) -> list[Span]:
        return [
            cell
            for a, end in self.cells
            for cell in pairwise(sorted({a, end} | {x for x in points if a < x < end}))
        ]

    def get_state_key(self) -> tuple[Point, ...]:
        ends = collections.Counter(end for cell in self.cells for end in cell)
        return tuple(end for end, count in ends.items() if count == 1)


class FastSurvivors(Copyable):
    """The version space as sorted endpoints. Pruning scans the sorted batch and bisects once per cell."""

    _mutable = ("ends",)

    def __init__(self) -> None:
        self.ends: list[Point] = [0, RIGHT_SENTINEL]

    def get_span(self) -> Span:
        return self.ends[0], self.ends[-1]

    def get_restricted_span(self, x: Point, y: Label) -> Span | None:
        ends = self.ends
        if y == 1:
            i = bisect_right(ends, x)
            return None if i == len(ends) else (x if i % 2 else ends[i], ends[-1])
        i = bisect_left(ends, x)
        return None if i == 0 else (ends[0], x if i % 2 else ends[i - 1])

    def prune_thresholds(self, batch: Sample, slack: Fraction) -> None:
        cells = []
        start, errors = 0, 0  # Only differences matter, so errors are counted from those of the first cell.
        for x, y in sorted(batch, key=lambda example: compute_order_key(example[0])):
            if x != start:
                cells.append((start, x, errors))
                start = x
            errors += 1 - 2 * y
        cells.append((start, RIGHT_SENTINEL, errors))
        surviving_cells = [cell for cell in cells if self._intersects_range(cell[0], cell[1])]
        max_errors = min(errors for _, _, errors in surviving_cells) + int(slack * len(batch))
        for start, end, errors in surviving_cells:
            if errors > max_errors:
                i, j = bisect_left(self.ends, start), bisect_right(self.ends, end)
                self.ends[i:j] = [start] * (i % 2) + [end] * (j % 2)

    def _intersects_range(self, start: Point, end: Point) -> bool:
        i = bisect_right(self.ends, start)
        return i % 2 == 1 or (i < len(self.ends) and self.ends[i] < end)

    def get_state_key(self) -> tuple[Point, ...]:
        return tuple(self.ends)
