"""The Python values of options and of finite functions. Part of the trusted base."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.sorts import Sort


@dataclass(frozen=True)
class Some:
    """A present option whose `content` is None or a `Some`.

    Any other present option is represented by its content, and the absent option by None.
    """

    content: Any


def wrap_option(content: Any) -> Any:
    """Return the present option that contains `content`. The result is never None, even if `content` is."""
    return Some(content) if content is None or isinstance(content, Some) else content


def unwrap_option(option: Any) -> Any:
    """Return the content of `option`. Raise `UndecidedError` if `option` is None, the absent option."""
    if option is None:
        raise UndecidedError("a part of an empty list or option")
    return option.content if isinstance(option, Some) else option


@dataclass(frozen=True)
class Table:
    """A function that maps each input in `entries` to its listed value, and all other inputs to `default`.

    The key of a function with several arguments is the tuple of those arguments.
    """

    entries: tuple[tuple[Any, Any], ...]
    default: Any

    @cached_property
    def _lookup(self) -> dict[Any, Any]:
        return dict(self.entries)

    def __call__(self, *inputs: Any) -> Any:
        return self._lookup.get(inputs[0] if len(inputs) == 1 else inputs, self.default)


def is_comparable_sort(sort: Sort) -> bool:
    """Return whether Python's `==` on the values of `sort` coincides with equality in the logic."""
    is_opaque = sort.has_constructor("Function") or sort.has_constructor("Distribution")
    return not is_opaque and all(map(is_comparable_sort, sort.arguments))


def is_predicate(sort: Sort) -> bool:
    """Return whether `sort` is a function sort with one input and the result sort Bool."""
    return (
        sort.has_constructor("Function")
        and len(sort.arguments) == 2
        and sort.arguments[1].has_constructor("Bool")
    )


def is_concept(sort: Sort) -> bool:
    return is_predicate(sort) and not sort.arguments[0].has_constructor("Function")


def is_class(sort: Sort) -> bool:
    return is_predicate(sort) and is_concept(sort.arguments[0])
