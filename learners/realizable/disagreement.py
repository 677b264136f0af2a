"""The disagreement-based learner (thesis, Section 2.2), and CAL (Algorithm 1)."""

from collections.abc import Hashable
from typing import Any

from demur.internal.copyable import Copyable
from demur.internal.rationals import parse_integer
from demur.learners.classes import ConceptClass
from demur.learners.realizable.base import Figures, create_version_space
from demur.learners.types import Example, Label, Point, Prediction


class Disagreement(Copyable):
    """Abstains in the disagreement region, and commits to one concept after `budget` abstentions."""

    catalog_name = "disagreement"
    _mutable = ("version_space",)

    def __init__(self, concepts: ConceptClass, budget: int | None = None, *, literal: bool = False) -> None:
        self.concepts, self.budget = concepts, budget
        self.order_free = budget is None
        self.version_space = create_version_space(concepts, literal)
        self._requested: tuple[Example, ...] = ()
        self._is_committed, self._hypothesis = False, None

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        return {} if given.get("budget") is None else {"budget": parse_integer(given["budget"], "budget", 1)}

    def predict(self, x: Point) -> Prediction:
        if self._is_committed:
            return self.concepts.label(self._hypothesis, x)
        return self.version_space.get_forced_label(x)

    def update(self, x: Point, y: Label) -> None:
        if not self._is_committed and self.version_space.add(x, y) and self.budget is not None:
            self._requested += ((x, y),)
            if len(self._requested) == self.budget:
                self._is_committed, self._hypothesis = True, self.concepts.fit_target(self._requested)

    def figures(self, x: Point) -> Figures:
        return {} if self.budget is None else {"labels requested": len(self._requested)}

    def state(self) -> Hashable:
        return (
            (self._hypothesis,)
            if self._is_committed
            else (self.version_space.get_state_key(), self._requested)
        )
