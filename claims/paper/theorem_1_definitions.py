"""The game of the paper's Theorem 1 (Section 3): a hidden path in a B-ary tree, and B blocks of B draws.

A node is the list of child indices, each from 0 to B − 1, on its path from the root. A learner is a function
of the whole history.
"""

from fractions import Fraction

from demur.language import (
    ABSTAIN,
    BOOL,
    INT,
    REAL,
    count,
    define,
    define_recursive,
    empty,
    exists,
    extended,
    forall,
    function,
    function_of,
    if_,
    indicator,
    length,
    list_of,
    member,
    one,
    pair,
    pair_of,
    says,
    variable,
    variables,
    wrong,
)
from demur.learners.classes import Paths
from demur.symbolic.syntax.quantity import Quantity
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.index_lists import STEPS, B, S, c, cut, i, in_range, prefix, theta, u
from demur.symbolic.theories.learning import PREDICTION
from demur.symbolic.theories.uniform_draws import average, continuation_mean

x = variable("x", STEPS)
h = variable("h", function_of(STEPS, BOOL))
e = variable("e", pair_of(STEPS, BOOL))
H = variable("H", list_of(e.sort))
L = variable("L", function_of(H.sort, STEPS, PREDICTION))
labels = variable("labels", function_of(INT, BOOL))
k, r = variables("k r", INT)
price = variable("price", REAL)
weight = variable("weight", function_of(INT, REAL))

leaf_paths = define(
    "leaf_paths",
    [B],
    function(
        h, exists(theta, in_range(B, theta) & (length(theta) == B) & forall(x, h(x) == prefix(x, theta)))
    ),
    python=lambda B: Paths(B, B, leaves_only=True),
    text="paths({B})",
    latex=r"\mathrm{{paths}}({B})",
)
"""The class: for each leaf θ, the concept that labels the prefixes of θ with 1."""

after = define_recursive(
    "after",
    [H, u, labels, S],
    on=S,
    base=H,
    step=lambda earlier: extended(earlier, u.append(S.last), labels(S.last)),
)
"""The history H, extended by one round on a child of u for each draw of S."""

_before, _point = after(H, u, labels, S.init), u.append(S.last)


def _define_block_count(name: str, event: Term) -> Quantity:
    return define_recursive(
        name, [L, H, u, labels, S], on=S, base=0, step=lambda earlier: earlier + indicator(event)
    )


block_mistakes = _define_block_count("M", wrong(L, _before, _point, labels(S.last)))
block_abstentions = _define_block_count("A", L(_before, _point) == ABSTAIN)

BLOCK = B - k + 1
"""The 1-based index of the current block, when k blocks remain."""
NODE = cut(theta, B - k)
"""The node whose children the current block draws."""
LABELS = function(c, prefix(NODE.append(c), theta))
"""The labels that f_θ assigns to the children of `NODE`."""

blocks = define_recursive(
    "blocks",
    [L, B, theta, price, weight, k, H],
    on=k,
    varying=[H],
    base=Fraction(0),
    step=lambda rest: continuation_mean(
        S,
        B,
        price * block_mistakes(L, H, NODE, LABELS, S)
        + weight(BLOCK) * block_abstentions(L, H, NODE, LABELS, S)
        + rest(after(H, NODE, LABELS, S)),
    ),
)
"""The expectation of Σ price·Mᵢ + weight(i)·Aᵢ over the last k blocks, given θ and the history so far."""

NO_ROUNDS = empty(H.sort)


def build_game_cost(mistake: Operand, abstention: Term) -> Term:
    """Return the term for the expected cost of all B blocks, given the hidden path θ.

    `mistake` is the cost of one mistake. `abstention` is the cost of one abstention, and may depend on the
    block index i.
    """
    return blocks(L, B, theta, mistake, function(i, abstention), B, NO_ROUNDS)


IS_NATURES = if_(i == r + 1, Fraction(1), 0)
"""The indicator that block i is nature's block. The draw r is 0-based, and i is 1-based."""

expected_error = define(
    "expected_error",
    [L, B],
    continuation_mean(theta, B, average(r, build_game_cost(1, IS_NATURES))),
    text="E[Err_mis + Err_abs]({L}, {B})",
    latex=r"\mathbb{{E}}[\mathrm{{Err}}_{{mis}} + \mathrm{{Err}}_{{abs}}]({L}, {B})",
    domain=B >= 1,
)
"""The expected number of mistakes in all blocks plus abstentions in nature's block.

The game draws θ, then r, then each block's points.
"""


def is_child(point: Term, node: Term) -> Term:
    return ~point.is_empty & (point.init == node)


_sibling = is_child(e.first, x.init)
cautious = define(
    "cautious",
    [B],
    function(
        H,
        x,
        if_(
            member(pair(x, True), H),
            says(1),
            if_(
                member(pair(x, False), H) | one(e, H, _sibling & e.second),
                says(0),
                if_(count(e, H, _sibling) == B - 1, says(1), ABSTAIN),
            ),
        ),
    ),
)
"""The learner that abstains unless the observed labels of x and its siblings determine the label of x."""
