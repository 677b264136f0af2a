"""The base classes of concept classes and version spaces."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any, ClassVar, Self

from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr, parse_rational
from demur.learners.types import Example, Label, Point, Prediction, Sample, Target

DIMENSION_FLAG = {"metavar": "N", "help": "Number of coordinates of a point."}
MAX_GRID_POINTS = 32


class VersionSpace(ABC):
    """The set of concepts that are consistent with the examples added so far."""

    __slots__ = ()

    @abstractmethod
    def get_forced_label(self, x: Point) -> Prediction:
        """Return the label that all remaining concepts assign to `x`, or None if they disagree on `x`."""

    @abstractmethod
    def restrict_to_label(self, x: Point, y: Label) -> None:
        """Remove the concepts that do not label `x` as `y`. `x` must be in the disagreement region."""

    @abstractmethod
    def copy(self) -> Self: ...

    @abstractmethod
    def get_state_key(self) -> Hashable:
        """Return a hashable key. Version spaces with equal keys contain the same concepts."""

    def add(self, x: Point, y: Label) -> bool:
        """Remove the concepts that do not label `x` as `y`, and return whether any was removed.

        Raise `InputError` if every remaining concept assigns `x` the label 1 − `y`.
        """
        forced = self.get_forced_label(x)
        if forced is None:
            self.restrict_to_label(x, y)
        elif forced != y:
            raise InputError(
                f"no concept labels {format_short_repr(x)} as {y}, given the earlier rounds. "
                "Check the label; noisy labels need a noisy learner."
            )
        return forced is None

    def create_restricted_copy(self, x: Point, y: Label) -> Self:
        """Return F^{x→y}: a new version space with only the concepts that label `x` as `y`."""
        clone = self.copy()
        clone.add(x, y)
        return clone

    def iter_labellings(self, points: Iterable[Point]) -> Iterator[tuple[Example, ...]]:
        """Yield each labelling of the distinct `points` by a remaining concept."""
        distinct = list(dict.fromkeys(points))
        pending: list[tuple[VersionSpace, list[Example]]] = [(self.copy(), [])]
        while pending:
            space, sample = pending.pop()
            for x in distinct[len(sample) :]:
                label = space.get_forced_label(x)
                if label is None:
                    pending.append((space.create_restricted_copy(x, 1), [*sample, (x, 1)]))
                    space.restrict_to_label(x, label := 0)
                sample.append((x, label))
            yield tuple(sample)


class LiteralVersionSpace(VersionSpace):
    """The reference version space, which finds forced labels by calling `concepts.consistent`."""

    __slots__ = ("concepts", "examples")

    def __init__(self, concepts: ConceptClass, examples: tuple[Example, ...] = ()) -> None:
        self.concepts = concepts
        self.examples = examples

    def get_forced_label(self, x: Point) -> Prediction:
        for y in (0, 1):
            if not self.concepts.consistent([*self.examples, (x, 1 - y)]):
                return y
        return None

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self.examples += ((x, y),)

    def copy(self) -> Self:
        return type(self)(self.concepts, self.examples)

    def get_state_key(self) -> Hashable:
        return frozenset(self.examples)


class ConceptClass(ABC):
    """A non-empty set of labellings of a domain. Only `point` and `parse_target` validate input."""

    kind: ClassVar[str]
    """The name in scenario files and in `--class`."""
    has_indexed_points: ClassVar[bool] = False
    """Whether the domain is 0..n-1, so that a list can give one value for each point."""
    has_fast_learners: ClassVar[bool] = False
    """Whether a round of a version-space learner is fast enough for guard's long games."""
    is_tree_ordered: ClassVar[bool] = False
    """Whether each concept labels with 1 one root path of a tree order, and no two points are twins."""
    is_chain: ClassVar[bool] = False
    """Whether the concepts are nested, the star number is 2, and no reference makes two points twins."""

    @property
    def name(self) -> str:
        """The name of the class in messages: `kind`, or the name of a user's class."""
        return self.kind

    @property
    @abstractmethod
    def vc_dimension(self) -> int: ...

    @property
    def has_known_vc_dimension(self) -> bool:
        """Whether reading `vc_dimension` succeeds. This property can be false only for a `CustomClass`."""
        return True

    @property
    def domain(self) -> tuple[Point, ...] | None:
        """All points of the class, or None if the domain is infinite or too large to enumerate."""
        return None

    @abstractmethod
    def point(self, raw: object) -> Point:
        """Return the JSON-like or Python value `raw` as a normalized point, or raise `InputError`."""

    @abstractmethod
    def parse_target(self, raw: object) -> Target:
        """Return the JSON-like or Python value `raw` as a normalized target, or raise `InputError`."""

    @abstractmethod
    def label(self, target: Target, x: Point) -> Label: ...

    @abstractmethod
    def candidates(self, history: Sample) -> Sequence[Point]:
        """Return the points of `history`, and one point of each cell into which they divide the domain."""

    @abstractmethod
    def _propose_target(self, sample: Sample) -> Target:
        """Return a target that is consistent with `sample`. The result is unspecified if none exists."""

    def consistent(self, sample: Sample) -> bool:
        """Return whether some concept labels x as y for every example (x, y) of `sample`."""
        target = self._propose_target(sample)
        return all(self.label(target, x) == y for x, y in sample)

    def fit_target(self, sample: Sample) -> Target:
        """Return a target consistent with `sample`. Raise `InputError` if `sample` is not realizable."""
        if not self.consistent(sample):
            raise InputError(
                f"no concept of class {self.name} fits {format_short_repr(list(sample))}. Check the labels."
            )
        return self._propose_target(sample)

    def create_version_space(self) -> VersionSpace:
        return LiteralVersionSpace(self)

    def iter_labellings(self, points: Iterable[Point], given: Sample = ()) -> Iterator[tuple[Example, ...]]:
        """Yield each labelling of the distinct `points` by a concept that is consistent with `given`."""
        space = self.create_version_space()
        for x, y in given:
            space.add(x, y)
        return space.iter_labellings(points)

    @property
    def masks(self) -> tuple[tuple[int, int], ...]:
        """For each point of a finite `domain`, the concepts that label it 0 and 1, as two bit masks."""
        assert self.domain is not None
        rows = [[y for _, y in sample] for sample in self.iter_labellings(self.domain)]
        columns = (sum(y << i for i, y in enumerate(column)) for column in zip(*rows, strict=True))
        return tuple((((1 << len(rows)) - 1) ^ ones, ones) for ones in columns)

    def freeze_target(self, target: Target) -> Target:
        """Return a storable target that gives every point queried so far the same label as `target`."""
        return target

    def list_targets(self, points: Iterable[Point]) -> list[Target]:
        """Return one target for each labelling of `points` that this class realizes."""
        return [self._propose_target(sample) for sample in self.iter_labellings(points)]

    def get_grid_points(self, size: int) -> Sequence[Point]:
        """Return the points for an exhaustive search: `domain`, or else up to `size` + 2 candidates.

        A subclass with an infinite domain may instead return a grid whose resolution is `size`.
        """
        if self.domain is not None:
            return self.domain
        return list(islice(self.candidates(next(self.iter_labellings(self.candidates([])))), size + 2))


class EuclideanClass(ConceptClass):
    """A class whose points are all the tuples of `dimension` rationals."""

    dimension: int
    is_axis_aligned: ClassVar[bool] = False
    """Whether labellings depend on the order of each coordinate, rather than on collinearity."""

    def point(self, raw: object) -> Point:
        return parse_coordinates(raw, self.dimension)

    def get_grid_points(self, size: int) -> Sequence[Point]:
        return list(islice(product(map(Fraction, range(size + 1)), repeat=self.dimension), MAX_GRID_POINTS))


def parse_list(raw: Any, description: str, length: int | None = None) -> tuple[Any, ...]:
    """Return the iterable `raw` as a tuple.

    Raise `InputError` with the message "`raw` is not `description`" if `raw` is a string, bytes, a mapping or
    not iterable, or if `length` is given and differs from the item count.
    """
    is_list = type(raw) is tuple or (isinstance(raw, Iterable) and not isinstance(raw, str | bytes | Mapping))
    items = tuple(raw) if is_list else ()
    if not is_list or length not in (None, len(items)):
        raise InputError(f"{format_short_repr(raw)} is not {description}.")
    return items


def parse_coordinates(raw: object, length: int, description: str = "a point") -> tuple[Fraction, ...]:
    return tuple(
        map(
            parse_rational,
            parse_list(raw, f"{description} of this class. Give a list of {length} numbers", length),
        )
    )
