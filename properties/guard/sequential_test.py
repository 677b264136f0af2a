"""A sequential test of a bound on an expected loss, with a negligible false-positive rate."""

import math
import statistics
from collections.abc import Iterator
from itertools import repeat, tee

from demur.counterexamples.scenario import Scenario
from demur.counterexamples.store import Counterexample
from demur.internal.confidence import compute_e_values
from demur.learners.game import Transcript
from demur.learners.protocol import compute_expected_excess
from demur.properties.adversaries.simulation import play_scenario
from demur.properties.guarantees.guarantee import ABSTENTIONS
from demur.properties.guarantees.registry import find_guarantee, to_reference_scenario
from demur.properties.guard.witness import (
    Violation,
    get_guarantee_name,
    get_reference_name,
    get_scenario,
    replace_values,
)

E_VALUE_THRESHOLD = 1e15
"""The rejection threshold. In a million trials, the probability of a false positive is below 10⁻⁹."""

MAX_RUNS = 300


def can_reject_bound(guarantee: str, like: str | None, scenario: Scenario) -> bool:
    """Return whether `MAX_RUNS` games of `scenario` with the maximum loss would violate `guarantee`."""
    bound, minimum_loss, maximum_loss = _compute_bound_and_loss_range(guarantee, like, scenario)
    e_values = compute_e_values(bound, repeat(maximum_loss, MAX_RUNS), minimum_loss)
    return bound < maximum_loss and any(e_value >= E_VALUE_THRESHOLD for e_value in e_values)


def _compute_bound_and_loss_range(
    guarantee: str, like: str | None, scenario: Scenario
) -> tuple[float, float, float]:
    """Return (bound, minimum loss, maximum loss) for one game of `scenario` under `guarantee` of `like`.

    The bound is on the expected loss. It is infinity if the stated bound is 0 or no bound applies.
    """
    assert like is not None and scenario.horizon is not None
    reference = to_reference_scenario(scenario, like)
    stated = find_guarantee(reference, guarantee)
    bound = (
        float(stated.compute_bound(reference))
        if stated and stated.applies_to_scenario(reference)
        else math.inf
    )
    if guarantee == ABSTENTIONS:
        return bound or math.inf, 0.0, scenario.horizon
    expected_flips = float(scenario.noise.bound * scenario.horizon) if scenario.noise else 0.0
    return bound or math.inf, -expected_flips, scenario.horizon - 2 * expected_flips


def find_expectation_violation(witness: Counterexample) -> Violation | None:
    scenario, guarantee, like = (
        get_scenario(witness),
        get_guarantee_name(witness),
        get_reference_name(witness),
    )
    if not can_reject_bound(guarantee, like, scenario):
        return None
    on_abstentions = guarantee == ABSTENTIONS
    bound, minimum_loss, _ = _compute_bound_and_loss_range(guarantee, like, scenario)
    reported_losses, tested_losses = tee(
        transcript.abstentions if on_abstentions else _sum_expected_excess(scenario, transcript)
        for transcript in _iter_transcripts(scenario)
    )
    losses = []
    for loss, e_value in zip(
        reported_losses, compute_e_values(bound, tested_losses, minimum_loss), strict=True
    ):
        losses.append(loss)
        if e_value >= E_VALUE_THRESHOLD:
            loss_name = "abstentions" if on_abstentions else "excess mistakes"
            reason = (
                f"In {len(losses)} games of {scenario.horizon:,} rounds it averages "
                f"{statistics.fmean(losses):.1f} {loss_name}, and the bound on their expectation is "
                f"{bound:.1f}. Chance would explain that with probability below 10⁻¹⁵."
            )
            return Violation(replace_values(witness, runs=len(losses)), reason)
        if e_value < 1:  # Stopping early can cause a false negative, but no false positive.
            break
    return None


def _iter_transcripts(scenario: Scenario) -> Iterator[Transcript]:
    return (play_scenario(scenario, f"{scenario.seed or 0}/{run}") for run in range(MAX_RUNS))


def _sum_expected_excess(scenario: Scenario, transcript: Transcript) -> float:
    """Return the excess mistakes in `transcript`, with each round averaged over its own label flip.

    The result has the same expectation as the actual excess, and is at least −ηT.
    """
    total = 0.0
    for (x, _, _), prediction in zip(transcript.rounds, transcript.predictions, strict=True):
        if prediction != (label := scenario.concepts.label(scenario.target, x)):
            rate = float(scenario.noise.get_rate(x)) if scenario.noise else 0.0
            total += compute_expected_excess(prediction, label, rate)
    return total
