from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest

from demur.internal import sorted_set
from demur.internal.errors import InputError
from demur.internal.rationals import (
    MAX_DIGITS,
    compute_rank,
    encode_rational,
    format_short_repr,
    parse_rational,
)
from demur.learners.incremental.lazy_sum import LazySum, evaluate_sum


@pytest.mark.parametrize("value", ["0.1", " 1 / 10", "1e-1", 0.1, Decimal("0.10"), Fraction(1, 10)])
def test_every_number_format_is_parsed_exactly(value):
    assert parse_rational(value) == Fraction(1, 10)


@pytest.mark.parametrize(
    "value",
    [True, None, [1], "", "x", "1/0", "nan", float("inf"), "1e999999999", "1e-999999999", "1e" + "9" * 30],
)
def test_invalid_or_oversized_number_is_rejected(value):
    with pytest.raises(InputError):
        parse_rational(value)


def test_longest_number_round_trips():
    number = Fraction(-1, 10**MAX_DIGITS - 1)
    assert parse_rational(encode_rational(number)) == number
    assert len(format_short_repr([number])) < 80
    assert (encode_rational(Fraction(6, 2)), encode_rational(2**60)) == (3, str(2**60))
    with pytest.raises(InputError, match="more than 100,000 digits"):
        parse_rational(encode_rational(number) + "9")


def test_lazy_sum_compares_exactly():
    total, expected = LazySum(Fraction(1)), Fraction(1)
    for n in range(2, 600):
        total, expected = total - Fraction(1, n * n), expected - Fraction(1, n * n)
    total, expected = total * Fraction(3, 5), expected * Fraction(3, 5)
    assert evaluate_sum(total) == expected == total
    for step in (Fraction(1, 10), Fraction(1, 2**125), Fraction(1, 2**400)):
        assert expected - step < total < expected + step
        assert total - step < total


def test_ranks_preserve_the_order_of_short_and_long_numbers():
    centres = [Fraction(n, d) for n in (-1, 0, 1, 2) for d in (1, 3, 2**259 - 1, 2**259, 2**259 + 1, 2**260)]
    steps = [Fraction(sign, 2**bits) for sign in (-1, 0, 1) for bits in (258, 260, 518, 519, 520, 521, 900)]
    ranks = [*map(compute_rank, sorted({centre + step for centre in centres for step in steps}))]
    assert ranks == sorted(set(ranks))
    assert type(compute_rank(Fraction(1, 2**256 - 1))) is int


@pytest.mark.parametrize("packed", [False, True])
def test_sorted_set_matches_set_model_across_many_blocks(monkeypatch, packed):
    monkeypatch.setattr(sorted_set, "_MAX_BLOCK_SIZE", 3)
    rng, keys, model = Random(0), sorted_set.SortedSet(packed=packed), set()
    for _ in range(4000):
        low = rng.randrange(100)
        high = low + rng.choice([1, 3, 40])
        inside = {key for key in model if low <= key < high}
        assert (keys.count_range(low, high), list(keys.iter_range(low, high))) == (
            len(inside),
            sorted(inside),
        )
        assert keys.find_floor(low) == max((key for key in model if key <= low), default=None)
        assert keys.find_ceiling(low) == min((key for key in model if key >= low), default=None)
        old, before, keys = keys, keys.to_tuple(), keys.copy()
        method, arguments, model = rng.choices(
            [
                (keys.add, (low,), model | {low}),
                (keys.add, (low, high), model - inside | {low}),
                (keys.delete_range, (low, high), model - inside),
                (keys.retain_range, (low, high), inside),
            ],
            [40, 5, 3, 1],
        )[0]
        method(*arguments)
        assert (keys.to_tuple(), keys.size, old.to_tuple()) == (tuple(sorted(model)), len(model), before)
