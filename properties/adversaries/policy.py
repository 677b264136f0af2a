"""Finite-state adversaries: the format in which the solver's optimal policy is returned, saved and played."""

import bisect
import itertools
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError
from demur.internal.long_numbers import format_record
from demur.internal.suggestions import format_unknown_name
from demur.learners.classes import ConceptClass
from demur.learners.game import View
from demur.learners.types import Point, Sample, Target

PEEKING_REQUIRED_MESSAGE = "this policy reads the draw before its move. Set the adversary to `peeking`."


@dataclass(frozen=True)
class Move:
    """The action of a state up to round `until`. Points are indices into `Policy.points`."""

    until: int
    inject: int | None = None  # None lets nature draw.
    instead_of: frozenset[int] | None = None  # When peeking: the draws to replace. None means all.

    def get_injection(self, draw: int | None) -> int | None:
        return self.inject if self.instead_of is None or draw in self.instead_of else None


@dataclass(frozen=True)
class State:
    moves: tuple[Move, ...]  # Sorted by `until`. The last move also applies to all later rounds.
    next: tuple[int | None, ...]  # The next state for each point; None if the point cannot occur.

    def get_move(self, t: int) -> Move:
        return self.moves[min(bisect.bisect_left(self.moves, t, key=lambda m: m.until), len(self.moves) - 1)]

    def get_next_state(self, x: int | None, t: int) -> int:
        next_state = None if x is None else self.next[x]
        if next_state is None:
            raise InputError(
                f"round {t}: the policy has no plan after this point. It was made for another distribution, "
                "horizon or opening; solve again."
            )
        return next_state


@dataclass(frozen=True)
class Policy:
    """A finite-state adversary that starts in state 0. Transitions depend only on the points played."""

    points: tuple[Point, ...]
    states: tuple[State, ...]

    __repr__ = format_record

    @property
    def peeks(self) -> bool:
        return any(move.instead_of is not None for state in self.states for move in state.moves)

    def __call__(self, history: Sample, draw: Point | None = None) -> Point | None:
        """Return the point to inject after `history`, given the peeked `draw`, or None to let nature draw.

        Statements call adversaries with this signature. Return None if `history` has an undefined transition.
        """
        point_indices = {x: i for i, x in enumerate(self.points)}
        state = self.states[0]
        for x, _ in history:
            if x not in point_indices or (next_state := state.next[point_indices[x]]) is None:
                return None
            state = self.states[next_state]
        injected = state.get_move(len(history) + 1).get_injection(point_indices.get(draw))
        return None if injected is None else self.points[injected]

    def to_parameters(self) -> dict[str, Any]:
        """Return the entries of a scenario's `strategy` for this policy, except `name`."""
        states = [
            {"moves": list(map(_encode_move, state.moves)), "next": list(state.next)} for state in self.states
        ]
        return {"points": list(self.points), "states": states}


def _encode_move(move: Move) -> dict[str, Any]:
    data: dict[str, Any] = {"until": move.until, "inject": move.inject}
    return data if move.instead_of is None else data | {"instead_of": sorted(move.instead_of)}


def attach_policy(scenario: Scenario, target: Target, policy: Policy) -> Scenario:
    strategy = {"name": "policy", **policy.to_parameters()}
    return replace(scenario, target=target, rounds=(), strategy=strategy)


def parse_policy(concepts: ConceptClass, points: Any, states: Any) -> Policy:
    parsed_points = tuple(concepts.point(raw) for raw in _parse_nonempty_list(points, "points"))
    if len(set(parsed_points)) < len(parsed_points):
        raise InputError("policy, points: a point is listed twice. Remove the duplicate.")
    state_count = len(_parse_nonempty_list(states, "states"))
    return Policy(
        parsed_points,
        tuple(
            _parse_state(raw, f"state {i}", len(parsed_points), state_count) for i, raw in enumerate(states)
        ),
    )


def _parse_state(raw: Any, location: str, point_count: int, state_count: int) -> State:
    _check_keys(raw, location, ("moves", "next"))
    next_states = _parse_nonempty_list(raw.get("next"), f"{location}, next")
    if len(next_states) != point_count:
        raise InputError(
            f"policy, {location}: `next` has {len(next_states)} entries. "
            f"Give one for each of {point_count} points."
        )
    moves = tuple(
        _parse_move(move, location, point_count)
        for move in _parse_nonempty_list(raw.get("moves"), f"{location}, moves")
    )
    if any(first.until >= second.until for first, second in itertools.pairwise(moves)):
        raise InputError(f"policy, {location}: the moves are out of order. Sort them by `until`.")
    return State(
        moves,
        tuple(None if s is None else _parse_index(s, f"{location}, next", state_count) for s in next_states),
    )


def _parse_move(raw: Any, location: str, point_count: int) -> Move:
    _check_keys(raw, location, ("until", "inject", "instead_of"))
    until, inject, draws = raw.get("until"), raw.get("inject"), raw.get("instead_of")
    if type(until) is not int or until < 1:
        raise InputError(
            f"policy, {location}: `until` is {reprlib.repr(until)}. Give the last round of the move."
        )
    if draws is not None:
        draws = frozenset(
            _parse_index(x, f"{location}, instead_of", point_count)
            for x in _parse_nonempty_list(draws, f"{location}, instead_of")
        )
    return Move(
        until, None if inject is None else _parse_index(inject, f"{location}, inject", point_count), draws
    )


def _parse_nonempty_list(raw: Any, location: str) -> Sequence[Any]:
    if not isinstance(raw, list | tuple) or not raw:
        raise InputError(f"policy, {location}: found {reprlib.repr(raw)}. Give a list that is not empty.")
    return raw


def _parse_index(raw: Any, location: str, count: int) -> int:
    if type(raw) is not int or not 0 <= raw < count:
        raise InputError(
            f"policy, {location}: found {reprlib.repr(raw)}. Give an index from 0 to {count - 1}."
        )
    return raw


def _check_keys(raw: Any, location: str, allowed_keys: tuple[str, ...]) -> None:
    if not isinstance(raw, Mapping):
        raise InputError(
            f"policy, {location}: found {reprlib.repr(raw)}. Give an object with {', '.join(allowed_keys)}."
        )
    for key in raw:
        if key not in allowed_keys:
            raise InputError(f"policy, {location}: {format_unknown_name('key', key, allowed_keys)}")


class PolicyAdversary:
    """The adversary named `policy`, which plays the saved policy given by `points` and `states`."""

    def __init__(self, concepts: ConceptClass, points: Any, states: Any) -> None:
        self.policy = parse_policy(concepts, points, states)
        self._point_indices = {x: i for i, x in enumerate(self.policy.points)}
        self._state = self.policy.states[0]

    def move(self, view: View) -> Point | None:
        t = len(view.history) + 1
        next_state = (
            self._state.get_next_state(self._point_indices.get(view.history[-1][0]), t) if view.history else 0
        )
        self._state = self.policy.states[next_state]
        move = self._state.get_move(t)
        if move.instead_of is not None and view.draw is None:
            raise InputError(PEEKING_REQUIRED_MESSAGE)
        x = move.get_injection(self._point_indices.get(view.draw))
        return None if x is None else self.policy.points[x]
