"""A statement: for all values of its variables, the premises imply the conclusion."""

from collections.abc import Sequence
from dataclasses import dataclass

from demur.symbolic.syntax.sorts import BOOL
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    implies,
    iter_subterms,
    to_term,
)


@dataclass(frozen=True, eq=False)
class Statement:
    premises: tuple[Term, ...]
    conclusion: Term

    @property
    def formula(self) -> Term:
        return implies(all_of(*self.premises), self.conclusion) if self.premises else self.conclusion

    @property
    def variables(self) -> tuple[Term, ...]:
        """The free variables of the formula, in order of first occurrence."""
        formula = self.formula
        return tuple(subterm for subterm in iter_subterms(formula) if subterm in formula.free)

    def where(self, **values: Operand) -> Statement:
        """Return this statement with each variable named in `values` replaced by its value."""
        formula = self.formula.where(**values)
        return (
            statement(formula.arguments[:1], formula.arguments[1])
            if self.premises
            else Statement((), formula)
        )


def statement(given: Sequence[Operand], then: Operand) -> Statement:
    premises = [to_term(premise, BOOL) for premise in given]
    parts = [
        part for premise in premises for part in (premise.arguments if premise.op == "and" else [premise])
    ]
    return Statement(tuple(parts), to_term(then, BOOL))
