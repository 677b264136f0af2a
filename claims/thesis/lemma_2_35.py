"""Lemma 2.35: Algorithm 3 abstains at most α log T times in expectation.

The repaired bound replaces α with ⌈α⌉ + 1, and log T with the harmonic number H_T.
"""

from fractions import Fraction

from demur.claims.thesis import lemma_2_33
from demur.claims.thesis.lemma_2_30 import forced
from demur.claims.thesis.lemma_2_33 import AS_PRINTED, HEADLINE
from demur.language import (
    Concept,
    F,
    T,
    abstention_bound,
    alpha,
    by,
    by_induction,
    capped_harmonic,
    claim,
    f,
    harmonic,
    log,
    total,
    twin_free,
)
from demur.learners.classes import Tree
from demur.learners.distributions import create_uniform_distribution
from demur.properties.guarantees.attackable_abstentions import (
    derive_abstention_guarantee,
    prove_abstention_guarantee,
)
from demur.properties.guarantees.expected_loss import MEASURABILITY_NOTE
from demur.properties.guarantees.leave_one_out import ATTACKABLE_BOUND, ATTACKABLE_WITHOUT_TWINS, TREE_LIKE
from demur.symbolic.evaluation.values import ALL_ZEROS
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories import analysis
from demur.symbolic.theories.algorithms.leave_one_out import algorithm_3
from demur.symbolic.theories.sums import harmonic_below, harmonic_step, i, unrolled

SOURCE = "Thesis, Lemma 2.35"
SHORT = {"T": range(2, 7)}
NO_TWINS = (*TREE_LIKE, twin_free(F, f))


def build_abstention_bound(k: Operand, given: tuple[Term, ...]) -> Statement:
    return abstention_bound(F, lambda T: capped_harmonic(k, T), given, measurable=True).where(L=algorithm_3)


repaired = claim(
    "thesis/lemma-2.35/repaired",
    derive_abstention_guarantee(ATTACKABLE_BOUND).theorem,
    says="If F ∪ {f} has VC dimension at most 1, Algorithm 3 abstains on at most Σ min(1, (⌈α⌉ + 1)/i) draws "
    "in expectation, summed over i ≤ T.",
    source=SOURCE,
    headline=HEADLINE,
    note="The adversary moves before the draw. D may have atoms, since a point seen before has a forced "
    "label. " + MEASURABILITY_NOTE,
    proof=prove_abstention_guarantee(
        ATTACKABLE_BOUND, attackable=lemma_2_33.repaired.fact, forced=forced.fact
    ),
    twin=build_abstention_bound(alpha, TREE_LIKE),
    hints=SHORT,
    expect="proved",
)

no_twins = claim(
    "thesis/lemma-2.35/no-twins",
    derive_abstention_guarantee(ATTACKABLE_WITHOUT_TWINS).theorem,
    says="If F ∪ {f} has VC dimension at most 1 and no twins, Algorithm 3 abstains on at most "
    "Σ min(1, ⌈α⌉/i) draws in expectation, summed over i ≤ T.",
    source=SOURCE,
    headline=HEADLINE,
    note=MEASURABILITY_NOTE,
    proof=prove_abstention_guarantee(
        ATTACKABLE_WITHOUT_TWINS, attackable=lemma_2_33.no_twins.fact, forced=forced.fact
    ),
    twin=build_abstention_bound(alpha, NO_TWINS),
    hints=SHORT,
    expect="proved",
)

lemma_2_35 = claim(
    "thesis/lemma-2.35",
    abstention_bound(F, lambda T: alpha * log(T), [alpha > 0, *AS_PRINTED]).where(L=algorithm_3),
    says="In VC dimension 1, Algorithm 3 abstains on at most α log T draws in expectation.",
    source=SOURCE,
    headline=HEADLINE,
    note="It inherits the count of Lemma 2.33, and takes the harmonic sum for log T. The failure is not "
    "confined to short games: on thresholds with 1 < α < 2 the learner abstains about 2 log T times.",
    hints={
        "T": [100],
        "alpha": [Fraction(k, 8) for k in range(9, 16)],
        "F": [Tree(tuple(range(-1, 19)))],  # thresholds on 20 points, with the reference among them
        "target": lambda F: [Concept(F, 14)],
        "f": [ALL_ZEROS],
        "D": lambda F: [create_uniform_distribution(F)],
    },
    repair=repaired,
    expect="refuted",
)

summed = total(i, 1, T, alpha / i)
harmonic_sum = claim(
    "thesis/lemma-2.35/harmonic-sum",
    given=[alpha > 0, T >= 2],
    then=summed <= alpha * log(T),
    says="The sum of α/i over i ≤ T is at most α log T.",
    source=f"{SOURCE}, last inequality",
    kind="step",
    headline=HEADLINE,
    note="The harmonic number exceeds log T for every T. The number n of nature's draws may be T.",
    repair=claim(
        "thesis/lemma-2.35/harmonic-sum/repaired",
        given=[alpha > 0, T >= 1],
        then=summed <= alpha * (1 + log(T)),
        says="The sum of α/i over i ≤ T is at most α(1 + log T).",
        source=f"{SOURCE}, last inequality",
        kind="step",
        headline=HEADLINE,
        proof=by(
            by_induction(
                "α leaves the sum",
                summed == alpha * harmonic(T),
                on=T,
                using=[harmonic_step.of(n=T), *unrolled(summed)],
            ),
            harmonic_below.of(n=T),
            analysis.scaled.of(x=harmonic(T), y=1 + log(T), c=alpha),
        ),
        expect="proved",
    ),
    expect="refuted",
)
