"""The plane and its half-planes.

Points are pairs of reals. The height of a point p in a direction w is w·p. Most proofs about half-planes
compare heights: `normal` maps a half-plane to a direction, and `above` maps a direction to a half-plane.
"""

from fractions import Fraction

from demur.learners.classes import HalfPlanes
from demur.symbolic.kernel import choice, prove
from demur.symbolic.syntax.operators import each
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import BOOL, REAL, function_of, list_of, pair_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    choose,
    exists,
    forall,
    function,
    if_,
    implies,
    pair,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import last_member, members_split
from demur.symbolic.theories.learning import PLANE

a, b, c, d, p, q, u, v, w, x, z = variables("a b c d p q u v w x z", PLANE)
x0, x1, x2, x3, x4 = variables("x0 x1 x2 x3 x4", PLANE)
S, U = variables("S U", list_of(PLANE))
h, target = variables("h target", function_of(PLANE, BOOL))
attack = variable("attack", function_of(PLANE, S.sort))
H = variable("H", list_of(pair_of(PLANE, BOOL)))
label = variable("label", BOOL)
level, r, s, t = variables("level r s t", REAL)

dot = define("dot", [w, p], w.first * p.first + w.second * p.second, text="{w}·{p}", latex=r"{w} \cdot {p}")
cross = define(
    "cross", [v, w], v.first * w.second - v.second * w.first, text="{v}×{w}", latex=r"{v} \times {w}"
)


def difference(head: Term, tail: Term) -> Term:
    return pair(head.first - tail.first, head.second - tail.second)


orientation = define(
    "orientation",
    [a, b, c],
    cross(difference(b, a), difference(c, a)),
    text="[{a}, {b}, {c}]",
    latex="[{a}, {b}, {c}]",
)
"""Twice the signed area of `a`, `b`, `c`: positive if `c` is left of the line a→b, and 0 if collinear."""

has_boundary = define(
    "has_boundary",
    [h, w, level],
    forall(p, h(p) == (dot(w, p) >= level)) | forall(p, h(p) == (dot(w, p) > level)),
)
"""The condition that `h` is the closed half-plane w·p ≥ `level` or the open half-plane w·p > `level`."""

_bounded = has_boundary(h, w, level)
_halfplanes = define(
    "halfplanes",
    [],
    function(h, exists(w, level, _bounded)),
    python=HalfPlanes,
    text="halfplanes",
    latex=r"\mathrm{{halfplanes}}",
)
halfplanes = _halfplanes()
"""The class of open and closed half-planes.

The Python class contains only the closed ones, which induce the same labellings of finite sets.
"""


def above(direction: Term, height: Operand, inside: Operand = True) -> Term:
    """Return the half-plane whose label is `inside` exactly at the points p with `direction`·p ≥ `height`."""
    point = variable("point", PLANE)
    return function(point, (dot(direction, point) >= height) == inside)


_opposite = pair(-w.first, -w.second)
_reversed = prove("the opposite direction", dot(_opposite, p) == -dot(w, p), unfold=[dot]).for_all("p")
_means = prove("what a half-plane is", halfplanes(h) == exists(w, level, _bounded), unfold=[_halfplanes])
_is_one = prove("a line gives two half-planes", implies(_bounded, halfplanes(h)), [_means])
above_is_halfplane = prove(
    "the points above a line form a half-plane",
    halfplanes(above(w, level, label)),
    [
        _is_one.of(h=above(w, level, label)),
        _is_one.of(h=above(w, level, label), w=_opposite, level=-level),
        _reversed,
    ],
    unfold=[has_boundary],
)
_flat = pair(Fraction(0), Fraction(0))
constant_is_halfplane = prove(
    "a constant concept is a half-plane",
    halfplanes(function(x, label)),
    [_is_one.of(h=function(x, label), w=_flat, level=if_(label, 0, 1))],
    unfold=[has_boundary, dot],
)

_in_order = forall(p, q, implies((h(p) == label) & (h(q) != label), dot(w, p) > dot(w, q)))
_is_normal = define("is_normal", [w, h, label], _in_order)
_orders = _is_normal(w, h, label)
normal = define("normal", [h, label], choose(w, _orders))
"""A direction in which the points that `h` labels `label` are strictly higher than all other points."""

_either_way = prove(
    "a line orders the two labels",
    implies(_bounded, _orders | _orders.where(w=_opposite)),
    [_reversed],
    unfold=[has_boundary, _is_normal],
)
_some_way = prove(
    "a line has a normal",
    implies(_bounded, exists(w, _orders)),
    [_either_way],
)
_has_normal = prove(
    "a half-plane has a normal",
    implies(halfplanes(h), _orders.where(w=normal(h, label))),
    [_means, _some_way.for_all("w", "level"), choice(w, _orders)],
    unfold=[normal],
)
normal_orders = prove(
    "along its normal, a half-plane's points of one label are higher than the others",
    implies(halfplanes(h), _in_order.where(w=normal(h, label))),
    [_has_normal],
    unfold=[_is_normal],
)

# A small perturbation of the direction breaks a tie in height and keeps finitely many lower points lower.
_steeper = pair(v.first + t * w.first, v.second + t * w.second)
_rise = prove(
    "heights in a sum of directions",
    dot(_steeper, b) - dot(_steeper, z) == dot(v, b) - dot(v, z) + t * (dot(w, b) - dot(w, z)),
    unfold=[dot],
)
_enough = (abs(r) + 1) / s
_outweighs = prove("a multiple outweighs any number", implies(s > 0, (_enough > 0) & (r + _enough * s > 0)))
_keeps = prove("a product that is not negative", implies((t > 0) & (s >= 0), t * s >= 0))
_multiple = _enough.where(r=dot(v, b) - dot(v, u), s=dot(w, b) - dot(w, u))
_tilted = define("tilted", [v, w, b, u], _steeper.where(t=_multiple))
_tilt = _tilted(v, w, b, u)
_one_more = prove(
    "tilting puts one more point below b, and keeps the others there",
    implies(
        dot(w, u) < dot(w, b),
        (dot(_tilt, u) < dot(_tilt, b))
        & implies((dot(w, z) <= dot(w, b)) & (dot(v, z) < dot(v, b)), dot(_tilt, z) < dot(_tilt, b)),
    ),
    [
        _rise.of(t=_multiple),
        _rise.of(t=_multiple, z=u),
        _outweighs.of(r=dot(v, b) - dot(v, u), s=dot(w, b) - dot(w, u)),
        _keeps.of(t=_multiple, s=dot(w, b) - dot(w, z)),
    ],
    unfold=[_tilted],
)
_from_a = difference(b, a)
_apart = prove(
    "two points differ in height", implies(a != b, dot(_from_a, a) < dot(_from_a, b)), unfold=[dot]
)
_b_on_top = (dot(v, a) < dot(v, b)) & each(u, U, dot(v, u) < dot(v, b))
_earlier = choose(v, _b_on_top.where(U=U.init))
tie_broken = by_induction(
    "a direction puts b strictly above a and finitely many lower points",
    implies((a != b) & (dot(w, a) <= dot(w, b)) & each(u, U, dot(w, u) < dot(w, b)), exists(v, _b_on_top)),
    on=U,
    using=[
        members_split.of(S=U),
        last_member.of(S=U),
        _apart,
        choice(v, _b_on_top.where(U=U.init)),
        _one_more.of(v=_earlier, u=U.last).for_all("z"),
        _one_more.of(v=_earlier, u=U.last, z=a),
    ],
)

shielded = define(
    "shielded",
    [a, b, c, d],
    forall(v, (dot(v, b) >= dot(v, a)) | (dot(v, c) >= dot(v, a)) | (dot(v, d) >= dot(v, a))),
)
"""The condition that no line strictly separates `a` from `b`, `c` and `d`."""


def leans_left(upward: Term, direction: Term) -> Term:
    return cross(upward, direction) > 0


def _build_relative_height(direction: Term, point: Term) -> Term:
    return dot(direction, point) - dot(direction, b)


_three_directions = prove(
    "three directions of the plane are dependent",
    cross(w, u) * _build_relative_height(v, p)
    == cross(w, v) * _build_relative_height(u, p) + cross(v, u) * _build_relative_height(w, p),
    unfold=[dot, cross],
)
_two_directions = prove(
    "parallel directions give proportional heights",
    _build_relative_height(w, p) * _build_relative_height(u, q)
    - _build_relative_height(w, q) * _build_relative_height(u, p)
    == cross(w, u) * orientation(b, p, q),
    unfold=[dot, cross, orientation],
)
_wp, _wq, _wz, _up, _uq, _uz, _vp, _vq = variables("wp wq wz up uq uz vp vq", REAL)
_straddle = (_wp <= 0) & (_wq >= 0) & (_up < 0) & (_uq < 0)
_not_parallel = prove(
    "heights of one sign are not proportional to heights of both",
    implies(
        _straddle & (_wz != 0) & (_wp * _uz - _wz * _up == r * s) & (_wq * _uz - _wz * _uq == r * t), r != 0
    ),
)
_same_sign = prove(
    "the signs in a dependency of directions",
    implies(
        _straddle & (_vp < 0) & (_vq < 0) & (r * _vp == s * _up + t * _wp) & (r * _vq == s * _uq + t * _wq),
        implies(r > 0, s > 0) & implies(r < 0, s < 0),
    ),
)
_at_both = {
    f"{direction.value}{point.value}": _build_relative_height(direction, point)
    for direction in (w, u)
    for point in (p, q)
}
lean_alike = prove(
    "directions that put b over a lower and a higher point lean the same way",
    implies(
        all_of(
            dot(w, z) != dot(w, b),
            dot(w, p) <= dot(w, b),
            dot(w, b) <= dot(w, q),
            *(dot(direction, point) < dot(direction, b) for direction in (u, v) for point in (p, q)),
        ),
        (cross(w, u) != 0) & (leans_left(w, u) == leans_left(w, v)),
    ),
    [
        _three_directions,
        _three_directions.of(p=q),
        _two_directions.of(q=z),
        _two_directions.of(p=q, q=z),
        _not_parallel.of(
            **_at_both,
            wz=_build_relative_height(w, z),
            uz=_build_relative_height(u, z),
            r=cross(w, u),
            s=orientation(b, p, z),
            t=orientation(b, q, z),
        ),
        _same_sign.of(
            **_at_both,
            vp=_build_relative_height(v, p),
            vq=_build_relative_height(v, q),
            r=cross(w, u),
            s=cross(w, v),
            t=cross(v, u),
        ),
    ],
)
_turned = prove(
    "the opposite direction leans the other way", cross(u, _opposite) == -cross(u, w), unfold=[cross]
)
shielded_by_leaning = prove(
    "if b and a higher point x are cut off on the same side, no line parts b from a, x and a point z below",
    implies(
        all_of(
            dot(w, z) < dot(w, b),
            dot(w, a) <= dot(w, b),
            dot(w, b) <= dot(w, x),
            *(dot(c, b) < dot(c, point) for point in (a, x)),
            *(dot(d, point) < dot(d, b) for point in (x, z)),
            leans_left(w, c) == leans_left(w, d),
        ),
        shielded(b, a, x, z),
    ),
    [
        lean_alike.of(u=_opposite.where(w=c), p=a, q=x).for_all("v"),
        lean_alike.of(u=d, p=z, q=x).for_all("v"),
        _reversed.of(w=c),
        _turned.of(u=w, w=c),
    ],
    unfold=[shielded],
)
