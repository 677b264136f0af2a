"""Algorithm 6 of the thesis as a term: its state after a history, and its state transition."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from demur.learners.classes import Thresholds
from demur.learners.distributions import Distribution, Uniform
from demur.learners.noisy.batches import NoisyThirds
from demur.learners.types import Sample
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.kernel import Step, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.quantity import Quantity, define, define_recursive
from demur.symbolic.syntax.sorts import INT
from demur.symbolic.syntax.terms import Term, all_of, function, if_, implies, indicator, pair, variable
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.learning import extended, y
from demur.symbolic.theories.noise.middle_third import in_middle
from demur.symbolic.theories.noise.version_space import (
    LINE_SAMPLE,
    NO_ROUNDS,
    B,
    D,
    Delta,
    VersionSpace,
    a,
    all_thresholds,
    batch_start,
    batch_step,
    highest,
    lowest,
    pruned,
    rho,
    unanimous,
    x,
)

M = variable("M", INT)
H = variable("H", LINE_SAMPLE)


def make_noisy_thirds(distribution: Distribution, batch: int, slack: Fraction) -> NoisyThirds:
    if distribution != Uniform():
        raise UndecidedError("Algorithm 6 needs exact thirds, which a distribution with atoms may not have")
    return NoisyThirds(Thresholds(), distribution=distribution, batch=batch, slack=slack)


def _build_next_state(state: Term) -> Term:
    """Return the state that follows `state` after the last round of `H` (Algorithm 6, lines 13-21)."""
    i, survivors, collected = state.first, state.second.first, state.second.second
    extended_batch = collected.append(H.last)
    updated = pair(i + 1, pair(pruned(survivors, extended_batch, Delta), NO_ROUNDS))
    collecting = if_(length(extended_batch) == M, updated, pair(i, pair(survivors, extended_batch)))
    return if_(in_middle(D, survivors, H.last.first), collecting, state)


_parameters = [D, M, Delta, H]
_state = define_recursive(
    "state", _parameters, on=H, base=pair(0, pair(all_thresholds, NO_ROUNDS)), step=_build_next_state
)


def _make_predictor(distribution: Distribution, batch: int, slack: Fraction) -> Predictor:
    return Predictor(lambda: make_noisy_thirds(distribution, batch, slack), Thresholds().point)


def _define_state_component(
    name: str, value: Term, get_component: Callable[[Any], Any], text: str
) -> Quantity:
    def compute_component(distribution: Distribution, batch: int, slack: Fraction, history: Sample) -> Any:
        return get_component(_make_predictor(distribution, batch, slack).replay_history(history))

    return define(name, _parameters, value, python=compute_component, text=text)


_current_state = _state(*_parameters)
_updates = _define_state_component(
    "updates", _current_state.first, lambda learner: learner.batches, "updates({H})"
)
_survivors = _define_state_component(
    "survivors",
    _current_state.second.first,
    lambda learner: VersionSpace(learner.survivors.get_state_key()),
    "survivors({H})",
)
_batch = _define_state_component(
    "batch", _current_state.second.second, lambda learner: tuple(learner.sample), "batch({H})"
)


def updates(history: Term) -> Term:
    """Return the term for the number of updates in `history`: the index i of the version space F_i."""
    return _updates(D, M, Delta, history)


def survivors(history: Term) -> Term:
    return _survivors(D, M, Delta, history)


def batch(history: Term) -> Term:
    """Return the term for the rounds of `history` in the middle third since the last update."""
    return _batch(D, M, Delta, history)


def region(history: Term) -> Term:
    return rho(D, survivors(history))


noisy_thirds = define(
    "noisy_thirds",
    [D, M, Delta],
    function(H, x, unanimous(survivors(H), x)),
    python=_make_predictor,
    text="noisy-thirds(M={M}, Δ={Delta})",
    latex=r"\mathrm{{noisy\text{{-}}thirds}}_{{{M}, {Delta}}}",
)
algorithm_6 = noisy_thirds(D, M, Delta)

# One round, on the point x with the label y.
after = extended(H, x, y)
collects = in_middle(D, survivors(H), x)
fills = collects & (length(batch(H)) + 1 == M)
filled = extended(batch(H), x, y)

_definitions = [_state, _updates, _survivors, _batch]
initial_state = prove(
    "Algorithm 6 before its first round",
    all_of(
        updates(NO_ROUNDS) == 0, batch(NO_ROUNDS) == NO_ROUNDS, survivors(NO_ROUNDS)(a) == all_thresholds(a)
    ),
    unfold=_definitions,
)
round_transition = prove(
    "one round of Algorithm 6",
    all_of(
        updates(after) == updates(H) + indicator(fills),
        survivors(after) == if_(fills, pruned(survivors(H), filled, Delta), survivors(H)),
        batch(after) == if_(fills, NO_ROUNDS, if_(collects, filled, batch(H))),
        length(filled) == length(batch(H)) + 1,
        length(NO_ROUNDS) == 0,
    ),
    [batch_step.of(B=batch(H)), batch_start],
    unfold=_definitions,
)


def instantiate_at_last_round(fact: Step) -> Step:
    """Instantiate `fact`, which is stated for a round (H, x, y), at the last round of `H`."""
    return fact.of(H=H.init, x=H.last.first, y=H.last.second)


never_full = by_induction(
    "a batch is emptied as it fills",
    implies(M >= 1, (length(batch(H)) >= 0) & (length(batch(H)) < M) & (updates(H) >= 0)),
    on=H,
    using=[initial_state, batch_start, instantiate_at_last_round(round_transition)],
)


def _build_middle_formula(history: Term, rounds: Term) -> Term:
    return all_of(*(in_middle(D, survivors(history), end(rounds)) for end in (lowest, highest)))


_stays_in_middle = prove(
    "one more point from the middle third",
    implies(
        (B.is_empty | _build_middle_formula(H, B)) & collects, _build_middle_formula(H, extended(B, x, y))
    ),
    unfold=[lowest, highest],
).of(B=batch(H))
full_batch_in_middle = prove(
    "a full batch lies in the middle third",
    implies(collects, _build_middle_formula(H, filled)),
    [
        _stays_in_middle,
        by_induction(
            "a batch lies in the middle third",
            batch(H).is_empty | _build_middle_formula(H, batch(H)),
            on=H,
            using=[
                initial_state,
                instantiate_at_last_round(round_transition),
                instantiate_at_last_round(_stays_in_middle),
            ],
        ),
    ],
)
full_batch = prove(
    "ΔM errors on a full batch", implies(length(filled) == M, Delta * length(filled) == Delta * M)
)
