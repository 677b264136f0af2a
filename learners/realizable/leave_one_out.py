"""Algorithm 3 of the thesis, and the incorrect two-sided rule that Algorithm 3 replaced (Remark 2.36)."""

from collections.abc import Hashable
from fractions import Fraction
from math import ceil
from typing import Any

from demur.internal.copyable import Copyable
from demur.learners.classes import ConceptClass
from demur.learners.incremental.gamma import Estimate, create_incremental_estimate
from demur.learners.realizable.alpha import compute_thesis_alpha, parse_alpha
from demur.learners.realizable.base import Figures, create_version_space
from demur.learners.reference_labelling import parse_reference, resolve_labelling
from demur.learners.types import ABSTAIN, Label, Point, Prediction


class LeaveOneOut(Copyable):
    """Predicts the reference label if at least α points would remain in Γ given that label."""

    catalog_name = "leave-one-out"
    _mutable = ("version_space", "estimate")
    order_free = True

    def __init__(
        self, concepts: ConceptClass, alpha: Fraction | int, reference: Any = None, *, literal: bool = False
    ) -> None:
        self.alpha = parse_alpha(alpha)
        self._min_size = ceil(self.alpha)
        self.reference = resolve_labelling(concepts, reference)
        self.version_space = create_version_space(concepts, literal)
        self.estimate = (Estimate if literal else create_incremental_estimate)(concepts, self.reference)

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        alpha = given["alpha"] if "alpha" in given else compute_thesis_alpha(horizon)
        return {"alpha": parse_alpha(alpha), "reference": parse_reference(concepts, given.get("reference"))}

    def predict(self, x: Point) -> Prediction:
        """Return the forced label of `x`, else `reference(x)` if a₀ ≥ α, else `ABSTAIN` (lines 5-11).

        a₀ is the size of Γ after restricting the class to the concepts that label `x` as `reference(x)`.
        """
        if (label := self.version_space.get_forced_label(x)) is not None:
            return label
        label = self.reference(x)
        if self.estimate.compute_restricted_size(x, label) >= self._min_size:  # a₀ ≥ α
            return label
        return ABSTAIN

    def update(self, x: Point, y: Label) -> None:
        self.version_space.add(x, y)
        self.estimate.add(x, y)

    def figures(self, x: Point) -> Figures:
        """Return γ before the round, and the sizes that are compared with α if `x` is not forced."""
        is_in_disagreement = self.version_space.get_forced_label(x) is None
        return {"γ": self.estimate.compute_size(), **(self._compute_sizes(x) if is_in_disagreement else {})}

    def _compute_sizes(self, x: Point) -> Figures:
        return {"a₀": self.estimate.compute_restricted_size(x, self.reference(x))}

    def state(self) -> Hashable:
        return self.version_space.get_state_key(), self.estimate.get_state_key(both_labels=False)


class TwoSidedLeaveOneOut(LeaveOneOut):
    """Predicts the label whose restriction has the larger Γ, if that Γ has at least α points."""

    catalog_name = "leave-one-out-two-sided"

    def predict(self, x: Point) -> Prediction:
        if (label := self.version_space.get_forced_label(x)) is not None:
            return label
        a_0, a_1 = self.estimate.compute_restricted_size(x, 0), self.estimate.compute_restricted_size(x, 1)
        if max(a_0, a_1) >= self._min_size:
            return 1 if a_1 > a_0 else 0
        return ABSTAIN

    def _compute_sizes(self, x: Point) -> Figures:
        return {
            "a₀": self.estimate.compute_restricted_size(x, 0),
            "a₁": self.estimate.compute_restricted_size(x, 1),
        }

    def state(self) -> Hashable:
        return self.version_space.get_state_key(), self.estimate.get_state_key(both_labels=True)
