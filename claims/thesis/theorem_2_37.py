"""Theorem 2.37: on boxes of dimension p, Algorithm 4 with α = √(T / log T) has loss O(p √(T log T))."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from demur.claims.thesis.theorem_2_37_attackable import attackable
from demur.claims.thesis.theorem_2_37_evidence import LOW_DIMENSIONS, any_alpha, forced
from demur.language import (
    REAL,
    T,
    abstention_bound,
    all_of,
    alpha,
    box_evidence,
    boxes,
    by,
    capped_harmonic,
    ceil,
    claim,
    compute,
    implies,
    log,
    mistake_bound,
    prove,
    statement,
    total,
    variables,
)
from demur.properties.guarantees.box_evidence import PARAMETERS
from demur.properties.guarantees.expected_loss import MEASURABILITY_NOTE, prove_abstentions_by_attackable
from demur.properties.guarantees.schemas import conjoin_statements
from demur.symbolic.kernel import Step
from demur.symbolic.theories.algorithms.default_alpha import (
    balanced,
    capped_below_log,
    capped_below_rounds,
    defined,
    log_large,
    rate,
    tuned,
)
from demur.symbolic.theories.analysis import log_order, log_product, log_quotient, log_tangent
from demur.symbolic.theories.boxes import algorithm_4, p
from demur.symbolic.theories.sums import i

SOURCE, PROOF = "Thesis, Theorem 2.37", "Thesis, proof of Theorem 2.37"

given = [p >= 1, T >= 2]
learner = box_evidence(p, tuned)
t, ln, r, q, c, m = variables("t ln r q c m", REAL)

first_positive_slack = prove(
    "the remaining √(T log T) covers the first positive",
    implies((alpha > 0) & (t / alpha == r) & (r >= 1), 1 + (q - 1) * t / alpha <= q * r),
)
spare_pays = claim(
    "thesis/theorem-2.37/first-positive/repaired",
    given=given,
    then=1 + (p - 1) * T / tuned <= p * rate,
    says="The sharper count 1 + (p − 1)T/α is at most p√(T log T).",
    source=PROOF,
    kind="step",
    headline="thesis/theorem-2.37/mistakes",
    proof=by(balanced, first_positive_slack.of(alpha=tuned, t=T, r=rate, q=p)),
    defined=[defined, balanced],
    twin=statement(given, 2 + (p - 1) * T / tuned <= p * rate),
    effort=0.3,
    expect="proved",
)
first_positive = claim(
    "thesis/theorem-2.37/first-positive",
    given=given,
    then=T * p / tuned + 1 <= p * rate,
    says="With α = √(T / log T), the proof's count Tp/α + 1 is at most the stated p√(T log T).",
    source=PROOF,
    kind="step",
    headline="thesis/theorem-2.37/mistakes",
    note="Tp/α alone is p√(T log T), which leaves nothing for the mistake on the first positive.",
    repair=spare_pays,
    expect="refuted",
)

mistakes = claim(
    "thesis/theorem-2.37/mistakes",
    mistake_bound(boxes(p), lambda T: p * rate, given).where(L=learner),
    says="On boxes of dimension p, Algorithm 4 with α = √(T / log T) makes at most p√(T log T) mistakes.",
    source=SOURCE,
    kind="theorem",
    note="The printed proof gives 1 more than this. The bound stands because a witness serves at most p − 1 "
    "times. The rounds s₁ … s_α of line 8 are read as distinct, and α is defined only from T = 2 on.",
    proof=by(any_alpha.fact.of(alpha=tuned), balanced, spare_pays.fact),
    defined=[defined],
    twin=mistake_bound(boxes(p), lambda T: p * rate / 2, given).where(L=learner),
    hints=LOW_DIMENSIONS,
    expect="proved",
)


def propose_staircase_games() -> Iterator[dict[str, Any]]:
    """Yield values of `p` = 2, `T` and `H` for staircase histories of 1 to 63 steps.

    Step k consists of the negative example (k, 1), followed by the positive example (k, 0). Each history
    starts with the positive example (0, 0).
    """
    for steps in range(1, 64):
        rounds = [((Fraction(k), Fraction(1 - y)), y) for k in range(steps + 1) for y in (0, 1)][1:]
        yield {"p": 2, "T": len(rounds), "H": tuple(rounds)}


repeated_witness = claim(
    "thesis/theorem-2.37/repeated-witness",
    mistake_bound(boxes(p), lambda T: p * rate, given).where(L=box_evidence(p, 1)),
    says="Algorithm 4 makes at most p√(T log T) mistakes if the rounds s₁ … s_α of line 8 need not differ.",
    source=SOURCE,
    kind="variant",
    headline=mistakes.id,
    note="The proof plainly means them to differ, but line 8 does not say so. If they need not, one witness "
    "is enough, so the learner is the one with α = 1, and every other round can be a mistake.",
    hints=LOW_DIMENSIONS,
    propose=propose_staircase_games,
    repair=claim(
        "thesis/theorem-2.37/repeated-witness/repaired",
        mistakes.statement,
        says="The bound holds if the rounds s₁ … s_α are distinct.",
        source=SOURCE,
        kind="step",
        headline=mistakes.id,
        proof=mistakes.fact,
        defined=[defined],
        hints=LOW_DIMENSIONS,
        expect="proved",
    ),
    expect="refuted",
)

# From 2p(⌈α⌉ + 1) attackable points to the printed bound. The first draws count 1 each rather than
# 2p(⌈α⌉ + 1)/i, and that saving covers both the rounding and the gap between H(T) and log T.

attackable_limit = 2 * p * (ceil(alpha) + 1)
by_attackable = prove_abstentions_by_attackable(
    "few attackable points give few abstentions",
    boxes(p),
    algorithm_4,
    attackable_limit,
    PARAMETERS,
    attackable=attackable.fact,
    forced_label_proof=forced.fact,
)

is_tuned = all_of(t >= 2, ln == log(t), ln >= Fraction(2, 3), alpha > 0, alpha * alpha * ln == t)
above_one = prove(
    "α > 1",
    implies(is_tuned, alpha > 1),
    [
        log_tangent.of(x=t),
        prove(
            "a square above 1", implies(all_of(ln > 0, ln < t, alpha > 0, alpha * alpha * ln == t), alpha > 1)
        ),
    ],
)
tangent_at_4 = prove(
    "the tangent to log at 4",
    implies(c > 0, log(c) <= c / 4 + Fraction("0.39")),
    [log_quotient.of(x=c, y=4), log_tangent.of(x=c / 4), compute("log 4 ≤ 1.39", log(4) <= Fraction("1.39"))],
)
SAVING = Fraction("0.79")
log_is_small = prove(
    "log T = 2 log α + log log T is at most 0.79(α + 2)",
    implies(is_tuned, ln <= SAVING * (alpha + 2)),
    [
        log_product.of(x=alpha, y=alpha),
        log_product.of(x=alpha * alpha, y=ln),
        tangent_at_4.of(c=alpha),
        tangent_at_4.of(c=ln),
    ],
)
printed = 2 * q * (alpha * ln) + 2 * q * ln
rounding = all_of(q >= 1, alpha > 1, c >= 3, c <= alpha + 2)
per_side = prove(
    "the saving on one side of the box",
    implies(
        all_of(rounding, ln <= SAVING * (alpha + 2), m >= 1 + SAVING, m <= ln),
        c * (1 + ln - m) <= (alpha + 1) * ln,
    ),
)
long_game = prove(
    "the saving on all 2p sides",
    implies((q >= 1) & (c * (1 + ln - m) <= (alpha + 1) * ln), 2 * q * c * (1 + ln - m) <= printed),
)
short_game = prove(
    "a game shorter than that is within the bound outright",
    implies(
        all_of(
            rounding,
            ln >= Fraction(2, 3),
            alpha * alpha * ln == t,
            t <= 2 * q * c,
            (t <= 4) | (ln >= Fraction(3, 2)),
        ),
        t <= printed,
    ),
)
at_least_6 = prove(
    "the bound on the attackable points is at least 6", implies((q >= 1) & (c >= 3), 2 * q * c >= 6)
)

k = attackable_limit.where(alpha=tuned)
values = {"alpha": tuned, "t": T, "ln": log(T), "q": p, "c": ceil(tuned) + 1, "m": log(k)}


def instantiate_fact(fact: Step) -> Step:
    return fact.of(**{v.value: values[v.value] for v in fact.formula.free})


bound = 2 * p * rate + 2 * p * log(T)
summed = prove(
    "Σ min(1, 2p(⌈α⌉ + 1)/i) is within the printed bound",
    implies(all_of(*given), capped_harmonic(k, T) <= bound),
    [
        balanced,
        log_large,
        *map(instantiate_fact, (above_one, log_is_small, per_side, long_game, short_game, at_least_6)),
        capped_below_log.of(k=k),
        capped_below_rounds.of(k=k),
        log_order.of(x=k, y=T),
        log_order.of(x=6, y=k),
        log_order.of(x=5, y=T),
        compute("log 5 ≥ 1.5 and log 6 ≥ 1.79", (log(5) >= Fraction(3, 2)) & (log(6) >= 1 + SAVING)),
    ],
)

harmonic_sum = claim(
    "thesis/theorem-2.37/harmonic-sum",
    given=given,
    then=total(i, 1, T, 2 * p * (tuned + 1) / i) <= 2 * p * (tuned + 1) * log(T),
    says="The sum of 2p(α + 1)/i over i ≤ T is at most 2p(α + 1) log T.",
    source=PROOF,
    kind="step",
    headline="thesis/theorem-2.37/abstentions",
    note="The harmonic number exceeds log T for every T. The number n of nature's draws may be T.",
    repair=claim(
        "thesis/theorem-2.37/harmonic-sum/repaired",
        given=given,
        then=capped_harmonic(k, T) <= bound,
        says="With each term capped at 1, even the sum of 2p(⌈α⌉ + 1)/i stays within that bound.",
        source=PROOF,
        kind="step",
        headline="thesis/theorem-2.37/abstentions",
        proof=summed,
        defined=[defined],
        twin=statement(given, capped_harmonic(k, T) <= bound / 4),
        effort=0.3,
        expect="proved",
    ),
    expect="refuted",
)

abstentions = claim(
    "thesis/theorem-2.37/abstentions",
    abstention_bound(boxes(p), lambda T: bound, given, measurable=True).where(L=learner),
    says="Algorithm 4 with α = √(T / log T) abstains on at most 2p√(T log T) + 2p log T draws in "
    "expectation.",
    source=SOURCE,
    kind="theorem",
    note="The printed proof takes α for ⌈α⌉ and log T for H(T). Capping each probability at 1 makes up for "
    "both. " + MEASURABILITY_NOTE,
    proof=by(by_attackable.of(alpha=tuned), balanced, summed),
    defined=[defined],
    twin=abstention_bound(boxes(p), lambda T: 0, given, measurable=True).where(L=learner),
    hints={"T": range(2, 7), "p": [1, 2]},
    expect="proved",
)

theorem_2_37 = claim(
    "thesis/theorem-2.37",
    conjoin_statements(mistakes.statement, abstentions.statement),
    says="On boxes of dimension p, Algorithm 4 with α = √(T / log T) makes at most p√(T log T) mistakes, and "
    "abstains on at most 2p√(T log T) + 2p log T draws in expectation.",
    source=SOURCE,
    kind="theorem",
    note="The thesis allows T = 1, where α is not defined. The adversary moves before the draw. "
    + MEASURABILITY_NOTE,
    proof=by(mistakes.fact, abstentions.fact),
    defined=[defined],
    twin=abstention_bound(boxes(p), lambda T: 0, given, measurable=True).where(L=learner),
    hints={"T": range(2, 4), "p": [1, 2]},
    effort=0.1,
    expect="proved",
)
