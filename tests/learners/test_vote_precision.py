"""Tests that vote counts with the floating-point filter equal exact counts on ill-conditioned inputs."""

from fractions import Fraction
from random import Random

import pytest

from demur.learners.classes import HalfPlanes
from demur.learners.classes.halfspaces import to_homogeneous_vector
from demur.learners.incremental import votes
from demur.learners.incremental.sorted_tangents import SortedTangents
from demur.learners.incremental.tangents import Tangents
from demur.learners.quantities import votes as literal_votes

TINY = Fraction(1, 2**200)
POINTS = {
    "grid": lambda r: (r.randint(-9, 9), r.randint(-9, 9)),
    "almost a grid": lambda r: tuple(r.randint(-3, 3) + r.randint(-2, 2) * TINY for _ in "xy"),
    "at the edge of rounding": lambda r: tuple(
        Fraction(r.randint(-3, 3), 3) + Fraction(r.randint(-9, 9), 2**53) for _ in "xy"
    ),
    "all scales": lambda r: tuple(
        r.randint(-3, 3) * Fraction(2) ** r.choice([-1100, -60, 0, 60, 1100]) for _ in "xy"
    ),
    "along the boundary": lambda r: (r.randint(-50, 50), r.choice([-2, -1, 1, 2]) * TINY),
    "almost a line": lambda r: ((t := r.randint(-60, 60)), t + (r.random() < 0.1) * r.choice([TINY, -1])),
    "clusters": lambda r: tuple(r.choice([-1, 1]) + r.randint(-9, 9) * TINY for _ in "xy"),
    "parabolas": lambda r: ((t := r.randint(-40, 40)), r.choice([-1, 1]) * (t * t + 900)),
}


@pytest.mark.parametrize("shape", POINTS)
@pytest.mark.parametrize("seed", range(3))
def test_filtered_count_is_exact(shape, seed):
    rng, plane = Random(seed), HalfPlanes()
    target = [(0, 1, 0), (1, 0, 0), (-1, 2, 0)][seed if shape != "along the boundary" else 0]
    points = list(dict.fromkeys(POINTS[shape](rng) for _ in range(20 if shape == "all scales" else 110)))
    examples = [(to_homogeneous_vector(x), plane.label(target, x)) for x in points]
    anchors = list({y: (v, y) for v, y in examples}.values())
    examples = [example for example in examples if example not in anchors]
    if seed == 2:
        examples.sort(key=lambda example: example[1])
    exact, filtered = (
        Tangents().add_example(*anchors[0]).add_example(*anchors[1]),
        SortedTangents.from_examples(anchors),
    )
    for v, y in examples:
        assert filtered.count_lost_pairs(v, 1 - y) == exact.count_lost_pairs(v, 1 - y)
        exact, filtered = exact.add_example(v, y), filtered.add_example(v, y)


@pytest.mark.parametrize("shape", POINTS)
def test_queries_on_other_points_do_not_change_counts(shape):
    """Check that vectorized and exact vote counts are equal on points of `shape`, between updates.

    Both labels are queried for points in the disagreement region, most of which are never added.
    """
    rng, plane = Random(3), HalfPlanes()
    target = (0, 1, 0) if shape == "along the boundary" else (2, 3, 0)
    points = list(dict.fromkeys(POINTS[shape](rng) for _ in range(20 if shape == "all scales" else 60)))
    # Points farthest from the boundary come first, which keeps the disagreement region large.
    points.sort(key=lambda x: -abs(target[0] * x[0] + target[1] * x[1]))
    anchors = {plane.label(target, x): x for x in reversed(points)}
    space, exact, query_count = plane.create_version_space(), Tangents(), 0
    for y, x in anchors.items():
        space.add(x, y)
        exact = exact.add_example(to_homogeneous_vector(x), y)
    vectorized = SortedTangents.from_examples((to_homogeneous_vector(x), y) for y, x in anchors.items())
    for x in (x for x in points if x not in anchors.values()):
        for z in rng.sample(points, 6):
            for label in (0, 1) if space.get_forced_label(z) is None else ():
                assert vectorized.count_lost_pairs(to_homogeneous_vector(z), label) == exact.count_lost_pairs(
                    to_homogeneous_vector(z), label
                )
                query_count += 1
        space.add(x, y := plane.label(target, x))
        exact, vectorized = (
            exact.add_example(to_homogeneous_vector(x), y),
            vectorized.add_example(to_homogeneous_vector(x), y),
        )
    assert query_count


def test_votes_equal_definition_across_switch_to_arrays(games, monkeypatch):
    monkeypatch.setattr(votes, "MIN_VECTORIZED_POINTS", 4)
    for _, plane, _, sample in games("halfplanes", 15, 11):
        vote_counter = votes.create_vote_counter(plane, 2)
        for t, (x, y) in enumerate(sample):
            for label in (0, 1):
                if plane.consistent([*sample[:t], (x, 1 - label)]):
                    assert vote_counter.count_votes(x, label) == literal_votes(plane, sample[:t], x, label)
            vote_counter.add(x, y)
