"""Validation of a witness on the learner's implementation, without closed forms.

A quantity that has a closed form is replaced by a confidence interval from real games, and games are added
until the statement is decided for every value in the intervals.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import sumprod

from demur.claims.claim import Claim
from demur.claims.engine.witness import build_search_plan
from demur.counterexamples.json_io import format_json_line
from demur.properties.falsifier.value_codec import encode_values
from demur.properties.falsifier.variable_order import Values
from demur.properties.solver.noisy.estimation import GameEstimate, GameSample, use_estimator
from demur.properties.solver.noisy.experiments import Experiment
from demur.properties.trust import EXACT_EVALUATION, STATISTICAL_TEST, collect_assumptions
from demur.symbolic.reals import Real, UndecidedError
from demur.symbolic.syntax.terms import all_of

ERROR_PROBABILITY = Fraction(1, 10**9)
"""The total error probability for one claim. The k-th sampled quantity gets the fraction 1/(k(k + 1))."""
MAX_ROUNDS = 2_000_000
"""The maximum number of rounds of real games for one claim."""
_PILOT_ROUNDS = 200_000
"""After this many rounds, a test stops if its sample shows that `MAX_ROUNDS` will not be enough."""
_GROWTH_DIVISOR = 8
"""The divisor of a sample's size that gives the number of games that each step of a test adds."""


@dataclass(frozen=True)
class Validation:
    """The result of validating one witness. `refutes` is true if the witness refutes the claim."""

    refutes: bool
    trusts: tuple[str, ...] = ()
    estimates: Mapping[str, GameEstimate] = field(default_factory=dict)
    """The estimates from real games, by experiment key."""
    means_refute: bool = False
    """Whether the test is inconclusive although the sample means violate the claim."""
    reason: str = ""
    """The reason why real games do not refute the claim. Empty if no game was needed."""


class WitnessValidator:
    """A validator of witnesses of `claim`.

    All statistical tests of one validator share one error probability and a limit of `MAX_ROUNDS` played
    rounds.
    """

    def __init__(self, claim: Claim) -> None:
        statement = claim.refutation_target
        self._plan = build_search_plan(claim)
        self._violation = all_of(*statement.premises, ~statement.conclusion)
        self._samples: dict[str, GameSample] = {}
        self._used: dict[str, GameSample] = {}
        """The samples that the last evaluation read."""
        self._validations: dict[str, Validation] = {}
        self._is_over_limit = False
        self.rejection = ""
        """The reason for the first rejection by `check_witness`, or an empty string."""

    def check_witness(self, values: Values) -> None:
        """Raise `UndecidedError` unless real games confirm the closed form's violation at `values`."""
        if (validation := self.validate_witness(values)).refutes:
            return
        self.rejection = self.rejection or (
            f"a closed form violates the claim at {format_json_line(encode_values(self._plan, values))}, but "
            + (validation.reason or "the real learner cannot be played there")
        )
        raise UndecidedError("real games do not confirm a closed form's violation")

    def validate_witness(self, values: Values) -> Validation:
        """Return the cached `Validation` of whether `values` satisfy the premises but not the conclusion."""
        key = repr(encode_values(self._plan, values))
        if key not in self._validations:
            self._validations[key] = self._run_test(values)
        return self._validations[key]

    @property
    def _played_rounds(self) -> int:
        return sum(_count_rounds(sample.estimate) for sample in self._samples.values())

    def _get_sample(self, experiment: Experiment) -> GameSample:
        if experiment.key not in self._samples:
            if self._played_rounds + experiment.game.horizon > MAX_ROUNDS:
                self._is_over_limit = True
                raise UndecidedError(f"a game of {experiment.game.horizon:,} rounds exceeds the limit")
            index = len(self._samples) + 1
            self._samples[experiment.key] = GameSample(experiment, ERROR_PROBABILITY / (index * (index + 1)))
        return self._used.setdefault(experiment.key, self._samples[experiment.key])

    def _evaluate_violation(self, values: Values, get_value: Callable[[GameSample], Real]) -> bool | None:
        """Return whether `values` violate the claim, or None if that is undecided.

        `get_value(sample)` returns the value to use for each sampled quantity.
        """
        self._used = {}
        with use_estimator(lambda experiment: get_value(self._get_sample(experiment))):
            return self._plan.create_valuation(values).confirm_condition(self._violation)

    def _run_test(self, values: Values) -> Validation:
        self._is_over_limit = False
        samples: dict[str, GameSample] = {}
        with collect_assumptions() as trusts:
            while True:
                refutes = self._evaluate_violation(values, lambda sample: sample.estimate.get_interval())
                samples |= self._used
                if refutes is not None or not self._extend_samples(values):
                    break
        estimates = {key: sample.estimate for key, sample in samples.items()}
        if refutes:
            is_exact = all(sample.is_exact for sample in samples.values())
            method = EXACT_EVALUATION if is_exact else STATISTICAL_TEST
            return Validation(True, (method, *sorted(trusts)), estimates)
        if not samples and not self._is_over_limit:
            return Validation(False)
        means_refute = refutes is None and self._evaluate_violation(
            values, lambda sample: sample.estimate.get_mean()
        )
        if means_refute or self._is_over_limit:
            reason = f"a statistical test would need over {MAX_ROUNDS:,} rounds of real games"
        else:
            reason = "real games of the learner show no violation"
        return Validation(False, (), estimates, bool(means_refute), reason)

    def _extend_samples(self, values: Values) -> bool:
        """Add games to the inexact samples of the last evaluation, and return whether any were added.

        Return False if all samples are exact, if the games would exceed `MAX_ROUNDS`, or if, after
        `_PILOT_ROUNDS`, the intervals projected to `MAX_ROUNDS` do not confirm the violation at `values`.
        """
        samples = [sample for sample in self._used.values() if not sample.is_exact]
        game_counts = [sample.estimate.game_count // _GROWTH_DIVISOR + 1 for sample in samples]
        horizons = [max(1, sample.estimate.horizon) for sample in samples]
        remaining_rounds = MAX_ROUNDS - self._played_rounds
        if not samples or sumprod(game_counts, horizons) > remaining_rounds:
            return False
        played_rounds = sum(_count_rounds(sample.estimate) for sample in samples)
        if played_rounds >= _PILOT_ROUNDS and samples[0].estimate.game_count > 1:
            factor = remaining_rounds // played_rounds + 2
            if not self._evaluate_violation(
                values, lambda sample: sample.project_estimate(factor).get_interval()
            ):
                return False
        for sample, game_count in zip(samples, game_counts, strict=True):
            sample.play_games(game_count)
        return True


def _count_rounds(estimate: GameEstimate) -> int:
    return estimate.game_count * max(1, estimate.horizon)
