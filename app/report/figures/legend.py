"""The style of each figure element, and a canvas that draws a legend of the styles in use."""

from collections.abc import Sequence
from typing import Any

from demur.report.figures.canvas import (
    AMBER,
    BLACK,
    BLUE,
    CHARACTER_WIDTH,
    GREEN,
    GREY,
    LIGHT_GREY,
    PURPLE,
    RED,
    XY,
    Canvas,
)


def _create_marker_style(
    marker: str, size: float, face: str, edge: str, width: float = 1.1
) -> dict[str, Any]:
    style = {"markerfacecolor": face, "markeredgecolor": edge, "markeredgewidth": width}
    return {"linestyle": "none", "marker": marker, "markersize": size, **style}


# Keyed by legend label. A style with a facecolor is a polygon; the others are lines or markers.
STYLES: dict[str, dict[str, Any]] = {
    "label 1": _create_marker_style("o", 8, BLACK, BLACK),
    "label 0": _create_marker_style("o", 8, "white", BLACK),
    "injected, label 1": _create_marker_style("D", 7, BLACK, BLACK),
    "injected, label 0": _create_marker_style("D", 7, "white", BLACK),
    "point": _create_marker_style("o", 4.5, GREY, GREY),
    "right answer": _create_marker_style("o", 16, "none", GREEN, 1.2),
    "abstention": _create_marker_style("s", 16, "none", AMBER, 2),
    "mistake": _create_marker_style("o", 16, "none", RED, 2.8),
    "new point": _create_marker_style("o", 16, "none", GREY, 1.2),
    "mass under D": _create_marker_style("o", 14, "#bfe5d0", "none"),
    "in dispute": {"facecolor": "#ffe9a8"},
    "hull of the 1s": {"facecolor": "#1c243022", "edgecolor": GREY, "linewidth": 0.8},
    "hull of the 0s": {"facecolor": "none", "edgecolor": LIGHT_GREY, "linewidth": 0.8},
    "least box round the 1s": {"facecolor": "#1c243022", "edgecolor": GREY, "linewidth": 0.8},
    "target f*": {"color": BLUE, "linewidth": 1.8, "linestyle": (0, (3, 1.5))},
    "f* labels it 1": _create_marker_style("o", 13, "#cfe2fb", "none"),
    "voting pair": {"color": PURPLE, "linewidth": 1.1, "alpha": 0.7},
    "witness": _create_marker_style("o", 13, "#dcc8ff", "none"),
    "nature's draw": _create_marker_style("o", 2.6, GREY, "none"),
    "injection": _create_marker_style("D", 2.6, BLUE, "none"),
    "abstentions on draws": {"color": AMBER, "linewidth": 2},
    "answers against f*": {"color": RED, "linewidth": 2},
}


class LegendCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self._used_labels: set[str] = set()

    def draw_element(self, label: str, points: Sequence[XY], **style_overrides: Any) -> None:
        if points:
            self._used_labels.add(label)
            style = STYLES[label] | style_overrides
            (self.draw_polygon if "facecolor" in style else self.draw_line)(points, **style)

    def shade_rectangle(self, label: str, corner: XY, opposite: XY) -> None:
        self.draw_element(label, [corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])])

    def draw_legend(self, width: float) -> float:
        """Draw the legend of the used styles at `origin`, wrapped to `width`, and return its height."""
        x, y = 0.0, 10.0
        for label in [label for label in STYLES if label in self._used_labels]:
            entry_width = 36 + len(label) * CHARACTER_WIDTH * 9.5
            if x + entry_width > width:
                x, y = 0, y + 21
            if "facecolor" in STYLES[label]:
                self.shade_rectangle(label, (x + 1, y - 6), (x + 17, y + 6))
            else:
                self.draw_element(label, [(x + 9, y)] if "marker" in STYLES[label] else [(x, y), (x + 18, y)])
            self.draw_text((x + 22, y), label, 9.5, color=GREY)
            x += entry_width
        return y + 12 if self._used_labels else 0
