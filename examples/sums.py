"""Inequalities with sums, logs and roots, as they occur in the last steps of a regret bound.

demur check examples/sums.py
"""

from demur.language import *

i, k = variables("i k", INT)
capped = total(i, 1, T, minimum(1, k / i))

# These need no proof: demur finds an induction on T.
claim("roots", given=[T >= 1], then=total(i, 1, T, 1 / sqrt(i)) <= 2 * sqrt(T), expect="proved")
claim("stirling", given=[T >= 1], then=total(i, 1, T, log(i)) >= T * log(T) - T, expect="proved")
claim(
    "capped",
    given=[T >= 2, k >= 1],
    then=capped <= k * log(T),
    repair=claim("capped/repaired", given=[T >= 1, k >= 1], then=capped <= 1 + k * log(T), expect="proved"),
    expect="refuted",
)

# Induction needs a stronger statement here. Its `fact` then implies the required bound.
squares = total(i, 1, T, 1 / i**2)
stronger = claim("squares/stronger", given=[T >= 1], then=squares <= 2 - 1 / T, expect="proved")
claim("squares", given=[T >= 1], then=squares < 2, proof=by(stronger.fact), expect="proved")
