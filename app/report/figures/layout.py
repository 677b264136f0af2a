"""The layout of a figure for one kind of class: the positions of the points, and the background."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from demur.learners.classes import ConceptClass
from demur.learners.classes.base import VersionSpace
from demur.learners.types import Point
from demur.report.figures.canvas import XY
from demur.report.figures.figure_data import FigureData
from demur.report.figures.frames import Frame
from demur.report.figures.legend import LegendCanvas

WIDTH = 640


@dataclass(frozen=True)
class FigureLayout:
    width: float
    height: float
    positions: Mapping[Point, XY]
    draw_background: Callable[[LegendCanvas, Frame], None]
    note: str
    """The caption text that explains the layout."""


def create_linear_scale(values: Iterable[Fraction], start: float, end: float) -> Callable[[Fraction], float]:
    """Return the linear function that maps the minimum of `values` to `start` and the maximum to `end`.

    The division is exact, so `values` may exceed the range of a float.
    """
    low, high = min(values := list(values)), max(values)
    return lambda value: start + (end - start) * (float((value - low) / (high - low)) if high > low else 0.5)


def compute_positions(
    values: Iterable[Fraction], start: float, end: float
) -> tuple[dict[Fraction, float], bool]:
    """Return the position of each of `values` between `start` and `end`, and whether they are to scale.

    If markers would overlap on a linear scale, all values are spaced evenly in sorted order.
    """
    ordered = sorted(set(values))
    positions = list(map(create_linear_scale(ordered, start, end), ordered))
    if is_to_scale := all(
        abs(b - a) >= min(9, abs(end - start) / len(positions)) for a, b in pairwise(positions)
    ):
        return dict(zip(ordered, positions, strict=True)), is_to_scale
    return {value: start + (end - start) * i / (len(ordered) - 1) for i, value in enumerate(ordered)}, False


def build_version_space(
    concepts: ConceptClass | None, figure_data: FigureData, frame: Frame
) -> VersionSpace | None:
    """Return the version space of `concepts` for `frame.history`.

    Return None if `concepts` or `frame.round` is None, no concept is consistent with the history, or the game
    of `figure_data` has label noise.
    """
    if concepts is None or frame.round is None or not concepts.consistent(frame.history):
        return None
    if figure_data.game is not None and "eta" in figure_data.trace.values:
        return None  # A noisy label does not restrict the version space.
    space = concepts.create_version_space()
    for x, y in frame.history:
        space.add(x, y)
    return space
