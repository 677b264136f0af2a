"""The guarantees of `noisy-thirds` on thresholds: Theorem 3.6 and Remark 3.12, repaired and as printed."""

from collections.abc import Sequence
from fractions import Fraction

from demur.counterexamples.scenario import Scenario
from demur.properties.guarantees.guarantee import (
    ABSTENTIONS,
    EXCESS,
    Guarantee,
    LearnerProfile,
    Parameters,
    SearchProfile,
    ValueGetter,
    get_parameters,
)
from demur.properties.guarantees.noisy_loss import excess_mistakes, noisy_abstentions
from demur.properties.solver.noisy.adversary_spec import decode_named_adversary
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.syntax.operators import log
from demur.symbolic.syntax.statement import statement
from demur.symbolic.syntax.terms import Term, ceil
from demur.symbolic.theories.learning import L, T
from demur.symbolic.theories.noise.fixed_adversary import FIXED
from demur.symbolic.theories.noise.game import eta, massart
from demur.symbolic.theories.noise.noisy_thirds import M, algorithm_6
from demur.symbolic.theories.noise.update_failures import STANDARD, a_star, noise
from demur.symbolic.theories.noise.version_space import D, Delta, atomless

HALF, QUARTER, THREE_HALVES = Fraction(1, 2), Fraction(1, 4), Fraction(3, 2)

mu = 1 - 2 * eta
unrounded = 16 * log(T) / mu**2
"""The batch size M of Theorem 3.6, before rounding."""
_ADAPTIVE_BATCH = ceil(16 * log(T) / (1 - 4 * eta) ** 2)

GAME = [T >= 2, a_star >= 0, a_star <= 1, atomless(D), eta >= 0, eta < HALF]
MASSART = [*GAME, massart(noise, eta)]

# The search solves an equation for the variable on its left.
PRINTED = [M == ceil(unrounded), Delta == mu / 2]
ADAPTIVE = [eta < QUARTER, M == _ADAPTIVE_BATCH, Delta == QUARTER]
WHEN_FIXED = [M == ceil(unrounded), Delta == mu / 4]


def build_printed_bound(batch_size: Term) -> Term:
    """Return the bound of Theorem 3.6 on the expected abstentions, with `batch_size` for M."""
    return 6 * batch_size * (log(T / (12 * batch_size) + THREE_HALVES) / log(THREE_HALVES)) + 1


def _get_noise_bound(scenario: Scenario) -> Fraction:
    """Return the learner's `eta` in `scenario` if set, or else `scenario.noise.bound`, or 0 without noise."""
    learner_eta: Fraction | None = get_parameters(scenario).get("eta")
    return learner_eta if learner_eta is not None else scenario.noise.bound if scenario.noise else Fraction(0)


BATCH_VARIABLES: dict[str, ValueGetter] = {
    "M": lambda scenario: get_parameters(scenario)["batch"],
    "Delta": lambda scenario: get_parameters(scenario)["slack"],
    "eta": _get_noise_bound,
    "adversary": lambda scenario: decode_named_adversary(scenario.strategy or {"name": "nature"}),
}

_game = (STANDARD.specialize_term(L), *STANDARD.values.values(), T)


def _create_bounds(premises: Sequence[Term], batch_size: Term) -> tuple[Guarantee, Guarantee]:
    """Return the bounds on the excess mistakes and on the abstentions under `premises`.

    `batch_size` is the term for M in the abstention bound.
    """
    given = [*MASSART, *premises]
    mistakes = statement(given, excess_mistakes(*_game) <= 1)
    abstentions = statement(given, noisy_abstentions(*_game) <= build_printed_bound(batch_size))
    return (
        Guarantee(EXCESS, mistakes, algorithm_6, variables=BATCH_VARIABLES),
        Guarantee(ABSTENTIONS, abstentions, algorithm_6, variables=BATCH_VARIABLES),
    )


def _get_adaptive_parameters(noise_rate: Fraction, horizon: int) -> Parameters:
    """Return `batch` and `slack` that satisfy `ADAPTIVE`, or {} if `noise_rate` ≥ 1/4 or `horizon` < 2."""
    if noise_rate >= QUARTER or horizon < 2:
        return {}
    return {"batch": Valuation({eta: noise_rate, T: horizon}).evaluate(_ADAPTIVE_BATCH), "slack": QUARTER}


ADAPTIVE_BOUNDS = _create_bounds(ADAPTIVE, M)
FIXED_BOUNDS = _create_bounds([FIXED, *WHEN_FIXED], M)
PRINTED_BOUNDS = _create_bounds(PRINTED, unrounded)

PROFILE = LearnerProfile(
    (*ADAPTIVE_BOUNDS, *FIXED_BOUNDS),
    refuted=PRINTED_BOUNDS,
    search=SearchProfile(is_noisy=True, get_tuned_parameters=_get_adaptive_parameters),
    hint="It needs η < 1/4 and the repaired M and Δ: take `batch` and `slack` as arguments.",
)
