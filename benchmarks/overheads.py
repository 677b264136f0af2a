"""Measures the overheads: startup, scenario I/O, the wrapper of a user-defined learner, and workers."""

import copy
import json
import subprocess
import sys
import tempfile
import time
import timeit
from fractions import Fraction
from pathlib import Path
from random import Random

from demur.counterexamples.scenario import load_scenario, write_scenario
from demur.internal.parallel.ordered_map import map_in_order
from demur.learners.external.adapter import UserLearner


def measure_minimum_time(function, repeat=3, number=1, timer=time.process_time):
    return min(timeit.repeat(function, timer=timer, repeat=repeat, number=number)) / number


def benchmark_startup():
    demur = str(Path(sys.executable).with_name("demur"))
    run_arguments = [
        "run",
        "--class",
        "thresholds",
        "--learner",
        "leave-one-out",
        "--rounds",
        "[[0.5, 1], [0.7, 0]]",
    ]
    for name, command in [
        ("bare Python", [sys.executable, "-c", ""]),
        ("--help", [demur, "--help"]),
        ("run", [demur, *run_arguments]),
    ]:
        seconds = measure_minimum_time(
            lambda c=command: subprocess.run(c, capture_output=True, check=True), 7, 1, time.perf_counter
        )
        print(f"start-up, {name}: {seconds:.3f} s")


def iter_streams(size):
    """Yield (name, class, rounds) with about `size` realizable rounds, each narrowing the version space."""
    steps = list(range(size))
    Random(0).shuffle(steps)
    yield "thresholds", "thresholds", [{"x": f"{size - i}/{size}", "y": 0} for i in range(size)]
    yield "star", {"kind": "tree", "parents": [-1] * size}, [{"x": i, "y": 0} for i in steps]
    yield "boxes", "boxes", [{"x": [0, 0], "y": 1}, *({"x": [i + 1, size - i], "y": 0} for i in steps)]
    yield "half-planes", "halfplanes", [{"x": [0, -1], "y": 1}, *({"x": [i, i * i], "y": 0} for i in steps)]


def benchmark_scenario_io(directory):
    for small, large in zip(iter_streams(10**4), iter_streams(10**5), strict=True):
        times = []
        for _, concepts, rounds in (small, large):
            path = Path(directory, "scenario.json")
            path.write_text(json.dumps({"class": concepts, "rounds": rounds}))
            times.append(measure_minimum_time(lambda path=path: load_scenario(path), 2))
        scenario = load_scenario(path)
        write_seconds = measure_minimum_time(
            lambda s=scenario, path=path: write_scenario(s, path, replace=True), 1
        )
        print(
            f"10⁵ rounds of {small[0]}: read and checked in {times[1]:.2f} s, "
            f"{times[1] / times[0]:.1f}x the time of 10⁴; written in {write_seconds:.2f} s"
        )


class HistoryLearner:
    def __init__(self):
        self.history = [((Fraction(1, n), Fraction(n)), n % 2) for n in range(1, 101)]

    def predict(self, x):
        return None

    def update(self, x, y): ...


def benchmark_wrapper():
    bare, wrapped = HistoryLearner(), UserLearner(HistoryLearner)()
    overhead_seconds = measure_minimum_time(lambda: wrapped.predict(0), number=10**5) - measure_minimum_time(
        lambda: bare.predict(0), number=10**5
    )
    copy_seconds, deepcopy_seconds = (
        measure_minimum_time(wrapped.copy, number=300),
        measure_minimum_time(lambda: copy.deepcopy(bare), number=300),
    )
    print(f"a user's learner: {overhead_seconds * 1e6:.2f} µs added to a call")
    print(
        f"copying one that holds 100 examples: {copy_seconds * 1e6:.0f} µs; "
        f"deepcopy {deepcopy_seconds * 1e6:.0f} µs"
    )


def benchmark_workers():
    def run_trial(seed):
        return sum(range(seed, seed + 50_000))

    for trials in (100, 10_000):
        serial_seconds, parallel_seconds = (
            measure_minimum_time(
                lambda n=n, t=trials: list(map_in_order(run_trial, range(t), workers=n)),
                1,
                1,
                time.perf_counter,
            )
            for n in (1, None)
        )
        print(f"{trials:,} trials: {serial_seconds:.2f} s on one core, {parallel_seconds:.2f} s on all")


def main():
    benchmark_startup()
    with tempfile.TemporaryDirectory() as directory:
        benchmark_scenario_io(directory)
    benchmark_wrapper()
    benchmark_workers()


if __name__ == "__main__":
    main()
