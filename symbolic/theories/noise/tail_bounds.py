"""Hoeffding's bound on the probability that the fraction of flipped labels in a batch exceeds η + gap.

The proof uses an exponential supermartingale, so the bound holds for adaptively chosen points.
"""

from collections.abc import Sequence

from demur.symbolic.kernel import Step, prove, trusted
from demur.symbolic.syntax.operators import exp, length, log
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    forall,
    function,
    implies,
    to_term,
    variable,
    variables,
)
from demur.symbolic.theories.analysis import (
    exp_log,
    exp_order,
    exp_sum,
    exp_tangent,
    log_one,
    log_order,
    log_product,
    log_quotient,
    quotient_positive,
    scaled,
)
from demur.symbolic.theories.learning import T, y
from demur.symbolic.theories.noise.game import (
    blend,
    eta,
    list_blend_facts,
    massart,
    n,
    p,
)
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    batch,
    filled,
    fills,
    round_transition,
)
from demur.symbolic.theories.noise.update_failures import (
    ON_THE_LINE,
    a_star,
    build_batch_round,
    build_expected_count,
    delta,
    first,
    last,
    noise,
    prove_batch_union_bound,
)
from demur.symbolic.theories.noise.version_space import (
    LINE_SAMPLE,
    D,
    Delta,
    batch_start,
    batch_step,
    errors,
    threshold_labels,
    x,
)

count, size = variables("count size", INT)
gap, u, v, w, rate = variables("gap u v w rate", REAL)
event = variable("event", function_of(LINE_SAMPLE, REAL, BOOL, BOOL))

_hoeffding = trusted("Hoeffding's lemma").of(c=p, x=rate)
_factored = prove(
    "a common factor of a two-point mean", blend(p, u, u * v) == u * (1 - p + p * v), unfold=[blend]
)
_growth = p * rate + rate * rate / 8
tilted = prove(
    "a flip that adds λ to an exponent adds at most λη + λ²/8 on average",
    implies(
        all_of(p >= 0, p <= eta, eta <= 1, rate >= 0, v == u + rate, w >= u + rate * eta + rate * rate / 8),
        blend(p, exp(u), exp(v)) <= exp(w),
    ),
    [
        _hoeffding,
        _factored.of(u=exp(u), v=exp(rate)),
        exp_sum.of(x=u, y=rate),
        exp_sum.of(x=u, y=_growth),
        exp_log.of(x=u),
        scaled.of(c=exp(u), x=1 - p + p * exp(rate), y=exp(_growth)),
        scaled.of(c=rate, x=p, y=eta),
        exp_order.of(x=u + _growth, y=w),
    ],
)


def prove_inverse_power_bound(doublings: int) -> Step:
    """Prove that u ≥ k·log T implies exp(−u) ≤ 1/Tᵏ, for k = 2 to the power `doublings`."""
    powers = [to_term(T, REAL)]
    for _ in range(doublings):
        powers.append(powers[-1] * powers[-1])
    k = 1 << doublings
    return prove(
        f"exp(−u) ≤ 1/T^{k}",
        implies((T >= 1) & (u >= k * log(T)), exp(-u) <= 1 / T**k),
        [
            *(_log_of_square.of(v=power) for power in powers[:-1]),
            _below_inverse.of(v=powers[-1]),
        ],
    )


_log_of_square = prove(
    "log of a square", implies(v > 0, (v * v > 0) & (log(v * v) == 2 * log(v))), [log_product.of(x=v, y=v)]
)
_below_inverse = prove(
    "exp(−u) ≤ 1/v",
    implies((v > 0) & (u >= log(v)), exp(-u) <= 1 / v),
    [
        exp_log.of(x=-u),
        log_quotient.of(x=1, y=v),
        log_one,
        quotient_positive.of(x=1, y=v),
        log_order.of(x=exp(-u), y=1 / v),
    ],
)


def _build_exponent(flips: Operand, rounds: Operand) -> Term:
    return 4 * gap * (flips - (eta + gap) * M) + (M - rounds) * (4 * gap * eta + 2 * gap * gap)


_hazard = define("hazard", [gap, eta, M, count, size], exp(_build_exponent(count, size)))
"""Hoeffding's bound on reaching (η + gap)·M flips in M rounds, from `count` flips in `size` rounds."""


def _build_hazard_term(flips: Operand, rounds: Operand) -> Term:
    return _hazard(gap, eta, M, flips, rounds)


_hazard_step = prove(
    "the hazard does not grow on average",
    implies(
        all_of(p >= 0, p <= eta, eta <= 1, gap >= 0),
        blend(p, _build_hazard_term(count, size + 1), _build_hazard_term(count + 1, size + 1))
        <= _build_hazard_term(count, size),
    ),
    [
        tilted.of(
            rate=4 * gap,
            u=_build_exponent(count, size + 1),
            v=_build_exponent(count + 1, size + 1),
            w=_build_exponent(count, size),
        )
    ],
    unfold=[_hazard],
)
_hazard_range = prove(
    "the hazard is positive, starts at exp(−2·gap²·M), and is at least 1 on a noisy batch",
    all_of(
        _build_hazard_term(count, size) > 0,
        _build_hazard_term(0, 0) == exp(-(2 * gap * gap * M)),
        implies((gap >= 0) & (size == M) & (count >= (eta + gap) * M), _build_hazard_term(count, size) >= 1),
    ),
    [
        exp_log.of(x=_build_exponent(count, size)),
        exp_tangent.of(x=_build_exponent(count, size)),
        prove(
            "the exponent on a noisy batch",
            implies((gap >= 0) & (size == M) & (count >= (eta + gap) * M), _build_exponent(count, size) >= 0),
        ),
        prove("the exponent on an empty batch", _build_exponent(0, 0) == -(2 * gap * gap * M)),
    ],
    unfold=[_hazard],
)


def _build_batch_hazard(rounds: Term, history: Term) -> Term:
    return _build_hazard_term(errors(a_star, batch(history)), length(batch(history)))


def _instantiate_hazard_range(rounds: Term) -> Step:
    return _hazard_range.of(count=errors(a_star, rounds), size=length(rounds))


noisy = fills & (errors(a_star, filled) >= (eta + gap) * M)
"""The event that the round completes a batch whose fraction of flipped labels is at least η + `gap`."""

_only_if_noisy = define(
    "only_if_noisy", [event, a_star, D, M, Delta, eta, gap], forall(H, x, y, implies(event(H, x, y), noisy))
)
_is_noisy = _only_if_noisy(*_only_if_noisy.parameters)
_noisy_here = prove(
    "the event needs a noisy batch", implies(_is_noisy & event(H, x, y), noisy), unfold=[_only_if_noisy]
)
_given = [massart(noise, eta), eta <= 1, gap >= 0, exp(-(2 * gap * gap * M)) <= delta, _is_noisy]
_step = build_batch_round(ON_THE_LINE, event(H, x, y), _build_batch_hazard)
_hazard_here = _hazard_step.of(
    p=noise(ON_THE_LINE.point), count=errors(a_star, batch(H)), size=length(batch(H))
)
_noisy_batches_are_rare = prove_batch_union_bound(
    "noisy batches are rare",
    ON_THE_LINE,
    event(H, x, y),
    _build_batch_hazard,
    given=_given,
    at_updates=_noisy_here,
    risk_range=prove(
        "the range of the hazard",
        implies(
            all_of(*_given),
            (_build_batch_hazard(n, H) >= 0) & implies(batch(H).is_empty, _build_batch_hazard(n, H) <= delta),
        ),
        [_instantiate_hazard_range(batch(H)), batch_start.of(a=a_star)],
    ),
    step=prove(
        "the hazard is a supermartingale",
        implies(all_of(*_given), _step <= _build_batch_hazard(n, H)),
        [
            *ON_THE_LINE.instantiate_at_labels(
                round_transition,
                _noisy_here,
                _instantiate_hazard_range(filled),
                batch_step.of(a=a_star, B=batch(H)),
            ),
            threshold_labels.of(a=a_star, x=ON_THE_LINE.point),
            ON_THE_LINE.prove_rate_bound(),
            _hazard_here,
            *list_blend_facts(_step, _hazard_here.formula),
        ],
    ),
)
_inverse_square = prove_inverse_power_bound(1).of(u=2 * gap * gap * M)


def prove_noisy_batch_bound(
    name: str, condition: Term, margin: Term, given: Sequence[Term], implies_noisy: Step
) -> Step:
    """Prove that `condition`, which implies a noisy batch, has probability at most 1/T² per update.

    `implies_noisy` must prove from `given`, for a round (H, x, y), that `condition` implies a flipped
    fraction of at least η + `margin`. The result has the premise `margin`²·M ≥ log T.
    """
    as_event = function(H, x, y, condition)
    every_round = prove(
        f"{name} (in every round)",
        implies(all_of(*given), _is_noisy.where(event=as_event, gap=margin)),
        [implies_noisy.for_all("H", "x", "y")],
        unfold=[_only_if_noisy],
    )
    premises = [massart(noise, eta), eta <= 1, T >= 1, first >= 1, first <= last]
    return prove(
        name,
        implies(
            all_of(*given, *premises, margin >= 0, margin * margin * M >= log(T)),
            build_expected_count(ON_THE_LINE, first, last, condition) <= (last - first + 1) / T**2,
        ),
        [
            _noisy_batches_are_rare.of(event=as_event, gap=margin, delta=1 / T**2),
            every_round,
            _inverse_square.of(gap=margin),
            _per_update,
        ],
    )


_per_update = prove(
    "1/T² for each update",
    implies(T >= 1, (1 / T**2 >= 0) & (1 / T**2 * (last - first + 1) == (last - first + 1) / T**2)),
)
