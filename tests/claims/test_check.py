"""Tests of the verdicts on users' claims through the command line."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import demur
from demur.claims.engine.verdict import ContradictionError
from demur.cli import cli

HEADER = 'from demur.language import *\nn, i = variables("n i", INT)\na, b = variables("a b", REAL)\n'


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_cli(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def check_source(source, *flags):
    Path("mine.py").write_text(HEADER + source, encoding="utf-8")
    result = run_cli("check", "mine.py", "--json", "--workers", "1", "--trials", "40", *flags)
    return result.exit_code, {entry["id"]: entry for entry in json.loads(result.stdout)["claims"]}


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        ("given=[a > 0], then=a + 1 / a >= 2", "proved", 0),
        ("given=[n >= 1], then=total(i, 1, n, 1 / i) <= 1 + log(n)", "proved", 0),
        ("given=[n >= 0], then=2 * total(i, 1, n, i) == n * (n + 1)", "proved", 0),
        ("then=log(2) < Fraction(7, 10)", "proved", 0),
        ("then=exists(n, (n > 3) & (n * n == 49))", "proved", 0),
        ("then=exists(n, (n > 3) & (n * n == 50))", "unknown", 1),
        ("given=[n >= 1], then=total(i, 1, n, 1 / i) <= 2 * log(n)", "refuted", 1),
        ("given=[a > 0], then=a * 1000003 != 12345", "refuted", 1),
        ("given=[n >= 1], then=n > 1, expect='refuted'", "refuted", 0),
        ("given=[n >= 1], then=n >= 1, expect='refuted'", "bounded", 1),
        ("given=[a > 1, a < 0], then=a == 7", "unsatisfiable", 1),
        ("given=[a > 2, log(a) < 0], then=a == 7", "unsatisfiable", 1),
        ("given=[a > 1, a < 0], then=a == 7, proof=by()", "unsatisfiable", 1),
        ("given=[a >= 0], then=a / a * a == a / a * a", "tested", 0),
        (
            "given=[a > 0], then=exp(a) > 1, proof=by(assume('exp grows', implies(a > 0, exp(a) > 1)))",
            "conditional",
            0,
        ),
        ("given=[a > 0], then=exp(a) > 1, proof=by()", "bounded", 1),
        ("given=[a > 0], then=a > 1, proof=by(assume('wishful', a > 1))", "refuted", 1),
        ("given=[a > 1], then=a > 0, proof=by(), twin=statement([a > 2], a > 0)", "bounded", 1),
    ],
)
def test_claim_has_expected_verdict_and_exit_status(arguments, verdict, status):
    code, claims = check_source(f"claim('c', {arguments})")
    assert (claims["c"]["verdict"], code) == (verdict, status)


def test_false_bound_reports_failure_range():
    _, claims = check_source("claim('c', given=[n >= 1], then=harmonic(n) <= 2 * log(n))")
    assert "fails for n = 1..2, holds for n = 3.." in claims["c"]["extent"]
    _, claims = check_source("claim('c', given=[a >= 0, b >= 0], then=(a + b) ** 2 <= a**2 + b**2)")
    assert claims["c"]["extent"].endswith("that works is 2.")


@pytest.mark.parametrize(
    "invalid_source",
    [
        "claim('bad', given=[a > 0], then=a > 1 / 3)",
        "claim('bad', given=[a > 0 and a < 1], then=a > 0)",
        "claim('bad', then=undefined > 0)",
        "claim('bad', then=a > 0, hints={'z': [1]})",
        "claim('bad', then=n > 0, hints={'n': lambda: 1 // 0})",
        "claim('bad', then=quantity(REAL, n)(lambda n: n / 2)(n) <= n * n + 1)",
        "claim('bad', mistake_bound(F, lambda T: 1).where(L=the_learner(type('I', (), {'predict': 0})())))",
        "claim('bad', then=a <= a, proof=by)",
    ],
)
def test_error_reports_its_line_and_other_claims_are_checked(invalid_source):
    code, claims = check_source(f"claim('before', then=a <= a)\n{invalid_source}\nclaim('after', then=a < a)")
    assert {id: entry["verdict"] for id, entry in claims.items()} == {
        "before": "proved",
        "bad": "error",
        "after": "refuted",
    }
    assert claims["bad"]["reason"].startswith("mine.py, line 5:")
    assert code == 2


@pytest.mark.parametrize("proof", ["by", "auto", "a <= a", "'obvious'", "claim('other', then=a <= a)"])
def test_invalid_proof_argument_reports_accepted_types(proof):
    _, claims = check_source(f"claim('c', then=a <= a, proof={proof})")
    assert "`proof` takes a step or a tactic" in claims["c"]["reason"]


def test_implementation_that_contradicts_its_definition_raises():
    Path("mine.py").write_text(
        HEADER + "liar = define('liar', [n], n, python=lambda n: n + 1)\n"
        "claim('c', then=liar(n) == n, proof=by(unfold=[liar]))"
    )
    with pytest.raises(ContradictionError):
        demur.check("mine.py")


def test_witness_is_stored_replayed_and_rediscovered():
    false_claim = "claim('c', given=[n >= 0], then=total(i, 1, n, n) < 50, expect='refuted')"
    _, first = check_source(false_claim)
    path = Path(first["c"]["counterexample"])
    assert json.loads(path.read_text())["values"] == {"n": 8}
    assert check_source(false_claim)[1]["c"]["searched"]["cases"] == 0
    assert check_source(false_claim, "--fresh")[1]["c"]["rediscovered"] is True
    assert list(path.parent.iterdir()) == [path]
    assert run_cli("replay", str(path), "--claims", "mine.py").exit_code == 0

    claim_with_passing_hint = false_claim.replace("expect", "hints={'n': [0]}, expect")
    entry = check_source(claim_with_passing_hint, "--fresh")[1]["c"]
    assert (entry["verdict"], entry["rediscovered"]) == ("refuted", False)

    check_source(false_claim.replace("50", "70"))
    replayed = run_cli("replay", str(path), "--claims", "mine.py")
    assert replayed.exit_code == 1
    assert "n < 70 holds" in replayed.stdout


def test_record_reports_the_failing_premise():
    check_source("claim('c', given=[n >= 5], then=n * n < 50)")
    Path("w.json").write_text('{"values": {"n": -90}}')
    result = run_cli("record", "w.json", "--claim", "c", "--claims", "mine.py", "--fixtures", "new")
    assert (result.exit_code, Path("new").exists()) == (1, False)
    assert "the premise n ≥ 5 is false" in result.stdout


def test_record_shrinks_a_scenario():
    rounds = [{"x": [0] * depth, "y": 0} for depth in range(6, 0, -1)]
    scenario = {
        "class": "paths",
        "learner": {"name": "leave-one-out-two-sided", "alpha": 1},
        "rounds": rounds,
    }
    Path("w.json").write_text(json.dumps(scenario))
    result = demur.record("w.json", "thesis/remark-2.36/original-gamma-drop", shrink=True)
    assert len(json.loads(result.path.read_text())["values"]["H"]) == 1
    assert demur.replay(result.path)[0].violates


def test_show_prints_each_round_of_user_learner():
    check_source(
        "class Zero:\n    def predict(self, x): return 0\n    def update(self, x, y): pass\n"
        "line = the_class('thresholds')\n"
        "claim('c', mistake_bound(line, lambda T: 1).where(L=the_learner(Zero, line)))"
    )
    assert run_cli("show", "c", "--claims", "mine.py").stdout.count("says 0, a mistake") == 2


def test_nondeterministic_learner_causes_error_instead_of_verdict():
    _, claims = check_source(
        "import random\nclass Coin:\n    def predict(self, x): return random.randrange(2)\n"
        "    def update(self, x, y): pass\nline = the_class('thresholds')\n"
        "claim('c', mistake_bound(line, lambda T: 3).where(L=the_learner(Coin, line)))"
    )
    assert claims["c"]["verdict"] == "error"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "thesis/lema-2.30"], "Did you mean thesis/lemma-2.30?"),
        (["check", "absent.py"], "absent.py"),
        (["show", "thesis/lemma-2.3"], "thesis/lemma-2.30"),
        (["replay", "absent.json"], "absent.json"),
    ],
)
def test_invalid_input_exits_with_status_2(arguments, message):
    result = run_cli(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_claim_cases_fail_only_on_unexpected_verdict():
    Path("mine.py").write_text(HEADER + "claim('true', then=a <= a)\nclaim('false', then=a < a)")
    true, false = demur.claim_cases("mine.py")
    true.values[0]()
    with pytest.raises(pytest.fail.Exception, match="false is refuted"):
        false.values[0]()


def test_guard_checks_claim_with_given_alpha():
    Path("mine.py").write_text(HEADER + "claim('few', mistake_bound(F, lambda T: 4))")
    arguments = ["guard", "leave-one-out", "--class", "paths", "--claims", "mine.py", "--json"]
    result = run_cli(*arguments, "--alpha", "2")
    outcome = json.loads(result.stdout)
    assert (result.exit_code, outcome["violated"], outcome["claims"][0]["values"]["alpha"]) == (1, "few", 2)
    code = ["--claims", "mine.py", "--learner", "leave-one-out", "--class", "paths"]
    assert run_cli("replay", outcome["counterexample"], *code).exit_code == 1
    assert "leaves the learner open" in run_cli("replay", outcome["counterexample"], *code[:2]).stderr
    assert run_cli(*arguments, "--alpha", "50", "--horizon", "100", "--trials", "10").exit_code == 0


def test_record_accepts_string_labels_and_null_metadata():
    Path("mine.py").write_text(HEADER + 'claim("c", then=length(H) <= 1)', encoding="utf-8")
    data = {"claim": "c", "found_by": None, "expect": None, "values": {"H": [[0, "1"], [1, "-1"]]}}
    Path("typed.json").write_text(json.dumps(data), encoding="utf-8")
    stored = demur.record("typed.json", "c", claims=["mine.py"]).path
    assert json.loads(stored.read_text(encoding="utf-8"))["values"] == {"H": [[0, 1], [1, 0]]}


def test_counterexample_cannot_reference_executable_code():
    Path("mine.py").write_text('open("ran", "w").close()', encoding="utf-8")
    Path("theirs.json").write_text(json.dumps({"claim": "mine.py:c", "values": {}}), encoding="utf-8")
    assert "never names code" in run_cli("replay", "theirs.json").stderr and not Path("ran").exists()


def test_id_selects_claims_within_file():
    Path("mine.py").write_text(HEADER + "claim('true', then=a <= a)\nclaim('false', then=a < a)\n1 / 0")
    assert [(result.id, result.verdict) for result in demur.check("mine.py:tr")] == [("true", "proved")]
    assert "false: refuted" in run_cli("show", "mine.py:false").stdout
    assert "ZeroDivisionError" in run_cli("check", "mine.py:other").stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "given=[n >= 1], then=log(n) <= 2 * sqrt(n)",
        "given=[disagrees(F, extended(H, x, y), S.last), ~S.is_empty], then=disagrees(F, H, S.last)",
        "given=[realizable(F, extended(H, x, y))], then=realizable(F, H)",
    ],
)
def test_routine_lemmas_are_proved_automatically(arguments):
    assert check_source(f"claim('c', {arguments})")[1]["c"]["verdict"] == "proved"


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("claim('c', given=n >= 1, then=n > 0)", "given=[T >= 1]"),
        ("claim('c', then=len(H) >= 0)", "length(H)"),
        ("claim('c', then=sum(range(n)) >= 0)", "total(i, 1, T"),
        ("claim('c', mistake_bound(F, 4))", "lambda T: 4"),
        ("claim('c', mistake_bound('thresholds', lambda T: 4))", "the_class"),
        ("claim('c', then=realizable(thresholds, H))", "on_points_of(thresholds)(H)"),
        ("claim('c', given=[n >= 1], then=log(n) >= 0, proof=by())", "use `auto`"),
    ],
)
def test_usage_error_includes_advice(source, advice):
    status, results = check_source(source)
    assert status != 0
    assert advice in results["c"]["reason"]


def test_summary_counts_refuted_steps_above_listing_limit():
    Path("mine.py").write_text(
        HEADER + "claim('main', then=a <= a, kind='theorem')\n"
        "[claim(f's{k}', then=a < a, kind='step', headline='main') for k in range(9)]"
    )
    assert (
        "False steps in proofs: 9, listed above (9 whose theorem survives)"
        in run_cli("check", "mine.py").stdout
    )
