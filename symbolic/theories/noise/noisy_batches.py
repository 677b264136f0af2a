"""Algorithm 7 of the thesis as a term: its prediction rule, its state and its state transition."""

from fractions import Fraction
from functools import partial
from typing import Any

from demur.learners.classes import Thresholds
from demur.learners.distributions import Distribution
from demur.learners.noisy.batches import NoisyBatches
from demur.learners.types import Sample
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.terms import Operand, Term, all_of, function, if_, minimum, pair
from demur.symbolic.theories.learning import ABSTAIN, alpha, extended, says, y
from demur.symbolic.theories.noise.noisy_thirds import H, M, after
from demur.symbolic.theories.noise.version_space import (
    NO_ROUNDS,
    D,
    Delta,
    V,
    a,
    all_thresholds,
    pruned,
    rho,
    unanimous,
    x,
)

restricted = define("restricted", [V, x, y], function(a, V(a) & ((x <= a) == y)), text="{V}^({x} → {y})")


def rho_given(label: Operand) -> Term:
    """Return the term for ρ₁ of the thresholds of `V` that assign `label` to `x`."""
    return rho(D, restricted(V, x, label))


heavier_side = define(
    "heavier_side",
    [D, alpha, V, x],
    if_(
        rho(D, V) >= alpha,
        if_(
            minimum(rho_given(0), rho_given(1)) >= Fraction(3, 5) * rho(D, V),
            ABSTAIN,
            says(rho_given(1) > rho_given(0)),
        ),
        unanimous(V, x),
    ),
)
"""The prediction rule of Algorithm 7 (lines 4-16) for the version space `V`."""


def _build_next_state(state: Term) -> Term:
    """Return the state that follows `state` after the last round of `H` (Algorithm 7, lines 18-23)."""
    survivors, extended_batch = state.first, state.second.append(H.last)
    return if_(
        length(extended_batch) == M,
        pair(pruned(survivors, extended_batch, Delta), NO_ROUNDS),
        pair(survivors, extended_batch),
    )


_state = define_recursive(
    "state", [M, Delta, H], on=H, base=pair(all_thresholds, NO_ROUNDS), step=_build_next_state
)


def survivors(history: Term) -> Term:
    return _state(M, Delta, history).first


def batch(history: Term) -> Term:
    """Return the term for the rounds of `history` since the last update."""
    return _state(M, Delta, history).second


def _make_predictor(distribution: Distribution, batch: int, slack: Fraction, alpha: Fraction) -> Predictor:
    return Predictor(
        partial(NoisyBatches, Thresholds(), distribution=distribution, batch=batch, slack=slack, alpha=alpha),
        Thresholds().point,
    )


def _replay_history(distribution: Distribution, batch: int, slack: Fraction, history: Sample) -> Any:
    """Return the learner of Algorithm 7 with `distribution`, `batch` and `slack` after `history`.

    The learner has α = 1, because its version space does not depend on α.
    """
    return _make_predictor(distribution, batch, slack, Fraction(1)).replay_history(history)


region = define(
    "region",
    [D, M, Delta, H],
    rho(D, survivors(H)),
    python=lambda *game: _replay_history(*game).rho,
    text="ρ₁(survivors({H}))",
    latex=r"\rho_1(F_{{{H}}})",
)
region_given = define(
    "region_given",
    [D, M, Delta, H, x, y],
    rho(D, restricted(survivors(H), x, y)),
    python=lambda D, M, Delta, H, x, y: _replay_history(D, M, Delta, H).compute_restricted_rho(
        Thresholds().point(x), int(y)
    ),
    text="ρ₁(survivors({H}) that label {x} with {y})",
    latex=r"\rho_1(F_{{{H}}}^{{{x} \to {y}}})",
)

noisy_batches = define(
    "noisy_batches",
    [D, M, Delta, alpha],
    function(H, x, heavier_side(D, alpha, survivors(H), x)),
    python=_make_predictor,
    text="noisy-batches(M={M}, Δ={Delta}, α={alpha})",
    latex=r"\mathrm{{noisy\text{{-}}batches}}_{{{M}, {Delta}, {alpha}}}",
)
algorithm_7 = noisy_batches(D, M, Delta, alpha)

filled = extended(batch(H), x, y)
fills = length(filled) == M

initial_state = prove(
    "Algorithm 7 before its first round",
    (batch(NO_ROUNDS) == NO_ROUNDS) & (survivors(NO_ROUNDS)(a) == all_thresholds(a)),
    unfold=[_state],
)
round_transition = prove(
    "one round of Algorithm 7",
    all_of(
        survivors(after) == if_(fills, pruned(survivors(H), filled, Delta), survivors(H)),
        batch(after) == if_(fills, NO_ROUNDS, filled),
    ),
    unfold=[_state],
)
