"""Abstention and mistake bounds of `fresh-cell-majority`, for the thesis's open question (Section 3.2.2)."""

from demur.claims.thesis import algorithm_7_repair_departures as departures
from demur.claims.thesis import algorithm_7_repair_proof as proof
from demur.claims.thesis.algorithm_7_repair_departures import GAME
from demur.claims.thesis.noisy_setting import list_fractions_over_ten
from demur.language import T, by, claim, indicator, statement, wrong
from demur.learners.distributions import Uniform
from demur.properties.guarantees.fresh_cell_majority import (
    EXCESS_BOUND,
    NOISE_BOUND,
    SETTING,
)
from demur.properties.guarantees.noisy_loss import excess_mistakes
from demur.properties.guarantees.noisy_thirds import mu
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.noise.fresh_cell_majority import TUNING, fresh_cell_majority
from demur.symbolic.theories.noise.noisy_thirds import H
from demur.symbolic.theories.noise.update_failures import a_star
from demur.symbolic.theories.noise.version_space import x

ID = "demur/fresh-cell-majority"
SOURCE = "demur, on the open question of the thesis's Section 3.2.2"
DEFINED = [departures.cell_count_positive, departures.scale_defined]


_setting = [*SETTING, a_star >= 0, a_star <= 1]

theorem = claim(
    ID,
    proof.BOTH_BOUNDS,
    says="On thresholds with a known distribution and Massart noise of any rate η < 1/2, "
    "`fresh-cell-majority` abstains less than 1/2 times and departs from the target at most "
    "1 + 4 log(2(T² + 1))/(1 − 2η)² times in expectation, even if the adversary sees each draw.",
    source=SOURCE,
    kind="theorem",
    note="A departure is an answer other than the target's label, on any round. Abstentions count on "
    "nature's points, and are at most (T − 1)/(2T). Only their bound needs D to have no atoms. The learner "
    "is told T and η, and abstains at no cost on every injected point that falls in a cell seen before.",
    proof=proof.both_bounds,
    defined=DEFINED,
    twin=statement(_setting, proof.BOTH_BOUNDS.conclusion),
    hints=proof.SHORT_GAMES,
    effort=0.125,
    expect="proved",
)

few_excess_mistakes = claim(
    f"{ID}/excess-mistakes",
    EXCESS_BOUND.theorem,
    says="The same bound holds for its expected excess mistakes, on any distribution.",
    source=SOURCE,
    headline=ID,
    proof=proof.few_excess_mistakes,
    defined=DEFINED,
    twin=statement(_setting, excess_mistakes(*GAME) <= 0),
    hints=proof.SHORT_GAMES,
    effort=0.125,
    expect="proved",
)


def _build_drift_bound(decrease: Term) -> Statement:
    departs = indicator(wrong(GAME[0], H, x, departures.true_label))
    given = [T >= 1, *NOISE_BOUND, *departures.RATE, a_star >= 0, a_star <= 1]
    drift_statement = statement(
        [*given, *departures.OTHER_FRESH_CELL],
        departures.next_potential <= departures.build_log_weight_ratio(H) - departs * decrease,
    )
    return drift_statement.where(**TUNING)


drift = claim(
    f"{ID}/drift",
    _build_drift_bound(mu**2 / 4),
    says="Let W be the weight of all grid thresholds, and w* that of the one at the lower end of the "
    "target's cell. On any other fresh cell, whose label flips with chance p ≤ η, log(W/w*) does not rise "
    "on average, and falls by (1 − 2η)²/4 if the learner departs from the target.",
    source=SOURCE,
    headline=ID,
    proof=by(departures.drift.of(**TUNING), departures.cell_count_positive, unfold=[fresh_cell_majority]),
    defined=[*DEFINED, departures.potential_defined],
    twin=_build_drift_bound(mu**2 / 2),
    hints={
        "T": [2, 3],
        "eta": list_fractions_over_ten(3, 0),
        "p": lambda eta: [eta],
        "a_star": list_fractions_over_ten(1, 9),
        "D": [Uniform()],
        "x": list_fractions_over_ten(4, 6),
    },
    effort=0.25,
    expect="proved",
)
