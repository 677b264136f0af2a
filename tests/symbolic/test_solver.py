"""Tests that a Z3 failure raises `SolverError`, and that Z3's own resource limits give `unknown`."""

import shutil
import subprocess
import sys
import time
import uuid
from importlib.metadata import Distribution

import psutil
import pytest

from demur.internal.cpu_limit import call_with_cpu_limit, get_cpu_time
from demur.internal.deadline import SearchTimeoutError
from demur.symbolic.smt import solver_process, z3_backend

CUBES = (
    "(declare-const a Int)(declare-const b Int)(declare-const c Int)"
    "(assert (and (> a 0) (> b 0) (= (+ (* a a a) (* b b b)) (* c c c))))(check-sat)"
)


def make_uncached_script(commands="(assert false)(check-sat)"):
    return f"; {uuid.uuid4()}\n{commands}"


@pytest.fixture
def replace_z3(tmp_path, monkeypatch):
    def install_stub(shell_commands):
        program = tmp_path / "z3"
        program.write_text(f"#!/bin/sh\n{shell_commands}\n")
        program.chmod(0o755)
        monkeypatch.setattr(z3_backend, "_find_program", lambda: str(program))
        return program

    return install_stub


@pytest.mark.parametrize(
    ("shell_commands", "message"),
    [
        ("echo 'libz3.so: cannot open' >&2; exit 127", "status 127.*libz3.so: cannot open"),
        ("kill -SEGV $$", "killed by signal 11"),
        ("echo unsat; kill -KILL $$", "killed by signal 9"),
        ("echo timeout; kill -KILL $$", "killed by signal 9"),
        ("echo unsat; exit 3", "status 3"),
        ("echo unknown; exit 1", "status 1"),
        ("exit 0", "gave no answer"),
        ("echo unsat; echo '(error \"line 2\")'", "line 2"),
    ],
)
def test_z3_failure_is_an_error_and_is_not_cached(replace_z3, monkeypatch, shell_commands, message):
    script = make_uncached_script()
    replace_z3(shell_commands)
    with pytest.raises(z3_backend.SolverError, match=message):
        z3_backend.check_satisfiability(script)
    monkeypatch.undo()
    assert z3_backend.check_satisfiability(script) == "unsat"


def test_z3_startup_failure_is_an_error(replace_z3):
    replace_z3("").unlink()
    with pytest.raises(z3_backend.SolverError, match=r"cannot start.*No such file"):
        z3_backend.check_satisfiability(make_uncached_script())


def test_z3_response_after_rejected_command_is_an_error():
    with pytest.raises(z3_backend.SolverError, match="nonsense"):
        z3_backend.check_satisfiability("(assert (nonsense 1))(assert false)(check-sat)")


def test_z3_resource_limits_return_unknown(monkeypatch):
    assert z3_backend.check_satisfiability(make_uncached_script(CUBES), [("rlimit=1",)]) == "unknown"
    monkeypatch.setattr(z3_backend, "MAX_CPU_SECONDS", 0.1)
    assert z3_backend.check_satisfiability(make_uncached_script(CUBES), [()]) == "unknown"
    monkeypatch.setattr(z3_backend, "MAX_MEGABYTES", 1)
    assert z3_backend.check_satisfiability(make_uncached_script(CUBES), [()]) == "unknown"


def test_values_are_returned_only_with_a_model():
    script = "(declare-const a Int)(assert (= (* 2 a) {}))(check-sat)(eval a)"
    assert z3_backend.run_query(script.format(6), ()) == z3_backend.Response("sat", ("3",))
    assert z3_backend.run_query(script.format(7), ()) == z3_backend.Response("unsat")


def list_z3_processes():
    return [child for child in psutil.Process().children() if child.name() == "z3"]


def test_a_reused_process_has_a_new_context_and_step_count():
    solver_process.terminate_idle_processes()
    commands = "(declare-const x Int)(assert (> (* x x) 50))(check-sat)(eval x)(get-info :rlimit)"
    first_response = z3_backend.run_query(make_uncached_script(commands), ())
    [process] = list_z3_processes()
    contradiction = "(declare-const x Bool)(assert false)(check-sat)(eval x)"
    assert z3_backend.run_query(make_uncached_script(contradiction), ()).answer == "unsat"
    assert z3_backend.run_query(make_uncached_script(commands), ()) == first_response
    assert (first_response.answer, len(first_response.values)) == ("sat", 2)
    assert list_z3_processes() == [process]


def test_an_idle_process_that_was_killed_is_replaced():
    z3_backend.check_satisfiability(make_uncached_script())
    for process in list_z3_processes():
        process.kill()
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            time.sleep(0.01)
    assert z3_backend.check_satisfiability(make_uncached_script()) == "unsat"


def test_the_cpu_time_of_a_reused_process_is_counted_once():
    solver_process.terminate_idle_processes()
    start_seconds = get_cpu_time() - time.process_time()
    for _ in range(100):
        z3_backend.check_satisfiability(make_uncached_script())
    [process] = list_z3_processes()
    expected_seconds = pytest.approx(sum(process.cpu_times()[:2]), abs=0.07)
    assert get_cpu_time() - time.process_time() - start_seconds == expected_seconds
    solver_process.terminate_idle_processes()
    assert get_cpu_time() - time.process_time() - start_seconds == expected_seconds


def test_no_process_outlives_the_interpreter():
    code = (
        "import psutil; from demur.symbolic.smt import z3_backend; "
        "z3_backend.check_satisfiability('(check-sat)'); print(psutil.Process().children()[0].pid)"
    )
    assert not psutil.pid_exists(int(subprocess.check_output([sys.executable, "-c", code])))


def test_the_cpu_time_of_z3_counts_against_the_deadline():
    with pytest.raises(SearchTimeoutError):
        call_with_cpu_limit(lambda: z3_backend.check_satisfiability(make_uncached_script(CUBES), [()]), 0.2)


def test_waiting_for_z3_does_not_count_against_the_deadline(replace_z3):
    replace_z3("sleep 1; grep -q end-of-response; echo unsat")
    script = make_uncached_script(" " * 10**6)  # larger than a pipe's buffer, so it is sent across polls
    assert call_with_cpu_limit(lambda: z3_backend.check_satisfiability(script), 0.5) == "unsat"


def test_z3_executable_is_found_after_pip_install_target(tmp_path, monkeypatch):
    metadata = tmp_path / "z3_solver-5.5.dist-info"
    metadata.mkdir()
    (metadata / "RECORD").write_text("../../bin/z3,,\n")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "z3").symlink_to(z3_backend._find_program())
    monkeypatch.setattr(z3_backend, "distribution", lambda name: Distribution.at(metadata))
    assert z3_backend._find_program.__wrapped__() == str(tmp_path / "bin" / "z3")
    shutil.rmtree(tmp_path / "bin")
    with pytest.raises(z3_backend.SolverError, match="no executable named z3"):
        z3_backend._find_program.__wrapped__()
