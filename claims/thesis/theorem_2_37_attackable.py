"""Theorem 2.37, the bound on the attackable points: ⌈α⌉ negatives and one positive per side of the box."""

from itertools import combinations

from demur.claims.thesis.theorem_2_37_evidence import LOW_DIMENSIONS, SOURCE
from demur.language import (
    REAL,
    all_of,
    alpha,
    any_of,
    attackable_bound,
    attackable_points,
    boxes,
    by,
    ceil,
    claim,
    count,
    define,
    each,
    exists,
    function,
    function_of,
    implies,
    labelled,
    member,
    prove,
    statement,
    variable,
    variables,
)
from demur.properties.guarantees.box_evidence import ATTACKABLE_BOUND, PARAMETERS
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.algorithms.leave_one_out import count_labelled
from demur.symbolic.theories.boxes import (
    A,
    S,
    a,
    abstention_means,
    algorithm_4,
    b,
    beyond_ends,
    box_has_ends,
    coordinate,
    d,
    h,
    i,
    inside_box,
    is_axis,
    is_box,
    is_witness,
    outside_box,
    p,
    target,
    witnesses,
    x,
    z,
)
from demur.symbolic.theories.counting import count_subset, count_unique, pointwise
from demur.symbolic.theories.counting_bounds import count_below_entries, rank_bound, union_bound
from demur.symbolic.theories.learning import attacks, disagrees_means, fits_labelled

HEADLINE = "thesis/theorem-2.37/abstentions"

attack = variable("attack", function_of(x.sort, S.sort))
low, high = variables("low high", REAL)
xi, zi = coordinate(x, i), coordinate(z, i)

# Points near the boundary, on one axis

between = (z != x) & (((xi <= zi) & (zi < low)) | ((high < zi) & (zi <= xi)))
few_between = count(z, S, between) < alpha
near_boundary = ((xi < low) | (xi > high)) & few_between


def prove_side_bound(name: str, beyond: Term, inwards: Term) -> Step:
    """Return a proof that at most ⌈α⌉ points satisfy `beyond` and are near the box.

    `inwards` is the formula that z is at least as near to the box as x. `name` identifies the side of the box
    in the name of the step.
    """
    near = function(x, beyond & few_between)
    later = near(z) & (z != x) & inwards
    return prove(
        f"at most ⌈α⌉ points {name} the box have fewer than α others between them and it",
        implies(alpha > 0, count(x, S, near(x)) <= ceil(alpha)),
        [
            rank_bound.of(S=S, P=near, before=function(x, z, inwards)),
            prove(
                "nearer points lie between",
                count(z, S, later) <= count(z, S, between),
                [pointwise(z, S, [later], [between])],
            ).for_all("x"),
        ],
    )


ON_A_LINE = {"i": [1], "low": [0], "high": [0], "S": list(combinations([(c,) for c in range(-3, 4)], 4))}
swaps = count(x, S, near_boundary)
repaired_swaps = claim(
    "thesis/theorem-2.37/swap-count/repaired",
    given=[alpha > 0],
    then=swaps <= 2 * ceil(alpha),
    says="On each axis, at most 2⌈α⌉ points outside [low, high] have fewer than α others between them and "
    "it.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        prove_side_bound("under", xi < low, xi <= zi),
        prove_side_bound("over", xi > high, zi <= xi),
        pointwise(x, S, [near_boundary], [(xi < low) & few_between, (xi > high) & few_between]),
    ),
    twin=statement([alpha > 0], swaps <= 2 * ceil(alpha) - 1),
    hints=ON_A_LINE,
    expect="proved",
)

swap_count = claim(
    "thesis/theorem-2.37/swap-count",
    given=[alpha > 1, low <= high],
    then=swaps <= 2 * alpha,
    says="On each axis, at most 2α points outside [low, high] have fewer than α others between them and it.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="Each side has ⌈α⌉ such points, and the theorem's α, which exceeds 1, is not whole.",
    hints=ON_A_LINE,
    repair=repaired_swaps,
    expect="refuted",
)

# Attacks

history = labelled(target, A)
has_ends = is_box(p, target, a, b)


def is_attacked_point(point: Term, points: Term | None = None) -> Term:
    return attacks(algorithm_4, target, S, point, attack(point) if points is None else points)


abstains = abstention_means.of(H=history)
holds_the_rest = prove(
    "an attack holds the rest of S",
    implies(is_attacked_point(x, A), each(z, S, implies(z != x, member(z, A)))),
    unfold=[attacks],
)
on_axis = {"low": a(i), "high": b(i)}
serves = is_witness(p, history, x, z)
serving = function(d, is_witness(p, history, x, d.first))
between_serves = prove(
    "a point between x and the target box is a witness",
    implies(all_of(has_ends, is_attacked_point(x, A), is_axis, between.where(**on_axis)), serves),
    [abstains, beyond_ends.of(h=target, H=history), fits_labelled.of(f=target, h=target, S=A)],
    unfold=[attacks, is_witness],
)
few_serve = prove(
    "an attack leaves fewer than α witnesses",
    implies(is_attacked_point(x, A), count(z, A, serves) < alpha),
    [abstains, count_labelled.of(h=target, S=A, P=serving), count_below_entries.of(S=history, P=serving)],
    unfold=[attacks, witnesses],
)
is_near = prove(
    "on each axis, fewer than α points of S lie between an attackable point and the target box",
    implies(has_ends & is_attacked_point(x, A) & is_axis, few_between.where(**on_axis)),
    [
        between_serves.for_all("z"),
        holds_the_rest,
        few_serve,
        count_subset.of(S=S, U=A, P=function(z, between.where(**on_axis)), Q=function(z, serves)),
    ],
)

others = target(z) & (z != x)
extremes = [target(x) & each(z, S, implies(others, farther)) for farther in (xi < zi, xi > zi)]
has_alternative = prove(
    "an attackable positive lies outside some box that holds the other positives",
    implies(
        is_attacked_point(x, A) & target(x),
        exists(h, boxes(p)(h) & ~h(x) & each(z, S, implies(others, h(z)))),
    ),
    [
        abstains,
        disagrees_means.of(F=boxes(p), H=history, x=x),
        fits_labelled.of(f=h, h=target, S=A).for_all("h"),
    ],
    unfold=[attacks],
)
cut_off = prove(
    "so it is the one farthest positive on some side",
    implies(
        all_of(is_box(p, h, a, b), target(x), ~h(x), each(z, S, implies(others, h(z)))),
        exists(i, is_axis & any_of(*extremes)),
    ),
    [outside_box, inside_box.for_all("x", "i")],
)

one_farthest = [
    prove(
        "one positive is farthest", count(x, S, extreme) <= 1, [count_unique.of(S=S, P=function(x, extreme))]
    )
    for extreme in extremes
]

is_extreme = define(
    "stands_out", [target, S, a, b, alpha, i, x], any_of(near_boundary.where(**on_axis), *extremes)
)
"""The predicate that on axis i, x is outside and near the target box, or is the farthest positive."""
on_this_axis = is_extreme(target, S, a, b, alpha, i, x)
on_some_axis = exists(i, is_axis & on_this_axis)

positive_is_extreme = prove(
    "an attackable positive is extreme on some axis",
    implies(is_attacked_point(x, A) & target(x), exists(i, is_axis & any_of(*extremes))),
    [has_alternative, box_has_ends.for_all("h"), cut_off.for_all("h", "a", "b")],
)
attackable_is_extreme = prove(
    "an attackable point is extreme on some axis",
    implies(has_ends & is_attacked_point(x, A), on_some_axis),
    [positive_is_extreme, outside_box.of(h=target), is_near.for_all("i")],
    unfold=[is_extreme],
)
few_on_axis = prove(
    "at most 2(⌈α⌉ + 1) points are extreme on one axis",
    implies(alpha > 0, count(x, S, on_this_axis) <= 2 * (ceil(alpha) + 1)),
    [
        repaired_swaps.fact.of(**on_axis),
        *one_farthest,
        pointwise(x, S, [on_this_axis], [near_boundary.where(**on_axis), *extremes]),
    ],
    unfold=[is_extreme],
)
total = attackable_points(algorithm_4, target, S, attack)
with_ends = prove(
    "the p axes together",
    implies(all_of(*PARAMETERS, has_ends), total <= 2 * p * (ceil(alpha) + 1)),
    [
        attackable_is_extreme.of(A=attack(x)).for_all("x"),
        pointwise(x, S, [is_attacked_point(x)], [on_some_axis]),
        few_on_axis.for_all("i"),
        union_bound.of(S=S, k=p, case=function(i, x, on_this_axis), c=2 * (ceil(alpha) + 1)),
    ],
)

attackable = claim(
    "thesis/theorem-2.37/attackable",
    ATTACKABLE_BOUND.theorem,
    says="At most 2p(⌈α⌉ + 1) points of any sample are attackable under Algorithm 4.",
    source=SOURCE,
    headline=HEADLINE,
    note="The thesis counts 2p(α + 1).",
    proof=by(box_has_ends.of(h=target), with_ends.for_all("a", "b")),
    twin=attackable_bound(boxes(p), 2 * p - 1, PARAMETERS).where(L=algorithm_4),
    hints=LOW_DIMENSIONS,
    expect="proved",
)
