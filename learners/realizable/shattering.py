"""Algorithm 2 of the thesis: the learner for a class of any VC dimension and a known distribution."""

from collections.abc import Hashable
from fractions import Fraction

from demur.internal.copyable import Copyable
from demur.internal.rationals import parse_integer
from demur.learners.classes import ConceptClass
from demur.learners.classes.line import ZERO
from demur.learners.distributions import Distribution
from demur.learners.incremental.lazy_sum import evaluate_sum
from demur.learners.incremental.rho import Probability, Rho, create_incremental_rho
from demur.learners.realizable.base import Figures
from demur.learners.types import ABSTAIN, Label, Point, Prediction

_ABSTENTION_RATIO = Fraction(3, 5)


class Shattering(Copyable):
    """At level k, abstains if ρₖ given each label is at least 0.6 ρₖ. The thresholds are αₖ = T^(−k)."""

    catalog_name = "shattering"
    _mutable = ("rho",)

    def __init__(
        self, concepts: ConceptClass, distribution: Distribution, horizon: int, *, literal: bool = False
    ) -> None:
        self.horizon = parse_integer(horizon, "horizon", 1)
        self.rho = Rho(concepts, distribution) if literal else create_incremental_rho(concepts, distribution)
        self.enter_level(concepts.vc_dimension)

    def enter_level(self, k: int) -> None:
        """Set the level to `k`, and recompute αₖ and ρₖ."""
        self.k, self._alpha_k = k, Fraction(1, self.horizon**k)
        self._rho_k = self.rho.compute_current_rho(k) if k else ZERO

    def _compute_split_rhos(self, x: Point) -> tuple[Probability, Probability]:
        """Return ρₖ(F^{x→0}) and ρₖ(F^{x→1}) for the point `x` at the current level k."""
        if (label := self.rho.space.get_forced_label(x)) is None:
            return self.rho.compute_restricted_rho(self.k, x, 0), self.rho.compute_restricted_rho(
                self.k, x, 1
            )
        return (ZERO, self._rho_k) if label else (self._rho_k, ZERO)

    def predict(self, x: Point) -> Prediction:
        """Return the label y of `x` with the larger ρₖ(F^{x→y}) (lines 4-9).

        A tie gives 0. Abstain if ρₖ(F^{x→0}) and ρₖ(F^{x→1}) are both at least 0.6 ρₖ(F). At level k = 0,
        return the forced label of `x`, or abstain if `x` is in the disagreement region (lines 15-19).
        """
        if self.k == 0:
            return self.rho.space.get_forced_label(x)
        rho_0, rho_1 = self._compute_split_rhos(x)
        if min(rho_0, rho_1) >= self._rho_k * _ABSTENTION_RATIO:
            return ABSTAIN
        return 1 if rho_1 > rho_0 else 0

    def update(self, x: Point, y: Label) -> None:
        """Restrict F to the example (`x`, `y`), and decrement k if ρₖ ≤ αₖ (lines 10-13 and 20)."""
        if self.k == 0 or self.rho.space.get_forced_label(x) is not None:
            self.rho.space.add(x, y)
        else:
            self.rho.restrict_to_label(x, y)
            self._rho_k = self.rho.compute_current_rho(self.k)
        if self.k > 0 and self._rho_k <= self._alpha_k:
            self.enter_level(self.k - 1)

    def figures(self, x: Point) -> Figures:
        if self.k == 0:
            return {"k": 0}
        rho_0, rho_1 = self._compute_split_rhos(x)
        return {
            "k": self.k,
            "ρ": evaluate_sum(self._rho_k),
            "ρ if 0": evaluate_sum(rho_0),
            "ρ if 1": evaluate_sum(rho_1),
        }

    def state(self) -> Hashable:
        return self.k, self.rho.space.get_state_key()
