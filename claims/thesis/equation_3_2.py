"""Equation 3.2: injections do not increase the abstentions of Algorithm 6."""

from fractions import Fraction

from demur.claims.thesis.noisy_setting import (
    HEADLINE,
    build_hints,
    list_constant_noises,
    list_fractions_over_ten,
)
from demur.language import (
    INT,
    T,
    averaged,
    by,
    claim,
    definition,
    if_,
    implies,
    indicator,
    length,
    mean,
    prove,
    statement,
    variable,
)
from demur.properties.guarantees.noisy_loss import (
    batch_abstention,
    batch_abstentions,
    constant,
    nature,
    noisy_abstentions,
    opening,
)
from demur.properties.guarantees.noisy_thirds import GAME, HALF, MASSART, PRINTED
from demur.properties.solver.noisy.adversary_spec import create_named_adversary
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.expectation import mean_between
from demur.symbolic.theories.noise.expectation_rules import prove_by_potential, prove_gain_range
from demur.symbolic.theories.noise.game import eta, massart, standard
from demur.symbolic.theories.noise.middle_third import middle_third_mass
from demur.symbolic.theories.noise.noisy_thirds import (
    H,
    M,
    algorithm_6,
    batch,
    collects,
    initial_state,
    never_full,
    region,
    round_transition,
    survivors,
    updates,
)
from demur.symbolic.theories.noise.update_failures import (
    STANDARD,
    a_star,
    adversary,
    i,
    noise,
    standard_round,
)
from demur.symbolic.theories.noise.version_space import (
    NO_ROUNDS,
    D,
    Delta,
    atomless,
    batch_start,
    disputed,
    threshold,
    x,
)

SOURCE = "Thesis, Equation 3.2"
k = variable("k", INT)

_abstains, _counts = indicator(disputed(survivors(H), x)), (updates(H) + 1 == i) & adversary(H).is_nothing
_deviation = if_(_counts, _abstains - 3 * indicator(collects), 0)
_score = STANDARD.build_gain(batch_abstention)
_three_for_each_point = prove_by_potential(
    "at most three expected abstentions per point that the batch lacks",
    STANDARD,
    _score,
    3 * if_(updates(H) + 1 < i, M, if_(updates(H) + 1 == i, M - length(batch(H)), 0)),
    gain_range=prove_gain_range(_score, 0, 1),
    increment=_deviation,
    within=4,
    given=[massart(noise, eta), eta <= 1, M >= 1, atomless(D)],
    using=[
        *STANDARD.instantiate_at_labels(round_transition),
        never_full,
        standard_round,
        prove(
            "a draw is abstained on at most three times as often as it is collected",
            implies(atomless(D), mean(x, D, _deviation) <= 0),
            [
                averaged(
                    "a draw during the batch",
                    x,
                    D,
                    lambda E: E(_deviation, within=4) <= E(_abstains) - 3 * E(indicator(collects)),
                    given=[_counts],
                ),
                mean_between("any other round", x, D, _deviation, 0, 0, given=[~_counts]),
                middle_third_mass.of(V=survivors(H)),
                definition(region(H)),
            ],
        ),
    ],
)


def build_batch_abstention_bound(multiple: int) -> Statement:
    cost = batch_abstentions(a_star, D, noise, standard(adversary), M, Delta, i, T)
    return statement([*MASSART, M >= 1, i >= 1], cost <= multiple * M)


repaired = claim(
    "thesis/equation-3.2/repaired",
    build_batch_abstention_bound(3),
    says="Against any adversary that moves before the draw, a batch of Algorithm 6 costs at most 3M "
    "abstentions in expectation, as it does without injections.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        _three_for_each_point.of(n=T, H=NO_ROUNDS), initial_state, batch_start, unfold=[batch_abstentions]
    ),
    twin=build_batch_abstention_bound(2),
    hints=build_hints(
        HALF,
        T=[10, 100],
        M=[2, 9],
        i=[1],
        eta=list_fractions_over_ten(1),
        Delta=list_fractions_over_ten(2),
        noise=list_constant_noises,
        adversary=[create_named_adversary("nature")],
    ),
    effort=0.1,
    expect="proved",
)


def _build_expected_abstentions(player: Term, rounds: Term) -> Term:
    return noisy_abstentions(algorithm_6, threshold(a_star), D, constant(eta), standard(player), rounds)


equation_3_2 = claim(
    "thesis/equation-3.2",
    given=[*GAME, *PRINTED, k >= 0, k <= T, x >= 0, x <= 1],
    then=_build_expected_abstentions(opening(x, k), T) <= _build_expected_abstentions(nature, T - k),
    says="Algorithm 6 abstains no more, in expectation, than if it were shown only nature's points.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="It fails already for an adversary that opens with k copies of one point, which is the case "
    "stated. Half a batch of them makes every threshold tie or beat Δ, so the first update removes nothing, "
    "and nature's points in that batch are wasted.",
    hints=build_hints(
        Fraction(1, 3), T=[500], eta=list_fractions_over_ten(0), x=[Fraction(1, 3)], k=lambda M: [M // 2]
    ),
    effort=0.03,
    repair=repaired,
    expect="refuted",
)
