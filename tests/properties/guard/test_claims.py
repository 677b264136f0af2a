"""Tests that `guard --claims` checks a user's statements in the trials of the reference guarantees."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli
from demur.language import F, claim, mistake_bound

LEARNERS = """
from demur.learners.catalog import LEARNERS


class ErrsLate(LEARNERS["disagreement"]):
    '''Correct for 60 rounds, which is more than the small cases have.'''

    def __init__(self, concepts):
        super().__init__(concepts)
        self.round_count = 0

    def predict(self, x):
        return super().predict(x) if self.round_count < 60 else 1

    def update(self, x, y):
        super().update(x, y)
        self.round_count += 1


class ErrsBeforeHorizon(ErrsLate):
    def __init__(self, concepts, horizon):
        super().__init__(concepts)
        self.round_count = 50 if horizon > 60 else -horizon
"""
CLAIMS = """
from demur.language import *

claim("no-mistakes", mistake_bound(F, lambda T: 0))
claim("forced", right_outside_disagreement(F))
claim("loose", mistake_bound(F, lambda T: T))
"""
OPTIONS = {"concepts": "paths", "trials": 60, "workers": 1}


@pytest.fixture(autouse=True)
def user_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("late.py").write_text(LEARNERS, encoding="utf-8")
    Path("bounds.py").write_text(CLAIMS, encoding="utf-8")


def invoke_cli(*arguments):
    return CliRunner().invoke(cli, [*arguments, "--class", "paths", "--json"], catch_exceptions=False)


def test_long_games_refute_claims_and_store_witnesses_that_replay():
    results = demur.guard_claims("late.py:ErrsLate", "bounds.py", **OPTIONS)
    assert [result.verdict for result in results] == ["refuted", "refuted", "proved"]
    assert [len(result.witness.values["H"]) for result in results[:2]] == [61, 60]
    for learner, status in (("late.py:ErrsLate", 1), ("disagreement", 0)):
        replayed = invoke_cli("replay", "demur-fixtures", "--claims", "bounds.py", "--learner", learner)
        assert (replayed.exit_code, len(json.loads(replayed.stdout)["counterexamples"])) == (status, 2)


def test_witness_history_spans_the_horizon_of_a_horizon_dependent_learner():
    [result] = demur.guard_claims("late.py:ErrsBeforeHorizon", "bounds.py:no-mistakes", **OPTIONS)
    assert result.verdict == "refuted"
    assert len(result.witness.values["H"]) > 60


def test_claim_object_is_checked_on_long_games():
    stated = claim("no-mistakes", mistake_bound(F, lambda T: 0))
    [result] = demur.guard_claims("late.py:ErrsLate", stated, **OPTIONS | {"workers": 2})
    assert result.verdict == "refuted"


def test_command_reports_the_trials_and_uses_workers():
    result = invoke_cli(
        "guard", "disagreement", "--claims", "bounds.py:forced", "--trials", "40", "--workers", "2"
    )
    outcome = json.loads(result.stdout)
    assert (result.exit_code, outcome["claims"][0]["verdict"]) == (0, "bounded")
    assert outcome["claims_searched"]["trials"] == 40
    assert outcome["claims_searched"]["longest"] > 40


def test_claim_whose_trials_time_out_is_inconclusive():
    result = invoke_cli("guard", "disagreement", "--claims", "bounds.py:forced", "--seconds", "0.001")
    outcome = json.loads(result.stdout)
    assert (result.exit_code, outcome["violated"], list(outcome["inconclusive"])) == (4, None, ["forced"])


SIMPLE_LEARNERS = """
class Abstainer:
    def predict(self, x):
        return None

    def update(self, x, y):
        pass


class AbstainerWithAlpha(Abstainer):
    def __init__(self, alpha):
        pass


class GuessesLate:
    round_count = 0

    def predict(self, x):
        return 0 if self.round_count >= 25 else None

    def update(self, x, y):
        self.round_count += 1


class StopsRepeating(GuessesLate):
    last_label = None

    def predict(self, x):
        return self.last_label if self.round_count < 25 else None

    def update(self, x, y):
        super().update(x, y)
        self.last_label = y
"""
VARIABLES = """
from demur.language import *

M, C, G = variable("M", L.sort), variable("C", CLASS), variable("G", SAMPLE)
p, b, n, real = variable("p", POINT), variable("b", BOOL), variable("n", INT), variable("L", REAL)
"""
NO_MISTAKES = "given=[realizable(F, H)], then=mistakes(L, H) <= 0"


def run_with_claim(command, learner, arguments, concepts="thresholds"):
    Path("simple.py").write_text(SIMPLE_LEARNERS, encoding="utf-8")
    path = Path(f"claim_{len(list(Path().glob('claim_*.py')))}.py")
    path.write_text(f"{VARIABLES}\nclaim('c', {arguments})\n", encoding="utf-8")
    options = {
        "guard": [f"simple.py:{learner}", "--trials", "40", "--workers", "1"],
        "replay": ["demur-fixtures", "--learner", f"simple.py:{learner}"],
    }[command]
    return CliRunner().invoke(cli, [command, *options, "--class", concepts, "--claims", str(path)])


@pytest.mark.parametrize(
    ("learner", "premises", "conclusion"),
    [
        ("StopsRepeating", "realizable(F, extended(H, x, y))", "L(extended(H, x, y), x) == says(y)"),
        ("GuessesLate", "realizable(F, extended(H, x, y)), T == length(H)", "~wrong(L, H, x, y) | (T < 0)"),
        ("GuessesLate", "realizable(F, H)", "mistakes(L, H) <= indicator(y)"),
        ("GuessesLate", "realizable(C, G), n == length(G)", "mistakes(M, G) <= minimum(n, 0)"),
        ("GuessesLate", "realizable(C, extended(G, p, b))", "~wrong(M, G, p, b)"),
        ("GuessesLate", "realizable(F, H), real >= 0", "mistakes(M, H) <= real"),
        ("GuessesLate", "F(target), fits(target, H)", "mistakes(L, H) <= 0"),
        ("Abstainer", "realizable(F, H), alpha >= 0", "mistakes(L, H) < alpha"),
    ],
)
def test_false_claim_is_refuted_and_its_witness_replays(learner, premises, conclusion):
    arguments = f"given=[{premises}], then={conclusion}"
    result = run_with_claim("guard", learner, arguments)
    assert (result.exit_code, result.output.split()[0]) == (1, "refuted")
    assert "CHANGED violates c" in run_with_claim("replay", learner, arguments).output


def test_true_claim_with_nonstandard_names_is_checked_in_trials():
    result = run_with_claim("guard", "Abstainer", "given=[realizable(C, G)], then=mistakes(M, G) <= 0")
    assert (result.exit_code, "Checked c in 40 trials" in result.output) == (0, True)


def test_claim_that_no_trial_decides_is_inconclusive():
    result = run_with_claim("guard", "Abstainer", "given=[~realizable(F, H)], then=mistakes(L, H) <= 0")
    assert (result.exit_code, "Checked c" in result.output) == (4, False)


def test_two_learner_variables_are_rejected():
    result = run_with_claim("guard", "Abstainer", "then=mistakes(L, H) <= mistakes(M, H)")
    assert (result.exit_code, "learner is ambiguous" in result.output) == (2, True)


def test_scope_states_the_added_premise_on_alpha():
    result = run_with_claim("guard", "AbstainerWithAlpha", "given=[alpha >= 0], then=mistakes(L, H) < alpha")
    assert (result.exit_code, "> 0" in result.output) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (NO_MISTAKES, 0, "ok      holds"),
        ("given=[mistakes(L, H) > 0], then=length(H) < 0", 0, "ok      holds"),
        ("then=mistakes(L, H) <= log(-length(H))", 1, "cannot be computed"),
        ("given=[mistakes(L, H) > 0, length(H) < 3], then=length(H) < 0", 1, "< 3 is false"),
    ],
)
def test_replay_passes_only_if_the_witness_still_tests_the_learner(arguments, status, expected):
    assert run_with_claim("guard", "GuessesLate", NO_MISTAKES).exit_code == 1
    result = run_with_claim("replay", "Abstainer", arguments)
    assert (result.exit_code, expected in result.output) == (status, True)


def test_record_reports_that_a_witness_proves_an_existential_claim():
    Path("root.py").write_text(f"{VARIABLES}\nclaim('c', then=exists(n, n * n == 9))\n", encoding="utf-8")
    Path("root.json").write_text('{"format": 1, "values": {"n": 3}}', encoding="utf-8")
    result = CliRunner().invoke(cli, ["record", "root.json", "--claim", "root.py:c"])
    assert result.output.startswith("It proves root.py:c.")


@pytest.mark.parametrize(("learner", "status"), [("Abstainer", 0), ("GuessesLate", 1)])
def test_generated_classes_apply_to_a_claim_without_a_class_variable(learner, status):
    result = run_with_claim("guard", learner, "then=mistakes(L, H) <= 0", "tree")
    assert (result.exit_code, "Checked c" in result.output) == (status, not status)
    if status:
        replayed = run_with_claim("replay", learner, "then=mistakes(L, H) <= 0", "tree")
        assert "CHANGED violates c" in replayed.output


def test_witness_without_a_class_replays_on_a_generated_class_kind():
    Path("demur-fixtures").mkdir()
    witness = {"format": 1, "claim": "c", "values": {"H": [[0, 1]]}}
    Path("demur-fixtures/c.json").write_text(json.dumps(witness), encoding="utf-8")
    assert run_with_claim("replay", "Abstainer", "then=mistakes(L, H) <= 0", "tree").exit_code == 0
