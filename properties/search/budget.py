"""Seeded inputs for indexed trials, and the limits on a search's trials and time."""

import io
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Any

from demur.internal.deadline import NO_DEADLINE, Deadline
from demur.internal.errors import InputError
from demur.internal.parallel.ordered_map import map_in_order
from demur.internal.rationals import parse_integer, parse_rational
from demur.properties.generation.program_strategies import Draw

DEFAULT_SECONDS = 30
"""The time limit of a search that is given neither `trials` nor `seconds`."""

_ENTROPY_BYTES = 4096


def draw_trial_input[T](draw_input: Callable[[Draw], T], seed: int, index: int) -> T:
    """Return the result of `draw_input` on uniform draws that depend only on `seed` and `index`."""
    entropy = io.BytesIO(Random(f"{seed}/{index}").randbytes(_ENTROPY_BYTES))

    def draw_integer(maximum: int) -> int:
        bit_count = maximum.bit_length()
        while (value := int.from_bytes(entropy.read((bit_count + 7) // 8)) % (1 << bit_count)) > maximum:
            pass
        return value

    return draw_input(draw_integer)


def compute_critical_size(parameters: Any, counts_votes: bool) -> int:
    """Return the approximate number of evidence points after which a learner with `parameters` predicts.

    With `counts_votes`, α is a number of subsets of points rather than a number of points.
    """
    alpha = Fraction(parameters.get("alpha", 1))
    if not counts_votes:
        return max(1, math.ceil(alpha))
    size: int = parameters.get("size", 2)
    return next(n for n in itertools.count(size) if math.comb(n, size) > alpha or n > 10**6)


@dataclass(frozen=True)
class Budget:
    trials: int | None
    deadline: Deadline
    """A wall-clock deadline, so that all workers share it."""
    workers: int | None = None
    scheduler: str | None = None

    def take_fraction(self, fraction: float) -> Budget:
        """Return a copy of this budget whose deadline is after `fraction` of the remaining time."""
        return replace(self, deadline=self.deadline.take_fraction(fraction))

    def run_trials[R](
        self,
        trial: Callable[[int], R],
        until: Callable[[R], object] | None = None,
        on_progress: Callable[[], object] | None = None,
    ) -> Iterator[R]:
        """Yield `trial(index)` for index 0, 1, 2, ... until the budget ends or a result satisfies `until`."""
        indices = itertools.count() if self.trials is None else range(self.trials)
        return self.map_items(trial, indices, until, on_progress)

    def map_items[T, R](
        self,
        function: Callable[[T], R],
        items: Iterable[T],
        until: Callable[[R], object] | None = None,
        on_progress: Callable[[], object] | None = None,
    ) -> Iterator[R]:
        return map_in_order(
            function,
            items,
            workers=self.workers,
            scheduler=self.scheduler,
            seconds=self.deadline.remaining_seconds if self.deadline.is_finite else None,
            until=until,
            on_result=on_progress and (lambda item, result: on_progress()),
        )


def create_budget(
    default_trials: int, trials: int | None, seconds: float | None, workers: int | None, scheduler: str | None
) -> Budget:
    if trials is None and seconds is None:
        trials, seconds = default_trials, DEFAULT_SECONDS
    if seconds is not None and parse_rational(seconds) <= 0:
        raise InputError(f"the time limit is {seconds} seconds. Give a number above 0.")
    deadline = NO_DEADLINE if seconds is None else Deadline.from_wall_seconds(float(parse_rational(seconds)))
    return Budget(
        None if trials is None else parse_integer(trials, "trials", 1), deadline, workers, scheduler
    )
