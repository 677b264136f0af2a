"""Tests that each bundled Python function equals its definition or is undecided, without hints."""

import sys

import pytest

import demur
from demur import language
from demur.claims.engine.discovery import collect_claims
from demur.properties.falsifier.falsify import falsify_statement
from demur.properties.falsifier.hints import Hints
from demur.symbolic.syntax.quantity import Quantity, unfold_call
from demur.symbolic.syntax.terms import get_input_variables


def list_bundled_quantities():
    collect_claims()
    modules = [module for name, module in sorted(sys.modules.items()) if name.startswith("demur.")]
    values = [value for module in modules for value in vars(module).values()]
    quantities = dict.fromkeys(value for value in values if isinstance(value, Quantity))
    return [each for each in quantities if each.python and each.body is not None and each.parameters]


@pytest.mark.parametrize("quantity", list_bundled_quantities(), ids=str)
def test_a_python_function_never_contradicts_its_definition(quantity):
    implemented = quantity(*quantity.parameters)
    defined = unfold_call(implemented)
    if implemented.sort.has_constructor("Function"):
        inputs = get_input_variables(defined)
        implemented, defined = implemented(*inputs), defined(*inputs)
    equation = language.statement([], implemented == defined)
    result = falsify_statement(equation, Hints(), trials=20, shrink=False, seconds=1)
    assert result.witness is None, result.witness


@pytest.mark.parametrize(
    ("learner", "concepts"),
    [
        (language.leave_one_out(language.F, language.f, language.alpha), language.F),
        (language.box_evidence(2, language.alpha), language.boxes(2)),
    ],
)
def test_a_parameter_that_the_learner_refuses_leaves_the_case_undecided(learner, concepts, tmp_path):
    bound = language.mistake_bound(concepts, lambda T: T).where(L=learner)
    [result] = demur.check(language.claim("trivial", bound, expect="tested"), fixtures=tmp_path, trials=20)
    assert result.verdict == "tested" and result.searched.undecided
