"""Thesis, Remark 2.9: the Littlestone dimension is at least the VC dimension, and infinite for thresholds."""

from fractions import Fraction

from demur.language import (
    BOOL,
    INT,
    REAL,
    SAMPLE,
    F,
    S,
    all_of,
    by,
    by_induction,
    claim,
    define,
    definition,
    empty,
    extended,
    fits,
    forall,
    function,
    implies,
    length,
    list_of,
    pair_of,
    prove,
    realizable,
    statement,
    thresholds,
    variable,
    variables,
    vc_at_most_one,
)
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.dimensions import (
    SHATTERED,
    dimension_one,
    has_tree,
    set_gives_tree,
    shatters_tree,
)
from demur.symbolic.theories.learning import fits_empty, fits_extended
from demur.symbolic.theories.line import threshold_at, threshold_is_monotone
from demur.symbolic.theories.shattering import has_dimension
from demur.symbolic.theories.trees import shatters_pair

ID = "thesis/remark-2.9"
SOURCE = "thesis, Remark 2.9"

a, b, t, x, z = variables("a b t x z", REAL)
n = variable("n", INT)
H = variable("H", list_of(pair_of(REAL, BOOL)))


def build_threshold(position: Operand) -> Term:
    return function(z, z <= position)


is_threshold = prove(
    "a threshold in [0, 1]",
    implies((t >= 0) & (t <= 1), thresholds(build_threshold(t))),
    [threshold_at.of(a=t, h=build_threshold(t))],
)

_all_fit = define("all_fit", [H, a, b], forall(t, implies((a <= t) & (t < b), fits(build_threshold(t), H))))
_middle = (a + b) / 2
_halves = prove(
    "each label of the midpoint leaves half of the thresholds",
    implies(
        _all_fit(H, a, b) & (a < b),
        _all_fit(extended(H, _middle, 0), a, _middle) & _all_fit(extended(H, _middle, 1), _middle, b),
    ),
    [fits_extended.of(h=build_threshold(t), H=H, x=_middle, y=label).for_all("t") for label in (0, 1)],
    unfold=[_all_fit],
)
_bisection = by_induction(
    "bisection builds a mistake tree of any depth",
    implies(all_of(a >= 0, a < b, b <= 1, _all_fit(H, a, b)), shatters_tree(thresholds, n, H)),
    on=n,
    varying=[H, a, b],
    using=[
        definition(shatters_tree(thresholds, n, H)),
        _halves,
        prove(
            "the lowest threshold fits",
            implies(all_of(a >= 0, a < b, b <= 1, _all_fit(H, a, b)), realizable(thresholds, H)),
            [is_threshold.of(t=a)],
            unfold=[_all_fit, realizable],
        ),
    ],
)
_start = empty(H.sort)
_no_pair = prove(
    "thresholds shatter no pair",
    vc_at_most_one(thresholds),
    [
        prove(
            "the lower of two points is positive if the higher is",
            ~shatters_pair(thresholds, x, z),
            [threshold_is_monotone.for_all("h"), threshold_is_monotone.of(x=z, z=x).for_all("h")],
            unfold=[shatters_pair],
        ).for_all("x", "z")
    ],
    unfold=[vc_at_most_one],
)

on_thresholds = claim(
    f"{ID}/thresholds",
    given=[n >= 0],
    then=has_dimension(thresholds, 1) & has_tree(thresholds, n),
    says="Thresholds on [0, 1] have VC dimension 1, and shatter a mistake tree of every depth.",
    source=SOURCE,
    kind="step",
    proof=by(
        dimension_one.of(F=thresholds, h=build_threshold(1), f=build_threshold(0), x=Fraction(1)),
        _no_pair,
        is_threshold.of(t=0),
        is_threshold.of(t=1),
        _bisection.of(H=_start, a=0, b=1),
        prove(
            "every threshold fits the empty history",
            _all_fit(_start, 0, 1),
            [fits_empty.of(h=build_threshold(t)).for_all("t")],
            unfold=[_all_fit],
        ),
        unfold=[has_tree],
    ),
    twin=statement([n >= 0], has_tree(thresholds, n) == (n <= 1)),
    hints={"n": range(5)},
    expect="proved",
)

remark_2_9 = claim(
    ID,
    given=[SHATTERED, n >= 0],
    then=has_tree(F, length(S)) & has_dimension(thresholds, 1) & has_tree(thresholds, n),
    says="The Littlestone dimension of a class is at least its VC dimension. Thresholds have VC "
    "dimension 1 and an infinite Littlestone dimension.",
    source=SOURCE,
    note="The first part is stated for each shattered set, so it covers an infinite VC dimension too.",
    proof=by(
        prove(
            "VCdim(F) ≤ Ldim(F)",
            implies(SHATTERED, has_tree(F, length(S))),
            [set_gives_tree.of(H=empty(SAMPLE))],
            unfold=[has_tree],
        ),
        on_thresholds.fact,
    ),
    twin=statement([SHATTERED], has_tree(F, length(S) + 1)),
    hints={"n": [3]},
    expect="proved",
)
