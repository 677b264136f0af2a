"""A claim's search hints, which supply candidate values and never determine the truth of a case."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

type Hint = Any
"""A sequence of values, a Hypothesis strategy, or a function of other variables that returns either."""


@dataclass(frozen=True)
class Hints:
    values: Mapping[str, Hint] = field(default_factory=dict)
    propose: Callable[[], Iterable[Mapping[str, Any]]] | None = None
    effort: float = 1
