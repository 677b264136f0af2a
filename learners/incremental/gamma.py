"""Incremental computation of the size of the leave-one-out disagreement estimate Γ."""

from collections.abc import Hashable
from functools import singledispatch

from demur.internal.copyable import Copyable
from demur.learners.classes import ConceptClass, Thresholds, VersionSpace
from demur.learners.classes.trees import RootPaths
from demur.learners.quantities import gamma
from demur.learners.reference_labelling import Labelling, get_zero_label
from demur.learners.types import Example, Label, Point


class Estimate(Copyable):
    """The leave-one-out estimate Γ, computed from its definition. The added examples must be realizable."""

    def __init__(self, concepts: ConceptClass, reference: Labelling) -> None:
        self._concepts, self._reference = concepts, reference
        self._sample: tuple[Example, ...] = ()

    def add(self, x: Point, y: Label) -> None:
        self._sample += ((x, y),)

    def compute_size(self) -> int:
        """Return γ(S, F, f), the size of Γ for the examples S added so far."""
        return gamma(self._concepts, self._sample, self._reference)

    def compute_restricted_size(self, x: Point, y: Label) -> int:
        """Return γ(S, F^{x→y}, f). `x` must be in the disagreement region of S."""
        return gamma(self._concepts, self._sample, self._reference, [(x, y)])

    def get_state_key(self, *, both_labels: bool) -> Hashable:
        """Return a key that determines all later results of `compute_restricted_size(x, y)`.

        The key covers both values of y if `both_labels`, and otherwise only y = f(x).
        """
        return frozenset(self._sample)


class _AnyEstimate(Estimate):
    """An incremental estimate Γ for any class, which stores only the points of Γ and their version spaces.

    A point that is removed from Γ never re-enters Γ. Copies share the version spaces, which are never
    mutated.
    """

    def __init__(self, concepts: ConceptClass, reference: Labelling) -> None:
        self._reference = reference
        self._core = concepts.create_version_space()  # F restricted to S_f
        self._agreeing: frozenset[Point] = frozenset()
        self._left_out: dict[Point, VersionSpace] = {}

    def add(self, x: Point, y: Label) -> None:
        is_in_disagreement = self._core.get_forced_label(x) is None
        if y == self._reference(x):
            if is_in_disagreement:
                self._agreeing |= {x}
        elif x not in self._left_out:
            spaces = ((z, space.create_restricted_copy(x, y)) for z, space in self._left_out.items())
            self._left_out = {z: space for z, space in spaces if space.get_forced_label(z) is None}
            if is_in_disagreement:
                self._left_out[x], self._core = self._core, self._core.create_restricted_copy(x, y)
                self._agreeing = frozenset(
                    z for z in self._agreeing if self._core.get_forced_label(z) is None
                )

    def compute_size(self) -> int:
        return len(self._agreeing) + len(self._left_out)

    def compute_restricted_size(self, x: Point, y: Label) -> int:
        labels = [*map(self._core.create_restricted_copy(x, y).get_forced_label, self._agreeing)]
        labels += [
            space.create_restricted_copy(x, y).get_forced_label(z) for z, space in self._left_out.items()
        ]
        return labels.count(None)

    def get_state_key(self, *, both_labels: bool) -> Hashable:
        left_out = frozenset([(z, space.get_state_key()) for z, space in self._left_out.items()])
        return self._core.get_state_key(), self._agreeing, left_out


class _TreeEstimate(Estimate):
    """The estimate Γ for root paths with f = 0: the deepest positive node and its negative descendants."""

    _mutable = ("_negatives",)

    def __init__(self, tree: RootPaths) -> None:
        self._tree = tree
        self._top = tree.get_span(None)
        self._has_positive = False
        self._negatives = tree.create_position_set()

    def add(self, x: Point, y: Label) -> None:
        span = self._tree.get_span(x)
        if not self._top[0] < span[0] < self._top[1]:
            return
        if y:
            self._top, self._has_positive = span, True
            self._negatives.retain_range(*span)
        else:
            self._negatives.add(span[0])

    def compute_size(self) -> int:
        return self._negatives.size + self._has_positive

    def compute_restricted_size(self, x: Point, y: Label) -> int:
        descendant_count = self._negatives.count_range(*self._tree.get_span(x))
        return descendant_count if y else self._negatives.size + self._has_positive - descendant_count

    def get_state_key(self, *, both_labels: bool) -> Hashable:
        return self._top[0], self._negatives.to_tuple()


class _ThresholdEstimate(Estimate):
    """The estimate Γ for thresholds with the reference f = 0 (thesis, Example 2.24).

    Γ consists of all negatives, and of the largest positive unless that point is 0.
    """

    _mutable = ("_negatives",)

    def __init__(self) -> None:
        self._has_positive = False
        self._negatives: set[tuple[int, int]] = set()

    def add(self, x: Point, y: Label) -> None:
        if not y:
            self._negatives.add(x.as_integer_ratio())
        elif x:
            self._has_positive = True

    def compute_size(self) -> int:
        return len(self._negatives) + self._has_positive

    def compute_restricted_size(self, x: Point, y: Label) -> int:
        return len(self._negatives) if y else int(self._has_positive)

    def get_state_key(self, *, both_labels: bool) -> Hashable:
        return self._has_positive, both_labels and frozenset(self._negatives)


def create_incremental_estimate(concepts: ConceptClass, reference: Labelling) -> Estimate:
    if reference is get_zero_label:
        return _create_zero_reference_estimate(concepts)
    return _AnyEstimate(concepts, reference)


@singledispatch
def _create_zero_reference_estimate(concepts: ConceptClass) -> Estimate:
    """Return the fastest incremental estimate for `concepts` and the reference f = 0."""
    return _AnyEstimate(concepts, get_zero_label)


_create_zero_reference_estimate.register(RootPaths, _TreeEstimate)
_create_zero_reference_estimate.register(Thresholds, lambda concepts: _ThresholdEstimate())
