"""Candidate injections for making a learner abstain on a point. They do not depend on the learner."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import singledispatch
from itertools import pairwise

from demur.learners.classes import Boxes, ConceptClass
from demur.learners.classes.halfspaces import LinearClass
from demur.learners.classes.line import ONE, ZERO
from demur.learners.classes.trees import RootPaths
from demur.learners.types import Point, Target

type Injection = tuple[Point, ...]


def list_candidate_injections(
    concepts: ConceptClass, target: Target, points: Sequence[Point], x: Point
) -> list[Injection]:
    """Return the injections to try after `points` without `x`, starting with the empty one.

    `target` labels the injected points.
    """
    other_points = [z for z in points if z != x]
    return list(dict.fromkeys([(), *_iter_injections(concepts, target, other_points, x)]))


@singledispatch
def _iter_injections(
    concepts: ConceptClass, target: Target, other_points: list[Point], x: Point
) -> Iterator[Injection]:
    """Yield the non-empty candidate injections for `x`, dispatching on the type of `concepts`.

    The default is one single-point injection for each point of `concepts.domain` other than `x`.
    """
    return ((z,) for z in concepts.domain or () if z != x)


@_iter_injections.register
def _iter_positive_ancestors(
    concepts: RootPaths, target: Target, others: list[Point], x: Point
) -> Iterator[Injection]:
    """Yield each ancestor of `x` that `target` labels 1, deepest first, as a single-point injection.

    A positive ancestor removes from Γ every negative outside its subtree.
    """
    return ((z,) for z in concepts.iter_ancestors(x) if concepts.label(target, z))


@_iter_injections.register
def _iter_nearest_positives(
    concepts: Boxes, box: Target, others: list[Point], x: Point
) -> Iterator[Injection]:
    """Yield single-point injections of the points of `box` nearest to `x`, excluding `x`.

    The nearest positive point removes the maximum number of witnesses without forcing the label of `x`. If
    `box` contains `x`, yield the midpoints between `x` and the adjacent coordinates of `others` and `box` on
    each axis. Yield nothing if `box` is None.
    """
    if box is None:
        return
    nearest = tuple(min(max(c, low), high) for c, (low, high) in zip(x, box, strict=True))
    if nearest != x:
        yield (nearest,)
        return
    for i, c in enumerate(x):
        coordinates = sorted({c, *box[i], *(z[i] for z in others)})
        for a, b in pairwise(coordinates):
            if c in (a, b) and box[i][0] <= a and b <= box[i][1]:
                yield ((*x[:i], Fraction(a + b, 2), *x[i + 1 :]),)


def compute_margin(target: Target, x: Point) -> Fraction:
    """Return w·`x` + b for the `target` (w, b)."""
    return Fraction(sum(w * c for w, c in zip(target, (*x, 1), strict=True)))


def _translate_point(x: Point, amount: Fraction, direction: Point) -> Point:
    return tuple(c + amount * d for c, d in zip(x, direction, strict=True))


@_iter_injections.register
def _iter_boundary_points(
    concepts: LinearClass, target: Target, others: list[Point], x: Point
) -> Iterator[Injection]:
    """Yield injections of points near the hyperplane of `target` whose label is opposite to that of `x`.

    The points are at the projection of `x` onto the hyperplane, far from that projection along the
    hyperplane, or near the lines through `x` and the points of `others` that share the label of `x`. These
    points make labellings of pairs unrealizable, which reduces the votes for the label of `x`. If no point of
    `others` has the label of `x`, each injection starts with a point of that label. Yield nothing if `target`
    is constant.
    """
    if not any(target[:-1]):
        return
    label = concepts.label(target, x)
    axis = next(i for i, w in enumerate(target) if w)
    units = [tuple(Fraction(i == j) for j in range(len(x))) for i in range(len(x))]
    ascent = tuple(c / target[axis] for c in units[axis])
    boundary_directions = [
        _translate_point(unit, -target[i], ascent) for i, unit in enumerate(units) if i != axis
    ]

    same_label_points = [z for z in others if concepts.label(target, z) == label]
    margins = {z: compute_margin(target, z) for z in (x, *others)}
    epsilon = min((b - a for a, b in pairwise(sorted({ZERO, *margins.values()}))), default=ONE) / 1024
    level = -epsilon if label else ZERO
    foot = _translate_point(x, level - margins[x], ascent)
    projections = [
        _translate_point(x, (level - margins[x]) / (margins[z] - margins[x]), _translate_point(z, -ONE, x))
        for z in same_label_points
        if (margins[z] > margins[x] if label else margins[z] < margins[x])
    ]
    extent = max(abs(c) for z in (x, foot, *others, *projections) for c in z) + 1
    far_points = [
        _translate_point(foot, sign * 2**20 * extent, boundary_direction)
        for boundary_direction in boundary_directions
        for sign in (-1, 1)
    ]
    corners = [
        _translate_point(z, sign * epsilon / extent / 1024, boundary_direction)
        for z in projections
        for boundary_direction in boundary_directions
        for sign in (-1, 1)
    ]
    # The learners abstain only once they have seen both labels.
    same_label_prefix = () if same_label_points else (_translate_point(x, ONE if label else -ONE, ascent),)
    yield from ((*same_label_prefix, z) for z in (foot, *far_points, *corners))
    yield same_label_prefix
    yield from ((*same_label_prefix, z, end) for z in (foot, *corners) for end in far_points)
