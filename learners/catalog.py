"""The registry of built-in learners, and the immutable specification from which a learner is built."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from demur.internal.errors import InputError
from demur.internal.long_numbers import format_record
from demur.internal.rationals import parse_rational
from demur.internal.suggestions import format_unknown_name
from demur.learners import noisy, realizable
from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution
from demur.learners.realizable.alpha import parse_alpha
from demur.learners.reference_labelling import parse_reference
from demur.learners.types import Learner


def _discover_learners() -> dict[str, Callable[..., Learner]]:
    """Return the classes in `realizable` and `noisy` that define `catalog_name`, keyed by that name."""
    modules = [
        importlib.import_module(module.name)
        for package in (realizable, noisy)
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    ]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    return {
        vars(learner_class)["catalog_name"]: learner_class
        for learner_class in classes
        if "catalog_name" in vars(learner_class)
    }


LEARNERS = _discover_learners()
"""The built-in learner classes by name.

A class may have a static `resolve_parameters(concepts, horizon, given)`, which validates the `given`
parameters and adds the defaults.
"""

_CONTEXT_PARAMETERS = ("concepts", "horizon", "distribution", "literal")


@lru_cache(maxsize=256)
def get_signature_parameters(constructor: Callable[..., Learner]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(constructor).parameters
    except ValueError:  # An extension type may have no signature.
        return {}


def list_parameter_names(constructor: Callable[..., Learner]) -> list[str]:
    """Return the keyword parameter names of `constructor`, excluding `_CONTEXT_PARAMETERS`."""
    return [name for name in _get_keyword_parameters(constructor) if name not in _CONTEXT_PARAMETERS]


def _get_keyword_parameters(constructor: Callable[..., Learner]) -> dict[str, inspect.Parameter]:
    parameters = get_signature_parameters(constructor).items()
    return {name: p for name, p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


@dataclass(frozen=True)
class LearnerSpec:
    """A learner specification: `source`, a built-in learner's name or a constructor, and its `parameters`."""

    source: str | Callable[..., Learner]
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)

    __repr__ = format_record

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", dict(self.parameters))
        if not callable(self.source) and not (isinstance(self.source, str) and self.source in LEARNERS):
            raise InputError(format_unknown_name("learner", self.source, LEARNERS))
        if unknown_names := self.parameters.keys() - (known_names := list_parameter_names(self.constructor)):
            if not self.built_in:
                # A user's learner may ignore the parameters of its built-in reference learner.
                unknown_names -= {name for other in LEARNERS.values() for name in list_parameter_names(other)}
            if unknown_names and not self._accepts_any_keyword:
                message = format_unknown_name("parameter", min(unknown_names), known_names)
                raise InputError(f"learner {self.name}: {message}")

    @property
    def built_in(self) -> bool:
        return isinstance(self.source, str)

    @property
    def constructor(self) -> Callable[..., Learner]:
        return LEARNERS[self.source] if isinstance(self.source, str) else self.source

    @property
    def name(self) -> str:
        source = getattr(self.source, "constructor", self.source)
        return source if isinstance(source, str) else getattr(source, "__name__", type(source).__name__)

    @property
    def _accepts_any_keyword(self) -> bool:
        return any(p.kind == p.VAR_KEYWORD for p in get_signature_parameters(self.constructor).values())

    def resolve_defaults(self, concepts: ConceptClass, horizon: int | None = None) -> LearnerSpec:
        """Return a copy with validated parameters and the defaults for `concepts` and `horizon`."""
        return LearnerSpec(self.source, self._resolve_parameters(concepts, horizon))

    def _resolve_parameters(self, concepts: ConceptClass, horizon: int | None) -> dict[str, Any]:
        if not self.built_in:
            return {name: _parse_user_parameter(concepts, name, raw) for name, raw in self.parameters.items()}
        resolve_parameters = getattr(self.constructor, "resolve_parameters", None)
        return (
            resolve_parameters(concepts, horizon, dict(self.parameters))
            if resolve_parameters
            else dict(self.parameters)
        )

    def build(
        self,
        concepts: ConceptClass,
        horizon: int | None = None,
        distribution: Distribution | None = None,
        *,
        literal: bool = False,
    ) -> Learner:
        """Return a new learner for `concepts`, `horizon` and `distribution`.

        If `literal`, a built-in learner computes its quantities from their definitions. Raise `InputError` if
        a required constructor argument is missing.
        """
        parameters, keyword_parameters = (
            self._resolve_parameters(concepts, horizon),
            _get_keyword_parameters(self.constructor),
        )
        context = {
            "concepts": concepts,
            "horizon": horizon,
            "distribution": distribution,
            "literal": literal or None,
        }
        available_arguments = {
            name: value for name, value in context.items() if value is not None
        } | parameters
        for name, parameter in keyword_parameters.items():
            if name not in available_arguments and parameter.default is parameter.empty:
                raise InputError(f"learner {self.name} needs {name}, which is missing. Give {name}.")
        arguments = {
            name: available_arguments[name] for name in keyword_parameters if name in available_arguments
        }
        return self.constructor(**(parameters | arguments if self._accepts_any_keyword else arguments))


def _parse_user_parameter(concepts: ConceptClass, name: str, raw: Any) -> Any:
    """Return the parsed value of `raw` for the parameter `name` of a user's learner.

    "alpha" is validated by `parse_alpha`, and "reference" by `parse_reference` for `concepts`. For other
    names, a numeric string becomes a number and any other value is unchanged.
    """
    if name == "alpha":
        return parse_alpha(raw, may_be_zero=True)
    if name == "reference":
        return parse_reference(concepts, raw)
    if isinstance(raw, str):
        with suppress(InputError):
            number = parse_rational(raw)
            return number.numerator if number.denominator == 1 else number
    return raw
