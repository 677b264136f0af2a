"""Converts the class, learner, distribution, noise and strategy of a scenario to and from JSON data.

Each decoder also accepts an already decoded value, and a user-defined object where the field allows one.
"""

import contextlib
import dataclasses
import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NoReturn

from demur.internal.errors import InputError, UserCodeError
from demur.internal.loader import is_code_reference
from demur.internal.rationals import format_short_repr, parse_rational
from demur.internal.suggestions import format_unknown_name
from demur.learners.catalog import LEARNERS, LearnerSpec
from demur.learners.classes import KINDS, ConceptClass, CustomClass
from demur.learners.classes.base import parse_list
from demur.learners.distributions import Distribution, Uniform, Weighted, create_uniform_distribution
from demur.learners.external.adapter import UserLearner
from demur.learners.noise import ConstantNoise, Noise, PiecewiseNoise

NUMERIC_PARAMETERS = ("alpha", "budget", "size", "eta", "batch", "slack")

CUSTOM = "custom"
"""The placeholder stored for a user-defined class, learner or adversary. A file never references code."""


@contextlib.contextmanager
def prefix_error_location(*locations: str) -> Iterator[None]:
    """Prefix the message of an `InputError` raised in the block with the non-empty `locations`.

    A `UserCodeError` propagates unchanged, because it already has a location.
    """
    try:
        yield
    except InputError as error:
        if isinstance(error, UserCodeError) or not any(locations):
            raise
        raise InputError(f"{', '.join(filter(None, locations))}: {error}") from None


def check_keys(data: Any, allowed_keys: Iterable[str], required_keys: Iterable[str] = ()) -> None:
    """Raise `InputError` unless `data` is a mapping with all `required_keys` and only `allowed_keys`."""
    names = list(allowed_keys)
    if not isinstance(data, Mapping):
        raise InputError(
            f"{format_short_repr(data)} is not an object. "
            f"Write one in braces, with keys from: {', '.join(names)}."
        )
    for key in data:
        if key not in names:
            raise InputError(format_unknown_name("key", key, names))
    for key in required_keys:
        if key not in data:
            raise InputError(f"the key {key!r} is missing. Add it.")


def expand_shorthand(data: Any, key: str) -> dict[str, Any]:
    """Return a copy of `data` if it is a mapping, and `{key: data}` otherwise."""
    return dict(data) if isinstance(data, Mapping) else {key: data}


def _pop_name(fields: dict[str, Any], key: str, flag: str) -> Any:
    """Remove and return `fields[key]`.

    Raise `InputError` if `key` is missing, or if its value is a code reference. The message for a code
    reference suggests the command-line option `flag`.
    """
    if key not in fields:
        raise InputError(f"the key {key!r} is missing. Add it.")
    name = fields.pop(key)
    if is_code_reference(name):
        raise InputError(
            f"a file never names code to run. Pass {format_short_repr(name)} with {flag} instead."
        )
    return name


def decode_class(data: Any) -> ConceptClass:
    if isinstance(data, ConceptClass):
        return data
    if hasattr(data, "consistent") or hasattr(data, "candidates") or callable(data):
        return CustomClass(data() if inspect.isfunction(data) else data)
    fields = expand_shorthand(data, "kind")
    kind = _pop_name(fields, "kind", "--class")
    if kind == CUSTOM:
        raise InputError("this was saved with your own class. Pass it with --class FILE.py:NAME.")
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(format_unknown_name("class", kind, KINDS))
    constructor: Any = KINDS[kind]
    parameters = inspect.signature(constructor).parameters
    required = [key for key, parameter in parameters.items() if parameter.default is parameter.empty]
    check_keys(fields, ["kind", *parameters], required)
    concepts: ConceptClass = constructor(**fields)
    return concepts


def encode_class(concepts: Any) -> dict[str, Any]:
    if isinstance(concepts, CustomClass):
        return {"kind": CUSTOM}
    fields = {field.name: getattr(concepts, field.name) for field in dataclasses.fields(concepts)}
    return {"kind": concepts.kind} | {k: v for k, v in fields.items() if v is not None and v is not False}


def _raise_missing_learner(**parameters: Any) -> NoReturn:
    raise InputError("this was saved with your own learner. Pass it with --learner FILE.py:NAME.")


def decode_learner(data: Any) -> LearnerSpec:
    if isinstance(data, LearnerSpec):
        return LearnerSpec(normalize_learner_source(data.source), data.parameters)
    parameters = expand_shorthand(data, "name")
    source = _pop_name(parameters, "name", "--learner")
    if isinstance(source, str) and source == CUSTOM:
        parameters.pop("points", None)
        source = _raise_missing_learner
    learner = LearnerSpec(normalize_learner_source(source), parameters)
    for key in NUMERIC_PARAMETERS:
        if learner.built_in and parameters.get(key) is not None:
            with prefix_error_location(key):
                number = parse_rational(parameters[key])
            parameters[key] = number.numerator if number.denominator == 1 else number
    return LearnerSpec(learner.source, parameters)


def normalize_learner_source(source: Any) -> Any:
    """Return the catalog name of `source` if it is a built-in learner class, or wrap it in `UserLearner`.

    `source` is returned unchanged if it is already a `UserLearner`, is `_raise_missing_learner`, or is
    neither callable nor has a `predict` attribute.
    """
    if (
        isinstance(source, UserLearner)
        or source is _raise_missing_learner
        or not (callable(source) or hasattr(source, "predict"))
    ):
        return source
    return next((name for name, built_in in LEARNERS.items() if source is built_in), None) or UserLearner(
        source
    )


def encode_learner(learner: LearnerSpec) -> dict[str, Any]:
    if isinstance(learner.source, str):
        return {"name": learner.source, **learner.parameters}
    point_format = {"points": "float"} if getattr(learner.source, "points", None) == "float" else {}
    return {"name": CUSTOM, **point_format, **learner.parameters}


def decode_distribution(data: Any, concepts: ConceptClass) -> Distribution:
    if isinstance(data, Weighted):
        data = {"points": data.points, "weights": data.weights}
    elif isinstance(data, Uniform):
        data = "uniform"
    elif isinstance(data, Distribution):
        return data
    if isinstance(data, str):
        if data != "uniform":
            raise InputError(
                f'{format_short_repr(data)} is not a distribution. Write "uniform", or give weights.'
            )
        return create_uniform_distribution(concepts)
    fields = expand_shorthand(data, "weights")
    check_keys(fields, ("weights", "points"), ("weights",))
    if "points" in fields:
        points = tuple(map(concepts.point, parse_list(fields["points"], "a list of points")))
    elif concepts.domain is not None:
        points = concepts.domain
    else:
        raise InputError(
            f"class {concepts.name} has too many points to list. Give `points` as well as `weights`."
        )
    return Weighted(points, fields["weights"])


def encode_distribution(distribution: Distribution, concepts: ConceptClass) -> Any:
    if isinstance(distribution, Uniform):
        return "uniform"
    if not isinstance(distribution, Weighted):
        raise InputError("a file cannot hold your own distribution. Use `uniform`, or points and weights.")
    if distribution.points != concepts.domain:
        return {"points": distribution.points, "weights": distribution.weights}
    return "uniform" if len(set(distribution.numerators)) == 1 else {"weights": distribution.weights}


def decode_noise(data: Any, concepts: ConceptClass) -> Noise:
    if isinstance(data, Noise):
        return data
    if callable(data):
        raise InputError("a noise function needs a bound. Write demur.MassartNoise(function, at_most).")
    if not isinstance(data, Mapping | list | tuple):
        return ConstantNoise(data)
    fields = expand_shorthand(data, "rates")
    point_count = len(concepts.domain or ()) if concepts.has_indexed_points else 0
    check_keys(fields, ("rates", "cuts"), ("rates",) if point_count else ("rates", "cuts"))
    if "cuts" not in fields and len(parse_list(fields["rates"], "a list of rates")) != point_count:
        raise InputError(
            f"there are {len(fields['rates'])} rates for {point_count} points. Give one for each."
        )
    return PiecewiseNoise(fields["rates"], fields.get("cuts", range(point_count - 1)))


def encode_noise(noise: Noise) -> Any:
    if isinstance(noise, ConstantNoise):
        return noise.rate
    if isinstance(noise, PiecewiseNoise):
        return {"rates": noise.rates, "cuts": noise.cuts}
    raise InputError("a file cannot hold a noise function. Give the noise as `rates` and `cuts`.")


def decode_strategy(data: Any) -> dict[str, Any]:
    """Return the strategy `data` as a dict with the key "name" and the adversary's parameters.

    Raise `InputError` if the name is missing, is a code reference, or is neither a string nor a callable. The
    parameters are validated when the adversary is constructed.
    """
    parameters = expand_shorthand(data, "name")
    name = _pop_name(parameters, "name", "--strategy")
    if not (isinstance(name, str) or callable(name)):
        raise InputError(
            f'{format_short_repr(name)} is not the name of an adversary. Write one such as "bisection".'
        )
    return {"name": name, **parameters}


def encode_strategy(strategy: Mapping[str, Any]) -> dict[str, Any]:
    return {**strategy, "name": strategy["name"] if isinstance(strategy["name"], str) else CUSTOM}
