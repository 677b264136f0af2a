"""Equation (2.5): the probability that Algorithm 4 abstains on a draw, split by the draw's label."""

from demur.claims.thesis.theorem_2_37_attackable import (
    HEADLINE,
    abstains,
    few_serve,
    history,
    is_attacked_point,
    serves,
)
from demur.claims.thesis.theorem_2_37_evidence import LOW_DIMENSIONS
from demur.language import (
    ABSTAIN,
    INT,
    REAL,
    Concept,
    alpha,
    boxes,
    by,
    claim,
    count,
    define,
    define_recursive,
    disagrees,
    each,
    empty,
    exists,
    forall,
    function,
    function_of,
    implies,
    indicator,
    labelled,
    mean,
    member,
    prove,
    statement,
    sum_over,
    variable,
)
from demur.learners import quantities
from demur.learners.classes import Boxes
from demur.learners.types import Point
from demur.properties.guarantees.box_evidence import PARAMETERS
from demur.symbolic.evaluation.values import check_sample
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.sorts import distribution_of
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.boxes import (
    A,
    S,
    algorithm_4,
    coordinate,
    e,
    h,
    i,
    is_axis,
    is_witness,
    over,
    p,
    target,
    under,
    x,
    z,
)
from demur.symbolic.theories.counting import count_subset
from demur.symbolic.theories.expectation import chance
from demur.symbolic.theories.learning import attacks, disagrees_means, fits_labelled, member_labelled

SOURCE = "Thesis, equation (2.5)"

w = variable("w", x.sort)
n = variable("n", INT)
D = variable("D", distribution_of(x.sort))
g = variable("g", function_of(S.sort, REAL))


def _is_box_witness(p: int, target: Concept, x: Point, z: Point) -> bool:
    if not isinstance(target, Concept) or target.concepts != Boxes(p):
        raise UndecidedError("a target that is not a box of dimension p")
    check_sample(target.concepts, (), x, z)
    corners = [(corner, 1) for corner in zip(*target.target or (), strict=True)]
    return len(corners) in quantities.box_witnesses([*corners, (z, 0)], x)


xi, zi, wi = (coordinate(point, i) for point in (x, z, w))
lies_between = define(
    "lies_between",
    [p, target, x, z],
    exists(w, target(w))
    & exists(
        i,
        is_axis
        & (
            ((xi <= zi) & forall(w, implies(target(w), zi < wi)))
            | (forall(w, implies(target(w), wi < zi)) & (zi <= xi))
        ),
    ),
    python=_is_box_witness,
    text="{z} lies between {x} and {target}",
    latex=r"{z} \text{{ lies between }} {x} \text{{ and }} {target}",
)
"""The predicate that zᵢ ∈ [xᵢ, aᵢ*) ∪ (bᵢ*, xᵢ] for some i."""

after_draws = define_recursive(
    "after_draws", [D, n, S, g], on=n, varying=[S], base=g(S), step=lambda rest: mean(z, D, rest(S.append(z)))
)
"""The expectation of g on S followed by n draws."""


def build_probability(event: Term) -> Term:
    """Return the probability of `event` over a list S of n draws from D and one further draw x."""
    return after_draws(D, n, empty(S.sort), function(S, chance(x, D, event)))


drawn = labelled(target, S)
disputed_positive = disagrees(boxes(p), drawn, x) & target(x)
between = lies_between(p, target, x, z)
setting = [*PARAMETERS, boxes(p)(target)]
holds_draws = each(z, S, member(z, A))

still_disputed = prove(
    "fewer examples leave x in dispute",
    implies(is_attacked_point(x, A) & holds_draws, disagrees(boxes(p), drawn, x)),
    [
        abstains,
        *(disagrees_means.of(F=boxes(p), H=rounds, x=x) for rounds in (history, drawn)),
        *(fits_labelled.of(f=h, h=target, S=points).for_all("h") for points in (A, S)),
    ],
    unfold=[attacks],
)
is_witness_too = prove(
    "what lies between x and the target box is a witness",
    implies(is_attacked_point(x, A) & between, serves),
    [abstains, member_labelled.of(e=e, h=target, S=A).for_all("e")],
    unfold=[attacks, lies_between, is_witness, under, over],
)
abstention = [*setting, holds_draws, algorithm_4(history, x) == ABSTAIN]
repaired = claim(
    "thesis/equation-2.5/repaired",
    given=abstention,
    then=disputed_positive | (~target(x) & (count(z, S, between) < alpha)),
    says="If Algorithm 4 abstains on x after the draws S and any injections, then x is a positive that S "
    "leaves in dispute, or a negative with fewer than α of S between it and the target box.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The inequality of probabilities follows from this inclusion of events. A point drawn twice counts "
    "once here, so for a distribution with atoms the second event is a little wider than the thesis means.",
    proof=by(
        still_disputed,
        is_witness_too.for_all("z"),
        few_serve,
        count_subset.of(S=S, U=A, P=function(z, between), Q=function(z, serves)),
        unfold=[attacks],
    ),
    twin=statement(abstention, disputed_positive),
    hints=LOW_DIMENSIONS,
    expect="proved",
)

equation_2_5 = claim(
    "thesis/equation-2.5",
    given=[*setting, n >= 0],
    then=build_probability(algorithm_4(drawn, x) == ABSTAIN)
    <= build_probability(disputed_positive)
    + build_probability(~target(x) & (sum_over(z, S, indicator(between)) >= alpha)),
    says="After n draws, Algorithm 4 abstains on the next at most as often as that is a positive in "
    "dispute, or a negative with α draws between it and the target box.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="A negation is missing: the learner abstains when there are no α such draws, as the text around it "
    "says, and the proof goes on with the right event. It fails even with nothing injected, as stated here.",
    hints={"n": range(3), "p": [1, 2]},
    repair=repaired,
    expect="refuted",
)
