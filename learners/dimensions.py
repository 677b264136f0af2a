"""The VC dimension, Littlestone dimension and star number of a class on finitely many points."""

from collections.abc import Iterable
from functools import cache

from demur.internal.errors import InputError
from demur.learners.types import Point
lazy from demur.learners.classes.base import ConceptClass


def _build_concept_masks(
    concepts: ConceptClass, points: Iterable[Point] | None
) -> tuple[frozenset[int], int]:
    """Return the labellings of `points` by `concepts` as bit masks, and the number of distinct points.

    `points` defaults to `concepts.domain`. Raise `InputError` if both are None.
    """
    if points is None and (points := concepts.domain) is None:
        raise InputError(f"class {concepts.name} has no finite domain. Give the points to restrict it to.")
    distinct = set(points)
    rows = (sum(y << i for i, (_, y) in enumerate(sample)) for sample in concepts.iter_labellings(distinct))
    return frozenset(rows), len(distinct)


def vc_dimension(concepts: ConceptClass, points: Iterable[Point] | None = None) -> int:
    """Return the size of the largest subset of `points` that `concepts` shatters (thesis, Definition 2.1).

    `points` defaults to `concepts.domain`. Raise `InputError` if both are None.
    """
    rows, size = _build_concept_masks(concepts, points)
    best, pending = 0, [0]
    while pending and 2 ** (best + 1) <= len(rows):
        subset_mask = pending.pop()
        if len({row & subset_mask for row in rows}) == 2 ** subset_mask.bit_count():
            best = max(best, subset_mask.bit_count())
            pending += (subset_mask | 1 << i for i in range(subset_mask.bit_length(), size))
    return best


def littlestone_dimension(concepts: ConceptClass, points: Iterable[Point] | None = None) -> int:
    """Return the maximum depth of a mistake tree on `points` that `concepts` shatters.

    This is Definition 2.2 of the thesis. `points` defaults to `concepts.domain`. Raise `InputError` if both
    are None.
    """
    all_rows, size = _build_concept_masks(concepts, points)

    @cache
    def shatters_tree(rows: frozenset[int], depth: int) -> bool:
        if len(rows) < 1 << depth or depth == 0:
            return len(rows) >= 1 << depth
        splits = (frozenset(row for row in rows if row >> i & 1) for i in range(size))
        return any(
            shatters_tree(ones, depth - 1) and shatters_tree(rows - ones, depth - 1) for ones in splits
        )

    dimension = 0
    while shatters_tree(all_rows, dimension + 1):
        dimension += 1
    return dimension


def star_number(concepts: ConceptClass, points: Iterable[Point] | None = None) -> int:
    """Return the size of the largest star set of `concepts` among `points`.

    For each point x of a star set, some concept differs from a fixed centre concept at x and at no other
    point of the set. `points` defaults to `concepts.domain`. Raise `InputError` if both are None.
    """
    rows, size = _build_concept_masks(concepts, points)
    best = 0
    for centre in rows:
        differences = [row ^ centre for row in rows]
        pending = [0]
        while pending:
            subset_mask = pending.pop()
            if subset_mask.bit_count() + size - subset_mask.bit_length() <= best:
                continue
            singletons = {
                part for difference in differences if (part := difference & subset_mask).bit_count() == 1
            }
            if len(singletons) == subset_mask.bit_count():
                best = max(best, len(singletons))
                pending += (subset_mask | 1 << i for i in reversed(range(subset_mask.bit_length(), size)))
    return best
