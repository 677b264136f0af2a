"""Label noise: the label of x is flipped with probability η(x) < 1/2, independently in each round."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from random import Random

from demur.internal.errors import InputError, UserCodeError
from demur.internal.rationals import format_short_repr, parse_rational
from demur.internal.user_code import call_user_code, format_definition_location
from demur.learners.classes.base import parse_list
from demur.learners.types import Point


def parse_noise_rate(raw: object) -> Fraction:
    rate = parse_rational(raw)
    if not 0 <= 2 * rate < 1:
        raise InputError(
            f"a noise rate cannot be {format_short_repr(rate)}. Give one that is at least 0 and below 1/2."
        )
    return rate


class Noise(ABC):
    @property
    @abstractmethod
    def bound(self) -> Fraction:
        """An upper bound η on the flip rate of every point, which a learner may assume."""

    @abstractmethod
    def get_rate(self, x: Point) -> Fraction: ...

    def draw_flip(self, x: Point, rng: Random) -> bool:
        numerator, denominator = self.get_rate(x).as_integer_ratio()
        return rng.randrange(denominator) < numerator


@dataclass(frozen=True)
class ConstantNoise(Noise):
    """Random classification noise, which flips every label with the probability `rate`."""

    rate: Fraction

    def __post_init__(self) -> None:
        object.__setattr__(self, "rate", parse_noise_rate(self.rate))

    @property
    def bound(self) -> Fraction:
        return self.rate

    def get_rate(self, x: Point) -> Fraction:
        return self.rate


@dataclass(frozen=True)
class PiecewiseNoise(Noise):
    """Massart noise with rate `rates[i]` where `cuts[i-1] < x ≤ cuts[i]`.

    For a point that is a tuple, x is its first coordinate.
    """

    rates: tuple[Fraction, ...]
    cuts: tuple[Fraction, ...]

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "rates", tuple(map(parse_noise_rate, parse_list(self.rates, "a list of rates")))
        )
        object.__setattr__(self, "cuts", tuple(map(parse_rational, parse_list(self.cuts, "a list of cuts"))))
        if len(self.rates) != len(self.cuts) + 1:
            raise InputError(
                f"there are {len(self.rates)} rates for {len(self.cuts)} cuts. Give one more rate than cuts."
            )
        if any(a >= b for a, b in pairwise(self.cuts)):
            raise InputError(f"cuts must be strictly increasing, not {format_short_repr(self.cuts)}.")

    @property
    def bound(self) -> Fraction:
        return max(self.rates)

    def get_rate(self, x: Point) -> Fraction:
        return self.rates[bisect_left(self.cuts, parse_rational(x[0] if isinstance(x, tuple) else x))]


@dataclass(frozen=True)
class MassartNoise(Noise):
    """Noise whose rate `function(x)` is at most `at_most`. It cannot be stored in a scenario file."""

    function: Callable[[Point], object]
    at_most: Fraction

    def __post_init__(self) -> None:
        object.__setattr__(self, "at_most", parse_noise_rate(self.at_most))

    @property
    def bound(self) -> Fraction:
        return self.at_most

    def get_rate(self, x: Point) -> Fraction:
        rate = parse_rational(call_user_code(self.function, (x,)))
        if not 0 <= rate <= self.at_most:
            raise UserCodeError(
                f"{format_definition_location(self.function)}: the noise rate at {format_short_repr(x)} "
                f"is {format_short_repr(rate)}. Return one from 0 to its bound, "
                f"{format_short_repr(self.at_most)}."
            )
        return rate
