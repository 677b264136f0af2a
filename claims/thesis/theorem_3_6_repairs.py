"""Proofs of Theorem 3.6 under Massart noise, for two repaired choices of the parameters M and Δ.

One choice is for adaptive adversaries, and the other for fixed adversaries.
"""

from collections.abc import Sequence

from demur.claims.thesis.lemma_3_9 import needs_many_flips, prove_fixed_removal_bound
from demur.claims.thesis.lemma_3_10 import rarely_stalls, stall_margin, stall_needs_flips
from demur.claims.thesis.noisy_setting import log_positive
from demur.claims.thesis.theorem_3_6_proof import (
    fails,
    failures,
    few_abstentions,
    few_mistakes,
    numerics,
)
from demur.language import REAL, T, all_of, implies, log, prove, variables
from demur.properties.guarantees.noisy_thirds import (
    ADAPTIVE,
    ADAPTIVE_BOUNDS,
    MASSART,
    QUARTER,
    WHEN_FIXED,
    mu,
)
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.analysis import quotient_positive
from demur.symbolic.theories.noise.expectation_rules import prove_by_linearity
from demur.symbolic.theories.noise.fixed_adversary import FIXED
from demur.symbolic.theories.noise.game import eta, rates_are_probabilities
from demur.symbolic.theories.noise.noisy_thirds import M
from demur.symbolic.theories.noise.tail_bounds import noisy, prove_noisy_batch_bound
from demur.symbolic.theories.noise.update_failures import (
    STANDARD,
    build_expected_count,
    build_window_indicator,
    noise,
    removes_target,
    stalls,
)
from demur.symbolic.theories.noise.version_space import NO_ROUNDS, Delta

u, v, w, margin = variables("u v w margin", REAL)

BOTH_BOUNDS = all_of(*(bound.theorem.conclusion for bound in ADAPTIVE_BOUNDS))

_large = prove(
    "a batch of 16 log T/u² leaves a margin of u/4",
    implies(all_of(u > 0, v > 0, w >= 16 * v / u**2, margin == u / 4), (w > 0) & (margin * margin * w >= v)),
).of(v=log(T), w=M)
_large_if_adaptive = _large.of(u=1 - 4 * eta, margin=QUARTER - eta)
_large_if_fixed = _large.of(u=mu, margin=stall_margin)
DEFINED = [log_positive, numerics, _large_if_adaptive, _large_if_fixed, quotient_positive.of(x=T, y=12 * M)]
_whole_game: dict[str, Operand] = {"peeker": STANDARD.peeker, "first": 1, "last": T}


def _prove_both_bounds(name: str, given: Sequence[Term], using: Sequence[Step]) -> Step:
    premises = all_of(*MASSART, *given)
    failure_bound = prove(
        f"{name}: failures cost at most 1",
        implies(premises, (M >= 1) & ((T - 1) * failures <= 1)),
        [log_positive, *using],
    )
    return prove(name, implies(premises, BOTH_BOUNDS), [failure_bound, few_mistakes, few_abstentions])


_at_a_quarter = prove(
    "with Δ = 1/4, an update fails only if a quarter of the labels flip",
    implies((Delta == QUARTER) & fails, noisy.where(gap=QUARTER - eta)),
    [fact.of(Delta=QUARTER) for fact in (needs_many_flips, stall_needs_flips)],
)
adaptive = _prove_both_bounds(
    "Theorem 3.6 against an adaptive adversary",
    ADAPTIVE,
    [
        prove_noisy_batch_bound(
            "updates rarely fail", fails, QUARTER - eta, [Delta == QUARTER], _at_a_quarter
        ).of(**_whole_game),
        _large_if_adaptive,
        prove("the union bound over T updates", implies((u >= 2) & (v <= u / u**2), (u - 1) * v <= 1)).of(
            u=T, v=failures
        ),
    ],
)

_losses, _stalls = (build_expected_count(STANDARD, 1, T, happens) for happens in (removes_target, stalls))
when_fixed = _prove_both_bounds(
    "Theorem 3.6 against a fixed adversary",
    [FIXED, *WHEN_FIXED],
    [
        prove_by_linearity(
            "an update fails by losing the target or by not shrinking",
            STANDARD,
            [
                (sign, STANDARD.build_gain(build_window_indicator(1, T, happens)))
                for sign, happens in ((1, fails), (-1, removes_target), (-1, stalls))
            ],
            within=1,
        ).of(n=T, H=NO_ROUNDS),
        rates_are_probabilities.of(noise=noise),
        rarely_stalls.of(**_whole_game),
        prove_fixed_removal_bound(3, 3).of(first=1, last=T),
        _large_if_fixed,
        prove(
            "ΔM in terms of the margin",
            implies(Delta == mu / 4, 2 * mu * (Delta * M) == 8 * (stall_margin * stall_margin * M)),
        ),
        prove(
            "the union bound over T updates and two ways to fail",
            implies(all_of(u >= 2, v <= u / u**2, w <= 1 / u**3 * u, margin <= v + w), (u - 1) * margin <= 1),
        ).of(u=T, v=_stalls, w=_losses, margin=failures),
    ],
)
