"""Sets of thresholds, their disagreement region, and the update that Algorithms 6 and 7 share.

A threshold is the number a, which labels x ≤ a with 1.
"""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from demur.learners.classes import Thresholds
from demur.learners.distributions import Distribution, Uniform
from demur.learners.noisy.line_measure import get_line_measure
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import length, mean
from demur.symbolic.syntax.quantity import Quantity, define, define_recursive, unfold_call
from demur.symbolic.syntax.sorts import BOOL, REAL, distribution_of, function_of, list_of, pair_of
from demur.symbolic.syntax.terms import (
    Term,
    empty,
    exists,
    forall,
    function,
    if_,
    implies,
    indicator,
    maximum,
    minimum,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.expectation import chance, mean_between
from demur.symbolic.theories.learning import ABSTAIN, extended, says, y

LINE_SAMPLE = list_of(pair_of(REAL, BOOL))
NO_ROUNDS = empty(LINE_SAMPLE)

a, b, c, x, z, Delta = variables("a b c x z Delta", REAL)
V = variable("V", function_of(REAL, BOOL))
B = variable("B", LINE_SAMPLE)
D = variable("D", distribution_of(REAL))


@dataclass(frozen=True)
class VersionSpace:
    """The version space of a learner object, as the sorted endpoints `ends` of its intervals [a, b)."""

    ends: tuple[Fraction, ...]

    def __call__(self, a: Fraction) -> bool:
        return a <= 1 and bisect_right(self.ends, a) % 2 == 1


def _compute_rho(distribution: Distribution, survivors: object) -> Any:
    if not isinstance(survivors, VersionSpace):
        return Valuation({D: distribution, V: survivors}).evaluate(unfold_call(rho(D, V)))
    mass = get_line_measure(distribution)
    return mass.get_strict_cumulative_mass(survivors.ends[-1]) - mass.get_cumulative_mass(survivors.ends[0])


threshold = define(
    "threshold",
    [a],
    function(x, x <= a),
    python=lambda a: Concept(Thresholds(), Thresholds().parse_target(a)),
    text="1{{· ≤ {a}}}",
    latex=r"\mathbf{{1}}_{{\{{\cdot \le {a}\}}}}",
)
all_thresholds = function(a, (a >= 0) & (a <= 1))

errors = define_recursive(
    "errors",
    [a, B],
    on=B,
    base=0,
    step=lambda earlier: earlier + indicator((B.last.first <= a) != B.last.second),
)
apart = define_recursive(
    "apart",
    [a, b, B],
    on=B,
    base=0,
    step=lambda earlier: earlier + indicator((B.last.first <= a) != (B.last.first <= b)),
)
"""The number of points of the batch `B` on which the thresholds `a` and `b` disagree."""

pruned = define(
    "pruned",
    [V, B, Delta],
    function(a, V(a) & forall(b, implies(V(b), errors(a, B) - errors(b, B) <= Delta * length(B)))),
)
"""The updated version space {h ∈ V : er(h) − min over V of er ≤ Δ}, with errors measured on `B`."""

disputed = define("disputed", [V, x], exists(a, b, V(a) & V(b) & (a < x) & (x <= b)), text="{x} ∈ DIS({V})")
unanimous = define("unanimous", [V, x], if_(disputed(V, x), ABSTAIN, says(exists(a, V(a) & (x <= a)))))
"""The prediction that abstains in the disagreement region of `V`, and is its common label elsewhere."""

rho = define(
    "rho", [D, V], chance(z, D, disputed(V, z)), python=_compute_rho, text="ρ₁({V})", latex=r"\rho_1({V})"
)

atomless = define(
    "atomless",
    [D],
    forall(c, mean(x, D, indicator(x == c)) == 0),
    python=lambda D: isinstance(D, Uniform),
    text="{D} has no atoms",
    latex=r"{D} \text{{ has no atoms}}",
)

threshold_labels = prove("what a threshold labels 1", threshold(a)(x) == (x <= a), unfold=[threshold])
rho_range = prove(
    "ρ is a probability",
    (rho(D, V) >= 0) & (rho(D, V) <= 1),
    [mean_between("the mass of a region", z, D, indicator(disputed(V, z)), 0, 1)],
    unfold=[rho],
)
survivor_is_followed = prove(
    "the unanimous answer is that of any survivor",
    ((unanimous(V, x) == ABSTAIN) == disputed(V, x))
    & implies(V(a), (unanimous(V, x) == ABSTAIN) | (unanimous(V, x) == says(x <= a))),
    unfold=[unanimous, disputed],
)
pruned_keeps = prove(
    "a survivor is nearly as good as any threshold",
    implies(
        pruned(V, B, Delta)(a),
        V(a) & implies(V(b), errors(a, B) - errors(b, B) <= Delta * length(B)),
    ),
    unfold=[pruned],
)
pruned_removes = prove(
    "a threshold is removed only if another beats it by more than Δ",
    implies(
        V(a) & ~pruned(V, B, Delta)(a), exists(b, V(b) & (errors(a, B) - errors(b, B) > Delta * length(B)))
    ),
    unfold=[pruned],
)

_longer = extended(B, x, y)
batch_step = prove(
    "errors after one more round",
    (errors(a, _longer) == errors(a, B) + indicator((x <= a) != y)) & (length(_longer) == length(B) + 1),
    unfold=[errors, length],
)
batch_start = prove(
    "an empty batch", (errors(a, NO_ROUNDS) == 0) & (length(NO_ROUNDS) == 0), unfold=[errors, length]
)
errors_range = by_induction(
    "errors lie between 0 and the length",
    (errors(a, B) >= 0) & (errors(a, B) <= length(B)),
    on=B,
    unfold=[errors, length],
)
errors_cover_disagreement = by_induction(
    "where two thresholds disagree, one of them errs",
    apart(a, b, B) <= errors(a, B) + errors(b, B),
    on=B,
    unfold=[apart, errors],
)


def _define_extremum(name: str, select: Callable[[Term, Term], Term]) -> Quantity:
    return define_recursive(
        name,
        [B],
        on=B,
        base=Fraction(0),
        step=lambda earlier: if_(B.init.is_empty, B.last.first, select(earlier, B.last.first)),
    )


lowest, highest = _define_extremum("lowest", minimum), _define_extremum("highest", maximum)
either_side = by_induction(
    "thresholds on either side of a batch disagree on all of it",
    implies(B.is_empty | ((a < lowest(B)) & (highest(B) <= b)), apart(a, b, B) == length(B)),
    on=B,
    unfold=[apart, length, lowest, highest],
)
