"""Exceptions that carry the result of a long run, so that an interrupt or a write error preserves it."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from demur.internal.errors import InputError


class Interrupted(KeyboardInterrupt):
    """Raised when Ctrl-C stops a search. `result` is the partial result of the search."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


class SaveError(InputError):
    """Raised when an output file cannot be written. `result` holds the completed computation's result."""

    def __init__(self, message: str, result: Any) -> None:
        super().__init__(message)
        self.result = result


@contextlib.contextmanager
def recover_partial_result[Result](run: Callable[[], Result]) -> Iterator[Result]:
    """Yield the return value of `run()`.

    If `run` raises `Interrupted` or `SaveError`, yield the exception's `result` instead, and re-raise the
    exception after the block, even if the block raises `SystemExit`.
    """
    try:
        result = run()
    except (Interrupted, SaveError) as error:
        with contextlib.suppress(SystemExit):
            yield error.result
        raise
    yield result
