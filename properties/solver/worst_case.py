"""The worst-case expected loss of a deterministic learner, and an adversary that attains it."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from demur.counterexamples.scenario import Scenario, Source, load_scenario
from demur.internal.long_numbers import format_record
from demur.learners.external.adapter import BlackBox
from demur.learners.protocol import AdversaryModel, Loss
from demur.learners.types import Point, Target
from demur.properties.adversaries.policy import Move, Policy, State, attach_policy
from demur.properties.solver.backward_induction import (
    NATURE,
    PolicyChange,
    choose_moves_after_draw,
    choose_moves_before_draw,
    run_backward_induction,
)
from demur.properties.solver.conformance import (
    check_conformance,
    check_learner,
    generate_policy_sequences,
    generate_random_sequences,
    walk_graph,
)
from demur.properties.solver.enclosure import Value
from demur.properties.solver.finite_game import FiniteGame, get_injectable_points, iter_finite_games
from demur.properties.solver.limits import MAX_STATES, StateBudget, check_digits
from demur.properties.solver.state_graph import StateGraph, build_state_graph, minimize_graph


@dataclass(frozen=True)
class Solution(Value):
    """An interval [`low`, `high`] that contains both the worst-case value and the value of `policy`."""

    objective: str
    target: Target  # The scenario's target, or else the one with the maximum loss.
    targets: int  # The number of targets solved.
    states: int  # The learner's state count under `target`.
    merged_states: int  # The state count after minimization.
    _input_scenario: Scenario = field(repr=False, compare=False)
    _move_table: _MoveTable = field(repr=False, compare=False)

    __repr__ = format_record

    @property
    def points(self) -> tuple[Point, ...]:
        """The points that the adversary may inject."""
        return tuple(x for x, _ in self._move_table.game.examples)

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.points, self._move_table.list_reachable_states())

    @cached_property
    def scenario(self) -> Scenario:
        """The input scenario with `target` and the optimal strategy set, which can be saved or run."""
        return attach_policy(self._input_scenario, self.target, self.policy)


def solve(
    source: Source = None,
    objective: str = "total",
    *,
    fast: bool = False,
    max_states: int = MAX_STATES,
    on_progress: Callable[[int], object] = lambda steps: None,
    **keys: Any,
) -> Solution:
    """Return the maximum expectation of `objective` over all adversaries in the scenario `source`.

    `source` is a path, data or a scenario, and `keys` override its keys. The adversary model is the
    scenario's, `standard` or `peeking`, and the target is fixed before the first round. With `fast`, the
    result is a rigorous enclosure. `on_progress` is called with the number of newly explored states or solved
    rounds.
    """
    scenario = load_scenario(source, **keys)
    peeking = scenario.adversary == AdversaryModel.PEEKING
    best = None
    high, targets = Fraction(0), 0
    for game in iter_finite_games(scenario, objective, get_injectable_points(scenario)):
        value, move_table, states = _solve_game(game, peeking, fast, max_states, on_progress)
        high, targets = max(high, value.high), targets + 1
        if best is None or value.low > best[0].low:
            best = value, move_table, states
    assert best is not None
    value, move_table, states = best
    size = len(move_table.graph.successors)
    return Solution(
        value.low, high, objective, move_table.game.target, targets, states, size, scenario, move_table
    )


def build_checked_graph(
    game: FiniteGame, max_states: int, on_progress: Callable[[int], object]
) -> StateGraph:
    check_learner(game)
    graph = build_state_graph(game, StateBudget(game, max_states), on_progress)
    check_conformance(
        game, (walk_graph(graph, points) for points in generate_random_sequences(game)), graph.successors.size
    )
    return graph


def minimize_for_objective(graph: StateGraph, game: FiniteGame) -> StateGraph:
    """Return `graph` minimized, after mapping the losses that `game.objective` excludes to `Loss.NONE`."""
    counted = np.where(game.get_loss_mask(injected=False), list(Loss), Loss.NONE).astype(np.int8)
    return minimize_graph(StateGraph(graph.successors, counted[graph.losses]))


def _solve_game(
    game: FiniteGame, peeking: bool, fast: bool, max_states: int, on_progress: Callable[[int], object]
) -> tuple[Value, _MoveTable, int]:
    if not fast:
        check_digits(game)
    graph = build_checked_graph(game, max_states, on_progress)
    minimized = minimize_for_objective(graph, game)
    choose = choose_moves_after_draw if peeking else choose_moves_before_draw
    value, changes = run_backward_induction(minimized, game, choose, fast=fast, on_progress=on_progress)
    move_table = _MoveTable(game, minimized, changes)
    if isinstance(game.create_learner(), BlackBox):
        # The value depends on the policy's games, which the random sequences may not cover.
        check_conformance(
            game,
            (walk_graph(graph, points) for points in generate_policy_sequences(game, move_table.get_state)),
            graph.successors.size,
        )
    return value, move_table, len(graph.successors)


@dataclass(frozen=True)
class _MoveTable:
    """The optimal moves of every state, stored as the `changes` from backward induction."""

    game: FiniteGame
    graph: StateGraph
    changes: Sequence[PolicyChange]
    _state_cache: dict[int, State] = field(default_factory=dict)

    @cached_property
    def _changes_by_state(self) -> tuple[Any, Any, Any]:
        """The rounds and moves of `changes`, sorted by state and then round, and each state's offset."""
        changes = self.changes[::-1]
        states = np.concatenate([change.states for change in changes])
        order = states.argsort(kind="stable")
        rounds = np.repeat([change.round for change in changes], [len(change.states) for change in changes])
        moves = np.concatenate([change.moves for change in changes])
        return (
            rounds[order],
            moves[order],
            states[order].searchsorted(np.arange(len(self.graph.successors) + 1)),
        )

    def get_state(self, state: int) -> State:
        if state not in self._state_cache:
            rounds, moves, starts = self._changes_by_state
            state_slice = slice(starts[state], starts[state + 1])
            state_moves = tuple(map(self._decode_move, rounds[state_slice].tolist(), moves[state_slice]))
            self._state_cache[state] = State(state_moves, tuple(self.graph.successors[state].tolist()))
        return self._state_cache[state]

    def _decode_move(self, until: int, row: Any) -> Move:
        if row[0] == NATURE:
            return Move(until)
        bits = np.unpackbits(row[1:].astype(np.uint8))
        draws = frozenset(self.game.support[i] for i in np.flatnonzero(bits))
        return Move(until, int(row[0]), draws if 0 < len(draws) < len(self.game.support) else None)

    def list_reachable_states(self) -> tuple[State, ...]:
        """Return the states reachable under the policy, omitting the moves for unreachable early rounds."""
        reachable: dict[int, tuple[tuple[Move, ...], set[int]]] = {}
        queue = [(1, 0)]
        while queue:
            t, state = heapq.heappop(queue)
            if state in reachable:
                continue
            full_state = self.get_state(state)
            moves = tuple(move for move in full_state.moves if move.until >= t)
            first_round: dict[int, int] = {}
            for move in moves:
                for draw in self.game.support:
                    x = move.get_injection(draw)
                    first_round.setdefault(draw if x is None else x, t)
                t = move.until + 1
            played = {x for x, t in first_round.items() if t < self.game.horizon}
            reachable[state] = moves, played
            for x in played:
                heapq.heappush(queue, (first_round[x] + 1, self.graph.successors.item(state, x)))
        indices = {state: i for i, state in enumerate(reachable)}
        return tuple(
            State(
                moves,
                tuple(
                    indices[s] if x in played else None for x, s in enumerate(self.graph.successors[state])
                ),
            )
            for state, (moves, played) in reachable.items()
        )
