"""Describes exactly which cases an enumeration has covered. A `bounded` verdict shows this text."""

from demur.internal.rationals import format_short_repr
from demur.learners.classes.base import MAX_GRID_POINTS
from demur.properties.falsifier.value_strategies import get_grid, has_component_sort
from demur.properties.falsifier.variable_order import DEFAULT_DOMAIN, Plan, Slot
from demur.symbolic.evaluation.data import is_class, is_concept
from demur.symbolic.syntax.sorts import INT, REAL, get_generic_sorts
from demur.symbolic.syntax.terms import iter_subterms

_MAX_LISTED_POINTS = 5


def describe_scope(plan: Plan, size: int) -> str:
    """Describe the cases of `enumerate_cases(plan, size)`. Every slot of `plan` must be enumerable."""
    parts = [_describe_slot(plan, slot, size) for slot in plan.slots if slot.equals is None]
    return "; ".join(filter(None, [*parts, _describe_points(plan, size)])) or "its only case"


def _has_class_variable(plan: Plan) -> bool:
    return any(slot.variable is plan.class_term and slot.hint is None for slot in plan.slots)


def _covers_every_point(plan: Plan, size: int) -> bool:
    """Return whether the grid at `size` contains every value of the point sort of `plan`."""
    if plan.point is None or not plan.point.generic:
        return False
    if plan.class_term is None:
        return len(get_grid(None, size)) == len(DEFAULT_DOMAIN)
    concepts = plan.get_concepts({})
    return _has_class_variable(plan) or (concepts is not None and concepts.domain is not None)


def _describe_slot(plan: Plan, slot: Slot, size: int) -> str:
    name, sort, hint = slot.variable.value, slot.variable.sort, slot.hint
    if isinstance(hint, range):
        return f"{name} from {hint[0]} to {hint[-1]}" + ", in steps" * (hint.step != 1)
    if hint is not None:
        return f"{len(hint)} listed value{'s' * (len(hint) != 1)} of {name}"
    start = slot.low if slot.low is not None else slot.high or 0
    if sort == INT:
        return f"{name} within {size} of {start}"
    if sort == REAL:
        return f"{name} in steps p/q with |p|, q ≤ {size + 1}" + f" from {start}" * bool(start)
    if is_class(sort):
        return f"non-empty classes on up to {size} point{'s' * (size > 1)}, up to renaming the points"
    if is_concept(sort) and not _covers_every_point(plan, size):
        if slot.in_class:
            return f"one {name} for each labelling of the points tried"
        return f"each {name} that is false outside the points tried"
    if sort == plan.point or sort.generic:
        return f"any {name}" if _covers_every_point(plan, size) else f"{name} among the points tried"
    if sort.has_constructor("List"):
        text = f"{name} of length up to {size}"
    elif sort.has_constructor("Distribution"):
        text = f"{name} with weights in ratios of integers up to {size}"
    else:
        text = f"any {name}"

    def contains_sort(*names: str) -> bool:
        return any(
            has_component_sort(part, lambda inner: inner.name in names, plan.point) for part in sort.arguments
        )

    if contains_sort("Int", "Real"):
        text += f", of numbers whose numerator and denominator are at most {size} in size"
    if contains_sort("List"):
        text += f", with inner lists of length up to {size}"
    if contains_sort("Distribution"):
        text += f", with weights in ratios of integers up to {size}"
    uses_points = any(has_component_sort(part, lambda inner: inner == plan.point) for part in sort.arguments)
    if uses_points and not is_concept(sort) and not _covers_every_point(plan, size):
        text += ", on the points tried"
    return text


def _describe_points(plan: Plan, size: int) -> str:
    if _has_class_variable(plan):
        return ""
    has_generics = any(get_generic_sorts(part.sort) for part in iter_subterms(plan.statement.formula))
    if plan.class_term is not None and plan.class_term.free:
        return f"the points tried are all of a finite class, or else up to {MAX_GRID_POINTS} from a grid"
    if (concepts := plan.get_concepts({})) is None:
        count = len(get_grid(None, size))
        return f"points among {count} of a domain of {len(DEFAULT_DOMAIN)}" * has_generics
    grid = get_grid(concepts, size)
    if concepts.domain is not None:
        return f"all {len(grid)} of the class's points"
    points_text = ", ".join(map(format_short_repr, grid[:_MAX_LISTED_POINTS])) + ", ..." * (
        len(grid) > _MAX_LISTED_POINTS
    )
    return f"{len(grid)} {"of the class's " * (plan.class_term is not None)}points: {points_text}"
