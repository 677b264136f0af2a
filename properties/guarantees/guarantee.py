"""A guarantee of a learner, and the profile that lists a reference learner's guarantees."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Protocol, Self

from demur.counterexamples.field_codecs import CUSTOM
from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError, UserCodeError
from demur.learners.classes import ConceptClass, HalfPlanes, HalfSpaces
from demur.learners.distributions import Uniform
from demur.learners.protocol import AdversaryModel
from demur.learners.reference_labelling import get_zero_label, resolve_labelling
from demur.learners.types import Label, Point, Prediction
from demur.symbolic.syntax.sorts import BOOL
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term, all_of, iter_subterms
lazy from demur.symbolic.evaluation.data import Table
lazy from demur.symbolic.evaluation.evaluator import Valuation
lazy from demur.symbolic.evaluation.values import ALL_ZEROS, Concept
lazy from demur.symbolic.reals import Real, UndecidedError
lazy from demur.symbolic.syntax import printing

FORCED, POTENTIAL, MISTAKES, ATTACKABLE = "forced-labels", "potential", "mistake-bound", "attackable-bound"
EXCESS, ABSTENTIONS = "excess-mistake-bound", "abstention-bound"

_DESCRIPTIONS = {
    FORCED: "it gives the label that the history forces",
    MISTAKES: "at most {bound} mistakes",
    ATTACKABLE: "at most {bound} attackable points",
    EXCESS: "expected excess mistakes at most {bound}",
    ABSTENTIONS: "expected abstentions at most {bound}",
}

type Parameters = Mapping[str, Any]
type ValueGetter = Callable[[Scenario], Any]
"""A function that returns a variable's value in a scenario, or None if it is undefined there."""


class Monitor(Protocol):
    """The incremental form of a statement about single rounds or histories."""

    def add_round(self, x: Point, y: Label, prediction: Prediction) -> str | None:
        """Record the round (`x`, `y`) with the learner's `prediction`.

        Return a message if the round violates the guarantee, and None otherwise. After a violation, the
        monitor must not be used again.
        """

    def copy(self) -> Self: ...


def get_parameters(scenario: Scenario) -> Parameters:
    """Return the parameters of `scenario.learner`, without defaults."""
    assert scenario.learner is not None
    return scenario.learner.parameters


def get_reference_function(scenario: Scenario) -> Callable[[Point], Label]:
    reference = get_parameters(scenario).get("reference")
    function = resolve_labelling(scenario.concepts, reference)
    if function is get_zero_label:
        return ALL_ZEROS
    return (
        function
        if callable(reference) or isinstance(reference, str)
        else Concept(scenario.concepts, reference)
    )


_STANDARD_VARIABLES: dict[str, ValueGetter] = {
    "F": lambda scenario: scenario.concepts,
    "T": lambda scenario: scenario.horizon,
    "f": get_reference_function,
    # A game without a distribution has no draws, so it is a game on every distribution.
    "D": lambda scenario: scenario.distribution or Uniform(),
    # Statements depend on the flip rates only through their upper bound.
    "noise": lambda scenario: Table((), scenario.noise.bound if scenario.noise else Fraction(0)),
}
_GAME_VARIABLES = frozenset({"D", "noise", "adversary", "peeker"})
"""The variables that an attack may choose, unlike the class, the horizon and the parameters."""

QUANTIFIED_VARIABLES = frozenset(
    {"L", "H", "x", "y", "S", "attack", "label", "target", "a_star", "adversary", "peeker"}
)
"""The variables that range over all plays of a scenario. Premises on them do not restrict the scenario."""


@dataclass(frozen=True, eq=False)
class Guarantee:
    """A statement about the learner `L`, in the form that check, guard, attack, sweep and the manual read.

    Methods take a scenario of the reference learner with resolved parameters (`to_reference_scenario`). A
    variable's value is read from `variables`, else from the scenario (`F`, `T`, `f`, `D`, `noise`), else from
    the learner's parameter of the same name.
    """

    name: str
    """The identifier in guard's output and in fixtures, such as "mistake-bound"."""
    statement: Statement
    """The statement, with `L` free. The conclusion of a bound has the form `loss <= bound`."""
    learner: Term | None = None
    """The reference learner's definition. None in a user's statement."""
    monitor_factory: Callable[[Guarantee, Scenario], Monitor] | None = None
    variables: Mapping[str, ValueGetter] = field(default_factory=dict)
    required_parameters: Parameters = field(default_factory=dict)
    """The parameter values that the Python learner must have to match `learner`. None means unset."""
    template: str = ""
    """A format string that overrides the default description of `name`. It may contain `{bound}`."""
    per_label: bool = False
    """Whether an attackable bound counts the points of each label separately."""

    @property
    def theorem(self) -> Statement:
        """The statement about the reference learner, which a bundled claim proves or refutes."""
        assert self.learner is not None
        return self.statement.where(L=self.learner)

    @property
    def bound(self) -> Term:
        return self.statement.conclusion.arguments[1]

    @cached_property
    def description(self) -> str:
        template = self.template or _DESCRIPTIONS[self.name]
        return template.format(bound=printing.format_text(self.bound)) if "{bound}" in template else template

    @cached_property
    def variable_names(self) -> frozenset[str]:
        return frozenset(variable.value for variable in self.statement.formula.free)

    @property
    def is_expectation(self) -> bool:
        return not self.variable_names.isdisjoint({"adversary", "peeker"})

    @property
    def allows_peeking(self) -> bool:
        return "peeker" in self.variable_names

    @cached_property
    def class_term(self) -> Term | None:
        """The first term in `statement` that denotes a concept class, or None."""
        return next((term for term in iter_subterms(self.statement.formula) if _is_class(term)), None)

    @cached_property
    def setting_premises(self) -> tuple[Term, ...]:
        """The premises on the class, the horizon and the parameters."""
        excluded = QUANTIFIED_VARIABLES | _GAME_VARIABLES
        return tuple(
            premise for premise in self.statement.premises if not _mentions_variable(premise, excluded)
        )

    @cached_property
    def game_premises(self) -> tuple[Term, ...]:
        """The premises on the distribution, the noise and the adversary."""
        excluded = QUANTIFIED_VARIABLES - _GAME_VARIABLES
        return tuple(
            premise
            for premise in self.statement.premises
            if _mentions_variable(premise, _GAME_VARIABLES) and not _mentions_variable(premise, excluded)
        )

    @cached_property
    def _setting_condition(self) -> Term:
        return all_of(*self.setting_premises)

    def matches_setting(self, scenario: Scenario) -> bool:
        """Return whether `scenario` matches the class, `required_parameters` and `setting_premises`."""
        parameters = get_parameters(scenario)
        if any(parameters.get(name) != value for name, value in self.required_parameters.items()):
            return False
        try:
            return self._matches_class(scenario) and bool(
                self.evaluate_term(self._setting_condition, scenario)
            )
        except UndecidedError:
            return False

    def _matches_class(self, scenario: Scenario) -> bool:
        if self.class_term is None or self.class_term.op == "variable":
            return True
        return _is_same_class(self.evaluate_term(self.class_term, scenario), scenario.concepts)

    def applies_to_scenario(self, scenario: Scenario) -> bool:
        """Return whether `scenario` satisfies `matches_setting` and `game_premises`.

        Return False if the statement does not cover the noise, the fixed rounds or the adversary model of
        `scenario`.
        """
        if scenario.noise is not None and "noise" not in self.variable_names:
            return False
        # An expectation is over random draws, which the adversary observes only if the statement allows that.
        peeks = scenario.adversary == AdversaryModel.PEEKING and not self.allows_peeking
        if self.is_expectation and (scenario.rounds or peeks):
            return False
        try:
            return self.matches_setting(scenario) and all(
                self.evaluate_term(premise, scenario) for premise in self.game_premises
            )
        except UndecidedError:
            return False

    def compute_bound(self, scenario: Scenario) -> Real:
        """Return the right side of the conclusion in `scenario`. `matches_setting(scenario)` must hold."""
        bound: Real = self.evaluate_term(self.bound, scenario)
        return bound

    def compute_prefix_bound(self, scenario: Scenario, round_count: int) -> Real:
        """Return the bound for the first `round_count` rounds of `scenario`.

        The bound is evaluated at T = `round_count`. If `self.learner` depends on T, it is evaluated at T =
        `scenario.horizon`, since the guarantee holds only for the full horizon.
        """
        uses_horizon = self.learner is not None and _mentions_variable(self.learner, frozenset({"T"}))
        return self.compute_bound(scenario if uses_horizon else replace(scenario, horizon=round_count))

    def create_monitor(self, scenario: Scenario) -> Monitor | None:
        """Return a monitor for `scenario`, or None if a single game cannot violate the statement."""
        return self.monitor_factory(self, scenario) if self.monitor_factory else None

    def evaluate_term(self, term: Term, scenario: Scenario) -> Any:
        """Return the value of `term` in `scenario`. Raise `UndecidedError` if `term` cannot be evaluated."""
        values = self.get_values(term.free, scenario)
        others = [value for value in values.values() if not isinstance(value, int | Fraction)]
        if not others:
            return _evaluate_cached(term, None, *values.values())
        # A user's object may be mutable or define any `==`, so it cannot be part of a cache key.
        concepts = scenario.concepts
        if concepts.kind != CUSTOM and all(value is concepts or value is ALL_ZEROS for value in others):
            return _evaluate_cached(term, concepts, *values.values())
        return Valuation(values, concepts=concepts).evaluate(term)

    def get_values(self, variables: Iterable[Term], scenario: Scenario) -> dict[Term, Any]:
        """Return the values of `variables` in `scenario`. Raise `UndecidedError` if a value is missing."""
        values = {}
        for variable in variables:
            getter = self.variables.get(variable.value) or _STANDARD_VARIABLES.get(variable.value)
            try:
                value = getter(scenario) if getter else get_parameters(scenario).get(variable.value)
            except UserCodeError:
                raise
            except InputError as error:
                raise UndecidedError(str(error)) from error
            if value is None:
                raise UndecidedError(f"the scenario has no value for {variable.value}")
            values[variable] = value
        return values


@lru_cache(maxsize=4096)
def _evaluate_cached(term: Term, concepts: ConceptClass | None, *values: Any) -> Any:
    """Return the value of `term` with `values` assigned to `term.free`. The result is cached."""
    return Valuation(dict(zip(term.free, values, strict=True)), concepts=concepts).evaluate(term)


def _mentions_variable(term: Term, names: frozenset[str]) -> bool:
    return any(variable.value in names for variable in term.free)


def _is_class(term: Term) -> bool:
    sort = term.sort
    return (
        sort.has_constructor("Function")
        and sort.arguments[0].has_constructor("Function")
        and sort.arguments[1:] == (BOOL,)
    )


def _is_same_class(first: ConceptClass, second: ConceptClass) -> bool:
    planes = (HalfPlanes(), HalfSpaces(2))
    return first == second or (first in planes and second in planes)


def _get_default_game_length(concepts: ConceptClass, parameters: Parameters) -> int:
    return 128 if concepts.has_fast_learners else 28


@dataclass(frozen=True)
class SearchProfile:
    """The search settings of guard and attack for a learner.

    The settings determine which games are generated, and never affect a verdict.
    """

    counts_votes: bool = False
    """Whether α is a number of votes, which a prediction must exceed, and not a number of points."""
    favors_negatives: bool = False
    """Whether only negative examples count as evidence, under the default reference."""
    uses_draws: bool = False
    """Whether the learner depends on the distribution, so that games include draws from it."""
    is_noisy: bool = False
    extends_games: bool = False
    """Whether the mistake bound can exceed the usual game length, so that some trials must be longer."""
    needs_small_classes: bool = False
    """Whether a bound is computable only on small classes, so that some generated classes must be small."""
    get_game_length: Callable[[ConceptClass, Parameters], int] = _get_default_game_length
    """A function that returns the default round count of a long trial.

    Parameters that vary by trial are None.
    """
    get_tuned_parameters: Callable[[Fraction, int], Parameters] = lambda eta, horizon: {}
    """A function from η and the horizon to the other parameters that a noisy learner's guarantees require."""


@dataclass(frozen=True)
class LearnerProfile:
    """The guarantees and search settings of a learner, which its module exports as `PROFILE`."""

    guarantees: tuple[Guarantee, ...]
    """The guarantees that bundled claims prove.

    Among guarantees with equal names, the first that satisfies `matches_setting` for a scenario is used.
    """
    derives_abstention_bounds: bool = False
    """Whether `derive_abstention_guarantee` of each attackable bound is a guarantee too."""
    refuted: tuple[Guarantee, ...] = ()
    """Published bounds that bundled claims refute. Attack reports them as false."""
    search: SearchProfile = SearchProfile()
    hint: str = ""
    """Text appended to guard's error when no guarantee is stated for the class and the parameters."""
