"""Renders the report as one HTML page with inline styles, formulas and figures, and no script."""

import base64
from collections.abc import Mapping
from xml.etree import ElementTree

from markupsafe import Markup

from demur.claims.engine.explain import Explanation
from demur.report.figures.counterexample import Drawing
from demur.report.figures.dependency_graph import COLOURS, DEFAULT_COLOURS, Chart, Edges
from demur.report.findings import Findings
from demur.report.formulas import render_mathml
from demur.report.templating import render_template
from demur.symbolic.trusted import FACTS
from demur.text import explanation, verdicts

VERDICT_DESCRIPTIONS = {
    "proved": "for all sizes, by the kernel, from the trusted facts alone",
    "conditional": "proved from named open steps",
    "refuted": "a counterexample was replayed on the real code, in exact arithmetic",
    "bounded": "no counterexample up to a stated size",
    "tested": "no counterexample in a stated search",
    "unknown": "not settled",
    "unsatisfiable": "nothing satisfies the premises",
    "error": "the claim's own code raised",
}


def _encode_data_url(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _inline_svg(svg: bytes) -> Markup:
    """Return `svg` as inline HTML markup, without the ids and <defs> that could collide on a page."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {
            name.rpartition("}")[2]: value for name, value in element.items() if name not in ("id", "target")
        }
    for definitions in root.findall("defs"):
        root.remove(definitions)
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def render_page(
    title: str,
    findings: Findings,
    explanations: Mapping[str, Explanation],
    drawings: Mapping[str, Drawing],
    charts: Mapping[str, Chart],
    edges: Edges,
    names: Mapping[str, str],
) -> str:
    """Return the HTML page for `findings`.

    `names` maps each claim id to its anchor, which is also its figure's file name. `charts` is keyed by file
    name, and `explanations` and `drawings` by claim id.
    """
    trusted = sorted({fact for result in findings.results if result.has_proof for fact in result.trusts})
    values = {
        "title": title,
        "findings": findings,
        "explanations": explanations,
        "drawings": drawings,
        "charts": charts,
        "edges": edges,
        "names": names,
        "trusted": {
            fact: [r.id for r in findings.results if r.has_proof and fact in r.trusts] for fact in trusted
        },
        "facts": FACTS,
        "verdict_descriptions": VERDICT_DESCRIPTIONS,
        "colours": {verdict: COLOURS.get(verdict, DEFAULT_COLOURS) for verdict in VERDICT_DESCRIPTIONS},
    }
    helpers = {
        "render_mathml": render_mathml,
        "encode_data_url": _encode_data_url,
        "inline_svg": _inline_svg,
        "explanation_text": explanation,
        "verdict_text": verdicts,
    }
    return render_template("page.html", values | helpers)
