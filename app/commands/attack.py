"""The `demur attack` command: searches for the adversary that maximizes a learner's loss."""

import sys
from pathlib import Path
from typing import Any

import click

from demur.commands.flags import (
    CODE_REFERENCE,
    FILE,
    add_scenario_flags,
    json_flag,
    parse_flag_value,
    search_flags,
)
from demur.commands.output import print_json, show_progress
from demur.counterexamples.json_io import format_json, to_json_value
from demur.counterexamples.scenario import encode_scenario
from demur.internal.errors import InputError
from demur.internal.files import check_output_paths, write_result_file
from demur.internal.partial_results import recover_partial_result
from demur.internal.rationals import format_short_repr
from demur.learners.protocol import AdversaryModel
from demur.properties.attack.result import AttackResult
from demur.properties.attack.search import DEFAULT_RUNS, OBJECTIVES, attack
from demur.text.formatting import pluralize
from demur.text.games import describe_scenario

_MAX_LISTED_POINTS = 12


@click.command()
@click.option("--objective", type=click.Choice(OBJECTIVES), default="total", show_default=True)
@click.option(
    "--like", metavar="LEARNER", help="Take the bounds and default parameters of your learner from this one."
)
@click.option(
    "--try",
    "adversaries",
    metavar="FILE.py:NAME",
    multiple=True,
    help=f"Also try your own adversary: {CODE_REFERENCE}.",
)
@click.option(
    "--named/--no-named", default=True, show_default=True, help="Try the library of named adversaries."
)
@click.option(
    "--runs",
    type=click.IntRange(min=2),
    default=DEFAULT_RUNS,
    show_default=True,
    help="Number of fresh games that estimate an expectation.",
)
@click.option("--save", type=FILE, help="Write a scenario that plays under `run`.")
@click.option("--force", is_flag=True, help="Allow --save to overwrite a file.")
@search_flags
@json_flag
@add_scenario_flags(exclude=("rounds",))
def attack_learner(
    source: str | None,
    keys: dict[str, Any],
    adversaries: tuple[str, ...],
    save: Path | None,
    force: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Search for the maximum number of mistakes, abstentions, both, or attackable points.

    The learner is a black box. The adversary chooses the target and the distribution if they are omitted. The
    exit status is 1 if a stated bound is certainly exceeded.
    """
    check_output_paths(save, may_exist=force)
    user_adversaries = [parse_flag_value(text, "--try") for text in adversaries]

    def run_search() -> AttackResult:
        with show_progress("trials") as on_progress:
            return attack(source, adversaries=user_adversaries, on_progress=on_progress, **options, **keys)

    with recover_partial_result(run_search) as result:
        _print_and_save_result(result, save, force, as_json)
    sys.exit(1 if result.violates_bound else 0)


def _print_and_save_result(result: AttackResult, save: Path | None, force: bool, as_json: bool) -> None:
    """Print `result`, as JSON if `as_json`, and write its scenario to the path `save` if given.

    `force` allows overwriting. If the write fails, raise its `InputError` after printing.
    """
    attacks = [{"x": x, "injection": injection} for x, injection in result.injections.items()]
    if not as_json:
        click.echo("\n".join(_format_result(result)))
    save_error = None
    if save:
        values = {"values": to_json_value({"attacks": attacks})} if attacks else {}
        try:
            write_result_file(save, format_json(values | encode_scenario(result.scenario)), replace=force)
        except InputError as error:  # Raised after the result is printed.
            save, save_error = None, error
    if as_json:
        field_names = (
            "value",
            "objective",
            "exceeds_bound",
            "violates_bound",
            "bound_is_refuted",
            "found_by",
            "trials",
            "out_of_time",
        )
        estimate = result.estimate
        print_json(
            {name: getattr(result, name) for name in field_names}
            | {"bound": None if result.bound is None else float(result.bound)}
            | {"interval": estimate and [estimate.low, estimate.high], "runs": estimate and estimate.runs}
            | ({"attacks": attacks} if result.objective == "attackable" else {})
            | {"saved": save}
        )
    elif save:
        click.echo(f"Wrote {save}.")
    if save_error:
        raise save_error


def _format_result(result: AttackResult) -> list[str]:
    scenario, estimate = result.scenario, result.estimate
    mistakes_name = "mistakes" if scenario.noise is None else "excess mistakes"
    objective_names = {
        "mistakes": mistakes_name,
        "total": f"{mistakes_name} plus abstentions",
        "attackable": "attackable points",
    }
    name = objective_names.get(result.objective, result.objective)
    if result.objective == "attackable":
        lines = [
            describe_scenario(scenario),
            f"{name.capitalize()}: {result.value} of {len(scenario.rounds)}",
        ]
    else:
        lines = [f"{describe_scenario(scenario)}, {pluralize(scenario.horizon or 0, 'round')}"]
        lines.append(
            f"{name.capitalize()}: {result.value:,}"
            if estimate is None
            else f"Expected {name}: {estimate.mean:,.2f} "
            f"(95% interval {estimate.low:,.2f} to {estimate.high:,.2f}, from {estimate.runs:,} fresh games)"
        )
        if estimate is not None and estimate.runs < 2:
            source = "one fresh game" if estimate.runs else "the games of the search, which overestimate it"
            lines[-1] = f"Expected {name}: about {estimate.mean:,.2f}, from {source}. Raise --seconds."
    lines.append(_format_bound(result))
    timeout_note = ", and stopped early" * result.out_of_time
    lines.append(
        f"Found by {result.found_by}. The search drew {pluralize(result.trials, 'program')}{timeout_note}."
    )
    for x, injection in list(result.injections.items())[:_MAX_LISTED_POINTS]:
        lines.append(
            f"  {format_short_repr(x)}: "
            + (
                f"inject {', '.join(map(format_short_repr, injection))}"
                if injection
                else "needs no injection"
            )
        )
    return lines + ["  ... --json lists them all"] * (len(result.injections) > _MAX_LISTED_POINTS)


def _format_bound(result: AttackResult) -> str:
    """Return the line with the stated bound of `result`, and notes such as "exceeded" or "vacuous"."""
    if result.bound is None:
        learner = result.scenario.resolve_learner()
        return "Stated bound: none" + (
            "" if learner.built_in or result.like else " (--like names a learner that has one)"
        )
    notes = ["exceeded"] * result.exceeds_bound
    if result.bound_is_refuted:
        notes.append("the source claims it, and it is false")
    is_peeking = result.scenario.adversary == AdversaryModel.PEEKING
    if is_peeking and not result.bound_applies and result.objective in ("abstentions", "total"):
        notes.append("it assumes an adversary that does not peek")
    elif result.exceeds_bound and not result.violates_bound:
        notes.append(
            "too few --runs to be certain" if result.bound_applies else "it does not cover this game"
        )
    if result.objective != "attackable" and result.bound >= (result.scenario.horizon or 0):
        notes.append("vacuous at this horizon")
    bound = f"{float(result.bound):,.2f}".removesuffix(".00")
    return f"Stated bound: {bound}" + (f" ({'; '.join(notes)})" if notes else "")
