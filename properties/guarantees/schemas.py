"""Statement schemas for guarantees, parameterized by the class, the potential and the bound."""

from collections.abc import Callable, Sequence

from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.sorts import TermError
from demur.symbolic.syntax.statement import Statement, statement
from demur.symbolic.syntax.substitution import apply_term_builder, instantiate_term
from demur.symbolic.syntax.terms import Operand, Term, all_of, indicator, to_term
from demur.symbolic.theories.learning import (
    F,
    H,
    L,
    S,
    T,
    attack,
    attackable_points,
    disagrees,
    extended,
    mistakes,
    realizable,
    says,
    target,
    wrong,
    x,
    y,
)


def on_points_of(concepts: Term) -> Callable[[Term], Term]:
    """Return a function that instantiates a term's standard variables at the point sort of `concepts`."""
    return lambda standard: instantiate_term(standard, {F: concepts})


def apply_bound_to_horizon(bound: Callable[[Term], Operand]) -> Operand:
    if isinstance(bound, Term) or not callable(bound):
        raise TermError(f"the bound must be a function of the horizon. Write lambda T: {bound}.")
    return apply_term_builder(bound, T)


def potential_step(
    concepts: Term,
    potential: Callable[[Term], Operand],
    drop: Operand,
    rise: Operand,
    given: Sequence[Operand] = (),
) -> Statement:
    """Return the statement that a round raises `potential` by at most `rise`, minus `drop` on a mistake.

    The statement ranges over the histories that `concepts` realizes, under the premises `given`.
    """
    on = on_points_of(concepts)
    before, after = on(H), on(extended(H, x, y))
    decrease = to_term(drop) * indicator(on(wrong(L, H, x, y)))
    left = apply_term_builder(potential, before) - decrease
    return statement(
        [*given, realizable(concepts, after)],
        apply_term_builder(potential, after) <= (left if to_term(rise) is to_term(0) else left + rise),
    )


def mistake_bound(
    concepts: Term, bound: Callable[[Term], Operand], given: Sequence[Operand] = ()
) -> Statement:
    """Return the statement that L makes at most `bound(T)` mistakes on T rounds that `concepts` realizes."""
    on = on_points_of(concepts)
    return statement(
        [*given, realizable(concepts, on(H)), T == length(on(H))],
        on(mistakes(L, H)) <= apply_bound_to_horizon(bound),
    )


def attackable_bound(concepts: Term, bound: Operand, given: Sequence[Operand] = ()) -> Statement:
    """Return the statement that at most `bound` points of a sample are attackable, for any target.

    The target ranges over `concepts`, under the premises `given`.
    """
    on = on_points_of(concepts)
    return statement([*given, concepts(on(target))], on(attackable_points(L, target, S, attack)) <= bound)


def right_outside_disagreement(concepts: Term, given: Sequence[Operand] = ()) -> Statement:
    """Return the statement that L predicts every label that the history forces in `concepts`."""
    on = on_points_of(concepts)
    forced = all_of(realizable(F, extended(H, x, y)), ~disagrees(F, H, x))
    return statement([*given, on(forced)], on(L(H, x) == says(y)))


def conjoin_statements(*parts: Statement) -> Statement:
    """Return the statement with all the premises of `parts` and the conjunction of their conclusions."""
    premises = dict.fromkeys(premise for part in parts for premise in part.premises)
    return statement(list(premises), all_of(*(part.conclusion for part in parts)))
