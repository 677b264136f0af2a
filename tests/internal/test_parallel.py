import functools
import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from demur.internal.errors import InputError, UserCodeError
from demur.internal.loader import load_object
from demur.internal.parallel.ordered_map import map_in_order
from demur.internal.user_code import call_user_code

NO_WARM_UP = {"workers": 2, "warm_up": 0}


@functools.cache
def compute_fibonacci(n):
    return n if n < 2 else compute_fibonacci(n - 1) + compute_fibonacci(n - 2)


class FibonacciResult:
    def __init__(self, n):
        self.value, self.process_id = compute_fibonacci(n), os.getpid()


def test_small_job_runs_in_parent_process():
    assert set(map_in_order(lambda _: os.getpid(), range(100), warm_up=60)) == {os.getpid()}
    assert list(map_in_order(lambda _: os.getpid(), [0], **NO_WARM_UP)) == [os.getpid()]


def test_user_class_preserves_identity_after_round_trip_to_workers():
    method = FibonacciResult.__init__
    results = list(map_in_order(FibonacciResult, range(40), **NO_WARM_UP))
    assert [result.value for result in results] == [compute_fibonacci(n) for n in range(40)]
    assert {type(result) for result in results} == {FibonacciResult} and FibonacciResult.__init__ is method
    assert os.getpid() not in {result.process_id for result in results}
    assert not any(psutil.pid_exists(result.process_id) for result in results)


def test_until_stops_at_lowest_index_even_if_it_finishes_last():
    def run_trial(i):
        time.sleep(0.3 if i == 0 else 0)
        if i == 2:
            raise InputError("a later trial's error does not count")
        return f"failure {i}"

    for options in ({"workers": 1}, NO_WARM_UP):
        assert list(map_in_order(run_trial, itertools.count(), until=bool, **options)) == ["failure 0"]


def test_error_is_raised_in_item_order():
    results = []
    with pytest.raises(ZeroDivisionError):
        results.extend(map_in_order(lambda i: 60 // (3 - i), range(50), **NO_WARM_UP))
    assert results == [20, 30, 60]


def test_worker_error_reports_user_file_location(tmp_path):
    (tmp_path / "mine.py").write_text("def f():\n    return 1 / 0")
    function = load_object(f"{tmp_path}/mine.py:f")
    with pytest.raises(UserCodeError, match=r"mine\.py, line 2"):
        list(map_in_order(call_user_code, [function] * 2, **NO_WARM_UP))


def test_time_limit_ends_infinite_map_without_gaps():
    results = list(map_in_order(abs, itertools.count(), seconds=0.6, workers=2, warm_up=0.01))
    assert results and results == list(range(len(results)))


def test_unpicklable_job_runs_in_parent_process():
    lock = threading.Lock()
    assert list(map_in_order(lambda i: lock.locked(), range(3), **NO_WARM_UP)) == [False] * 3


def test_killed_worker_causes_no_missing_or_duplicate_result(tmp_path):
    def run_trial(i):
        if i == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return i

    reported_items = []
    results = map_in_order(
        run_trial, range(30), on_result=lambda item, result: reported_items.append(item), **NO_WARM_UP
    )
    assert list(results) == sorted(reported_items) == list(range(30))


def test_a_job_that_always_crashes_is_reported():
    with pytest.raises(UserCodeError, match="crashed repeatedly"):
        list(map_in_order(os._exit, [1, 1], **NO_WARM_UP))


SCRIPT = """
import os, time
from demur.internal.parallel.ordered_map import map_in_order
def trial(i):
    time.sleep(0 if i == 1 else 600)
try:
    list(map_in_order(trial, range(3), workers=2, warm_up=0, on_result=lambda i, _: print(i, flush=True)))
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize(
    "stop", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)]
)
def test_stopping_parent_preserves_completed_results_and_terminates_workers(stop):
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE, start_new_session=True
    ) as parent:
        assert parent.stdout.readline() == b"1\n"
        children = psutil.Process(parent.pid).children(recursive=True)
        stop(parent.pid)
    assert len(children) >= 2

    def is_process_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(is_process_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_process_alive, children))


def test_user_modules_are_serialized_to_dask_cluster_without_file_access(tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "its_neighbour.py").write_text("def square(i): return i * i")
    (tmp_path / "mine.py").write_text(
        "import os, its_neighbour\ndef f(i): return its_neighbour.square(i), os.getpid()"
    )
    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        function = load_object(f"{tmp_path}/mine.py:f")
        results = list(map_in_order(function, range(200), scheduler=cluster.scheduler_address))
    assert [square for square, _ in results] == [i * i for i in range(200)]
    assert os.getpid() not in {process for _, process in results}


def test_worker_count_does_not_exceed_item_count():
    def count_workers(_):
        siblings = psutil.Process().parent().children()
        return sum("LokyProcess" in " ".join(process.cmdline()) for process in siblings)

    assert max(map_in_order(count_workers, range(3), workers=16, warm_up=0)) == 3


CLUSTER_SCRIPT = """
import time, distributed
options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
cluster = distributed.LocalCluster(n_workers=1, **options)
print(cluster.scheduler_address, flush=True)
time.sleep(600)
"""


def test_scheduler_disconnection_raises_input_error():
    pytest.importorskip("distributed")
    with subprocess.Popen(
        [sys.executable, "-c", CLUSTER_SCRIPT], stdout=subprocess.PIPE, text=True
    ) as cluster:
        try:
            address = cluster.stdout.readline().strip()
            with pytest.raises(InputError, match=f"lost the connection to the Dask scheduler at {address}"):
                for _ in map_in_order(time.sleep, itertools.repeat(0.1), scheduler=address):
                    cluster.kill()
        finally:
            cluster.kill()
