"""Regression tests that replay each bundled counterexample."""

import pytest

import demur
from demur.counterexamples.store import BUNDLED_DIRECTORY


@pytest.mark.parametrize("replay", demur.fixture_cases(BUNDLED_DIRECTORY))
def test_bundled_fixture_replays(replay):
    replay()
