"""Runs Algorithm 6 with scripted label flips, to check the assumptions of each closed form."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import floor
from random import Random
from typing import Any

from demur.learners.classes import Thresholds
from demur.learners.distributions import Uniform
from demur.learners.game import Transcript, play_adversarial_game
from demur.learners.noise import ConstantNoise, Noise
from demur.learners.noisy.batches import NoisyThirds
from demur.learners.protocol import AdversaryModel
from demur.learners.types import Point
from demur.properties.solver.noisy.adversary_spec import NamedAdversary
from demur.symbolic.evaluation.data import Table
from demur.symbolic.reals import UndecidedError


class _ScriptedNoise(Noise):
    """Noise that flips the labels at the zero-based indices `rounds`."""

    bound = Fraction(0)

    def __init__(self, rounds: Collection[int]) -> None:
        self._flips: Iterator[bool] = map(frozenset(rounds).__contains__, count())

    def get_rate(self, x: Point) -> Fraction:
        return self.bound

    def draw_flip(self, x: Point, rng: Random) -> bool:
        return next(self._flips)


@dataclass(frozen=True)
class NoisySetting:
    """A noisy game on the uniform distribution."""

    build_learner: Callable[[], Any]
    batch_size: int
    slack: int
    """The error margin ⌊ΔM⌋."""
    target: Fraction
    noise: Table
    adversary: NamedAdversary
    horizon: int

    @property
    def rate(self) -> Fraction:
        """The flip rate in the first middle third."""
        return Fraction(self.noise.default)

    def play_rounds(
        self, rounds: int, flipped: Collection[int] | None = None, seed: int = 0
    ) -> tuple[NoisyThirds, Transcript]:
        """Play `rounds` rounds with a new learner, and return the learner and the transcript.

        `flipped` holds the indices of the rounds with flipped labels. If it is None, labels flip at random.
        """
        learner = self.build_learner()
        transcript = play_adversarial_game(
            learner,
            self.adversary.create_adversary(),
            Thresholds(),
            rounds,
            rng=Random(seed),
            distribution=Uniform(),
            target=self.target,
            noise=ConstantNoise(self.rate) if flipped is None else _ScriptedNoise(flipped),
            model=AdversaryModel.PEEKING if self.adversary.peeks else AdversaryModel.STANDARD,
        )
        return learner, transcript


def create_setting(
    build_learner: Callable[[], Any], target: Fraction, noise: Any, adversary: NamedAdversary, horizon: int
) -> NoisySetting:
    learner = build_learner()
    require_closed_form(
        isinstance(learner, NoisyThirds) and learner.middle_third == (Fraction(1, 3), Fraction(2, 3))
    )
    require_closed_form(
        isinstance(noise, Table) and 0 <= noise.default < Fraction(1, 2) and 0 <= target <= 1 and horizon >= 0
    )
    require_closed_form(all(x < Fraction(1, 3) for x, _ in noise.entries))
    require_closed_form(dict(adversary.parameters).get("batch", learner.batch) == learner.batch)
    return NoisySetting(
        build_learner, learner.batch, floor(learner.slack * learner.batch), target, noise, adversary, horizon
    )


def require_closed_form(condition: bool) -> None:
    if not condition:
        raise UndecidedError("no closed form covers this noisy game")


def require_conformance(condition: bool) -> None:
    if not condition:
        raise UndecidedError("the real learner's behaviour does not match the closed form for this adversary")
