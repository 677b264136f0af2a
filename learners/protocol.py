"""The rules of the game: the round step, the loss of a round, the objectives and the adversary models."""

from collections.abc import Iterable, Iterator
from enum import IntEnum, StrEnum
from fractions import Fraction
from typing import Self

from demur.internal.errors import InputError
from demur.internal.suggestions import format_unknown_name
from demur.learners.types import Example, Label, Learner, Point, Prediction


class AdversaryModel(StrEnum):
    STANDARD = "standard"
    """The adversary moves before the draw, and observes all past points, labels and predictions."""
    PEEKING = "peeking"
    """The adversary observes the history and the current round's draw before it moves."""
    FIXED = "fixed"
    """The adversary observes the labels of a batch only after the learner increments `batches`."""


class Loss(IntEnum):
    """The loss of one round. The solver uses the values as array indices."""

    NONE = 0
    MISTAKE = 1
    ABSTENTION = 2


_NONE, _MISTAKE, _ABSTENTION = Loss  # Globals are faster to look up than members.


class Objective(StrEnum):
    """The loss that a search maximises or a bound limits: mistakes, abstentions or their total."""

    MISTAKES = "mistakes"
    ABSTENTIONS = "abstentions"
    TOTAL = "total"

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Return the objective whose value is `name`. Raise `InputError` if `name` is unknown."""
        if name not in list(cls):
            raise InputError(format_unknown_name("objective", name, map(str, cls)))
        return cls(name)

    def includes_loss(self, loss: Loss) -> bool:
        return bool(self.sum_losses(loss is _MISTAKE, loss is _ABSTENTION))

    def sum_losses(self, mistake_count: int, abstention_count: int) -> int:
        """Return `mistake_count` for MISTAKES, `abstention_count` for ABSTENTIONS, or their sum for TOTAL."""
        mistakes = 0 if self is Objective.ABSTENTIONS else mistake_count
        return mistakes + (0 if self is Objective.MISTAKES else abstention_count)


def is_mistake(prediction: Prediction, y: Label) -> bool:
    """Return whether `prediction` is the label opposite to `y`. Return False for an abstention."""
    return prediction is not None and prediction != y


def compute_loss(prediction: Prediction, y: Label, injected: bool = False) -> Loss:
    """Return the `Loss` of `prediction` for the label `y`. An abstention has no loss if `injected`."""
    if prediction is None:
        return _NONE if injected else _ABSTENTION
    return _NONE if prediction == y else _MISTAKE


def compute_expected_excess[Rate: (Fraction, float)](
    prediction: Prediction, true_label: Label, flip_rate: Rate
) -> Rate:
    """Return the expected number of mistakes of `prediction` minus that of predicting `true_label`.

    The observed label is `true_label`, flipped with probability `flip_rate`.
    """
    if prediction is None:
        return -flip_rate
    return (1 - 2 * flip_rate) * is_mistake(prediction, true_label)


def count_mistakes(predictions: Iterable[Prediction], examples: Iterable[Example]) -> int:
    """Return the number of `predictions` that are mistakes on `examples`, up to the shorter length."""
    return sum(map(is_mistake, predictions, [y for _, y in examples]))


def play_round(learner: Learner, x: Point, y: Label) -> Prediction:
    """Call `learner.predict(x)` and then `learner.update(x, y)`, and return the prediction."""
    prediction = learner.predict(x)
    learner.update(x, y)
    return prediction


def iter_predictions(learner: Learner, examples: Iterable[Example]) -> Iterator[Prediction]:
    """Yield `learner.predict(x)` for each (x, y) of `examples`, and then call `learner.update(x, y)`."""
    for x, y in examples:
        yield learner.predict(x)
        learner.update(x, y)
