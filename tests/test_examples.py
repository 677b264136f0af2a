"""Tests that the claims in examples/ have the verdicts that docs/examples.md lists."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli

EXAMPLES = Path(__file__).parent.parent / "examples"
CODE = EXAMPLES / "conjunctions.py"
CLASS_FLAGS = ("--class", f"{CODE}:Conjunctions")
LEARNER_FLAGS = ("--learner", f"{CODE}:Eliminator")
CLAIM_FLAGS = ("--claims", str(EXAMPLES / "conjunctions_guard.py"))
SEARCH_VERDICTS = ("bounded", "tested")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_command(*arguments, status=0):
    result = CliRunner().invoke(cli, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def get_verdicts(name):
    results = demur.check(EXAMPLES / name, trials=40, workers=1)
    assert [result.id for result in results if not result.as_expected] == []
    return {result.id: result.verdict for result in results}


@pytest.mark.parametrize(
    ("name", "proved", "refuted"),
    [
        ("sums.py", 5, ["capped"]),
        ("vc_one.py", 2, ["gamma-never-falls"]),
        ("geometry.py", 3, ["line/intervals", "plane/no-crossing"]),
    ],
)
def test_example_lemmas_have_the_documented_verdicts(name, proved, refuted):
    verdicts = get_verdicts(name)
    unproved = {id: verdict for id, verdict in verdicts.items() if verdict != "proved"}
    assert (len(verdicts) - len(unproved), unproved) == (proved, dict.fromkeys(refuted, "refuted"))


def test_derived_bounds_are_conditional_on_searched_lemmas():
    verdicts = get_verdicts("conjunctions_bounds.py")
    for lemma in ("potential", "nonnegative", "attackable", "repeats"):
        assert verdicts.pop(f"eliminator/{lemma}") in SEARCH_VERDICTS
    assert verdicts == {
        "eliminator/mistakes": "conditional",
        "eliminator/abstentions": "conditional",
        "fewer-attackable": "refuted",
        "one-abstention": "refuted",
    }


def test_guard_accepts_correct_learner_and_detects_faulty_learner():
    flags = (*CLASS_FLAGS, *CLAIM_FLAGS, "--trials", "40")
    faulty_result = run_command("guard", f"{CODE}:Miscounting", *flags, status=1)
    assert [entry["id"] for entry in faulty_result["claims"] if entry["verdict"] == "refuted"] == [
        "potential",
        "mistakes",
    ]
    assert all(
        entry["verdict"] in SEARCH_VERDICTS
        for entry in run_command("guard", f"{CODE}:Eliminator", *flags)["claims"]
    )
    run_command(
        "replay", "demur-fixtures", *CLASS_FLAGS, *CLAIM_FLAGS, "--learner", f"{CODE}:Miscounting", status=1
    )
    assert (
        len(
            run_command("replay", "demur-fixtures", *CLASS_FLAGS, *CLAIM_FLAGS, *LEARNER_FLAGS)[
                "counterexamples"
            ]
        )
        == 2
    )


def test_an_attack_on_user_code_can_be_recorded():
    code = (*CLASS_FLAGS, "--learner", f"{CODE}:Miscounting")
    flags = ("--alpha", "2", "--horizon", "12", "--objective", "mistakes", "--trials", "20", "--workers", "1")
    assert run_command("attack", *CLASS_FLAGS, *LEARNER_FLAGS, *flags)["value"] == 2
    assert run_command("attack", *code, *flags, "--save", "worst.json")["value"] == 3
    assert run_command("record", "worst.json", "--claim", "mistakes", *CLAIM_FLAGS, *code)["recorded"]
    assert not run_command(
        "record", "worst.json", "--claim", "mistakes", *CLAIM_FLAGS, *CLASS_FLAGS, *LEARNER_FLAGS, status=1
    )["recorded"]
