"""The type aliases of the game, and the learner protocol."""

from collections.abc import Sequence
from typing import Any, Final, Protocol

type Point = Any
"""A hashable, exact value whose type depends on the concept class."""

type Target = Any
"""A hashable, exact value that identifies one concept of a class."""

type Label = int
type Prediction = int | None
type Example = tuple[Point, Label]
type Sample = Sequence[Example]

ABSTAIN: Final = None


class Learner(Protocol):
    """The learner protocol. The optional methods `copy()` and `state()` (hashable) speed up searches."""

    def predict(self, x: Point) -> Prediction: ...

    def update(self, x: Point, y: Label) -> None: ...
