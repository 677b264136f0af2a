"""The guarantee of `noisy-batches` on thresholds. Its excess mistakes can be linear in T."""

from demur.properties.guarantees.guarantee import ABSTENTIONS, Guarantee, LearnerProfile, SearchProfile
from demur.properties.guarantees.noisy_loss import noisy_abstentions
from demur.properties.guarantees.noisy_thirds import BATCH_VARIABLES, HALF
from demur.symbolic.syntax.statement import statement
from demur.symbolic.theories.learning import L, T, alpha
from demur.symbolic.theories.noise.game import eta, massart
from demur.symbolic.theories.noise.noisy_batches import algorithm_7
from demur.symbolic.theories.noise.noisy_thirds import M
from demur.symbolic.theories.noise.update_failures import ON_THE_LINE, a_star, noise
from demur.symbolic.theories.noise.version_space import Delta

ANY_BATCHES = [T >= 1, M >= 1, Delta >= 0, a_star >= 0, a_star <= 1, eta < HALF, massart(noise, eta)]

ABSTENTION_BOUND = Guarantee(
    ABSTENTIONS,
    statement(
        [*ANY_BATCHES, alpha > 0, T * alpha <= 1],
        noisy_abstentions(ON_THE_LINE.specialize_term(L), *ON_THE_LINE.values.values(), T) <= 1,
    ),
    algorithm_7,
    variables=BATCH_VARIABLES,
)

PROFILE = LearnerProfile((ABSTENTION_BOUND,), search=SearchProfile(is_noisy=True))
