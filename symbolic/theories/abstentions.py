"""Bounds on the expected abstentions against a standard adversary, by drift and by attackable points."""

from demur.symbolic.kernel import choice, definition, induction_hypothesis, prove
from demur.symbolic.syntax.operators import (
    count,
    discrete,
    each,
    mean,
    member,
    without,
)
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.sorts import INT, REAL, function_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    choose,
    empty,
    forall,
    function,
    implies,
    indicator,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories import exchangeability as draws
from demur.symbolic.theories.counting import member_without, pointwise
from demur.symbolic.theories.exchangeability import novelties
from demur.symbolic.theories.expectation import averaged, mean_between
from demur.symbolic.theories.exposure import (
    abstains_after_attack,
    exposed,
    exposure_condition,
    measurable_attacks,
)
from demur.symbolic.theories.game import D, abstentions_after, adversary
from demur.symbolic.theories.learning import (
    ABSTAIN,
    POINTS,
    SAMPLE,
    A,
    F,
    H,
    L,
    S,
    T,
    attack,
    attackable_points,
    attacks,
    disagrees,
    disagrees_means,
    extended,
    fits_extended,
    fits_labelled,
    h,
    labelled,
    realizable,
    target,
    x,
    z,
)
from demur.symbolic.theories.novelty import capped_harmonic, contained, hereditary, rare
from demur.symbolic.theories.sums import harmonic, harmonic_step, unrolled

n = variable("n", INT)
k, c = variables("k c", REAL)
potential = variable("potential", function_of(INT, POINTS, REAL))
ceiling = variable("ceiling", function_of(INT, REAL))


def _build_abstention_term(rounds: Operand, history: Term) -> Term:
    return abstentions_after(L, target, D, adversary, rounds, history)


_past = labelled(target, S)
abstains_on = indicator(L(_past, x) == ABSTAIN)
"""The indicator that `L` abstains on `x` after the labelled points `S`."""
_next = extended(_past, x, target(x))

labelled_append = prove("labelling one more point", labelled(target, S.append(x)) == _next, unfold=[labelled])
labelled_empty = prove(
    "labelling no point", labelled(target, empty(POINTS)) == empty(SAMPLE), unfold=[labelled]
)

_range = (_build_abstention_term(n, H) >= 0) & implies(n >= 0, _build_abstention_term(n, H) <= n)
_now_and_later = indicator(L(H, x) == ABSTAIN) + _build_abstention_term(n - 1, extended(H, x, target(x)))
abstentions_range = by_induction(
    "n rounds have between 0 and n abstentions",
    _range,
    on=n,
    varying=[H],
    using=[
        definition(_build_abstention_term(n, H)),
        mean_between(
            "nature's round", x, D, _now_and_later, 0, n, given=[n >= 1, induction_hypothesis(_range, n, [H])]
        ),
    ],
)

in_range = (potential(n, S) >= 0) & (potential(n, S) <= ceiling(n))
on_injection = potential(n - 1, S.append(x)) <= potential(n, S)
on_draw = mean(x, D, abstains_on + potential(n - 1, S.append(x))) <= potential(n, S)
pays = define(
    "pays",
    [L, target, D, potential, ceiling],
    forall(n, S, implies(n >= 0, in_range))
    & forall(n, S, x, implies(n >= 1, on_injection))
    & forall(n, S, implies(n >= 1, on_draw)),
)
"""The drift condition on `potential`, a function of the remaining rounds and the past points.

It lies in [0, `ceiling`], does not increase on an injection, and on a draw decreases in expectation by at
least the abstention probability.
"""

_pays = pays(L, target, D, potential, ceiling)
_in_range = prove("the potential is bounded", implies(_pays & (n >= 0), in_range), unfold=[pays])
_drift_goal = implies(_pays & (n >= 0), _build_abstention_term(n, _past) <= potential(n, S))
_injected = adversary(_past).content
_drift = by_induction(
    "the potential bounds the future abstentions",
    _drift_goal,
    on=n,
    varying=[S],
    using=[
        definition(_build_abstention_term(n, _past)),
        _in_range,
        prove("an injection", implies(_pays & (n >= 1), on_injection), unfold=[pays]).of(x=_injected),
        prove("a draw", implies(_pays & (n >= 1), on_draw), unfold=[pays]),
        labelled_append.of(x=_injected),
        averaged(
            "nature's round",
            x,
            D,
            lambda E: (
                E(abstains_on + _build_abstention_term(n - 1, _next), n)
                <= E(abstains_on + potential(n - 1, S.append(x)), ceiling(n - 1) + 1)
            ),
            given=[_pays, n >= 1, induction_hypothesis(_drift_goal, n, [S])],
            using=[
                labelled_append,
                abstentions_range.of(n=n - 1, H=_next),
                _in_range.of(n=n - 1, S=S.append(x)),
            ],
        ),
    ],
)
drift = prove(
    "drift: the expected abstentions are at most the first potential",
    implies(_pays & (T >= 0), _build_abstention_term(T, empty(SAMPLE)) <= potential(T, empty(POINTS))),
    [_drift.of(n=T, S=empty(POINTS)), labelled_empty],
)

few_attackable = forall(S, attack, attackable_points(L, target, S, attack) <= k)
remembers = forall(S, x, implies(member(x, S), L(_past, x) != ABSTAIN))
"""The premise that `L` never abstains on a past point. Without it, `L` could always abstain on one atom."""

_fit = fits_labelled.of(f=h, h=target)
seen_is_forced = prove(
    "a past point is outside the disagreement region",
    implies(F(target) & member(x, S), realizable(F, _next) & ~disagrees(F, _past, x)),
    [
        disagrees_means.of(H=_past),
        _fit.for_all("h"),
        fits_extended.of(h=target, H=_past, y=target(x)),
        fits_labelled.of(f=target, h=target),
    ],
    unfold=[realizable],
)

_measurable = measurable_attacks(L, target, D)
discrete_measurable_attacks = prove(
    "the attacks under a discrete distribution are measurable",
    implies(discrete(D), _measurable),
    [draws.discrete_measurable_chances.of(Q=exposure_condition)],
    unfold=[measurable_attacks],
)

_hereditary = prove(
    "a point exposed for a sample is exposed for its subsets",
    hereditary(exposure_condition),
    [
        prove(
            "fewer points to cover",
            implies(contained(S, A) & exposed(L, target, A, x), exposed(L, target, S, x)),
            unfold=[exposed, contained],
        ).for_all("S", "A", "x"),
        prove("it is new", implies(exposed(L, target, S, x), ~member(x, S)), unfold=[exposed]).for_all(
            "S", "x"
        ),
    ],
    unfold=[hereditary],
)
_others = without(S, x)
_chosen_attack = choose(A, abstains_after_attack.where(S=_others))
_attackable = prove(
    "an exposed point is attackable",
    implies(exposed(L, target, _others, x), attacks(L, target, S, x, _chosen_attack)),
    [
        choice(A, abstains_after_attack.where(S=_others)),
        definition(exposed(L, target, _others, x)),
        prove(
            "the attack contains the other points",
            implies(contained(_others, A), each(z, S, implies(z != x, member(z, A)))),
            [member_without.of(a=x).for_all("z")],
            unfold=[contained],
        ).of(A=_chosen_attack),
    ],
    unfold=[attacks],
)
_rare = prove(
    "few points are exposed",
    implies(few_attackable, rare(exposure_condition, k)),
    [
        prove(
            "few points of one sample are exposed",
            implies(few_attackable, count(x, S, exposed(L, target, _others, x)) <= k),
            [
                prove(
                    "any attacks that reach each exposed point",
                    implies(
                        few_attackable
                        & forall(
                            x, implies(exposed(L, target, _others, x), attacks(L, target, S, x, attack(x)))
                        ),
                        count(x, S, exposed(L, target, _others, x)) <= k,
                    ),
                    [
                        pointwise(
                            x, S, [exposed(L, target, _others, x)], [attacks(L, target, S, x, attack(x))]
                        )
                    ],
                ).of(attack=function(x, _chosen_attack)),
                _attackable.for_all("x"),
            ],
        ).for_all("S")
    ],
    unfold=[rare],
)


def _build_novelties_term(rounds: Operand, points: Term) -> Term:
    return novelties(exposure_condition, D, rounds, points)


_range_after = draws.novelties_range.of(Q=exposure_condition, D=D, n=n - 1, S=S.append(x))
_exposure_is_potential = prove(
    "the expected number of exposed draws is a potential",
    implies(
        remembers & _measurable,
        pays(L, target, D, function(n, S, _build_novelties_term(n, S)), function(n, n)),
    ),
    [
        draws.novelties_range.of(Q=exposure_condition).for_all("n", "S"),
        prove(
            "an injection exposes nothing",
            implies(n >= 1, _build_novelties_term(n - 1, S.append(x)) <= _build_novelties_term(n, S)),
            [
                definition(_build_novelties_term(n, S)),
                draws.novelty_range.of(Q=exposure_condition, n=n - 1),
                draws.novelties_antitone.of(Q=exposure_condition, n=n - 1, U=S.append(x)),
                draws.contained_longer.of(x=x),
                _hereditary,
            ],
        ).for_all("n", "S", "x"),
        prove(
            "a draw that is abstained on is exposed",
            implies(
                remembers & _measurable & (n >= 1),
                mean(x, D, abstains_on + _build_novelties_term(n - 1, S.append(x)))
                <= _build_novelties_term(n, S),
            ),
            [
                definition(_measurable),
                draws.novelties_step.of(Q=exposure_condition),
                draws.novelty_now.of(Q=exposure_condition),
                averaged(
                    "the history itself is the attack",
                    x,
                    D,
                    lambda E: (
                        E(abstains_on + _build_novelties_term(n - 1, S.append(x)), n)
                        <= E(indicator(exposure_condition(S, x)))
                        + E(_build_novelties_term(n - 1, S.append(x)), n)
                    ),
                    given=[remembers, n >= 1],
                    using=[
                        _range_after,
                        prove("a list contains its members", contained(S, S), unfold=[contained]),
                    ],
                    unfold=[exposed],
                ),
            ],
        ).for_all("n", "S"),
    ],
    unfold=[pays],
)

few_attackable_few_abstentions = prove(
    "at most k attackable points give at most Σ min(1, k/i) expected abstentions",
    implies(
        few_attackable & remembers & _measurable,
        _build_abstention_term(T, empty(SAMPLE)) <= capped_harmonic(k, T),
    ),
    [
        drift.of(potential=function(n, S, _build_novelties_term(n, S)), ceiling=function(n, n)),
        _exposure_is_potential,
        _hereditary,
        _rare,
        definition(_measurable),
        draws.novelties_bound.of(Q=exposure_condition, n=T),
        definition(_build_abstention_term(T, empty(SAMPLE))),
        definition(_build_novelties_term(T, empty(POINTS))),
    ],
)

_distributivity = prove("a quotient is a multiple", implies(n >= 1, k * (c + 1 / n) == k * c + k / n))
capped_below_harmonic = by_induction(
    "Σ min(1, k/i) ≤ k·H(T)",
    capped_harmonic(k, T) <= k * harmonic(T),
    on=T,
    using=[
        harmonic_step.of(n=T),
        _distributivity.of(n=T, c=harmonic(T - 1)),
        *unrolled(capped_harmonic(k, T)),
    ],
)
