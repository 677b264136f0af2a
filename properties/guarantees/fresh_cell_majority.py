"""The guarantees of `fresh-cell-majority` on thresholds, against a peeking adversary."""

from demur.properties.guarantees.guarantee import (
    ABSTENTIONS,
    EXCESS,
    Guarantee,
    LearnerProfile,
    SearchProfile,
)
from demur.properties.guarantees.noisy_loss import excess_mistakes, noisy_abstentions
from demur.properties.guarantees.noisy_thirds import HALF, mu
from demur.symbolic.syntax.operators import log
from demur.symbolic.syntax.statement import statement
from demur.symbolic.theories.learning import L, T
from demur.symbolic.theories.noise.fresh_cell_majority import fresh_cell_majority
from demur.symbolic.theories.noise.game import eta, massart
from demur.symbolic.theories.noise.update_failures import ON_THE_LINE, a_star, noise
from demur.symbolic.theories.noise.version_space import D, atomless

LEARNER = fresh_cell_majority(D, T, eta)
NOISE_BOUND = [eta >= 0, eta < HALF]
SETTING = [T >= 1, *NOISE_BOUND, massart(noise, eta)]
MAX_DEPARTURES = 1 + 4 * log(2 * (T * T + 1)) / mu**2

_given = [*SETTING, a_star >= 0, a_star <= 1]
_game = (ON_THE_LINE.specialize_term(L), *ON_THE_LINE.values.values(), T)

EXCESS_BOUND = Guarantee(EXCESS, statement(_given, excess_mistakes(*_game) <= MAX_DEPARTURES), LEARNER)
ABSTENTION_BOUND = Guarantee(
    ABSTENTIONS, statement([*_given, atomless(D)], noisy_abstentions(*_game) < HALF), LEARNER
)

PROFILE = LearnerProfile((EXCESS_BOUND, ABSTENTION_BOUND), search=SearchProfile(is_noisy=True))
