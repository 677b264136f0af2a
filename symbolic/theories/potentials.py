"""Mistake bounds from a potential that decreases on each mistake, for any class and learner."""

from collections.abc import Callable, Sequence

from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.sorts import REAL, function_of
from demur.symbolic.syntax.substitution import apply_term_builder, instantiate_term
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    empty,
    forall,
    function,
    implies,
    indicator,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.learning import (
    SAMPLE,
    F,
    H,
    L,
    extended,
    fits_extended,
    mistakes,
    realizable,
    wrong,
    x,
    y,
)

Phi = variable("Phi", function_of(SAMPLE, REAL))
drop, rise, paid, budget = variables("drop rise paid budget", REAL)

realizable_earlier = prove(
    "the start of a realizable history is realizable",
    implies(realizable(F, extended(H, x, y)), realizable(F, H)),
    [fits_extended.for_all("h")],
    unfold=[realizable],
)

mistakes_range = by_induction(
    "the mistakes lie between 0 and the rounds",
    (mistakes(L, H) >= 0) & (mistakes(L, H) <= length(H)),
    on=H,
    unfold=[mistakes, length],
)

_after = extended(H, x, y)
_each_round = forall(
    H,
    x,
    y,
    implies(realizable(F, _after), Phi(_after) <= Phi(H) - drop * indicator(wrong(L, H, x, y)) + rise),
)
_last = {"H": H.init, "x": H.last.first, "y": H.last.second}

telescoping = by_induction(
    "the steps of a potential telescope",
    implies(
        _each_round & realizable(F, H),
        drop * mistakes(L, H) + Phi(H) <= Phi(empty(SAMPLE)) + rise * length(H),
    ),
    on=H,
    using=[realizable_earlier.of(**_last)],
    unfold=[mistakes, length],
)
divided = prove("dividing by the drop", implies((drop > 0) & (drop * paid <= budget), paid <= budget / drop))


def mistakes_by_potential(
    step: Step,
    concepts: Term,
    learner: Term,
    potential: Callable[[Term], Operand],
    drop: Operand,
    rise: Operand,
    given: Sequence[Operand] = (),
) -> Step:
    """Prove `drop`·mistakes + `potential`(H) ≤ `potential`(∅) + `rise`·len(H) for each realizable history H.

    `step` must prove `potential_step` with the same arguments.
    """
    history = instantiate_term(H, {F: concepts})
    summed = telescoping.of(
        F=concepts,
        L=learner,
        Phi=function(history, to_term(apply_term_builder(potential, history), REAL)),
        drop=drop,
        rise=rise,
    )
    return prove(
        "the potential bounds the mistakes",
        implies(all_of(*given, realizable(concepts, history)), summed.formula.arguments[1]),
        [step.for_all("H", "x", "y"), summed],
    )
