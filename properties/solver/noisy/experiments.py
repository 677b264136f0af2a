"""Defines each noisy quantity as the mean of a random variable that is sampled by simulating the learner.

The experiments make no assumption about the learner's behaviour, and play every game to its horizon.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random
from typing import Any

from demur.learners.classes import Thresholds
from demur.learners.distributions import Distribution, Uniform
from demur.learners.game import Transcript, play_adversarial_game
from demur.learners.noise import Noise
from demur.learners.noisy.batches import NoisyBatches, NoisyThirds
from demur.learners.noisy.fresh_cell_majority import FreshCellMajority
from demur.learners.noisy.line_measure import get_line_measure
from demur.learners.protocol import AdversaryModel, Loss, compute_expected_excess, compute_loss, is_mistake
from demur.learners.types import Label, Learner, Point, Prediction, Sample
from demur.properties.solver.noisy.adversary_spec import NamedAdversary
from demur.symbolic.evaluation.data import Table
from demur.symbolic.reals import UndecidedError
from demur.symbolic.theories.noise.game import DrawIndependentAdversary
from demur.symbolic.theories.noise.version_space import VersionSpace


def compute_round_loss(loss: str, prediction: Prediction, true_label: Label, flip_rate: Fraction) -> Fraction:
    """Return the expected `loss` of `prediction` on a point with `true_label`.

    If `loss` is "departures", return 1 if `prediction` is the opposite of `true_label`, and otherwise 0. For
    any other `loss`, return the excess mistake averaged over a label flip with probability `flip_rate`.
    """
    if loss == "departures":
        return Fraction(is_mistake(prediction, true_label))
    return compute_expected_excess(prediction, true_label, flip_rate)


def get_named_adversary(adversary_value: Any) -> NamedAdversary | None:
    """Return the `NamedAdversary` that `adversary_value` is or wraps, or None for any other function.

    Raise `UndecidedError` if a `DrawIndependentAdversary` wraps a peeking adversary.
    """
    if isinstance(adversary_value, DrawIndependentAdversary):
        adversary_value = adversary_value.adversary
        if isinstance(adversary_value, NamedAdversary) and adversary_value.peeks:
            raise UndecidedError(f"the adversary {adversary_value.name} cannot move before the draw")
    return adversary_value if isinstance(adversary_value, NamedAdversary) else None


def is_surviving_threshold(learner: NoisyThirds, threshold: Fraction) -> bool:
    return VersionSpace(learner.survivors.get_state_key())(threshold)


def has_distant_survivor(learner: NoisyThirds, batch: Sample, target: Fraction, distance: int) -> bool:
    """Return whether `learner` retains a threshold that mislabels over `distance` points of `batch`.

    The correct labels are those of `target`.
    """
    counts = Counter(x for x, _ in batch)
    cell_starts = {Fraction(0), *counts, *learner.survivors.get_state_key()[::2]}
    return any(
        sum(count for x, count in counts.items() if (x <= threshold) != (x <= target)) > distance
        for threshold in cell_starts
        if is_surviving_threshold(learner, threshold)
    )


@dataclass(frozen=True)
class _TableNoise(Noise):
    table: Table

    @property
    def bound(self) -> Fraction:
        return Fraction(max(_list_rates(self.table)))

    def get_rate(self, x: Point) -> Fraction:
        rate: Fraction = self.table(x) if self.table.entries else self.table.default
        return rate


def _list_rates(noise: Table) -> list[Fraction]:
    return [noise.default, *(rate for _, rate in noise.entries)]


@dataclass(frozen=True)
class NoisyGame:
    """A game on thresholds and the uniform distribution. Equal instances define the same random process."""

    build_learner: Callable[[], Any] = field(compare=False, repr=False)
    learner_id: str
    target: Fraction
    noise: Table
    adversary: NamedAdversary
    horizon: int

    def play_game(self, learner: Learner, rng: Random) -> Transcript:
        noise = _TableNoise(self.noise)
        return play_adversarial_game(
            learner,
            self.adversary.create_adversary(),
            Thresholds(),
            self.horizon,
            rng=rng,
            distribution=Uniform(),
            target=self.target,
            noise=noise if noise.bound else None,
            model=AdversaryModel.PEEKING if self.adversary.peeks else AdversaryModel.STANDARD,
        )


def create_game(
    build_learner: Callable[[], Any],
    target: Fraction,
    distribution: Distribution,
    noise: Any,
    adversary_value: Any,
    horizon: int,
) -> NoisyGame:
    """Return the `NoisyGame` of `build_learner` against `adversary_value` over `horizon` rounds.

    Raise `UndecidedError` unless the learner is a bundled noisy one, `distribution` is uniform, the adversary
    is named, `noise` is a table, `horizon` ≥ 0, and `target` and the flip rates are fractions in [0, 1].
    """
    learner, adversary = build_learner(), get_named_adversary(adversary_value)
    # The numeric attributes of a new learner of these types determine its behaviour.
    is_bundled = type(learner) in (NoisyThirds, NoisyBatches, FreshCellMajority)
    if (
        not is_bundled
        or distribution != Uniform()
        or type(learner.mass) is not type(get_line_measure(distribution))
    ):
        raise UndecidedError(
            "real games are played only by the bundled noisy learners on the uniform distribution"
        )
    if adversary is None or not isinstance(noise, Table):
        raise UndecidedError("real games need a named adversary and a table of flip rates")
    if horizon < 0:
        raise UndecidedError(f"a game cannot have {horizon} rounds")
    if not all(
        isinstance(number, int | Fraction) and 0 <= number <= 1 for number in (target, *_list_rates(noise))
    ):
        raise UndecidedError("real games need a target and flip rates that are fractions in [0, 1]")
    noise = Table(tuple((Fraction(x), Fraction(rate)) for x, rate in noise.entries), Fraction(noise.default))
    attributes = vars(learner) | {"beta": getattr(getattr(learner, "weights", None), "beta", None)}
    numbers = {name: str(value) for name, value in attributes.items() if isinstance(value, int | Fraction)}
    learner_id = f"{type(learner).__name__}{numbers}"
    return NoisyGame(build_learner, learner_id, Fraction(target), noise, adversary, horizon)


@dataclass(frozen=True)
class Experiment(ABC):
    """A random variable of `game`, whose mean is the quantity `name`."""

    name: str
    game: NoisyGame

    @property
    def value_range(self) -> tuple[Fraction, Fraction]:
        """The minimum and maximum of the random variable over all learners."""
        return Fraction(0), Fraction(self.game.horizon)

    @property
    def key(self) -> str:
        """An identifier of the random variable that is stable across processes."""
        return repr(self)

    @abstractmethod
    def observe_value(self, rng: Random) -> Fraction:
        """Play one game with a new learner and `rng`, and return the value of the random variable."""


@dataclass(frozen=True)
class LossExperiment(Experiment):
    """An experiment that measures the loss `name` of a game: abstentions, departures or excess mistakes.

    A round's flip is independent of its prediction, so an excess mistake is replaced by its conditional
    expectation. The substitution preserves the mean and narrows the range.
    """

    @property
    def value_range(self) -> tuple[Fraction, Fraction]:
        flip_rate = max(_list_rates(self.game.noise)) if self.name == "excess mistakes" else 0
        return Fraction(-flip_rate * self.game.horizon), Fraction(self.game.horizon)

    def observe_value(self, rng: Random) -> Fraction:
        transcript = self.game.play_game(self.game.build_learner(), rng)
        if self.name == "abstentions":
            return Fraction(transcript.abstentions)
        target, noise = self.game.target, _TableNoise(self.game.noise)
        outcomes = Counter(
            (prediction, int(x <= target), noise.get_rate(x).as_integer_ratio())  # A Fraction hashes slowly.
            for (x, _, _), prediction in zip(transcript.rounds, transcript.predictions, strict=True)
        )
        losses = (
            count * compute_round_loss(self.name, prediction, label, Fraction(*rate))
            for (prediction, label, rate), count in outcomes.items()
        )
        return Fraction(sum(losses))


class _BatchObserver:
    """A proxy for `learner` that records its batch number `update_index`, counted from 1."""

    def __init__(self, learner: NoisyThirds, update_index: int) -> None:
        self.learner, self._update_index = learner, update_index
        self.predict = learner.predict
        self.is_in_batch: list[bool] = []
        self.update_record: tuple[NoisyThirds, NoisyThirds, Sample] | None = None
        """Copies of the learner before and after the update, and the batch."""

    def update(self, x: Point, y: Label) -> None:
        learner = self.learner
        self.is_in_batch.append(is_in_batch := learner.batches + 1 == self._update_index)
        before = learner.copy() if is_in_batch and len(learner.sample) + 1 == learner.batch else None
        learner.update(x, y)
        if before is not None and learner.batches == self._update_index:
            self.update_record = before, learner.copy(), [*before.sample, (x, y)]


@dataclass(frozen=True)
class UpdateExperiment(Experiment):
    """The indicator that update `update_index` starts with the target and has the event `name`."""

    update_index: int
    distance: int = 0

    @property
    def value_range(self) -> tuple[Fraction, Fraction]:
        return Fraction(0), Fraction(1)

    def observe_value(self, rng: Random) -> Fraction:
        observer = _BatchObserver(self.game.build_learner(), self.update_index)
        self.game.play_game(observer, rng)
        return Fraction(observer.update_record is not None and self.has_event(*observer.update_record))

    def has_event(self, before: NoisyThirds, after: NoisyThirds, batch: Sample) -> bool:
        """Return whether the event `name` occurs in the update on `batch` from `before` to `after`."""
        if not is_surviving_threshold(before, self.game.target):
            return False
        if self.name == "removal_chance":
            return not is_surviving_threshold(after, self.game.target)
        if self.name == "stall_chance":
            return 3 * after.rho > 2 * before.rho
        return has_distant_survivor(after, batch, self.game.target, self.distance)


@dataclass(frozen=True)
class BatchAbstentionExperiment(Experiment):
    """The abstentions of Algorithm 6 on nature's rounds while it collects batch `update_index`."""

    update_index: int

    def observe_value(self, rng: Random) -> Fraction:
        observer = _BatchObserver(self.game.build_learner(), self.update_index)
        transcript = self.game.play_game(observer, rng)
        rows = zip(observer.is_in_batch, transcript.rounds, transcript.predictions, strict=True)
        losses = [
            compute_loss(prediction, y, injected)
            for is_counted, (_, y, injected), prediction in rows
            if is_counted
        ]
        return Fraction(losses.count(Loss.ABSTENTION))


@dataclass(frozen=True)
class WaitingExperiment(Experiment):
    """The indicator that Algorithm 6, after `history`, makes no update in the game."""

    history: Sample

    @property
    def value_range(self) -> tuple[Fraction, Fraction]:
        return Fraction(0), Fraction(1)

    def observe_value(self, rng: Random) -> Fraction:
        learner = self.game.build_learner()
        for x, y in self.history:
            learner.update(x, y)
        batch_count = learner.batches
        self.game.play_game(learner, rng)
        return Fraction(learner.batches == batch_count)
