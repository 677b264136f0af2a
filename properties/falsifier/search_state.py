"""Evaluates each case of a search, and records the counts, the slack and the witness."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.properties.falsifier.roles import get_inequality_sides
from demur.properties.falsifier.variable_order import Plan, Values
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.reals import Real, UndecidedError
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import all_of


def is_counterexample(statement: Statement, valuation: Valuation) -> bool:
    """Return whether `valuation` makes every premise of `statement` true and its conclusion false."""
    return valuation.confirm_condition(all_of(*statement.premises, ~statement.conclusion)) is True


@dataclass
class SearchState:
    """The counters and results of a search for a counterexample."""

    plan: Plan
    deadline: Deadline
    check_witness: Callable[[Values], None] = lambda values: None
    """A callback that raises `UndecidedError` to reject values on which the conclusion is false."""
    cases: int = 0
    satisfied: int = 0
    """The number of cases on which the premises held and the conclusion was decided."""
    undecided: int = 0
    obstacle: str = ""
    """The reason for the first undecided case, or the timeout message."""
    vacuous: int = 0
    """The number of cases whose bound was at least the horizon, and therefore vacuous."""
    slack: Real | None = None
    last_slack: Real | None = None
    exhausted: str | None = None
    """A description of the scope that was enumerated completely."""
    example: Values | None = None
    tightest: Values | None = None
    witness: Values | None = None
    found_by: str = ""
    is_timed_out: bool = False
    """Whether a time limit interrupted an engine or the shrinker."""

    def record_undecided(self, reason: UndecidedError) -> None:
        """Increment the count of undecided cases, and store `reason` if no reason is stored yet."""
        self.undecided += 1
        self.obstacle = self.obstacle or str(reason)

    def check_case(self, values: Values | None) -> bool:
        """Evaluate and count the case `values`, and return whether it is a counterexample.

        If `values` is None, count a case that was rejected during generation.
        """
        self.deadline.check_expiration()
        self.cases += 1
        self.last_slack = None
        if values is None:
            return False
        statement, valuation = self.plan.statement, self.plan.create_valuation(values)
        try:
            if not all(map(valuation.evaluate, statement.premises)):
                return False
            self.example = values if self.example is None else self.example
            if not (holds := valuation.evaluate(statement.conclusion)):
                valuation.check_shortcuts()
                self.check_witness(values)
        except UndecidedError as reason:
            self.record_undecided(reason)
            return False
        except SearchTimeoutError:
            self.undecided += 1
            raise
        self.satisfied += 1
        if not holds:
            self.witness = values
        elif inequality_sides := get_inequality_sides(statement.conclusion):
            with suppress(UndecidedError):
                smaller_side, larger_side = map(valuation.evaluate, inequality_sides)
                horizon = self.plan.roles.horizon
                self.vacuous += horizon is not None and larger_side >= valuation.evaluate(horizon)
                self.last_slack = larger_side - smaller_side
                if self.slack is None or larger_side - smaller_side < self.slack:
                    self.slack, self.tightest = larger_side - smaller_side, values
        return not holds
