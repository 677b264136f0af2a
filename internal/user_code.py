"""Calls user code, and reports its exceptions and timeouts with their file and line."""

import functools
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from demur.internal.errors import UserCodeError
from demur.internal.interrupts import PENDING_EXCEPTIONS, raise_pending_exception
from demur.internal.timeout import CallTimeout, WallTimeout, compute_wall_limit, limit_calls, start_watchdog

CALL_TIMEOUT = 10.0
"""The default timeout of one call, in CPU seconds."""

MAX_PRINTED_LINES = 200


class _CappedOutput:
    """A replacement for stdout that forwards to stderr, and drops lines after `MAX_PRINTED_LINES`."""

    line_count = 0

    def write(self, text: str) -> int:
        if self.line_count < MAX_PRINTED_LINES:
            sys.stderr.write(text)
            self.line_count += text.count("\n")
            if self.line_count >= MAX_PRINTED_LINES:
                sys.stderr.write(
                    "demur: hiding the rest of what your code prints. Print to stderr to see it all.\n"
                )
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


_CAPPED_OUTPUT = _CappedOutput()


@limit_calls
def call_user_code[T](
    function: Callable[..., T], arguments: tuple[Any, ...] = (), timeout: float = CALL_TIMEOUT
) -> T:
    """Return `function(*arguments)`, with its stdout redirected to stderr.

    Raise `UserCodeError` with the source location if `function` raises or exits. After
    `enable_call_timeouts`, also raise `UserCodeError` if the call exceeds `timeout` CPU seconds or
    `compute_wall_limit(timeout)` wall-clock seconds.
    """
    stdout, sys.stdout = sys.stdout, _CAPPED_OUTPUT
    try:
        try:
            return function(*arguments)
        finally:
            if PENDING_EXCEPTIONS:  # A bare `except` in `function` may have caught Ctrl-C or a timeout.
                raise_pending_exception()
    except UserCodeError:
        raise
    except CallTimeout as error:
        if not error.targets_frame(sys._getframe()):
            raise
        limit, cause = f"{timeout:g} s of CPU time", "an infinite loop"
        if isinstance(error, WallTimeout):
            limit, cause = f"{compute_wall_limit(timeout):g} s of wall time", "a blocking call"
        raise UserCodeError(
            f"{_format_error_location(error.__context__ or error, function)}: "
            f"{get_display_name(function)} did not return within {limit}. "
            f"Look for {cause} there, or raise --call-timeout."
        ) from None
    except (Exception, SystemExit) as error:
        description = (
            f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}".rstrip(": .")
        )
        raise UserCodeError(
            f"{_format_error_location(error, function)}: {get_display_name(function)} raised {description}."
        ) from error
    finally:
        sys.stdout = stdout


def reset_print_limit() -> None:
    _CAPPED_OUTPUT.line_count = 0


def enable_call_timeouts() -> None:
    """Start the watchdog thread, which enforces the `timeout` of `call_user_code` in this process.

    Every wrapper of a user's object must call this function.
    """
    start_watchdog()


def get_display_name(value: Any) -> str:
    while isinstance(value, functools.partial):
        value = value.func
    name: str = getattr(value, "__qualname__", type(value).__qualname__)
    return name.rpartition("<locals>.")[2]


def format_definition_location(definition: Any) -> str:
    """Return the file and line of the function `definition`, or of the first method of a class.

    Return "your code" if `definition` has no Python code object.
    """
    while isinstance(definition, functools.partial):
        definition = definition.func
    for member in vars(definition).values() if isinstance(definition, type) else [definition]:
        if code := getattr(inspect.unwrap(member), "__code__", None):
            return format_location(code.co_filename, code.co_firstlineno)
    return "your code"


@functools.cache
def is_user_file(filename: str) -> bool:
    """Return whether `filename` is outside demur, the standard library and installed packages."""
    path = Path(filename)
    demur_directories = [
        Path(directory)
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] == "demur"
        for directory in getattr(module, "__path__", ())
    ]
    return not (
        filename.startswith(("<frozen", "<string>"))
        or {"site-packages", "dist-packages"} & set(path.parts)
        or any(path.is_relative_to(directory) for directory in [Path(os.__file__).parent, *demur_directories])
    )


def _format_error_location(error: BaseException, function: Any) -> str:
    if isinstance(error, SyntaxError) and error.filename and is_user_file(error.filename):
        return format_location(error.filename, error.lineno or 1)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_user_file(frame.f_code.co_filename):
            return format_location(frame.f_code.co_filename, line)
    return format_definition_location(function)


def format_location(filename: str, line: int) -> str:
    path = Path(filename)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}, line {line}"
