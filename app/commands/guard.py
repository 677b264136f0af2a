"""The `demur guard` command: tests a learner against the guarantees of a reference learner."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from demur.commands.flags import (
    CODE_REFERENCE,
    FILE,
    add_scenario_flags,
    claims_flag,
    fixtures_flag,
    json_flag,
    search_flags,
)
from demur.commands.output import print_json, show_progress
from demur.counterexamples.field_codecs import encode_class
from demur.counterexamples.json_io import format_json_line
from demur.internal.errors import UserCodeError
from demur.internal.partial_results import recover_partial_result
from demur.internal.rationals import format_short_repr
from demur.learners.game import Transcript
from demur.properties.guard.coverage import INCONCLUSIVE_ADVICE
from demur.properties.guard.search import GuardResult, GuardStatistics, guard, record_snapshot
from demur.properties.guard.witness import Violation
from demur.text.formatting import pluralize
from demur.text.games import describe_scenario, format_round_table
lazy from demur.claims.engine.guard_claims import search_claims
lazy from demur.claims.engine.result import Result
lazy from demur.claims.engine.trace import build_trace
lazy from demur.text import explanation, verdicts

INCONCLUSIVE_STATUS = 4


@click.command()
@click.argument("learner", metavar="FILE.py:NAME")
@click.option("--like", metavar="LEARNER", help="The reference learner whose guarantees it must satisfy.")
@click.option("--same", is_flag=True, help="Also compare its predictions with the reference learner's.")
@click.option(
    "--same-as",
    metavar="OTHER",
    help=f"Compare with another learner ({CODE_REFERENCE}) or a snapshot FILE.json.",
)
@click.option(
    "--record", type=FILE, help="Check nothing, and write a snapshot of its predictions for --same-as."
)
@click.option("--force", is_flag=True, help="Allow --record to overwrite a file.")
@click.option("--only", metavar="GUARANTEE", multiple=True, help="Check only this guarantee. Repeatable.")
@claims_flag
@fixtures_flag
@search_flags
@json_flag
@add_scenario_flags(
    exclude=("learner", "rounds", "target", "strategy", "adversary", "noise"), has_argument=False
)
def guard_learner(
    learner: str,
    like: str | None,
    keys: dict[str, Any],
    same: bool,
    same_as: str | None,
    record: Path | None,
    force: bool,
    only: tuple[str, ...],
    claims: tuple[str, ...],
    fixtures: Path,
    as_json: bool,
    **limits: Any,
) -> None:
    """Test a learner against the guarantees that a reference learner has on a class.

    The learner is FILE.py:NAME or package.module:NAME. Omitted parameters vary between trials, and so does a
    `tree` or `finite` class.
    """
    if record and (same or same_as or only or claims):
        raise click.UsageError(
            "--record checks nothing, so it cannot be combined with --same, --only or --claims."
        )
    if record:
        with show_progress("trials", limits["trials"]) as on_progress:
            game_count = record_snapshot(
                learner, record, like, replace=force, on_progress=on_progress, **limits, **keys
            )
        if as_json:
            print_json({"snapshot": record, "games": game_count})
        else:
            click.echo(f"Recorded {pluralize(game_count, 'game')} in {record}.")
        return

    if claims and (like or same or same_as) and limits["seconds"] is not None:
        limits["seconds"] /= 2  # The guarantees and the claims are searched separately.

    def run_guard() -> GuardResult | None:
        if claims and not (like or same or same_as):
            return None
        with show_progress("trials", limits["trials"]) as on_progress:
            options = {"fixtures": fixtures, "on_progress": on_progress, **limits, **keys}
            return guard(learner, like, same=same_as or same, only=only or None, **options)

    with recover_partial_result(run_guard) as result:
        data, lines = (
            (_encode_result(result), list(_format_result(result)))
            if result is not None
            else ({"passed": True}, [])
        )
        if claims:
            with show_progress("trials", limits["trials"]) as on_progress:
                claim_results, guard_result = search_claims(
                    learner, claims, like, fixtures=fixtures, on_progress=on_progress, **limits, **keys
                )
                data, lines = _add_claim_results(data, lines, claim_results, guard_result)
        if as_json:
            print_json({"violated": None, "counterexample": None, "inconclusive": {}} | data)
        else:
            click.echo("\n".join(lines))
    sys.exit(0 if data["passed"] else 1 if data.get("violated") else INCONCLUSIVE_STATUS)


def _encode_result(result: GuardResult) -> dict[str, Any]:
    fields = {name: getattr(result, name) for name in ("passed", "violated", "counterexample", "replayed")}
    reason = result.violation and result.violation.reason
    return {
        **fields,
        "reason": reason,
        "guarantees": list(result.guarantees),
        "inconclusive": dict(result.inconclusive),
        "trivial": dict(result.trivial),
        "searched": asdict(result.searched),
    }


def _add_claim_results(
    data: dict[str, Any], lines: list[str], results: list[Result], guard_result: GuardResult | None
) -> tuple[dict[str, Any], list[str]]:
    """Return the JSON `data` and the text `lines`, extended with the verdicts in `results`.

    The search statistics of `guard_result` are added unless it is None. Raise `UserCodeError` if one of
    `results` has the verdict "error".
    """
    if error := next((result for result in results if result.verdict == "error"), None):
        raise UserCodeError(error.reason)
    lines = [*lines, *[""] * bool(lines), *verdicts.format_verdicts(results)]
    inconclusive = {result.id: result.reason for result in results if result.verdict == "unknown"}
    trial_ids = guard_result.guarantees if guard_result is not None else {}
    if skipped_ids := [r.id for r in results if r.verdict in ("bounded", "tested") and r.id not in trial_ids]:
        lines.append(f"Only small cases were checked for {', '.join(skipped_ids)}: no trial applies.")
    if guard_result is not None:
        checked_ids = [claim_id for claim_id in trial_ids if claim_id not in guard_result.inconclusive]
        prefix = f"Checked {', '.join(checked_ids)} in" if checked_ids else "Reached no verdict in"
        lines += _format_statistics(guard_result.searched, prefix)
        data = data | {"claims_searched": asdict(guard_result.searched)}
    if inconclusive:
        lines.append(f"The result is inconclusive. {INCONCLUSIVE_ADVICE}")
        data = data | {"passed": False, "inconclusive": {**data.get("inconclusive", {}), **inconclusive}}
    for result in (
        claim_result
        for claim_result in results
        if not claim_result.as_expected and claim_result.id not in inconclusive
    ):
        if not data.get("violated"):
            data = data | {"passed": False, "violated": result.id, "counterexample": result.counterexample}
        if result.claim and result.witness:
            trace_lines = explanation.format_trace(build_trace(result.claim, result.witness))
            lines += ["", f"{result.id}:", *trace_lines, f"Saved as {result.counterexample}."]
    return data | {"claims": [verdicts.encode_result(result) for result in results]}, lines


def _format_result(result: GuardResult) -> Iterator[str]:
    width = max(map(len, result.guarantees))
    for name, description in result.guarantees.items():
        if result.violation is not None:
            status = "FAILED" if name == result.violated else ""
        elif name in result.inconclusive:
            status, description = "INCONCLUSIVE", f"not exercised: {result.inconclusive[name]}"
        elif name in result.trivial:
            status, description = "ok", f"{description} (true of any learner: {result.trivial[name]})"
        else:
            status = "ok"
        yield f"{status.ljust(12 if result.inconclusive else 6)} {name.ljust(width)}  {description}"
    yield ""
    if result.violation is None:
        yield from _format_statistics(result.searched, "Passed" if result.passed else "Found no violation in")
        if result.inconclusive:
            yield f"The result is inconclusive. {INCONCLUSIVE_ADVICE}"
        return
    yield from _format_violation(result.violation)
    yield ""
    if result.replayed:
        yield f"This stored counterexample still fails: {result.counterexample}"
    elif result.counterexample:
        yield f"Saved as {result.counterexample}. The next run replays it first."


def _format_statistics(statistics: GuardStatistics, prefix: str) -> Iterator[str]:
    alphas = statistics.alphas
    alpha_text = (
        f", α = {alphas[0]}"
        if len(alphas) == 1
        else f", α from {alphas[0]} to {alphas[-1]}"
        if alphas
        else ""
    )
    yield (
        f"{prefix} {pluralize(statistics.trials, 'trial')}{alpha_text}: "
        f"{pluralize(statistics.rounds, 'round')} and {pluralize(statistics.questions, 'checked answer')}."
    )
    yield (
        f"Games had up to {pluralize(statistics.longest, 'round')} "
        f"and {pluralize(statistics.most_mistakes, 'mistake')}. "
        f"Attacked {pluralize(statistics.samples, 'sample')}; "
        f"replayed {pluralize(statistics.fixtures, 'stored counterexample')}."
    )
    if statistics.out_of_time:
        yield "The search stopped at its timeout. --trials makes it reproducible on every machine."


def _format_violation(violation: Violation) -> Iterator[str]:
    """Yield the lines that describe `violation`: its scenario, its reason, and its attacks or rounds."""
    scenario = violation.scenario
    fields = {key: value for key, value in encode_class(scenario.concepts).items() if key != "kind"}
    yield describe_scenario(scenario) + "".join(
        f", {key} {format_json_line(value)}" for key, value in fields.items()
    )
    yield violation.reason
    if violation.attacks:
        attacks = dict(violation.attacks)
        yield ""
        for x, y in violation.sample:
            injected = ", ".join(map(format_short_repr, attacks.get(x, ())))
            attack_text = (
                f": abstains after the others{f' and {injected}' if injected else ''}" if x in attacks else ""
            )
            yield f"{format_short_repr(x)}, label {y}{attack_text}"
    elif scenario.rounds:
        yield ""
        yield from format_round_table(
            Transcript(violation.predictions, 0, 0, scenario.rounds), False, " in the saved file"
        )
