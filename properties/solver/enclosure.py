"""An expected value, as an exact rational or an interval with rational endpoints."""

from dataclasses import dataclass
from fractions import Fraction

from demur.internal.long_numbers import format_record, to_printable_number


@dataclass(frozen=True)
class Value:
    """An interval [`low`, `high`] that contains an exact expected value.

    `low` equals `high` unless the solver was called with `fast=True`.
    """

    low: Fraction
    high: Fraction

    __repr__ = format_record

    def __post_init__(self) -> None:
        object.__setattr__(self, "low", to_printable_number(self.low))
        object.__setattr__(self, "high", to_printable_number(self.high))

    @property
    def exact(self) -> Fraction | None:
        return self.low if self.low == self.high else None
