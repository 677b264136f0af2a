"""Paper, Section 4: half-planes have VC dimension 3."""

from fractions import Fraction
from functools import reduce
from itertools import combinations

from demur.claims.paper.theorem_2_votes import HEADLINE
from demur.language import (
    all_of,
    by,
    claim,
    definition,
    each,
    empty,
    exists,
    function,
    halfplanes,
    if_,
    implies,
    in_triangle,
    length,
    member,
    pair,
    prove,
    segments_meet,
    statement,
    variable,
)
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.counting import member_append, member_empty
from demur.symbolic.theories.hulls import corner_as_high, one_inside, radon, segments_not_parted
from demur.symbolic.theories.learning import fits_empty
from demur.symbolic.theories.plane import (
    H,
    S,
    a,
    above,
    above_is_halfplane,
    b,
    c,
    d,
    dot,
    h,
    normal_orders,
    w,
    z,
)
from demur.symbolic.theories.shattering import copies, distinct, has_dimension, shatters

g = variable("g", h.sort)
_start = empty(H.sort)
_shattered = shatters(halfplanes, _start, S)

_corners = [pair(Fraction(u), Fraction(v)) for u, v in ((0, 0), (1, 0), (0, 1))]
_prefixes = [reduce(Term.append, _corners[:size], empty(S.sort)) for size in range(4)]
_triangle = _prefixes[-1]
_signs = [if_(g(corner), Fraction(1), Fraction(-1)) for corner in _corners]
_slopes = pair(_signs[1] - _signs[0], _signs[2] - _signs[0])
_members = [
    member_empty.of(z=z).for_all("z"),
    *(
        member_append.of(S=prefix, a=corner, z=z).for_all("z")
        for prefix, corner in zip(_prefixes, _corners, strict=False)
    ),
]
_any_labelling = prove(
    "an affine function takes any signs on a triangle's corners",
    copies(halfplanes, _start, _triangle, g),
    [
        above_is_halfplane.of(w=_slopes, level=-_signs[0], label=1),
        fits_empty.of(h=above(_slopes, -_signs[0])),
        *_members,
    ],
    unfold=[copies, dot],
)
_three = prove(
    "three points are shattered",
    _shattered.where(S=_triangle) & (length(_triangle) == 3),
    [
        _any_labelling.for_all("g"),
        *_members,
        *(definition(operator(prefix)) for operator in (length, distinct) for prefix in _prefixes),
    ],
    unfold=[shatters],
)

_four = (a, b, c, d)
_different = all_of(*(member(point, S) for point in _four), *(u != v for u, v in combinations(_four, 2)))
_parts = prove(
    "a line parts any subset of a shattered set from the rest",
    implies(_shattered, exists(w, each(a, S, each(b, S, implies(g(a) & ~g(b), dot(w, a) > dot(w, b)))))),
    [
        prove(
            "every labelling occurs", implies(_shattered, copies(halfplanes, _start, S, g)), unfold=[shatters]
        ),
        normal_orders.of(label=1).for_all("h"),
    ],
    unfold=[copies],
)
_no_point_inside = prove(
    "no shattered point lies in the hull of three others",
    implies(_shattered & _different, ~in_triangle(a, b, c, d)),
    [_parts.of(g=function(z, z == a)), corner_as_high.for_all("w")],
)
_no_crossing = prove(
    "no two segments between shattered points meet",
    implies(_shattered & _different, ~segments_meet(a, b, c, d)),
    [_parts.of(g=function(z, (z == a) | (z == b))), segments_not_parted.for_all("w")],
)
_not_four = prove(
    "by Radon's theorem, no four points are shattered",
    ~(_shattered & _different),
    [radon, *(fact.for_all("a", "b", "c", "d") for fact in (_no_point_inside, _no_crossing))],
    unfold=[one_inside],
)
_starts = [S, S.init, S.init.init, S.init.init.init]
_last_four = dict(zip("abcd", (start.last for start in _starts), strict=True))
_at_most_three = prove(
    "a shattered list has at most three points",
    implies(_shattered, length(S) <= 3),
    [
        _not_four.of(**_last_four),
        prove("shattered points are distinct", implies(_shattered, distinct(S)), unfold=[shatters]),
        *(definition(operator(start)) for operator in (length, distinct) for start in _starts),
        *(definition(member(point, start)) for point in _last_four.values() for start in _starts),
    ],
)

vc_dimension = claim(
    "paper/theorem-2/vc-dimension",
    then=has_dimension(halfplanes, 3),
    says="Half-planes have VC dimension 3.",
    source="Paper, Section 4",
    kind="step",
    headline=HEADLINE,
    proof=by(_three, _at_most_three.for_all("S"), unfold=[has_dimension]),
    twin=statement([], has_dimension(halfplanes, 2)),
    expect="proved",
)
