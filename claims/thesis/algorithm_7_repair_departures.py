"""Proof of the departure bound of `fresh-cell-majority`, the learner that repairs Algorithm 7.

One grid threshold, the comparator, agrees with the target outside the target's cell. The potential, the log
of the total weight over the comparator's weight, is non-negative and decreases by μ²/4 in expectation at each
departure. The learner updates once per cell, so the target's cell adds one departure and a factor 1/β ≤ 2.
"""

from demur.language import (
    REAL,
    T,
    all_of,
    define,
    extended,
    if_,
    implies,
    indicator,
    log,
    prove,
    variables,
    wrong,
    y,
)
from demur.properties.guarantees.fresh_cell_majority import (
    LEARNER,
    MAX_DEPARTURES,
    NOISE_BOUND,
    SETTING,
)
from demur.properties.guarantees.noisy_loss import departure, expected_departures
from demur.properties.guarantees.noisy_thirds import HALF, mu
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.analysis import (
    log_difference,
    log_one,
    log_order,
    log_product,
    log_sign,
    product_positive,
    quotient,
    quotient_positive,
    scaled,
)
from demur.symbolic.theories.noise.expectation_rules import prove_by_potential, prove_gain_range
from demur.symbolic.theories.noise.fresh_cell_majority import (
    TUNING,
    any_grid,
    beta,
    cell_majority,
    fresh,
    fresh_cell_majority,
    total_weight,
    total_weight_above,
    total_weight_start,
    total_weight_step,
    visits,
    votes,
    votes_nonnegative,
    votes_partition_weight,
    weight,
    weight_positive,
    weight_start,
    weight_step,
)
from demur.symbolic.theories.noise.game import (
    blend,
    blend_monotone,
    eta,
    list_blend_facts,
    massart,
    p,
)
from demur.symbolic.theories.noise.noisy_thirds import H, after
from demur.symbolic.theories.noise.quantile_cells import (
    N,
    cell,
    cell_monotone,
    cell_range,
    is_visited_cell,
    visited_split,
)
from demur.symbolic.theories.noise.update_failures import ON_THE_LINE, a_star, noise
from demur.symbolic.theories.noise.version_space import NO_ROUNDS, D, threshold, threshold_labels, x

TUNED = [*NOISE_BOUND, N >= 1, beta == TUNING["beta"]]

# Arithmetic. Of the weight W, the part B disagrees with the target, and q is its share.
A, B, W, q, K, d, u, v, w = variables("A B W q K d u v w", REAL)
_beta_range = prove(
    "1/2 ≤ β < 1",
    implies(all_of(*TUNED), all_of(beta >= HALF, beta < 1, beta * (1 + mu) == 1)),
)
_split = all_of(A >= 0, B >= 0, W == A + B, W > 0)
_share = prove(
    "the share of the weight that disagrees",
    implies(_split, all_of(B / W >= 0, B == B / W * W, implies(B >= A, B / W >= HALF))),
)
_log_rise = prove(
    "log(1 + d) ≤ d",
    implies(all_of(u > 0, v > 0, u == v * (1 + d)), log(u) - log(v) <= d),
    [
        log_difference.of(x=u, y=v),
        prove("a relative change", implies((v > 0) & (u == v * (1 + d)), (u - v) / v == d)),
    ],
)
_shrunk = prove(
    "shrinking a part of the weight",
    implies(_split & (beta > 0) & (beta < 1), (A + beta * B > 0) & (A + beta * B <= W)),
)
_ratios = prove(
    "the weight after a true label, and after a flipped one",
    implies(
        all_of(W == A + B, B == q * W, beta * (1 + mu) == 1),
        (A + beta * B == W * (1 + (beta - 1) * q)) & (B + beta * A == beta * W * (1 + mu * q)),
    ),
)
_balance = prove(
    "β makes a true label gain more than a flip loses",
    implies(
        all_of(*NOISE_BOUND, beta * (1 + mu) == 1, p >= 0, p <= eta, q >= 0),
        blend(p, (beta - 1) * q, mu * q) <= -q * mu**2 / 2,
    ),
    [
        prove(
            "the drift at the highest rate",
            implies(beta * (1 + mu) == 1, (1 - eta) * (beta - 1) + eta * mu == -(mu**2) / 2),
        ),
        prove(
            "a lower rate drifts faster",
            implies(
                all_of(p <= eta, q >= 0, u <= v, (1 - eta) * u + eta * v == w),
                blend(p, u * q, v * q) <= q * w,
            ),
            unfold=[blend],
        ).of(u=beta - 1, v=mu, w=-(mu**2) / 2),
        prove("β is at most 1", implies((eta < HALF) & (beta * (1 + mu) == 1), beta <= 1)),
    ],
)

# The potential.
target_cell = cell(a_star)
"""The index of the target's cell, which is also the index of the comparator."""
_log_weight_ratio = define(
    "doubt",
    [D, N, beta, a_star, H],
    log(total_weight(H)) - log(weight(H, target_cell)),
    text="log(W/w*)({H})",
)


def build_log_weight_ratio(history: Term) -> Term:
    return _log_weight_ratio(D, N, beta, a_star, history)


true_label = threshold(a_star)(x)
_after_true_label, _after_flipped_label = extended(H, x, true_label), extended(H, x, ~true_label)
departs = indicator(wrong(any_grid, H, x, true_label))

comparator_agrees = prove(
    "the comparator agrees with the target outside the target's cell",
    implies((N >= 1) & (cell(x) != target_cell), (cell(x) < target_cell) == true_label),
    [threshold_labels.of(a=a_star), cell_monotone.of(c=a_star), cell_monotone.of(x=a_star, c=x)],
)
_departure_condition = prove(
    "a departure needs a fresh cell and half the weight",
    (departs == 0) | all_of(departs == 1, fresh, votes(~true_label) >= votes(true_label)),
    unfold=[wrong, cell_majority],
)
_comparator_weight = weight(H, target_cell)
_weights = prove(
    "the comparator's weight is a positive part of the total",
    implies(all_of(*TUNED), (_comparator_weight > 0) & (total_weight(H) >= _comparator_weight)),
    [
        _beta_range,
        cell_range.of(x=a_star),
        weight_positive.of(j=target_cell),
        total_weight_above.of(j=target_cell),
    ],
)
potential_nonnegative = prove(
    "the potential is never negative",
    implies(all_of(*TUNED), build_log_weight_ratio(H) >= 0),
    [_weights, log_order.of(x=_comparator_weight, y=total_weight(H))],
    unfold=[_log_weight_ratio],
)

_parts = {"A": votes(y), "B": votes(~y), "W": total_weight(H)}
_vote = prove(
    "the two sides of a vote",
    implies(all_of(*TUNED), _split.where(**_parts)),
    [_beta_range, _weights, votes_partition_weight, votes_nonnegative, votes_nonnegative.of(y=~y)],
)
_penalty = prove(
    "the log of a weight after an error",
    implies((beta > 0) & (u > 0), (beta * u > 0) & (log(beta * u) == log(beta) + log(u))),
    [product_positive.of(x=beta, y=u), log_product.of(x=beta, y=u)],
)
_either_label = prove(
    "the log of the weight after a true label, and after a flipped one",
    implies(
        all_of(*TUNED, _split),
        (log(A + beta * B) - log(W) <= (beta - 1) * (B / W))
        & (log(B + beta * A) - log(beta) - log(W) <= mu * (B / W)),
    ),
    [
        _beta_range,
        _share,
        _shrunk,
        _shrunk.of(A=B, B=A),
        _ratios.of(q=B / W),
        _penalty.of(u=W),
        _log_rise.of(u=A + beta * B, v=W, d=(beta - 1) * (B / W)),
        _log_rise.of(u=B + beta * A, v=beta * W, d=mu * (B / W)),
    ],
)

OTHER_FRESH_CELL = [fresh, cell(x) != target_cell]
RATE = [p >= 0, p <= eta]
_sides = {name: part.where(y=true_label) if y in part.free else part for name, part in _parts.items()}
_q = _sides["B"] / _sides["W"]
_changes = prove(
    "how a label outside the target's cell moves the potential",
    implies(
        all_of(*TUNED, *OTHER_FRESH_CELL),
        (build_log_weight_ratio(_after_true_label) <= build_log_weight_ratio(H) + (beta - 1) * _q)
        & (build_log_weight_ratio(_after_flipped_label) <= build_log_weight_ratio(H) + mu * _q),
    ),
    [
        _beta_range,
        _weights,
        comparator_agrees,
        _vote.of(y=true_label),
        _either_label.of(**_sides),
        _penalty.of(u=_comparator_weight),
        *(
            fact.of(y=label)
            for fact in (total_weight_step, weight_step.of(j=target_cell))
            for label in (true_label, ~true_label)
        ),
    ],
    unfold=[_log_weight_ratio],
)
next_potential = blend(
    p, build_log_weight_ratio(_after_true_label), build_log_weight_ratio(_after_flipped_label)
)
drift = prove(
    "outside the target's cell, a departure costs the potential μ²/4 on average",
    implies(
        all_of(*TUNED, *RATE, *OTHER_FRESH_CELL),
        next_potential <= build_log_weight_ratio(H) - departs * mu**2 / 4,
    ),
    [
        _beta_range,
        _changes,
        _departure_condition,
        _vote.of(y=true_label),
        _share.of(**_sides),
        _balance.of(q=_q),
        blend_monotone.of(
            u=build_log_weight_ratio(_after_true_label),
            v=build_log_weight_ratio(_after_flipped_label),
            u2=(beta - 1) * _q,
            v2=mu * _q,
        ),
        prove(
            "a departure is at most twice the share",
            implies(2 * q >= d, -q * mu**2 / 2 <= -(d * mu**2 / 4)),
        ).of(q=_q, d=departs),
    ],
)

_at_most_doubled = prove(
    "no label raises the potential by more than log 2",
    implies(
        all_of(*TUNED), build_log_weight_ratio(after) <= build_log_weight_ratio(H) + if_(fresh, log(2), 0)
    ),
    [
        _beta_range,
        _weights,
        _vote,
        _shrunk.of(**_parts),
        total_weight_step,
        weight_step.of(j=target_cell),
        _penalty.of(u=_comparator_weight),
        log_order.of(x=total_weight(after), y=total_weight(H)),
        log_product.of(x=2, y=beta),
        log_sign.of(x=2 * beta),
        log_sign.of(x=2),
    ],
    unfold=[_log_weight_ratio],
)

_scale = 4 / mu**2
_budget = define(
    "budget",
    [D, N, beta, eta, a_star, H],
    _scale * build_log_weight_ratio(H) + if_(is_visited_cell(H, target_cell), 0, 1 + _scale * log(2)),
)
"""An upper bound on the expected number of remaining departures."""


def build_budget(history: Term) -> Term:
    return _budget(D, N, beta, eta, a_star, history)


scale_defined = prove(
    "4/μ² is positive",
    implies(eta < HALF, all_of(mu**2 > 0, _scale > 0, _scale * mu**2 == 4)),
    [
        prove("μ² is positive", implies(u > 0, u**2 > 0)).of(u=mu),
        quotient_positive.of(x=4, y=mu**2),
        quotient.of(x=4, y=mu**2),
    ],
)
_budget_nonnegative = prove(
    "the budget is never negative",
    implies(all_of(*TUNED), build_budget(H) >= 0),
    [
        scale_defined,
        potential_nonnegative,
        log_sign.of(x=2),
        scaled.of(x=0, y=build_log_weight_ratio(H), c=_scale),
        scaled.of(x=0, y=log(2), c=_scale),
    ],
    unfold=[_budget],
)
_rise = prove("a scaled increase", implies((K > 0) & (u <= v + d), K * u <= K * v + K * d))
_deterministic_step = prove(
    "a visited cell adds no departure, and the target's cell at most one",
    implies(all_of(*TUNED, ~all_of(*OTHER_FRESH_CELL)), departs + build_budget(after) <= build_budget(H)),
    [
        scale_defined,
        _departure_condition,
        _at_most_doubled,
        visits.of(k=target_cell),
        *(
            _rise.of(K=_scale, u=build_log_weight_ratio(after), v=build_log_weight_ratio(H), d=rise)
            for rise in (0, log(2))
        ),
    ],
    unfold=[_budget],
)
_next_budget = blend(
    p, departs + build_budget(_after_true_label), departs + build_budget(_after_flipped_label)
)
_target_cell_term = if_(is_visited_cell(H, target_cell), 0, 1 + _scale * log(2))
_expected_step = prove(
    "on any other cell, the budget bounds the departure in expectation",
    implies(all_of(*TUNED, *RATE, *OTHER_FRESH_CELL), _next_budget <= build_budget(H)),
    [
        scale_defined,
        drift,
        *(visits.of(k=target_cell, y=label) for label in (true_label, ~true_label)),
        prove(
            "the scaled drift",
            implies(
                all_of(K > 0, K * mu**2 == 4, blend(p, u, v) <= w - d * mu**2 / 4),
                blend(p, d + (K * u + A), d + (K * v + A)) <= K * w + A,
            ),
            [
                prove(
                    "a two-point mean is affine",
                    blend(p, d + (K * u + A), d + (K * v + A)) == d + K * blend(p, u, v) + A,
                    unfold=[blend],
                ),
                prove(
                    "a scaled decrease",
                    implies(all_of(K > 0, K * q == 4, B <= w - d * q / 4), d + K * B <= K * w),
                ).of(q=mu**2, B=blend(p, u, v)),
            ],
        ).of(
            K=_scale,
            u=build_log_weight_ratio(_after_true_label),
            v=build_log_weight_ratio(_after_flipped_label),
            w=build_log_weight_ratio(H),
            d=departs,
            A=_target_cell_term,
        ),
    ],
    unfold=[_budget],
)
_budget_step = prove(
    "the budget bounds each round in expectation",
    implies(all_of(*TUNED, *RATE), _next_budget <= build_budget(H)),
    [
        _expected_step,
        *(_deterministic_step.of(y=label) for label in (true_label, ~true_label)),
        *list_blend_facts(_next_budget),
    ],
)

_point = ON_THE_LINE.point
_score = ON_THE_LINE.build_gain(departure.where(L=any_grid, target=threshold(a_star), H=H, x=x))
_within_budget = prove_by_potential(
    "the budget bounds the expected departures",
    ON_THE_LINE,
    _score,
    build_budget(H),
    gain_range=prove_gain_range(_score, 0, 1),
    given=[*TUNED, massart(noise, eta)],
    using=[_budget_nonnegative, _budget_step.of(x=_point, p=noise(_point)), ON_THE_LINE.prove_rate_bound()],
)
_first_budget = prove(
    "the budget at the start",
    implies(all_of(*TUNED), build_budget(NO_ROUNDS) == 1 + 4 * log(2 * (N + 1)) / mu**2),
    [
        prove(
            "the potential at the start",
            implies(N >= 1, build_log_weight_ratio(NO_ROUNDS) + log(2) == log(2 * (N + 1))),
            [total_weight_start, weight_start.of(j=target_cell), log_one, log_product.of(x=2, y=N + 1)],
            unfold=[_log_weight_ratio],
        ),
        visited_split.of(H=NO_ROUNDS, k=target_cell),
        prove(
            "two logs with one factor",
            implies((q > 0) & (u + v == w), 4 / q * u + 4 / q * v == 4 * w / q),
        ).of(q=mu**2, u=build_log_weight_ratio(NO_ROUNDS), v=log(2), w=log(2 * (N + 1))),
        scale_defined,
    ],
    unfold=[_budget],
)

# The bound on the departures.
GAME = (LEARNER, *ON_THE_LINE.values.values(), T)

cell_count_positive = prove("there is a cell", implies(T >= 1, T * T >= 1))
potential_defined = prove(
    "the weights in the potential are positive",
    implies(all_of(T >= 1, *NOISE_BOUND), ((total_weight(H) > 0) & (_comparator_weight > 0)).where(**TUNING)),
    [cell_count_positive, _weights.of(**TUNING)],
).for_all("H")
few_departures = prove(
    "the expected departures are at most the first budget",
    implies(all_of(*SETTING), expected_departures(*GAME) <= MAX_DEPARTURES),
    [cell_count_positive, _within_budget.of(n=T, H=NO_ROUNDS, **TUNING), _first_budget.of(**TUNING)],
    unfold=[expected_departures, fresh_cell_majority],
)
