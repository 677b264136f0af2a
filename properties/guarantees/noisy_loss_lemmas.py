"""Lemmas that bound any learner's expected losses under label noise, against a peeking adversary."""

from demur.properties.guarantees.noisy_loss import (
    abstention,
    departure,
    excess,
    excess_mistakes,
    expected_departures,
    noisy_abstentions,
)
from demur.symbolic.kernel import definition, prove
from demur.symbolic.syntax.operators import length, mean
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import REAL
from demur.symbolic.syntax.terms import all_of, empty, forall, implies, indicator, variables
from demur.symbolic.theories.expectation import averaged, chance, mean_between
from demur.symbolic.theories.game import D
from demur.symbolic.theories.learning import ABSTAIN, SAMPLE, H, L, T, extended, wrong, x, y
from demur.symbolic.theories.noise.expectation_rules import (
    prove_by_linearity,
    prove_by_potential,
    prove_gain_range,
)
from demur.symbolic.theories.noise.game import ANY, massart, n, noise, shown

base, growth, rounds, t = variables("base growth rounds t", REAL)

_game = [L, *ANY.values.values(), T]
_whole_game = {"n": T, "H": empty(SAMPLE)}

excess_below_departures = prove(
    "an excess mistake is a departure from the target",
    implies(massart(noise, 1), excess_mistakes(*_game) <= expected_departures(*_game)),
    [
        prove_by_linearity(
            "excess mistakes are at most the departures",
            ANY,
            [(1, ANY.build_gain(excess)), (-1, ANY.build_gain(departure)), (0, ANY.build_gain(0))],
            within=1,
            unfold=[wrong],
        ).of(**_whole_game)
    ],
    unfold=[excess_mistakes, expected_departures],
)

abstention_chance = define(
    "abstention_chance", [L, D, H], chance(x, D, L(H, x) == ABSTAIN), text="P[{L} abstains after {H}]"
)
_chance, _abstains = abstention_chance(L, D, H), indicator(L(H, x) == ABSTAIN)
_chance_range = prove(
    "the abstention probability is in [0, 1]",
    (_chance >= 0) & (_chance <= 1),
    [mean_between("the abstention probability", x, D, _abstains, 0, 1)],
    unfold=[abstention_chance],
)
_centered_mean = prove(
    "the centred abstention indicator has mean 0",
    mean(x, D, _abstains - _chance) <= 0,
    [
        averaged(
            "the centred abstention indicator",
            x,
            D,
            lambda E: E(_abstains - _chance) <= E(_abstains) - _chance,
            using=[_chance_range],
        ),
        definition(_chance),
    ],
)

_remaining_sum = define(
    "remaining_sum", [base, growth, rounds, t], rounds * (base + growth * (t + (rounds - 1) / 2))
)
"""The sum of base + growth·i over `rounds` consecutive values of i, starting at i = t."""
_remaining_sum_step = prove(
    "an arithmetic series",
    all_of(
        _remaining_sum(base, growth, rounds, t)
        == base + t * growth + _remaining_sum(base, growth, rounds - 1, t + 1),
        _remaining_sum(base, growth, 0, t) == 0,
    ),
    unfold=[_remaining_sum],
)
_extended_length = prove(
    "the length of an extended history", length(extended(H, x, y)) == length(H) + 1, unfold=[length]
)
_chance_bound = forall(H, _chance <= base + length(H) * growth)
_score = ANY.build_gain(abstention)
abstentions_by_chance = prove(
    "the sum of the abstention probabilities",
    implies(
        all_of(massart(noise, 1), _chance_bound, T >= 0),
        noisy_abstentions(*_game) <= T * (base + growth * (T - 1) / 2),
    ),
    [
        prove_by_potential(
            "the remaining expected abstentions",
            ANY,
            _score,
            _remaining_sum(base, growth, n, length(H)),
            gain_range=prove_gain_range(_score, 0, 1),
            invariant_formula=n >= 0,
            increment=_abstains - _chance,
            within=1,
            given=[massart(noise, 1), _chance_bound],
            using=[
                _chance_range,
                _centered_mean,
                _remaining_sum_step.of(rounds=n, t=length(H)),
                *ANY.instantiate_at_labels(_extended_length),
                prove("a drawn point equals the draw", implies(ANY.drawn, ANY.point == x), unfold=[shown]),
            ],
        ).of(**_whole_game)
    ],
    unfold=[noisy_abstentions, _remaining_sum, length],
)
"""The bound on the expected abstentions if their probability after t rounds is at most base + growth·t."""
