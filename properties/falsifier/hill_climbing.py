"""Hill climbing on the slack, one variable at a time, for cases that need correlated values."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

from hypothesis.strategies import SearchStrategy

from demur.internal.long_numbers import format_repr
from demur.properties.falsifier.search_state import SearchState
from demur.properties.falsifier.value_strategies import (
    get_grid,
    iter_small_values,
    propose_values,
    satisfies_checks,
)
from demur.properties.falsifier.variable_order import Plan, Slot, Values
from demur.symbolic.evaluation.data import is_class, is_concept
from demur.symbolic.reals import Ball
from demur.symbolic.syntax.sorts import BOOL, pair_of
from demur.symbolic.syntax.terms import iter_subterms

_STEP_COUNT = 12
_MAX_OPTIONS = 24


def _iter_list_edits(plan: Plan, slot: Slot, values: Values) -> Iterator[Sequence[Any]]:
    """Yield the list value of `slot` in `values` with one entry appended or removed."""
    entries, element = values[slot.variable], slot.variable.sort.arguments[0]
    grid = list(islice(get_grid(plan.get_concepts(values), 3), _MAX_OPTIONS))
    if plan.point is not None and not plan.point.generic and plan.get_concepts(values) is None:
        grid = []
    if element == plan.point:
        yield from ((*entries, x) for x in grid if x not in entries)
    elif plan.point is not None and element == pair_of(plan.point, BOOL):
        yield from ((*entries, (x, y)) for x in grid for y in (0, 1))
    yield from (entries[:i] + entries[i + 1 :] for i in range(len(entries)))


def _list_alternatives(plan: Plan, slot: Slot, values: Values) -> list[Any]:
    sort = slot.variable.sort
    if (options := propose_values(plan, slot, values)) is not None:
        return [] if isinstance(options, SearchStrategy) else list(islice(options, _MAX_OPTIONS))
    if sort.has_constructor("List") and sort != plan.point:
        return list(_iter_list_edits(plan, slot, values))
    if is_concept(sort) or not (sort.has_constructor("Function") or sort.has_constructor("Distribution")):
        return list(islice(iter_small_values(plan, slot, values, 2), _MAX_OPTIONS))
    return []


def _mutate_case(plan: Plan, values: Values, mutated_slot: Slot, rng: Random) -> Values | None:
    """Return `values` with a random alternative at `mutated_slot` and the dependent values recomputed.

    Return None if a slot of `plan` has no candidate value, or if the new values violate a premise.
    """
    mutated: Values = {}
    for slot in plan.slots:
        v, options = slot.variable, propose_values(plan, slot, mutated) if slot is not mutated_slot else None
        if slot is mutated_slot:
            options = _list_alternatives(plan, slot, mutated | {v: values[v]})
        elif slot.equals is None and (
            options is None or isinstance(options, SearchStrategy) or values[v] in (options := list(options))
        ):
            options = [values[v]]
        if not options:
            return None
        mutated[v] = rng.choice(options)
        if slot.checks and not satisfies_checks(plan.create_valuation(dict(mutated)), slot):
            return None
    return mutated


def run_hill_climbing(state: SearchState, start: Values | None) -> bool:
    """Check `start` and up to `_STEP_COUNT` mutations of it, and return whether one is a counterexample.

    A mutation is accepted if it does not increase the slack.
    """
    if state.check_case(start):
        return True
    plan, values, slack = state.plan, start, state.last_slack
    class_subterms = set(iter_subterms(plan.class_term)) if plan.class_term is not None else set()
    mutable_slots = [
        slot
        for slot in plan.slots
        if slot.variable not in class_subterms and not is_class(slot.variable.sort) and not slot.is_derived
    ]
    if values is None or slack is None or len(mutable_slots) < 2 or plan.solves_games:
        return False
    rng = Random(format_repr(list(values.values())))
    for _ in range(_STEP_COUNT):
        mutated = _mutate_case(plan, values, rng.choice(mutable_slots), rng)
        if state.check_case(mutated):
            return True
        if mutated is not None and state.last_slack is not None:
            change = state.last_slack - slack
            if (float(change) if isinstance(change, Ball) else change) <= 0:
                values, slack = mutated, state.last_slack
    return False
