"""Paper, Appendix B, equation (3) and footnote 3: the realizable labellings and the votes of a pair."""

from fractions import Fraction
from itertools import product

from demur.language import (
    by,
    choice,
    choose,
    claim,
    each,
    function,
    halfplanes,
    implies,
    in_triangle,
    member,
    prove,
    realizable,
    statement,
)
from demur.learners.classes import HalfPlanes
from demur.symbolic.theories import learning
from demur.symbolic.theories.algorithms.voting import (
    allowed_by,
    allows,
    allows_means,
    allows_swapped,
    phi,
    side,
    side_fitted,
    vote,
    vote_counts,
)
from demur.symbolic.theories.counting import member_append
from demur.symbolic.theories.hulls import corner_as_high
from demur.symbolic.theories.plane import (
    H,
    U,
    a,
    above,
    above_is_halfplane,
    b,
    constant_is_halfplane,
    dot,
    h,
    label,
    normal,
    normal_orders,
    shielded,
    tie_broken,
    u,
    v,
    w,
    x,
    x0,
    x1,
    x2,
    x4,
    z,
)

HEADLINE = "paper/theorem-2"
SOURCE = "Paper, Appendix B"

_below = (a != b) & (dot(w, a) <= dot(w, b)) & each(u, U, dot(w, u) < dot(w, b))
_on_top = (dot(v, a) < dot(v, b)) & each(u, U, dot(v, u) < dot(v, b))
_tilted = choose(v, _on_top)
_only_b = {"F": halfplanes, "label": ~label, "p": ~label, "q": label}
_kept = prove(
    "a half-plane cuts the higher point of a pair off from the lower one and from U",
    implies(_below, allows(halfplanes, ~label, U, a, ~label, b, label)),
    [
        tie_broken,
        choice(v, _on_top),
        above_is_halfplane.of(w=_tilted, level=dot(_tilted, b)),
        allowed_by.of(**_only_b, h=above(_tilted, dot(_tilted, b), label)),
    ],
)
_lost = prove(
    "no half-plane cuts off a shielded point",
    implies(
        member(z, U) & shielded(b, a, x, z), ~allows(halfplanes, ~label, U.append(x), a, ~label, b, label)
    ),
    [
        allows_means.of(**_only_b, U=U.append(x)),
        normal_orders.for_all("h"),
        *(member_append.of(S=U, a=x, z=point) for point in (x, z)),
    ],
    unfold=[shielded],
)
pair_votes_for_x = prove(
    "a pair votes for x if x, the lower point and a point of U shield the higher one",
    implies(_below & member(z, U) & shielded(b, a, x, z), vote(halfplanes, ~label, x, U, a, b) >= 1),
    [_kept, _lost, vote_counts.of(**_only_b)],
)

_position = [x0 != x2, dot(w, x0) <= dot(w, x2), member(x4, U), each(u, U, dot(w, u) < dot(w, x0))]
_drops = phi(halfplanes, ~label, x0, x2, U.append(x1)) < phi(halfplanes, ~label, x0, x2, U)
equation_3 = claim(
    "paper/theorem-2/equation-3",
    given=[*_position, in_triangle(x2, x0, x1, x4)],
    then=_drops,
    says="If x2 lies in the triangle x0, x1, x4, the pair x0, x2 votes for x1, whatever else is injected.",
    source=f"{SOURCE}, equation (3)",
    kind="step",
    headline=HEADLINE,
    note="U holds the other label's points, injected ones too. It must be finite, which the paper does not "
    "say: a tie in height between x0 and x2 is broken by tilting the line. w is the target's normal times "
    "the label.",
    proof=by(
        pair_votes_for_x.of(a=x0, b=x2, x=x1, z=x4),
        corner_as_high.of(a=x2, b=x0, c=x1, d=x4).for_all("w"),
        unfold=[vote, shielded],
    ),
    twin=statement(_position, _drops),
    hints={
        "w": [(0, 1)],
        "x0": [(0, 0)],
        "x1": [(3, 0), (3, 3)],
        "x4": [(1, -1), (0, -2)],
        "U": lambda x4: [(x4,), (x4, (9, -1))],
        "x2": [(1, 0), (2, 0), (1, 1)],
    },
    expect="proved",
)

_same_label_points, _other_label_points = side(H, label), side(H, ~label)
_pair = [realizable(halfplanes, H), member(a, _same_label_points), member(b, _same_label_points), a != b]
_fitting = halfplanes(h) & learning.fits(h, H)
_target = choose(h, _fitting)
_upward = normal(_target, label)
_shared_arguments = {"F": halfplanes, "label": ~label, "U": _other_label_points}
_GRID = list(product(map(Fraction, range(3)), repeat=2))
_SAMPLES = [
    sample
    for points in (_GRID[:3], _GRID[2:7])
    for sample in map(tuple, HalfPlanes().iter_labellings(points))
]
footnote = claim(
    "paper/theorem-2/footnote",
    given=_pair,
    then=phi(halfplanes, ~label, a, b, _other_label_points) >= 3,
    says="Two distinct points of one label keep at least three labellings, given the other label's points.",
    source=f"{SOURCE}, footnote 3",
    kind="step",
    headline=HEADLINE,
    proof=by(
        choice(h, _fitting),
        side_fitted.of(h=_target).for_all("z"),
        side_fitted.of(h=_target, label=~label).for_all("z"),
        normal_orders.of(h=_target),
        _kept.of(w=_upward, U=_other_label_points),
        _kept.of(w=_upward, U=_other_label_points, a=b, b=a),
        allows_swapped.of(**_shared_arguments, p=label, q=~label),
        allowed_by.of(**_shared_arguments, h=_target, p=label, q=label),
        constant_is_halfplane.of(label=~label),
        allowed_by.of(**_shared_arguments, h=function(x, ~label), p=~label, q=~label),
        unfold=[phi, realizable],
    ),
    twin=statement(_pair, phi(halfplanes, ~label, a, b, _other_label_points) >= 4),
    hints={
        "label": [1, 0],
        "H": _SAMPLES,
        "a": lambda H: [x for x, _ in H],
        "b": lambda H: [x for x, _ in H],
    },
    expect="proved",
)
