"""Convex hulls of up to three points of the plane, and Radon's theorem. Points may be collinear or equal."""

from demur.learners.classes import HalfPlanes
from demur.learners.types import Point
from demur.symbolic.kernel import Step, choice, prove
from demur.symbolic.syntax.quantity import define, unfold_call
from demur.symbolic.syntax.sorts import REAL, pair_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    any_of,
    choose,
    exists,
    implies,
    maximum,
    pair,
    to_term,
    variable,
    variables,
)
from demur.symbolic.theories.learning import PLANE
from demur.symbolic.theories.plane import (
    a,
    b,
    c,
    cross,
    d,
    dot,
    h,
    halfplanes,
    normal,
    normal_orders,
    orientation,
    w,
)

WEIGHTS = pair_of(PLANE, PLANE)
"""The sort of four real weights, one for each of four points."""

m = variable("m", WEIGHTS)
i, j, k, n = variables("i j k n", REAL)


def weights(*four: Operand) -> Term:
    first, second, third, fourth = (to_term(weight, REAL) for weight in four)
    return pair(pair(first, second), pair(third, fourth))


def parts(four: Term) -> tuple[Term, Term, Term, Term]:
    return four.first.first, four.first.second, four.second.first, four.second.second


_i, _j, _k, _n = parts(m)
balances = define(
    "balances",
    [m, a, b, c, d],
    all_of(
        _i + _j + _k + _n == 0,
        _i * a.first + _j * b.first + _k * c.first + _n * d.first == 0,
        _i * a.second + _j * b.second + _k * c.second + _n * d.second == 0,
    ),
)
"""The condition that `m` is an affine dependency of `a`, `b`, `c` and `d`.

The points of positive weight and those of negative weight then have the same weighted mean.
"""


def _has_hull_intersection(first_points: list[Point], second_points: list[Point]) -> bool:
    return not HalfPlanes().consistent([*((x, 0) for x in first_points), *((x, 1) for x in second_points)])


_inside = balances(m, a, b, c, d) & (_i < 0) & (_j >= 0) & (_k >= 0) & (_n >= 0)
in_triangle = define(
    "in_triangle",
    [a, b, c, d],
    exists(m, _inside),
    python=lambda a, b, c, d: _has_hull_intersection([a], [b, c, d]),
    text="{a} ∈ conv({b}, {c}, {d})",
    latex=r"{a} \in \mathrm{{conv}}({b}, {c}, {d})",
)
_meeting = balances(m, a, b, c, d) & (_i >= 0) & (_j >= 0) & (_i + _j > 0) & (_k <= 0) & (_n <= 0)
segments_meet = define(
    "segments_meet",
    [a, b, c, d],
    exists(m, _meeting),
    python=lambda a, b, c, d: _has_hull_intersection([a, b], [c, d]),
    text="conv({a}, {b}) meets conv({c}, {d})",
    latex=r"\mathrm{{conv}}({a}, {b}) \cap \mathrm{{conv}}({c}, {d}) \neq \emptyset",
)
one_inside = define(
    "one_inside",
    [a, b, c, d],
    in_triangle(a, b, c, d) | in_triangle(b, a, c, d) | in_triangle(c, a, b, d) | in_triangle(d, a, b, c),
    text="one of {a}, {b}, {c}, {d} lies in the hull of the others",
    latex=r"\text{{one of }} {a}, {b}, {c}, {d} \text{{ lies in the hull of the others}}",
)

_balanced = balances(weights(i, j, k, n), a, b, c, d)
_some_weight = (i != 0) | (j != 0) | (k != 0) | (n != 0)
weights_cancel = prove("the weights sum to zero", implies(_balanced, i + j + k + n == 0), unfold=[balances])
_symmetries = prove(
    "a dependency in another order, or negated",
    all_of(
        _balanced == balances(weights(-i, -j, -k, -n), a, b, c, d),
        _balanced == balances(weights(j, i, k, n), b, a, c, d),
        _balanced == balances(weights(k, i, j, n), c, a, b, d),
        _balanced == balances(weights(n, i, j, k), d, a, b, c),
        _balanced == balances(weights(i, k, j, n), a, c, b, d),
        _balanced == balances(weights(i, n, j, k), a, d, b, c),
    ),
    unfold=[balances],
)
_either_sign = [_symmetries, weights_cancel]
_signed = weights(i, j, k, n), weights(-i, -j, -k, -n)
_is_inside = prove("weights for a triangle", implies(_inside, in_triangle(a, b, c, d)), unfold=[in_triangle])
_is_crossing = prove(
    "weights for two segments", implies(_meeting, segments_meet(a, b, c, d)), unfold=[segments_meet]
)
alone_inside = prove(
    "a point whose weight alone has its sign lies in the hull of the others",
    implies(
        _balanced & (((i < 0) & (j >= 0) & (k >= 0) & (n >= 0)) | ((i > 0) & (j <= 0) & (k <= 0) & (n <= 0))),
        in_triangle(a, b, c, d),
    ),
    [_symmetries, *(_is_inside.of(m=signed) for signed in _signed)],
)
two_against_two = prove(
    "two weights against two make segments meet",
    implies(
        _balanced
        & _some_weight
        & (((i >= 0) & (j >= 0) & (k <= 0) & (n <= 0)) | ((i <= 0) & (j <= 0) & (k >= 0) & (n >= 0))),
        segments_meet(a, b, c, d),
    ),
    [*_either_sign, *(_is_crossing.of(m=signed) for signed in _signed)],
)
_each_alone = [
    alone_inside,
    alone_inside.of(i=j, j=i, a=b, b=a),
    alone_inside.of(i=k, j=i, k=j, a=c, b=a, c=b),
    alone_inside.of(i=n, j=i, k=j, n=k, a=d, b=a, c=b, d=c),
]
weightless_point = prove(
    "in a dependency of three points, one lies between the others",
    implies(_balanced & _some_weight & ((i == 0) | (j == 0) | (k == 0) | (n == 0)), one_inside(a, b, c, d)),
    [*_either_sign, *_each_alone],
    unfold=[one_inside],
)


def spread(fact: Step, four: Term, **points: Term) -> Step:
    """Return `fact` with its weights i, j, k and n replaced by the components of `four`.

    `points` maps further variable names of `fact` to their values.
    """
    return fact.of(**dict(zip("ijkn", parts(four), strict=True)), **points)


_cofactors = weights(orientation(b, c, d), -orientation(a, c, d), orientation(a, b, d), -orientation(a, b, c))
_by_areas = prove(
    "the areas of the four triangles balance the points",
    balances(_cofactors, a, b, c, d),
    unfold=[balances, orientation, cross],
)
_on_a_line = [
    *(
        weights(r - q, p - r, q - p, 0)
        for p, q, r in [(a.first, b.first, c.first), (a.second, b.second, c.second)]
    ),
    weights(1, -1, 0, 0),
]
_by_gaps = prove(
    "the gaps between three collinear points balance them",
    implies(orientation(a, b, c) == 0, all_of(*(balances(gaps, a, b, c, d) for gaps in _on_a_line[:2]))),
    unfold=[balances, orientation, cross],
)
_by_repeat = prove(
    "a repeated point balances itself",
    implies(a == b, balances(_on_a_line[2], a, b, c, d)),
    unfold=[balances],
)
_dependent = balances(m, a, b, c, d) & any_of(*(weight != 0 for weight in parts(m)))
collinear_dependent = prove(
    "three collinear points are affinely dependent",
    implies(orientation(a, b, c) == 0, exists(m, _dependent & (_n == 0))),
    [_by_gaps, _by_repeat],
)
dependency = define("dependency", [a, b, c, d], choose(m, _dependent))
dependent = prove(
    "four points of the plane are affinely dependent",
    _dependent.where(m=dependency(a, b, c, d)),
    [_by_areas, collinear_dependent, choice(m, _dependent)],
    unfold=[dependency],
)
collinear_inside = prove(
    "of three collinear points, one lies between the others",
    implies(orientation(a, b, c) == 0, one_inside(a, b, c, d)),
    [collinear_dependent, spread(weightless_point, m).for_all("m")],
)

_partition = (
    one_inside(a, b, c, d) | segments_meet(a, b, c, d) | segments_meet(a, c, b, d) | segments_meet(a, d, b, c)
)
_by_signs = prove(
    "the signs of a dependency split the points",
    implies(_balanced & _some_weight, _partition),
    [
        *_either_sign,
        *_each_alone,
        two_against_two,
        two_against_two.of(j=k, k=j, b=c, c=b),
        two_against_two.of(j=n, k=j, n=k, b=d, c=b, d=c),
    ],
    unfold=[one_inside],
)
radon = prove("Radon's theorem", _partition, [dependent, spread(_by_signs, dependency(a, b, c, d))])

_p, _q, _r, _s, _t, _u = variables("p q r s t u", REAL)
vanishes = prove(
    "a combination of zeros", implies((_p == 0) & (_q == 0) & (_r == 0), _s * _p + _t * _q + _u * _r == 0)
)
_moments = dict(
    zip("pqr", (equation.arguments[0] for equation in unfold_call(_balanced).arguments), strict=True)
)
_rises = j * (dot(w, b) - dot(w, a)) + k * (dot(w, c) - dot(w, a)) + n * (dot(w, d) - dot(w, a))
heights_balance = prove(
    "a dependency balances heights in every direction",
    implies(_balanced, _rises == 0),
    [
        prove(
            "the heights combine the three equations",
            _rises == -dot(w, a) * _moments["p"] + w.first * _moments["q"] + w.second * _moments["r"],
            unfold=[dot],
        ),
        vanishes.of(**_moments, s=-dot(w, a), t=w.first, u=w.second),
    ],
    unfold=[balances],
)
_weighted_below = prove(
    "a weighted sum of negative numbers",
    implies(
        all_of(j >= 0, k >= 0, n >= 0, j + k + n > 0, _p < 0, _q < 0, _r < 0), j * _p + k * _q + n * _r < 0
    ),
)
_corner_as_high = (dot(w, b) >= dot(w, a)) | (dot(w, c) >= dot(w, a)) | (dot(w, d) >= dot(w, a))
_mean_below_corner = prove(
    "a weighted mean is not above all its points",
    implies(_inside.where(m=weights(i, j, k, n)), _corner_as_high),
    [
        weights_cancel,
        heights_balance,
        _weighted_below.of(p=dot(w, b) - dot(w, a), q=dot(w, c) - dot(w, a), r=dot(w, d) - dot(w, a)),
    ],
)
corner_as_high = prove(
    "in any direction, some corner of a triangle is as high as a point in it",
    implies(in_triangle(a, b, c, d), _corner_as_high),
    [choice(m, _inside), spread(_mean_below_corner, choose(m, _inside))],
    unfold=[in_triangle],
)

sides_balance = prove(
    "a dependency balances the sides of the line through two of its points",
    implies(_balanced, k * orientation(a, b, c) + n * orientation(a, b, d) == 0),
    [heights_balance.of(w=pair(a.second - b.second, b.first - a.first))],
    unfold=[dot, orientation, cross],
)
crossing = define("crossing", [a, b, c, d], choose(m, _meeting))
"""Weights that witness the intersection of the segments `a` `b` and `c` `d`, if they intersect."""

cross_properly = prove(
    "segments cross properly unless one of their ends lies in the hull of the others",
    implies(
        segments_meet(a, b, c, d) & ~one_inside(a, b, c, d),
        all_of(balances(weights(*parts(m)), a, b, c, d), _i > 0, _j > 0, _k < 0, _n < 0),
    ).where(m=crossing(a, b, c, d)),
    [choice(m, _meeting), spread(weightless_point, crossing(a, b, c, d))],
    unfold=[segments_meet, crossing],
)

_higher_end = maximum(dot(w, c), dot(w, d))
_separated = (dot(w, a) > _higher_end) & (dot(w, b) > _higher_end)
_not_separated = prove(
    "two means that agree are not strictly in order",
    implies(_meeting.where(m=weights(i, j, k, n)), ~_separated),
    [
        weights_cancel,
        heights_balance,
        prove(
            "heights from another level",
            implies(
                i + j + k + n == 0,
                j * (_q - _p) + k * (_r - _p) + n * (_s - _p)
                == i * (_p - _t) + j * (_q - _t) + k * (_r - _t) + n * (_s - _t),
            ),
        ).of(p=dot(w, a), q=dot(w, b), r=dot(w, c), s=dot(w, d), t=_higher_end),
        prove(
            "a sum of products of like signs",
            implies(
                all_of(i >= 0, j >= 0, i + j > 0, k <= 0, n <= 0, _p > 0, _q > 0, _r <= 0, _s <= 0),
                i * _p + j * _q + k * _r + n * _s > 0,
            ),
        ).of(**{name: dot(w, point) - _higher_end for name, point in zip("pqrs", (a, b, c, d), strict=True)}),
    ],
)
segments_not_parted = prove(
    "no line separates two segments that meet",
    implies(segments_meet(a, b, c, d), ~_separated),
    [choice(m, _meeting), spread(_not_separated, choose(m, _meeting))],
    unfold=[segments_meet],
)

triangle_shares_a_label = prove(
    "a half-plane labels a point of a triangle as it labels some corner",
    implies(halfplanes(h) & in_triangle(a, b, c, d), (h(a) == h(b)) | (h(a) == h(c)) | (h(a) == h(d))),
    [normal_orders.of(label=h(a)), corner_as_high.of(w=normal(h, h(a)))],
)
segments_share_a_label = prove(
    "a half-plane does not separate two segments that meet",
    implies(halfplanes(h) & segments_meet(a, b, c, d) & (h(a) == h(b)), (h(a) == h(c)) | (h(a) == h(d))),
    [normal_orders.of(label=h(a)), segments_not_parted.of(w=normal(h, h(a)))],
)
