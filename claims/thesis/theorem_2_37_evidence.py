"""Theorem 2.37, the potential of its mistake bound: a mistake eliminates α (round, coordinate) pairs."""

from demur.language import (
    REAL,
    T,
    alpha,
    box_evidence,
    boxes,
    by,
    claim,
    disagrees,
    empty,
    extended,
    fits,
    function,
    implies,
    indicator,
    member,
    mistake_bound,
    mistakes,
    pair,
    potential_step,
    prove,
    realizable,
    statement,
    y,
)
from demur.properties.guarantees.box_evidence import (
    FORCED_LABELS,
    MISTAKE_BOUND,
    MISTAKE_RETIRES,
    PARAMETERS,
    build_potential,
    evidence_retired,
)
from demur.symbolic.syntax.operators import sum_over_of
from demur.symbolic.syntax.terms import Term, to_term
from demur.symbolic.theories.boxes import (
    H,
    algorithm_4,
    coordinate,
    d,
    h,
    has_positive,
    i,
    is_axis,
    is_witness,
    live_evidence,
    mistake_means,
    negative_outside,
    negative_rounds,
    outside,
    over,
    p,
    under,
    witnesses,
    x,
    z,
    zero_fits,
)
from demur.symbolic.theories.counting import member_append
from demur.symbolic.theories.counting_bounds import sum_monotone, sums_added
from demur.symbolic.theories.potentials import divided, mistakes_by_potential
from demur.symbolic.theories.sums import total_constant, total_gap, total_monotone

HEADLINE = "thesis/theorem-2.37/mistakes"
SOURCE = "Thesis, proof of Theorem 2.37"
LOW_DIMENSIONS = {"p": [1, 2, 3]}
"""Hints that limit the searches to p ≤ 3. The proofs cover every p."""

after = extended(H, x, y)
rounds_after = [
    member_append.of(S=H, a=pair(x, y)).for_all("z"),
    member_append.of(S=H, a=pair(x, y), z=pair(x, y)),
]


def is_live_evidence(history: Term, point: Term = z) -> Term:
    return under(history, point, i) | over(history, point, i)


def build_axis_summand(value: Term | int) -> Term:
    return function(i, to_term(value, REAL))


live_before, live_after = (build_axis_summand(indicator(is_live_evidence(history))) for history in (H, after))
axes = {"m": to_term(1), "n": p}

widened = prove(
    "a positive widens the box to hold it",
    (under(after, z, i) == (under(H, z, i) & implies(y, coordinate(z, i) < coordinate(x, i))))
    & (over(after, z, i) == (over(H, z, i) & implies(y, coordinate(z, i) > coordinate(x, i)))),
    rounds_after,
    unfold=[under, over],
)
first_positive = prove(
    "a positive has been seen",
    has_positive(after) == (has_positive(H) | y),
    rounds_after,
    unfold=[has_positive],
)
one_side = prove(
    "once there is a positive, no coordinate lies on both sides of the box",
    implies(has_positive(H), ~(under(H, z, i) & over(H, z, i))),
    unfold=[has_positive, under, over],
)
retires = prove(
    "no coordinate becomes live again, and a positive retires one of each of its witnesses",
    outside(p, after, z) + indicator(y & is_witness(p, H, x, z)) <= outside(p, H, z),
    [
        widened.for_all("i"),
        one_side.for_all("i"),
        total_gap.of(**axes, g=live_after, u=live_before, j=i).for_all("i"),
        total_monotone.of(**axes, g=live_after, u=live_before),
    ],
    unfold=[outside, is_witness],
)
at_most_p = prove(
    "a point has p coordinates",
    implies(p >= 1, (outside(p, H, z) >= 0) & (outside(p, H, z) <= p)),
    [
        total_monotone.of(**axes, g=build_axis_summand(0), u=live_before),
        total_monotone.of(**axes, g=live_before, u=build_axis_summand(1)),
        *(total_constant.of(**axes, c=c) for c in (0, 1)),
    ],
    unfold=[outside],
)
positive_retired = prove(
    "a positive has no live coordinate",
    implies((p >= 1) & y, outside(p, after, x) <= 0),
    [
        widened.of(z=x).for_all("i"),
        total_monotone.of(**axes, g=live_after.where(z=x), u=build_axis_summand(0)),
        total_constant.of(**axes, c=0),
    ],
    unfold=[outside],
)
some_live = prove(
    "one live coordinate counts",
    implies(is_axis & is_live_evidence(H), outside(p, H, z) >= 1),
    [total_gap.of(**axes, g=build_axis_summand(0), u=live_before, j=i), total_constant.of(**axes, c=0)],
    unfold=[outside],
)
negative_stays = prove(
    "a negative keeps a live coordinate",
    implies(realizable(boxes(p), H) & member(d, H) & ~d.second, outside(p, H, d.first) >= 1),
    [
        negative_outside.of(z=d.first).for_all("h"),
        some_live.of(z=d.first).for_all("i"),
        prove(
            "a concept that fits", implies(fits(h, H) & member(d, H), h(d.first) == d.second), unfold=[fits]
        ).for_all("h"),
    ],
    unfold=[realizable],
)


def build_round_summand(value: Term) -> Term:
    return function(d, to_term(value, REAL))


summand_before, summand_after = (build_round_summand(outside(p, history, d.first)) for history in (H, after))
old_rounds = prove(
    "a positive retires a pair for each witness",
    implies(y, sum_over_of(H, summand_after) + witnesses(p, H, x) <= live_evidence(p, H))
    & (sum_over_of(H, summand_after) <= live_evidence(p, H)),
    [
        retires.for_all("z"),
        sum_monotone.of(S=H, w=summand_after, g=summand_before),
        sums_added.of(
            S=H,
            w=summand_after,
            g=build_round_summand(indicator(is_witness(p, H, x, d.first))),
            u=summand_before,
        ),
    ],
    unfold=[witnesses, live_evidence],
)
new_round = prove(
    "the sums after one more round",
    (live_evidence(p, after) == sum_over_of(H, summand_after) + outside(p, after, x))
    & (negative_rounds(after) == negative_rounds(H) + indicator(~y)),
    unfold=[live_evidence, negative_rounds, sum_over_of],
)

retired = claim(
    "thesis/theorem-2.37/evidence-retired",
    evidence_retired.where(L=algorithm_4),
    says="A round adds at most p − 1 (round, coordinate) pairs that can be retired, and each mistake but "
    "the one on the first positive retires α.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The thesis counts p pairs a round. A negative never has all its coordinates inside the box, so p "
    "− 1 will do.",
    proof=by(
        mistake_means, first_positive, old_rounds, new_round, positive_retired, at_most_p.of(H=after, z=x)
    ),
    twin=potential_step(boxes(p), build_potential, alpha, p - 2, PARAMETERS).where(L=algorithm_4),
    hints=LOW_DIMENSIONS,
    expect="proved",
)

each_mistake = claim(
    "thesis/theorem-2.37/evidence-retired/each-mistake",
    MISTAKE_RETIRES.theorem,
    says="After the first positive, each mistake retires at least α (round, coordinate) pairs.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(mistake_means, old_rounds, new_round, positive_retired),
    twin=statement(MISTAKE_RETIRES.statement.premises[:-1], MISTAKE_RETIRES.statement.conclusion),
    hints=LOW_DIMENSIONS,
    expect="proved",
)

never_negative = prove(
    "the live pairs outnumber the negatives",
    implies((p >= 1) & realizable(boxes(p), H), negative_rounds(H) <= live_evidence(p, H)),
    [
        negative_stays.for_all("d"),
        at_most_p.for_all("z"),
        sum_monotone.of(S=H, w=build_round_summand(indicator(~d.second)), g=summand_before),
    ],
    unfold=[negative_rounds, live_evidence],
)
at_start = prove(
    "the potential starts at α at most",
    implies(alpha > 0, build_potential(empty(H.sort)) <= alpha),
    unfold=[live_evidence, negative_rounds, sum_over_of],
)

any_alpha = claim(
    "thesis/theorem-2.37/mistakes-for-any-alpha",
    MISTAKE_BOUND.theorem,
    says="Algorithm 4 makes at most 1 + (p − 1)T/α mistakes in T rounds.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The thesis gets 1 + pT/α, which is 1 more than its theorem states. For p = 1, line 8 never fires.",
    proof=by(
        mistakes_by_potential(retired.fact, boxes(p), algorithm_4, build_potential, alpha, p - 1, PARAMETERS),
        at_start,
        never_negative,
        divided.of(drop=alpha, paid=mistakes(algorithm_4, H) - 1, budget=(p - 1) * T),
    ),
    twin=mistake_bound(boxes(p), lambda T: (p - 1) * T / alpha, PARAMETERS).where(L=algorithm_4),
    hints=LOW_DIMENSIONS,
    expect="proved",
)

forced = claim(
    "thesis/theorem-2.37/forced-labels",
    FORCED_LABELS.theorem,
    says="Outside the disagreement region, Algorithm 4 predicts the true label.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(zero_fits, unfold=[box_evidence, disagrees]),
    hints=LOW_DIMENSIONS,
    expect="proved",
)
