"""The scenario, which is the input of run, solve and attack, and its conversion to and from JSON data."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demur.counterexamples import field_codecs, json_io
from demur.counterexamples.field_codecs import prefix_error_location
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.overrides import apply_overrides
from demur.counterexamples.rounds import decode_rounds, encode_rounds
from demur.internal.errors import InputError
from demur.internal.files import write_file
from demur.internal.long_numbers import format_record
from demur.internal.rationals import format_short_repr, parse_integer
from demur.internal.suggestions import format_unknown_name
from demur.learners.catalog import LearnerSpec, list_parameter_names
from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution
from demur.learners.game import NO_TARGET, Round
from demur.learners.noise import Noise
from demur.learners.protocol import AdversaryModel
from demur.learners.types import Learner, Target

FORMAT = 1
MAX_HORIZON = 10**12

KEYS = (
    "class",
    "learner",
    "horizon",
    "target",
    "distribution",
    "adversary",
    "strategy",
    "noise",
    "seed",
    "rounds",
)
COUNTEREXAMPLE_KEYS = ("claim", "expect", "found_by", "values")
"""The keys that a counterexample file adds to a scenario file. Every command accepts them."""


@dataclass(frozen=True)
class Scenario:
    """A game configuration with validated, normalized values. `load_scenario` builds one from raw data."""

    concepts: ConceptClass
    learner: LearnerSpec | None = None
    horizon: int | None = None
    target: Target = NO_TARGET
    distribution: Distribution | None = None
    rounds: tuple[Round, ...] = ()
    adversary: AdversaryModel = AdversaryModel.STANDARD
    strategy: Mapping[str, Any] | None = None
    """`name` is an adversary's name or a user's callable, and the other keys are its parameters."""
    noise: Noise | None = None
    seed: int | None = None

    __repr__ = format_record

    def __post_init__(self) -> None:
        if self.horizon is None and self.rounds:
            object.__setattr__(self, "horizon", len(self.rounds))

    def resolve_learner(self) -> LearnerSpec:
        """Return `learner` with its defaults resolved. Raise `InputError` if `learner` is None."""
        if self.learner is None:
            raise InputError("there is no learner. Give one, as in --learner leave-one-out.")
        return self.learner.resolve_defaults(self.concepts, self.horizon)

    def build_learner(self) -> Learner:
        return self.resolve_learner().build(self.concepts, self.horizon, self.distribution)


type Source = Scenario | Mapping[str, Any] | PathLike | None


def load_scenario(source: Source = None, /, **keys: Any) -> Scenario:
    """Return the `Scenario` for `source`: a path, a dict, a `Scenario` or None. `keys` override its keys.

    `concepts=` sets the class. The parameters of the class (`parents=`, ...) and of the learner (`alpha=`,
    ...) are top-level keywords, and `parameters=` holds any other learner parameters. The class, learner and
    strategy may each be a user-defined object, FILE.py:NAME or package.module:NAME. Raise `InputError` if the
    class is missing, or a key or value is invalid.
    """
    data: Any
    if isinstance(source, Scenario):
        if not keys:
            return source
        fields = (getattr(source, "concepts" if key == "class" else key) for key in KEYS)
        data = dict(zip(KEYS, fields, strict=True))
    elif isinstance(source, str | os.PathLike):
        data = json_io.read_json(source)
    else:
        data = {} if source is None else source
    return decode_scenario(data, get_source_name(source), **keys)


def get_source_name(source: Source) -> str:
    """Return the path of `source` for error messages, or the empty string if it is not a path."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else ""


def check_format(data: Any) -> None:
    """Raise `InputError` if `data` has a format version above `FORMAT`, or an unknown key.

    The version is checked first, because a newer format may define additional keys.
    """
    if (
        isinstance(data, Mapping)
        and (version := parse_integer(data.get("format", FORMAT), "format", 1)) > FORMAT
    ):
        raise InputError(
            f"this is format {format_short_repr(version)}, and this demur reads format {FORMAT}. "
            "Upgrade demur."
        )
    field_codecs.check_keys(data, ("format", *KEYS, *COUNTEREXAMPLE_KEYS))


def decode_scenario(data: Any, location: str = "", /, **keys: Any) -> Scenario:
    with prefix_error_location(location):
        check_format(data)
    data = apply_overrides(data, keys, KEYS)
    # null is the empty concept for `target`, and is equivalent to omitting any other key.
    data = {key: value for key, value in data.items() if value is not None or key == "target"}

    def parse_field(key: str, parser: Any, *context: Any, default: Any = None) -> Any:
        with prefix_error_location("" if key in keys else location, key):
            return default if key not in data or data[key] is NO_TARGET else parser(data[key], *context)

    with prefix_error_location(location):
        if "class" not in data:
            raise InputError(
                "there is no class. Give a scenario file with one, or a flag such as --class thresholds."
            )
        horizon = parse_integer(data["horizon"], "horizon", 1, MAX_HORIZON) if "horizon" in data else None
        seed = parse_integer(data["seed"], "seed") if "seed" in data else None
    concepts = parse_field("class", field_codecs.decode_class)
    target = parse_field("target", concepts.parse_target, default=NO_TARGET)
    noise = parse_field("noise", field_codecs.decode_noise, concepts)
    learner = parse_field("learner", field_codecs.decode_learner)
    distribution = parse_field("distribution", field_codecs.decode_distribution, concepts)
    adversary = parse_field("adversary", _parse_adversary_model, default=AdversaryModel.STANDARD)
    strategy = parse_field("strategy", field_codecs.decode_strategy)
    rounds = decode_rounds(data.get("rounds", ()), concepts, target, noise, seed or 0, location)
    with prefix_error_location(location):
        if horizon is not None and len(rounds) > horizon:
            raise InputError(
                f"there are {len(rounds):,} rounds, and the horizon is {horizon:,}. Increase the horizon."
            )
    if (
        learner
        and noise
        and "eta" not in learner.parameters
        and "eta" in list_parameter_names(learner.constructor)
    ):
        learner = dataclasses.replace(learner, parameters={**learner.parameters, "eta": noise.bound})
    return Scenario(
        concepts, learner, horizon, target, distribution, rounds, adversary, strategy, noise, seed
    )


def _parse_adversary_model(name: Any) -> AdversaryModel:
    if not isinstance(name, str) or name not in list(AdversaryModel):
        message = format_unknown_name("adversary model", name, map(str, AdversaryModel))
        raise InputError(f"{message} A named adversary is a `strategy`.")
    return AdversaryModel(name)


def encode_scenario(scenario: Scenario) -> dict[str, Any]:
    """Return `scenario` as JSON data, including the resolved defaults of its learner's parameters.

    A later change of a default therefore does not affect a stored scenario.
    """
    data = {
        "format": FORMAT,
        "class": field_codecs.encode_class(scenario.concepts),
        "learner": scenario.learner and field_codecs.encode_learner(scenario.resolve_learner()),
        "horizon": scenario.horizon,
        "target": scenario.target,
        "distribution": scenario.distribution
        and field_codecs.encode_distribution(scenario.distribution, scenario.concepts),
        "adversary": None if scenario.adversary == AdversaryModel.STANDARD else scenario.adversary,
        "strategy": scenario.strategy and field_codecs.encode_strategy(scenario.strategy),
        "noise": scenario.noise and field_codecs.encode_noise(scenario.noise),
        "seed": scenario.seed,
        "rounds": encode_rounds(scenario.rounds) or None,
    }
    present_fields = {k: v for k, v in data.items() if v is not (NO_TARGET if k == "target" else None)}
    json_data: dict[str, Any] = json_io.to_json_value(present_fields)
    return json_data


def write_scenario(scenario: Scenario, path: PathLike, *, replace: bool = False) -> Path:
    """Write `scenario` to `path` atomically, and return the path.

    Raise `InputError` if a file with different content exists at `path`, unless `replace` is true.
    """
    return write_file(path, json_io.format_json(encode_scenario(scenario)), replace=replace)
