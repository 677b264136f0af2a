"""Guard's witnesses. Each is a `Counterexample` with the claim id `guard/REFERENCE/GUARANTEE`.

Its scenario has the learner and the rounds. For the attackable bound, the rounds are the sample and the
scenario has a target. Its `values` have the stored layout, and only the keys that the guarantee needs:

probes    points that are queried but not played, each with the number of rounds before it
attacks   attackable points, each with its injection
runs      for a bound on an expectation, the number of simulated games that reject it
expected  for `same`, the other learner's prediction in the last round
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from demur.counterexamples.scenario import Scenario
from demur.counterexamples.store import Counterexample
from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr, parse_integer
from demur.learners.catalog import LEARNERS, LearnerSpec
from demur.learners.classes.base import parse_list
from demur.learners.game import Round
from demur.learners.injection_candidates import Injection
from demur.learners.types import Example, Point, Prediction, Sample

CLAIM_PREFIX = "guard/"
NO_REFERENCE = "any"

PURE, SAME = "pure-predict", "same"
"""The names of the guarantees that compare two runs, and so have no statement about one learner L."""
PURITY_DESCRIPTION = "predict changes nothing"


type Probe = tuple[int, Point]
type Attack = tuple[Point, Injection]


@dataclass(frozen=True)
class Violation:
    """A confirmed `witness`, with the explanation and the learner's predictions in its rounds."""

    witness: Counterexample
    reason: str
    predictions: tuple[Prediction, ...] = ()

    @property
    def guarantee(self) -> str:
        return get_guarantee_name(self.witness)

    @property
    def scenario(self) -> Scenario:
        return get_scenario(self.witness)

    @property
    def sample(self) -> list[Example]:
        return get_sample(self.witness)

    @property
    def attacks(self) -> list[Attack]:
        return get_attacks(self.witness)


def format_claim_id(like: str | None, guarantee: str) -> str:
    return f"{CLAIM_PREFIX}{like or NO_REFERENCE}/{guarantee}"


def create_witness(
    guarantee: str, like: str | None, scenario: Scenario, sample: Sample | None = None
) -> Counterexample:
    """Return a candidate witness against `guarantee` of `like`, with `sample` as the rounds of `scenario`.

    Its `expect` is `holds`, since the guarantee should hold once the learner is fixed.
    """
    values = {"expected": None} if guarantee == SAME else None
    witness = Counterexample(format_claim_id(like, guarantee), values, scenario, expect="holds")
    return witness if sample is None else replace_sample(witness, sample)


def get_reference_name(witness: Counterexample) -> str | None:
    like = witness.claim.removeprefix(CLAIM_PREFIX).partition("/")[0]
    return None if like == NO_REFERENCE else like


def get_guarantee_name(witness: Counterexample) -> str:
    return witness.claim.removeprefix(CLAIM_PREFIX).partition("/")[2]


def get_scenario(witness: Counterexample) -> Scenario:
    assert witness.scenario is not None
    return witness.scenario


def get_sample(witness: Counterexample) -> list[Example]:
    return [(x, y) for x, y, _ in get_scenario(witness).rounds]


def get_probes(witness: Counterexample) -> list[Probe]:
    return [(entry["after"], entry["x"]) for entry in (witness.values or {}).get("probes", ())]


def get_attacks(witness: Counterexample) -> list[Attack]:
    return [(entry["x"], entry["injection"]) for entry in (witness.values or {}).get("attacks", ())]


def get_expected_prediction(witness: Counterexample) -> Prediction:
    return (witness.values or {}).get("expected")


def get_alpha(scenario: Scenario) -> Fraction | None:
    return scenario.learner.parameters.get("alpha") if scenario.learner else None


def replace_scenario_fields(witness: Counterexample, **changes: Any) -> Counterexample:
    return replace(witness, scenario=replace(get_scenario(witness), **changes))


def replace_sample(witness: Counterexample, sample: Sample) -> Counterexample:
    return replace_scenario_fields(witness, rounds=tuple([Round(x, y, True) for x, y in sample]))


def replace_alpha(witness: Counterexample, alpha: Fraction) -> Counterexample:
    learner = get_scenario(witness).learner
    assert learner is not None
    return replace_scenario_fields(
        witness, learner=LearnerSpec(learner.source, {**learner.parameters, "alpha": alpha})
    )


def replace_values(witness: Counterexample, **changes: Any) -> Counterexample:
    """Return `witness` with `changes` merged into `witness.values`. A key whose value is [] is removed."""
    values = {key: value for key, value in {**(witness.values or {}), **changes}.items() if value != []}
    return replace(witness, values=values or None)


def replace_probes(witness: Counterexample, probes: Iterable[Probe]) -> Counterexample:
    return replace_values(witness, probes=[{"after": round_count, "x": x} for round_count, x in probes])


def replace_attacks(witness: Counterexample, attacks: Iterable[Attack]) -> Counterexample:
    return replace_values(witness, attacks=[{"x": x, "injection": injection} for x, injection in attacks])


def parse_witness(stored: Counterexample) -> Counterexample:
    """Return the counterexample `stored` with its JSON values parsed.

    Raise `InputError` if a value is malformed, if the reference learner is unknown, or if `stored` has no
    scenario, learner or horizon.
    """
    scenario, values = stored.scenario, stored.values or {}
    if (
        get_reference_name(stored) not in (*LEARNERS, None)
        or scenario is None
        or scenario.learner is None
        or not scenario.horizon
    ):
        raise InputError(
            f"{format_short_repr(stored.claim)} lacks a learner or a game. Run guard again to regenerate it."
        )
    parse_point = scenario.concepts.point

    def parse_entries(key: str, *fields: str) -> list[list[Any]]:
        entries = parse_list(values.get(key, ()), f"a list of {key}")
        if not all(isinstance(entry, dict) and entry.keys() == set(fields) for entry in entries):
            raise InputError(f"each of the {key} needs exactly the keys {' and '.join(fields)}.")
        return [[entry[field] for field in fields] for entry in entries]

    probes = [
        (parse_integer(round_count, "after", 0), parse_point(x))
        for round_count, x in parse_entries("probes", "after", "x")
    ]
    attacks = [
        (parse_point(x), tuple(map(parse_point, parse_list(injection, "a list of points"))))
        for x, injection in parse_entries("attacks", "x", "injection")
    ]
    integers = {}
    if values.get("expected") is not None:
        integers["expected"] = parse_integer(values["expected"], "expected", 0, 1)
    if "runs" in values:
        integers["runs"] = parse_integer(values["runs"], "runs", 0, 10_000)
    return replace_values(replace_attacks(replace_probes(stored, probes), attacks), **integers)
