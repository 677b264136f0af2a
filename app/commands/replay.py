"""The `demur replay` command: re-evaluates stored counterexamples."""

import sys
from dataclasses import asdict

import click

from demur.commands.flags import claims_flag, class_flag, json_flag, learner_flag
from demur.commands.output import print_json
from demur.text.formatting import pluralize
lazy from demur.claims.engine.replay import ReplayError, replay


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@claims_flag
@learner_flag
@class_flag
@json_flag
def replay_counterexamples(
    paths: tuple[str, ...], claims: tuple[str, ...], as_json: bool, **user_code: str | None
) -> None:
    """Re-evaluate the counterexamples at each PATH (default: the bundled fixtures and ./demur-fixtures)."""
    failure = None
    try:
        results = replay(*paths, claims=claims, **{key: value for key, value in user_code.items() if value})
    except ReplayError as error:
        if not error.result:
            raise
        results, failure = error.result, error
    changed_results = [result for result in results if not result.as_expected]
    if as_json:
        entries = [asdict(result) | {"as_expected": result.as_expected} for result in results]
        print_json({"passed": not changed_results and failure is None, "counterexamples": entries})
    else:
        for result in results:
            outcome = "violates" if result.violates else "unknown " if result.undecided else "holds   "
            click.echo(f"{'ok     ' if result.as_expected else 'CHANGED'} {outcome} {result.claim}")
            if not result.as_expected or (result.violates and result.detail):
                click.echo(f"        {result.path}: {result.detail or 'it violates again'}")
        click.echo(f"{pluralize(len(results), 'counterexample')} replayed, {len(changed_results)} changed.")
    if failure is not None:
        raise failure
    sys.exit(1 if changed_results else 0)
