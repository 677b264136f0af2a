"""Proof that `padded-batches` forces a linear number of excess mistakes on Algorithm 7.

The adversary starts each batch with k ≤ ΔM probes, which are copies of `PROBE_POINT`, and pads it with the
point 0. No threshold is ever removed, so the learner mispredicts every probe.
"""

from fractions import Fraction

from demur.claims.thesis.algorithm_7_proof import (
    answer,
    build_disagreement_indicator,
    one_over_horizon,
    r,
    regions_are_disjoint,
    sides,
    u,
    v,
)
from demur.language import (
    INT,
    T,
    all_of,
    alpha,
    averaged,
    compute,
    define,
    define_recursive,
    extended,
    floor,
    forall,
    function,
    if_,
    implies,
    indicator,
    length,
    log,
    minimum,
    prove,
    says,
    variable,
    wrong,
    y,
)
from demur.properties.adversaries.batches import PADDING, PROBE_POINT
from demur.properties.guarantees.noisy_loss import excess, excess_mistakes
from demur.properties.guarantees.noisy_thirds import HALF, PRINTED, mu
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.syntax.terms import Term, some, to_term
from demur.symbolic.theories.analysis import log_order, scaled
from demur.symbolic.theories.noise.expectation_rules import (
    prove_by_linearity,
    prove_by_potential,
    prove_gain_range,
)
from demur.symbolic.theories.noise.game import (
    Game,
    blend,
    eta,
    massart,
    n,
    p,
    rates_are_probabilities,
    shown,
    standard,
)
from demur.symbolic.theories.noise.noisy_batches import (
    algorithm_7,
    batch,
    filled,
    heavier_side,
    initial_state,
    noisy_batches,
    restricted,
    rho_given,
    round_transition,
    survivors,
)
from demur.symbolic.theories.noise.noisy_thirds import H, M, after
from demur.symbolic.theories.noise.quantile_cells import mass
from demur.symbolic.theories.noise.update_failures import a_star, noise
from demur.symbolic.theories.noise.version_space import (
    NO_ROUNDS,
    B,
    D,
    Delta,
    V,
    a,
    all_thresholds,
    b,
    batch_start,
    batch_step,
    disputed,
    errors,
    pruned,
    rho,
    threshold,
    threshold_labels,
    x,
    z,
)

k = variable("k", INT)
_batch_index = define_recursive(
    "place", [M, H], on=H, base=0, step=lambda earlier: if_(earlier + 1 == M, 0, earlier + 1)
)
"""The number of rounds so far, modulo M."""


def _build_injected_point(history: Term) -> Term:
    return if_(_batch_index(M, history) < k, PROBE_POINT, PADDING)


padding = define(
    "padding",
    [M, k],
    function(H, some(_build_injected_point(H))),
    python=lambda M, k: create_named_adversary("padded-batches", batch=M, lures=k),
    text="{k} injections of 1/12 in each {M}, and the rest of 0",
    latex=r"\mathrm{{padding}}_{{{M}, {k}}}",
)
PADDED = Game(threshold(a_star), D, noise, standard(padding(M, k)))
SPREAD = [mass(D, 0) == 0, mass(D, 1) == 1, mass(D, PROBE_POINT) < HALF]
"""The premises that D is supported on (0, 1], with less than half its mass at or below `PROBE_POINT`."""
TARGET_BELOW_PROBE = [a_star >= 0, a_star < PROBE_POINT]

_has_all_thresholds = define("whole", [V], forall(a, V(a) == all_thresholds(a)))
_close = define(
    "close",
    [B, k],
    forall(a, b, implies(all_thresholds(a) & all_thresholds(b), errors(a, B) - errors(b, B) <= k)),
)
"""The predicate that the error counts of any two thresholds on B differ by at most k."""
_invariant = define(
    "stuck",
    [M, Delta, k, H],
    all_of(
        _has_all_thresholds(survivors(H)),
        _close(batch(H), minimum(_batch_index(M, H), k)),
        length(batch(H)) == _batch_index(M, H),
        _batch_index(M, H) >= 0,
        _batch_index(M, H) < M,
    ),
)
_few_probes = [M >= 1, k >= 0, k <= Delta * M]

_close_start = prove(
    "no errors in an empty batch",
    _close(NO_ROUNDS, 0) & (length(NO_ROUNDS) == 0),
    [batch_start.for_all("a"), batch_start],
    unfold=[_close],
)
_close_step = prove(
    "only a probe sets thresholds apart",
    implies(_close(B, k), _close(extended(B, x, y), k + indicator(x > 0))),
    [batch_step.for_all("a")],
    unfold=[_close],
)
_none_removed = prove(
    "an update removes nothing if all errors are within ΔM",
    implies(
        all_of(_has_all_thresholds(V), _close(B, k), k <= Delta * length(B)),
        _has_all_thresholds(pruned(V, B, Delta)),
    ),
    unfold=[_has_all_thresholds, _close, pruned],
)
_batch_index_step = prove(
    "the index in the batch after one more round",
    (_batch_index(M, after) == if_(_batch_index(M, H) + 1 == M, 0, _batch_index(M, H) + 1))
    & (_batch_index(M, NO_ROUNDS) == 0),
    unfold=[_batch_index],
)
_invariant_start = prove(
    "the version space starts whole",
    implies(all_of(*_few_probes), _invariant(M, Delta, k, NO_ROUNDS)),
    [initial_state.for_all("a"), initial_state, _close_start, _batch_index_step],
    unfold=[_invariant, _has_all_thresholds],
)
_probe_count = minimum(_batch_index(M, H), k)
_invariant_step = prove(
    "padding keeps the version space whole, whatever the labels",
    implies(
        all_of(*_few_probes, _invariant(M, Delta, k, H), x == _build_injected_point(H)),
        _invariant(M, Delta, k, after),
    ),
    [
        round_transition,
        _batch_index_step,
        _close_start,
        batch_step.of(B=batch(H)),
        _close_step.of(B=batch(H), k=_probe_count),
        _none_removed.of(V=survivors(H), B=filled, k=_probe_count + indicator(x > 0)),
        prove("a full batch", implies(u == v, Delta * u == Delta * v)).of(u=length(filled), v=M),
    ],
    unfold=[_invariant],
)


def _build_ray_indicator(end: Term | int) -> Term:
    return indicator(z <= end)


_on_the_line = [_has_all_thresholds(V), x >= 0, x <= 1]
_above = prove(
    "the points between two ends are disputed",
    implies(all_of(*_on_the_line, x < z, z <= 1), disputed(restricted(V, x, 1), z)),
    [
        prove(
            "two thresholds dispute what lies between them",
            implies(all_of(V(a), V(b), a < z, z <= b), disputed(V, z)),
            unfold=[disputed],
        ).of(V=restricted(V, x, 1), a=x, b=1)
    ],
    unfold=[_has_all_thresholds, restricted],
)
_predicts_one = prove(
    "with every threshold alive, the learner labels the lighter half 1",
    implies(
        all_of(*_on_the_line, *SPREAD[:2], 2 * mass(D, x) < 1, alpha > 0, alpha <= 1),
        answer == says(1),
    ),
    [
        regions_are_disjoint,
        prove(
            "the masses on either side of a point",
            implies(
                all_of(*_on_the_line),
                all_of(
                    rho_given(0) <= mass(D, x),
                    rho_given(1) >= mass(D, 1) - mass(D, x),
                    rho(D, V) >= mass(D, 1) - mass(D, 0),
                ),
            ),
            [
                averaged(name, z, D, relation, given=_on_the_line, using=using, unfold=unfold)
                for name, relation, using, unfold in (
                    (
                        "the region below",
                        lambda E: E(sides[0]) <= E(_build_ray_indicator(x)),
                        [],
                        [disputed, restricted],
                    ),
                    (
                        "the region above",
                        lambda E: E(sides[1]) >= E(_build_ray_indicator(1)) - E(_build_ray_indicator(x)),
                        [_above],
                        [],
                    ),
                    (
                        "the whole region",
                        lambda E: (
                            E(build_disagreement_indicator(V))
                            >= E(_build_ray_indicator(1)) - E(_build_ray_indicator(0))
                        ),
                        [_above.of(x=0)],
                        [disputed, restricted],
                    ),
                )
            ],
            unfold=[rho, mass],
        ),
    ],
    unfold=[heavier_side],
)

_point, _is_probe_round = PADDED.point, _batch_index(M, H) < k
_injects = prove(
    "the adversary's point", _point == _build_injected_point(H), unfold=[shown, standard, padding]
)
_excess = excess.where(L=algorithm_7, target=threshold(a_star), H=H, x=x)
_setting = [*SPREAD, *TARGET_BELOW_PROBE, *_few_probes, alpha > 0, alpha <= 1]
_each_round = prove(
    "the learner is right on the padding, and wrong on the probe",
    implies(
        all_of(*_setting, _invariant(M, Delta, k, H), x == _build_injected_point(H)),
        _excess == if_(_is_probe_round, if_(y == threshold(a_star)(x), 1, -1), 0),
    ),
    [_predicts_one.of(V=survivors(H)), threshold_labels.of(a=a_star)],
    unfold=[_invariant, noisy_batches, wrong],
)

# Probes come first in each batch, so t rounds contain at least r·t of them for any r ≤ k/M.
_potential = define("owed", [eta, r, k, n, u], mu * (minimum(u, k) - r * (u + n)))
"""An upper bound on minus the expected excess of the next n rounds, from index u of a batch."""
_steady = [eta < HALF, r >= 0, r <= 1, r * M <= k]
_final_potential = prove(
    "the number of probes is at least r times the index",
    implies(all_of(*_steady, u >= 0, u <= M), _potential(eta, r, k, 0, u) >= 0),
    [
        scaled.of(x=u, y=M, c=r),
        scaled.of(x=r, y=1, c=u),
        scaled.of(x=0, y=minimum(u, k) - r * (u + 0), c=mu),
    ],
    unfold=[_potential],
)
_potential_within_batch = prove(
    "the potential within a batch",
    _potential(eta, r, k, n - 1, _batch_index(M, H) + 1)
    == _potential(eta, r, k, n, _batch_index(M, H)) + if_(_is_probe_round, mu, 0),
    unfold=[_potential],
)
_potential_at_new_batch = prove(
    "a new batch",
    implies(k >= 0, _potential(eta, r, k, n, u) == _potential(eta, r, k, 0, u) + _potential(eta, r, k, n, 0)),
    unfold=[_potential],
)


def _build_potential(rounds: Term, history: Term) -> Term:
    return _potential(eta, r, k, rounds, _batch_index(M, history))


_next = _build_potential(n - 1, after)
_potential_step = prove(
    "the potential after one more round",
    implies(all_of(*_steady, k >= 0, M >= 1), _next <= _build_potential(n, H) + if_(_is_probe_round, mu, 0)),
    [
        _batch_index_step,
        _potential_within_batch,
        _potential_at_new_batch.of(n=n - 1, u=M),
        _final_potential.of(u=M),
    ],
)
_gain, _loss = PADDED.build_gain(_excess), PADDED.build_gain(-_excess)
_given = [*_setting, *_steady, massart(noise, eta)]
_round = PADDED.build_round_term(_loss, lambda longer: _build_potential(n - 1, longer))
_expected_excess_bound = prove_by_potential(
    "each probe costs 1 − 2η on average",
    PADDED,
    _loss,
    _build_potential(n, H),
    gain_range=prove_gain_range(_loss, -1, 1),
    invariant_formula=_invariant(M, Delta, k, H) & (n >= 0),
    given=_given,
    using=[
        _injects,
        PADDED.prove_rate_bound(),
        *PADDED.instantiate_at_labels(_invariant_step, _each_round, _potential_step),
        prove(
            "the potential at the end",
            implies(all_of(*_steady, _invariant(M, Delta, k, H)), _build_potential(to_term(0), H) >= 0),
            [_final_potential.of(u=_batch_index(M, H))],
            unfold=[_invariant],
        ),
        prove(
            "a mistake unless the label flips",
            implies(
                all_of(p >= 0, p <= eta, eta < HALF, u <= r + mu - 1, v <= r + mu + 1), blend(p, u, v) <= r
            ),
            unfold=[blend],
        ).of(p=noise(_point), u=_round.arguments[1], v=_round.arguments[2], r=_build_potential(n, H)),
    ],
)
mistakes = excess_mistakes(algorithm_7, *PADDED.values.values(), T)
_at_a_steady_rate = prove(
    "the excess is at least (1 − 2η) r T",
    implies(all_of(*_given, T >= 0), mistakes >= mu * r * T),
    [
        _expected_excess_bound.of(n=T, H=NO_ROUNDS),
        _invariant_start,
        _batch_index_step,
        prove(
            "the potential at the start",
            implies(k >= 0, _potential(eta, r, k, T, 0) == -(mu * r * T)),
            unfold=[_potential],
        ),
        rates_are_probabilities.of(noise=noise),
        prove_by_linearity(
            "the excess and its negative cancel",
            PADDED,
            [(-1, _gain), (-1, _loss), (0, PADDED.build_gain(0))],
            within=1,
        ).of(n=T, H=NO_ROUNDS),
    ],
    unfold=[excess_mistakes],
)

MAX_PROBES = k == floor(Delta * M)
_rate = 2 * mu / 5
_enough_probes = prove(
    "the printed M and Δ allow 2μM/5 probes",
    implies(all_of(T >= 2, eta >= 0, eta < HALF, *PRINTED, MAX_PROBES), all_of(*_few_probes, _rate * M <= k)),
    [
        compute("log 2 ≥ 5/8", log(2) >= Fraction(5, 8)),
        log_order.of(x=2, y=T),
        prove(
            "a batch is long",
            implies(
                all_of(eta >= 0, eta < HALF, 8 * u >= 5, v >= 16 * u / mu**2, Delta == mu / 2),
                all_of(v >= 1, Delta * v >= 1, _rate * v <= Delta * v - 1),
            ),
        ).of(u=log(T), v=M),
    ],
)
linear_mistakes = prove(
    "the excess is at least 2μ²T/5",
    implies(
        all_of(T >= 2, eta >= 0, eta < HALF, massart(noise, eta), *PRINTED, alpha == 1 / T, MAX_PROBES)
        & all_of(*SPREAD, *TARGET_BELOW_PROBE),
        mistakes >= 2 * mu**2 * T / 5,
    ),
    [
        _at_a_steady_rate.of(r=_rate),
        _enough_probes,
        one_over_horizon,
        prove("the rate of the excess", mu * _rate * u == 2 * mu**2 * u / 5).of(u=T),
    ],
)
