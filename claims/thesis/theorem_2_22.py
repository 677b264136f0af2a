"""Theorem 2.22: Algorithm 2 abstains at most 6d times in expectation. Also contains the repaired theorem."""

from fractions import Fraction

from demur.claims.thesis import theorem_2_22_mistakes as mistake_claims
from demur.claims.thesis.theorem_2_22_mistakes import SMALL, SOURCE
from demur.language import (
    ABSTAIN,
    REAL,
    SAMPLE,
    D,
    F,
    H,
    S,
    T,
    abstention_bound,
    all_of,
    averaged,
    by,
    by_induction,
    claim,
    definition,
    empty,
    expected_abstentions,
    extended,
    function,
    if_,
    implies,
    indicator,
    labelled,
    mean,
    power,
    prove,
    target,
    variables,
    x,
)
from demur.properties.guarantees.schemas import conjoin_statements
from demur.properties.guarantees.shattering import ABSTENTION_BOUND
from demur.symbolic.theories import analysis
from demur.symbolic.theories.abstentions import drift, labelled_append, labelled_empty, n, pays
from demur.symbolic.theories.algorithms.disagreement import abstains_in_disagreement_region
from demur.symbolic.theories.algorithms.shattering import (
    algorithm_2,
    alpha_at,
    level,
    level_first,
    level_next,
    level_range,
    rho_at,
    shattering,
)
from demur.symbolic.theories.expectation import chance, mean_between
from demur.symbolic.theories.shattering import (
    d,
    dimension_nonnegative,
    disputed_is_shattered,
    has_dimension,
    rho_falls,
    rho_next,
    rho_splits,
    rho_vanishes,
    together_range,
    together_with,
)

HEADLINE = "thesis/theorem-2.22/abstentions"
p, r, s, t, u = variables("p r s t u", REAL)
setting = (T >= 1) & has_dimension(F, d)
abstains = algorithm_2(H, x) == ABSTAIN
likelihood = chance(x, D, abstains)
current_rho, next_rho = rho_at(level()), rho_at(level() + 1)
with_x = together_with.where(k=level())

key_step = claim(
    "thesis/theorem-2.22/abstention-probability",
    given=[T >= 1, has_dimension(F, d), level() > 0],
    then=likelihood * current_rho <= 5 * next_rho,
    says="At a level k > 0, the probability of abstaining on a draw, times ρₖ, is at most 5ρₖ₊₁.",
    source="Thesis, the outline before Theorem 2.22",
    kind="step",
    headline=HEADLINE,
    note="The outline gives no constant. If each label keeps 0.6 of ρₖ, then 0.2 of it is kept by both, and "
    "that is shattered together with x.",
    proof=by(
        averaged(
            "an abstention leaves a fifth of ρₖ shattered together with x",
            x,
            D,
            lambda E: E(indicator(abstains)) * current_rho <= 5 * E(with_x),
            given=[level() > 0],
            using=[rho_splits.of(k=level()), together_range.of(k=level())],
            unfold=[shattering],
        ),
        rho_next.of(k=level()),
    ),
    hints=SMALL,
    expect="proved",
)
at_level_zero = prove(
    "at level 0, the probability of abstaining is at most ρ₁",
    implies(level() == 0, likelihood <= next_rho),
    [
        averaged(
            "it abstains on shattered points",
            x,
            D,
            lambda E: E(indicator(abstains)) <= E(with_x),
            given=[level() == 0],
            using=[abstains_in_disagreement_region, disputed_is_shattered, together_range.of(k=level())],
            unfold=[shattering],
        ),
        rho_next.of(k=level()),
    ],
)

latest = mistake_claims.latest
next_rho_bound = by_induction(
    "ρ of the level above is within its threshold",
    implies(setting, next_rho <= if_(level() == d, 0, alpha_at(level() + 1))),
    on=H,
    using=[
        level_first,
        level_next.of(**latest),
        level_range.of(H=H.init),
        dimension_nonnegative,
        rho_vanishes,
        rho_falls.of(k=level() + 1, **latest),
    ],
)

per_round = if_(d >= 1, 5 / T, 0)
about_to_drop = (level() > 0) & (current_rho <= alpha_at(level()))
probability_range = mean_between("a probability", x, D, indicator(abstains), 0, 1)
rarely_abstains = prove(
    "unless the level is about to drop, a draw is abstained on with probability at most 5/T",
    implies(setting & ~about_to_drop, likelihood <= per_round),
    [
        key_step.fact,
        at_level_zero,
        next_rho_bound,
        level_range,
        dimension_nonnegative,
        probability_range,
        analysis.power_positive.of(x=T, n=level()),
        *(definition(power(T, at)) for at in (level(), level() + 1)),
        prove(
            "the ratio of two thresholds",
            implies(
                all_of(t >= 1, u > 0),
                all_of(
                    1 / (u * t) > 0,
                    5 / t > 0,
                    implies(u == 1, 1 / (u * t) <= 5 / t),
                    implies(all_of(p >= 0, r > 1 / u, p * r <= 5 * s, s <= 1 / (u * t)), p <= 5 / t),
                ),
            ),
        ).of(p=likelihood, r=current_rho, s=next_rho, t=T, u=power(T, level())),
    ],
)

after = extended(H, x, target(x))
level_falls = prove(
    "the level never rises, and falls when it is about to",
    level(after) <= level() - indicator(about_to_drop),
    [level_next.of(y=target(x)), rho_falls.of(k=level(), y=target(x))],
)
past = labelled(target, S)
potential = function(n, S, level(past) + n * s)
ceiling = function(n, d + n * s)
rate = all_of(setting, s >= per_round, s >= 0)
facts = [
    dimension_nonnegative,
    labelled_append,
    level_falls.of(H=past),
    *(level_range.of(H=history) for history in (past, after.where(H=past))),
    *(analysis.scaled.of(x=0, y=rounds, c=s) for rounds in (n, n - 1)),
]
drop = indicator(about_to_drop.where(H=past))
now_and_later = indicator(abstains.where(H=past)) + potential(n - 1, S.append(x))
potential_bounds_abstentions = prove(
    "the level plus 5/T per remaining round bounds the abstentions",
    implies(rate, pays(algorithm_2, target, D, potential, ceiling)),
    [
        prove(
            "the potential is bounded",
            implies(rate & (n >= 0), (potential(n, S) >= 0) & (potential(n, S) <= ceiling(n))),
            facts,
        ).for_all("n", "S"),
        prove(
            "an injection does not raise it",
            implies(rate, potential(n - 1, S.append(x)) <= potential(n, S)),
            facts,
        ).for_all("n", "S", "x"),
        prove(
            "it bounds a draw in expectation",
            implies(rate & (n >= 1), mean(x, D, now_and_later) <= potential(n, S)),
            [
                averaged(
                    "this round and the rest",
                    x,
                    D,
                    lambda E: (
                        E(now_and_later, ceiling(n - 1) + 1)
                        <= E(indicator(abstains.where(H=past))) + potential(n - 1, S) - drop
                    ),
                    given=[rate, n >= 1],
                    using=facts,
                ),
                rarely_abstains.of(H=past),
                probability_range.of(H=past),
            ],
        ).for_all("n", "S"),
    ],
    unfold=[pays],
)
by_drift = prove(
    "at most d + 5 abstentions, and none in dimension 0",
    abstention_bound(F, lambda T: if_(d >= 1, d + 5, 0), [has_dimension(F, d)]).where(L=algorithm_2).formula,
    [
        potential_bounds_abstentions.of(s=per_round),
        drift.of(L=algorithm_2, potential=potential.where(s=per_round), ceiling=ceiling.where(s=per_round)),
        labelled_empty,
        level_first.of(H=empty(SAMPLE)),
        dimension_nonnegative,
        prove("T rounds at 5/T", implies(t >= 1, (5 / t > 0) & (t * (5 / t) == 5))).of(t=T),
    ],
    unfold=[expected_abstentions],
)

few_abstentions = ABSTENTION_BOUND.theorem
theorem_2_22_abstentions = claim(
    HEADLINE,
    few_abstentions,
    says="In VC dimension d, Algorithm 2 with αₖ = T^(−k) abstains on at most 6d draws in expectation.",
    source=SOURCE,
    kind="theorem",
    note="A tuple with a repeated point is not shattered, and the level drops at most once a round.",
    proof=by(by_drift, dimension_nonnegative),
    twin=abstention_bound(F, lambda T: d * Fraction(1, 2), [has_dimension(F, d)]).where(L=algorithm_2),
    hints=SMALL,
    expect="proved",
)

sharper = claim(
    "thesis/theorem-2.22/abstentions/sharp",
    abstention_bound(F, lambda T: d + 5, [has_dimension(F, d)]).where(L=algorithm_2),
    says="In VC dimension d, Algorithm 2 abstains on at most d + 5 draws in expectation.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="All levels share the T rounds, so the 5/T of each round adds up to 5 once, not once a level.",
    proof=by(by_drift, dimension_nonnegative),
    hints=SMALL,
    expect="proved",
)

repaired = claim(
    "thesis/theorem-2.22/repaired",
    conjoin_statements(mistake_claims.few_mistakes, few_abstentions),
    says="For T ≥ 2, Algorithm 2 makes at most ⌈d log₂T⌉ + Σ ⌈k log T / log(5/3)⌉ mistakes, summed over k < "
    "d, and abstains on at most 6d draws in expectation.",
    source=SOURCE,
    kind="theorem",
    proof=by(mistake_claims.repaired.fact, theorem_2_22_abstentions.fact),
    hints=SMALL,
    expect="proved",
)
