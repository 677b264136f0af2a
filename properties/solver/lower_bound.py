"""The minimum expected loss of any learner against a given random adversary.

An optimal learner may depend on the adversary's strategy but not on its random choices. Its prediction is a
function of its belief, the distribution of the adversary's hidden state conditional on the history, so
backward induction over beliefs gives its loss. Randomization cannot reduce that loss, since a mixture of
deterministic learners is no better than its best component.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from demur.internal.errors import InputError
from demur.internal.long_numbers import to_printable_number
from demur.internal.rationals import format_short_repr
from demur.learners.game import Round
from demur.learners.types import Label, Point, Prediction
from demur.properties.solver.finite_game import SolverLimitError

MAX_BELIEF_ENTRIES = 1_000_000

type _Belief = frozenset[tuple[Hashable, int]]
"""Hidden states with coprime integer weights, so that equal beliefs compare equal."""

type _Option = tuple[Fraction, list[tuple[Fraction, int]]]
"""For one prediction on one point: the immediate expected loss, and (probability, next belief) pairs."""


@dataclass(frozen=True)
class RandomAdversary:
    """A strategy with a hidden state, such as the target, the distribution and the set of injected rounds.

    `prior` maps each initial state to its probability. `play(state, t)` lists the possible rounds t = 1, 2,
    ... as (probability, round). `then(state, round, prediction)` returns the next state; if it is None, the
    state is constant.
    """

    prior: Mapping[Any, Fraction]
    play: Callable[[Any, int], Iterable[tuple[Fraction, Round]]]
    horizon: int
    then: Callable[[Any, Round, Prediction], Hashable] | None = None


def optimal_loss(adversary: RandomAdversary) -> Fraction:
    """Return the minimum over all learners of the expected total loss against `adversary`.

    The total loss counts mistakes, and abstentions on points that are not injected. Raise `InputError` if the
    probabilities of `adversary` are not a distribution, and `SolverLimitError` if the beliefs have more than
    `MAX_BELIEF_ENTRIES` entries.
    """
    _check_distribution(adversary.prior.values(), "the prior")
    beliefs = [_normalize_belief({state: Fraction(p) for state, p in adversary.prior.items() if p})]
    layers = []
    entry_count = 0
    for t in range(1, adversary.horizon + 1):
        rounds = _RoundCache(adversary, t)
        next_beliefs: dict[_Belief, int] = {}
        layer = []
        for belief in beliefs:
            entry_count += len(belief)
            _check_size(entry_count)
            layer.append(_list_options(belief, rounds, next_beliefs))
        layers.append(layer)
        beliefs = list(next_beliefs)
    values = [Fraction(0)] * len(beliefs)
    for layer in reversed(layers):
        values = [
            sum((_compute_minimum_loss(options, values) for options in points), Fraction(0))
            for points in layer
        ]
    return to_printable_number(values[0])


def _compute_minimum_loss(options: list[_Option], values: list[Fraction]) -> Fraction:
    return min(
        loss + sum(probability * values[belief] for probability, belief in successors)
        for loss, successors in options
    )


class _RoundCache(dict[Hashable, list[tuple[Fraction, Round]]]):
    """A cache from each hidden state to the possible rounds at time `t` and their probabilities."""

    def __init__(self, adversary: RandomAdversary, t: int) -> None:
        self.adversary, self.t = adversary, t

    def __missing__(self, state: Hashable) -> list[tuple[Fraction, Round]]:
        outcomes = list(self.adversary.play(state, self.t))
        _check_distribution(
            [p for p, _ in outcomes], f"round {self.t}, hidden state {format_short_repr(state)}"
        )
        return self.setdefault(state, [outcome for outcome in outcomes if outcome[0]])


def _list_options(
    belief: _Belief, rounds: _RoundCache, next_beliefs: dict[_Belief, int]
) -> list[list[_Option]]:
    """Return, for each point that is possible under `belief`, an `_Option` for each candidate prediction.

    Add the successor beliefs to `next_beliefs`, which maps them to their indices.
    """
    # Integer weights over a common denominator, because adding fractions would dominate the running time.
    scale = math.lcm(*{p.denominator for state, _ in belief for p, _ in rounds[state]})
    total = scale * sum(weight for _, weight in belief)
    outcomes_by_point: dict[Point, list[tuple[Hashable, Round, int]]] = defaultdict(list)
    for state, weight in belief:
        for p, played in rounds[state]:
            outcomes_by_point[played.x].append(
                (state, played, weight * p.numerator * (scale // p.denominator))
            )

    transition = rounds.adversary.then

    def list_next_beliefs(
        outcomes: list[tuple[Hashable, Round, int]], prediction: Prediction
    ) -> list[tuple[Fraction, int]]:
        by_label: dict[Label, dict[Hashable, int]] = defaultdict(lambda: defaultdict(int))
        for state, played, weight in outcomes:
            by_label[played.y][transition(state, played, prediction) if transition else state] += weight
        return [
            (
                Fraction(sum(weights.values()), total),
                next_beliefs.setdefault(_normalize_belief(weights), len(next_beliefs)),
            )
            for weights in by_label.values()
        ]

    points = []
    for outcomes in outcomes_by_point.values():
        losses: dict[Prediction, int] = {
            0: sum(weight for _, played, weight in outcomes if played.y != 0),
            1: sum(weight for _, played, weight in outcomes if played.y != 1),
            None: sum(weight for _, played, weight in outcomes if not played.injected),
        }
        # Without `transition`, the prediction affects only the loss of this round.
        predictions = list(losses) if transition else [min(losses, key=losses.__getitem__)]
        points.append(
            [
                (Fraction(losses[prediction], total), list_next_beliefs(outcomes, prediction))
                for prediction in predictions
            ]
        )
    return points


def _normalize_belief(weights: Mapping[Hashable, Fraction] | Mapping[Hashable, int]) -> _Belief:
    scale = math.lcm(*(weight.denominator for weight in weights.values()))
    common = math.gcd(*(weight.numerator for weight in weights.values()))
    return frozenset((state, int(weight * scale) // common) for state, weight in weights.items())


def _check_distribution(probabilities: Iterable[Fraction], location: str) -> None:
    values = list(probabilities)
    if not all(isinstance(p, int | Fraction) and p >= 0 for p in values) or sum(values) != 1:
        raise InputError(
            f"{location}: the probabilities must be non-negative Fractions or integers that sum to 1."
        )


def _check_size(entry_count: int) -> None:
    if entry_count > MAX_BELIEF_ENTRIES:
        raise SolverLimitError(
            f"the learner's beliefs have more than {MAX_BELIEF_ENTRIES:,} entries in total. "
            "Use fewer hidden states or a shorter horizon."
        )


def tree_adversary(arity: int) -> RandomAdversary:
    """Return the adversary of the paper's Theorem 1 with B = `arity`, over B² rounds.

    The adversary draws a leaf θ of the B-ary tree of depth B and a block index r. Block i has B uniform draws
    from the children of θ's prefix of length i − 1, which are injected unless i = r. Raise `InputError`
    unless 1 ≤ `arity` ≤ 4.
    """
    if not 1 <= arity <= 4:
        raise InputError(f"B = {arity}: the game has B^(B+1) hidden states. Use B from 1 to 4.")
    probability = Fraction(1, arity)

    def list_rounds(state: tuple[tuple[int, ...], int], t: int) -> list[tuple[Fraction, Round]]:
        (theta, r), i = state, (t - 1) // arity
        return [
            (probability, Round((*theta[:i], child), int(child == theta[i]), i != r))
            for child in range(arity)
        ]

    states = itertools.product(itertools.product(range(arity), repeat=arity), range(arity))
    return RandomAdversary(dict.fromkeys(states, probability ** (arity + 1)), list_rounds, arity * arity)
