"""Compiles a term to a Python closure that computes its exact value. Part of the trusted base.

A value that cannot be computed raises `UndecidedError`. Compilation and evaluation are linear in the number
of distinct subterms, and only nested binders and definitions increase the depth of the Python stack.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from flint import ctx

from demur.symbolic import reals
from demur.symbolic.evaluation.data import Table, is_class, is_comparable_sort, unwrap_option, wrap_option
from demur.symbolic.evaluation.definitions import compile_call
from demur.symbolic.evaluation.model import Code, Model, Scope
from demur.symbolic.evaluation.quantifiers import compile_quantifier
from demur.symbolic.reals import PrecisionError, UndecidedError
from demur.symbolic.syntax.terms import BINDERS, Term
from demur.symbolic.syntax.traversal import fold_graph, list_post_order

PRECISIONS = (128, 1024, 8192)
_MAX_UNMEMOIZED_SIZE = 32
_MAX_RECURSIVE_HEIGHT = 64


def evaluate_term(term: Term, values: Mapping[Term, Any], get_model: Callable[[int], Model]) -> Any:
    """Return the value of `term`, at the lowest of `PRECISIONS` that decides its comparisons.

    `values` maps each free variable to its value. `get_model` returns the model for a precision in bits.
    Raise `UndecidedError` if the value cannot be computed, even at the highest precision.
    """
    for bits in PRECISIONS:
        model = get_model(bits)
        model.step_count = 0
        try:
            with ctx.workprec(bits):
                return compile_term(term)({**values, Model: model})
        except PrecisionError:
            if bits == PRECISIONS[-1]:
                raise
        except RecursionError:
            raise UndecidedError("binders, definitions or a recursion nested too deeply to compute") from None


def evaluate_closed_term(term: Term) -> Any:
    """Return the value of `term`, which has no free variable, from definitions alone."""
    return evaluate_term(term, {}, lambda bits: Model())


@dataclass(frozen=True)
class _Compiled:
    code: Code
    size: int
    """The number of nodes that one run of `code` may visit, where a memoized subterm counts as one."""
    height: int


_COMPILED: dict[Term, _Compiled] = {}


@cache
def compile_term(term: Term) -> Code:
    """Return the closure that evaluates `term` in a scope.

    `term` is a whole statement, or the body of a binder or of a definition.
    """
    root = fold_graph(term, _get_operands, _compile_node, _COMPILED)
    if root.height <= _MAX_RECURSIVE_HEIGHT:
        return root.code
    parts = (_COMPILED[part] for part in list_post_order([term], _get_operands))
    checkpoints = [part.code for part in parts if part.size == 1 and part.height > _MAX_RECURSIVE_HEIGHT]

    def evaluate_nodes_bottom_up(scope: Scope) -> Any:
        for checkpoint in checkpoints:
            with suppress(Exception):  # It is memoized, and raised again if the value is needed.
                checkpoint(scope)
        return root.code(scope)

    return evaluate_nodes_bottom_up


def _get_operands(term: Term) -> Sequence[Term]:
    return () if term.op in BINDERS else term.arguments


def _compile_node(term: Term, operands: list[_Compiled]) -> _Compiled:
    code = _compile_operator(term, [operand.code for operand in operands])
    size = 1 + sum(operand.size for operand in operands)
    height = 1 + max((operand.height for operand in operands), default=0)
    if size > _MAX_UNMEMOIZED_SIZE or term.op == "call" or term.op in BINDERS:
        return _Compiled(_memoize_code(term, code), 1, height)
    return _Compiled(code, size, height)


def _memoize_code(term: Term, code: Code) -> Code:
    """Return a wrapper of `code` that caches its last result or exception.

    The cache is valid while the free variables of `term` are bound to identical objects.
    """
    free = tuple(term.free)

    def run_memoized_code(scope: Scope) -> Any:
        memo, inputs = scope[Model].memo, [scope[v] for v in free]
        entry = memo.get(term)
        if entry is None or not all(map(operator.is_, entry[0], inputs)):
            try:
                entry = inputs, code(scope), None
            except Exception as error:
                entry = inputs, None, error
            memo[term] = entry
        if entry[2] is not None:
            raise entry[2]
        return entry[1]

    return run_memoized_code


def _require_entries(entries: tuple[Any, ...]) -> tuple[Any, ...]:
    if not entries:
        raise UndecidedError("a part of an empty list or option")
    return entries


def _apply_to_functions(mapping: Any, *arguments: Any) -> Any:
    if isinstance(mapping, Table) and mapping.entries:  # Equal functions could be different keys.
        raise UndecidedError("a table whose inputs are functions or distributions")
    return mapping(*arguments)


def _reject_equation(scope: Scope) -> Any:
    raise UndecidedError("an equation between functions or distributions")


_STRICT_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": reals.multiply_reals,
    "/": reals.divide_reals,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "not": operator.not_,
    "negative": operator.neg,
    "abs": abs,
    "max": reals.compute_maximum,
    "min": reals.compute_minimum,
    "floor": math.floor,
    "ceil": math.ceil,
    "indicator": int,
    "real": lambda value: value,
    "pair": lambda first, second: (first, second),
    "first": operator.itemgetter(0),
    "second": operator.itemgetter(1),
    "empty": tuple,
    "append": lambda entries, last: (*entries, last),
    "init": lambda entries: _require_entries(entries)[:-1],
    "last": lambda entries: _require_entries(entries)[-1],
    "nothing": lambda: None,
    "some": wrap_option,
    "content": unwrap_option,
    "apply": operator.call,
}


def _compile_lambda(term: Term) -> Code:
    body = compile_term(term.body)

    def run_body(scope: Scope, *values: Any) -> Any:
        scope[Model].count_step()
        return body(scope | dict(zip(term.bound, values, strict=True)))

    return lambda scope: partial(run_body, scope)


def _compile_membership(term: Term, concepts: Code, concept: Code) -> Code:
    def run_membership(scope: Scope) -> Any:
        value = concepts(scope)
        if isinstance(value, Table):
            return _apply_to_functions(value, concept(scope))
        return scope[Model].contains_concept(value, concept(scope), term.arguments[1].sort)

    return run_membership


def _compile_operator(term: Term, parts: Sequence[Code]) -> Code:
    value = term.value
    match term.op:
        case "variable":
            return operator.itemgetter(term)
        case "literal":
            return lambda scope: value
        case "forall" | "exists" | "choose":
            return compile_quantifier(term, compile_term)
        case "lambda":
            return _compile_lambda(term)
        case "call":
            return compile_call(term, parts, compile_term)
        case "and":
            return lambda scope: all(part(scope) for part in parts)
        case "or":
            return lambda scope: any(part(scope) for part in parts)
        case "=>":
            return lambda scope: not parts[0](scope) or parts[1](scope)
        case "if":
            return lambda scope: parts[1](scope) if parts[0](scope) else parts[2](scope)
        case "^":
            return lambda scope: reals.compute_power(parts[0](scope), value)
        case "=" if term.arguments[0] is term.arguments[1]:
            return lambda scope: (parts[0](scope), True)[1]  # The term must still have a value.
        case "=" if not is_comparable_sort(term.arguments[0].sort):
            return _reject_equation
        case "apply" if is_class(term.arguments[0].sort):
            return _compile_membership(term, *parts)
        case "apply" if not all(is_comparable_sort(argument.sort) for argument in term.arguments[1:]):
            return lambda scope: _apply_to_functions(*[part(scope) for part in parts])
    apply = _STRICT_OPERATORS[term.op]
    if len(parts) == 2:
        left, right = parts
        return lambda scope: apply(left(scope), right(scope))
    return lambda scope: apply(*[part(scope) for part in parts])
