"""The interpretation of sorts and quantities during an evaluation. Part of the trusted base."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from demur.symbolic.reals import MAX_STEPS, UndecidedError
from demur.symbolic.syntax.operators import exp, log, sqrt
from demur.symbolic.syntax.sorts import Binding, Sort
from demur.symbolic.syntax.terms import Term

type Scope = dict[Any, Any]
"""The value of each variable and, under the key `Model`, the model."""
type Code = Callable[[Scope], Any]

MAX_TOTAL_STEPS = 2 * MAX_STEPS


@dataclass(frozen=True, eq=False)
class CallSite:
    """One call of a quantity. `binding` maps its generic sorts, and `run_definition` evaluates its body."""

    use: Term
    binding: Binding
    run_definition: Callable[[Model, list[Any]], Any]


class Model:
    """A model that evaluates quantities by their defining terms alone.

    The results hold for all instances of the generic sorts.
    """

    def __init__(self) -> None:
        self.memo: dict[Term, tuple[list[Any], Any, Exception | None]] = {}
        """For a term: the latest values of its free variables, and its result or its exception there."""
        self.step_count = 0

    def count_step(self) -> None:
        """Increment `step_count`, the number of steps of sums, quantifiers and recursions.

        Raise `UndecidedError` if `step_count` exceeds `MAX_TOTAL_STEPS`.
        """
        self.step_count += 1
        if self.step_count > MAX_TOTAL_STEPS:
            raise UndecidedError(f"sums, ranges and recursions of more than {MAX_TOTAL_STEPS:,} steps in all")

    def call_quantity(self, site: CallSite, values: list[Any]) -> Any:
        """Return the value of the call `site.use` at the argument `values`."""
        if site.use.value in (log, exp, sqrt):
            return site.use.value.python(*values)
        return site.run_definition(self, values)

    def list_domain(self, sort: Sort) -> Sequence[Any]:
        """Return every value of the generic `sort`.

        This base model has no finite domain, so it always raises `UndecidedError`.
        """
        raise UndecidedError(f"a quantifier over all of {sort}")

    def contains_concept(self, concepts: Any, concept: Any, sort: Sort) -> Any:
        """Return whether the class `concepts` contains `concept`, whose sort is `sort`."""
        return concepts(concept)

    def list_concepts(self, concepts: Any) -> Iterable[Any] | None:
        """Return the members of the class `concepts`, or None if they cannot be enumerated.

        This base model treats every class as a predicate, so it always returns None.
        """
        return None
