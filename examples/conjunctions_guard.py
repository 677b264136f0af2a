"""The guarantees of any implementation of `Eliminator`. The learner `L` is a free variable of the claims.

demur guard examples/conjunctions.py:Miscounting --class examples/conjunctions.py:Conjunctions \\
    --claims examples/conjunctions_guard.py
"""

from conjunctions import BITS, live_bits

from demur.language import *


@quantity(INT, H)
def live(history):
    return len(live_bits(history))


claim("potential", potential_step(F, live, drop=alpha, rise=0))
claim("mistakes", mistake_bound(F, lambda T: BITS / alpha))
claim("forced-labels", right_outside_disagreement(F))
