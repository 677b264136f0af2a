"""Tests that traversals of shared and deep terms are linear, iterative and semantics-preserving."""

from fractions import Fraction

import pytest

from demur.symbolic.kernel import build_obligation, prove
from demur.symbolic.smt import translation, z3_backend
from demur.symbolic.syntax.operators import total
from demur.symbolic.syntax.printing import format_latex, format_text
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import INT, REAL, TermError
from demur.symbolic.syntax.terms import (
    exists,
    forall,
    function,
    implies,
    maximum,
    to_term,
    variable,
    variables,
)

a, b = variables("a b", REAL)
i, j, n = variables("i j n", INT)


def build_shared_term(value, count):
    for _ in range(count):
        value = maximum(value, 1) + value
    return value


def multiply_by_power_of_two(value, exponent):
    for _ in range(exponent):
        value = value + value
    return value


def solve_negation(goal, unfold=()):
    return z3_backend.check_satisfiability(build_obligation(prove("goal", goal, unfold=unfold)))


def test_substitution_handles_shared_and_deep_terms():
    assert build_shared_term(a, 3000).where(a=b) is build_shared_term(b, 3000)


def test_substitution_shares_work_under_nested_binders():
    def build_nested_sums(value):
        for _ in range(60):
            value = total(i, 1, n, value + i) + total(j, 1, n, value * j)
        return value

    assert build_nested_sums(a).where(a=b) is build_nested_sums(b)
    assert len(translation.build_script([build_nested_sums(a) >= 0])) < 10**6


def test_substitution_into_a_shared_term_avoids_capture():
    renamed = variable("a′", REAL)
    assert exists(a, build_shared_term(a + b, 100) > 0).where(b=a) is exists(
        renamed, build_shared_term(renamed + a, 100) > 0
    )


def test_repeated_conjuncts_are_deduplicated():
    condition = a > 0
    for _ in range(100):
        condition = (condition & (b > 0)) & (condition & (i > 0))
    assert condition is (a > 0) & (b > 0) & (i > 0)


@pytest.mark.parametrize(("factor", "expected"), [(2**100, "unsat"), (2**100 + 1, "sat")])
def test_translation_preserves_value_of_shared_term(factor, expected):
    assert solve_negation(multiply_by_power_of_two(a, 100) == factor * a) == expected


def test_translation_distinguishes_free_and_bound_occurrences_of_subterm():
    scaled = multiply_by_power_of_two(a, 100)
    assert solve_negation(implies(scaled > 0, forall(a, scaled > 0))) == "sat"
    assert solve_negation(implies(scaled > 0, exists(a, scaled < 0))) == "unsat"


def test_translation_preserves_value_of_shared_lambda():
    mapping = function(a, multiply_by_power_of_two(a + b, 100))
    g = variable("g", mapping.sort)
    assert solve_negation(implies(g == mapping, g(1) == 2**100 * (1 + b))) == "unsat"
    assert (
        z3_backend.check_satisfiability(
            translation.build_script([g == mapping, g(1) == 2**100, b == 0]), z3_backend.ATTEMPTS[:2]
        )
        != "unsat"
    )


def test_definitions_are_inlined_into_deep_and_shared_terms():
    successor = define("successor", [a], a + 1)
    counter = define_recursive("counter", [n], on=n, base=0, step=lambda previous: previous + 1)
    value = b
    for _ in range(2000):
        value = successor(value)
    assert solve_negation(value == b + 2000, [successor]) == "unsat"
    scaled = multiply_by_power_of_two(counter(n), 100)
    assert solve_negation(implies(n <= 0, scaled == 0), [counter]) == "unsat"


def test_a_shared_term_is_printed_with_names():
    assert format_text(build_shared_term(a, 200)).startswith("max(t198, 1) + t198, where t1 = ")
    assert "t2(i) = max(t1(i), 1) + t1(i)" in format_text(total(i, 1, n, build_shared_term(a + i, 200)))
    assert len(format_latex(build_shared_term(a, 200))) < 20_000


def test_abbreviation_name_does_not_collide_with_variables():
    assert "where t2 = " in format_text(build_shared_term(variable("t1", REAL), 20))


def test_a_template_that_repeats_its_argument_is_printed_with_names():
    square, value = define("square", [a], a * a, text="{a}·{a}"), a
    for _ in range(60):
        value = square(value)
    assert len(format_text(value)) < 2000


def test_a_long_sum_is_printed_in_full():
    printed = format_text(sum(a / k for k in range(1, 3001)))
    assert [printed.count(f"a/{k} ") + printed.count(f"a/{k},") for k in (1, 100, 1500, 2000)] == [1] * 4


def test_oversized_input_is_rejected():
    for constant in (10**100_000, Fraction(1, 10**100_000)):
        with pytest.raises(TermError, match="more than 100,000 digits"):
            to_term(constant)
    with pytest.raises(TermError, match="more than 2,000 variables"):
        sum(variable(f"v{k}", REAL) for k in range(2001))
