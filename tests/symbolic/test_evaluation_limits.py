"""Tests that evaluation is linear in the number of distinct subterms and enforces its size limits."""

from fractions import Fraction

import pytest

from demur.language import INT, REAL, factorial, harmonic, if_, maximum, power, total, variable, variables
from demur.symbolic.evaluation import model
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.reals import UndecidedError

a = variable("a", REAL)
i, j, n = variables("i j n", INT)


def test_shared_subterms_are_evaluated_once():
    doubled = a + i
    for _ in range(200):
        doubled = maximum(doubled, 1) + doubled
    assert Valuation({a: 1}).evaluate(total(i, 0, 2, doubled)) == (1 + 2 + 3) * 2**200


def test_a_long_sum_does_not_overflow_the_stack():
    assert Valuation({a: Fraction(1, 2)}).evaluate(sum(a * k for k in range(10_001))) == 25_002_500


def test_undefined_subterm_of_deep_term_propagates_only_if_evaluated():
    undefined = sum(k / a for k in range(1, 500))
    assert Valuation({a: 0}).evaluate(if_(a == 0, 7, undefined)) == 7
    with pytest.raises(UndecidedError, match="division by zero"):
        Valuation({a: 0}).evaluate(undefined)


def test_deeply_nested_binders_are_undecided():
    nested = a
    for _ in range(2000):
        nested = total(i, 1, 1, nested + i)
    with pytest.raises(UndecidedError, match="nested too deeply"):
        Valuation({a: 0}).evaluate(nested)


def test_nested_sums_share_one_step_limit(monkeypatch):
    monkeypatch.setattr(model, "MAX_TOTAL_STEPS", 1000)
    double_sum = total(i, 1, n, total(j, 1, n, i * j))
    assert Valuation({n: 20}).evaluate(double_sum) == 210**2
    with pytest.raises(UndecidedError, match="steps in all"):
        Valuation({n: 40}).evaluate(double_sum)


@pytest.mark.parametrize(
    "oversized_term", [power(power(3, n), n), factorial(n * 100), (((n**64) ** 64) ** 64) ** 64]
)
def test_number_exceeding_bit_limit_is_undecided(oversized_term):
    with pytest.raises(UndecidedError, match="bits"):
        Valuation({n: 10_000}).evaluate(oversized_term)


def test_a_sum_with_a_long_denominator_is_enclosed():
    value = Valuation({n: 30_000}).evaluate(harmonic(n))
    assert Fraction("10.8861") < value < Fraction("10.8862")
