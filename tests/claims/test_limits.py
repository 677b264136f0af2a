"""Tests of the CPU time budget, large claims, Z3 failures, the summary and the failure-range advice."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from demur.claims.engine.explain import build_outline
from demur.cli import cli
from demur.symbolic.kernel import prove
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax.sorts import REAL
from demur.symbolic.syntax.terms import variable
from demur.text.explanation import format_proof_tree

HEADER = 'from demur.language import *\nn, i = variables("n i", INT)\na, b = variables("a b", REAL)\n'
ENDLESS_QUANTITY = """
@quantity(INT, n)
def endless(n):
    while n > 3:
        pass
    return n
"""


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_check(source, *flags):
    Path("mine.py").write_text(HEADER + source, encoding="utf-8")
    return CliRunner().invoke(cli, ["check", "mine.py", "--workers", "1", *flags], catch_exceptions=False)


def check_claim(source, *flags):
    result = run_check(source, "--json", *flags)
    [entry] = json.loads(result.stdout)["claims"]
    return result.exit_code, entry


def replace_z3(monkeypatch, shell_commands):
    """Replace Z3 with a script of `shell_commands` for proofs. Model queries still run the Z3 executable."""
    program, real_program = Path("z3").resolve(), z3_backend._find_program()
    program.write_text(f'#!/bin/sh\ncase $* in *pp.*) exec {real_program} "$@";; esac\n{shell_commands}\n')
    program.chmod(0o755)
    monkeypatch.setattr(z3_backend, "_find_program", lambda: str(program))
    monkeypatch.setattr(z3_backend, "_responses", {})


@pytest.mark.parametrize("proof", ["None", "by()"])
def test_a_crash_of_z3_is_an_error(monkeypatch, proof):
    replace_z3(monkeypatch, "echo 'assertion violation' >&2; kill -SEGV $$")
    status, entry = check_claim(f"claim('c', given=[a > 101], then=a > 100, proof={proof})")
    assert (status, entry["verdict"]) == (2, "error")
    assert "assertion violation" in entry["reason"]


@pytest.mark.parametrize(
    ("proof", "phase", "status"),
    [("None", "the automatic proof attempt", 0), ("by()", "the check of the proof", 1)],
)
def test_timeout_terminates_z3(monkeypatch, proof, phase, status):
    replace_z3(monkeypatch, "while :; do :; done")
    source = f"claim('c', given=[a > 103], then=a > 102, proof={proof})"
    actual_status, entry = check_claim(source, "--seconds", "1", "--trials", "5")
    assert (actual_status, entry["verdict"] in ("tested", "bounded")) == (status, True)
    assert phase in entry["timeouts"]


def test_timeout_interrupts_long_evaluation():
    result = run_check(
        ENDLESS_QUANTITY + "claim('c', given=[n >= 0], then=endless(n) >= 0)", "--seconds", "1.5"
    )
    assert "the CPU time budget cut short the search" in result.stdout
    assert "1 case undecided" in result.stdout


def test_refutation_is_preserved_when_failure_range_times_out():
    source = ENDLESS_QUANTITY + "claim('c', given=[n >= 0], then=endless(n) <= n * n - n)"
    _, entry = check_claim(source, "--seconds", "2")
    assert entry["verdict"] == "refuted"
    assert "fails for n = 1, holds for n = 2..3." in entry["extent"]
    assert "time limit" in entry["extent"]


def test_a_stored_witness_that_times_out_does_not_pass():
    claim = "claim('c', given=[n >= 0], then=endless(n) <= 4)"
    assert check_claim(ENDLESS_QUANTITY.replace("n > 3", "False") + claim)[1]["verdict"] == "refuted"
    status, entry = check_claim(ENDLESS_QUANTITY + claim, "--seconds", "0.5")
    assert (status, entry["verdict"]) == (1, "unknown")


def test_a_sympy_error_only_ends_the_closed_form_attempt():
    conclusion = "total(i, 1, n, power(0, i - 1)) * n**3 + total(i, 1, n, i**3) >= n**4 / 4"
    status, entry = check_claim(f"claim('c', given=[n >= 1], then={conclusion})", "--trials", "5")
    assert (status, entry["reason"]) == (0, "")


def test_oversized_constant_is_rejected():
    result = run_check("claim('c', given=[n >= 1], then=n <= 10**10**6)")
    assert result.exit_code == 2
    assert "more than 100,000 digits" in result.stderr


def test_deep_proof_tree_is_formatted():
    a = variable("a", REAL)
    step = prove("s0", a == a)
    for k in range(1, 2000):
        step = prove(f"s{k}", a + k > a, using=[step, step.of(a=a)])
    root = build_outline(step, {})
    assert [line.strip() for line in format_proof_tree(root, full=False)] == ["s1999", "s1998", "s1997"]
    assert list(format_proof_tree(root, full=True))[-2].strip() == "(depth 1999) s0"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("given=[a > 0], then=a >= 0", 0),
        ("given=[a > 0], then=a >= 1, expect='refuted'", 0),
        ("given=[a > 0], then=a >= 1", 1),
        ("given=[a > 0], then=exp(a) > 1, proof=by(assume('grows', implies(a > 0, exp(a) > 1)))", 1),
        ("given=[n >= 0], then=n * n >= n, expect='bounded'", 1),
    ],
)
def test_require_proved_sets_exit_status(arguments, status):
    assert run_check(f"claim('c', {arguments})", "--trials", "5", "--require-proved").exit_code == status


def test_the_summary_counts_unsettled_claims_and_undecided_cases():
    source = "claim('c', given=[a >= 0], then=a / a * a == a / a * a)\nclaim('d', then=a * a >= 0)"
    report = json.loads(run_check(source, "--trials", "5", "--json").stdout)
    assert report["unsettled"] == 1
    assert report["undecided_cases"] == report["claims"][0]["searched"]["undecided"] > 0
    result = run_check(source, "--trials", "5")
    assert result.exit_code == 0
    assert re.fullmatch(
        r"1 claim unsettled.*\(1 tested\); \d+ cases? undecided\.", result.stdout.splitlines()[-1]
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("given=[n >= 1], then=n**2 <= 10**6 * n", "No constant factor on 1000000·n appears to work"),
        ("given=[n >= 100], then=sqrt(n) <= 10 * log(n) ** 3", "appears to work"),
        ("given=[n >= 3], then=n * log(log(n)) <= n", "appears to work"),
        ("given=[a > 0, a <= 1], then=a <= 5 * a * a", "appears to work"),
        ("given=[n >= 1], then=total(i, 1, n, i) <= 100 * n", "appears to work"),
        ("given=[n >= 1], then=3 * n - 1 <= n", "the least factor on n that works is about 3.0000"),
        ("given=[n >= 1], then=total(i, 1, n, 2) <= n", "the ratio of the bounded side to n reaches 2."),
    ],
)
def test_reported_constant_factor_is_checked_at_larger_values(arguments, expected):
    _, entry = check_claim(f"claim('c', {arguments}, effort=0.3)")
    assert expected in entry["extent"]
