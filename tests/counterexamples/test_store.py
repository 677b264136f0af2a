import contextlib
import dataclasses
import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import demur
from demur.counterexamples.store import (
    Counterexample,
    find_fixtures,
    list_fixture_paths,
    read_counterexample,
    save_counterexample,
)
from demur.internal.errors import InputError
from demur.internal.files import FileConflictError, write_file

NUMERIC_COUNTEREXAMPLE = Counterexample(
    "thesis/lemma-2.33", {"alpha": Fraction(3, 2), "S": (0, 1)}, found_by="enumeration"
)


class ConstantLearner:
    def __init__(self, alpha): ...

    def predict(self, x):
        return 1

    def update(self, x, y): ...


def test_values_are_read_as_json_data(tmp_path):
    loaded = read_counterexample(save_counterexample(NUMERIC_COUNTEREXAMPLE, tmp_path / "new" / "directory"))
    assert loaded == dataclasses.replace(NUMERIC_COUNTEREXAMPLE, values={"alpha": "3/2", "S": [0, 1]})


def test_user_learner_fixture_has_no_code_reference_and_requires_learner_argument(tmp_path):
    scenario = demur.load_scenario(
        concepts="thresholds", learner=ConstantLearner, alpha=2, points="float", rounds=[(1, 0)]
    )
    path = save_counterexample(Counterexample("mistake-bound", None, scenario, "search", "holds"), tmp_path)
    assert "ConstantLearner" not in path.read_text()
    assert read_counterexample(path, learner=ConstantLearner).scenario == scenario
    assert demur.run(path, learner=ConstantLearner).mistakes == 1
    with pytest.raises(InputError, match="--learner FILE"):
        demur.run(path)


def test_duplicate_witness_does_not_overwrite_its_file(tmp_path):
    path = save_counterexample(NUMERIC_COUNTEREXAMPLE, tmp_path)
    assert (
        save_counterexample(
            dataclasses.replace(NUMERIC_COUNTEREXAMPLE, found_by="z3", expect="holds"), tmp_path
        )
        == path
    )
    assert read_counterexample(path).found_by == "enumeration"


def test_claim_ids_cause_no_path_traversal_or_collision(tmp_path):
    claims = ["../../up", "a/b", "a-b", "", "γ" * 500, ".hidden"]
    paths = [save_counterexample(Counterexample(claim, {}), tmp_path) for claim in claims]
    assert sorted(paths) == list_fixture_paths(tmp_path)
    assert dict(find_fixtures(tmp_path, claims)) == dict(zip(claims, paths, strict=True))
    assert list_fixture_paths(tmp_path / "absent") == []


@pytest.fixture(params=[None, errno.EPERM, errno.ENOTSUP], ids=["hard-links", "FAT", "SMB"])
def file_system(request, monkeypatch):
    def refuse_link(*arguments):
        raise OSError(request.param, os.strerror(request.param))

    if request.param:
        monkeypatch.setattr(os, "link", refuse_link)


def test_exactly_one_concurrent_writer_creates_a_file(tmp_path, file_system, monkeypatch):
    def rename_file_with_delay(source, destination, rename=os.rename):
        time.sleep(0.02)
        rename(source, destination)

    def try_write_file(index):
        with contextlib.suppress(FileConflictError):
            write_file(tmp_path / "a", str(index))
            return str(index)

    monkeypatch.setattr(os, "rename", rename_file_with_delay)
    with ThreadPoolExecutor(8) as pool:
        written = list(filter(None, pool.map(try_write_file, range(8))))
    assert [path.read_text() for path in tmp_path.iterdir()] == written


def test_the_lock_file_of_a_killed_process_expires(tmp_path, file_system, monkeypatch):
    (tmp_path / ".demur.lock").touch()
    monkeypatch.setattr("demur.internal.files._LOCK_TIMEOUT", 0.01)
    assert write_file(tmp_path / "a", "new").read_text() == "new"


def test_concurrent_runs_share_a_directory(tmp_path, file_system):
    def save_and_read_fixtures(i):
        save_counterexample(
            Counterexample("c", {"n": i % 10, "long": list(range(500))}, found_by=f"run {i}"), tmp_path
        )
        return [read_counterexample(path).values["n"] for path in list_fixture_paths(tmp_path)]

    with ThreadPoolExecutor(8) as pool:
        assert all(i % 10 in seen for i, seen in enumerate(pool.map(save_and_read_fixtures, range(60))))
    assert len(list(tmp_path.iterdir())) == 10


def test_a_different_file_is_overwritten_only_with_replace(tmp_path, file_system):
    path = write_file(tmp_path / "a", "old")
    write_file(path, "old")
    with pytest.raises(InputError, match="a different file"):
        write_file(path, "new")
    assert path.read_text() == "old"
    assert write_file(path, "new", replace=True).read_text() == "new"


@pytest.mark.parametrize(
    ("fault", "expected_error"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_disk_full_error_or_interrupt_preserves_only_the_original_file(
    tmp_path, monkeypatch, fault, expected_error
):
    def raise_fault(descriptor):
        raise fault

    path = write_file(tmp_path / "a", "old")
    monkeypatch.setattr("os.fsync", raise_fault)
    with pytest.raises(expected_error):
        write_file(path, "new", replace=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"class": "thresholds"}', "names no `claim`"),
        ('{"claim": "c", "expect": "violate"}', "'violates'"),
        ('{"claim": "c", "values": 3}', "`values`"),
        ('{"claim": "c", "format": 2}', "Upgrade"),
    ],
)
def test_an_invalid_fixture_error_includes_the_file_name(tmp_path, text, message):
    with pytest.raises(InputError, match=f"a.json: .*{message}"):
        read_counterexample(write_file(tmp_path / "a.json", text))
