"""Measures the CPU time that guard and each baseline in `PEERS` take to detect the tests' faulty learners.

Usage: python benchmarks/guard.py [SECONDS [SEEDS]]. A peer that finds no violation within SECONDS is recorded
as SECONDS, so the ratios are lower bounds. SEEDS is the seed count of the peers; guard always uses
`GUARD_SEEDS`.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from guard_peers import PEERS, measure_time_to_violation

from demur.internal.loader import load_module
from demur.properties.guard.config import create_guard_config
from demur.properties.guard.search import DEFAULT_TRIALS, guard, run_trials_until_violation
from demur.properties.search.budget import create_budget

SUBJECTS = Path(__file__).parents[1] / "tests" / "properties" / "guard" / "subjects"
FAULT_SETS = ("tuned_faults", "held_out_faults")
GUARD_SEEDS = 16
faults = load_module(SUBJECTS / "faults.py")


def measure_detection(file, timeout, seed_count, name):
    """Time the detection of the faulty learner `name` in the module `file`.

    Each peer runs with `seed_count` seeds and a limit of `timeout` CPU seconds. Return guard's CPU seconds
    including shrinking, the length of its witness, and the detection times by method and seed.
    """
    learner = getattr(load_module(SUBJECTS / f"{file}.py"), name)
    like = faults.REFERENCE_BY_CLASS[learner.concepts]
    config = create_guard_config(learner, like, {"concepts": learner.concepts})
    # Warm-up, which excludes imports and first calls from the timings.
    run_trials_until_violation(config, -1, create_budget(1, 1, None, 1, None))
    for peer in PEERS:
        measure_time_to_violation(peer, config, 0, 0)

    start = time.process_time()
    result = guard(learner, like, concepts=learner.concepts, trials=DEFAULT_TRIALS, workers=1, fixtures=None)
    total_seconds = time.process_time() - start
    times = {name: [] for name in ("guard", *PEERS)}
    for seed in range(GUARD_SEEDS):
        start = time.process_time()
        violation = run_trials_until_violation(
            config, seed, create_budget(DEFAULT_TRIALS, DEFAULT_TRIALS, None, 1, None)
        )[-1].violation
        times["guard"].append(time.process_time() - start if violation else None)
    for seed in range(seed_count):
        for peer in PEERS:
            times[peer].append(measure_time_to_violation(peer, config, seed, timeout))
    return total_seconds, result.violation and len(result.violation.sample), times


def print_comparison(title, means):
    overall = {method: geometric_mean([mean[method] for mean in means]) for method in means[0]}
    overall["the better Hypothesis test for each fault"] = geometric_mean(
        [min(mean["lists"], mean["machine"]) for mean in means]
    )
    print(f"{title}: guard takes {1000 * overall['guard']:.1f} ms (geometric mean). Others take longer by:")
    print(
        "; ".join(f"{method} {overall[method] / overall['guard']:.1f}x" for method in list(overall)[1:]),
        flush=True,
    )


def main(timeout=3.0, seed_count=1):
    means = []
    for name in FAULT_SETS:
        learners = faults.list_faulty_learners(load_module(SUBJECTS / f"{name}.py"))
        print(
            f"\n{name:28} with shrinking  rounds (min.)   ms to a violation: guard, {', '.join(PEERS)}; "
            "guard's slowest seed"
        )
        with ProcessPoolExecutor() as pool:
            rows = pool.map(
                partial(measure_detection, name, timeout, seed_count),
                [learner.__name__ for learner in learners],
            )
            for learner, (total_seconds, rounds, times) in zip(learners, rows, strict=True):
                timeouts = {method: 30.0 if method == "guard" else timeout for method in times}
                means.append(
                    {
                        method: geometric_mean([t or timeouts[method] for t in times[method]])
                        for method in times
                    }
                )
                cells = (
                    f"{'>' * (None in times[method])}{1000 * means[-1][method]:.0f}".rjust(8)
                    for method in times
                )
                slowest = max(t or timeouts["guard"] for t in times["guard"])
                guard_columns = f"{total_seconds:12.1f} s {rounds or 'MISSED':>8} ({learner.shortest:2})"
                print(
                    f"{learner.__name__:28} {guard_columns}   {''.join(cells)}{1000 * slowest:8.0f}",
                    flush=True,
                )
        print_comparison(name, means[-len(learners) :])
    print_comparison("\nall", means)


if __name__ == "__main__":
    main(*(kind(text) for kind, text in zip((float, int), sys.argv[1:], strict=False)))
