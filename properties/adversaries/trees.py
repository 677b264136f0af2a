"""Adversaries on trees."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from math import ceil, isqrt
from random import Random
from typing import cast

from demur.internal.errors import InputError
from demur.internal.rationals import parse_integer, parse_rational
from demur.learners.classes import ConceptClass, Paths
from demur.learners.classes.trees import RootPaths
from demur.learners.distributions import Distribution, Weighted
from demur.learners.game import NO_TARGET, View
from demur.learners.types import Label, Point, Prediction, Target
from demur.properties.adversaries.base import ScriptedAdversary, require_class
from demur.properties.generation.interpreter import create_point_sampler
from demur.properties.generation.program import Program
from demur.properties.generation.tree_sampler import RootedSampler


def _create_tree_sampler(concepts: ConceptClass, target: Target = NO_TARGET) -> RootedSampler:
    tree = require_class(concepts, RootPaths)  # type: ignore[type-abstract]
    return cast(RootedSampler, create_point_sampler(tree, Program(seed=0), target))


def _create_uniform_distribution(points: list[Point]) -> Weighted:
    return Weighted(tuple(points), (Fraction(1, len(points)),) * len(points))


class Star(ScriptedAdversary):
    """An adversary on up to `leaves` sibling nodes (default `horizon`), of which only the last is positive.

    Nature draws the siblings uniformly. If the scenario has its own distribution, each sibling is injected
    once before the first draw.
    """

    def __init__(self, concepts: ConceptClass, horizon: int, leaves: object = None) -> None:
        siblings = _create_tree_sampler(concepts).iter_widest_siblings()
        self._leaves = list(
            islice(siblings, horizon if leaves is None else parse_integer(leaves, "leaves", 1))
        )
        self.distribution = _create_uniform_distribution(self._leaves)
        self.target = concepts.fit_target([(self._leaves[-1], 1)])

    def iter_moves(self, view: View) -> Iterator[Point]:
        if view.distribution is not self.distribution:
            yield from self._leaves


class Caterpillar(ScriptedAdversary):
    """Injects negative children of the deepest positive until the learner predicts 0, then a positive child.

    The procedure repeats at each depth. If the target or the tree fixes the positive child in advance, it is
    injected after ⌈α⌉ live points.
    """

    def __init__(self, concepts: ConceptClass, horizon: int, alpha: object = None) -> None:
        sampler = _create_tree_sampler(concepts)
        self._width = isqrt(horizon) if alpha is None else max(1, ceil(parse_rational(alpha)))
        self._spine_child: Point | None = None
        leaf = sampler.find_deep_node(min(horizon, horizon // self._width + 1))
        self.target = concepts.fit_target([(leaf, 1)])

    def iter_moves(self, view: View) -> Iterator[Point]:
        sampler = _create_tree_sampler(view.concepts, view.target)
        for x, y in view.history:
            sampler.add_example(
                x, y or 0 if view.target is NO_TARGET else view.concepts.label(view.target, x)
            )
        labels_adaptively = view.target is NO_TARGET and sampler.is_implicit
        while (spine_child := sampler.find_spine_child(sampler.deepest_positive)) is not None:
            if labels_adaptively:
                yield spine_child
                sampler.add_example(spine_child, view.history[-1][1] or 0)
                continue
            self._spine_child = spine_child
            negative_children = (
                child
                for child in sampler.iter_unforced_children(sampler.deepest_positive)
                if child != spine_child
            )
            # The deepest positive is itself a live point.
            for x in [
                *islice(negative_children, self._width - (sampler.deepest_positive != sampler.virtual_root)),
                spine_child,
            ]:
                yield x
                sampler.add_example(x, int(x == spine_child))

    def label(self, view: View, x: Point, prediction: Prediction) -> Label:
        return int(prediction == 0 if self._spine_child is None else x == self._spine_child)


class Blocks(ScriptedAdversary):
    """The adversary of the paper's Theorem 1: B = ⌊√T⌋ blocks of B draws from children along a random path.

    Nature draws one uniformly chosen block, which the learner cannot distinguish from the injected blocks.
    """

    def __init__(
        self,
        concepts: ConceptClass,
        horizon: int,
        rng: Random,
        target: Target,
        distribution: Distribution | None,
    ) -> None:
        size = self._size = isqrt(horizon)
        paths = require_class(concepts, Paths)
        if min(paths.arity or size, paths.depth or size) < size:
            raise InputError(
                f"with horizon {horizon}, it needs class paths with an arity and a depth of at least {size}."
            )
        if target is not NO_TARGET or distribution is not None:
            raise InputError("it generates the target and the distribution. Remove both from the scenario.")
        self._rng = rng
        self._path = tuple(rng.randrange(size) for _ in range(size))
        self._nature_block_index = rng.randrange(size)
        self.target = concepts.fit_target([(self._path, 1)])
        self.distribution = _create_uniform_distribution(
            [(*self._path[: self._nature_block_index], step) for step in range(size)]
        )

    def iter_moves(self, view: View) -> Iterator[Point | None]:
        for block in range(self._size):
            for _ in range(self._size):
                yield (
                    None
                    if block == self._nature_block_index
                    else (*self._path[:block], self._rng.randrange(self._size))
                )
        while True:
            yield view.history[-1][0]
