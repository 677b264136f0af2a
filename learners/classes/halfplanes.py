"""Closed half-planes."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, pairwise
from math import gcd
from typing import ClassVar, Self

from demur.learners.classes.base import VersionSpace
from demur.learners.classes.cones import (
    Cone,
    compute_cross_product,
    compute_side,
    contains_vector,
    extend_cone,
)
from demur.learners.classes.halfspaces import LinearClass, SeparatorCone, Vector, to_homogeneous_vector
from demur.learners.types import Label, Point, Prediction, Sample

MAX_ARRANGEMENT_POINTS = 6


@dataclass(frozen=True)
class HalfPlanes(LinearClass):
    kind = "halfplanes"
    dimension: ClassVar[int] = 2  # type: ignore[misc]

    def candidates(self, history: Sample) -> Sequence[Point]:
        """Return the points of `history`, and a point in each cell of their line arrangement.

        The arrangement consists of the lines through the latest `MAX_ARRANGEMENT_POINTS` points.
        """
        points = list(dict.fromkeys(x for x, _ in reversed(history)))
        if len(points) < 2:
            x, y = points[0] if points else (Fraction(-1), Fraction(0))
            return [*points, (x + 1, y)]
        return list(
            dict.fromkeys([*points, *_list_cell_points(tuple(sorted(points[:MAX_ARRANGEMENT_POINTS])))])
        )

    def create_version_space(self) -> VersionSpace:
        return _ConeSpace(())


@lru_cache(maxsize=256)
def _list_cell_points(points: tuple[Point, ...]) -> tuple[Point, ...]:
    vectors = [to_homogeneous_vector(x) for x in points]
    lines = list(
        dict.fromkeys(_normalize_vector(compute_cross_product(u, v)) for u, v in combinations(vectors, 2))
    )
    cells: dict[Hashable, Vector] = {}
    for line in lines:
        vertices = {_normalize_vector(v) for other in lines if (v := compute_cross_product(line, other))[2]}
        vertices.update(v for v in vectors if not compute_side(line, v))
        for v, is_vertex in _iter_line_points(line, sorted(vertices, key=_to_affine_point)):
            sides = [compute_side(other, v) for other in lines]
            for w in (v,) if is_vertex else (v, *_iter_face_points(line, v, lines, sides)):
                signs = tuple((side > 0) - (side < 0) for side in (compute_side(other, w) for other in lines))
                # On a single line all sign vectors are equal, so each point is a separate cell.
                cell = w if len(lines) == 1 and signs == (0,) else signs
                if cell not in cells or w[2] < cells[cell][2]:
                    cells[cell] = w
    return tuple(map(_to_affine_point, cells.values()))


def _normalize_vector(v: Vector) -> Vector:
    divisor = gcd(*v) * (1 if v[::-1] > (0, 0, 0) else -1)
    return v[0] // divisor, v[1] // divisor, v[2] // divisor


def _to_affine_point(v: Vector) -> Point:
    return Fraction(v[0], v[2]), Fraction(v[1], v[2])


def _iter_line_points(line: Vector, vertices: list[Vector]) -> Iterator[tuple[Vector, bool]]:
    """Yield (point, is_vertex) for each of `vertices`, and for one point per segment and ray of `line`."""
    divisor = gcd(line[0], line[1])
    dx, dy = max((line[1] // divisor, -line[0] // divisor), (-line[1] // divisor, line[0] // divisor))
    for (x, y, w), sign in ((vertices[0], -1), (vertices[-1], 1)):
        yield (x + sign * dx * w, y + sign * dy * w, w), False
    for u, v in pairwise(vertices):
        yield _normalize_vector((u[0] + v[0], u[1] + v[1], u[2] + v[2])), False
    for vertex in vertices:
        yield vertex, True


def _iter_face_points(line: Vector, v: Vector, lines: list[Vector], sides: list[int]) -> Iterator[Vector]:
    """Yield one point on each side of `line` near its point `v`, without crossing another of `lines`.

    `sides` holds `compute_side(other, v)` for each line `other` of `lines`.
    """
    axis = 0 if line[0] else 1
    scale = 1 + max(
        (abs(other[axis]) // abs(side) for other, side in zip(lines, sides, strict=True) if side), default=0
    )
    for step in (-1, 1):
        yield _normalize_vector(tuple(c * scale + step * (i == axis) for i, c in enumerate(v)))


class _ConeSpace(VersionSpace):
    """The version space of half-planes, stored as the cone of the signed example vectors.

    By Farkas's lemma, the cone contains exactly the vectors of the examples whose label is forced.
    """

    __slots__ = ("_cone",)

    def __init__(self, cone: Cone) -> None:
        self._cone = cone

    def get_forced_label(self, x: Point) -> Prediction:
        v = to_homogeneous_vector(x)
        if contains_vector(self._cone, v):
            return 1
        return 0 if contains_vector(self._cone, (-v[0], -v[1], -v[2])) else None

    def restrict_to_label(self, x: Point, y: Label) -> None:
        self._cone = extend_cone(self._cone, to_homogeneous_vector(x, y))

    def find_strict_separator(self) -> Vector:
        """Return a target w with w·v > 0 for the signed vector v of every added example."""
        if len(self._cone) > 2:
            faces = (compute_cross_product(u, v) for u, v in pairwise((*self._cone, self._cone[0])))
            return tuple(map(sum, zip(*faces, strict=True)))
        separators = SeparatorCone(2)
        for v in self._cone:
            separators.add_constraint(v)
        return separators.find_strict_separator()

    def copy(self) -> Self:
        return type(self)(self._cone)

    def get_state_key(self) -> Hashable:
        return frozenset(self._cone)
