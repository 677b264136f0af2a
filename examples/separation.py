"""The paper's separation: the error is O(log T) if the distribution is known, and Ω(√T) if it is unknown.

Both learners face the adversary of the paper's Theorem 1 on a class of VC dimension 1. `shattering` is given
the distribution and `leave-one-out` is not. Run it with `python examples/separation.py`; it writes
separation.png and separation.csv in the current directory.
"""

from pathlib import Path

import demur

result = demur.sweep(
    concepts="paths",
    learners=["shattering", "leave-one-out"],
    strategies=["blocks"],
    horizons=[64, 256, 1024, 4096],
    runs=30,
)
for curve in result.curves:
    fit, last = curve.fit("total"), curve.rows[-1]
    print(
        f"{curve.learner}: grows like T^{fit.exponent:.2f} ({fit.low:.2f} to {fit.high:.2f}). "
        f"At T={last.horizon} it loses {last.losses['total'].mean:.1f}, "
        f"and its bound is {last.bounds['total']:.1f}."
    )

print("No learner without the distribution does better against this adversary than:")
for arity in (2, 3, 4):
    print(f"  {demur.optimal_loss(demur.tree_adversary(arity))} at T={arity**2}")

Path("separation.csv").write_text(demur.sweep_csv(result))
Path("separation.png").write_bytes(demur.sweep_plot(result))
