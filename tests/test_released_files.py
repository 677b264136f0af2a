"""Tests that files written by release 0.1.0 load without loss and replay with the same results.

Never regenerate the files in released/. `run_results.json` holds what that release's `demur.run` returned.
"""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import demur
from demur.claims.engine.discovery import get_claim
from demur.claims.engine.witness import build_search_plan, decode_witness
from demur.counterexamples.scenario import encode_scenario
from demur.counterexamples.store import encode_counterexample, read_counterexample
from demur.properties.falsifier.value_codec import encode_values

RELEASE = Path(__file__).parent / "released" / "0.1.0"
USER_CODE, USER_CLAIMS = RELEASE / "user_code.py", str(RELEASE / "user_claims.py")
RUN_RESULTS = json.loads((RELEASE / "run_results.json").read_text())

SCENARIO_KEYS = {
    "custom-class": {"concepts": f"{USER_CODE}:AtMostTwo"},
    "custom-learner": {"learner": f"{USER_CODE}:LastLabel", "points": "float"},
    "custom-strategy": {"learner": f"{USER_CODE}:Zero", "strategy": f"{USER_CODE}:InjectOne"},
}
# claim id without "guard/" -> (faulty learner, class)
GUARD_FAILURES = {
    "any/same": ("LastLabel", "finite"),
    "box-evidence/mistake-bound": ("Zero", "boxes"),
    "disagreement/mistake-bound": ("Zero", f"{USER_CODE}:AtMostTwo"),
    "disagreement/pure-predict": ("Impure", "thresholds"),
    "fresh-cell-majority/excess-mistake-bound": ("Zero", "thresholds"),
    "leave-one-out/forced-labels": ("Abstaining", "paths"),
    "leave-one-out/potential": ("Zero", "tree"),
    "pair-votes/attackable-bound": ("Abstaining", "halfplanes"),
    "shattering/abstention-bound": ("Abstaining", "thresholds"),
}


def parametrize_files(*directories):
    paths = [path for directory in directories for path in sorted((RELEASE / directory).glob("*.json"))]
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@parametrize_files("scenarios")
def test_scenario_round_trips_and_replays(path):
    scenario = demur.load_scenario(path, **SCENARIO_KEYS.get(path.stem, {}))
    assert encode_scenario(scenario) == {key: v for key, v in read_json(path).items() if key != "values"}
    game = demur.run(scenario)
    actual = {
        "predictions": list(game.predictions),
        "mistakes": game.mistakes,
        "abstentions": game.abstentions,
    }
    assert actual == RUN_RESULTS[path.stem]


@pytest.mark.parametrize(("name", "expected"), [("policy", "11/6"), ("policy-peeking", "137/81")])
def test_policy_attains_the_solved_value(name, expected):
    assert demur.expected_loss(RELEASE / "scenarios" / f"{name}.json").exact == Fraction(expected)


@parametrize_files("audit", "audit_noisy", "claims")
def test_claim_counterexample_round_trips(path):
    counterexample = read_counterexample(path)
    assert encode_counterexample(counterexample) == read_json(path)
    claim = get_claim(counterexample.claim, [USER_CLAIMS] if path.parent.name == "claims" else [])
    # Values that an equation fixes are added when the file is read.
    assert (
        encode_values(build_search_plan(claim), decode_witness(claim, counterexample)).items()
        >= counterexample.values.items()
    )


@pytest.mark.parametrize(
    ("directory", "options"),
    [
        ("audit", {}),
        ("claims", {"claims": [USER_CLAIMS]}),
        (
            "guard_claims",
            {"claims": [USER_CLAIMS], "learner": "leave-one-out", "concepts": "paths", "alpha": 2},
        ),
    ],
)
def test_claim_counterexamples_still_refute(directory, options):
    assert {result.violates for result in demur.replay(RELEASE / directory, **options)} == {True}


@parametrize_files("guard")
def test_guard_counterexample_round_trips_and_replays(path):
    name = read_json(path)["claim"].removeprefix("guard/")
    (learner_name, concepts), (like, guarantee) = GUARD_FAILURES[name], name.split("/")
    learner = f"{USER_CODE}:{learner_name}"
    code = {"learner": learner} | ({"concepts": concepts} if ":" in concepts else {})
    assert encode_counterexample(read_counterexample(path, **code)) == read_json(path)
    assert [result.violates for result in demur.replay(path, **code)] == [True]

    Path("fixtures").mkdir()
    shutil.copy(path, "fixtures")
    options = {"same": f"{USER_CODE}:Zero"} if like == "any" else {"like": like}
    if like == "fresh-cell-majority":
        options["eta"] = "1/10"
    result = demur.guard(learner, concepts=concepts, only=guarantee, fixtures="fixtures", trials=1, **options)
    assert (result.violated, result.replayed) == (guarantee, True)


@pytest.mark.parametrize(
    ("name", "learner", "options"),
    [
        ("leave-one-out", "leave-one-out", {"like": "leave-one-out", "concepts": "tree", "horizon": 8}),
        ("custom-learner", f"{USER_CODE}:LastLabel", {"concepts": "halfplanes", "horizon": 5}),
    ],
    ids=["built-in", "custom"],
)
def test_snapshot_accepts_only_its_own_learner(name, learner, options):
    options |= {"same": RELEASE / "snapshots" / f"{name}.json", "only": "same", "trials": 1, "fixtures": None}
    assert demur.guard(learner, **options).violated is None
    assert demur.guard(f"{USER_CODE}:Zero", **options).violated == "same"
