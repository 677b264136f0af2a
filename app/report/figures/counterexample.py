"""Draws a witness: one panel per frame or a timeline for a long game, and the failing comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import singledispatch
from itertools import accumulate
from math import sqrt

from demur.learners.classes import ConceptClass, Finite
from demur.learners.classes.trees import RootPaths
from demur.learners.distributions import Weighted
from demur.learners.protocol import Loss, compute_loss, is_mistake
from demur.learners.types import Point
from demur.report.figures.canvas import (
    AMBER,
    BLACK,
    CHARACTER_WIDTH,
    GREY,
    LIGHT_GREY,
    RED,
    XY,
    truncate_text,
    use_canvas_style,
)
from demur.report.figures.discrete_layouts import create_list_layout, create_table_layout, create_tree_layout
from demur.report.figures.figure_data import Comparison, FigureData, SampleGame
from demur.report.figures.frames import MAX_FRAMES, Frame, build_frames
from demur.report.figures.geometric_layouts import (
    create_line_layout,
    create_parallel_layout,
    create_plane_layout,
)
from demur.report.figures.layout import WIDTH, FigureLayout, create_linear_scale
from demur.report.figures.legend import LegendCanvas
from demur.symbolic.reals import enclose_interval
from demur.symbolic.syntax.printing import format_number, format_symbol
from demur.text.explanation import format_value

_MARGIN, _GAP, _LINE_HEIGHT = 8, 14, 13
_MIN_PANEL_WIDTH = 148


@dataclass(frozen=True)
class Drawing:
    files: dict[str, bytes]
    """The file contents, keyed by suffix."""
    caption: str


def _is_number(x: object) -> bool:
    return isinstance(x, int | Fraction)


def _build_layout(figure_data: FigureData, frames: Sequence[Frame]) -> FigureLayout | None:
    points = [x for frame in frames for x, _ in frame.history] + [
        frame.round.x for frame in frames if frame.round
    ]
    points += [*figure_data.named_points.values(), *figure_data.points, *_get_point_masses(figure_data)]
    return _create_layout(figure_data.concepts, figure_data, list(dict.fromkeys(points)), frames)


@singledispatch
def _create_layout(
    concepts: ConceptClass | None, figure_data: FigureData, points: list[Point], frames: Sequence[Frame]
) -> FigureLayout | None:
    """Return the figure layout of `points` for the class `concepts`, or None if `points` is empty.

    Unless an implementation is registered for `concepts`, the type and dimension of `points` select a line,
    plane, parallel-coordinates or list layout.
    """
    if not points:
        return None
    if all(isinstance(x, Fraction) for x in points):
        return create_line_layout(figure_data, points)
    sizes = {len(x) if isinstance(x, tuple) and all(map(_is_number, x)) else 0 for x in points}
    if len(sizes) > 1 or sizes == {0}:
        return create_list_layout(points)
    if sizes == {2}:
        far = list(dict.fromkeys(x for frame in frames for x in frame.injected if figure_data.trace.attacks))
        return create_plane_layout(figure_data, points, far)
    return (
        create_line_layout(figure_data, points)
        if sizes == {1}
        else create_parallel_layout(figure_data, points)
    )


@_create_layout.register
def _create_table_layout(
    concepts: Finite, figure_data: FigureData, points: list[Point], frames: Sequence[Frame]
) -> FigureLayout | None:
    return create_table_layout(concepts, figure_data, points)


@_create_layout.register
def _create_tree_layout(
    concepts: RootPaths, figure_data: FigureData, points: list[Point], frames: Sequence[Frame]
) -> FigureLayout | None:
    return create_tree_layout(concepts, figure_data, points) if points else None


def _get_point_masses(figure_data: FigureData) -> dict[Point, Fraction]:
    return figure_data.distribution.support if isinstance(figure_data.distribution, Weighted) else {}


def _draw_panel(canvas: LegendCanvas, figure_data: FigureData, layout: FigureLayout, frame: Frame) -> None:
    layout.draw_background(canvas, frame)
    for x, mass in _get_point_masses(figure_data).items():
        canvas.draw_element("mass under D", [layout.positions[x]], markersize=6 + 20 * sqrt(mass))
    labels = dict([*frame.history, *([(frame.round.x, frame.round.y)] if frame.round else [])])
    if frame.round is None:
        other_points = [
            *figure_data.points,
            *figure_data.named_points.values(),
            *_get_point_masses(figure_data),
        ]
        canvas.draw_element("point", [layout.positions[x] for x in other_points if x not in labels])
    marker_style = {"markersize": 5} if len(labels) > 24 else {}
    for prefix in ("", "injected, "):
        for label in (0, 1):
            matching_points = [
                x for x, y in labels.items() if y == label and (x in frame.injected) == bool(prefix)
            ]
            canvas.draw_element(
                f"{prefix}label {label}", [layout.positions[x] for x in matching_points], **marker_style
            )
    if frame.round is not None:
        canvas.draw_element(frame.outcome, [layout.positions[frame.round.x]])
        return
    for point in dict.fromkeys(figure_data.named_points.values()):
        names = " = ".join(format_symbol(name) for name, x in figure_data.named_points.items() if x == point)
        canvas.draw_text(
            (layout.positions[point][0] + 6, layout.positions[point][1] - 9),
            truncate_text(names, 16),
            9.5,
            style="italic",
        )


def _draw_panels(
    canvas: LegendCanvas, figure_data: FigureData, layout: FigureLayout, frames: Sequence[Frame]
) -> XY:
    """Draw one panel per frame of `frames` on `canvas`, and return the total (width, height).

    Captions are to the left of each panel if `layout` is at most 50 points high and `WIDTH - 190` wide, and
    above the panel otherwise.
    """
    caption_line_count = max(len(list(filter(None, frame.caption))) for frame in frames)
    max_line_length = max((len(line) for frame in frames for line in frame.caption), default=0)
    has_side_captions = bool(caption_line_count) and layout.height <= 50 and layout.width <= WIDTH - 190
    width = (
        WIDTH
        if has_side_captions
        else max(layout.width, _MIN_PANEL_WIDTH, min(max_line_length * CHARACTER_WIDTH * 10.5, 200))
    )
    height = layout.height + (4 if has_side_captions else _LINE_HEIGHT * caption_line_count + _GAP + 2)
    column_count = min(len(frames), max(1, int((WIDTH + _GAP) // (width + _GAP))))
    for i, frame in enumerate(frames):
        x, y = _MARGIN + (width + _GAP) * (i % column_count), _MARGIN + height * (i // column_count)
        canvas.origin = x, y + (4 if has_side_captions else 0)
        for j, line in enumerate(filter(None, frame.caption)):
            colour = {"mistake": RED, "abstention": AMBER}.get(frame.outcome, BLACK) if j == 1 else BLACK
            max_length = int((195 if has_side_captions else width + _GAP) / (CHARACTER_WIDTH * 10))
            canvas.draw_text(
                (0, 6 + _LINE_HEIGHT * j),
                truncate_text(line, max_length),
                color=colour,
                weight="normal" if j else "bold",
            )
        canvas.origin = (x + 200, y) if has_side_captions else (x, y + _LINE_HEIGHT * caption_line_count + 4)
        _draw_panel(canvas, figure_data, layout, frame)
    return (width + _GAP) * column_count - _GAP, height * -(-len(frames) // column_count)


def _draw_timeline(canvas: LegendCanvas, figure_data: FigureData, game: SampleGame) -> float:
    """Plot the point of each round of `game` on `canvas`, and return the height of the drawing.

    If `game` has a learner and `figure_data` has a target, also plot the cumulative losses.
    """
    rounds, left, right = game.transcript.rounds, 50, WIDTH - 40
    project_round = create_linear_scale([Fraction(1), Fraction(len(rounds))], left + 4, right - 4)
    is_numeric = all(_is_number(r.x) for r in rounds)
    point_values = {
        x: Fraction(x if is_numeric else i) for i, x in enumerate(dict.fromkeys(r.x for r in rounds))
    }
    is_unit_interval = is_numeric and all(0 <= x <= 1 for x in point_values)
    value_range = (
        [Fraction(0), Fraction(1)]
        if is_unit_interval
        else [min(point_values.values()), max(point_values.values())]
    )
    project_point = create_linear_scale(value_range, 134, 22)

    def draw_axes(title: str, top: float, bottom: float, ticks: dict[float, str]) -> None:
        canvas.draw_text((left, top - 10), title, weight="bold")
        canvas.draw_rectangle((left, top), (right, bottom), edgecolor=LIGHT_GREY, linewidth=0.6)
        for y, tick in ticks.items():
            canvas.draw_text((left - 4, y), truncate_text(tick, 8), 8.5, color=GREY, ha="right")

    title = "The point of each round" + ("" if is_numeric else ", numbered by first appearance")
    draw_axes(title, 16, 140, {project_point(end): format_value(end) for end in value_range})
    if is_unit_interval and figure_data.target and _is_number(threshold := figure_data.target.target):
        canvas.draw_element(
            "target f*", [(left, project_point(threshold)), (right, project_point(threshold))], linewidth=1
        )
    for legend_label, injected in (("nature's draw", False), ("injection", True)):
        positions = (
            (project_round(Fraction(t)), project_point(point_values[r.x]))
            for t, r in enumerate(rounds, 1)
            if r.injected == injected
        )
        canvas.draw_element(legend_label, list(dict.fromkeys((round(x), round(y)) for x, y in positions)))
    bottom = 140
    if game.has_learner and (target := figure_data.target):
        rounds_with_predictions = list(zip(rounds, game.transcript.predictions, strict=True))
        losses = {
            "abstentions on draws": [
                compute_loss(prediction, r.y, r.injected) is Loss.ABSTENTION
                for r, prediction in rounds_with_predictions
            ],
            "answers against f*": [
                is_mistake(prediction, target(r.x)) for r, prediction in rounds_with_predictions
            ],
        }
        bottom, project_loss = (
            256,
            create_linear_scale([Fraction(0), Fraction(max(1, *map(sum, losses.values())))], 250, 176),
        )
        draw_axes("The learner's losses so far", 170, bottom, {250: "0"})
        for legend_label, loss_flags in losses.items():
            curve = [
                (project_round(Fraction(t)), project_loss(Fraction(n)))
                for t, n in enumerate(accumulate(loss_flags), 1)
            ]
            canvas.draw_element(legend_label, curve)
            if any(loss_flags):
                canvas.draw_text((right + 4, curve[-1][1]), f"{sum(loss_flags):,}", 9)
    canvas.draw_text((left, bottom + 10), "round 1", 8.5, color=GREY)
    canvas.draw_text((right, bottom + 10), f"round {len(rounds):,}", 8.5, color=GREY, ha="right")
    return bottom + 24


def _draw_comparison(canvas: LegendCanvas, comparison: Comparison, width: float) -> float:
    """Draw the two sides of `comparison` as bars on `canvas`, within `width`. Return the height."""
    values = [comparison.left, comparison.right]
    midpoints = [enclose_interval(value, value).ball.mid() for value in values]
    ratios = [Fraction(float(midpoint / (max(map(abs, midpoints)) or 1))) for midpoint in midpoints]
    project_ratio = create_linear_scale([Fraction(0), *ratios], 34, 150)
    sign = {"<=": "≤", ">=": "≥"}.get(comparison.term.op, comparison.term.op)
    canvas.draw_text((0, 8), f"The claim fails: it needs left {sign} right", weight="bold")
    for y, side, value, ratio in zip((26, 44), comparison.term.arguments, values, ratios, strict=True):
        canvas.draw_text((0, y), "left" if y == 26 else "right", color=GREY)
        if side.free:
            canvas.draw_text(
                (228, y),
                truncate_text(str(side), int((width - 228) / (CHARACTER_WIDTH * 9.5))),
                9.5,
                color=GREY,
            )
        zero, end = project_ratio(Fraction(0)), project_ratio(ratio)
        canvas.draw_rectangle((zero, y - 6), (end, y + 6), facecolor=RED if y == 26 else GREY)
        canvas.draw_text((max(zero, end) + 5, y), format_number(value))
    canvas.draw_line([(project_ratio(Fraction(0)), 17), (project_ratio(Fraction(0)), 53)], color=BLACK)
    return 60


def _format_caption(figure_data: FigureData, drawn_count: int, total_count: int) -> str:
    if (game := figure_data.game) is not None:
        round_count = len(game.transcript.rounds)
        truncation_note = (
            f", stopped after {round_count:,} of its {game.horizon:,} rounds"
            if round_count < game.horizon
            else ""
        )
        return f"One random game against this adversary{truncation_note}. The verdict does not depend on it."
    unit = "attacks" if figure_data.trace.attacks else "rounds"
    truncation_note = (
        f"Of the {total_count:,} {unit}, {drawn_count} are drawn. " if drawn_count < total_count else ""
    )
    return truncation_note + "An attack shows the rest of the sample, then any injected points, then x." * (
        unit == "attacks"
    )


def draw_counterexample(figure_data: FigureData) -> Drawing | None:
    """Return the `Drawing` of `figure_data`, or None if it has no points and no numeric comparison.

    A game of more than `MAX_FRAMES` rounds is drawn as a timeline instead of panels.
    """
    frames, total_count = build_frames(figure_data)
    long_game = figure_data.game if total_count > MAX_FRAMES else None
    layout = None if long_game else _build_layout(figure_data, frames)
    comparison = figure_data.comparison
    if not (layout or long_game or comparison):
        return None
    with use_canvas_style():
        canvas, width, height = LegendCanvas(), 500.0, 0.0
        canvas.origin = _MARGIN, _MARGIN
        if long_game:
            width, height = WIDTH, _draw_timeline(canvas, figure_data, long_game)
        elif layout:
            panels_width, height = _draw_panels(canvas, figure_data, layout, frames)
            width = max(width, panels_width)
        canvas.origin = _MARGIN, _MARGIN + height
        height += canvas.draw_legend(width)
        if comparison:
            canvas.origin = _MARGIN, _MARGIN + height + 4
            height += _draw_comparison(canvas, comparison, width) + 4
        files = canvas.render_files(width + 2 * _MARGIN, height + 2 * _MARGIN)
    return Drawing(
        files,
        f"{_format_caption(figure_data, len(frames), total_count)} {layout.note if layout else ''}".strip(),
    )
