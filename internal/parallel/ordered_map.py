"""An order-preserving parallel map whose results do not depend on the number of workers."""

import collections
import contextlib
import itertools
import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator

from demur.internal.errors import InputError
lazy from demur.internal.parallel.backends import count_cores, is_in_worker
lazy from demur.internal.parallel.batch_executor import BatchExecutor

WARM_UP_SECONDS = 0.5
"""The seconds for which a map runs in this process before it starts workers."""

_MIN_SECONDS_TO_WAIT = 10
"""With less time left, a map does not block while its workers start, which could overrun its `seconds`."""


def map_in_order[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    seconds: float | None = None,
    until: Callable[[Result], object] | None = None,
    on_result: Callable[[Item, Result], object] | None = None,
    warm_up: float = WARM_UP_SECONDS,
    batched: bool = True,
) -> Generator[Result]:
    """Yield `function(item)` for each of `items` in order. An exception is raised at its item's index.

    `items` may be infinite. The map ends after the first result, in item order, that satisfies `until`, and
    starts no item after `seconds`. `on_result` is called with each result as soon as it is available, in any
    order, so it can save work that an interruption would lose.

    The work moves to `workers` processes (default: one per core; at most one per item) after `warm_up`
    seconds, and to a Dask `scheduler` immediately. Pass `warm_up=0` if a single item is slow. Fast items are
    sent in batches; pass `batched=False` if a slow item could delay its batch. An item may run twice if a
    worker crashes. Workers stop when the generator ends or is closed.
    """
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}.")
    start = time.monotonic()
    deadline = start + (math.inf if seconds is None else seconds)
    remaining = iter(items)
    prefetched: collections.deque[Item] = collections.deque()

    def take_items() -> Iterator[Item]:
        yield from itertools.islice(remaining, 1)  # The first item runs even after the deadline.
        while time.monotonic() < deadline and prefetch_items(1):
            yield prefetched.popleft()

    def prefetch_items(count: int) -> int:
        """Buffer up to `count` items in `prefetched`, and return the buffered count, at most `count`."""
        prefetched.extend(itertools.islice(remaining, max(0, count - len(prefetched))))
        return min(count, len(prefetched))

    report_result = on_result or (lambda item, result: None)
    pending = take_items()

    with contextlib.ExitStack() as stack:
        executor = None
        for done_count, item in enumerate(pending):
            elapsed = time.monotonic() - start
            if executor is None and scheduler:
                executor = stack.enter_context(
                    contextlib.closing(BatchExecutor(function, until, workers, scheduler))
                )
            elif executor is None and workers != 1 and elapsed >= warm_up and not is_in_worker():
                worker_count = 1 + prefetch_items((workers or count_cores()) - 1)
                if worker_count > 1:
                    executor = stack.enter_context(
                        contextlib.closing(BatchExecutor(function, until, worker_count, None))
                    )
            seconds_per_item = elapsed / done_count if done_count else math.inf
            can_wait = deadline - time.monotonic() > _MIN_SECONDS_TO_WAIT
            # Fast items run in this process while the workers start. So does a single remaining item.
            if (
                executor
                and (scheduler or prefetch_items(1))
                and executor.are_workers_ready(
                    wait=(can_wait and seconds_per_item > warm_up / 4) or bool(scheduler)
                )
            ):
                yield from executor.map_items(
                    itertools.chain([item], pending), seconds_per_item, report_result, batched
                )
                return
            result = function(item)
            report_result(item, result)
            yield result
            if until and until(result):
                return
