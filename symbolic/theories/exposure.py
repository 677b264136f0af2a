"""Exposed points, on which injections can make a learner abstain, and the premise that they are measurable.

The proofs about exposed points are in the module `abstentions`.
"""

from demur.symbolic.syntax.operators import member, require_finite_support
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.terms import exists, function
from demur.symbolic.theories.game import D
from demur.symbolic.theories.learning import ABSTAIN, A, L, S, labelled, target, x
from demur.symbolic.theories.novelty import contained, measurable_chances

abstains_after_attack = contained(S, A) & (L(labelled(target, A), x) == ABSTAIN)
exposed = define("exposed", [L, target, S, x], ~member(x, S) & exists(A, abstains_after_attack))
exposure_condition = function(S, x, exposed(L, target, S, x))

measurable_attacks = define(
    "measurable_attacks",
    [L, target, D],
    measurable_chances(exposure_condition, D),
    python=lambda L, target, D: require_finite_support(D),
    text="the attacks on {L} are measurable for {target}, {D}",
    latex=r"\text{{the attacks on }} {L} \text{{ are measurable for }} {target}, {D}",
)
"""The premise that each event "some injections make `L` abstain on a draw, given the rest" is measurable."""
