"""The `demur show` command: prints a claim's statement, and its proof or counterexample."""

from pathlib import Path

import click

from demur.commands.flags import claim_seconds_flag, claims_flag, fixtures_flag, json_flag
from demur.commands.output import print_json
from demur.internal.errors import UserCodeError
lazy from demur.claims.engine.explain import show
lazy from demur.text import explanation, verdicts


@click.command()
@click.argument("id", metavar="[FILE.py:]ID")
@click.option("--full", is_flag=True, help="Print every step of the proof, with its formula.")
@claims_flag
@claim_seconds_flag
@fixtures_flag
@json_flag
def show_claim(
    id: str, full: bool, claims: tuple[str, ...], seconds: float | None, fixtures: Path, as_json: bool
) -> None:
    """Print a claim's statement, its proof tree or its counterexample round by round, and its repair."""

    claim_explanation = show(id, *claims, fixtures=fixtures, seconds=seconds)
    if claim_explanation.result.verdict == "error":
        raise UserCodeError(claim_explanation.result.reason)
    if not as_json:
        click.echo("\n".join(explanation.format_explanation(claim_explanation, full)))
        return
    trace, outline = claim_explanation.trace, claim_explanation.outline
    proof = (
        [click.unstyle(line) for line in explanation.format_proof_tree(outline, full)] if outline else None
    )
    trace_data = {"rounds": trace.rounds, "attacks": trace.attacks} if trace else {}
    print_json(verdicts.encode_result(claim_explanation.result) | trace_data | {"proof": proof})
