"""The adversary on half-planes that makes `pair-votes` nearly attain its mistake bound."""

from collections.abc import Iterator
from fractions import Fraction
from math import comb, floor

from demur.internal.rationals import parse_rational
from demur.learners.classes import ConceptClass, HalfPlanes
from demur.learners.game import View
from demur.learners.types import Point
from demur.properties.adversaries.base import ScriptedAdversary, require_class


class SlidingLine(ScriptedAdversary):
    """Injects positives on a hyperbola, then negatives in increasing order on the axis below it.

    The line through (a, 1/a) and (b, 1/b) meets the axis at a + b. Each negative exceeds ⌊α⌋ + 1 more of
    these intercepts than the previous one, so its vote count is the minimum that causes a mistake.
    """

    def __init__(self, concepts: ConceptClass, horizon: int, alpha: object = None) -> None:
        require_class(concepts, HalfPlanes)
        self._required_votes = 1 + floor(horizon ** (4 / 3) if alpha is None else parse_rational(alpha))
        self._positive_count = max(
            range(1, horizon + 1), key=lambda n: min(horizon - n - 1, comb(n, 2) // self._required_votes)
        )
        self.target = concepts.parse_target((0, horizon + 1, -1))

    def _compute_abscissa(self, i: int) -> Fraction:
        """Return `i` with a small perturbation, so that pairs with equal i + j have distinct intercepts."""
        return i + Fraction(i * i, 1 << 2 * self._positive_count.bit_length() + 1)

    def iter_moves(self, view: View) -> Iterator[Point]:
        size = self._positive_count
        for i in range(1, size + 1):
            yield (a := self._compute_abscissa(i)), 1 / a
        yield Fraction(0), Fraction(0)
        skip = self._required_votes - 1
        for index_sum in range(3, 2 * size):
            # The lower indices of the pairs with `index_sum`, in the order of their intercepts.
            lower_indices = range((index_sum - 1) // 2, max(1, index_sum - size) - 1, -1)
            for i in lower_indices[skip :: self._required_votes]:
                yield self._compute_abscissa(i) + self._compute_abscissa(index_sum - i), Fraction(0)
            skip = (
                (skip - len(lower_indices)) % self._required_votes
                if skip < len(lower_indices)
                else skip - len(lower_indices)
            )
