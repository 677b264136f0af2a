"""Runs the benchmarks named on the command line, or all of them, each in a separate process."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = {
    "audit": ["benchmarks/audit.py"],
    "commands": ["benchmarks/commands.py"],
    "overheads": ["benchmarks/overheads.py"],
    "learners": ["benchmarks/learners.py"],
    "noisy": ["benchmarks/noisy.py"],
    "guard": ["benchmarks/guard.py", "10"],
    "attack": ["benchmarks/attack.py"],
    "river": ["examples/attack_river.py"],
    "report": ["benchmarks/report.py"],
    "solver": ["benchmarks/solver.py", "--full"],
}


def main():
    for name in sys.argv[1:] or BENCHMARKS:
        script, *arguments = BENCHMARKS[name]
        print(f"\n# {name}", flush=True)
        subprocess.run([sys.executable, Path(__file__).parents[1] / script, *arguments], check=True)


if __name__ == "__main__":
    main()
