"""Weighted majority that uses only the first label of each cell, so that repeated points have no effect."""

import math
from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from demur.internal.copyable import Copyable
from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution
from demur.learners.noisy.line_measure import get_line_measure
from demur.learners.noisy.parameters import parse_eta, require_thresholds
from demur.learners.noisy.weights import FastWeights, LiteralWeights, Weights
from demur.learners.types import Label, Point, Prediction


class FreshCellMajority(Copyable):
    """Weighted majority, with β = 1/(2(1−η)), over the thresholds between T² cells of equal D-mass."""

    catalog_name = "fresh-cell-majority"
    _mutable = ("weights",)

    def __init__(
        self,
        concepts: ConceptClass,
        horizon: int,
        distribution: Distribution | None = None,
        *,
        eta: Fraction,
        literal: bool = False,
    ) -> None:
        eta = self.resolve_parameters(concepts, horizon, {"eta": eta})["eta"]
        self.mass = get_line_measure(distribution)
        self.cell_count = horizon**2
        self.weights: Weights = (LiteralWeights if literal else FastWeights)(
            self.cell_count, 1 / (2 * (1 - eta))
        )

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        require_thresholds(concepts)
        return {"eta": parse_eta(given)}

    def find_cell(self, x: Point) -> int:
        """Return the index of the cell of `x`. Cells are closed on the right, and the first contains 0."""
        return max(0, math.ceil(self.mass.get_cumulative_mass(x) * self.cell_count) - 1)

    def predict(self, x: Point) -> Prediction:
        """Return the weighted majority label of `x`, or abstain if its cell has been labelled."""
        return self.weights.get_majority_label(self.find_cell(x))

    def update(self, x: Point, y: Label) -> None:
        """Update the weights with the label `y` for the cell of `x`, unless that cell is already labelled."""
        self.weights.add(self.find_cell(x), y)

    def state(self) -> Hashable:
        return self.weights.get_state_key()
