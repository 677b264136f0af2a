"""A sorted set with range counting and range deletion, which is fast to copy while it is small."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, MutableSequence
from itertools import chain
from typing import Any

_MAX_BLOCK_SIZE = 2048


class SortedSet:
    """A set of keys stored in sorted blocks. Block i holds the keys in [`_bounds[i - 1]`, `_bounds[i]`).

    Only an empty set has an empty block. Every range argument includes `low` and excludes `high`.
    """

    __slots__ = ("_blocks", "_bounds", "size")

    def __init__(self, *, packed: bool = False) -> None:
        """Create an empty set. If `packed`, store 32-bit integer keys in arrays to reduce cache misses."""
        self._blocks: list[MutableSequence[Any]] = [array("i") if packed else []]
        self._bounds: list[Any] = []
        self.size = 0

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._blocks)

    def to_tuple(self) -> tuple[Any, ...]:
        return tuple(self if self._bounds else self._blocks[0])

    def copy(self) -> SortedSet:
        clone = SortedSet.__new__(SortedSet)
        clone._blocks = [block[:] for block in self._blocks]
        clone._bounds = self._bounds.copy()
        clone.size = self.size
        return clone

    def add(self, key: Any, high: Any = None) -> None:
        """Insert `key`. If `high` is given, first delete every key in the range [`key`, `high`)."""
        i = bisect_right(self._bounds, key)
        block = self._blocks[i]
        j = bisect_left(block, key)
        next_key = block[j] if j < len(block) else self._get_first_key_after(i)
        if next_key is not None:
            if high is not None and next_key < high:
                self.delete_range(key, high)
                return self.add(key)
            if next_key == key:
                return
        block.insert(j, key)
        self.size += 1
        if len(block) > _MAX_BLOCK_SIZE:
            half = len(block) // 2
            self._blocks[i : i + 1] = block[:half], block[half:]
            self._bounds.insert(i, block[half])

    def find_floor(self, key: Any) -> Any:
        """Return the largest element that is at most `key`, or None."""
        i = bisect_right(self._bounds, key)
        block = self._blocks[i]
        if j := bisect_right(block, key):
            return block[j - 1]
        return self._blocks[i - 1][-1] if i else None

    def find_ceiling(self, key: Any) -> Any:
        """Return the smallest element that is at least `key`, or None."""
        i = bisect_right(self._bounds, key)
        block = self._blocks[i]
        if (j := bisect_left(block, key)) < len(block):
            return block[j]
        return self._get_first_key_after(i)

    def _get_first_key_after(self, i: int) -> Any:
        return self._blocks[i + 1][0] if i < len(self._bounds) else None

    def count_range(self, low: Any, high: Any) -> int:
        i = bisect_right(self._bounds, low)
        block = self._blocks[i]
        j = bisect_left(block, low)
        if j < len(block) and block[j] >= high:
            return 0
        k = bisect_right(self._bounds, high)
        return sum(map(len, self._blocks[i:k])) + bisect_left(self._blocks[k], high) - j

    def iter_range(self, low: Any, high: Any) -> Iterator[Any]:
        for block in self._blocks[bisect_right(self._bounds, low) : bisect_right(self._bounds, high) + 1]:
            yield from block[bisect_left(block, low) : bisect_left(block, high)]

    def delete_range(self, low: Any, high: Any) -> None:
        blocks, bounds = self._blocks, self._bounds
        for i in range(bisect_right(bounds, high), bisect_right(bounds, low) - 1, -1):
            block = blocks[i]
            start, stop = bisect_left(block, low), bisect_left(block, high)
            del block[start:stop]
            self.size -= stop - start
            if not block and bounds:
                del blocks[i], bounds[max(i - 1, 0)]

    def retain_range(self, low: Any, high: Any) -> None:
        """Delete every key outside the range [`low`, `high`)."""
        blocks, bounds = self._blocks, self._bounds
        if self.size and blocks[0][0] < low:
            self.delete_range(blocks[0][0], low)
        while self.size and blocks[-1][-1] >= high:
            stop = bisect_left(blocks[-1], high)
            self.size -= len(blocks[-1]) - stop
            del blocks[-1][stop:]
            if not stop and bounds:
                del blocks[-1], bounds[-1]
