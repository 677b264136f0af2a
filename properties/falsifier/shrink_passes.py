"""Shrink passes that minimize a witness from any search engine."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from demur.internal.errors import InputError
from demur.learners.classes import Finite
from demur.properties.falsifier.derived_values import compute_worst_adversary
from demur.properties.falsifier.search_state import is_counterexample
from demur.properties.falsifier.variable_order import Plan, Values
from demur.properties.search.shrinker import Shrinker
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.sorts import INT, REAL, Sort
from demur.symbolic.syntax.terms import Term, iter_subterms


def _compute_height(number: Fraction) -> int:
    return abs(number.numerator) + number.denominator


def _iter_simpler_values(value: Any, sort: Sort, point: Sort | None) -> Iterator[Any]:
    if sort == INT:
        yield from dict.fromkeys(n for n in (0, 1, value // 2, value - 1) if abs(n) < abs(value))
    elif sort == REAL and isinstance(value, int | Fraction):
        fraction = Fraction(value)
        integers = [0, 1, math.floor(fraction), math.ceil(fraction), math.floor(fraction / 2)]
        options = [*map(Fraction, integers), *(fraction.limit_denominator(q) for q in (2, 4, 10, 100))]
        yield from dict.fromkeys(
            option for option in options if _compute_height(option) < _compute_height(fraction)
        )
    elif sort.has_constructor("List") and sort != point:
        width = len(value)
        while width:
            yield from (value[:i] + value[i + width :] for i in range(0, len(value), width))
            width //= 2
    elif sort.has_constructor("Pair"):
        yield from ((first, value[1]) for first in _iter_simpler_values(value[0], sort.arguments[0], point))
        yield from ((value[0], second) for second in _iter_simpler_values(value[1], sort.arguments[1], point))
    elif isinstance(value, Table):
        for i, (key, entry) in enumerate(value.entries):
            before, after = value.entries[:i], value.entries[i + 1 :]
            yield Table(before + after, value.default)
            for simpler in _iter_simpler_values(entry, sort.arguments[-1], point):
                yield Table((*before, (key, simpler), *after), value.default)


def _restrict_value(value: Any, sort: Sort, point: Sort, concepts: Finite, retained_points: list[int]) -> Any:
    """Return `value` reindexed to the class `concepts`, whose points are `retained_points`.

    Raise `ValueError` if `value` requires a removed point.
    """

    def restrict_part(inner: Any, inner_sort: Sort) -> Any:
        return _restrict_value(inner, inner_sort, point, concepts, retained_points)

    if sort == point:
        return retained_points.index(value)
    if isinstance(value, Finite):
        return concepts
    if isinstance(value, Concept):
        return Concept(concepts, concepts.parse_target("".join(value.target[x] for x in retained_points)))
    if isinstance(value, Table) and sort.arguments[:-1] == (point,):
        result = sort.arguments[-1]
        entries = tuple(
            (retained_points.index(x), restrict_part(entry, result))
            for x, entry in value.entries
            if x in retained_points
        )
        return Table(entries, restrict_part(value.default, result))
    if sort.has_constructor("List"):
        return tuple(restrict_part(entry, sort.arguments[0]) for entry in value)
    if sort.has_constructor("Pair"):
        return tuple(map(restrict_part, value, sort.arguments))
    if sort.arguments:
        raise ValueError(sort)
    return value


def _iter_smaller_class_cases(plan: Plan, values: Values) -> Iterator[Values]:
    """Yield `values` with one point or one concept removed from the value of `plan.class_term`.

    Yield nothing unless that value is a `Finite` class.
    """
    concepts = values.get(plan.class_term) if plan.class_term is not None else None
    if not isinstance(concepts, Finite) or plan.point is None:
        return
    rows, points = concepts.concepts, list(range(len(concepts.concepts[0])))
    options = [(rows, [x for x in points if x != removed]) for removed in points]
    options += [(tuple(row for row in rows if row != removed), points) for removed in rows]
    for retained_rows, retained_points in options:
        with suppress(ValueError):
            smaller = Finite(
                tuple(dict.fromkeys("".join(row[x] for x in retained_points) for row in retained_rows))
            )
            yield {
                v: _restrict_value(value, v.sort, plan.point, smaller, retained_points)
                for v, value in values.items()
            }


def shrink_witness(plan: Plan, witness: Values, budget: int) -> Values:
    """Return `witness` for `plan`, simplified one variable at a time in at most `budget` evaluations."""
    # Concepts and points depend on the class, so the variables of the class term are not shrunk.
    fixed: frozenset[Term] = (
        frozenset(iter_subterms(plan.class_term)) if plan.class_term is not None else frozenset()
    )

    def iter_candidates(values: Values) -> Iterator[Values]:
        yield from _iter_smaller_class_cases(plan, values)
        for slot in plan.slots:
            if slot.equals is None and slot.variable not in fixed:
                for simpler in _iter_simpler_values(values[slot.variable], slot.variable.sort, plan.point):
                    yield values | {slot.variable: simpler}

    def validate_candidate(values: Values) -> Values | None:
        """Return `values` with the derived entries recomputed, or None unless that is a counterexample."""
        with suppress(UndecidedError, InputError):
            values = plan.complete_values(values)
            for slot in plan.slots:
                if slot.losses and slot.hint is None:
                    values = values | {slot.variable: compute_worst_adversary(plan, slot.losses, values)}
            return values if is_counterexample(plan.statement, plan.create_valuation(values)) else None
        return None

    shrinker = Shrinker(witness, validate_candidate, budget)
    shrinker.run_pass(iter_candidates)
    return shrinker.best
