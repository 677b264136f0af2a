"""Real numbers for evaluation: exact fractions, and balls where logs and roots appear."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from demur.internal.rationals import format_short_repr


class UndecidedError(Exception):
    """Raised if the value of a term cannot be computed. The enclosing condition is neither true nor false."""


class UndefinedError(UndecidedError):
    """Raised on a division by zero, or on a call of a quantity outside its domain."""


class PrecisionError(UndecidedError):
    """Raised if a comparison or rounding of balls is undecided at the current precision."""


MAX_STEPS = 10**6
MAX_BITS = 1 << 21
"""The maximum bit length of the numerator or denominator of a product, quotient, power or factorial."""
_MAX_EXACT_SUM_BITS = 1 << 14


def check_step_count(step_count: int) -> int:
    """Return `step_count`, the length of a sum or range. Raise `UndecidedError` if it exceeds `MAX_STEPS`."""
    if step_count > MAX_STEPS:
        raise UndecidedError(f"a sum, product or range of more than {MAX_STEPS:,} steps")
    return step_count


def _to_arb(value: Real) -> Any:
    return value.ball if isinstance(value, Ball) else arb(fmpq(value.numerator, value.denominator))


def _make_operator(combine: Callable[[Any, Any], Any]) -> Callable[[Ball, Real], Ball]:
    return lambda left, right: Ball(combine(left.ball, _to_arb(right)))


def _make_comparison(
    relation: Callable[[Any, Any], Any], negation: Callable[[Any, Any], Any]
) -> Callable[[Ball, Any], bool]:
    def compare_balls(left: Ball, right: Real) -> bool:
        # Arb returns False both for a false relation and for an undecided one.
        if relation(left.ball, _to_arb(right)):
            return True
        if negation(left.ball, _to_arb(right)):
            return False
        raise PrecisionError(f"cannot order {left} and {right}")

    return compare_balls


@dataclass(frozen=True, eq=False, repr=False)
class Ball:
    """An interval that encloses a real number. An undecided comparison raises `PrecisionError`."""

    ball: Any

    __add__ = __radd__ = _make_operator(operator.add)
    __mul__ = __rmul__ = _make_operator(operator.mul)
    __sub__ = _make_operator(operator.sub)
    __rsub__ = _make_operator(lambda left, right: right - left)
    __truediv__ = _make_operator(operator.truediv)
    __rtruediv__ = _make_operator(lambda left, right: right / left)
    __lt__ = _make_comparison(operator.lt, operator.ge)
    __le__ = _make_comparison(operator.le, operator.gt)
    __gt__ = _make_comparison(operator.gt, operator.le)
    __ge__ = _make_comparison(operator.ge, operator.lt)
    _equals = _make_comparison(operator.eq, operator.ne)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, int | Fraction | Ball) and self._equals(other)

    def __hash__(self) -> int:
        raise UndecidedError(f"a table or set that would have to hold {self} exactly")

    def __neg__(self) -> Ball:
        return Ball(-self.ball)

    def __abs__(self) -> Ball:
        return Ball(abs(self.ball).nonnegative_part())

    def __pow__(self, exponent: int) -> Ball:
        """Return this ball to the power `exponent`, by repeated squaring.

        Arb's own power of a ball that contains 0 is NaN.
        """
        if exponent <= 1:
            return self if exponent == 1 else Ball(arb(1))
        half = (self ** (exponent // 2)).ball
        square = (half * half).nonnegative_part()
        return Ball(square * self.ball if exponent % 2 else square)

    def __floor__(self) -> int:
        integer = self.ball.floor().unique_fmpz() if abs(self.ball) < arb(2) ** MAX_BITS else None
        if integer is None:
            raise PrecisionError(f"cannot round {self}")
        return int(integer)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __float__(self) -> float:
        return float(self.ball)

    def __repr__(self) -> str:
        return str(self.ball.str(8, radius=False))


type Real = int | Fraction | Ball


def enclose_interval(low: Real, high: Real) -> Ball:
    """Return a ball that contains the interval from `low` to `high`."""
    return Ball(_to_arb(low).union(_to_arb(high)))


def divide_reals(left: Real, right: Real) -> Real:
    if right == 0:
        raise UndefinedError("division by zero")
    return _check_size(left / (Fraction(right) if isinstance(right, int) else right))


def _count_bits(value: Real) -> int:
    return 0 if isinstance(value, Ball) else max(value.numerator.bit_length(), value.denominator.bit_length())


def _check_bit_count(bit_count: float) -> None:
    if bit_count > MAX_BITS:
        raise UndecidedError(f"a number of more than {MAX_BITS:,} bits")


def _check_size(value: Real) -> Real:
    _check_bit_count(_count_bits(value))
    return value


def multiply_reals(left: Real, right: Real) -> Real:
    return _check_size(left * right)


def compute_power(base: Real, exponent: int) -> Real:
    """Return `base` to the power `exponent`, or 1 if `exponent` is not positive.

    Raise `UndecidedError` if `exponent` exceeds `MAX_STEPS` or the result would exceed `MAX_BITS` bits.
    """
    if exponent <= 0:
        return 1
    _check_bit_count((_count_bits(base) - 1) * check_step_count(exponent))
    return base**exponent


def compute_factorial(n: int) -> int:
    """Return the factorial of `n`, or 1 if `n` is negative.

    Raise `UndecidedError` if `n` exceeds `MAX_STEPS` or the result would exceed `MAX_BITS` bits.
    """
    _check_bit_count(math.lgamma(check_step_count(max(n, 0)) + 1) / math.log(2))
    return math.factorial(max(n, 0))


def compute_sum(terms: Iterable[Real]) -> Real:
    """Return the sum of `terms`.

    The result is a `Ball` if a term is a `Ball`, or if the denominator of a partial sum exceeds
    `_MAX_EXACT_SUM_BITS` bits. Otherwise the result is exact.
    """
    total: Real = 0
    for summand in terms:
        if isinstance(total, Fraction) and total.denominator.bit_length() > _MAX_EXACT_SUM_BITS:
            total = Ball(_to_arb(total))
        total += summand
    return total


def compute_maximum(left: Real, right: Real) -> Real:
    try:
        return max(left, right)
    except PrecisionError:
        return Ball(_to_arb(left).max(_to_arb(right)))


def compute_minimum(left: Real, right: Real) -> Real:
    return -compute_maximum(-left, -right)


def compute_log(value: Real) -> Real:
    if value <= 0:
        raise UndefinedError(f"log of {format_short_repr(value)}")
    return 0 if not isinstance(value, Ball) and value == 1 else Ball(_to_arb(value).log())


def compute_exp(value: Real) -> Real:
    return 1 if not isinstance(value, Ball) and value == 0 else Ball(_to_arb(value).exp())


def compute_sqrt(value: Real) -> Real:
    if value < 0:
        raise UndefinedError(f"square root of {format_short_repr(value)}")
    if not isinstance(value, Ball):
        root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
        if root * root == value:
            return root
    return Ball(_to_arb(value).sqrt())
