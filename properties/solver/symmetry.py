"""Symmetry reduction: groups the interchangeable leaves of a tree, so that states store only counts."""

from collections import defaultdict
from collections.abc import Hashable
from functools import singledispatch

from demur.counterexamples.scenario import Scenario
from demur.learners.classes import ConceptClass, Tree
from demur.learners.reference_labelling import get_zero_label
from demur.learners.types import Point
from demur.properties.adversaries.policy import Policy
from demur.properties.solver.finite_game import FiniteGame, is_order_free_learner


@singledispatch
def _find_point_orbits(concepts: ConceptClass) -> dict[Point, Hashable]:
    """Return a map from points to keys, where swapping two points with equal keys preserves `concepts`.

    The default implementation returns {}, which declares no symmetry.
    """
    return {}


@_find_point_orbits.register
def _find_leaf_parents(concepts: Tree) -> dict[Point, Hashable]:
    inner_nodes = set(concepts.parents)
    return {node: parent for node, parent in enumerate(concepts.parents) if node not in inner_nodes}


def find_interchangeable_leaves(scenario: Scenario, game: FiniteGame, policy: Policy) -> dict[int, int]:
    """Return a map from the index of each interchangeable leaf of `game` to the first index of its group.

    Swapping two unseen leaves of one group preserves the class, the labels, the weights, `policy` and the
    history. A built-in order-free learner depends on points only through the class and its reference, so the
    expected loss is the same after either leaf. Return {} unless the class is a tree and the learner is
    order-free with the all-zero reference.
    """
    orbits = _find_point_orbits(scenario.concepts)
    if not orbits or not is_order_free_learner(game.create_learner()):
        return {}
    if getattr(game.create_learner(), "reference", get_zero_label) is not get_zero_label:
        return {}
    moves = {move for state in policy.states for move in state.moves}
    injected = {move.inject for move in moves}
    filters = {move.instead_of for move in moves if move.instead_of is not None}
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for i, (x, y) in enumerate(game.examples):
        if x in orbits and i not in injected:
            policy_signature = (
                tuple(state.next[i] for state in policy.states),
                tuple(i in draws for draws in filters),
            )
            groups[orbits[x], y, game.weights[i], policy_signature].append(i)
    return {i: group[0] for group in groups.values() for i in group}
