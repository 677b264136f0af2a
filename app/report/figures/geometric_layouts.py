"""Figure layouts for the line, the plane and higher dimensions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import singledispatch
from itertools import pairwise

from demur.learners.classes import Boxes, ConceptClass
from demur.learners.classes.halfspaces import LinearClass
from demur.learners.classes.line import LineClass
from demur.learners.quantities import box_witnesses, compute_bounding_box, find_voters
from demur.learners.types import Point, Target
from demur.report.figures.canvas import BLACK, GREY, LIGHT_GREY, XY, truncate_text
from demur.report.figures.figure_data import FigureData
from demur.report.figures.frames import Frame
from demur.report.figures.layout import (
    WIDTH,
    FigureLayout,
    build_version_space,
    compute_positions,
    create_linear_scale,
)
from demur.report.figures.legend import LegendCanvas
from demur.text.explanation import format_value

_LEFT_MARGIN = 36
_MAX_VOTERS = 60
_NOT_TO_SCALE = " Points keep their order, but are not to scale."


def _format_tick(value: Fraction) -> str:
    return truncate_text(format_value(value), 7)


def create_line_layout(figure_data: FigureData, points: Sequence[Point]) -> FigureLayout:
    """Return a layout of `points` on a line. Each point is a number or a tuple of one number."""
    numbers = {x: x[0] if isinstance(x, tuple) else x for x in points}
    line_class = figure_data.concepts if isinstance(figure_data.concepts, LineClass) else None
    positive_intervals = (
        line_class.get_positive_intervals(figure_data.target.target)
        if line_class and figure_data.target
        else []
    )
    endpoints = (
        [Fraction(0), Fraction(1), *(end for interval in positive_intervals for end in interval)]
        if line_class
        else []
    )
    x_positions, is_to_scale = compute_positions([*numbers.values(), *endpoints], 14, WIDTH - 214)

    def draw_background(canvas: LegendCanvas, frame: Frame) -> None:
        space = build_version_space(line_class, figure_data, frame)
        for a, b in pairwise(x_positions) if space else ():
            if space and space.get_forced_label((a + b) / 2) is None:
                canvas.shade_rectangle("in dispute", (x_positions[a] - 0.2, 14), (x_positions[b] + 0.2, 30))
        canvas.draw_line([(14, 22), (WIDTH - 214, 22)], color=GREY)
        for a, b in positive_intervals:
            canvas.draw_element(
                "target f*",
                [(x_positions[a], 16), (x_positions[a], 9), (x_positions[b], 9), (x_positions[b], 16)],
            )
        visible_values = {
            *endpoints,
            *(numbers[x] for x, _ in frame.history),
            *([numbers[frame.round.x]] if frame.round else x_positions),
        }
        ticks, last_label_x = [value for value in x_positions if value in visible_values], -100.0
        canvas.draw_markers(
            [(x_positions[value], 22) for value in ticks], marker="|", markersize=6, color=GREY
        )
        for value in ticks:
            if x_positions[value] - last_label_x >= 5.5 * len(_format_tick(value)) + 6:
                canvas.draw_text(
                    (last_label_x := x_positions[value], 39),
                    _format_tick(value),
                    8.5,
                    color=GREY,
                    ha="center",
                )

    note = "The target's bracket spans the points that it labels 1." if positive_intervals else ""
    positions = {x: (x_positions[value], 22.0) for x, value in numbers.items()}
    return FigureLayout(WIDTH - 200, 48, positions, draw_background, note + _NOT_TO_SCALE * (not is_to_scale))


def _compute_convex_hull(points: Sequence[XY]) -> list[XY]:
    """Return the vertices of the convex hull of `points`, using the monotone chain algorithm."""

    def build_chain(ordered: list[XY]) -> list[XY]:
        chain: list[XY] = []
        for x, y in ordered:
            while len(chain) > 1:
                (a, b), (c, d) = chain[-2:]
                if (c - a) * (y - b) > (d - b) * (x - a):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    return build_chain(sorted(set(points))) + build_chain(sorted(set(points), reverse=True))


def _find_border_intersections(
    line: Sequence[Fraction], xs: Sequence[Fraction], ys: Sequence[Fraction]
) -> list[Point]:
    """Return the intersections of w·x + b = 0, where `line` is (w₁, w₂, b), with the box `xs` × `ys`."""
    u, v, b = line
    intersections = [(x, -(b + u * x) / v) for x in xs if v] + [(-(b + v * y) / u, y) for y in ys if u]
    return sorted({(x, y) for x, y in intersections if xs[0] <= x <= xs[1] and ys[0] <= y <= ys[1]})


@dataclass(frozen=True)
class _Overlay:
    """The elements specific to one concept class that a geometric layout draws in addition to the points."""

    corners: Sequence[Point] = ()
    """Points of the target that the view must include."""
    trace_target: (
        Callable[[Callable[[Point], XY], Sequence[Fraction], Sequence[Fraction]], list[XY]] | None
    ) = None
    """A function from the projection and the view's x and y ranges to the outline of the target."""
    shades_bounding_box: bool = False
    draws_hulls: bool = False
    note: str = ""


@singledispatch
def _create_overlay(concepts: ConceptClass | None, target: Target) -> _Overlay:
    return _Overlay()


@_create_overlay.register
def _create_box_overlay(concepts: Boxes, target: Target) -> _Overlay:
    corners = list(zip(*target or (), strict=True))

    def trace_box(project: Callable[[Point], XY], xs: Sequence[Fraction], ys: Sequence[Fraction]) -> list[XY]:
        (a, b), (c, d) = map(project, corners)
        a, b, c, d = a - 9, b + 9, c + 9, d - 9
        return [(a, b), (c, b), (c, d), (a, d), (a, b)]

    return _Overlay(corners, trace_box, shades_bounding_box=True, note="Boxes are drawn slightly enlarged. ")


@_create_overlay.register
def _create_halfspace_overlay(concepts: LinearClass, target: Target) -> _Overlay:
    return _Overlay(
        trace_target=lambda project, xs, ys: list(map(project, _find_border_intersections(target, xs, ys))),
        draws_hulls=True,
    )


def _find_voting_pairs(figure_data: FigureData, frame: Frame) -> list[tuple[Point, ...]]:
    trace_round, concepts = frame.round, figure_data.concepts
    if trace_round is None or concepts is None or len(frame.history) > _MAX_VOTERS:
        return []
    pairs = []
    for label in (0, 1):
        if votes := trace_round.figures.get(f"votes for {label}"):
            vote_counts = find_voters(concepts, frame.history, trace_round.x, label)
            pairs += (
                list(vote_counts) if sum(vote_counts.values()) == votes else []
            )  # A mismatch means that the voting subsets are larger than pairs.
    return pairs


def _find_box_witnesses(frame: Frame) -> list[Point]:
    if frame.round is None or "witnesses" not in frame.round.figures:
        return []
    return [frame.history[s][0] for s in sorted(box_witnesses(frame.history, frame.round.x))]


def create_plane_layout(
    figure_data: FigureData, points: Sequence[Point], injected_points: Sequence[Point]
) -> FigureLayout:
    """Return a layout of `points` in the plane, with the target and class overlay of `figure_data`.

    Each of `injected_points` that lies more than two axis ranges beyond the other points is clamped to the
    border.
    """
    target = figure_data.target.target if figure_data.target else None
    overlay = _create_overlay(figure_data.concepts, target)
    required_points = [x for x in points if x not in injected_points] or list(points)
    required_points += overlay.corners
    axis_ranges = [
        (min(axis), max(axis), max(max(axis) - min(axis), Fraction(1)))
        for axis in zip(*required_points, strict=True)
    ]
    nearby_points = [
        x
        for x in injected_points
        if all(a - 2 * w <= c <= b + 2 * w for c, (a, b, w) in zip(x, axis_ranges, strict=True))
    ]
    spans = [(min(axis), max(axis)) for axis in zip(*required_points, *nearby_points, strict=True)]
    xs, ys = ((a - (padding := (b - a) / 8 or Fraction(1)), b + padding) for a, b in spans)
    width, height = (260, 180) if len(points) > 16 else (150, 120)
    project_x, project_y = (
        create_linear_scale(xs, _LEFT_MARGIN, _LEFT_MARGIN + width),
        create_linear_scale(ys, height + 4, 4),
    )

    def project_point(x: Point) -> XY:
        return project_x(min(max(x[0], xs[0]), xs[1])), project_y(min(max(x[1], ys[0]), ys[1]))

    clamped_points = set(injected_points) - set(nearby_points) - set(required_points)

    def draw_background(canvas: LegendCanvas, frame: Frame) -> None:
        canvas.draw_rectangle(
            (_LEFT_MARGIN, 4), (_LEFT_MARGIN + width, height + 4), edgecolor=LIGHT_GREY, linewidth=0.6
        )
        for x in set(spans[0]):
            canvas.draw_text((project_x(x), height + 13), _format_tick(x), 8, color=GREY, ha="center")
        for y in set(spans[1]):
            canvas.draw_text((_LEFT_MARGIN - 3, project_y(y)), _format_tick(y), 8, color=GREY, ha="right")
        if overlay.shades_bounding_box and (box := compute_bounding_box(frame.history)):
            (a, b), (c, d) = map(project_point, zip(*box, strict=True))
            canvas.shade_rectangle("least box round the 1s", (a - 6, b + 6), (c + 6, d - 6))
        for label in (0, 1) if overlay.draws_hulls else ():
            label_positions = [
                project_point(x) for x, y in frame.history if y == label and x not in clamped_points
            ]
            canvas.draw_element(f"hull of the {label}s", _compute_convex_hull(label_positions))
        if overlay.trace_target and target:
            canvas.draw_element("target f*", overlay.trace_target(project_point, xs, ys))
        for pair in _find_voting_pairs(figure_data, frame):
            canvas.draw_element("voting pair", [project_point(x) for x in pair])
        canvas.draw_element("witness", [project_point(x) for x in _find_box_witnesses(frame)])

    note = overlay.note + "The two axes have their own scales."
    note += " An injected point on the border lies beyond it." * bool(clamped_points)
    return FigureLayout(
        _LEFT_MARGIN + width + 8, height + 20, {x: project_point(x) for x in points}, draw_background, note
    )


def create_parallel_layout(figure_data: FigureData, points: Sequence[Point]) -> FigureLayout:
    """Return a parallel-coordinates layout of `points`, with their markers left of the first axis."""
    bottom = 30 + min(max(70, 10 * len(points)), 240)
    axes = [compute_positions(axis, bottom, 30) for axis in zip(*points, strict=True)]
    step = min(44, (WIDTH - 60) / len(axes))
    project_row = create_linear_scale([Fraction(0), Fraction(len(points) - 1)], bottom, 30)
    positions: dict[Point, XY] = {x: (12, project_row(Fraction(i))) for i, x in enumerate(sorted(points))}

    overlay = _create_overlay(figure_data.concepts, None)

    def build_polyline(x: Point) -> list[XY]:
        return [positions[x], *((step * (i + 1), axes[i][0][c]) for i, c in enumerate(x))]

    def draw_background(canvas: LegendCanvas, frame: Frame) -> None:
        box = compute_bounding_box(frame.history) if overlay.shades_bounding_box else []
        for i, (y_positions, _) in enumerate(axes):
            x = step * (i + 1)
            canvas.draw_line([(x, 26), (x, bottom + 4)])
            for y, end in ((18, max(y_positions)), (bottom + 12, min(y_positions))) if step > 36 else ():
                canvas.draw_text((x, y), _format_tick(end), 8, color=GREY, ha="center")
            canvas.draw_text((x, 6), f"axis {i + 1}" if step > 36 else str(i + 1), 8, color=GREY, ha="center")
            if box:
                canvas.shade_rectangle(
                    "least box round the 1s",
                    (x - 4, y_positions[box[i][0]] + 4),
                    (x + 4, y_positions[box[i][1]] - 4),
                )
        for point, label in frame.history or [(x, 0) for x in points if frame.round is None]:
            canvas.draw_line(
                build_polyline(point),
                color=BLACK if label else GREY,
                linewidth=0.7,
                linestyle="-" if label else ":",
            )
        if frame.round:
            canvas.draw_line(
                build_polyline(frame.round.x),
                color=BLACK,
                linewidth=2.2,
                linestyle="-" if frame.round.y else ":",
            )
        canvas.draw_element("witness", [positions[x] for x in _find_box_witnesses(frame)])

    note = (
        "Each point is a line through its coordinates, dotted for the label 0, and bold if it is the new one."
    )
    is_to_scale = all(is_to_scale for _, is_to_scale in axes)
    return FigureLayout(
        step * len(axes) + 24,
        bottom + 18,
        positions,
        draw_background,
        note + _NOT_TO_SCALE * (not is_to_scale),
    )
