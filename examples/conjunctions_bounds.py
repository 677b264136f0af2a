"""The bounds of `Eliminator` at α = 2, derived from a potential and a count of attackable points.

demur check examples/conjunctions_bounds.py
"""

from conjunctions import BITS, Conjunctions, Eliminator, live_bits

from demur.language import *


@quantity(INT, H)
def live(history):
    return len(live_bits(history))


concepts = the_class(Conjunctions)
learner = the_learner(Eliminator, concepts, alpha=2)

# The lemmas are about Python code, so they are searched, and the two bounds are conditional on them.
short = {"T": [2, 3]}
derive("eliminator", concepts, learner, potential=live, drop=2, rise=0, attackable=BITS, hints=short)

# A hint proposes the sample, and the search finds the target and the attacks.
one_bit_off = [x for x in Conjunctions.domain if x.count(0) == 1]
claim(
    "fewer-attackable",
    attackable_bound(concepts, BITS - 1).where(L=learner),
    hints={"S": [one_bit_off]},
    expect="refuted",
)

# The search solves each small game for the worst-case adversary, in exact arithmetic.
claim(
    "one-abstention",
    abstention_bound(concepts, lambda T: 1).where(L=learner),
    hints=short,
    expect="refuted",
)
