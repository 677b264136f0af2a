"""The size limits of the solver, and the checks that reject a larger game early."""

import math
import random
from collections import Counter
from collections.abc import Sequence

from demur.learners.protocol import play_round
from demur.learners.types import Example
from demur.properties.solver.finite_game import FiniteGame, SolverLimitError

MAX_STATES = 2_000_000
TRANSITIONS_PER_STATE = 25  # The maximum number of table entries per allowed state.
MAX_DIGITS = 100_000
MAX_FAST_WORK = 10**11  # Table entries visited, over all rounds.
MAX_EXACT_WORK = 5 * 10**9  # Table entries visited, each weighted by 1 + (numerator digits)/500.
MAX_POLICY_CHANGES = 50_000_000

_PROBE_THRESHOLD = 30_000
_ROUND_COST = 3_000  # The fixed cost of a round, in table entries.


class StateBudget:
    """The limit on the state count of `game`, which `check_state_count` enforces with `SolverLimitError`.

    The limit is at most `max_states`. With `probe`, the error is also raised if a sample estimate exceeds the
    limit.
    """

    def __init__(self, game: FiniteGame, max_states: int, *, probe: bool = True) -> None:
        self._game = game
        self._limit = min(max_states, max_states * TRANSITIONS_PER_STATE // len(game.examples))
        self._probe = probe

    def check_state_count(self, state_count: int) -> None:
        if state_count > self._limit:
            raise self._build_limit_error("has")
        if self._probe and state_count > _PROBE_THRESHOLD:
            self._probe = False
            if _exceeds_state_limit(self._limit, self._game):
                raise self._build_limit_error("has, estimated from a sample,")

    def _build_limit_error(self, verb_phrase: str) -> SolverLimitError:
        game = self._game
        advice = (
            "omit from the learner's state() the data that cannot affect later predictions"
            if hasattr(game.create_learner(), "state")
            else "give the learner a hashable state() with only the data that can affect later predictions"
        )
        return SolverLimitError(
            f"the game {verb_phrase} more than {self._limit:,} states, "
            f"the limit for {len(game.examples):,} points. "
            f"Use fewer points or a horizon below {game.horizon:,}, {advice}, or raise --max-states "
            "(a million states take up to 2 GB)."
        )


def _exceeds_state_limit(limit: int, game: FiniteGame) -> bool:
    """Return whether a birthday test indicates that `game` has more than `limit` states.

    Among m random states out of at most `limit`, the expected collision count is at least m²/(2·`limit`). The
    sample is sized for 25 collisions, and the result is True for at most 2. Each label is also sampled
    separately, because an example of the other label often makes a learner discard state.
    """
    rng = random.Random(0)
    sample_count = math.isqrt(50 * limit) + 1
    pools = [[example for example in game.examples if example[1] in labels] for labels in ({0}, {1}, {0, 1})]
    return any(pool and _has_few_collisions(game, pool, sample_count, rng) for pool in pools)


def _has_few_collisions(
    game: FiniteGame, pool: Sequence[Example], sample_count: int, rng: random.Random
) -> bool:
    initial_learner = game.create_learner()
    get_state_key = game.get_state_key_function(initial_learner)
    seen: Counter[int] = Counter()
    collision_count = 0
    # About half of `pool` maximizes the number of distinct sets. The minimum is for list-valued states.
    length = min(game.horizon - 1, max(16, min(len(pool) * 2 // 3, 24)))
    for _ in range(sample_count):
        learner = initial_learner.copy()
        for x, y in rng.choices(pool, k=length):
            play_round(learner, x, y)
        key = hash(get_state_key(learner))
        collision_count += seen[key]
        seen[key] += 1
        if collision_count > 2:
            return False
    return True


def estimate_digit_count(game: FiniteGame) -> float:
    """Return the number of decimal digits in the common denominator of the values of `game` in round 1."""
    return game.horizon * math.log10(sum(game.integer_weights))


def check_digits(game: FiniteGame) -> None:
    if (digit_count := estimate_digit_count(game)) > MAX_DIGITS:
        raise SolverLimitError(
            f"the exact value could have {digit_count:,.0f} digits, and the limit is {MAX_DIGITS:,}. Use "
            "--fast for a rigorous enclosure, a shorter horizon, or weights with a smaller denominator."
        )


def check_work(game: FiniteGame, spans: Sequence[tuple[int, int]], *, fast: bool) -> None:
    rows = [high - low for low, high in spans]
    visits = (sum(rows) + rows[-1] * (game.horizon - len(rows))) * len(game.examples)
    if fast:
        excess = (visits + _ROUND_COST * game.horizon) / MAX_FAST_WORK
    else:
        excess = (
            (visits + _ROUND_COST // 20 * game.horizon)
            * (1 + estimate_digit_count(game) / 500)
            / MAX_EXACT_WORK
        )
    if excess > 1:
        raise SolverLimitError(
            f"{max(rows):,} states, {len(game.examples):,} points and {game.horizon:,} rounds are "
            f"{excess:,.1f} times the solver's work limit. Use "
            f"{'' if fast else '--fast for a rigorous enclosure, '}a shorter horizon or fewer points."
        )


def check_policy_size(change_count: int) -> None:
    if change_count > MAX_POLICY_CHANGES:
        raise SolverLimitError(
            f"the optimal policy has more than {MAX_POLICY_CHANGES:,} entries. Use fewer rounds or points."
        )
