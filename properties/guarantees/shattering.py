"""The guarantees of `shattering` on a class F of VC dimension d. The learner L is free."""

import math
from fractions import Fraction
from functools import partial

from demur.properties.guarantees.expected_loss import abstention_bound
from demur.properties.guarantees.guarantee import (
    ABSTENTIONS,
    FORCED,
    MISTAKES,
    Guarantee,
    LearnerProfile,
    SearchProfile,
)
from demur.properties.guarantees.monitors import MistakeMonitor, PartialForcedLabelMonitor
from demur.properties.guarantees.schemas import mistake_bound, right_outside_disagreement
from demur.symbolic import reals
from demur.symbolic.syntax.operators import log, total
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import Operand, Term, ceil, variable
from demur.symbolic.theories.algorithms.shattering import algorithm_2, level, rho_at
from demur.symbolic.theories.learning import F, T
from demur.symbolic.theories.shattering import d, has_dimension, k

GIVEN = (T >= 2, has_dimension(F, d))
FIVE_THIRDS = Fraction(5, 3)

j, ratio = variable("j", INT), variable("ratio", REAL)


def _count_divisions(horizon: int, exponent: int, base: reals.Real) -> int:
    """Return ⌈`exponent` · log(`horizon`)/log(`base`)⌉, exactly even if the quotient is an integer."""
    quotient = reals.divide_reals(exponent * reals.compute_log(horizon), reals.compute_log(base))
    try:
        return math.ceil(quotient)
    except reals.PrecisionError:
        nearest = math.floor(quotient + Fraction(1, 2))
        if isinstance(base, reals.Ball) or Fraction(base) ** nearest != Fraction(horizon) ** exponent:
            raise
        return nearest


divisions = define(
    "divisions",
    [T, k, ratio],
    ceil(k * log(T) / log(ratio)),
    python=_count_divisions,
    text="⌈{k}·log({T})/log({ratio})⌉",
    latex=r"\left\lceil \frac{{{k} \log({T})}}{{\log({ratio})}} \right\rceil",
    domain=(T > 0) & (ratio > 1),
)


def build_level_bound(level_index: Operand, base: Operand) -> Term:
    """Return the number of divisions by `base` that reduce ρ to the threshold of level `level_index`."""
    return divisions(T, level_index, base)


def sum_level_bounds(max_level: Operand) -> Term:
    """Return the sum of `build_level_bound` with base 5/3 over the levels 1 to `max_level`."""
    return total(j, 1, max_level, build_level_bound(j, FIVE_THIRDS))


MAX_MISTAKES = build_level_bound(d, 2) + sum_level_bounds(d - 1)

_create_guarantee = partial(
    Guarantee, learner=algorithm_2, variables={"d": lambda scenario: scenario.concepts.vc_dimension}
)

FORCED_LABELS = _create_guarantee(
    FORCED,
    right_outside_disagreement(F, [T >= 1, has_dimension(F, d), (level() <= 0) | (rho_at(level()) > 0)]),
    monitor_factory=PartialForcedLabelMonitor,
    template="it gives the label that the history forces, unless ρₖ = 0 at a level k > 0",
)
MISTAKE_BOUND = _create_guarantee(
    MISTAKES, mistake_bound(F, lambda T: MAX_MISTAKES, GIVEN), monitor_factory=MistakeMonitor
)
ABSTENTION_BOUND = _create_guarantee(ABSTENTIONS, abstention_bound(F, lambda T: 6 * d, [has_dimension(F, d)]))

PROFILE = LearnerProfile(
    (FORCED_LABELS, MISTAKE_BOUND, ABSTENTION_BOUND),
    search=SearchProfile(
        uses_draws=True, extends_games=True, get_game_length=lambda concepts, parameters: 28
    ),
)
