"""The model of a search, in which quantities run their Python functions and classes are Python objects.

Every generic sort denotes one set: the points of a class, or else a listed domain. A value outside that
set, or a class on other points, would contradict the quantifiers, and so leaves the case undecided.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from types import FunctionType
from typing import Any

from demur.internal.errors import InputError, UserCodeError
from demur.internal.rationals import format_short_repr
from demur.learners.classes import ConceptClass
from demur.learners.types import Point
from demur.symbolic.evaluation.conformance import conform_value, iter_points
from demur.symbolic.evaluation.data import Table, is_class, is_comparable_sort
from demur.symbolic.evaluation.model import MAX_TOTAL_STEPS, CallSite, Model
from demur.symbolic.evaluation.values import (
    ALL_ZEROS,
    Concept,
    Predictor,
    get_domain,
    is_domain_point,
    list_concepts,
)
from demur.symbolic.reals import UndecidedError, UndefinedError
from demur.symbolic.syntax.operators import exp, log, sqrt
from demur.symbolic.syntax.quantity import Quantity
from demur.symbolic.syntax.sorts import Binding, Sort, get_generic_sorts

_DOMAIN_MISMATCH_MESSAGE = "classes on different points; `the_learner` takes the class as its second argument"
_MAX_SHORTCUT_STEPS = 100_000


class Universe:
    """The set that generic sorts denote in one case: the points of `concepts` or, without a class, `domain`.

    The set is extended by each admitted value until a concept class or a quantifier fixes the set.
    """

    def __init__(self, domain: Sequence[Point] | None, concepts: ConceptClass | None) -> None:
        self.domain = domain if concepts is None else concepts.domain
        self.concepts = concepts
        self._is_fixed = concepts is not None
        self._registered_points: list[Point] = []

    def list_points(self, sort: Sort) -> Sequence[Point]:
        """Return `domain` for a quantifier over the generic `sort`, and mark the universe as fixed.

        Raise `UndecidedError` if `domain` is None.
        """
        if self.domain is None:
            raise UndecidedError(f"a quantifier over all of {sort}")
        self._is_fixed = True
        return self.domain

    def register_value(self, value: Any, sort: Sort) -> None:
        """Add the points and classes in `value`, of `sort`, to the universe.

        Raise `UndecidedError` if the universe is fixed and a point or class in `value` is outside the
        universe.
        """
        for x in iter_points(value, sort, self._register_class):
            if self.concepts is not None:
                _require_point(is_domain_point(self.concepts, x), x)
                continue
            if self.domain is not None and x not in self.domain:
                _require_point(not self._is_fixed, x)
                self.domain = None
            self._registered_points.append(x)

    def _register_class(self, concepts: ConceptClass) -> None:
        if concepts is self.concepts or (self._is_fixed and self._has_same_points(concepts)):
            return
        if self._is_fixed:
            raise UndecidedError(_DOMAIN_MISMATCH_MESSAGE)
        for x in self._registered_points:
            _require_point(is_domain_point(concepts, x), x)
        self.domain, self.concepts, self._is_fixed = concepts.domain, concepts, True

    def _has_same_points(self, other: ConceptClass) -> bool:
        concepts = self.concepts
        if concepts is None or self.domain is not None or other.domain is not None:
            return self.domain is not None and set(self.domain) == set(other.domain or ())
        pairs = (concepts, other), (other, concepts)
        return concepts == other or all(is_domain_point(a, x) for a, b in pairs for x in b.candidates([]))


def _require_point(is_inside: bool, x: Point) -> None:
    if not is_inside:
        raise UndecidedError(f"the point {format_short_repr(x)} lies outside the domain of the other points")


@dataclass(frozen=True)
class _PythonCall:
    """The Python function of a call site, with the indices of its class arguments."""

    function: Callable[..., Any]
    class_indices: tuple[int, ...]
    is_user_shortcut: bool
    """Whether it is a user's `python=`, which may return a value where the defining term has none."""
    narrow_index: int | None
    """The index of a class whose point sort, such as the reals, is larger than the domain of its code."""


@cache
def _plan_python_call(site: CallSite) -> _PythonCall | None:
    """Return the Python call for `site`, or None if its quantity has no function valid at these sorts."""
    quantity: Quantity = site.use.value
    sorts = [quantity.sort, *(v.sort for v in quantity.parameters)]
    if quantity.python is None or not all(map(is_comparable_sort, site.binding.values())):
        return None  # Python's == on functions is not extensional.
    if any(_nests_options(sort, site.binding) for sort in sorts):
        return None  # Python code writes both some(nothing) and nothing as None.
    classes = tuple(i for i, v in enumerate(quantity.parameters) if is_class(v.sort))
    narrow = next((i for i in classes if not get_generic_sorts(site.use.arguments[i].sort)), None)
    package = (getattr(quantity.python, "__module__", None) or "").partition(".")[0]
    is_user_shortcut = quantity.body is not None and package not in ("demur", "builtins")
    return _PythonCall(quantity.python, classes, is_user_shortcut, narrow)


def _nests_options(sort: Sort, binding: Binding) -> bool:
    if sort.has_constructor("Option") and binding.get(sort.arguments[0], sort.arguments[0]).has_constructor(
        "Option"
    ):
        return True
    return any(_nests_options(part, binding) for part in sort.arguments)


class PythonModel(Model):
    """Evaluates quantities by their Python functions or, with `by_definition`, by their defining terms."""

    def __init__(self, universe: Universe, by_definition: bool) -> None:
        super().__init__()
        self.universe, self.by_definition = universe, by_definition
        self._shortcuts: list[tuple[CallSite, list[Any]]] = []

    def check_shortcuts(self) -> None:
        """Raise `UndefinedError` if a user's Python function was called where its definition is undefined."""
        self.step_count = MAX_TOTAL_STEPS - _MAX_SHORTCUT_STEPS
        while self._shortcuts:
            site, values = self._shortcuts.pop()
            try:
                site.run_definition(self, values)
            except UndefinedError:
                raise
            except UndecidedError, InputError, RecursionError:
                continue  # The Python function exists because the definition is hard to compute.

    def list_domain(self, sort: Sort) -> Sequence[Any]:
        return self.universe.list_points(sort)

    def call_quantity(self, site: CallSite, values: list[Any]) -> Any:
        quantity: Quantity = site.use.value
        call = None if self.by_definition or quantity in (log, exp, sqrt) else _plan_python_call(site)
        # A class that a term builds has no consistency test for the Python function to call.
        if call is None or not all(isinstance(values[i], ConceptClass) for i in call.class_indices):
            return super().call_quantity(site, values)
        if call.narrow_index is not None:
            for value, v in zip(values, quantity.parameters, strict=True):
                for x in iter_points(value, v.sort):
                    values[call.narrow_index].point(x)
        if call.is_user_shortcut:
            self._shortcuts.append((site, values))
        result = self._check_result(call.function(*values), quantity, site.use.sort)
        if call.narrow_index is not None and isinstance(result, Predictor):
            result = Predictor(result.build_learner, values[call.narrow_index].point)
        if call.class_indices and isinstance(result, Predictor):
            result.concepts = values[call.class_indices[0]]
        return result

    def _check_result(self, result: Any, quantity: Quantity, sort: Sort) -> Any:
        """Return `result` of `quantity` as a value of `sort`. A Python function is checked at each call.

        Raise `UserCodeError` if `result` is not of `sort`, and `UndecidedError` if it contains a point or
        class outside the universe.
        """
        if isinstance(result, FunctionType) and sort.has_constructor("Function"):
            return partial(self._call_and_check_result, result, quantity, sort.arguments[-1])
        try:
            result = conform_value(result, sort)
        except ValueError:
            if isinstance(result, ConceptClass | Concept) and sort != quantity.sort:
                raise UndecidedError(f"{quantity.name} on points of another sort") from None
            raise UserCodeError(
                f"{quantity.name} returned {format_short_repr(result)}, "
                f"which is not an exact value of sort {sort}."
                + " Return a Fraction, and take logs and roots in the claim."
                * isinstance(result, float)
            ) from None
        if get_generic_sorts(sort):
            self.universe.register_value(result, sort)
        return result

    def _call_and_check_result(
        self, function: FunctionType, quantity: Quantity, sort: Sort, *inputs: Any
    ) -> Any:
        return self._check_result(function(*inputs), quantity, sort)

    def list_concepts(self, concepts: Any) -> Iterable[Any] | None:
        return list_concepts(concepts) if isinstance(concepts, ConceptClass) else None

    def contains_concept(self, concepts: Any, concept: Any, sort: Sort) -> Any:
        if not isinstance(concepts, ConceptClass):
            return concepts(concept)
        if isinstance(concept, Concept) and concept.concepts == concepts:
            return True
        if concept == ALL_ZEROS and concepts.domain is None:
            with suppress(InputError):
                return (
                    concepts.parse_target(None) is None
                )  # Where a class allows it, null is the empty concept.
        domain = get_domain(concepts)
        if not concepts.consistent([(x, int(concept(x))) for x in domain]):
            return False
        if sort.arguments[0].generic:
            return True
        # The sort has more values than the class has points, and its concepts are false on the others.
        return all(is_domain_point(concepts, x) for x in _list_positive_points(concept))


def _list_positive_points(concept: Any) -> Sequence[Point]:
    if isinstance(concept, Table) and not concept.default:
        return [x for x, _ in concept.entries if concept(x)]
    if isinstance(concept, Concept):
        return [x for x in get_domain(concept.concepts) if concept(x)]
    raise UndecidedError("whether a function is false everywhere outside the points of a class")
