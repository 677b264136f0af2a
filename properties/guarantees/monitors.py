"""Monitors, which check a guarantee's statement incrementally, one round at a time."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar

from demur.counterexamples.scenario import Scenario
from demur.internal.copyable import Copyable
from demur.internal.rationals import format_short_repr
from demur.learners.potentials import EvidenceRetired, Gamma, VotesSpent
from demur.learners.protocol import is_mistake
from demur.learners.types import Example, Label, Point, Prediction, Sample
from demur.properties.guarantees.guarantee import POTENTIAL, Guarantee, Monitor, get_parameters
from demur.symbolic.syntax.terms import Term
lazy from demur.symbolic.evaluation.evaluator import Valuation
lazy from demur.symbolic.reals import UndecidedError
lazy from demur.symbolic.syntax import printing


def format_prediction(prediction: Prediction) -> str:
    return "abstains" if prediction is None else f"predicts {prediction}"


def get_recorded_prediction(
    sample: Sample, predictions: Sequence[Prediction], history: Sample, x: Point
) -> Prediction:
    """Return the entry of `predictions` for the round of `sample` that queries `x` after `history`.

    Raise `UndecidedError` if `sample` has no such round.
    """
    index = len(history)
    if index < len(sample) and sample[index][0] == x and sample[:index] == history:
        return predictions[index]
    raise UndecidedError("the statement needs a prediction that the game did not record")


class ForcedLabelMonitor(Copyable):
    """Checks that the learner predicts each label that the history forces."""

    _mutable: ClassVar[tuple[str, ...]] = ("_version_space",)

    def __init__(self, guarantee: Guarantee, scenario: Scenario) -> None:
        self._version_space = scenario.concepts.create_version_space()

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> str | None:
        is_forced = not self._version_space.add(x, y)
        if not is_forced or prediction == y:
            return None
        return (
            f"The earlier rounds force the label {y} on {format_short_repr(x)}, "
            f"and the learner {format_prediction(prediction)}."
        )


class PartialForcedLabelMonitor(ForcedLabelMonitor):
    """A `ForcedLabelMonitor` restricted to the forced labels that the reference learner predicts."""

    _mutable = ("_version_space", "_reference_learner")

    def __init__(self, guarantee: Guarantee, scenario: Scenario) -> None:
        super().__init__(guarantee, scenario)
        self._reference_learner = scenario.build_learner()

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> str | None:
        reason = super().add_round(x, y, prediction)
        if reason is not None and self._reference_learner.predict(x) == y:
            return reason
        self._reference_learner.update(x, y)
        return None


class MistakeMonitor(Copyable):
    """Checks the mistake count after each round against the bound for that round count."""

    def __init__(self, guarantee: Guarantee, scenario: Scenario) -> None:
        self._guarantee, self._scenario = guarantee, scenario
        self._round_count = self._mistake_count = 0

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> str | None:
        self._round_count += 1
        if prediction != 1 - y:
            return None
        self._mistake_count += 1
        bound = self._guarantee.compute_prefix_bound(self._scenario, self._round_count)
        if self._mistake_count <= bound:
            return None
        return (
            f"By round {self._round_count} its mistake count is {self._mistake_count}. "
            f"The bound is {format_short_repr(bound)}."
        )


class PotentialMonitor(Copyable, ABC):
    """Checks that each mistake decreases a potential of the history by the amount that `alpha` requires."""

    _mutable = ("potential",)

    def __init__(self, guarantee: Guarantee, scenario: Scenario) -> None:
        self.potential = self.create_potential(scenario)
        self.alpha: Fraction = get_parameters(scenario)["alpha"]
        self.last_potential_drop = 0
        """The potential's decrease in the last round, or 0 if that round was exempt. Independent of α."""

    @abstractmethod
    def create_potential(self, scenario: Scenario) -> Gamma | EvidenceRetired | VotesSpent: ...

    @abstractmethod
    def describe_insufficient_drop(self, potential_drop: int) -> str | None:
        """Return a message if `potential_drop` is less than `alpha` requires of a mistake, else None."""

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> str | None:
        is_exempt = self.potential.exempt
        potential_drop = self.potential.add(x, y)
        self.last_potential_drop = 0 if is_exempt else potential_drop
        if (
            is_mistake(prediction, y)
            and not is_exempt
            and (shortfall := self.describe_insufficient_drop(potential_drop))
        ):
            return f"The learner is wrong on {format_short_repr(x)}, {shortfall}."
        return None


class StatementMonitor(Copyable):
    """Evaluates a statement about a history H, and optionally a next round (x, y), on the recorded rounds.

    A statement about a next round is evaluated in every round, and one about a history at each mistake. The
    evaluation is not incremental, so the running time is at least quadratic in the round count.
    """

    def __init__(self, guarantee: Guarantee, scenario: Scenario) -> None:
        self._guarantee, self._scenario = guarantee, scenario
        self._history: tuple[Example, ...] = ()
        self._predictions: tuple[Prediction, ...] = ()

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> str | None:
        self._history += ((x, y),)
        self._predictions += (prediction,)
        return (
            self._check_statement() if prediction == 1 - y or "x" in self._guarantee.variable_names else None
        )

    def _check_statement(self) -> str | None:
        """Return a message if the guarantee's statement is false on the recorded rounds, else None."""
        statement = self._guarantee.statement
        try:
            valuation = Valuation(self._get_values(), concepts=self._scenario.concepts)
        except UndecidedError:
            return None
        # The conclusion comes first, since it is usually true and the premises need not be evaluated then.
        if valuation.decide_condition(statement.conclusion) is False and all(
            map(valuation.decide_condition, statement.premises)
        ):
            return f"In round {len(self._history)}, {printing.format_text(statement.conclusion)} is false."
        return None

    def _get_values(self) -> dict[Term, Any]:
        """Return the values of the statement's variables in the last round."""
        history = self._history
        learner = partial(get_recorded_prediction, history, self._predictions)
        game_values: dict[str, Any] = {"L": learner, "H": history, "T": len(history)}
        if "x" in self._guarantee.variable_names:
            game_values = {
                "L": learner,
                "H": history[:-1],
                "x": history[-1][0],
                "y": history[-1][1],
            }
        variables = self._guarantee.statement.formula.free
        values = {
            variable: game_values[variable.value] for variable in variables if variable.value in game_values
        }
        return values | self._guarantee.get_values(variables - values.keys(), self._scenario)


class MonitorGroup:
    """The monitors of several guarantees, keyed by name."""

    def __init__(self, monitors: Mapping[str, Monitor]) -> None:
        self.monitors = monitors

    def copy(self) -> MonitorGroup:
        return MonitorGroup({name: monitor.copy() for name, monitor in self.monitors.items()})

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> tuple[str, str] | None:
        """Record the round (`x`, `y`, `prediction`) in each of `monitors`, up to the first violation.

        Return (guarantee name, reason) for that violation, or None if no guarantee is violated.
        """
        for name, monitor in self.monitors.items():
            if (reason := monitor.add_round(x, y, prediction)) is not None:
                return name, reason
        return None

    @property
    def last_potential_drop(self) -> int:
        """The decrease of the potential in the last round, or 0 if no potential is monitored."""
        monitor = self.monitors.get(POTENTIAL)
        return monitor.last_potential_drop if isinstance(monitor, PotentialMonitor) else 0
