"""Remark 2.39: a point that is a witness in one mistake of Algorithm 4 is not a witness in another."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations, product
from typing import Any

from demur.claims.thesis.theorem_2_37_evidence import (
    HEADLINE,
    LOW_DIMENSIONS,
    at_most_p,
    negative_stays,
    retires,
)
from demur.language import (
    alpha,
    boxes,
    by,
    by_induction,
    claim,
    define_recursive,
    implies,
    indicator,
    member,
    prove,
    realizable,
    statement,
    wrong,
)
from demur.properties.guarantees.box_evidence import PARAMETERS
from demur.symbolic.theories.boxes import (
    H,
    algorithm_4,
    d,
    is_witness,
    mistake_means,
    outside,
    p,
    positive_inside,
    x,
)
from demur.symbolic.theories.potentials import realizable_earlier

SOURCE = "Thesis, Remark 2.39"

last = {"H": H.init, "x": H.last.first, "y": H.last.second}
serves_now = (
    member(d, H.init) & is_witness(p, H.init, H.last.first, d.first) & wrong(algorithm_4, *last.values())
)
served = define_recursive(
    "served",
    [p, alpha, H, d],
    on=H,
    base=0,
    step=lambda earlier: earlier + indicator(serves_now),
    text="mistakes in {H} with witness {d}",
    latex=r"\text{{mistakes in }} {H} \text{{ with witness }} {d}",
)
witness_count = served(p, alpha, H, d)
given = [*PARAMETERS, realizable(boxes(p), H), member(d, H)]

no_witness = prove(
    "a positive is no witness",
    implies(member(d, H) & d.second, ~is_witness(p, H, x, d.first)),
    [positive_inside.of(e=d).for_all("i")],
    unfold=[is_witness],
)
positive_is_never_witness = by_induction(
    "a positive never serves",
    implies(d.second, witness_count == 0),
    on=H,
    using=[no_witness.of(H=H.init, x=H.last.first)],
    unfold=[served],
)
witness_count_bound = by_induction(
    "each time that a round serves, it loses a live coordinate",
    implies((p >= 1) & realizable(boxes(p), H), witness_count + outside(p, H, d.first) <= p),
    on=H,
    using=[
        at_most_p.of(z=d.first),
        retires.of(**last, z=d.first),
        mistake_means.of(**last),
        realizable_earlier.of(F=boxes(p), **last),
    ],
    unfold=[served],
)


def propose_corner_games() -> Iterator[dict[str, Any]]:
    """Yield a case for each history of four distinct corners of the unit cube with the labels 1, 0, 1, 1.

    The dimension `p` ranges over `LOW_DIMENSIONS["p"]`, `alpha` is 1, and `d` is the negative example.
    """
    for dimension in LOW_DIMENSIONS["p"]:
        for corners in permutations(product((Fraction(0), Fraction(1)), repeat=dimension), 4):
            rounds = tuple(zip(corners, (1, 0, 1, 1), strict=True))
            yield {"p": dimension, "alpha": 1, "H": rounds, "d": rounds[1]}


remark_2_39 = claim(
    "thesis/remark-2.39",
    given=given,
    then=witness_count <= 1,
    says="In Algorithm 4, no round is a witness in two mistakes.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="A mistake retires one coordinate of a witness, not the point. From p = 3 on, it can serve again "
    "on another axis. The proof of Theorem 2.37 allows for that.",
    hints=LOW_DIMENSIONS,
    propose=propose_corner_games,
    repair=claim(
        "thesis/remark-2.39/repaired",
        given=given,
        then=witness_count <= p - 1,
        says="A round is a witness in at most p − 1 mistakes, so the remark holds on the line and in the "
        "plane.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(positive_is_never_witness, witness_count_bound, negative_stays),
        twin=statement(given, witness_count <= p - 2),
        hints=LOW_DIMENSIONS,
        expect="proved",
    ),
    expect="refuted",
)
