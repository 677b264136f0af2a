"""Exports the result of a sweep as CSV or as a plot."""

import csv
import io
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import LogLocator, NullFormatter

from demur.internal.errors import InputError
from demur.properties.sweep.curves import Curve, Sweep
from demur.report.plotting import use_default_style

PLOT_FORMATS = ("png", "svg", "pdf")

_COLUMNS = ("learner", "strategy", "horizon", "measure", "mean", "low", "high", "runs", "bound", "exponent")
_AXIS_LABELS = {"total": "mistakes + abstentions", "excess-mistakes": "mistakes beyond the target's"}


def sweep_csv(result: Sweep) -> str:
    """Return `result` as CSV, with one row per learner, strategy, horizon and measure."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for curve in result.curves:
        for row in curve.rows:
            for measure, loss in row.losses.items():
                fit = curve.fit(measure)
                numbers = (
                    loss.mean,
                    loss.low,
                    loss.high,
                    loss.runs,
                    row.bounds.get(measure),
                    fit and fit.exponent,
                )
                cells = ["" if number is None else f"{number:.10g}" for number in numbers]
                writer.writerow(
                    [_escape_cell(curve.learner), _escape_cell(curve.strategy), row.horizon, measure, *cells]
                )
    return text.getvalue()


def _escape_cell(cell: str) -> str:
    """Return `cell`, prefixed with an apostrophe if a spreadsheet would evaluate `cell` as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def get_plot_format(path: Path) -> str:
    """Return the file format for the suffix of `path`. Raise `InputError` if it is not in `PLOT_FORMATS`."""
    if (suffix := path.suffix.lower().lstrip(".")) not in PLOT_FORMATS:
        raise InputError(f"{path}: unknown plot format. Use the suffix .png, .svg or .pdf.")
    return suffix


def sweep_plot(result: Sweep, measure: str = "total", file_format: str = "png") -> bytes:
    """Return an image in `file_format` of the means and intervals of `measure` in `result`, on log axes.

    A dashed line is the bound for the curve of the same colour. The y axis is symlog if an interval reaches
    zero or below.
    """
    with use_default_style():
        figure = Figure(figsize=(7.5, 4.6 + 0.3 * len(result.curves)), dpi=150, layout="constrained")
        axes = figure.subplots()
        entries = [
            entry
            for i, curve in enumerate(result.curves)
            for entry in _draw_curve(axes, curve, measure, f"C{i}")
        ]
        axes.set_xscale("log")
        if all(row.losses[measure].low > 0 for curve in result.curves for row in curve.rows):
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        else:  # Linear between −1 and 1, so that a loss of zero is visible.
            axes.set_yscale("symlog", linthresh=1)
        horizons = [row.horizon for row in result.curves[0].rows]
        ticks = horizons[:: 1 + len(horizons) // 10]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.xaxis.minorticks_off()
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.set(xlabel="horizon T", ylabel=_AXIS_LABELS.get(measure, measure))
        axes.set_title(f"Mean of {result.runs:,} runs, with 95% intervals", fontsize="medium")
        axes.grid(alpha=0.25)
        figure.legend(*zip(*entries, strict=True), loc="outside lower center", frameon=False)
        content = io.BytesIO()
        metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(content, format=file_format, metadata=metadata)
    return content.getvalue()


def _draw_curve(axes: Any, curve: Curve, measure: str, colour: str) -> list[tuple[Any, str]]:
    """Plot `measure` of `curve` and its bound on `axes`, and return the (line, label) legend entries."""
    horizons, losses = [row.horizon for row in curve.rows], [row.losses[measure] for row in curve.rows]
    [line] = axes.plot(horizons, [loss.mean for loss in losses], "o-", color=colour, markersize=4)
    lows, highs = [loss.low for loss in losses], [loss.high for loss in losses]
    axes.fill_between(horizons, lows, highs, color=colour, alpha=0.2, linewidth=0)
    fit = curve.fit(measure)
    exponent_text = f": exponent {fit.exponent:.2f} ± {fit.high - fit.exponent:.2f}" if fit else ""
    entries = [(line, f"{curve.learner} against {curve.strategy}{exponent_text}")]
    if bounds := {row.horizon: row.bounds[measure] for row in curve.rows if measure in row.bounds}:
        [bound_line] = axes.plot(list(bounds), list(bounds.values()), "--", color=colour, linewidth=1)
        entries.append((bound_line, f"bound for {curve.learner}"))
    return entries
