"""The point sampler for [0, 1]. New points are short dyadic rationals between earlier points."""

from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from demur.internal.rationals import OrderKey, compute_order_key
from demur.learners.classes import ConceptClass
from demur.learners.game import NO_TARGET
from demur.learners.types import Label, Point, Target
from demur.properties.generation.sampler import PointSampler

_MAX_ATTEMPTS = 8
_MAX_DENOMINATOR = 1 << 400
"""A gap whose endpoint has a larger denominator is not subdivided, since that would slow the arithmetic."""


def build_dyadic_grid(low: Fraction, high: Fraction, min_count: int) -> tuple[range, int]:
    """Return at least `min_count` equidistant points in (`low`, `high`), as numerators and a power of 2."""
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    scale = 1 << ((min_count + 1) * b * d // (c * b - a * d)).bit_length()
    return range(a * scale // b + 1, -(-c * scale // d)), scale


def _list_endpoints(target: Target) -> list[Fraction]:
    if isinstance(target, tuple):
        return [number for part in target for number in _list_endpoints(part)]
    return [target] if isinstance(target, Fraction) else []


class LineSampler(PointSampler):
    """A sampler for [0, 1] that draws from gaps, the intervals between consecutive breakpoints.

    The breakpoints are 0, 1, the points played and the endpoints of `target`, so all points in a gap have the
    same label. Gap i lies between breakpoints i and i + 1.
    """

    def __init__(self, concepts: ConceptClass, rng: Random, target: Target = NO_TARGET) -> None:
        super().__init__(concepts, rng, target)
        self._breakpoints: list[OrderKey] = sorted(
            map(compute_order_key, {Fraction(0), Fraction(1), *_list_endpoints(target)})
        )
        self._frontier = self._breakpoints[:]
        """The breakpoints that may still be adjacent to the disagreement region."""

    def add_example(self, x: Point, y: Label) -> bool:
        key = compute_order_key(x)
        index = bisect_left(self._breakpoints, key)
        if self._breakpoints[index] != key:
            self._breakpoints.insert(index, key)
        if was_open := super().add_example(x, y):
            self._frontier.append(key)
        return was_open

    def _build_gap_grid(self, gap: int, min_count: int) -> tuple[range, int]:
        return build_dyadic_grid(self._breakpoints[gap][1], self._breakpoints[gap + 1][1], min_count)

    def _get_interior_point(self, gap: int) -> Fraction:
        numerators, scale = self._build_gap_grid(gap, 1)
        return Fraction(numerators[len(numerators) // 2], scale)

    def _can_subdivide_gap(self, gap: int) -> bool:
        return (
            max(self._breakpoints[gap][1].denominator, self._breakpoints[gap + 1][1].denominator)
            < _MAX_DENOMINATOR
        )

    def _draw_unforced_gap(self, label: Label | None = None) -> int:
        """Return the index of a random gap in the disagreement region, preferably consistent with `label`.

        Return the index of an arbitrary gap if no gap in the disagreement region can be subdivided.
        """
        fallback, attempt_count = None, 0
        while self._frontier and attempt_count < _MAX_ATTEMPTS:
            frontier_index = self.rng.randrange(len(self._frontier))
            index = bisect_left(self._breakpoints, self._frontier[frontier_index])
            adjacent_gaps = [
                gap
                for gap in (index - 1, index)
                if 0 <= gap < len(self._breakpoints) - 1 and self._can_subdivide_gap(gap)
            ]
            if not (
                gaps := [
                    gap
                    for gap in adjacent_gaps
                    if self.version_space.get_forced_label(self._get_interior_point(gap)) is None
                ]
            ):
                del self._frontier[frontier_index]
                continue
            fallback, attempt_count = self.rng.choice(gaps), attempt_count + 1
            if label is None or self.get_forced_label(self._get_interior_point(fallback)) != 1 - label:
                break
        return self.rng.randrange(len(self._breakpoints) - 1) if fallback is None else fallback

    def draw_any_point(self) -> Point:
        return self._get_interior_point(self.rng.randrange(len(self._breakpoints) - 1))

    def draw_unforced_point(self) -> Point:
        return self._get_interior_point(self._draw_unforced_gap())

    def draw_degenerate_point(self) -> Point:
        """Return a random breakpoint, or the adjacent point of a dyadic grid on one of its gaps."""
        gap = (
            self._draw_unforced_gap()
            if self.rng.random() < 0.5
            else self.rng.randrange(len(self._breakpoints) - 1)
        )
        end = self.rng.randrange(2)
        if self.rng.random() < 0.6:
            return self._breakpoints[gap + end][1]
        numerators, scale = self._build_gap_grid(gap, 1 << self.rng.choice((2, 2, 10, 30, 60)))
        return Fraction(numerators[-end], scale)

    def iter_cell_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        numerators, scale = self._build_gap_grid(self._draw_unforced_gap(label), max_rounds)
        return (Fraction(self.rng.choice(numerators), scale) for _ in range(max_rounds))

    def iter_fan_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield `max_rounds` points, each near the midpoint of a gap that is consistent with `label`."""
        return (self._get_interior_point(self._draw_unforced_gap(label)) for _ in range(max_rounds))

    def iter_chain_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield `max_rounds` equidistant points across one gap, starting at the end that has `label`."""
        gap = self._draw_unforced_gap(label)
        low, high = (self.version_space.get_forced_label(self._breakpoints[gap + end][1]) for end in (0, 1))
        upward = self.rng.random() < 0.5 if low == high else low == label or high == 1 - label
        numerators, scale = self._build_gap_grid(gap, 2 * max_rounds)
        return (
            Fraction(numerator, scale)
            for numerator in (numerators if upward else numerators[::-1])[:max_rounds]
        )
