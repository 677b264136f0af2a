"""Generates guarantees.md from the registry, and errata.md and finding.svg from the audit's verdicts.

`make errata` writes all three files. The argument `guarantees` skips the audit and writes only guarantees.md.
"""

import sys
import tempfile
from pathlib import Path

import demur
from demur.claims.engine.trace import build_trace
from demur.internal.files import write_file
from demur.report.errata import render_markdown
from demur.report.figures.counterexample import draw_counterexample
from demur.report.figures.figure_data import build_figure_data
from demur.text.guarantees import format_guarantee_page

DOCS_DIRECTORY = Path(__file__).parent
FINDING_ID = "thesis/lemma-2.33"


def main():
    write_file(DOCS_DIRECTORY / "guarantees.md", format_guarantee_page(), replace=True)
    if sys.argv[1:] == ["guarantees"]:
        return
    with tempfile.TemporaryDirectory() as fixtures:
        results = demur.check(fixtures=fixtures)
    if unexpected_verdicts := [
        f"{result.id} is {result.verdict}" for result in results if not result.as_expected
    ]:
        sys.exit(f"Nothing was written: {'; '.join(unexpected_verdicts)}.")
    [finding] = [result for result in results if result.id == FINDING_ID]
    drawing = draw_counterexample(
        build_figure_data(finding.claim, finding.witness, build_trace(finding.claim, finding.witness))
    )
    write_file(DOCS_DIRECTORY / "errata.md", render_markdown(results), replace=True)
    write_file(DOCS_DIRECTORY / "finding.svg", drawing.files["svg"], replace=True)


if __name__ == "__main__":
    main()
