"""The base class and helpers of the named adversaries."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

from demur.internal.errors import InputError
from demur.learners.classes import KINDS, ConceptClass
from demur.learners.game import View
from demur.learners.types import Point


class ScriptedAdversary(ABC):
    """An adversary whose moves come from the generator `iter_moves`, which may read the view between moves.

    After `iter_moves` is exhausted, nature draws each point. If the game has no distribution, the last point
    is repeated instead.
    """

    _view: View

    @abstractmethod
    def iter_moves(self, view: View) -> Iterator[Point | None]: ...

    @cached_property
    def _move_iterator(self) -> Iterator[Point | None]:
        view = self._view
        yield from self.iter_moves(view)
        while view.distribution is not None:
            yield None
        last_point = view.history[-1][0] if view.history else view.concepts.candidates([])[0]
        while True:
            yield last_point

    def move(self, view: View) -> Point | None:
        self._view = view
        return next(self._move_iterator)


class Nature:
    """The adversary that never injects, so that every point is drawn from the distribution."""

    draws = True

    def move(self, view: View) -> None:
        return None


def require_class[Class: ConceptClass](concepts: ConceptClass, required_type: type[Class]) -> Class:
    """Return `concepts`. Raise `InputError` unless `concepts` is an instance of `required_type`."""
    if not isinstance(concepts, required_type):
        kinds = " or ".join(kind for kind, member in KINDS.items() if issubclass(member, required_type))
        raise InputError(f"it does not support class {concepts.name}. It needs {kinds}.")
    return concepts
