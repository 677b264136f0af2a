"""The registry of adversaries by name, and the construction of a scenario's adversary."""

import functools
from collections.abc import Callable, Mapping
from inspect import Parameter
from random import Random
from typing import Any

from demur.counterexamples.field_codecs import CUSTOM, decode_distribution, prefix_error_location
from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError, UserCodeError
from demur.internal.rationals import format_short_repr
from demur.internal.signatures import get_signature
from demur.internal.suggestions import format_unknown_name
from demur.internal.user_code import (
    call_user_code,
    enable_call_timeouts,
    format_definition_location,
    get_display_name,
)
from demur.learners.external.adapter import UserLearner
from demur.learners.game import Adversary, View
from demur.learners.types import Point
from demur.properties.adversaries.base import Nature
from demur.properties.adversaries.batches import BATCH_ADVERSARIES
from demur.properties.adversaries.line import Bisection, DescendingNegatives, MiddleThird, OuterBand
from demur.properties.adversaries.plane import SlidingLine
from demur.properties.adversaries.policy import PolicyAdversary
from demur.properties.adversaries.program import ProgramAdversary
from demur.properties.adversaries.trees import Blocks, Caterpillar, Star

DEFAULT_ADVERSARIES: dict[str, Callable[..., Adversary]] = {
    "descending-negatives": DescendingNegatives,
    "bisection": Bisection,
    "middle-third": MiddleThird,
    "outer-band": OuterBand,
    "star": Star,
    "caterpillar": Caterpillar,
    "blocks": Blocks,
    "sliding-line": SlidingLine,
    "nature": Nature,
}
"""The adversaries without required parameters, which `attack` runs by default."""

ADVERSARIES: dict[str, Callable[..., Adversary]] = (
    DEFAULT_ADVERSARIES
    | BATCH_ADVERSARIES
    | {
        "program": ProgramAdversary,
        "policy": PolicyAdversary,
    }
)


def takes_floats(scenario: Scenario) -> bool:
    source = scenario.learner and scenario.learner.source
    return isinstance(source, UserLearner) and source.points == "float"


def build_adversary(scenario: Scenario, rng: Random) -> Adversary:
    """Construct the adversary for `scenario.strategy`, or `Nature` if `scenario` has no strategy.

    The constructor receives the strategy's parameters. It also receives `rng`, each value of `scenario` and
    each learner parameter that its signature names. Raise `InputError` if the adversary is unknown, or if a
    parameter is unknown or missing.
    """
    parameters = dict(scenario.strategy or {"name": "nature"})
    source = parameters.pop("name")
    if source == CUSTOM:
        raise InputError("this was saved with your own adversary. Pass it with --strategy FILE.py:NAME.")
    if isinstance(source, str) and source not in ADVERSARIES:
        raise InputError(format_unknown_name("adversary", source, ADVERSARIES))
    constructor = ADVERSARIES[source] if isinstance(source, str) else source
    available_arguments = {
        **(scenario.resolve_learner().parameters if scenario.learner else {}),
        "concepts": scenario.concepts,
        "horizon": scenario.horizon,
        "target": scenario.target,
        "distribution": scenario.distribution,
        "learner": scenario.build_learner,
        "floats": takes_floats(scenario),
        "rng": rng,
    }
    with prefix_error_location(
        f"adversary {source if isinstance(source, str) else get_display_name(source)}"
    ):
        signature = (_get_bundled_signature if isinstance(source, str) else get_signature)(constructor)
        arguments = _bind_arguments(signature.parameters, parameters, available_arguments)
        if isinstance(source, str):
            return constructor(**arguments)
    enable_call_timeouts()
    return _ValidatingAdversary(call_user_code(functools.partial(constructor, **arguments)), scenario)


_get_bundled_signature = functools.cache(get_signature)


def _bind_arguments(
    signature: Mapping[str, Parameter],
    explicit_arguments: Mapping[str, Any],
    available_arguments: Mapping[str, Any],
) -> dict[str, Any]:
    named_parameters = {
        name: p for name, p in signature.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    }
    for name in explicit_arguments.keys() - named_parameters.keys():
        if len(named_parameters) == len(signature):
            raise InputError(format_unknown_name("parameter", name, named_parameters))
    arguments = {
        name: available_arguments[name] for name in named_parameters if name in available_arguments
    } | dict(explicit_arguments)
    for name, parameter in named_parameters.items():
        if name not in arguments and parameter.default is parameter.empty:
            raise InputError(f"the parameter {name!r} is missing. Add it to the strategy.")
    return arguments


class _ValidatingAdversary:
    """A wrapper that validates the points of a user's adversary and adds its source location to errors."""

    def __init__(self, inner: Any, scenario: Scenario) -> None:
        if not callable(getattr(inner, "move", None)):
            raise UserCodeError(
                f"{format_definition_location(type(inner))}: {format_short_repr(inner)} "
                "has no method move(view). An adversary needs one."
            )
        self._inner = inner
        self.draws = getattr(inner, "draws", False)
        with prefix_error_location(format_definition_location(type(inner))):
            if hasattr(inner, "target"):
                self.target = scenario.concepts.parse_target(inner.target)
            if hasattr(inner, "distribution"):
                self.distribution = decode_distribution(inner.distribution, scenario.concepts)
        if hasattr(inner, "label"):
            self.label = lambda *arguments: call_user_code(inner.label, arguments)

    def move(self, view: View) -> Point | None:
        x = call_user_code(self._inner.move, (view,))
        try:
            return None if x is None else view.concepts.point(x)
        except InputError as error:
            location = f"{format_definition_location(self._inner.move)}, round {len(view.history) + 1}"
            raise UserCodeError(
                f"{location}: {get_display_name(self._inner.move)} returned no point: {error}"
            ) from None
