"""Lemma 2.33: at most α points are attackable. The lemma is false; the tight bound is ⌈α⌉ + 1."""

from fractions import Fraction

from demur.claims.thesis import lemma_2_33_proof as steps
from demur.language import (
    ABSTAIN,
    INT,
    F,
    H,
    S,
    alpha,
    attackable_bound,
    by,
    ceil,
    claim,
    define,
    f,
    function,
    if_,
    indicator,
    leave_one_out,
    prove,
    says,
    sum_over,
    twin_free,
    variable,
    vc_at_most_one,
    x,
)
from demur.properties.guarantees.leave_one_out import ATTACKABLE_BOUND, ATTACKABLE_WITHOUT_TWINS, TREE_LIKE
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.algorithms.leave_one_out import (
    algorithm_3,
    build_forced_label_rule,
    d,
    in_estimate,
    restricted,
)
from demur.symbolic.theories.counting import count_none
from demur.symbolic.theories.learning import e
from demur.symbolic.theories.trees import reference_in_class

HEADLINE = "thesis/theorem-2.29/abstentions"
SOURCE = "Thesis, Lemma 2.33"
AS_PRINTED = (vc_at_most_one(F), F(f))

n = variable("n", INT)


def build_attackable_bound(bound: Operand, *given: Term, learner: Term = algorithm_3) -> Statement:
    return attackable_bound(F, bound, given).where(L=learner)


repaired = claim(
    "thesis/lemma-2.33/repaired",
    ATTACKABLE_BOUND.theorem,
    says="If F ∪ {f} has VC dimension at most 1, at most ⌈α⌉ + 1 points of any sample are attackable.",
    source=SOURCE,
    headline=HEADLINE,
    note="At most one positive and ⌈α⌉ negatives. The premise holds whenever f lies in F, as the thesis "
    "assumes. One target labels the sample and the attacks on all its points.",
    proof=by(steps.by_label, steps.one_positive, steps.few_negatives),
    twin=build_attackable_bound(ceil(alpha), *TREE_LIKE),
    expect="proved",
)

lemma_2_33 = claim(
    "thesis/lemma-2.33",
    build_attackable_bound(alpha, alpha > 0, *AS_PRINTED),
    says="In VC dimension 1, at most α points of any sample are attackable.",
    source=SOURCE,
    headline=HEADLINE,
    note="A point and fewer than α others make ⌈α⌉ points, not α, and Theorem 2.29 takes an α that is not "
    "whole. Twins break the lemma for whole α too.",
    hints={"alpha": [Fraction(k, 2) for k in range(2, 7)]},
    repair=repaired,
    expect="refuted",
)

integer_alpha_learner = leave_one_out(F, f, n)
integer_alpha = claim(
    "thesis/lemma-2.33/integer-alpha",
    build_attackable_bound(n, n >= 1, *AS_PRINTED, learner=integer_alpha_learner),
    says="In VC dimension 1, at most α points are attackable if α is a whole number n.",
    source=SOURCE,
    headline=HEADLINE,
    note="The proof puts the attackable positive in Γ. An injected twin of it, a point that every concept "
    "labels alike, takes it out.",
    repair=claim(
        "thesis/lemma-2.33/integer-alpha/repaired",
        build_attackable_bound(n + 1, n >= 1, *AS_PRINTED, learner=integer_alpha_learner),
        says="For a whole α = n, at most n + 1 points are attackable.",
        source=SOURCE,
        headline=HEADLINE,
        proof=by(repaired.fact.of(alpha=n), reference_in_class),
        twin=build_attackable_bound(n, n >= 1, *AS_PRINTED, learner=integer_alpha_learner),
        expect="proved",
    ),
    expect="refuted",
)

no_twins = claim(
    "thesis/lemma-2.33/no-twins",
    ATTACKABLE_WITHOUT_TWINS.theorem,
    says="Without twins, at most ⌈α⌉ points are attackable.",
    source=SOURCE,
    headline=HEADLINE,
    note="Twins are two points, not labelled constantly, at which the very same concepts depart from f. "
    "Trees and thresholds have none.",
    proof=by(
        steps.by_label,
        steps.one_positive,
        steps.few_negatives,
        steps.fewer_negatives.for_all("r"),
        count_none.of(S=S, P=function(x, steps.is_attacked_point(x) & steps.is_positive_point(x))),
        prove("⌈α − 1⌉ = ⌈α⌉ − 1", ceil(alpha - 1) == ceil(alpha) - 1),
    ),
    twin=build_attackable_bound(alpha, *TREE_LIKE, twin_free(F, f)),
    expect="proved",
)

# Removing one copy of a repeated example from S_f does not remove the constraint on its label.
left_out = (f(e.first) == e.second) | (sum_over(d, H, indicator(d == e)) == 1)
with_repeats = sum_over(e, H, indicator(left_out & in_estimate(restricted(F, x, f(x)), f, H, e)))
over_multisets = define(
    "leave_one_out_over_multisets",
    [F, f, alpha],
    build_forced_label_rule(if_(with_repeats >= alpha, says(f(x)), ABSTAIN)),
)

multiset = claim(
    "thesis/lemma-2.33/no-twins/multiset",
    build_attackable_bound(
        ceil(alpha), alpha > 0, *AS_PRINTED, twin_free(F, f), learner=over_multisets(F, f, alpha)
    ),
    says="Without twins, at most ⌈α⌉ points are attackable also if Algorithm 3 keeps S as a multiset.",
    source=SOURCE,
    kind="variant",
    headline=HEADLINE,
    note="The thesis does not claim this: it writes S as a set, as `leave-one-out` keeps it. In a multiset a "
    "repeated point is its own twin. This variant is evaluated from its definition.",
    expect="refuted",
)

foreign_reference = claim(
    "thesis/lemma-2.33/no-twins/foreign-reference",
    build_attackable_bound(ceil(alpha), alpha > 0, vc_at_most_one(F), twin_free(F, f)),
    says="Without twins, at most ⌈α⌉ points are attackable for any reference f, as in Lemma 2.30.",
    source=SOURCE,
    kind="variant",
    headline=HEADLINE,
    note="The thesis does not claim this: it takes f from F. Any other f may raise the VC dimension to 2.",
    expect="refuted",
)
