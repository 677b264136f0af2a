"""An exact sum of fractions with lazy evaluation and fast fixed-point comparisons."""

from fractions import Fraction
from functools import total_ordering
from itertools import chain

_BITS = 128
_CHUNK_SIZE = 256


@total_ordering
class LazySum:
    """A sum of fractions that is evaluated only if its fixed-point bounds cannot decide a comparison.

    The exact sum of fractions with coprime denominators has as many digits as all its terms together.
    """

    __slots__ = ("_chunks", "_factor", "_fixed_point_sum", "_recent")

    def __init__(self, first: Fraction) -> None:
        self._chunks: tuple[tuple[Fraction, ...], ...] = ()
        self._recent: tuple[Fraction, ...] = (first,)
        self._fixed_point_sum = _to_fixed_point(first)
        self._factor = Fraction(1)

    def _copy_sum(self) -> LazySum:
        clone = object.__new__(LazySum)
        clone._chunks, clone._recent, clone._fixed_point_sum, clone._factor = (
            self._chunks,
            self._recent,
            self._fixed_point_sum,
            self._factor,
        )
        return clone

    def __sub__(self, amount: Fraction) -> LazySum:
        if not amount:
            return self
        result, term = self._copy_sum(), -amount / self._factor
        if len(self._recent) == _CHUNK_SIZE:
            result._chunks, result._recent = (*self._chunks, self._recent), ()
        result._recent += (term,)
        result._fixed_point_sum += _to_fixed_point(term)
        return result

    def __mul__(self, factor: Fraction) -> LazySum:
        """Return this sum times `factor`, which must be positive."""
        result = self._copy_sum()
        result._factor *= factor
        return result

    def _compute_bounds(self) -> tuple[int, int]:
        numerator, denominator = self._factor.as_integer_ratio()
        term_count = len(self._chunks) * _CHUNK_SIZE + len(self._recent)
        return self._fixed_point_sum * numerator // denominator, (
            self._fixed_point_sum + term_count
        ) * numerator // denominator + 1

    def _compare_values(self, other: Fraction | LazySum) -> int:
        low, high = self._compute_bounds()
        other_low, other_high = (
            other._compute_bounds()
            if isinstance(other, LazySum)
            else (_to_fixed_point(other), _to_fixed_point(other) + 1)
        )
        if high < other_low or other_high < low:
            return -1 if high < other_low else 1
        return (evaluate_sum(self) - evaluate_sum(other)).numerator

    def __lt__(self, other: Fraction | LazySum) -> bool:
        return self._compare_values(other) < 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fraction | LazySum) and self._compare_values(other) == 0


def _to_fixed_point(number: Fraction) -> int:
    return (number.numerator << _BITS) // number.denominator


def evaluate_sum(number: Fraction | LazySum) -> Fraction:
    if isinstance(number, LazySum):
        return number._factor * sum(chain(*number._chunks, number._recent))
    return number
