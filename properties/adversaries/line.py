"""Adversaries on [0, 1]."""

from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from math import isqrt
from random import Random

from demur.internal.errors import InputError
from demur.internal.rationals import compute_order_key, parse_integer
from demur.learners.classes import ConceptClass, Thresholds
from demur.learners.classes.line import LineClass
from demur.learners.game import NO_TARGET, View
from demur.learners.types import Point
from demur.properties.adversaries.base import ScriptedAdversary, require_class
from demur.properties.generation.line_sampler import build_dyadic_grid


class DescendingNegatives(ScriptedAdversary):
    """Injects negatives that descend to the target, each in the disagreement region (thesis, Remark 2.36)."""

    def __init__(self, concepts: ConceptClass) -> None:
        require_class(concepts, LineClass)  # type: ignore[type-abstract]
        self.target = concepts.fit_target([])

    def iter_moves(self, view: View) -> Iterator[Point]:
        lower_bound = view.target if isinstance(view.target, Fraction) else Fraction(0)
        if lower_bound < 1:
            numerators, scale = build_dyadic_grid(lower_bound, Fraction(1), view.horizon)
            yield from (Fraction(numerator, scale) for numerator in reversed(numerators))


class Bisection(ScriptedAdversary):
    """An adversary that bisects [0, 1] by injecting the midpoint of the remaining interval.

    The label 1 selects the upper half of the interval, and the label 0 the lower half.
    """

    def __init__(self, concepts: ConceptClass) -> None:
        require_class(concepts, LineClass)  # type: ignore[type-abstract]

    def iter_moves(self, view: View) -> Iterator[Point]:
        yield from iter_bisection_points(view, Fraction(0), Fraction(1), view.horizon)


def iter_bisection_points(view: View, low: Fraction, high: Fraction, round_count: int) -> Iterator[Point]:
    for _ in range(round_count):
        yield (x := (low + high) / 2)
        low, high = (x, high) if view.history[-1][1] else (low, x)


class MiddleThird(ScriptedAdversary):
    """The adversary that refutes Theorem 3.6 of the thesis on the uniform distribution.

    Bisection by the noisy labels retains a threshold in the middle third with no errors, so the target 0 is
    removed whenever more than MΔ labels flip. The learner then mispredicts 1/6 in every later round.
    """

    target = Fraction(0)

    def __init__(self, concepts: ConceptClass, batch: object = None) -> None:
        require_class(concepts, Thresholds)
        if batch is None:
            raise InputError("the parameter 'batch' is missing. Set it to the learner's batch size.")
        self._batch = parse_integer(batch, "batch", 1)

    def iter_moves(self, view: View) -> Iterator[Point]:
        yield from iter_bisection_points(view, Fraction(1, 3), Fraction(2, 3), self._batch)
        while True:
            yield Fraction(1, 6)


class OuterBand(ScriptedAdversary):
    """A peeking adversary that replaces every draw except those at the outer end of the disagreement region.

    A band has mass √(2/T), so about √(2T) draws are played, and each shrinks the region by at most one band.
    """

    target = Fraction(0)
    draws = True

    def __init__(self, concepts: ConceptClass, rng: Random) -> None:
        require_class(concepts, Thresholds)
        self._rng = rng

    def iter_moves(self, view: View) -> Iterator[Point | None]:
        if view.draw is None or view.distribution is None or view.target is NO_TARGET:
            raise InputError("outer-band reads the draw before its move. Set the adversary to `peeking`.")
        # Ranks in a private sample approximate the quantiles of the distribution.
        sample = sorted(
            compute_order_key(view.distribution.draw_point(self._rng)) for _ in range(2 * view.horizon)
        )
        band_size, upper_rank = isqrt(8 * view.horizon), len(sample)
        while True:
            key = compute_order_key(view.draw)
            if upper_rank == 0 or (
                sample[max(0, upper_rank - band_size)] <= key and bisect_left(sample, key) < upper_rank
            ):
                upper_rank = min(upper_rank, bisect_left(sample, key))
                yield None
            else:
                yield Fraction(0)
