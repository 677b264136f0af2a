"""Proof of the loss bounds of Theorem 3.6 in terms of the probability that an update fails.

The proof holds for any M, Δ and noise. The repairs of Lemmas 3.9 and 3.10 bound that probability.
"""

from collections.abc import Sequence
from fractions import Fraction

from demur.language import (
    ABSTAIN,
    INT,
    REAL,
    T,
    all_of,
    averaged,
    by_induction,
    compute,
    define,
    define_recursive,
    definition,
    floor,
    if_,
    implies,
    indicator,
    length,
    log,
    mean,
    minimum,
    power,
    prove,
    says,
    variables,
    wrong,
)
from demur.properties.guarantees.noisy_loss import abstention, excess, excess_mistakes, noisy_abstentions
from demur.properties.guarantees.noisy_thirds import THREE_HALVES, build_printed_bound
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.analysis import (
    log_one,
    log_order,
    log_power,
    log_product,
    log_quotient,
    power_positive,
    product_positive,
    scaled,
)
from demur.symbolic.theories.expectation import mean_between
from demur.symbolic.theories.noise.expectation_rules import (
    prove_by_linearity,
    prove_by_potential,
    prove_gain_range,
)
from demur.symbolic.theories.noise.game import (
    ZERO,
    eta,
    filter_free_variables,
    massart,
    n,
    rates_are_probabilities,
)
from demur.symbolic.theories.noise.middle_third import middle_third_mass
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    after,
    algorithm_6,
    batch,
    collects,
    initial_state,
    instantiate_at_last_round,
    never_full,
    noisy_thirds,
    region,
    round_transition,
    survivors,
    updates,
)
from demur.symbolic.theories.noise.update_failures import (
    STANDARD,
    a_star,
    adversary,
    build_expected_count,
    build_window_indicator,
    noise,
    removes_target,
    stalls,
    standard_round,
)
from demur.symbolic.theories.noise.version_space import (
    NO_ROUNDS,
    D,
    Delta,
    atomless,
    batch_start,
    disputed,
    rho_range,
    survivor_is_followed,
    threshold_labels,
    x,
)

k, i, size = variables("k i size", INT)
TWO_THIRDS = Fraction(2, 3)

fails = removes_target | stalls
failures = build_expected_count(STANDARD, 1, T, fails)
mistakes = excess_mistakes(algorithm_6, *STANDARD.values.values(), T)
abstentions = noisy_abstentions(algorithm_6, *STANDARD.values.values(), T)

_intact = define_recursive(
    "intact",
    [a_star, D, M, Delta, H],
    on=H,
    base=True,
    step=lambda earlier: earlier & ~fails.where(H=H.init, x=H.last.first, y=H.last.second),
)


def has_no_failed_update(history: Term) -> Term:
    """Return the formula that no update in `history` has failed."""
    return _intact(a_star, D, M, Delta, history)


IN_CLASS = (a_star >= 0) & (a_star <= 1)
_shrunk = power(TWO_THIRDS, minimum(updates(H), k))
_intact_step = prove(
    "staying intact",
    has_no_failed_update(after) == (has_no_failed_update(H) & ~fails),
    [definition(has_no_failed_update(after))],
)
_intact_at_first = prove("intact at first", has_no_failed_update(NO_ROUNDS), unfold=[_intact])
_keeps_target = by_induction(
    "until an update fails, the target survives",
    implies(IN_CLASS & has_no_failed_update(H), survivors(H)(a_star)),
    on=H,
    using=[initial_state.of(a=a_star), instantiate_at_last_round(_intact_step)],
)
_keeps_shrinking = by_induction(
    "until an update fails, each leaves 2/3 of the region at most",
    implies(all_of(IN_CLASS, M >= 1, k >= 0, has_no_failed_update(H)), region(H) <= _shrunk),
    on=H,
    using=[
        initial_state,
        *map(instantiate_at_last_round, (_intact_step, round_transition)),
        *(fact.of(H=H.init) for fact in (_keeps_target, never_full)),
        rho_range.of(V=survivors(H)),
        definition(_shrunk),
    ],
)
_answers = prove(
    "Algorithm 6 abstains on the region, and elsewhere follows a surviving target",
    ((algorithm_6(H, x) == ABSTAIN) == disputed(survivors(H), x))
    & implies(
        survivors(H)(a_star), (algorithm_6(H, x) == ABSTAIN) | (algorithm_6(H, x) == says(STANDARD.target(x)))
    ),
    [survivor_is_followed.of(V=survivors(H), a=a_star), threshold_labels.of(a=a_star)],
    unfold=[noisy_thirds],
)

SETTING = [IN_CLASS, massart(noise, eta), eta <= 1, M >= 1, T >= 1]


def _prove_loss_bound(
    name: str,
    total: Term,
    loss: Term,
    budget: Term,
    deviation: Operand = 0,
    given: Sequence[Term] = (),
    using: Sequence[Step] = (),
) -> Step:
    """Return a proof that `total` is at most the initial `budget` plus T − 1 per expected failure.

    `total` is the expected sum of the per-round `loss`, and `budget` is its potential while no update has
    failed. `deviation` is a term of the draw with non-positive mean. `given` adds premises, and `using` adds
    facts.
    """
    game, failing = STANDARD, build_window_indicator(1, T, fails)
    net = game.build_gain(loss - if_(failing == 1, T - 1, 0))
    potential_bound = prove_by_potential(
        f"{name}, net of T − 1 per failure",
        game,
        net,
        if_(has_no_failed_update(H), budget, n),
        gain_range=prove_gain_range(net, -T, 1, given=[T >= 1]),
        invariant_formula=(n >= 0) & (updates(H) + n <= T),
        increment=deviation,
        within=4,
        given=[*SETTING, *given],
        using=[
            *game.instantiate_at_labels(_intact_step, round_transition),
            _keeps_target,
            never_full,
            *using,
        ],
    )
    parts: list[tuple[Operand, Term]] = [
        (1, game.build_gain(loss)),
        (-1, net),
        (1 - T, game.build_gain(failing)),
    ]
    linearity = prove_by_linearity(
        "the loss is the net loss plus T − 1 per failure", game, parts, T, given=[T >= 1]
    )
    return prove(
        name,
        implies(
            all_of(*SETTING, *given),
            total <= budget.where(**filter_free_variables(budget, n=T, H=NO_ROUNDS)) + (T - 1) * failures,
        ),
        [
            *(fact.of(n=T, H=NO_ROUNDS) for fact in (potential_bound, linearity)),
            definition(total),
            initial_state,
            _intact_at_first,
            rates_are_probabilities.of(noise=noise),
        ],
    )


_excess = excess.where(L=algorithm_6, target=STANDARD.target)
_no_excess = prove(
    "no excess while the target survives",
    implies(survivors(H)(a_star), _excess <= 0),
    [_answers],
    unfold=[wrong],
)
few_mistakes = _prove_loss_bound(
    "excess mistakes come only after a failure",
    mistakes,
    _excess,
    ZERO,
    using=STANDARD.instantiate_at_labels(_no_excess),
)

_missing_points = define("due", [k, M, i, size], if_(i < k, (k - i) * M - size, 0))
"""The number of further points that the middle third must collect before update k."""
_missing_points_step = prove(
    "each point in the middle third lowers the missing count by 1",
    implies(
        (size >= 0) & (size < M),
        all_of(
            _missing_points(k, M, i, size) >= 0,
            _missing_points(k, M, i, size + 1) == _missing_points(k, M, i, size) - indicator(i < k),
            _missing_points(k, M, i + 1, 0) == _missing_points(k, M, i, M),
            implies(k >= 0, _missing_points(k, M, 0, 0) == k * M),
        ),
    ),
    unfold=[_missing_points],
)
_currently_missing = _missing_points(k, M, updates(H), length(batch(H)))
_floor = power(TWO_THIRDS, k)
_abstains, _early = indicator(disputed(survivors(H), x)), updates(H) < k
_counts = has_no_failed_update(H) & adversary(H).is_nothing
_deviation = if_(_counts, if_(_early, _abstains - 3 * indicator(collects), _abstains - _floor), 0)
_floor_range = by_induction("(2/3)ᵏ is a probability", (_floor >= 0) & (_floor <= 1), on=k, unfold=[power])
_deviation_mean_nonpositive = prove(
    "a draw is abstained on at most three times as often as it is collected, and rarely after update k",
    implies(all_of(IN_CLASS, M >= 1, k >= 0, atomless(D)), mean(x, D, _deviation) <= 0),
    [
        averaged(
            "a draw before update k",
            x,
            D,
            lambda E: E(_deviation, within=4) <= E(_abstains) - 3 * E(indicator(collects)),
            given=[_counts, _early],
        ),
        averaged(
            "a draw after update k",
            x,
            D,
            lambda E: E(_deviation, within=4) <= E(_abstains) - _floor,
            given=[_counts, ~_early],
            using=[_floor_range],
        ),
        mean_between("a round that does not count", x, D, _deviation, 0, 0, given=[~_counts]),
        middle_third_mass.of(V=survivors(H)),
        _keeps_shrinking,
        definition(region(H)),
    ],
)
_budget = define("budget", [D, M, Delta, k, n, H], n * _floor + 3 * _currently_missing)(D, M, Delta, k, n, H)
_missing_point_facts = [never_full, _missing_points_step.of(i=updates(H), size=length(batch(H)))]
_budget_step = prove(
    "a round takes (2/3)ᵏ from the budget, and 3 more if it is collected before update k",
    implies(
        M >= 1,
        _budget.where(n=n - 1, H=after) == _budget - _floor - 3 * indicator(collects & _early),
    ),
    [
        prove(
            "the missing count after a round",
            implies(
                M >= 1, _currently_missing.where(H=after) == _currently_missing - indicator(collects & _early)
            ),
            [round_transition, *_missing_point_facts],
        )
    ],
    unfold=[_budget.value],
)
_budget_nonnegative = prove(
    "the budget is never negative",
    implies((M >= 1) & (n >= 0), _budget >= 0),
    [*_missing_point_facts, _floor_range, scaled.of(c=_floor, x=0, y=n)],
    unfold=[_budget.value],
)
_abstentions_by_updates = _prove_loss_bound(
    "each of the first k batches costs 3M abstentions, and each round (2/3)ᵏ more",
    abstentions,
    abstention.where(L=algorithm_6),
    _budget,
    _deviation,
    given=[k >= 0, atomless(D)],
    using=[
        _deviation_mean_nonpositive,
        _floor_range,
        _answers.of(x=STANDARD.point),
        *STANDARD.instantiate_at_labels(_budget_step),
        *STANDARD.instantiate_at_labels(_budget_nonnegative.of(n=n - 1, H=after)),
        _budget_nonnegative,
        standard_round,
    ],
)

u, v, c, size_m = variables("u v c m", REAL)
_LOG = log(THREE_HALVES)


numerics = compute(
    "some values of log",
    all_of(_LOG > 0, 3 * (log(6) - log(2)) >= 8 * _LOG, 3 * (log(8) - log(2)) >= 9 * _LOG),
)
_top = log(u / 12 + THREE_HALVES)
_best = if_(u <= 6, 0, floor((log(u) - log(6)) / _LOG))
_left = u * power(TWO_THIRDS, k)
_floors = prove(
    "the floor of a quotient",
    implies((c > 0) & (v >= 0) & (k == floor(v / c)), all_of(k >= 0, k * c <= v, v < k * c + c)),
    [
        prove(
            "a quotient between whole numbers",
            implies(all_of(c > 0, u <= v / c, v / c < u + 1), (u * c <= v) & (v < u * c + c)),
        ).of(u=k),
        prove("a quotient is not negative", implies((c > 0) & (v >= 0), v / c >= 0)),
    ],
)
_left_over = prove(
    "after the best number of updates, between 6M and 9M abstentions are left",
    implies((u > 6) & (k == _best), all_of(k >= 0, _left >= 6, _left < 9, log(_left) == log(u) - k * _LOG)),
    [
        numerics,
        _floors.of(v=log(u) - log(6), c=_LOG),
        log_order.of(x=6, y=u),
        log_order.of(x=6, y=_left),
        log_order.of(x=_left, y=9),
        log_product.of(x=6, y=THREE_HALVES),
        log_product.of(x=u, y=power(TWO_THIRDS, k)),
        product_positive.of(x=u, y=power(TWO_THIRDS, k)),
        power_positive.of(x=TWO_THIRDS, n=k),
        prove(
            "log (2/3)ᵏ",
            implies(k >= 0, log(power(TWO_THIRDS, k)) == -(k * _LOG)),
            [log_power.of(x=TWO_THIRDS, n=k), log_product.of(x=TWO_THIRDS, y=THREE_HALVES), log_one],
        ),
    ],
)
_base = u / 12 + THREE_HALVES
_mean_of_two = prove(
    "u/2 ≤ (u/12 + 3/2)², in logs",
    implies(u > 0, (log(u) - log(2) <= 2 * _top) & (_top >= _LOG)),
    [
        prove(
            "the arithmetic and geometric means",
            u / 2 <= _base * _base,
            [prove("a square is not negative", v * v >= 0).of(v=u - 18)],
        ),
        log_order.of(x=u / 2, y=_base * _base),
        log_quotient.of(x=u, y=2),
        log_product.of(x=_base, y=_base),
        log_order.of(x=THREE_HALVES, y=_base),
    ],
)
_linear_below_log = prove(
    "v ≤ 3 log(v/2)/log(3/2) between 6 and 9",
    implies((v >= 6) & (v <= 9), _LOG * v <= 3 * (log(v) - log(2))),
    [
        numerics,
        *(log_order.of(x=end, y=v) for end in (6, 8)),
        *(scaled.of(c=_LOG, x=v, y=end) for end in (8, 9)),
    ],
)
_best_meets_bound = prove(
    "some number of updates meets the printed bound",
    implies((u > 0) & (k == _best), (k >= 0) & (_LOG * (3 * k + _left) <= 6 * _top)),
    [
        numerics,
        _left_over,
        _mean_of_two,
        _linear_below_log.of(v=_left),
        prove("no update at all", implies(k == 0, _left == u), unfold=[power]),
        scaled.of(c=_LOG, x=_left, y=6),
    ],
)
_times_m = prove(
    "the bound for T/M, times M",
    implies(
        all_of(size_m > 0, c > 0, c * (3 * k + T / size_m * v) <= 6 * u),
        T * v + 3 * (k * size_m) <= 6 * size_m * (u / c),
    ),
)
_k = _best.where(u=T / M)
_ratio = prove("T/M", implies((M >= 1) & (T >= 1), (T / M > 0) & (T / M / 12 == T / (12 * M))))
_within_printed = prove(
    "3Mk + T(2/3)ᵏ is within the printed bound",
    implies(
        (M >= 1) & (T >= 1) & (k == _k), (k >= 0) & (T * _floor + 3 * (k * M) <= build_printed_bound(M) - 1)
    ),
    [
        numerics,
        _ratio,
        _best_meets_bound.of(u=T / M),
        _times_m.of(m=M, c=_LOG, v=_floor, u=log(T / (12 * M) + THREE_HALVES)),
    ],
)
few_abstentions = prove(
    "abstentions are within the printed bound until a failure",
    implies(
        all_of(*SETTING, atomless(D), k == _k), abstentions <= build_printed_bound(M) - 1 + (T - 1) * failures
    ),
    [_abstentions_by_updates, _within_printed, _missing_points_step.of(size=0), initial_state, batch_start],
    unfold=[_budget.value],
).of(k=_k)
