"""The `demur check` command: computes and prints the verdicts of claims."""

from typing import Any

import click

from demur.commands.flags import check_flags, json_flag
from demur.commands.output import exit_with_verdict_status, print_verdicts, show_progress
lazy from demur.claims.engine.check import check
lazy from demur.claims.engine.result import Result
lazy from demur.internal.partial_results import recover_partial_result


@click.command()
@click.argument("selectors", metavar="[ID-PREFIX or FILE.py[:ID-PREFIX]]...", nargs=-1)
@click.option("--fresh", is_flag=True, help="Search again. A stored witness is used only if none is found.")
@click.option("--smt2", metavar="DIR", help="Write each proof obligation to this directory.")
@click.option(
    "--require-proved",
    is_flag=True,
    help='Exit with 1 unless each claim is proved, or is refuted and has expect="refuted".',
)
@check_flags
@json_flag
def check_claims(
    selectors: tuple[str, ...], as_json: bool, require_proved: bool, seed: int | None, **options: Any
) -> None:
    """Check the selected claims, and print the verdict of each. The default is every bundled claim."""

    def run_check() -> list[Result]:
        with show_progress("claims") as on_progress:
            return check(*selectors, seed=seed or 0, on_progress=on_progress, **options)

    with recover_partial_result(run_check) as results:
        print_verdicts(results, as_json, require_proved)
        exit_with_verdict_status(results, require_proved)
