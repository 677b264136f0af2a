"""Tests that the kernel rejects invalid proofs, definitions and terms."""

import dataclasses
from fractions import Fraction

import pytest

from demur.symbolic import kernel
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.kernel import (
    Rejection,
    Step,
    Theorem,
    assume,
    certify_statement,
    compute,
    induct,
    prove,
    trusted,
)
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax.operators import count, log, member, sqrt, total
from demur.symbolic.syntax.quantity import define, define_python_quantity, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, TermError, function_of, list_of, make_generic_sort
from demur.symbolic.syntax.statement import statement
from demur.symbolic.syntax.terms import exists, forall, function, implies, variable, variables
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import log_sign
from demur.symbolic.theories.counting import pointwise

x, y = variables("x y", REAL)
i, m, n = variables("i m n", INT)


def certify_goal(given, then, using=(), unfold=(), **options):
    stated = statement(given, then)
    return certify_statement(stated, prove("goal", stated.formula, using, unfold), **options)


def get_rejection_reason(*arguments, **options):
    result = certify_goal(*arguments, **options)
    assert isinstance(result, Rejection)
    return result.reason


def test_true_statement_is_certified():
    theorem = certify_goal([x > 0, y > 0], x / y + y / x >= 2)
    assert (theorem.trusts, theorem.open_steps) == ((), ())


def test_a_false_statement_is_rejected():
    assert "answers sat" in get_rejection_reason([x > 0], x * x >= x)


def test_contradictory_premises_are_rejected():
    assert "satisfy the premises" in get_rejection_reason([x > 1, x < 0], x == 7)


def test_premises_that_only_the_translation_satisfies_are_rejected():
    assert "satisfy the premises" in get_rejection_reason([x > 2, log(x) < 0], x > 1)


def test_an_example_must_satisfy_the_premises():
    assert "satisfy the premises" in get_rejection_reason(
        [x > 2, log(x) < 0], x > 1, example=Valuation({x: 3})
    )
    assert isinstance(certify_goal([x > 2, log(x) > 0], x > 1, example=Valuation({x: 3})), Theorem)


def test_unknown_is_not_a_proof(monkeypatch):
    monkeypatch.setattr(z3_backend.check_satisfiability, "__defaults__", ([("rlimit=1",)],))
    assert "answers unknown" in get_rejection_reason([x > 0, y > 0], x / y + y / x >= Fraction(19, 10))


@pytest.mark.parametrize("build", [lambda: x <= 1 / 3, lambda: 0.5 * x, lambda: log(2.0), lambda: x**0.5])
def test_floats_are_rejected(build):
    with pytest.raises(TermError):
        build()


@pytest.mark.parametrize(
    "build", [lambda: x == 1 and y > 0, lambda: 0 <= x <= 1, lambda: max(x, y), lambda: not x > 0]
)
def test_bool_conversion_of_a_term_raises_term_error(build):
    with pytest.raises(TermError, match="no truth value"):
        build()


def test_integers_divide_exactly():
    assert isinstance(certify_goal([n == 1], n / 2 == Fraction(1, 2)), Theorem)


@pytest.mark.parametrize(
    "conclusion",
    [
        x / y == x / y,
        log(y) == log(y),
        sqrt(y - 1) == sqrt(y - 1),
        total(i, 0, n, 1 / i) == total(i, 0, n, 1 / i),
    ],
)
def test_a_denominator_that_may_be_zero_is_rejected(conclusion):
    assert "denominator" in get_rejection_reason([y >= 0], conclusion)


def test_a_guarded_denominator_is_accepted():
    assert isinstance(certify_goal([], implies(y != 0, x / y == x / y)), Theorem)
    assert isinstance(certify_goal([], total(i, 1, n, 1 / i) == total(i, 1, n, 1 / i)), Theorem)


def test_a_proof_of_another_statement_is_rejected():
    proof = prove("weaker", implies(x > 1, x > 0))
    assert certify_statement(statement([x > 0], x > 1), proof) == Rejection(
        "the proof is of another statement"
    )


def test_a_false_lemma_invalidates_dependent_proofs():
    assert "“false”" in get_rejection_reason([], x >= 0, [prove("false", y >= 0).of(y=x)])


def test_trusted_facts_and_open_steps_propagate_to_the_theorem():
    assumption = assume("a guess", implies(log(x) > 0, y > 0))
    theorem = certify_goal([x > 1], y > 0, [prove("middle", implies(x > 1, y > 0), [assumption, log_sign])])
    assert theorem.open_steps == ("a guess",)
    assert theorem.trusts == ("log lies below its tangent", "log of a product")


def test_only_the_kernel_constructs_steps_and_theorems():
    step = prove("true", x == x)
    for construct in (
        lambda: Step(None, "definition", "", x > 0),
        lambda: Theorem(None, statement([], x > 0), step, (), ()),
        lambda: trusted("whatever I like"),
        lambda: prove("goal", x > 0, [x > 0]),
    ):
        with pytest.raises(TermError):
            construct()
    with pytest.raises((ValueError, TypeError)):
        dataclasses.replace(step, formula=x > 0)


def test_induction_requires_base_case_and_matching_step():
    assert kernel.find_step_error(by_induction("no base", n >= 1, n).uses[0])
    with pytest.raises(TermError):
        induct("other step", n >= 0, n, prove("true", n == n))


def test_instantiation_avoids_capture():
    larger = prove("a larger number", exists(m, m > n))
    assert kernel.find_step_error(prove("absurd", exists(m, m > m), [larger.of(n=m)]))


def test_bound_variable_does_not_escape_lambda_scope():
    S = variable("S", list_of(INT))
    assert kernel.find_step_error(prove("false", count(i, S, i < n) == count(n, S, n < n)))
    assert not kernel.find_step_error(
        prove("true", implies(m == n, count(i, S, i < n) == count(n, S, n < m)))
    )


def test_counting_requires_the_pointwise_inequality():
    S = variable("S", list_of(INT))
    fewer, more = count(i, S, i > 1), count(i, S, i > 0)
    assert isinstance(certify_goal([], fewer <= more, [pointwise(i, S, [i > 1], [i > 0])]), Theorem)
    assert kernel.find_step_error(prove("false", more <= fewer, [pointwise(i, S, [i > 0], [i > 1])]))


def test_definitions_are_conservative():
    a, b = variables("a b", make_generic_sort("A"))
    with pytest.raises(TermError, match="uses y"):
        define("loose", [x], x + y)
    with pytest.raises(TermError, match="generic sort"):
        define("one_point", [x], forall(a, b, a == b))
    with pytest.raises(TermError, match="uses previous"):
        define_recursive("loop", [n], on=n, base=variable("previous", INT) + 1, step=lambda p: p)


def test_compute_uses_definitions_and_ball_arithmetic_alone():
    misimplemented = define("liar", [n], n + 1, python=lambda n: n)
    oracle = define_python_quantity("oracle", [n], BOOL, lambda n: True)
    assert not kernel.find_step_error(
        compute("true", (log(2) < Fraction(6932, 10000)) & (misimplemented(1) == 2))
    )
    for formula in (misimplemented(1) == 1, oracle(1), log(2) < Fraction(6931, 10000), log(4) <= 2 * log(2)):
        assert kernel.find_step_error(compute("not shown", formula))


def test_variable_names_are_sanitized_in_smt_lib():
    unsafe_variable = variable("x| (assert false) ;\n", REAL)
    assert "answers sat" in kernel.find_step_error(prove("false", unsafe_variable > 0))


def test_two_quantities_with_one_name_are_distinct():
    one, other = (define_python_quantity("same", [x], REAL, abs) for _ in range(2))
    assert kernel.find_step_error(prove("false", one(x) == other(x)))


def test_definitions_unfold_under_a_quantifier():
    S = variable("S", list_of(INT))
    P = variable("P", function_of(INT, BOOL))
    assert not kernel.find_step_error(prove("true", forall(i, member(i, S.append(i))), unfold=[member]))
    assert function(i, P(i)) is P
