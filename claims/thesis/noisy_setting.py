"""The setting, lemmas and search hints that the claims about Algorithm 6 share."""

from fractions import Fraction
from typing import Any

from demur.language import REAL, T, Table, all_of, implies, log, prove, sqrt, variable
from demur.learners.distributions import Uniform
from demur.properties.guarantees.noisy_loss import constant
from demur.properties.solver.noisy.adversary_spec import NamedAdversary, create_named_adversary
from demur.symbolic.theories.analysis import log_sign, root, root_below
from demur.symbolic.theories.noise.game import eta, standard
from demur.symbolic.theories.noise.noisy_thirds import M
from demur.symbolic.theories.noise.tail_bounds import gap
from demur.symbolic.theories.noise.update_failures import a_star, adversary, noise, peeker
from demur.symbolic.theories.noise.version_space import D

HEADLINE = "thesis/theorem-3.6"
AS_PRINTED = (a_star, D, constant(eta), standard(adversary))
"""Game arguments for random classification noise and an adversary that moves before the draw."""
IN_GENERAL = (a_star, D, noise, peeker)
"""Game arguments for Massart noise and an adversary that may see the draw."""

deviation = sqrt(log(T) / M)

log_positive = prove("log T > 0", implies(T >= 2, log(T) > 0), [log_sign.of(x=T)])
_v = variable("v", REAL)
_ratio = prove(
    "a quotient by M",
    implies((_v > 0) & (M >= 1), (_v / M > 0) & implies(_v / M <= gap * gap, _v <= gap * gap * M)),
).of(v=log(T))
wide_enough = prove(
    "a margin of √(log T/M) is wide enough",
    implies(all_of(T >= 2, M >= 1, gap >= deviation), (gap >= 0) & (gap * gap * M >= log(T))),
    [log_positive, _ratio, root_below.of(x=log(T) / M, y=gap), root.of(x=log(T) / M)],
)
DEFINED = [log_positive, _ratio]


def list_bisecting_adversaries(M: int) -> list[NamedAdversary]:
    return [create_named_adversary("bisected-batch", batch=M)]


def list_two_point_adversaries(M: int) -> list[NamedAdversary]:
    return [
        create_named_adversary("two-points", batch=M, left=left)
        for left in dict.fromkeys((M // 2, (M - 1) // 2, 1))
    ]


def list_constant_noises(eta: Fraction) -> list[Table]:
    return [Table((), eta)]


def build_hints(target: Fraction | int, **values: Any) -> dict[str, Any]:
    """Return search hints with `a_star` = `target` and a uniform `D`. `values` adds or overrides hints."""
    return {"a_star": [Fraction(target)], "D": [Uniform()], **values}


def list_fractions_over_ten(*numerators: int) -> list[Fraction]:
    return [Fraction(numerator, 10) for numerator in numerators]
