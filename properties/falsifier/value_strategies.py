"""Generates values for a statement's variables, by enumeration or with Hypothesis strategies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import combinations, islice, product
from typing import Any

from hypothesis import strategies as st

from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr
from demur.learners.classes import Boxes, ConceptClass, HalfPlanes, Intervals, Thresholds
from demur.learners.distributions import Weighted
from demur.learners.types import Point
from demur.properties import enumeration, strategies
from demur.properties.falsifier.derived_values import (
    compute_worst_adversary,
    find_best_attack,
    list_constant_adversaries,
)
from demur.properties.falsifier.variable_order import (
    DEFAULT_DOMAIN,
    Plan,
    Slot,
    Values,
    conform_hint,
    get_hint_parameters,
    get_point_sort,
    has_generated_classes,
)
from demur.symbolic.evaluation.conformance import iter_points
from demur.symbolic.evaluation.data import Table, is_class, is_concept, wrap_option
from demur.symbolic.evaluation.evaluator import Valuation, to_undecided_error
from demur.symbolic.evaluation.values import ALL_ZEROS, Concept, is_domain_point
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, Sort
from demur.symbolic.theories.learning import PLANE, VECTOR

_CLASSES: dict[Sort, list[ConceptClass]] = {
    PLANE: [HalfPlanes(), Boxes(2)],
    REAL: [Thresholds(), Intervals()],
    VECTOR: [Boxes(2), Boxes(1), Boxes(3)],
}
_MAX_DRAW_ATTEMPTS = 4

type SkipCallback = Callable[[UndecidedError], object]
"""A callback that receives the reason for each case that is skipped although it may satisfy the premises."""


def _ignore_skipped_case(reason: UndecidedError) -> None:
    pass


def _check_hint(plan: Plan, slot: Slot, raw: Any) -> Any:
    """Return the hint `raw`, converted to the sort of `slot.variable`.

    Raise `InputError` if `plan` has a fixed concept class and `raw` contains a point outside its domain.
    """
    value = conform_hint(slot.variable, raw)
    if plan.class_term is not None and not plan.class_term.free and (concepts := plan.get_concepts({})):
        for x in iter_points(value, slot.variable.sort):
            if not is_domain_point(concepts, x):
                raise InputError(
                    f"the hint for {slot.variable.value} cannot serve as a witness: "
                    f"{format_short_repr(x)} is not a point of {concepts.name}."
                )
    return value


def _is_point_sort(sort: Sort, plan: Plan, concepts: ConceptClass | None) -> bool:
    """Return whether `sort` is generic, or is `plan.point` while `concepts` is not None.

    The values of such a sort are points of `concepts` or of `DEFAULT_DOMAIN`.
    """
    return sort.generic or (sort == plan.point and concepts is not None)


def propose_values(
    plan: Plan, slot: Slot, values: Values, on_skip: SkipCallback = _ignore_skipped_case
) -> Any:
    """Return the candidate values of `slot`, given the `values` of the earlier variables of `plan`.

    The candidates come from the slot's hint, its equation, the attack search or the solver. Return None if
    `slot` has none of these sources. If a derived value cannot be computed, call `on_skip` and return [].
    """
    if slot.hint is not None:
        by_name = {v.value: value for v, value in values.items()}
        names = get_hint_parameters(slot.hint)
        is_function = callable(slot.hint) and not isinstance(slot.hint, st.SearchStrategy)
        arguments = {name: by_name[name] for name in names if name in by_name}
        options = slot.hint(**arguments) if is_function else slot.hint
        check = partial(_check_hint, plan, slot)
        if isinstance(options, st.SearchStrategy):
            return options.map(check)
        if not isinstance(options, Iterable):
            raise InputError(f"the hint for {slot.variable.value} is not iterable. Give a list of values.")
        return map(check, options)
    try:
        if slot.equals is not None:
            return [plan.create_valuation(values).evaluate(slot.equals)]
        if slot.attack is not None:
            return [find_best_attack(plan, slot.attack, values)]
        if slot.losses:
            return [
                compute_worst_adversary(plan, slot.losses, values),
                *list_constant_adversaries(plan, slot.losses, values),
            ]
    except (UndecidedError, InputError) as reason:
        on_skip(to_undecided_error(reason) if isinstance(reason, InputError) else reason)
        return []
    return None


def satisfies_checks(valuation: Valuation, slot: Slot, on_skip: SkipCallback = _ignore_skipped_case) -> bool:
    try:
        return all(map(valuation.evaluate, slot.checks))
    except UndecidedError as reason:
        if not any(valuation.decide_condition(check) is False for check in slot.checks):
            on_skip(reason)
        return False


def get_grid(concepts: ConceptClass | None, size: int) -> Sequence[Point]:
    return DEFAULT_DOMAIN[: size + 1] if concepts is None else concepts.get_grid_points(size)


def _iter_numbers(slot: Slot, size: int) -> Iterable[int | Fraction]:
    """Yield the numbers for `slot` within about `size` of `slot.low`, or else of `slot.high` or of 0."""
    start = slot.low if slot.low is not None else slot.high if slot.high is not None else Fraction(0)
    is_integer = slot.variable.sort == INT
    steps = (
        [sign * k for k in range(size + 1) for sign in (1, -1)][1:]
        if is_integer
        else enumeration.fractions(size + 1)
    )
    for step in steps:
        value = start + step
        if (slot.low is None or value >= slot.low) and (slot.high is None or value <= slot.high):
            yield int(value) if is_integer else value


def _enumerate_sort(sort: Sort, plan: Plan, concepts: ConceptClass | None, size: int) -> Iterable[Any]:
    grid = get_grid(concepts, size)
    if _is_point_sort(sort, plan, concepts):
        return grid
    if sort == BOOL:
        return (0, 1)
    if sort in (INT, REAL):
        return range(-size, size + 1) if sort == INT else enumeration.fractions(size)
    if is_class(sort) and has_generated_classes(get_point_sort(sort)):
        return _CLASSES.get(get_point_sort(sort)) or enumeration.small_classes(size)
    if sort.has_constructor("Distribution"):
        return enumeration.iter_distributions(
            list(_enumerate_sort(sort.arguments[0], plan, concepts, size)), size
        )
    if sort.has_constructor("Function"):
        return _iter_functions(sort, plan, concepts, size)
    parts = [list(_enumerate_sort(part, plan, concepts, size)) for part in sort.arguments]
    if sort.has_constructor("List"):
        return enumeration.iter_lists(parts[0], size)
    return [None, *map(wrap_option, parts[0])] if sort.has_constructor("Option") else product(*parts)


def _iter_functions(sort: Sort, plan: Plan, concepts: ConceptClass | None, size: int) -> Iterator[Any]:
    *inputs, output = sort.arguments
    outputs = list(islice(_enumerate_sort(output, plan, concepts, size), 8))
    if not is_concept(sort) or not _is_point_sort(inputs[0], plan, concepts):
        yield from (Table((), value) for value in outputs)
        return
    grid = get_grid(concepts, size)
    for row in product(outputs, repeat=len(grid)):
        yield Table(tuple((x, y) for x, y in zip(grid, row, strict=True) if y), 0)


def is_point_list(plan: Plan, slot: Slot) -> bool:
    return slot.variable.sort.arguments == (plan.point,) and slot.variable.sort.has_constructor("List")


def has_component_sort(
    sort: Sort, predicate: Callable[[Sort], bool], opaque_sort: Sort | None = None
) -> bool:
    """Return whether `sort` or a component sort outside `opaque_sort` satisfies `predicate`."""
    return sort != opaque_sort and (
        predicate(sort) or any(has_component_sort(part, predicate, opaque_sort) for part in sort.arguments)
    )


def is_enumerable_slot(plan: Plan, slot: Slot) -> bool:
    """Return whether `enumerate_cases` yields every small value of `slot`."""
    sort = slot.variable.sort
    if slot.hint is not None:
        return isinstance(slot.hint, Sequence)
    if slot.equals is not None or not has_component_sort(sort, lambda part: part.has_constructor("Function")):
        return True
    if is_concept(sort):
        return sort.arguments[0] == plan.point
    return slot.variable is plan.class_term and get_point_sort(sort).generic


def enumerate_cases(
    plan: Plan,
    size: int,
    *,
    sparse: bool = False,
    values: Values | None = None,
    on_skip: SkipCallback = _ignore_skipped_case,
) -> Iterator[Values | None]:
    """Yield every extension of `values` up to `size` that satisfies the premises, and None per pruned branch.

    A `sparse` pass reaches larger classes sooner: its lists have no duplicates, its distributions are
    uniform, and its numbers have size 1.
    """
    values = values or {}
    if len(values) == len(plan.slots):
        yield values
        return
    slot = plan.slots[len(values)]
    options = propose_values(plan, slot, values, on_skip)
    if isinstance(options, st.SearchStrategy):
        return
    sort = slot.variable.sort
    if options is None and sparse and is_point_list(plan, slot):
        grid = list(_enumerate_sort(sort.arguments[0], plan, plan.get_concepts(values), size))
        options = (subset for length in range(size + 1) for subset in combinations(grid, length))
    elif options is None and sparse and sort.has_constructor("Distribution"):
        grid = list(_enumerate_sort(sort.arguments[0], plan, plan.get_concepts(values), size))
        options = [Weighted(tuple(grid), (Fraction(1, len(grid)),) * len(grid))]
    elif options is None:
        is_reducible = sort == REAL or (sort == INT and not plan.solves_games)
        options = iter_small_values(plan, slot, values, 1 if sparse and is_reducible else size)
    for option in options:
        extended_values = values | {slot.variable: option}
        if not slot.checks or satisfies_checks(plan.create_valuation(extended_values), slot, on_skip):
            yield from enumerate_cases(plan, size, sparse=sparse, values=extended_values, on_skip=on_skip)
        else:
            yield None


def iter_small_values(plan: Plan, slot: Slot, values: Values, size: int) -> Iterable[Any]:
    if slot.variable.sort in (INT, REAL):
        return _iter_numbers(slot, size)
    concepts = plan.get_concepts(values)
    if slot.in_class and concepts is not None:
        return [Concept(concepts, target) for target in concepts.list_targets(get_grid(concepts, size))]
    return _enumerate_sort(slot.variable.sort, plan, concepts, size)


class _DrawContext:
    """A pool of points and a target that the drawn values share, so that they are correlated."""

    def __init__(self, draw: st.DrawFn, plan: Plan, values: Values) -> None:
        self.plan, self.concepts = plan, plan.get_concepts(values)
        self.pool: Sequence[Point] = DEFAULT_DOMAIN
        self.target: Any = ALL_ZEROS
        if self.concepts is not None:
            domain = self.concepts.domain
            small = domain is not None and len(domain) <= 8
            self.pool = (
                domain if domain and small else draw(strategies.point_lists(self.concepts, min_size=2))
            )
            constants = plan.constants.get(plan.point, ()) if plan.point else ()
            self.pool = [*self.pool, *(x for x in constants if is_domain_point(self.concepts, x))]
            self.target = draw(self.build_concept_strategy())

    def build_concept_strategy(self) -> st.SearchStrategy[Any]:
        concepts = self.concepts
        assert concepts is not None
        return strategies.targets(concepts, among=self.pool).map(lambda target: Concept(concepts, target))

    def build_value_strategy(self, sort: Sort) -> st.SearchStrategy[Any]:
        if _is_point_sort(sort, self.plan, self.concepts):
            return st.sampled_from(self.pool)
        if sort == BOOL:
            return st.sampled_from((0, 1))
        if sort in (INT, REAL):
            return st.integers(-2, 6) if sort == INT else st.sampled_from(enumeration.fractions(4))
        is_example = sort.has_constructor("Pair") and sort.arguments == (self.plan.point, BOOL)
        if is_example and _is_point_sort(sort.arguments[0], self.plan, self.concepts):
            return st.sampled_from([(x, int(self.target(x))) for x in self.pool])
        if sort.has_constructor("Distribution"):
            support = st.lists(
                self.build_value_strategy(sort.arguments[0]), min_size=1, max_size=4, unique=True
            )
            return support.flatmap(strategies.distributions)
        if sort.has_constructor("Function"):
            return self.build_table_strategy(sort)
        parts = [self.build_value_strategy(part) for part in sort.arguments]
        if sort.has_constructor("List"):
            return st.lists(parts[0], max_size=8).map(tuple)
        return st.none() | parts[0].map(wrap_option) if sort.has_constructor("Option") else st.tuples(*parts)

    def build_table_strategy(self, sort: Sort) -> st.SearchStrategy[Any]:
        *inputs, output = map(self.build_value_strategy, sort.arguments)
        for index, part in enumerate(sort.arguments[:-1]):
            if constants := self.plan.constants.get(part):
                inputs[index] |= st.sampled_from(constants)
        keys = inputs[0] if len(inputs) == 1 else st.tuples(*inputs)
        entries = st.dictionaries(keys, output, max_size=6).map(lambda table: tuple(table.items()))
        tables = st.builds(Table, entries, output)
        if self.concepts is not None and sort.arguments == (self.plan.point, BOOL):
            return st.just(ALL_ZEROS) | self.build_concept_strategy() | tables
        return tables


def _build_number_strategy(slot: Slot, max_magnitude: int) -> st.SearchStrategy[Any]:
    small = st.sampled_from(
        list(_iter_numbers(slot, 8 if slot.variable.sort == INT else 3)) or [slot.low or 0]
    )
    low = slot.low if slot.low is not None else min(-max_magnitude, (slot.high or 0) - max_magnitude)
    high = max(low, slot.high if slot.high is not None else max(low, 0) + max_magnitude)
    if slot.variable.sort == INT:
        return small | st.integers(int(low), int(high))
    in_range = st.fractions(0, 1, max_denominator=60).map(lambda fraction: low + fraction * (high - low))
    return small | small | in_range


@cache
def _build_class_strategy(point: Sort) -> st.SearchStrategy[ConceptClass]:
    if point in _CLASSES:
        return st.sampled_from(_CLASSES[point])
    return strategies.vc_one_classes() | strategies.finite_classes()


def build_case_strategy(plan: Plan, max_magnitude: int) -> st.SearchStrategy[Values | None]:
    """Generate cases that satisfy the premises of `plan`, with numbers up to about `max_magnitude`.

    Generate None if a variable violates a premise in `_MAX_DRAW_ATTEMPTS` consecutive draws.
    """

    @cache  # Hypothesis validates each new strategy, which costs more than a draw.
    def get_number_strategy(slot: Slot) -> st.SearchStrategy[Any]:
        numbers = _build_number_strategy(slot, max_magnitude)
        is_parameter = plan.learner_term is not None and slot.variable in plan.learner_term.free
        if not slot.variable.sort == plan.point == REAL or is_parameter:
            return numbers
        unit_points = st.fractions(0, 1, max_denominator=16)  # The variable may be a point of [0, 1].
        return st.sampled_from([unit_points, numbers]).flatmap(lambda chosen: chosen)

    @st.composite
    def draw_case(draw: st.DrawFn) -> Values | None:
        values: Values = {}
        context: _DrawContext | None = None
        for slot in plan.slots:
            v, options = slot.variable, propose_values(plan, slot, values)
            attempt_count = _MAX_DRAW_ATTEMPTS
            if options is not None:
                if not isinstance(options, st.SearchStrategy):
                    if not (option_list := list(options)):
                        return None
                    options = st.sampled_from(option_list)
                    attempt_count = min(attempt_count, len(option_list))
            elif v.sort in (INT, REAL):
                options = get_number_strategy(slot)
            elif is_class(v.sort) and has_generated_classes(get_point_sort(v.sort)):
                options = _build_class_strategy(get_point_sort(v.sort))
            else:
                context = context or _DrawContext(draw, plan, values)
                target = plan.roles.target
                if target is not None and target in values and target.sort.arguments[0] == plan.point:
                    context.target = values[target]
                options = (
                    context.build_concept_strategy()
                    if slot.in_class and context.concepts
                    else context.build_value_strategy(v.sort)
                )
            for _ in range(attempt_count):
                values[v] = draw(options)
                if satisfies_checks(plan.create_valuation(dict(values)), slot):
                    break
            else:
                return None
        return values

    return draw_case()
