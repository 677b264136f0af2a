"""The abstention bound of Algorithm 7 of the thesis for every α ≤ 1/T."""

from fractions import Fraction

from demur.claims.thesis import algorithm_7, algorithm_7_proof
from demur.language import by, claim
from demur.properties.guarantees.noisy_batches import ABSTENTION_BOUND

abstentions = claim(
    "demur/noisy-batches/abstentions",
    ABSTENTION_BOUND.theorem,
    says="With 0 < α ≤ 1/T, Algorithm 7 abstains at most once in expectation.",
    source="demur, on Algorithm 7 of the thesis",
    proof=by(algorithm_7_proof.few_abstentions),
    hints={**algorithm_7.few_abstentions.hints.values, "alpha": [Fraction(1, 2), Fraction(1, 3)]},
    effort=0.125,
    expect="proved",
)
