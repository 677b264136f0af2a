"""The game: in each round an adversary injects a point or nature draws one, and the learner predicts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Final, NamedTuple, Protocol

from demur.internal.errors import InputError
from demur.internal.long_numbers import format_record
from demur.learners.classes import ConceptClass, VersionSpace
from demur.learners.distributions import Distribution
from demur.learners.noise import Noise
from demur.learners.protocol import AdversaryModel, Loss, compute_loss, play_round
from demur.learners.types import Label, Learner, Point, Prediction, Target

NO_TARGET: Final = ...
"""The sentinel for adaptively chosen labels. None is not usable: it denotes the empty concept."""


class Round(NamedTuple):
    x: Point
    y: Label
    injected: bool = False

    def __repr__(self) -> str:
        return format_record(self)


@dataclass(frozen=True)
class Transcript:
    predictions: tuple[Prediction, ...]
    mistakes: int
    abstentions: int
    """The number of abstentions on nature's rounds."""
    rounds: tuple[Round, ...] = ()
    flips: int = 0
    """The number of labels that noise flipped, which equals the target's mistakes."""

    __repr__ = format_record

    @property
    def total(self) -> int:
        return self.mistakes + self.abstentions

    @property
    def excess_mistakes(self) -> int:
        return self.mistakes - self.flips


@dataclass(slots=True)
class View:
    """The game state that the adversary observes. Only the game loop may mutate a `View`."""

    concepts: ConceptClass
    horizon: int
    distribution: Distribution | None
    target: Target
    history: list[tuple[Point, Label | None]] = field(default_factory=list)
    """A label is None while it is hidden from a `fixed` adversary."""
    predictions: list[Prediction] = field(default_factory=list)
    draw: Point | None = None
    """This round's draw, for a `peeking` adversary."""
    version_space: VersionSpace | None = None
    """The concepts that are consistent with `history`, or None if there is a target."""


class Adversary(Protocol):
    """The protocol of an adversary, which chooses in each round whether to inject a point.

    In a game without a target, the optional method `label(view, x, prediction)` chooses each unforced label.
    """

    def move(self, view: View) -> Point | None:
        """Return the point to inject, or None to let nature draw."""


def _build_transcript(rounds: Iterable[Round], predictions: list[Prediction], flips: int = 0) -> Transcript:
    rounds = tuple(rounds)
    pairs = zip(rounds, predictions, strict=True)
    losses = [
        compute_loss(prediction, y, injected) for (_, y, injected), prediction in pairs if prediction != y
    ]
    mistakes, abstentions = losses.count(Loss.MISTAKE), losses.count(Loss.ABSTENTION)
    return Transcript(tuple(predictions), mistakes, abstentions, rounds, flips)


def play(learner: Learner, rounds: Iterable[Round]) -> Transcript:
    """Play the fixed sequence `rounds` with `learner`, and return the transcript."""
    rounds = tuple(rounds)
    return _build_transcript(rounds, [play_round(learner, x, y) for x, y, _ in rounds])


def play_adversarial_game(
    learner: Learner,
    adversary: Adversary | None,
    concepts: ConceptClass,
    horizon: int,
    *,
    rng: Random,
    distribution: Distribution | None = None,
    target: Target = NO_TARGET,
    noise: Noise | None = None,
    model: AdversaryModel = AdversaryModel.STANDARD,
) -> Transcript:
    """Play `learner` for `horizon` rounds against `adversary`, and return the transcript.

    If `adversary` is None, every point is drawn from `distribution`. Without a `target`, `adversary` chooses
    each label that the history does not force. The default label is the opposite of the prediction, and 0
    after an abstention. Raise `InputError` if `noise` is given without `target`, or if a round needs a draw
    and `distribution` is None.
    """
    if noise is not None and target is NO_TARGET:
        raise InputError("noise requires a target whose labels it flips. Give a target.")
    view = View(concepts, horizon, distribution, target)
    view.version_space = concepts.create_version_space() if target is NO_TARGET else None
    peeking, fixed = model == AdversaryModel.PEEKING, model == AdversaryModel.FIXED
    rounds: list[Round] = []
    flips, revealed_count, batches = 0, 0, getattr(learner, "batches", None)
    for _ in range(horizon):
        if peeking and distribution is not None:
            view.draw = distribution.draw_point(rng)
        x = None if adversary is None else adversary.move(view)
        if not (injected := x is not None):
            if distribution is None:
                raise InputError(
                    f"round {len(rounds) + 1} is drawn by nature, but there is no distribution. Give one."
                )
            x = view.draw if peeking else distribution.draw_point(rng)
        prediction = learner.predict(x)
        y = _resolve_true_label(adversary, view, x, prediction)
        if noise is not None and noise.draw_flip(x, rng):
            y, flips = 1 - y, flips + 1
        learner.update(x, y)
        rounds.append(Round(x, y, injected))
        view.predictions.append(prediction)
        view.history.append((x, None if fixed else y))
        if fixed and (batches is None or batches != learner.batches):  # type: ignore[attr-defined]
            view.history[revealed_count:] = [(past.x, past.y) for past in rounds[revealed_count:]]
            revealed_count, batches = len(rounds), getattr(learner, "batches", None)
    return _build_transcript(rounds, view.predictions, flips)


def choose_label(adversary: Adversary | None, view: View, x: Point, prediction: Prediction) -> Label:
    """Return the label that `adversary` chooses for `x`, which is in the disagreement region.

    If `adversary` has no `label` method, return 1 if `prediction` is 0, and 0 otherwise.
    """
    choose = getattr(adversary, "label", None)
    return choose(view, x, prediction) if choose else int(prediction == 0)


def _resolve_true_label(adversary: Adversary | None, view: View, x: Point, prediction: Prediction) -> Label:
    if view.version_space is None:
        return view.concepts.label(view.target, x)
    if (y := view.version_space.get_forced_label(x)) is None:
        y = choose_label(adversary, view, x, prediction)
        if y not in (0, 1):
            raise InputError(f"round {len(view.history) + 1}: the adversary's label is {y!r}. Return 0 or 1.")
        view.version_space.restrict_to_label(x, y)
    return y
