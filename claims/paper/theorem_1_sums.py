"""Paper, Appendix A, after equation (2): the sums in the cost bound, and their means over a block's draws."""

from fractions import Fraction

from demur.claims.paper.theorem_1_block import HEADLINE, SOURCE, build_least_cost, cheapest
from demur.claims.paper.theorem_1_definitions import k
from demur.claims.paper.theorem_1_game import block_value
from demur.language import (
    REAL,
    all_of,
    by,
    by_induction,
    claim,
    define,
    definition,
    exp,
    factorial,
    function,
    if_,
    implies,
    power,
    prove,
    size,
    statement,
    total,
    variables,
)
from demur.symbolic.automation.closed_forms import prove_proposal
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.analysis import scaled
from demur.symbolic.theories.exponential_limits import compound_below
from demur.symbolic.theories.index_lists import NO_STEPS, B, S, i, j, m, n, no_steps, size_nonnegative
from demur.symbolic.theories.sums import unrolled
from demur.symbolic.theories.uniform_draw_laws import (
    build_recurrence,
    continued_scale,
    continued_shift,
    prove_by_unseen_count,
    size_at_most,
    unseen_count,
)
from demur.symbolic.theories.uniform_draws import (
    UNIFORM_MASS,
    continuation_mean,
    continues,
    prove_termwise_inequality,
)

PRINTED = (1 - exp(-1)) ** 2 / 2
_b, _m, _j, _x, _y, _z = variables("b m j x y z", REAL)

_some_point = [k >= 1, k <= B]
pointwise_minimum = claim(
    f"{HEADLINE}/pointwise-minimum",
    given=_some_point,
    then=cheapest(B, k) == if_(k == B, 0, (B - k + 1) / B**2),
    says="With j = B − k + 1, the least of the three costs is 0 for j = 1, and j/B² for j from 2 to B.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        prove(
            "the three costs in order",
            implies(
                (_m >= 1) & (_m <= _b - 1), ((_b - _m + 1) / _b**2 <= 1 / _b) & (1 / _b <= (_b - _m) / _b)
            )
            & implies(
                (_m >= 1) & (_m == _b), all_of((_b - _m) / _b == 0, 1 / _b > 0, (_b - _m + 1) / _b**2 > 0)
            ),
        ).of(b=B, m=k),
        unfold=[cheapest],
    ),
    twin=statement(_some_point, cheapest(B, k) == (B - k + 1) / B**2),
    expect="proved",
)
_abstaining = total(k, 1, m, (B - k + 1) / B**2)
_in_range = [B >= 1, m >= 0, m <= B]
_least_is = by_induction(
    "the bound is the cost of abstaining, less that on the last point",
    implies(all_of(*_in_range), build_least_cost(m) == _abstaining - if_(m == B, (B - m + 1) / B**2, 0)),
    on=m,
    using=[*unrolled(build_least_cost(m)), *unrolled(_abstaining), pointwise_minimum.fact.of(k=m)],
)


def _build_bound_polynomial(
    arity: Term, unseen_count: Term, pairs: Operand, singles: Operand, last: Operand
) -> Term:
    """Return equation (2)'s bound as a polynomial in `arity` and `unseen_count`.

    The polynomial equals the bound if `pairs` and `singles` are 1 and `last` is the indicator of
    `unseen_count` = 0.
    """
    return (
        arity * (arity + 1) / 2
        - unseen_count * (unseen_count - 1) / 2 * pairs
        - unseen_count * singles
        - last
    ) / arity**2


_abstaining_form = prove_proposal(_abstaining, n, n * (2 * B - n + 1) / (2 * B**2))
_conditional_mean = define(
    "outlook",
    [B, n, j],
    _build_bound_polynomial(
        B, j, power(1 - 2 / B, n), power(1 - 1 / B, n), if_(n == j, factorial(j) * power(UNIFORM_MASS, j), 0)
    ),
)
"""The mean of equation (2)'s bound, when j points are unseen and n ≤ j draws are left."""

_in_closed_form = _build_bound_polynomial(B, B - m, 1, 1, if_(m == B, 1, 0))
_least_closed = prove(
    "the bound in closed form",
    implies(all_of(*_in_range), build_least_cost(m) == _in_closed_form),
    [_least_is, _abstaining_form],
)
_no_draw_left = prove(
    "with no draw left, the mean is the bound",
    implies(all_of(*_in_range), build_least_cost(m) == _conditional_mean(B, 0, B - m)),
    [_least_closed],
    unfold=[_conditional_mean, power, factorial],
)

_printed_sum = total(j, 2, m, j / B**2)
_some_points = [B >= 2, m >= 1, m <= B]
_printed_form = (m * (m + 1) / 2 - 1) / B**2
reindexing = claim(
    f"{HEADLINE}/reindexing",
    given=_some_points,
    then=build_least_cost(m) == _printed_sum,
    says="With j = B − k + 1, the sum of equation (2) becomes the sum of j/B² for j from 2 to m.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="As k runs from 1 to m, j runs from B − m + 1 to B. The printed range keeps the smallest terms "
    "in place of the largest, so the displayed inequality still holds, but the sharp constant is lost.",
    repair=claim(
        f"{HEADLINE}/reindexing/repaired",
        given=_some_points,
        then=(build_least_cost(m) >= _printed_sum) & (_printed_sum == _printed_form),
        says="The sum of equation (2) is at least that of j/B² for j from 2 to m, which is "
        "(m(m + 1)/2 − 1)/B².",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(
            _least_closed,
            prove(
                "the printed sum",
                implies(all_of(*_some_points), _printed_sum == _printed_form),
                [prove_proposal(_printed_sum, n, n * (n + 3) / (2 * B**2))],
            ),
            prove(
                "the largest terms outweigh the smallest",
                implies(
                    all_of(_m >= 1, _m <= _b),
                    _build_bound_polynomial(_b, _b - _m, 1, 1, if_(_m == _b, 1, 0))
                    >= (_m * (_m + 1) / 2 - 1) / _b**2,
                ),
            ).of(b=B, m=m),
        ),
        twin=statement(_some_points, build_least_cost(m) > _printed_sum),
        expect="proved",
    ),
    expect="refuted",
)

_pairs, _singles = power(1 - 2 / B, n - 1), power(1 - 1 / B, n - 1)
_all_new = if_(n == j, factorial(j - 1) * power(UNIFORM_MASS, j - 1), 0)
_draw = (n >= 1) & (n <= j)
_one_factor_more = prove(
    "each chance gains a factor",
    implies(
        _draw,
        all_of(
            power(1 - 2 / B, n) == _pairs * (1 - 2 / B),
            power(1 - 1 / B, n) == _singles * (1 - 1 / B),
            if_(n == j, factorial(j) * power(UNIFORM_MASS, j), 0) == _all_new * j * UNIFORM_MASS,
        ),
    ),
    [
        *(definition(power(1 - missed / B, n)) for missed in (1, 2)),
        prove(
            "the chance that every draw is new",
            implies(j >= 1, factorial(j) * power(_x, j) == factorial(j - 1) * power(_x, j - 1) * j * _x),
            [definition(factorial(j)), definition(power(_x, j))],
        ).of(x=UNIFORM_MASS),
    ],
)
_u, _v, _w, _p = variables("u v w p", REAL)
_means = _before, _old, _new = variables("before old new", REAL)
_forms = (
    _build_bound_polynomial(_b, _j, _u, _v, _w),
    _build_bound_polynomial(_b, _j, _x, _y, 0),
    _build_bound_polynomial(_b, _j - 1, _x, _y, _z),
)
_numerator, _old_numerator, _new_numerator = (form.arguments[0] for form in _forms)
_mixture = _before == _new + (_b - _j) * (1 / _b) * (_old - _new)
_algebra = prove(
    "as an identity of rational functions",
    implies(
        all_of(
            _b >= 1,
            _u == _x * (1 - 2 / _b),
            _v == _y * (1 - 1 / _b),
            _w == _z * _j * (1 / _b),
            *(mean == form for mean, form in zip(_means, _forms, strict=True)),
        ),
        _mixture,
    ),
    [
        prove(
            "the numerators",
            implies(
                all_of(_u == _x * (1 - 2 * _p), _v == _y * (1 - _p), _w == _z * _j * _p),
                _numerator == _new_numerator + (1 - _j * _p) * (_old_numerator - _new_numerator),
            ),
        ).of(p=1 / _b),
        prove("2/B is twice 1/B", implies(_b >= 1, _x * (1 - 2 / _b) == _x * (1 - 2 * (1 / _b)))),
        prove(
            "over the common denominator",
            implies(
                all_of(
                    _b >= 1,
                    _x == _z + (1 - _j * (1 / _b)) * (_y - _z),
                    *(
                        mean == numerator / _b**2
                        for mean, numerator in zip(_means, (_x, _y, _z), strict=True)
                    ),
                ),
                _mixture,
            ),
        ).of(x=_numerator, y=_old_numerator, z=_new_numerator),
    ],
)
_conditional_mean_step = prove(
    "the closed form obeys the recurrence of one draw",
    build_recurrence(_conditional_mean),
    [
        _one_factor_more,
        definition(_conditional_mean(B, n, j)),
        prove(
            "after an old point",
            implies(
                _draw, _conditional_mean(B, n - 1, j) == _build_bound_polynomial(B, j, _pairs, _singles, 0)
            ),
            unfold=[_conditional_mean],
        ),
        prove(
            "after a new point",
            _conditional_mean(B, n - 1, j - 1)
            == _build_bound_polynomial(B, j - 1, _pairs, _singles, _all_new),
            unfold=[_conditional_mean],
        ),
        _algebra.of(
            b=B,
            j=j,
            x=_pairs,
            y=_singles,
            z=_all_new,
            u=power(1 - 2 / B, n),
            v=power(1 - 1 / B, n),
            w=if_(n == j, factorial(j) * power(UNIFORM_MASS, j), 0),
            before=_conditional_mean(B, n, j),
            old=_conditional_mean(B, n - 1, j),
            new=_conditional_mean(B, n - 1, j - 1),
        ),
    ],
)

PAIR_MISSED, POINT_MISSED = power(1 - 2 / B, B), power(1 - 1 / B, B)
ALL_SEEN = factorial(B) * power(UNIFORM_MASS, B)
"""The probabilities that B draws miss two given points, miss one given point, and miss none of the B."""


def build_optimum(arity: Term, pair_missed: Term, point_missed: Term, all_seen: Term) -> Term:
    return (arity + 1) / 2 - (arity - 1) * pair_missed / 2 - point_missed - all_seen / arity


OPTIMUM = build_optimum(B, PAIR_MISSED, POINT_MISSED, ALL_SEEN)
value_in_closed_form = prove(
    "the value of the game in closed form",
    implies(B >= 1, B * block_value(B) == OPTIMUM),
    [
        prove(
            "the value of a block",
            implies(
                B >= 1, block_value(B) == _build_bound_polynomial(B, B, PAIR_MISSED, POINT_MISSED, ALL_SEEN)
            ),
            [
                prove_termwise_inequality(
                    "the bound depends only on the number of unseen points",
                    S,
                    continuation_mean(S, B, build_least_cost(size(S))),
                    continuation_mean(S, B, _conditional_mean(B, 0, unseen_count(S))),
                    using=[_no_draw_left.of(m=size(S)), size_nonnegative, size_at_most, no_steps],
                    unfold=[continues],
                ),
                prove_by_unseen_count(
                    "the mean of the bound over the draws", _conditional_mean, _conditional_mean_step
                ),
                definition(_conditional_mean(B, B, B)),
            ],
            unfold=[block_value],
        ),
        prove(
            "B times that",
            implies(
                _b >= 1, _b * _build_bound_polynomial(_b, _b, _x, _y, _z) == build_optimum(_b, _x, _y, _z)
            ),
        ).of(b=B, x=PAIR_MISSED, y=POINT_MISSED, z=ALL_SEEN),
    ],
)

_distinct = define("distinct_outlook", [B, n, j], B - j * power(1 - 1 / B, n))
_expected_distinct = continuation_mean(S, B, size(S))
distinct_points = claim(
    f"{HEADLINE}/distinct-points",
    given=[B >= 1],
    then=(_expected_distinct == B * (1 - POINT_MISSED)) & (_expected_distinct >= B * (1 - exp(-1))),
    says="B draws hit B(1 − (1 − 1/B)^B) ≥ B(1 − 1/e) distinct points in expectation.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        prove_termwise_inequality(
            "the points seen are B less those unseen",
            S,
            _expected_distinct,
            continuation_mean(S, B, _distinct(B, 0, unseen_count(S))),
            unfold=[_distinct, power],
        ),
        prove_by_unseen_count(
            "the mean number of points seen",
            _distinct,
            prove(
                "the closed form obeys the recurrence of one draw",
                build_recurrence(_distinct),
                [
                    definition(power(1 - 1 / B, n)),
                    prove(
                        "as an identity of polynomials",
                        implies(
                            (_b >= 1) & (_x == _y * (1 - 1 / _b)),
                            _b - _j * _x
                            == _b
                            - (_j - 1) * _y
                            + (_b - _j) * (1 / _b) * (_b - _j * _y - (_b - (_j - 1) * _y)),
                        ),
                    ).of(b=B, j=j, x=power(1 - 1 / B, n), y=_singles),
                ],
                unfold=[_distinct],
            ),
        ),
        definition(_distinct(B, B, B)),
        compound_below.of(x=1, n=B),
        scaled.of(x=POINT_MISSED, y=exp(-1), c=B),
    ),
    twin=statement([B >= 1], _expected_distinct >= B * Fraction(3, 4)),
    hints={"B": range(1, 5)},
    expect="proved",
)

_expected_triangle = continuation_mean(S, B, size(S) * (size(S) + 1) / 2 - 1)
_tangent = _x * size(S) + (-(_x**2) / 2 - 1)
jensen = claim(
    f"{HEADLINE}/jensen",
    given=[B >= 1],
    then=_expected_triangle >= _expected_distinct**2 / 2 - 1,
    says="The number m of distinct points in a block has E[m(m + 1)/2 − 1] ≥ E[m]²/2 − 1.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        prove(
            "the mean lies above that of any tangent",
            implies(B >= 1, _expected_triangle >= _x * _expected_distinct + (-(_x**2) / 2 - 1)),
            [
                prove_termwise_inequality(
                    "a parabola lies above its tangents",
                    S,
                    _expected_triangle,
                    continuation_mean(S, B, _tangent),
                    using=[
                        size_nonnegative,
                        prove(
                            "a square is not negative",
                            implies(_m >= 0, _m * (_m + 1) / 2 - 1 >= _x * _m + (-(_x**2) / 2 - 1)),
                        ).of(m=size(S)),
                    ],
                    equal_if=False,
                ),
                continued_shift.of(n=B, u=NO_STEPS, G=function(S, _x * size(S)), a=-(_x**2) / 2 - 1),
                continued_scale.of(n=B, u=NO_STEPS, G=_expected_distinct.arguments[-1], a=_x),
            ],
        ).of(x=_expected_distinct)
    ),
    twin=statement([B >= 1], _expected_triangle >= _expected_distinct**2),
    hints={"B": range(1, 5)},
    expect="proved",
)

_per_block = B**2 * (1 - exp(-1)) ** 2 / (2 * B**2) - 1 / B**2
per_block = claim(
    f"{HEADLINE}/per-block",
    given=[B >= 1],
    then=_per_block == PRINTED - 1 / (2 * B**2),
    says="B²(1 − 1/e)²/(2B²) − 1/B² equals (1 − 1/e)²/2 − 1/(2B²).",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The last term stays 1/B². The next display uses the right value, so nothing rests on the slip.",
    repair=claim(
        f"{HEADLINE}/per-block/repaired",
        given=[B >= 1],
        then=_per_block == PRINTED - 1 / B**2,
        says="B²(1 − 1/e)²/(2B²) − 1/B² equals (1 − 1/e)²/2 − 1/B².",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=prove("B² cancels", implies(_b >= 1, _b**2 * _x**2 / (2 * _b**2) == _x**2 / 2)).of(
            b=B, x=1 - exp(-1)
        ),
        twin=statement([B >= 1], _per_block == PRINTED),
        hints={"B": range(1, 5)},
        expect="proved",
    ),
    expect="refuted",
)

_all_blocks = total(i, 1, B, PRINTED - 1 / B**2)
last_sum = claim(
    f"{HEADLINE}/last-sum",
    given=[B >= 1],
    then=_all_blocks == B * PRINTED - 1,
    says="The sum of (1 − 1/e)²/2 − 1/B² over the B blocks equals B(1 − 1/e)²/2 − 1.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="B terms of 1/B² make 1/B, not 1. The true sum is the larger, so the bound stands.",
    repair=claim(
        f"{HEADLINE}/last-sum/repaired",
        given=[B >= 1],
        then=_all_blocks == B * PRINTED - 1 / B,
        says="The sum equals B(1 − 1/e)²/2 − 1/B.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=prove_proposal(total(i, 1, B, _x - 1 / B**2), n, n * _x - n / B**2).of(x=PRINTED),
        twin=statement([B >= 1], _all_blocks == B * PRINTED),
        hints={"B": range(1, 5)},
        expect="proved",
    ),
    expect="refuted",
)
