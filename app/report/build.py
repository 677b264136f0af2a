"""Checks claims and writes their report."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from demur.claims.engine.check import check
from demur.claims.engine.discovery import Selector, find_claim
from demur.claims.engine.explain import Explanation, build_explanation, map_proofs_to_claim_ids
from demur.claims.engine.result import Result
from demur.claims.source import discover_sources
from demur.counterexamples.json_io import PathLike
from demur.internal.errors import InputError
from demur.internal.partial_results import SaveError
from demur.report import errata, page
from demur.report.figures.counterexample import Drawing, draw_counterexample
from demur.report.figures.dependency_graph import build_dependency_graph, draw_charts
from demur.report.figures.figure_data import build_figure_data
from demur.report.findings import collect_findings
from demur.report.output_directory import check_conflicts, write_report_files
from demur.symbolic.kernel import Step

PAGE_FILE, LATEX_FILE, TEXT_FILE = "index.html", "errata.tex", "errata.txt"


@dataclass(frozen=True)
class Report:
    """The results of the checked claims, and the paths of the files that `write_report` wrote."""

    results: tuple[Result, ...]
    page: Path
    latex: Path
    text: Path
    figures: tuple[Path, ...]


def _assign_file_names(ids: Iterable[str], prefix: str = "") -> dict[str, str]:
    """Map each of `ids` to a unique name that starts with `prefix` and is valid in URLs, LaTeX and paths."""
    names: dict[str, str] = {}
    for id in ids:
        name = stem = prefix + (re.sub("[^a-z0-9.]+", "-", id.lower())[:100].strip(".-") or "claim")
        suffix_number = 1
        while name in names.values():
            name = f"{stem}-{(suffix_number := suffix_number + 1)}"
        names[id] = name
    return names


def _check_related_claims(results: Sequence[Result], options: dict[str, Any]) -> list[Result]:
    """Return the results of `check`, with `options`, for the claims related to the refuted `results`.

    The related claims are the repairs and headlines that have no entry in `results`.
    """
    refuted_claims = [result.claim for result in results if result.verdict == "refuted" and result.claim]
    related_claims = [
        other
        for claim in refuted_claims
        for other in (claim.repair, find_claim(claim.headline or ""))
        if other
    ]
    checked_ids = {result.id for result in results}
    unchecked_claims = {claim.id: claim for claim in related_claims if claim.id not in checked_ids}
    return check(*unchecked_claims.values(), **options) if unchecked_claims else []


def _build_explanation_and_drawing(
    result: Result, results_by_id: Mapping[str, Result], claim_ids_by_step: Mapping[Step, str]
) -> tuple[Explanation, Drawing | None]:
    """Return the explanation of `result`, and the drawing of its witness or None if there is no drawing.

    If evaluating the witness raises `InputError`, the explanation omits the witness and gives the error as
    its reason.
    """
    try:
        explanation = build_explanation(result, results_by_id, claim_ids_by_step)
        if result.claim and result.witness and explanation.trace:
            return explanation, draw_counterexample(
                build_figure_data(result.claim, result.witness, explanation.trace)
            )
        return explanation, None
    except InputError as error:
        result_without_witness = replace(
            result, witness=None, reason=f"{result.counterexample} cannot be drawn: {error}"
        )
        return build_explanation(result_without_witness, results_by_id, claim_ids_by_step), None


def render_report(title: str, results: Sequence[Result], related: Sequence[Result] = ()) -> dict[str, bytes]:
    """Return the content of each file of the report on `results`, keyed by its relative path.

    `related` holds the results of repairs and headlines that are referenced but not reported.
    """
    results_by_id = {result.id: result for result in (*related, *results)}
    claim_ids_by_step = map_proofs_to_claim_ids(results)
    explained_results = {
        result.id: _build_explanation_and_drawing(result, results_by_id, claim_ids_by_step)
        for result in results
    }
    explanations = {id: explanation for id, (explanation, _) in explained_results.items()}
    report_findings = collect_findings(
        [claim_explanation.result for claim_explanation in explanations.values()], related
    )
    traces = {
        id: claim_explanation.trace
        for id, claim_explanation in explanations.items()
        if claim_explanation.trace
    }
    drawings = {id: drawing for id, (_, drawing) in explained_results.items() if drawing}
    names, edges = _assign_file_names(explanations), build_dependency_graph(list(explanations.values()))
    graph = draw_charts(results, edges, {id: f"claim-{name}" for id, name in names.items()})
    # The prefix "graph--" cannot collide, because a claim's file name has no consecutive hyphens.
    charts_by_name = dict(
        zip(_assign_file_names([chart.title for chart in graph], "graph--").values(), graph, strict=True)
    )
    figures = {names[id]: drawing.files for id, drawing in drawings.items()}
    figures |= {name: chart.files for name, chart in charts_by_name.items()}
    texts = {
        LATEX_FILE: errata.render_latex(
            title, report_findings, traces, names, {id: drawing.caption for id, drawing in drawings.items()}
        ),
        TEXT_FILE: errata.render_plain_text(title, report_findings, traces),
        PAGE_FILE: page.render_page(
            title, report_findings, explanations, drawings, charts_by_name, edges, names
        ),
    }
    return {
        **{
            f"figures/{name}.{suffix}": data
            for name, files in figures.items()
            for suffix, data in files.items()
        },
        **{name: text.encode(errors="replace") for name, text in texts.items()},
    }


def _get_default_title(selectors: Sequence[Selector]) -> str:
    names = [
        Path(selector).name if str(selector).endswith(".py") else str(selector)
        for selector in selectors
        if isinstance(selector, str | Path)
    ]
    return (
        f"Audit of {', '.join(names)}"
        if names
        else "Audit"
        if selectors
        else "Audit of "
        + " and ".join(f"the {source.prefix}" for source in discover_sources().values() if source.citation)
    )


def write_report(folder: PathLike, *selectors: Selector, title: str | None = None, **options: Any) -> Report:
    """Check the selected claims, and write index.html, errata.tex, errata.txt and figures/ into `folder`.

    `selectors` and `options` are passed to `check`. Return the `Report`. Raise `InputError` if an output file
    exists and is not an unmodified file of an earlier report. Raise `SaveError`, which holds the results, if
    writing fails after the check.
    """
    folder = Path(folder)
    if folder.suffix == ".py" or (not selectors and find_claim(folder.as_posix())):
        raise InputError(
            f"{folder}: the first argument is the output directory, as in: demur report out {folder}"
        )
    check_conflicts(folder, (PAGE_FILE, LATEX_FILE, TEXT_FILE))
    results = check(*selectors, **options)
    files = render_report(
        title or _get_default_title(selectors), results, _check_related_claims(results, options)
    )
    try:
        write_report_files(folder, files)
    except InputError as error:
        raise SaveError(str(error), results) from None
    figures = tuple(folder / name for name in files if name.startswith("figures/"))
    return Report(tuple(results), folder / PAGE_FILE, folder / LATEX_FILE, folder / TEXT_FILE, figures)
