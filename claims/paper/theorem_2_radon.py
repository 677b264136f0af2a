"""Paper, Appendix B: Radon's theorem and the case analysis on four points of one label."""

from fractions import Fraction
from itertools import combinations, product

from demur.claims.paper import theorem_2_attackable_proof as leaning
from demur.claims.paper.theorem_2_attackable_proof import LEARNER, build_pair_vote, is_attacked_point
from demur.claims.paper.theorem_2_votes import HEADLINE, SOURCE
from demur.language import (
    REAL,
    all_of,
    alpha,
    any_of,
    by,
    claim,
    each,
    function,
    halfplanes,
    implies,
    in_triangle,
    one,
    orientation,
    prove,
    segments_meet,
    size,
    statement,
    variables,
)
from demur.symbolic.syntax.terms import to_term
from demur.symbolic.theories import hulls
from demur.symbolic.theories.counting import pointwise
from demur.symbolic.theories.hulls import balances, i, j, k, n, one_inside, weights
from demur.symbolic.theories.learning import attacks
from demur.symbolic.theories.pair_sums import more_pairs, number_of_pairs, prove_pairwise_inequality
from demur.symbolic.theories.plane import S, a, attack, b, c, d, dot, label, target, w, x, x0, x1, x2, x3, x4

GRID = list(product(map(Fraction, range(4)), repeat=2))

_splits = [segments_meet(a, b, c, d), segments_meet(a, c, b, d), segments_meet(a, d, b, c)]
radon = claim(
    "paper/theorem-2/radon",
    then=any_of(one_inside(a, b, c, d), *_splits),
    says="Any four points of the plane split into two parts whose convex hulls meet.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=hulls.radon,
    twin=statement([], any_of(*_splits)),
    hints={"a": GRID[:1], "b": [GRID[3], GRID[0]], "c": GRID[12:], "d": GRID},
    expect="proved",
)

_four = {"a": x0, "b": x1, "c": x2, "d": x3}
_meet, _inside = segments_meet(x0, x1, x2, x3), one_inside(x0, x1, x2, x3)
_crossing = hulls.crossing(x0, x1, x2, x3)
_strictly = balances(weights(i, j, k, n), x0, x1, x2, x3) & (i > 0) & (j > 0) & (k < 0) & (n < 0)

_lowest = [dot(w, x4) < dot(w, x0), *(dot(w, x0) <= dot(w, point) for point in (x1, x2, x3))]

# The side of the line x0 x1.
_r, _s, _t = variables("r s t", REAL)
_sides = [orientation(x0, x1, point) for point in (x2, x3, x4)]
_in_open_halfplane = (_sides[0] * _sides[2] > 0) | (_sides[1] * _sides[2] > 0)
_opposite_sides = prove(
    "the ends of a crossing segment lie on opposite sides",
    implies(_strictly & (_sides[0] != 0) & (_sides[2] != 0), _in_open_halfplane),
    [
        hulls.sides_balance.of(**_four),
        prove(
            "one of two opposite signs is that of a third number",
            implies(
                (k < 0) & (n < 0) & (k * _r + n * _s == 0) & (_r != 0) & (_t != 0),
                (_r * _t > 0) | (_s * _t > 0),
            ),
        ).of(r=_sides[0], s=_sides[1], t=_sides[2]),
    ],
)
_distinct = [left != right for left, right in combinations((x0, x1, x2, x3), 2)]
_off_the_line = [*_distinct, *_lowest, _sides[2] != 0, _meet]
wlog_open_halfspace = claim(
    "paper/theorem-2/wlog-open-halfspace",
    given=_off_the_line,
    then=_in_open_halfplane,
    says="Let x0 x1 meet x2 x3, with x0 lowest of the four, and x4 lower still and off the line x0 x1. Then "
    "x2 or x3 lies strictly on x4's side of that line.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The segments may meet at x2 or x3, as when three or all four points are collinear, and then "
    "neither need lie in the open half-plane. There is a 1–3 partition too, so the proof need only prefer "
    "that one.",
    hints={"w": GRID[1:2], "x0": GRID[1:2], "x1": GRID, "x2": GRID, "x3": GRID, "x4": GRID[:1]},
    repair=claim(
        "paper/theorem-2/wlog-open-halfspace/repaired",
        given=[_meet, _sides[2] != 0, ~_inside],
        then=_in_open_halfplane,
        says="The same holds if none of the four points lies in the hull of the others.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(
            hulls.cross_properly.of(**_four),
            hulls.spread(_opposite_sides, _crossing),
            hulls.collinear_inside.of(**_four),
        ),
        hints={"x0": GRID[:1], "x1": GRID[15:], "x2": GRID, "x3": GRID[1:4], "x4": GRID[3:5]},
        twin=statement([_meet, _sides[2] != 0, ~_inside], _sides[0] * _sides[2] > 0),
        expect="proved",
    ),
    expect="refuted",
)

# The second use of Radon's theorem, with x4.
_outcomes = [
    segments_meet(x1, x4, x0, x2),
    segments_meet(x1, x4, x0, x3),
    in_triangle(x2, x0, x1, x4),
    in_triangle(x3, x0, x1, x4),
]
_p0, _p1, _p2, _p4 = variables("p0 p1 p2 p4", REAL)
_second = {"i": _p0, "j": _p1, "k": _p2, "n": _p4, "a": x0, "b": x1, "c": x2, "d": x4}
_with_x4 = balances(weights(_p0, _p1, _p2, _p4), x0, x1, x2, x4)
_against_x2 = prove(
    "if x2 and x4 have opposite weights, x2 is in the triangle or x1 x4 meets x0 x2",
    implies(all_of(_with_x4, *_lowest[:3], _p4 > 0, _p2 <= 0), _outcomes[0] | _outcomes[2]),
    [
        hulls.heights_balance.of(**_second),
        prove(
            "the signs that the heights leave",
            implies(
                all_of(_p1 * _r + _p2 * _s + _p4 * _t == 0, _r >= 0, _s >= 0, _t < 0, _p4 > 0, _p2 <= 0),
                _p1 > 0,
            ),
        ).of(r=dot(w, x1) - dot(w, x0), s=dot(w, x2) - dot(w, x0), t=dot(w, x4) - dot(w, x0)),
        hulls.weights_cancel.of(**_second),
        prove(
            "the same dependency in other orders",
            implies(
                _with_x4,
                balances(weights(_p1, _p4, _p0, _p2), x1, x4, x0, x2)
                & balances(weights(_p2, _p0, _p1, _p4), x2, x0, x1, x4),
            ),
            unfold=[balances],
        ),
        hulls.two_against_two.of(i=_p1, j=_p4, k=_p0, n=_p2, a=x1, b=x4, c=x0, d=x2),
        hulls.alone_inside.of(i=_p2, j=_p0, k=_p1, n=_p4, a=x2, b=x0, c=x1, d=x4),
    ],
)
_eliminated_weights = {
    "p0": _p2 * i - k * _p0,
    "p1": _p2 * j - k * _p1,
    "p2": _p2 * n,
    "p4": -k * _p4,
    "x2": x3,
}
_coordinate_variables = variables("r0 r1 r2 r3 r4", REAL)
_moments = (
    i * _coordinate_variables[0]
    + j * _coordinate_variables[1]
    + k * _coordinate_variables[2]
    + n * _coordinate_variables[3],
    _p0 * _coordinate_variables[0]
    + _p1 * _coordinate_variables[1]
    + _p2 * _coordinate_variables[2]
    + _p4 * _coordinate_variables[4],
    _eliminated_weights["p0"] * _coordinate_variables[0]
    + _eliminated_weights["p1"] * _coordinate_variables[1]
    + _eliminated_weights["p2"] * _coordinate_variables[3]
    + _eliminated_weights["p4"] * _coordinate_variables[4],
)
_elimination = prove(
    "one equation less a multiple of the other",
    implies((_moments[0] == 0) & (_moments[1] == 0), _moments[2] == 0),
    [
        prove("expanding the traded weights", _moments[2] == _p2 * _moments[0] - k * _moments[1]),
        hulls.vanishes.of(p=_moments[0], q=_moments[1], r=0, s=_p2, t=-k, u=0),
    ],
)
_coordinates = zip(*((1, point.first, point.second) for point in (x0, x1, x2, x3, x4)), strict=True)
_positive_x4 = prove(
    "if x4 has weight, it opposes x2 or x3",
    implies(all_of(_strictly, _with_x4, *_lowest, _p4 > 0), any_of(*_outcomes)),
    [
        _against_x2,
        _against_x2.of(**_eliminated_weights),
        prove(
            "the crossing trades x2 for x3",
            implies(
                balances(weights(i, j, k, n), x0, x1, x2, x3) & _with_x4,
                _with_x4.where(**_eliminated_weights),
            ),
            [
                _elimination.of(**{f"r{index}": value for index, value in enumerate(row)})
                for row in _coordinates
            ],
            unfold=[balances],
        ),
        prove(
            "the signs after the trade",
            implies(
                all_of(k < 0, n < 0, _p2 > 0, _p4 > 0),
                (_eliminated_weights["p2"] <= 0) & (_eliminated_weights["p4"] > 0),
            ),
        ),
    ],
)
_negated = {"p0": -_p0, "p1": -_p1, "p2": -_p2, "p4": -_p4}
_any_dependency = prove(
    "the cases of a dependency of x0, x1, x2 and x4",
    implies(
        all_of(_strictly, _with_x4, *_lowest, any_of(_p0 != 0, _p1 != 0, _p2 != 0, _p4 != 0)),
        any_of(_inside, *_outcomes),
    ),
    [
        _positive_x4,
        _positive_x4.of(**_negated),
        prove(
            "a dependency may be negated, and a weightless point replaced",
            implies(_with_x4, _with_x4.where(**_negated) & implies(_p4 == 0, _with_x4.where(x4=x3))),
            unfold=[balances],
        ),
        hulls.weightless_point.of(**_second | {"d": x3}),
    ],
)
_dependency = dict(zip(_negated, hulls.parts(hulls.dependency(x0, x1, x2, x4)), strict=True))
radon_geometry = claim(
    "paper/theorem-2/radon-cases/geometry",
    given=[_meet, *_lowest],
    then=any_of(_inside, *_outcomes),
    says="Let x0 x1 meet x2 x3, with x0 lowest of the four and x4 lower still. Then one of the four is in "
    "the hull of the others, or x1 x4 meets x0 x2 or x0 x3, or x2 or x3 lies in the triangle x0, x1, x4.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="These are the paper's cases, for all real coordinates, collinear and repeated points included. "
    "In the first three a point is not attackable, and in the last two equation (3) applies.",
    proof=by(
        hulls.cross_properly.of(**_four),
        hulls.dependent.of(**_four | {"d": x4}),
        hulls.spread(_any_dependency.of(**_dependency), _crossing),
    ),
    twin=statement([_meet, *_lowest], any_of(_inside, *_outcomes[:2])),
    hints={
        "w": GRID[1:2],
        "x0": GRID[1:2],
        "x1": GRID[15:],
        "x2": GRID[9:],
        "x3": GRID[2:4],
        "x4": [GRID[0], GRID[12]],
    },
    expect="proved",
)

_is_not_attacked = ~attacks(LEARNER, target, S, x, attack(x))
_voted_for = one(a, S, one(b, S, (a != b) & (a != x) & (b != x) & (build_pair_vote(x, a, b) >= 1)))
_one_label = [alpha >= 0, halfplanes(target), size(S) >= 4, each(x, S, target(x) == label)]
_all_attacked = prove(
    "if no point resists, all are attacked",
    implies(all_of(*_one_label, ~one(x, S, _is_not_attacked)), leaning.attacked_count >= 4),
    [pointwise(x, S, [to_term(True)], [is_attacked_point(x)])],
    unfold=[leaning.is_attacked],
)
_rest = leaning.rest
_a_pair_remains = prove(
    "of four attacked points, a pair remains",
    implies(leaning.attacked_count >= 4, one(a, _rest, one(b, _rest, a != b))),
    [
        leaning.most_remain,
        more_pairs.of(m=2, n=size(_rest)),
        number_of_pairs.of(S=_rest),
        prove_pairwise_inequality(_rest, [function(a, b, 1)], []),
    ],
)
_a_top_is_voted_for = prove(
    "that pair votes for a top point",
    implies(halfplanes(target) & leaning.tops & (leaning.attacked_count >= 4), one(x, S, _voted_for)),
    [
        _a_pair_remains,
        leaning.every_pair_votes.for_all("a", "b"),
        leaning.member_rest.for_all("z"),
        leaning.tops_attacked,
        leaning.in_sample.for_all("x"),
    ],
)
radon_cases = claim(
    "paper/theorem-2/radon-cases",
    given=_one_label,
    then=one(x, S, _is_not_attacked | _voted_for),
    says="Among four points of one label, one is not attackable or gets the vote of a pair of the others.",
    source=SOURCE,
    headline=HEADLINE,
    note="Each point has its own attack, chosen freely, so one point serves for all attacks, though the "
    "pair may depend on the attack. The paper takes x4 from the sample, but it may exist only in the attack. "
    "Its heights w·x must be ℓ·w·x.",
    proof=by(_all_attacked, leaning.tops_exist, _a_top_is_voted_for.for_all("p", "q")),
    twin=statement(_one_label, one(x, S, _is_not_attacked)),
    effort=0.4,
    hints={
        "alpha": [0, 1],
        "S": [tuple(GRID[k] for k in four) for four in combinations((1, 3, 6, 9, 13, 15), 4)],
    },
    expect="proved",
)
