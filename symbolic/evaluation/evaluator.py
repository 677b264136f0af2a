"""Exact evaluation of a term under an assignment. A value that cannot be computed raises `UndecidedError`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from demur.internal.errors import InputError, UserCodeError
from demur.learners.classes import ConceptClass
from demur.learners.types import Point
from demur.symbolic.evaluation.compiler import evaluate_term
from demur.symbolic.evaluation.python_model import PythonModel, Universe
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.sorts import TermError
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import Term


@dataclass(frozen=True, eq=False)
class Valuation:
    """An assignment of `values` to variables, under which terms are evaluated.

    Generic sorts denote the points of `concepts` or, if `concepts` is None, the points in `domain`. With
    `by_definition`, quantities are computed from their defining terms, never by their Python functions.
    """

    values: Mapping[Term, Any]
    domain: Sequence[Point] | None = None
    by_definition: bool = False
    irrational: tuple[tuple[Term, Term], ...] = ()
    """Pairs of a variable, whose value is only a ball, and its exact definition over earlier variables."""
    concepts: ConceptClass | None = None
    _models: dict[int, PythonModel] = field(default_factory=dict, repr=False)

    @cached_property
    def _universe(self) -> Universe:
        universe = Universe(self.domain, self.concepts)
        for v, value in self.values.items():
            universe.register_value(value, v.sort)
        return universe

    def _get_model(self, bits: int) -> PythonModel:
        if bits not in self._models:
            self._models[bits] = PythonModel(self._universe, self.by_definition)
        return self._models[bits]

    def evaluate(self, term: Term) -> Any:
        if not term.free <= self.values.keys():
            missing = sorted(v.value for v in term.free if v not in self.values)
            raise TermError(f"no value was given for {', '.join(missing)}.")
        for v, defining_term in reversed(self.irrational):
            term = substitute_variables(term, {v: defining_term})
        try:
            return evaluate_term(term, self.values, self._get_model)
        except InputError as error:
            raise to_undecided_error(error) from error

    def check_shortcuts(self) -> None:
        """Check the recorded calls of a user's `python=` functions against their definitions.

        Raise `UndefinedError` if a function was called at arguments where its definition is undefined.
        """
        for model in list(self._models.values()):
            model.check_shortcuts()

    def confirm_condition(self, condition: Term) -> bool | None:
        """Return the truth value of `condition`, or None if it is undecided.

        A true `condition` is also undecided if `check_shortcuts` raises `UndefinedError`.
        """
        try:
            if holds := bool(self.evaluate(condition)):
                self.check_shortcuts()
        except UndecidedError:
            return None
        return holds

    def decide_condition(self, condition: Term) -> bool | None:
        """Return the truth value of `condition`, or None if its evaluation raises `UndecidedError`."""
        try:
            return bool(self.evaluate(condition))
        except UndecidedError:
            return None


def to_undecided_error(error: InputError) -> UndecidedError:
    """Convert `error`, such as a learner's rejection of an unrealizable history, to an `UndecidedError`.

    Re-raise `error` if it is a `UserCodeError` or a `TermError`, which indicate a bug.
    """
    if isinstance(error, UserCodeError | TermError):
        raise error
    return UndecidedError(str(error))
