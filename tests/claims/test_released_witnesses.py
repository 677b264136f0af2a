"""Tests that the witnesses that version 0.1.0 found by closed forms replay on simulated games."""

from pathlib import Path

import pytest

import demur
from demur.claims.engine import validation
from demur.learners.noisy.batches import NoisyBatches, NoisyThirds

DIRECTORY = Path(__file__).with_name("released_witnesses")
LONG_WITNESS = DIRECTORY / "thesis-algorithm-7-sublinear-mistakes-c1900386f0.json"


@pytest.fixture(autouse=True)
def play_one_game(monkeypatch):
    """Patch `WitnessValidator._extend_samples` to return False, so that each sample contains one game."""
    monkeypatch.setattr(validation.WitnessValidator, "_extend_samples", lambda self, values: False)


@pytest.mark.parametrize("path", sorted(DIRECTORY.iterdir()), ids=lambda path: path.stem)
def test_released_witness_replays(path):
    [replayed] = demur.replay(path)
    assert replayed.violates
    assert "sample means" in replayed.detail


@pytest.mark.parametrize(
    ("learner_class", "path"),
    [(NoisyThirds, DIRECTORY / "thesis-theorem-3.6-mistakes-fb02830586.json"), (NoisyBatches, LONG_WITNESS)],
)
def test_replay_detects_learner_that_abstains_after_one_batch(monkeypatch, learner_class, path):
    predict = learner_class.predict
    monkeypatch.setattr(learner_class, "predict", lambda self, x: None if self.batches else predict(self, x))
    [replayed] = demur.replay(path)
    assert not replayed.violates


def test_record_requires_statistical_test(tmp_path):
    recorded = demur.record(LONG_WITNESS, "thesis/algorithm-7/sublinear-mistakes", fixtures=tmp_path)
    assert not recorded.violates
    assert not list(tmp_path.iterdir())
