import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from demur import InputError, expected_loss, sweep
from demur.cli import cli
from demur.internal.confidence import Estimate
from demur.properties.sweep.curves import Curve, Row
from demur.report.sweep import sweep_csv, sweep_plot

LINE = {"concepts": "thresholds", "distribution": "uniform", "horizons": [10, 40], "runs": 6, "workers": 1}
FLAGS = ["--class", "thresholds", "--distribution", "uniform", "--horizons", "5,10"]

# The learner logs each game. It sleeps if the file `slow` exists, and kills its worker once if `kill` does.
LEARNER = """
import os, pathlib, random, signal, time
class RandomLearner:
    def __init__(self):
        with open("games", "a") as log:
            log.write(f"{os.getpid()}\\n")
        if os.path.exists("slow"):
            time.sleep(0.1)
        pids = pathlib.Path("games").read_text().split()
        if os.path.exists("kill") and pids[0] != str(os.getpid()):
            os.remove("kill")
            os.kill(os.getpid(), signal.SIGKILL)
    def predict(self, x):
        return random.choice([0, 1, None])
    def update(self, x, y):
        pass
"""


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("learner.py").write_text(LEARNER)
    return tmp_path


def invoke_sweep(*arguments):
    return CliRunner().invoke(cli, ["sweep", *arguments])


def start_sweep_process(*arguments, **options):
    command_line = [
        sys.executable,
        "-B",  # The file size limit would truncate the bytecode files.
        "-c",
        "from demur.cli import main; main()",
        "sweep",
        *FLAGS,
        "--json",
        *arguments,
    ]
    return subprocess.Popen(
        command_line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def test_the_interval_contains_the_exact_expectation():
    game = {
        "parents": [-1] * 5,
        "distribution": "uniform",
        "target": 0,
        "learner": "leave-one-out",
        "alpha": 2,
    }
    [curve] = sweep(horizons=[3, 12], runs=300, workers=1, **game).curves
    for row in curve.rows:
        loss = row.losses["total"]
        assert loss.low < expected_loss(horizon=row.horizon, **game).exact < loss.high < loss.low + 0.3
        assert row.bounds["mistakes"] == row.horizon / 2


def test_the_fit_recovers_a_power_law():
    def build_curve(*means):
        rows = (
            Row(4**i, {"total": Estimate(mean, 0.9 * mean, 1.1 * mean, 9)}, {})
            for i, mean in enumerate(means)
        )
        return Curve("learner", "strategy", tuple(rows))

    fit = build_curve(3, 6, 12).fit("total")
    assert (fit.exponent, fit.constant) == pytest.approx((0.5, 3))
    assert fit.high - fit.exponent == pytest.approx(0.1 * 2**0.5 / 2 / 1.386294, rel=1e-5)
    assert build_curve(0, 0, 5).fit("total") is None


def test_known_distribution_learner_has_a_smaller_growth_exponent():
    shattering_curve, leave_one_out_curve = sweep(
        concepts="paths",
        learners=["shattering", "leave-one-out"],
        strategies=["blocks"],
        horizons=[36, 576],
        runs=12,
    ).curves
    assert shattering_curve.fit("total").high < 0.2 < leave_one_out_curve.fit("total").low


def test_a_parameter_is_passed_only_to_learners_that_accept_it():
    curves = sweep(learners=["disagreement", "leave-one-out"], alpha=3, **LINE).curves
    assert [curve.learner for curve in curves] == ["disagreement", "leave-one-out (alpha=3)"]
    with pytest.raises(InputError, match="alpha"):
        sweep(learners=["disagreement"], alpha=3, **LINE)


def test_bounds_are_reported_only_where_their_premises_hold():
    def get_bounded_measures(**keys):
        return set(sweep(**LINE | keys).curves[0].rows[0].bounds)

    assert get_bounded_measures(learner="disagreement") == {"mistakes", "abstentions", "total"}
    assert get_bounded_measures(learner="disagreement", adversary="peeking") == {"mistakes"}
    assert get_bounded_measures(learner="fresh-cell-majority", noise="1/10") == {
        "excess-mistakes",
        "abstentions",
    }
    assert get_bounded_measures(learner="fresh-cell-majority", noise="1/5", eta="1/10") == set()


def test_noisy_learners_report_excess_mistakes():
    result = sweep(learners=["noisy-thirds", "noisy-batches", "fresh-cell-majority"], noise="1/5", **LINE)
    for curve in result.curves:
        losses = curve.rows[-1].losses
        assert 4 < losses["mistakes"].mean - losses["excess-mistakes"].mean < 12


def test_sweep_supports_user_defined_class():
    class AtMostOne:
        domain = (0, 1, 2)

        def consistent(self, sample):
            return len({x for x, y in sample if y}) <= 1 and len(dict(sample)) == len(set(sample))

        def candidates(self, history):
            return self.domain

    [curve] = sweep(**LINE | {"concepts": AtMostOne, "learner": "disagreement"}).curves
    assert 1 <= curve.rows[-1].losses["abstentions"].mean <= 3


def test_names_are_escaped_in_the_csv_and_the_plot():
    result = sweep(learner="disagreement", **LINE)
    named = type(result)((Curve("=1+1, $\\bad{$ <b>", "_nature", result.curves[0].rows),), 6, 0)
    rows = list(csv.DictReader(sweep_csv(named).splitlines()))
    assert len(rows) == 6 and rows[0]["learner"] == "'=1+1, $\\bad{$ <b>"
    assert b"<b>" not in sweep_plot(named, "mistakes", "svg")


def test_a_journal_is_reused_until_the_seed_or_code_changes(working_directory):
    game = LINE | {"learner": "learner.py:RandomLearner", "journal": "runs"}
    first = sweep(**game)
    with open("runs", "a") as journal:
        journal.write('\n["truncated", 1, 2')
    longer = sweep(**game | {"runs": 8})
    replayed_count = 4  # The first and the last stored run at each horizon.
    assert (longer.resumed, len(Path("games").read_text().split())) == (12, 16 + replayed_count)
    assert sweep(**game).curves == first.curves
    assert sweep(**game, seed=1).resumed == 0
    Path("learner.py").write_text(LEARNER.replace("0, 1, None", "0, 1"))
    assert sweep(**game).resumed == 0
    with pytest.raises(InputError, match="not the journal"):
        sweep(**game | {"journal": "learner.py"})


def test_conflicting_output_file_is_preserved_and_identical_sweep_can_be_repeated(working_directory):
    Path("out.csv").write_text("mine")
    arguments = [*FLAGS, "--learner", "disagreement", "--runs", "3", "--csv", "out.csv", "--json"]
    assert invoke_sweep(*arguments).exit_code == 2 and Path("out.csv").read_text() == "mine"
    [fallback] = working_directory.glob("out-*.csv")
    assert invoke_sweep(*arguments, "--force").exit_code == 0
    assert Path("out.csv").read_text() == fallback.read_text()
    assert invoke_sweep(*arguments).exit_code == 0
    assert not list(working_directory.glob("*.journal"))


def compute_uninterrupted_curves():
    return json.loads(
        invoke_sweep(*FLAGS, "--learner", "learner.py:RandomLearner", "--workers", "1", "--json").stdout
    )["curves"]


def test_sweep_resumes_after_sigint(working_directory):
    Path("slow").touch()
    process = start_sweep_process("--learner", "learner.py:RandomLearner", "--workers", "1")
    while (
        process.poll() is None
        and sum(len(p.read_text().splitlines()) for p in working_directory.glob("*.journal")) < 4
    ):
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "finished runs are kept" in process.communicate()[1] and process.returncode == 130
    started = len(Path("games").read_text().split())
    os.remove("slow")
    resumed = json.loads(
        start_sweep_process("--learner", "learner.py:RandomLearner", "--workers", "1").communicate()[0]
    )
    assert resumed["resumed"] >= max(3, started - 1)
    assert resumed["curves"] == compute_uninterrupted_curves()


def test_results_are_unchanged_when_a_worker_is_killed(working_directory):
    Path("slow").touch()
    Path("kill").touch()
    arguments = ["--learner", "learner.py:RandomLearner", "--workers", "2"]
    curves = json.loads(start_sweep_process(*arguments, "--horizons", "5,10,15,20,25").communicate()[0])[
        "curves"
    ]
    assert not Path("kill").exists()
    os.remove("slow")
    assert curves[0]["rows"][:2] == compute_uninterrupted_curves()[0]["rows"]


def test_disk_full_error_preserves_completed_runs(working_directory):
    resource = pytest.importorskip("resource")
    arguments = ["--learner", "disagreement", "--workers", "1", "--csv", "out.csv"]
    process = start_sweep_process(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
    )
    stdout, stderr = process.communicate()
    assert process.returncode == 2 and "stay in memory" in stderr and "Traceback" not in stderr
    assert sorted(path.suffix for path in working_directory.iterdir() if path.is_file()) == [
        ".journal",
        ".py",
    ]
    resumed = json.loads(start_sweep_process(*arguments).communicate()[0])
    assert resumed["resumed"] > 3 and resumed["curves"] == json.loads(stdout)["curves"]
    assert f"only {resumed['resumed']} of " in stderr and "are kept" not in stderr


def test_empty_journal_is_not_reported_as_saved(working_directory):
    resource = pytest.importorskip("resource")
    arguments = ["--learner", "disagreement", "--workers", "1", "--csv", "out.csv"]
    sweep = start_sweep_process(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    )
    _, stderr = sweep.communicate()
    assert sweep.returncode == 2 and "no finished run could be saved" in stderr and "are kept" not in stderr
    assert not list(working_directory.glob("*.journal"))
