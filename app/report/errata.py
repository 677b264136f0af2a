"""Renders the errata as Markdown, plain text and LaTeX."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from markupsafe import Markup
from pylatexenc.latexencode import unicode_to_latex

from demur.claims.engine.result import Result
from demur.claims.engine.trace import Trace
from demur.report.findings import Findings, collect_findings
from demur.report.formulas import split_clauses
from demur.report.templating import render_template
from demur.symbolic.syntax.terms import Term
from demur.text.explanation import (
    build_trace_rows,
    format_statement,
    format_trace,
    format_trace_values,
    format_value_suffix,
)
from demur.text.formatting import sanitize_text

_MAX_UNBROKEN_LENGTH = 24
# Matches the pylatexenc symbols that are valid in text mode. \mathbb has capitals only.
_TEXT_MODE_SYMBOL = re.compile(r"[A-Za-z]+$|\{\\text|\\ensuremath(?!\{\\mathbb\{[^A-Z])")


def _escape_markdown(value: object) -> str:
    """Escape the Markdown syntax in `value`, except for single words in backticks."""
    return re.sub(r"(`[\w.-]+`)|[\\`*_\[\]|&$~]|<(?! )", lambda m: m[1] or f"\\{m[0]}", sanitize_text(value))


def render_markdown(results: Sequence[Result]) -> str:
    """Return the text of docs/errata.md for `results`, which does not depend on their witnesses."""
    findings = collect_findings(results)
    repairs = {erratum.repair.id for erratum in findings.errata if erratum.repair}
    others = [result for result in results if result.verdict != "refuted" and result.id not in repairs]
    return render_template("errata.md", {"findings": findings, "others": others}, _escape_markdown)


def render_plain_text(title: str, findings: Findings, traces: Mapping[str, Trace]) -> str:
    """Return `findings` as plain text with unwrapped paragraphs, for pasting into a review form.

    `traces` maps claim ids to counterexample traces. Only formulas and tables contain line breaks.
    """
    values = {"title": title, "findings": findings, "traces": traces, "sanitize_text": sanitize_text}
    return render_template(
        "errata.txt", values | {"format_statement": format_statement, "format_trace": format_trace}
    )


def _escape_latex_word(word: str) -> str:
    """Return `word` with its ASCII characters escaped for LaTeX. The preamble declares other characters.

    Optional line breaks are inserted if `word` is longer than `_MAX_UNBROKEN_LENGTH`.
    """
    special = {"[": "{[}", "]": "{]}", "`": r"\textasciigrave{}", '"': r"\textquotedbl{}"}
    escaped = [special.get(c) or (unicode_to_latex(c) if c.isascii() else c) for c in word]
    if len(word) <= _MAX_UNBROKEN_LENGTH:
        return re.sub("([-,])(?=\\1)", r"\1{}", "".join(escaped))
    # A long word may break after a slash or a hyphen, and otherwise at a fixed interval.
    parts = re.findall(
        f".{{1,{_MAX_UNBROKEN_LENGTH // 2}}}?(?:[-/]|$)|.{{{_MAX_UNBROKEN_LENGTH // 2}}}", word
    )
    return r"\allowbreak{}".join(map(_escape_latex_word, parts))


def _escape_latex(value: object) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, Term):
        clause_texts = (
            r"\penalty400".join(rf"\piece{{{piece}}}" for piece in clause) for clause in split_clauses(value)
        )
        return "\\penalty50\n".join(clause_texts)
    return " ".join(map(_escape_latex_word, unicodedata.normalize("NFC", sanitize_text(value)).split()))


def _declare_character(character: str) -> str:
    """Return the LaTeX declaration of `character`. An unsupported character renders as its code point."""
    code = f"{ord(character):04X}"
    replacement = unicode_to_latex(character, unknown_char_policy="ignore", unknown_char_warning=False)
    replacement = {"√": r"\ensuremath{\surd}", "′": r"\ensuremath{'}"}.get(character, replacement)
    is_text = unicodedata.normalize("NFD", character)[0] < "\u0180" or "‐" <= character <= "›"
    is_usable = (is_text or _TEXT_MODE_SYMBOL.match(replacement)) and not unicodedata.combining(character)
    if not replacement or not is_usable:
        return rf"\DeclareUnicodeCharacter{{{code}}}{{\text{{[U+{code}]}}}}"
    commands = re.findall(r"\\[a-zA-Z]+", replacement) or [r"\relax"]
    return rf"\character{{{code}}}{{{commands[-1]}}}{{{replacement}}}"


def render_latex(
    title: str,
    findings: Findings,
    traces: Mapping[str, Trace],
    names: Mapping[str, str],
    captions: Mapping[str, str],
) -> str:
    """Return `findings` as a pdflatex document.

    `traces`, `names` and `captions` map claim ids to counterexample traces, figure file names and figure
    captions.
    """
    values = {"title": title, "findings": findings, "traces": traces, "names": names, "captions": captions}
    helpers = {
        "format_trace_values": format_trace_values,
        "build_trace_rows": build_trace_rows,
        "format_value_suffix": format_value_suffix,
    }
    body = render_template("errata.tex", values | helpers, _escape_latex)
    declarations = "\n".join(_declare_character(c) for c in sorted(set(body)) if not c.isascii())
    return body.replace("%% characters", declarations, 1)
