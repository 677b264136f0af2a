"""Tests that the statement search and a user's Hypothesis tests do not affect each other."""

import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.properties.search.hypothesis_runner import run_hypothesis_search

STRATEGY = st.tuples(st.integers(0, 10**12), st.lists(st.booleans()))

PROGRAM = """
import random, sys
from hypothesis import Phase, Verbosity, given, seed, settings, strategies as st
from demur.properties.search.hypothesis_runner import run_hypothesis_search

def run_search():
    values = []
    run_hypothesis_search(st.integers(0, 10**6), values.append, trials=200)
    return values

def run_user_test():
    import user_constants
    values = []
    @seed(1)
    @settings(max_examples=200, database=None)
    @given(st.integers(0, 10**6))
    def test(value):
        values.append(value)
    test()
    return values

def load_user_profile():
    random.seed(5)
    settings.register_profile(
        "user", max_examples=1, phases=[Phase.explicit], verbosity=Verbosity.debug,
        backend="hypothesis-urandom",
    )
    settings.load_profile("user")

print([globals()[name]() for name in sys.argv[1:]][-1])
"""


def draw_values(strategy, **options):
    values = []
    run_hypothesis_search(strategy, values.append, **{"trials": 200} | options)
    return values


def test_search_and_user_tests_do_not_affect_each_others_values(tmp_path):
    (tmp_path / "user_constants.py").write_text(f"LIMITS = {list(range(123_456, 123_476))}\n")
    (tmp_path / "program.py").write_text(PROGRAM)

    def run_steps(*steps):
        command = [sys.executable, "program.py", *steps]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    search_output = run_steps("run_search")
    assert not (tmp_path / ".hypothesis").exists()
    assert run_steps("run_user_test", "load_user_profile", "run_search") == search_output
    assert run_steps("run_search", "run_user_test") == run_steps("run_user_test")


def test_search_inside_hypothesis_test_preserves_global_random_state():
    state = random.getstate()
    expected = draw_values(STRATEGY, trials=20)
    assert random.getstate() == state

    @settings(max_examples=2, database=None, deadline=None)
    @given(st.integers())
    def run_user_test(_):
        assert draw_values(STRATEGY, trials=20) == expected

    run_user_test()
    assert draw_values(STRATEGY, trials=20, seed=1) != expected


@pytest.mark.parametrize("strategy", [st.integers(), st.integers(min_value=0), st.integers(0, 10**12)])
def test_wide_integers_are_drawn_at_every_magnitude(strategy):
    magnitudes = [abs(value) for value in draw_values(strategy)]
    for low, high in ((0, 10), (100, 10**4), (10**9, 10**40)):
        assert sum(low <= magnitude < high for magnitude in magnitudes) >= 5


def test_search_ends_when_a_small_strategy_is_exhausted():
    assert sorted(draw_values(st.integers(0, 7), trials=10**9)) == list(range(8))


def test_failing_value_is_shrunk():
    failures = []

    def has_large_sum(values):
        if sum(values) >= 1000:
            failures.append(values)
        return sum(values) >= 1000

    run_hypothesis_search(st.lists(st.integers(0, 10**9), min_size=1), has_large_sum, trials=50)
    assert len(failures[-1]) == 1 and failures[-1][0] < 2000
