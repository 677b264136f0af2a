"""The deadline of a search, by the wall clock or by CPU time, and the exception that ends the search."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self


class SearchTimeoutError(BaseException):
    """Raised when a `Deadline` expires. As a `BaseException`, it is not caught by `except Exception`."""


@dataclass(frozen=True)
class Deadline:
    """The time limit `end`, as measured by `clock`. The default instance never expires."""

    end: float = math.inf
    clock: Callable[[], float] = time.time

    @classmethod
    def from_wall_seconds(cls, seconds: float) -> Self:
        """Return a wall-clock deadline `seconds` from now, which is also valid in worker processes."""
        return cls(time.time() + seconds)

    @classmethod
    def from_cpu_seconds(cls, seconds: float) -> Self:
        """Return a deadline `seconds` of this process's CPU time from now, valid only in this process."""
        return cls(time.process_time() + seconds, time.process_time)

    @property
    def is_finite(self) -> bool:
        return self.end < math.inf

    @property
    def is_expired(self) -> bool:
        return self.clock() >= self.end

    @property
    def remaining_seconds(self) -> float:
        """The seconds until `end`, or zero once the deadline has expired."""
        return max(0.0, self.end - self.clock())

    def check_expiration(self) -> None:
        """Raise `SearchTimeoutError` if `clock()` has reached `end`."""
        if self.clock() >= self.end:
            raise SearchTimeoutError

    def take_fraction(self, fraction: float) -> Self:
        """Return a deadline that expires after `fraction` (above 0) of `remaining_seconds`."""
        return self.limit_duration(fraction * self.remaining_seconds)

    def limit_duration(self, seconds: float) -> Self:
        """Return a copy of this deadline whose `end` is the minimum of `end` and `clock() + seconds`."""
        return replace(self, end=min(self.end, self.clock() + seconds))


NO_DEADLINE = Deadline()
