"""Infers the role of each variable in the game from its sort and its uses, never from its name."""

from collections.abc import Sequence
from dataclasses import dataclass

from demur.symbolic.evaluation.data import is_class, is_concept
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.sorts import BOOL, INT, Sort, list_of, option_of, pair_of
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term, iter_subterms, strip_cast
from demur.symbolic.theories.learning import T, labelled, mistakes, target


@dataclass(frozen=True, eq=False)
class Roles:
    learner: Term | None
    """The first learner that the statement mentions."""
    target: Term | None
    """The concept variable that labels the rounds."""
    history: Term | None
    """The variable that holds the labelled rounds."""
    points: Term | None
    """The variable that holds the points of the rounds, which `target` labels. None if `history` is set."""
    next_point: Term | None
    next_label: Term | None
    horizon: Term | None
    """The number of rounds, if the conclusion bounds a loss."""

    def get_learner_parameter(self, name: str) -> Term | None:
        """Return the argument for the parameter `name` in the call `self.learner`, or None if absent."""
        if self.learner is None or self.learner.op != "call":
            return None
        pairs = zip(self.learner.value.parameters, self.learner.arguments, strict=True)
        return next((argument for parameter, argument in pairs if parameter.value == name), None)


def get_inequality_sides(conclusion: Term) -> tuple[Term, Term] | None:
    """Return (smaller side, larger side) of `conclusion`, or None if it is not an inequality."""
    if conclusion.op not in ("<", "<=", ">", ">="):
        return None
    left, right = conclusion.arguments
    return (left, right) if conclusion.op.startswith("<") else (right, left)


def infer_roles(statement: Statement, point: Sort | None) -> Roles:
    """Return the `Roles` of the terms in `statement`. `point` is the sort of its points, or None."""
    free = statement.formula.free
    parts = list(iter_subterms(statement.formula))
    closed = [part for part in parts if part.free <= free]
    functions = (part for part in closed if part.sort.has_constructor("Function"))
    learner = next((part for part in functions if part.sort.arguments[-1] == option_of(BOOL)), None)
    horizon, concept = _find_horizon(statement.conclusion), _find_target(statement, parts)
    if point is None:
        return Roles(learner, concept, None, None, None, None, horizon)

    def find_variable(sort: Sort, preferred: Sequence[Term]) -> Term | None:
        excluded = learner.free if learner is not None else frozenset()
        candidates = (v for v in (*preferred, *statement.variables) if v in free and v not in excluded)
        return next((v for v in candidates if v.sort == sort), None)

    example = pair_of(point, BOOL)
    # The arguments of each term that the learner is an argument of, such as L(H, x) or mistakes(L, H).
    learner_calls = [part for part in closed if any(argument is learner for argument in part.arguments)]
    inputs = list(iter_subterms(*(a for use in learner_calls for a in use.arguments if a is not learner)))
    appended = [a for part in closed if part.op == "pair" and part.sort == example for a in part.arguments]
    history = find_variable(list_of(example), inputs)
    lists = [part.arguments[1] for part in closed if part.value is labelled and part.arguments[0] is concept]
    points = next((v for v in lists if v in free), None) if history is None else None
    next_point = next((v for v in (*inputs, *appended) if v is find_variable(point, [v])), None)
    next_label = find_variable(BOOL, [*appended, *inputs]) if next_point is not None else None
    return Roles(learner, concept, history, points, next_point, next_label, horizon)


def _find_target(statement: Statement, parts: Sequence[Term]) -> Term | None:
    """Return the free variable of `statement` that a call in `parts` takes as its target concept.

    If no call has a free target, return the first free variable that a premise requires to be a member of a
    class. Return None if neither variable exists.
    """
    calls = [part for part in parts if part.op == "call"]
    labelling = [
        argument
        for use in calls
        for parameter, argument in zip(use.value.parameters, use.arguments, strict=True)
        if parameter is target or (use.value is labelled and is_concept(parameter.sort))
    ]
    members = [
        p.arguments[1] for p in statement.premises if p.op == "apply" and is_class(p.arguments[0].sort)
    ]
    return next((v for v in (*labelling, *members) if v in statement.formula.free), None)


def _find_horizon(conclusion: Term) -> Term | None:
    """Return the term for the round count of the loss on the smaller side of the inequality `conclusion`.

    Return None if `conclusion` is not an inequality, or if its smaller side is not a learner's loss.
    """
    if (sides := get_inequality_sides(conclusion)) is None:
        return None
    loss = strip_cast(sides[0])
    if loss.op != "call":
        return None
    if loss.value is mistakes:
        return length(loss.arguments[1])
    takes_learner = any(
        a.sort.has_constructor("Function") and a.sort.arguments[-1] == option_of(BOOL) for a in loss.arguments
    )
    pairs = zip(loss.value.parameters, loss.arguments, strict=True)
    rounds = (argument for parameter, argument in pairs if parameter is T and argument.sort == INT)
    return next(rounds, None) if takes_learner else None
