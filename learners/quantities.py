"""The quantities of the sources, exactly as defined, for any class through its consistency test.

This module is the specification, and is not optimized. `given` restricts the class, so F^{x→y} is written
`concepts, given=[(x, y)]`.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, pairwise, product
from math import factorial, prod

from demur.internal.errors import InputError
from demur.learners.classes import ConceptClass
from demur.learners.classes.line import ONE, ZERO, LineClass
from demur.learners.distributions import Distribution, Weighted
from demur.learners.reference_labelling import Labelling, get_zero_label
from demur.learners.types import Label, Point, Sample


def count_labellings(concepts: ConceptClass, points: Collection[Point], given: Sample = ()) -> int:
    """Return the number of labellings of `points` by the concepts that are consistent with `given`."""
    return sum(
        concepts.consistent([*given, *zip(points, labels, strict=True)])
        for labels in product((0, 1), repeat=len(points))
    )


def is_shattered_set(concepts: ConceptClass, points: Collection[Point], given: Sample = ()) -> bool:
    """Return whether `concepts`, restricted to `given`, shatters `points` (thesis, Definition 2.1).

    Return False if `points` contains a duplicate.
    """
    return count_labellings(concepts, points, given) == 1 << len(points)


def is_in_disagreement(concepts: ConceptClass, x: Point, given: Sample = ()) -> bool:
    """Return whether `x` is in the disagreement region S₁(F) (thesis, Definition 2.4).

    F is `concepts` restricted to the examples `given`.
    """
    return is_shattered_set(concepts, [x], given)


def rho(concepts: ConceptClass, distribution: Distribution, k: int, given: Sample = ()) -> Fraction:
    """Return ρₖ(F, D), the probability that F shatters `k` independent draws (thesis, Definition 2.3).

    F is `concepts` restricted to the examples `given`, and D is `distribution`. Raise `InputError` if
    `distribution` is not `Weighted` and `concepts` is not a `LineClass`.
    """
    if isinstance(distribution, Weighted):
        mass = distribution.support
        subsets = (points for points in combinations(mass, k) if is_shattered_set(concepts, points, given))
        return factorial(k) * sum((prod((mass[x] for x in points), start=ONE) for points in subsets), ZERO)
    if not isinstance(concepts, LineClass):
        raise InputError(
            f"ρ is not known for the uniform distribution on class {concepts.name}. Give points and weights."
        )
    # Only the order of the draws among the given points matters, so it is enough to choose a gap for each.
    total = ZERO
    for gaps in combinations_with_replacement(pairwise(sorted({ZERO, ONE, *(x for x, _ in given)})), k):
        if is_shattered_set(
            concepts, [a + (b - a) * Fraction(i, k + 1) for i, (a, b) in enumerate(gaps, 1)], given
        ):
            ordering_count = factorial(k) // prod(map(factorial, Counter(gaps).values()))
            total += ordering_count * prod(b - a for a, b in gaps)
    return total


def gamma_set(
    concepts: ConceptClass, sample: Sample, reference: Labelling = get_zero_label, given: Sample = ()
) -> frozenset[Point]:
    """Return Γ(S, F, f) for the set S of examples in `sample` (thesis, Definition 2.23).

    F is `concepts` restricted to the examples `given`, and f is `reference`.
    """
    s = set(sample)
    s_f = {(x, y) for x, y in s if reference(x) != y}
    return frozenset(x for x, y in s if is_in_disagreement(concepts, x, [*given, *(s_f - {(x, y)})]))


def gamma(
    concepts: ConceptClass, sample: Sample, reference: Labelling = get_zero_label, given: Sample = ()
) -> int:
    """Return γ(S, F, f), the size of `gamma_set(concepts, sample, reference, given)`.

    With `given=[(x, f(x))]`, the result is a₀ of Algorithm 3.
    """
    return len(gamma_set(concepts, sample, reference, given))


def compute_bounding_box(history: Sample) -> list[tuple[Fraction, Fraction]]:
    """Return the intervals (aᵢ, bᵢ) that bound the positives of `history` (Algorithm 4, line 15).

    Return an empty list if `history` has no positive.
    """
    return [(min(axis), max(axis)) for axis in zip(*(x for x, y in history if y == 1), strict=True)]


def box_witnesses(history: Sample, x: Point) -> frozenset[int]:
    """Return the indices s of the rounds in `history` that satisfy Algorithm 4, line 8, for `x`."""
    box = compute_bounding_box(history)
    return frozenset(
        s
        for s, (x_s, _) in enumerate(history)
        if any(x[i] <= x_s[i] < a or b < x_s[i] <= x[i] for i, (a, b) in enumerate(box))
    )


def find_live_evidence(history: Sample) -> frozenset[tuple[int, int]]:
    """Return the (round, coordinate) pairs of `history` outside [aᵢ, bᵢ], which can still be witnesses."""
    box = compute_bounding_box(history)
    return frozenset(
        (s, i)
        for s, (x, _) in enumerate(history)
        for i, c in enumerate(x)
        if not box or not box[i][0] <= c <= box[i][1]
    )


def phi(concepts: ConceptClass, label: Label, points: Iterable[Point], labelled: Iterable[Point]) -> int:
    """Return Φ_ℓ(U, S) for ℓ = `label`, U = `points` and S = `labelled` (paper, Section 4).

    This is the number of labellings of U by the concepts that label all of S as ℓ.
    """
    return count_labellings(concepts, set(points), [(x, label) for x in labelled])


def find_voters(
    concepts: ConceptClass, sample: Sample, x: Point, label: Label, size: int = 2
) -> dict[tuple[Point, ...], int]:
    """Return the subsets of S^ℓ that vote for labelling `x` as ℓ, each with its decrease in Φ.

    S is `sample`, ℓ is `label`, and each subset has `size` points.
    """
    same_label_points = dict.fromkeys(z for z, y in sample if y == label)
    other_points = {z for z, y in sample if y != label}
    return {
        subset: drop
        for subset in combinations(same_label_points, size)
        if (
            drop := phi(concepts, 1 - label, subset, other_points)
            - phi(concepts, 1 - label, subset, other_points | {x})
        )
    }


def votes(concepts: ConceptClass, sample: Sample, x: Point, label: Label, size: int = 2) -> int:
    """Return the vote count ρ_{−ℓ}(x, S^ℓ, S^{−ℓ}) for S = `sample` and ℓ = `label` (paper, Section 4).

    The sum is over unordered subsets of `size` distinct points.
    """
    return sum(find_voters(concepts, sample, x, label, size).values())
