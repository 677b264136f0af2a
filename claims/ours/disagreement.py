"""The guarantees of the disagreement-based learner on any class, generalizing Theorem 2.21."""

from demur.language import (
    BOOL,
    POINT,
    F,
    S,
    all_of,
    attack,
    attackable_bound,
    by,
    by_induction,
    claim,
    define_recursive,
    disagreement,
    disagrees,
    each,
    function,
    function_of,
    if_,
    implies,
    labelled,
    length,
    member,
    prove,
    target,
    variable,
    x,
)
from demur.properties.guarantees.disagreement import ATTACKABLE_BOUND, FORCED_LABELS, MISTAKE_BOUND, s
from demur.symbolic.syntax.operators import count_of
from demur.symbolic.theories.algorithms.disagreement import abstains_in_disagreement_region, no_mistakes
from demur.symbolic.theories.counting import member_append
from demur.symbolic.theories.dimensions import departs_alone, has_star, is_star
from demur.symbolic.theories.learning import A, attacks, disagrees_means, fits_labelled, h, z
from demur.symbolic.theories.shattering import NO_POINTS, distinct

ID = "demur/disagreement"
SOURCE = "demur, on the disagreement-based learner of the thesis's Section 2.2"
LEARNER = disagreement(F)

forced_labels = claim(
    f"{ID}/forced-labels",
    FORCED_LABELS.theorem,
    says="Outside the disagreement region, the disagreement-based learner predicts the true label.",
    source=SOURCE,
    proof=by(unfold=[disagreement, disagrees]),
    expect="proved",
)

mistakes = claim(
    f"{ID}/mistakes",
    MISTAKE_BOUND.theorem,
    says="On any class, the disagreement-based learner makes no mistake.",
    source=SOURCE,
    proof=by(no_mistakes),
    expect="proved",
)

P = variable("P", function_of(POINT, BOOL))
U = variable("U", S.sort)
_selected = define_recursive(
    "selected",
    [S, P],
    on=S,
    base=NO_POINTS,
    step=lambda earlier: if_(P(S.last) & ~member(S.last, S.init), earlier.append(S.last), earlier),
)
"""The distinct members of S that satisfy P."""

_selected_members = by_induction(
    "the selected points",
    member(z, _selected(S, P)) == (member(z, S) & P(z)),
    on=S,
    using=[member_append.of(S=_selected(S.init, P), a=S.last)],
    unfold=[_selected, member],
)
_selected_count = by_induction(
    "the selected points are distinct, and as many as are counted",
    distinct(_selected(S, P)) & (length(_selected(S, P)) == count_of(S, P)),
    on=S,
    using=[
        _selected_members.of(S=S.init, z=S.last),
        prove(
            "one more point",
            all_of(
                distinct(NO_POINTS),
                length(NO_POINTS) == 0,
                distinct(S.append(x)) == (distinct(S) & ~member(x, S)),
                length(S.append(x)) == length(S) + 1,
            ),
            unfold=[distinct, length],
        ).of(S=_selected(S.init, P), x=S.last),
    ],
    unfold=[_selected, count_of],
)

_departs = prove(
    "an attack shows a concept that differs from the target at the attacked point alone",
    implies(attacks(LEARNER, target, S, x, A) & each(z, U, member(z, S)), departs_alone(F, target, U, x)),
    [
        abstains_in_disagreement_region.of(H=labelled(target, A)),
        disagrees_means.of(H=labelled(target, A)),
        fits_labelled.of(f=h, h=target, S=A).for_all("h"),
    ],
    unfold=[attacks, departs_alone],
)
_is_attacked = function(x, attacks(LEARNER, target, S, x, attack(x)))
_attacked = _selected(S, _is_attacked)
_star = prove(
    "the attackable points form a star around the target",
    implies(F(target), is_star(F, target, _attacked)),
    [
        _selected_count.of(P=_is_attacked),
        _selected_members.of(P=_is_attacked).for_all("z"),
        _departs.of(U=_attacked, A=attack(x)).for_all("x"),
    ],
    unfold=[is_star],
)

attackable = claim(
    f"{ID}/attackable",
    ATTACKABLE_BOUND.theorem,
    says="If the star number of the class is at most s, at most s points of any sample are attackable under "
    "the disagreement-based learner.",
    source=SOURCE,
    proof=by(_star, _selected_count.of(P=_is_attacked), unfold=[has_star]),
    twin=attackable_bound(F, s - 1, [s >= 1, ~has_star(F, s + 1)]).where(L=LEARNER),
    hints={"s": [1, 2, 3]},
    expect="proved",
)
