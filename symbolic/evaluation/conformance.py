"""Checks that a value from Python code, such as a hint or a quantity's result, is a value of its sort."""

import numbers
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from random import Random
from typing import Any

from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution, Weighted
from demur.learners.types import Point
from demur.symbolic.evaluation.data import Some, Table, is_class, is_concept, wrap_option
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.reals import Ball
from demur.symbolic.syntax.sorts import Sort, get_generic_sorts


def conform_value(value: Any, sort: Sort) -> Any:
    """Return `value` normalized to exact numbers and tuples.

    Raise `ValueError` if `value` is not a value of `sort`.
    """
    if sort.generic:
        return _conform_point(value)
    match sort.name, value:
        case "Bool", _ if value in (0, 1):
            return value if isinstance(value, int) else int(value)
        case "Real", Fraction() | Ball():
            return value
        case (("Int" | "Real"), (int() | numbers.Integral())):
            return int(value)
        case "List", list() | tuple() | range():
            return tuple([conform_value(entry, sort.arguments[0]) for entry in value])
        case "Pair", [first, second]:
            return conform_value(first, sort.arguments[0]), conform_value(second, sort.arguments[1])
        case "Option", None:
            return None
        case "Option", _:
            content = value.content if isinstance(value, Some) else value
            return wrap_option(conform_value(content, sort.arguments[0]))
        case "Distribution", Weighted():
            points = tuple(conform_value(point, sort.arguments[0]) for point in value.points)
            return value if points == value.points else Weighted(points, value.weights)
        case "Distribution", Distribution():
            conform_value(value.draw_point(Random(0)), sort.arguments[0])
            return value
        case "Function", Table():
            return _conform_table(value, sort)
        case "Function", ConceptClass() if is_class(sort):
            return value if _has_point_sort(value, sort.arguments[0].arguments[0]) else _reject_value(sort)
        case "Function", Concept():
            value.concepts.parse_target(value.target)  # Raises InputError, which is a ValueError.
            is_valid = is_concept(sort) and _has_point_sort(value.concepts, sort.arguments[0])
            return value if is_valid else _reject_value(sort)
        case "Function", _ if not isinstance(value, str | numbers.Number | list | tuple | dict | None):
            return value
    return _reject_value(sort)


def _reject_value(sort: Sort) -> Any:
    raise ValueError(sort)


def _conform_point(value: Any) -> Point:
    if isinstance(value, int | Fraction | str):
        return value
    if isinstance(value, list | tuple):
        return tuple(map(_conform_point, value))
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Number | Ball | Some | None) or not isinstance(value, Hashable):
        raise ValueError(value)
    return value


def _conform_table(table: Table, sort: Sort) -> Table:
    *inputs, output = sort.arguments

    def conform_key(key: Any) -> Any:
        if len(inputs) == 1:
            return conform_value(key, inputs[0])
        if not isinstance(key, list | tuple):
            raise ValueError(sort)
        return tuple(map(conform_value, key, inputs, strict=True))

    entries = tuple((conform_key(key), conform_value(entry, output)) for key, entry in table.entries)
    return Table(entries, conform_value(table.default, output))


def _has_point_sort(concepts: ConceptClass, sort: Sort) -> bool:
    """Return whether the points of `concepts` are values of `sort`. A generic sort admits any points."""
    if sort.generic:
        return True
    if get_generic_sorts(sort):
        return False
    try:
        return all(conform_value(x, sort) == x for x in concepts.domain or concepts.candidates([]))
    except ValueError:
        return False


def iter_points(
    value: Any, sort: Sort, on_class: Callable[[ConceptClass], object] = lambda concepts: None
) -> Iterator[Point]:
    """Yield the parts of `value`, of `sort`, whose own sort is generic.

    Call `on_class` with each concept class in `value` whose point sort is generic.
    """
    if sort.generic:
        yield value
    elif not get_generic_sorts(sort) or value is None:
        return
    elif sort.has_constructor("Pair"):
        for part, inner in zip(value, sort.arguments, strict=True):
            yield from iter_points(part, inner, on_class)
    elif sort.has_constructor("List") or isinstance(value, Weighted):
        for entry in value.points if isinstance(value, Weighted) else value:
            yield from iter_points(entry, sort.arguments[0], on_class)
    elif isinstance(value, Distribution):  # One draw represents its infinite support.
        yield from iter_points(value.draw_point(Random(0)), sort.arguments[0], on_class)
    elif sort.has_constructor("Option"):
        content = value.content if isinstance(value, Some) else value
        yield from iter_points(content, sort.arguments[0], on_class)
    elif isinstance(value, Table):
        *inputs, output = sort.arguments
        for key, entry in value.entries:
            for part, inner in zip([key] if len(inputs) == 1 else key, inputs, strict=True):
                yield from iter_points(part, inner, on_class)
            yield from iter_points(entry, output, on_class)
        yield from iter_points(value.default, output, on_class)
    elif isinstance(value, Concept):
        on_class(value.concepts)
    elif isinstance(value, ConceptClass):
        on_class(value)
