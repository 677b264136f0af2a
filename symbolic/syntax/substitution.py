"""Capture-avoiding substitution of variables and generic sorts in a term."""

from collections.abc import Callable, Mapping, Sequence

from demur.symbolic.syntax.sorts import REAL, Binding, Sort, TermError, match_sort, specialize_sort
from demur.symbolic.syntax.terms import (
    BINDERS,
    Operand,
    Term,
    all_of,
    any_of,
    function,
    intern_term,
    make_fresh_variable,
    to_term,
    variable,
)
from demur.symbolic.syntax.traversal import Visit, run_recursion

_SIMPLIFYING: dict[str, Callable[..., Term]] = {
    "apply": Term.__call__,
    "lambda": function,
    "and": all_of,
    "or": any_of,
    "real": lambda value: to_term(value, REAL),
    **{op: getattr(Term, op).fget for op in ("first", "second", "init", "last", "content")},
}


def rebuild_term(original: Term, arguments: Sequence[Term], binding: Binding) -> Term:
    """Return `original` with its arguments replaced by `arguments` and its sort specialized by `binding`.

    The sorts of `arguments` must be the sorts of `original.arguments`, specialized by `binding`.
    """
    if original.op in _SIMPLIFYING:
        return _SIMPLIFYING[original.op](*arguments)
    return intern_term(original.op, arguments, specialize_sort(original.sort, binding), original.value)


type Replacements = frozenset[tuple[Term, Term]]
type _Occurrence = tuple[Term, Replacements]
"""A subterm, and the replacements that apply to it under the binders around it."""


def substitute_variables(root: Term, values: Mapping[Term, Term], binding: Binding | None = None) -> Term:
    """Return `root` with the variables in `values` and the generic sorts in `binding` replaced.

    The replacements are simultaneous, and bound variables are renamed to avoid capture.
    """
    sorts = {old: new for old, new in (binding or {}).items() if old != new}
    mappings: dict[Replacements, dict[Term, Term]] = {}

    def visit_occurrence(occurrence: _Occurrence) -> Visit[_Occurrence, Term]:
        subterm, replacements = occurrence
        if (mapping := mappings.get(replacements)) is None:
            mapping = mappings[replacements] = dict(replacements)
        if not sorts and mapping.keys().isdisjoint(subterm.free):
            return subterm
        if subterm in mapping:
            return mapping[subterm]
        if subterm.op not in BINDERS:
            return rebuild_term(
                subterm, (yield [(argument, replacements) for argument in subterm.arguments]), sorts
            )
        inner = {v: mapping[v] if v in mapping else rebuild_term(v, (), sorts) for v in subterm.free}
        for v in subterm.bound:
            inner[v] = make_fresh_variable(v.value, specialize_sort(v.sort, sorts), list(inner.values()))
        [body] = yield [(subterm.body, frozenset((old, new) for old, new in inner.items() if old is not new))]
        return rebuild_term(subterm, [*(inner[v] for v in subterm.bound), body], sorts)

    return run_recursion((root, frozenset(values.items())), visit_occurrence, {})


class _UniqueName(str):
    """A variable name that prints as its text, and equals no other name."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


def build_with_placeholder(build: Callable[[Term], Operand], name: str, sort: Sort) -> tuple[Term, Term]:
    """Return a new variable of `sort` that prints as `name`, and the term that `build` makes from it.

    No other call returns that variable, so no binder or nested definition in `build` can capture it.
    """
    placeholder = variable(_UniqueName(name), sort)
    return placeholder, to_term(build(placeholder))


def apply_term_builder(build: Callable[[Term], Operand], argument: Term) -> Term:
    """Return `build(argument)`, with each binder renamed that would capture a variable of `argument`."""
    name = argument.value if argument.op == "variable" else "argument"
    placeholder, body = build_with_placeholder(build, name, argument.sort)
    return substitute_variables(body, {placeholder: argument})


def coerce_values(values: Mapping[Term, Operand]) -> tuple[dict[Term, Term], Binding]:
    """Return `values` coerced to their variables' sorts, and the inferred binding of generic sorts."""
    binding: Binding = {}
    # Match terms before Python constants, so that a literal 0 is coerced to the sort inferred from them.
    for v, value in sorted(values.items(), key=lambda item: not isinstance(item[1], Term)):
        match_sort(v.sort, to_term(value).sort, binding)
    return {v: to_term(value, specialize_sort(v.sort, binding)) for v, value in values.items()}, binding


def instantiate_term(root: Term, values: Mapping[Term, Operand]) -> Term:
    if any(v.op != "variable" for v in values):
        raise TermError("only variables can be replaced.")
    return substitute_variables(root, *coerce_values(values))
