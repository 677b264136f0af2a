"""The paper's Algorithm 1, generalized from pairs to subsets of size `s`."""

import math

from demur.learners import quantities
from demur.learners.realizable.voting import SubsetVotes
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.reals import check_step_count
from demur.symbolic.syntax.operators import member
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import INT
from demur.symbolic.syntax.terms import empty, if_, indicator, variables
from demur.symbolic.theories.algorithms.voting import build_voting_rule, label, side
from demur.symbolic.theories.learning import SAMPLE, F, H, S, alpha, extended, realizable, x

n, s = variables("n s", INT)

subset_count = define_recursive(
    "subset_count",
    [n, s],
    on=n,
    varying=[s],
    base=indicator(s == 0),
    step=lambda smaller: smaller(s) + smaller(s - 1),
    python=lambda n, s: math.comb(max(n, 0), check_step_count(s)) if s >= 0 else 0,
    text="C({n}, {s})",
    latex=r"\binom{{{n}}}{{{s}}}",
)
"""The binomial coefficient C(`n`, `s`), defined by Pascal's rule."""

with_label = define_recursive(
    "with_label",
    [H, label],
    on=H,
    base=empty(SAMPLE),
    step=lambda earlier: if_(H.last.second == label, extended(earlier, H.last.first, label), earlier),
)
"""The sublist of the examples of `H` whose label is `label`."""

subset_labellings = define_recursive(
    "subset_labellings",
    [F, S, s, H],
    on=S,
    varying=[s, H],
    base=indicator((s == 0) & realizable(F, H)),
    step=lambda earlier: (
        earlier(s, H)
        + if_(
            member(S.last, S.init),
            0,
            earlier(s - 1, extended(H, S.last, 0)) + earlier(s - 1, extended(H, S.last, 1)),
        )
    ),
)
"""Σ Φ: the number of labellings by concepts consistent with `H`, summed over the `s`-subsets of `S`."""

_voters, _others = side(H, label), with_label(H, ~label)
votes_of_subsets = define(
    "votes_of_subsets",
    [F, s, H, x, label],
    subset_labellings(F, _voters, s, _others)
    - subset_labellings(F, _voters, s, extended(_others, x, ~label)),
    python=lambda F, s, H, x, label: quantities.votes(F, H, x, int(label), s) if s >= 0 else 0,
)
"""The votes for `label` at `x`: the number of subset labellings that the opposite label at `x` excludes."""

subset_votes = define(
    "subset_votes",
    [F, alpha, s],
    build_voting_rule(votes_of_subsets(F, s, H, x, 0), votes_of_subsets(F, s, H, x, 1)),
    python=lambda F, alpha, s: Predictor(lambda: SubsetVotes(F, math.floor(alpha), s)),
)
