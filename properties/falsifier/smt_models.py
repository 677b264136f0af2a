"""Candidate values from a Z3 model, for statements about numbers and points. The evaluator checks them."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import z3

from demur.properties.falsifier.variable_order import Plan, Values
from demur.symbolic.smt import translation, z3_backend
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, Sort
from demur.symbolic.syntax.terms import Term, iter_subterms
from demur.symbolic.tactics import list_defined_quantities

_OPTIONS = ("rlimit=100000", "pp.single_line=true")


def _is_flat_sort(sort: Sort) -> bool:
    return sort in (BOOL, INT, REAL) or (
        sort.has_constructor("Pair") and all(map(_is_flat_sort, sort.arguments))
    )


def _list_leaves(term: Term) -> list[Term]:
    return (
        [*_list_leaves(term.first), *_list_leaves(term.second)]
        if term.sort.has_constructor("Pair")
        else [term]
    )


def _assemble_value(sort: Sort, leaves: Iterator[Any]) -> Any:
    return (
        tuple(_assemble_value(part, leaves) for part in sort.arguments)
        if sort.has_constructor("Pair")
        else next(leaves)
    )


def _parse_number(text: str, sort: Sort) -> int | Fraction:
    """Parse `text`, a Z3 value of `sort`. Approximate an algebraic number by a fraction."""
    [equation] = z3.parse_smt2_string(f"(declare-const v {sort.name})(assert (= v {text}))", ctx=z3.Context())
    value = z3.simplify(equation.arg(1))
    if sort == BOOL:
        return int(z3.is_true(value))
    value = value.approx(20) if z3.is_algebraic_value(value) else value
    number = Fraction(*(int(Decimal(term)) for term in value.as_string().split("/")))
    return int(number) if sort == INT else number


def find_smt_model(plan: Plan, formula: Term) -> Values | None:
    variables = plan.statement.variables
    if not variables or not all(_is_flat_sort(v.sort) for v in variables):
        return None
    formulas = translation.expand_definitions(
        [formula], [q for q in list_defined_quantities(formula) if not q.recursion]
    )
    if any(
        part.sort.has_constructor("Function") or part.op in ("forall", "exists")
        for part in iter_subterms(*formulas)
    ):
        return None
    leaves = [leaf for v in variables for leaf in _list_leaves(v)]
    texts = z3_backend.run_query(translation.build_script(formulas, leaves), _OPTIONS).values
    if len(texts) != len(leaves):
        return None
    numbers = (_parse_number(text, leaf.sort) for text, leaf in zip(texts, leaves, strict=True))
    return {v: _assemble_value(v.sort, numbers) for v in variables}
