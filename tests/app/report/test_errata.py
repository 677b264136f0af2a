"""Tests of the errata as Markdown, plain text and LaTeX."""

from dataclasses import replace
from pathlib import Path

import pytest
from pylatexenc.latexencode import get_builtin_uni2latex_dict

from demur.claims import paper, thesis
from demur.claims.engine.discovery import collect_claims
from demur.claims.engine.result import Result
from demur.language import T, claim
from demur.report import errata
from demur.report.findings import collect_findings
from demur.report.formulas import render_mathml, split_clauses
from demur.symbolic.syntax.printing import format_latex

pytestmark = pytest.mark.xdist_group("report")


def create_result(id, verdict, **options):
    return Result(id, verdict, claim(id, then=T >= 0, **options))


def test_errata_are_grouped_by_consequence():
    report_findings = collect_findings(
        [
            create_result("slip", "refuted", kind="step"),
            create_result("cause", "refuted", kind="step", headline="false"),
            create_result("doubt", "refuted", kind="step", headline="open"),
            create_result("gap", "refuted", kind="step", headline="true"),
            create_result("lemma", "refuted"),
            create_result("false", "refuted", kind="theorem"),
            create_result("open", "tested", kind="theorem"),
        ],
        related=[create_result("true", "proved", kind="theorem")],
    )
    assert {title: [e.claim.id for e in group] for title, group in report_findings.groups.items()} == {
        "False theorems": ["false"],
        "False lemmas": ["lemma"],
        "Gaps in true proofs": ["gap"],
        "Other false steps": ["slip", "cause", "doubt"],
    }
    headline_statuses = {e.claim.id: e.headline_status for e in report_findings.errata}
    assert "survives" in headline_statuses["gap"]
    assert "false too" in headline_statuses["cause"]
    assert "not settled" in headline_statuses["doubt"]


def test_markdown_does_not_depend_on_the_witnesses(bundled_report):
    results = bundled_report.results
    modified_results = [
        replace(r, witness=None, counterexample=Path("elsewhere"), extent="other") for r in results
    ]
    assert errata.render_markdown(results) == errata.render_markdown(modified_results)
    assert "| `thesis/lemma-2.31` | proved |" in errata.render_markdown(results)


def test_plain_text_includes_the_rounds_and_the_verdict_of_an_unselected_headline(bundled_report):
    text = bundled_report.text.read_text(encoding="utf-8")
    assert "says 1, a mistake" in text
    assert "The headline, thesis/theorem-2.29/mistakes, survives" in text


def test_typos_are_listed_only_for_reported_sources(bundled_report, user_report):
    text = bundled_report.text.read_text(encoding="utf-8")
    assert {typo.correction in text for typo in thesis.SOURCE.typos} == {True}
    assert {typo.correction in text for typo in paper.SOURCE.typos} == {False}
    assert "TYPOS" not in user_report.text.read_text(encoding="utf-8")


def test_latex_compiles_with_and_without_its_figures(bundled_report, compile_latex, tmp_path):
    assert "Round 5: x = 3/8" in compile_latex(bundled_report.latex)
    (standalone_path := tmp_path / "errata.tex").write_bytes(bundled_report.latex.read_bytes())
    assert "round 5; x 3/8; label 0" in compile_latex(standalone_path)


def test_markup_is_escaped_in_latex(user_report, compile_latex, markup):
    text = "".join(compile_latex(user_report.latex).split())
    assert text.startswith("".join(markup.split()))
    assert r"<b>\end{document}$%&lt;" in text
    assert "[U+65E5]" in text
    assert "Neitherprovednorrefuted" in text


def test_latex_compiles_with_arbitrary_unicode_characters(compile_latex, tmp_path):
    note = " ".join(chr(code) for code in [*range(0x250), *get_builtin_uni2latex_dict(), 0xD800, 0x10FFFF])
    path = tmp_path / "errata.tex"
    path.write_text(
        errata.render_latex("t", collect_findings([create_result("a", "refuted", note=note)]), {}, {}, {}),
        "utf-8",
    )
    assert "é" in compile_latex(path)


def test_every_bundled_statement_is_typeset_completely(compile_latex, tmp_path):
    claims = [entry.claim for entry in collect_claims()[0]]
    for term in {
        term
        for bundled_claim in claims
        for term in (*bundled_claim.statement.premises, bundled_claim.statement.conclusion)
    }:
        assert "\\" not in render_mathml(term)
        assert strip_layout("".join(map("".join, split_clauses(term)))) == strip_layout(format_latex(term))
    path, all_findings = (
        tmp_path / "errata.tex",
        collect_findings([Result(bundled_claim.id, "refuted", bundled_claim) for bundled_claim in claims]),
    )
    path.write_text(errata.render_latex("t", all_findings, {}, {}, {}), "utf-8")
    assert compile_latex(path).count("Claim.") == len(claims)


def strip_layout(tex):
    for layout in (r"\left", r"\right", r"\Big", r"\,", "{}", " "):
        tex = tex.replace(layout, "")
    return tex
