"""The configuration of a guard run: the learner, its guarantees, and the settings that trials vary."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import singledispatch
from typing import Any, NoReturn

from demur.counterexamples.field_codecs import expand_shorthand
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.scenario import Scenario, load_scenario
from demur.internal.errors import InputError
from demur.internal.suggestions import format_unknown_name
from demur.learners.catalog import LEARNERS, LearnerSpec, list_parameter_names
from demur.learners.classes import ConceptClass, CustomClass, Finite, Tree
from demur.learners.classes.halfspaces import LinearClass
from demur.learners.distributions import Distribution, Uniform, Weighted
from demur.learners.external.adapter import is_float_representable
from demur.learners.types import Learner, Point
from demur.properties.adversaries.catalog import takes_floats
from demur.properties.guarantees.guarantee import FORCED
from demur.properties.guarantees.registry import (
    apply_reference_defaults,
    get_guarantees,
    get_profile,
    get_search_profile,
    has_constructor_parameter,
    to_reference_scenario,
)
from demur.properties.guard.oracle import Check, LearnerFactory
from demur.properties.guard.witness import PURE, PURITY_DESCRIPTION, SAME

_GENERATED_CLASS_PLACEHOLDERS: dict[str, ConceptClass] = {
    "tree": Tree((-1, 0)),
    "finite": Finite(("00", "10", "11")),
}
"""A placeholder class for each kind of which guard generates random classes."""

_VARIABLE_PARAMETERS = ("alpha", "size", "eta", "batch", "slack")


@singledispatch
def _is_float_safe_point(concepts: ConceptClass, x: Point) -> bool:
    """Return whether a learner of `concepts` can compute with `x` in floats without rounding."""
    return is_float_representable(x)


@_is_float_safe_point.register
def _has_exact_determinants(concepts: LinearClass, x: Point) -> bool:
    bits = 50 // concepts.dimension
    scale = 1 << bits // 4
    return all(scale % c.denominator == 0 and abs(c) * scale < 1 << bits for c in x)


@dataclass(frozen=True)
class GuardConfig:
    base_scenario: Scenario
    """The learner and the settings that the user has fixed."""
    like: str | None
    generates_classes: bool
    """Whether each trial generates a class of the same kind as that of `base_scenario`."""
    varied_parameters: frozenset[str]
    guarantees: Mapping[str, str] = field(default_factory=dict)
    same_as: str | LearnerSpec | None = None
    checks: Mapping[str, Check] = field(default_factory=dict)
    max_rounds: int | None = None
    """An upper limit on the round count of a trial, or None to use the default game lengths."""
    is_alpha_missing: bool = False
    """Whether the guarantees need an α that the learner neither takes nor was given."""

    @property
    def learner(self) -> LearnerSpec:
        assert self.base_scenario.learner is not None
        return self.base_scenario.learner

    @property
    def takes_floats(self) -> bool:
        return takes_floats(self.base_scenario)

    def allows_point(self, x: Point) -> bool:
        """Return False if `takes_floats` is set and float arithmetic on `x` may round, and otherwise True."""
        return not self.takes_floats or _is_float_safe_point(self.base_scenario.concepts, x)

    def build_scenario(
        self,
        concepts: ConceptClass,
        horizon: int,
        requested_parameters: Mapping[str, Any],
        distribution: Distribution | None,
    ) -> Scenario:
        """Return a scenario for the learner under test, with `concepts` and `horizon`.

        `requested_parameters` apply only to `varied_parameters`, and `distribution` only if `base_scenario`
        has no distribution.
        """
        parameters = {
            name: requested_parameters[name]
            for name in requested_parameters
            if name in self.varied_parameters
        } | dict(self.learner.parameters)
        spec = LearnerSpec(self.learner.source, parameters)
        game = Scenario(concepts, spec, horizon, distribution=self.base_scenario.distribution or distribution)
        return apply_reference_defaults(self.like, game)

    def load_compatible_scenario(self, data: Any) -> Scenario | None:
        """Parse the stored scenario `data`, and replace its learner with the learner under test.

        Return None if the class, horizon, distribution, parameters or points in `data` are incompatible with
        this configuration. Raise `InputError` if `data` is malformed.
        """
        saved_kind, concepts = (
            expand_shorthand(data.get("class"), "kind").get("kind"),
            self.base_scenario.concepts,
        )
        if saved_kind != concepts.kind or not isinstance(data.get("learner"), dict):
            return None
        requested_parameters = {
            name: value for name, value in data["learner"].items() if name not in ("name", "points")
        }
        overrides = {"concepts": concepts} if isinstance(concepts, CustomClass) else {}
        try:
            saved = load_scenario(
                {**data, "learner": LearnerSpec(_create_placeholder_learner, requested_parameters)},
                **overrides,
            )
        except InputError:
            if overrides:  # It was saved with a different user-defined class.
                return None
            raise
        parameters = saved.resolve_learner().parameters
        game = self.build_scenario(saved.concepts, saved.horizon or 1, parameters, saved.distribution)
        same_class = self.generates_classes or saved.concepts == concepts
        same_setting = (
            self.base_scenario.horizon in (None, saved.horizon) and game.distribution == saved.distribution
        )
        resolved_parameters = {k: v for k, v in game.resolve_learner().parameters.items() if v is not None}
        same_parameters = resolved_parameters == {k: v for k, v in parameters.items() if v is not None}
        is_compatible = (
            same_class
            and same_setting
            and same_parameters
            and all(self.allows_point(x) for x, _, _ in saved.rounds)
        )
        return replace(saved, learner=game.learner) if is_compatible else None

    @property
    def comparison_factory(self) -> LearnerFactory | None:
        return None if self.same_as is None else self._build_comparison_learner

    def _build_comparison_learner(self, game: Scenario) -> Learner:
        if isinstance(self.same_as, LearnerSpec):
            assert game.learner is not None
            shared = {
                k: v
                for k, v in game.learner.parameters.items()
                if k in _list_accepted_parameters(self.same_as)
            }
            return replace(game, learner=LearnerSpec(self.same_as.source, shared)).build_learner()
        assert self.same_as is not None
        return to_reference_scenario(game, self.same_as).build_learner()

    def create_missing_alpha_error(self) -> InputError:
        return InputError(
            f"{self.learner.name} takes neither alpha nor horizon, and the guarantees of {self.like} depend "
            "on α. Give the α that it uses with --alpha, or let its constructor take `alpha`."
        )

    def select_guarantees(self, names: Collection[str]) -> GuardConfig:
        for name in names:
            if name not in self.guarantees:
                raise InputError(format_unknown_name("guarantee", name, self.guarantees))
        return replace(self, guarantees={name: self.guarantees[name] for name in names})


def _list_accepted_parameters(learner: LearnerSpec) -> list[str]:
    parameters = inspect.signature(learner.constructor).parameters.values()
    has_var_keyword = any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters)
    return [*list_parameter_names(learner.constructor), *_VARIABLE_PARAMETERS * has_var_keyword]


def create_guard_config(
    learner: Any,
    like: str | None,
    keys: Mapping[str, Any],
    same: Any = False,
    checks: Mapping[str, Check] | None = None,
    snapshot: PathLike | None = None,
) -> GuardConfig:
    """Return the configuration for testing `learner` against the guarantees of `like` and `checks`.

    `same` is True to compare with `like`, or another learner. `keys` are the keywords of `load_scenario`.
    Raise `InputError` if an argument is invalid.
    """
    if like is not None and like not in LEARNERS:
        raise InputError(f"--like: {format_unknown_name('learner', like, LEARNERS)}")
    if like is None and same is True:
        raise InputError("there is no learner to compare with. Name one with --like or --same-as.")
    keys = dict(keys)
    for key in keys.keys() & {"rounds", "target", "strategy", "adversary", "noise"}:
        raise InputError(f"guard generates its own games, so it takes no {key}. Remove that argument.")
    kind = keys.get("class") or keys.get("concepts")
    is_explicit_class = keys.get("parents") or (keys.get("class") and keys.get("concepts"))
    if (
        generates_classes := isinstance(kind, str)
        and kind in _GENERATED_CLASS_PLACEHOLDERS
        and not is_explicit_class
    ):
        for key in filter(keys.get, ("reference", "distribution")):
            raise InputError(
                f"a {key} belongs to one class, and guard would generate many. List the class too."
            )
        keys |= {"class": _GENERATED_CLASS_PLACEHOLDERS[kind], "concepts": None}
    base_scenario = load_scenario(learner=learner, **keys)
    base_scenario = replace(base_scenario, learner=_normalize_learner_spec(base_scenario))
    same_as: str | LearnerSpec | None = like if same is True else None
    if not isinstance(same, bool | None) and snapshot is None:
        adapter_options = {"points": keys.get("points"), "call_timeout": keys.get("call_timeout")}
        is_named = isinstance(same, str) and same in LEARNERS
        same_as = (
            same
            if is_named
            else load_scenario(concepts=base_scenario.concepts, learner=same, **adapter_options).learner
        )
    assert base_scenario.learner is not None
    reference_name = like or (same_as if isinstance(same_as, str) else None)
    reference_parameters = (
        list_parameter_names(LEARNERS[reference_name]) if reference_name else _VARIABLE_PARAMETERS
    )
    varied_parameters = (
        frozenset(_VARIABLE_PARAMETERS)
        & set(reference_parameters)
        & set(_list_accepted_parameters(base_scenario.learner)) - base_scenario.learner.parameters.keys()
    )
    config = GuardConfig(base_scenario, like, generates_classes, varied_parameters, {}, same_as, checks or {})
    comparison_name = snapshot or (same_as.name if isinstance(same_as, LearnerSpec) else same_as)
    return _attach_guarantees(config, reference_parameters, comparison_name)


def _normalize_learner_spec(base_scenario: Scenario) -> LearnerSpec:
    """Return the learner of `base_scenario` with its parameters in normal form and no defaults added."""
    assert base_scenario.learner is not None
    spec = base_scenario.learner
    return LearnerSpec(
        spec.source,
        LearnerSpec(_create_placeholder_learner, spec.parameters)
        .resolve_defaults(base_scenario.concepts)
        .parameters,
    )


def _create_placeholder_learner(**parameters: Any) -> NoReturn:
    """Raise `NotImplementedError`. The signature allows any `parameters` to be parsed without a learner."""
    raise NotImplementedError


def _attach_guarantees(
    config: GuardConfig, reference_parameters: Collection[str], comparison_name: object
) -> GuardConfig:
    like, concepts, descriptions = config.like, config.base_scenario.concepts, {}
    available_parameters = config.varied_parameters | config.learner.parameters.keys()
    if like is not None:
        profile = get_search_profile(like)
        if profile.is_noisy and "eta" not in available_parameters:
            raise InputError(f"{config.learner.name} takes no eta. Give the rate that it assumes with --eta.")
        if (
            not profile.is_noisy
            and "alpha" in reference_parameters
            and "alpha" not in available_parameters
            and not has_constructor_parameter(config.learner, "horizon")
        ):
            config = replace(config, is_alpha_missing=True)
        horizon = config.base_scenario.horizon or 100
        eta = config.learner.parameters.get("eta", Fraction(0))
        requested_parameters = (
            dict(profile.get_tuned_parameters(eta, horizon)) if profile.is_noisy else {"alpha": 1}
        )
        point_mass = Weighted((concepts.candidates([])[0],), (Fraction(1),))
        trial = config.build_scenario(
            concepts,
            horizon,
            {"eta": eta} | requested_parameters,
            Uniform() if profile.is_noisy else point_mass,
        )
        reference = to_reference_scenario(trial, like)
        reference.build_learner()
        guarantees = get_guarantees(reference)
        # Forced labels alone are too weak a guarantee for a pass to show conformance with `like`.
        if guarantees.keys() - {FORCED}:
            descriptions = {name: guarantee.description for name, guarantee in guarantees.items()}
    if not (descriptions or comparison_name or config.checks):
        raise InputError(_explain_missing_guarantees(config))
    if config.is_alpha_missing:
        descriptions = {FORCED: descriptions[FORCED]} if FORCED in descriptions else {}
    descriptions[PURE] = PURITY_DESCRIPTION
    if comparison_name and not config.is_alpha_missing:
        descriptions[SAME] = f"it gives the same answers as {comparison_name}"
    return replace(config, guarantees=descriptions | dict.fromkeys(config.checks, "your own claim"))


def _explain_missing_guarantees(config: GuardConfig) -> str:
    if config.like is None:
        return "there is no guarantee to check. Name a reference learner with --like."
    hint = f" {get_profile(config.like).hint}".rstrip()
    return (
        f"{config.like} has no guarantee on class {config.base_scenario.concepts.name} with these parameters."
        f"{hint} Choose another --like or --class, or compare predictions with --same."
    )
