"""A finite distribution that is equivalent to the uniform distribution for `fresh-cell-majority`."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

from demur.learners.distributions import Weighted
from demur.properties.solver.noisy.adversary_spec import NamedAdversary
from demur.properties.solver.noisy.conformance import require_closed_form
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.quantifiers import MAX_CASES

_IGNORE_POINTS = ("nature", "opening")


def build_cell_distribution(
    cell_count: int, target: Fraction, noise: Any, adversary: NamedAdversary | None
) -> Weighted:
    """Return a distribution on the midpoints of `cell_count` equal cells, with one cell split at `target`.

    Raise `UndecidedError` unless `noise` is constant, `adversary` is `nature` or `opening`, and `cell_count`
    ≤ `MAX_CASES`.
    """
    require_closed_form(adversary is not None and adversary.name in _IGNORE_POINTS)
    require_closed_form(isinstance(noise, Table) and not noise.entries and cell_count <= MAX_CASES)
    intervals = list(pairwise(sorted({target, *(Fraction(i, cell_count) for i in range(cell_count + 1))})))
    return Weighted(tuple((a + b) / 2 for a, b in intervals), tuple(b - a for a, b in intervals))
