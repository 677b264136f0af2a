"""String conversion of numbers with more digits than `sys.get_int_max_str_digits()` allows.

That limit is a process-wide setting, so it is never changed. `Decimal` converts integers of any length.
"""

import dataclasses
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

_MAX_SHORT_BITS = 2000
"""About 600 digits. The interpreter's limit is at least 640."""


def format_rational(number: int | Fraction) -> str:
    """Return `str(number)`, without the interpreter's limit on the number of digits."""
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"


class LongFraction(Fraction):
    """A `Fraction` whose `str`, `repr` and `format` have no digit limit. Arithmetic returns a `Fraction`."""

    __slots__ = ()

    def __str__(self) -> str:
        return format_rational(self)

    def __repr__(self) -> str:
        return _format_fraction_repr(self)

    def __format__(self, format_spec: str, /) -> str:
        return super().__format__(format_spec) if format_spec else str(self)


def to_printable_number(number: Fraction) -> Fraction:
    """Return `number`, as a `LongFraction` if its numerator or denominator exceeds `_MAX_SHORT_BITS` bits."""
    is_short = max(number.numerator.bit_length(), number.denominator.bit_length()) <= _MAX_SHORT_BITS
    return number if is_short else LongFraction(number)


def _format_fraction_repr(number: Fraction) -> str:
    return f"Fraction({Decimal(number.numerator)}, {Decimal(number.denominator)})"


def format_repr(value: Any) -> str:
    """Return `repr(value)` without the digit limit, also for numbers inside containers and dataclasses."""
    try:
        return repr(value)
    except ValueError:
        match value:
            case int():
                return format_rational(value)
            case Fraction():
                return _format_fraction_repr(value)
            case Mapping():
                items = (f"{format_repr(key)}: {format_repr(item)}" for key, item in value.items())
                return f"{{{', '.join(items)}}}"
            case _ if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
                return format_record(value)
            case tuple():
                return f"({', '.join(map(format_repr, value))}{',' * (len(value) == 1)})"
            case list():
                return f"[{', '.join(map(format_repr, value))}]"
            case set() | frozenset():
                return f"{type(value).__name__}({{{', '.join(map(format_repr, value))}}})"
        raise


def format_record(record: Any) -> str:
    """Return the default `repr` of the dataclass or named tuple `record`, without the digit limit.

    A class uses this function as `__repr__ = format_record`.
    """
    if dataclasses.is_dataclass(record):
        names = [field.name for field in dataclasses.fields(record) if field.repr]
    else:
        names = record._fields
    arguments = ", ".join(f"{name}={format_repr(getattr(record, name))}" for name in names)
    return f"{type(record).__qualname__}({arguments})"
