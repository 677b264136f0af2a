"""Enumerates all cases in order of size, and records the scope that was completed."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, takewhile

from demur.properties.enumeration import MAX_POINTS
from demur.properties.falsifier.hints import Hints
from demur.properties.falsifier.scope import describe_scope
from demur.properties.falsifier.search_state import SearchState, is_counterexample
from demur.properties.falsifier.value_strategies import (
    enumerate_cases,
    is_enumerable_slot,
    is_point_list,
)
from demur.properties.falsifier.variable_order import Plan, build_plan, get_hint_parameters
from demur.symbolic.evaluation.data import is_class
from demur.symbolic.evaluation.values import ALL_ZEROS
from demur.symbolic.syntax.operators import log, raised, sqrt
from demur.symbolic.syntax.sorts import INT, get_generic_sorts
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import BINDERS, iter_subterms

_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024, 2048, 4096)
_MAX_EMPTY_CLASS_CASES = 200


def has_constant_cost(statement: Statement) -> bool:
    """Return whether the cost of evaluating `statement` is independent of the magnitude of its numbers."""
    calls_and_binders = (part for part in iter_subterms(statement.formula) if part.op in ("call", *BINDERS))
    return all(part.value in (log, sqrt, raised) for part in calls_and_binders)


def _iter_sizes(plan: Plan) -> Iterator[int]:
    sorts = [slot.variable.sort for slot in plan.slots if slot.hint is None and slot.equals is None]
    if any(map(is_class, sorts)):
        largest = MAX_POINTS
    elif all(sort == INT for sort in sorts):
        largest = 1 if not sorts else _SIZES[-1] if has_constant_cost(plan.statement) else 256
    else:
        largest = 12
    return takewhile(lambda size: size <= largest, _SIZES)


def run_exhaustive_search(state: SearchState) -> Iterator[bool]:
    """Check each enumerated case with `state`, and yield whether a witness was found.

    Each item is one step of the budget: four for a new case, and one for a rejected or duplicate case.
    """
    plan = state.plan
    is_complete = all(is_enumerable_slot(plan, slot) for slot in plan.slots)
    # Classes are enumerated up to permuting their points, which is incomplete if a hint fixes a point.
    # Without a class, a hinted point enlarges the domain that the scope states.
    if plan.class_term is None or any(s.variable is plan.class_term and s.hint is None for s in plan.slots):
        is_complete &= not any(
            slot.hint is not None and get_generic_sorts(slot.variable.sort) for slot in plan.slots
        )
    seen: set[tuple[object, ...]] = set()
    passes = [(size, False) for size in _iter_sizes(plan)]
    if plan.solves_games and any(
        s.variable.sort.has_constructor("Distribution") and s.hint is None for s in plan.slots
    ):
        passes[:0] = [(size, True) for size in (1, 2, 3, 4)]
    elif any(is_point_list(plan, slot) for slot in plan.slots):
        passes[1:1] = [(2, True), (3, True)]
    for size, sparse in passes:
        for values in enumerate_cases(plan, size, sparse=sparse, on_skip=state.record_undecided):
            yield False
            if values is None:
                state.cases += 1
                continue
            key = tuple(
                value if isinstance(value, int | Fraction) else repr(value) for value in values.values()
            )
            if key not in seen:
                seen.add(key)
                yield from (False, False)
                yield state.check_case(values)
        if is_complete and not sparse and state.satisfied and not state.undecided:
            state.exhausted = describe_scope(plan, size)


def search_empty_classes(state: SearchState, hints: Hints) -> bool:
    """Return whether `state` finds a counterexample in which one class variable is the empty class.

    The other variables take small values or values from `hints`. A `ConceptClass` is never empty, so the
    empty class is represented by the constant false predicate `ALL_ZEROS`.
    """
    statement = state.plan.statement
    for slot in state.plan.slots:
        if is_class(slot.variable.sort) and slot.hint is None and not slot.is_derived:
            empty_class_plan = build_plan(
                statement, Hints({**hints.values, slot.variable.value: [ALL_ZEROS]})
            )
            if any(
                other.hint is not None and get_hint_parameters(other.hint) for other in empty_class_plan.slots
            ):
                continue  # A hint's function may take the class, and expects a `ConceptClass`.
            cases = islice(enumerate_cases(empty_class_plan, 1), _MAX_EMPTY_CLASS_CASES)
            for values in filter(None, cases):
                if is_counterexample(statement, state.plan.create_valuation(values)):
                    return state.check_case(values)
    return False
