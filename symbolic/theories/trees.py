"""Classes of VC dimension 1. Relative to a reference f, their concepts are paths in a tree."""

from collections.abc import Callable
from itertools import combinations, product

from demur.learners.classes import ConceptClass
from demur.learners.reference_labelling import has_twins
from demur.learners.types import Label, Point
from demur.symbolic.evaluation.values import ALL_ZEROS, Concept
from demur.symbolic.kernel import prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.terms import Term, all_of, exists, forall, implies, variable, variables
from demur.symbolic.theories.learning import CONCEPT, POINT, F, f, h, x, z

u, v, q, r = variables("u v q r", POINT)
h1 = variable("h1", CONCEPT)


def departs(concept: Term, point: Term) -> Term:
    """Return the formula `concept(point) != f(point)`, where `f` is the reference concept.

    For the reference f = 0, the formula states that `concept` labels `point` positive.
    """
    return concept(point) != f(point)


def _build_existence_formula(at_x: Term, at_z: Term) -> Term:
    return exists(h, F(h) & at_x & at_z)


shatters_pair = define(
    "shatters_pair",
    [F, x, z],
    all_of(*(_build_existence_formula(*labels) for labels in product([h(x), ~h(x)], [h(z), ~h(z)]))),
    text="{F} shatters {{{x}, {z}}}",
    latex=r"{F} \text{{ shatters }} \{{{x}, {z}\}}",
)

vc_at_most_one = define(
    "vc_at_most_one",
    [F],
    forall(x, z, ~shatters_pair(F, x, z)),
    python=lambda F: F.vc_dimension <= 1,
    text="VCdim({F}) ≤ 1",
    latex=r"\operatorname{{VCdim}}({F}) \le 1",
)


def _has_tree_order(concepts: ConceptClass, reference: Callable[[Point], Label]) -> bool:
    if isinstance(reference, Concept) and reference.concepts == concepts:
        return concepts.vc_dimension <= 1
    if reference == ALL_ZEROS and concepts.is_tree_ordered:
        return True
    if concepts.domain is None:
        raise UndecidedError("the VC dimension of an infinite class with a reference from outside it")
    # For each point, the bit mask of the concepts that differ from `reference` at that point.
    masks = {
        label_masks[1 - reference(x)] for x, label_masks in zip(concepts.domain, concepts.masks, strict=True)
    }
    return all(a & b in (0, a, b) for a, b in combinations(masks, 2))


_both, _first, _second = (
    _build_existence_formula(departs(h, x), departs(h, z)),
    _build_existence_formula(departs(h, x), ~departs(h, z)),
    _build_existence_formula(~departs(h, x), departs(h, z)),
)
tree_like = define(
    "tree_like",
    [F, f],
    forall(x, z, ~(_both & _first & _second)),
    python=_has_tree_order,
    text="VCdim({F} ∪ {{{f}}}) ≤ 1",
    latex=r"\operatorname{{VCdim}}({F} \cup \{{{f}\}}) \le 1",
)
"""The condition that F ∪ {f} shatters no pair: F never realizes all three labellings that differ from f's."""

ancestor = define(
    "ancestor",
    [F, f, x, z],
    forall(h, implies(F(h) & departs(h, z), departs(h, x))),
    python=lambda F, f, x, z: not F.consistent([(z, 1 - f(z)), (x, int(f(x)))]),
    text="{x} ≼ {z}",
    latex=r"{x} \preceq {z}",
)
"""The order after Theorem 2.26 of the thesis: each concept that differs from `f` at `z` also does at `x`."""


def above(upper: Term, lower: Term) -> Term:
    return ancestor(F, f, upper, lower)


twin_free = define(
    "twin_free",
    [F, f],
    forall(
        x,
        z,
        implies(above(x, z) & above(z, x) & exists(h, F(h) & h(x)) & exists(h, F(h) & ~h(x)), x == z),
    ),
    python=lambda F, f: not has_twins(F, None if f == ALL_ZEROS else f),
    text="{F} has no twins for {f}",
    latex=r"{F} \text{{ has no twins for }} {f}",
)
"""The condition that no two points with non-constant labels differ from `f` under the same concepts."""

reference_in_class = prove(
    "a reference from the class adds no VC dimension",
    implies(vc_at_most_one(F) & F(f), tree_like(F, f)),
    unfold=[vc_at_most_one, shatters_pair, tree_like],
)
tree_like_vc = prove(
    "a subclass has no larger VC dimension",
    implies(tree_like(F, f), vc_at_most_one(F)),
    unfold=[vc_at_most_one, shatters_pair, tree_like],
)
inherited = prove(
    "a concept that departs at a point departs at its ancestors",
    implies(above(x, z) & F(h) & departs(h, z), departs(h, x)),
    unfold=[ancestor],
)
separated = prove(
    "some concept separates a point from one that is not its ancestor",
    above(x, z) | exists(h, F(h) & departs(h, z) & ~departs(h, x)),
    unfold=[ancestor],
)
ancestor_reflexive = prove("a point is its own ancestor", above(x, x), unfold=[ancestor])
ancestor_transitive = prove(
    "ancestry is transitive", implies(above(x, z) & above(z, u), above(x, u)), unfold=[ancestor]
)
chain = prove(
    "the points where one concept departs form a chain",
    implies(tree_like(F, f) & F(h) & departs(h, x) & departs(h, z), above(x, z) | above(z, x)),
    unfold=[tree_like, ancestor],
)
branches_off = prove(
    "a point that a concept keeps when it drops another lies above it",
    implies(
        all_of(tree_like(F, f), F(h), departs(h, x), departs(h, z), F(h1), departs(h1, x), ~departs(h1, z)),
        above(x, z),
    ),
    [chain, inherited.of(x=z, z=x, h=h1)],
)
