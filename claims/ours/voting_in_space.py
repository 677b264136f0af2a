"""Counterexamples to the paper's voting argument on half-spaces of R³, its open problem (Section 5)."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

from demur.claims.claim import Claim
from demur.claims.ours import voting_in_space_proof as curve
from demur.claims.ours.voting_in_space_proof import A, S, a, b, f, label, positive, setting, x, z
from demur.language import (
    Concept,
    Table,
    all_of,
    alpha,
    by,
    claim,
    each,
    exists,
    extended,
    function,
    function_of,
    implies,
    labelled,
    member,
    one,
    pair_votes,
    prove,
    realizable,
    size,
    statement,
    variable,
    votes,
)
from demur.learners.classes import HalfSpaces
from demur.learners.types import Point
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.theories.algorithms.subset_votes import subset_votes
from demur.symbolic.theories.algorithms.voting import (
    abstains_means,
    allowed_by,
    allows,
    allows_means,
    has_both_labels,
    p,
    phi,
    q,
    rho,
    side,
    side_labelled,
    vote,
)
from demur.symbolic.theories.counting import member_append
from demur.symbolic.theories.halfspaces import h, halfspaces
from demur.symbolic.theories.learning import attacks, fits_extended, fits_labelled
from demur.symbolic.theories.pair_sums import prove_pairwise_inequality

SOURCE = "Paper, Section 5 (open problem)"
target = variable("target", h.sort)
attack = variable("attack", function_of(x.sort, S.sort))


def build_moment_curve(point_count: int, growth: int = curve.GROWTH) -> tuple[Point, ...]:
    """Return `point_count` points (s, s², s³), where s₁ = 1 and sᵢ₊₁ = `growth`·sᵢ²."""
    parameters = [Fraction(1)]
    while len(parameters) < point_count:
        parameters.append(growth * parameters[-1] ** 2)
    return tuple((s, s**2, s**3) for s in parameters)


def build_projection_attack(S: tuple[Point, ...], x: Point) -> tuple[Point, ...]:
    others = [z for z in S if z != x]
    pairs = combinations_with_replacement(others, 2)
    return (*others, *(Valuation({a: u, b: v}).evaluate(curve.shadow(a, b)) for u, v in pairs))


def _propose_moment_curves() -> Iterator[dict[str, Any]]:
    concept = Concept(HalfSpaces(3), HalfSpaces(3).parse_target((1, 0, 0, -1)))
    for growth in range(2, curve.GROWTH + 1):
        points = build_moment_curve(5, growth)
        histories = Table(tuple((x, build_projection_attack(points, x)) for x in points), ())
        yield {"target": concept, "S": points, "attack": histories}


def _build_five_point_claim(name: str, subset_size: int) -> Claim:
    all_attacked = each(x, S, attacks(subset_votes(halfspaces, 0, subset_size), target, S, x, attack(x)))
    one_label = all_of(halfspaces(target), size(S) == 5, each(x, S, target(x)))
    return claim(
        f"demur/voting-in-space/five-points/{name}",
        then=exists(target, S, attack, one_label & all_attacked),
        says=f"Five points of one label in R³ can all be attackable, with no {name} voting for any of them.",
        source=SOURCE,
        kind="step",
        note="So the paper's argument on four points of the plane has no such analogue. With α = 0, the "
        "learner abstains only on a point that has no vote.",
        propose=_propose_moment_curves,
        effort=0.1,
        expect="proved",
    )


five_points = [_build_five_point_claim("pairs", 2), _build_five_point_claim("triples", 3)]

_HINTS = {
    "S": [build_moment_curve(points) for points in (2, 3, 5)],
    "x": lambda S: S,
    "A": lambda S, x: [build_projection_attack(S, x)],
}
_relabelled = labelled(f, A)
_fitting = fits_labelled.of(f=h, h=f, S=A).for_all("h")
no_votes = claim(
    "demur/voting-in-space/no-subset-votes",
    given=[
        *setting,
        each(z, A, implies(positive(z) == label, f(z) == label)),
        realizable(halfspaces, _relabelled),
    ],
    then=realizable(halfspaces, extended(_relabelled, x, label)),
    says="Take a sample spread out along the moment curve, and one of its points. After the others and the "
    "points where their chords and tangents meet s = 0, no subset of any size votes on that point.",
    source=SOURCE,
    note="A subset votes if x's label would cost it a labelling. Here even the whole history loses none.",
    proof=by(
        curve.x_is_free.for_all("h"),
        _fitting,
        fits_extended.of(H=_relabelled, x=x, y=label).for_all("h"),
        unfold=[realizable],
    ),
    hints=_HINTS
    | {"f": lambda S: [Concept(HalfSpaces(3), HalfSpaces(3).parse_target((1, 0, 0, -s))) for s, _, _ in S]},
    effort=0.2,
    expect="proved",
)

_history = labelled(positive, A)
_same_label_points, _other_label_points = side(_history, ~label), side(_history, label)
_members = [
    side_labelled.of(target=positive, A=A, label=label_value).for_all("z") for label_value in (label, ~label)
]
_pair = {"F": halfspaces, "a": a, "b": b}
_loses_nothing = prove(
    "a pair loses no labelling",
    implies(
        all_of(
            *setting,
            member(a, _same_label_points),
            member(b, _same_label_points),
            allows(halfspaces, label, _other_label_points, a, p, b, q),
        ),
        allows(halfspaces, label, _other_label_points.append(x), a, p, b, q),
    ),
    [
        allows_means.of(**_pair, U=_other_label_points),
        curve.x_is_free.for_all("h"),
        allowed_by.of(**_pair, U=_other_label_points.append(x)).for_all("h"),
        member_append.of(S=_other_label_points, a=x).for_all("z"),
        *_members,
    ],
)
_no_pair_votes = prove(
    "no pair votes",
    implies(all_of(*setting), votes(halfspaces, _history, x, ~label) <= 0),
    [
        prove_pairwise_inequality(
            _same_label_points, [function(a, b, vote(halfspaces, label, x, _other_label_points, a, b))], []
        ),
        prove(
            "one pair does not vote",
            implies(
                all_of(*setting, member(a, _same_label_points), member(b, _same_label_points)),
                vote(halfspaces, label, x, _other_label_points, a, b) <= 0,
            ),
            [_loses_nothing.of(p=first, q=second) for first in (0, 1) for second in (0, 1)],
            unfold=[vote, phi],
        ).for_all("a", "b"),
    ],
    unfold=[votes, rho],
)
_in_dispute = prove(
    "x can have either label",
    implies(all_of(*setting), realizable(halfspaces, extended(_history, x, label))),
    [
        no_votes.fact.of(f=positive),
        curve.positive_is_halfspace,
        fits_labelled.of(f=positive, h=positive, S=A),
    ],
    unfold=[realizable],
)
_both_labels = prove(
    "the attack shows both labels",
    implies(all_of(*setting, member(a, S), a != x), member(a, A) & has_both_labels(_history)),
    [
        curve.attack_holds.of(b=a),
        side_labelled.of(target=positive, A=A, label=1, z=a),
        side_labelled.of(target=positive, A=A, label=0, z=curve.shadow(a, a)),
    ],
    unfold=[has_both_labels, member],
)
_attacked = attacks(pair_votes(halfspaces, alpha), positive, S, x, A)
all_attackable = claim(
    "demur/voting-in-space/all-attackable",
    given=[alpha >= 0, *setting, one(a, S, a != x)],
    then=_attacked,
    says="On a sample of two or more points spread out along the moment curve in R³, Algorithm 1 abstains on "
    "each point after the others and the points where their chords and tangents meet s = 0, whatever α is.",
    source=SOURCE,
    note="Such samples come in every size, so in R³ no bound on the attackable points exists and the paper's "
    "argument for the abstentions cannot extend. This does not show that the expected abstentions are large.",
    proof=by(
        abstains_means.of(F=halfspaces, H=_history, x=x),
        *(fact.of(label=label_value) for fact in (_no_pair_votes, _in_dispute) for label_value in (0, 1)),
        _both_labels.for_all("a"),
        unfold=[attacks],
    ),
    twin=statement([alpha >= 0, *setting], _attacked),
    hints=_HINTS | {"alpha": [0], "S": [build_moment_curve(points) for points in (1, 2, 3, 5)]},
    effort=0.2,
    expect="proved",
)
