"""Evaluates a use of a quantity, within its `domain`. Part of the trusted base."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from demur.symbolic.evaluation.model import CallSite, Code, Model, Scope
from demur.symbolic.reals import UndecidedError, UndefinedError, check_step_count
from demur.symbolic.syntax.quantity import Quantity
from demur.symbolic.syntax.sorts import Binding
from demur.symbolic.syntax.substitution import coerce_values, substitute_variables
from demur.symbolic.syntax.terms import Term


def compile_call(use: Term, arguments: Sequence[Code], compile_term: Callable[[Term], Code]) -> Code:
    """Return the closure that evaluates the call `use`, given the compiled closures of its `arguments`.

    `compile_term` compiles the definition and the domain of the quantity.
    """
    quantity: Quantity = use.value
    _, binding = coerce_values(dict(zip(quantity.parameters, use.arguments, strict=True)))
    definition = _Definition(quantity, binding, compile_term)
    site = CallSite(use, binding, definition.run_recursion if quantity.recursion else definition.run_body)
    # A quantity without a body has only its Python function, which rejects arguments outside its domain.
    has_domain = quantity.domain is not None and quantity.body is not None

    def run_call(scope: Scope) -> Any:
        values = [argument(scope) for argument in arguments]
        if has_domain:
            definition.check_domain(scope[Model], values)
        return scope[Model].call_quantity(site, values)

    return run_call


class _Definition:
    """The definition of `quantity` at the sorts in `binding`. Each part is compiled when it is first run."""

    def __init__(self, quantity: Quantity, binding: Binding, compile_term: Callable[[Term], Code]) -> None:
        self.quantity = quantity
        self.parameters = [substitute_variables(v, {}, binding) for v in quantity.parameters]
        self.previous = (
            substitute_variables(quantity.recursion.previous, {}, binding) if quantity.recursion else None
        )
        self.compile_part = cache(lambda part: compile_term(substitute_variables(part, {}, binding)))

    def _evaluate_subterm(self, part: Term, model: Model, values: list[Any], previous: Any = None) -> Any:
        scope: Scope = dict(zip(self.parameters, values, strict=True))
        scope[self.previous], scope[Model] = previous, model
        return self.compile_part(part)(scope)

    def check_domain(self, model: Model, values: list[Any]) -> None:
        """Raise `UndefinedError` unless the arguments `values` satisfy `quantity.domain` in `model`."""
        assert self.quantity.domain is not None
        if not self._evaluate_subterm(self.quantity.domain, model, values):
            raise UndefinedError(f"{self.quantity.name} outside its domain")

    def run_body(self, model: Model, values: list[Any], previous: Any = None) -> Any:
        if self.quantity.body is None:
            raise UndecidedError(f"{self.quantity.name} has no definition to compute")
        model.count_step()
        return self._evaluate_subterm(self.quantity.body, model, values, previous)

    def run_recursion(self, model: Model, values: list[Any]) -> Any:
        recursion = self.quantity.recursion
        assert recursion is not None
        indices = {v: index for index, v in enumerate(self.quantity.parameters)}
        top = values[indices[recursion.on]]
        height = check_step_count(max(top, 0)) if isinstance(top, int) else len(top)

        def build_arguments(level: int, varied: Sequence[Any]) -> list[Any]:
            changed = dict(zip((indices[v] for v in recursion.varying), varied, strict=True))
            changed[indices[recursion.on]] = (
                top if level == height else level if isinstance(top, int) else top[:level]
            )
            return [changed.get(index, value) for index, value in enumerate(values)]

        @cache
        def run_level(level: int, *varied: Any) -> Any:
            arguments = build_arguments(level, varied)
            return self.run_body(model, arguments, lambda *others: run_level(level - 1, *others))

        if recursion.varying:
            return run_level(height, *(values[indices[v]] for v in recursion.varying))
        result = None
        for level in range(height + 1):
            result = self.run_body(model, build_arguments(level, ()), result)
        return result
