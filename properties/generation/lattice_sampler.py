"""The point sampler for boxes and half-spaces. It uses an integer lattice to produce exact ties."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from operator import mul
from random import Random

from demur.learners.classes.base import EuclideanClass
from demur.learners.game import NO_TARGET
from demur.learners.types import Label, Point, Target
from demur.properties.generation.sampler import PointSampler, Ray

type Vector = tuple[int, ...]

_MAX_ATTEMPTS = 8

_create_fraction = lru_cache(maxsize=4096)(Fraction)
"""A cached `Fraction` constructor. A lookup is several times faster than a construction."""


def _add_scaled_vector(v: Vector, factor: int, step: Vector) -> Vector:
    return tuple([a + factor * b for a, b in zip(v, step, strict=True)])


class LatticeSampler(PointSampler):
    """A sampler of points (origin + v) / denominator for integer vectors v, mostly with |vᵢ| ≤ `span`."""

    concepts: EuclideanClass

    def __init__(self, concepts: EuclideanClass, rng: Random, target: Target, span: int, grid: str) -> None:
        super().__init__(concepts, rng, target)
        self._span = span
        self._origin, self._denominator = {
            "whole": (0, 1),
            "fine": (span, 2 * span),
            "thirds": (0, 3),
            "tiny": (10**30, 10**30),
            "far": (1 << 60, 1),
        }[grid]
        self._axes = range(concepts.dimension)
        self._vectors_by_label: tuple[list[Vector], list[Vector]] = ([], [])
        self._informative_vectors: list[Vector] = []
        """The vectors that were in the disagreement region when added. They determine the version space."""
        self._ray_directions: dict[Label, list[Vector]] = {}

    def _to_point(self, v: Vector) -> Point:
        return tuple([_create_fraction(self._origin + c, self._denominator) for c in v])

    def add_example(self, x: Point, y: Label) -> bool:
        v = tuple([c.numerator * self._denominator // c.denominator - self._origin for c in x])
        self._vectors_by_label[y].append(v)
        if was_open := super().add_example(x, y):
            self._informative_vectors.append(v)
        return was_open

    def _draw_offset(self, radius: int) -> Vector:
        random, width = self.rng.random, 2 * radius + 1
        return tuple([int(random() * width) - radius for _ in self._axes])

    def _draw_length(self) -> int:
        """Return a log-uniform random integer between 1 and `_span`."""
        return max(1, self._span >> self.rng.randrange(self._span.bit_length()))

    def _draw_direction(self) -> Vector:
        while not any(step := self._draw_offset(self.rng.choice((1, 1, 1, 3)))):
            pass
        return step

    def _draw_previous_vector(self, label: Label | None = None) -> Vector:
        pool = (
            self._vectors_by_label[self.rng.randrange(2) if label is None else label]
            or self._informative_vectors
        )
        if not pool:
            return self._draw_offset(self._span)
        return pool[-1] if self.rng.random() < 0.2 else self.rng.choice(pool)

    def draw_any_point(self) -> Point:
        return self._to_point(self._draw_offset(self._span))

    def _draw_nearby_vector(self) -> Vector:
        roll = self.rng.random()
        if roll < 0.3 or not self._informative_vectors:
            return self._draw_offset(self._span)
        if roll < 0.75:
            return _add_scaled_vector(
                self.rng.choice(self._informative_vectors), 1, self._draw_offset(self._draw_length())
            )
        ends = zip(self._draw_previous_vector(0), self._draw_previous_vector(1), strict=True)
        return tuple([self.rng.randint(min(pair), max(pair)) for pair in ends])

    def draw_nearby_point(self) -> Point:
        return self._to_point(self._draw_nearby_vector())

    def draw_degenerate_point(self) -> Point:
        label = self.rng.randrange(2)
        a, b = (
            self._draw_previous_vector(label),
            self._draw_previous_vector(label if self.rng.random() < 0.6 else None),
        )
        if self.rng.random() < (0.85 if self.concepts.is_axis_aligned else 0.2):
            sources = (a, b, self._draw_previous_vector(), self._draw_nearby_vector())
            return self._to_point(tuple([self.rng.choice(sources)[axis] for axis in self._axes]))
        step = _add_scaled_vector(b, -1, a)
        if self.rng.random() < 0.3 and not any(c % 2 for c in step):
            return self._to_point(tuple([c + d // 2 for c, d in zip(a, step, strict=True)]))
        v = _add_scaled_vector(b, self.rng.choice((1, 1, 2, 3)), step)
        return self._to_point(v if max(map(abs, v)) <= 64 * self._span else b)

    def _draw_base_vector(self, label: Label) -> Vector:
        """Return a random vector in the disagreement region that is consistent with `label`.

        Return the last vector drawn if `_MAX_ATTEMPTS` draws find none.
        """
        for _ in range(_MAX_ATTEMPTS):
            x = self._to_point(v := self._draw_nearby_vector())
            if self.version_space.get_forced_label(x) is None and (
                self.target is NO_TARGET or self.get_forced_label(x) == label
            ):
                break
        return v

    def iter_cell_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        base, radius = (
            self._draw_base_vector(label),
            max(self._draw_length(), min(max_rounds, self._span // 4)),
        )
        while True:
            yield self._to_point(_add_scaled_vector(base, 1, self._draw_offset(radius)))

    def iter_fan_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield `max_rounds` points in convex position or, for boxes, usually on an antichain."""
        base, along, across = self._draw_base_vector(label), self._draw_direction(), self._draw_direction()
        if self.concepts.is_axis_aligned and self.rng.random() < 0.7:
            along, across = tuple([self.rng.choice((-1, 1)) for _ in self._axes]), self._draw_offset(0)
        stride = self.rng.choice((1, 1, 2, max_rounds))
        first = self.rng.choice((0, -max_rounds // 2))
        if self._vectors_by_label[1 - label] and self.target is NO_TARGET and self.rng.random() < 0.6:
            # Start far enough from the other label that every point is in the disagreement region.
            first, other = -max_rounds // 2, self._vectors_by_label[1 - label][-1]
            if any(across):
                base = _add_scaled_vector(other, max_rounds * max_rounds // 4 + self._draw_length(), across)
            else:
                stride, outward = min(stride, 2), (-along[0], *along[1:])
                base = _add_scaled_vector(other, max_rounds * stride // 2 + self._draw_length(), outward)
        for k in range(first, first + max_rounds):
            yield self._to_point(
                _add_scaled_vector(_add_scaled_vector(base, k * stride, along), k * k, across)
            )

    def iter_chain_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        base, along = self._draw_base_vector(label), self._draw_direction()
        stride = max(1, self._draw_length() // max_rounds)
        steps = range(max_rounds) if self.rng.random() < 0.5 else range(max_rounds - 1, -1, -1)
        return (self._to_point(_add_scaled_vector(base, k * stride, along)) for k in steps)

    def list_rays(self, label: Label) -> list[Ray]:
        """Return one ray per axis direction, from the outermost point with `label` in that direction.

        Return [] if no example has `label`.
        """
        if label not in self._ray_directions:
            axes = [tuple([int(i == axis) for i in self._axes]) for axis in self._axes]
            self.rng.shuffle(axes)
            signs = self.rng.choice(((1, -1), (-1, 1)))
            self._ray_directions[label] = [tuple([sign * c for c in axis]) for axis in axes for sign in signs]
        return [
            self._build_ray(self._vectors_by_label[label], direction)
            for direction in self._ray_directions[label]
            if self._vectors_by_label[label]
        ]

    def _build_ray(self, vectors: list[Vector], direction: Vector) -> Ray:
        anchor = max(reversed(vectors), key=lambda v: sum(map(mul, v, direction)))
        return lambda steps: self._to_point(_add_scaled_vector(anchor, steps, direction))
