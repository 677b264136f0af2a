"""Tests that a sweep's results reflect the current version of the user's code, in any worker process."""

import subprocess
import sys
import warnings
from pathlib import Path
from unittest.mock import Mock

import pytest

from demur import attack, sweep
from demur.properties.attack import trial

GAME = {"concepts": "thresholds", "distribution": "uniform", "target": "1/2", "horizons": [20], "runs": 6}
LEARNER = """
import os
from pathlib import Path
{top_level}
class Learner:
    def predict(self, x):
        return int({expression})
    def update(self, x, y): ...
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_learner(expression, top_level=""):
    Path("mine.py").write_text(LEARNER.format(top_level=top_level, expression=expression))


def sweep_learner(**options):
    with warnings.catch_warnings(action="ignore"):
        return sweep(learner="mine.py:Learner", workers=1, **GAME | options)


@pytest.mark.parametrize(
    ("file", "expression", "top_level"),
    [
        ("rule.py", "__import__('rule').A", ""),
        ("rule.py", "A", "lazy from rule import A"),
        ("data.txt", "Path('data.txt').read_text()[4]", ""),
        ("data.txt", "TABLE[0]", "TABLE = [Path('data.txt').read_text()[4]]"),
        (
            "data.txt",
            "read()",
            "import functools as f\nread = f.cache(lambda: open('data.txt').read()[4])",
        ),
    ],
)
def test_source_edit_invalidates_stored_runs_even_if_replay_matches(file, expression, top_level):
    write_learner(expression, top_level)
    Path(file).write_text("A = 0")
    before = sweep_learner(journal="runs")
    assert [before.resumed, sweep_learner(journal="runs").resumed] == [0, 6]
    Path(file).write_text("A = 0 ")
    assert sweep_learner(journal="runs").resumed == 0
    Path(file).write_text("A = 1")
    after = sweep_learner(journal="runs")
    assert after == sweep_learner() != before
    assert sweep_learner(journal="runs", runs=8).resumed == 6


def test_replaying_detects_a_change_outside_any_file(monkeypatch):
    write_learner("os.environ['LABEL']")
    monkeypatch.setenv("LABEL", "0")
    before = sweep_learner(journal="runs")
    monkeypatch.setenv("LABEL", "1")
    with pytest.warns(UserWarning, match="now ends differently"):
        after = sweep(learner="mine.py:Learner", journal="runs", **GAME)
    assert after == sweep_learner() != before
    assert sweep_learner(journal="runs").resumed == 6


def test_a_log_file_does_not_discard_stored_runs():
    write_learner("Path('log').write_text(repr(os.urandom(8))) < 0")
    assert [sweep_learner(journal="runs").resumed for _ in range(2)] == [0, 6]


def test_numpy_is_seeded_before_the_learner_imports_it():
    write_learner("numpy.random.rand() < 0.5", "lazy import numpy")
    command = [sys.executable, "-c", f"import demur; print(demur.sweep(learner='mine.py:Learner', **{GAME}))"]
    assert subprocess.check_output(command, text=True).strip() == str(sweep_learner())


class FewNegatives:
    """A concept class with at most three negative points, so an unforced label depends on the query order."""

    vc_dimension = 3

    def consistent(self, sample):
        return sum(y == 0 for _, y in sample) < 4

    def candidates(self, history):
        return range(8)


def test_partly_specified_target_does_not_share_labels_between_runs():
    distribution = {"points": list(range(8)), "weights": ["1/8"] * 8}
    game = GAME | {"concepts": FewNegatives, "target": [[0, 1]], "distribution": distribution}
    write_learner("x % 2")
    alone = sweep_learner(**game)
    after_other_runs = sweep_learner(**game | {"horizons": [7, 20]})
    assert after_other_runs.curves[0].rows[1] == alone.curves[0].rows[0]


def test_each_attack_trial_copies_the_partly_specified_target(monkeypatch):
    write_learner("x % 2")
    create_sampler = Mock(wraps=trial.create_point_sampler)
    monkeypatch.setattr(trial, "create_point_sampler", create_sampler)
    game = {"concepts": FewNegatives, "target": [[0, 1]], "learner": "mine.py:Learner", "horizon": 12}
    attack(**game, objective="mistakes", trials=10, workers=1)
    targets = [call.args[2] for call in create_sampler.call_args_list]
    assert len(set(map(id, targets))) == len(targets) >= 10
