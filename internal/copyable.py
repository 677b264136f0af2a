"""A mixin that provides a fast, mostly shallow `copy()` method."""

from typing import ClassVar, Self


class Copyable:
    """A mixin whose `copy()` copies the attributes named in `_mutable`, and shares all others."""

    _mutable: ClassVar[tuple[str, ...]] = ()

    def copy(self) -> Self:
        clone = object.__new__(type(self))
        clone.__dict__ = attributes = self.__dict__.copy()
        for name in self._mutable:
            attributes[name] = attributes[name].copy()
        return clone
