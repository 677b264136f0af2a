"""Tests of one run of all bundled claims without stored witnesses, with cvc5 rechecking the obligations."""

import importlib
from pathlib import Path

import pytest

import demur
from demur.counterexamples.store import BUNDLED_DIRECTORY, find_fixtures
from demur.report.errata import render_markdown
from demur.symbolic.smt import cvc5_backend
from demur.symbolic.trusted import FACTS

pytestmark = pytest.mark.xdist_group("audit")
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def audit_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("audit")


@pytest.fixture(scope="module")
def results(audit_directory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            importlib.import_module("demur.claims.engine.check"),
            "BUNDLED_DIRECTORY",
            audit_directory / "none",
        )
        check_results = demur.check(
            fresh=True, fixtures=audit_directory / "fixtures", smt2=audit_directory / "smt2", workers=1
        )
    return {result.id: result for result in check_results}


def test_every_verdict_matches_expect(results):
    assert {id: (r.verdict, r.reason) for id, r in results.items() if r.verdict != r.claim.expect} == {}


def test_every_refutation_is_rediscovered_and_has_a_bundled_fixture(results):
    refuted = {id for id, result in results.items() if result.verdict == "refuted"}
    assert all(results[id].rediscovered for id in refuted)
    assert refuted - dict(find_fixtures(BUNDLED_DIRECTORY, refuted)).keys() == set()


def test_false_theorems_and_lemmas_have_proved_repairs(results):
    refuted_claims = [
        r.claim for r in results.values() if r.verdict == "refuted" and r.claim.kind in ("theorem", "lemma")
    ]
    assert [
        claim.id
        for claim in refuted_claims
        if not claim.repair or results[claim.repair.id].verdict != "proved"
    ] == []


def test_every_headline_is_a_claim(results):
    assert {result.claim.headline for result in results.values()} - {None} - results.keys() == set()


def test_trusted_facts_are_limited_in_count_used_and_documented(results):
    assert len(FACTS) <= 12
    unused = FACTS.keys() - {name for result in results.values() for name in result.trusts}
    assert unused == {"a discrete distribution measures every function"}  # It discharges a premise for users.
    page = (DOCS / "verdicts.md").read_text(encoding="utf-8")
    assert [name for name in FACTS if f"| {name} |" not in page] == []


def test_the_errata_page_is_current(results):
    assert (DOCS / "errata.md").read_text(encoding="utf-8") == render_markdown(list(results.values())), (
        "run make errata"
    )


def test_cvc5_confirms_every_obligation(results, audit_directory):
    scripts = {path.name: path.read_text() for path in (audit_directory / "smt2").iterdir()}
    assert len(scripts) > len(results)
    assert all("(set-info :status unsat)" in script for script in scripts.values())
    assert [
        script.splitlines()[0]
        for script in scripts.values()
        if cvc5_backend.check_satisfiability(script) != "unsat"
    ] == []


def test_cvc5_ignores_declared_status():
    assert (
        cvc5_backend.check_satisfiability(
            "(set-logic ALL)(set-info :status unsat)(declare-const x Int)(assert (> x 0))(check-sat)"
        )
        == "sat"
    )
