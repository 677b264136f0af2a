"""Paper, Appendix B: the printed bound and the tight bound on the number of attackable points of a sample."""

import math
from fractions import Fraction

from demur.claims.paper.theorem_2_attackable_proof import (
    LEARNER,
    attacked_count,
    few_of_one_label,
    is_attacked,
    is_attacked_point,
)
from demur.claims.paper.theorem_2_votes import HEADLINE, SOURCE
from demur.language import (
    INT,
    REAL,
    Concept,
    alpha,
    attackable_bound,
    attackable_points,
    by,
    claim,
    count,
    define_recursive,
    definition,
    exists,
    floor,
    halfplanes,
    implies,
    prove,
    sqrt,
    statement,
    variables,
)
from demur.learners.classes import HalfPlanes
from demur.learners.types import Point
from demur.properties.guarantees.pair_votes import ATTACKABLE_ON_HALFPLANES, MAX_ATTACKABLE
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Operand
from demur.symbolic.theories.analysis import root, root_above, root_below
from demur.symbolic.theories.counting import pointwise
from demur.symbolic.theories.learning import attacks
from demur.symbolic.theories.plane import S, attack, label, target, x

k, n = variables("k n", INT)
r, t = variables("r t", REAL)
attackable = attackable_points(LEARNER, target, S, attack)


def build_attackable_bound(bound: Operand, *given: Operand) -> Statement:
    return attackable_bound(halfplanes, bound, given).where(L=LEARNER)


def build_parabola_sample(votes: int, points_per_label: int) -> tuple[Point, ...]:
    """Return `points_per_label` points on each of two flat parabolas, mirrored in the x-axis.

    The point of rank r by height contributes r votes to the top point of its branch. The ranks are divided
    between the left and right branches so that the left branch has at most `votes` votes.
    """
    left, budget = {points_per_label - 1}, votes
    for rank in reversed(range(points_per_label - 2)):
        if rank <= budget:
            left.add(rank)
            budget -= rank
    offsets = [(rank + 1) * (-1 if rank in left else 1) for rank in range(points_per_label)]
    return tuple(
        (Fraction(u), Fraction(sign * (u * u + points_per_label**2))) for sign in (1, -1) for u in offsets
    )


def _build_tight_samples(alpha: Fraction) -> list[tuple[Point, ...]]:
    votes = math.floor(alpha)
    largest = 3 + math.isqrt(4 * votes)
    return [build_parabola_sample(votes, points_per_label) for points_per_label in (largest, largest - 1)]


_UPPER_HALF = Concept(HalfPlanes(), HalfPlanes().parse_target((0, 1, 0)))
PARABOLAS = {
    "alpha": [Fraction(k, 2) for k in (2, 0, 3, 4, 6)],
    "target": [_UPPER_HALF],
    "S": _build_tight_samples,
}
"""Hints that give the samples on which the bounds are tight."""

_discriminant = 1 + 16 * floor(alpha)
_solved = prove(
    "solving the quadratic",
    implies((alpha >= 0) & ((n <= 2) | ((n - 2) * (n - 3) <= 4 * floor(alpha))), 2 * n <= MAX_ATTACKABLE),
    [
        root.of(x=_discriminant),
        root_above.of(x=_discriminant, y=2 * n - 5),
        prove("rounding down", implies(n <= r, n <= floor(r))).of(r=(5 + sqrt(_discriminant)) / 2),
        prove("completing the square", (2 * r - 5) * (2 * r - 5) == 4 * ((r - 2) * (r - 3)) + 1).of(r=n),
    ],
)
_by_label = prove(
    "an attackable point has one of two labels",
    attackable <= attacked_count.where(label=0) + attacked_count.where(label=1),
    [
        pointwise(
            x,
            S,
            [attacks(LEARNER, target, S, x, attack(x))],
            [is_attacked(alpha, target, S, attack, label_value, x) for label_value in (0, 1)],
        )
    ],
    unfold=[is_attacked],
)
_is_attacked_with_label = (target(x) == label) & attacks(LEARNER, target, S, x, attack(x))
_of_label = count(x, S, _is_attacked_with_label)
sharp = claim(
    "paper/theorem-2/attackable/sharp",
    ATTACKABLE_ON_HALFPLANES.theorem,
    says="Each label has at most n attackable points, for the largest n with C(n − 2, 2) ≤ 2⌊α⌋.",
    source=SOURCE,
    headline=HEADLINE,
    note="That n is about 3 + 2√α. It improves the paper's 48√α, and needs no lower limit on α.",
    proof=by(
        prove(
            "the attackable points of this label",
            _of_label <= attacked_count,
            [pointwise(x, S, [_is_attacked_with_label], [is_attacked_point(x)])],
            unfold=[is_attacked],
        ),
        few_of_one_label,
        _solved.of(n=attacked_count),
    ),
    twin=statement([alpha >= 0, halfplanes(target)], 2 * _of_label < MAX_ATTACKABLE),
    hints=PARABOLAS | {"alpha": [1, 0]},
    effort=0.1,
    expect="proved",
)

sharp_total = claim(
    "paper/theorem-2/attackable/sharp/total",
    build_attackable_bound(MAX_ATTACKABLE, alpha >= 0),
    says="At most 2⌊(5 + √(1 + 16⌊α⌋))/2⌋ points of a sample are attackable.",
    source=SOURCE,
    headline=HEADLINE,
    note="That is at most 6 + 4√α, against the paper's 96√α.",
    proof=by(
        _by_label,
        *(few_of_one_label.of(label=label_value) for label_value in (0, 1)),
        *(_solved.of(n=attacked_count.where(label=label_value)) for label_value in (0, 1)),
    ),
    twin=build_attackable_bound(MAX_ATTACKABLE - 1, alpha >= 0),
    hints=PARABOLAS,
    effort=0.2,
    expect="proved",
)

attained = claim(
    "paper/theorem-2/attackable/sharp/attained",
    then=exists(
        alpha, target, S, attack, (alpha == 100) & halfplanes(target) & (attackable == MAX_ATTACKABLE)
    ),
    says="The sharp bound is attained: for α = 100, a sample has 44 attackable points.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The sample is built on two parabolas, and the attack on each point is found by search.",
    hints=PARABOLAS | {"alpha": [Fraction(100)]},
    expect="proved",
)

_simpler = 1 + 4 * sqrt(alpha)
most_attackable_range = prove(
    "the sharp bound is at most 6 + 4√α",
    implies(alpha >= 0, (MAX_ATTACKABLE >= 0) & (6 + 4 * sqrt(alpha) >= MAX_ATTACKABLE)),
    [
        root.of(x=alpha),
        root.of(x=_discriminant),
        root_below.of(x=_discriminant, y=_simpler),
        prove("a square of a sum", (1 + 4 * r) * (1 + 4 * r) == 1 + 8 * r + 16 * (r * r)).of(r=sqrt(alpha)),
    ],
)
as_printed = claim(
    "paper/theorem-2/attackable",
    build_attackable_bound(96 * sqrt(alpha), alpha >= 1),
    says="For α ≥ 1, at most 96√α points of a sample are attackable.",
    source=SOURCE,
    headline=HEADLINE,
    note="The paper sets no limit on α, but needs one: six points can be attackable however small α is.",
    proof=by(sharp_total.fact, most_attackable_range, root_above.of(x=alpha, y=1)),
    twin=build_attackable_bound(96 * sqrt(alpha), alpha >= 0),
    hints=PARABOLAS,
    effort=0.2,
    expect="proved",
)

two_alpha = claim(
    "paper/theorem-2/attackable-2-alpha",
    build_attackable_bound(2 * alpha, alpha >= 1),
    says="At most 2α points of a sample are attackable.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The proof announces 2α and then shows 96√α. The first fails for small α, since a few points "
    "have no pair to vote for them.",
    repair=claim(
        "paper/theorem-2/attackable-2-alpha/repaired",
        build_attackable_bound(2 * alpha + 6, alpha >= 0),
        says="At most 2α + 6 points of a sample are attackable.",
        note="Points on two parabolas attain it for α = 0, 1, 2 and 3.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(
            _by_label,
            *(few_of_one_label.of(label=label_value) for label_value in (0, 1)),
            *(
                prove("a linear bound", implies((k >= 0) & ((n - 2) * (n - 3) <= 4 * k), n <= k + 3)).of(
                    k=floor(alpha), n=attacked_count.where(label=label_value)
                )
                for label_value in (0, 1)
            ),
        ),
        twin=build_attackable_bound(2 * alpha + 5, alpha >= 0),
        hints=PARABOLAS,
        effort=0.2,
        expect="proved",
    ),
    expect="refuted",
)

binomial = define_recursive(
    "binomial",
    [n, k],
    on=k,
    base=Fraction(1),
    step=lambda earlier: earlier * (n - k + 1) / k,
    text="C({n}, {k})",
    latex=r"\binom{{{n}}}{{{k}}}",
)
_falling = prove(
    "the two binomial coefficients",
    (24 * binomial(n, 4) == n * (n - 1) * (n - 2) * (n - 3)) & (2 * binomial(n - 1, 2) == (n - 1) * (n - 2)),
    [definition(binomial(top, j)) for top, last in ((n, 4), (n - 1, 2)) for j in range(last + 1)],
)
pigeonhole = claim(
    "paper/theorem-2/pigeonhole",
    given=[n >= 4],
    then=binomial(n, 4) / (n * (n - 3)) == binomial(n - 1, 2) / 12,
    says="C(n, 4)/(n(n − 3)) = C(n − 1, 2)/12, from n = 4 on.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(_falling),
    expect="proved",
)

few_from_pigeonhole = claim(
    "paper/theorem-2/pigeonhole/size",
    given=[alpha >= 1, n >= 0, binomial(n - 1, 2) / 12 <= alpha],
    then=n < 48 * sqrt(alpha),
    says="For α ≥ 1, C(n − 1, 2)/12 ≤ α gives n < 48√α.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The paper has < α, but its learner also abstains on exactly α votes.",
    proof=by(
        _falling,
        root.of(x=alpha),
        root_above.of(x=alpha, y=1),
        prove("a crude root", implies((r >= 1) & ((t - 1) * (t - 2) <= 24 * (r * r)), t < 48 * r)).of(
            t=n, r=sqrt(alpha)
        ),
    ),
    expect="proved",
)
