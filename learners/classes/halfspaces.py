"""Closed half-spaces in any dimension, decided in integer arithmetic."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from math import gcd, lcm
from operator import mul
from typing import Self

from demur.internal.rationals import parse_integer
from demur.learners.classes.base import DIMENSION_FLAG, EuclideanClass, VersionSpace, parse_coordinates
from demur.learners.types import Label, Point, Prediction, Sample, Target

MAX_DIMENSION = 16
_RECENT_POINT_COUNT = 8

type Vector = tuple[int, ...]


def to_homogeneous_vector(x: Point, y: Label = 1) -> Vector:
    """Return a positive multiple v of (`x`, 1) with integer entries, negated if `y` is 0.

    A target w classifies the example (`x`, `y`) correctly with a positive margin exactly if w·v > 0.
    """
    ratios = [c.as_integer_ratio() for c in x]
    scale = lcm(*(denominator for _, denominator in ratios)) * (1 if y else -1)
    return (*(numerator * (scale // denominator) for numerator, denominator in ratios), scale)


def compute_dot_product(u: Sequence[int], v: Sequence[int]) -> int:
    return sum(map(mul, u, v))


def _combine_vectors(a: int, u: Vector, b: int, v: Vector) -> Vector:
    combination = [a * s + b * t for s, t in zip(u, v, strict=True)]
    divisor = gcd(*combination) or 1
    return tuple(c // divisor for c in combination)


class SeparatorCone(VersionSpace):
    """The cone of consistent targets in double description form: a lineality basis and extreme rays.

    Finitely many points that a half-space separates are also strictly separated, so the cone has an interior.
    Each extreme ray has a bit mask of the constraints that are active on it.
    """

    __slots__ = ("_constraint_count", "_lines", "_rays")

    def __init__(self, dimension: int) -> None:
        self._lines = [tuple(int(i == j) for j in range(dimension + 1)) for i in range(dimension + 1)]
        self._rays: list[tuple[Vector, int]] = []
        self._constraint_count = 0

    def get_forced_label(self, x: Point) -> Prediction:
        v = to_homogeneous_vector(x)
        if any(compute_dot_product(line, v) for line in self._lines):
            return None
        products = [compute_dot_product(ray, v) for ray, _ in self._rays]
        if min(products) >= 0:
            return 1
        return 0 if max(products) <= 0 else None

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self.add_constraint(to_homogeneous_vector(x, y))

    def add_constraint(self, v: Vector) -> None:
        bit = 1 << self._constraint_count
        self._constraint_count += 1
        pivot = next((line for line in self._lines if compute_dot_product(line, v)), None)
        if pivot is None:
            self._rays = self._intersect_rays(v, bit)
            return
        lines = [line for line in self._lines if line is not pivot]
        if compute_dot_product(pivot, v) < 0:
            pivot = tuple(-c for c in pivot)
        height = compute_dot_product(pivot, v)
        self._lines = [_combine_vectors(height, line, -compute_dot_product(line, v), pivot) for line in lines]
        self._rays = [
            (_combine_vectors(height, ray, -compute_dot_product(ray, v), pivot), active_mask | bit)
            for ray, active_mask in self._rays
        ]
        self._rays.append((pivot, bit - 1))

    def _intersect_rays(self, v: Vector, bit: int) -> list[tuple[Vector, int]]:
        signed = [(compute_dot_product(ray, v), ray, active_mask) for ray, active_mask in self._rays]
        new_rays = [
            (ray, active_mask if height else active_mask | bit)
            for height, ray, active_mask in signed
            if height >= 0
        ]
        edge_rank = len(v) - len(self._lines) - 2
        for depth, removed_ray, removed_mask in signed:
            if depth >= 0:
                continue
            adjacent_candidates = [
                (h, ray, active_mask & removed_mask)
                for h, ray, active_mask in signed
                if (active_mask & removed_mask).bit_count() >= edge_rank
            ]
            for height, ray, shared_mask in adjacent_candidates:
                # Two rays are adjacent if no third ray is active on all the constraints that they share.
                if (
                    height > 0
                    and sum(
                        active_mask & shared_mask == shared_mask for _, _, active_mask in adjacent_candidates
                    )
                    == 2
                ):
                    new_rays.append((_combine_vectors(height, removed_ray, -depth, ray), shared_mask | bit))
        return new_rays

    def find_strict_separator(self) -> Vector:
        """Return a target w with w·v > 0 for every constraint v: the sum of the extreme rays.

        Without constraints, return the constant target that labels every point 0.
        """
        rays = [ray for ray, _ in self._rays] or [(0,) * (len(self._lines) - 1) + (-1,)]
        return tuple(map(sum, zip(*rays, strict=True)))

    def copy(self) -> Self:
        clone = object.__new__(type(self))
        clone._lines, clone._rays, clone._constraint_count = self._lines, self._rays, self._constraint_count
        return clone

    def get_state_key(self) -> Hashable:
        return frozenset(self._lines), frozenset(ray for ray, _ in self._rays)


class LinearClass(EuclideanClass):
    """A class of half-spaces. The target (w₁, ..., w_d, b) labels x as 1 if w·x + b ≥ 0.

    A target with w = 0 is constant.
    """

    @property
    def vc_dimension(self) -> int:
        return self.dimension + 1

    def parse_target(self, raw: object) -> Target:
        return parse_coordinates(raw, self.dimension + 1, "a target (the weights, then the offset)")

    def label(self, target: Target, x: Point) -> Label:
        return 1 if compute_dot_product(to_homogeneous_vector(target), to_homogeneous_vector(x)) >= 0 else 0

    def create_version_space(self) -> VersionSpace:
        return SeparatorCone(self.dimension)

    def _build_consistent_space(self, sample: Sample) -> VersionSpace | None:
        space = self.create_version_space()
        for x, y in sample:
            if (forced := space.get_forced_label(x)) is None:
                space.restrict_to_label(x, y)
            elif forced != y:
                return None
        return space

    def consistent(self, sample: Sample) -> bool:
        return self._build_consistent_space(sample) is not None

    def _propose_target(self, sample: Sample) -> Target:
        """Return a strict separator of the realizable `sample`, with integer coefficients.

        The coefficients are rounded to the first precision of 1, 2, 4, ... bits that still separates
        `sample`.
        """
        separator = self._build_consistent_space(sample).find_strict_separator()  # type: ignore[union-attr]
        vectors = [to_homogeneous_vector(x, y) for x, y in sample]
        size, bits = max(map(abs, separator)), 1
        while bits < size.bit_length():
            rounded = [round(Fraction(c << bits, size)) for c in separator]
            if all(compute_dot_product(rounded, v) > 0 for v in vectors):
                separator = rounded
                break
            bits *= 2
        return tuple(Fraction(c, gcd(*separator)) for c in separator)


@dataclass(frozen=True)
class HalfSpaces(LinearClass):
    kind = "halfspaces"
    dimension: int = field(default=3, metadata=DIMENSION_FLAG)

    def __post_init__(self) -> None:
        object.__setattr__(self, "dimension", parse_integer(self.dimension, "dimension", 1, MAX_DIMENSION))

    def candidates(self, history: Sample) -> Sequence[Point]:
        """Return the points of `history`, and unit steps, centroids and reflections of its latest points.

        The latest `_RECENT_POINT_COUNT` distinct points are used. Unlike the candidates of other classes, the
        result does not cover every cell.
        """
        points = list(dict.fromkeys(x for x, _ in reversed(history))) or [(Fraction(0),) * self.dimension]
        recent = points[:_RECENT_POINT_COUNT]
        new_points = [
            (*x[:i], c + step, *x[i + 1 :]) for x in recent for i, c in enumerate(x) for step in (-1, 1)
        ]
        for size in range(2, min(self.dimension + 2, 5)):
            for group in combinations(recent, size):
                centre = tuple(Fraction(sum(axis), size) for axis in zip(*group, strict=True))
                new_points.append(centre)
                new_points += (tuple(2 * a - c for a, c in zip(x, centre, strict=True)) for x in group)
        return list(dict.fromkeys(points + new_points))
