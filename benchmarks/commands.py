"""Measures the CPU time of each command and its Python function, on a small and a large input.

Usage: python benchmarks/commands.py [COMMAND]...
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import demur

CLAIMS = """
from demur.language import *
n, i = variables("n i", INT)
line = the_class("intervals")
"""
FILES = {
    "one.py": CLAIMS + 'claim("cubes", given=[n >= 2], then=n**3 >= n + 6)',
    "many.py": CLAIMS
    + """
for k in range(1, 11):
    claim(f"square/{k}", given=[n >= 1], then=n * n + 20 >= 2 * k * n)
    claim(f"log/{k}", given=[n >= 1], then=log(n) <= sqrt(n) * k / 4)
claim("cautious", mistake_bound(line, lambda T: 0).where(L=the_learner("disagreement", line)))
""",
    "long.py": CLAIMS
    + """
from nearest import Nearest
claim("few", mistake_bound(line, lambda T: 2).where(L=the_learner(Nearest, line)))
""",
    "nearest.py": """
import bisect

class Nearest:
    def __init__(self):
        self.seen = []

    def predict(self, x):
        at = bisect.bisect(self.seen, (x, 2))
        near = self.seen[max(at - 1, 0) : at + 1]
        return min(near, key=lambda example: abs(example[0] - x))[1] if near else None

    def update(self, x, y):
        bisect.insort(self.seen, (x, y))
""",
}


def write_inputs(directory):
    rng = Random(7)
    points = [[rng.randrange(10**6) for _ in range(3)] for _ in range(50_000)]
    space = {"kind": "boxes", "dimension": 3}
    box = {"class": space, "learner": "box-evidence", "target": [[10**5, 7 * 10**5]] * 3}
    tree = {"kind": "tree", "parents": [rng.randrange(-1, node) for node in range(16)]}
    line = [rng.randrange(1000) for _ in range(2000)]
    scenarios = {
        "short.json": box | {"rounds": [{"x": x} for x in points[:10]]},
        "long.json": box | {"rounds": [{"x": x} for x in points]},
        "tree.json": {"class": tree, "learner": "leave-one-out", "distribution": "uniform", "horizon": 60},
        "witness.json": {"claim": "square/9", "values": {"n": 7}},
        "rounds.json": {"values": {"H": [[f"{x}/1000", int(300 < x < 800)] for x in line]}},
    }
    for name, text in (FILES | {name: json.dumps(data) for name, data in scenarios.items()}).items():
        Path(directory, name).write_text(text)


# For each command, a small and a large job: (description, arguments, equivalent Python call).
JOBS = {
    "run": [
        ("10 rounds, boxes in R³", "short.json", "run('short.json')"),
        ("50,000 rounds", "long.json", "run('long.json')"),
    ],
    "check": [
        ("one inequality of your own", "one.py", "check('one.py')"),
        ("21 claims of your own", "many.py", "check('many.py')"),
    ],
    "show": [
        ("one inequality", "cubes --claims one.py", "show('cubes', 'one.py')"),
        ("a false lemma of the thesis", "thesis/lemma-2.33", "show('thesis/lemma-2.33')"),
    ],
    "record": [
        (
            "one number",
            "witness.json --claim square/9 --claims many.py",
            "record('witness.json', 'square/9', claims=['many.py'])",
        ),
        (
            "2,000 rounds, --shrink",
            "rounds.json --claim few --claims long.py --shrink",
            "record('rounds.json', 'few', claims=['long.py'], shrink=True)",
        ),
    ],
    "replay": [
        (
            "one file",
            "witness.json --claims many.py",
            "replay('witness.json', claims=['many.py'])",
        ),
        ("every bundled counterexample", "", "replay()"),
    ],
    "attack": [
        (
            "intervals, T = 30, 20 trials",
            "--learner disagreement --class intervals --horizon 30 --trials 20",
            "attack(learner='disagreement', concepts='intervals', horizon=30, trials=20)",
        ),
        (
            "your learner, T = 1000, 20 trials",
            "--learner nearest.py:Nearest --class intervals --horizon 1000 --trials 20 --objective mistakes",
            "attack(None, 'mistakes', learner='nearest.py:Nearest', concepts='intervals', horizon=1000, "
            "trials=20)",
        ),
    ],
    "guard": [
        (
            "a wrong learner",
            "nearest.py:Nearest --like leave-one-out --class thresholds --alpha 3",
            "guard('nearest.py:Nearest', 'leave-one-out', concepts='thresholds', alpha=3)",
        ),
        (
            "a right one, boxes in R³, 300 trials",
            "box-evidence --like box-evidence --class boxes --dimension 3 --trials 300",
            "guard('box-evidence', 'box-evidence', concepts='boxes', dimension=3, trials=300)",
        ),
    ],
    "solve": [
        (
            "a path of 3 nodes, T = 10",
            "tree.json --parents [-1,0,1] --horizon 10",
            "solve('tree.json', parents=[-1, 0, 1], horizon=10)",
        ),
        ("a tree of 16, every target, T = 60", "tree.json", "solve('tree.json')"),
    ],
    "sweep": [
        (
            "10 runs to T = 20",
            "tree.json --horizons 10,20 --runs 10",
            "sweep('tree.json', horizons=[10, 20], runs=10)",
        ),
        (
            "30 runs to T = 10,000",
            "tree.json --horizons 100,1000,10000 --runs 30",
            "sweep('tree.json', horizons=[100, 1000, 10000], runs=30)",
        ),
    ],
    "report": [
        ("one inequality", "out one.py", "write_report('out', 'one.py')"),
        ("Lemma 2.33 and its repairs", "out thesis/lemma-2.33", "write_report('out', 'thesis/lemma-2.33')"),
    ],
}
TIMING_SCRIPT = """
import demur, os
function, start = demur.{}, sum(os.times()[:4])
demur.{}
print(sum(os.times()[:4]) - start)
"""


def time_command(command):
    """Run `command` in a temporary directory that contains the input files.

    Return the stdout of `command` and its CPU seconds, including those of workers and solvers.
    """
    with tempfile.TemporaryDirectory() as directory:
        write_inputs(directory)
        start = sum(os.times()[2:4])
        process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert process.returncode < 2 and not process.stderr, (command, process.stderr)
    return process.stdout, sum(os.times()[2:4]) - start


def benchmark_policy_evaluation():
    """Time `expected_loss` on an optimal policy, whose round-dependent moves multiply the state count."""
    points = {"points": [f"{i}/40" for i in range(1, 41)], "weights": ["1/40"] * 40}
    game = {"concepts": "thresholds", "learner": "disagreement", "target": "1/2", "distribution": points}
    solution = demur.solve(None, "abstentions", horizon=400, adversary="peeking", **game)
    scenario, start = solution.scenario, time.process_time()
    assert demur.expected_loss(scenario, "abstentions").exact == solution.exact
    print(
        f"expected_loss of a policy, {solution.states} states, T = 400: {time.process_time() - start:.2f} s"
    )


def main():
    print(f"{'':48} command  Python call")
    for name in sys.argv[1:] or JOBS:
        for description, arguments, call in JOBS[name]:
            _, command_seconds = time_command(
                [Path(sys.executable).with_name("demur"), name, *arguments.split()]
            )
            call_seconds, _ = time_command(
                [sys.executable, "-c", TIMING_SCRIPT.format(call.partition("(")[0], call)]
            )
            print(
                f"{name:7} {description:40} {command_seconds:5.2f} s  {float(call_seconds):5.2f} s",
                flush=True,
            )
    if not sys.argv[1:]:
        benchmark_policy_evaluation()


if __name__ == "__main__":
    main()
