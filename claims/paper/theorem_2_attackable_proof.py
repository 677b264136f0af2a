"""Proof of the bound on the attackable points of one label, for half-planes.

Heights are measured along the target's normal. Each attackable point is separated from the others by a line
whose tilt, its `leaning`, is left or right. The highest point of each tilt receives a vote from each pair
whose higher point has that tilt. So each pair of the other n − 2 points votes for one of two points, and
neither has more than ⌊α⌋ votes.
"""

from demur.claims.paper.theorem_2_votes import pair_votes_for_x
from demur.language import (
    all_of,
    alpha,
    any_of,
    choice,
    choose,
    count,
    define,
    each,
    exists,
    fits,
    floor,
    forall,
    function,
    halfplanes,
    implies,
    labelled,
    member,
    pair_votes,
    prove,
    realizable,
    size,
    votes,
)
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.algorithms.voting import (
    abstains_means,
    has_both_labels,
    rho,
    side,
    side_fitted,
    side_labelled,
    vote,
    vote_nonnegative,
    vote_symmetric,
)
from demur.symbolic.theories.counting import (
    count_none,
    count_remove,
    count_subset,
    filtered,
    highest_member,
    last_member,
    member_filtered,
)
from demur.symbolic.theories.learning import attacks, fits_extended
from demur.symbolic.theories.pair_sums import (
    more_pairs,
    number_of_pairs,
    pair_sum,
    pair_sum_subset,
    prove_pairwise_inequality,
)
from demur.symbolic.theories.plane import (
    S,
    a,
    attack,
    b,
    dot,
    h,
    label,
    leans_left,
    normal,
    normal_orders,
    p,
    q,
    shielded_by_leaning,
    target,
    u,
    x,
    z,
)

LEARNER = pair_votes(halfplanes, alpha)

_history = labelled(target, attack(x))
_same_label_points, _other_label_points = side(_history, label), side(_history, ~label)
_setting = [alpha, target, S, attack, label]

is_attacked = define(
    "is_attacked",
    [*_setting, x],
    member(x, S) & (target(x) == label) & attacks(LEARNER, target, S, x, attack(x)),
)


def is_attacked_point(point: Term) -> Term:
    """Return the formula that `point` is in S, has the label `label`, and is attacked successfully."""
    return is_attacked(*_setting, point)


def build_pair_vote(point: Term, first: Term, second: Term) -> Term:
    """Return the vote of the pair `first`, `second` for `point`, in the history that attacks `point`."""
    return vote(halfplanes, ~label, point, _other_label_points.where(x=point), first, second)


_cuts = halfplanes(h) & fits(h, _history) & (h(x) != label)
_separator = choose(h, _cuts)
_inward = define("inward", [target, attack, label, x], normal(_separator, label))(target, attack, label, x)
_upward = normal(target, label)


_abstains = prove(
    "in its attack, a point is in dispute and has few votes",
    implies(
        is_attacked_point(x),
        all_of(
            member(_other_label_points.last, _other_label_points),
            exists(h, _cuts),
            votes(halfplanes, _history, x, label) <= floor(alpha),
        ),
    ),
    [
        abstains_means.of(F=halfplanes, H=_history),
        last_member.of(S=_other_label_points),
        *(fits_extended.of(H=_history, y=y).for_all("h") for y in (0, 1)),
    ],
    unfold=[is_attacked, attacks, has_both_labels, realizable],
)
_present = prove(
    "an attack holds the other attacked points",
    implies(is_attacked_point(x) & is_attacked_point(a) & (a != x), member(a, _same_label_points)),
    [side_labelled.of(target=target, A=attack(x), z=a)],
    unfold=[is_attacked, attacks],
)
_cut_off = prove(
    "a line cuts an attacked point, with the other label's points, off from the rest",
    implies(
        is_attacked_point(x) & is_attacked_point(a) & (a != x),
        (dot(_inward, x) < dot(_inward, a)) & each(u, _other_label_points, dot(_inward, u) < dot(_inward, a)),
    ),
    [
        _abstains,
        _present,
        choice(h, _cuts),
        normal_orders.of(h=_separator),
        side_fitted.of(h=_separator, H=_history, z=a),
        side_fitted.of(h=_separator, H=_history, label=~label).for_all("z"),
    ],
    unfold=[_inward.value],
)
_lower = prove(
    "the other label's points are lower",
    implies(
        halfplanes(target) & is_attacked_point(b),
        each(u, _other_label_points, dot(_upward, u) < dot(_upward, b)),
    ),
    [
        prove(
            "an attacked point has the label",
            implies(is_attacked_point(b), target(b) == label),
            unfold=[is_attacked],
        ),
        normal_orders.of(h=target),
        side_labelled.of(target=target, A=attack(x), label=~label).for_all("z"),
    ],
)


def _has_left_orientation(point: Term) -> Term:
    return leans_left(_upward, _inward.where(x=point))


def _dominates_point(top: Term, point: Term) -> Term:
    return (_has_left_orientation(top) == _has_left_orientation(point)) & (
        dot(_upward, point) <= dot(_upward, top)
    )


_votes_upward = prove(
    "a pair votes for any higher point that leans as its own higher point does",
    implies(
        all_of(
            halfplanes(target),
            *map(is_attacked_point, (a, b, x)),
            a != b,
            a != x,
            b != x,
            dot(_upward, a) <= dot(_upward, b),
            _dominates_point(x, b),
        ),
        build_pair_vote(x, a, b) >= 1,
    ),
    [
        prove(
            "the other label occurs",
            implies(is_attacked_point(x), member(_other_label_points.last, _other_label_points)),
            [_abstains],
        ),
        _lower,
        _cut_off.of(a=b),
        _cut_off.of(x=b),
        _cut_off.of(x=b, a=x),
        shielded_by_leaning.of(w=_upward, z=_other_label_points.last, c=_inward.where(x=b), d=_inward),
        pair_votes_for_x.of(w=_upward, U=_other_label_points, z=_other_label_points.last),
    ],
)

_are_tops = define(
    "are_tops",
    [*_setting, p, q],
    is_attacked_point(p)
    & is_attacked_point(q)
    & forall(b, implies(is_attacked_point(b), _dominates_point(p, b) | _dominates_point(q, b))),
)
tops = _are_tops(*_setting, p, q)
"""The formula that p and q are the highest attacked points of each leaning, equal if only one occurs."""

attacked_count = count(x, S, is_attacked_point(x))
in_sample = prove(
    "an attacked point is in the sample", implies(is_attacked_point(x), member(x, S)), unfold=[is_attacked]
)


def _choose_highest_point(leaning: bool) -> tuple[Term, list[Step]]:
    """Return a term for the highest attacked point with the tilt `leaning`, and the proofs of its maximality.

    The proofs have the premise that an attacked point with the tilt `leaning` exists.
    """
    test = function(x, is_attacked_point(x) & (_has_left_orientation(x) == leaning))
    top = test(z) & forall(b, implies(test(b), dot(_upward, b) <= dot(_upward, z)))
    existence_proof = prove(
        "each leaning has a highest point",
        implies(test(x), exists(z, top)),
        [highest_member.of(P=test, height=function(x, dot(_upward, x))), in_sample.for_all("x")],
    )
    return choose(z, top), [existence_proof.for_all("x"), choice(z, top)]


(_left, _is_left), (_right, _is_right) = _choose_highest_point(True), _choose_highest_point(False)
_some_tops = prove(
    "two points overlook all attacked points",
    implies(
        is_attacked_point(x),
        any_of(*(tops.where(p=s, q=t) for s, t in [(_left, _right), (_left, _left), (_right, _right)])),
    ),
    [*_is_left, *_is_right],
    unfold=[_are_tops],
)
tops_exist = prove(
    "if any point is attacked, there are top points",
    implies(attacked_count >= 1, exists(p, q, tops)),
    [_some_tops.for_all("x"), count_none.of(P=function(x, is_attacked_point(x)))],
)
tops_attacked = prove(
    "the top points are attacked",
    implies(tops, is_attacked_point(p) & is_attacked_point(q)),
    unfold=[_are_tops],
)

_remains = function(x, is_attacked_point(x) & (x != p) & (x != q))
rest = filtered(S, _remains)
member_rest = prove(
    "the remaining points",
    member(z, rest) == _remains(z),
    [member_filtered.of(P=_remains), in_sample.of(x=z)],
)
_either_votes = prove(
    "a pair of the remaining points votes for a top point",
    implies(
        all_of(
            halfplanes(target), tops, _remains(a), _remains(b), a != b, dot(_upward, a) <= dot(_upward, b)
        ),
        build_pair_vote(p, a, b) + build_pair_vote(q, a, b) >= 1,
    ),
    [
        *(_votes_upward.of(x=top) for top in (p, q)),
        *(
            vote_nonnegative.of(F=halfplanes, label=~label, x=top, U=_other_label_points.where(x=top))
            for top in (p, q)
        ),
    ],
    unfold=[_are_tops],
)
_symmetric = vote_symmetric.of(F=halfplanes, label=~label, U=_other_label_points)
every_pair_votes = prove(
    "every pair of the remaining points votes for a top point",
    implies(
        halfplanes(target) & tops & member(a, rest) & member(b, rest) & (a != b),
        build_pair_vote(p, a, b) + build_pair_vote(q, a, b) >= 1,
    ),
    [
        _either_votes,
        _either_votes.of(a=b, b=a),
        *(_symmetric.of(x=top) for top in (p, q)),
        *(member_rest.of(z=point) for point in (a, b)),
    ],
)

_pair_vote = function(a, b, build_pair_vote(x, a, b))
_few_votes = prove(
    "the remaining points give a top point at most ⌊α⌋ votes",
    implies(is_attacked_point(x) & ((x == p) | (x == q)), pair_sum(rest, _pair_vote) <= floor(alpha)),
    [
        prove(
            "an attacked point has few votes",
            implies(is_attacked_point(x), pair_sum(_same_label_points, _pair_vote) <= floor(alpha)),
            [_abstains],
            unfold=[votes, rho],
        ),
        pair_sum_subset.of(S=rest, U=_same_label_points, g=_pair_vote),
        prove(
            "votes are symmetric",
            forall(a, b, _pair_vote(a, b) == _pair_vote(b, a)),
            [_symmetric.for_all("a", "b")],
        ),
        vote_nonnegative.of(F=halfplanes, label=~label, U=_other_label_points).for_all("a", "b"),
        prove(
            "the attack holds the remaining points",
            implies(
                is_attacked_point(x) & ((x == p) | (x == q)) & member(a, rest), member(a, _same_label_points)
            ),
            [_present, member_rest.of(z=a)],
        ).for_all("a"),
    ],
)
most_remain = prove(
    "all but two points remain",
    attacked_count - 2 <= size(rest),
    [
        count_remove.of(P=function(x, is_attacked_point(x)), a=p),
        count_remove.of(P=function(x, is_attacked_point(x) & (x != p)), a=q),
        count_subset.of(P=_remains, U=rest, Q=function(z, True)),
        member_rest.for_all("z"),
    ],
)
_one = function(a, b, 1)
_pairs_few = prove(
    "the remaining points make at most 2⌊α⌋ pairs",
    implies(halfplanes(target) & tops, pair_sum(rest, _one) <= 2 * floor(alpha)),
    [
        prove_pairwise_inequality(rest, [_one], [_pair_vote.where(x=p), _pair_vote.where(x=q)]),
        every_pair_votes.for_all("a", "b"),
        tops_attacked,
        _few_votes.of(x=p),
        _few_votes.of(x=q),
    ],
)
_bound = (attacked_count <= 2) | ((attacked_count - 2) * (attacked_count - 3) <= 4 * floor(alpha))
_given_tops = prove(
    "counting the pairs",
    implies(halfplanes(target) & tops, _bound),
    [_pairs_few, most_remain, number_of_pairs.of(S=rest), more_pairs.of(m=attacked_count - 2, n=size(rest))],
)
few_of_one_label = prove(
    "n attackable points of one label have C(n − 2, 2) ≤ 2⌊α⌋",
    implies(halfplanes(target), _bound),
    [tops_exist, _given_tops.for_all("p", "q")],
)
