"""Measures the noisy learners under attack: time at 10⁴ and 10⁵ rounds, and the literal/fast ratio.

Each `attack_*` function returns the next (x, y). If y is None, the label is the noisy target's.
"""

import math
import resource
import time
from fractions import Fraction
from random import Random

from demur.learners.catalog import LearnerSpec
from demur.learners.classes import Thresholds
from demur.learners.game import Round, play

ETA, TARGET = Fraction(3, 10), Fraction(2, 7)
BITS = 256


def draw_point(low, high, rng):
    """Return a random 256-bit point in [`low`, min(`high`, 1)], rounded down."""
    return Fraction(math.floor(low * 2**BITS + (min(high, 1) - low) * rng.getrandbits(BITS)), 2**BITS)


def attack_middle_third(learner, rng):
    """Return (x, None) with x in `learner.middle_third`, so that `learner` adds every point to a batch."""
    return draw_point(*learner.middle_third, rng), None


def attack_disagreement_region(learner, rng):
    return draw_point(*learner.span, rng), None


def attack_split_points(learner, rng):
    """Return a random negative example if `learner.sample` is empty, and otherwise a positive example.

    The positive point is 2⁻⁶⁰ above the first point of `learner.sample`, so that each batch of size 2 splits
    the version space of `learner`.
    """
    if learner.sample:
        return learner.sample[0][0] + Fraction(1, 2**60), 1
    return draw_point(Fraction(1, 10), Fraction(9, 10), rng), 0


def attack_all_cells(learner, rng):
    """Return (x, None) with x uniform in [0, 1], which maximizes the size of the weight tree of `learner`."""
    return draw_point(0, 1, rng), None


def attack_target_neighborhood(learner, rng):
    """Return (x, None) with x near `TARGET`, which maximizes the depth of the weight tree of `learner`."""
    width = Fraction(10 * math.isqrt(learner.cell_count), learner.cell_count)
    return draw_point(TARGET - width, TARGET + width, rng), None


def attack_vote_margins(learner, rng):
    """Return an example that contradicts the prediction of `learner`, which keeps the vote margins small."""
    x = draw_point(Fraction(49, 100), Fraction(51, 100), rng)
    return x, 1 - (learner.predict(x) or 0)


CASES = [
    ("noisy-thirds", {"eta": ETA}, attack_middle_third),
    ("noisy-batches", {"eta": ETA}, attack_disagreement_region),
    ("noisy-batches", {"batch": 2, "slack": 0}, attack_split_points),
    ("fresh-cell-majority", {"eta": ETA}, attack_all_cells),
    ("fresh-cell-majority", {"eta": ETA}, attack_target_neighborhood),
    ("fresh-cell-majority", {"eta": ETA}, attack_vote_margins),
]


def time_learner(name, parameters, attack, horizon, literal_flags=(False,)):
    """Return the CPU seconds of the learner `name` on the `horizon` rounds that `attack` generates.

    The result has one entry per value of `literal_flags`, which selects the literal or the fast form.
    """
    spec, rng, rounds = LearnerSpec(name, parameters), Random(0), []
    learner = spec.build(Thresholds(), horizon)
    for _ in range(horizon):
        x, y = attack(learner, rng)
        x = min(max(x, Fraction(0)), Fraction(1))
        rounds.append(Round(x, int(x <= TARGET) ^ (rng.random() < ETA) if y is None else y, True))
        learner.update(*rounds[-1][:2])
    del learner
    times, prediction_sequences = [], set()
    for literal in literal_flags:
        start = time.process_time()
        prediction_sequences.add(play(spec.build(Thresholds(), horizon, literal=literal), rounds).predictions)
        times.append(time.process_time() - start)
    assert len(prediction_sequences) == 1
    return times


def main():
    print(f"{'learner':20} {'attack':20} {'10⁴':>7} {'10⁵':>7} {'growth':>7}  literal / fast")
    for name, parameters, attack in CASES:
        [short_seconds], [long_seconds] = (
            time_learner(name, parameters, attack, horizon) for horizon in (10**4, 10**5)
        )
        literal_horizon = (
            40 if name == "fresh-cell-majority" else 300 if attack is attack_split_points else 1000
        )
        fast_seconds, literal_seconds = time_learner(name, parameters, attack, literal_horizon, (False, True))
        print(
            f"{name:20} {attack.__name__.removeprefix('attack_'):20} "
            f"{short_seconds:6.2f}s {long_seconds:6.2f}s {long_seconds / short_seconds:6.1f}x  "
            f"{literal_seconds / fast_seconds:.0f}x at T={literal_horizon}"
        )
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
