"""Compares the results of `attack` with the known worst cases, with and without the named adversaries.

The learners expose only `predict` and `update`. Each search uses one core and 200 trials.
Usage: python benchmarks/attack.py [SEEDS]
"""

import sys
import time

import demur
from demur.learners.catalog import LEARNERS

CASES = [
    ("leave-one-out-two-sided", "thresholds", 1000, 13, 1000 - 13),
    ("leave-one-out", "paths", 1000, 13, (1000 - 1) // 13),
    ("pair-votes", "halfplanes", 512, 4096, 30),
]


def create_black_box(name):
    class BlackBoxLearner:
        def __init__(self, concepts, alpha):
            learner = LEARNERS[name](concepts, alpha)
            self.predict, self.update = learner.predict, learner.update

    return BlackBoxLearner


def main(seed_count=3):
    print(f"{'learner':24}{'known':>6}  {'named':6}{'mistakes, by seed':22}max CPU time")
    for name, kind, horizon, alpha, known_maximum in CASES:
        keys = {
            "learner": create_black_box(name),
            "concepts": kind,
            "horizon": horizon,
            "alpha": alpha,
            "workers": 1,
        }
        for named in (True, False):
            values, seconds = [], 0.0
            for seed in range(1 if named else seed_count):
                start = time.process_time()
                values.append(
                    demur.attack(objective="mistakes", named=named, seed=seed, trials=200, **keys).value
                )
                seconds = max(seconds, time.process_time() - start)
            print(
                f"{name:24}{known_maximum:6}  {'on' if named else 'off':6}{values!s:22}{seconds:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
