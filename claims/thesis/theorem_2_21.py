"""Theorem 2.21: on thresholds, the disagreement learner has no mistakes and about 2 log T abstentions."""

from fractions import Fraction

from demur.language import (
    Concept,
    abstention_bound,
    all_of,
    attackable_bound,
    by,
    claim,
    disagreement,
    disagrees,
    function,
    harmonic,
    implies,
    labelled,
    log,
    member,
    mistake_bound,
    on_points_of,
    prove,
    right_outside_disagreement,
    thresholds,
)
from demur.learners.classes import Thresholds
from demur.learners.distributions import Weighted
from demur.properties.guarantees.expected_loss import MEASURABILITY_NOTE, prove_abstentions_by_attackable
from demur.properties.guarantees.schemas import conjoin_statements
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories import learning
from demur.symbolic.theories.abstentions import capped_below_harmonic
from demur.symbolic.theories.algorithms.disagreement import abstains_in_disagreement_region, no_mistakes
from demur.symbolic.theories.counting import count_unique, pointwise
from demur.symbolic.theories.learning import attacks, disagrees_means, fits_labelled
from demur.symbolic.theories.line import threshold_is_monotone, x, z

SOURCE = "Thesis, Theorem 2.21"
HEADLINE = "thesis/theorem-2.21/abstentions"
SHORT = {"T": range(2, 7)}

target, S, A, attack = map(
    on_points_of(thresholds), (learning.target, learning.S, learning.A, learning.attack)
)
learner = disagreement(thresholds)

never_errs = mistake_bound(thresholds, lambda T: 0).where(L=learner)
theorem_2_21_mistakes = claim(
    "thesis/theorem-2.21/mistakes",
    never_errs,
    says="On thresholds, the disagreement-based learner makes no mistake.",
    source=SOURCE,
    kind="theorem",
    proof=by(no_mistakes.of(F=thresholds)),
    expect="proved",
)


def build_grid_distribution(point_count: int) -> Weighted:
    return Weighted(
        tuple(Fraction(i, point_count) for i in range(1, point_count + 1)),
        (Fraction(1, point_count),) * point_count,
    )


def is_attacked_point(point: Term) -> Term:
    return attacks(learner, target, S, point, attack(point))


outermost = prove(
    "an attackable point lies nearer to the threshold than any other of its label",
    implies(
        all_of(attacks(learner, target, S, x, A), member(z, S), z != x, target(z) == target(x)),
        (z < x) == target(x),
    ),
    [
        abstains_in_disagreement_region.of(F=thresholds, H=labelled(target, A)),
        disagrees_means.of(F=thresholds, H=labelled(target, A)),
        fits_labelled.of(h=target, S=A).for_all("f"),
        threshold_is_monotone.for_all("h"),
        threshold_is_monotone.of(x=z, z=x).for_all("h"),
    ],
    unfold=[attacks],
)
sides = [is_attacked_point(x) & target(x), is_attacked_point(x) & ~target(x)]
one_of_each_label = prove(
    "two attackable points have different labels",
    implies(
        all_of(
            member(x, S), member(z, S), is_attacked_point(x), is_attacked_point(z), target(z) == target(x)
        ),
        x == z,
    ),
    [outermost.of(A=attack(x)), outermost.of(x=z, z=x, A=attack(z))],
)
two_attackable = claim(
    "thesis/theorem-2.21/attackable",
    attackable_bound(thresholds, 2).where(L=learner),
    says="Whatever is injected, at most two points of a sample lie in the disagreement region of the others.",
    source="Thesis, proof of Theorem 2.21",
    kind="step",
    headline=HEADLINE,
    proof=by(
        one_of_each_label.for_all("x", "z"),
        pointwise(x, S, [is_attacked_point(x)], sides),
        *(count_unique.of(S=S, P=function(x, side)) for side in sides),
    ),
    twin=attackable_bound(thresholds, 1).where(L=learner),
    expect="proved",
)
by_exchangeability = prove_abstentions_by_attackable(
    "draw i is abstained on with probability at most 2/i",
    thresholds,
    learner,
    2,
    attackable=two_attackable.fact,
    forced_label_proof=prove(
        "it predicts every forced label",
        right_outside_disagreement(thresholds).where(L=learner).formula,
        unfold=[disagreement, disagrees],
    ),
)

ON_GRIDS = {"T": [2, 3], "D": [build_grid_distribution(points) for points in range(3, 9)]}

few_abstentions = abstention_bound(thresholds, lambda T: 2 * harmonic(T), measurable=True).where(L=learner)
abstentions_repaired = claim(
    "thesis/theorem-2.21/abstentions/repaired",
    few_abstentions,
    says="On thresholds, against an adversary that moves before the draw, the disagreement-based learner "
    "abstains on at most 2H_T draws in expectation.",
    source=SOURCE,
    kind="theorem",
    note="H_T is the harmonic number, so the bound is at most 2 log T + 2. D may have atoms. "
    + MEASURABILITY_NOTE,
    proof=by(by_exchangeability, capped_below_harmonic.of(k=2)),
    twin=abstention_bound(thresholds, harmonic, measurable=True).where(L=learner),
    hints=ON_GRIDS,
    expect="proved",
)

theorem_2_21_abstentions = claim(
    HEADLINE,
    abstention_bound(thresholds, lambda T: 2 * log(T)).where(L=learner),
    says="On thresholds, the disagreement-based learner abstains on at most 2 log T draws in expectation.",
    source=SOURCE,
    kind="theorem",
    note="The proof sums 2/i, which gives 2H_T and not 2 log T. At T = 1 the bound is 0, and it fails up to "
    "T = 4 with no injection at all. The rate stands.",
    hints=ON_GRIDS,
    repair=abstentions_repaired,
    expect="refuted",
)

peeking = claim(
    "thesis/theorem-2.21/peeking",
    abstention_bound(thresholds, lambda T: 2 * harmonic(T), peeking=True).where(L=learner),
    says="On thresholds, the disagreement-based learner abstains on at most 2H_T draws in expectation, even "
    "if the adversary sees each draw before it decides whether to replace it.",
    source=f"{SOURCE}, with the order of moves that Protocol 5 can be read to have",
    kind="variant",
    note="The adversary lets through only draws at the far end of the disagreement region, so the draws "
    "that count are not exchangeable. The bound stated is the repaired one, so that peeking alone breaks it. "
    "The printed 2 log T is smaller, and fails with it.",
    hints={
        "T": [200],
        "target": [Concept(Thresholds(), Fraction(0))],
        "D": [build_grid_distribution(20), build_grid_distribution(40)],
    },
    repair=claim(
        "thesis/theorem-2.21/peeking/repaired",
        few_abstentions,
        says="The adversary must move before the draw. Then 2H_T bounds the expected abstentions.",
        source=SOURCE,
        kind="theorem",
        note=MEASURABILITY_NOTE,
        proof=by(abstentions_repaired.fact),
        hints=SHORT,
        expect="proved",
    ),
    expect="refuted",
)

repaired = claim(
    "thesis/theorem-2.21/repaired",
    conjoin_statements(never_errs, few_abstentions),
    says="On thresholds, the disagreement-based learner makes no mistake, and abstains on at most 2H_T "
    "draws in expectation.",
    source=SOURCE,
    kind="theorem",
    note=MEASURABILITY_NOTE,
    proof=by(theorem_2_21_mistakes.fact, abstentions_repaired.fact),
    hints=SHORT,
    expect="proved",
)
