"""Claims about every class of VC dimension at most 1, including corollaries of the thesis's Lemma 2.31.

demur check examples/vc_one.py
"""

from demur.claims.thesis.lemma_2_31 import lemma_2_31
from demur.language import *

game = [vc_at_most_one(F), realizable(F, H)]
errors = mistakes(leave_one_out(F, f, alpha), H)
few_errors = lemma_2_31.fact.of(T=length(H))

claim(
    "root-of-the-rounds",
    given=[*game, alpha > 0, length(H) <= alpha**2],
    then=errors <= alpha,
    proof=by(few_errors),
    expect="proved",
)

# `auto` adds the implicit side conditions: here, that a number of mistakes is not negative.
claim(
    "quiet-start", given=[*game, length(H) < alpha], then=errors == 0, proof=auto(few_errors), expect="proved"
)

after = extended(H, x, y)
claim(
    "gamma-never-falls",
    given=[vc_at_most_one(F), realizable(F, after)],
    then=gamma(F, f, after) >= gamma(F, f, H),
    expect="refuted",
)
