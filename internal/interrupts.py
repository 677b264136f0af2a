"""Propagates the `KeyboardInterrupt` of a SIGINT that a finalizer or a bare `except` would discard."""

import contextlib
import os
import signal
import sys
import threading
import weakref
from collections.abc import Iterator
from types import FrameType

_REDELIVERY_SECONDS = 0.02

PENDING_EXCEPTIONS: dict[int, tuple[type[BaseException], FrameType | None]] = {}
"""By thread: an asynchronous exception that may have been swallowed, and the frame that it must unwind."""


class _TrackedInterrupt(KeyboardInterrupt):
    """A `KeyboardInterrupt` that supports weak references, unlike its base class."""


def raise_pending_exception() -> None:
    """Raise the exception type in this thread's entry of `PENDING_EXCEPTIONS`, if there is an entry.

    If the entry's target frame has already returned, delete the entry instead.
    """
    if (pending := PENDING_EXCEPTIONS.get(threading.get_ident())) is None:
        return
    exception_type, target_frame = pending
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame is not target_frame:
        frame = frame.f_back
    if frame is target_frame:
        raise exception_type
    del PENDING_EXCEPTIONS[threading.get_ident()]


def acknowledge_interrupt() -> None:
    """Delete this thread's entry of `PENDING_EXCEPTIONS`, so that the interrupt is not raised again.

    Call this function first in an `except KeyboardInterrupt` handler that continues execution.
    """
    PENDING_EXCEPTIONS.pop(threading.get_ident(), None)


def signal_main_thread(signal_number: int) -> None:
    """Send `signal_number` to the main thread. On POSIX this also interrupts a blocking system call."""
    if os.name == "posix":
        signal.pthread_kill(threading.main_thread().ident or 0, signal_number)
    else:
        signal.raise_signal(signal_number)


@contextlib.contextmanager
def propagate_interrupts() -> Iterator[None]:
    """Raise `KeyboardInterrupt` from the block after Ctrl-C, even if code in the block suppresses it.

    Applies to SIGINT and SIGTERM if their handler is `signal.default_int_handler`, in the main thread only.
    """
    signal_numbers = [
        number
        for number in (signal.SIGINT, signal.SIGTERM)
        if signal.getsignal(number) is signal.default_int_handler
    ]
    if not signal_numbers or threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_hook = sys.unraisablehook

    def report_unraisable(unraisable: sys.UnraisableHookArgs) -> None:
        if not isinstance(unraisable.exc_value, KeyboardInterrupt):
            previous_hook(unraisable)

    try:
        sys.unraisablehook = report_unraisable
        for number in signal_numbers:
            signal.signal(number, _raise_interrupt)
        yield
    except (Exception, SystemExit) as error:
        if _is_interrupt_pending():  # Some libraries, such as ctypes, wrap the interrupt.
            raise KeyboardInterrupt from error
        raise
    else:
        if _is_interrupt_pending():
            raise KeyboardInterrupt
    finally:
        acknowledge_interrupt()
        for number in signal_numbers:
            signal.signal(number, signal.default_int_handler)
        sys.unraisablehook = previous_hook


def _is_interrupt_pending() -> bool:
    return PENDING_EXCEPTIONS.get(threading.main_thread().ident or 0) == (KeyboardInterrupt, None)


def _raise_interrupt(signal_number: int, frame: FrameType | None) -> None:
    PENDING_EXCEPTIONS[threading.get_ident()] = KeyboardInterrupt, None
    # A local variable would form a cycle with the traceback, and so delay the finalizer.
    raise _create_tracked_interrupt(signal_number)


def _create_tracked_interrupt(signal_number: int) -> KeyboardInterrupt:
    """Return a `KeyboardInterrupt` whose finalizer resends `signal_number` if the interrupt is pending."""
    interrupt = _TrackedInterrupt()
    weakref.finalize(interrupt, _schedule_redelivery, signal_number).atexit = False
    return interrupt


def _schedule_redelivery(signal_number: int) -> None:
    def resend_signal() -> None:
        if _is_interrupt_pending():
            signal_main_thread(signal_number)

    # A signal that is sent at once would be handled in this finalizer, and be discarded again.
    if _is_interrupt_pending():
        threading.Timer(_REDELIVERY_SECONDS, resend_signal).start()
