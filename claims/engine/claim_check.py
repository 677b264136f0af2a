"""Evaluation of a claim about a learner on the games of guard's trials."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.discovery import ClaimFile, load_claim
from demur.claims.engine.learner_binding import bind_learner, list_horizon_variables, list_learner_variables
from demur.claims.engine.witness import build_search_plan
from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError, UserCodeError
from demur.learners.types import Point, Prediction, Sample
from demur.properties.falsifier.variable_order import Plan, Slot, Values
from demur.properties.guarantees.guarantee import get_parameters, get_reference_function
from demur.properties.guarantees.monitors import get_recorded_prediction
from demur.properties.guarantees.registry import has_constructor_parameter
from demur.properties.guard.oracle import iter_learner_predictions
from demur.symbolic.evaluation.data import is_class, is_concept
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax import printing
from demur.symbolic.syntax.sorts import BOOL, INT, REAL
from demur.symbolic.syntax.terms import Term, iter_subterms, pair

_MAX_ASSIGNMENTS = 32
"""The maximum number of assignments for one prefix of a game."""


@dataclass(frozen=True)
class _Game:
    scenario: Scenario
    sample: Sample

    @cached_property
    def labellings(self) -> list[Any]:
        """The learner's reference labelling and a concept that fits `sample`, where they exist."""
        concepts, labellings = self.scenario.concepts, []
        for build_labelling in (
            partial(get_reference_function, self.scenario),
            lambda: Concept(concepts, concepts.fit_target(list(self.sample))),
        ):
            try:
                labellings.append(build_labelling())
            except UserCodeError:
                raise
            except InputError:
                continue
        return labellings


@dataclass
class ClaimCheck:
    """A guard check that evaluates a claim about `learner` on a scenario. Workers load it from `source`."""

    source: Claim | tuple[ClaimFile | str, str]
    learner: Any
    overrides: Mapping[str, Any]
    _has_decided_game: bool = field(default=False, init=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return ClaimCheck, (self.source, self.learner, self.overrides)  # The cached terms cannot be pickled.

    @cached_property
    def _claim(self) -> Claim:
        return self.source if isinstance(self.source, Claim) else load_claim(*self.source)

    @cached_property
    def _plan(self) -> Plan:
        return build_search_plan(bind_learner(self._claim, self.learner, self.overrides))

    @cached_property
    def _horizons(self) -> frozenset[Term]:
        return frozenset(list_horizon_variables(self._claim.statement))

    @cached_property
    def _learner_variables(self) -> list[Term]:
        return list_learner_variables(self._claim)

    @cached_property
    def _class_variables(self) -> list[Term]:
        return [v for v in self._claim.statement.variables if is_class(v.sort)]

    @cached_property
    def _next_label(self) -> Term | None:
        """The variable that the statement pairs with the next point, or None."""
        x, y = self._plan.roles.next_point, self._plan.roles.next_label
        parts = set(iter_subterms(self._plan.statement.formula))
        return y if x is not None and y is not None and pair(x, y) in parts else None

    @property
    def is_single_game(self) -> bool:
        """Whether the claim has a learner and a history, and one game supplies values for all variables."""
        if not self._learner_variables or (history := self._plan.roles.history) is None:
            return False
        return all(
            (v := slot.variable) is history
            or v is self._plan.class_term
            or slot.equals is not None
            or v.sort in (BOOL, INT, REAL, self._plan.point)
            or (is_concept(v.sort) and v.sort.arguments[0] == self._plan.point)
            for slot in self._plan.slots
        )

    def __call__(self, scenario: Scenario) -> str | None:
        violation = self.find_violation(scenario)
        return violation and violation[0]

    def is_decided(self, scenario: Scenario) -> bool:
        """Return whether `scenario` or an earlier game satisfied the premises and decided the conclusion.

        Coverage is a union over the games, so no game is evaluated after the first decided one.
        """
        if not self._has_decided_game:
            game = self._build_game(scenario)
            round_counts = range(len(game.sample), 0, -1)
            self._has_decided_game = any(self._is_prefix_decided(game, count) for count in round_counts)
        return self._has_decided_game

    def find_violation(self, scenario: Scenario) -> tuple[str, dict[str, Any]] | None:
        """Return the reason and the values by variable name if `scenario` refutes the claim, or else None."""
        game = self._build_game(scenario)
        sample, predictions = game.sample, tuple(iter_learner_predictions(scenario, game.sample))
        # A claim about a history is evaluated at each mistake and at the end, unless it is undecided there.
        checks_every_round = self._plan.roles.next_point is not None or not self._is_prefix_decided(
            game, len(sample)
        )
        for round_count, ((_, y), prediction) in enumerate(zip(sample, predictions, strict=True), 1):
            if not (checks_every_round or prediction == 1 - y or round_count == len(sample)):
                continue
            for values in self._iter_assignments(game, round_count):
                if (
                    not self._holds_on_recording(game, predictions, values)
                    and self._decide_claim(game, values) is False
                ):
                    conclusion = printing.format_text(self._claim.statement.conclusion)
                    by_name = {variable.value: value for variable, value in values.items()}
                    return f"In round {round_count}, {conclusion} is false.", by_name
        return None

    def _build_game(self, scenario: Scenario) -> _Game:
        sample = [(x, y) for x, y, _ in scenario.rounds]
        takes_horizon = has_constructor_parameter(scenario.learner, "horizon")
        if self._plan.roles.next_point is not None:
            # Trials seldom play a label that is already forced, so a few rounds are repeated.
            sample = [*sample, *sample[:2], *sample[-2:]][: scenario.horizon if takes_horizon else None]
        elif takes_horizon:
            # The claim gives such a learner T = len(H), so H must fill the horizon that it played with.
            sample += sample[-1:] * ((scenario.horizon or 0) - len(sample))
        return _Game(scenario, tuple(sample))

    def _is_prefix_decided(self, game: _Game, round_count: int) -> bool:
        assignments = self._iter_assignments(game, round_count) if round_count else ()
        return any(self._decide_claim(game, values) is not None for values in assignments)

    def _holds_on_recording(self, game: _Game, predictions: Sequence[Prediction], values: Values) -> bool:
        """Return whether the recorded `predictions` make the claim true, without running the learner."""
        statement = self._claim.statement
        substitutes = dict.fromkeys(self._class_variables, game.scenario.concepts)
        recording = {self._learner_variables[0]: partial(get_recorded_prediction, game.sample, predictions)}
        all_values: Values = {**substitutes, **values, **recording}
        valuation = Valuation(all_values, concepts=game.scenario.concepts)
        return valuation.decide_condition(statement.conclusion) is True or any(
            valuation.decide_condition(premise) is False for premise in statement.premises
        )

    def _decide_claim(self, game: _Game, values: Values) -> bool | None:
        """Return the conclusion's truth value on a new learner, as in the replay of a stored witness.

        Return None if it is undecided, or if `values` do not satisfy the premises.
        """
        statement, valuation = self._plan.statement, Valuation(values, concepts=game.scenario.concepts)
        if not all(map(valuation.decide_condition, statement.premises)):
            return None
        return valuation.decide_condition(statement.conclusion)

    def _iter_assignments(self, game: _Game, round_count: int) -> Iterator[Values]:
        """Yield assignments to all variables, for the first `round_count` rounds of `game`."""

        def extend_assignment(values: Values) -> Iterator[Values]:
            if len(values) == len(self._plan.slots):
                yield values
                return
            slot = self._plan.slots[len(values)]
            for value in self._list_candidates(slot, game, round_count, values):
                yield from extend_assignment(values | {slot.variable: value})

        return islice(extend_assignment({}), _MAX_ASSIGNMENTS)

    def _list_candidates(self, slot: Slot, game: _Game, round_count: int, values: Values) -> Sequence[Any]:
        """Return the values to try for `slot` in round `round_count`, given the earlier slots' `values`."""
        variable, roles, scenario = slot.variable, self._plan.roles, game.scenario
        x, y = game.sample[round_count - 1]
        if slot.equals is not None:
            with suppress(UndecidedError):
                return [Valuation(values, concepts=scenario.concepts).evaluate(slot.equals)]
            return []
        if variable is roles.history:
            return [game.sample[: round_count - (roles.next_point is not None)]]
        if variable is roles.next_point:
            return [x]
        if variable is self._next_label:
            return [y]
        if variable is self._plan.class_term:
            return [scenario.concepts]
        if variable in self._horizons:
            return list(dict.fromkeys([round_count, scenario.horizon or round_count]))
        if variable.sort == BOOL:
            return [y, 1 - y]
        if is_concept(variable.sort):
            return game.labellings
        if variable.sort not in (INT, REAL):
            points: list[Point] = [x, game.sample[0][0], game.sample[round_count - 2][0]]
            return list(dict.fromkeys(points))
        if variable.value == "alpha" and (value := get_parameters(scenario).get("alpha")) is not None:
            return [int(value) if variable.sort == INT else value]
        if isinstance(slot.hint, list | tuple | range):
            return slot.hint
        low, high = slot.low, slot.high
        start = low if low is not None else min(high - 1, Fraction(0)) if high is not None else Fraction(0)
        numbers = dict.fromkeys([start, start + 1, start + 2 if high is None else high])
        return [int(number) if variable.sort == INT else number for number in numbers]
