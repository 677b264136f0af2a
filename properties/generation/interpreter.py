"""The interpreter that expands a program into rounds, choosing each point and label lazily."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from functools import singledispatch
from itertools import chain, cycle, islice
from math import isqrt
from random import Random

from demur.learners.classes import ConceptClass, Paths, Tree
from demur.learners.classes.base import EuclideanClass
from demur.learners.classes.line import LineClass
from demur.learners.game import NO_TARGET
from demur.learners.protocol import is_mistake
from demur.learners.types import Example, Label, Point, Prediction, Target
from demur.properties.generation.lattice_sampler import LatticeSampler
from demur.properties.generation.line_sampler import LineSampler
from demur.properties.generation.program import Move, Program
from demur.properties.generation.sampler import PointSampler, Ray
from demur.properties.generation.tree_sampler import PathSampler, TreeSampler

_PRECISION = 64
"""The inverse of the relative tolerance of the search along a ray."""


@singledispatch
def create_point_sampler(
    concepts: ConceptClass, program: Program, target: Target = NO_TARGET
) -> PointSampler:
    """Return the point sampler for the geometry of `concepts`. The default needs only `candidates`."""
    return PointSampler(concepts, Random(program.seed), target)


@create_point_sampler.register
def _create_tree_sampler(concepts: Tree, program: Program, target: Target = NO_TARGET) -> PointSampler:
    return TreeSampler(concepts, Random(program.seed), target)


@create_point_sampler.register
def _create_path_sampler(concepts: Paths, program: Program, target: Target = NO_TARGET) -> PointSampler:
    return PathSampler(concepts, Random(program.seed), target, program.span)


@create_point_sampler.register
def _create_line_sampler(concepts: LineClass, program: Program, target: Target = NO_TARGET) -> PointSampler:
    return LineSampler(concepts, Random(program.seed), target)


@create_point_sampler.register
def _create_lattice_sampler(
    concepts: EuclideanClass, program: Program, target: Target = NO_TARGET
) -> PointSampler:
    return LatticeSampler(concepts, Random(program.seed), target, program.span, program.grid)


class ProgramInterpreter:
    """An iterable over the rounds of `program`: an example to inject, or None for a draw by nature.

    The caller must add each round to `sampler` before requesting the next. `query(x)` returns the learner's
    current prediction. Points that fail `is_allowed` are neither played nor queried. `approximate_query` is a
    cheaper substitute for `query` in the search along a ray; `query` is still called where that search ends.
    """

    def __init__(
        self,
        program: Program,
        sampler: PointSampler,
        horizon: int,
        query: Callable[[Point], Prediction],
        is_allowed: Callable[[Point], bool] | None = None,
        approximate_query: Callable[[Point], Prediction] | None = None,
    ) -> None:
        self._program = program
        self._sampler = sampler
        self._horizon = horizon
        self._query = query
        self._approximate_query = approximate_query
        self._is_allowed = is_allowed or (lambda x: True)
        self._strides: dict[Label, int] = {}
        self._ray_indices: dict[Label, int] = {}
        self._fallback_round_count = 0

    def __iter__(self) -> Iterator[Example | None]:
        """Yield rounds until the horizon, or until two iterations of `program.loop` produce no round."""
        idle_move_count, history = 0, self._sampler.history
        for move in chain(self._program.opening, cycle(self._program.loop)):
            start_length = len(history)
            if start_length >= self._horizon or idle_move_count > len(self._program.opening) + 2 * len(
                self._program.loop
            ):
                return
            yield from self._iter_move_rounds(move, min(move.count, self._horizon - start_length))
            idle_move_count = idle_move_count + 1 if len(history) == start_length else 0

    def _iter_move_rounds(self, move: Move, max_rounds: int) -> Iterator[Example | None]:
        if move.place == "nature":
            yield from [None] * max_rounds
        elif move.place == "edge":
            start_length = len(self._sampler.history)
            yield from self._iter_edge_examples(move.label, 1 if move.once else max_rounds)
            if len(self._sampler.history) == start_length:
                # No ray exists or reaches a mistake. Play exponentially more other points to create one.
                self._fallback_round_count = 2 * self._fallback_round_count + 1
                kind = "anywhere" if self._fallback_round_count == 1 else "open"
                yield from self._iter_burst(
                    replace(move, place=kind), min(max_rounds, self._fallback_round_count)
                )
            else:
                self._fallback_round_count = 0
        else:
            end_length = len(self._sampler.history) + max_rounds
            while (remaining_rounds := end_length - len(self._sampler.history)) and (
                yield from self._iter_burst(move, remaining_rounds)
            ):
                pass

    def _iter_burst(self, move: Move, max_rounds: int) -> Generator[Example, None, bool]:
        """Yield up to `max_rounds` examples for `move`, and return whether to start a new burst.

        A new burst is needed after a mistake on an unplanned example, which invalidates the remaining points.
        """
        sampler = self._sampler
        points = filter(
            self._is_allowed, islice(sampler.iter_points(move.place, move.label, max_rounds), max_rounds)
        )
        for step, x in enumerate(points, 1):
            # Without `strikes`, consecutive rounds are similar, so probe at exponentially growing intervals.
            is_due = move.strikes or step == max_rounds or step.bit_count() == 1
            mistake_example = self._probe_for_mistake(x, move) if move.looks and is_due else None
            if mistake_example is not None:
                yield mistake_example
                if move.once or mistake_example != (x, move.label):
                    return not move.once
            else:
                forced_label = sampler.get_forced_label(x)
                yield x, move.label if forced_label is None else forced_label
        return False

    def _probe_for_mistake(self, planned_point: Point, move: Move) -> Example | None:
        for index in range(move.looks):
            x = self._sampler.draw_probe_point() if index else planned_point
            if index and not self._is_allowed(x):
                continue
            prediction = self._query(x)
            if move.strikes and prediction is not None and self._sampler.get_forced_label(x) != prediction:
                return x, 1 - prediction
        return None

    def _iter_edge_examples(self, label: Label, max_rounds: int) -> Iterator[Example]:
        """Yield up to `max_rounds` mispredicted examples with `label`, searching one ray at a time."""
        for _ in range(max_rounds):
            rays, start_index = self._sampler.list_rays(label), self._ray_indices.get(label, 0)
            for ray_index in range(start_index, start_index + len(rays)):
                if (x := self._find_nearest_mistake(rays[ray_index % len(rays)], label)) is not None:
                    self._ray_indices[label] = ray_index
                    yield x, label
                    break
            else:
                return

    def _find_nearest_mistake(self, ray: Ray, label: Label) -> Point | None:
        """Return the nearest point on `ray` that is a mistake if labelled `label`, or None.

        Use exponential search from the previous step length, followed by bisection.
        """

        def is_past_boundary(steps: int) -> bool:
            x = ray(steps)
            return not self._is_allowed(x) or is_mistake((self._approximate_query or self._query)(x), label)

        low, high, growth = 0, self._strides.get(label, 1), 2
        while not is_past_boundary(high):
            if high >= (limit := self._program.span << 6):
                if self._approximate_query:
                    self._query(ray(high))
                return None
            low, high, growth = high, min(high * growth, limit), growth * 2
        while high - low > max(1, high // _PRECISION):
            middle = isqrt(low * high) if high > 4 * low > 0 else (low + high) // 2
            low, high = (low, middle) if is_past_boundary(middle) else (middle, high)
        if self._approximate_query and low:
            self._query(ray(low))
        x = ray(high)
        if not self._is_allowed(x) or self._sampler.get_forced_label(x) == 1 - label:
            return None
        self._strides[label] = high
        return x
