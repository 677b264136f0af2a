"""The expected loss of a deterministic learner against one given adversary."""

import itertools
from array import array
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from demur.counterexamples.scenario import Scenario, Source, load_scenario
from demur.internal.errors import InputError
from demur.learners.game import NO_TARGET
from demur.learners.protocol import AdversaryModel, Loss, compute_loss, play_round
from demur.learners.types import Label, Point
from demur.properties.adversaries.policy import (
    PEEKING_REQUIRED_MESSAGE,
    Move,
    Policy,
    State,
    attach_policy,
    parse_policy,
)
from demur.properties.solver.backward_induction import average_over_draws, run_backward_induction
from demur.properties.solver.conformance import (
    Walk,
    check_conformance,
    check_learner,
    generate_policy_sequences,
)
from demur.properties.solver.enclosure import Value
from demur.properties.solver.finite_game import (
    FiniteGame,
    SolverLimitError,
    get_finite_distribution,
    get_injectable_points,
    iter_finite_games,
)
from demur.properties.solver.history_enumeration import compute_loss_over_histories
from demur.properties.solver.limits import MAX_STATES, StateBudget, check_digits
from demur.properties.solver.state_graph import StateGraph, minimize_graph
from demur.properties.solver.symmetry import find_interchangeable_leaves
from demur.properties.trust import LEAF_SYMMETRY, record_assumption

type _Row = tuple["array[int]", "array[int]"]


def expected_loss(
    source: Source = None,
    objective: str = "total",
    *,
    fast: bool = False,
    max_states: int = MAX_STATES,
    **keys: Any,
) -> Value:
    """Return the expectation of `objective` in the scenario `source`, against its `strategy` or nature.

    Raise `InputError` if the scenario has no target. Under a policy, only the reachable learner states are
    visited, so the game may exceed the limits of `solve`. Any other deterministic strategy may depend on the
    entire history, so all histories are enumerated. With `fast`, a policy's value is a rigorous enclosure.
    `keys` override the scenario's keys.
    """
    scenario = load_scenario(source, **keys)
    if scenario.target is NO_TARGET:
        raise InputError("the expected loss against a given adversary depends on the target. Give `target`.")
    if scenario.rounds or (scenario.strategy and scenario.strategy["name"] != "policy"):
        [game] = iter_finite_games(scenario, objective, get_injectable_points(scenario))
        check_learner(game)
        loss = compute_loss_over_histories(scenario, objective)
        return Value(loss, loss)
    policy = _load_policy(scenario)
    if policy.peeks and scenario.adversary != AdversaryModel.PEEKING:
        raise InputError(PEEKING_REQUIRED_MESSAGE)
    if not get_finite_distribution(scenario).support.keys() <= set(policy.points):
        raise InputError(
            "nature can draw a point that the policy does not list. Solve again for this distribution."
        )
    [game] = iter_finite_games(scenario, objective, policy.points)
    if not fast:
        check_digits(game)
    check_learner(game)
    learner = _LazyTable(game)
    groups = find_interchangeable_leaves(scenario, game, policy)
    if any(point != first for point, first in groups.items()):
        record_assumption(LEAF_SYMMETRY)
    pairs = _ProductStates(game, learner, policy, groups)
    graph = _build_product_graph(game, pairs, policy, StateBudget(game, max_states, probe=False))
    check_conformance(game, _generate_policy_walks(game, learner, policy), len(learner.transitions))
    value, _ = run_backward_induction(graph, game, average_over_draws, fast=fast, on_progress=lambda _: None)
    return value


def _load_policy(scenario: Scenario) -> Policy:
    if scenario.strategy is None:
        points = tuple(get_finite_distribution(scenario).support)
        return Policy(points, (State((Move(1),), (0,) * len(points)),))
    return parse_policy(scenario.concepts, scenario.strategy.get("points"), scenario.strategy.get("states"))


def with_adversary(
    scenario: Scenario,
    *,
    start: Hashable,
    inject: Callable[[Any], Point | None],
    then: Callable[[Any, Point, Label], Hashable],
    lets_through: Callable[[Any, Point], bool] | None = None,
) -> Scenario:
    """Return `scenario` with a finite-memory adversary tabulated as its policy.

    The memory is initially `start` and becomes `then(memory, x, y)` after each round. `inject(memory)`
    returns the point to inject, or None for a draw. With `lets_through(memory, draw)` the adversary observes
    each draw, and replaces only those for which `lets_through` returns False. Raise `InputError` if
    `scenario` has no target or horizon, and `SolverLimitError` if the table exceeds `MAX_STATES` entries.
    """
    if scenario.target is NO_TARGET or not scenario.horizon:
        raise InputError(
            "an adversary's memory depends on the labels and rounds. Give `target` and `horizon`."
        )
    concepts, draws = scenario.concepts, list(get_finite_distribution(scenario).support)
    points = {x: i for i, x in enumerate(draws)}
    memory_indices = {start: 0}
    memories = [(start, 1)]
    rows = []
    for memory, t in memories:
        injected_point = inject(memory)
        allowed_draws = [
            x for x in draws if injected_point is None or (lets_through and lets_through(memory, x))
        ]
        move, played = Move(scenario.horizon), allowed_draws
        if len(allowed_draws) < len(draws):
            injected_point = concepts.point(injected_point)
            replaced = (
                frozenset(range(len(draws))).difference(points[x] for x in allowed_draws)
                if allowed_draws
                else None
            )
            move = Move(scenario.horizon, points.setdefault(injected_point, len(points)), replaced)
            played = [*allowed_draws, injected_point]
        successors = {}
        for x in played if t < scenario.horizon else ():
            next_memory = then(memory, x, concepts.label(scenario.target, x))
            if next_memory not in memory_indices:
                memory_indices[next_memory] = len(memories)
                memories.append((next_memory, t + 1))
            successors[points[x]] = memory_indices[next_memory]
        rows.append((move, successors))
        if len(memories) * len(points) > MAX_STATES:
            raise SolverLimitError(
                f"the adversary's table has over {MAX_STATES:,} entries. Use fewer memory states."
            )
    states = tuple(
        State((move,), tuple(map(successors.get, range(len(points))))) for move, successors in rows
    )
    return attach_policy(scenario, scenario.target, Policy(tuple(points), states))


class _LazyTable:
    """The learner's transition table of (loss, next state), computed on demand."""

    def __init__(self, game: FiniteGame) -> None:
        self._examples = game.examples
        self._learners = [game.create_learner()]
        self._get_state_key = game.get_state_key_function(self._learners[0])
        self._index = {self._get_state_key(self._learners[0]): 0}
        self.transitions: dict[tuple[int, int], tuple[int, int]] = {}

    def get_transition(self, state: int, point: int) -> tuple[int, int]:
        if (state, point) not in self.transitions:
            learner, (x, y) = self._learners[state].copy(), self._examples[point]
            loss = compute_loss(play_round(learner, x, y), y)
            next_state = self._index.setdefault(self._get_state_key(learner), len(self._learners))
            if next_state == len(self._learners):
                self._learners.append(learner)
            self.transitions[state, point] = loss, next_state
        return self.transitions[state, point]


class _ProductStates:
    """Indexes the pairs of a learner state and a policy state, and caches their transitions by move."""

    def __init__(self, game: FiniteGame, learner: _LazyTable, policy: Policy, groups: dict[int, int]) -> None:
        self._game, self._learner, self._policy, self._groups = game, learner, policy, groups
        self._pairs = [(0, 0)]
        self._index = {(0, 0): 0}
        self._rows: dict[tuple[int, Move], _Row] = {}

    def get_row(self, pair: int, t: int) -> _Row:
        """Return the successor pair indices and the losses from `pair` in round `t`, indexed by draw.

        If the policy replaces a draw, the entries are those of the injected point.
        """
        state, memory = self._pairs[pair]
        move = self._policy.states[memory].get_move(t)
        if (pair, move) not in self._rows:
            self._rows[pair, move] = self._compute_row(state, self._policy.states[memory], move, t)
        return self._rows[pair, move]

    def _compute_row(self, state: int, policy_state: State, move: Move, t: int) -> _Row:
        get_transition, groups = self._learner.get_transition, self._groups
        width, is_last_round = len(self._game.examples), t == self._game.horizon
        successors, losses = array("i", [0]) * width, array("b", [Loss.NONE]) * width
        outcomes: dict[int, tuple[int, int]] = {}
        first_unseen: dict[int, int] = {}
        for draw in self._game.support:
            injected = move.get_injection(draw)
            x = draw if injected is None else injected
            if x in groups and get_transition(state, x)[1] != state:  # A seen point is a self-loop.
                x = first_unseen.setdefault(groups[x], x)
            if x not in outcomes:
                loss, next_state = get_transition(state, x)
                if is_last_round:
                    outcomes[x] = loss, 0
                else:
                    outcomes[x] = loss, self._intern_pair((next_state, policy_state.get_next_state(x, t + 1)))
            loss, successors[draw] = outcomes[x]
            losses[draw] = Loss.NONE if injected is not None and loss == Loss.ABSTENTION else loss
        return successors, losses

    def __len__(self) -> int:
        return len(self._pairs)

    def _intern_pair(self, pair: tuple[int, int]) -> int:
        if (index := self._index.setdefault(pair, len(self._pairs))) == len(self._pairs):
            self._pairs.append(pair)
        return index


def _build_product_graph(
    game: FiniteGame, pairs: _ProductStates, policy: Policy, budget: StateBudget
) -> StateGraph:
    """Return the graph of `pairs`, with one copy of a pair for each round until `policy` is stationary."""
    stationary_round = 1 + max(
        (move.until for state in policy.states for move in state.moves[:-1]), default=0
    )
    width, support = len(game.examples), list(game.support)
    nodes, layer, count = {0: 0}, [0], 1
    blocks, losses = [], array("b")
    for t in range(1, game.horizon + 1):
        successors = array("i")
        for pair in layer:
            row = pairs.get_row(pair, t)
            successors += row[0]
            losses += row[1]
            budget.check_state_count(max(count, len(pairs)))
        # A point that is never drawn, and any point in the last round, is a self-loop.
        block = np.arange(count - len(layer), count, dtype=np.int32)[:, None].repeat(width, axis=1)
        blocks.append(block)
        if t == game.horizon:
            break
        drawn = np.frombuffer(successors, np.int32).reshape(-1, width)[:, support]
        reached, inverse = np.unique(drawn, return_inverse=True)
        nodes = {} if t < stationary_round else nodes
        layer = [pair for pair in reached.tolist() if pair not in nodes]
        nodes.update(zip(layer, itertools.count(count)))
        count += len(layer)
        block[:, support] = np.array([nodes[pair] for pair in reached.tolist()])[inverse].reshape(drawn.shape)
        if not layer:
            break
    graph = StateGraph(np.concatenate(blocks), np.frombuffer(losses, np.int8).reshape(-1, width))
    # Copies of a pair for different rounds are rarely equivalent.
    return minimize_graph(graph) if stationary_round == 1 else graph


def _generate_policy_walks(game: FiniteGame, learner: _LazyTable, policy: Policy) -> Iterator[Walk]:
    for points in generate_policy_sequences(game, policy.states.__getitem__):
        steps, state = [], 0
        for x in points:
            loss, state = learner.get_transition(state, x)
            steps.append((x, loss))
        yield steps
