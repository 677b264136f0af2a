"""The `demur sweep` command: measures the loss as a function of the horizon."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from demur.commands.flags import (
    CODE_REFERENCE,
    FILE,
    add_scenario_flags,
    json_flag,
    parse_flag_value,
    seed_flag,
    worker_flags,
)
from demur.commands.output import print_json, show_progress
from demur.internal.errors import InputError
from demur.internal.files import check_output_paths, write_result_file
from demur.learners.protocol import Objective
from demur.properties.sweep.curves import Curve, Row
from demur.properties.sweep.journal import Journal
from demur.properties.sweep.simulate import HORIZONS, RUNS, compute_sweep_id, plan_games, simulate_games
from demur.report.sweep import get_plot_format, sweep_csv, sweep_plot
from demur.text.formatting import format_table, pluralize

_MEASURES = (*map(str, Objective), "excess-mistakes")


@click.command()
@click.option(
    "--learner",
    "learners",
    metavar="NAME",
    multiple=True,
    help=f"A name, JSON, {CODE_REFERENCE}. Repeatable.",
)
@click.option(
    "--strategy",
    "strategies",
    metavar="NAME",
    multiple=True,
    help=f"An adversary's name, JSON, {CODE_REFERENCE}. Repeatable.",
)
@click.option("--horizons", metavar="T,...", default=",".join(map(str, HORIZONS)), show_default=True)
@click.option(
    "--runs", type=click.IntRange(min=2), default=RUNS, show_default=True, help="Games at each horizon."
)
@click.option("--csv", type=FILE, help="Write the results to this CSV file.")
@click.option("--plot", type=FILE, help="Draw the curves, as .png, .svg or .pdf.")
@click.option(
    "--objective", type=click.Choice(_MEASURES), default="total", show_default=True, help="The loss to plot."
)
@click.option("--force", is_flag=True, help="Allow --csv and --plot to overwrite a file.")
@click.option("--journal", type=FILE, help="Keep finished runs in this file, also after the sweep ends.")
@seed_flag
@worker_flags
@json_flag
@add_scenario_flags(exclude=("learner", "strategy", "horizon", "rounds"))
def sweep_horizons(
    source: str | None,
    keys: dict[str, Any],
    learners: tuple[str, ...],
    strategies: tuple[str, ...],
    horizons: str,
    runs: int,
    csv: Path | None,
    plot: Path | None,
    objective: str,
    force: bool,
    journal: Path | None,
    seed: int | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Estimate the mean losses at several horizons, with 95% intervals, fitted exponents and bounds.

    After an interruption, the same command resumes from its journal.
    """
    file_format = get_plot_format(plot) if plot else ""
    check_output_paths(csv, plot)
    parsed_horizons = parse_flag_value(horizons, "--horizons")
    games = plan_games(
        source,
        [name for text in learners for name in _ensure_list(parse_flag_value(text, "--learner"))],
        [name for text in strategies for name in _ensure_list(parse_flag_value(text, "--strategy"))],
        _ensure_list(parsed_horizons),
        keys | {"seed": seed},
    )
    if objective == "excess-mistakes" and not games[0].scenario.noise:
        raise InputError("excess mistakes are measured against a noisy target. Give --noise.")
    journal_path = journal or Path(f"demur-sweep-{compute_sweep_id(games)}.journal")
    run_journal = Journal(journal_path, lambda message: click.echo(f"demur: {message}", err=True))
    try:
        with show_progress("runs", len(games) * runs) as on_progress:
            result = simulate_games(
                games, runs, run_journal, workers=workers, scheduler=scheduler, on_progress=on_progress
            )
        # Print the results before writing the files, so that a write error does not lose them.
        if as_json:
            print_json(
                {"curves": list(map(_encode_curve, result.curves)), "runs": runs, "resumed": result.resumed}
            )
        else:
            click.echo("\n\n".join("\n".join(_format_curve(curve)) for curve in result.curves))
            resumed = f"; {pluralize(result.resumed, 'run')} came from the journal" if result.resumed else ""
            click.echo(
                f"\nMeans of {runs:,} runs ± half a 95% interval, and (≤ the learner's bound){resumed}."
            )
        if csv:
            write_result_file(csv, sweep_csv(result), replace=force)
        if plot:
            write_result_file(plot, sweep_plot(result, objective, file_format), replace=force)
    except BaseException:
        run_journal.flush()
        saved_count = run_journal.count_saved_runs()
        if run_journal.finished:
            click.echo(
                f"demur: {_describe_journal(journal_path, saved_count, len(run_journal.finished))}", err=True
            )
        if not saved_count and not journal:
            journal_path.unlink(missing_ok=True)
        raise
    if not journal:
        journal_path.unlink(missing_ok=True)


def _describe_journal(path: Path, saved_count: int, finished_count: int) -> str:
    """Return a message stating that the journal at `path` holds `saved_count` of `finished_count` runs."""
    if saved_count == finished_count:
        return f"finished runs are kept in {path}, and will not be played again."
    if not saved_count:
        return f"no finished run could be saved in {path}. The next sweep starts from the beginning."
    return (
        f"only {saved_count:,} of {finished_count:,} finished runs could be saved in {path}. "
        "The others will be played again."
    )


def _ensure_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _encode_curve(curve: Curve) -> dict[str, Any]:
    fits = {measure: curve.fit(measure) for measure in curve.rows[0].losses}
    return {"learner": curve.learner, "strategy": curve.strategy, "rows": curve.rows, "fits": fits}


def _format_curve(curve: Curve) -> Iterator[str]:
    measures = list(curve.rows[0].losses)
    fits = [
        f"{fit.exponent:.2f} ± {fit.high - fit.exponent:.2f}" if fit else "-"
        for fit in map(curve.fit, measures)
    ]
    lines = [
        ["T", *measures],
        *([f"{row.horizon:,}", *(_format_cell(row, measure) for measure in measures)] for row in curve.rows),
        ["exponent", *fits],
    ]
    width = 2 + max(len(first) for first, *_ in lines)
    yield f"{curve.learner} against {curve.strategy}"
    yield from format_table([[first.rjust(width), *rest] for first, *rest in lines], "   ")


def _format_cell(row: Row, measure: str) -> str:
    loss, bound = row.losses[measure], row.bounds.get(measure)
    text = f"{loss.mean:,.2f} ± {loss.high - loss.mean:,.2f}"
    return text if bound is None else f"{text} (≤ {bound:,.1f}{', vacuous' if bound >= row.horizon else ''})"
