"""Tests that evaluation and the SMT-LIB translation give every operator the same semantics."""

import operator
from fractions import Fraction

import pytest
from agreement import assert_matches_definition
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.kernel import find_step_error, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax import operators as op
from demur.symbolic.syntax import terms as t
from demur.symbolic.syntax.printing import format_latex, format_text
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of, list_of
from demur.symbolic.theories.learning import F, H, S, T, alpha, h, labelled, realizable

i, n = t.variables("i n", INT)
x = t.variable("x", REAL)
U, V = t.variables("U V", list_of(INT))
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def extend_term_strategy(numbers):
    conditions = st.builds(
        lambda compare, a, b: compare(a, b), st.sampled_from(COMPARISONS), numbers, numbers
    )
    connectives = st.sampled_from([operator.and_, operator.or_, t.implies, lambda a, b: ~a, operator.eq])
    logic = st.builds(lambda join, a, b: join(a, b), connectives, conditions, conditions)
    unary = [operator.neg, abs, t.floor, t.ceil, lambda a: a**3, lambda a: a / 3, lambda a: a // 2]
    binary = [operator.add, operator.sub, operator.mul, t.maximum, t.minimum]
    return st.one_of(
        st.builds(lambda f, a: f(a), st.sampled_from(unary), numbers),
        st.builds(lambda f, a, b: f(a, b), st.sampled_from(binary), numbers, numbers),
        st.builds(t.indicator, logic),
        st.builds(t.if_, conditions, numbers, numbers),
    )


TERMS = st.recursive(
    (st.integers(-4, 4) | st.fractions(-3, 3, max_denominator=4)).map(t.to_term),
    extend_term_strategy,
    max_leaves=6,
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(TERMS, min_size=12, max_size=12))
def test_z3_confirms_each_computed_value(terms):
    equations = [term == t.to_term(Valuation({}).evaluate(term)) for term in terms]
    assert find_step_error(prove("values", t.all_of(*equations))) is None


@pytest.mark.parametrize(
    "use",
    [
        op.member(i, U),
        op.length(U),
        op.joined(U, V),
        op.without(U, i),
        op.count_of(U, t.variable("P", function_of(INT, BOOL))),
        op.sum_over_of(U, t.variable("w", function_of(INT, REAL))),
        op.total_of(i, n, t.variable("g", function_of(INT, REAL))),
        op.power(x, n),
        op.factorial(n),
        realizable(F, H),
        labelled(h, S),
    ],
    ids=str,
)
def test_python_functions_agree_with_their_definitions(use):
    assert_matches_definition(use, trials=25)


@pytest.mark.parametrize(
    "term", [1 / x, op.log(x), op.sqrt(x - 1), t.empty(U.sort).last, op.log(4) <= 2 * op.log(2)]
)
def test_undefined_or_imprecise_terms_are_undecided(term):
    with pytest.raises(UndecidedError):
        Valuation({x: 0}).evaluate(term)


def test_close_values_are_compared_at_higher_precision():
    assert Valuation({x: Fraction(1, 10**60)}).evaluate(op.log(1 + x) < x)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (x - (x - 1), "x − (x − 1)"),
        (x / (2 * x), "x/(2·x)"),
        ((-x) ** 2, "(−x)²"),
        (op.power(1 - x, n + 1), "(1 − x)^(n + 1)"),
        (op.factorial(n + 1), "(n + 1)!"),
        (2 * op.total(i, 1, T, alpha / i + 1), "2·(Σ[i = 1..T] (α/i + 1))"),
        (
            t.implies(t.implies(x > 0, x > 1), (x > 2) | (x < 0) & (x != 3)),
            "(x > 0 ⇒ x > 1) ⇒ x > 2 ∨ (x < 0 ∧ x ≠ 3)",
        ),
    ],
)
def test_text_has_the_parentheses_that_precedence_requires(term, expected):
    assert format_text(term) == expected


def test_a_variable_name_is_escaped_in_latex():
    assert format_latex(t.variable(r"\in%", REAL)) == r"\mathrm{\text{\symbol{92}}in\text{\symbol{37}}}"
