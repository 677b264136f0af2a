"""The `demur report` command: checks claims and writes their report."""

from typing import Any

import click

from demur.commands.flags import check_flags, json_flag
from demur.commands.output import exit_with_verdict_status, print_json, print_verdicts, show_progress
from demur.text.formatting import pluralize
lazy from demur.internal.partial_results import SaveError
lazy from demur.report.build import write_report
lazy from demur.text import verdicts


@click.command()
@click.argument("output_directory", metavar="DIR")
@click.argument("selectors", metavar="[ID-PREFIX or FILE.py]...", nargs=-1)
@click.option("--title", help="The heading of the page and of the errata.")
@check_flags
@json_flag
def generate_report(
    output_directory: str, selectors: tuple[str, ...], as_json: bool, seed: int | None, **options: Any
) -> None:
    """Check claims, and write into DIR an offline page, the errata as LaTeX and as text, and the figures."""

    try:
        with show_progress("claims") as on_progress:
            report = write_report(
                output_directory, *selectors, seed=seed or 0, on_progress=on_progress, **options
            )
    except SaveError as error:
        print_verdicts(error.result, as_json)
        raise
    if as_json:
        files = {"page": report.page, "latex": report.latex, "text": report.text, "figures": report.figures}
        print_json(files | {"claims": [verdicts.encode_result(result) for result in report.results]})
    else:
        click.echo("\n".join(verdicts.format_summary(report.results)))
        figures = pluralize(len(report.figures) // 2, "figure")
        click.echo(f"Wrote {report.page}, {report.latex}, {report.text}, and {figures} as SVG and PDF.")
    exit_with_verdict_status(report.results)
