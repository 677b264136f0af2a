"""Proofs that Algorithm 7 abstains at most αT times in expectation, which is at most once for α = 1/T.

Also proves that 1 + 4 log(2(T² + 1))/μ², the bound of the repaired learner, is within the bound of Theorem
3.6.
"""

from fractions import Fraction

from demur.claims.thesis.algorithm_7_repair_departures import scale_defined
from demur.claims.thesis.noisy_setting import log_positive
from demur.language import (
    ABSTAIN,
    REAL,
    T,
    all_of,
    alpha,
    averaged,
    implies,
    indicator,
    log,
    prove,
    variables,
)
from demur.properties.guarantees.fresh_cell_majority import MAX_DEPARTURES
from demur.properties.guarantees.noisy_loss import noisy_abstentions
from demur.properties.guarantees.noisy_loss_lemmas import abstention_chance, abstentions_by_chance
from demur.properties.guarantees.noisy_thirds import HALF, build_printed_bound, mu, unrounded
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.analysis import log_order, log_product, log_sign, quotient_positive
from demur.symbolic.theories.expectation import mean_between
from demur.symbolic.theories.noise.game import (
    eta,
    massart,
    rates_are_probabilities,
)
from demur.symbolic.theories.noise.noisy_batches import (
    algorithm_7,
    heavier_side,
    noisy_batches,
    restricted,
    rho_given,
    survivors,
)
from demur.symbolic.theories.noise.noisy_thirds import H
from demur.symbolic.theories.noise.update_failures import ON_THE_LINE, noise
from demur.symbolic.theories.noise.version_space import (
    D,
    V,
    disputed,
    rho,
    survivor_is_followed,
    x,
    z,
)

u, v, r = variables("u v r", REAL)
answer = heavier_side(D, alpha, V, x)


def build_disagreement_indicator(thresholds: Term) -> Term:
    return indicator(disputed(thresholds, z))


sides = [build_disagreement_indicator(restricted(V, x, label)) for label in (0, 1)]

# Abstentions.
regions_are_disjoint = prove(
    "the regions that the two labels leave are disjoint",
    rho_given(0) + rho_given(1) <= rho(D, V),
    [
        averaged(
            "the two regions lie on either side of the point",
            z,
            D,
            lambda E: E(sides[0]) + E(sides[1]) <= E(build_disagreement_indicator(V)),
            unfold=[disputed, restricted],
        )
    ],
    unfold=[rho],
)
_only_when_small = prove(
    "line 5 never fires, so the learner abstains only on a region lighter than α",
    implies((alpha > 0) & (answer == ABSTAIN), (rho(D, V) < alpha) & disputed(V, x)),
    [regions_are_disjoint, survivor_is_followed],
    unfold=[heavier_side],
).of(V=survivors(H))
_abstains, _region = indicator(algorithm_7(H, x) == ABSTAIN), rho(D, survivors(H))
_abstention_probability_bound = prove(
    "the abstention probability is at most α",
    implies(alpha > 0, abstention_chance(algorithm_7, D, H) <= alpha),
    [
        mean_between(
            "no abstention while the region is heavy",
            x,
            D,
            _abstains,
            0,
            0,
            given=[alpha > 0, _region >= alpha],
            using=[_only_when_small],
            unfold=[noisy_batches],
        ),
        averaged(
            "no abstention outside the region",
            x,
            D,
            lambda E: E(_abstains) <= E(indicator(disputed(survivors(H), x))),
            given=[alpha > 0],
            using=[_only_when_small],
            unfold=[noisy_batches],
        ),
    ],
    unfold=[abstention_chance, rho],
)
abstentions = noisy_abstentions(algorithm_7, *ON_THE_LINE.values.values(), T)
few_abstentions = prove(
    "the expected abstentions are at most αT",
    implies(all_of(T >= 1, alpha > 0, eta < HALF, massart(noise, eta)), abstentions <= T * alpha),
    [
        rates_are_probabilities.of(noise=noise),
        _abstention_probability_bound.for_all("H"),
        abstentions_by_chance.of(L=algorithm_7, **ON_THE_LINE.values, base=alpha, growth=0),
    ],
)
one_over_horizon = prove(
    "α = 1/T",
    implies((u >= 1) & (alpha == 1 / u), all_of(alpha > 0, alpha <= 1, u * alpha == 1)),
).of(u=T)


# The bound of `fresh-cell-majority` is within that of Theorem 3.6.
_THREE_HALVES = Fraction(3, 2)
_argument = T / (12 * unrounded) + _THREE_HALVES
_long_game = all_of(T >= 2, eta < HALF)
DEFINED = [
    log_positive,
    scale_defined,
    quotient_positive.of(x=16 * log(T), y=mu**2),
    quotient_positive.of(x=T, y=12 * unrounded),
    log_sign.of(x=_THREE_HALVES),
]
_fourth_power = prove(
    "log(2(T² + 1)) ≤ 4 log T",
    implies(u >= 2, log(2 * (u * u + 1)) <= 4 * log(u)),
    [
        prove("2(T² + 1) ≤ T⁴", implies(v >= 4, 2 * (v + 1) <= v * v)).of(v=u * u),
        prove("T² ≥ 4", implies(u >= 2, u * u >= 4)),
        log_order.of(x=2 * (u * u + 1), y=(u * u) * (u * u)),
        log_product.of(x=u * u, y=u * u),
        log_product.of(x=u, y=u),
    ],
).of(u=T)
within_the_printed_bound = prove(
    "1 + 4 log(2(T² + 1))/μ² is within the bound of Theorem 3.6",
    implies(_long_game, MAX_DEPARTURES <= 1 + build_printed_bound(unrounded)),
    [
        *DEFINED,
        _fourth_power,
        log_order.of(x=_THREE_HALVES, y=_argument),
        prove("a quarter", implies((r > 0) & (u <= 4 * v), 4 * u / r <= 16 * v / r)).of(
            r=mu**2, u=log(2 * (T * T + 1)), v=log(T)
        ),
        prove("at least one batch", implies(all_of(r > 0, v > 0, u >= v), 6 * r * (u / v) >= r)).of(
            r=unrounded, u=log(_argument), v=log(_THREE_HALVES)
        ),
    ],
)
