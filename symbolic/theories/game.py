"""Expected losses against an adaptive adversary, defined by recursion on the remaining rounds.

An adversary maps the history to a point to inject, or to `nothing` for an i.i.d. draw. The history determines
the learner's predictions and the adversary's earlier moves, so the adversary can depend on those too. A
randomized adversary is a mixture of deterministic ones, so its expected loss is at most their maximum.
"""

from collections.abc import Callable
from fractions import Fraction

from demur.symbolic.syntax.operators import mean
from demur.symbolic.syntax.quantity import Quantity, define_recursive
from demur.symbolic.syntax.sorts import distribution_of, function_of, option_of
from demur.symbolic.syntax.terms import Term, if_, indicator, variable
from demur.symbolic.theories.learning import ABSTAIN, POINT, SAMPLE, H, L, T, extended, target, wrong, x

ADVERSARY = function_of(SAMPLE, option_of(POINT))
PEEKER = function_of(SAMPLE, POINT, option_of(POINT))
"""The sort of an adversary that also observes the current round's draw."""

D = variable("D", distribution_of(POINT))
adversary = variable("adversary", ADVERSARY)
peeker = variable("peeker", PEEKER)

abstains = indicator(L(H, x) == ABSTAIN)


def build_next_history(point: Term) -> Term:
    """Return the history `H` extended by `point` with its target label."""
    return extended(H, point, target(point))


def build_mistake_indicator(point: Term) -> Term:
    return indicator(wrong(L, H, point, target(point)))


def _define_expected_loss(name: str, adversary_variable: Term, step: Callable[[Term], Term]) -> Quantity:
    return define_recursive(
        name, [L, target, D, adversary_variable, T, H], on=T, varying=[H], base=Fraction(0), step=step
    )


abstentions_after = _define_expected_loss(
    "abstentions_after",
    adversary,
    lambda rest: if_(
        adversary(H).is_nothing,
        mean(x, D, abstains + rest(build_next_history(x))),
        rest(build_next_history(adversary(H).content)),
    ),
)
"""The expected number of abstentions on i.i.d. draws in the `T` rounds after the history `H`."""

mistakes_after = _define_expected_loss(
    "mistakes_after",
    adversary,
    lambda rest: if_(
        adversary(H).is_nothing,
        mean(x, D, build_mistake_indicator(x) + rest(build_next_history(x))),
        build_mistake_indicator(adversary(H).content) + rest(build_next_history(adversary(H).content)),
    ),
)

peeking_abstentions_after = _define_expected_loss(
    "peeking_abstentions_after",
    peeker,
    lambda rest: mean(
        x,
        D,
        if_(
            peeker(H, x).is_nothing,
            abstains + rest(build_next_history(x)),
            rest(build_next_history(peeker(H, x).content)),
        ),
    ),
)
