"""Shattering, the VC dimension, and the probability ρₖ that k draws are shattered."""

from fractions import Fraction

from demur.learners import quantities
from demur.symbolic.kernel import definition, induction_hypothesis, prove
from demur.symbolic.syntax.operators import each, length, mean, member
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import INT
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    empty,
    exists,
    forall,
    function,
    implies,
    indicator,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import member_append, member_empty
from demur.symbolic.theories.expectation import averaged, mean_between
from demur.symbolic.theories.game import D
from demur.symbolic.theories.learning import (
    CONCEPT,
    POINT,
    POINTS,
    SAMPLE,
    F,
    H,
    S,
    disagrees,
    disagrees_means,
    extended,
    fits,
    fits_empty,
    fits_extended,
    h,
    realizable,
    x,
    y,
    z,
)

d, k = variables("d k", INT)
g = variable("g", CONCEPT)
U = variable("U", POINTS)
v = variable("v", POINT)
NO_POINTS = empty(POINTS)

distinct = define_recursive(
    "distinct", [S], on=S, base=True, step=lambda earlier: earlier & ~member(S.last, S.init)
)
copies = define("copies", [F, H, S, g], exists(h, F(h) & fits(h, H) & each(z, S, h(z) == g(z))))

shatters = define(
    "shatters",
    [F, H, S],
    distinct(S) & forall(g, copies(F, H, S, g)),
    python=lambda F, H, S: quantities.is_shattered_set(F, S, H),
    text="{F}|{H} shatters {S}",
    latex=r"{F}|_{{{H}}} \text{{ shatters }} {S}",
)
"""The condition that the concepts of `F` consistent with `H` shatter `S`, whose points must be distinct."""

_shattered = shatters(F, empty(SAMPLE), S)
has_dimension = define(
    "has_dimension",
    [F, d],
    exists(S, _shattered & (length(S) == d)) & forall(S, implies(_shattered, length(S) <= d)),
    python=lambda F, d: F.vc_dimension == d,
    text="VCdim({F}) = {d}",
    latex=r"\operatorname{{VCdim}}({F}) = {d}",
)

shattered_with = define_recursive(
    "shattered_with",
    [F, D, k, H, S],
    on=k,
    varying=[S],
    base=indicator(shatters(F, H, S)) + Fraction(0),
    step=lambda later: mean(v, D, later(S.append(v))),
)
"""The probability that the union of `S` and `k` draws is shattered."""


def _build_probability_term(draws: Operand, history: Term, points: Term) -> Term:
    return shattered_with(F, D, draws, history, points)


rho = define(
    "rho",
    [F, D, k, H],
    _build_probability_term(k, H, NO_POINTS),
    python=lambda F, D, k, H: quantities.rho(F, D, max(k, 0), H),
    text="ρ[{k}]({F}|{H}, {D})",
    latex=r"\rho_{{{k}}}({F}|_{{{H}}}, {D})",
)
"""ρₖ: the probability that the concepts consistent with `H` shatter `k` draws (thesis, Definition 2.3)."""

_range = (_build_probability_term(k, H, S) >= 0) & (_build_probability_term(k, H, S) <= 1)
_next = _build_probability_term(k - 1, H, S.append(v))
_probability_range = by_induction(
    "the probability of shattering lies in [0, 1]",
    _range,
    on=k,
    varying=[S],
    using=[
        definition(_build_probability_term(k, H, S)),
        mean_between(
            "one more draw", v, D, _next, 0, 1, given=[k >= 1, induction_hypothesis(_range, k, [S])]
        ),
    ],
)
rho_range = prove(
    "ρ is a probability",
    (rho(F, D, k, H) >= 0) & (rho(F, D, k, H) <= 1),
    [_probability_range.of(S=NO_POINTS)],
    unfold=[rho],
)

_longer = extended(H, x, y)
_fewer_concepts = prove(
    "what a subclass shatters, the class does",
    implies(shatters(F, _longer, S), shatters(F, H, S)),
    [
        prove(
            "it copies the same labellings",
            implies(copies(F, _longer, S, g), copies(F, H, S, g)),
            [fits_extended.for_all("h")],
            unfold=[copies],
        ).for_all("g")
    ],
    unfold=[shatters],
)
_falls = _build_probability_term(k, _longer, S) <= _build_probability_term(k, H, S)
_probability_falls = by_induction(
    "a subclass shatters no more often",
    _falls,
    on=k,
    varying=[S],
    using=[
        *(definition(_build_probability_term(k, history, S)) for history in (H, _longer)),
        _fewer_concepts,
        averaged(
            "one more draw",
            v,
            D,
            lambda E: E(_next.where(H=_longer)) <= E(_next),
            given=[k >= 1, induction_hypothesis(_falls, k, [S])],
            using=[_probability_range.of(k=k - 1, H=history, S=S.append(v)) for history in (H, _longer)],
        ),
    ],
)
rho_falls = prove(
    "ρ never rises",
    rho(F, D, k, _longer) <= rho(F, D, k, H),
    [_probability_falls.of(S=NO_POINTS)],
    unfold=[rho],
)

_opposite = extended(H, x, ~y)
_is_forced = ~realizable(F, _opposite)
_forced_shatters = prove(
    "a forced label changes no shattered set, and the other label leaves none",
    implies(_is_forced, (shatters(F, _longer, S) == shatters(F, H, S)) & ~shatters(F, _opposite, S)),
    [
        prove(
            "the labellings that each label copies",
            implies(
                _is_forced, (copies(F, _longer, S, g) == copies(F, H, S, g)) & ~copies(F, _opposite, S, g)
            ),
            [fits_extended.for_all("h"), fits_extended.of(y=~y).for_all("h")],
            unfold=[copies, realizable],
        ).for_all("g")
    ],
    unfold=[shatters],
)
_forced_probabilities = implies(
    _is_forced,
    (_build_probability_term(k, H, S) <= _build_probability_term(k, _longer, S))
    & (_build_probability_term(k, _opposite, S) == 0),
)
_forced_hypothesis = [_is_forced, k >= 1, induction_hypothesis(_forced_probabilities, k, [S])]
rho_when_forced = prove(
    "a forced label keeps all of ρ, and the other label none",
    implies(_is_forced, (rho(F, D, k, H) <= rho(F, D, k, _longer)) & (rho(F, D, k, _opposite) == 0)),
    [
        by_induction(
            "the probabilities of shattering after a forced label and after the other",
            _forced_probabilities,
            on=k,
            varying=[S],
            using=[
                *(definition(_build_probability_term(k, history, S)) for history in (H, _longer, _opposite)),
                _forced_shatters,
                mean_between("one more draw", v, D, _next.where(H=_opposite), 0, 0, given=_forced_hypothesis),
                averaged(
                    "one more draw",
                    v,
                    D,
                    lambda E: E(_next) <= E(_next.where(H=_longer)),
                    given=_forced_hypothesis,
                    using=[
                        _probability_range.of(k=k - 1, H=history, S=S.append(v)) for history in (H, _longer)
                    ],
                ),
            ],
        ).of(S=NO_POINTS)
    ],
    unfold=[rho],
)

_with_x = define(
    "with_point",
    [S, x, U],
    forall(z, member(z, U) == (member(z, S) | (z == x))) & (distinct(U) == (distinct(S) & ~member(x, S))),
)
"""The condition that `U` consists of the points of `S` and `x`, in any order."""

_sides = extended(H, x, 0), extended(H, x, 1)
_both_sides = prove(
    "what both labels of x leave shattered is shattered together with x",
    implies(all_of(_with_x(S, x, U), *(shatters(F, side, S) for side in _sides)), shatters(F, H, U)),
    [
        prove(
            "a labelling of U is copied on the side of its label for x",
            implies(_with_x(S, x, U) & copies(F, extended(H, x, y), S, g) & (y == g(x)), copies(F, H, U, g)),
            [fits_extended.for_all("h")],
            unfold=[copies, _with_x],
        )
        .of(y=label)
        .for_all("g")
        for label in (0, 1)
    ]
    + [
        prove(
            "x is not among points that stay shattered once it has a label",
            implies(shatters(F, _sides[0], S), ~member(x, S)),
            [
                prove("one labelling", implies(shatters(F, H, S), copies(F, H, S, g)), unfold=[shatters]).of(
                    H=_sides[0], g=function(z, True)
                ),
                fits_extended.of(y=0).for_all("h"),
            ],
            unfold=[copies],
        ),
        prove(
            "its points",
            implies(_with_x(S, x, U) & distinct(S) & ~member(x, S), distinct(U)),
            unfold=[_with_x],
        ),
    ],
    unfold=[shatters],
)
_still_with_x = prove(
    "one more point in both lists",
    implies(_with_x(S, x, U), _with_x(S.append(v), x, U.append(v))),
    [member_append.of(S=points, a=v).for_all("z") for points in (S, U)],
    unfold=[_with_x, distinct],
)
_split = implies(
    _with_x(S, x, U),
    _build_probability_term(k, _sides[0], S) + _build_probability_term(k, _sides[1], S)
    <= _build_probability_term(k, H, S) + _build_probability_term(k, H, U),
)
_four = [(_sides[0], S), (_sides[1], S), (H, S), (H, U)]
_a, _b, _c, _d = (_build_probability_term(k - 1, history, points.append(v)) for history, points in _four)
_probability_splits = by_induction(
    "inclusion and exclusion over the two labels",
    _split,
    on=k,
    varying=[S, U],
    using=[
        *(definition(_build_probability_term(k, *arguments)) for arguments in _four),
        _both_sides,
        *(_fewer_concepts.of(y=label) for label in (0, 1)),
        averaged(
            "one more draw",
            v,
            D,
            lambda E: E(_a) + E(_b) <= E(_c) + E(_d),
            given=[k >= 1, induction_hypothesis(_split, k, [S, U]), _with_x(S, x, U)],
            using=[_still_with_x, *(_probability_range.of(k=k - 1, H=a, S=b.append(v)) for a, b in _four)],
        ),
    ],
)

_only_x = NO_POINTS.append(x)
_members_of_one = [member_append.of(S=NO_POINTS, a=x).for_all("z"), member_empty.of(z=z).for_all("z")]
together_with = _build_probability_term(k, H, _only_x)
"""The probability that the union of `x` and `k` draws is shattered."""
together_range = _probability_range.of(S=_only_x)

_no_points = prove("no points are distinct", distinct(NO_POINTS), unfold=[distinct])
rho_splits = prove(
    "ρₖ(x→0) + ρₖ(x→1) ≤ ρₖ + P(x and k draws are shattered)",
    rho(F, D, k, _sides[0]) + rho(F, D, k, _sides[1]) <= rho(F, D, k, H) + together_with,
    [
        _probability_splits.of(S=NO_POINTS, U=_only_x),
        prove("x alone", _with_x(NO_POINTS, x, _only_x), _members_of_one, unfold=[_with_x, distinct]),
    ],
    unfold=[rho],
)
rho_next = prove(
    "ρₖ₊₁ is the mean of that probability",
    implies(k >= 0, rho(F, D, k + 1, H) == mean(x, D, together_with)),
    [definition(_build_probability_term(k + 1, H, NO_POINTS))],
    unfold=[rho],
)
disputed_is_shattered = prove(
    "a point of the disagreement region is shattered",
    implies(disagrees(F, H, x), _build_probability_term(0, H, _only_x) == 1),
    [
        definition(_build_probability_term(0, H, _only_x)),
        prove(
            "either label is copied",
            implies(disagrees(F, H, x), copies(F, H, _only_x, g)),
            [disagrees_means, *_members_of_one],
            unfold=[copies],
        ).for_all("g"),
        prove("one point is distinct", distinct(_only_x), [_no_points, *_members_of_one], unfold=[distinct]),
    ],
    unfold=[shatters],
)

_short = prove(
    "no more than d points are shattered",
    implies(has_dimension(F, d) & shatters(F, H, S), length(S) <= d),
    [
        prove(
            "the whole class shatters them",
            implies(shatters(F, H, S), _shattered),
            [
                prove(
                    "it copies the same labellings",
                    implies(copies(F, H, S, g), copies(F, empty(SAMPLE), S, g)),
                    [fits_empty.for_all("h")],
                    unfold=[copies],
                ).for_all("g")
            ],
            unfold=[shatters],
        )
    ],
    unfold=[has_dimension],
)
_never = implies(has_dimension(F, d) & (k >= 0) & (length(S) + k > d), _build_probability_term(k, H, S) == 0)
_probability_vanishes = by_induction(
    "more than d points are shattered with probability 0",
    _never,
    on=k,
    varying=[S],
    using=[
        definition(_build_probability_term(k, H, S)),
        _short,
        mean_between(
            "one more draw",
            v,
            D,
            _next,
            0,
            0,
            given=[has_dimension(F, d), k >= 1, length(S) + k > d, induction_hypothesis(_never, k, [S])],
            using=[definition(length(S.append(v)))],
        ),
    ],
)
dimension_nonnegative = prove(
    "a dimension is not negative",
    implies(has_dimension(F, d), d >= 0),
    [by_induction("a length is not negative", length(S) >= 0, on=S, unfold=[length]).for_all("S")],
    unfold=[has_dimension],
)
rho_vanishes = prove(
    "nothing is shattered above the dimension",
    implies(has_dimension(F, d), (rho(F, D, d + 1, H) == 0) & (together_with.where(k=d) == 0)),
    [
        _probability_vanishes.of(k=d + 1, S=NO_POINTS),
        _probability_vanishes.of(k=d, S=_only_x),
        dimension_nonnegative,
        *(definition(length(points)) for points in (NO_POINTS, _only_x)),
    ],
    unfold=[rho],
)
