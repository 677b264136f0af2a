"""The sorts, variables and quantities for concept classes, histories and learners."""

from collections.abc import Callable
from typing import Any

from demur.learners.types import Label, Point, Sample
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.operators import count, each, member
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import (
    BOOL,
    INT,
    REAL,
    function_of,
    list_of,
    make_generic_sort,
    option_of,
    pair_of,
)
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    empty,
    exists,
    function,
    implies,
    indicator,
    make_fresh_variable,
    nothing,
    pair,
    some,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import last_member, member_append, members_split

POINT = make_generic_sort("Point")
POINTS = list_of(POINT)
EXAMPLE = pair_of(POINT, BOOL)
SAMPLE = list_of(EXAMPLE)
CONCEPT = function_of(POINT, BOOL)
CLASS = function_of(CONCEPT, BOOL)
PREDICTION = option_of(BOOL)
PLANE = pair_of(REAL, REAL)
VECTOR = list_of(REAL)
LEARNER = function_of(SAMPLE, POINT, PREDICTION)
"""The sort of a deterministic learner, which maps a history and a point to a prediction."""

ABSTAIN = nothing(PREDICTION)

F = variable("F", CLASS)
target, f, h = variables("target f h", CONCEPT)
L = variable("L", LEARNER)
H = variable("H", SAMPLE)
S, A = variables("S A", POINTS)
x, z = variables("x z", POINT)
y = variable("y", BOOL)
e = variable("e", EXAMPLE)
attack = variable("attack", function_of(POINT, POINTS))
T = variable("T", INT)
alpha = variable("alpha", REAL)


def extended(history: Term, point: Operand, label: Operand) -> Term:
    """Return `history` with the example (`point`, `label`) appended."""
    return history.append(pair(point, to_term(label, BOOL)))


def says(label: Operand) -> Term:
    """Return the term for the prediction `label`, as opposed to `ABSTAIN`."""
    return some(to_term(label, BOOL))


fits = define(
    "fits", [h, H], each(e, H, h(e.first) == e.second), text="{h} fits {H}", latex=r"{h} \text{{ fits }} {H}"
)

realizable = define(
    "realizable",
    [F, H],
    exists(h, F(h) & fits(h, H)),
    python=lambda F, H: F.consistent([(x, int(y)) for x, y in H]),
)

disagrees = define(
    "disagrees",
    [F, H, x],
    realizable(F, extended(H, x, 0)) & realizable(F, extended(H, x, 1)),
    text="{x} ∈ DIS({F}|{H})",
    latex=r"{x} \in \mathrm{{DIS}}({F}|_{{{H}}})",
)
"""The condition that `x` is in the disagreement region of the concepts of `F` consistent with `H`."""


def _label_points(concept: Callable[[Point], Label], points: Any) -> Sample:
    return tuple((point, int(concept(point))) for point in points)


labelled = define_recursive(
    "labelled",
    [h, S],
    on=S,
    base=empty(SAMPLE),
    step=lambda earlier: extended(earlier, S.last, h(S.last)),
    python=_label_points,
)

wrong = define("wrong", [L, H, x, y], L(H, x) == says(~y))
"""The condition that `L` predicts the opposite of `y` on `x` after `H`."""

mistakes = define_recursive(
    "mistakes",
    [L, H],
    on=H,
    base=0,
    step=lambda earlier: earlier + indicator(wrong(L, H.init, H.last.first, H.last.second)),
)

attacks = define(
    "attacks",
    [L, target, S, x, A],
    each(z, S, implies(z != x, member(z, A))) & (L(labelled(target, A), x) == ABSTAIN),
    text="{L} abstains on {x} after {A} ⊇ {S} ∖ {{{x}}}, labelled by {target}",
    latex=r"{L} \text{{ abstains on }} {x} \text{{ after }} {A} \supseteq {S} \setminus \{{{x}\}}"
    r" \text{{, labelled by }} {target}",
)
"""The condition that `A` contains `S` ∖ {`x`} and that `L` abstains on `x` after `A`.

`A` may be in any order and may contain injected points.
"""


def attackable_points(learner: Term, concept: Term, points: Term, histories: Term) -> Term:
    """Return the number of `points` x on which `learner` abstains after the attack `histories(x)`.

    `concept` labels the attacks. A bound that holds for all `histories` bounds the number of attackable
    points.
    """
    point = make_fresh_variable("x", points.last.sort, [learner, concept, points, histories])
    return count(point, points, attacks(learner, concept, points, point, histories(point)))


all_zeros = function(x, False)

fits_extended = prove(
    "fitting a longer history",
    fits(h, extended(H, x, y)) == (fits(h, H) & (h(x) == y)),
    [member_append.of(S=H, a=pair(x, y)).for_all("z"), member_append.of(S=H, a=pair(x, y), z=pair(x, y))],
    unfold=[fits],
)
fits_empty = prove("every concept fits the empty history", fits(h, empty(SAMPLE)), unfold=[fits, member])
fits_split = prove(
    "fitting a history round by round",
    fits(h, H) == (H.is_empty | (fits(h, H.init) & (h(H.last.first) == H.last.second))),
    [fits_empty, fits_extended.of(H=H.init, x=H.last.first, y=H.last.second)],
)
disagrees_means = prove(
    "the disagreement region",
    disagrees(F, H, x) == (exists(h, F(h) & fits(h, H) & ~h(x)) & exists(h, F(h) & fits(h, H) & h(x))),
    [fits_extended.of(y=0).for_all("h"), fits_extended.of(y=1).for_all("h")],
    unfold=[disagrees, realizable],
)
member_labelled = by_induction(
    "the rounds of a labelled list",
    member(e, labelled(h, S)) == (member(e.first, S) & (e.second == h(e.first))),
    on=S,
    using=[member_append.of(z=e, S=labelled(h, S.init), a=pair(S.last, h(S.last)))],
    unfold=[labelled, member],
)
fits_labelled = by_induction(
    "fitting a labelled list",
    fits(f, labelled(h, S)) == each(z, S, f(z) == h(z)),
    on=S,
    using=[
        fits_empty.of(h=f),
        fits_extended.of(h=f, H=labelled(h, S.init), x=S.last, y=h(S.last)),
        members_split.of(S=S),
        last_member.of(S=S),
    ],
    unfold=[labelled],
)
