"""Validation of the noisy learners' parameters, and the defaults of Theorem 3.6."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from demur.internal.errors import InputError
from demur.internal.exact_logarithm import evaluate_at_log
from demur.internal.rationals import format_short_repr, parse_rational
from demur.learners.classes import ConceptClass, Thresholds
from demur.learners.noise import parse_noise_rate

_MIN_MARGIN = Fraction(1, 10**9)


def require_thresholds(concepts: ConceptClass) -> None:
    if not isinstance(concepts, Thresholds):
        raise InputError(f"the noisy learners do not run on class {concepts.name}. Use class thresholds.")


def parse_eta(given: Mapping[str, Any]) -> Fraction:
    if given.get("eta") is None:
        raise InputError("a noisy learner needs eta, the noise rate that it assumes. Give eta or noise.")
    eta = parse_noise_rate(given["eta"])
    if 1 - 2 * eta < _MIN_MARGIN:
        raise InputError(
            f"eta is {format_short_repr(eta)}, too close to 1/2. Give one for which 1 − 2·eta ≥ 10⁻⁹."
        )
    return eta


def resolve_batch_parameters(horizon: int | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the validated `given`, with the defaults M = ⌈16 ln T / μ²⌉ and Δ = μ/2.

    M is `batch`, Δ is `slack`, T is `horizon`, and μ = 1 − 2η. Raise `InputError` if a value is out of range,
    or if a default needs an `eta` or a `horizon` that is missing.
    """
    batch, slack = given.get("batch"), given.get("slack")
    parameters: dict[str, Any] = {}
    if batch is None or slack is None or given.get("eta") is not None:
        parameters["eta"] = parse_eta(given)
        mu = 1 - 2 * parameters["eta"]
        slack = mu / 2 if slack is None else slack
        if batch is None:
            if horizon is None or horizon < 2:
                raise InputError(
                    "the default batch, 16 log T / (1−2η)², needs a horizon of at least 2. Give batch."
                )
            batch = evaluate_at_log(lambda log: math.ceil(16 * log / mu**2), horizon)
    if parse_rational(batch) <= 0:
        raise InputError(f"batch is {format_short_repr(batch)}. Give a number above 0.")
    if parse_rational(slack) < 0:
        raise InputError(
            f"slack is {format_short_repr(slack)}, which would remove every threshold. Give at least 0."
        )
    return parameters | {"batch": math.ceil(parse_rational(batch)), "slack": parse_rational(slack)}
