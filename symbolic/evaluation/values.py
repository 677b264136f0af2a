"""Concepts and learners as Python functions, which are the values of function sorts in a search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from demur.internal.errors import InputError, UserCodeError
from demur.learners.classes import ConceptClass
from demur.learners.classes.line import LineClass
from demur.learners.external.adapter import BlackBox
from demur.learners.protocol import play_round
from demur.learners.types import Label, Learner, Point, Prediction, Sample, Target
from demur.symbolic.evaluation.data import Table
from demur.symbolic.reals import Ball, UndecidedError

ALL_ZEROS = Table((), 0)


@dataclass(frozen=True)
class Concept:
    """The concept `target` of `concepts`, as a function from points to labels.

    If `concepts` is finite, the label of a point outside its domain is 0.
    """

    concepts: ConceptClass
    target: Target

    def __call__(self, x: Point) -> Label:
        concepts = self.concepts
        if isinstance(concepts, LineClass):  # Its rule holds on all of the reals.
            return concepts.label(self.target, x)
        if (point := _normalize_point(concepts, x)) is not None:
            return concepts.label(self.target, point)
        if concepts.domain is None:
            raise UndecidedError(f"a concept of {concepts.name} on a point outside that class")
        return 0


def _normalize_point(concepts: ConceptClass, x: Point) -> Point | None:
    """Return the point of `concepts` that equals `x`, or None if `x` is not a point of `concepts`.

    Raise `UndecidedError` if `x` contains a `Ball`.
    """
    if _contains_ball(x):
        raise UndecidedError(f"whether an irrational number is a point of {concepts.name}")
    try:
        point = concepts.point(x)
    except UserCodeError:
        raise
    except InputError:
        return None
    return point if point == x else None


def _contains_ball(x: Point) -> bool:
    return isinstance(x, Ball) or (isinstance(x, tuple) and any(map(_contains_ball, x)))


def is_domain_point(concepts: ConceptClass, x: Point) -> bool:
    return _normalize_point(concepts, x) is not None


def list_concepts(concepts: ConceptClass) -> list[Concept]:
    return [Concept(concepts, target) for target in concepts.list_targets(get_domain(concepts))]


def check_sample(concepts: ConceptClass, sample: Sample, *points: Point) -> Sample:
    """Return `sample`. Raise `InputError` if a point in `sample` or `points` is not a point of `concepts`.

    A quantity on a concrete sort calls this check, because its Python function is correct only on the points
    of `concepts`.
    """
    for x in (*(x for x, _ in sample), *points):
        concepts.point(x)
    return sample


def get_domain(concepts: ConceptClass) -> Sequence[Point]:
    """Return every point of `concepts`. Raise `UndecidedError` if `concepts` has no finite domain."""
    if concepts.domain is None:
        raise UndecidedError("a question about every point of an infinite class")
    return concepts.domain


class Predictor:
    """A learner as a function of a history and a point, which reuses its state if the history is extended.

    `check_point` returns a validated point, and raises `InputError` for one outside the learner's domain.
    """

    def __init__(
        self, build_learner: Callable[[], Learner], check_point: Callable[[Point], Point] = lambda x: x
    ) -> None:
        self.build_learner, self.check_point = build_learner, check_point
        self.concepts: ConceptClass | None = None
        """The class that the learner was constructed for, if a term gave it one."""
        self._history: Sample = ()
        self._learner: Learner | None = None

    def replay_history(self, history: Sample) -> Learner:
        """Return the learner after the updates in `history`. The next call may mutate that learner."""
        learner, replayed_count = self._learner, len(self._history)
        if learner is None or history[:replayed_count] != self._history:
            learner, replayed_count = self.build_learner(), 0
        self._learner = None  # Invalidate the cache, since an update may raise after mutating the learner.
        for x, y in history[replayed_count:]:
            if isinstance(learner, BlackBox):
                play_round(
                    learner, self.check_point(x), int(y)
                )  # A user's update may rely on the prediction.
            else:
                learner.update(self.check_point(x), int(y))
        self._learner, self._history = learner, history
        return learner

    def __call__(self, history: Sample, x: Point) -> Prediction:
        learner = self.replay_history(history)
        return (learner.copy() if isinstance(learner, BlackBox) else learner).predict(self.check_point(x))
