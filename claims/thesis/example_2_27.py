"""Example 2.27: two rounds of Algorithm 3 on a tree of 13 nodes."""

from collections.abc import Iterator
from random import Random
from typing import Any

from demur.language import (
    BOOL,
    INT,
    all_of,
    claim,
    disagrees,
    exists,
    extended,
    function,
    function_of,
    gamma,
    indicator,
    leave_one_out,
    length,
    list_of,
    log,
    one,
    pair_of,
    realizable,
    says,
    size,
    sqrt,
    sum_over,
    variable,
    variables,
)
from demur.learners.classes import Tree
from demur.learners.realizable.leave_one_out import LeaveOneOut
from demur.symbolic.syntax.quantity import define_python_quantity
from demur.symbolic.theories.algorithms.leave_one_out import gamma_given

NODES, SEEN = 13, 10

parents = variable("parents", list_of(INT))
H = variable("H", list_of(pair_of(INT, BOOL)))
e = variable("e", H.last.sort)
x, x11, x12 = variables("x x11 x12", INT)

tree = define_python_quantity("tree", [parents], function_of(function_of(INT, BOOL), BOOL), Tree)
is_root = define_python_quantity("is_root", [parents, x], BOOL, lambda parents, x: parents[x] == -1)
F, f = tree(parents), function(x, False)
learner = leave_one_out(F, f, sqrt(NODES / log(NODES)))
H11 = extended(H, x11, 0)
H12 = extended(H11, x12, 1)


def propose_random_games() -> Iterator[dict[str, Any]]:
    """Yield cases from seeded random trees, targets and samples with the printed γ₁₀ = 8 and a₀ = 6."""
    rng = Random(0)
    for _ in range(20_000):
        concepts = Tree((-1, *(rng.randrange(max(0, node - 4), node) for node in range(1, NODES))))
        target = rng.randrange(NODES)
        points = rng.sample(range(NODES), NODES)
        rounds = tuple((point, concepts.label(target, point)) for point in points[:SEEN])
        python_learner = LeaveOneOut(concepts, 3)
        for example in rounds:
            python_learner.update(*example)
        for first in points[SEEN:]:
            if python_learner.figures(first) == {"γ": 8, "a₀": 6}:
                yield from (
                    {"parents": concepts.parents, "H": rounds, "x11": first, "x12": second}
                    for second in points[SEEN:]
                    if second != first
                )


example_2_27 = claim(
    "thesis/example-2.27",
    then=exists(
        parents,
        H,
        x11,
        x12,
        all_of(
            length(parents) == NODES,
            sum_over(x, parents, indicator(x == -1)) == 1,
            length(H) == SEEN,
            size(H12) == SEEN + 2,
            realizable(F, H12),
            one(e, H, e.second & ~is_root(parents, e.first)),
            gamma(F, f, H) == 8,
            gamma_given(F, f, H, x11, 0) == 6,
            gamma(F, f, H11) == 9,
            gamma_given(F, f, H11, x12, 0) == 4,
            gamma(F, f, H12) == 6,
            disagrees(F, H, x11),
            disagrees(F, H11, x12),
            learner(H, x11) == says(0),
            learner(H11, x12) == says(0),
        ),
    ),
    says="On some tree of 13 nodes, rounds 11 and 12 go as told: γ = 8, 9, 6 and a₀ = 6, 4, with 0 "
    "predicted twice.",
    source="Thesis, Example 2.27",
    kind="step",
    note="The tree is found by search, and need not be that of Figure 2.1. The class here also holds the "
    "empty concept, which is the reference. With a positive below the root in the sample, that "
    "changes no count.",
    propose=propose_random_games,
    expect="proved",
)
