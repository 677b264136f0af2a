from pathlib import Path

import pytest

from demur.internal.loader import load_module

SUBJECTS = Path(__file__).parent / "subjects"


@pytest.fixture(autouse=True)
def _temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def independent_learners():
    return load_module(SUBJECTS / "plain_learners.py")
