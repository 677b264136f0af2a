"""Theorem 2.29, second bound: with α = √(T / log T), Algorithm 3 has at most √(T log T) abstentions.

The bound is on the expectation, and holds for large T.
"""

from fractions import Fraction

from demur.claims.thesis import lemma_2_35
from demur.claims.thesis.lemma_2_33 import AS_PRINTED, HEADLINE
from demur.claims.thesis.theorem_2_29_mistakes import learner, theorem_2_29_mistakes
from demur.language import (
    REAL,
    F,
    T,
    abstention_bound,
    all_of,
    any_of,
    by,
    capped_harmonic,
    ceil,
    claim,
    compute,
    f,
    forall,
    implies,
    log,
    mistake_bound,
    prove,
    tree_like,
    twin_free,
    variables,
)
from demur.learners.classes import Tree
from demur.properties.guarantees.attackable_abstentions import capped_harmonic_number
from demur.properties.guarantees.expected_loss import MEASURABILITY_NOTE
from demur.properties.guarantees.schemas import conjoin_statements
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories import analysis
from demur.symbolic.theories.algorithms.default_alpha import (
    balanced,
    capped_below_log,
    defined,
    log_large,
    rate,
    tuned,
)
from demur.symbolic.theories.sums import total_monotone
from demur.symbolic.theories.trees import tree_like_vc

SOURCE = "Thesis, Theorem 2.29"
SHORT = {"T": range(2, 7)}
CHERRY = [Tree((-1, 0, 0))]

a, k, ell, t, u = variables("a k l t u", REAL)
A = ceil(tuned)


def build_printed_bound(*given: Operand, peeking: bool = False, measurable: bool = False) -> Statement:
    return abstention_bound(
        F, lambda T: rate, [T >= 2, *given], peeking=peeking, measurable=measurable
    ).where(L=learner)


def is_horizon_in_range(low: int, high: int) -> Term:
    return (low <= T) & (high >= T)


few_abstentions = abstention_bound(
    F, lambda T: capped_harmonic(A + 1, T), [T >= 2, tree_like(F, f)], measurable=True
).where(L=learner)
abstentions_repaired = claim(
    "thesis/theorem-2.29/abstentions/repaired",
    few_abstentions,
    says="If F ∪ {f} has VC dimension at most 1 and T ≥ 2, Algorithm 3 with α = √(T / log T) abstains on at "
    "most Σ min(1, (⌈α⌉ + 1)/i) draws in expectation, summed over i ≤ T.",
    source=SOURCE,
    kind="theorem",
    note="From T = 213 on this is below the printed √(T log T). " + MEASURABILITY_NOTE,
    proof=by(lemma_2_35.repaired.fact.of(alpha=tuned), balanced, unfold=[capped_harmonic_number]),
    defined=[defined],
    twin=build_printed_bound(tree_like(F, f), measurable=True),
    hints=SHORT,
    expect="proved",
)

theorem_2_29_abstentions = claim(
    HEADLINE,
    build_printed_bound(*AS_PRINTED),
    says="In VC dimension 1, Algorithm 3 with α = √(T / log T) abstains on at most √(T log T) draws in "
    "expectation.",
    source=SOURCE,
    kind="theorem",
    note="It rests on Lemma 2.35, and fails for short games: the first draws can all be abstained on. The "
    "printed bound is proved for long ones.",
    hints=SHORT,
    repair=abstentions_repaired,
    expect="refuted",
)

TAIL = 400
numbers = compute(
    "three logarithms", all_of(log(6) <= Fraction(9, 5), log(10) >= Fraction(23, 10), log(TAIL) <= 6)
)
alpha_is_large = prove(
    "α > 8 in the tail",
    implies(T >= TAIL, (tuned > 8) & (tuned + 2 <= T)),
    [
        balanced,
        log_large,
        numbers,
        analysis.log_difference.of(x=T, y=TAIL),
        prove(
            "from α² log T = T",
            implies(
                all_of(a > 0, 2 * ell >= 1, a * a * ell == t, 64 * ell < t),
                (a > 8) & (a + 2 <= t),
            ),
        ).of(a=tuned, l=log(T), t=T),
    ],
)
log_by_alpha = prove(
    "log T = 2 log α + log log T, and log log T ≤ 0.8 + (log T)/6",
    implies(T >= 2, 5 * log(T) <= 12 * log(tuned) + Fraction(24, 5)),
    [
        balanced,
        log_large,
        numbers,
        analysis.log_product.of(x=tuned * tuned, y=log(T)),
        analysis.log_product.of(x=tuned, y=tuned),
        analysis.product_positive.of(x=tuned, y=tuned),
        analysis.log_difference.of(x=log(T), y=6),
    ],
)
in_the_tail = prove(
    "in the tail the repaired bound is below the printed one",
    implies(T >= TAIL, capped_harmonic(A + 1, T) <= rate),
    [
        alpha_is_large,
        log_by_alpha,
        balanced,
        log_large,
        numbers,
        capped_below_log.of(k=A + 1),
        *(analysis.log_order.of(x=smaller, y=A + 1) for smaller in (10, tuned)),
        prove(
            "k(log k − 1) makes up for the two extra points",
            implies(
                all_of(k >= 10, k <= a + 2, 10 * u >= 23, ell > 0, 5 * ell <= 12 * u + Fraction(24, 5)),
                k * (1 + ell - u) <= a * ell,
            ),
        ).of(k=A + 1, a=tuned, l=log(T), u=log(A + 1)),
    ],
)


def prove_bound_by_enumeration(count: Term, low: int, high: int) -> Step:
    """Return a proof that Σ min(1, `count`/i) ≤ √(T log T) for each T from `low` to `high`.

    The proof evaluates the inequality at each T. It first tries the upper bound `count`·(1 + log T − log
    `count`) on the sum, which is faster to compute and decides most values of T.
    """
    holds = capped_harmonic(count, T) <= rate
    logarithmic_form = (count >= 1) & (count <= T) & (count * (1 + log(T) - log(count)) <= rate)
    enumeration = compute(
        f"each T from {low} to {high}",
        forall(T, implies(is_horizon_in_range(low, high), logarithmic_form | holds)),
    )
    return prove(
        f"the sum is below √(T log T) from {low} to {high}",
        implies(is_horizon_in_range(low, high), holds),
        [enumeration, capped_below_log.of(k=count)],
    )


LONG = any_of(is_horizon_in_range(114, 119), is_horizon_in_range(160, 188), T >= 213)
sum_is_below = prove(
    "for these T the repaired bound is below the printed one",
    implies(LONG, capped_harmonic(A + 1, T) <= rate),
    [
        in_the_tail,
        *(prove_bound_by_enumeration(A + 1, *ends) for ends in ((114, 119), (160, 188), (213, TAIL))),
    ],
)
long_games = claim(
    "thesis/theorem-2.29/abstentions/long-games",
    build_printed_bound(LONG, tree_like(F, f), measurable=True),
    says="If F ∪ {f} has VC dimension at most 1, the printed √(T log T) bounds the expected abstentions "
    "for T from 114 to 119, from 160 to 188, and from 213 on.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The gaps are where ⌈α⌉ has just gone up. There the bound is open. " + MEASURABILITY_NOTE,
    proof=by(abstentions_repaired.fact, sum_is_below),
    defined=[defined],
    hints={"T": [114, 213], "F": CHERRY},
    effort=0.2,
    expect="proved",
)

fewer, more = (capped_harmonic(count, T) for count in (A, A + 1))
SHORTER = any_of(is_horizon_in_range(25, 30), is_horizon_in_range(47, 67), T >= 77)
without_twins = claim(
    "thesis/theorem-2.29/abstentions/no-twins",
    build_printed_bound(SHORTER, tree_like(F, f), twin_free(F, f), measurable=True),
    says="On a class without twins, such as a tree, the printed bound holds for T from 25 to 30, from 47 to "
    "67, and from 77 on.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note=MEASURABILITY_NOTE,
    proof=by(
        lemma_2_35.no_twins.fact.of(alpha=tuned),
        balanced,
        sum_is_below,
        prove(
            "fewer attackable points give a smaller sum",
            fewer <= more,
            [total_monotone.of(m=1, n=T, g=fewer.arguments[2], u=more.arguments[2])],
        ),
        *(prove_bound_by_enumeration(A, *ends) for ends in ((25, 30), (47, 67), (77, 212))),
        unfold=[capped_harmonic_number],
    ),
    defined=[defined],
    hints={"T": [25, 77], "F": CHERRY},
    effort=0.2,
    expect="proved",
)

repaired = claim(
    "thesis/theorem-2.29/repaired",
    conjoin_statements(mistake_bound(F, lambda T: rate, [T >= 2]).where(L=learner), few_abstentions),
    says="If F ∪ {f} has VC dimension at most 1 and T ≥ 2, Algorithm 3 with α = √(T / log T) makes at most "
    "√(T log T) mistakes, and abstains on at most Σ min(1, (⌈α⌉ + 1)/i) draws in expectation.",
    source=SOURCE,
    kind="theorem",
    note=MEASURABILITY_NOTE,
    proof=by(theorem_2_29_mistakes.fact, tree_like_vc, abstentions_repaired.fact),
    defined=[defined],
    hints=SHORT,
    expect="proved",
)
