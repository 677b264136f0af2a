"""The `demur run` command: plays one game and prints its transcript."""

from typing import Any

import click

from demur.commands.flags import add_scenario_flags, json_flag, seed_flag
from demur.commands.output import print_json, show_progress
from demur.counterexamples.json_io import format_json
from demur.counterexamples.scenario import Scenario, encode_scenario, load_scenario
from demur.internal.files import check_output_paths, write_result_file
from demur.learners.game import NO_TARGET, Transcript
from demur.properties.adversaries.simulation import play_and_record_scenario
from demur.text.formatting import pluralize
from demur.text.games import MAX_LISTED_ROUNDS, describe_scenario, format_round_table


@click.command()
@add_scenario_flags()
@seed_flag
@click.option("--all", "show_all", is_flag=True, help=f"List every round, even beyond {MAX_LISTED_ROUNDS}.")
@click.option("--save", metavar="FILE", help="Save the game as a scenario, with its rounds and parameters.")
@click.option("--force", is_flag=True, help="Allow --save to overwrite a file.")
@json_flag
def run_scenario(
    source: str | None,
    keys: dict[str, Any],
    seed: int | None,
    show_all: bool,
    save: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Play a scenario's rounds against a learner.

    A strategy continues the game up to the horizon. Without rounds and a strategy, nature draws every point.
    Flags add or override the keys of the file.
    """
    check_output_paths(save)
    scenario = load_scenario(source, seed=seed, **keys)
    with show_progress(
        "rounds", scenario.horizon if scenario.strategy else len(scenario.rounds) or scenario.horizon
    ) as on_progress:
        scenario, transcript = play_and_record_scenario(scenario, source or "", on_progress)
    try:
        if save:
            write_result_file(save, format_json(encode_scenario(scenario)), replace=force)
    finally:  # Print the result even if the write fails.
        _print_game(scenario, transcript, show_all, as_json)


def _print_game(scenario: Scenario, transcript: Transcript, show_all: bool, as_json: bool) -> None:
    has_excess = scenario.noise is not None and scenario.target is not NO_TARGET
    if as_json:
        json_keys = [
            "predictions",
            "mistakes",
            "abstentions",
            "total",
            *["flips", "excess_mistakes"] * has_excess,
        ]
        print_json({key: getattr(transcript, key) for key in json_keys})
        return
    click.echo(f"{describe_scenario(scenario)}\n")
    click.echo("\n".join(format_round_table(transcript, show_all)))
    click.echo(
        f"\n{pluralize(len(transcript.rounds), 'round')}: {pluralize(transcript.mistakes, 'mistake')}, "
        f"{pluralize(transcript.abstentions, 'abstention')} on nature's points"
    )
    if has_excess:
        flip_text = pluralize(transcript.flips, "label")
        click.echo(f"Noise flipped {flip_text}. Excess mistakes: {transcript.excess_mistakes:,}")
