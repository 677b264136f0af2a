"""Proof of the abstention and excess-mistake bounds of `fresh-cell-majority`, which repairs Algorithm 7."""

from fractions import Fraction

from demur.claims.thesis.algorithm_7_repair_departures import GAME, cell_count_positive, few_departures, u, v
from demur.claims.thesis.noisy_setting import list_constant_noises, list_fractions_over_ten
from demur.language import (
    ABSTAIN,
    T,
    all_of,
    averaged,
    implies,
    indicator,
    length,
    prove,
    statement,
)
from demur.learners.distributions import Uniform, Weighted
from demur.properties.guarantees.fresh_cell_majority import (
    ABSTENTION_BOUND,
    EXCESS_BOUND,
    MAX_DEPARTURES,
    SETTING,
)
from demur.properties.guarantees.noisy_loss import expected_departures, noisy_abstentions
from demur.properties.guarantees.noisy_loss_lemmas import (
    abstention_chance,
    abstentions_by_chance,
    excess_below_departures,
)
from demur.properties.guarantees.noisy_thirds import HALF
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.theories.noise.fresh_cell_majority import (
    TUNING,
    any_grid,
    cell_majority,
    fresh_cell_majority,
)
from demur.symbolic.theories.noise.game import (
    rates_are_probabilities,
)
from demur.symbolic.theories.noise.noisy_thirds import H
from demur.symbolic.theories.noise.quantile_cells import (
    N,
    cell,
    few_revisits,
    is_visited_cell,
)
from demur.symbolic.theories.noise.update_failures import ON_THE_LINE, noise
from demur.symbolic.theories.noise.version_space import D, atomless, x

_abstention_probability_bound = prove(
    "after t rounds, the abstention probability is at most t/N",
    implies(atomless(D) & (N >= 1), abstention_chance(any_grid, D, H) <= length(H) * (1 / N)),
    [
        few_revisits,
        averaged(
            "the learner abstains only on visited cells",
            x,
            D,
            lambda E: E(indicator(any_grid(H, x) == ABSTAIN)) <= E(indicator(is_visited_cell(H, cell(x)))),
            unfold=[cell_majority],
        ),
    ],
    unfold=[abstention_chance],
)
few_abstentions = prove(
    "the expected abstentions are at most (T − 1)/(2T)",
    implies(all_of(*SETTING, atomless(D)), noisy_abstentions(*GAME) <= (T - 1) / (2 * T)),
    [
        cell_count_positive,
        rates_are_probabilities.of(noise=noise),
        _abstention_probability_bound.of(**TUNING).for_all("H"),
        abstentions_by_chance.of(L=GAME[0], **ON_THE_LINE.values, base=0, growth=1 / (T * T)),
        prove(
            "the sum of t/T²",
            implies((u >= 1) & (v == u * u), u * (0 + 1 / v * (u - 1) / 2) == (u - 1) / (2 * u)),
        ).of(u=T, v=T * T),
    ],
    unfold=[fresh_cell_majority],
)
_under_half = prove("(T − 1)/(2T) < 1/2", implies(u >= 1, (u - 1) / (2 * u) < HALF)).of(u=T)

BOTH_BOUNDS = statement(
    ABSTENTION_BOUND.theorem.premises,
    ABSTENTION_BOUND.theorem.conclusion & (expected_departures(*GAME) <= MAX_DEPARTURES),
)
both_bounds = prove(
    "the bounds on abstentions and departures",
    BOTH_BOUNDS.formula,
    [few_abstentions, _under_half, few_departures],
)
few_excess_mistakes = prove(
    "the bound on excess mistakes",
    EXCESS_BOUND.theorem.formula,
    [
        few_departures,
        excess_below_departures.of(L=GAME[0], **ON_THE_LINE.values),
        rates_are_probabilities.of(noise=noise),
    ],
)

_THIRD = Fraction(1, 3)
SHORT_GAMES = {
    "T": [1, 2],
    "eta": list_fractions_over_ten(0, 3),
    "a_star": [_THIRD],
    "D": [Uniform(), Weighted((_THIRD,), (Fraction(1),))],
    "noise": list_constant_noises,
    "peeker": [create_named_adversary("nature"), create_named_adversary("opening", point=HALF, count=1)],
}
"""Hints for games that are short enough to enumerate every history."""
