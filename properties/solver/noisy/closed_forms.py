"""Closed-form probabilities for Algorithm 6 on the uniform distribution. No learner is run.

`size` is the batch size M. `slack` is ⌊ΔM⌋, the maximum by which a retained threshold's error count may
exceed the smallest one.
"""

import collections
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, product
from math import comb

from flint import fmpq, fmpq_poly

THIRD = Fraction(1, 3)


def _compute_binomial_weights(trials: int, rate: Fraction) -> list[int]:
    """Return the probabilities of Binomial(`trials`, `rate`), multiplied by `rate.denominator ** trials`."""
    success_weight, failure_weight = rate.numerator, rate.denominator - rate.numerator
    weights = [failure_weight**trials]
    for k in range(trials):
        weights.append(weights[-1] * (trials - k) * success_weight // ((k + 1) * failure_weight))
    return weights


@lru_cache(maxsize=64)
def compute_binomial_tail(count: int, trials: int, rate: Fraction) -> Fraction:
    """Return P(Binomial(`trials`, `rate`) ≥ `count`), for `rate` < 1."""
    return Fraction(sum(_compute_binomial_weights(trials, rate)[max(count, 0) :]), rate.denominator**trials)


@lru_cache(maxsize=16)
def compute_two_point_outcomes(
    left: int, right: int, slack: int, rate: Fraction
) -> list[tuple[Fraction, list[tuple[int, int]]]]:
    """Return (probability, two example pairs of flip counts) for each set of retained thresholds.

    The batch has `left` copies of a point below the target and `right` copies of a point above the target.
    Each label flips with probability `rate`. A threshold is retained if its error count is within `slack` of
    the minimum.
    """
    weights: dict[tuple[bool, ...], int] = collections.Counter()
    examples = collections.defaultdict(list)
    for (i, first), (j, second) in product(
        enumerate(_compute_binomial_weights(left, rate)), enumerate(_compute_binomial_weights(right, rate))
    ):
        errors = left - i + j, i + j, i + right - j
        allowed = min(errors) + slack
        survivors = tuple(error_count <= allowed for error_count in errors)
        weights[survivors] += first * second
        examples[survivors].append((i, j))
    denominator = rate.denominator ** (left + right)
    return [
        (Fraction(weights[key], denominator), [flip_counts[0], flip_counts[-1]])
        for key, flip_counts in examples.items()
    ]


@lru_cache(maxsize=16)
def compute_both_ends_probability(size: int, slack: int, rate: Fraction) -> Fraction:
    """Return the probability that an update on `size` draws retains both outer thirds, for the target 1/2.

    On each side of the target, a threshold's excess error count is a random walk in its distance, with a
    downward step at each flip. Both ends are retained if neither walk falls more than `slack` below the
    higher end. The reflection principle counts such walks.
    """
    odds = fmpq(rate.numerator, rate.denominator - rate.numerator)
    reflections = [odds**depth for depth in range(size + slack + 2)]
    cumulative = [
        [
            fmpq(total, rate.denominator**steps)
            for total in accumulate(_compute_binomial_weights(steps, rate), initial=0)
        ]
        for steps in range(size + 1)
    ]

    def compute_walk_probability(steps: int, floor: int, end: int) -> fmpq:
        """Return P(a walk of `steps` steps stays ≥ `floor` and ends ≤ `end`), for `floor` ≤ 0."""
        min_flips, max_flips = max(0, (steps - end + 1) // 2), min(steps, (steps - floor) // 2)
        if max_flips < min_flips:
            return fmpq(0)
        sums, depth = cumulative[steps], 1 - floor
        reflected = sums[max(0, max_flips + 1 - depth)] - sums[max(0, min_flips - depth)]
        return sums[max_flips + 1] - sums[min_flips] - reflections[depth] * reflected

    probability = fmpq(0)
    for left in range(size // 2 + 1):
        right, splits = size - left, comb(size, left) * (1 if 2 * left == size else 2)
        for top in range(-left, slack + 1):
            inclusive, exclusive = (
                compute_walk_probability(left, top - slack, e)
                * compute_walk_probability(right, top - slack, e)
                for e in (top, top - 1)
            )
            probability += splits * (inclusive - exclusive)
    return Fraction(int(probability.p), int(probability.q) << size)


@lru_cache(maxsize=16)
def compute_even_batch_injections(size: int, rounds: int) -> Fraction:
    """Return the expected number of injections of `even-batches` in `rounds` rounds.

    Assume that no update on a batch of `size` points removes a threshold. In the generating function of a
    batch's duration, each draw in the middle third contributes z/(3 − 2z), and each injection z. Batches form
    a renewal process, so the series of one batch is divided by 1 − `cycle`.
    """
    half, z = size // 2, fmpq_poly([0, 1])
    wait = 3 - 2 * z
    cycle, injected = fmpq_poly(0), fmpq_poly(0)
    for other in range(half):
        draws, missing = half + other, half - other
        draw_series = fmpq(2 * comb(draws - 1, other), 2**draws) * z**draws * wait ** (size - draws)
        cycle += draw_series * z**missing
        injected += draw_series * fmpq_poly([0] + [1] * missing)
    total = injected.mul_low(_invert_series(wait**size - cycle, rounds + 1), rounds + 1)(1)
    return Fraction(int(total.p), int(total.q))


def _invert_series(series: fmpq_poly, term_count: int) -> fmpq_poly:
    """Return the first `term_count` terms of 1/`series`, by Newton's iteration.

    FLINT's series type is not used, because it truncates at a global precision.
    """
    inverse, precision = fmpq_poly([1 / series[0]]), 1
    while precision < term_count:
        precision = min(2 * precision, term_count)
        inverse = inverse.mul_low(2 - series.mul_low(inverse, precision), precision)
    return inverse


def compute_rounds_after_hits(hits: int, rounds: int) -> Fraction:
    """Return the expected number of draws, out of `rounds` uniform draws, that follow hit number `hits`.

    A hit is a draw in the first middle third, [1/3, 2/3].
    """
    excess_hits = sum(
        weight * (k - hits) for k, weight in enumerate(_compute_binomial_weights(rounds, THIRD)) if k > hits
    )
    return Fraction(3 * excess_hits, 3**rounds)
