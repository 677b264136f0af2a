"""Evaluates ∀, ∃ and choose over a finite superset of the relevant values. Part of the trusted base."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from demur.symbolic.evaluation.data import Table, is_class, is_comparable_sort, wrap_option
from demur.symbolic.evaluation.model import Code, Model, Scope
from demur.symbolic.reals import UndecidedError, check_step_count
from demur.symbolic.syntax.operators import member
from demur.symbolic.syntax.sorts import BOOL, INT, Sort
from demur.symbolic.syntax.terms import Term, strip_cast

MAX_CASES = 1 << 16
"""The maximum number of values that an unguarded quantifier enumerates."""


def compile_quantifier(term: Term, compile_term: Callable[[Term], Code]) -> Code:
    """Return the closure that evaluates `term`, whose operator is "forall", "exists" or "choose"."""
    body = compile_term(term.body)
    guard = term.body if term.op != "forall" else term.body.arguments[0] if term.body.op == "=>" else None
    guards = () if guard is None else guard.arguments if guard.op == "and" else (guard,)
    ranges = [
        _compile_range(v, guards, frozenset(term.bound[i:]), compile_term) for i, v in enumerate(term.bound)
    ]

    def iter_scopes(scope: Scope, depth: int = 0) -> Iterator[Scope]:
        if depth == len(ranges):
            scope[Model].count_step()
            yield scope
            return
        for value in ranges[depth](scope):
            yield from iter_scopes(scope | {term.bound[depth]: value}, depth + 1)

    def find_unique_value(scope: Scope) -> Any:
        solutions = [inner[term.bound[0]] for inner in iter_scopes(scope) if body(inner)]
        if not solutions or any(other != solutions[0] for other in solutions[1:]):
            raise UndecidedError("a choice that its condition does not determine")
        return solutions[0]

    if term.op == "choose":
        return find_unique_value
    combine = all if term.op == "forall" else any
    return lambda scope: combine(map(body, iter_scopes(scope)))


def _compile_range(
    v: Term, guards: Sequence[Term], unassigned: frozenset[Term], compile_term: Callable[[Term], Code]
) -> Code:
    """Return a closure that lists a finite superset of the values of `v` that satisfy `guards`.

    A guard that compares `v` with a term in the variables `unassigned` is ignored.
    """
    limits: dict[bool, Code] = {}
    for guard in guards:
        if len(guard.arguments) != 2:
            continue
        left, right = map(strip_cast, guard.arguments)
        other = right if left is v else left if right is v else v
        if other.free & unassigned:
            continue
        if guard.op == "call" and guard.value is member and guard.arguments[0] is v:
            return compile_term(other)
        if guard.op == "=" and other.sort == v.sort:
            return _compile_singleton(compile_term(other))
        if guard.op == "apply" and right is v and is_class(left.sort):
            return _compile_members(compile_term(other), v.sort)
        if guard.op in ("<", "<=", ">", ">=") and v.sort == INT:
            limits.setdefault(guard.op.startswith("<") == (left is v), compile_term(other))

    def iter_integers(scope: Scope) -> Iterator[int]:
        low = math.floor(limits[False](scope))
        for value in range(low, math.ceil(limits[True](scope)) + 1):
            yield low + check_step_count(value - low)

    return iter_integers if len(limits) == 2 else lambda scope: _list_values(v.sort, scope[Model])


def _compile_singleton(value: Code) -> Code:
    return lambda scope: (value(scope),)


def _compile_members(concepts: Code, sort: Sort) -> Code:
    def list_members(scope: Scope) -> Iterable[Any]:
        model: Model = scope[Model]
        members = model.list_concepts(concepts(scope))
        return _list_values(sort, model) if members is None else members

    return list_members


def _list_values(sort: Sort, model: Model) -> Sequence[Any]:
    """Return every value of `sort`, with the domain of `model` for generic sorts.

    Raise `UndecidedError` if `sort` cannot be enumerated, or is a pair or function sort with more than
    `MAX_CASES` values.
    """
    if sort == BOOL:
        return (0, 1)
    if sort.generic:
        return model.list_domain(sort)
    if sort.has_constructor("Option"):
        return [None, *map(wrap_option, _list_values(sort.arguments[0], model))]
    if sort.has_constructor("Pair"):
        firsts, seconds = (_list_values(part, model) for part in sort.arguments)
        if len(firsts) * len(seconds) <= MAX_CASES:
            return list(product(firsts, seconds))
    if (
        sort.has_constructor("Function")
        and len(sort.arguments) == 2
        and is_comparable_sort(sort.arguments[0])
    ):
        inputs, outputs = (_list_values(part, model) for part in sort.arguments)
        if len(outputs) ** min(len(inputs), MAX_CASES.bit_length()) <= MAX_CASES:
            rows = product(outputs, repeat=len(inputs))
            return [Table(tuple(zip(inputs, row, strict=True)), outputs[0]) for row in rows]
    raise UndecidedError(f"a quantifier over all of {sort}")
