"""Tests that every built-in concept class implements `ConceptClass` and works in every command.

A new class is tested automatically. It needs an entry in `ARGUMENTS` only if it has fields without defaults.
"""

import dataclasses
import json
import pickle
from fractions import Fraction
from itertools import combinations, product
from pathlib import Path

import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli
from demur.counterexamples.field_codecs import decode_class, encode_class
from demur.counterexamples.json_io import format_json_line
from demur.learners.classes import KINDS
from demur.learners.classes.line import LineClass
from demur.learners.dimensions import vc_dimension
from demur.learners.injection_candidates import list_candidate_injections
from demur.properties.generation.samples import generate_mixed_sample

ARGUMENTS = {"finite": {"concepts": ["000", "100", "110", "011"]}, "tree": {"parents": [-1, 0, 0, 1, 1]}}

CLAIMS = """
from demur.language import *

concepts = the_class({data})
learner = the_learner("disagreement", concepts)
claim("false", given=[realizable(concepts, H)], then=length(H) <= 1)
claim("true", given=[realizable(concepts, H)], then=mistakes(learner, H) <= 0)
"""


@pytest.fixture(params=KINDS)
def concepts(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return KINDS[request.param](**ARGUMENTS.get(request.param, {}))


@pytest.fixture
def sample(concepts):
    return generate_mixed_sample(concepts, 12)


@pytest.fixture
def points(sample):
    return list(dict(sample))[:5]


def round_trip_json(value):
    return json.loads(format_json_line(value))


def test_class_points_and_targets_round_trip(concepts, sample):
    assert decode_class(round_trip_json(encode_class(concepts))) == concepts
    assert hash(pickle.loads(pickle.dumps(concepts))) == hash(concepts)
    target = concepts.fit_target(sample)
    assert concepts.parse_target(round_trip_json(target)) == target
    generated = [*dict(sample), *concepts.candidates(sample[:3]), *concepts.get_grid_points(2)]
    generated += [
        z
        for injection in list_candidate_injections(concepts, target, generated[:4], generated[0])
        for z in injection
    ]
    assert [concepts.point(round_trip_json(x)) for x in generated] == generated
    with pytest.raises(demur.InputError):
        concepts.point("not a point")
    with pytest.raises(demur.InputError):
        concepts.parse_target("not a target")


def test_version_space_consistency_and_targets_agree(concepts, points):
    labellings = [tuple(zip(points, labels, strict=True)) for labels in product((0, 1), repeat=len(points))]
    realizable = set(filter(concepts.consistent, labellings))
    assert set(concepts.iter_labellings(points)) == realizable
    assert {
        tuple((x, concepts.label(target, x)) for x in points) for target in concepts.list_targets(points)
    } == realizable
    assert not concepts.consistent([(points[0], 0), (points[0], 1)])


def test_declared_properties_hold_on_a_sample(concepts, points):
    assert vc_dimension(concepts, points) <= concepts.vc_dimension
    if concepts.has_indexed_points:
        assert concepts.domain == tuple(range(len(concepts.domain)))
    for x, z in combinations(points, 2):
        only_x, only_z, both = (concepts.consistent([(x, a), (z, b)]) for a, b in ((1, 0), (0, 1), (1, 1)))
        if concepts.is_tree_ordered:
            assert (only_x or only_z) and not (only_x and only_z and both)
        if concepts.is_chain:
            assert only_x != only_z
    if isinstance(concepts, LineClass):
        for labelling in concepts.iter_labellings(x for x in points if 0 < x < 1):
            assert concepts.consistent([(x * x, y) for x, y in labelling])


def test_class_is_listed_in_documentation(concepts):
    manual = (Path(__file__).parents[2] / "docs" / "learners.md").read_text(encoding="utf-8")
    [row] = [line for line in manual.splitlines() if line.startswith(f"| `{concepts.kind}` |")]
    assert all(f"`{field.name}`" in row for field in dataclasses.fields(concepts))


def test_run_accepts_class_fields_as_flags(concepts, sample):
    fields = encode_class(concepts)
    arguments = [
        "run",
        "--class",
        fields.pop("kind"),
        "--learner",
        "disagreement",
        "--rounds",
        format_json_line(sample),
    ]
    arguments += [f"--{key.replace('_', '-')}={format_json_line(value)}" for key, value in fields.items()]
    result = json.loads(CliRunner().invoke(cli, [*arguments, "--json"], catch_exceptions=False).stdout)
    assert (len(result["predictions"]), result["mistakes"]) == (len(sample), 0)


class AlwaysZeroLearner:
    def predict(self, x):
        return 0

    def update(self, x, y): ...


def test_attack_and_guard_find_mistakes(concepts):
    options = {"concepts": concepts, "horizon": 5, "trials": 4, "workers": 1}
    result = demur.attack(objective="mistakes", learner=AlwaysZeroLearner, **options)
    assert demur.run(result.scenario).mistakes == result.value > 0
    assert (
        demur.attack(
            objective="abstentions", learner="disagreement", runs=4, **options | {"trials": 16}
        ).value
        > 0
    )
    assert demur.attack(objective="attackable", learner="disagreement", **options).value > 0
    assert demur.guard("disagreement", like="disagreement", **options).violated is None
    failure = demur.guard(AlwaysZeroLearner, like="disagreement", **options)
    assert [
        replayed.violates for replayed in demur.replay(failure.counterexample, learner=AlwaysZeroLearner)
    ] == [True]


def test_solve_and_sweep_agree_on_the_first_round(concepts, points):
    support = [x for x in points if concepts.create_version_space().get_forced_label(x) is None][:2]
    distribution = {"points": support, "weights": [Fraction(1, len(support))] * len(support)}
    game = {"concepts": concepts, "learner": "disagreement", "distribution": distribution}
    assert demur.solve(objective="abstentions", horizon=1, **game).exact == 1
    [curve] = demur.sweep(strategies=["nature"], horizons=[1, 2], runs=2, workers=1, **game).curves
    assert curve.rows[0].losses["abstentions"].mean == 1


def test_check_refutes_false_claim_and_report_draws_witness(concepts):
    Path("mine.py").write_text(CLAIMS.format(data=round_trip_json(encode_class(concepts))))
    report = demur.write_report("out", "mine.py", workers=1, trials=5)
    false, true = report.results
    assert false.verdict == "refuted", false.reason
    assert true.verdict in ("bounded", "tested", "proved") and true.searched.satisfied > 0, true.reason
    assert list(Path("out/figures").glob("false*.svg"))
