"""Lemma 3.9: an update of Algorithm 6 keeps the target with probability 1 − 1/T²."""

from fractions import Fraction

from demur.claims.thesis.noisy_setting import (
    AS_PRINTED,
    DEFINED,
    HEADLINE,
    IN_GENERAL,
    build_hints,
    deviation,
    list_bisecting_adversaries,
    list_constant_noises,
    list_fractions_over_ten,
    list_two_point_adversaries,
    log_positive,
    wide_enough,
)
from demur.language import (
    INT,
    REAL,
    T,
    all_of,
    by,
    claim,
    exp,
    implies,
    log,
    prove,
    sqrt,
    statement,
    variable,
    variables,
)
from demur.properties.guarantees.noisy_loss import removal_chance
from demur.properties.guarantees.noisy_thirds import GAME, HALF, MASSART, mu
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.analysis import root, scaled
from demur.symbolic.theories.noise.fixed_adversary import FIXED, target_removal_bound
from demur.symbolic.theories.noise.game import eta, massart, standard
from demur.symbolic.theories.noise.noisy_thirds import H, M, filled, full_batch, round_transition, survivors
from demur.symbolic.theories.noise.tail_bounds import (
    noisy,
    prove_inverse_power_bound,
    prove_noisy_batch_bound,
)
from demur.symbolic.theories.noise.update_failures import (
    STANDARD,
    a_star,
    adversary,
    build_expected_count,
    first,
    i,
    last,
    noise,
    removes_target,
)
from demur.symbolic.theories.noise.version_space import D, Delta, errors_range, pruned_removes

SOURCE = "Thesis, Lemma 3.9"
u, v, w, d, ell = variables("u v w d ell", REAL)


def build_removal_bound(game: tuple[Term, ...], *given: Term) -> Statement:
    return statement(given, removal_chance(*game, M, Delta, i, T) <= 1 / T**2)


ANY_UPDATE = [M >= 1, i >= 1]
PRINTED_SLACK = Delta > 2 * deviation - mu

needs_many_flips = prove(
    "the target trails the best threshold by its flips at most",
    implies(removes_target, noisy.where(gap=Delta - eta)),
    [
        round_transition,
        pruned_removes.of(V=survivors(H), B=filled, a=a_star),
        errors_range.of(B=filled).for_all("a"),
        full_batch,
    ],
)

repaired = claim(
    "thesis/lemma-3.9/repaired",
    build_removal_bound(IN_GENERAL, *MASSART, *ANY_UPDATE, Delta >= eta + deviation),
    says="If Δ ≥ η + √(log T/M), an update removes the target with probability at most 1/T², against any "
    "adversary and under Massart noise.",
    source=SOURCE,
    headline=HEADLINE,
    proof=by(
        prove_noisy_batch_bound(
            "the target is rarely removed", removes_target, Delta - eta, [], needs_many_flips
        ).of(first=i, last=i),
        wide_enough.of(gap=Delta - eta),
        unfold=[removal_chance],
    ),
    defined=DEFINED,
    twin=build_removal_bound(IN_GENERAL, *MASSART, *ANY_UPDATE, Delta >= eta),
    hints=build_hints(
        0,
        T=[100],
        M=[60],
        i=[1],
        eta=list_fractions_over_ten(1, 2),
        Delta=list_fractions_over_ten(2, 4, 5),
        noise=list_constant_noises,
        peeker=list_bisecting_adversaries,
    ),
    effort=0.2,
    expect="proved",
)

lemma_3_9 = claim(
    "thesis/lemma-3.9",
    build_removal_bound(AS_PRINTED, *GAME, *ANY_UPDATE, PRINTED_SLACK),
    says="If Δ > 2√(log T/M) + 2η − 1, an update removes the target with probability at most 1/T².",
    source=SOURCE,
    headline=HEADLINE,
    note="Hoeffding's inequality is applied to the empirical minimiser, which depends on the labels. By "
    "bisecting on the noisy labels an adversary keeps some threshold free of errors, and the target goes "
    "whenever more than ΔM labels flip. The condition also admits Δ < 0, which removes every threshold; the "
    "witness has Δ > 0.",
    hints=build_hints(
        0,
        T=[100],
        M=[60],
        i=[1],
        eta=list_fractions_over_ten(1, 2, 3),
        Delta=lambda eta: [HALF - eta],
        adversary=list_bisecting_adversaries,
    ),
    effort=0.02,
    repair=repaired,
    expect="refuted",
)

_ruin = exp(-(2 * mu * (Delta * M)))


def prove_fixed_removal_bound(doublings: int, exponent: int) -> Step:
    """Return a proof that each update removes the target with probability at most 1/T^`exponent`.

    Its premises include a fixed adversary and 2μΔM ≥ 2^`doublings`·log T.
    """
    k, update_bound = 1 << doublings, 1 / T**exponent
    given = [T >= 2, massart(noise, eta), eta < HALF, FIXED, first >= 1, first <= last]
    union_bound = prove(
        "the union bound over T + 1 thresholds",
        implies((u >= 2) & (v <= 1 / u**k), ((u + 1) * v <= 1 / u**exponent) & (1 / u**exponent >= 0)),
    )
    return prove(
        "gambler's ruin bounds the chance of losing the target",
        implies(
            all_of(*given, 2 * mu * (Delta * M) >= k * log(T)),
            build_expected_count(STANDARD, first, last, removes_target) <= update_bound * (last - first + 1),
        ),
        [
            target_removal_bound.of(delta=update_bound),
            prove_inverse_power_bound(doublings).of(u=2 * mu * (Delta * M)),
            union_bound.of(u=T, v=_ruin),
        ],
    )


_FIXED_GAME = (a_star, D, noise, standard(adversary))
_fixed_hints = {
    "T": [100],
    "M": [60],
    "i": [1],
    "eta": list_fractions_over_ten(1, 2),
    "adversary": list_two_point_adversaries,
}

repaired_when_fixed = claim(
    "thesis/lemma-3.9/fixed/repaired",
    build_removal_bound(_FIXED_GAME, *MASSART, *ANY_UPDATE, FIXED, mu * (Delta * M) >= 2 * log(T)),
    says="If Δ ≥ 2 log T/((1 − 2η)M), an update removes the target with probability at most 1/T², against an "
    "adversary that ignores the labels of the current batch and under Massart noise.",
    source=SOURCE,
    headline=HEADLINE,
    proof=by(prove_fixed_removal_bound(2, 2).of(first=i, last=i), unfold=[removal_chance]),
    twin=build_removal_bound(_FIXED_GAME, *MASSART, *ANY_UPDATE, FIXED, Delta >= 0),
    hints=build_hints(
        HALF, **_fixed_hints, Delta=list_fractions_over_ten(0, 2, 3), noise=list_constant_noises
    ),
    effort=0.2,
    expect="proved",
)

when_fixed = claim(
    "thesis/lemma-3.9/fixed",
    build_removal_bound(AS_PRINTED, *GAME, *ANY_UPDATE, FIXED, PRINTED_SLACK),
    says="Lemma 3.9 holds at least against an adversary that ignores the labels of the current batch.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="A threshold that differs from the target on few points of the batch can beat it by luck. The proof "
    "misses this because its last inequality goes the wrong way.",
    hints=build_hints(HALF, **_fixed_hints, Delta=[Fraction(1, 100)]),
    effort=0.02,
    repair=repaired_when_fixed,
    expect="refuted",
)

count = variable("d", INT)
_COUNTED = [T >= 2, eta >= 0, eta < HALF, count >= 1, count <= M]
_needed = 2 / M * sqrt(count * log(T)) - count / M * mu
_under_root = scaled.of(c=count, x=0, y=log(T))
_means = prove(
    "the arithmetic and geometric means",
    implies(all_of(v > 0, w > 0, u * u == d * ell, d > 0), 2 / w * u - d / w * v <= ell / (w * v)),
    [
        prove("a square is not negative", u * u - 2 * u * v + v * v >= 0).of(v=d * v),
        prove("cancelling", implies((d > 0) & (d * u <= d * v), u <= v)).of(u=2 * u * v - d * v * v, v=ell),
        prove(
            "a common denominator",
            implies(
                all_of(v > 0, w > 0, 2 * u * v - d * v * v <= ell), 2 / w * u - d / w * v <= ell / (w * v)
            ),
        ),
    ],
)

last_inequality_repaired = claim(
    "thesis/lemma-3.9/last-inequality/repaired",
    given=_COUNTED,
    then=_needed <= log(T) / (M * mu),
    says="For 1 ≤ d ≤ M, (2/M)√(d log T) − (d/M)(1 − 2η) ≤ log T/((1 − 2η)M).",
    source=f"{SOURCE}, end of the proof",
    kind="step",
    headline=HEADLINE,
    proof=by(
        log_positive,
        _under_root,
        root.of(x=count * log(T)),
        _means.of(u=sqrt(count * log(T)), d=count, ell=log(T), v=mu, w=M),
    ),
    defined=[log_positive, _under_root],
    twin=statement(_COUNTED, _needed <= log(T) / (2 * M * mu)),
    expect="proved",
)

last_inequality = claim(
    "thesis/lemma-3.9/last-inequality",
    given=_COUNTED,
    then=_needed <= 2 * deviation - mu,
    says="For d ≤ M points of disagreement, (2/M)√(d log T) + (d/M)(2η − 1) ≤ 2√(log T/M) + 2η − 1.",
    source=f"{SOURCE}, end of the proof",
    kind="step",
    headline=HEADLINE,
    note="2η − 1 is negative, so putting M for d lowers the second term.",
    repair=last_inequality_repaired,
    expect="refuted",
)
