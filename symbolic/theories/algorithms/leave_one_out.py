"""The leave-one-out disagreement estimate Γ, and the learners `leave_one_out` and `two_sided`.

Both learners compare the size of Γ with the threshold α.
"""

import math
from collections.abc import Callable

from demur.learners import quantities
from demur.learners.realizable.leave_one_out import LeaveOneOut, TwoSidedLeaveOneOut
from demur.learners.reference_labelling import Labelling
from demur.symbolic.evaluation.values import ALL_ZEROS, Predictor
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import count, count_of, each, member, without
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, function_of
from demur.symbolic.syntax.terms import Term, exists, function, if_, implies, maximum, pair, variable
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import count_append, member_append, member_without
from demur.symbolic.theories.learning import (
    ABSTAIN,
    EXAMPLE,
    F,
    H,
    S,
    alpha,
    disagrees,
    disagrees_means,
    e,
    extended,
    f,
    fits,
    h,
    labelled,
    member_labelled,
    realizable,
    says,
    wrong,
    x,
    y,
    z,
)

d = variable("d", EXAMPLE)
P = variable("P", function_of(EXAMPLE, BOOL))

restricted = define(
    "restricted",
    [F, x, y],
    function(h, F(h) & (h(x) == y)),
    text="{F}^({x} → {y})",
    latex=r"{F}^{{{x} \to {y}}}",
)

departures = define_recursive(
    "departures",
    [f, H],
    on=H,
    base=H,
    step=lambda earlier: if_(f(H.last.first) != H.last.second, earlier.append(H.last), earlier),
    text="{H}_{f}",
    latex="{{{H}}}_{{{f}}}",
)
"""S_f: the examples of `H` that the reference `f` labels incorrectly."""

in_estimate = define(
    "in_estimate",
    [F, f, H, e],
    disagrees(F, without(departures(f, H), e), e.first),
    text="{e} ∈ Γ({H}, {F}, {f})",
    latex=r"{e} \in \Gamma({H}, {F}, {f})",
)
"""The condition that the example `e` of `H` is in Γ (thesis, Definition 2.23)."""

gamma = define(
    "gamma",
    [F, f, H],
    count(e, H, in_estimate(F, f, H, e)),
    python=lambda F, f, H: quantities.gamma(F, H, f),
    text="γ({H}, {F}, {f})",
    latex=r"\gamma({H}, {F}, {f})",
)

gamma_given = define(
    "gamma_given",
    [F, f, H, x, y],
    gamma(restricted(F, x, y), f, H),
    python=lambda F, f, H, x, y: quantities.gamma(F, H, f, [(x, int(y))]),
    text="γ({H}, {F}^({x} → {y}), {f})",
    latex=r"\gamma({H}, {F}^{{{x} \to {y}}}, {f})",
)


def _make_predictor_factory(learner: type[LeaveOneOut]) -> Callable[..., Predictor]:
    # An integer is at least `alpha` iff it is at least ⌈alpha⌉, which is exact even for an irrational value.
    return lambda F, f, alpha: Predictor(lambda: learner(F, math.ceil(alpha), _to_reference(f)))


def _to_reference(f: Labelling) -> Labelling | None:
    return None if f == ALL_ZEROS else lambda x: int(f(x))


def build_forced_label_rule(prediction: Term) -> Term:
    """Return the learner that outputs `prediction` in the disagreement region and the forced label elsewhere.

    This is lines 5 and 6 of Algorithm 3.
    """
    return function(H, x, if_(disagrees(F, H, x), prediction, says(realizable(F, extended(H, x, 1)))))


a0 = gamma_given(F, f, H, x, f(x))
leave_one_out = define(
    "leave_one_out",
    [F, f, alpha],
    build_forced_label_rule(if_(a0 >= alpha, says(f(x)), ABSTAIN)),
    python=_make_predictor_factory(LeaveOneOut),
)
"""Algorithm 3 of the thesis, for the class `F`, the reference `f` and the threshold `alpha`."""

_for_0, _for_1 = gamma_given(F, f, H, x, 0), gamma_given(F, f, H, x, 1)
two_sided = define(
    "two_sided",
    [F, f, alpha],
    build_forced_label_rule(if_(maximum(_for_0, _for_1) >= alpha, says(_for_1 > _for_0), ABSTAIN)),
    python=_make_predictor_factory(TwoSidedLeaveOneOut),
)
"""The earlier form of Algorithm 3, as Remark 2.36 describes it."""

algorithm_3 = leave_one_out(F, f, alpha)

member_departures = by_induction(
    "the members of S_f",
    member(e, departures(f, H)) == (member(e, H) & (f(e.first) != e.second)),
    on=H,
    using=[member_append.of(z=e, S=departures(f, H.init), a=H.last)],
    unfold=[departures, member],
)
negative_preserves_estimate = prove(
    "a round on which f is right leaves S_f as it was",
    in_estimate(F, f, extended(H, x, f(x)), e) == in_estimate(F, f, H, e),
    unfold=[in_estimate, departures],
)
_newest = pair(S.last, h(S.last))
count_labelled = by_induction(
    "counting labelled points",
    count_of(labelled(h, S), P) == count(z, S, P(pair(z, h(z)))),
    on=S,
    using=[count_append.of(S=labelled(h, S.init), a=_newest, P=P), member_labelled.of(S=S.init, e=_newest)],
    unfold=[count_of, labelled],
)

fits_others = define(
    "fits_others",
    [h, f, H, e],
    each(d, H, implies((d != e) & (f(d.first) != d.second), h(d.first) == d.second)),
)
"""The condition that `h` is consistent with S_f ∖ {`e`}."""

_others = without(departures(f, H), e)
_fits_others = prove(
    "fitting S_f without one example",
    fits(h, _others) == fits_others(h, f, H, e),
    [member_without.of(z=d, S=departures(f, H), a=e).for_all("d"), member_departures.of(e=d).for_all("d")],
    unfold=[fits, fits_others],
)
estimate_means = prove(
    "the members of Γ",
    in_estimate(F, f, H, e)
    == (
        exists(h, F(h) & fits_others(h, f, H, e) & ~h(e.first))
        & exists(h, F(h) & fits_others(h, f, H, e) & h(e.first))
    ),
    [disagrees_means.of(H=_others, x=e.first), _fits_others.for_all("h")],
    unfold=[in_estimate],
)
given_means = prove(
    "the members of Γ once a point's label is fixed",
    in_estimate(restricted(F, x, y), f, H, e)
    == (
        exists(h, F(h) & (h(x) == y) & fits_others(h, f, H, e) & ~h(e.first))
        & exists(h, F(h) & (h(x) == y) & fits_others(h, f, H, e) & h(e.first))
    ),
    [estimate_means.of(F=restricted(F, x, y))],
    unfold=[restricted],
)

mistake_means = prove(
    "Algorithm 3 errs only by following the reference with a₀ ≥ α",
    implies(realizable(F, extended(H, x, y)) & wrong(algorithm_3, H, x, y), (y != f(x)) & (a0 >= alpha)),
    unfold=[wrong, leave_one_out, disagrees],
)
abstention_means = prove(
    "Algorithm 3 abstains in the disagreement region with a₀ < α",
    (algorithm_3(H, x) == ABSTAIN) == (disagrees(F, H, x) & (a0 < alpha)),
    unfold=[leave_one_out],
)
