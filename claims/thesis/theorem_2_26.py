"""Theorem 2.26 (Ben-David): the classes of VC dimension at most 1 are the initial segments of trees."""

from demur.language import (
    BOOL,
    POINT,
    F,
    Table,
    all_of,
    by,
    claim,
    define,
    exists,
    f,
    forall,
    function,
    function_of,
    implies,
    pair,
    pair_of,
    prove,
    statement,
    twin_free,
    variable,
    variables,
    vc_at_most_one,
    x,
)
from demur.learners.classes import Finite
from demur.properties.enumeration import small_classes
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.learning import h, z
from demur.symbolic.theories.trees import (
    above,
    ancestor_reflexive,
    ancestor_transitive,
    chain,
    departs,
    inherited,
    reference_in_class,
    shatters_pair,
    u,
)

SOURCE = "Thesis, Theorem 2.26"

both = variable("both", pair_of(POINT, POINT))
R, ties = variables("R ties", function_of(both.sort, BOOL))


def is_related_pair(left: Term, right: Term) -> Term:
    return R(pair(left, right))


def build_relation(condition: Term) -> Term:
    """Return the relation of the pairs (x, z) that satisfy `condition`."""
    return function(both, condition.where(x=both.first, z=both.second))


comparable = is_related_pair(x, z) | is_related_pair(z, x)
partial_order = define(
    "partial_order",
    [R],
    all_of(
        forall(x, is_related_pair(x, x)),
        forall(x, z, implies(is_related_pair(x, z) & is_related_pair(z, x), x == z)),
        forall(x, z, u, implies(is_related_pair(x, z) & is_related_pair(z, u), is_related_pair(x, u))),
    ),
)
tree_order = define(
    "tree_order",
    [R],
    partial_order(R) & forall(x, z, u, implies(is_related_pair(x, u) & is_related_pair(z, u), comparable)),
)
"""Definition 2.25: the predecessors of each point form a chain."""
linear_order = define("linear_order", [R], partial_order(R) & forall(x, z, comparable))

initial_segments = define(
    "initial_segments",
    [F, f, R],
    forall(h, implies(F(h), forall(x, z, implies(departs(h, z) & is_related_pair(x, z), departs(h, x))))),
)
chains = define(
    "chains",
    [F, f, R],
    forall(h, implies(F(h), forall(x, z, implies(departs(h, x) & departs(h, z), comparable)))),
)

nonempty = exists(h, F(h))
segments = F(f) & tree_order(R) & initial_segments(F, f, R)
paths = segments & chains(F, f, R)

# The displayed order, with ties between twins broken, and the points where no concept departs left as roots.
departed_at = define("departed_at", [F, f, z], exists(h, F(h) & departs(h, z)))
repaired_order = build_relation(
    (x == z) | all_of(departed_at(F, f, z), above(x, z), implies(above(z, x), ties(pair(x, z))))
)

order_facts = [ancestor_reflexive.for_all("x"), ancestor_transitive.for_all("x", "z", "u")]
inherits = inherited.for_all("x", "z", "h")
in_a_chain = chain.for_all("h", "x", "z")
ancestors_departed = prove(
    "some concept departs at the ancestors of such a point",
    implies(departed_at(F, f, z) & above(x, z), departed_at(F, f, x)),
    [inherits],
    unfold=[departed_at],
).for_all("x", "z")
ancestors_chain = prove(
    "the ancestors of a point where some concept departs form a chain",
    implies(
        all_of(vc_at_most_one(F), F(f), departed_at(F, f, u), above(x, u), above(z, u)),
        above(x, z) | above(z, x),
    ),
    [reference_in_class, inherits, in_a_chain],
    unfold=[departed_at],
).for_all("x", "z", "u")
setting = all_of(vc_at_most_one(F), F(f), linear_order(ties))
orders = [partial_order, tree_order, linear_order]

is_tree = prove(
    "the repaired order is a tree order",
    implies(setting, tree_order(repaired_order)),
    [*order_facts, ancestors_departed, ancestors_chain],
    unfold=orders,
)
are_segments = prove(
    "each concept is an initial segment of it",
    initial_segments(F, f, repaired_order),
    [inherits],
    unfold=[initial_segments],
)
are_chains = prove(
    "each concept is a chain in it",
    implies(setting, chains(F, f, repaired_order)),
    [reference_in_class, in_a_chain],
    unfold=[chains, departed_at, linear_order],
)
necessary = prove(
    "VC dimension 1 gives paths in a tree",
    implies(setting, exists(R, paths)),
    [is_tree, are_segments, are_chains],
)
sufficient = prove(
    "paths in a tree shatter no pair",
    implies(paths, ~shatters_pair(F, x, z)),
    unfold=[initial_segments, chains, shatters_pair],
)

SMALL = list(small_classes(2))


def list_numeric_orders(F: Finite) -> list[Table]:
    return [Table(tuple(((left, right), 0) for left in F.domain for right in range(left)), 1)]


theorem_2_26 = claim(
    "thesis/theorem-2.26",
    given=[nonempty],
    then=vc_at_most_one(F) == exists(f, R, segments),
    says="A class has VC dimension at most 1 exactly when, seen from one of its members, its concepts are "
    "initial segments of a tree order.",
    source=SOURCE,
    kind="theorem",
    note="Definition 2.25 lets an initial segment be any set that is closed under predecessors, and in an "
    "order that relates no two points every set is. So (2) does not imply (1) unless the segments are also "
    "chains. The direction that Lemma 2.33 uses, from (1) to (2), stands. A tree order is read as one in "
    "which the predecessors of each point form a chain.",
    hints={"F": SMALL},
    repair=claim(
        "thesis/theorem-2.26/repaired",
        given=[nonempty, linear_order(ties)],
        then=vc_at_most_one(F) == exists(f, R, paths),
        says="It holds if the initial segments must also be chains.",
        source=SOURCE,
        kind="theorem",
        note="`ties` is any linear order of the domain, and serves to order twins. A finite domain has one, "
        "and by the axiom of choice so has any other.",
        proof=by(necessary.for_all("f"), sufficient.for_all("f", "R", "x", "z"), unfold=[vc_at_most_one]),
        twin=statement([nonempty], vc_at_most_one(F) == exists(f, R, segments)),
        hints={"F": SMALL, "ties": list_numeric_orders},
        expect="proved",
    ),
    expect="refuted",
)

displayed = tree_order(build_relation(above(x, z)))
in_class = [vc_at_most_one(F), F(f)]
everywhere = forall(z, departed_at(F, f, z))

explicit_order = claim(
    "thesis/theorem-2.26/explicit-order",
    given=[*in_class, exists(z, departed_at(F, f, z))],
    then=displayed,
    says="In VC dimension 1, the displayed relation ≼ is a tree order on the whole domain.",
    source=SOURCE,
    kind="step",
    headline=theorem_2_26.id,
    note="Twins precede each other, so it is not antisymmetric.",
    repair=claim(
        "thesis/theorem-2.26/explicit-order/repaired",
        given=[*in_class, twin_free(F, f), everywhere],
        then=displayed,
        says="It is one if there are no twins and some concept departs from f at each point.",
        source=SOURCE,
        kind="step",
        headline=theorem_2_26.id,
        proof=by(
            *order_facts,
            ancestors_chain,
            prove(
                "without twins, ≼ is antisymmetric",
                implies(
                    all_of(F(f), twin_free(F, f), departed_at(F, f, x), above(x, z), above(z, x)), x == z
                ),
                unfold=[twin_free, departed_at],
            ).for_all("x", "z"),
            unfold=orders,
        ),
        twin=statement([*in_class, everywhere], displayed),
        expect="proved",
    ),
    expect="refuted",
)

explicit_chains = claim(
    "thesis/theorem-2.26/explicit-order/chains",
    given=[*in_class, partial_order(build_relation(above(x, z)))],
    then=displayed,
    says="Where the displayed relation ≼ is a partial order, the predecessors of each point form a chain.",
    source=SOURCE,
    kind="step",
    headline=theorem_2_26.id,
    note="Every point precedes one at which no concept departs from f.",
    repair=claim(
        "thesis/theorem-2.26/explicit-order/chains/repaired",
        given=[*in_class, departed_at(F, f, u), above(x, u), above(z, u)],
        then=above(x, z) | above(z, x),
        says="They do at each point where some concept departs from f.",
        source=SOURCE,
        kind="step",
        headline=theorem_2_26.id,
        proof=by(ancestors_chain),
        twin=statement([*in_class, above(x, u), above(z, u)], above(x, z) | above(z, x)),
        effort=0.3,
        expect="proved",
    ),
    expect="refuted",
)
