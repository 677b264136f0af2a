"""Distributes a map's items to workers in batches, orders the results, and restarts crashed workers."""

import collections
import concurrent.futures as futures
import contextlib
import itertools
import reprlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from demur.internal.errors import InputError, UserCodeError
from demur.internal.parallel.backends import connect_dask_workers, run_batch, start_local_workers
from demur.internal.parallel.serialization import serialize_job
from demur.internal.shared_pickle import load_shared_pickle

_BATCH_SECONDS = 0.05
_MAX_BATCH_SIZE = 1000
_MAX_QUEUED_BATCHES = 10_000
"""The maximum number of completed batches that may queue behind an incomplete batch."""
_MAX_CRASHES = 3


class SchedulerLostError(InputError):
    """The connection to the Dask scheduler at `address` ended during a map."""

    def __init__(self, address: str) -> None:
        super().__init__(
            f"lost the connection to the Dask scheduler at {address}. "
            "Restart it, or omit --scheduler, and run the command again."
        )


@dataclass
class _Batch:
    items: list[Any]
    code: list[Any] = field(default_factory=list)
    results: list[Any] | None = None
    failure: Exception | None = None


class BatchExecutor:
    """A pool of workers that apply `function` to batches of items."""

    def __init__(
        self,
        function: Callable[[Any], Any],
        until: Callable[[Any], object] | None,
        workers: int | None,
        scheduler: str | None,
    ) -> None:
        self.function, self.until, self.workers, self.scheduler = function, until, workers, scheduler
        self.stack = contextlib.ExitStack()
        self.running: dict[futures.Future[bytes], _Batch] = {}
        self.startup_future: futures.Future[bytes] | None = None
        self.is_usable = True
        self.crash_count = 0
        self.crashed_batch: _Batch | None = None

    def close(self) -> None:
        self.stack.close()

    def are_workers_ready(self, *, wait: bool) -> bool:
        """Start the workers if needed, and return whether they have loaded `function`. Block if `wait`.

        If sending `function` fails, return False for a local pool, and raise `UserCodeError` for a Dask
        cluster. Raise `SchedulerLostError` if the Dask connection is lost.
        """
        if not self.is_usable:
            return False
        if self.startup_future is None:
            self._start_workers()
        try:
            if self.startup_future is None:
                self.job, self.code = serialize_job((self.function, self.until, sys.get_int_max_str_digits()))
                self.startup_future = self._submit_payload(serialize_job([])[0])
            return (wait or self.startup_future.done()) and bool(self._get_reply(self.startup_future))
        except SchedulerLostError:
            raise
        except Exception as error:
            if self.scheduler:
                raise _create_serialization_error(error) from error
            self.is_usable = False
            self.close()
            return False

    def map_items(
        self,
        items: Iterator[Any],
        seconds_per_item: float,
        on_result: Callable[[Any, Any], object],
        batched: bool,
    ) -> Iterator[Any]:
        """Yield `function(item)` for each of `items` in order, until an exception or an `until` match.

        `on_result(item, result)` is called as each batch completes. If `batched`, `seconds_per_item`
        determines the first batch size. Otherwise each batch has one item.
        """
        self.seconds_per_item = seconds_per_item
        queue: collections.deque[_Batch] = collections.deque()
        while True:
            # A second batch per worker hides the latency, but a slow one would overrun the time limit.
            max_running = self.worker_count * (2 if self.seconds_per_item < _BATCH_SECONDS else 1)
            while len(self.running) < max_running and len(queue) < _MAX_QUEUED_BATCHES:
                batch_size = min(
                    _MAX_BATCH_SIZE if batched else 1,
                    max(1, int(_BATCH_SECONDS / max(self.seconds_per_item, 1e-6))),
                )
                if not (batch_items := list(itertools.islice(items, batch_size))):
                    break
                queue.append(_Batch(batch_items))
                self._submit_batch(queue[-1])
            if not queue:
                return
            if self._collect_results(on_result):
                items = iter(())  # Items after the final batch are not needed.
            while queue and (results := queue[0].results) is not None:
                batch = queue.popleft()
                yield from results
                if batch.failure:
                    raise batch.failure
                if self._is_final_batch(batch):
                    return

    def _start_workers(self) -> None:
        workers = (
            connect_dask_workers(self.scheduler, self.workers)
            if self.scheduler
            else start_local_workers(self.workers or 1)
        )
        self.pool, self.worker_count = self.stack.enter_context(workers)

    def _submit_batch(self, batch: _Batch) -> None:
        try:
            payload, batch.code = serialize_job(batch.items)
        except Exception as error:
            raise _create_serialization_error(error) from error
        self.running[self._submit_payload(payload)] = batch

    def _submit_payload(self, payload: bytes) -> futures.Future[bytes]:
        """Submit the batch `payload`, and return its future.

        If the local pool is broken, the future's exception is `BrokenExecutor`. Raise `SchedulerLostError` if
        submission to Dask fails.
        """
        try:
            return self.pool.submit(run_batch, self.job, payload)
        except futures.BrokenExecutor as error:
            future: futures.Future[bytes] = futures.Future()
            future.set_exception(error)
            return future
        except Exception as error:
            if self.scheduler:  # A disconnected Dask client raises several types, among them plain Exception.
                raise SchedulerLostError(self.scheduler) from error
            raise

    def _get_reply(self, future: futures.Future[bytes]) -> bytes:
        """Return the serialized reply of `future`, which includes any exception of the mapped function.

        Raise `SchedulerLostError` if a Dask `future` is cancelled or raises `OSError`.
        """
        try:
            return future.result()
        except (futures.CancelledError, OSError) as error:
            if self.scheduler:
                raise SchedulerLostError(self.scheduler) from error
            raise

    def _is_final_batch(self, batch: _Batch) -> bool:
        return bool(batch.failure or (self.until and batch.results and self.until(batch.results[-1])))

    def _collect_results(self, on_result: Callable[[Any, Any], object]) -> bool:
        """Wait until a batch completes, then store each completed result and pass it to `on_result`.

        Return whether a completed batch has an exception or a result that satisfies `until`. Restart the
        workers if the pool is broken.
        """
        futures.wait(self.running, return_when=futures.FIRST_COMPLETED)
        has_final_batch, is_pool_broken = False, False
        for future in [future for future in self.running if future.done()]:
            error = None if future.cancelled() else future.exception()
            if isinstance(error, futures.BrokenExecutor):
                is_pool_broken = True
                continue
            batch = self.running.pop(future)
            if type(error).__name__ == "KilledWorker":  # Dask has already tried other workers.
                raise _create_crash_error(batch)
            results, batch.failure, seconds = load_shared_pickle(
                self._get_reply(future), self.code + batch.code
            )
            batch.results = results
            self.seconds_per_item = max(seconds / max(len(results), 1), min(self.seconds_per_item, 1) / 2)
            for item, result in zip(batch.items, results, strict=False):
                on_result(item, result)
            has_final_batch |= self._is_final_batch(batch)
        if is_pool_broken:
            self._restart_workers()
        return has_final_batch

    def _restart_workers(self) -> None:
        lost_batches = list(self.running.values())
        self.crash_count = self.crash_count + 1 if lost_batches[0] is self.crashed_batch else 1
        self.crashed_batch = lost_batches[0]
        if self.crash_count >= _MAX_CRASHES:
            raise _create_crash_error(lost_batches[0])
        self.close()
        self.running = {}
        self._start_workers()
        for batch in lost_batches:
            self._submit_batch(batch)


def _create_serialization_error(error: Exception) -> UserCodeError:
    return UserCodeError(
        f"the job cannot be sent to the workers ({type(error).__name__}: {error}). Install demur and "
        "your code's libraries on them, and create files and locks in a constructor; or use --workers 1."
    )


def _create_crash_error(batch: _Batch) -> UserCodeError:
    return UserCodeError(
        f"workers crashed repeatedly at or just after {reprlib.repr(batch.items[0])}. Your code may crash "
        "the interpreter or run out of memory. Use --workers 1 to see the error."
    )
