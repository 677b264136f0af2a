"""Theorem 2.37: boxes have at most 2p positives in the disagreement region, and VC dimension 2p."""

from fractions import Fraction

from demur.claims.thesis.theorem_2_37_attackable import HEADLINE, cut_off, extremes, one_farthest, others
from demur.claims.thesis.theorem_2_37_evidence import LOW_DIMENSIONS, SOURCE
from demur.language import (
    INT,
    REAL,
    any_of,
    boxes,
    by,
    by_induction,
    claim,
    count,
    define,
    define_recursive,
    definition,
    disagrees,
    each,
    empty,
    exists,
    forall,
    function,
    if_,
    implies,
    labelled,
    length,
    member,
    prove,
    size,
    statement,
    variable,
    variables,
    without,
)
from demur.symbolic.syntax.operators import count_of
from demur.symbolic.theories.boxes import (
    H,
    S,
    a,
    b,
    box_has_ends,
    coordinate,
    h,
    i,
    is_axis,
    is_box,
    is_within_bounds,
    p,
    target,
    x,
    z,
)
from demur.symbolic.theories.counting import member_append, member_without, pointwise
from demur.symbolic.theories.counting_bounds import union_bound
from demur.symbolic.theories.learning import disagrees_means, fits_empty, fits_labelled
from demur.symbolic.theories.shattering import copies, distinct, has_dimension, shatters

j, k, n = variables("j k n", INT)
s = variable("s", REAL)
g = variable("g", h.sort)

farthest = define("farthest", [target, S, i, x], any_of(*extremes))(target, S, i, x)
on_some_side = exists(i, is_axis & farthest)
separable = define(
    "separable",
    [p, target, S, x],
    target(x) & exists(h, boxes(p)(h) & ~h(x) & each(z, S, implies(others, h(z)))),
)(p, target, S, x)
"""The formula that x is positive and some box contains the other positives of S but not x."""

few_separable = prove(
    "a box can leave out at most 2p positives singly",
    implies(p >= 1, count(x, S, separable) <= 2 * p),
    [
        prove(
            "such a positive is the farthest on some side",
            implies(separable, on_some_side),
            [box_has_ends.for_all("h"), cut_off.for_all("h", "a", "b")],
            unfold=[separable.value, farthest.value],
        ).for_all("x"),
        pointwise(x, S, [separable], [on_some_side]),
        prove(
            "an axis has two sides",
            count(x, S, farthest) <= 2,
            [*one_farthest, pointwise(x, S, [farthest], extremes)],
            unfold=[farthest.value],
        ).for_all("i"),
        union_bound.of(S=S, k=p, case=function(i, x, farthest), c=2),
    ],
)

rest = without(S, x)
in_dispute = target(x) & disagrees(boxes(p), labelled(target, rest), x)
disputed_positives = claim(
    "thesis/theorem-2.37/disputed-positives",
    given=[p >= 1, boxes(p)(target)],
    then=count(x, S, in_dispute) <= 2 * p,
    says="At most 2p positives of a sample are left in dispute by its other points.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        prove(
            "a box leaves such a positive out",
            implies(in_dispute, separable),
            [
                disagrees_means.of(F=boxes(p), H=labelled(target, rest), x=x),
                fits_labelled.of(f=h, h=target, S=rest).for_all("h"),
                member_without.of(S=S, a=x, z=z).for_all("z"),
            ],
            unfold=[separable.value],
        ).for_all("x"),
        pointwise(x, S, [in_dispute], [separable]),
        few_separable,
    ),
    twin=statement([p >= 1, boxes(p)(target)], count(x, S, in_dispute) <= 2 * p - 1),
    hints=LOW_DIMENSIONS,
    effort=0.3,
    expect="proved",
)

# No more than 2p points are shattered

start = empty(H.sort)
shattered = shatters(boxes(p), start, S)
everything = function(z, True)
all_separable = prove(
    "a box leaves out any one point of a shattered set",
    implies(shattered & member(x, S), separable.where(target=everything)),
    [
        prove(
            "every labelling occurs", implies(shattered, copies(boxes(p), start, S, g)), unfold=[shatters]
        ).of(g=function(z, z != x))
    ],
    unfold=[copies, separable.value],
)
at_most = prove(
    "a shattered list has at most 2p points",
    implies((p >= 1) & shattered, length(S) <= 2 * p),
    [
        prove("shattered points are distinct", implies(shattered, distinct(S)), unfold=[shatters]),
        by_induction(
            "distinct entries are as many members",
            implies(distinct(S), size(S) == length(S)),
            on=S,
            unfold=[distinct, count_of, length],
        ),
        all_separable.for_all("x"),
        pointwise(x, S, [everything(x)], [separable.where(target=everything)]),
        few_separable.of(target=everything),
    ],
)

# The points at ±1 on each axis are shattered

on_axis = define_recursive(
    "on_axis",
    [n, j, s],
    on=n,
    base=empty(x.sort),
    step=lambda earlier: earlier.append(if_(n == j, s, Fraction(0))),
)
"""The point of Rⁿ at s on axis j."""

unit = on_axis(n, j, s)
coordinates = by_induction(
    "the coordinates of a point on an axis",
    (length(unit) == if_(n >= 0, n, 0))
    & (coordinate(unit, i) == if_((i == j) & (i >= 1) & (i <= n), s, Fraction(0))),
    on=n,
    using=[definition(unit)],
    unfold=[length, coordinate],
)
axis_point_coordinates = coordinates.of(n=p).for_all("i", "j", "s")

cross = define_recursive(
    "cross",
    [p, k],
    on=k,
    base=empty(S.sort),
    step=lambda earlier: earlier.append(on_axis(p, k, 1)).append(on_axis(p, k, -1)),
)
halfway = cross(p, k - 1).append(on_axis(p, k, 1))
appended = [(cross(p, k - 1), on_axis(p, k, 1)), (halfway, on_axis(p, k, -1))]
tip_at = (j >= 1) & (j <= k) & ((z == on_axis(p, j, 1)) | (z == on_axis(p, j, -1)))
tips = by_induction(
    "the members of the cross",
    implies(member(z, cross(p, k)), exists(j, tip_at)),
    on=k,
    using=[
        definition(cross(p, k)),
        definition(member(z, empty(S.sort))),
        *(member_append.of(S=earlier, a=tip, z=z) for earlier, tip in appended),
    ],
)
new_tip = prove(
    "a tip on a later axis is new",
    implies((k >= 1) & (k <= p) & (s != 0), ~member(on_axis(p, k, s), cross(p, k - 1))),
    [tips.of(k=k - 1, z=on_axis(p, k, s)), coordinates.of(n=p, i=k).for_all("j", "s")],
)
has_2k = by_induction(
    "the cross on k axes has 2k distinct points",
    implies((k >= 0) & (k <= p), distinct(cross(p, k)) & (length(cross(p, k)) == 2 * k)),
    on=k,
    using=[
        definition(cross(p, k)),
        *(
            definition(operator(points))
            for operator in (length, distinct)
            for points in (empty(S.sort), *(earlier.append(tip) for earlier, tip in appended))
        ),
        member_append.of(S=cross(p, k - 1), a=on_axis(p, k, 1), z=on_axis(p, k, -1)),
        *(fact.of(s=sign) for fact in (new_tip, coordinates.of(n=p, i=k, j=k)) for sign in (1, -1)),
    ],
)

low, high = (function(i, if_(g(on_axis(p, i, sign)), Fraction(sign), Fraction(0))) for sign in (-1, 1))
reaching = define(
    "reaching", [p, g], function(x, forall(i, implies(is_axis, is_within_bounds(x, low, high))))
)(p, g)
"""The box around the origin that contains exactly those points ±eᵢ that g labels 1."""

is_a_box = prove("ends make a box", implies(is_box(p, h, a, b), boxes(p)(h)), unfold=[boxes])
any_labelling = prove(
    "a box reaches any chosen tips of the cross",
    copies(boxes(p), start, cross(p, p), g),
    [
        is_a_box.of(h=reaching, a=low, b=high),
        prove("its ends", is_box(p, reaching, low, high), unfold=[is_box, reaching.value]),
        prove(
            "it labels the tips as chosen",
            implies(tip_at.where(k=p), reaching(z) == g(z)),
            [axis_point_coordinates, *(coordinates.of(n=p, i=j, s=sign) for sign in (1, -1))],
            unfold=[reaching.value],
        ).for_all("z", "j"),
        tips.of(k=p).for_all("z"),
        fits_empty.of(h=reaching),
    ],
    unfold=[copies],
)
at_least = prove(
    "the 2p tips of the cross are shattered",
    implies(p >= 1, shattered.where(S=cross(p, p)) & (length(cross(p, p)) == 2 * p)),
    [any_labelling.for_all("g"), has_2k.of(k=p)],
    unfold=[shatters],
)

vc_dimension = claim(
    "thesis/theorem-2.37/vc-dimension",
    given=[p >= 1],
    then=has_dimension(boxes(p), 2 * p),
    says="Boxes of dimension p have VC dimension 2p.",
    source="Thesis, before Algorithm 4",
    kind="step",
    proof=by(at_least, at_most.for_all("S"), unfold=[has_dimension]),
    twin=statement([p >= 1], has_dimension(boxes(p), p + 1)),
    hints=LOW_DIMENSIONS,
    expect="proved",
)
