"""Measures the wall time of `demur check` on the bundled claims."""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

KEY_LEMMAS = [
    "thesis/equation-2.1",
    "thesis/equation-2.2",
    "thesis/lemma-2.30",
    "thesis/lemma-2.31",
    "thesis/lemma-2.33",
    "thesis/remark-2.36/original-gamma-drop",
    "paper/theorem-2/radon",
    "paper/theorem-2/wlog-open-halfspace",
    "paper/theorem-2/equation-3",
    "paper/theorem-2/pigeonhole",
    "paper/theorem-2/attackable",
]
RUNS = {
    "one lemma": ["thesis/lemma-2.30"],
    "the key lemmas, --fresh": [*KEY_LEMMAS, "--fresh"],
    "everything": [],
    "everything, one worker": ["--workers", "1"],
    "everything, --fresh": ["--fresh"],
}


def main():
    verdicts = {}
    for name, arguments in RUNS.items():
        with tempfile.TemporaryDirectory() as directory:
            command = [Path(sys.executable).with_name("demur"), "check", "--json", *arguments]
            start = time.perf_counter()
            process = subprocess.run(command, cwd=directory, capture_output=True, check=True)
            seconds = time.perf_counter() - start
        claims = json.loads(process.stdout)["claims"]
        assert all(verdicts.setdefault(entry["id"], entry["verdict"]) == entry["verdict"] for entry in claims)
        assert all(entry["rediscovered"] is not False for entry in claims)
        print(
            f"{name:26} {seconds:5.1f} s  {dict(Counter(entry['verdict'] for entry in claims))}", flush=True
        )


if __name__ == "__main__":
    main()
