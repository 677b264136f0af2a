"""The expected loss against any deterministic adversary, by enumerating all sequences of draws."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import prod
from random import Random
from typing import Any, NoReturn

from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError
from demur.learners.distributions import Weighted
from demur.learners.protocol import Objective
from demur.learners.types import Point
from demur.properties.adversaries.simulation import play_scenario
from demur.properties.solver.finite_game import SolverLimitError, get_finite_distribution

MAX_ROUNDS = 1_000_000

_RANDOM_ADVERSARY_MESSAGE = "this adversary is random, so there is no exact value. Estimate it with `sweep`."


@dataclass(frozen=True)
class _ScriptedDistribution(Weighted):
    """A distribution that draws the support indices in `script`, and extends `script` with zeros."""

    script: list[int] = field(default_factory=list, compare=False)
    drawn: list[Point] = field(default_factory=list, compare=False)

    def draw_point(self, rng: Random) -> Point:
        if len(self.drawn) == len(self.script):
            self.script.append(0)
        self.drawn.append(list(self.support)[self.script[len(self.drawn)]])
        return self.drawn[-1]


class _ForbiddenRandom(Random):
    def random(self, *_: Any) -> NoReturn:
        raise InputError(_RANDOM_ADVERSARY_MESSAGE)

    getrandbits = random


def compute_loss_over_histories(scenario: Scenario, objective: str) -> Fraction:
    distribution = get_finite_distribution(scenario)
    nature = _ScriptedDistribution(distribution.points, distribution.weights)
    scripted = replace(scenario, distribution=nature)
    loss, round_count = Fraction(0), 0
    for game_index, _ in enumerate(_iter_draw_sequences(nature)):
        transcript = play_scenario(scripted, _ForbiddenRandom())
        for _ in range(20 if game_index == 0 and len(transcript.rounds) < 10_000 else game_index < 100):
            nature.drawn.clear()  # An adversary's own random generator is detected only by a replay.
            if play_scenario(scripted, _ForbiddenRandom()) != transcript:
                raise InputError(_RANDOM_ADVERSARY_MESSAGE)
        game_loss = Objective(objective).sum_losses(transcript.mistakes, transcript.abstentions)
        loss += prod(map(nature.support.__getitem__, nature.drawn)) * game_loss
        round_count += len(transcript.rounds)
        if round_count > MAX_ROUNDS or len(nature.support) ** min(len(nature.drawn), 64) > MAX_ROUNDS**2:
            raise SolverLimitError(
                f"playing every sequence of draws takes over {MAX_ROUNDS:,} rounds. Use a shorter horizon, "
                "or define the adversary as a finite-state policy with `with_adversary`."
            )
    return loss


def _iter_draw_sequences(nature: _ScriptedDistribution) -> Iterator[None]:
    """Set `nature.script` to each sequence of draws in lexicographic order, and yield after each.

    The caller's game extends the script to the length that it requires.
    """
    while True:
        nature.drawn.clear()
        yield
        while nature.script and nature.script[-1] == len(nature.support) - 1:
            nature.script.pop()
        if not nature.script:
            return
        nature.script[-1] += 1
