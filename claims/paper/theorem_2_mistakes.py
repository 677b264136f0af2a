"""Paper, Appendix B: the proof of Theorem 2's mistake bound.

Each mistake requires more than α votes, and each pair of points casts a bounded number of votes for mistakes.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

from demur.claims.paper.theorem_2_votes import HEADLINE, SOURCE, footnote
from demur.counterexamples.scenario import load_scenario
from demur.language import (
    ABSTAIN,
    INT,
    POINTS,
    F,
    H,
    S,
    T,
    all_of,
    alpha,
    by,
    by_induction,
    choice,
    choose,
    claim,
    define,
    define_recursive,
    empty,
    extended,
    fits,
    function,
    halfplanes,
    implies,
    indicator,
    length,
    mistake_bound,
    mistakes,
    pair_votes,
    prove,
    realizable,
    size,
    statement,
    variables,
    votes,
    wrong,
    x,
    y,
)
from demur.learners.classes import HalfPlanes
from demur.properties.adversaries.simulation import play_scenario
from demur.properties.guarantees import pair_votes as guarantees
from demur.properties.guarantees.pair_votes import QUORUM
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.algorithms.voting import (
    U,
    a,
    allowed_by,
    b,
    has_both_labels,
    label,
    phi,
    phi_at_most_four,
    rho,
    rho_nonnegative,
    side,
    side_extended,
    side_fitted,
    vote,
    vote_nonnegative,
)
from demur.symbolic.theories.counting import count_range
from demur.symbolic.theories.learning import h
from demur.symbolic.theories.pair_sums import (
    build_pair_quantifier,
    number_of_pairs,
    pair_sum,
    pair_sum_append,
    prove_pairwise_inequality,
    row_nonnegative,
)
from demur.symbolic.theories.potentials import divided, realizable_earlier

LEARNER = pair_votes(F, alpha)

k, m, n, s, v = variables("k m n s v", INT)
_round = {"H": H.init, "x": H.last.first, "y": H.last.second}
_labels_seen = indicator(~side(H, 0).is_empty) + indicator(~side(H, 1).is_empty)

early_mistakes = define_recursive(
    "early_mistakes",
    [F, alpha, H],
    on=H,
    base=0,
    step=lambda earlier: earlier + indicator(~has_both_labels(H) & wrong(LEARNER, H, x, y)).where(**_round),
)
"""The number of mistakes made before both labels have been seen."""

_one_a_label = by_induction(
    "each early mistake shows a new label",
    early_mistakes(F, alpha, H) <= _labels_seen,
    on=H,
    unfold=[early_mistakes, side, has_both_labels, wrong, pair_votes],
)
_never_abstains = has_both_labels(H) | (LEARNER(H, x) != ABSTAIN)
initial_mistakes = claim(
    "paper/theorem-2/initial-mistakes",
    given=[alpha >= 0, realizable(F, H)],
    then=(early_mistakes(F, alpha, H) <= 2) & _never_abstains,
    says="Until it has seen both labels, the learner makes at most 2 mistakes and never abstains.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="This holds on any class. A positive and then a negative point make both mistakes.",
    proof=by(_one_a_label, unfold=[has_both_labels, pair_votes]),
    twin=statement([alpha >= 0, realizable(F, H)], early_mistakes(F, alpha, H) <= 1),
    expect="proved",
)


def _propose_sliding_line_games() -> Iterator[dict[str, Any]]:
    """Yield values of `alpha`, `T` and `H` from games in which `sliding-line` causes many mistakes."""
    for horizon, threshold in ((8, 0), (16, 1), (24, 4)):
        game = {"concepts": "halfplanes", "learner": "pair-votes", "alpha": threshold, "horizon": horizon}
        rounds = play_scenario(load_scenario(None, **game, strategy="sliding-line"), 0).rounds
        yield {"alpha": threshold, "T": horizon, "H": tuple((played.x, played.y) for played in rounds)}


def propose_last_rounds() -> Iterator[dict[str, Any]]:
    """Yield values of `F`, `alpha`, `H`, `x` and `y` for each round of the `sliding-line` games.

    Each round is yielded once for each integer `alpha` from 0 to the game's α + 1.
    """
    for game in _propose_sliding_line_games():
        for (index, (point, true_label)), threshold in product(
            enumerate(game["H"]), range(game["alpha"] + 2)
        ):
            yield {"F": HalfPlanes(), "alpha": threshold, "H": game["H"][:index], "x": point, "y": true_label}


votes_spent = claim(
    "paper/theorem-2/votes-spent",
    guarantees.VOTES_SPENT.theorem,
    says="Once both labels have been seen, a mistake has more than α votes for the wrong label.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(unfold=[has_both_labels, wrong, pair_votes]),
    propose=propose_last_rounds,
    expect="proved",
)

spent = define_recursive(
    "spent", [F, H], on=H, base=0, step=lambda earlier: earlier + votes(F, H, x, ~y).where(**_round)
)
"""The votes for the wrong label, summed over all rounds."""

_loss = function(a, b, phi(F, label, a, b, empty(POINTS)) - phi(F, label, a, b, U))
_lost = define("lost", [F, label, S, U], pair_sum(S, _loss))
"""The number of labellings of the pairs of S that are eliminated when the points of U have `label`."""

lost = _lost(F, 0, side(H, 1), side(H, 0)) + _lost(F, 1, side(H, 0), side(H, 1))

_loss_nonnegative = by_induction(
    "Φ is largest at the start",
    _loss(a, b) >= 0,
    on=U,
    using=[vote_nonnegative.of(U=U.init, x=U.last)],
    unfold=[vote],
).for_all("a", "b")
_votes_lose = prove(
    "a point of the other label turns its votes into losses",
    _lost(F, label, S, U) + rho(F, label, x, S, U) <= _lost(F, label, S, U.append(x)),
    [
        prove_pairwise_inequality(
            S, [_loss, function(a, b, vote(F, label, x, U, a, b))], [_loss.where(U=U.append(x))]
        )
    ],
    unfold=[_lost, rho, vote],
)
_new_pairs = prove(
    "new pairs lose nothing back",
    (_lost(F, label, S, U) >= 0) & (_lost(F, label, S, U) <= _lost(F, label, S.append(x), U)),
    [
        pair_sum_append.of(g=_loss, a=x),
        row_nonnegative.of(g=_loss, c=x),
        prove_pairwise_inequality(S, [], [_loss]),
        _loss_nonnegative,
    ],
    unfold=[_lost],
)
_by_label = [
    {"label": label_value, "S": side(H, 1 - label_value), "U": side(H, label_value)} for label_value in (0, 1)
]
_one_round = prove(
    "a round's wrong votes are lost labellings",
    lost + votes(F, H, x, ~y) <= lost.where(H=extended(H, x, y)),
    [
        *(fact.of(**values) for fact in (_votes_lose, _new_pairs) for values in _by_label),
        *(side_extended.of(label=label_value) for label_value in (0, 1)),
    ],
    unfold=[votes],
)
_telescopes = by_induction(
    "the votes spent telescope",
    spent(F, H) <= lost,
    on=H,
    using=[_one_round.of(**_round), *(_new_pairs.of(**values) for values in _by_label)],
    unfold=[spent],
)
telescoping = claim(
    "paper/theorem-2/telescoping",
    statement([realizable(F, H)], spent(F, H) == lost).where(F=halfplanes),
    says="The wrong votes of all rounds equal the labellings that the final sample's pairs have lost.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="A pair does not vote before both its points have arrived, yet it may have lost a labelling by "
    "then. The equality that exchanges the sums must be ≤, which is all that the proof needs.",
    repair=claim(
        "paper/theorem-2/telescoping/repaired",
        given=[realizable(F, H)],
        then=spent(F, H) <= lost,
        says="The wrong votes of all rounds are at most the labellings that the final pairs have lost.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=_telescopes,
        expect="proved",
    ),
    expect="refuted",
)

_late_mistakes = mistakes(LEARNER, H) - early_mistakes(F, alpha, H)
_induction_arithmetic = prove(
    "one more mistake, and votes for it",
    implies((k * m <= s) & (v >= 0) & ((n == m) | ((n == m + 1) & (v >= k))), k * n <= s + v),
)
_late_mistake_bound = by_induction(
    "each later mistake spends more than α votes",
    implies((alpha >= 0) & realizable(F, H), QUORUM * _late_mistakes <= spent(F, H)),
    on=H,
    using=[
        votes_spent.fact.of(**_round),
        realizable_earlier.of(**_round),
        prove(
            "a label's votes are not negative",
            votes(F, H, x, ~y) >= 0,
            [rho_nonnegative.of(label=y, S=side(H, ~y), U=side(H, y))],
            unfold=[votes],
        ).of(**_round),
        _induction_arithmetic.of(
            k=QUORUM,
            m=_late_mistakes.where(H=H.init),
            n=_late_mistakes,
            s=spent(F, H.init),
            v=votes(F, H, x, ~y).where(**_round),
        ),
    ],
    unfold=[mistakes, early_mistakes, spent],
)

_sizes = by_induction(
    "the two sides share the rounds",
    length(side(H, 0)) + length(side(H, 1)) <= length(H),
    on=H,
    unfold=[side, length],
    using=[
        prove("one more entry", length(S.append(x)) == length(S) + 1, unfold=[length]).of(
            S=side(H.init, label_value), x=H.last.first
        )
        for label_value in (0, 1)
    ],
)
_split = prove(
    "pairs within two parts are pairs of the whole",
    implies((m >= 0) & (n >= 0) & (m + n <= k), m * (m - 1) + n * (n - 1) <= k * (k - 1)),
)
_one = function(a, b, 1)
_few_pairs = prove(
    "there are at most C(T, 2) pairs",
    implies(length(H) == T, 2 * (pair_sum(side(H, 0), _one) + pair_sum(side(H, 1), _one)) <= T * (T - 1)),
    [
        _sizes,
        _split.of(m=size(side(H, 0)), n=size(side(H, 1)), k=T),
        *(number_of_pairs.of(S=side(H, label_value)) for label_value in (0, 1)),
        *(count_range.of(S=side(H, label_value), P=function(x, True)) for label_value in (0, 1)),
    ],
)


def _prove_mistake_bound(
    bound: Statement, concepts: Term, min_labellings: int, labelling_proof: Step
) -> Step:
    """Return a proof of the mistake `bound` on `concepts`.

    `labelling_proof` proves that a pair of one label keeps at least `min_labellings` of its four labellings.
    """
    max_lost = 4 - min_labellings
    keeps = build_pair_quantifier(a, b, S, phi(F, label, a, b, U) >= min_labellings)
    each_side = prove(
        f"each pair loses at most {max_lost}",
        implies(keeps, _lost(F, label, S, U) <= max_lost * pair_sum(S, _one)),
        [
            prove_pairwise_inequality(S, [_loss], [_one] * max_lost),
            phi_at_most_four.of(U=empty(POINTS)).for_all("a", "b"),
        ],
        unfold=[_lost],
    )
    pairs = T * (T - 1) if max_lost == 1 else max_lost * T * (T - 1)
    generic = prove(
        "the mistakes, if each pair keeps that many labellings",
        implies(
            all_of(
                alpha >= 0, realizable(F, H), length(H) == T, *(keeps.where(**values) for values in _by_label)
            ),
            mistakes(LEARNER, H) <= 2 + pairs / (2 * QUORUM),
        ),
        [
            _one_a_label,
            _late_mistake_bound,
            _telescopes,
            _few_pairs,
            *(each_side.of(**values) for values in _by_label),
            divided.of(drop=2 * QUORUM, paid=_late_mistakes, budget=pairs),
        ],
    )
    return prove(
        "voting bounds the mistakes",
        bound.formula,
        [generic.of(F=concepts), *(labelling_proof.of(label=it).for_all("a", "b") for it in (0, 1))],
    )


_fitting = F(h) & fits(h, H)
_target = choose(h, _fitting)
_keeps_one = prove(
    "a pair keeps the target's labelling",
    implies(realizable(F, H), phi(F, ~label, a, b, side(H, ~label)) >= 1),
    [
        choice(h, _fitting),
        side_fitted.of(h=_target, label=~label).for_all("z"),
        allowed_by.of(h=_target, label=~label, U=side(H, ~label), p=_target(a), q=_target(b)),
    ],
    unfold=[phi, realizable],
)
_on_any_class = guarantees.MISTAKE_BOUND.theorem
on_any_class = claim(
    "paper/section-4/voting-bounds-mistakes",
    _on_any_class,
    says="On any class, voting by pairs makes at most 2 + 3·C(T, 2)/(⌊α⌋ + 1) mistakes.",
    source="Paper, Section 4",
    note="The paper asserts a bound for any finite number of labels, without stating it. This is the bound "
    "for two labels, the only case in which it defines the learner.",
    proof=_prove_mistake_bound(_on_any_class, F, 1, _keeps_one),
    twin=mistake_bound(F, lambda T: 1 + 3 * T * (T - 1) / (2 * QUORUM), [alpha >= 0]).where(L=LEARNER),
    hints={"alpha": [3, 0, 1]},
    expect="proved",
)


_on_halfplanes = guarantees.MISTAKES_ON_HALFPLANES.theorem
on_halfplanes = claim(
    "paper/theorem-2/mistakes",
    _on_halfplanes,
    says="On half-planes, the learner makes at most 2 + C(T, 2)/(⌊α⌋ + 1) mistakes.",
    source="Paper, Theorem 2",
    kind="lemma",
    headline=HEADLINE,
    note="This is O(T²/α) for α ≤ T². The paper's proof gives 2 + 3T²/(2α), and its footnote saves the "
    "factor 3. The bound holds on every realizable sequence, and so in expectation.",
    proof=_prove_mistake_bound(_on_halfplanes, halfplanes, 3, footnote.fact),
    twin=statement(_on_halfplanes.premises, mistakes(LEARNER, H).where(F=halfplanes) <= 2),
    propose=_propose_sliding_line_games,
    expect="proved",
)
