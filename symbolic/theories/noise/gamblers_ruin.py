"""Gambler's ruin bound on the probability that a threshold makes ΔM fewer errors than the target on a batch.

The difference in errors is a random walk with negative drift, so an exponential of it, the threshold's
weight, is a supermartingale. It suffices to consider the thresholds at the batch's points: the past points,
and the future points of a game whose labels are all 0.
"""

from collections.abc import Callable
from fractions import Fraction

from demur.symbolic.kernel import Step, definition, prove
from demur.symbolic.syntax.operators import exp, mean
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import REAL
from demur.symbolic.syntax.terms import (
    Term,
    all_of,
    function,
    if_,
    implies,
    maximum,
    minimum,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import exp_log, exp_tangent, scaled
from demur.symbolic.theories.expectation import averaged
from demur.symbolic.theories.learning import extended
from demur.symbolic.theories.noise.expectation_rules import prove_by_linearity, prove_gain_range, total_range
from demur.symbolic.theories.noise.game import (
    ZERO,
    Game,
    blend,
    eta,
    list_blend_facts,
    massart,
    n,
    p,
    shown,
)
from demur.symbolic.theories.noise.noisy_thirds import (
    M,
)
from demur.symbolic.theories.noise.tail_bounds import tilted
from demur.symbolic.theories.noise.update_failures import (
    a_star,
    peeker,
)
from demur.symbolic.theories.noise.version_space import (
    LINE_SAMPLE,
    B,
    D,
    Delta,
    a,
    batch_start,
    batch_step,
    c,
    errors,
    x,
    z,
)

G, S = variables("G S", LINE_SAMPLE)
u, v, w, u2, v2, lead = variables("u v w u2 v2 lead", REAL)

_rate = 2 * (1 - 2 * eta)
_ruin = define("ruin", [eta, lead], minimum(1, exp(_rate * lead)))
_low_noise = all_of(p >= 0, p <= eta, 2 * eta < 1)
_ruin_range = prove(
    "the range of the ruin bound",
    all_of(
        _ruin(eta, lead) >= 0,
        _ruin(eta, lead) <= minimum(1, exp(_rate * lead)),
        implies((2 * eta < 1) & (lead >= 0), _ruin(eta, lead) == 1),
    ),
    [exp_log.of(x=_rate * lead), exp_tangent.of(x=_rate * lead), scaled.of(c=_rate, x=0, y=lead)],
    unfold=[_ruin],
)
_walk = blend(p, _ruin(eta, lead - 1), _ruin(eta, lead + 1))
_tilt = tilted.of(rate=2 * _rate, u=_rate * (lead - 1), v=_rate * (lead + 1), w=_rate * lead)
_ruin_step = prove(
    "gambler's ruin: the bound does not grow on average",
    implies(_low_noise, _walk <= _ruin(eta, lead)),
    [_tilt, *list_blend_facts(_walk, _tilt.formula)],
    unfold=[_ruin],
)

_context = [a_star, eta, M, Delta]
_weight = define("weight", [*_context, B, a], _ruin(eta, errors(a_star, B) - errors(a, B) - Delta * M))
"""An upper bound on the probability that the threshold `a` reaches ΔM fewer errors than the target."""


def weight(rounds: Term, point: Term) -> Term:
    return _weight(*_context, rounds, point)


def _average_over_label(value: Callable[[Term], Term]) -> Term:
    """Return the mean of `value` at the batch `B` extended by `z`, whose label flips with probability `p`."""
    return blend(p, value(extended(B, z, z <= a_star)), value(extended(B, z, ~(z <= a_star))))


_lead = errors(a_star, B) - errors(a, B) - Delta * M
start_weight = exp(-(_rate * (Delta * M)))
weight_range = prove(
    "the range of a weight",
    all_of(
        weight(B, a) >= 0,
        weight(B, a) <= 1,
        implies(B.is_empty, weight(B, a) <= start_weight),
        implies((2 * eta < 1) & (_lead >= 0), weight(B, a) == 1),
    ),
    [
        _ruin_range.of(lead=_lead),
        _ruin_range.of(lead=-(Delta * M)),
        batch_start,
        batch_start.of(a=a_star),
    ],
    unfold=[_weight],
)
_weight_after = _average_over_label(lambda rounds: weight(rounds, a))
_weight_step = prove(
    "a weight does not grow on average",
    implies(_low_noise, _weight_after <= weight(B, a)),
    [
        _ruin_step.of(lead=_lead),
        *(
            batch_step.of(a=threshold, x=z, y=label)
            for threshold in (a, a_star)
            for label in (z <= a_star, ~(z <= a_star))
        ),
        *list_blend_facts(_weight_after),
    ],
    unfold=[_weight],
)

# The total weight of the past points.
_past_weight = define_recursive(
    "past",
    [*_context, B, S],
    on=S,
    base=weight(B, ZERO),
    step=lambda earlier: earlier + weight(B, S.last.first),
)


def past_weight(rounds: Term, points: Term) -> Term:
    return _past_weight(*_context, rounds, points)


_blend_adds = prove(
    "two-point means add", blend(p, u + u2, v + v2) == blend(p, u, v) + blend(p, u2, v2), unfold=[blend]
)


def _prove_blend_sum(left: Term, right: Term) -> Step:
    return _blend_adds.of(
        u=left.arguments[1], v=left.arguments[2], u2=right.arguments[1], v2=right.arguments[2]
    )


_past_after = _average_over_label(lambda rounds: past_weight(rounds, S))
_past_step = by_induction(
    "the weight of the points so far does not grow on average",
    implies(_low_noise, _past_after <= past_weight(B, S)),
    on=S,
    using=[
        _weight_step.of(a=ZERO),
        _weight_step.of(a=S.last.first),
        _prove_blend_sum(_past_after.where(S=S.init), _weight_after.where(a=S.last.first)),
    ],
    unfold=[_past_weight],
)
_snapped = define_recursive(
    "snapped",
    [a, S],
    on=S,
    base=Fraction(0),
    step=lambda earlier: if_(S.last.first <= a, maximum(earlier, S.last.first), earlier),
)
"""The largest point of `S` that is at most `a`, or 0 if there is none."""
_snap = _snapped(a, S)
_equal_errors = by_induction(
    "thresholds between two points of a batch have equal errors",
    implies(a >= 0, (_snap <= a) & implies((_snap <= c) & (c <= a), errors(c, S) == errors(a, S))),
    on=S,
    unfold=[_snapped, errors],
)
_past_covers = by_induction(
    "each point's weight is counted",
    past_weight(B, S) >= weight(B, _snap),
    on=S,
    using=[weight_range.of(a=S.last.first), weight_range.of(a=_snapped(a, S.init))],
    unfold=[_past_weight, _snapped],
)
past_weight_range = prove(
    "the range of the weight so far",
    all_of(
        past_weight(B, B) >= 0,
        implies(B.is_empty, past_weight(B, B) <= start_weight),
        implies((2 * eta < 1) & (a >= 0) & (_lead >= 0), past_weight(B, B) >= 1),
    ),
    [
        _past_covers.of(S=B),
        _equal_errors.of(S=B, c=_snapped(a, B)),
        weight_range.of(a=_snapped(a, B)),
        weight_range.of(a=ZERO),
        definition(past_weight(B, B)),
    ],
)

# The expected total weight of the future points.
_BLANK = Game(function(x, False), D, function(x, ZERO), peeker)


def _build_weight_gain(rounds: Term) -> Term:
    return _BLANK.build_gain(weight(rounds, x))


_future_weight = define(
    "ahead", [*_context, D, peeker, B, n, G], _BLANK.build_expectation(_build_weight_gain(B), n, G)
)


def future_weight(rounds: Term, remaining_rounds: Term, history: Term) -> Term:
    return _future_weight(*_context, D, peeker, rounds, remaining_rounds, history)


_no_noise = prove("no noise", massart(_BLANK.noise, 1), unfold=[massart])
future_weight_range = prove(
    "the range of the future weight",
    implies(
        n >= 0,
        all_of(
            future_weight(B, n, G) >= 0,
            future_weight(B, n, G) <= n,
            implies(B.is_empty, future_weight(B, n, G) <= n * start_weight),
        ),
    ),
    [
        _no_noise,
        prove_gain_range(_build_weight_gain(B), 0, 1, using=[weight_range.of(a=x)]),
        prove_gain_range(
            _build_weight_gain(B), 0, start_weight, given=[B.is_empty], using=[weight_range.of(a=x)]
        ),
        *(
            total_range.of(**_BLANK.values, gain=_build_weight_gain(B), low=0, high=upper_bound, H=G)
            for upper_bound in (1, start_weight)
        ),
    ],
    unfold=[_future_weight],
)
_true, _flipped = (extended(B, z, label) for label in (z <= a_star, ~(z <= a_star)))
_future_after = _average_over_label(lambda rounds: future_weight(rounds, n, G))
_future_step = prove(
    "the future weight does not grow on average",
    implies(_low_noise, _future_after <= future_weight(B, n, G)),
    [
        _no_noise,
        prove_by_linearity(
            "the expected weights, averaged over a label",
            _BLANK,
            [
                (1 - p, _build_weight_gain(_true)),
                (p, _build_weight_gain(_flipped)),
                (-1, _build_weight_gain(B)),
            ],
            within=1,
            given=[_low_noise],
            using=[
                _weight_step.of(a=x),
                *(weight_range.of(B=sample, a=x) for sample in (B, _true, _flipped)),
            ],
            unfold=[blend],
        ).of(H=G),
    ],
    unfold=[_future_weight, blend],
)
_next = shown(peeker, G, x)
_revealed = weight(B, _next) + future_weight(B, n - 1, extended(G, _next, 0))
martingale_increment = _revealed - future_weight(B, n, G)
_ranges = [
    weight_range.of(a=_next),
    future_weight_range,
    future_weight_range.of(n=n - 1, G=extended(G, _next, 0)),
]
increment_bounded = prove(
    "one draw changes the weight by at most n", implies(n >= 1, abs(martingale_increment) <= n), _ranges
)
_unrolled = _BLANK.build_round_term(
    _build_weight_gain(B),
    lambda next_history: _BLANK.build_expectation(_build_weight_gain(B), n - 1, next_history),
).where(H=G)
increment_mean_nonpositive = prove(
    "the martingale increment has mean at most 0",
    implies(n >= 1, mean(x, D, martingale_increment) <= 0),
    [
        averaged(
            "the weight after the draw",
            x,
            D,
            lambda E: E(martingale_increment, within=n) <= E(_unrolled, within=n) - future_weight(B, n, G),
            given=[n >= 1],
            using=[
                *_ranges,
                prove("a round without noise", _unrolled == _revealed, unfold=[blend, _future_weight]),
            ],
        ),
        definition(future_weight(B, n, G)),
        definition(_BLANK.build_expectation(_build_weight_gain(B), n, G)),
    ],
)

_exposure_after = _average_over_label(
    lambda rounds: past_weight(rounds, rounds) + future_weight(rounds, n, G)
)
_parts = [_past_after.where(S=B), _weight_after.where(a=z), _future_after]
exposure_step = prove(
    "a new point adds its own weight, and nothing else grows on average",
    implies(_low_noise, _exposure_after <= past_weight(B, B) + weight(B, z) + future_weight(B, n, G)),
    [
        _past_step.of(S=B),
        _weight_step.of(a=z),
        _future_step,
        definition(past_weight(_true, _true)),
        definition(past_weight(_flipped, _flipped)),
        _prove_blend_sum(_parts[0], _parts[1]),
        _prove_blend_sum(
            _average_over_label(lambda rounds: past_weight(rounds, B) + weight(rounds, z)), _parts[2]
        ),
    ],
)
