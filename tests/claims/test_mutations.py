"""Mutation tests: a mutated learner, definition or proof must change a claim's verdict."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import demur
from demur.claims.engine.discovery import get_claim

ROOT = Path(__file__).parents[2]
LAYERS = ["claims", "counterexamples", "internal", "learners", "properties", "symbolic"]

MUTATIONS = {
    "≥ to >": (
        "learners/realizable/leave_one_out.py",
        ("label) >= self._min_size", "label) > self._min_size"),
        "thesis/lemma-2.33/no-twins",
    ),
    "evidence never retired": (
        "learners/incremental/box_witnesses.py",
        ("self._sides[i].delete_range((), (keys[i], inf))", "pass"),
        "thesis/theorem-2.37/evidence-retired",
    ),
    "an axiom dropped": (
        "symbolic/theories/trees.py",
        ("forall(x, z, ~shatters_pair(F, x, z))", "True"),
        "thesis/lemma-2.30",
    ),
    "a sign flipped": (
        "symbolic/theories/plane.py",
        ("v.first * w.second - v.second * w.first", "v.first * w.second + v.second * w.first"),
        "paper/theorem-2/radon",
    ),
}


@pytest.mark.parametrize(("file", "edit", "claim"), MUTATIONS.values(), ids=MUTATIONS)
def test_source_mutation_changes_verdict(file, edit, claim, tmp_path):
    shutil.copytree(ROOT / "app", tmp_path / "demur")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, tmp_path / "demur" / layer)
    path = tmp_path / "demur" / file
    source = path.read_text(encoding="utf-8")
    assert edit[0] in source
    path.write_text(source.replace(*edit, 1), encoding="utf-8")
    command = [
        sys.executable,
        "-c",
        "from demur.cli import main; main()",
        "check",
        claim,
        "--json",
        "--trials",
        "300",
    ]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    if process.returncode == 3:
        assert "both proved and refuted" in process.stderr
    else:
        assert process.returncode == 1, process.stderr
        assert (
            next(entry for entry in json.loads(process.stdout)["claims"] if entry["id"] == claim)["verdict"]
            != "proved"
        )


def test_swapped_proofs_are_rejected(tmp_path):
    one, other = get_claim("thesis/equation-2.1"), get_claim("thesis/equation-2.2")
    swapped = replace(one, proof=other.proof), replace(other, proof=one.proof)
    for result in demur.check(*swapped, fixtures=tmp_path):
        assert not result.as_expected
        assert "another statement" in result.reason
