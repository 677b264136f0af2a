"""The base point sampler, which generates points of a concept class from a move kind and the history."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from demur.learners.classes import ConceptClass
from demur.learners.game import NO_TARGET
from demur.learners.types import Example, Label, Point, Prediction, Target

type Ray = Callable[[int], Point]
"""Maps a step count 1, 2, 3, ... to the point at that distance from an anchor."""

_MAX_ATTEMPTS = 6
_HISTORY_WINDOW = 24
"""The number of examples passed to `candidates`, whose result may grow polynomially with that number."""


class PointSampler:
    """A sampler for any concept class, based on its `candidates`. Subclasses exploit a specific geometry."""

    def __init__(self, concepts: ConceptClass, rng: Random, target: Target = NO_TARGET) -> None:
        self.concepts = concepts
        self.rng = rng
        self.target = target
        self.version_space = concepts.create_version_space()
        self.history: list[Example] = []
        self._candidates: Sequence[Point] = ()

    def add_example(self, x: Point, y: Label) -> bool:
        """Record `x` with its true label `y`, and return whether `x` was in the disagreement region."""
        self.history.append((x, y))
        self._candidates = ()
        return self.version_space.add(x, y)

    def get_forced_label(self, x: Point) -> Prediction:
        """Return the label of `x` under `target` if set, or else the label that `history` forces, or None."""
        if self.target is NO_TARGET:
            return self.version_space.get_forced_label(x)
        return self.concepts.label(self.target, x)

    def iter_points(self, kind: str, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield points for a move of `kind` with `label`, of which the caller takes at most `max_rounds`.

        Points are generated lazily, so each one can depend on the rounds added before it.
        """
        burst_generators = {
            "cell": self.iter_cell_points,
            "fan": self.iter_fan_points,
            "chain": self.iter_chain_points,
        }
        if kind in burst_generators:
            return burst_generators[kind](label, max_rounds)
        point_generators = {
            "open": self.draw_unforced_point,
            "tie": self.draw_degenerate_point,
            "repeat": self.draw_repeated_point,
        }
        return iter(point_generators.get(kind, self.draw_any_point), None)

    def draw_probe_point(self) -> Point:
        """Return a point for a look-ahead query: in the disagreement region, degenerate or arbitrary."""
        roll = self.rng.random()
        return (
            self.draw_unforced_point()
            if roll < 0.55
            else self.draw_degenerate_point()
            if roll < 0.9
            else self.draw_any_point()
        )

    def draw_any_point(self) -> Point:
        if not self._candidates:
            self._candidates = self.concepts.domain or self.concepts.candidates(
                self.history[-_HISTORY_WINDOW:]
            )
        return self.rng.choice(self._candidates)

    def draw_nearby_point(self) -> Point:
        """Return a point that is likely to be in the disagreement region."""
        return self.draw_any_point()

    def draw_unforced_point(self) -> Point:
        for _ in range(_MAX_ATTEMPTS):
            if self.version_space.get_forced_label(x := self.draw_nearby_point()) is None:
                break
        return x

    def draw_repeated_point(self) -> Point:
        return self.rng.choice(self.history)[0] if self.history else self.draw_any_point()

    def draw_degenerate_point(self) -> Point:
        return self.draw_any_point() if self.rng.random() < 0.7 else self.draw_repeated_point()

    def iter_cell_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        return iter(self.draw_unforced_point, None)

    def iter_fan_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        """Yield points of the disagreement region on which `label` forces few other labels.

        Among `_MAX_ATTEMPTS` random candidates, each yielded point maximizes the number of candidates that
        remain in the disagreement region. The stream is infinite, and `max_rounds` is unused.
        """
        while True:
            points = list(dict.fromkeys(self.draw_unforced_point() for _ in range(_MAX_ATTEMPTS)))
            yield max(points, key=lambda x: self._count_remaining_unforced_points(x, label, points))

    def _count_remaining_unforced_points(self, x: Point, label: Label, points: list[Point]) -> int:
        if self.version_space.get_forced_label(x) is not None or self.get_forced_label(x) == 1 - label:
            return -1
        restricted_space = self.version_space.create_restricted_copy(x, label)
        return sum(restricted_space.get_forced_label(other) is None for other in points)

    def iter_chain_points(self, label: Label, max_rounds: int) -> Iterator[Point]:
        return self.iter_fan_points(label, max_rounds)

    def list_rays(self, label: Label) -> list[Ray]:
        """Return the rays that start at points with `label`, in the order in which to search them."""
        return []
