"""Adversaries against the batches of Algorithms 6 and 7, on the uniform distribution."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice, repeat

from demur.internal.errors import InputError
from demur.internal.rationals import is_at_most, parse_integer
from demur.learners.classes import ConceptClass, Thresholds
from demur.learners.game import Adversary, View
from demur.learners.types import Point
from demur.properties.adversaries.base import ScriptedAdversary, require_class
from demur.properties.adversaries.line import MiddleThird, iter_bisection_points

LEFT, HALF, RIGHT = Fraction(2, 5), Fraction(1, 2), Fraction(3, 5)
MIDDLE_THIRD = Fraction(1, 3), Fraction(2, 3)
PROBE_POINT = Fraction(1, 12)
"""A point below `MIDDLE_THIRD`, and below the next middle third after any first batch in `MIDDLE_THIRD`."""
ENDPOINT_WIDTH = Fraction(1, 10**6)
PADDING = Fraction(0)
"""A point that every threshold labels 1."""


def _is_in_middle_third(x: Point) -> bool:
    return is_at_most(MIDDLE_THIRD[0], x) and is_at_most(x, MIDDLE_THIRD[1])


class BisectedBatch(MiddleThird):
    """An adversary that injects the first batch of `MiddleThird`, then repeats `PROBE_POINT`.

    `PROBE_POINT` is never added to a batch, so the prediction on it is constant.
    """

    def iter_moves(self, view: View) -> Iterator[Point]:
        yield from islice(super().iter_moves(view), self._batch)
        yield from repeat(PROBE_POINT)


class TwoPoints(ScriptedAdversary):
    """An adversary that injects `left` copies of `LEFT`, then `batch` − `left` copies of `RIGHT`.

    The target 1/2 lies between `LEFT` and `RIGHT`. Every later round injects `PROBE_POINT`.
    """

    target = HALF

    def __init__(self, concepts: ConceptClass, batch: object, left: object) -> None:
        require_class(concepts, Thresholds)
        self.batch = parse_integer(batch, "batch", 1)
        self.left_count = parse_integer(left, "left", 0, self.batch)

    def iter_moves(self, view: View) -> Iterator[Point]:
        yield from repeat(LEFT, self.left_count)
        yield from repeat(RIGHT, self.batch - self.left_count)
        yield from repeat(PROBE_POINT)


class EvenBatches(ScriptedAdversary):
    """Injects points so that each batch of size `batch` is split evenly by the target 1/2.

    Nature draws until half a batch is on one side of 1/2, and the remaining points are injected on the other
    side. Without noise no threshold errs on more than half of such a batch, so with Δ = 1/2 none is removed.
    """

    target = HALF
    draws = True

    def __init__(self, concepts: ConceptClass, batch: object) -> None:
        require_class(concepts, Thresholds)
        self.batch = parse_integer(batch, "batch", 2)

    def iter_moves(self, view: View) -> Iterator[Point | None]:
        while True:
            left_count = right_count = 0
            while max(left_count, right_count) < self.batch // 2:
                yield None
                if _is_in_middle_third(x := view.history[-1][0]):
                    is_left = is_at_most(x, HALF)
                    left_count, right_count = left_count + is_left, right_count + (not is_left)
            yield from repeat(
                LEFT if left_count <= right_count else RIGHT, self.batch - left_count - right_count
            )


class Straddle(ScriptedAdversary):
    """An adversary that injects the first `batch` points by bisection, half at each end of `MIDDLE_THIRD`.

    Nature draws all later points. For η > 1/3, the first update tends to remove the target 1/2 and to retain
    thresholds at both ends of `MIDDLE_THIRD`, which have equal expected error counts in later batches.
    """

    target = HALF
    draws = True

    def __init__(self, concepts: ConceptClass, batch: object) -> None:
        require_class(concepts, Thresholds)
        self.batch = parse_integer(batch, "batch", 2)

    def iter_moves(self, view: View) -> Iterator[Point]:
        low, high = MIDDLE_THIRD
        yield from iter_bisection_points(view, low, low + ENDPOINT_WIDTH, self.batch // 2)
        yield from iter_bisection_points(view, high - ENDPOINT_WIDTH, high, self.batch - self.batch // 2)


class OuterThirds:
    """A peeking adversary that replaces each draw in `MIDDLE_THIRD`, so that Algorithm 6 never updates."""

    draws = True

    def __init__(self, concepts: ConceptClass) -> None:
        require_class(concepts, Thresholds)

    def move(self, view: View) -> Point | None:
        if view.draw is None:
            raise InputError("outer-thirds reads the draw before its move. Set the adversary to `peeking`.")
        return PROBE_POINT if _is_in_middle_third(view.draw) else None


class Opening(ScriptedAdversary):
    """An adversary that injects `point` in the first `count` rounds. Nature draws all later points."""

    draws = True

    def __init__(self, concepts: ConceptClass, point: object, count: object) -> None:
        self.point, self.count = concepts.point(point), parse_integer(count, "count", 0)

    def iter_moves(self, view: View) -> Iterator[Point]:
        return repeat(self.point, self.count)


class PaddedBatches(ScriptedAdversary):
    """An adversary whose batches have `lures` copies of `PROBE_POINT`, padded to `batch` with `PADDING`.

    The error counts of any two thresholds then differ by at most `lures`, so Algorithm 7 removes no threshold
    if `lures` ≤ ΔM.
    """

    target = Fraction(0)

    def __init__(self, concepts: ConceptClass, batch: object, lures: object) -> None:
        require_class(concepts, Thresholds)
        self.batch = parse_integer(batch, "batch", 1)
        self.probe_count = parse_integer(lures, "lures", 0, self.batch)

    def iter_moves(self, view: View) -> Iterator[Point]:
        while True:
            yield from repeat(PROBE_POINT, self.probe_count)
            yield from repeat(PADDING, self.batch - self.probe_count)


BATCH_ADVERSARIES: dict[str, Callable[..., Adversary]] = {
    "bisected-batch": BisectedBatch,
    "two-points": TwoPoints,
    "even-batches": EvenBatches,
    "straddle": Straddle,
    "outer-thirds": OuterThirds,
    "opening": Opening,
    "padded-batches": PaddedBatches,
}
