"""Applies keyword arguments and flags to a scenario's data. Only these overrides may reference user code."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from demur.counterexamples.field_codecs import (
    CUSTOM,
    NUMERIC_PARAMETERS,
    encode_class,
    expand_shorthand,
    normalize_learner_source,
)
from demur.internal.errors import InputError
from demur.internal.loader import is_code_reference, load_object
from demur.internal.rationals import format_short_repr, parse_rational
from demur.internal.suggestions import format_unknown_name
from demur.learners.catalog import LEARNERS, LearnerSpec, list_parameter_names
from demur.learners.classes import CLASS_KEYS, KINDS, ConceptClass, CustomClass
from demur.learners.external.adapter import UserLearner

LEARNER_KEYS = (*NUMERIC_PARAMETERS, "reference")
_WRAPPER_KEYS = ("points", "call_timeout")


def apply_overrides(
    data: Mapping[str, Any], keywords: Mapping[str, Any], keys: Sequence[str]
) -> dict[str, Any]:
    """Return a copy of `data` with `keywords` applied. `keys` lists the valid top-level keys.

    A keyword whose value is None is ignored, except `target`. Raise `InputError` for an unknown keyword.
    """
    allowed_keys = (*keys, *CLASS_KEYS, *LEARNER_KEYS, *_WRAPPER_KEYS, "parameters")
    for key in keywords:
        if key not in allowed_keys:
            raise InputError(format_unknown_name("key", key, allowed_keys))
    overrides = {key: value for key, value in keywords.items() if value is not None or key == "target"}
    if "concepts" in overrides and "class" not in overrides and not _is_bit_strings(overrides["concepts"]):
        overrides["class"] = overrides.pop("concepts")
    for key in ("class", "learner", "strategy"):
        if is_code_reference(overrides.get(key)):
            overrides[key] = load_object(overrides[key])
    merged = {**data, **{key: overrides[key] for key in keys if key in overrides}}
    if overrides.keys() & {"class", *CLASS_KEYS}:
        merged["class"] = _override_class(data.get("class"), overrides)
    if overrides.keys() & {"learner", "parameters", *LEARNER_KEYS, *_WRAPPER_KEYS}:
        merged["learner"] = _override_learner(data.get("learner"), overrides)
    return merged


def _is_bit_strings(concepts: Any) -> bool:
    return isinstance(concepts, list | tuple) or (isinstance(concepts, str) and set(concepts) <= {"0", "1"})


def _override_class(old_class: Any, overrides: dict[str, Any]) -> Any:
    fields = {key: overrides[key] for key in CLASS_KEYS if key in overrides}
    for key in fields.keys() & {"concepts", "parents"}:
        if isinstance(fields[key], str):  # A flag value without a comma is parsed as a string.
            fields[key] = [fields[key]]
    implied_class = "tree" if "parents" in fields else "finite" if "concepts" in fields else old_class
    new_class = overrides.get("class", implied_class)
    if new_class is None:
        raise InputError(
            f"{next(iter(fields))} belongs to a class, and there is none. Give one with --class."
        )
    if isinstance(new_class, str) and isinstance(old_class, Mapping) and old_class.get("kind") == new_class:
        new_class = old_class
    if not fields:
        return new_class
    if isinstance(new_class, ConceptClass) and not isinstance(new_class, CustomClass):
        new_class = encode_class(new_class)
    if not isinstance(new_class, str | Mapping):
        raise InputError(f"your own class takes no {next(iter(fields))}. That is for: {', '.join(KINDS)}.")
    return expand_shorthand(new_class, "kind") | fields


def _get_learner_fields(learner: Any) -> dict[str, Any]:
    if isinstance(learner, LearnerSpec):
        return {"name": learner.source, **learner.parameters}
    return {} if learner is None else expand_shorthand(learner, "name")


def _override_learner(old_learner: Any, overrides: dict[str, Any]) -> dict[str, Any]:
    old_fields = _get_learner_fields(old_learner)
    fields = _get_learner_fields(overrides.get("learner", old_learner))
    if "name" not in fields:
        raise InputError("there are parameters for a learner, and no learner. Give one with --learner.")
    source = normalize_learner_source(fields["name"])
    if isinstance(source, UserLearner):
        points = (
            old_fields.pop("points", source.points) if old_fields.get("name") == CUSTOM else source.points
        )
        call_timeout = (
            _parse_call_timeout(overrides["call_timeout"])
            if "call_timeout" in overrides
            else source.call_timeout
        )
        source = dataclasses.replace(
            source, points=overrides.get("points", points), call_timeout=call_timeout
        )
    elif overrides.get("points", "exact") != "exact":
        raise InputError("built-in learners take exact points. Use --points with --learner FILE.py:NAME.")
    # A replacement learner inherits the file's parameters that it accepts, so that the two are comparable.
    accepted_names = (
        list_parameter_names(LEARNERS[source])
        if isinstance(source, str) and source in LEARNERS
        else old_fields
    )
    inherited_parameters = {key: value for key, value in old_fields.items() if key in accepted_names}
    settings = {key: overrides[key] for key in LEARNER_KEYS if key in overrides}
    return inherited_parameters | fields | dict(overrides.get("parameters", {})) | settings | {"name": source}


def _parse_call_timeout(raw: object) -> float:
    with contextlib.suppress(InputError, OverflowError):
        if (seconds := float(parse_rational(raw))) > 0:
            return seconds
    raise InputError(f"call_timeout is {format_short_repr(raw)}. Give a positive number of seconds.")
