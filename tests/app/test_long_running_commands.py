"""Tests that long-running commands are deterministic across workers, and keep results when interrupted."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import loky
import psutil
import pytest
from click.testing import CliRunner

import demur
from demur.cli import cli
from demur.internal import files
from demur.internal.parallel.ordered_map import map_in_order

# The learner records its process id, and kills one worker if the file `kill` exists. Only the class body
# references the decorator.
LEARNER = """
import os, signal
from dataclasses import dataclass, field

def learner():
    @dataclass
    class Eager:
        seen: dict = field(default_factory=dict)
        @log_process
        def predict(self, x):
            return self.seen.get(x, GUESS if len(self.seen) > 2 else None)
        def update(self, x, y):
            self.seen[x] = y
    return Eager()

def log_process(method):
    open(f"{LOG}/{os.getpid()}.pid", "w").close()
    if os.getpid() != PARENT and os.path.exists(f"{LOG}/kill"):
        os.remove(f"{LOG}/kill")
        os.kill(os.getpid(), signal.SIGKILL)
    return method
"""
CLAIMS = """
from demur.language import *
from own_code.eager import learner

line = the_class("thresholds")
for k in range(2):
    claim(f"eager/{k}", mistake_bound(line, lambda T: k).where(L=the_learner(learner, line)), effort=0.2)
"""
USER_LEARNER = "code/own_code/eager.py:learner"
COMMANDS = {
    "bundled": "check thesis/lemma-2.31 thesis/remark-2.36/original-gamma-drop --fresh --trials 30",
    "check": "check code/mine.py --fresh",
    "attack": f"attack --learner {USER_LEARNER} --class thresholds --horizon 12 "
    "--trials 3 --runs 4 --no-named",
    "guard": f"guard {USER_LEARNER} --like leave-one-out --class paths --alpha 2 --trials 9 --seed 5",
    "sweep": f"sweep --learner {USER_LEARNER} --class thresholds --distribution uniform "
    "--horizons 5,9 --runs 9",
}


def write_learner(directory, prediction):
    constants = f"GUESS, LOG, PARENT = {prediction}, {str(directory)!r}, {os.getpid()}"
    (directory / "code/own_code/eager.py").write_text(constants + LEARNER)
    (directory / "code/mine.py").write_text(f"# guesses {prediction}{CLAIMS}")
    for name in ("own_code", "own_code.eager"):
        sys.modules.pop(name, None)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setitem(map_in_order.__kwdefaults__, "warm_up", 0)
    monkeypatch.setattr("demur.claims.engine.check.WARM_UP_SECONDS", 0)
    Path("code/own_code").mkdir(parents=True)
    write_learner(tmp_path, 0)
    return tmp_path


@pytest.fixture(scope="module")
def cluster():
    """Yield the scheduler address of a local Dask cluster whose worker cannot read the user's code."""
    distributed = pytest.importorskip("distributed")

    def hide_user_code():
        def deny_file_access(event, arguments):
            if event in ("open", "os.listdir") and "code" in Path(str(arguments[0])).parts:
                raise FileNotFoundError(errno.ENOENT, "not on this machine")

        sys.addaudithook(deny_file_access)

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as local_cluster:
        with distributed.Client(local_cluster, set_as_default=False) as client:
            client.run(hide_user_code)
        yield local_cluster.scheduler_address


def run_command(command, *flags):
    """Run `COMMANDS[command]` with `flags` and no stored fixtures. Return (exit status, JSON data)."""
    for path in [*Path().glob("*.pid"), *Path().glob("demur-fixtures/*")]:
        path.unlink()
    result = CliRunner().invoke(cli, [*COMMANDS[command].split(), "--json", *flags])
    assert result.stdout, result.stderr
    return result.exit_code, json.loads(result.stdout)


def get_worker_pids():
    return {int(path.stem) for path in Path().glob("*.pid")} - {os.getpid()}


@pytest.mark.parametrize("command", COMMANDS)
def test_cluster_result_equals_single_process_result(command, cluster):
    serial_outcome = run_command(command, "--workers", "1")
    assert serial_outcome[0] < 2 and not get_worker_pids()
    assert run_command(command, "--scheduler", cluster) == serial_outcome
    assert get_worker_pids() or command == "bundled"


def test_a_cluster_does_not_cache_the_previous_learner(cluster, working_directory):
    before = run_command("check", "--scheduler", cluster)
    write_learner(working_directory, None)
    after = run_command("check", "--scheduler", cluster, "--trials", "5")
    assert (before[0], after[0]) == (1, 0)


@pytest.mark.parametrize("command", ["check", "attack", "guard", "sweep"])
def test_all_cores_are_used_by_default_and_a_killed_worker_does_not_change_the_result(command, monkeypatch):
    serial_outcome, sizes, pool = run_command(command, "--workers", "1"), set(), loky.ProcessPoolExecutor
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(
        loky, "ProcessPoolExecutor", lambda size, **rest: sizes.add(size) or pool(size, **rest)
    )
    Path("kill").touch()
    assert run_command(command) == serial_outcome
    assert sizes == {2} and not Path("kill").exists()
    assert get_worker_pids() and not any(map(psutil.pid_exists, get_worker_pids()))


@pytest.mark.parametrize("command", ["check", "attack", "guard"])
def test_disk_full_error_preserves_result_and_creates_no_file(command, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def extract_findings(data):
        return [entry["values"] for entry in data.get("claims", ())], data.get("value"), data.get("reason")

    expected = extract_findings(run_command(command, "--workers", "1")[1])
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    status, data = run_command(command, "--workers", "1", *["--save", "best.json"] * (command == "attack"))
    assert status == 2 and extract_findings(data) == expected and any(expected)
    assert not [*Path().rglob("*.json"), *Path().rglob("*.tmp")]


def test_report_can_be_rewritten_after_disk_full_error(monkeypatch):
    def fail_index_page_write(source, path, publish=files._publish_new_file):
        if path.name == "index.html":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        publish(source, path)

    with monkeypatch.context() as patch, pytest.raises(demur.InputError, match="free space") as failure:
        patch.setattr(files, "_publish_new_file", fail_index_page_write)
        demur.write_report("out", "code/mine.py", workers=1)
    assert [result.verdict for result in failure.value.result] == ["refuted"] * 2
    assert not [*Path().rglob("*.tmp")] and len([*Path().glob("demur-fixtures/*")]) == 2
    assert "eager/1" in demur.write_report("out", "code/mine.py", workers=1).page.read_text()


def raise_interrupt(*arguments):
    raise KeyboardInterrupt


def test_sigint_preserves_best_attack(monkeypatch):
    monkeypatch.setattr("demur.properties.attack.search._iter_refinements", raise_interrupt)
    status, data = run_command("attack", "--workers", "1", "--objective", "mistakes", "--save", "best.json")
    assert status == 130 and data["out_of_time"]
    assert demur.run("best.json", learner=USER_LEARNER).mistakes == data["value"] > 0


def test_sigint_preserves_unshrunk_violation(monkeypatch):
    monkeypatch.setattr("demur.properties.guard.search.shrink_violation", raise_interrupt)
    status, data = run_command("guard", "--workers", "1")
    [replayed] = demur.replay(data["counterexample"], learner=USER_LEARNER)
    assert status == 130 and replayed.violates


def start_process(*arguments, setup_code=""):
    setup = f"from demur.claims.engine import check; check.WARM_UP_SECONDS = 0; {setup_code}"
    code = f"{setup}from demur.cli import main; main()"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen([sys.executable, "-c", code, *arguments], start_new_session=True, **pipes)


def interrupt_process(process, is_ready, send_signal):
    """Wait until `is_ready()`, call `send_signal(process.pid)`, and assert that the process tree exits."""
    try:
        while not is_ready():
            assert process.poll() is None, process.communicate()
            time.sleep(0.02)
        # The resource trackers exit independently, shortly after the command.
        children = [
            descendant
            for descendant in process.children(True)
            if "resource_tracker" not in str(descendant.cmdline())
        ]
        send_signal(process.pid)
        assert process.communicate(timeout=30)[1] == "demur: interrupted\n" and process.returncode == 130
        for child in children:
            with suppress(psutil.NoSuchProcess):
                assert child.status() == psutil.STATUS_ZOMBIE
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_sigint_preserves_witness_found_while_earlier_claim_is_running():
    Path("slow.py").write_text(
        "import time\nfrom demur.language import *\nn = variable('n', INT)\n"
        "claim('slow', then=quantity(INT, n)(lambda n: time.sleep(5) or 0)(n) == 0)\n"
        "claim('false', then=n * n > n)\n"
    )
    process = start_process("check", "slow.py", "--workers", "2")
    interrupt_process(
        process, lambda: [*Path().glob("demur-fixtures/*.json")], lambda pid: os.killpg(pid, signal.SIGINT)
    )
    assert [result.violates for result in demur.replay("demur-fixtures", claims=["slow.py"])] == [True]


def test_sigterm_terminates_the_z3_subprocess():
    Path("z3").write_text(
        "#!/bin/sh\ncase $* in *pp.*) echo unknown; exit;; esac\n: > solving\nexec sleep 600\n"
    )
    Path("z3").chmod(0o755)
    Path("hard.py").write_text(
        "from demur.language import *\nn = variable('n', INT)\nclaim('hard', then=n * n >= n, proof=by())\n"
    )
    process = start_process(
        "check",
        "hard.py",
        setup_code="from demur.symbolic.smt import z3_backend; z3_backend._find_program = lambda: './z3'; ",
    )
    interrupt_process(process, Path("solving").exists, lambda pid: os.kill(pid, signal.SIGTERM))


def test_concurrent_runs_share_a_fixture_directory():
    lines = [COMMANDS["check"], COMMANDS["guard"]] * 2
    runs = [start_process(*line.split(), "--workers", "1") for line in lines]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 1)] * 4
    replayed = demur.replay("demur-fixtures", claims=["code/mine.py"], learner=USER_LEARNER)
    assert (
        [result.violates for result in replayed] == [True] * len(os.listdir("demur-fixtures")) == [True] * 3
    )
