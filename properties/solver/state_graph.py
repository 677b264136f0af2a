"""The state graph of a learner under one target: the loss and the successor for each state and point."""

import contextlib
import gc
from array import array
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.learners.external.adapter import BlackBox
from demur.learners.protocol import Loss, compute_loss, play_round
from demur.properties.solver.finite_game import FiniteGame, is_order_free_learner
from demur.properties.solver.limits import StateBudget

_MERGE_ROUNDS = 64


@dataclass(frozen=True)
class StateGraph:
    """A transition table.

    Rows are states in breadth-first order from state 0; columns are the game's points.
    """

    successors: NDArray[np.int32]
    losses: NDArray[np.int8]  # The `Loss` of the prediction, if nature draws the point

    @classmethod
    def from_arrays(cls, successors: array[int], losses: array[int], width: int) -> StateGraph:
        return cls(
            np.frombuffer(successors, np.int32).reshape(-1, width),
            np.frombuffer(losses, np.int8).reshape(-1, width),
        )

    def compute_row_ranges(self, horizon: int) -> list[tuple[int, int]]:
        """Return, for rounds 1 to `horizon`, a range of rows that contains all states reachable then.

        The list ends at a fixed point: its last range applies to all later rounds.
        """
        minima = np.minimum.accumulate(self.successors.min(axis=1)[::-1])[::-1]
        maxima = np.maximum.accumulate(self.successors.max(axis=1))
        spans = [(0, 1)]
        while len(spans) < horizon:
            low, high = spans[-1]
            next_span = int(minima[low]), int(maxima[high - 1]) + 1
            if next_span == spans[-1]:
                break
            spans.append(next_span)
        return spans


def build_state_graph(
    game: FiniteGame, budget: StateBudget, on_progress: Callable[[int], object]
) -> StateGraph:
    """Return the graph of the learner states that are reachable within the horizon of `game`.

    Call `on_progress` for each expanded state. Raise `SolverLimitError` if `budget` is exceeded.
    """
    initial_learner = game.create_learner()
    search = _BreadthFirstSearch(game, initial_learner)
    expand = search.expand_order_free_state if is_order_free_learner(initial_learner) else search.expand_state
    with contextlib.ExitStack() as stack:
        if not isinstance(initial_learner, BlackBox) and gc.isenabled():
            gc.disable()  # Built-in learners create no reference cycles, and gc would rescan every state.
            stack.callback(gc.enable)
        state = 0
        while search.queue:
            expand(state, *search.queue.popleft())
            state += 1
            budget.check_state_count(len(search.index))
            on_progress(1)
    return StateGraph.from_arrays(search.successors, search.losses, len(game.examples))


class _BreadthFirstSearch:
    """A search over learner states. An entry of `queue` is (learner, round, parent state, last point)."""

    def __init__(self, game: FiniteGame, initial_learner: Any) -> None:
        self.examples, self.horizon = game.examples, game.horizon
        self.get_state_key = game.get_state_key_function(initial_learner)
        self.index = {self.get_state_key(initial_learner): 0}
        self.queue: deque[tuple[Any, int, int, int]] = deque([(initial_learner, 1, 0, 0)])
        self.successors, self.losses = array("i"), array("b")
        self.loss_codes = [
            (x, {prediction: compute_loss(prediction, y) for prediction in (0, 1, None)})
            for x, y in game.examples
        ]

    def _intern_state(self, learner: Any, t: int, parent: int, point: int) -> int:
        count = len(self.index)
        state = self.index.setdefault(self.get_state_key(learner), count)
        if state == count:
            self.queue.append((learner, t, parent, point))
        return state

    def expand_state(self, state: int, learner: Any, t: int, parent: int, last_point: int) -> None:
        clone = None
        for point, (x, y) in enumerate(self.examples):
            if clone is None:
                clone = learner.copy()
            if t == self.horizon:  # Successors of the last round are never read.
                self.losses.append(compute_loss(clone.predict(x), y))
                successor, clone = state, None
            else:
                self.losses.append(compute_loss(play_round(clone, x, y), y))
                successor = self._intern_state(clone, t + 1, state, point)
                if successor != state:  # A clone that is still in `state` is reused for the next point.
                    clone = None
            self.successors.append(successor)

    def expand_order_free_state(self, state: int, learner: Any, t: int, parent: int, last_point: int) -> None:
        """Append the row of `state` for an order-free `learner`.

        Updates commute: (`parent` + `last_point`) + x equals (`parent` + x) + `last_point`, which is usually
        already in the table.
        """
        successors, width = self.successors, len(self.examples)
        siblings = successors[parent * width : (parent + 1) * width] if state else [1] * width
        row: list[Any] = [
            successors[s * width + last_point] if s < state else state if s == state else None
            for s in siblings
        ]
        predict, no_loss = learner.predict, Loss.NONE
        entries = zip(row, self.loss_codes, strict=True)
        self.losses.fromlist(
            [no_loss if successor == state else codes[predict(x)] for successor, (x, codes) in entries]
        )
        if t == self.horizon:
            row = [state] * width
        for point in [point for point, successor in enumerate(row) if successor is None]:
            clone = learner.copy()
            clone.update(*self.examples[point])
            row[point] = self._intern_state(clone, t + 1, state, point)
        successors.fromlist(row)


def minimize_graph(graph: StateGraph) -> StateGraph:
    """Return `graph` with the states merged that have equal losses on every sequence (Moore's algorithm).

    The partition is computed from hashes, and the quotient is then verified entry by entry. Return `graph`
    unchanged if the partition is not stable after `_MERGE_ROUNDS` refinements, or would remove less than 10%
    of the states.
    """
    size, width = graph.successors.shape
    salt = np.random.default_rng(0).integers(0, 2**64, (2, width), np.uint64)
    loss_hashes = sum(graph.losses[:, x].astype(np.uint64) * salt[0, x] for x in range(width))
    block: NDArray[Any] = np.zeros(size, np.int32)
    block_count = 0
    for _ in range(_MERGE_ROUNDS):
        block_ids = block.astype(np.uint64)
        hashes = loss_hashes + sum(block_ids.take(graph.successors[:, x]) * salt[1, x] for x in range(width))
        _, first, block = np.unique(hashes, return_index=True, return_inverse=True)
        if len(first) > 0.9 * size:
            break
        if len(first) == block_count:
            # Number the blocks by their first states, which preserves the breadth-first order.
            block = np.argsort(np.argsort(first)).astype(np.int32)[block]
            first.sort()
            successors = block[graph.successors]
            quotient = StateGraph(successors[first], graph.losses[first])
            is_equivalent = np.array_equal(quotient.successors[block], successors) and np.array_equal(
                quotient.losses[block], graph.losses
            )
            return quotient if is_equivalent else graph
        block_count = len(first)
    return graph
