"""Remark 2.36: Lemma 2.30 is false for the original, two-sided rule."""

from collections.abc import Iterator
from typing import Any

from demur.claims.thesis.lemma_2_30 import HEADLINE, lemma_2_30
from demur.counterexamples.scenario import load_scenario
from demur.language import (
    F,
    alpha,
    by,
    claim,
    extended,
    f,
    function,
    gamma,
    implies,
    member,
    pair,
    prove,
    says,
    statement,
    thresholds,
)
from demur.properties.adversaries.simulation import play_scenario
from demur.properties.guarantees.leave_one_out import GAMMA_DROP
from demur.properties.guarantees.leave_one_out_two_sided import PRINTED_MISTAKE_BOUND
from demur.symbolic.theories.algorithms.leave_one_out import (
    in_estimate,
    negative_preserves_estimate,
    two_sided,
)
from demur.symbolic.theories.algorithms.leave_one_out_thresholds import (
    H,
    a0_small,
    a1_large,
    e,
    fits_keeps,
    gamma_means,
    in_disagreement_region,
    in_gamma,
    in_range,
    negatives,
    zero,
)
from demur.symbolic.theories.counting import count_append, pointwise
from demur.symbolic.theories.learning import disagrees_means
from demur.symbolic.theories.line import x

SOURCE = "Thesis, Remark 2.36"

original_gamma_drop = claim(
    "thesis/remark-2.36/original-gamma-drop",
    GAMMA_DROP.statement.where(L=two_sided(F, f, alpha)),
    given=[F(f), alpha >= 1],
    says="Lemma 2.30 for the original rule, which predicts the label with the larger of a₀ and a₁ if that "
    "reaches α.",
    kind="variant",
    source=SOURCE,
    headline=HEADLINE,
    note="The thesis reports this flaw and removes it. A wrong prediction against the reference adds no "
    "example to S_f, so nothing leaves Γ. The rule is read as keeping the test for a forced label.",
    repair=claim(
        "thesis/remark-2.36/original-gamma-drop/repaired",
        lemma_2_30.statement,
        says="The drop holds for the rule that only ever follows the reference, which is Algorithm 3.",
        source=SOURCE,
        headline=HEADLINE,
        proof=lemma_2_30.fact,
        twin=GAMMA_DROP.statement.where(L=two_sided(F, f, alpha)),
        expect="proved",
    ),
    expect="refuted",
)


def propose_descending_games() -> Iterator[dict[str, Any]]:
    """Yield values of `alpha`, `T` and `H` from games of 1 to 19 rounds against `descending-negatives`.

    The learner is `leave-one-out-two-sided` with α = 2.
    """
    game = {"class": {"kind": "thresholds"}, "strategy": {"name": "descending-negatives"}}
    for horizon in range(1, 20):
        scenario = load_scenario(game, learner="leave-one-out-two-sided", alpha=2, horizon=horizon)
        yield {
            "alpha": 2,
            "T": horizon,
            "H": tuple((played.x, played.y) for played in play_scenario(scenario).rounds),
        }


original_mistakes = claim(
    "thesis/remark-2.36/original-mistakes",
    PRINTED_MISTAKE_BOUND.theorem.where(F=thresholds, f=zero),
    says="On thresholds, the original rule still makes at most T/α mistakes.",
    source=SOURCE,
    kind="variant",
    headline=HEADLINE,
    note="The thesis withdraws this rule. Its bound fails along with its proof: after ⌈α⌉ descending "
    "negatives, each further one is a mistake.",
    propose=propose_descending_games,
    expect="refuted",
)

after, new = extended(H, x, 0), pair(x, False)
attack = [alpha >= 1, in_range, x <= 1, in_disagreement_region, negatives > alpha]
predicts_1 = two_sided(thresholds, zero, alpha)(H, x) == says(1)
before_size, after_size = (gamma(thresholds, zero, history) for history in (H, after))
in_new_gamma = in_estimate(thresholds, zero, after, e)

same_members = prove(
    "a negative changes no other member of Γ",
    in_new_gamma == in_gamma,
    [negative_preserves_estimate.of(F=thresholds, f=zero)],
    unfold=[zero.value],
)
joins = prove(
    "a negative from the disagreement region is new, and lies in Γ",
    implies(in_disagreement_region, ~member(new, H) & in_gamma.where(e=new)),
    [disagrees_means.of(F=thresholds, H=H, x=x), gamma_means.of(e=new), fits_keeps.of(e=new)],
)
one_more = prove(
    "so γ rises by 1",
    implies(in_disagreement_region, after_size == before_size + 1),
    [
        joins,
        same_members.for_all("e"),
        count_append.of(S=H, a=new, P=function(e, in_new_gamma)),
        pointwise(e, H, [in_new_gamma], [in_gamma]),
        pointwise(e, H, [in_gamma], [in_new_gamma]),
    ],
    unfold=[gamma],
)

gamma_unchanged = claim(
    "thesis/remark-2.36/gamma-unchanged",
    given=attack,
    then=predicts_1 & (after_size == before_size),
    says="On thresholds with more than α negatives, the original rule predicts 1 on a negative in dispute, "
    "and γ keeps its size.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The new negative joins Γ, so γ rises by 1. That only strengthens the remark's point.",
    repair=claim(
        "thesis/remark-2.36/gamma-unchanged/repaired",
        given=attack,
        then=predicts_1 & (after_size == before_size + 1),
        says="It predicts 1, and γ rises by 1.",
        source=SOURCE,
        kind="step",
        headline=HEADLINE,
        proof=by(a0_small, a1_large, one_more, unfold=[two_sided]),
        twin=statement(attack[:-1], predicts_1),
        expect="proved",
    ),
    expect="refuted",
)
