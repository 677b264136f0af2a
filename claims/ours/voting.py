"""Forced-label and mistake bounds for voting by subsets of size s, on any class.

Each subset of s points of one label has 2^s labellings, and the target's always remains realizable. A mistake
eliminates more than α labellings, and T rounds contain at most C(T, s) subsets.
"""

from demur.claims.paper.theorem_2_mistakes import propose_last_rounds
from demur.language import (
    INT,
    REAL,
    SAMPLE,
    F,
    H,
    S,
    T,
    all_of,
    alpha,
    by,
    by_induction,
    claim,
    define,
    define_recursive,
    definition,
    disagrees,
    extended,
    fits,
    forall,
    if_,
    implies,
    indicator,
    length,
    member,
    mistake_bound,
    mistakes,
    pair_votes,
    power,
    prove,
    realizable,
    right_outside_disagreement,
    variable,
    variables,
    wrong,
    x,
    y,
)
from demur.properties.guarantees import pair_votes as pair_guarantees
from demur.properties.guarantees import subset_votes as guarantees
from demur.properties.guarantees.pair_votes import QUORUM
from demur.properties.guarantees.subset_votes import LEARNER
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.theories.algorithms.subset_votes import (
    s,
    subset_count,
    subset_labellings,
    subset_votes,
    votes_of_subsets,
    with_label,
)
from demur.symbolic.theories.algorithms.voting import has_both_labels, label, side, side_extended
from demur.symbolic.theories.analysis import scaled
from demur.symbolic.theories.learning import fits_empty, fits_extended, fits_split, h
from demur.symbolic.theories.potentials import divided, realizable_earlier

SOURCE = "demur, on the voting rule of the paper's Section 4"
SMALL_SIZES = {"s": [1, 2, 3], "alpha": [3, 0, 1]}

G = variable("G", SAMPLE)
k, m, n, u, v, w = variables("k m n u v w", INT)
r, t = variables("r t", REAL)
_after = extended(H, x, y)
_last_round = {"H": H.init, "x": H.last.first, "y": H.last.second}

_no_sides = prove(
    "the empty history has no points", implies(H.is_empty, side(H, label).is_empty), unfold=[side]
)
_FORCED = "predicts the label that the history forces, if it has seen that label or it is 0 in round 1."

pairs_forced_labels = claim(
    "demur/pair-votes/forced-labels",
    pair_guarantees.FORCED_LABELS.theorem,
    says=f"On any class, voting by pairs {_FORCED}",
    source=SOURCE,
    proof=by(_no_sides.of(label=1), unfold=[pair_votes, disagrees]),
    twin=right_outside_disagreement(F, [alpha >= 0]).where(L=pair_votes(F, alpha)),
    hints={"alpha": [0, 1]},
    expect="proved",
)

forced_labels = claim(
    "demur/subset-votes/forced-labels",
    guarantees.FORCED_LABELS.theorem,
    says=f"On any class, voting by subsets of any size {_FORCED}",
    source=SOURCE,
    proof=by(_no_sides.of(label=1), unfold=[subset_votes, disagrees]),
    hints=SMALL_SIZES,
    expect="proved",
)

votes_spent = claim(
    "demur/subset-votes/votes-spent",
    guarantees.VOTES_SPENT.theorem,
    says="Once both labels have been seen, a mistake has more than α votes of subsets for the wrong label.",
    source=SOURCE,
    proof=by(unfold=[has_both_labels, wrong, subset_votes]),
    propose=lambda: (values | {"s": 2} for values in propose_last_rounds()),
    expect="proved",
)

# Counting subsets and their labellings

_weighted_subsets = define_recursive(
    "weighted_subsets",
    [S, s, w],
    on=S,
    varying=[s],
    base=indicator(s == 0),
    step=lambda earlier: earlier(s) + if_(member(S.last, S.init), 0, w * earlier(s - 1)),
)
"""w^s times the number of subsets of s distinct points of S."""


def _count_subsets(points: Term, size: Operand = s) -> Term:
    return _weighted_subsets(points, size, 1)


def _count_all_labellings(points: Term, size: Operand = s) -> Term:
    return _weighted_subsets(points, size, 2)


_labellings = subset_labellings(F, S, s, H)
_at_most_all = by_induction(
    "a subset has at most 2^s labellings",
    _labellings <= _count_all_labellings(S),
    on=S,
    varying=[s, H],
    using=[definition(_labellings), definition(_count_all_labellings(S))],
)
_some_label = prove(
    "a realizable history has a realizable extension",
    implies(realizable(F, H), realizable(F, extended(H, x, 0)) | realizable(F, extended(H, x, 1))),
    [fits_extended.of(y=label_value).for_all("h") for label_value in (0, 1)],
    unfold=[realizable],
)
_at_least_one = by_induction(
    "a subset keeps the labelling of a concept that fits",
    (_labellings >= 0) & implies(realizable(F, H), _labellings >= _count_subsets(S)),
    on=S,
    varying=[s, H],
    using=[definition(_labellings), definition(_count_subsets(S)), _some_label.of(x=S.last)],
)
_subsets_range = by_induction(
    "there is an empty subset, and none of negative size",
    (_count_subsets(S) >= indicator(s == 0))
    & implies(s < 0, (_count_subsets(S) == 0) & (_count_all_labellings(S) == 0)),
    on=S,
    varying=[s],
    using=[definition(_count_subsets(S)), definition(_count_all_labellings(S))],
)
_power_of_two = by_induction(
    "all labellings number 2^s times the subsets",
    implies(s >= 0, _count_all_labellings(S) == power(2, s) * _count_subsets(S)),
    on=S,
    varying=[s],
    using=[
        *map(definition, (_count_subsets(S), _count_all_labellings(S), power(2, s))),
        _subsets_range.of(S=S.init, s=s - 1),
        prove(
            "the distributive law",
            all_of(
                implies(k == m + n, r * k == r * m + r * n),
                implies(k == m, r * k == r * m),
                implies(r == 2 * t, r * n == 2 * (t * n)),
                implies(n == 0, r * n == 0),
                implies(k == 0, r * k == 0),
                implies(r == 1, r * k == k),
            ),
        ).of(
            r=power(2, s),
            t=power(2, s - 1),
            k=_count_subsets(S),
            m=_count_subsets(S.init),
            n=_count_subsets(S.init, s - 1),
        ),
    ],
)
_appended = prove(
    "the counts after one more point",
    all_of(
        *(
            build_count(S.append(x), s)
            == build_count(S, s) + if_(member(x, S), 0, factor * build_count(S, s - 1))
            for build_count, factor in ((_count_subsets, 1), (_count_all_labellings, 2))
        )
    ),
    [definition(_count_subsets(S.append(x))), definition(_count_all_labellings(S.append(x)))],
)
_both_sides = _count_subsets(side(H, 0)) + _count_subsets(side(H, 1))
_few_subsets = by_induction(
    "the two labels hold at most C(T, s) subsets",
    _both_sides <= subset_count(length(H), s) + indicator(s == 0),
    on=H,
    varying=[s],
    using=[
        *map(definition, (length(H), subset_count(length(H), s))),
        by_induction("a length is not negative", length(H) >= 0, on=H, unfold=[length]).of(H=H.init),
        *(definition(side(H, label_value)) for label_value in (0, 1)),
        *(
            fact
            for label_value in (0, 1)
            for fact in (
                prove(
                    "no points have only the empty subset",
                    implies(S.is_empty, _count_subsets(S) == indicator(s == 0)),
                    [definition(_count_subsets(S))],
                ).of(S=side(H, label_value)),
                _appended.of(S=side(H.init, label_value), x=H.last.first),
                _subsets_range.of(S=side(H.init, label_value), s=s - 1),
            )
        ),
    ],
)

# More examples allow fewer labellings

_narrower = define("narrower", [G, H], forall(h, implies(fits(h, G), fits(h, H))))
"""The predicate that every concept that fits G also fits H."""

_narrower_realizable = prove(
    "a wider history stays realizable",
    implies(_narrower(G, H) & realizable(F, G), realizable(F, H)),
    unfold=[_narrower, realizable],
)
_narrower_extended = prove(
    "an example narrows a history, and keeps the order of two",
    _narrower(_after, H) & implies(_narrower(G, H), _narrower(extended(G, x, y), _after)),
    [fits_extended.for_all("h"), fits_extended.of(H=G).for_all("h")],
    unfold=[_narrower],
)
_monotone = by_induction(
    "a narrower history allows no more labellings",
    implies(_narrower(G, H), _labellings.where(H=G) <= _labellings),
    on=S,
    varying=[s, G, H],
    using=[
        definition(_labellings),
        definition(_labellings.where(H=G)),
        _narrower_realizable,
        *(_narrower_extended.of(x=S.last, y=label_value) for label_value in (0, 1)),
    ],
)
_part_fits = by_induction(
    "a concept that fits the history fits the examples of one label",
    implies(fits(h, H), fits(h, with_label(H, label))),
    on=H,
    using=[fits_empty, fits_split, fits_extended.of(H=with_label(H.init, label), x=H.last.first, y=label)],
    unfold=[with_label],
)
_part_realizable = prove(
    "the examples of one label are realizable",
    implies(realizable(F, H), realizable(F, with_label(H, label))),
    [_part_fits.for_all("h")],
    unfold=[realizable],
)

# The potential


def _count_eliminated_labellings(subset_label: Operand, example_label: Operand) -> Term:
    """Return the term for the number of labellings that the examples of `H` with `example_label` eliminate.

    The count ranges over the subsets of `s` points of `H` that have the label `subset_label`.
    """
    return _count_all_labellings(side(H, subset_label)) - subset_labellings(
        F, side(H, subset_label), s, with_label(H, example_label)
    )


_lost = _count_eliminated_labellings(0, 1) + _count_eliminated_labellings(1, 0)
_wrong_votes = votes_of_subsets(F, s, H, x, ~y)
_new_subsets = prove(
    "new subsets lose nothing back",
    _count_all_labellings(S) - _labellings
    <= _count_all_labellings(S.append(x)) - _labellings.where(S=S.append(x)),
    [
        _appended,
        definition(_labellings.where(S=S.append(x))),
        *(_at_most_all.of(s=s - 1, H=extended(H, x, label_value)) for label_value in (0, 1)),
    ],
)
_with_label_extended = prove(
    "one label's examples after a round",
    with_label(_after, label)
    == if_(y == label, extended(with_label(H, label), x, label), with_label(H, label)),
    unfold=[with_label],
)
_one_round = prove(
    "a round's wrong votes are lost labellings",
    (_wrong_votes >= 0) & (_lost + _wrong_votes <= _lost.where(H=_after)),
    [
        fact
        for label_value in (0, 1)
        for others in [with_label(H, 1 - label_value)]
        for fact in (
            side_extended.of(label=label_value),
            _with_label_extended.of(label=label_value),
            _new_subsets.of(S=side(H, label_value), H=others),
            _narrower_extended.of(H=others, y=1 - label_value),
            _monotone.of(S=side(H, label_value), G=extended(others, x, 1 - label_value), H=others),
        )
    ],
    unfold=[votes_of_subsets],
)


def _count_seen_labels(history: Term) -> Term:
    return indicator(~side(history, 0).is_empty) + indicator(~side(history, 1).is_empty)


_new_label = prove(
    "a mistake before both labels were seen shows a new label",
    _count_seen_labels(_after)
    >= _count_seen_labels(H) + indicator(~has_both_labels(H) & wrong(LEARNER, H, x, y)),
    [side_extended.of(label=label_value) for label_value in (0, 1)],
    unfold=[has_both_labels, wrong, subset_votes],
)
_late_mistakes = mistakes(LEARNER, H) - _count_seen_labels(H)
_late_mistake_bound = by_induction(
    "each later mistake costs more than α labellings",
    implies((alpha >= 0) & realizable(F, H), QUORUM * _late_mistakes <= _lost),
    on=H,
    using=[
        definition(mistakes(LEARNER, H)),
        *(fact.of(**_last_round) for fact in (votes_spent.fact, realizable_earlier, _one_round, _new_label)),
        *(
            _at_most_all.of(S=side(H, label_value), H=with_label(H, 1 - label_value))
            for label_value in (0, 1)
        ),
        prove(
            "at most one more mistake, and votes for it",
            all_of(
                implies((k >= 0) & (n <= 0), k * n <= 0),
                implies(
                    all_of(k >= 0, k * m <= u, v >= 0, (n <= m) | ((n == m + 1) & (v >= k))), k * n <= u + v
                ),
            ),
        ).of(
            k=QUORUM,
            m=_late_mistakes.where(H=H.init),
            n=_late_mistakes,
            u=_lost.where(H=H.init),
            v=_wrong_votes.where(**_last_round),
        ),
    ],
)

_budget = (power(2, s) - 1) * subset_count(T, s)
_within_budget = prove(
    "each subset loses at most 2^s − 1 labellings",
    implies(all_of(s >= 1, realizable(F, H), length(H) == T), _lost <= _budget),
    [
        _few_subsets,
        *(
            fact
            for label_value in (0, 1)
            for fact in (
                _power_of_two.of(S=side(H, label_value)),
                _at_least_one.of(S=side(H, label_value), H=with_label(H, 1 - label_value)),
                _part_realizable.of(label=label_value),
            )
        ),
        by_induction("2^s ≥ 1", power(2, s) >= 1, on=s, unfold=[power]),
        prove(
            "scaling the count of subsets",
            implies((r >= 1) & (m + n <= k), r * m + r * n - m - n <= (r - 1) * k),
            [scaled.of(x=m + n, y=k, c=r - 1)],
        ).of(
            r=power(2, s),
            m=_count_subsets(side(H, 0)),
            n=_count_subsets(side(H, 1)),
            k=subset_count(length(H), s),
        ),
    ],
)

few_mistakes = claim(
    "demur/subset-votes/mistakes",
    guarantees.MISTAKE_BOUND.theorem,
    says="On any class, voting by subsets of size s makes at most 2 + (2^s − 1)·C(T, s)/(⌊α⌋ + 1) mistakes.",
    source=SOURCE,
    proof=by(
        _late_mistake_bound, _within_budget, divided.of(drop=QUORUM, paid=_late_mistakes, budget=_budget)
    ),
    twin=mistake_bound(F, lambda T: 1 + _budget / QUORUM, [alpha >= 0, s >= 1]).where(L=LEARNER),
    hints=SMALL_SIZES,
    expect="proved",
)
