"""Tests that a corrupt fixture causes the verdict `error` for its own claim and for no other claim."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import demur
from demur.internal.errors import InputWarning

CLAIMS = """
from demur.language import *

a, b = variables("a b", REAL)
claim("false", then=a <= 3)
claim("true", then=a <= a)
"""
CORRUPTIONS = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[:-20],
    "binary": lambda content: b"\xff\x00\xfe" * 9,
    "list": lambda content: b"[]",
    "no-claim": lambda content: content.replace(b'"claim"', b'"clam"'),
    "numeric-claim": lambda content: json.dumps(json.loads(content) | {"claim": 3}).encode(),
    "bad-values": lambda content: json.dumps(json.loads(content) | {"values": 3}).encode(),
    "bad-class": lambda content: json.dumps(json.loads(content) | {"class": 3}).encode(),
    "newer-format": lambda content: content.replace(b'"format": 1', b'"format": 2'),
    "merge-conflict": lambda content: b"<<<<<<< HEAD\n" + content,
}


@pytest.fixture
def fixture_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CLAIMS, encoding="utf-8")
    [result] = demur.check("mine.py:false", workers=1)
    return result.counterexample


def get_verdicts():
    return {result.id: result.verdict for result in demur.check("mine.py", workers=1)}


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_only_the_claim_of_a_corrupt_fixture_is_an_error(fixture_path, corrupt):
    fixture_path.write_bytes(content := corrupt(fixture_path.read_bytes()))
    false, true = demur.check("mine.py", workers=1)
    assert (false.verdict, true.verdict) == ("error", "proved")
    assert fixture_path.name in false.reason and fixture_path.read_bytes() == content


def test_a_renamed_fixture_is_identified_by_its_text(fixture_path):
    path = fixture_path.move(fixture_path.with_name("regression.json"))
    path.write_bytes(path.read_bytes()[:-5])
    assert get_verdicts() == {"false": "error", "true": "proved"}


def test_an_unidentified_file_causes_a_warning(fixture_path):
    fixture_path.with_name("regression.json").write_text("{")
    with pytest.warns(InputWarning, match="regression.json"):
        assert get_verdicts() == {"false": "refuted", "true": "proved"}
    command = [Path(sys.executable).with_name("demur"), "check", "mine.py:true", "--workers", "1"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert process.stderr.startswith("demur: skipped a corrupt fixture. demur-fixtures/regression.json")


def test_replay_evaluates_the_intact_files(fixture_path):
    shutil.copy(fixture_path, "demur-fixtures/intact.json")
    fixture_path.write_text("{")
    with pytest.raises(demur.InputError, match=fixture_path.name) as failure:
        demur.replay("demur-fixtures", claims=["mine.py"])
    assert [(result.path.name, result.violates) for result in failure.value.result] == [("intact.json", True)]


@pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)
@pytest.mark.filterwarnings("ignore::demur.internal.errors.InputWarning")
def test_guard_raises_only_for_a_corrupt_fixture_of_a_checked_guarantee(tmp_path, corrupt):
    [original] = (
        Path(__file__).parents[1].glob("released/0.1.0/guard/guard-leave-one-out-forced-labels-*.json")
    )
    (tmp_path / original.name).write_bytes(corrupt(original.read_bytes()))
    options = {"concepts": "paths", "only": "forced-labels", "trials": 1, "fixtures": tmp_path}
    assert demur.guard("disagreement", like="disagreement", **options).violated is None
    with pytest.raises(demur.InputError, match=original.name):
        demur.guard("leave-one-out", like="leave-one-out", **options)
