"""The conditions under which a term is well defined. Part of the trusted base.

In the logic every function is total: 1/0, log 0 and the mean of a non-integrable function have arbitrary
values. If the side conditions of a term hold, the term's value does not depend on those arbitrary values.
Terms are read from left to right, so a premise or the condition of an `if_` guards the subterms to its right.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from demur.symbolic.syntax.operators import (
    bounded,
    count_of,
    integrable,
    mean_of,
    member,
    sum_over_of,
    total_of,
)
from demur.symbolic.syntax.quantity import (
    Quantity,
    build_predecessor,
    define,
    define_recursive,
    substitute_arguments,
)
from demur.symbolic.syntax.sorts import BOOL, function_of
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import (
    BINDERS,
    Term,
    all_of,
    forall,
    function,
    get_input_variables,
    implies,
    iter_subterms,
    make_fresh_variable,
    to_term,
    variable,
)
from demur.symbolic.syntax.traversal import fold_graph

type Conditions = tuple[Term, ...]

_TRUE = to_term(True)
_MAX_CONJUNCTS = 16
_RANGED_OPERATORS = (total_of, count_of, sum_over_of)

_predicates: dict[Quantity, Quantity | None] = {}
"""For each quantity seen so far, the result of `get_definedness_predicate`."""
_domain_conditions: dict[Quantity, Conditions] = {}
"""For each quantity seen so far, the side conditions of its `domain`, followed by the domain itself."""
DEFINEDNESS_PREDICATES: dict[Quantity, Quantity] = {}
"""The quantity of each predicate in `_predicates`, for the tactics that prove side conditions."""


def compute_side_conditions(root: Term) -> Conditions:
    """Return formulas that together make `root` well defined.

    The formulas require non-zero denominators, each quantity's `domain`, and a bounded or integrable function
    in each mean, in `root` and in every definition that it uses. Their size is linear in the distinct
    subterms.
    """
    for quantity in list_quantities(root):
        get_definedness_predicate(quantity)
    return _compute_conditions(root)


def get_definedness_predicate(quantity: Quantity) -> Quantity | None:
    """Return the predicate that the defining term of `quantity` is well defined.

    Return None if `quantity` has no side condition. The predicate takes the parameters of `quantity`. If
    `quantity` is not recursive and its result is a function, the predicate also takes the inputs of that
    function.
    """
    return fold_graph(
        quantity,
        lambda dependency: list_quantities(
            *(part for part in (dependency.body, dependency.domain) if part is not None)
        ),
        lambda dependency, _: _register_quantity(dependency),
        _predicates,
    )


def list_quantities(*roots: Term) -> list[Quantity]:
    """Return the quantities that `roots` call directly."""
    return [*dict.fromkeys(part.value for part in iter_subterms(*roots) if part.op == "call")]


def _has_pointwise_predicate(quantity: Quantity) -> bool:
    return quantity.sort.has_constructor("Function") and quantity.recursion is None


def _make_inputs(mapping: Term, avoiding: Sequence[Term]) -> list[Term]:
    inputs: list[Term] = []
    for v in get_input_variables(mapping):
        inputs.append(make_fresh_variable(v.value, v.sort, [*avoiding, *inputs]))
    return inputs


def _register_quantity(quantity: Quantity) -> Quantity | None:
    """Cache the domain conditions of `quantity`, and return its definedness predicate or None.

    The quantities that `quantity` calls must already be registered.
    """
    domain = quantity.domain
    _domain_conditions[quantity] = () if domain is None else (*_compute_conditions(domain), domain)
    if (predicate := _define_predicate(quantity)) is not None:
        DEFINEDNESS_PREDICATES[predicate] = quantity
    return predicate


def _define_predicate(quantity: Quantity) -> Quantity | None:
    body, parameters, recursion = quantity.body, quantity.parameters, quantity.recursion
    if body is None:
        return None
    name = f"{quantity.name} is defined"
    if recursion is None:
        inputs = _make_inputs(body, parameters) if _has_pointwise_predicate(quantity) else []
        conditions = _compute_conditions(body(*inputs) if inputs else body)
        return define(name, [*parameters, *inputs], all_of(*conditions)) if conditions else None
    if not _compute_conditions(body):
        return None
    on, varying, previous = recursion.on, recursion.varying, recursion.previous
    _, base, step = body.arguments
    hypothesis = variable(
        "previous is defined", function_of(*(v.sort for v in varying), BOOL) if varying else BOOL
    )
    step_condition = all_of(*_compute_conditions(step, previous, hypothesis))
    recursive_call = quantity(*(build_predecessor(v) if v is on else v for v in parameters))
    previous_value = function(*varying, recursive_call) if varying else recursive_call
    return define_recursive(
        name,
        parameters,
        on=on,
        varying=varying,
        base=all_of(*_compute_conditions(base)),
        step=lambda earlier: substitute_variables(
            step_condition, {previous: previous_value, hypothesis: earlier}
        ),
    )


def _merge_conditions(groups: Iterable[Iterable[Term]]) -> Conditions:
    merged = tuple(dict.fromkeys(chain.from_iterable(groups)))
    # The double negation stops `all_of` from copying a long conjunction into each enclosing term.
    return merged if len(merged) <= _MAX_CONJUNCTS else (~~all_of(*merged),)


def _guard_conditions(guards: Sequence[Term], conditions: Conditions) -> Conditions:
    return (implies(all_of(*guards), all_of(*conditions)),) if guards and conditions else conditions


def _quantify_conditions(bound: Sequence[Term], conditions: Conditions) -> Conditions:
    return (forall(*bound, all_of(*conditions)),) if conditions else ()


def _sequence_conditions(guards: Sequence[Term], groups: Sequence[Conditions]) -> Conditions:
    """Return the conditions in each `groups[i]`, with `guards[:i]` as their premises."""
    later: Conditions = ()
    end = 0
    for index in reversed(range(len(groups))):
        if groups[index] or index == 0:
            later = _merge_conditions([groups[index], _guard_conditions(guards[index:end], later)])
            end = index
    return later


def _get_index_variable(use: Term) -> Term:
    return _make_inputs(use.arguments[-1], use.arguments)[0]


def _compute_call_conditions(use: Term, inputs: Sequence[Term] = ()) -> Conditions:
    """Return the side conditions of the call `use`: its quantity's domain and definedness predicate.

    A call of `mean_of` also requires an integrable or bounded function. If the quantity's result is a
    function, the predicate must hold at `inputs` or, if `inputs` is empty, at all inputs.
    """
    quantity: Quantity = use.value
    conditions = [substitute_arguments(use, condition) for condition in _domain_conditions[quantity]]
    if quantity is mean_of:
        conditions.append(integrable(*use.arguments) | bounded(use.arguments[1]))
    if (predicate := _predicates[quantity]) is not None:
        if _has_pointwise_predicate(quantity) and not inputs:
            bound = _make_inputs(use, [use])
            conditions.append(forall(*bound, predicate(*use.arguments, *bound)))
        else:
            conditions.append(predicate(*use.arguments, *inputs))
    return tuple(conditions)


def _compute_conditions(root: Term, previous: Term | None = None, hypothesis: Term = _TRUE) -> Conditions:
    """Return the side conditions of `root`, all of whose quantities are registered.

    In the step of a recursion, `hypothesis` is the condition under which `previous` is well defined.
    """
    has_varying = hypothesis.sort.has_constructor("Function")

    def is_pointwise_application(subterm: Term) -> bool:
        """Return whether `subterm` applies a function that must be well defined only at the given inputs."""
        if subterm.op != "apply":
            return False
        head = subterm.arguments[0]
        return has_varying if head is previous else head.op == "call" and _has_pointwise_predicate(head.value)

    def get_children(subterm: Term) -> Sequence[Term]:
        if is_pointwise_application(subterm):
            return (*subterm.arguments[0].arguments, *subterm.arguments[1:])
        if subterm.op == "call" and subterm.value in _RANGED_OPERATORS:
            return (*subterm.arguments[:-1], subterm.arguments[-1](_get_index_variable(subterm)))
        return (subterm.body,) if subterm.op in BINDERS else subterm.arguments

    def combine_conditions(subterm: Term, groups: list[Conditions]) -> Conditions:
        arguments = subterm.arguments
        if subterm is previous:
            inputs = get_input_variables(hypothesis) if has_varying else ()
            return (forall(*inputs, hypothesis(*inputs)) if inputs else hypothesis,)
        if subterm.op in BINDERS:
            return _quantify_conditions(subterm.bound, groups[0])
        match subterm.op:
            case "and" | "=>":
                return _sequence_conditions(arguments, groups)
            case "or":
                return _sequence_conditions([~argument for argument in arguments], groups)
            case "if":
                groups[1] = _guard_conditions([arguments[0]], groups[1])
                groups[2] = _guard_conditions([~arguments[0]], groups[2])
            case "/" if not (arguments[1].op == "literal" and arguments[1].value):
                groups.append((arguments[1] != 0,))
            case "apply" if is_pointwise_application(subterm):
                head, *operands = arguments
                groups.append(
                    (hypothesis(*operands),) if head is previous else _compute_call_conditions(head, operands)
                )
            case "call" if subterm.value in _RANGED_OPERATORS:
                index = _get_index_variable(subterm)
                if subterm.value is total_of:
                    in_range = (arguments[0] <= index) & (index <= arguments[1])
                else:
                    in_range = member(index, arguments[0])
                groups[-1] = _quantify_conditions([index], _guard_conditions([in_range], groups[-1]))
            case "call":
                groups.append(_compute_call_conditions(subterm))
        return _merge_conditions(groups)

    return fold_graph(root, get_children, combine_conditions)
