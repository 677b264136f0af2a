"""Theorem 3.6 and Remark 3.12: the loss bounds of Algorithm 6 on thresholds with noisy labels."""

from collections.abc import Sequence
from fractions import Fraction

from demur.claims.claim import Claim
from demur.claims.thesis.noisy_setting import (
    HEADLINE,
    build_hints,
    list_bisecting_adversaries,
    list_constant_noises,
    list_fractions_over_ten,
    list_two_point_adversaries,
)
from demur.claims.thesis.theorem_3_6_repairs import BOTH_BOUNDS, DEFINED, adaptive, when_fixed
from demur.language import T, Table, by, claim, statement
from demur.properties.adversaries.batches import PROBE_POINT
from demur.properties.guarantees.noisy_loss import constant, constant_is_massart, noisy_abstentions
from demur.properties.guarantees.noisy_thirds import (
    ADAPTIVE,
    ADAPTIVE_BOUNDS,
    FIXED_BOUNDS,
    GAME,
    HALF,
    MASSART,
    PRINTED,
    PRINTED_BOUNDS,
    WHEN_FIXED,
    build_printed_bound,
)
from demur.properties.guarantees.schemas import conjoin_statements
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term
from demur.symbolic.tactics import Tactic
from demur.symbolic.theories.noise.fixed_adversary import FIXED
from demur.symbolic.theories.noise.game import eta
from demur.symbolic.theories.noise.noisy_thirds import M, algorithm_6
from demur.symbolic.theories.noise.update_failures import STANDARD, peeker
from demur.symbolic.theories.noise.version_space import D

SOURCE = "Thesis, Theorem 3.6"
INTERPRETATION = (
    "D has no atoms. The target's mistakes are subtracted on every round, abstained ones included. "
    "A repeated point counts each time. The learner rounds M up"
)
ADAPTIVE_TEXT = "For η < 1/4, with Δ = 1/4 and M = ⌈16 log T/(1 − 4η)²⌉"
BOUND_TEXT = "6M log(T/(12M) + 3/2)/log(3/2) + 1"
BOTH_BOUNDS_TEXT = f"Algorithm 6 makes at most 1 excess mistake and {BOUND_TEXT} abstentions in expectation"
FIXED_TEXT = (
    "against an adversary that ignores the labels of the current batch, for every η < 1/2, with the printed "
    f"M and Δ = (1 − 2η)/4, {BOTH_BOUNDS_TEXT}"
)
FIXED_INTERPRETATION = (
    "The adversary moves before the draw. It may use the target, every past point and prediction, and every "
    "label up to the last update."
)

_PRINTED_MISTAKES, _PRINTED_ABSTENTIONS = (bound.theorem.conclusion for bound in PRINTED_BOUNDS)


def build_constant_noise_statement(given: Sequence[Term], then: Term) -> Statement:
    return statement([*GAME, *given], then.where(noise=constant(eta)))


def _prove_for_constant_noise(theorem: Step) -> Tactic:
    return by(theorem.of(noise=constant(eta)), constant_is_massart)


_adaptive_hints = build_hints(
    0, T=[1000], eta=[*list_fractions_over_ten(0, 1), Fraction(9, 20)], adversary=list_bisecting_adversaries
)
_fixed_hints = build_hints(
    HALF,
    T=[500],
    eta=list_fractions_over_ten(1, 2),
    a_star=[HALF, Fraction(0)],
    adversary=lambda M, a_star: (
        list_two_point_adversaries(M)[:1] if a_star else list_bisecting_adversaries(M)
    ),
)

repaired_adaptive = claim(
    "thesis/theorem-3.6/repaired-adaptive",
    build_constant_noise_statement(ADAPTIVE, BOTH_BOUNDS),
    says=f"{ADAPTIVE_TEXT}, {BOTH_BOUNDS_TEXT}, against any adversary that moves before the draw.",
    source=SOURCE,
    kind="theorem",
    headline=HEADLINE,
    note=f"{INTERPRETATION}, and so does the bound.",
    proof=_prove_for_constant_noise(adaptive),
    defined=DEFINED,
    twin=build_constant_noise_statement(ADAPTIVE[1:], BOTH_BOUNDS),
    hints=_adaptive_hints,
    effort=0.1,
    expect="proved",
)

repaired_fixed = claim(
    "thesis/theorem-3.6/repaired-fixed",
    build_constant_noise_statement([FIXED, *WHEN_FIXED], BOTH_BOUNDS),
    says=f"Under random classification noise and {FIXED_TEXT}.",
    source=SOURCE,
    kind="theorem",
    headline=HEADLINE,
    note=f"{FIXED_INTERPRETATION} {INTERPRETATION}, and so does the bound.",
    proof=_prove_for_constant_noise(when_fixed),
    defined=DEFINED,
    twin=build_constant_noise_statement(WHEN_FIXED, BOTH_BOUNDS),
    hints=_fixed_hints,
    effort=0.1,
    expect="proved",
)


def _build_single_bound_claim(name: str, bound: Term, description: str) -> Claim:
    return claim(
        f"thesis/theorem-3.6/{name}/repaired",
        build_constant_noise_statement(ADAPTIVE, bound),
        says=f"{ADAPTIVE_TEXT}, Algorithm 6 makes {description} in expectation, against any adversary "
        "that moves before the draw.",
        source=SOURCE,
        kind="theorem",
        headline=HEADLINE,
        proof=by(repaired_adaptive.fact),
        defined=DEFINED,
        hints=_adaptive_hints,
        effort=0.1,
        expect="proved",
    )


few_mistakes = claim(
    "thesis/theorem-3.6/mistakes",
    build_constant_noise_statement(PRINTED, _PRINTED_MISTAKES),
    says="With M = 16 log T/(1 − 2η)² and Δ = (1 − 2η)/2, Algorithm 6 makes at most 1 excess mistake in "
    "expectation.",
    source=SOURCE,
    kind="theorem",
    headline=HEADLINE,
    note="The adversary bisects the middle third by the noisy labels, so that some threshold has no errors. "
    "For η > 1/4 the target is then removed with high probability, and the learner errs on one point for "
    f"ever. {INTERPRETATION}.",
    hints=build_hints(
        0, T=[2000], eta=[Fraction(1, 10), Fraction(7, 25)], adversary=list_bisecting_adversaries
    ),
    effort=0.02,
    repair=_build_single_bound_claim("mistakes", BOTH_BOUNDS.arguments[0], "at most 1 excess mistake"),
    expect="refuted",
)

_even_batch_hints = build_hints(
    HALF,
    T=[6000],
    eta=list_fractions_over_ten(0),
    adversary=lambda M: [create_named_adversary("even-batches", batch=M)],
)

few_abstentions = claim(
    "thesis/theorem-3.6/abstentions",
    build_constant_noise_statement(PRINTED, _PRINTED_ABSTENTIONS),
    says=f"With M = 16 log T/(1 − 2η)² and Δ = (1 − 2η)/2, Algorithm 6 abstains at most {BOUND_TEXT} times "
    "in expectation.",
    source=SOURCE,
    kind="theorem",
    headline=HEADLINE,
    note="It fails already for η = 0, where the adversary completes each batch so that no threshold is "
    "removed. For η > 1/3 the adversary `straddle` needs no tie and no repeated point. It bisects half of "
    "the first batch at each end of the middle third, which removes the target and keeps thresholds on "
    "either side of it, so the learner abstains on about a third of all draws. That exceeds the bound at "
    "T = 300,000 by a closed form, in games too long for the audit's statistical test. "
    f"{INTERPRETATION}, and the bound does not.",
    hints=_even_batch_hints,
    effort=0.02,
    repair=_build_single_bound_claim(
        "abstentions", BOTH_BOUNDS.arguments[1], f"at most {BOUND_TEXT} abstentions"
    ),
    expect="refuted",
)

_AS_PRINTED = _PRINTED_MISTAKES & _PRINTED_ABSTENTIONS

theorem_3_6 = claim(
    HEADLINE,
    build_constant_noise_statement(PRINTED, _AS_PRINTED),
    says=f"With M = 16 log T/(1 − 2η)² and Δ = (1 − 2η)/2, {BOTH_BOUNDS_TEXT}.",
    source=SOURCE,
    kind="theorem",
    note=f"Each bound fails by itself: see {few_mistakes.id} and {few_abstentions.id}.",
    hints=few_mistakes.hints.values,
    effort=0.02,
    repair=repaired_adaptive,
    expect="refuted",
)

without_noise = claim(
    "thesis/theorem-3.6/abstentions/without-noise",
    build_constant_noise_statement([eta == 0, *PRINTED], _PRINTED_ABSTENTIONS),
    says="The printed bound on the abstentions of Algorithm 6 holds at least when η = 0.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="With M even, the adversary completes each batch to M/2 points on either side of the target. No "
    "threshold then trails it by more than Δ = 1/2, and line 16 keeps ties, so none is ever removed. Below "
    "T = 1794 the bound exceeds T.",
    hints=_even_batch_hints,
    effort=0.02,
    expect="refuted",
)

peeking = claim(
    "thesis/theorem-3.6/peeking",
    given=[*GAME, *ADAPTIVE],
    then=noisy_abstentions(algorithm_6, STANDARD.target, D, constant(eta), peeker, T)
    <= build_printed_bound(M),
    says="The repaired bound on the abstentions of Algorithm 6 holds even if the adversary sees each draw "
    "before it decides whether to replace it.",
    source=f"{SOURCE}, with the order of moves that Protocol 5 can be read to have",
    kind="variant",
    headline=HEADLINE,
    note="The adversary replaces every draw from the middle third. Whatever M and Δ are, no batch ever "
    "fills, and the learner abstains on the other two thirds. Protocol 5 has nature draw first, and does not "
    "say whether the adversary sees the draw.",
    hints=build_hints(
        HALF, T=[12000], eta=list_fractions_over_ten(0), peeker=[create_named_adversary("outer-thirds")]
    ),
    effort=0.02,
    expect="refuted",
)


def _list_nonuniform_noises(eta: Fraction) -> list[Table]:
    return [Table(((PROBE_POINT, Fraction(0)),), eta), *list_constant_noises(eta)]


massart_repaired = claim(
    "thesis/remark-3.12/repaired",
    conjoin_statements(*(bound.theorem for bound in ADAPTIVE_BOUNDS)),
    says=f"{ADAPTIVE_TEXT}, and under Massart noise of rate at most η, {BOTH_BOUNDS_TEXT}, against any "
    "adversary that moves before the draw.",
    source="Thesis, Remark 3.12",
    kind="theorem",
    headline=HEADLINE,
    proof=adaptive,
    defined=DEFINED,
    twin=statement([*MASSART, *ADAPTIVE[1:]], BOTH_BOUNDS),
    hints=_adaptive_hints | {"noise": _list_nonuniform_noises},
    effort=0.1,
    expect="proved",
)

massart_when_fixed = claim(
    "thesis/remark-3.12/repaired-fixed",
    conjoin_statements(*(bound.theorem for bound in FIXED_BOUNDS)),
    says=f"Under Massart noise of rate at most η and {FIXED_TEXT}.",
    source="Thesis, Remark 3.12",
    kind="theorem",
    headline=HEADLINE,
    note=FIXED_INTERPRETATION,
    proof=when_fixed,
    defined=DEFINED,
    twin=statement([*MASSART, *WHEN_FIXED], BOTH_BOUNDS),
    hints=_fixed_hints | {"noise": _list_nonuniform_noises},
    effort=0.1,
    expect="proved",
)

remark_3_12 = claim(
    "thesis/remark-3.12",
    conjoin_statements(*(bound.theorem for bound in PRINTED_BOUNDS)),
    says="Theorem 3.6 holds under Massart noise too, with the same M and Δ.",
    source="Thesis, Remark 3.12",
    kind="theorem",
    headline=HEADLINE,
    note="It inherits both failures of the theorem. Where the noise spares the point that the learner gets "
    "wrong, each round costs a whole excess mistake.",
    hints=build_hints(
        0,
        T=[2000],
        eta=list_fractions_over_ten(1, 3),
        adversary=list_bisecting_adversaries,
        noise=_list_nonuniform_noises,
    ),
    effort=0.03,
    repair=massart_repaired,
    expect="refuted",
)
