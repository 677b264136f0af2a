"""Nested CPU time limits that include child processes, and that the limited code can query."""

import os
import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from dataclasses import replace

from demur.internal.deadline import Deadline
from demur.internal.timeout import run_with_deadline

_GRACE_SECONDS = 0.25
"""The CPU seconds by which a function may overrun its deadline before it is interrupted."""

running_child_seconds: dict[int, float] = {}
"""The CPU seconds of long-lived child processes by process id. The system counts them only after `wait`."""


def get_cpu_time() -> float:
    """Return the CPU seconds of this process, its exited child processes and `running_child_seconds`."""
    times = os.times()
    exited_seconds = times.children_user + times.children_system
    return time.process_time() + exited_seconds + sum(running_child_seconds.copy().values())


_NO_LIMIT = Deadline(clock=get_cpu_time)
_deadline = ContextVar("deadline", default=_NO_LIMIT)


def get_cpu_deadline() -> Deadline:
    """Return the deadline of this thread's innermost `call_with_cpu_limit`, or `_NO_LIMIT` outside any."""
    return _deadline.get()


def call_with_cpu_limit[T](function: Callable[[], T], seconds: float) -> T:
    """Return `function()`, or raise `SearchTimeoutError` if the call exceeds `seconds` of `get_cpu_time`.

    The call is interrupted `_GRACE_SECONDS` after the limit. The limit of an enclosing call still applies. A
    running call into C code is not interrupted.
    """
    deadline = get_cpu_deadline().limit_duration(seconds)
    context = copy_context()
    context.run(_deadline.set, deadline)
    return run_with_deadline(replace(deadline, end=deadline.end + _GRACE_SECONDS), context.run, function)
