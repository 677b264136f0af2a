"""The printed proof of Lemma 2.33: Claims 1 and 2, equations (2.3) and (2.4), and an inclusion."""

from itertools import permutations, product

from demur.claims.thesis import lemma_2_33_proof as steps
from demur.claims.thesis.lemma_2_33 import AS_PRINTED, HEADLINE
from demur.claims.thesis.lemma_2_33_proof import build_branching_order, is_attacked_point, is_positive_point
from demur.language import (
    F,
    H,
    S,
    Table,
    alpha,
    attack,
    by,
    claim,
    count,
    definition,
    disagrees,
    each,
    extended,
    f,
    fits,
    function,
    gamma,
    implies,
    labelled,
    member,
    pair,
    prove,
    realizable,
    statement,
    target,
    without,
    x,
    y,
)
from demur.learners.classes import Tree
from demur.learners.types import Point
from demur.symbolic.evaluation.values import ALL_ZEROS
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.abstentions import labelled_append
from demur.symbolic.theories.algorithms.leave_one_out import (
    departures,
    in_estimate,
    member_departures,
    negative_preserves_estimate,
    restricted,
)
from demur.symbolic.theories.counting import count_append, count_remove, pointwise
from demur.symbolic.theories.learning import disagrees_means, e, fits_extended, h, z
from demur.symbolic.theories.trees import above, reference_in_class, u, v

SOURCE = "Thesis, proof of Lemma 2.33"
setting = [alpha > 0, *AS_PRINTED, F(target)]

fits_fewer = prove(
    "what fits S fits S_f",
    implies(fits(h, H), fits(h, departures(f, H))),
    [member_departures.for_all("e")],
    unfold=[fits],
)
equation_2_3 = claim(
    "thesis/equation-2.3",
    given=[disagrees(F, H, x)],
    then=disagrees(F, departures(f, H), x),
    says="Dropping the negatives from a sample only widens the disagreement region.",
    source="Thesis, equation (2.3)",
    kind="step",
    headline=HEADLINE,
    proof=by(disagrees_means, disagrees_means.of(H=departures(f, H)), fits_fewer.for_all("h")),
    twin=statement([disagrees(F, departures(f, H), x)], disagrees(F, H, x)),
    expect="proved",
)

after_negative = extended(H, x, f(x))
in_gamma, in_new_gamma = (in_estimate(F, f, history, e) for history in (H, after_negative))
negatives_keep_gamma = claim(
    "thesis/lemma-2.33/negatives-keep-gamma",
    given=[realizable(F, after_negative)],
    then=gamma(F, f, H) <= gamma(F, f, after_negative),
    says="An injected negative never lowers γ, on any class and so on F^(x → 0) too.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        negative_preserves_estimate.for_all("e"),
        count_append.of(S=H, a=pair(x, f(x)), P=function(e, in_new_gamma)),
        pointwise(e, H, [in_gamma], [in_new_gamma]),
        unfold=[gamma],
    ),
    twin=statement([realizable(F, extended(H, x, y))], gamma(F, f, H) <= gamma(F, f, extended(H, x, y))),
    effort=0.3,
    expect="proved",
)

two_points = [*setting, member(u, S), member(v, S), is_attacked_point(u)]
claim_1 = claim(
    "thesis/lemma-2.33/claim-1",
    given=[*two_points, is_positive_point(u), is_positive_point(v)],
    then=above(v, u),
    says="An attackable positive u is a deepest positive of S: every other one, v, is its ancestor.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(reference_in_class, steps.deepest.of(A=attack(u))),
    twin=statement([*two_points, is_positive_point(u)], above(v, u)),
    expect="proved",
)

negative = [*setting, member(u, S), is_attacked_point(u), ~is_positive_point(u)]
other_negatives = count(x, S, steps.is_attacked_negative_point(x) & (x != u))
claim_2 = claim(
    "thesis/lemma-2.33/claim-2",
    given=[*negative, alpha >= 1, each(x, S, implies(is_attacked_point(x), build_branching_order(u, x)))],
    then=count(x, S, is_attacked_point(x) & (x != u)) < alpha,
    says="If the attackable point u with the least pos(u) is negative, fewer than α other points are "
    "attackable.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="Equation (2.4) fails for an attackable positive, so that one may come in addition to "
    "the negatives.",
    repair=claim(
        "thesis/lemma-2.33/claim-2/repaired",
        given=negative,
        then=other_negatives < alpha,
        says="If a negative is attackable, fewer than α other negatives are.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(
            reference_in_class,
            steps.few_negatives,
            count_remove.of(S=S, P=function(x, steps.is_attacked_negative_point(x)), a=u),
        ),
        twin=statement(negative, other_negatives < alpha - 1),
        expect="proved",
    ),
    expect="refuted",
)


def build_positives_without_v(attacked_point: Term) -> Term:
    """Return (S ∪ A)_f ∖ (v, y_v), where A is the attack on `attacked_point`."""
    sample = labelled(target, attack(attacked_point).append(attacked_point))
    return without(departures(f, sample), pair(v, target(v)))


both_attacked = [*negative, member(v, S), u != v, is_attacked_point(v), build_branching_order(u, v)]
with_u = extended(build_positives_without_v(u), u, f(u))
stays_disputed = disagrees(F, with_u, v)

same_positives = prove(
    "u adds nothing to S_f",
    implies(
        ~is_positive_point(u),
        departures(f, labelled(target, attack(u).append(u))) == departures(f, labelled(target, attack(u))),
    ),
    [
        labelled_append.of(S=attack(u), x=u),
        definition(departures(f, extended(labelled(target, attack(u)), u, target(u)))),
    ],
)
others = without(departures(f, labelled(target, attack(u))), pair(v, target(v)))
as_restriction = prove(
    "fixing the label of u is adding it to the sample",
    disagrees(restricted(F, u, f(u)), others, v) == disagrees(F, extended(others, u, f(u)), v),
    [
        disagrees_means.of(F=restricted(F, u, f(u)), H=others, x=v),
        disagrees_means.of(H=extended(others, u, f(u)), x=v),
        fits_extended.of(H=others, x=u, y=f(u)).for_all("h"),
    ],
    unfold=[restricted],
)
repaired_2_4 = claim(
    "thesis/equation-2.4/repaired",
    given=[*both_attacked, ~is_positive_point(v)],
    then=stays_disputed,
    says="It holds for a negative v.",
    source="Thesis, equation (2.4)",
    kind="step",
    headline=HEADLINE,
    proof=by(
        reference_in_class,
        steps.later_counts.of(A=attack(u), B=attack(v)),
        same_positives,
        as_restriction,
        unfold=[in_estimate],
    ),
    twin=statement(both_attacked, stays_disputed),
    hints={"alpha": [1, 2]},
    expect="proved",
)
equation_2_4 = claim(
    "thesis/equation-2.4",
    given=both_attacked,
    then=stays_disputed,
    says="An attackable v with pos(u) ≼ pos(v) stays in dispute given (u, 0) and the other positives of the "
    "attack on the negative u.",
    source="Thesis, equation (2.4)",
    kind="step",
    headline=HEADLINE,
    note="The thesis lets v have either label. If v is positive, the attack on u may inject a twin of v, "
    "which settles it.",
    repair=repaired_2_4,
    expect="refuted",
)


def list_single_injection_attacks(F: Tree, S: tuple[Point, ...]) -> list[Table]:
    """Return one attack table for each pair of an attacked point in `S` and an injected point of `F`.

    Each table maps every x in `S` to `S` ∖ {x}, and appends the injected point to the entry of the attacked
    point.
    """
    return [
        Table(tuple((x, (*(z for z in S if z != x), *[injected] * (x == attacked_point))) for x in S), ())
        for attacked_point, injected in product(S, F.domain)
    ]


SMALL_TREES = {
    "alpha": [2, 3],
    "F": [Tree((-1, 0, parent)) for parent in (-1, 0, 1)],
    "f": [ALL_ZEROS],
    "S": list(permutations(range(3), 2)),
    "attack": list_single_injection_attacks,
}
inclusion = claim(
    "thesis/lemma-2.33/inclusion",
    given=[*both_attacked, ~is_positive_point(v), disagrees(F, build_positives_without_v(v), z)],
    then=disagrees(F, build_positives_without_v(u), z),
    says="What the positives of the attack on v leave in dispute, those of the attack on u do too.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The attack on u may inject a positive that the attack on v does not. The proof needs only v "
    "itself to stay in dispute.",
    hints=SMALL_TREES,
    repair=claim(
        "thesis/lemma-2.33/inclusion/repaired",
        given=[*both_attacked, ~is_positive_point(v)],
        then=disagrees(F, build_positives_without_v(u), v),
        says="The positives of the attack on u leave a negative v itself in dispute.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(
            repaired_2_4.fact,
            *(disagrees_means.of(H=sample, x=v) for sample in (build_positives_without_v(u), with_u)),
            fits_extended.of(H=build_positives_without_v(u), x=u, y=f(u)).for_all("h"),
        ),
        twin=statement([*both_attacked, ~is_positive_point(v)], disagrees(F, with_u, u)),
        hints=SMALL_TREES,
        effort=0.3,
        expect="proved",
    ),
    expect="refuted",
)
