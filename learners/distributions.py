"""The distributions of the points that are not injected, with exact sampling."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, singledispatch
from itertools import accumulate
from math import lcm
from random import Random

from demur.internal.errors import InputError
from demur.internal.long_numbers import format_record
from demur.internal.rationals import format_short_repr, parse_rational
from demur.learners.classes import ConceptClass
from demur.learners.classes.base import EuclideanClass, parse_list
from demur.learners.classes.line import LineClass
from demur.learners.types import Point

_BITS = 53


class Distribution(ABC):
    @abstractmethod
    def draw_point(self, rng: Random) -> Point: ...


@dataclass(frozen=True)
class Weighted(Distribution):
    """A distribution on finitely many `points` in normal form. `weights` are nonnegative and sum to 1."""

    points: tuple[Point, ...]
    weights: tuple[Fraction, ...]

    __repr__ = format_record

    def __post_init__(self) -> None:
        weights = tuple(
            map(parse_rational, parse_list(self.weights, 'a list of weights, such as ["1/3", "2/3"]'))
        )
        object.__setattr__(self, "points", parse_list(self.points, "a list of points"))
        object.__setattr__(self, "weights", weights)
        if len(weights) != len(self.points):
            raise InputError(
                f"there are {len(weights)} weights for {len(self.points)} points. Give one for each."
            )
        if any(weight.numerator < 0 for weight in weights):
            raise InputError(
                f"the weight {format_short_repr(min(weights))} is negative. Give weights of at least 0."
            )
        if (total := sum(self.numerators)) != self.denominator:
            raise InputError(
                f"the weights sum to {format_short_repr(Fraction(total, self.denominator))}. "
                "Make them sum to 1."
            )

    @cached_property
    def denominator(self) -> int:
        return lcm(*{weight.denominator for weight in self.weights})

    @cached_property
    def numerators(self) -> tuple[int, ...]:
        """The integer numerators of `weights` over the common `denominator`."""
        return tuple(weight.numerator * (self.denominator // weight.denominator) for weight in self.weights)

    @cached_property
    def support(self) -> dict[Point, Fraction]:
        """The mass of each point with positive mass. The weights of a repeated point are summed."""
        masses: dict[Point, Fraction] = {}
        for x, weight in zip(self.points, self.weights, strict=True):
            if weight:
                masses[x] = masses[x] + weight if x in masses else weight
        return masses

    @cached_property
    def _cumulative(self) -> list[int]:
        return list(accumulate(self.numerators))

    def draw_point(self, rng: Random) -> Point:
        return self.points[bisect_right(self._cumulative, rng.randrange(self.denominator))]


@dataclass(frozen=True)
class Uniform(Distribution):
    """The uniform distribution on [0, 1], or on the unit cube if `dimension` is given.

    Probabilities are those of the continuous distribution. Draws are multiples of 2⁻⁵³, so they are exactly
    representable as floats.
    """

    dimension: int | None = None

    def draw_point(self, rng: Random) -> Point:
        if self.dimension is None:
            return Fraction(rng.getrandbits(_BITS), 1 << _BITS)
        return tuple(Fraction(rng.getrandbits(_BITS), 1 << _BITS) for _ in range(self.dimension))


@singledispatch
def get_continuous_distribution(concepts: ConceptClass) -> Uniform | None:
    """Return the uniform distribution on [0, 1] or the unit cube of `concepts`.

    Return None unless `concepts` is a `LineClass` or a `EuclideanClass`.
    """
    return None


@get_continuous_distribution.register
def _get_line_distribution(concepts: LineClass) -> Uniform:
    return Uniform()


@get_continuous_distribution.register
def _get_cube_distribution(concepts: EuclideanClass) -> Uniform:
    return Uniform(concepts.dimension)


def create_uniform_distribution(concepts: ConceptClass) -> Distribution:
    """Return the uniform distribution on the finite domain of `concepts`, or on its unit cube.

    Raise `InputError` if `concepts` has neither a finite domain nor a continuous distribution.
    """
    if (domain := concepts.domain) is not None:
        return Weighted(domain, (Fraction(1, len(domain)),) * len(domain))
    if (continuous := get_continuous_distribution(concepts)) is not None:
        return continuous
    raise InputError(
        f"class {concepts.name} has too many points for a uniform distribution. Give points and weights."
    )
