"""Samples that attain a reference learner's bound on attackable points, or exceed the bound by one point.

Random samples have far fewer attackable points, so only extremal samples detect a small excess over a bound.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import singledispatch
from random import Random

from demur.learners.classes import Boxes, ConceptClass
from demur.learners.classes.halfspaces import LinearClass
from demur.learners.injection_candidates import Injection
from demur.learners.types import Point, Target


@dataclass(frozen=True)
class ExtremalSample:
    target: Target
    points: tuple[Point, ...]
    """Distinct points, with those that are hardest to attack last."""
    injections: Mapping[Point, Injection] = field(default_factory=dict)
    """The injection to try first, for each point that has one."""


@dataclass(frozen=True)
class ExtremalConstruction:
    build: Callable[[int, Random, bool], ExtremalSample]
    """Builds a sample from its size, a random generator, and whether to include points of both labels."""
    group_count: int
    """The ratio of a sample's point count to the size passed to `build`, if both labels are included."""


@singledispatch
def find_extremal_construction(concepts: ConceptClass) -> ExtremalConstruction | None:
    """Return the construction of samples with many attackable points for `concepts`, or None if unknown."""
    return None


@find_extremal_construction.register
def _find_box_construction(concepts: Boxes) -> ExtremalConstruction | None:
    construction = ExtremalConstruction(
        lambda size, rng, both_labels: _build_box_sample(concepts, size, rng), 1
    )
    return construction if concepts.dimension > 1 else None


@find_extremal_construction.register
def _find_halfplane_construction(concepts: LinearClass) -> ExtremalConstruction | None:
    return ExtremalConstruction(_build_parabola_sample, 2) if concepts.dimension == 2 else None


def has_extremal_construction(concepts: ConceptClass) -> bool:
    return find_extremal_construction(concepts) is not None


def build_extremal_sample(
    concepts: ConceptClass, size: int, rng: Random, *, both_labels: bool = False
) -> ExtremalSample:
    """Return an extremal sample for `concepts` with about `size` points, randomized by `rng`.

    For boxes, `size` counts all points. For half-planes, `size` counts the points of one label, and
    `both_labels` adds `size` points of the opposite label. `has_extremal_construction(concepts)` must be
    true.
    """
    construction = find_extremal_construction(concepts)
    assert construction is not None
    return construction.build(size, rng, both_labels)


def _build_box_sample(concepts: Boxes, size: int, rng: Random) -> ExtremalSample:
    """Return about `size` points: two positives per axis, and an antichain of negatives beyond each side."""
    p = concepts.dimension
    steps, extra = divmod(max(size - 2 * p, 0), 2 * p)
    radius = steps + extra + 3
    shift = [rng.choice((0, 0, 3 * radius, -3 * radius)) for _ in range(p)]

    def build_point(axis: int, axial_offset: int, lateral_offset: int = 0) -> Point:
        offsets = {axis: axial_offset, (axis + 1) % p: lateral_offset}
        return tuple(Fraction(shift[i] + offsets.get(i, 0)) for i in range(p))

    sides = [(axis, sign) for axis in range(p) for sign in (-1, 1)]
    rng.shuffle(sides)
    orientation = rng.choice((-1, 1))
    points = [build_point(axis, sign) for axis, sign in sides]
    antichains = [[(j, orientation) for j in range(1, steps + 1)] for _ in sides]
    for j in range(steps + 1, steps + extra + 1):
        # An extra negative extends the antichain, or mirrors one of its points across the axis.
        antichains[-1].append(
            (rng.randint(1, steps), -orientation) if steps and rng.random() < 0.6 else (j, orientation)
        )
    for (axis, sign), antichain in zip(sides, antichains, strict=True):
        rng.shuffle(points)
        points += [
            build_point(axis, sign * (radius + j), direction * (radius - j))
            for j, direction in sorted(set(antichain))
        ]
    return ExtremalSample(tuple((Fraction(c - radius), Fraction(c + radius)) for c in shift), tuple(points))


def _build_parabola_sample(size: int, rng: Random, both_labels: bool) -> ExtremalSample:
    """Return `size` points (±i, i²), each with an injection at the ends of its longest boundary segment.

    With `both_labels`, add the mirror image of each point, with the other label.
    """
    label, mirror, swap, shear = (
        rng.randrange(2),
        rng.choice((-1, 1)),
        rng.randrange(2),
        rng.choice((0, 0, 1)),
    )
    vertical_sign, width = rng.choice((-1, 1)), 4 * size
    vertical_offset = 1 + 4 * size * size * both_labels  # No tangent meets the other parabola.

    def build_point(abscissa: int, ordinate: int) -> Point:
        x = (Fraction(mirror * abscissa), Fraction(vertical_sign * ordinate + shear * mirror * abscissa))
        return x[::-1] if swap else x

    branches: dict[int, list[int]] = {1: [size - 1], -1: [size - 2][: size - 1]}
    for i in reversed(range(size - 2)):
        # The top point of a branch gets one vote per rank below it, so balance the sums of the ranks.
        branches[min(branches, key=lambda side: sum(branches[side][1:]))].append(i)
    injections: dict[Point, Injection] = {}
    for i, side, next_rank in sorted(
        (i, side, next_rank)
        for side, ranks in branches.items()
        for i, next_rank in zip(ranks, [size, *ranks], strict=False)
    ):
        # The first integer after the boundary's intersection with the line to the branch's next point.
        start = width * (i * next_rank - vertical_offset - 1) // (i + next_rank) + 1
        ends = (start, 2 * width * (size * size + vertical_offset))
        for sign in (1, -1)[: 1 + both_labels]:
            injections[build_point(side * i * width, sign * (i * i + vertical_offset))] = tuple(
                build_point(side * end, -sign) for end in ends
            )
    weights = (-vertical_sign * shear, vertical_sign)[:: -1 if swap else 1]
    target = tuple(Fraction(c if label else -c) for c in (*weights, 0))
    return ExtremalSample(target, tuple(injections), injections)
