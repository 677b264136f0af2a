"""A drawing surface with coordinates in points from the top left corner, exported as SVG and PDF.

Artists are added directly to a matplotlib `Figure`, because axes and a layout engine take ten times as long
as the drawing.
"""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

lazy from matplotlib.figure import Figure
lazy from matplotlib.lines import Line2D
lazy from matplotlib.patches import Polygon
lazy from matplotlib.text import Text
lazy from matplotlib.transforms import Affine2D

from demur.report.plotting import use_default_style
from demur.text.formatting import sanitize_text

type XY = tuple[float, float]

BLACK, GREY, LIGHT_GREY = "#1c2430", "#5d6775", "#c3c9d1"
RED, AMBER, GREEN, BLUE, PURPLE = "#c4281c", "#c77700", "#1a7f4b", "#1f66c1", "#8a3ffc"
CHARACTER_WIDTH = 0.56
"""The average width of a character, as a fraction of the font size."""

_REPRODUCIBLE_METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}


def use_canvas_style() -> AbstractContextManager[None]:
    """Return a context manager that applies matplotlib's defaults, and exports SVG text as text elements."""
    return use_default_style({"svg.fonttype": "none"})


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


class Canvas:
    """A drawing surface, for use inside `use_canvas_style`.

    Coordinates are in points, relative to `origin`. Elements are stacked in the order of the drawing calls.
    """

    def __init__(self) -> None:
        self.origin: XY = (0, 0)
        self._figure = Figure(dpi=72)
        self._flip = Affine2D()
        self._transform = self._flip + self._figure.dpi_scale_trans

    def _translate_points(self, points: Sequence[XY]) -> list[XY]:
        return [(x + self.origin[0], y + self.origin[1]) for x, y in points]

    def _add_artist(self, artist: Any) -> None:
        artist.set(transform=self._transform, zorder=1)
        self._figure.add_artist(artist)

    def draw_line(self, points: Sequence[XY], **style: Any) -> None:
        if points:
            xs, ys = zip(*self._translate_points(points), strict=True)
            self._add_artist(Line2D(xs, ys, **{"color": LIGHT_GREY, "linewidth": 1, **style}))

    def draw_markers(self, points: Sequence[XY], **style: Any) -> None:
        self.draw_line(points, **{"linestyle": "none", "marker": "o", **style})

    def draw_polygon(self, corners: Sequence[XY], **style: Any) -> None:
        self._add_artist(
            Polygon(self._translate_points(corners), **{"facecolor": "none", "edgecolor": "none", **style})
        )

    def draw_rectangle(self, corner: XY, opposite: XY, **style: Any) -> None:
        self.draw_polygon([corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])], **style)

    def draw_text(self, position: XY, text: str, size: float = 10, **style: Any) -> None:
        [(x, y)] = self._translate_points([position])
        self._add_artist(
            Text(x, y + 0.35 * size, sanitize_text(text), **{"color": BLACK, "fontsize": size, **style})
        )

    def render_files(self, width: float, height: float) -> dict[str, bytes]:
        """Return the reproducible SVG and PDF content, `width` by `height` points, keyed by file suffix."""
        self._figure.set_size_inches(width / 72, height / 72)
        self._flip.clear().scale(1 / 72, -1 / 72).translate(0, height / 72)
        files = {}
        for suffix, metadata in _REPRODUCIBLE_METADATA.items():
            self._figure.savefig(content := io.BytesIO(), format=suffix, metadata=metadata)
            files[suffix] = content.getvalue()
        return files
