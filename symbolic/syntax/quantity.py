"""Named quantities. Definitions are conservative, so they cannot make a false statement provable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from demur.symbolic.syntax.sorts import (
    BOOL,
    INT,
    Sort,
    TermError,
    function_of,
    get_generic_sorts,
    specialize_sort,
)
from demur.symbolic.syntax.substitution import build_with_placeholder, coerce_values, substitute_variables
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    build_call,
    function,
    if_,
    iter_subterms,
    make_fresh_variable,
    to_term,
)


@dataclass(frozen=True, eq=False)
class Recursion:
    """A recursion on the parameter `on`.

    The variable `previous` denotes the quantity's value at the predecessor of `on`, as a function of the
    parameters in `varying`.
    """

    on: Term
    varying: tuple[Term, ...]
    previous: Term


@dataclass(frozen=True, eq=False, repr=False)
class Quantity:
    """A named function. Proofs unfold its `body` and searches call its `python`. Either may be None.

    `text` and `latex` are format strings over the parameters' names. A function parameter `f` also provides
    `{f.var}` and `{f.body}`. `domain` is a condition that statements must satisfy wherever they use the
    quantity.
    """

    name: str
    parameters: tuple[Term, ...]
    sort: Sort
    body: Term | None = None
    recursion: Recursion | None = None
    python: Callable[..., Any] | None = None
    text: str | None = None
    latex: str | None = None
    domain: Term | None = None

    def __post_init__(self) -> None:
        parameters = set(self.parameters)
        names = {v.value for v in parameters if isinstance(v, Term) and v.op == "variable"}
        if len(names) < len(self.parameters):
            raise TermError(f"the parameters of {self.name} must be variables with distinct names.")
        if not (self.domain is None or (isinstance(self.domain, Term) and self.domain.sort == BOOL)):
            raise TermError(f"the domain of {self.name} must be a condition on its parameters.")
        parts = [part for part in (self.body, self.domain) if part is not None]
        allowed = parameters | ({self.recursion.previous} if self.recursion else set())
        if undeclared := sorted({f"{v.value}: {v.sort}" for part in parts for v in part.free - allowed}):
            raise TermError(f"{self.name} uses {', '.join(undeclared)}. Add each to its parameters.")
        parameter_sorts = frozenset().union(*(get_generic_sorts(v.sort) for v in parameters))
        if any(not get_generic_sorts(subterm.sort) <= parameter_sorts for subterm in iter_subterms(*parts)):
            raise TermError(f"{self.name} uses a generic sort that none of its parameters has.")

    def __repr__(self) -> str:
        return self.name

    def __call__(self, *operands: Operand) -> Term:
        if len(operands) != len(self.parameters):
            names = ", ".join(v.value for v in self.parameters)
            raise TermError(f"{self.name} takes ({names}), but got {len(operands)} arguments.")
        try:
            values, binding = coerce_values(dict(zip(self.parameters, operands, strict=True)))
        except TermError as error:
            raise TermError(f"in {self.name}: {error}") from None
        return build_call(self, list(values.values()), specialize_sort(self.sort, binding))


def define(name: str, parameters: Sequence[Term], body: Operand, **options: Any) -> Quantity:
    """Return the quantity `name`(`parameters`) = `body`.

    `options` are `python`, `text`, `latex` and `domain`, as in `Quantity`.
    """
    return Quantity(name, tuple(parameters), to_term(body).sort, to_term(body), None, **options)


def define_recursive(
    name: str,
    parameters: Sequence[Term],
    *,
    on: Term,
    base: Operand,
    step: Callable[[Term], Operand],
    varying: Sequence[Term] = (),
    **options: Any,
) -> Quantity:
    """Return the quantity `name`(`parameters`), defined by recursion on the integer or list parameter `on`.

    The value is `base` if `on` ≤ 0 or `on` is the empty list, and otherwise `step(previous)`. `previous` is
    the value at `on` − 1 or at `on.init`, as a function of the parameters in `varying` if there are any. The
    quantity has the sort of `base`, so write Fraction(0) for a real-valued quantity. Raise `TermError` unless
    `on` and `varying` are distinct members of `parameters`.
    """
    if on in set(varying) or not {on, *varying} <= set(parameters):
        raise TermError(f"in {name}, `on` and `varying` must be different parameters.")
    sort = to_term(base).sort
    previous_sort = function_of(*(v.sort for v in varying), sort) if varying else sort
    explicit = define(name, parameters, base, **options)  # Rejects a `base` that uses `previous`.
    placeholder, step_term = build_with_placeholder(
        lambda value: to_term(step(value), sort), "previous", previous_sort
    )
    previous = make_fresh_variable("previous", previous_sort, [*parameters, step_term])
    body = if_(build_base_condition(on), base, substitute_variables(step_term, {placeholder: previous}))
    return replace(explicit, body=body, recursion=Recursion(on, tuple(varying), previous))


def define_python_quantity(
    name: str, parameters: Sequence[Term], sort: Sort, python: Callable[..., Any], **options: Any
) -> Quantity:
    """Return the quantity `name`(`parameters`) of `sort`, which only the function `python` defines.

    Searches call `python`, and proofs leave the quantity uninterpreted. `options` are passed to `Quantity`.
    """
    return Quantity(name, tuple(parameters), sort, python=python, **options)


def build_base_condition(on: Term) -> Term:
    return on <= 0 if on.sort == INT else on.is_empty


def build_predecessor(on: Term) -> Term:
    return on - 1 if on.sort == INT else on.init


def substitute_arguments(use: Term, part: Term) -> Term:
    """Return `part`, a term over the parameters of the quantity in `use`, at the arguments of `use`."""
    return substitute_variables(
        part, *coerce_values(dict(zip(use.value.parameters, use.arguments, strict=True)))
    )


def unfold_call(use: Term) -> Term:
    """Return the defining term of the quantity in the call `use`, at the arguments of `use`.

    Raise `TermError` if the quantity has no defining term.
    """
    quantity: Quantity = use.value
    if quantity.body is None:
        raise TermError(f"{quantity.name} has no defining term to unfold.")
    body = quantity.body
    if recursion := quantity.recursion:
        recursive_call = quantity(
            *(build_predecessor(v) if v is recursion.on else v for v in quantity.parameters)
        )
        previous = function(*recursion.varying, recursive_call) if recursion.varying else recursive_call
        body = substitute_variables(body, {recursion.previous: previous})
    return substitute_arguments(use, body)
