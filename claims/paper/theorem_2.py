"""Paper, Theorem 2: on half-planes, Algorithm 1 makes O(T²/α) mistakes and O(√α log T) abstentions."""

from fractions import Fraction

from demur.claims.paper.theorem_2_attackable import build_attackable_bound, most_attackable_range, sharp_total
from demur.claims.paper.theorem_2_attackable_proof import LEARNER
from demur.claims.paper.theorem_2_mistakes import on_halfplanes
from demur.claims.paper.theorem_2_votes import HEADLINE, SOURCE
from demur.language import (
    INT,
    REAL,
    T,
    abstention_bound,
    all_of,
    alpha,
    by,
    by_induction,
    claim,
    disagrees,
    expected_abstentions,
    expected_mistakes,
    extended,
    function,
    halfplanes,
    harmonic,
    implies,
    log,
    measurable_attacks,
    on_points_of,
    pair_votes,
    prove,
    raised,
    realizable,
    sqrt,
    statement,
    total,
    variable,
    variables,
)
from demur.properties.guarantees.expected_loss import (
    MEASURABILITY_NOTE,
    prove_abstentions_by_attackable,
    prove_expected_mistake_bound,
)
from demur.properties.guarantees.pair_votes import FORCED_ON_HALFPLANES, QUORUM, build_max_mistakes
from demur.symbolic.theories import game
from demur.symbolic.theories.abstentions import capped_below_harmonic
from demur.symbolic.theories.algorithms.voting import fits_constant, side
from demur.symbolic.theories.analysis import exp_log, exp_of_log, exp_sum, root, scaled
from demur.symbolic.theories.learning import fits_extended
from demur.symbolic.theories.plane import H, constant_is_halfplane, label, target, x
from demur.symbolic.theories.sums import harmonic_below, harmonic_step, unrolled

D, adversary = map(on_points_of(halfplanes), (game.D, game.adversary))
n = variable("n", INT)
r, s, t = variables("r s t", REAL)

_constant_fits = prove(
    "while one label is unseen, the other is possible everywhere",
    implies(side(H, ~label).is_empty, realizable(halfplanes, extended(H, x, label))),
    [
        constant_is_halfplane,
        fits_constant.of(H=H),
        fits_extended.of(h=function(x, label), H=H, x=x, y=label),
    ],
    unfold=[realizable],
)
right_when_forced = claim(
    "paper/theorem-2/right-when-forced",
    FORCED_ON_HALFPLANES.theorem,
    says="Where the history forces the label, the learner predicts it, and so on a repeated point.",
    source="Paper, Algorithm 1",
    kind="step",
    headline=HEADLINE,
    note="The paper's exchangeability step needs this when the distribution has atoms.",
    proof=by(_constant_fits.of(label=0), _constant_fits.of(label=1), unfold=[pair_votes, disagrees]),
    expect="proved",
)

_attackable = 6 + 4 * sqrt(alpha)
_abstentions = expected_abstentions(LEARNER, target, D, adversary, T)
_mistakes = expected_mistakes(LEARNER, target, D, adversary, T)
_SHORT_GAMES = {"T": range(2, 6), "alpha": [1, 0]}

abstentions = claim(
    "paper/theorem-2/abstentions",
    abstention_bound(halfplanes, lambda T: _attackable * (1 + log(T)), [alpha >= 0], measurable=True).where(
        L=LEARNER
    ),
    says="The learner abstains on at most (6 + 4√α)(1 + log T) of nature's points in expectation.",
    source="Paper, Theorem 2",
    headline=HEADLINE,
    note="This is O(√α log T) for α ≥ 1 and T ≥ 2. The paper's proof has 96√α in place of 6 + 4√α. "
    + MEASURABILITY_NOTE,
    proof=by(
        prove_abstentions_by_attackable(
            "few attackable points give few abstentions",
            halfplanes,
            LEARNER,
            _attackable,
            [alpha >= 0],
            attackable=prove(
                "at most 6 + 4√α points are attackable",
                build_attackable_bound(_attackable, alpha >= 0).formula,
                [sharp_total.fact, most_attackable_range],
            ),
            forced_label_proof=right_when_forced.fact,
        ),
        capped_below_harmonic.of(k=_attackable),
        harmonic_below.of(n=T),
        scaled.of(x=harmonic(T), y=1 + log(T), c=_attackable),
        root.of(x=alpha),
    ),
    hints=_SHORT_GAMES,
    effort=0.4,
    expect="proved",
)

_printed = 96 * sqrt(alpha) * (log(T) + 1)
_multiples = total(n, 1, T, r / n)
_harmonic_multiple = by_induction(
    "a multiple of the harmonic sum",
    _multiples == r * harmonic(T),
    on=T,
    using=[
        harmonic_step.of(n=T),
        *unrolled(_multiples),
        prove("a quotient is a multiple", implies(T >= 1, r * (s + 1 / T) == r * s + r / T)).of(
            s=harmonic(T - 1)
        ),
    ],
)
last_sum = claim(
    "paper/theorem-2/last-sum",
    given=[alpha >= 1, T >= 1],
    then=total(n, 1, T, 2 * alpha / n) <= _printed,
    says="Σ 2α/n over n ≤ T is at most 96√α(log T + 1).",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The summand keeps the announced 2α, where the proof has just shown 96√α. At T = 1 the inequality "
    "fails once α > 2304, and with the paper's own α = T^(4/3) it fails for large T.",
    repair=claim(
        "paper/theorem-2/last-sum/repaired",
        given=[alpha >= 0, T >= 1],
        then=total(n, 1, T, 96 * sqrt(alpha) / n) <= _printed,
        says="Σ 96√α/n over n ≤ T is at most 96√α(log T + 1).",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(
            _harmonic_multiple.of(r=96 * sqrt(alpha)),
            harmonic_below.of(n=T),
            scaled.of(x=harmonic(T), y=log(T) + 1, c=96 * sqrt(alpha)),
            root.of(x=alpha),
        ),
        expect="proved",
    ),
    hints={"alpha": [10**k for k in range(7)]},
    expect="refuted",
)

_game = [T >= 1, halfplanes(target), measurable_attacks(LEARNER, target, D)]
theorem_2 = claim(
    HEADLINE,
    given=[alpha >= 0, *_game],
    then=(_mistakes <= build_max_mistakes(T)) & (_abstentions <= _attackable * (1 + log(T))),
    says="On half-planes, Algorithm 1 makes at most 2 + C(T, 2)/(⌊α⌋ + 1) = O(T²/α) mistakes and "
    "(6 + 4√α)(1 + log T) = O(√α log T) abstentions in expectation.",
    source="Paper, Theorem 2",
    kind="theorem",
    note="The paper gives only the orders, which hold for 1 ≤ α ≤ T² and T ≥ 2. These constants are "
    "smaller than those in its proof. The target may be an open or a closed half-plane. The sum in ρ is read "
    "over unordered pairs of distinct points, and a tie between the labels goes to −1. " + MEASURABILITY_NOTE,
    proof=by(
        prove_expected_mistake_bound(
            "the expected mistakes",
            halfplanes,
            LEARNER,
            build_max_mistakes,
            [alpha >= 0],
            mistake_bound_proof=on_halfplanes.fact,
        ),
        abstentions.fact,
    ),
    twin=statement([alpha >= 0, *_game], _mistakes <= build_max_mistakes(T) - 1),
    hints=_SHORT_GAMES,
    effort=0.4,
    expect="proved",
)

_tuned, _rate = raised(T, Fraction(4, 3)), raised(T, Fraction(2, 3))
_powers = prove(
    "T^(4/3) is the square of T^(2/3), and T² their product",
    implies(T >= 1, all_of(_rate > 0, _tuned == _rate * _rate, _tuned * _rate == T * T)),
    [
        exp_log.of(x=Fraction(2, 3) * log(T)),
        exp_of_log.of(x=T),
        *(
            exp_sum.of(x=Fraction(i, 3) * log(T), y=Fraction(j, 3) * log(T))
            for i, j in ((2, 2), (4, 2), (3, 3))
        ),
    ],
    unfold=[raised],
)
_balanced = prove(
    "with α = r², where r³ = T², the bounds are of order r",
    implies(
        all_of(T >= 1, r > 0, alpha == r * r, alpha * r == T * T),
        all_of(alpha >= 0, sqrt(alpha) == r, build_max_mistakes(T) <= 2 + r / 2),
    ),
    [
        root.of(x=alpha),
        prove("a square has one positive root", implies((r > 0) & (s >= 0) & (s * s == r * r), s == r)).of(
            s=sqrt(alpha)
        ),
        prove("a square is not negative", r * r >= 0),
        prove(
            "the pairs over the votes needed",
            implies(
                all_of(t >= 1, r > 0, alpha >= 0, s >= alpha, t * t == alpha * r),
                t * (t - 1) / (2 * s) <= r / 2,
            ),
        ).of(t=T, s=QUORUM),
    ],
)
rate = claim(
    "paper/theorem-2/rate",
    given=[*_game, alpha == _tuned],
    then=(_mistakes <= 2 + _rate / 2) & (_abstentions <= (6 + 4 * _rate) * (1 + log(T))),
    says="With α = T^(4/3), the learner makes at most 2 + T^(2/3)/2 mistakes and (6 + 4T^(2/3))(1 + log T) "
    "abstentions in expectation.",
    source="Paper, the note after Theorem 2",
    headline=HEADLINE,
    note="The paper's conclusion says O(T^(2/3)), without the log that its proof leaves. "
    + MEASURABILITY_NOTE,
    proof=by(theorem_2.fact, _powers, _balanced.of(r=_rate)),
    hints={"T": range(1, 5)},
    effort=0.4,
    expect="proved",
)
