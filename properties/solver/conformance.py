"""Checks a transition table against new learner instances, which are never copied or merged."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from demur.internal.errors import UserCodeError
from demur.internal.rationals import format_short_repr
from demur.internal.user_code import format_definition_location
from demur.learners.external.adapter import BlackBox
from demur.learners.external.determinism import check_determinism
from demur.learners.protocol import compute_loss, play_round
from demur.properties.adversaries.policy import State
from demur.properties.solver.finite_game import FiniteGame
from demur.properties.solver.state_graph import StateGraph

type Walk = Iterable[tuple[int, int]]
"""For each round, the index of the point and the `Loss` in the transition table."""

_MAX_WALK_LENGTH = 20_000


def check_learner(game: FiniteGame) -> None:
    """Raise `UserCodeError` if the learner of `game` is random or has a shallow `copy()`.

    Either defect can make the state graph grow without bound.
    """
    check_determinism(game.create_learner, random.Random(0).choices(game.examples, k=min(game.horizon, 60)))


def generate_random_sequences(game: FiniteGame) -> Iterator[list[int]]:
    """Yield an infinite stream of random sequences of point indices of `game`.

    The number of distinct points varies by sequence: a counter that `state()` omits is detected by repeats,
    and a set by distinct points.
    """
    rng, all_indices = random.Random(0), range(len(game.examples))
    by_label = [[x for x in all_indices if game.examples[x][1] == y] for y in (0, 1)]
    for sequence_index in itertools.count():
        pool = rng.choice([all_indices, *filter(None, by_label)])
        pool = rng.sample(pool, rng.choice([len(pool), rng.randint(1, len(pool)), min(2, len(pool))]))
        # Most sequences are short, since early states differ most. Only the prefix is restricted to `pool`.
        length = min(game.horizon, _MAX_WALK_LENGTH if sequence_index % 4 == 0 else 2 * len(all_indices))
        prefix = rng.choices(pool, k=rng.randrange(length))
        yield prefix + rng.choices(all_indices, k=length - len(prefix))


def generate_policy_sequences(game: FiniteGame, get_state: Callable[[int], State]) -> Iterator[list[int]]:
    """Yield an infinite stream of random plays of `game` under a policy, each as a list of point indices.

    `get_state(index)` returns the policy state with that index.
    """
    rng, weights = random.Random(0), list(map(float, game.weights))
    while True:
        points: list[int] = []
        state = get_state(0)
        for t, draw in enumerate(
            rng.choices(range(len(weights)), weights, k=min(game.horizon, _MAX_WALK_LENGTH)), 1
        ):
            if points:
                state = get_state(state.get_next_state(points[-1], t))
            injected = state.get_move(t).get_injection(draw)
            points.append(draw if injected is None else injected)
        yield points


def walk_graph(graph: StateGraph, points: Iterable[int]) -> Walk:
    state = 0
    for x in points:
        yield x, graph.losses.item(state, x)
        state = graph.successors.item(state, x)


def check_conformance(game: FiniteGame, walks: Iterable[Walk], entry_count: int) -> None:
    """Replay `walks` on new learners of `game`, and compare each loss with the expected loss.

    On a mismatch, raise `UserCodeError` for a user's learner and `AssertionError` for a built-in one. The
    number of rounds checked grows with `entry_count`, the size of the table. It is larger for a user's
    learner, because the built-in learners have unit tests.
    """
    is_user_learner = isinstance(game.create_learner(), BlackBox)
    remaining_rounds = max(15_000, entry_count // 8) if is_user_learner else min(entry_count // 50, 15_000)
    if game.horizon < 14:  # A short game has few histories, so each is played about three times.
        remaining_rounds = min(remaining_rounds, 3 * game.horizon * len(game.examples) ** game.horizon)
    for steps in walks:
        learner = game.create_learner()
        played = []
        for index, expected in steps:
            x, y = game.examples[index]
            played.append(index)
            if compute_loss(play_round(learner, x, y), y) != expected:
                raise _build_mismatch_error(game, played)
        remaining_rounds -= len(played)
        if remaining_rounds <= 0:
            return


def _build_mismatch_error(game: FiniteGame, played: Sequence[int]) -> Exception:
    check_determinism(game.create_learner, [game.examples[index] for index in played])
    learner = game.create_learner()
    *before, last = (format_short_repr(game.examples[x][0]) for x in played[-13:])
    earlier = ", ".join(["…"] * (len(played) > 13) + before) or "no points"
    message = (
        f"in round {len(played)}, after {earlier}, the learner's prediction on {last} "
        "differs from its prediction in an equal state, so no value is computed"
    )
    if not isinstance(learner, BlackBox):
        return AssertionError(message)
    if hasattr(learner, "state"):
        location = format_definition_location(learner.inner.state)
        return UserCodeError(
            f"{location}: state() hides data that the learner depends on: {message}. "
            "Include in state() all data that can affect a later prediction, or remove the method."
        )
    return UserCodeError(
        f"{format_definition_location(learner.inner.predict)}: {message}. "
        "Make predict() deterministic, and store all data that it depends on in the instance."
    )
