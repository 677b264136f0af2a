"""For every α, the repaired bound ⌈α⌉ + 1 of Lemma 2.33 is attained.

The class is a broom graph: the twins 0 and 1 form a path (the handle) with n = ⌈α⌉ leaves 2 … n + 1 (the
bristles). The target is the handle and the sample is 1 … n + 1. The point 1 needs no injection, and injecting
0 attacks each leaf.
"""

from fractions import Fraction

from demur.claims.thesis.lemma_2_33 import HEADLINE, SOURCE
from demur.language import (
    BOOL,
    INT,
    all_of,
    alpha,
    any_of,
    attackable_points,
    by,
    by_induction,
    ceil,
    claim,
    count,
    define,
    define_recursive,
    definition,
    disagrees,
    empty,
    exists,
    forall,
    function,
    function_of,
    gamma,
    if_,
    implies,
    labelled,
    leave_one_out,
    length,
    list_of,
    member,
    pair,
    pair_of,
    prove,
    size,
    statement,
    variable,
    variables,
    vc_at_most_one,
    without,
)
from demur.learners.classes import Finite
from demur.symbolic.syntax.terms import to_term
from demur.symbolic.theories.algorithms.leave_one_out import (
    abstention_means,
    count_labelled,
    fits_others,
    gamma_given,
    given_means,
    in_estimate,
    restricted,
)
from demur.symbolic.theories.counting import (
    count_append,
    count_none,
    count_range,
    count_subset,
    member_append,
    member_without,
    pointwise,
)
from demur.symbolic.theories.learning import attacks, disagrees_means, fits_labelled, member_labelled
from demur.symbolic.theories.trees import shatters_pair

n, k, x, z = variables("n k x z", INT)
h = variable("h", function_of(INT, BOOL))
e = variable("e", pair_of(INT, BOOL))

path = define("path", [k], function(x, (k >= 1) & ((x == 0) | (x == 1) | (x == k))))
"""The k-th concept: empty for k = 0, the handle for k = 1, and otherwise the handle with bristle k."""


def _build_broom_class(n: int) -> Finite:
    return Finite(
        tuple("".join(str(int(k >= 1 and x in (0, 1, k))) for x in range(n + 2)) for k in range(n + 2))
    )


broom = define(
    "broom",
    [n],
    function(h, exists(k, (k >= 0) & (k <= n + 1) & forall(x, h(x) == path(k)(x)))),
    python=_build_broom_class,
)
up_to = define_recursive(
    "up_to",
    [n],
    on=n,
    base=empty(list_of(INT)),
    step=lambda earlier: earlier.append(n),
    text="1 … {n}",
    latex=r"1 \ldots {n}",
)

F, f, target, S = broom(n), path(0), path(1), up_to(n + 1)
learner = leave_one_out(F, f, alpha)
A = if_(x == 1, without(S, x), without(S, x).append(0))
history = labelled(target, A)
given = [alpha > 0, n == ceil(alpha)]

member_up_to = by_induction(
    "the members of 1 … n",
    member(z, up_to(n)) == ((z >= 1) & (z <= n)),
    on=n,
    using=[member_append.of(S=up_to(n - 1), a=n, z=z)],
    unfold=[up_to, member],
)
size_up_to = by_induction(
    "1 … n has n members",
    implies(n >= 0, size(up_to(n)) == n),
    on=n,
    using=[
        count_append.of(S=up_to(n - 1), a=n, P=function(z, True)),
        member_up_to.of(n=n - 1, z=n),
        count_range.of(S=empty(list_of(INT)), P=function(z, True)),
        definition(length(empty(list_of(INT)))),
    ],
    unfold=[up_to],
)
in_sample = member_up_to.of(n=n + 1).for_all("z")
in_attack = prove(
    "the members of an attack",
    member(z, A) == (((z >= 1) & (z <= n + 1) & (z != x)) | ((z == 0) & (x != 1))),
    [in_sample, member_without.of(S=S, a=x, z=z), member_append.of(S=without(S, x), a=0, z=z)],
).for_all("z")

labels = prove(
    "the labels of a path", path(k)(x) == ((k >= 1) & ((x == 0) | (x == 1) | (x == k))), unfold=[path]
).for_all("k", "x")
is_path = prove("each path is a concept", implies((k >= 0) & (k <= n + 1), F(path(k))), unfold=[broom])
shape = prove(
    "a concept holds both twins or nothing, and at most one bristle",
    implies(
        F(h),
        (h(0) == h(1))
        & implies(h(x), h(1))
        & implies(all_of(h(x), h(z), x != z), any_of(x == 0, x == 1, z == 0, z == 1)),
    ),
    unfold=[broom, path],
)
dimension = prove(
    "a broom shatters no pair",
    vc_at_most_one(F),
    [shape.for_all("h", "x", "z")],
    unfold=[vc_at_most_one, shatters_pair],
)

x_in_sample = (x >= 1) & (x <= n + 1)
disputed = prove(
    "the attack leaves x in dispute",
    implies(x_in_sample, disagrees(F, history, x)),
    [
        disagrees_means.of(F=F, H=history, x=x),
        *(
            fact
            for end in (0, 1, x)
            for fact in (is_path.of(k=end), fits_labelled.of(f=path(end), h=target, S=A))
        ),
        in_attack,
        labels,
    ],
)
counts = in_estimate(restricted(F, x, f(x)), f, history, pair(z, target(z)))
other_bristle = (z != 1) & (z != x)
twin_holds = prove(
    "a concept that fits all but one twin holds the other",
    implies(
        all_of(x >= 2, n >= 1, (z == 0) | (z == 1), fits_others(h, f, history, pair(z, target(z)))), h(1 - z)
    ),
    [member_labelled.of(e=pair(1 - z, True), h=target, S=A), in_attack, labels],
    unfold=[fits_others],
)
only_bristles = prove(
    "only the other bristles count towards a₀, and none if x is in the handle",
    implies(all_of(x_in_sample, member(z, A), counts), member(z, S) & other_bristle & (x != 1)),
    [
        given_means.of(F=F, f=f, H=history, e=pair(z, target(z)), x=x, y=f(x)),
        twin_holds.for_all("h"),
        shape.of(x=z).for_all("h"),
        in_attack,
        in_sample,
        labels,
    ],
)
bristles = other_bristle & (x != 1)
a0_bound = prove(
    "a₀ ≤ n − 1",
    implies(x_in_sample & (n >= 1), gamma_given(F, f, history, x, f(x)) <= n - 1),
    [
        count_labelled.of(h=target, S=A, P=function(e, in_estimate(restricted(F, x, f(x)), f, history, e))),
        only_bristles.for_all("z"),
        count_subset.of(S=A, U=S, P=function(z, counts), Q=function(z, bristles)),
        prove(
            "there are n − 1 other bristles",
            implies(x_in_sample & (n >= 1), count(z, S, bristles) <= n - 1),
            [
                pointwise(
                    z, S, [bristles, z == 1, (z == x) & (x != 1) | (z == 2) & (x == 1)], [to_term(True)]
                ),
                count_none.of(S=S, P=function(z, z == 1)),
                count_none.of(S=S, P=function(z, (z == x) & (x != 1) | (z == 2) & (x == 1))),
                member_up_to.of(n=n + 1, z=1),
                member_up_to.of(n=n + 1, z=2),
                member_up_to.of(n=n + 1, z=x),
                size_up_to.of(n=n + 1),
            ],
        ),
    ],
    unfold=[gamma_given, gamma],
)
attacked = attacks(learner, target, S, x, A)
every_point = prove(
    "every point of the sample is attacked",
    implies(all_of(*given, member(x, S)), attacked),
    [abstention_means.of(F=F, f=f, H=history, x=x), disputed, a0_bound, in_attack, in_sample],
    unfold=[attacks],
)
attackable = attackable_points(learner, target, S, function(x, A))
all_attackable = prove(
    "n + 1 points are attackable",
    implies(all_of(*given), attackable >= n + 1),
    [every_point.for_all("x"), pointwise(x, S, [to_term(True)], [attacked]), size_up_to.of(n=n + 1)],
)

attained = claim(
    "thesis/lemma-2.33/attained",
    given=given,
    then=all_of(vc_at_most_one(F), F(f), F(target), attackable >= n + 1),
    says="For every α there is a class of VC dimension 1 with ⌈α⌉ + 1 attackable points, so the repair is "
    "sharp.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The class is a broom: two twins in every non-empty concept, and ⌈α⌉ points of which a concept "
    "holds at most one.",
    proof=by(dimension, is_path.of(k=0), is_path.of(k=1), all_attackable),
    twin=statement(given, attackable >= n + 2),
    hints={"alpha": [Fraction(half, 2) for half in range(1, 9)]},
    expect="proved",
)
