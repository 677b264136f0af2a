"""The local and Dask backends of the parallel map, and the entry point of their workers."""

import contextlib
import functools
import importlib
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

lazy import loky

from demur.internal.errors import InputError
from demur.internal.parallel.serialization import deserialize_job, serialize_reply

_THREAD_STATE = threading.local()


def is_in_worker() -> bool:
    """Return whether the current thread is a worker, in which a nested map must not start more workers."""
    return getattr(_THREAD_STATE, "is_worker", False)


def count_cores() -> int:
    """Return the number of cores that this process may use."""
    return int(loky.cpu_count())


@contextlib.contextmanager
def start_local_workers(worker_count: int) -> Iterator[tuple[Executor, int]]:
    pool = loky.ProcessPoolExecutor(worker_count, initializer=_initialize_worker, initargs=(os.getpid(),))
    try:
        yield pool, worker_count
    finally:
        pool.shutdown(kill_workers=True)


@contextlib.contextmanager
def connect_dask_workers(address: str, worker_count: int | None) -> Iterator[tuple[Executor, int]]:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise InputError("--scheduler needs Dask. Install demur with its `dask` extra.") from None
    try:
        client = distributed.Client(address, timeout=5, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"cannot connect to a Dask scheduler at {address}. Check the address, as in tcp://HOST:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(
                f"the Dask scheduler at {address} has no workers. Start one with `dask worker`."
            ) from None
        yield client.get_executor(pure=False), worker_count or len(client.nthreads())


def _initialize_worker(parent_pid: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops the workers.
    os.dup2(2, 1)  # stdout is reserved for the parent's output.
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    """Poll until the process `parent_pid` has exited, and then exit this process with status 1.

    This check is needed because a parent that is killed by SIGKILL cannot stop its workers.
    """
    while os.getppid() == parent_pid:
        time.sleep(0.2)
    os._exit(1)


_deserialize_cached_job = functools.lru_cache(maxsize=4)(deserialize_job)

_BATCH_LOCK = threading.Lock()
"""Serializes batches: a Dask worker's threads share global state, such as the seed of `random`."""


def run_batch(job: bytes, batch: bytes) -> bytes:
    """Apply the serialized `job` to the items of `batch`, and return the serialized reply.

    The reply is (results, exception or None, elapsed seconds). The results end at the first exception, or
    with the first result that satisfies the job's `until` predicate.
    """
    with _BATCH_LOCK:
        return _run_batch(job, batch)


def _run_batch(job: bytes, batch: bytes) -> bytes:
    _THREAD_STATE.is_worker = True
    (function, until, max_str_digits), job_code = _deserialize_cached_job(job)
    sys.set_int_max_str_digits(max_str_digits)
    items, item_code = deserialize_job(batch)
    results: list[Any] = []
    failure = None
    start = time.perf_counter()
    try:
        for item in items:
            results.append(function(item))
            if until and until(results[-1]):
                break
    except Exception as error:
        failure = error
        if not isinstance(error, InputError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
    return serialize_reply((results, failure, time.perf_counter() - start), job_code + item_code)
