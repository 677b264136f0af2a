"""Estimates a noisy quantity from simulated games, and substitutes the estimate for its closed form."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from random import Random

from demur.properties.solver.noisy.confidence import compute_interval
from demur.properties.solver.noisy.experiments import Experiment
from demur.properties.trust import CLOSED_FORM, record_assumption
from demur.symbolic.reals import Real, UndecidedError, enclose_interval

type Estimator = Callable[[Experiment], Real]

_estimator: ContextVar[Estimator | None] = ContextVar("estimator", default=None)


def use_estimator(estimator: Estimator) -> AbstractContextManager[object]:
    """Return a context manager in which `evaluate_quantity` calls `estimator` instead of a closed form."""
    return _estimator.set(estimator)


def evaluate_quantity(
    compute_closed_form: Callable[[], Real], create_experiment: Callable[[], Experiment]
) -> Real:
    """Return the value of the estimator set by `use_estimator` on `create_experiment()`.

    If no estimator is set, return `compute_closed_form()` and record the assumption `CLOSED_FORM`.
    """
    if (estimator := _estimator.get()) is not None:
        return estimator(create_experiment())
    value = compute_closed_form()
    record_assumption(CLOSED_FORM)
    return value


@dataclass(frozen=True)
class GameEstimate:
    """The sample mean of the quantity `name` in `game_count` simulated games, and its confidence interval."""

    name: str
    game_count: int
    horizon: int
    mean: Fraction
    low: Fraction
    high: Fraction

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    def get_interval(self) -> Real:
        return self.mean if self.is_exact else enclose_interval(self.low, self.high)

    def get_mean(self) -> Real:
        """Return `mean`, as a ball that is displayed as approximate unless the estimate is exact."""
        return self.mean if self.is_exact else enclose_interval(self.mean, self.mean)


def _get_estimate(estimates: Mapping[str, GameEstimate], experiment: Experiment) -> GameEstimate:
    if experiment.key not in estimates:
        raise UndecidedError(f"no real game was played for {experiment.name}")
    return estimates[experiment.key]


def use_intervals(estimates: Mapping[str, GameEstimate]) -> AbstractContextManager[object]:
    """Return a context manager in which each quantity evaluates to its interval in `estimates`.

    `estimates` is keyed by `Experiment.key`.
    """
    return use_estimator(lambda experiment: _get_estimate(estimates, experiment).get_interval())


def use_sample_means(estimates: Mapping[str, GameEstimate]) -> AbstractContextManager[object]:
    """Return a context manager in which each quantity evaluates to its mean in `estimates`.

    `estimates` is keyed by `Experiment.key`.
    """
    return use_estimator(lambda experiment: _get_estimate(estimates, experiment).get_mean())


class GameSample:
    """The values of `experiment` in independent games. The seed depends only on the experiment."""

    def __init__(self, experiment: Experiment, error_probability: Fraction) -> None:
        self.experiment, self._error_probability = experiment, error_probability
        self._rng = Random(experiment.key)
        self._counts: Counter[Fraction] = Counter()
        initial_state = self._rng.getstate()
        self._counts[experiment.observe_value(self._rng)] += 1
        self.is_exact = self._rng.getstate() == initial_state
        """Whether the first game used no random number, so that all games are identical."""
        self.estimate = self.project_estimate(1)

    def play_games(self, game_count: int) -> None:
        """Add `game_count` games to the sample, and update `estimate`."""
        self._counts.update(self.experiment.observe_value(self._rng) for _ in range(game_count))
        self.estimate = self.project_estimate(1)

    def project_estimate(self, factor: int) -> GameEstimate:
        """Return the estimate for the sample with each count multiplied by `factor`.

        The confidence interval is valid only if `factor` is 1.
        """
        counts = {value: count * factor for value, count in self._counts.items()}
        game_count = sum(counts.values())
        mean = Fraction(sum(value * count for value, count in counts.items()), game_count)
        low, high = (
            (mean, mean)
            if self.is_exact
            else compute_interval(counts, *self.experiment.value_range, self._error_probability)
        )
        return GameEstimate(self.experiment.name, game_count, self.experiment.game.horizon, mean, low, high)
