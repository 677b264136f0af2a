"""Untrusted tactics that prove a function bounded, so that its mean exists. The kernel checks their steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from itertools import count

from demur.symbolic.kernel import Step, choice, definition, prove
from demur.symbolic.syntax.operators import bounded, exp, log, mean_of, sqrt
from demur.symbolic.syntax.quantity import (
    Quantity,
    build_base_condition,
    build_predecessor,
    define,
    define_recursive,
    unfold_call,
)
from demur.symbolic.syntax.sorts import REAL, Sort, get_generic_sorts, pair_of
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import (
    Term,
    all_of,
    choose,
    function,
    get_input_variables,
    if_,
    implies,
    iter_subterms,
    maximum,
    strip_cast,
    to_term,
    variable,
    variables,
)
from demur.symbolic.syntax.traversal import fold_graph
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories import analysis
from demur.symbolic.theories.expectation import (
    B,
    D,
    bounded_by,
    g,
    mean_between,
    z,
)

x, y, C = variables("x y C", REAL)
_ZERO, _ONE = to_term(Fraction(0)), to_term(Fraction(1))

_outlier = define("outlier", [g, B], choose(z, ~(abs(g(z)) <= B)))
"""A point where |`g`| exceeds `B`, if one exists."""
_has_no_outlier = abs(g(_outlier(g, B))) <= B
_bounded_everywhere = prove(
    "a bound at the outlier holds at every point",
    implies(_has_no_outlier, abs(g(z)) <= B),
    [choice(z, ~(abs(g(z)) <= B))],
    unfold=[_outlier],
)
_function_bound = prove(
    "a function without an outlier is bounded",
    implies(_has_no_outlier, bounded(g)),
    [_bounded_everywhere.for_all("z"), bounded_by],
)
_mean_bound = prove(
    "a bound on a function bounds its mean",
    implies(_has_no_outlier, abs(mean_of(D, g)) <= B),
    [
        mean_between(
            "the mean lies within the bound", z, D, g(z), -B, B, [_has_no_outlier], [_bounded_everywhere]
        )
    ],
)
product_bound = prove("a bound on a product", implies((abs(x) <= B) & (abs(y) <= C), abs(x * y) <= B * C))
_quotient_bound = prove(
    "a bound on a quotient", implies((abs(x) <= B) & (abs(y) >= C) & (C > 0), abs(x / y) <= B / C)
)
_root_bound = prove("a bound on a root", implies((x >= 0) & (x <= B), abs(sqrt(x)) <= 1 + B), [analysis.root])
_exp_bound = prove(
    "a bound on an exponential",
    implies(x <= B, abs(exp(x)) <= exp(B)),
    [analysis.exp_log, analysis.exp_order.of(y=B)],
)
_log_bound = prove(
    "a bound on a log",
    implies((x >= 1) & (x <= B), abs(log(x)) <= B),
    [analysis.log_sign, analysis.log_tangent],
)

DEFINEDNESS_LEMMAS: dict[Quantity, Callable[[Quantity], Step]] = {}
"""For a quantity that the tactics cannot handle, a function that proves its definedness predicate.

The lemma is an implication over the quantity's parameters. The tactics prove each premise `bounded(f)` of it.
"""

_serial_numbers = count()


def make_unique_variable(sort: Sort) -> Term:
    """Return a variable of `sort` whose name no other variable has."""
    return variable(f"v#{next(_serial_numbers)}", sort)


def generalize_recursion(use: Term) -> tuple[Term, Term, list[Term]]:
    """Return (call, on, varying): `use` with unique variables as its recursion and varying arguments.

    `on` is the new recursion variable, and `varying` lists the new varying variables.
    """
    quantity: Quantity = use.value
    assert quantity.recursion is not None
    arguments = dict(zip(quantity.parameters, use.arguments, strict=True))
    replaced = [quantity.recursion.on, *quantity.recursion.varying]
    arguments |= {v: make_unique_variable(arguments[v].sort) for v in replaced}
    on, *varying = (arguments[v] for v in replaced)
    return quantity(*arguments.values()), on, varying


def get_recursion_argument(use: Term) -> Term:
    """Return the argument on which the quantity in `use` recurses."""
    return next(
        argument
        for v, argument in zip(use.value.parameters, use.arguments, strict=True)
        if v is use.value.recursion.on
    )


def instantiate_free_variables(fact: Step, values: Mapping[Term, Term]) -> Step:
    """Return `fact` with each variable in `values` that is free in `fact` replaced by its value."""
    used = {v.value: value for v, value in values.items() if v in fact.formula.free}
    return fact.of(**used) if used else fact


def uncurry_function(mapping: Term) -> Term:
    """Return `mapping` as a real-valued function of one input: the left-nested pair of its inputs."""
    sorts = mapping.sort.arguments[:-1]
    packed = remainder = variable("#inputs", reduce(pair_of, sorts))
    inputs: list[Term] = []
    for _ in sorts[1:]:
        inputs.insert(0, remainder.second)
        remainder = remainder.first
    return function(packed, to_term(mapping(remainder, *inputs), REAL))


@dataclass
class BoundFinder:
    """Derives an upper bound on the absolute value of a term from its structure.

    `get_default_bound` returns the candidate bound for an opaque term, which the solver must then confirm
    from `hypotheses` and `facts`. `is_valid` returns whether the solver accepts an induction.
    """

    hypotheses: Sequence[Term]
    facts: Sequence[Step]
    get_default_bound: Callable[[], Term]
    is_valid: Callable[[Step], bool]
    _default_count: int = 0
    _previous_bounds: dict[tuple[Quantity, Term], Term] = field(default_factory=dict)
    """The bound on each recursive call of the inductions in progress, by its quantity and `on` argument."""

    def prove_boundedness(self, mapping: Term) -> list[Step]:
        """Return facts that imply `bounded(mapping)`, if the default bound holds for its opaque subterms."""
        bound, facts = self._bound_function(mapping, frozenset())
        return [*facts, _function_bound.of(g=mapping, B=bound)]

    def _bound_function(self, mapping: Term, varying: frozenset[Term]) -> tuple[Term, list[Step]]:
        """Return a bound on |`mapping`| that is free of `varying`, and the facts that prove the bound.

        The facts are instantiated at `_outlier(mapping, bound)`, a point that violates the bound if any does.
        """
        point = make_unique_variable(get_input_variables(mapping)[0].sort)
        bound, facts = self._bound_term(mapping(point), varying | {point})
        return bound, [instantiate_free_variables(fact, {point: _outlier(mapping, bound)}) for fact in facts]

    def _use_default_bound(self) -> Term:
        self._default_count += 1
        return self.get_default_bound()

    def _bound_term(self, root: Term, varying: frozenset[Term]) -> tuple[Term, list[Step]]:
        """Return a bound on |`root`| that is free of `varying`, and the facts that prove the bound."""
        facts: list[Step] = []

        def get_children(subterm: Term) -> Sequence[Term]:
            if subterm.free.isdisjoint(varying):
                return ()
            match subterm.op:
                case "+" | "-" | "*" | "max" | "min" | "real" | "negative" | "abs" | "floor" | "ceil" | "^":
                    return subterm.arguments
                case "if":
                    return subterm.arguments[1:]
                case "/":
                    return subterm.arguments[:1]
                case "apply" if (head := subterm.arguments[0]).op == "call" and head.value.body is not None:
                    return () if head.value.recursion else (unfold_call(head)(*subterm.arguments[1:]),)
                case "call" if subterm.value in (sqrt, exp, log):
                    return subterm.arguments
                case "call" if subterm.value.body is not None:
                    is_finite = not subterm.value.recursion or get_recursion_argument(subterm).op == "append"
                    return (unfold_call(subterm),) if is_finite else ()
            return ()

        def combine_bounds(subterm: Term, bounds: list[Term]) -> Term:
            if subterm.free.isdisjoint(varying):
                return (
                    to_term(abs(Fraction(subterm.value)))
                    if subterm.op == "literal"
                    else abs(to_term(subterm, REAL))
                )
            if subterm.op == "call":
                return self._bound_call(subterm, bounds, varying, facts)
            return self._bound_operation(subterm, bounds, varying, facts)

        return fold_graph(root, get_children, combine_bounds), facts

    def _bound_operation(
        self, subterm: Term, bounds: list[Term], varying: frozenset[Term], facts: list[Step]
    ) -> Term:
        """Return a bound on |`subterm`| from the `bounds` on its operands.

        The bound does not contain the variables in `varying`. The facts that prove the bound are appended to
        `facts`.
        """
        arguments = subterm.arguments
        match subterm.op:
            case "indicator":
                return _ONE
            case "real" | "negative" | "abs":
                return bounds[0]
            case "floor" | "ceil":
                return bounds[0] + 1
            case "+" | "-":
                return bounds[0] + bounds[1]
            case "if" | "max" | "min":
                return bounds[0] if bounds[0] is bounds[1] else maximum(*bounds)
            case "*":
                if all(strip_cast(argument).op != "literal" for argument in arguments):
                    facts.append(product_bound.of(x=arguments[0], y=arguments[1], B=bounds[0], C=bounds[1]))
                return bounds[0] * bounds[1]
            case "^":
                value, bound = arguments[0], bounds[0]
                for _ in range(subterm.value - 1):
                    facts.append(product_bound.of(x=value, y=arguments[0], B=bound, C=bounds[0]))
                    value, bound = value * arguments[0], bound * bounds[0]
                return bound
            case "/":
                numerator, denominator = arguments
                is_constant = denominator.free.isdisjoint(varying)
                minimum = abs(denominator) if is_constant else 1 / self._use_default_bound()
                facts.append(_quotient_bound.of(x=numerator, y=denominator, B=bounds[0], C=minimum))
                return bounds[0] / minimum
            case "apply" if bounds:
                facts.append(definition(arguments[0]))
                return bounds[0]
        return self._use_default_bound()

    def _bound_call(self, use: Term, bounds: list[Term], varying: frozenset[Term], facts: list[Step]) -> Term:
        """Return a bound on the call |`use`| from the `bounds` on its argument or defining term.

        The bound does not contain the variables in `varying`. The facts that prove the bound are appended to
        `facts`.
        """
        quantity: Quantity = use.value
        if quantity is mean_of:
            distribution, mapping = use.arguments
            bound, inner_facts = self._bound_function(mapping, varying)
            facts += [*inner_facts, _mean_bound.of(D=distribution, g=mapping, B=bound)]
            return bound
        if quantity in (sqrt, exp, log):
            lemma = {sqrt: _root_bound, exp: _exp_bound, log: _log_bound}[quantity]
            facts.append(lemma.of(x=use.arguments[0], B=bounds[0]))
            return exp(bounds[0]) if quantity is exp else 1 + bounds[0]
        if bounds:
            facts.append(definition(use))
            return bounds[0]
        if quantity.recursion:
            argument = get_recursion_argument(use)
            if (previous_bound := self._previous_bounds.get((quantity, argument))) is not None:
                return previous_bound
            if argument.free.isdisjoint(varying) and (result := self._bound_recursion(use, varying)):
                facts.append(result[1])
                return result[0]
        return self._use_default_bound()

    def _bound_recursion(self, use: Term, varying: frozenset[Term]) -> tuple[Term, Step] | None:
        """Return a recursively defined bound on |`use`| that is free of `varying`, and its inductive proof.

        Return None if the bound cannot be defined or the solver rejects the induction.
        """
        template, on, inner_varying = generalize_recursion(use)
        placeholder, default_count = make_unique_variable(REAL), self._default_count
        self._previous_bounds[use.value, build_predecessor(on)] = placeholder
        step_bound, facts = self._bound_term(unfold_call(template), varying | frozenset(inner_varying))
        parameters = [
            *dict.fromkeys(
                [on, *(v for v in iter_subterms(step_bound) if v in step_bound.free - {placeholder})]
            )
        ]
        parameter_sorts = frozenset().union(*(get_generic_sorts(v.sort) for v in parameters))
        if any(not get_generic_sorts(part.sort) <= parameter_sorts for part in iter_subterms(step_bound)):
            return None
        bound_quantity = define_recursive(
            f"bound on {use.value.name}",
            parameters,
            on=on,
            base=substitute_variables(step_bound, {placeholder: _ZERO}),
            step=lambda earlier: substitute_variables(step_bound, {placeholder: earlier}),
        )
        bound = bound_quantity(*parameters)

        previous_bound = if_(
            build_base_condition(on), _ZERO, substitute_variables(bound, {on: build_predecessor(on)})
        )
        goal = abs(template) <= bound
        facts = [
            definition(template),
            definition(bound),
            *(instantiate_free_variables(fact, {placeholder: previous_bound}) for fact in facts),
        ]
        if self._default_count > default_count:
            goal, facts = implies(all_of(*self.hypotheses), goal), [*facts, *self.facts]
        lemma = by_induction(f"{use.value.name} is bounded", goal, on, facts, varying=inner_varying)
        if not self.is_valid(lemma):
            return None
        values = {
            v: argument
            for v, argument in zip(template.arguments, use.arguments, strict=True)
            if v is not argument
        }
        return substitute_variables(bound, values), instantiate_free_variables(lemma, values)
