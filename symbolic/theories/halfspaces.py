"""Half-spaces of R³. A point is a list of three reals."""

from demur.learners.classes import HalfSpaces
from demur.symbolic.kernel import choice, prove
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import BOOL, REAL, function_of, pair_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    choose,
    empty,
    exists,
    forall,
    function,
    implies,
    pair,
    variable,
    variables,
)
from demur.symbolic.theories.learning import VECTOR

p, w = variables("p w", VECTOR)
h = variable("h", function_of(VECTOR, BOOL))
level = variable("level", REAL)


def build_vector(first: Operand, second: Operand, third: Operand) -> Term:
    return empty(VECTOR).append(first).append(second).append(third)


def get_coordinates(point: Term) -> tuple[Term, Term, Term]:
    return point.init.init.last, point.init.last, point.last


_products = [left * right for left, right in zip(get_coordinates(w), get_coordinates(p), strict=True)]
dot = define(
    "dot", [w, p], _products[0] + _products[1] + _products[2], text="{w}·{p}", latex=r"{w} \cdot {p}"
)

_plane = variable("plane", pair_of(VECTOR, REAL))
_bounded = forall(p, h(p) == (dot(_plane.first, p) >= _plane.second))
boundary = define("boundary", [h], choose(_plane, _bounded))
"""The normal vector and the offset of the half-space `h`."""

_halfspaces = define(
    "halfspaces",
    [],
    function(h, exists(_plane, _bounded)),
    python=lambda: HalfSpaces(3),
    text="halfspaces of R³",
    latex=r"\text{{halfspaces of }} \mathbb{{R}}^3",
)
halfspaces = _halfspaces()
"""The class of closed half-spaces of R³."""


def build_halfspace(direction: Term, height: Operand) -> Term:
    point = variable("point", VECTOR)
    return function(point, dot(direction, point) >= height)


has_boundary = prove(
    "a half-space has a boundary",
    implies(halfspaces(h), h(p) == (dot(boundary(h).first, p) >= boundary(h).second)),
    [choice(_plane, _bounded)],
    unfold=[_halfspaces, boundary],
)
above_is_halfspace = prove(
    "the points above a plane form a half-space",
    halfspaces(build_halfspace(w, level)),
    [
        prove("a plane gives a half-space", implies(_bounded, halfspaces(h)), unfold=[_halfspaces]).of(
            h=build_halfspace(w, level), plane=pair(w, level)
        )
    ],
)
