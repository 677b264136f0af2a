"""The order in which a statement's variables are assigned, and the constraints of the premises on each."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice
from typing import Any

from hypothesis.strategies import SearchStrategy

from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr
from demur.internal.signatures import get_signature
from demur.learners.classes import Boxes, ConceptClass, HalfPlanes, Thresholds
from demur.properties.falsifier.hints import Hint, Hints
from demur.properties.falsifier.roles import Roles, infer_roles
from demur.properties.guarantees.expected_loss import OBJECTIVES
from demur.symbolic.evaluation.conformance import conform_value, iter_points
from demur.symbolic.evaluation.data import is_class, is_concept
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.reals import Ball, UndecidedError
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, Sort, get_generic_sorts
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term, iter_subterms, strip_cast
from demur.symbolic.tactics import list_defined_quantities
from demur.symbolic.theories.learning import PLANE, VECTOR, attacks

type Values = dict[Term, Any]

_DEFAULT_CLASSES: dict[Sort, ConceptClass] = {PLANE: HalfPlanes(), REAL: Thresholds(), VECTOR: Boxes(2)}
_MAX_CONSTANTS = 8


@dataclass(frozen=True, eq=False)
class Slot:
    """A variable and its constraints. `checks` are the premises that are evaluable once it is assigned."""

    variable: Term
    hint: Hint | None
    equals: Term | None
    attack: Term | None
    """The `attacks` call in which `variable` is the attack, or None. It gives the learner and the sample."""
    losses: tuple[Term, ...]
    """The expected losses in which this variable is the adversary."""
    low: Fraction | None
    high: Fraction | None
    in_class: bool
    checks: tuple[Term, ...]

    @property
    def is_derived(self) -> bool:
        """Whether the value of `variable` is computed from the other variables."""
        return self.hint is None and (self.equals is not None or self.attack is not None or bool(self.losses))


@dataclass(frozen=True, eq=False)
class Plan:
    statement: Statement
    slots: tuple[Slot, ...]
    class_term: Term | None
    """The term that evaluates to the `ConceptClass` from which points are generated, or None."""
    point: Sort | None
    roles: Roles

    @property
    def solves_games(self) -> bool:
        """Whether evaluating a case calls the exact solver, which increases the cost per case."""
        return any(slot.losses for slot in self.slots)

    def get_concepts(self, values: Values) -> ConceptClass | None:
        """Return the concept class that `class_term` evaluates to at `values`.

        If there is no such value, return the default class for the sort `point`, or None if that sort has no
        default class.
        """
        class_value = None if self.class_term is None else _evaluate_class(self.class_term, values)
        return _DEFAULT_CLASSES.get(self.point) if class_value is None and self.point else class_value

    def create_valuation(self, values: Values) -> Valuation:
        domain = None
        if (concepts := self.get_concepts(values)) is None:
            used = (x for v, value in values.items() for x in iter_points(value, v.sort))
            domain = tuple(dict.fromkeys([*DEFAULT_DOMAIN, *(x for x in used if isinstance(x, int))]))
        irrational = tuple(
            (slot.variable, slot.equals)
            for slot in self.slots
            if slot.equals is not None and isinstance(values.get(slot.variable), Ball)
        )
        return Valuation(values, domain, irrational=irrational, concepts=concepts)

    @property
    def learner_term(self) -> Term | None:
        """The first learner term in the statement."""
        return self.roles.learner

    @cached_property
    def constants(self) -> dict[Sort, list[Any]]:
        """The values of the closed terms that are arguments of function applications, keyed by sort."""
        applications = (part for part in iter_subterms(self.statement.formula) if part.op == "apply")
        inputs = dict.fromkeys(a for part in applications for a in part.arguments[1:] if not a.free)
        constants: dict[Sort, list[Any]] = {}
        for part in islice((a for a in inputs if a.sort in (INT, REAL, PLANE, VECTOR)), _MAX_CONSTANTS):
            with suppress(UndecidedError):
                value = Valuation({}).evaluate(part)
                hash(value)  # An irrational number cannot be the key of a table.
                constants.setdefault(part.sort, []).append(value)
        return constants

    def complete_values(self, values: Values) -> Values:
        """Return `values` with each variable that an equation defines recomputed."""
        for slot in self.slots:
            if slot.equals is not None:
                values = values | {slot.variable: self.create_valuation(values).evaluate(slot.equals)}
        return values

    def resolve_names(self, values: Mapping[str, Any]) -> Values:
        variables = {v.value: v for v in self.statement.variables}
        if mismatched_names := sorted(variables.keys() ^ values.keys()):
            raise InputError(
                f"values are needed for exactly {', '.join(variables)}. Check {', '.join(mismatched_names)}."
            )
        return {variables[name]: conform_hint(variables[name], value) for name, value in values.items()}


def conform_hint(v: Term, value: Any) -> Any:
    try:
        return conform_value(value, v.sort)
    except ValueError:
        raise InputError(
            f"the hint for {v.value} gives {format_short_repr(value)}, "
            f"which is not an exact value of sort {v.sort}."
        ) from None


def _evaluate_class(concepts: Term, values: Values) -> ConceptClass | None:
    value = values.get(concepts)
    with suppress(UndecidedError):  # For example, boxes of dimension 0.
        if concepts.op != "variable" and concepts.free <= values.keys():
            value = Valuation({v: values[v] for v in concepts.free}).evaluate(concepts)
    return value if isinstance(value, ConceptClass) else None


def get_point_sort(class_sort: Sort) -> Sort:
    return class_sort.arguments[0].arguments[0]


def has_generated_classes(point: Sort) -> bool:
    """Return whether the search can generate classes whose points have the sort `point`."""
    return point.generic or point == INT or point in _DEFAULT_CLASSES


def _find_class_term(formula: Term, in_scope: Sequence[Term], hints: Hints) -> Term | None:
    """Return the first term in `in_scope` whose values are Python concept classes, or None.

    A term on a generic sort takes precedence. A user's class inside a definition of `formula` is also a
    candidate, since it determines the points too.
    """

    def is_python_class(part: Term) -> bool:
        point = get_point_sort(part.sort)
        if get_generic_sorts(point) and not point.generic:
            return False
        if part.op == "variable":
            return part.value in hints.values or has_generated_classes(point)
        return part.op == "call" and part.value.python is not None

    bodies = (quantity.body for quantity in list_defined_quantities(formula) if quantity.body is not None)
    hidden = (part for part in iter_subterms(*bodies) if not part.free and get_generic_sorts(part.sort))
    candidates = [part for part in [*in_scope, *hidden] if is_class(part.sort) and is_python_class(part)]
    return min(candidates, key=lambda part: not get_generic_sorts(part.sort), default=None)


DEFAULT_DOMAIN = (0, 1, 2, 3)
"""The interpretation of a generic sort in a statement that has no class."""


def get_hint_parameters(hint: Hint) -> Sequence[str]:
    is_function = callable(hint) and not isinstance(hint, SearchStrategy)
    return list(get_signature(hint).parameters) if is_function else ()


def _compute_rank(v: Term, roles: Roles) -> int:
    sort = v.sort
    if sort in (INT, REAL):
        return 0
    if is_class(sort):
        return 1
    if is_concept(sort):
        return 2 if v is roles.target else 3
    if sort.has_constructor("List"):
        return 4
    if sort == BOOL:
        return 6
    return 7 if sort.has_constructor("Function") else 5


def _find_bounds(v: Term, premises: Sequence[Term]) -> tuple[Fraction | None, Fraction | None]:
    lows: list[Fraction] = []
    highs: list[Fraction] = []
    for premise in premises:
        if premise.op in ("<", "<=", ">", ">="):
            left, right = map(strip_cast, premise.arguments)
            other = right if left is v else left if right is v else v
            if other.op == "literal":
                (highs if premise.op.startswith("<") == (left is v) else lows).append(Fraction(other.value))
    low, high = max(lows, default=None), min(highs, default=None)
    if v.sort != INT:
        return low, high
    return low and Fraction(math.ceil(low)), high and Fraction(math.floor(high))


def build_plan(statement: Statement, hints: Hints) -> Plan:
    variables = statement.variables
    by_name = {v.value: v for v in variables}
    parts = list(iter_subterms(statement.formula))
    in_scope = [part for part in parts if part.free <= statement.formula.free]
    class_term = _find_class_term(statement.formula, in_scope, hints)
    sorts = [part.sort.arguments[0] for part in parts if is_concept(part.sort) and part.op != "lambda"]
    sorts += [sort for v in variables for sort in (v.sort, *v.sort.arguments) if sort == PLANE]
    point_sorts = (sort for sort in sorts if sort.generic or sort in _DEFAULT_CLASSES)
    point = next(point_sorts, None) if class_term is None else get_point_sort(class_term.sort)
    roles = infer_roles(statement, point)

    @cache
    def get_dependencies(part: Term) -> frozenset[Term]:
        """Return the free variables of `part`, plus those of the class term if `part` has a generic sort."""
        is_generic = class_term is not None and any(
            get_generic_sorts(inner.sort) for inner in iter_subterms(part)
        )
        return part.free | class_term.free if class_term is not None and is_generic else part.free

    equals = {
        left: right
        for premise in reversed(statement.premises)
        if premise.op == "="
        for left, right in [sorted(premise.arguments, key=lambda side: side.op != "variable")]
        if left.op == "variable" and left not in right.free and left.value not in hints.values
    }
    attacked = {
        part.arguments[4].arguments[0]: part
        for part in parts
        if part.op == "call" and part.value is attacks and part.arguments[4].op == "apply"
    }

    def find_losses(v: Term) -> tuple[Term, ...]:
        uses = (part for part in in_scope if part.op == "call" and part.value in OBJECTIVES)
        return tuple(use for use in uses if use.arguments[3] is v)

    def get_prerequisites(v: Term) -> frozenset[Term]:
        required = frozenset(
            by_name[name] for name in get_hint_parameters(hints.values.get(v.value)) if name in by_name
        )
        if v in equals:
            required |= get_dependencies(equals[v])
        return required.union(*(loss.free - {v} for loss in find_losses(v)))

    order: list[Term] = []
    pending = sorted(variables, key=lambda v: _compute_rank(v, roles))
    while pending:
        ready = next((v for v in pending if get_prerequisites(v) <= set(order)), None)
        if ready is None and not equals:
            raise InputError(f"the hints for {', '.join(v.value for v in pending)} depend on each other.")
        if ready is None:
            equals.popitem()
            continue
        order.append(ready)
        pending = [v for v in pending if v is not ready]

    def build_slot(index: int, v: Term) -> Slot:
        assigned = set(order[: index + 1])
        checks = tuple(
            p for p in statement.premises if v in (required := get_dependencies(p)) and required <= assigned
        )
        in_class = any(
            p.op == "apply" and p.arguments[-1] is v and p.arguments[0] is class_term for p in checks
        )
        hint = hints.values.get(v.value)
        return Slot(
            v,
            hint,
            equals.get(v),
            attacked.get(v),
            find_losses(v),
            *_find_bounds(v, statement.premises),
            in_class,
            checks,
        )

    return Plan(statement, tuple(build_slot(*entry) for entry in enumerate(order)), class_term, point, roles)
