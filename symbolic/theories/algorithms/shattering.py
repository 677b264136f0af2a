"""Algorithm 2 of the thesis, which decrements its level k from d to 0 and predicts by comparing ρₖ."""

from fractions import Fraction

from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution
from demur.learners.realizable.shattering import Shattering
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.kernel import prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.operators import power
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.terms import Operand, Term, function, if_, implies, minimum
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.algorithms.disagreement import disagreement
from demur.symbolic.theories.game import D
from demur.symbolic.theories.learning import ABSTAIN, F, H, T, extended, says, x, y
from demur.symbolic.theories.shattering import d, rho


def rho_at(k: Operand, history: Term = H) -> Term:
    return rho(F, D, k, history)


def alpha_at(k: Operand) -> Term:
    """Return the term for the threshold αₖ = T^(−`k`)."""
    return 1 / power(T, k)


def _build_next_level(k: Term, history: Term) -> Term:
    """Return the level after `history`: `k` − 1 if `k` > 0 and ρₖ ≤ αₖ, and otherwise `k`.

    This is lines 11 and 12 of Algorithm 2.
    """
    return if_((k > 0) & (rho_at(k, history) <= alpha_at(k)), k - 1, k)


_level = define_recursive("level", [F, D, d, T, H], on=H, base=d, step=lambda k: _build_next_level(k, H))


def level(history: Term = H) -> Term:
    return _level(F, D, d, T, history)


rho_0, rho_1 = (rho_at(level(), extended(H, x, label)) for label in (0, 1))
undecided = minimum(rho_0, rho_1) >= Fraction(3, 5) * rho_at(level())


def _make_predictor(
    concepts: ConceptClass, distribution: Distribution, dimension: int, horizon: int
) -> Predictor:
    if dimension != concepts.vc_dimension:
        raise UndecidedError("Algorithm 2 from a level that is not the VC dimension")
    return Predictor(lambda: Shattering(concepts, distribution, horizon))


shattering = define(
    "shattering",
    [F, D, d, T],
    function(H, x, if_(level() > 0, if_(undecided, ABSTAIN, says(rho_1 > rho_0)), disagreement(F)(H, x))),
    python=_make_predictor,
)
algorithm_2 = shattering(F, D, d, T)

level_first = prove("the first level is d", implies(H.is_empty, level() == d), unfold=[_level])
level_next = prove(
    "the level after a round",
    level(extended(H, x, y)) == _build_next_level(level(), extended(H, x, y)),
    unfold=[_level],
)
level_range = by_induction(
    "the level lies between 0 and d", implies(d >= 0, (level() >= 0) & (level() <= d)), on=H, unfold=[_level]
)
