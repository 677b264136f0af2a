"""A test helper that compares a quantity's Python function with its defining term."""

from demur.properties.falsifier.falsify import falsify_statement
from demur.properties.falsifier.hints import Hints
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.syntax.statement import statement
from demur.symbolic.syntax.terms import get_input_variables


def assert_matches_definition(use, given=(), hints=None, trials=60, at=None):
    """Assert that the Python function of the call `use` matches its defining term wherever `given` holds.

    A function result is compared at the inputs `at`, which default to new variables.
    """
    assert use.value.python is not None
    implemented, defined = use, unfold_call(use)
    if use.sort.has_constructor("Function"):
        inputs = at or get_input_variables(defined)
        implemented, defined = implemented(*inputs), defined(*inputs)
    result = falsify_statement(statement(given, implemented == defined), Hints(hints or {}), trials=trials)
    assert result.witness is None, result.witness
    assert result.satisfied >= 10, result
