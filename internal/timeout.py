"""Interrupts a user's call that exceeds its timeout, and a computation that exceeds its deadline.

A background thread inspects the other threads' stacks every `_POLL_SECONDS`, so a timed call has no per-call
overhead.
"""

import ctypes
import functools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import CodeType, FrameType

from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.internal.interrupts import PENDING_EXCEPTIONS, signal_main_thread

WALL_GRACE_SECONDS, WALL_FACTOR = 10.0, 6
"""A call that sleeps or waits may take this many seconds plus this multiple of its CPU timeout."""

_POLL_SECONDS = 0.05

_timeout_parameters: dict[CodeType, str] = {}
_deadlines: dict[FrameType, Deadline] = {}
_polling_lock = threading.Lock()


class CallTimeout(BaseException):
    """Raised when a call exceeds its CPU time limit.

    It is not an `Exception`, so that `except Exception` in user code cannot catch it.
    """

    @staticmethod
    def targets_frame(frame: FrameType) -> bool:
        """Return whether this thread's pending timeout belongs to the call in `frame`."""
        return PENDING_EXCEPTIONS.get(threading.get_ident(), (None, None))[1] is frame


class WallTimeout(CallTimeout):
    """Raised when a call exceeds the wall-clock limit given by `compute_wall_limit`."""


def compute_wall_limit(timeout: float) -> float:
    """Return the wall-clock seconds allowed to a call whose CPU limit is `timeout`."""
    return WALL_GRACE_SECONDS + WALL_FACTOR * timeout


def limit_calls[Function: Callable[..., object]](function: Function) -> Function:
    """Register `function`, whose last parameter is a timeout in CPU seconds, and return it unwrapped.

    After `start_watchdog`, `CallTimeout` is raised in a call that exceeds the timeout.
    """
    code = function.__code__
    _timeout_parameters[code] = code.co_varnames[code.co_argcount - 1]
    return function


def run_with_deadline[**Parameters, Result](
    deadline: Deadline,
    function: Callable[Parameters, Result],
    /,
    *arguments: Parameters.args,
    **keywords: Parameters.kwargs,
) -> Result:
    """Return `function(*arguments, **keywords)`, or raise `SearchTimeoutError` once `deadline` expires.

    The exception is asynchronous, like Ctrl-C: discard any object that `function` was modifying.
    """
    if not deadline.is_finite:
        return function(*arguments, **keywords)
    deadline.check_expiration()
    start_watchdog()

    def run_in_watched_frame() -> Result:
        frame = sys._getframe()
        try:
            _deadlines[frame] = deadline
            return function(*arguments, **keywords)
        finally:
            del _deadlines[frame], frame  # No call precedes this, so no exception can arrive before it.

    try:
        return run_in_watched_frame()
    finally:
        with _polling_lock:  # A poll that saw the frame raises its exception here, and not in the caller.
            pass


@functools.cache
def start_watchdog() -> None:
    """Start the daemon thread that enforces call timeouts and deadlines, once per process."""
    # A blocked thread executes no bytecode, so the exception is not raised until a signal unblocks it.
    can_wake = os.name == "posix" and threading.current_thread() is threading.main_thread()
    if can_wake:
        signal.signal(signal.SIGURG, lambda number, frame: None)
    threading.Thread(target=_poll_timeouts, args=(can_wake,), name="demur-watchdog", daemon=True).start()


def _reset_after_fork() -> None:
    global _polling_lock
    _polling_lock = threading.Lock()
    start_watchdog.cache_clear()


if os.name == "posix":
    os.register_at_fork(after_in_child=_reset_after_fork)


def _poll_timeouts(can_wake: bool) -> None:
    # Polls are counted instead of wall time, so that a suspended process does not time out.
    starts: dict[FrameType, tuple[float, int]] = {}
    poll_count = 0
    while True:
        time.sleep(_POLL_SECONDS)
        poll_count += 1
        now = time.process_time(), poll_count
        previous_starts, starts = starts, {}
        with _polling_lock:
            for thread_id, frame, is_importing in _iter_running_frames():
                exception_type: type[BaseException] | None = None
                if (parameter := _timeout_parameters.get(frame.f_code)) is not None:
                    start_cpu, start_poll = starts[frame] = previous_starts.get(frame, now)
                    timeout = frame.f_locals[parameter]
                    if now[0] - start_cpu >= timeout:
                        exception_type = CallTimeout
                    elif (poll_count - start_poll) * _POLL_SECONDS >= compute_wall_limit(timeout):
                        exception_type = WallTimeout
                    if exception_type is not None:
                        starts[frame] = now  # The call's exception handler must not be interrupted.
                # An interrupted import would leave a library half initialised for the rest of the run.
                elif (deadline := _deadlines.get(frame)) and deadline.is_expired and not is_importing:
                    exception_type = SearchTimeoutError
                if exception_type is not None:
                    _raise_in_thread(thread_id, exception_type, frame, can_wake)


def _raise_in_thread(
    thread_id: int, exception_type: type[BaseException], frame: FrameType, can_wake: bool
) -> None:
    """Raise `exception_type` asynchronously in the thread `thread_id` to unwind `frame`.

    Do nothing if a `KeyboardInterrupt` is pending in that thread. If `can_wake`, also interrupt a blocking
    system call of the main thread.
    """
    if PENDING_EXCEPTIONS.get(thread_id) == (KeyboardInterrupt, None):
        return
    PENDING_EXCEPTIONS[thread_id] = exception_type, frame
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), ctypes.py_object(exception_type))
    if can_wake and thread_id == threading.main_thread().ident:
        signal_main_thread(signal.SIGURG)


def _iter_running_frames() -> Iterator[tuple[int, FrameType, bool]]:
    """Yield (thread id, frame, is_importing) for each frame of each thread, innermost first.

    `is_importing` is true if the frame is executing an import, directly or through a callee. Frames that are
    suspended in a debugger are omitted.
    """
    for thread_id, innermost_frame in sys._current_frames().items():
        frame: FrameType | None = innermost_frame
        is_importing = False
        while frame is not None and (module_name := frame.f_globals.get("__name__")) != "bdb":
            is_importing |= module_name == "importlib._bootstrap"
            yield thread_id, frame, is_importing
            frame = frame.f_back
