"""Sorts, which are the types of terms."""

from dataclasses import dataclass
from functools import cache, cached_property

from demur.internal.errors import InputError


class TermError(InputError):
    """Raised if a term, statement or proof step is ill formed."""


@dataclass(frozen=True)
class Sort:
    """A non-empty set of values. A generic sort is a type variable, which any sort can instantiate."""

    name: str
    arguments: tuple[Sort, ...] = ()
    generic: bool = False

    @cached_property
    def _hash(self) -> int:
        return hash((self.name, self.arguments, self.generic))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Sort], tuple[object, ...]]:
        """Return the pickle data without `_hash`, because string hashes differ between processes."""
        return Sort, (self.name, self.arguments, self.generic)

    def __str__(self) -> str:
        if self.has_constructor("Function"):
            return f"({', '.join(map(str, self.arguments[:-1]))} → {self.arguments[-1]})"
        return self.name + (f"({', '.join(map(str, self.arguments))})" if self.arguments else "")

    def has_constructor(self, constructor: str) -> bool:
        return self.name == constructor and not self.generic


type Binding = dict[Sort, Sort]

BOOL = Sort("Bool")
INT = Sort("Int")
REAL = Sort("Real")


def make_generic_sort(name: str) -> Sort:
    return Sort(name, generic=True)


def list_of(element: Sort) -> Sort:
    """Return the sort of finite sequences of `element`. Its Python values are tuples."""
    return Sort("List", (element,))


def pair_of(first: Sort, second: Sort) -> Sort:
    return Sort("Pair", (first, second))


def option_of(value: Sort) -> Sort:
    """Return the sort of an optional `value`. In Python, the absent option is None."""
    return Sort("Option", (value,))


def function_of(*sorts: Sort) -> Sort:
    """Return the sort of the total functions from `sorts[:-1]` to `sorts[-1]`.

    Raise `TermError` if `sorts` has fewer than two entries.
    """
    if len(sorts) < 2:
        raise TermError("function_of needs the sorts of the arguments, then the sort of the result.")
    return Sort("Function", sorts)


def distribution_of(value: Sort) -> Sort:
    return Sort("Distribution", (value,))


@cache
def get_generic_sorts(sort: Sort) -> frozenset[Sort]:
    return frozenset([sort]) if sort.generic else frozenset().union(*map(get_generic_sorts, sort.arguments))


def specialize_sort(sort: Sort, binding: Binding) -> Sort:
    if sort.generic:
        return binding.get(sort, sort)
    if not (binding and sort.arguments):
        return sort
    return Sort(sort.name, tuple(specialize_sort(argument, binding) for argument in sort.arguments))


def match_sort(pattern: Sort, sort: Sort, binding: Binding) -> None:
    """Add to `binding` each unbound generic sort of `pattern`, mapped to the corresponding part of `sort`."""
    if pattern.generic:
        binding.setdefault(pattern, sort)
    elif sort.has_constructor(pattern.name) and len(pattern.arguments) == len(sort.arguments):
        for part, other in zip(pattern.arguments, sort.arguments, strict=True):
            match_sort(part, other, binding)
