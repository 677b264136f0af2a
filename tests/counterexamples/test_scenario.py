import copy
import json
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import demur
from demur.counterexamples import json_io
from demur.counterexamples.scenario import encode_scenario, load_scenario, write_scenario
from demur.internal.errors import InputError
from demur.learners.classes import Boxes, Finite, Tree
from demur.learners.game import NO_TARGET

TREE_SCENARIO = {
    "format": 1,
    "class": {"kind": "tree", "parents": [-1, 0, 0]},
    "learner": {"name": "leave-one-out", "alpha": "3/2"},
    "horizon": 20,
    "target": 1,
    "distribution": {"weights": ["1/2", "1/4", "1/4"]},
    "rounds": [{"x": 2, "y": 0, "injected": True}, {"x": 1, "y": 1}],
}
SCENARIOS = [
    TREE_SCENARIO,
    {
        "class": {"kind": "finite", "concepts": ["00", "10"]},
        "learner": "disagreement",
        "target": "10",
        "noise": ["1/5", 0],
        "rounds": [[0, 1]],
    },
    {
        "class": {"kind": "paths", "arity": 2, "depth": 2},
        "learner": "leave-one-out",
        "target": None,
        "distribution": "uniform",
        "rounds": [{"x": [0]}, {"x": [1, 1]}],
    },
    {
        "class": "thresholds",
        "learner": {"name": "noisy-batches", "batch": 2, "slack": 0, "alpha": 1},
        "target": "1/3",
        "seed": 3,
        "adversary": "fixed",
        "noise": {"rates": [0, "1/4"], "cuts": ["1/2"]},
        "strategy": {"name": "bisection"},
        "rounds": [{"x": "1/4"}, {"x": 1}],
    },
    {"class": "thresholds", "learner": {"name": "fresh-cell-majority", "eta": 0}, "rounds": [["1/4", 1]]},
    {
        "class": "intervals",
        "learner": "shattering",
        "distribution": {"points": [0, "1/2"], "weights": [0, 1]},
        "rounds": [["1/2", 1], [1, -1]],
    },
    {
        "class": {"kind": "boxes", "dimension": 2},
        "learner": "box-evidence",
        "target": [[0, 1], [0, 2]],
        "rounds": [{"x": [1, 1]}, {"x": [3, 1]}],
    },
    {
        "class": "halfplanes",
        "learner": {"name": "pair-votes", "alpha": 0},
        "target": [1, -1, 0],
        "rounds": [{"x": [2, 1]}, {"x": [0, 1]}],
    },
]


@pytest.mark.parametrize("data", SCENARIOS)
def test_a_saved_scenario_round_trips(data, tmp_path):
    scenario = load_scenario(data)
    path = write_scenario(scenario, tmp_path / "saved.json")
    reloaded = load_scenario(path)
    assert reloaded == load_scenario(scenario, learner=scenario.resolve_learner())
    assert encode_scenario(reloaded) == json.loads(path.read_text())
    assert demur.run(path) == demur.run(data)
    assert sum('{"x"' in line for line in path.read_text().splitlines()) == len(scenario.rounds)


def test_numbers_are_exact_up_to_the_limit_on_digits(tmp_path):
    long_number = "1" + "0" * 99_999
    text = (
        f'{{"class": "halfplanes", "rounds": [[[0.1, "1/3"], -1], [[{long_number}, "1/{long_number}"], 1]]}}'
    )
    (tmp_path / "a.json").write_text(text)
    scenario = load_scenario(tmp_path / "a.json")
    assert scenario.rounds == (((F(1, 10), F(1, 3)), 0, False), ((10**99_999, F(1, 10**99_999)), 1, False))
    assert load_scenario(write_scenario(scenario, tmp_path / "b.json")) == scenario


def test_null_target_is_parsed_as_empty_concept():
    assert load_scenario(concepts="intervals", target=None).target is None
    assert load_scenario(concepts="intervals").target is NO_TARGET


def test_keywords_override_the_file():
    assert load_scenario(TREE_SCENARIO, alpha=2).learner.parameters == {"alpha": 2}
    assert load_scenario(TREE_SCENARIO, learner="leave-one-out-two-sided").learner.parameters == {
        "alpha": F(3, 2)
    }
    assert load_scenario(TREE_SCENARIO, learner="disagreement").learner.parameters == {}
    assert load_scenario(load_scenario(TREE_SCENARIO), parents=[-1, 0, 1]).concepts == Tree((-1, 0, 1))
    assert load_scenario(concepts=["01", "11"]).concepts == Finite(("01", "11"))
    assert load_scenario(concepts=Boxes(2), dimension="3").concepts == Boxes(3)


def test_rounds_accept_numpy_values():
    rounds = zip(np.array([[0.5, 1], [2, 3]]), np.array([True, False]), strict=True)
    assert load_scenario(concepts="boxes", rounds=rounds).rounds == (
        ((F(1, 2), 1), 1, False),
        ((2, 3), 0, False),
    )


def test_omitted_labels_are_flipped_by_the_seed():
    def load_labels(seed):
        scenario = load_scenario(
            concepts="thresholds", target=1, noise="1/4", seed=seed, rounds=[{"x": 0}] * 400
        )
        return [y for _, y, _ in scenario.rounds]

    assert load_labels(1) == load_labels(1) != load_labels(2)
    assert 260 < sum(load_labels(1)) < 340


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(tmp_path, encoding):
    (tmp_path / "a.json").write_text(json.dumps(TREE_SCENARIO, indent=1), encoding=encoding, newline="\r\n")
    assert load_scenario(tmp_path / "a.json") == load_scenario(TREE_SCENARIO)


@pytest.mark.parametrize("key", ["class", "learner", "strategy"])
def test_loading_scenario_file_executes_no_code(tmp_path, key):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nName = 1")
    for keywords in ({}, {"alpha": 1}):
        with pytest.raises(InputError, match="never names code"):
            load_scenario({**TREE_SCENARIO, key: f"{tmp_path}/mine.py:Name"}, **keywords)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"target": 1e999999999}', "100,000 digits"),
        ('{"class": "thresholds", "target": "1e-999999999"}', "100,000 digits"),
        ('{"horizon": ' + "9" * 100_001 + "}", "100,000 digits"),
        ("[" + "1e99999," * 1000 + "1]", "exponents add up"),
        ("[" * 65 + "]" * 65, "nested"),
        ("[" * 10**6, "nested"),
        ('{"class": "thresholds", "horizon": 1e13}', "at most"),
    ],
    ids=range(7),
)
def test_input_exceeding_a_limit_is_rejected(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_scenario(tmp_path / "a.json")


def test_oversized_file_is_rejected(tmp_path):
    with open(tmp_path / "a.json", "wb") as file:
        file.truncate(json_io.MAX_BYTES + 1)
    with pytest.raises(InputError, match="256 MB"):
        load_scenario(tmp_path / "a.json")


FUZZ_STRINGS = [
    "x",
    "y",
    "kind",
    "name",
    "weights",
    "points",
    "rates",
    "alpha",
    "uniform",
    "custom",
    "tree",
    "1/0",
    "1/2",
    "01",
    "",
    "1e400",
    "\ud800",
]
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 3)
    | st.sampled_from([*FUZZ_STRINGS, 0.5, 10**30, -(10**30)])
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FUZZ_STRINGS), inner, max_size=2)
    ),
    max_leaves=5,
)
FUZZ_SETTINGS = settings(max_examples=600, deadline=None, derandomize=True, database=None)


def iter_entries(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from iter_entries(data[key])


def assert_round_trip_or_input_error(text, **keys):
    """Assert that loading `text` with `keys` raises `InputError`, or gives a scenario that round-trips."""
    try:
        scenario = load_scenario(json_io.parse_json(text, "fuzz"), **keys)
        saved = json_io.format_json(encode_scenario(scenario))
        game = demur.run(scenario) if scenario.rounds else None
    except InputError as error:
        assert len(str(error)) < 1000
    else:
        reloaded = load_scenario(json_io.parse_json(saved, "saved"))
        assert json_io.format_json(encode_scenario(reloaded)) == saved
        assert game is None or demur.run(reloaded) == game


@FUZZ_SETTINGS
@given(
    st.sampled_from(SCENARIOS),
    st.integers(0, 1000),
    JSON_VALUES,
    st.booleans(),
    st.sampled_from([{}, {"alpha": 1}, {"depth": 2}]),
)
def test_fuzzed_values_round_trip_or_raise_input_error(sample, index, replacement, delete, keys):
    data = copy.deepcopy(sample)
    entries = list(iter_entries(data))
    container, key = entries[index % len(entries)]
    container[key] = replacement
    if delete and not replacement:
        del container[key]
    assert_round_trip_or_input_error(json.dumps(data), **keys)


@FUZZ_SETTINGS
@given(
    st.sampled_from(SCENARIOS),
    st.integers(0, 400),
    st.integers(0, 3),
    st.text('{}[]",:-.e019 /\\\n', max_size=3),
)
def test_fuzzed_text_round_trips_or_raises_input_error(sample, index, deleted_length, inserted):
    text = json.dumps(sample)
    index %= len(text)
    assert_round_trip_or_input_error(text[:index] + inserted + text[index + deleted_length :])
