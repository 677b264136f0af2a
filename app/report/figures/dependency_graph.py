"""The dependency graph of the claims, drawn as one chart for each theorem, with a row for each claim."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from demur.claims.engine.explain import Explanation, Outline
from demur.claims.engine.result import Result
from demur.report.figures.canvas import BLACK, GREY, LIGHT_GREY, RED, Canvas, truncate_text, use_canvas_style

COLOURS = {
    "proved": ("#dcf3e5", "#14663c"),
    "refuted": ("#fde0dd", "#a81f15"),
    "conditional": ("#fff0c2", "#7a5200"),
    "bounded": ("#dcebfc", "#1a56a3"),
    "tested": ("#e3f4f7", "#11636f"),
}
"""The (fill colour, text colour) of each verdict."""
DEFAULT_COLOURS = ("#efe3f8", "#6a2a9c")

# A claim with several parents is expanded under the parent whose edge kind is listed first.
_EDGE_STYLES: dict[str, dict[str, Any]] = {
    "repair": {"color": RED, "linewidth": 1.4, "linestyle": (0, (2.5, 1.2))},
    "uses": {"color": BLACK, "linewidth": 1.4},
    "serves": {"color": GREY, "linewidth": 1.4, "linestyle": (0, (1, 1.6))},
}
_ROW_HEIGHT, _INDENT, _FONT_SIZE, _MONOSPACE_WIDTH, _MAX_LABEL_LENGTH = 17, 22, 8.5, 0.602, 52
_UNGROUPED_TITLE = "Other claims"

Edges = dict[str, dict[str, str]]
"""Maps each claim id to its children, and each child id to the kind of the edge."""


@dataclass(frozen=True)
class Chart:
    title: str
    files: dict[str, bytes]


class _Row(NamedTuple):
    id: str
    depth: int
    edge_kind: str
    is_expanded: bool


def _iter_used_claims(root: Outline, root_claim_id: str) -> Iterator[str]:
    """Yield the claim ids of the nearest steps below `root` that prove a claim other than `root_claim_id`."""
    pending, seen = [root], {root}
    while pending:
        if (step := pending.pop()).claim not in (None, root_claim_id):
            yield str(step.claim)
        else:
            pending += [used for used in reversed(step.uses) if used not in seen]
            seen.update(step.uses)


def _has_path(edges: Edges, start: str, goal: str) -> bool:
    pending, seen = [start], {start}
    while pending:
        unvisited = edges[pending.pop()].keys() - seen
        seen |= unvisited
        pending += unvisited
    return goal in seen


def build_dependency_graph(explanations: Sequence[Explanation]) -> Edges:
    """Return the acyclic graph of the claims of `explanations`, with "uses", "repair" and "serves" edges.

    A "serves" edge from a headline to a claim is added only if the claim is not reachable from the headline.
    An edge that would create a cycle is omitted.
    """
    edges: Edges = {explanation.result.id: {} for explanation in explanations}
    claims = [explanation.result.claim for explanation in explanations if explanation.result.claim]

    def add_edge(parent: str, child: str, kind: str) -> None:
        if parent in edges and child in edges and not _has_path(edges, child, parent):
            edges[parent].setdefault(child, kind)

    for explanation in explanations:
        for used_id in (
            _iter_used_claims(explanation.outline, explanation.result.id) if explanation.outline else ()
        ):
            add_edge(explanation.result.id, used_id, "uses")
    for claim in claims:
        if claim.repair:
            add_edge(claim.id, claim.repair.id, "repair")
    repair_ids = {claim.repair.id for claim in claims if claim.repair}
    for claim in sorted(claims, key=lambda claim: claim.id in repair_ids):
        if claim.headline in edges and not _has_path(edges, claim.headline, claim.id):
            add_edge(claim.headline, claim.id, "serves")
    return edges


def _group_claims(results: Sequence[Result]) -> dict[str, list[str]]:
    """Return the ids of `results` by chart title, grouped by the root of their headline and repair links.

    Groups of at most two claims are merged into one chart.
    """
    parent_ids = {r.claim.repair.id: r.id for r in results if r.claim and r.claim.repair}
    parent_ids |= {r.id: r.claim.headline for r in results if r.claim and r.claim.headline}
    groups: dict[str, list[str]] = {}
    for result in results:
        chain = [result.id]
        while parent_ids.get(chain[-1], chain[-1]) not in chain:
            chain.append(parent_ids[chain[-1]])
        groups.setdefault("/".join(chain[-1].split("/")[:2]), []).append(result.id)
    large_groups = {name: ids for name, ids in groups.items() if len(ids) > 2}
    ungrouped_ids = [id for name, ids in groups.items() if name not in large_groups for id in ids]
    return large_groups | (
        {_UNGROUPED_TITLE if large_groups else "Claims": ungrouped_ids} if ungrouped_ids else {}
    )


def _iter_rows(members: Sequence[str], edges: Edges) -> Iterator[_Row]:
    """Yield the rows of `edges` as an indented tree in pre-order, expanding each of `members` once."""
    sorted_edges = sorted(
        ((child, parent, kind) for parent in members for child, kind in edges[parent].items()),
        key=lambda edge: list(_EDGE_STYLES).index(edge[2]),
    )
    primary_parents = {child: parent for child, parent, _ in reversed(sorted_edges) if child in members}
    pending = [_Row(id, 0, "", True) for id in reversed(members) if id not in primary_parents]
    while pending:
        yield (row := pending.pop())
        children = sorted(edges[row.id].items(), key=lambda edge: list(_EDGE_STYLES).index(edge[1]))
        for child, kind in reversed(children) if row.is_expanded else ():
            pending.append(_Row(child, row.depth + 1, kind, primary_parents.get(child) == row.id))


def _draw_chart(
    title: str, members: Sequence[str], edges: Edges, verdicts: Mapping[str, str], anchors: Mapping[str, str]
) -> Chart:
    rows, canvas, width = list(_iter_rows(members, edges)), Canvas(), 0.0
    connector_ends: dict[int, float] = {}  # By depth: the y coordinate where the vertical line ends.
    for row_index, (id, depth, kind, is_expanded) in enumerate(rows):
        x, y = 2.0 + _INDENT * depth, 10.0 + _ROW_HEIGHT * row_index
        if depth:
            connector_x = x - _INDENT + 6
            canvas.draw_line([(connector_x, connector_ends[depth - 1]), (connector_x, y)], color=LIGHT_GREY)
            canvas.draw_line([(connector_x, y), (x, y)], **_EDGE_STYLES[kind])
            connector_ends[depth - 1] = y
        connector_ends[depth] = y + 7
        fill_colour, text_colour = COLOURS.get(verdicts[id], DEFAULT_COLOURS)
        label = truncate_text(id.removeprefix(title.partition("/")[0] + "/"), _MAX_LABEL_LENGTH)
        right = x + 8 + _MONOSPACE_WIDTH * _FONT_SIZE * len(label)
        style = {
            "facecolor": fill_colour if is_expanded else "white",
            "edgecolor": text_colour,
            "linewidth": 0.5,
        }
        canvas.draw_rectangle((x, y - 7), (right, y + 7), **style)
        canvas.draw_text(
            (x + 4, y), label, _FONT_SIZE, color=text_colour, family="monospace", url=f"#{anchors[id]}"
        )
        if verdicts[id] != "proved":
            canvas.draw_text((right + 4, y), verdicts[id], _FONT_SIZE, color=text_colour)
        width = max(width, right + (4 if verdicts[id] == "proved" else 64))
    return Chart(title, canvas.render_files(width, 2 + _ROW_HEIGHT * len(rows)))


def draw_charts(results: Sequence[Result], edges: Edges, anchors: Mapping[str, str]) -> list[Chart]:
    """Return one chart per group of `results`. `anchors` maps each claim id to the link target of its box."""
    verdicts = {result.id: result.verdict for result in results}
    with use_canvas_style():
        return [
            _draw_chart(title, ids, edges, verdicts, anchors) for title, ids in _group_claims(results).items()
        ]
