"""Thesis, after Theorem 2.21: thresholds have star number 2, and intervals have an infinite star number."""

from fractions import Fraction
from itertools import combinations, permutations

from demur.claims.thesis.remark_2_9 import a, b, build_threshold, is_threshold, n, t, x, z
from demur.language import (
    REAL,
    all_of,
    by,
    by_induction,
    claim,
    define_recursive,
    definition,
    each,
    empty,
    function,
    implies,
    intervals,
    length,
    list_of,
    member,
    prove,
    statement,
    thresholds,
    variable,
)
from demur.symbolic.theories import learning
from demur.symbolic.theories.counting import member_append, member_empty
from demur.symbolic.theories.dimensions import SHATTERED, departs_alone, has_star, is_star, set_gives_star
from demur.symbolic.theories.line import h, threshold_is_monotone
from demur.symbolic.theories.shattering import distinct

ID = "thesis/star-number"
SOURCE = "thesis, the text after Theorem 2.21"

S = variable("S", list_of(REAL))
f = variable("f", h.sort)
_NONE = empty(S.sort)

_half = Fraction(1, 2)
_lists = [_NONE, _NONE.append(_half), _NONE.append(_half).append(1)]
_members = [
    member_empty.of(z=z).for_all("z"),
    *(member_append.of(S=points.init, a=points.last, z=z).for_all("z") for points in _lists[1:]),
]
_two_points = prove(
    "1/2 and 1 form a star round the threshold 1/2",
    is_star(thresholds, build_threshold(_half), _lists[2]) & (length(_lists[2]) == 2),
    [
        *(
            prove(
                f"the threshold {moved} differs at {point} alone",
                departs_alone(thresholds, build_threshold(_half), _lists[2], point),
                [is_threshold.of(t=moved), *_members],
                unfold=[departs_alone],
            )
            for point, moved in ((_half, 0), (Fraction(1), 1))
        ),
        is_threshold.of(t=_half),
        *_members,
        *(definition(operator(points)) for operator in (length, distinct) for points in _lists),
    ],
    unfold=[is_star],
)

_star = is_star(thresholds, f, S)
_no_middle = prove(
    "the centre is positive at the lower of two points of a star, and negative at the higher",
    implies(all_of(_star, member(x, S), member(z, S), x < z), f(x) & ~f(z)),
    [
        prove(
            "each of the two points has its concept",
            implies(_star & member(t, S), thresholds(f) & departs_alone(thresholds, f, S, t)),
            unfold=[is_star],
        ).of(t=point)
        for point in (x, z)
    ]
    + [threshold_is_monotone.of(x=z, z=x).for_all("h")],
    unfold=[departs_alone],
)
_starts = [S, S.init, S.init.init]
_last_three = [start.last for start in _starts]
_no_three = prove(
    "a star of thresholds has at most two points",
    implies(_star, length(S) <= 2),
    [
        prove(
            "its last three points differ",
            implies(
                _star & (length(S) >= 3),
                all_of(
                    *(member(u, S) for u in _last_three), *(u != v for u, v in combinations(_last_three, 2))
                ),
            ),
            [
                prove("its points are distinct", implies(_star, distinct(S)), unfold=[is_star]),
                *(definition(operator(start)) for operator in (length, distinct) for start in _starts),
                *(definition(member(point, start)) for point in _last_three for start in _starts),
            ],
        ),
        *(_no_middle.of(x=low, z=high) for low, high in permutations(_last_three, 2)),
    ],
)
_on_thresholds = prove(
    "thresholds have star number 2",
    has_star(thresholds, n) == (n <= 2),
    [_two_points, _no_three.for_all("f", "S")],
    unfold=[has_star],
)

_halving = define_recursive(
    "halving", [n, t], on=n, varying=[t], base=_NONE, step=lambda smaller: smaller(t / 2).append(t)
)
"""The n points t, t/2, t/4, ..."""

_points, _smaller = _halving(n, t), _halving(n - 1, t / 2)
_many_points = by_induction(
    "there are any number of distinct points in (0, t]",
    implies(t > 0, all_of(distinct(_points), length(_points) >= n, each(z, _points, (z > 0) & (z <= t)))),
    on=n,
    varying=[t],
    using=[
        *(definition(use) for use in (_points, distinct(_points), length(_points))),
        member_empty.of(z=z).for_all("z"),
        member_append.of(S=_smaller, a=t, z=z).for_all("z"),
    ],
)
_is_interval = prove(
    "an interval in [0, 1]",
    implies((a >= 0) & (b <= 1), intervals(function(z, (a <= z) & (z <= b)))),
    unfold=[intervals.value],
)
_centre = function(z, (a <= z) & (z <= b)).where(a=0, b=0)
_inside = each(z, S, (z > 0) & (z <= 1))
_any_points = prove(
    "any points form a star round the interval [0, 0]",
    implies(distinct(S) & _inside, is_star(intervals, _centre, S)),
    [
        _is_interval.of(a=0, b=0),
        prove(
            "the interval [x, x] differs at x alone",
            implies(all_of(x >= 0, x <= 1, _inside), departs_alone(intervals, _centre, S, x)),
            [_is_interval.of(a=x, b=x)],
            unfold=[departs_alone],
        ).for_all("x"),
    ],
    unfold=[is_star],
)
_on_intervals = prove(
    "intervals have stars of every size",
    has_star(intervals, n),
    [_many_points.of(t=1), _any_points.of(S=_halving(n, 1))],
    unfold=[has_star],
)

star_number = claim(
    ID,
    given=[n >= 0],
    then=(has_star(thresholds, n) == (n <= 2)) & has_star(intervals, n),
    says="Thresholds have star number 2, and intervals have stars of every size.",
    source=SOURCE,
    note="The thesis cites the definition. A star is a concept and a set of points, at each of which some "
    "concept differs from it while agreeing with it on the others. The stars of intervals use single "
    "points only, so it does not matter whether the empty interval counts.",
    proof=by(_on_thresholds, _on_intervals),
    twin=statement([n >= 0], has_star(thresholds, n) == (n <= 3)),
    hints={"n": range(7)},
    expect="proved",
)

above_vc_dimension = claim(
    f"{ID}/vc-dimension",
    given=[SHATTERED],
    then=has_star(learning.F, length(learning.S)),
    says="The star number of a class is at least its VC dimension.",
    source=SOURCE,
    kind="step",
    proof=set_gives_star,
    twin=statement([SHATTERED], has_star(learning.F, length(learning.S) + 1)),
    expect="proved",
)
