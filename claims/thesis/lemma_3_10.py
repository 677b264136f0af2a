"""Lemma 3.10: an update of Algorithm 6 removes distant thresholds and a third of the disagreement region."""

from demur.claims.thesis.noisy_setting import (
    AS_PRINTED,
    DEFINED,
    HEADLINE,
    IN_GENERAL,
    build_hints,
    deviation,
    list_constant_noises,
    list_fractions_over_ten,
    list_two_point_adversaries,
    wide_enough,
)
from demur.language import REAL, T, by, claim, implies, prove, statement, variable
from demur.properties.guarantees.noisy_loss import stall_chance, survival_chance
from demur.properties.guarantees.noisy_thirds import GAME, HALF, MASSART, PRINTED
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.noise.game import eta
from demur.symbolic.theories.noise.middle_third import clean_batch_shrinks
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    filled,
    full_batch,
    full_batch_in_middle,
    round_transition,
    survivors,
)
from demur.symbolic.theories.noise.tail_bounds import noisy, prove_noisy_batch_bound
from demur.symbolic.theories.noise.update_failures import a_star, build_distant_survivor_event, i, stalls
from demur.symbolic.theories.noise.version_space import Delta, errors_cover_disagreement, pruned_keeps

SOURCE = "Thesis, Lemma 3.10"
INTERPRETATION = "Only updates that start with the target are counted, as the proof of the lemma assumes."
share = variable("share", REAL)
ANY_UPDATE = [*MASSART, M >= 1, i >= 1]
_small_hints = {
    "T": [100],
    "M": [60],
    "i": [1],
    "eta": list_fractions_over_ten(0, 1),
    "noise": list_constant_noises,
    "peeker": list_two_point_adversaries,
}


def build_survival_bound(game: tuple[Term, ...], distance: Term, *given: Term) -> Statement:
    return statement(given, survival_chance(*game, M, Delta, i, T, distance) <= 1 / T**2)


def build_stall_bound(game: tuple[Term, ...], *given: Term) -> Statement:
    return statement(given, stall_chance(*game, M, Delta, i, T) <= 1 / T**2)


_far_margin = (share - Delta) / 2 - eta
_far_needs_flips = prove(
    "a far threshold survives only if many labels flip",
    implies(build_distant_survivor_event(share * M), noisy.where(gap=_far_margin)),
    [
        round_transition,
        full_batch,
        pruned_keeps.of(V=survivors(H), B=filled, b=a_star).for_all("a"),
        errors_cover_disagreement.of(B=filled, b=a_star).for_all("a"),
    ],
)

repaired = claim(
    "thesis/lemma-3.10/repaired",
    build_survival_bound(IN_GENERAL, share * M, *ANY_UPDATE, share >= Delta + 2 * eta + 2 * deviation),
    says="With probability 1 − 1/T², an update removes every threshold that differs from the target on more "
    "than a share Δ + 2η + 2√(log T/M) of the batch, against any adversary and under Massart noise.",
    source=SOURCE,
    headline=HEADLINE,
    note=INTERPRETATION,
    proof=by(
        prove_noisy_batch_bound(
            "far thresholds rarely survive",
            build_distant_survivor_event(share * M),
            _far_margin,
            [],
            _far_needs_flips,
        ).of(first=i, last=i),
        wide_enough.of(gap=_far_margin),
        unfold=[survival_chance],
    ),
    defined=DEFINED,
    twin=build_survival_bound(IN_GENERAL, share * M, *ANY_UPDATE, share >= Delta),
    hints=build_hints(
        HALF, **_small_hints, Delta=list_fractions_over_ten(1, 4), share=list_fractions_over_ten(4, 9)
    ),
    effort=0.2,
    expect="proved",
)

lemma_3_10 = claim(
    "thesis/lemma-3.10",
    build_survival_bound(AS_PRINTED, M / 2, *GAME, *PRINTED, i >= 1),
    says="With M = 16 log T/(1 − 2η)² and Δ = (1 − 2η)/2, an update removes every threshold that differs "
    "from the target on more than M/2 points of the batch, with probability 1 − 1/T².",
    source=SOURCE,
    headline=HEADLINE,
    note="Just past M/2 points, a threshold trails the target by (1 − 2η)M/2 errors on average, which is ΔM, "
    "so it survives about half the time. The proof puts M for the number of disagreements, in the wrong "
    "direction, and takes no union bound over the thresholds.",
    hints=build_hints(
        HALF, T=[10**4], i=[1], eta=list_fractions_over_ten(1, 2), adversary=list_two_point_adversaries
    ),
    effort=0.02,
    repair=repaired,
    expect="refuted",
)

stall_margin = HALF - Delta - eta
stall_needs_flips = prove(
    "the region fails to shrink only if a share 1/2 − Δ of the labels flip",
    implies(stalls, noisy.where(gap=stall_margin)),
    [
        round_transition,
        full_batch,
        full_batch_in_middle,
        clean_batch_shrinks.of(V=survivors(H), B=filled, c=a_star),
    ],
)
rarely_stalls = prove_noisy_batch_bound(
    "the region rarely fails to shrink", stalls, stall_margin, [], stall_needs_flips
)

shrink_repaired = claim(
    "thesis/lemma-3.10/shrink/repaired",
    build_stall_bound(IN_GENERAL, *ANY_UPDATE, Delta <= HALF - eta - deviation),
    says="If Δ ≤ 1/2 − η − √(log T/M), an update leaves at most 2/3 of the disagreement region with "
    "probability 1 − 1/T², against any adversary and under Massart noise. For the printed M, Δ = (1 − 2η)/4 "
    "will do.",
    source=SOURCE,
    headline=HEADLINE,
    note=INTERPRETATION,
    proof=by(rarely_stalls.of(first=i, last=i), wide_enough.of(gap=stall_margin), unfold=[stall_chance]),
    defined=DEFINED,
    twin=build_stall_bound(IN_GENERAL, *ANY_UPDATE, Delta <= HALF - eta),
    hints=build_hints(HALF, **_small_hints, Delta=list_fractions_over_ten(1, 4)),
    effort=0.2,
    expect="proved",
)

shrink = claim(
    "thesis/lemma-3.10/shrink",
    build_stall_bound(AS_PRINTED, *GAME, *PRINTED, i >= 1),
    says="With M = 16 log T/(1 − 2η)² and Δ = (1 − 2η)/2, an update leaves at most 2/3 of the disagreement "
    "region, with probability 1 − 1/T².",
    source=SOURCE,
    headline=HEADLINE,
    note="It fails with no adversary at all. If the target lies in the centre, each outer third trails it "
    "by about ΔM errors, and often both survive.",
    hints=build_hints(
        HALF, T=[1000], i=[1], eta=list_fractions_over_ten(1, 2), adversary=[create_named_adversary("nature")]
    ),
    effort=0.02,
    repair=shrink_repaired,
    expect="refuted",
)
