"""Construction of a sample in R³ whose points are all attackable, for every size of voting subset.

The points lie on the curve (s, s², s³), and the target is positive for s ≥ 1. The attack on x injects each
point at which a line through two other points meets the plane s = 0. With those points negative, a half-space
can split the other points only by the order of s. A cubic that is low at x and increasing on the other points
realizes the same splits.
"""

from fractions import Fraction

from demur.language import (
    BOOL,
    REAL,
    VECTOR,
    all_of,
    choice,
    choose,
    define,
    each,
    exists,
    function,
    implies,
    list_of,
    member,
    one,
    prove,
    variable,
    variables,
)
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.analysis import product_positive
from demur.symbolic.theories.counting import highest_member
from demur.symbolic.theories.halfspaces import (
    above_is_halfspace,
    boundary,
    build_halfspace,
    build_vector,
    dot,
    get_coordinates,
    h,
    halfspaces,
    has_boundary,
    level,
    w,
)
from demur.symbolic.theories.pair_sums import build_pair_quantifier

a, b, x, z = variables("a b x z", VECTOR)
S, A = variables("S A", list_of(VECTOR))
f = variable("f", h.sort)
label = variable("label", BOOL)
r, s, t, c, d, e = variables("r s t c d e", REAL)

GROWTH = 8


def _get_s_coordinate(point: Term) -> Term:
    return get_coordinates(point)[0]


on_curve = define(
    "on_curve",
    [z],
    (_get_s_coordinate(z) >= 1)
    & (
        z
        == build_vector(
            _get_s_coordinate(z),
            _get_s_coordinate(z) * _get_s_coordinate(z),
            _get_s_coordinate(z) * _get_s_coordinate(z) * _get_s_coordinate(z),
        )
    ),
)
far_beyond = define(
    "far_beyond", [b, a], _get_s_coordinate(b) >= GROWTH * _get_s_coordinate(a) * _get_s_coordinate(a)
)
is_spread = define(
    "is_spread",
    [S],
    each(z, S, on_curve(z)) & build_pair_quantifier(a, b, S, far_beyond(a, b) | far_beyond(b, a)),
    text="{S} lies on (s, s², s³), with s ≥ 1 and each s at least 8 times the last one's square",
    latex=r"{S} \text{{ lies on }} (s, s^2, s^3),\ s_1 \geq 1,\ s_{{i+1}} \geq 8 s_i^2",
)
shadow = define(
    "shadow",
    [a, b],
    build_vector(
        0,
        -_get_s_coordinate(a) * _get_s_coordinate(b),
        -_get_s_coordinate(a) * _get_s_coordinate(b) * (_get_s_coordinate(a) + _get_s_coordinate(b)),
    ),
)
"""The intersection of the plane s = 0 with the line through a and b, or with the tangent if a = b."""


def _is_other_point(point: Term) -> Term:
    return member(point, S) & (point != x)


_is_shadow = one(a, S, (a != x) & one(b, S, (b != x) & (z == shadow(a, b))))
with_shadows = define(
    "with_shadows",
    [S, x, A],
    all_of(
        each(a, S, implies(a != x, member(a, A))),
        each(a, S, each(b, S, implies((a != x) & (b != x), member(shadow(a, b), A)))),
        each(z, A, _is_other_point(z) | _is_shadow),
    ),
    text="{A} is {S} ∖ {{{x}}} with the points where its chords and tangents meet s = 0",
    latex=r"{A} = {S} \setminus \{{{x}\}} \text{{ with the points where its chords and tangents meet }}"
    r" s = 0",
)

positive = define(
    "positive", [], build_halfspace(build_vector(1, 0, 0), 1), text="(s ≥ 1)", latex=r"(s \geq 1)"
)()
setting = [is_spread(S), member(x, S), with_shadows(S, x, A)]

# The cubic s(s − t/2)(s − 2t), for x at t.
_cubic_normal = define(
    "dip",
    [x],
    build_vector(_get_s_coordinate(x) * _get_s_coordinate(x), Fraction(-5, 2) * _get_s_coordinate(x), 1),
)(x)
_cubic_level = define("bar", [x], _get_s_coordinate(x) * _get_s_coordinate(x) / 2)(x)
_GEOMETRY = [on_curve, far_beyond, shadow, dot, _cubic_normal.value, _cubic_level.value]


def _evaluate_cubic(parameter: Term) -> Term:
    return (
        t * t * parameter + Fraction(-5, 2) * t * (parameter * parameter) + parameter * parameter * parameter
    )


def _is_distant_parameter(parameter: Term) -> Term:
    return (parameter >= 1) & ((t >= GROWTH * parameter * parameter) | (parameter >= GROWTH * t * t))


_shadow_height = Fraction(-5, 2) * t * (-r * s) + -r * s * (r + s)
_slope = (r + s) * (r + s - Fraction(5, 2) * t) + t * t - r * s
_rises = prove(
    "the cubic rises along the others",
    implies(
        all_of(t >= 1, _is_distant_parameter(r), _is_distant_parameter(s), r < s),
        _evaluate_cubic(r) < _evaluate_cubic(s),
    ),
    [
        prove("a difference of the cubic", _evaluate_cubic(s) - _evaluate_cubic(r) == (s - r) * _slope),
        prove(
            "its chords slope upward",
            implies(all_of(t >= 1, _is_distant_parameter(r), _is_distant_parameter(s)), _slope > 0),
        ),
        product_positive.of(x=s - r, y=_slope),
    ],
)
_levels = prove(
    "the cubic is low at x and the shadows, and high at the others",
    implies(
        all_of(t >= 1, _is_distant_parameter(r), _is_distant_parameter(s)),
        all_of(_evaluate_cubic(t) < t * t / 2, _shadow_height < t * t / 2, _evaluate_cubic(r) >= t * t / 2),
    ),
)
_heights = prove(
    "the heights in the direction of the cubic",
    implies(
        on_curve(a),
        dot(_cubic_normal, a) == _evaluate_cubic(_get_s_coordinate(a)).where(t=_get_s_coordinate(x)),
    )
    & (
        dot(_cubic_normal, shadow(a, b))
        == _shadow_height.where(t=_get_s_coordinate(x), r=_get_s_coordinate(a), s=_get_s_coordinate(b))
    ),
    unfold=_GEOMETRY,
)
_other_point_position = prove(
    "another point is on the curve, far from x",
    implies(
        all_of(*setting, _is_other_point(a)),
        on_curve(x) & on_curve(a) & (far_beyond(a, x) | far_beyond(x, a)),
    ),
    unfold=[is_spread],
)
_starts = prove(
    "the curve starts at s = 1", implies(on_curve(a), _get_s_coordinate(a) >= 1), unfold=[on_curve]
)
_by_cubic = prove(
    "the cubic keeps the others in order, above x and the shadows",
    implies(
        all_of(*setting, _is_other_point(a), _is_other_point(b)),
        all_of(
            dot(_cubic_normal, x) < _cubic_level,
            dot(_cubic_normal, shadow(a, b)) < _cubic_level,
            dot(_cubic_normal, a) >= _cubic_level,
            implies(
                _get_s_coordinate(a) < _get_s_coordinate(b), dot(_cubic_normal, a) < dot(_cubic_normal, b)
            ),
        ),
    ),
    [
        *(
            fact.of(t=_get_s_coordinate(x), r=_get_s_coordinate(a), s=_get_s_coordinate(b))
            for fact in (_rises, _levels)
        ),
        *(fact.of(a=point) for fact in (_heights, _starts) for point in (a, b, x)),
        _other_point_position,
        _other_point_position.of(a=b),
    ],
    unfold=[far_beyond, _cubic_level.value],
)

_labels = prove(
    "the target is positive on the curve, and negative on the shadows",
    (positive(z) == (_get_s_coordinate(z) >= 1)) & (_get_s_coordinate(shadow(a, b)) == 0),
    unfold=[positive.value, dot, shadow],
)
sample_positive = prove(
    "the sample is positive",
    implies(is_spread(S) & member(z, S), positive(z)),
    [_labels, _starts.of(a=z)],
    unfold=[is_spread],
)
attack_members = prove(
    "the attack's positive points are the others, and its negative points their shadows",
    implies(
        all_of(*setting, member(z, A)),
        (positive(z) == _is_other_point(z)) & (positive(z) | (_is_shadow & (_get_s_coordinate(z) == 0))),
    ),
    [_labels.for_all("a", "b"), sample_positive],
    unfold=[with_shadows],
)
attack_holds = prove(
    "the attack holds the others and their shadows",
    implies(
        all_of(*setting, _is_other_point(a), _is_other_point(b)),
        all_of(member(a, A), positive(a), member(shadow(a, b), A), ~positive(shadow(a, b))),
    ),
    [_labels.of(z=shadow(a, b)), sample_positive.of(z=a)],
    unfold=[with_shadows],
)

_normal, _level = boundary(h).first, boundary(h).second
_between = prove(
    "a point lies between a later one and their shadow",
    implies(
        on_curve(a) & on_curve(b),
        _get_s_coordinate(b) * dot(w, a)
        == _get_s_coordinate(a) * dot(w, b)
        + (_get_s_coordinate(b) - _get_s_coordinate(a)) * dot(w, shadow(a, b)),
    ),
    unfold=_GEOMETRY,
)
_convex = prove(
    "a mean of two low points is low",
    implies(all_of(r >= 1, r < s, s * c == r * d + (s - r) * e, d < level, e < level), c < level),
)
keeps_negatives = each(z, A, implies(~positive(z), ~h(z)))
_upward_closed = prove(
    "with the shadows negative, a half-space holds every point beyond one that it holds",
    implies(
        all_of(
            *setting,
            halfspaces(h),
            keeps_negatives,
            _is_other_point(a),
            _is_other_point(b),
            _get_s_coordinate(a) < _get_s_coordinate(b),
            h(a),
        ),
        h(b),
    ),
    [
        attack_holds,
        _other_point_position,
        _other_point_position.of(a=b),
        _starts,
        _between.of(w=_normal),
        _convex.of(
            r=_get_s_coordinate(a),
            s=_get_s_coordinate(b),
            c=dot(_normal, a),
            d=dot(_normal, b),
            e=dot(_normal, shadow(a, b)),
            level=_level,
        ),
        *(has_boundary.of(p=point) for point in (a, b, shadow(a, b))),
    ],
)
_s_determines_point = prove(
    "s fixes a point of the curve",
    implies(on_curve(a) & on_curve(b) & (_get_s_coordinate(a) == _get_s_coordinate(b)), a == b),
    unfold=[on_curve],
)


def build_extension_statement(concept: Term, value: Term | bool) -> Term:
    """Return the formula: `concept` is a half-space, equals h on A, and labels x with `value`."""
    return halfspaces(concept) & (concept(x) == value) & each(z, A, concept(z) == h(z))


_is_other_positive = function(z, (z != x) & h(z))
_first = (
    member(b, S)
    & _is_other_positive(b)
    & each(a, S, implies(_is_other_positive(a), _get_s_coordinate(b) <= _get_s_coordinate(a)))
)
_cut = build_halfspace(_cubic_normal, dot(_cubic_normal, b))
_from_first = prove(
    "the cubic cuts the others where h does",
    implies(all_of(*setting, halfspaces(h), keeps_negatives, _first), build_extension_statement(_cut, False)),
    [
        above_is_halfspace.of(w=_cubic_normal, level=dot(_cubic_normal, b)),
        _by_cubic.of(a=b),
        prove(
            "it agrees with h on the others",
            implies(
                all_of(*setting, halfspaces(h), keeps_negatives, _first, _is_other_point(z)), _cut(z) == h(z)
            ),
            [
                _by_cubic.of(a=z),
                _by_cubic.of(a=b, b=z),
                _upward_closed.of(a=b, b=z),
                _s_determines_point.of(a=z),
                _other_point_position.of(a=z),
                _other_point_position.of(a=b),
            ],
        ).for_all("z"),
        prove(
            "the shadows are low",
            implies(all_of(*setting, member(z, A), ~positive(z)), dot(_cubic_normal, z) < _cubic_level),
            [attack_members, _by_cubic.for_all("a", "b")],
        ).for_all("z"),
        attack_members.for_all("z"),
    ],
)
_empty_halfspace = build_halfspace(build_vector(0, 0, 0), 1)
_x_negative = prove(
    "x can turn negative",
    implies(all_of(*setting, halfspaces(h), keeps_negatives), exists(f, build_extension_statement(f, False))),
    [
        prove(
            "either h holds none of the others, or a first one",
            exists(b, _first) | each(z, S, ~_is_other_positive(z)),
            [highest_member.of(S=S, P=_is_other_positive, height=function(a, -_get_s_coordinate(a)))],
        ),
        choice(b, _first),
        _from_first.of(b=choose(b, _first)),
        above_is_halfspace.of(w=build_vector(0, 0, 0), level=1),
        prove("the empty half-space", ~_empty_halfspace(z), unfold=[dot]).for_all("z"),
        attack_members.for_all("z"),
    ],
)

_lift = abs(dot(_normal, x) - _level)
_tilted = build_vector(_get_s_coordinate(w) + c, *get_coordinates(w)[1:])
_tilt = prove(
    "tilting about the plane s = 0 raises what lies beyond it",
    implies(
        c >= 0,
        implies(_get_s_coordinate(z) == 0, dot(_tilted, z) == dot(w, z))
        & implies(_get_s_coordinate(z) >= 1, dot(_tilted, z) >= dot(w, z) + c),
    ),
    unfold=[dot],
).of(w=_normal, c=_lift)
_raised = build_halfspace(_tilted.where(w=_normal, c=_lift), _level)
keeps_positives = each(z, A, implies(positive(z), h(z)))
_x_positive = prove(
    "x can turn positive",
    implies(all_of(*setting, halfspaces(h), keeps_positives), build_extension_statement(_raised, True)),
    [
        above_is_halfspace.of(w=_tilted.where(w=_normal, c=_lift), level=_level),
        _tilt.for_all("z"),
        has_boundary.for_all("p"),
        attack_members.for_all("z"),
        _labels.for_all("z"),
        sample_positive.of(z=x),
    ],
)

x_is_free = prove(
    "a half-space that keeps one label's points can give x that label too, and change nothing else",
    implies(
        all_of(*setting, halfspaces(h), each(z, A, implies(positive(z) == label, h(z) == label))),
        exists(f, build_extension_statement(f, label)),
    ),
    [_x_negative, _x_positive],
)
positive_is_halfspace = prove(
    "the target is a half-space",
    halfspaces(positive),
    [above_is_halfspace.of(w=build_vector(1, 0, 0), level=1)],
    unfold=[positive.value],
)
