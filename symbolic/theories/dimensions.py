"""Mistake trees and star sets, and their relation to shattered sets."""

from collections.abc import Sequence
from fractions import Fraction

from demur.learners import dimensions
from demur.learners.classes import ConceptClass
from demur.learners.classes.line import LineClass
from demur.learners.types import Point
from demur.symbolic.kernel import definition, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.operators import each, length, member
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.terms import all_of, empty, exists, function, if_, implies
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import last_member, member_append, member_empty, members_split
from demur.symbolic.theories.learning import (
    SAMPLE,
    F,
    H,
    S,
    extended,
    f,
    fits_empty,
    fits_extended,
    h,
    realizable,
    x,
    y,
    z,
)
from demur.symbolic.theories.shattering import NO_POINTS, copies, d, distinct, g, has_dimension, shatters
from demur.symbolic.theories.trees import shatters_pair, vc_at_most_one

MAX_STAR_SIZE = 10
MAX_TREE_DEPTH = 5
"""The maximum star size and tree depth searched on the line. The running time is exponential in both."""


def _list_representative_points(
    concepts: ConceptClass, size: int, max_size: int, point_count: int
) -> Sequence[Point]:
    """Return points that contain an order-isomorphic copy of any `point_count` points of `concepts`.

    Return `concepts.domain` if `concepts` is finite. For an infinite class, raise `UndecidedError` unless
    `concepts` is a `LineClass` and `size` is at most `max_size`.
    """
    if concepts.domain is not None:
        return concepts.domain
    if not isinstance(concepts, LineClass) or size > max_size:
        raise UndecidedError("a large mistake tree or star of an infinite class")
    return [Fraction(k, point_count + 1) for k in range(point_count + 2)]


def _has_tree(concepts: ConceptClass, depth: int) -> bool:
    node_count = 2 ** max(0, min(depth, MAX_TREE_DEPTH)) - 1
    return (
        dimensions.littlestone_dimension(
            concepts, _list_representative_points(concepts, depth, MAX_TREE_DEPTH, node_count)
        )
        >= depth
    )


def _has_star(concepts: ConceptClass, size: int) -> bool:
    return (
        dimensions.star_number(
            concepts, _list_representative_points(concepts, size, MAX_STAR_SIZE, max(size, 0))
        )
        >= size
    )


shatters_tree = define_recursive(
    "shatters_tree",
    [F, d, H],
    on=d,
    varying=[H],
    base=realizable(F, H),
    step=lambda below: exists(x, below(extended(H, x, 0)) & below(extended(H, x, 1))),
)
"""The condition that `F` restricted to `H` shatters a mistake tree of depth `d` (thesis, Definition 2.2)."""

has_tree = define(
    "has_tree",
    [F, d],
    shatters_tree(F, d, empty(SAMPLE)),
    python=_has_tree,
    text="Ldim({F}) ≥ {d}",
    latex=r"\operatorname{{Ldim}}({F}) \ge {d}",
)

departs_alone = define(
    "departs_alone", [F, f, S, x], exists(h, F(h) & each(z, S, (h(z) != f(z)) == (z == x)))
)
"""The condition that some concept of `F` differs from the centre `f` at `x` and at no other point of `S`."""

is_star = define("is_star", [F, f, S], all_of(F(f), distinct(S), each(x, S, departs_alone(F, f, S, x))))

has_star = define(
    "has_star",
    [F, d],
    exists(f, S, is_star(F, f, S) & (length(S) >= d)),
    python=_has_star,
    text="star({F}) ≥ {d}",
    latex=r"\mathfrak{{s}}({F}) \ge {d}",
)

_copies_any = prove(
    "every labelling is copied", implies(shatters(F, H, S), copies(F, H, S, g)), unfold=[shatters]
)
_with_last = function(z, if_(z == S.last, y, g(z)))
_rest_shattered = prove(
    "with either label on its last point, the rest of a shattered list stays shattered",
    implies(~S.is_empty & shatters(F, H, S), shatters(F, extended(H, S.last, y), S.init)),
    [
        definition(distinct(S)),
        definition(shatters(F, H, S)),
        definition(shatters(F, extended(H, S.last, y), S.init)),
        prove(
            "a labelling of the rest extends to the last point",
            implies(
                all_of(~S.is_empty, ~member(S.last, S.init), shatters(F, H, S)),
                copies(F, extended(H, S.last, y), S.init, g),
            ),
            [
                _copies_any.of(g=_with_last),
                fits_extended.of(x=S.last).for_all("h"),
                members_split.of(S=S),
                last_member.of(S=S),
            ],
            unfold=[copies],
        ).for_all("g"),
    ],
)
set_gives_tree = by_induction(
    "a shattered list is a mistake tree with one point on each level",
    implies(shatters(F, H, S), shatters_tree(F, length(S), H)),
    on=S,
    varying=[H],
    using=[
        definition(length(S)),
        definition(shatters_tree(F, length(S), H)),
        by_induction("a length is not negative", length(S) >= 0, on=S, unfold=[length]).of(S=S.init),
        prove(
            "a class that shatters anything has a concept",
            implies(shatters(F, H, S), realizable(F, H)),
            [_copies_any],
            unfold=[copies, realizable],
        ),
        *(_rest_shattered.of(y=label) for label in (0, 1)),
    ],
)

_start, _only_x = empty(SAMPLE), NO_POINTS.append(x)
SHATTERED = shatters(F, _start, S)

_all_negative = F(f) & each(z, S, ~f(z))
set_gives_star = prove(
    "a shattered list is a star round a concept that labels all of it 0",
    implies(SHATTERED, has_star(F, length(S))),
    [
        prove(
            "there is such a concept",
            implies(SHATTERED, exists(f, _all_negative)),
            [_copies_any.of(H=_start, g=function(z, False))],
            unfold=[copies],
        ),
        prove(
            "it is a centre",
            implies(SHATTERED & _all_negative, is_star(F, f, S)),
            [
                prove("its points are distinct", implies(SHATTERED, distinct(S)), unfold=[shatters]),
                prove(
                    "some concept labels x alone with 1",
                    implies(SHATTERED & _all_negative, departs_alone(F, f, S, x)),
                    [_copies_any.of(H=_start, g=function(z, z == x))],
                    unfold=[copies, departs_alone],
                ).for_all("x"),
            ],
            unfold=[is_star],
        ).for_all("f"),
    ],
    unfold=[has_star],
)

_members = [member_append.of(S=NO_POINTS, a=x).for_all("z"), member_empty.of(z=z).for_all("z")]
_one_point = prove(
    "a point with both labels is shattered",
    implies(all_of(F(h), F(f), h(x), ~f(x)), shatters(F, _start, _only_x) & (length(_only_x) == 1)),
    [
        prove(
            "either label is copied",
            implies(all_of(F(h), F(f), h(x), ~f(x)), copies(F, _start, _only_x, g)),
            [fits_empty, fits_empty.of(h=f), *_members],
            unfold=[copies],
        ).for_all("g"),
        *_members,
        *(definition(quantity(points)) for quantity in (length, distinct) for points in (NO_POINTS, _only_x)),
    ],
    unfold=[shatters],
)
_first, _second = S.last, S.init.last
_no_two = prove(
    "a shattered list of two or more points holds a shattered pair",
    implies(shatters(F, H, S) & (length(S) >= 2), shatters_pair(F, _first, _second)),
    [
        prove(
            "its last two points differ",
            implies(
                shatters(F, H, S) & (length(S) >= 2),
                all_of(member(_first, S), member(_second, S), _first != _second),
            ),
            [
                *(definition(length(points)) for points in (S, S.init)),
                *(definition(member(point, points)) for point in (_first, _second) for points in (S, S.init)),
                definition(distinct(S)),
            ],
            unfold=[shatters],
        ),
        *(_copies_any.of(g=function(z, labelling)) for labelling in (True, False, z == _first, z != _first)),
    ],
    unfold=[shatters_pair, copies],
)
dimension_one = prove(
    "a class that shatters a point but no pair has VC dimension 1",
    implies(all_of(vc_at_most_one(F), F(h), F(f), h(x), ~f(x)), has_dimension(F, 1)),
    [_one_point, _no_two.of(H=_start).for_all("S")],
    unfold=[has_dimension, vc_at_most_one],
)
