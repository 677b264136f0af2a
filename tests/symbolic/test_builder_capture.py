"""Tests that a binder in a Python callback never captures a variable of the callback's argument."""

import pytest

from demur.language import (
    INT,
    POINT,
    F,
    H,
    T,
    define_recursive,
    exists,
    floor,
    indicator,
    member,
    mistake_bound,
    pair,
    potential_step,
    total,
    variable,
    variables,
    x,
    y,
)
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.syntax.sorts import TermError

n, k, previous = variables("n k previous", INT)


@pytest.mark.parametrize("point", [x, variable("z", POINT)], ids=str)
def test_a_potential_does_not_capture_the_next_point(point):
    step = potential_step(
        F, lambda history: indicator(exists(point, ~member(pair(point, True), history))), 0, 0
    )
    potential_after = step.conclusion.arguments[0]
    assert Valuation({H: (), x: 0, y: 1}, (0, 1)).evaluate(potential_after) == 1


def test_a_bound_does_not_capture_the_horizon():
    bound = mistake_bound(F, lambda horizon: total(T, 1, 3, horizon)).conclusion.arguments[1]
    assert Valuation({T: 10}).evaluate(bound) == 30


def test_a_binder_named_previous_does_not_capture_the_recursive_value():
    factorial = define_recursive(
        "q", [n], on=n, base=1, step=lambda value: floor(total(previous, 1, n, value))
    )
    assert Valuation({}).evaluate(factorial(4)) == 24


def test_a_free_variable_named_previous_is_not_the_recursive_value():
    with pytest.raises(TermError, match="Add each to its parameters"):
        define_recursive("q", [n], on=n, base=1, step=lambda value: value + previous)


def test_a_nested_recursion_cannot_use_the_outer_recursive_value():
    def build_step(outer_value):
        return define_recursive("inner", [k], on=k, base=0, step=lambda value: value + outer_value)(2)

    with pytest.raises(TermError, match="Add each to its parameters"):
        define_recursive("outer", [n], on=n, base=1, step=build_step)
