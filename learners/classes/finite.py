"""Finite classes, listed as bit strings."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Self

from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr, parse_integer
from demur.learners.classes.base import ConceptClass, VersionSpace, parse_list
from demur.learners.dimensions import vc_dimension
from demur.learners.types import Label, Point, Prediction, Sample, Target


def parse_bit_string(raw: object, length: int | None = None) -> str:
    if not isinstance(raw, str) or not raw or raw.strip("01"):
        raise InputError(
            f'{format_short_repr(raw)} is not a bit string. Write one bit per point, in quotes, as in "010".'
        )
    if length not in (None, len(raw)):
        raise InputError(f"{format_short_repr(raw)} has {len(raw)} bits. Give {length}, one for each point.")
    return raw


@dataclass(frozen=True)
class Finite(ConceptClass):
    """A finite class on the points 0..n-1. Bit x of a concept is its label for x."""

    kind = "finite"
    has_indexed_points = has_fast_learners = True
    concepts: tuple[str, ...] = field(
        metadata={"metavar": "BITS,...", "help": "The concepts of a finite class."}
    )

    def __post_init__(self) -> None:
        concepts = parse_list(self.concepts, 'a list of concepts. Give bit strings, as in ["000", "110"]')
        if not concepts:
            raise InputError("a finite class has no concepts. Give at least one bit string.")
        size = len(parse_bit_string(concepts[0]))
        object.__setattr__(
            self, "concepts", tuple(dict.fromkeys(parse_bit_string(h, size) for h in concepts))
        )

    @cached_property
    def masks(self) -> tuple[tuple[int, int], ...]:
        """The bit masks of the concepts: bit i of `masks[x][y]` is set if concept i labels x as y."""
        columns = (int("".join(column), 2) for column in zip(*reversed(self.concepts), strict=True))
        return tuple((self.compute_consistent_mask(()) ^ ones, ones) for ones in columns)

    def compute_consistent_mask(self, sample: Sample) -> int:
        """Return the bit mask of the concepts that are consistent with `sample`."""
        mask = (1 << len(self.concepts)) - 1
        for x, y in sample:
            mask &= self.masks[x][y]
        return mask

    @cached_property
    def vc_dimension(self) -> int:
        pairs = combinations(set(self.masks), 2)
        if any(a & c and a & d and b & c and b & d for (a, b), (c, d) in pairs):
            return vc_dimension(self)
        return int(len(self.concepts) > 1)  # No pair is shattered.

    @cached_property
    def domain(self) -> tuple[int, ...]:
        return tuple(range(len(self.concepts[0])))

    def point(self, raw: object) -> int:
        return parse_integer(raw, "a point of this class", 0, len(self.domain) - 1)

    def parse_target(self, raw: object) -> str:
        if (bits := parse_bit_string(raw, len(self.domain))) not in self.concepts:
            raise InputError(
                f"{format_short_repr(raw)} is not a concept of this class. "
                f"Choose from {format_short_repr(self.concepts)}."
            )
        return bits

    def label(self, target: Target, x: Point) -> Label:
        return 1 if target[x] == "1" else 0

    def candidates(self, history: Sample) -> Sequence[Point]:
        return self.domain

    def consistent(self, sample: Sample) -> bool:
        return self.compute_consistent_mask(sample) != 0

    def _propose_target(self, sample: Sample) -> str:
        mask = self.compute_consistent_mask(sample)
        return self.concepts[(mask & -mask).bit_length() - 1]

    def create_version_space(self) -> VersionSpace:
        return _MaskSpace(self.masks, self.compute_consistent_mask(()))


class _MaskSpace(VersionSpace):
    __slots__ = ("_masks", "_remaining_mask")

    def __init__(self, masks: tuple[tuple[int, int], ...], remaining_mask: int) -> None:
        self._masks = masks
        self._remaining_mask = remaining_mask

    def get_forced_label(self, x: Point) -> Prediction:
        ones = self._remaining_mask & self._masks[x][1]
        if ones == self._remaining_mask:
            return 1
        return None if ones else 0

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self._remaining_mask &= self._masks[x][y]

    def copy(self) -> Self:
        return type(self)(self._masks, self._remaining_mask)

    def get_state_key(self) -> Hashable:
        return self._remaining_mask
