"""Incremental counting of the witnesses of the thesis's Algorithm 4."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from math import inf
from typing import Any, Self

from demur.internal.copyable import Copyable
from demur.internal.sorted_set import SortedSet
from demur.learners.classes.boxes import BoxBounds, compute_bounds, merge_bounds
from demur.learners.quantities import box_witnesses, find_live_evidence
from demur.learners.types import Example, Label, Point


class Evidence(Copyable):
    """The reference witness counter of Algorithm 4. The added examples must be realizable."""

    def __init__(self) -> None:
        self._history: tuple[Example, ...] = ()

    def add(self, x: Point, y: Label) -> None:
        self._history += ((x, y),)

    def count_witnesses(self, x: Point) -> int:
        """Return the number of rounds that satisfy Algorithm 4, line 8, for `x`.

        `x` must be in the disagreement region.
        """
        return len(box_witnesses(self._history, x))

    def count_live_pairs(self) -> int:
        """Return the number of (round, coordinate) pairs outside the bounding box of the positives."""
        return len(find_live_evidence(self._history))

    def get_state_key(self, threshold: int) -> Hashable:
        """Return a key that determines whether each later witness count reaches `threshold`."""
        return frozenset(Counter(self._history).items())


class SortedEvidence(Evidence):
    """An incremental witness counter, with a sorted set of the negatives beyond each bounding box side."""

    def __init__(self, dimension: int) -> None:
        self._sides = [SortedSet() for _ in range(2 * dimension)]
        self._box: BoxBounds = ()
        self._negative_count = 0

    def add(self, x: Point, y: Label) -> None:
        keys = compute_bounds(x)
        exceeded_sides = [i for i, key in enumerate(keys) if not self._box or key > self._box[i]]
        if y:
            self._box = merge_bounds(self._box or keys, keys)
            for i in exceeded_sides:
                self._sides[i].delete_range((), (keys[i], inf))
        else:
            self._negative_count += 1
            for i in exceeded_sides:
                self._sides[i].add((keys[i], self._negative_count))

    def count_witnesses(self, x: Point) -> int:
        ranges = [
            (side, (key, inf))
            for side, key, edge in zip(self._sides, compute_bounds(x), self._box, strict=False)
            if key > edge
        ]
        # In the plane, a witness for both coordinates would lie in the box that x spans.
        if len(self._sides) <= 4 or len(ranges) == 1:
            return sum([side.count_range((), end) for side, end in ranges])
        return len({entry[1] for side, end in ranges for entry in side.iter_range((), end)})

    def count_live_pairs(self) -> int:
        return sum(side.size for side in self._sides) // (1 if self._box else 2)

    def get_state_key(self, threshold: int) -> Hashable:
        rounds: defaultdict[Hashable, list[Any]] = defaultdict(list)
        for i, side in enumerate(self._sides):
            for key, s in side:
                rounds[s if len(self._sides) > 4 else (s, i)].append((i, key))
        return frozenset(
            (kind, min(n, threshold)) for kind, n in Counter(map(tuple, rounds.values())).items()
        )

    def copy(self) -> Self:
        clone = super().copy()
        clone._sides = [side.copy() for side in self._sides]
        return clone
