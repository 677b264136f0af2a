"""The test oracle: replays a witness on new learners, independently of the search, to find a violation."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

from demur.counterexamples.scenario import Scenario
from demur.counterexamples.store import Counterexample
from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr
from demur.learners.game import NO_TARGET
from demur.learners.injection_candidates import Injection
from demur.learners.protocol import iter_predictions
from demur.learners.types import Learner, Point, Prediction, Sample
from demur.properties.guarantees.guarantee import ABSTENTIONS, ATTACKABLE, EXCESS
from demur.properties.guarantees.monitors import format_prediction
from demur.properties.guarantees.registry import (
    MONITORED_NAMES,
    compute_attackable_bound,
    create_monitors,
    has_constructor_parameter,
    to_reference_scenario,
)
from demur.properties.guard.sequential_test import find_expectation_violation
from demur.properties.guard.witness import (
    PURE,
    SAME,
    Violation,
    get_attacks,
    get_expected_prediction,
    get_guarantee_name,
    get_probes,
    get_reference_name,
    get_sample,
    get_scenario,
    replace_attacks,
    replace_probes,
    replace_sample,
    replace_values,
)

type Check = Callable[[Scenario], str | None]
"""A user-defined guarantee. It maps a scenario with a learner and rounds to a failure message, or None."""

type LearnerFactory = Callable[[Scenario], Learner]
"""A function that builds, for a scenario, the comparison learner of the guarantee `same`."""


def find_violation(
    witness: Counterexample,
    comparison_factory: LearnerFactory | None = None,
    checks: Mapping[str, Check] | None = None,
) -> Violation | None:
    """Replay `witness`, and return its violation, truncated after the first violating round, or None.

    `checks` holds user-defined guarantees. Without `comparison_factory`, `same` compares with the stored
    prediction. Raise `InputError` if the guarantee of `witness` is unknown.
    """
    name, scenario = get_guarantee_name(witness), get_scenario(witness)
    if checks and name in checks:
        if (reason := checks[name](scenario)) is None:
            return None
        return Violation(witness, reason, tuple(iter_learner_predictions(scenario, get_sample(witness))))
    if name == PURE:
        return _find_impure_predict(witness)
    if name == SAME:
        return _find_prediction_mismatch(witness, comparison_factory)
    if (like := get_reference_name(witness)) is not None:
        if name in MONITORED_NAMES:
            return _find_monitor_violation(witness, like)
        if name == ATTACKABLE:
            return _find_attackable_bound_violation(witness, like)
        if name in (EXCESS, ABSTENTIONS):
            return find_expectation_violation(witness)
    raise InputError(
        f"{format_short_repr(name)} is not a guarantee of guard. If it is your own claim, pass its file."
    )


def iter_learner_predictions(scenario: Scenario, sample: Sample) -> Iterator[Prediction]:
    return iter_predictions(scenario.build_learner(), sample)


def _find_monitor_violation(witness: Counterexample, like: str) -> Violation | None:
    monitor = create_monitors(
        to_reference_scenario(get_scenario(witness), like), (get_guarantee_name(witness),)
    )
    sample, predictions = get_sample(witness), []
    for (x, y), prediction in zip(
        sample, iter_learner_predictions(get_scenario(witness), sample), strict=False
    ):
        predictions.append(prediction)
        if failure := monitor.add_round(x, y, prediction):
            return Violation(
                replace_sample(witness, sample[: len(predictions)]), failure[1], tuple(predictions)
            )
    return None


def _find_prediction_mismatch(
    witness: Counterexample, comparison_factory: LearnerFactory | None
) -> Violation | None:
    scenario, sample, predictions = get_scenario(witness), get_sample(witness), []
    other_predictions = comparison_factory and iter_predictions(comparison_factory(scenario), sample)
    for prediction in iter_learner_predictions(scenario, sample):
        predictions.append(prediction)
        if other_predictions:
            expected = next(other_predictions)
        else:
            expected = get_expected_prediction(witness) if len(predictions) == len(sample) else prediction
        if prediction != expected:
            x = sample[len(predictions) - 1][0]
            reason = (
                f"On {format_short_repr(x)} the learner {format_prediction(prediction)}, "
                f"and the other {format_prediction(expected)}."
            )
            truncated = replace_values(replace_sample(witness, sample[: len(predictions)]), expected=expected)
            return Violation(truncated, reason, tuple(predictions))
    return None


def _find_impure_predict(witness: Counterexample) -> Violation | None:
    probes_by_round = defaultdict(list)
    for round_index, x in get_probes(witness):
        probes_by_round[round_index].append(x)
    sample, probed_learner, predictions = get_sample(witness), get_scenario(witness).build_learner(), []
    for t, ((x, y), prediction) in enumerate(
        zip(sample, iter_learner_predictions(get_scenario(witness), sample), strict=False)
    ):
        for probe in probes_by_round[t]:
            probed_learner.predict(probe)
        predictions.append(prediction)
        if (probed_prediction := probed_learner.predict(x)) != prediction:
            probes = tuple(probe for probe in get_probes(witness) if probe[0] <= t)
            formatted_calls = ", ".join(
                f"predict({format_short_repr(z)}) before round {round_index + 1}"
                for round_index, z in probes[:4]
            )
            reason = (
                f"In round {t + 1} the learner {format_prediction(prediction)}. "
                f"After {formatted_calls}{', ...' * (len(probes) > 4)}, "
                f"it {format_prediction(probed_prediction)}: predict changes its state."
            )
            return Violation(
                replace_probes(replace_sample(witness, sample[: t + 1]), probes), reason, tuple(predictions)
            )
        probed_learner.update(x, y)
    return None


def abstains_under_attack(scenario: Scenario, x: Point, injection: Injection) -> bool:
    """Return whether the learner abstains on `x` after the other rounds of `scenario` and `injection`.

    Return False if the learner takes `horizon` and the sequence is longer than `scenario.horizon`.
    """
    assert scenario.horizon is not None
    sample = [(z, y) for z, y, _ in scenario.rounds if z != x]
    sample += [(z, scenario.concepts.label(scenario.target, z)) for z in (*injection, x)]
    if len(sample) > scenario.horizon and has_constructor_parameter(scenario.learner, "horizon"):
        return False
    predictions = iter_learner_predictions(scenario, sample)
    return [next(predictions) for _ in sample][-1] is None


def _find_attackable_bound_violation(witness: Counterexample, like: str) -> Violation | None:
    scenario, labels = get_scenario(witness), dict(get_sample(witness))
    bound, per_label = compute_attackable_bound(to_reference_scenario(scenario, like))
    if bound is None or scenario.target is NO_TARGET or len(labels) < len(scenario.rounds):
        return None
    attacks = {x: injection for x, injection in get_attacks(witness) if x in labels}
    for group, size in Counter(labels[x] * per_label for x in attacks).items():
        allowed_failures, successes = size - bound - 1, []
        for x in (x for x in attacks if labels[x] * per_label == group and allowed_failures >= 0):
            if abstains_under_attack(scenario, x, attacks[x]):
                successes.append((x, attacks[x]))
            else:
                allowed_failures -= 1
            if len(successes) > bound:
                label_suffix = f" with label {group}" * per_label
                reason = (
                    f"{bound + 1} points{label_suffix} of this sample are attackable, "
                    f"and the bound is {bound}."
                )
                return Violation(replace_attacks(witness, successes), reason)
    return None
