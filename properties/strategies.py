"""Hypothesis strategies for classes, targets, streams and injections.

The strategies are biased towards twins, repeats, ties and collinear points, which are the edge cases of
proofs about these learners.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, singledispatch
from typing import Any

from hypothesis import strategies as st

from demur.learners.classes import (
    Boxes,
    ConceptClass,
    Finite,
    HalfPlanes,
    Intervals,
    Paths,
    Thresholds,
    Tree,
)
from demur.learners.classes.base import EuclideanClass
from demur.learners.classes.line import LineClass
from demur.learners.distributions import Weighted
from demur.learners.game import Round
from demur.learners.types import Point, Target

ALPHAS = [Fraction(value) for value in ("1", "2", "3/2", "1/2", "3", "5/2", "4", "8")]
_LINE_GRID = sorted({Fraction(k, 24) for k in range(25)}, key=lambda tick: (tick.denominator, tick))
_LINE_POINTS = st.sampled_from(_LINE_GRID)


def alphas() -> st.SearchStrategy[Fraction]:
    """Generate integer and fractional abstention thresholds."""
    return st.sampled_from(ALPHAS)


@st.composite
def trees(draw: st.DrawFn, *, max_points: int = 7) -> Tree:
    size = draw(st.integers(1, max_points))
    return Tree(tuple(draw(st.integers(-1, node - 1)) for node in range(size)))


@st.composite
def vc_one_classes(draw: st.DrawFn, *, max_points: int = 6) -> Finite:
    """Generate classes of VC dimension at most 1 on at most `max_points` points.

    Each is a subset of the root paths of a forest, with the labels of some points flipped. Omitting a path
    creates twins.
    """
    tree = draw(trees(max_points=max_points))
    nodes = range(len(tree.parents))
    dropped = draw(st.sets(st.sampled_from(nodes), max_size=len(nodes) // 2 + 1))
    flipped = draw(st.just(frozenset()) | st.frozensets(st.sampled_from(nodes)))
    path_ends = [None, *(node for node in nodes if node not in dropped)]
    return Finite(
        tuple("".join(str(tree.label(end, x) ^ (x in flipped)) for x in nodes) for end in path_ends)
    )


@st.composite
def finite_classes(draw: st.DrawFn, *, max_points: int = 4) -> Finite:
    """Generate classes of any VC dimension on at most `max_points` points."""
    size = draw(st.integers(1, max_points))
    rows = draw(st.sets(st.integers(0, 2**size - 1), min_size=1, max_size=8))
    return Finite(tuple(format(row, f"0{size}b") for row in sorted(rows)))


def concept_classes() -> st.SearchStrategy[ConceptClass]:
    """Generate finite and infinite concept classes."""
    infinite = [Thresholds(), Intervals(), Paths(), Boxes(1), Boxes(2), Boxes(3), HalfPlanes()]
    return st.one_of(vc_one_classes(), trees(), finite_classes(), st.sampled_from(infinite))


def points(concepts: ConceptClass, *, near: Sequence[Point] = ()) -> st.SearchStrategy[Point]:
    """Generate points of `concepts`: from its domain, a coarse grid, or its candidates around `near`."""
    if concepts.domain is not None:
        return st.sampled_from(concepts.domain)
    return _build_point_strategy(concepts, near)


@singledispatch
def _build_point_strategy(concepts: ConceptClass, near: Sequence[Point]) -> st.SearchStrategy[Point]:
    return st.sampled_from(list(concepts.candidates(next(concepts.iter_labellings(near[-6:])))))


@_build_point_strategy.register
def _build_line_point_strategy(concepts: LineClass, near: Sequence[Point]) -> st.SearchStrategy[Point]:
    return _LINE_POINTS


@_build_point_strategy.register
def _build_lattice_point_strategy(
    concepts: EuclideanClass, near: Sequence[Point]
) -> st.SearchStrategy[Point]:
    return _lattice_tuples(concepts.dimension)


@cache
def _lattice_tuples(dimension: int) -> st.SearchStrategy[Point]:
    axis = st.one_of(st.integers(0, 2), st.integers(-4, 4)).map(Fraction)
    return st.tuples(*[axis] * dimension)


@st.composite
def point_lists(
    draw: st.DrawFn, concepts: ConceptClass, *, min_size: int = 1, max_size: int = 8
) -> list[Point]:
    """Generate lists of `min_size` to `max_size` points of `concepts`, possibly with duplicates."""
    drawn: list[Point] = []
    for _ in range(draw(st.integers(min_size, max_size))):
        drawn.append(draw(points(concepts, near=drawn)))
    return drawn


@st.composite
def targets(draw: st.DrawFn, concepts: ConceptClass, *, among: Sequence[Point] | None = None) -> Target:
    """Generate targets of `concepts`. Every realizable labelling of the points `among` can occur."""
    space, sample = concepts.create_version_space(), []
    for x in draw(point_lists(concepts)) if among is None else among:
        label = space.get_forced_label(x)
        sample.append((x, int(draw(st.booleans())) if label is None else label))
        space.add(*sample[-1])
    return concepts.fit_target(sample)


@st.composite
def streams(draw: st.DrawFn, concepts: ConceptClass, *, max_rounds: int = 12) -> list[Round]:
    """Generate up to `max_rounds` rounds that `concepts` realizes, some of them marked as injected."""
    xs = draw(point_lists(concepts, min_size=0, max_size=max_rounds))
    target = draw(targets(concepts, among=xs))
    return [Round(x, concepts.label(target, x), draw(st.booleans())) for x in xs]


@st.composite
def injections(
    draw: st.DrawFn,
    concepts: ConceptClass,
    target: Target,
    *,
    near: Sequence[Point] = (),
    max_rounds: int = 6,
) -> list[Round]:
    """Generate up to `max_rounds` injected rounds, labelled by `target`.

    Each point is an element of `near`, a neighbour of one, or a new point of `concepts`.
    """
    candidates = concepts.candidates([(x, concepts.label(target, x)) for x in near[-6:]])
    choices = st.sampled_from([*near, *candidates]) | points(concepts, near=near)
    return [Round(x, concepts.label(target, x), True) for x in draw(st.lists(choices, max_size=max_rounds))]


@st.composite
def distributions(draw: st.DrawFn, support: Sequence[Any]) -> Weighted:
    """Generate uniform and non-uniform distributions on `support`. Some weights may be zero."""
    weights = [draw(st.sampled_from((1, 2, 5, 0))) for _ in support]
    weights[0] += not any(weights)
    return Weighted(tuple(support), tuple(Fraction(weight, sum(weights)) for weight in weights))
