"""A mistake bound for every history also bounds the expected mistakes against every standard adversary."""

from demur.symbolic.kernel import definition, induction_hypothesis, prove
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import Operand, Term, all_of, empty, forall, implies, variable
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.expectation import mean_between
from demur.symbolic.theories.game import (
    D,
    adversary,
    build_mistake_indicator,
    build_next_history,
    mistakes_after,
)
from demur.symbolic.theories.learning import (
    SAMPLE,
    H,
    L,
    T,
    fits,
    fits_empty,
    fits_extended,
    mistakes,
    target,
    x,
)

n = variable("n", INT)
limit = variable("limit", REAL)


def _build_mistake_term(rounds: Operand, history: Term) -> Term:
    return mistakes_after(L, target, D, adversary, rounds, history)


_history_bound = forall(H, implies(fits(target, H) & (length(H) == T), mistakes(L, H) <= limit))
_one_round = prove(
    "one round of the target's game",
    (fits(target, build_next_history(x)) == fits(target, H))
    & (length(build_next_history(x)) == length(H) + 1)
    & (mistakes(L, build_next_history(x)) == mistakes(L, H) + build_mistake_indicator(x)),
    [fits_extended.of(h=target, y=target(x))],
    unfold=[length, mistakes],
)
_premises = [_history_bound, n >= 0, fits(target, H), length(H) + n == T]
_remaining_bound = limit - mistakes(L, H)
_within = implies(
    all_of(*_premises), (_build_mistake_term(n, H) >= 0) & (_build_mistake_term(n, H) <= _remaining_bound)
)
_future_mistake_bound = by_induction(
    "the future mistakes are at most the remaining bound",
    _within,
    on=n,
    varying=[H],
    using=[
        definition(_build_mistake_term(n, H)),
        _one_round.of(x=adversary(H).content),
        mean_between(
            "nature's round",
            x,
            D,
            build_mistake_indicator(x) + _build_mistake_term(n - 1, build_next_history(x)),
            0,
            _remaining_bound,
            given=[*_premises, n >= 1, induction_hypothesis(_within, n, [H])],
            using=[_one_round],
        ),
    ],
)
history_bound_in_expectation = prove(
    "a bound on every history bounds the expected mistakes",
    implies(_history_bound & (T >= 0), _build_mistake_term(T, empty(SAMPLE)) <= limit),
    [
        _future_mistake_bound.of(n=T, H=empty(SAMPLE)),
        fits_empty.of(h=target),
        prove(
            "the empty history has no rounds and no mistakes",
            (length(empty(SAMPLE)) == 0) & (mistakes(L, empty(SAMPLE)) == 0),
            unfold=[length, mistakes],
        ),
    ],
)
