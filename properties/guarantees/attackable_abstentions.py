"""The bound on the expected abstentions that follows from a bound on the attackable points."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache

from flint import arb

from demur.properties.guarantees.expected_loss import abstention_bound, prove_abstentions_by_attackable
from demur.properties.guarantees.guarantee import ABSTENTIONS, Guarantee
from demur.symbolic.kernel import Step, prove
from demur.symbolic.reals import Ball, Real
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import Term, variable
from demur.symbolic.theories.novelty import capped_harmonic

_MAX_EXACT_TERMS = 1000
"""The term count above which a sum is enclosed, since its exact value has thousands of digits."""

_k, _n = variable("k", REAL), variable("n", INT)


def _compute_capped_harmonic(limit: Real, draw_count: int) -> Real:
    draw_count = max(draw_count, 0)
    capped_count = min(max(math.floor(limit), 0), draw_count)
    if draw_count - capped_count <= _MAX_EXACT_TERMS:
        return capped_count + limit * sum(Fraction(1, i) for i in range(capped_count + 1, draw_count + 1))
    return capped_count + limit * Ball(arb(draw_count + 1).digamma() - arb(capped_count + 1).digamma())


capped_harmonic_number = define(
    "capped_harmonic",
    [_k, _n],
    capped_harmonic(_k, _n),
    python=_compute_capped_harmonic,
    text="Σ[i = 1..{n}] min(1, {k}/i)",
    latex=r"\sum_{{i = 1}}^{{{n}}} \min\left(1, \frac{{{k}}}{{i}}\right)",
)
"""`capped_harmonic` as a named quantity, which is quick to evaluate at any horizon."""


def get_total_bound(attackable: Guarantee) -> Term:
    """Return the bound of `attackable` on the points of both labels: twice its `bound` if `per_label`."""
    return 2 * attackable.bound if attackable.per_label else attackable.bound


@cache
def derive_abstention_guarantee(attackable: Guarantee) -> Guarantee:
    """Return the abstention guarantee Σ min(1, k/i) over i ≤ T, where k is the bound of `attackable`."""
    assert attackable.class_term is not None
    bound_statement = abstention_bound(
        attackable.class_term,
        lambda T: capped_harmonic_number(get_total_bound(attackable), T),
        attackable.setting_premises,
        measurable=True,
    )
    return replace(attackable, name=ABSTENTIONS, statement=bound_statement, template="", per_label=False)


def prove_abstention_guarantee(guarantee: Guarantee, *, attackable: Step, forced: Step) -> Step:
    """Return a proof of `derive_abstention_guarantee(guarantee).theorem`.

    `attackable` proves the bound of `guarantee` on the points of both labels together, and `forced` proves
    that its learner predicts every forced label.
    """
    assert guarantee.class_term is not None and guarantee.learner is not None
    limit = get_total_bound(guarantee)
    summed = prove_abstentions_by_attackable(
        f"draw i is abstained on with probability at most ({limit})/i",
        guarantee.class_term,
        guarantee.learner,
        limit,
        guarantee.setting_premises,
        attackable=attackable,
        forced_label_proof=forced,
    )
    goal = derive_abstention_guarantee(guarantee).theorem.formula
    return prove("the sum of those probabilities", goal, [summed], unfold=[capped_harmonic_number])
