"""The `demur solve` command: computes the exact worst-case loss and the adversary that attains it."""

import decimal
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from demur.commands.flags import FILE, add_scenario_flags, json_flag
from demur.commands.output import print_json, show_progress
from demur.counterexamples.json_io import format_json, format_json_line
from demur.counterexamples.scenario import encode_scenario, load_scenario
from demur.internal.files import check_output_paths, write_result_file
from demur.internal.rationals import encode_rational
from demur.learners.types import Point
from demur.properties.adversaries.policy import Move, Policy
from demur.properties.solver.enclosure import Value
from demur.properties.solver.finite_game import OBJECTIVES
from demur.properties.solver.limits import MAX_STATES
from demur.properties.solver.policy_evaluation import expected_loss
from demur.properties.solver.prism import prism_model
from demur.properties.solver.worst_case import Solution, solve
from demur.text.formatting import pluralize

_LOSS_NAMES = {"mistakes": "mistakes", "abstentions": "abstentions", "total": "mistakes plus abstentions"}


@click.command()
@click.option("--objective", type=click.Choice(OBJECTIVES), default="total", show_default=True)
@click.option(
    "--fast", is_flag=True, help="Give a rigorous enclosure instead of a fraction, for long horizons."
)
@click.option("--policy", "show_policy", is_flag=True, help="Print the optimal adversary.")
@click.option("--save", type=FILE, help="Write a scenario that plays the optimal adversary under `run`.")
@click.option("--prism", type=FILE, help="Write the game as a model for PRISM or Storm.")
@click.option("--force", is_flag=True, help="Allow --save and --prism to overwrite a file.")
@click.option("--given", is_flag=True, help="Evaluate the scenario's own strategy instead of the worst one.")
@click.option("--max-states", type=click.IntRange(min=1), default=MAX_STATES, show_default=True)
@json_flag
@add_scenario_flags(exclude=("rounds", "noise", "eta", "batch", "slack"))
def solve_scenario(
    source: str | None,
    keys: dict[str, Any],
    objective: str,
    fast: bool,
    show_policy: bool,
    save: Path | None,
    prism: Path | None,
    force: bool,
    given: bool,
    max_states: int,
    as_json: bool,
) -> None:
    """Compute the maximum expected loss over all adversaries, as an exact fraction.

    Requires a deterministic learner, a distribution with finite support and a horizon. If the target is
    omitted, the maximum is also over all targets.
    """
    scenario = load_scenario(source, **keys)
    if given:
        if show_policy or save or prism:
            raise click.UsageError(
                "--given finds no policy, so it cannot be combined with --policy, --save or --prism."
            )
        value = expected_loss(scenario, objective, fast=fast, max_states=max_states)
        if as_json:
            print_json({**_encode_value(value), "objective": objective})
        else:
            click.echo(
                f"Expected {_LOSS_NAMES[objective]} against the scenario's strategy: {_format_value(value)}"
            )
        return

    check_output_paths(save, prism)
    with show_progress("steps") as on_progress:
        solution = solve(scenario, objective, fast=fast, max_states=max_states, on_progress=on_progress)
    # Print the value before writing the files, so that a write error does not lose it.
    if as_json:
        fields = {
            name: getattr(solution, name) for name in ("objective", "target", "states", "merged_states")
        }
        policy = {"policy": solution.scenario.strategy} if show_policy else {}
        print_json({**_encode_value(solution), **fields, "adversary": scenario.adversary, **policy})
    else:
        click.echo(f"Worst-case expected {_LOSS_NAMES[objective]}: {_format_value(solution)}")
        click.echo(_format_game_summary(solution, scenario.adversary, scenario.horizon or 0))
        if scenario.rounds:
            click.echo("The scenario's own rounds play no part.")
        if show_policy:
            click.echo("\n".join(["", *_format_policy(solution.policy)]))
    if save:
        write_result_file(save, format_json(encode_scenario(solution.scenario)), replace=force)
    if prism:
        model = prism_model(scenario, objective, max_states=max_states, target=solution.target)
        write_result_file(prism, model, replace=force)
    if (save or prism) and not as_json:
        click.echo("Wrote " + " and ".join(str(path) for path in (save, prism) if path) + ".")


def _encode_value(value: Value) -> dict[str, Any]:
    def format_fraction(number: Fraction) -> str:
        return f"{encode_rational(number.numerator)}/{encode_rational(number.denominator)}"

    exact = None if value.exact is None else format_fraction(value.exact)
    return {
        "value": exact,
        "low": format_fraction(value.low),
        "high": format_fraction(value.high),
        "approximately": float(value.low),
    }


def _format_value(value: Value) -> str:
    """Format `value` as an interval if it is inexact, and otherwise as an integer or a fraction.

    A fraction is followed by its decimal approximation, and is omitted if it exceeds 60 characters.
    """
    if value.exact is None:
        low, high = (
            _format_decimal(value.low, decimal.ROUND_FLOOR),
            _format_decimal(value.high, decimal.ROUND_CEILING),
        )
        return f"between {low} and {high}"
    if value.exact.denominator == 1:
        return str(value.exact)
    text, approximation = (
        str(encode_rational(value.exact)),
        _format_decimal(value.exact, decimal.ROUND_HALF_EVEN),
    )
    return (
        f"{text} ≈ {approximation}"
        if len(text) <= 60
        else f"≈ {approximation} (--json gives the exact fraction)"
    )


def _format_decimal(number: Fraction, rounding: str) -> str:
    """Format `number` with 12 significant digits, using the `decimal` mode `rounding`."""
    return format(decimal.Context(12, rounding).divide(number.numerator, number.denominator), "f")


def _format_game_summary(solution: Solution, adversary: str, horizon: int) -> str:
    target_note = f", the worst of {solution.targets:,}" if solution.targets > 1 else ""
    return (
        f"{pluralize(horizon, 'round')}; {adversary} adversary with "
        f"{pluralize(len(solution.points), 'point')} to inject; "
        f"target {_format_point(solution.target)}{target_note}.\n"
        f"The learner has {pluralize(solution.states, 'state')}, or {solution.merged_states:,} after merging."
    )


def _format_point(x: Point) -> str:
    return format_json_line(x).replace('"', "")


def _format_policy(policy: Policy) -> Iterator[str]:
    """Yield the lines that list the moves and the transitions of each state of `policy`."""
    names = list(map(_format_point, policy.points))

    def format_move(move: Move) -> str:
        if move.inject is None:
            return "let nature draw"
        if move.instead_of is None:
            return f"inject {names[move.inject]}"
        draws = " or ".join(names[x] for x in sorted(move.instead_of))
        return f"inject {names[move.inject]} if the draw is {draws}"

    yield "The optimal adversary starts in state 0, and stays in a state on any point not listed."
    for state_index, state in enumerate(policy.states):
        moves = [f"{format_move(move)} up to round {move.until}" for move in state.moves[:-1]]
        yield f"state {state_index}: " + ", then ".join([*moves, format_move(state.moves[-1])])
        transitions = [
            f"{names[x]} → state {next_state}"
            for x, next_state in enumerate(state.next)
            if next_state not in (None, state_index)
        ]
        if transitions:
            yield "    " + "; ".join(transitions)
