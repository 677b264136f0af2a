"""Algorithms 6 and 7 of the thesis: collect M noisy labels, then remove the thresholds with high error."""

import collections
from collections.abc import Hashable
from fractions import Fraction
from typing import Any

from demur.internal.copyable import Copyable
from demur.internal.errors import InputError
from demur.internal.rationals import is_at_most
from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution
from demur.learners.noisy.line_measure import get_line_measure
from demur.learners.noisy.parameters import require_thresholds, resolve_batch_parameters
from demur.learners.noisy.version_space import FastSurvivors, LiteralSurvivors, Span, Survivors
from demur.learners.realizable.alpha import parse_alpha
from demur.learners.realizable.base import Figures
from demur.learners.types import ABSTAIN, Example, Label, Point, Prediction


class _BatchLearner(Copyable):
    """The base class of the thesis's Algorithms 6 and 7, which prune thresholds after every `batch` examples.

    The batch S is a multiset, and pruning retains a threshold whose excess error equals Δ = `slack`.
    """

    _mutable = ("survivors", "sample")

    def __init__(self, parameters: dict[str, Any], distribution: Distribution | None, literal: bool) -> None:
        self.mass = get_line_measure(distribution)
        self.batch: int = parameters["batch"]
        self.slack: Fraction = parameters["slack"]
        self.survivors: Survivors = LiteralSurvivors() if literal else FastSurvivors()
        self.sample: list[Example] = []
        self.batches = 0
        self._begin_batch()

    def _begin_batch(self) -> None:
        self.span = self.survivors.get_span()
        self.rho = self._compute_rho(self.span)

    def _compute_rho(self, span: Span | None) -> Fraction:
        """Return ρ₁, the mass of the disagreement region of the thresholds with the given `span`."""
        return (
            Fraction(0)
            if span is None
            else self.mass.get_strict_cumulative_mass(span[1]) - self.mass.get_cumulative_mass(span[0])
        )

    def _get_forced_label(self, x: Point) -> Prediction:
        low, high = self.span
        return 1 if is_at_most(x, low) else 0 if is_at_most(high, x) else ABSTAIN

    def _collect_example(self, x: Point, y: Label) -> None:
        self.sample.append((x, y))
        if len(self.sample) == self.batch:
            self.survivors.prune_thresholds(self.sample, self.slack)
            self.sample = []
            self.batches += 1
            self._begin_batch()

    def figures(self, x: Point) -> Figures:
        return {"ρ₁": self.rho, "batches": self.batches, "collected": len(self.sample)}

    def state(self) -> Hashable:
        return self.survivors.get_state_key(), frozenset(collections.Counter(self.sample).items())


class NoisyThirds(_BatchLearner):
    """Algorithm 6: abstain on the disagreement region, and learn only from its middle third."""

    catalog_name = "noisy-thirds"

    def __init__(
        self,
        concepts: ConceptClass,
        horizon: int | None = None,
        distribution: Distribution | None = None,
        *,
        eta: Fraction | None = None,
        batch: int | None = None,
        slack: Fraction | None = None,
        literal: bool = False,
    ) -> None:
        given = {"eta": eta, "batch": batch, "slack": slack}
        super().__init__(self.resolve_parameters(concepts, horizon, given), distribution, literal)

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        require_thresholds(concepts)
        return resolve_batch_parameters(horizon, given)

    def _begin_batch(self) -> None:
        """Recompute `span`, `rho` and the `middle_third` of the disagreement region (lines 18-20).

        If the distribution has atoms, each endpoint is the least point of its quantile.
        """
        super()._begin_batch()
        low = self.span[0]
        cuts = (
            self.mass.find_quantile(self.mass.get_cumulative_mass(low) + self.rho * Fraction(i, 3))
            for i in (1, 2)
        )
        self.middle_third = tuple(max(low, cut) for cut in cuts)

    def predict(self, x: Point) -> Prediction:
        """Return the label of `x` if all remaining thresholds agree, and otherwise abstain (lines 7-11)."""
        return self._get_forced_label(x)

    def update(self, x: Point, y: Label) -> None:
        """Add the example (`x`, `y`) to the batch if `x` is in the middle third (lines 13-17)."""
        if is_at_most(self.middle_third[0], x) and is_at_most(x, self.middle_third[1]):
            self._collect_example(x, y)


class NoisyBatches(_BatchLearner):
    """Algorithm 7: predict the label whose restriction has the larger ρ₁, and update after every M rounds."""

    catalog_name = "noisy-batches"

    def __init__(
        self,
        concepts: ConceptClass,
        horizon: int | None = None,
        distribution: Distribution | None = None,
        *,
        eta: Fraction | None = None,
        batch: int | None = None,
        slack: Fraction | None = None,
        alpha: Fraction | None = None,
        literal: bool = False,
    ) -> None:
        parameters = self.resolve_parameters(
            concepts, horizon, {"eta": eta, "batch": batch, "slack": slack, "alpha": alpha}
        )
        super().__init__(parameters, distribution, literal)
        self.alpha: Fraction = parameters["alpha"]

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        parameters = NoisyThirds.resolve_parameters(concepts, horizon, given)
        if given.get("alpha") is not None:
            return parameters | {"alpha": parse_alpha(given["alpha"])}
        if horizon is None:
            raise InputError("the default alpha is 1/T, and there is no horizon. Give alpha or horizon.")
        return parameters | {"alpha": Fraction(1, horizon)}

    def compute_restricted_rho(self, x: Point, y: Label) -> Fraction:
        """Return ρ₁ of the remaining thresholds that label `x` as `y`."""
        return self._compute_rho(self.survivors.get_restricted_span(x, y))

    def predict(self, x: Point) -> Prediction:
        """Return the label y of `x` with the larger ρ₁(F^{x→y}) (lines 4-16).

        A tie gives 0. Abstain if ρ₁(F^{x→0}) and ρ₁(F^{x→1}) are both at least 3/5 of ρ₁(F). Once ρ₁(F) <
        `alpha`, predict only if all remaining thresholds agree on `x`.
        """
        if self.rho < self.alpha:
            return self._get_forced_label(x)
        rho_0, rho_1 = self.compute_restricted_rho(x, 0), self.compute_restricted_rho(x, 1)
        if min(rho_0, rho_1) >= Fraction(3, 5) * self.rho:
            return ABSTAIN
        return int(rho_1 > rho_0)

    def update(self, x: Point, y: Label) -> None:
        """Add (`x`, `y`) to `sample`, and prune once `sample` has `batch` examples (lines 18-23)."""
        self._collect_example(x, y)
