"""Enumerators of small classes, numbers, lists and distributions, for exhaustive search."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

from demur.internal.errors import InputError
from demur.learners.classes import Finite
from demur.learners.distributions import Weighted
from demur.learners.types import Point

MAX_POINTS = 4


def small_classes(max_points: int) -> Iterator[Finite]:
    """Yield every class on at most `max_points` points, up to permuting the points, smallest first.

    Raise `InputError` if `max_points` exceeds `MAX_POINTS`.
    """
    if max_points > MAX_POINTS:
        raise InputError(f"max_points is {max_points}, too many to enumerate. The limit is {MAX_POINTS}.")
    for size in range(1, max_points + 1):
        rows = ["".join(bits) for bits in product("01", repeat=size)]
        row_permutations = [
            {row: "".join(row[i] for i in order) for row in rows} for order in permutations(range(size))
        ]
        for count in range(1, len(rows) + 1):
            seen: set[frozenset[str]] = set()
            for concept_rows in combinations(rows, count):
                if frozenset(concept_rows) not in seen:
                    seen.update(
                        frozenset(permuted[row] for row in concept_rows) for permuted in row_permutations
                    )
                    yield Finite(concept_rows)


@cache
def fractions(height: int) -> tuple[Fraction, ...]:
    """Return the fractions p/q with |p| ≤ `height` and 1 ≤ q ≤ `height`, sorted by max(|p|, q)."""
    values = {Fraction(p, q) for p in range(-height, height + 1) for q in range(1, height + 1)}
    return tuple(
        sorted(values, key=lambda r: (max(abs(r.numerator), r.denominator), r.denominator, abs(r), r < 0))
    )


def iter_lists[T](elements: Sequence[T], max_length: int) -> Iterator[tuple[T, ...]]:
    for length in range(max_length + 1):
        yield from product(elements, repeat=length)


def iter_distributions(support: Sequence[Point], max_weight: int) -> Iterator[Weighted]:
    """Yield the distributions on `support` that are proportional to integers in [0, `max_weight`]."""
    for weights in product([*range(1, max_weight + 1), 0], repeat=len(support)):
        if any(weights):
            yield Weighted(tuple(support), tuple(Fraction(weight, sum(weights)) for weight in weights))
