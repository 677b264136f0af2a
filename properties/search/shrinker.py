"""The greedy shrink loop. Callers supply the failure test and the passes that propose smaller values."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

type ShrinkPass[Value] = Callable[[Value], Iterable[Value]]
"""A function that maps a value to smaller candidates, in the order in which to test them."""


def iter_chunk_sizes(length: int) -> Iterator[int]:
    """Yield `length` and its successive halves, rounded up, down to 1. Yield nothing if `length` is 0."""
    while length:
        yield length
        length = (length + 1) // 2 if length > 1 else 0


@dataclass
class Shrinker[Value]:
    """A greedy shrinker. `best` is the smallest failing value so far, even after an interrupt."""

    best: Value
    confirm: Callable[[Value], Value | None]
    """Returns None if a candidate does not fail, and otherwise the value to store in `best`."""
    remaining_cost: int
    """The remaining budget. Shrinking stops at 0, so that its result does not depend on a clock."""
    get_cost: Callable[[Value], int] = lambda candidate: 1

    def try_candidate(self, candidate: Value) -> bool:
        """Update `best` and return True if `confirm` accepts `candidate`.

        Return False if `confirm` returns None or `remaining_cost` is not positive.
        """
        if self.remaining_cost <= 0:
            return False
        self.remaining_cost -= self.get_cost(candidate)
        if (confirmed := self.confirm(candidate)) is None:
            return False
        self.best = confirmed
        return True

    def run_pass(self, shrink_pass: ShrinkPass[Value]) -> None:
        """Store the first failing candidate of `shrink_pass` in `best`, and restart the pass.

        Stop when no candidate fails or `remaining_cost` is not positive.
        """
        candidates = iter(shrink_pass(self.best))
        while self.remaining_cost > 0 and (candidate := next(candidates, None)) is not None:
            if self.try_candidate(candidate):
                candidates = iter(shrink_pass(self.best))

    def delete_chunks(
        self, get_length: Callable[[Value], int], delete_range: Callable[[Value, int, int], Value]
    ) -> None:
        """Delete chunks of decreasing size from a sequence in `best`, wherever the result still fails.

        `get_length(value)` returns the sequence's length, and `delete_range(value, start, stop)` returns
        `value` without that index range.
        """
        for chunk_size in iter_chunk_sizes(get_length(self.best)):
            start = 0
            while self.remaining_cost > 0 and start < get_length(self.best):
                if not self.try_candidate(delete_range(self.best, start, start + chunk_size)):
                    start += chunk_size

    def repeat_passes_until_stable(self, run_passes: Callable[[], None]) -> None:
        """Call `run_passes` repeatedly until one call leaves `best` unchanged."""
        previous = None
        while previous != self.best:
            previous = self.best
            run_passes()
