"""Figure layouts for trees, finite classes and points without a known structure."""

from collections.abc import Sequence
from functools import singledispatch

from demur.learners.classes import Finite, Paths
from demur.learners.classes.trees import RootPaths
from demur.learners.types import Point
from demur.report.figures.canvas import BLACK, BLUE, GREY, LIGHT_GREY, XY, truncate_text
from demur.report.figures.figure_data import FigureData
from demur.report.figures.frames import Frame
from demur.report.figures.layout import WIDTH, FigureLayout, build_version_space
from demur.report.figures.legend import LegendCanvas
from demur.text.explanation import format_value

_MAX_NODES, _MAX_ROWS, _MAX_COLUMNS = 40, 12, 24


@singledispatch
def _name_nodes(tree: RootPaths, points: Sequence[Point]) -> dict[Point, object]:
    """Return the caption of each node of `tree` that an untruncated drawing of `points` includes."""
    return {node: node for node in tree.domain or ()}


@_name_nodes.register
def _name_prefixes(tree: Paths, points: Sequence[Point]) -> dict[Point, object]:
    return {x[:i]: x[i - 1] for x in points for i in range(1, min(len(x), _MAX_NODES + 1) + 1)}


def create_tree_layout(tree: RootPaths, figure_data: FigureData, points: Sequence[Point]) -> FigureLayout:
    """Return a layout of `tree`, restricted to `points` if it has more than `_MAX_NODES` nodes."""
    names = _name_nodes(tree, points)
    is_truncated = len(names) > _MAX_NODES
    nodes = sorted(points if is_truncated else names, key=lambda x: tree.get_span(x)[0])
    parents: dict[Point, Point] = {}
    depths, columns, leaf_count = {}, {}, 0
    path: list[Point] = []
    for node in nodes:
        while path and not tree.label(node, path[-1]):
            path.pop()
        if path:
            parents[node] = path[-1]
        depths[node] = len(path)
        path.append(node)
    child_columns: dict[Point, list[float]] = {}
    for node in reversed(nodes):
        if node not in child_columns:
            child_columns[node], leaf_count = [leaf_count], leaf_count + 1
        columns[node] = (min(child_columns[node]) + max(child_columns[node])) / 2
        if node in parents:
            child_columns.setdefault(parents[node], []).append(columns[node])
    max_depth = max(depths.values(), default=0)
    x_step, y_step = min(44, (WIDTH - 40) / max(leaf_count, 1)), min(26, 260 / max(max_depth, 1))
    positions = {x: (14 + x_step * (leaf_count - 1 - columns[x]), 14 + y_step * depths[x]) for x in nodes}

    def draw_background(canvas: LegendCanvas, frame: Frame) -> None:
        space = build_version_space(tree, figure_data, frame)
        for node, (x, y) in positions.items():
            if space and space.get_forced_label(node) is None:
                canvas.shade_rectangle("in dispute", (x - 10, y - 10), (x + 10, y + 10))
        for node, parent in parents.items():
            canvas.draw_line([positions[parent], positions[node]], color=GREY, linewidth=0.8)
        canvas.draw_element(
            "f* labels it 1", [positions[x] for x in nodes if figure_data.target and figure_data.target(x)]
        )
        canvas.draw_markers(list(positions.values()), markersize=3, color=GREY)
        for node, (x, y) in positions.items() if min(x_step, y_step) > 14 else ():
            name = format_value(node if is_truncated else names[node])
            canvas.draw_text((x + 11, y - 1), truncate_text(name, 7), 8, color=GREY)

    note = "A concept labels 1 the nodes on one path down from a root."
    truncation_note = (
        " Only the nodes of the witness are drawn, so an edge may represent a path." if is_truncated else ""
    )
    return FigureLayout(
        x_step * leaf_count + 20, y_step * max_depth + 28, positions, draw_background, note + truncation_note
    )


def create_table_layout(finite: Finite, figure_data: FigureData, points: Sequence[Point]) -> FigureLayout:
    """Return a table layout of `finite`, with one column per point and one row per concept.

    The columns include all of `points`, and other domain points up to a total of `_MAX_COLUMNS`. The rows are
    at most `_MAX_ROWS` concepts, plus the target and the reference of `figure_data`.
    """
    columns = sorted(list(dict.fromkeys([*points, *finite.domain]))[: max(_MAX_COLUMNS, len(points))])
    bits = {
        name: "".join(str(int(function(x))) for x in finite.domain)
        for name, function in (("f*", figure_data.target), ("f", figure_data.reference))
        if function is not None
    }
    candidate_rows = (
        finite.concepts if len(finite.concepts) <= _MAX_ROWS else (*bits.values(), *finite.concepts)
    )
    rows = list(dict.fromkeys([*list(dict.fromkeys(candidate_rows))[:_MAX_ROWS], *bits.values()]))
    step = min(26, (WIDTH - 110) / len(columns))
    positions: dict[Point, XY] = {x: (56 + step * i, 26) for i, x in enumerate(columns)}
    right, bottom = 56 + step * (len(columns) - 0.5), 43 + 15 * len(rows)

    def draw_background(canvas: LegendCanvas, frame: Frame) -> None:
        space = build_version_space(finite, figure_data, frame)
        for point, (x, _) in positions.items():
            if space and space.get_forced_label(point) is None:
                canvas.shade_rectangle("in dispute", (x - step / 2 + 1, 14), (x + step / 2 - 1, bottom))
            canvas.draw_text((x, 6), str(point), 9, color=GREY, ha="center")
        canvas.draw_text((0, 6), "point", 9, color=GREY)
        canvas.draw_text((0, 26), "sample", 9, color=GREY)
        canvas.draw_line([(0, 40), (right, 40)])
        for i, row in enumerate(rows):
            y, is_consistent = 50 + 15 * i, all(int(row[x]) == label for x, label in frame.history)
            for point, (x, _) in positions.items():
                canvas.draw_text(
                    (x, y), row[point], color=BLACK if is_consistent else LIGHT_GREY, ha="center"
                )
            names = " = ".join(name for name, bit_string in bits.items() if bit_string == row)
            canvas.draw_text((0, y), names + ("" if row in finite.concepts else " ∉ F"), 9, color=BLUE)

    note = "Each row of bits is a concept, and is greyed if the labels seen rule it out."
    is_truncated = len(finite.concepts) > _MAX_ROWS or len(columns) < len(finite.domain)
    return FigureLayout(
        right + 4,
        bottom + 2,
        positions,
        draw_background,
        note + " Part of the class is omitted." * is_truncated,
    )


def create_list_layout(points: Sequence[Point]) -> FigureLayout:
    """Return a layout with `points` evenly spaced in one row, in the given order."""
    step = min(90, (WIDTH - 60) / len(points))
    positions: dict[Point, XY] = {x: (30 + step * i, 24) for i, x in enumerate(points)}

    def draw_background(canvas: LegendCanvas, frame: Frame) -> None:
        canvas.draw_markers(list(positions.values()), markersize=3, color=LIGHT_GREY)
        for point, (x, y) in positions.items() if step > 20 else ():
            canvas.draw_text(
                (x, y + 17), truncate_text(format_value(point), int(step / 5)), 8, color=GREY, ha="center"
            )

    note = "The points are in order of appearance: their positions are arbitrary."
    return FigureLayout(step * (len(points) - 1) + 60, 50, positions, draw_background, note)
