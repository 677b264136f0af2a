"""Generators of small classes, with point pools that contain twins, ties and collinear triples."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest

from demur.learners.classes import (
    Boxes,
    Finite,
    HalfPlanes,
    HalfSpaces,
    Intervals,
    IntervalUnions,
    Paths,
    Thresholds,
    Tree,
)

LINE = [Fraction(i, 8) for i in range(9)] + [Fraction(1, 2) + Fraction(i, 2**600) for i in (-1, 1)]


def build_grid(side, dimension):
    return list(product([Fraction(i - 1, 3) for i in range(side)], repeat=dimension))


def generate_class_and_pool(kind, rng):
    if kind == "finite":
        size = rng.randint(1, 6)
        concepts = Finite(["".join(rng.choices("01", k=size)) for _ in range(rng.randint(1, 9))])
    elif kind == "tree":
        concepts = Tree([rng.randrange(-1, node) for node in range(rng.randint(1, 12))])
    elif kind == "paths":
        return Paths(), [x for depth in (1, 2, 3) for x in product((-1, 0, 2**70), repeat=depth)]
    elif kind == "leaves":
        concepts = Paths(rng.randint(2, 3), rng.randint(1, 3), leaves_only=True)
    else:
        return {
            "thresholds": (Thresholds(), LINE),
            "intervals": (Intervals(), LINE),
            "unions": (IntervalUnions(rng.randint(1, 2)), LINE),
            "boxes-1": (Boxes(1), build_grid(7, 1)),
            "boxes-2": (Boxes(2), build_grid(6, 2)),
            "boxes-3": (Boxes(3), build_grid(4, 3)),
            "halfplanes": (HalfPlanes(), build_grid(rng.choice([3, 5]), 2)),
            "halfspaces": (HalfSpaces(3), build_grid(3, 3)),
        }[kind]
    return concepts, list(concepts.domain)


def generate_realizable_sample(concepts, pool, rng, length):
    """Return `length` examples that are realizable in `concepts`, with points that `rng` draws from `pool`.

    The sampling is biased to the disagreement region and to the label 0.
    """
    space, bias, sample = concepts.create_version_space(), rng.choice([0.1, 0.3, 0.5]), []
    for _ in range(length):
        candidates = rng.choices(pool, k=rng.choice([1, 6]))
        x = next((x for x in candidates if space.get_forced_label(x) is None), candidates[0])
        y = space.get_forced_label(x)
        sample.append((x, int(rng.random() < bias) if y is None else y))
        space.add(*sample[-1])
    return sample


@pytest.fixture
def games():
    """Return a function of (kind, count, length) that yields `count` tuples (rng, concepts, pool, sample)."""

    def generate_games(kind, count, length):
        for seed in range(count):
            rng = Random(seed)
            concepts, pool = generate_class_and_pool(kind, rng)
            yield rng, concepts, pool, generate_realizable_sample(concepts, pool, rng, length)

    return generate_games
