"""Axis-aligned boxes in every dimension p, and Algorithm 4 of the thesis."""

import math
from fractions import Fraction

from demur.learners import quantities
from demur.learners.classes import Boxes
from demur.learners.realizable.box_evidence import BoxEvidence
from demur.symbolic.evaluation.values import Predictor, check_sample
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import each, length, member, one, sum_over, total
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of, list_of, pair_of
from demur.symbolic.syntax.terms import (
    Term,
    exists,
    forall,
    function,
    if_,
    implies,
    indicator,
    pair,
    variable,
    variables,
)
from demur.symbolic.theories.counting import member_append
from demur.symbolic.theories.learning import (
    ABSTAIN,
    VECTOR,
    alpha,
    disagrees,
    extended,
    fits,
    realizable,
    says,
    wrong,
    y,
)

p, i = variables("p i", INT)
x, z = variables("x z", VECTOR)
e, d = variables("e d", pair_of(VECTOR, BOOL))
H = variable("H", list_of(e.sort))
S, A = variables("S A", list_of(VECTOR))
h, target = variables("h target", function_of(VECTOR, BOOL))
a, b = variables("a b", function_of(INT, REAL))

coordinate = define_recursive(
    "coordinate",
    [x, i],
    on=x,
    base=Fraction(0),
    step=lambda earlier: if_(length(x) == i, x.last, earlier),
    python=lambda x, i: x[i - 1] if 1 <= i <= len(x) else 0,
    text="{x}_{i}",
    latex="{{{x}}}_{{{i}}}",
)

is_axis = (i >= 1) & (i <= p)


def is_within_bounds(point: Term, low: Term = a, high: Term = b) -> Term:
    """Return the formula `low`ᵢ ≤ `point`ᵢ ≤ `high`ᵢ, with the axis `i` free."""
    return (low(i) <= coordinate(point, i)) & (coordinate(point, i) <= high(i))


is_box = define("is_box", [p, h, a, b], forall(x, h(x) == forall(i, implies(is_axis, is_within_bounds(x)))))

boxes = define(
    "boxes",
    [p],
    function(h, exists(a, b, is_box(p, h, a, b))),
    python=Boxes,
    latex=r"\mathrm{{boxes}}({p})",
)
"""The class of closed boxes in dimension `p`. A box with some aᵢ > bᵢ is empty."""

has_positive = define(
    "has_positive", [H], one(e, H, e.second), text="{H} has a positive", latex=r"{H} \text{{ has a positive}}"
)
under = define("under", [H, z, i], each(e, H, implies(e.second, coordinate(z, i) < coordinate(e.first, i))))
"""The condition zᵢ < aᵢ, where aᵢ is the minimum `i`-th coordinate of a positive example of `H`."""
over = define("over", [H, z, i], each(e, H, implies(e.second, coordinate(z, i) > coordinate(e.first, i))))
"""The condition zᵢ > bᵢ, where bᵢ is the maximum `i`-th coordinate of a positive example of `H`."""

_x, _z = coordinate(x, i), coordinate(z, i)
is_witness = define(
    "is_witness",
    [p, H, x, z],
    has_positive(H) & exists(i, is_axis & (((_x <= _z) & under(H, z, i)) | (over(H, z, i) & (_z <= _x)))),
    text="{z} is a witness for {x} after {H}",
    latex=r"{z} \text{{ is a witness for }} {x} \text{{ after }} {H}",
)
"""The condition of Algorithm 4, line 8: zᵢ ∈ [xᵢ, aᵢ) ∪ (bᵢ, xᵢ] for some axis i."""

witnesses = define(
    "witnesses",
    [p, H, x],
    sum_over(d, H, indicator(is_witness(p, H, x, d.first))),
    python=lambda p, H, x: len(quantities.box_witnesses(check_sample(Boxes(p), H, x), x)),
)
"""The number of rounds of `H` whose point is a witness for `x`."""

outside = define("outside", [p, H, z], total(i, 1, p, indicator(under(H, z, i) | over(H, z, i))))
"""The number of axes i with zᵢ outside [aᵢ, bᵢ]. It is `p` if `H` has no positive example."""

live_evidence = define(
    "live_evidence",
    [p, H],
    sum_over(d, H, outside(p, H, d.first)),
    python=lambda p, H: len(quantities.find_live_evidence(check_sample(Boxes(p), H))),
)
"""The number of (round, axis) pairs of `H` that can still be a witness."""

negative_rounds = define("negative_rounds", [H], sum_over(d, H, indicator(~d.second)))

box_evidence = define(
    "box_evidence",
    [p, alpha],
    function(
        H,
        x,
        if_(
            ~has_positive(H),
            says(0),
            if_(
                ~disagrees(boxes(p), H, x),
                says(realizable(boxes(p), extended(H, x, 1))),
                if_(witnesses(p, H, x) >= alpha, says(0), ABSTAIN),
            ),
        ),
    ),
    python=lambda p, alpha: Predictor(lambda: BoxEvidence(Boxes(p), math.ceil(alpha)), Boxes(p).point),
)
"""Algorithm 4 of the thesis. The rounds s₁ … s_α of line 8 are distinct."""

algorithm_4 = box_evidence(p, alpha)

mistake_means = prove(
    "Algorithm 4 errs only on a positive: the first, or one with α witnesses",
    implies(
        realizable(boxes(p), extended(H, x, y)) & wrong(algorithm_4, H, x, y),
        y & (~has_positive(H) | (witnesses(p, H, x) >= alpha)),
    ),
    unfold=[wrong, box_evidence, disagrees],
)
abstention_means = prove(
    "Algorithm 4 abstains after a positive, in the disagreement region, with fewer than α witnesses",
    (algorithm_4(H, x) == ABSTAIN)
    == (has_positive(H) & disagrees(boxes(p), H, x) & (witnesses(p, H, x) < alpha)),
    unfold=[box_evidence],
)

box_has_ends = prove("a box has ends", implies(boxes(p)(h), exists(a, b, is_box(p, h, a, b))), unfold=[boxes])
inside_box = prove(
    "a positive lies between the ends",
    implies(is_box(p, h, a, b) & h(x) & is_axis, is_within_bounds(x)),
    unfold=[is_box],
)
outside_box = prove(
    "a negative lies beyond some end",
    implies(is_box(p, h, a, b) & ~h(x), exists(i, is_axis & ~is_within_bounds(x))),
    unfold=[is_box],
)
beyond_ends = prove(
    "what lies beyond the ends of a box that fits lies beyond the positives",
    implies(
        is_box(p, h, a, b) & fits(h, H) & is_axis,
        implies(coordinate(z, i) < a(i), under(H, z, i)) & implies(coordinate(z, i) > b(i), over(H, z, i)),
    ),
    [inside_box.for_all("x")],
    unfold=[fits, under, over],
)
negative_outside = prove(
    "a point that a fitting box leaves out lies beyond the positives on some axis",
    implies(boxes(p)(h) & fits(h, H) & ~h(z), exists(i, is_axis & (under(H, z, i) | over(H, z, i)))),
    [box_has_ends, outside_box.of(x=z).for_all("a", "b"), beyond_ends.for_all("a", "b", "i")],
)
positive_inside = prove(
    "a positive does not lie beyond the positives",
    implies(member(e, H) & e.second, ~under(H, e.first, i) & ~over(H, e.first, i)),
    unfold=[under, over],
)

_empty_box = function(x, False)
_empty_bounds = {"h": _empty_box, "a": function(i, Fraction(1)), "b": function(i, Fraction(0))}
empty_box = prove(
    "the empty box is a box",
    implies(p >= 1, boxes(p)(_empty_box)),
    [
        prove(
            "no point lies between crossed ends",
            implies(p >= 1, is_box(p, h, a, b).where(**_empty_bounds)),
            unfold=[is_box],
        )
    ],
    unfold=[boxes],
)
zero_fits = prove(
    "before the first positive, any point may be negative",
    implies((p >= 1) & ~has_positive(H), realizable(boxes(p), extended(H, x, 0))),
    [empty_box, member_append.of(S=H, a=pair(x, False)).for_all("z")],
    unfold=[has_positive, realizable, fits],
)
