"""Algorithm 4 of the thesis: the learner for axis-aligned boxes."""

from collections.abc import Hashable
from fractions import Fraction
from math import ceil
from typing import Any

from demur.internal.copyable import Copyable
from demur.internal.errors import InputError
from demur.learners.classes import Boxes, ConceptClass
from demur.learners.incremental.box_witnesses import Evidence, SortedEvidence
from demur.learners.realizable.alpha import compute_thesis_alpha, parse_alpha
from demur.learners.realizable.base import Figures, create_version_space
from demur.learners.types import ABSTAIN, Label, Point, Prediction


class BoxEvidence(Copyable):
    """Predicts 0 if α distinct rounds each have a coordinate between x and the box around the positives."""

    catalog_name = "box-evidence"
    _mutable = ("version_space", "evidence")

    def __init__(self, concepts: ConceptClass, alpha: Fraction | int, *, literal: bool = False) -> None:
        if not isinstance(concepts, Boxes):
            raise InputError(f"box-evidence does not run on class {concepts.name}. Use class boxes.")
        self.alpha = parse_alpha(alpha)
        self._min_witnesses = ceil(self.alpha)
        self.version_space = create_version_space(concepts, literal)
        self.evidence = Evidence() if literal else SortedEvidence(concepts.dimension)
        self._has_positive = False

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        return {"alpha": parse_alpha(given["alpha"] if "alpha" in given else compute_thesis_alpha(horizon))}

    def predict(self, x: Point) -> Prediction:
        """Return the forced label of `x`, else 0 if `x` has at least α witnesses, else `ABSTAIN`.

        Before the first positive example, return 0. This rule is lines 4-12 of Algorithm 4.
        """
        if not self._has_positive:
            return 0
        if (label := self.version_space.get_forced_label(x)) is not None:
            return label
        if self.evidence.count_witnesses(x) >= self._min_witnesses:
            return 0
        return ABSTAIN

    def update(self, x: Point, y: Label) -> None:
        self.version_space.add(x, y)
        self.evidence.add(x, y)
        self._has_positive |= y == 1

    def figures(self, x: Point) -> Figures:
        is_in_disagreement = self._has_positive and self.version_space.get_forced_label(x) is None
        return {
            "live evidence": self.evidence.count_live_pairs(),
            **({"witnesses": self.evidence.count_witnesses(x)} if is_in_disagreement else {}),
        }

    def state(self) -> Hashable:
        return self.version_space.get_state_key(), self.evidence.get_state_key(self._min_witnesses)
