"""Backward induction on a state graph, on integer numerators or on floats with a proved error bound."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.properties.solver.enclosure import Value
from demur.properties.solver.finite_game import FiniteGame
from demur.properties.solver.limits import check_policy_size, check_work
from demur.properties.solver.state_graph import StateGraph

type Array = NDArray[Any]
type MoveChooser = Callable[[Array, Array, Array, int], tuple[Array, Array]]

NATURE = -1
_CHUNK_SIZE = 1 << 17  # Transitions per chunk, which bounds the memory for intermediate numerators.


@dataclass(frozen=True)
class PolicyChange:
    """The states whose optimal move in `round` differs from the move recorded for a later round."""

    round: int
    states: Array
    moves: Array


def choose_moves_before_draw(
    injected: Array, drawn: Array, weights: Array, total: int
) -> tuple[Array, Array]:
    """Return each state's value and move for an adversary that moves before the draw.

    The value is the maximum of `injected` and of the mean of `drawn` under `weights`, scaled by `total`. A
    move is [point or NATURE]. A tie gives NATURE.
    """
    point, best = _find_best_injection(injected)
    best, mean = best * total, drawn @ weights
    inject = best > mean
    return np.where(inject, best, mean), np.where(inject, point, NATURE).astype(np.int16)[:, None]


def choose_moves_after_draw(injected: Array, drawn: Array, weights: Array, total: int) -> tuple[Array, Array]:
    """Return each state's value and move for an adversary that moves after the draw.

    The value is the mean under `weights` of the maximum of `injected` and the entry of `drawn`. A move is
    [point or NATURE, bit mask of the replaced draws].
    """
    point, best = _find_best_injection(injected)
    replaced = best[:, None] > drawn
    point = np.where(replaced.any(axis=1), point, NATURE)
    moves = np.column_stack([point, np.packbits(replaced, axis=1)]).astype(np.int16)
    return np.where(replaced, best[:, None], drawn) @ weights, moves


def average_over_draws(injected: Array, drawn: Array, weights: Array, total: int) -> tuple[Array, Array]:
    """Return each state's mean of `drawn` under `weights`, and an empty array of moves.

    This `MoveChooser` is for graphs that already encode the adversary, so it ignores `injected` and `total`.
    """
    return drawn @ weights, np.zeros((len(drawn), 0), np.int16)


def _find_best_injection(injected: Array) -> tuple[Array, Array]:
    point = injected.argmax(axis=1)
    return point, injected[np.arange(len(point)), point]


def run_backward_induction(
    graph: StateGraph,
    game: FiniteGame,
    choose: MoveChooser,
    *,
    fast: bool,
    on_progress: Callable[[int], object],
) -> tuple[Value, list[PolicyChange]]:
    """Return the value of state 0 of `graph` in round 1, and the optimal moves, from the last round back.

    Unless `fast`, a value with r remaining rounds is stored as its numerator over total^r, so that no
    fraction is reduced. `on_progress` receives the number of rounds solved in each step.
    """
    size, support = len(graph.successors), game.support
    spans = graph.compute_row_ranges(game.horizon)
    check_work(game, spans, fast=fast)
    integer_weights = [game.integer_weights[x] for x in support]
    total = 1 if fast else sum(integer_weights)
    weights = (
        np.array([float(game.weights[x]) for x in support]) if fast else np.array(integer_weights, object)
    )

    # next_values[s] is the value of s in the next round, and next_values[size + s] is that plus one loss.
    next_values = np.zeros(2 * size, float if fast else object)
    next_values[size:] = loss = 1
    injected, drawn = (
        graph.successors + np.int32(size) * np.array(game.get_loss_mask(injected=flag), bool)[graph.losses]
        for flag in (True, False)
    )
    drawn = np.ascontiguousarray(drawn[:, support])
    if choose is average_over_draws:
        injected = injected[:, :0]

    recorded: Array | None = None
    changes: list[PolicyChange] = []
    change_count = 0
    t = game.horizon
    while t:
        low, high = spans[min(t, len(spans)) - 1]
        parts = [
            choose(next_values.take(injected[rows]), next_values.take(drawn[rows]), weights, total)
            for rows in _iter_chunks(low, high, len(game.examples))
        ]
        values, moves = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        if recorded is None:
            recorded = np.full((size, moves.shape[1]), NATURE - 1, np.int16)
        changed = np.flatnonzero((moves != recorded[low:high]).any(axis=1))
        if len(changed):
            changes.append(PolicyChange(t, (changed + low).astype(np.int32), moves[changed]))
            recorded[low:high] = moves
            change_count += len(changed)
            check_policy_size(change_count)
        # A floating-point fixed point also holds in every earlier round that has the same row range.
        has_converged = fast and t > len(spans) and np.array_equal(values, next_values[low:high])
        loss *= total
        next_values[low:high], next_values[size + low : size + high] = values, values + loss
        rounds = t - len(spans) + 1 if has_converged else 1
        on_progress(rounds)
        t -= rounds
    if fast:
        return _compute_enclosure(float(next_values[0]), len(support), game.horizon), changes
    value = Fraction(next_values[0], loss)
    return Value(value, value), changes


def _iter_chunks(low: int, high: int, width: int) -> Iterator[slice]:
    step = max(1, _CHUNK_SIZE // width)
    return (slice(start, min(start + step, high)) for start in range(low, high, step))


def _compute_enclosure(computed: float, support_size: int, horizon: int) -> Value:
    """Return an interval around `computed` that contains the exact value, and that of the chosen moves.

    A round is monotone and homogeneous in non-negative numbers, and each term in it is rounded at most
    `support_size` + 2 times, in any order of summation: the loss, the weight, the product, the additions.
    Taking a maximum is exact. So n roundings change the value by a factor between 1 − n·2⁻⁵³ and its inverse.
    An underflow instead changes a term by at most 2⁻¹⁰²² times a value, which is below `horizon` + 1.
    """
    roundings = (support_size + 2) * horizon
    factor = 1 - Fraction(roundings, 2**53)
    underflow = Fraction(4 * roundings * (horizon + 1), 2**1022)
    low, high = (Fraction(computed) - underflow) * factor, (Fraction(computed) + underflow) / factor
    grid = 10**15
    return Value(Fraction(max(0, math.floor(low * grid)), grid), Fraction(math.ceil(high * grid), grid))
