"""Measures the CPU seconds of rendering a report, excluding the check of its claims."""

import tempfile
from time import process_time

import demur
from demur.report.build import render_report


def main():
    print(f"{'claims':>7} {'figures':>8} {'report':>8} {'page':>8}")
    for prefix in ("thesis/lemma-2.33", ""):
        with tempfile.TemporaryDirectory() as fixtures:
            results = demur.check(prefix, fixtures=fixtures)
        start = process_time()
        files = render_report("Audit", results)
        seconds, figures = process_time() - start, sum(name.endswith(".svg") for name in files)
        print(f"{len(results):7} {figures:8} {seconds:6.1f} s {len(files['index.html']) / 1e6:5.1f} MB")


if __name__ == "__main__":
    main()
