"""Tests of the counterexample figures and the dependency graph."""

import subprocess
from xml.etree import ElementTree

import pytest

import demur
from demur.claims.engine.discovery import get_claim
from demur.claims.engine.explain import build_explanation, map_proofs_to_claim_ids
from demur.claims.engine.trace import build_trace
from demur.counterexamples.store import (
    BUNDLED_DIRECTORY,
    Counterexample,
    find_fixtures,
    list_fixture_paths,
    read_counterexample,
)
from demur.language import (
    BOOL,
    INT,
    PLANE,
    POINT,
    REAL,
    VECTOR,
    claim,
    length,
    list_of,
    mistakes,
    pair_of,
    the_class,
    the_learner,
    variable,
)
from demur.report.figures.counterexample import draw_counterexample
from demur.report.figures.dependency_graph import build_dependency_graph
from demur.report.figures.figure_data import build_figure_data

pytestmark = pytest.mark.xdist_group("report")

EXPECTED_TEXTS = {
    "thesis/lemma-2.33": ["Attack on x = 0", "Attack on x = 1", "in dispute", "3/2"],
    "thesis/example-2.27": ["Round 12: x = 4", "γ = 9, a₀ = 4", "mistake"],
    "thesis/remark-2.36/original-mistakes": ["Round 1: x = 7/8", "label 0: says 1, a mistake"],
    "thesis/theorem-2.37/repeated-witness": ["Round 65: x = (32, 0)", "witness", "least box round the 1s"],
    "thesis/remark-2.39": ["axis 3"],
    "thesis/equation-2.5": ["mass under D", "target f*"],
    "thesis/theorem-3.6/mistakes": ["round 2,000", "answers against f*", "injection"],
    "paper/theorem-2/attackable/sharp/attained": ["voting pair", "hull of the 1s", "target f*"],
}


def draw_witness(tested_claim, witness):
    return draw_counterexample(build_figure_data(tested_claim, witness, build_trace(tested_claim, witness)))


def extract_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("path", list_fixture_paths(BUNDLED_DIRECTORY), ids=lambda path: path.stem)
def test_every_stored_witness_is_drawn(path):
    counterexample = read_counterexample(path)
    drawing = draw_witness(get_claim(counterexample.claim), counterexample)
    assert drawing.files["pdf"].startswith(b"%PDF")
    assert set(EXPECTED_TEXTS.get(counterexample.claim, [])) <= set(extract_texts(drawing.files["svg"]))


def test_expected_texts_refer_to_stored_witnesses():
    assert EXPECTED_TEXTS.keys() == dict(find_fixtures(BUNDLED_DIRECTORY, EXPECTED_TEXTS)).keys()


class Singletons:
    def consistent(self, sample):
        ones = {x for x, y in sample if y}
        return len(ones) <= 1 and not any(x in ones for x, y in sample if not y)

    def candidates(self, history):
        return range(len(history) + 1)


TINY = "1/" + "9" * 400
GAMES = {
    "intervals": ("intervals", REAL, [["1/2", 1], [TINY, 0], [0, 0]], "not to scale"),
    "unions": ({"kind": "interval-unions", "k": 2}, REAL, [["1/2", 1], ["1/4", 0], [0, 1]], ""),
    "paths": ("paths", POINT, [[[0, 1], 0], [[0, 2, 5], 1], [[3], 0]], "one path"),
    "deep paths": ("paths", POINT, [[[0] * 90, 0], [[0] * 50, 1], [[3], 0]], "Only the nodes of the witness"),
    "star": ({"kind": "tree", "parents": [-1] + [0] * 99}, POINT, [[x, 0] for x in range(99)], "6 are drawn"),
    "wide": ({"kind": "finite", "concepts": [f"{n:040b}" for n in range(50)]}, POINT, [[39, 1]], "omitted"),
    "huge": ("halfplanes", PLANE, [[[0, 0], 0], [["1e400", 1], 1], [[1, TINY], 1]], "own scales"),
    "rays": ({"kind": "boxes", "dimension": 1}, VECTOR, [[[3], 1], [[-2], 0]], ""),
    "one point": ({"kind": "boxes", "dimension": 5}, VECTOR, [[[3] * 5, 1]], "coordinates"),
    "own class": (Singletons(), POINT, [[0, 0], [1, 1]], "positions are arbitrary"),
}


def draw_game(name):
    kind, sort, history, _ = GAMES[name]
    concepts, rounds = the_class(kind, sort), variable("H", list_of(pair_of(sort, BOOL)))
    tested_claim = claim(name, then=mistakes(the_learner("disagreement", concepts), rounds) >= length(rounds))
    return draw_witness(tested_claim, Counterexample(name, {"H": history}))


@pytest.mark.parametrize("name", GAMES)
def test_other_classes_are_drawn_with_omissions_in_the_caption(name):
    drawing, (*_, history, caption) = draw_game(name), GAMES[name]
    assert caption in drawing.caption
    assert any(text.startswith(f"Round {len(history)}:") for text in extract_texts(drawing.files["svg"]))
    assert float(ElementTree.fromstring(drawing.files["svg"]).get("width").removesuffix("pt")) <= 660


def test_figure_is_independent_of_rc_params():
    import matplotlib

    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        styled = draw_game("paths")
    assert styled == draw_game("paths")


def test_markup_is_escaped_in_figures(user_report, find_program):
    name = r"<b>\end{document}$%&lt;"
    [svg] = [p for p in user_report.figures if p.suffix == ".svg" and name in extract_texts(p.read_bytes())]
    command = [find_program("pdftotext"), svg.with_suffix(".pdf"), "-"]
    assert name in subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def test_graph_has_edges_for_proofs_and_repairs(bundled_report):
    results = bundled_report.results
    edges = build_dependency_graph(
        [build_explanation(result, {}, map_proofs_to_claim_ids(results)) for result in results]
    )
    assert edges["thesis/lemma-2.31"] == {"thesis/lemma-2.30": "uses"}
    refuted_id = "thesis/remark-2.36/original-gamma-drop"
    assert edges[refuted_id] == {f"{refuted_id}/repaired": "repair"}


def test_claims_with_cyclic_headlines_are_both_in_the_graph(tmp_path):
    n = variable("n", INT)
    claims = [claim(id, then=n * n >= 0, headline=other) for id, other in ("ab", "ba")]
    report = demur.write_report(tmp_path, *claims, fixtures=tmp_path / "fixtures", trials=5)
    assert extract_texts(report.figures[0].read_bytes()) == ["b", "a"]
