"""Incremental counting of the votes of the paper's Algorithm 1."""

from collections.abc import Hashable
from itertools import combinations

from demur.internal.copyable import Copyable
from demur.learners.classes import ConceptClass, HalfPlanes, HalfSpaces
from demur.learners.classes.halfspaces import to_homogeneous_vector
from demur.learners.incremental.tangents import Tangents
from demur.learners.quantities import votes
from demur.learners.types import Label, Point
lazy from demur.learners.incremental.sorted_tangents import SortedTangents

MIN_VECTORIZED_POINTS = 200
"""The sample size from which NumPy arrays count votes in the plane faster than lists."""


class VoteCounter(Copyable):
    """The reference vote counter, which calls `votes` on the stored sample. Examples must be realizable."""

    _mutable = ("_sample",)

    def __init__(self, concepts: ConceptClass, size: int) -> None:
        self._concepts, self._size = concepts, size
        self._sample: dict[Point, Label] = {}

    def add(self, x: Point, y: Label) -> None:
        self._sample[x] = y

    def count_votes(self, x: Point, label: Label) -> int:
        """Return the number of votes for labelling `x` as `label`. The opposite label must be realizable."""
        return votes(self._concepts, list(self._sample.items()), x, label, self._size)

    def get_state_key(self) -> Hashable:
        return frozenset(self._sample.items())


class _AnyVoteCounter(VoteCounter):
    """A vote counter for any class, which caches F|S^ℓ→ℓ for each label ℓ to avoid rescanning the sample."""

    def __init__(self, concepts: ConceptClass, size: int) -> None:
        super().__init__(concepts, size)
        self._spaces = [concepts.create_version_space()] * 2

    def add(self, x: Point, y: Label) -> None:
        super().add(x, y)
        self._spaces = [
            space.create_restricted_copy(x, y) if label == y else space
            for label, space in enumerate(self._spaces)
        ]

    def count_votes(self, x: Point, label: Label) -> int:
        opposite_space = self._spaces[1 - label]
        if opposite_space.get_forced_label(x) is not None:
            return 0
        # A labelling of a subset is lost exactly if it forces the label on x.
        total = 0
        for subset in combinations([z for z, y in self._sample.items() if y == label], self._size):
            spaces = [opposite_space]
            for z in subset:
                spaces = [
                    part
                    for space in spaces
                    for part in (
                        [space.create_restricted_copy(z, 0), space.create_restricted_copy(z, 1)]
                        if space.get_forced_label(z) is None
                        else [space]
                    )
                ]
            total += sum(space.get_forced_label(x) == label for space in spaces)
        return total


class _PlaneVoteCounter(VoteCounter):
    """A vote counter for pairs in the plane. A pair votes if the query point lowers its Φ from 4 to 3."""

    def __init__(self) -> None:
        self._sample = {}
        self._tangents: Tangents | SortedTangents = Tangents()

    def add(self, x: Point, y: Label) -> None:
        if (v := to_homogeneous_vector(x)) not in self._sample:
            self._sample[v] = y
            self._tangents = self._tangents.add_example(v, y)
            is_large = len(self._sample) >= MIN_VECTORIZED_POINTS
            if is_large and isinstance(self._tangents, Tangents) and self._tangents.has_both_labels():
                self._tangents = SortedTangents.from_examples(self._sample.items())

    def count_votes(self, x: Point, label: Label) -> int:
        v = to_homogeneous_vector(x)
        return 0 if v in self._sample else self._tangents.count_lost_pairs(v, label)


def create_vote_counter(concepts: ConceptClass, size: int) -> VoteCounter:
    return (
        _PlaneVoteCounter()
        if size == 2 and concepts in (HalfPlanes(), HalfSpaces(2))
        else _AnyVoteCounter(concepts, size)
    )
