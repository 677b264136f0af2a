"""Wraps Python classes, learners and functions as terms, so that claims about them can be searched."""

from collections.abc import Callable
from typing import Any

from demur.counterexamples.field_codecs import decode_class, decode_learner
from demur.internal.errors import InputError, UserCodeError
from demur.internal.user_code import call_user_code, enable_call_timeouts, get_display_name
from demur.learners.catalog import LearnerSpec
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.syntax.quantity import Quantity, define_python_quantity
from demur.symbolic.syntax.sorts import BOOL, Sort, TermError, function_of, specialize_sort
from demur.symbolic.syntax.terms import Operand, Term, to_term, variable
from demur.symbolic.theories.learning import LEARNER, POINT, F


def the_class(concepts: Any, points: Sort = POINT) -> Term:
    """Return `concepts` as a term over the sort `points`.

    `concepts` is the name of a class kind, a scenario's `class` object, or a user's concept class.
    """
    value = decode_class(concepts)
    sort = function_of(function_of(points, BOOL), BOOL)
    return define_python_quantity(value.name, [], sort, lambda: value)()


def the_learner(learner: Any, concepts: Term = F, /, **parameters: Operand) -> Term:
    """Return `learner`, a built-in learner's name or a constructor, as a term on the class `concepts`.

    The values of `parameters` may be terms, as in `alpha=alpha`. Raise `InputError` if `learner` cannot be
    loaded.
    """
    try:
        spec = decode_learner(learner)
    except UserCodeError as error:  # It has no location. As an InputError it gets the calling line's.
        raise InputError(str(error)) from None
    parameter_terms = {key: to_term(value) for key, value in parameters.items()}

    def build_predictor(concepts: Any, *values: Any) -> Predictor:
        arguments = dict(zip(parameter_terms, values, strict=True))
        game_arguments = arguments.pop("horizon", None), arguments.pop("distribution", None)
        bound_spec = LearnerSpec(spec.source, {**spec.parameters, **arguments})
        return Predictor(lambda: bound_spec.build(concepts, *game_arguments))

    formal_parameters = [
        variable("class", concepts.sort),
        *(variable(key, value.sort) for key, value in parameter_terms.items()),
    ]
    sort = specialize_sort(LEARNER, {POINT: concepts.sort.arguments[0].arguments[0]})
    return define_python_quantity(spec.name, formal_parameters, sort, build_predictor)(
        concepts, *parameter_terms.values()
    )


def quantity(sort: Sort, *parameters: Term) -> Callable[[Callable[..., Any]], Quantity]:
    """Return a decorator that converts a Python function of `parameters` to a quantity of `sort`.

    The function receives exact values and must return an exact value. Raise `TermError` if `sort` is not a
    `Sort`.
    """
    if not isinstance(sort, Sort):
        raise TermError("give the result's sort and then the parameters, as in @quantity(INT, H).")
    enable_call_timeouts()
    return lambda function: define_python_quantity(
        get_display_name(function), parameters, sort, lambda *values: call_user_code(function, values)
    )
