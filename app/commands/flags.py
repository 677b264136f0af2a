"""Flags shared by several commands. Each group is a decorator that passes its values as keyword arguments."""

import contextlib
import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from demur.counterexamples.json_io import parse_json
from demur.counterexamples.store import DEFAULT_FIXTURE_DIRECTORY
from demur.internal.errors import InputError
from demur.learners.classes import CLASS_KEYS

type Command = Callable[..., Any]
type Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
CODE_REFERENCE = "FILE.py:NAME or package.module:NAME"


def parse_flag_value(text: str, flag: str) -> Any:
    """Parse `text`, the value of `flag`, as JSON, a comma-separated list or a string.

    `text` is parsed as JSON if it starts with `[`, `{` or `"`, or is null, true or false. A bare number
    remains a string, because `010` may be a bit string. Raise `InputError` if the JSON is malformed.
    """
    text = text.strip()
    if text.startswith(("[", "{", '"')) or text in ("null", "true", "false"):
        return parse_json(text, flag)
    if "," in text and ".py:" not in text:
        return [item.strip() for item in text.split(",")]
    return text


_SCENARIO_KEYS = {
    "class": ("KIND", f"A class kind, its JSON, {CODE_REFERENCE}."),
    **{
        key.replace("_", "-"): (flag.get("metavar", "VALUE"), flag.get("help", "A parameter of the class."))
        for key, flag in CLASS_KEYS.items()
    },
    "learner": ("NAME", f"A built-in learner, its JSON, {CODE_REFERENCE}."),
    "alpha": ("NUMBER", "The learner's α."),
    "reference": ("TARGET", "The learner's reference concept."),
    "budget": ("N", "The label budget of `disagreement`."),
    "size": ("N", "The size of the voting subsets."),
    "eta": ("NUMBER", "The noise rate that the learner assumes."),
    "batch": ("N", "The batch size M of a noisy learner."),
    "slack": ("NUMBER", "The slack Δ of a noisy learner."),
    "points": ("exact|float", "The number type of the points passed to your own learner."),
    "call-timeout": ("SECONDS", "The CPU timeout of one call of your own learner.  [default: 10]"),
    "horizon": ("T", "The number of rounds."),
    "target": ("TARGET", "The concept that labels the points."),
    "distribution": ("D", "`uniform`, comma-separated weights, or JSON."),
    "rounds": ("JSON", "The rounds, as in a file."),
    "adversary": ("MODEL", "standard, peeking or fixed."),
    "strategy": ("NAME", f"A named adversary, its JSON, {CODE_REFERENCE}."),
    "noise": ("RATE", "The rate at which labels flip, or JSON."),
}


def add_scenario_flags(*, exclude: tuple[str, ...] = (), has_argument: bool = True) -> Decorator:
    """Return a decorator that adds a flag for each scenario key that is not in `exclude`.

    The command receives the given flags as `keys` and, if `has_argument`, the optional SCENARIO argument as
    `source`. `load_scenario(source, **keys)` builds the scenario from them.
    """
    names = [name for name in _SCENARIO_KEYS if name not in exclude]

    def decorate_command(function: Command) -> Command:
        @functools.wraps(function)
        def call_with_keys(**values: Any) -> Any:
            flag_texts = {name: values.pop("key_" + name.replace("-", "_")) for name in names}
            keys = {
                name.replace("-", "_"): parse_flag_value(text, f"--{name}")
                for name, text in flag_texts.items()
                if text is not None
            }
            if assignments := values.pop("key_parameters"):
                keys["parameters"] = dict(map(_parse_parameter, assignments))
            return function(keys=keys, **values)

        options = [click.argument("source", metavar="[SCENARIO]", required=False)] if has_argument else []
        for name in names:
            metavar, summary = _SCENARIO_KEYS[name]
            extra_options: dict[str, Any] = (
                {"is_flag": False, "flag_value": "true"} if metavar == "BOOL" else {}
            )
            key = "key_" + name.replace("-", "_")
            options.append(click.option(f"--{name}", key, metavar=metavar, help=summary, **extra_options))
        summary = "Any other parameter of the learner."
        options.append(
            click.option("--set", "key_parameters", metavar="NAME=VALUE", multiple=True, help=summary)
        )
        return _compose_decorators(*options)(call_with_keys)

    return decorate_command


def _parse_parameter(text: str) -> tuple[str, Any]:
    """Return the name and parsed value of `text`, the NAME=VALUE argument of --set.

    Raise `InputError` if `text` contains no `=`.
    """
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set {text}: the value is missing. Write NAME=VALUE.")
    return name, parse_flag_value(value, f"--set {name}")


def _compose_decorators(*decorators: Decorator) -> Decorator:
    return lambda function: functools.reduce(
        lambda inner, outer: outer(inner), reversed(decorators), function
    )


def _reserve_stdout(context: click.Context, _: click.Parameter, as_json: bool) -> bool:
    """Return `as_json`. If it is true, redirect stdout to stderr until `context` closes.

    The original stdout is stored in `context.meta` for `print_json`.
    """
    if as_json:
        context.meta["demur.stdout"] = sys.stdout
        context.with_resource(contextlib.redirect_stdout(sys.stderr))
    return as_json


json_flag: Decorator = click.option(
    "--json",
    "as_json",
    is_flag=True,
    callback=_reserve_stdout,
    help="Print one JSON object, and nothing else.",
)
seed_flag: Decorator = click.option(
    "--seed", type=int, help="The random seed.  [default: the scenario's, or 0]"
)
fixtures_flag: Decorator = click.option(
    "--fixtures",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_FIXTURE_DIRECTORY,
    show_default=True,
    help="The directory for new counterexamples.",
)
worker_flags = _compose_decorators(
    click.option("--workers", type=click.IntRange(min=1), help="Number of processes.  [default: every core]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
search_flags = _compose_decorators(
    seed_flag,
    click.option(
        "--trials", type=click.IntRange(min=1), help="Number of trials; the result is reproducible."
    ),
    click.option("--seconds", type=click.FloatRange(min=0, min_open=True), help="The search timeout."),
    worker_flags,
)
claim_seconds_flag: Decorator = click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    help="The CPU time budget of each claim, Z3's included.  [default: 30]",
)
check_flags = _compose_decorators(
    click.option("--trials", type=click.IntRange(min=1), help="Hypothesis trials for each claim."),
    claim_seconds_flag,
    seed_flag,
    worker_flags,
    fixtures_flag,
)
claims_flag: Decorator = click.option(
    "--claims", metavar="FILE.py", multiple=True, help="Your own claims: FILE.py or package.module."
)
learner_flag = click.option(
    "--learner", metavar="FILE.py:NAME", help=f"Your own learner, if the file needs it: {CODE_REFERENCE}."
)
class_flag = click.option(
    "--class",
    "concepts",
    metavar="CLASS",
    help=f"Your own class ({CODE_REFERENCE}), or the class given to guard --claims.",
)
