"""A step of Theorem 3.6: 6M/ρ₁ i.i.d. draws complete a batch with probability 1 − 1/T²."""

from fractions import Fraction

from demur.claims.thesis.noisy_setting import (
    HEADLINE,
    build_hints,
    list_constant_noises,
    list_fractions_over_ten,
    log_positive,
)
from demur.language import (
    INT,
    REAL,
    T,
    all_of,
    averaged,
    by,
    ceil,
    claim,
    compute,
    define,
    exp,
    if_,
    implies,
    indicator,
    length,
    log,
    mean,
    prove,
    statement,
    variable,
    variables,
)
from demur.properties.guarantees.noisy_loss import GAME_WITHOUT_INJECTIONS, nature, waiting_chance
from demur.properties.guarantees.noisy_thirds import HALF, MASSART, mu, unrounded
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Operand
from demur.symbolic.theories.analysis import exp_log, exp_of_log, exp_sum, exp_tangent, scaled
from demur.symbolic.theories.expectation import chance, mean_between
from demur.symbolic.theories.noise.expectation_rules import prove_by_potential, prove_gain_range
from demur.symbolic.theories.noise.game import eta, massart, n, shown, standard
from demur.symbolic.theories.noise.middle_third import middle_third_mass
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    after,
    batch,
    collects,
    never_full,
    region,
    round_transition,
    survivors,
    updates,
)
from demur.symbolic.theories.noise.tail_bounds import prove_inverse_power_bound
from demur.symbolic.theories.noise.update_failures import a_star, i, noise
from demur.symbolic.theories.noise.version_space import D, Delta, atomless, rho_range, x

missing = variable("missing", INT)
r, u, v, w = variables("r u v w", REAL)


def _build_exponent(point_count: Operand, draw_count: Operand) -> Operand:
    return log(2) * point_count - r * draw_count / 6


_chernoff = define("chernoff", [r, missing, n], exp(_build_exponent(missing, n)))
"""An upper bound on the probability that fewer than `missing` of n draws lie in a set of mass r/3."""
_later = _chernoff(r, missing, n - 1)
_numerics = compute("log 2", (log(2) > 0) & (log(2) <= Fraction(7, 8)))
_chernoff_range = prove(
    "the bound is positive, and at least 1 with no draw left",
    (_chernoff(r, missing, n) > 0) & implies((n == 0) & (missing >= 0), _chernoff(r, missing, n) >= 1),
    [_numerics, *(fact.of(x=_build_exponent(missing, n)) for fact in (exp_log, exp_tangent))],
    unfold=[_chernoff],
)
_a_point_halves = prove(
    "a point halves the bound",
    _later == 2 * _chernoff(r, missing - 1, n - 1),
    [exp_sum.of(x=_build_exponent(missing - 1, n - 1), y=log(2)), exp_of_log.of(x=2)],
    unfold=[_chernoff],
)
_a_draw_costs = prove(
    "a draw raises the bound by a share r/6 at most",
    _chernoff(r, missing, n) >= _later - _later * r / 6,
    [
        exp_sum.of(x=_build_exponent(missing, n - 1), y=-r / 6),
        exp_tangent.of(x=-r / 6),
        exp_log.of(x=_build_exponent(missing, n - 1)),
        scaled.of(c=_later, x=1 - r / 6, y=exp(-r / 6)),
    ],
    unfold=[_chernoff],
)

_current_values = {"r": region(H), "missing": M - length(batch(H))}
_waiting, _next = updates(H) == i, _later.where(**_current_values)
_potential = if_(_waiting, _chernoff(r, missing, n).where(**_current_values), 0)
_deviation = if_(_waiting, _next * region(H) / 6 - if_(collects, _next / 2, 0), 0)
_positive = _chernoff_range.of(n=n - 1, **_current_values)
_deviation_bound = prove(
    "the size of the deviation",
    abs(_deviation) <= _next,
    [
        _positive,
        rho_range.of(V=survivors(H)),
        *(scaled.of(c=_next, x=low, y=high) for low, high in ((0, region(H)), (region(H), 1))),
    ],
)
_deviation_mean_nonpositive = prove(
    "a third of the region's mass is in the middle",
    implies(atomless(D), mean(x, D, _deviation) <= 0),
    [
        averaged(
            "a draw while the batch is open",
            x,
            D,
            lambda E: (
                E(_deviation, within=_next) <= _next * region(H) / 6 - _next / 2 * E(indicator(collects))
            ),
            given=[_waiting],
            using=[_deviation_bound],
        ),
        mean_between("a draw after the update", x, D, _deviation, 0, 0, given=[~_waiting]),
        middle_third_mass.of(V=survivors(H)),
        _positive,
        scaled.of(c=_next, x=region(H), y=3 * chance(x, D, collects)),
    ],
)
_one_draw = prove(
    "the bound after a draw",
    implies(updates(H) >= i, _potential.where(n=n - 1, H=after) <= _potential + _deviation),
    [round_transition, _positive, _a_point_halves.of(**_current_values), _a_draw_costs.of(**_current_values)],
)
_no_gain = GAME_WITHOUT_INJECTIONS.build_gain(0)
_bounded = prove_by_potential(
    "Chernoff's bound on the wait",
    GAME_WITHOUT_INJECTIONS,
    _no_gain,
    _potential,
    gain_range=prove_gain_range(_no_gain, 0, 0),
    last=indicator(_waiting),
    invariant_formula=(n >= 0) & (updates(H) >= i),
    increment=_deviation,
    within=_next,
    given=[massart(noise, eta), eta <= 1, M >= 1, atomless(D)],
    using=[
        prove("nature draws", GAME_WITHOUT_INJECTIONS.point == x, unfold=[shown, standard, nature.value]),
        *GAME_WITHOUT_INJECTIONS.instantiate_at_labels(_one_draw, round_transition),
        _chernoff_range.of(**_current_values),
        never_full,
        _deviation_bound,
        _deviation_mean_nonpositive,
    ],
)
_large = prove(
    "the printed M is at least 16 log T",
    implies(all_of(u > 0, u <= 1, v > 0, w >= 16 * v / u**2), w >= 16 * v),
).of(u=mu, v=log(T), w=M)
_small_enough = prove(
    "after 6M/r draws the bound is at most 1/T²",
    implies(
        all_of(T >= 1, M >= 1, 16 * log(T) <= M, missing <= M, n * r >= 6 * M),
        _chernoff(r, missing, n) <= 1 / T**2,
    ),
    [
        _numerics,
        prove_inverse_power_bound(1).of(u=-_build_exponent(missing, n)),
        scaled.of(c=log(2), x=missing, y=M),
        scaled.of(c=M, x=log(2), y=Fraction(7, 8)),
    ],
    unfold=[_chernoff],
)


def build_waiting_bound(multiple: int) -> Statement:
    return statement(
        [*MASSART, M == ceil(unrounded), n >= 0, n * region(H) >= multiple * M],
        waiting_chance(a_star, D, noise, M, Delta, H, n) <= 1 / T**2,
    )


waiting_time = claim(
    "thesis/theorem-3.6/waiting-time",
    build_waiting_bound(6),
    says="After any history, 6M/ρ₁ draws of nature bring the next update with probability at least 1 − 1/T².",
    source="Thesis, proof of Theorem 3.6",
    kind="step",
    headline=HEADLINE,
    note="The proof cites Hoeffding's inequality, which is too weak once ρ₁ is small. Chernoff's bound does "
    "it.",
    proof=by(
        _bounded.of(i=updates(H)),
        _small_enough.of(**_current_values),
        _large,
        log_positive,
        never_full,
        unfold=[waiting_chance],
    ),
    twin=build_waiting_bound(3),
    hints=build_hints(
        HALF,
        T=[2, 50],
        eta=list_fractions_over_ten(0, 2),
        Delta=list_fractions_over_ten(2),
        noise=list_constant_noises,
        H=lambda M: [(), ((HALF, 1),) * M],
        n=lambda M: [3 * M, 6 * M, 12 * M],
    ),
    effort=0.2,
    expect="proved",
)
