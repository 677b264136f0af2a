"""A one-entry cache for functions of a point."""

from collections.abc import Callable
from functools import wraps

from demur.learners.types import Point


def cache_last_result[T](function: Callable[[Point], T]) -> Callable[[Point], T]:
    """Return a wrapper of `function` that caches the last result, keyed by the identity of the argument.

    A round queries one point several times, and an identity test is faster than hashing the point.
    """
    cache: list[tuple[Point, T]] = []

    @wraps(function)
    def call_cached(x: Point) -> T:
        for cached_point, result in cache:
            if cached_point is x:
                return result
        result = function(x)
        cache[:] = [(x, result)]
        return result

    return call_cached
