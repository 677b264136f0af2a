"""Γ for thresholds with the reference 0: the negative examples and the largest positive example."""

from demur.symbolic.evaluation.values import ALL_ZEROS
from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import count, each, member
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import BOOL, REAL, list_of, pair_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    exists,
    forall,
    function,
    implies,
    variable,
    variables,
)
from demur.symbolic.theories.algorithms.leave_one_out import (
    estimate_means,
    fits_others,
    gamma,
    gamma_given,
    given_means,
    in_estimate,
    restricted,
)
from demur.symbolic.theories.counting import count_unique, pointwise
from demur.symbolic.theories.learning import disagrees, disagrees_means, fits, realizable
from demur.symbolic.theories.line import a, h, threshold_at, threshold_is_monotone, thresholds, x

e, d = variables("e d", pair_of(REAL, BOOL))
H = variable("H", list_of(e.sort))

zero = define("zero", [], function(x, False), python=lambda: ALL_ZEROS, text="0", latex="0")()
"""The constant reference 0 on the reals. Pass `zero.value` to `unfold` to unfold it."""

monotone = threshold_is_monotone.for_all("h", "x", "z")

in_range = each(e, H, (e.first >= 0) & (e.first <= 1))
negatives = count(e, H, ~e.second)
in_gamma = in_estimate(thresholds, zero, H, e)
gamma_means = estimate_means.of(F=thresholds, f=zero, H=H, e=e)


def build_gamma_membership(label: Operand) -> Term:
    return in_estimate(restricted(thresholds, x, label), zero, H, e)


def _instantiate_given_means(label: Operand) -> Step:
    return given_means.of(F=thresholds, f=zero, H=H, e=e, x=x, y=label)


keeps = fits_others(h, zero, H, e)
keeps_means = prove(
    "fitting S_f without e is labelling the other positives 1",
    keeps == each(d, H, implies(d.second & (d != e), h(d.first))),
    unfold=[fits_others, zero.value],
).for_all("h")
fits_keeps = prove(
    "a consistent concept gives e its label and labels the other positives 1",
    implies(fits(h, H), keeps & implies(member(e, H), h(e.first) == e.second)),
    unfold=[fits, fits_others],
).for_all("h")

_up_to = function(x, x <= a)
cut_at = prove(
    "the threshold at a",
    implies(all_of(a >= 0, a <= 1), exists(h, thresholds(h) & forall(x, h(x) == (x <= a)))),
    [threshold_at.of(h=_up_to)],
)

is_largest = e.second & each(d, H, implies(d.second & (d != e), d.first < e.first))
only_largest = prove(
    "a positive in Γ is the largest",
    implies(in_gamma & e.second, is_largest),
    [gamma_means, keeps_means, monotone],
)
one_largest = prove(
    "at most one positive is the largest",
    count(e, H, is_largest) <= 1,
    [count_unique.of(S=H, P=function(e, is_largest))],
)
negative_in_gamma = prove(
    "every negative is in Γ",
    implies(all_of(realizable(thresholds, H), in_range, member(e, H), ~e.second), in_gamma),
    [gamma_means, keeps_means, fits_keeps, cut_at.of(a=1)],
    unfold=[realizable],
)

in_disagreement_region = disagrees(thresholds, H, x)
_disagreement_means = disagrees_means.of(F=thresholds, H=H, x=x)
a0_small = prove(
    "in the disagreement region, a₀ ≤ 1",
    implies(in_disagreement_region, gamma_given(thresholds, zero, H, x, 0) <= 1),
    [
        prove(
            "labelling x 0 removes every negative from Γ",
            implies(in_disagreement_region & member(e, H) & build_gamma_membership(0), is_largest),
            [_instantiate_given_means(0), _disagreement_means, keeps_means, fits_keeps, monotone],
        ).for_all("e"),
        pointwise(e, H, [build_gamma_membership(0)], [is_largest]),
        one_largest,
    ],
    unfold=[gamma_given, gamma],
)
a1_large = prove(
    "in the disagreement region, a₁ is at least the number of negatives",
    implies(
        all_of(in_disagreement_region, in_range, x <= 1), negatives <= gamma_given(thresholds, zero, H, x, 1)
    ),
    [
        prove(
            "labelling x 1 removes no negative from Γ",
            implies(
                all_of(in_disagreement_region, in_range, x <= 1, member(e, H), ~e.second),
                build_gamma_membership(1),
            ),
            [_instantiate_given_means(1), _disagreement_means, keeps_means, fits_keeps, cut_at.of(a=1)],
        ).for_all("e"),
        pointwise(e, H, [~e.second], [build_gamma_membership(1)]),
    ],
    unfold=[gamma_given, gamma],
)
