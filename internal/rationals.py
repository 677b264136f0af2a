"""Parsing, JSON encoding and fast sort keys for exact rational numbers."""

import numbers
import re
import reprlib
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

from demur.internal.errors import InputError
from demur.internal.long_numbers import format_rational, to_printable_number

MAX_DIGITS = 100_000

_RATIO = re.compile(r"([+-]?[0-9]+)\s*/\s*([0-9]+)")
_LARGEST_JSON_INTEGER = 2**53
_RATIONAL_TYPES = (Fraction, int)
_KEY_BITS = 520
_MAX_SHORT_DENOMINATOR = 2 ** (_KEY_BITS // 2 - 1)

type OrderKey = tuple[int, Fraction]
type Rank = int | Fraction


def parse_rational(value: object) -> Fraction:
    """Return `value`, such as 3, "1/3", "0.1" or a `Decimal`, as a `Fraction`.

    A float is parsed from its `str`, so 0.1 is exactly one tenth. Raise `InputError` if `value` is a bool, is
    not a finite rational number, or is text for a number of more than `MAX_DIGITS` digits.
    """
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, bool) or not isinstance(value, str | Decimal | numbers.Real):
        raise _create_number_error(value)
    text = str(value).strip()
    if ratio := _RATIO.fullmatch(text):
        if (denominator := _parse_decimal(ratio[2])) == 0:
            raise InputError(f"{format_short_repr(text)} divides by zero. Give a denominator other than 0.")
        return to_printable_number(_parse_decimal(ratio[1]) / denominator)
    return to_printable_number(_parse_decimal(text))


def _parse_decimal(text: str) -> Fraction:
    # Unlike int, Decimal converts text of any length, and exposes the exponent without expanding it.
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise _create_number_error(text) from None
    _, digits, exponent = number.as_tuple()
    if not isinstance(exponent, int):
        raise _create_number_error(text)
    if max(len(digits), len(digits) + exponent, -exponent) > MAX_DIGITS:
        raise InputError(
            f"{format_short_repr(text)} has more than {MAX_DIGITS:,} digits. Use a shorter number."
        )
    return Fraction(number)


def _create_number_error(value: object) -> InputError:
    return InputError(f'{format_short_repr(value)} is not a number. Write one such as 3, 0.1 or "1/3".')


def parse_integer(value: object, name: str, minimum: int | None = None, maximum: int | None = None) -> int:
    """Return `value` as an `int`. Raise `InputError` unless it is an integer in [`minimum`, `maximum`].

    `name` identifies the parameter in the error message.
    """
    try:
        number = value if type(value) is int else parse_rational(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if number.denominator != 1:
        raise InputError(f"{name} must be an integer, not {format_short_repr(number)}.")
    if minimum is not None and number < minimum:
        raise InputError(f"{name} must be at least {minimum:,}, not {format_short_repr(number)}.")
    if maximum is not None and number > maximum:
        raise InputError(f"{name} must be at most {maximum:,}, not {format_short_repr(number)}.")
    return number.numerator


def encode_rational(number: int | Fraction) -> int | str:
    """Return `number` for JSON: an `int` if it is an integer of magnitude at most 2⁵³, or else a string.

    `parse_rational` is the inverse.
    """
    if number.denominator == 1 and abs(number.numerator) <= _LARGEST_JSON_INTEGER:
        return number.numerator
    return format_rational(number)


class _ShortRepr(reprlib.Repr):
    def repr_int(self, x: Any, level: int) -> str:
        if max(x.numerator.bit_length(), x.denominator.bit_length()) > 10_000:
            return "a number with thousands of digits"
        return self.repr_str(str(x), level).strip("'")

    repr_Fraction = repr_LongFraction = repr_int

    def repr_Decimal(self, x: Decimal, level: int) -> str:
        return self.repr_str(str(x), level).strip("'")


def format_short_repr(value: object) -> str:
    """Return a `repr` of `value` that is truncated for use in an error message."""
    return _ShortRepr().repr(value)


def is_at_most(a: Any, b: Any) -> bool:
    """Return `a <= b`, by cross-multiplication if both operands are of type `int` or `Fraction`.

    Cross-multiplication avoids the slow `numbers.Rational` check of the operator.
    """
    if type(a) in _RATIONAL_TYPES and type(b) in _RATIONAL_TYPES:
        a_numerator, a_denominator = a.as_integer_ratio()
        b_numerator, b_denominator = b.as_integer_ratio()
        a, b = a_numerator * b_denominator, b_numerator * a_denominator
    return bool(a <= b)


def compute_order_key(x: Fraction) -> OrderKey:
    """Return the sort key (`x` in fixed point with `_KEY_BITS` fractional bits, `x`).

    Comparing two keys is one integer comparison unless their fixed-point values are equal.
    """
    numerator, denominator = x.as_integer_ratio()
    return (numerator << _KEY_BITS) // denominator, x


def compute_rank(x: Fraction) -> Rank:
    """Return a sort key that is strictly increasing in `x`.

    The key is an `int`, which the garbage collector does not track, if the denominator of `x` is at most
    `_MAX_SHORT_DENOMINATOR`. Otherwise the key is a `Fraction`, which is slower.
    """
    numerator, denominator = x.as_integer_ratio()
    if denominator <= _MAX_SHORT_DENOMINATOR:
        return (numerator << _KEY_BITS) // denominator
    # The ranks of short numbers are at least 4 apart, and every number is within 1/2 of one.
    nearest = x.limit_denominator(_MAX_SHORT_DENOMINATOR)
    return compute_rank(nearest) + (x - nearest)
