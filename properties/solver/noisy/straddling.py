"""An enclosure of the abstentions of Algorithm 6 against `straddle`, on the uniform distribution.

Each half of the first batch is bisected, so some threshold at either end of the middle third errs only on the
flips of the other half. The target errs on the flips of both. If each half has enough flips, the update
retains the two ends, with a gap between them. Later batches lie in the gap, where the ends have equal
expected error counts.
"""

from fractions import Fraction

from demur.properties.adversaries.batches import ENDPOINT_WIDTH, HALF, MIDDLE_THIRD
from demur.properties.solver.noisy.closed_forms import THIRD, compute_binomial_tail
from demur.properties.solver.noisy.conformance import NoisySetting, require_closed_form, require_conformance
from demur.symbolic.reals import Real, enclose_interval

_MAX_LABEL_PROBABILITY = Fraction(501, 1000)
"""An upper bound on either label's probability in a later batch.

The target is within `ENDPOINT_WIDTH` of the centre of the gap.
"""


def get_splitting_flip_counts(point_count: int, slack: int) -> range:
    """Return the flip counts, in a half-batch of `point_count` points, that split the version space.

    If each half-batch has a flip count in this range, an update with the error margin `slack` removes the
    target and the outer thirds, and retains both ends of `MIDDLE_THIRD`.
    """
    return range(slack + 1, min(2 * slack + 1, point_count - slack))


def is_split_version_space(ends: tuple[Fraction, ...]) -> bool:
    """Return whether the intervals with endpoints `ends` lie at both ends of the first middle third.

    Each interval must be within `ENDPOINT_WIDTH` of one end.
    """
    low, high = MIDDLE_THIRD
    return (
        ends[0] < HALF < ends[-1]
        and all(low <= end <= low + ENDPOINT_WIDTH or high - ENDPOINT_WIDTH <= end <= high for end in ends)
        and sum(end < HALF for end in ends) % 2 == 0
    )


def compute_straddle_abstentions(game: NoisySetting) -> Real:
    size, slack, rounds = game.batch_size, game.slack, game.horizon - game.batch_size
    if rounds <= 0:
        return Fraction(0)  # Every round is injected.
    halves = size // 2, size - size // 2
    left, right = (get_splitting_flip_counts(points, slack) for points in halves)
    require_closed_form(game.target == HALF and len(left) > 0)
    majority = (size + slack) // 2
    for on_left, on_right in ((left[0], right[-1]), (left[-1], right[0])):
        learner, _ = game.play_rounds(size, [*range(on_left), *range(size - on_right, size)])
        ends = learner.survivors.get_state_key()
        require_conformance(
            learner.batches == 1 and is_split_version_space(ends) and learner.predict(HALF) is None
        )
        for k in range(size):
            learner.update(HALF, int(k < majority))
        require_conformance(learner.batches == 2 and learner.survivors.get_state_key() == ends)

    split_probability = Fraction(1)
    for points, flips in zip(halves, (left, right), strict=True):
        upper_tail = compute_binomial_tail(flips.stop, points, game.rate)
        split_probability *= compute_binomial_tail(flips.start, points, game.rate) - upper_tail
    end_removal_bound = min(
        Fraction(1), rounds // size * 2 * compute_binomial_tail(majority + 1, size, _MAX_LABEL_PROBABILITY)
    )
    return enclose_interval(
        rounds * split_probability * (1 - end_removal_bound) * (THIRD - 2 * ENDPOINT_WIDTH),
        rounds * (split_probability * THIRD + 1 - split_probability),
    )
