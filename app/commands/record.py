"""The `demur record` command: validates a hand-written witness and stores it as a fixture."""

import sys
from typing import Any

import click

from demur.commands.flags import claims_flag, class_flag, fixtures_flag, json_flag, learner_flag
from demur.commands.output import print_json
lazy from demur.claims.engine.discovery import get_claim
lazy from demur.claims.engine.replay import record


@click.command()
@click.argument("path", metavar="FILE")
@click.option("--claim", metavar="ID", required=True, help="The claim that it should refute.")
@click.option("--shrink", is_flag=True, help="Shrink the witness before storing it.")
@claims_flag
@learner_flag
@class_flag
@fixtures_flag
@json_flag
def record_witness(path: str, claim: str, as_json: bool, **options: Any) -> None:
    """Evaluate the witness in FILE, a scenario or `values`, and store it if it refutes the claim."""

    selected_claim = get_claim(claim, options["claims"])
    verb = "refute" if selected_claim.refutation_target is selected_claim.statement else "prove"
    result = record(
        path, selected_claim, **{key: value for key, value in options.items() if value is not None}
    )
    if as_json:
        stored_path = result.path if result.violates else None
        print_json(
            {
                "claim": claim,
                "recorded": result.violates,
                "counterexample": stored_path,
                "reason": result.detail,
            }
        )
    elif result.violates:
        click.echo(f"It {verb}s {claim}. Stored in {result.path}.")
    else:
        click.echo(f"It does not {verb} {claim}: {result.detail}. Nothing was stored.")
    sys.exit(0 if result.violates else 1)
