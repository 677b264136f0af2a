"""Closed axis-aligned boxes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import product
from operator import le
from typing import Self

from demur.internal.rationals import Rank, compute_rank, parse_integer
from demur.internal.sorted_set import SortedSet
from demur.learners.classes.base import DIMENSION_FLAG, EuclideanClass, VersionSpace, parse_list
from demur.learners.classes.identity_cache import cache_last_result
from demur.learners.classes.line import ZERO, insert_midpoints, parse_interval
from demur.learners.types import Label, Point, Prediction, Sample, Target

MAX_CANDIDATES = 50_000

type BoxBounds = tuple[Rank, ...]
"""The 2p upper bounds of a box, as the ranks of (x₁, −x₁, x₂, −x₂, ...) maximized over its points."""


@cache_last_result
def compute_bounds(x: Point) -> BoxBounds:
    sides: list[Rank] = []
    for coordinate in x:
        key = compute_rank(coordinate)
        sides += key, -key
    return tuple(sides)


def merge_bounds(a: BoxBounds, b: BoxBounds) -> BoxBounds:
    """Return the bounds of the smallest box that contains the boxes `a` and `b`."""
    return tuple([s if s >= t else t for s, t in zip(a, b, strict=True)])


@dataclass(frozen=True)
class Boxes(EuclideanClass):
    """Axis-aligned boxes. A target is one interval (aᵢ, bᵢ) per coordinate, or None for the empty box."""

    kind = "boxes"
    has_fast_learners = is_axis_aligned = True
    dimension: int = field(default=2, metadata=DIMENSION_FLAG)

    def __post_init__(self) -> None:
        object.__setattr__(self, "dimension", parse_integer(self.dimension, "dimension", 1, 1000))

    @property
    def vc_dimension(self) -> int:
        return 2 * self.dimension

    def parse_target(self, raw: object) -> Target:
        description = f"a box. Give {self.dimension} intervals [low, high], one for each coordinate"
        return (
            None if raw is None else tuple(map(parse_interval, parse_list(raw, description, self.dimension)))
        )

    def label(self, target: Target, x: Point) -> Label:
        return int(target is not None and all(a <= c <= b for (a, b), c in zip(target, x, strict=True)))

    def candidates(self, history: Sample) -> Sequence[Point]:
        """Return the points of `history`, and a point in each cell of the grid of their coordinates.

        The grid uses the most recent points of `history`, up to a limit of `MAX_CANDIDATES` cells. If one
        point already exceeds that limit, unit steps from the most recent point replace the grid.
        """
        points = list(dict.fromkeys(x for x, _ in reversed(history)))
        if not points:
            return [(ZERO,) * self.dimension]
        axes: list[set[Point]] = [set() for _ in range(self.dimension)]
        for x in points:
            extended_axes, cell_count = [axis | {c} for axis, c in zip(axes, x, strict=True)], 1
            for axis in extended_axes:
                cell_count *= 2 * len(axis) + 1
            if cell_count > MAX_CANDIDATES:
                break
            axes = extended_axes
        if not axes[0]:
            x = points[0]
            return [*points, *((*x[:i], c + step, *x[i + 1 :]) for i, c in enumerate(x) for step in (-1, 1))]
        grid = product(*([min(axis) - 1, *insert_midpoints(axis), max(axis) + 1] for axis in axes))
        return [*grid, *(x for x in points if not all(map(set.__contains__, axes, x)))]

    def _propose_target(self, sample: Sample) -> Target:
        return (
            tuple((min(axis), max(axis)) for axis in zip(*(x for x, y in sample if y), strict=True)) or None
        )

    def create_version_space(self) -> VersionSpace:
        return _BoxSpace(self.dimension)


class _MinimalNegatives:
    """The negative points whose bounding box with the box `anchor` is minimal under inclusion."""

    __slots__ = ("_anchor", "_nearest")

    def __init__(self, anchor: BoxBounds) -> None:
        self._anchor = anchor
        self._nearest: list[BoxBounds] = []

    def intersects_box(self, box: BoxBounds, empty_box: BoxBounds) -> bool:
        """Return whether `box` contains a negative, given a smaller `empty_box` that contains none."""
        return any(all(map(le, negative, box)) for negative in self._nearest)

    def add(self, negative: BoxBounds) -> None:
        box = merge_bounds(negative, self._anchor)
        if not self.intersects_box(box, self._anchor):
            self._nearest = [other for other in self._nearest if not all(map(le, box, other))] + [box]

    def copy(self) -> _MinimalNegatives:
        clone = _MinimalNegatives(self._anchor)
        clone._nearest = self._nearest
        return clone

    def get_state_key(self, box: BoxBounds) -> Hashable:
        return frozenset(merge_bounds(negative, box) for negative in self._nearest)


class _PlanarMinimalNegatives:
    """The planar variant of `_MinimalNegatives`, which keeps each quadrant sorted for binary search."""

    __slots__ = ("_anchor", "_staircases")

    def __init__(self, anchor: BoxBounds) -> None:
        self._anchor = anchor
        self._staircases = {(i, j): SortedSet() for i in (0, 1) for j in (2, 3)}

    def intersects_box(self, box: BoxBounds, empty_box: BoxBounds) -> bool:
        for (i, j), staircase in self._staircases.items():
            if staircase.size and (box[i] is not empty_box[i] or box[j] is not empty_box[j]):
                step = staircase.find_floor((box[i], box[j]))
                if step and step[1] <= box[j]:
                    return True
        return False

    def add(self, negative: BoxBounds) -> None:
        i, j = int(negative[0] < self._anchor[0]), 2 + (negative[2] < self._anchor[2])
        staircase, corner = self._staircases[i, j], (negative[i], negative[j])
        if (step := staircase.find_floor(corner)) and step[1] <= negative[j]:
            return
        while (step := staircase.find_ceiling(corner)) and step[1] >= negative[j]:
            staircase.delete_range(step, (*step, None))
        staircase.add(corner)

    def copy(self) -> _PlanarMinimalNegatives:
        clone = object.__new__(_PlanarMinimalNegatives)
        clone._anchor = self._anchor
        clone._staircases = {quadrant: staircase.copy() for quadrant, staircase in self._staircases.items()}
        return clone

    def get_state_key(self, box: BoxBounds) -> Hashable:
        return frozenset(
            frozenset((side, key) for side, key in ((i, step[0]), (j, step[1])) if key > box[side])
            for (i, j), staircase in self._staircases.items()
            for step in staircase
        )


class _BoxSpace(VersionSpace):
    """The version space of boxes.

    A point can be labelled 1 unless the bounding box of that point and the positive examples contains a
    negative example.
    """

    __slots__ = ("_box", "_dimension", "_initial_negatives", "_negatives")

    def __init__(self, dimension: int) -> None:
        self._dimension = dimension
        self._initial_negatives: set[Point] = set()
        self._box: BoxBounds = ()
        self._negatives: _MinimalNegatives | _PlanarMinimalNegatives = _MinimalNegatives(())

    def get_forced_label(self, x: Point) -> Prediction:
        if not self._box:
            return 0 if x in self._initial_negatives else None
        box = merge_bounds(self._box, compute_bounds(x))
        if box == self._box:
            return 1
        return 0 if self._negatives.intersects_box(box, self._box) else None

    def restrict_to_label(self, x: Point, y: Label) -> None:
        if self._box and y:
            self._box = merge_bounds(self._box, compute_bounds(x))
        elif self._box:
            self._negatives.add(compute_bounds(x))
        elif y:
            self._box = compute_bounds(x)
            self._negatives = (
                _PlanarMinimalNegatives(self._box) if self._dimension == 2 else _MinimalNegatives(self._box)
            )
            while self._initial_negatives:
                self._negatives.add(compute_bounds(self._initial_negatives.pop()))
        else:
            self._initial_negatives.add(x)

    def copy(self) -> Self:
        clone = type(self)(self._dimension)
        clone._initial_negatives, clone._box, clone._negatives = (
            self._initial_negatives.copy(),
            self._box,
            self._negatives.copy(),
        )
        return clone

    def get_state_key(self) -> Hashable:
        return (
            (self._box, self._negatives.get_state_key(self._box))
            if self._box
            else frozenset(self._initial_negatives)
        )
