"""Draws from Hypothesis strategies through `fuzz_one_input`, with bytes from a seeded generator.

Hypothesis's own generator mixes in the constants of every loaded local module, and shares caches with the
user's tests. The fuzzing interface depends on its bytes alone.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Any, Self

import hypothesis
from hypothesis.strategies import SearchStrategy

from demur.properties.search.shrinker import Shrinker

_BUFFER_SIZE = 8192
_ATTEMPTS_PER_TRIAL = 4
"""The maximum number of draws per trial. A rejected or duplicate draw does not count as a trial."""
_MAX_CONSECUTIVE_REPEATS = 100
_UNBOUNDED_INTEGER_BYTES = 16

type _Choices = tuple[bytes, ...]
"""The bytes of each primitive choice that generated a value."""


class _RecordingBuffer(bytes):
    """A fuzzer input that records each slice in `choices`, and optionally biases the slice by its width.

    With uniform bytes, a wide integer would almost never have a small magnitude.
    """

    choices: list[bytes]
    _rng: Random | None
    _zero_probability: float

    @classmethod
    def from_random(cls, rng: Random) -> Self:
        buffer = cls(rng.randbytes(_BUFFER_SIZE))
        buffer.choices, buffer._rng, buffer._zero_probability = [], rng, rng.choice((0, 0, 0.05, 0.2))
        return buffer

    @classmethod
    def from_choices(cls, choices: _Choices) -> Self:
        buffer = cls(b"".join(choices).ljust(_BUFFER_SIZE, b"\0"))
        buffer.choices, buffer._rng = [], None
        return buffer

    def __getitem__(self, index: Any) -> Any:
        choice = super().__getitem__(index)
        if isinstance(choice, bytes):
            if self._rng is not None:
                choice = self._bias_choice(choice, self._rng)
            self.choices.append(choice)
        return choice

    def _bias_choice(self, uniform: bytes, rng: Random) -> bytes:
        """Return `uniform`, or a replacement of equal length that is chosen with `rng`.

        The replacement is zero, an earlier entry of `choices`, or a number with a small magnitude.
        """
        width, roll = len(uniform), rng.random()
        if width == 1:
            return b"\0" if roll < self._zero_probability else uniform
        if roll < 0.1 and (earlier := [choice for choice in self.choices if len(choice) == width]):
            return rng.choice(earlier)
        if roll < (0.5 if width < 8 else 0.2):
            return uniform
        magnitude = rng.getrandbits(rng.randint(0, min(rng.choice((4, 8, 16, 64)), 8 * width)))
        if width == _UNBOUNDED_INTEGER_BYTES:  # Zero is the middle of that range.
            magnitude = (1 << 8 * width - 1) + rng.choice((-1, 1)) * magnitude
        return magnitude.to_bytes(width)


def _create_decoder[T](strategy: SearchStrategy[T]) -> Callable[[bytes], tuple[bytes, T] | None]:
    """Return a function that decodes a buffer to (canonical bytes, value of `strategy`).

    The function returns None if `strategy` rejects the buffer.
    """
    values: list[T] = []

    # Every setting that affects fuzzing is given, so that the user's profile has no effect.
    @hypothesis.seed(0)
    @hypothesis.settings(
        database=None,
        backend="hypothesis",
        observability=None,
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def receive_value(value: T) -> None:
        values.append(value)

    fuzz_one_input = receive_value.hypothesis.fuzz_one_input  # type: ignore[attr-defined]

    def decode_buffer(buffer: bytes) -> tuple[bytes, T] | None:
        canonical_bytes = fuzz_one_input(buffer)
        return None if canonical_bytes is None else (canonical_bytes, values.pop())

    return decode_buffer


def _lower_choices(choices: _Choices, index: int) -> Iterator[_Choices]:
    """Yield variants of `choices` in which the choice at `index` is nearer to zero."""
    if index < len(choices):
        width = len(choices[index])
        origin = 1 << 8 * width - 1 if width == _UNBOUNDED_INTEGER_BYTES else 0
        offset = int.from_bytes(choices[index]) - origin
        sign, magnitude = (-1 if offset < 0 else 1), abs(offset)
        for smaller in dict.fromkeys((0, 1, magnitude >> magnitude.bit_length() // 2 + 1, magnitude // 2)):
            if smaller < magnitude:
                yield (*choices[:index], (origin + sign * smaller).to_bytes(width), *choices[index + 1 :])


def _shrink_choices(
    choices: _Choices, confirm: Callable[[_Choices], _Choices | None], max_attempts: int
) -> None:
    shrinker = Shrinker(choices, confirm, max_attempts)

    def run_passes() -> None:
        index = 0
        while index < len(shrinker.best):
            shrinker.run_pass(lambda best, index=index: _lower_choices(best, index))  # type: ignore[misc]
            index += 1
        shrinker.delete_chunks(len, lambda best, start, stop: best[:start] + best[stop:])

    shrinker.repeat_passes_until_stable(run_passes)


def run_hypothesis_search[T](
    strategy: SearchStrategy[T],
    is_failing: Callable[[T], bool],
    *,
    trials: int,
    seed: int = 0,
    max_shrinks: int = 300,
) -> None:
    """Call `is_failing` on up to `trials` distinct values of `strategy`, generated from `seed`.

    After `is_failing` first returns True, call `is_failing` on at most `max_shrinks` simpler values.
    """
    # Hypothesis refuses `given` in a thread that is running one of the user's Hypothesis tests.
    with ThreadPoolExecutor(1) as executor:
        decode = executor.submit(_create_decoder, strategy).result()
    rng = Random(seed)
    seen: set[bytes] = set()
    smallest = b""

    def confirm_candidate(choices: _Choices) -> _Choices | None:
        nonlocal smallest
        decoded = decode(buffer := _RecordingBuffer.from_choices(choices))
        if (
            decoded is None
            or decoded[0] in seen
            or (len(decoded[0]), decoded[0]) >= (len(smallest), smallest)
        ):
            return None
        seen.add(decoded[0])
        if not is_failing(decoded[1]):
            return None
        smallest = decoded[0]
        return tuple(buffer.choices)

    repeat_count = 0
    for attempt in range(_ATTEMPTS_PER_TRIAL * trials):
        if len(seen) == trials or repeat_count == _MAX_CONSECUTIVE_REPEATS:
            return
        buffer = _RecordingBuffer.from_random(rng) if attempt else _RecordingBuffer.from_choices(())
        if (decoded := decode(buffer)) is None:
            continue
        if decoded[0] in seen:
            repeat_count += 1
            continue
        seen.add(decoded[0])
        repeat_count = 0
        if is_failing(decoded[1]):
            smallest = decoded[0]
            _shrink_choices(tuple(buffer.choices), confirm_candidate, max_shrinks)
            return
