"""Tests that the user's matplotlib settings do not affect demur's figures, and remain unchanged."""

import hashlib
import os
import subprocess
import sys

import matplotlib
import pytest

import demur

SWEEP = {"concepts": "thresholds", "learners": ["disagreement"], "strategies": ["nature"], "horizons": [4, 8]}
SCRIPT = f"""
import hashlib, os, demur
from demur.report.figures.canvas import Canvas, use_canvas_style

environment, directory = dict(os.environ), os.getcwd()
print(hashlib.sha256(demur.sweep_plot(demur.sweep(**{SWEEP}, runs=2, workers=1))).hexdigest())
with use_canvas_style():
    canvas = Canvas()
    canvas.draw_text((0, 0), "α_1")
    assert canvas.render_files(50, 50)["pdf"].startswith(b"%PDF")
assert (dict(os.environ), os.getcwd()) == (environment, directory)
"""


@pytest.fixture(scope="module")
def sweep():
    return demur.sweep(**SWEEP, runs=2, workers=1)


@pytest.mark.parametrize("file_format", ["png", "svg", "pdf"])
def test_rc_params_are_ignored_and_restored(sweep, file_format):
    expected = demur.sweep_plot(sweep, file_format=file_format)
    with matplotlib.rc_context({"text.usetex": True, "savefig.dpi": 10**6, "font.family": "absent"}):
        settings = repr(matplotlib.rcParams.copy().find_all(r"\."))
        assert demur.sweep_plot(sweep, file_format=file_format) == expected
        assert repr(matplotlib.rcParams.copy().find_all(r"\.")) == settings


@pytest.mark.parametrize(
    ("backend", "matplotlibrc"),
    [("absent", b"text.usetex: True"), ("", b"# \xe9\xff"), ("module://absent", b"text.usetex: True")],
    ids=["unknown-backend", "not-utf-8", "missing-backend"],
)
def test_configuration_at_import_is_ignored(sweep, tmp_path, backend, matplotlibrc):
    (tmp_path / "matplotlibrc").write_bytes(matplotlibrc)
    environment = os.environ | {"MPLBACKEND": backend}
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    assert process.stdout.strip() == hashlib.sha256(demur.sweep_plot(sweep)).hexdigest()
