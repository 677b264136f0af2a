"""Bounds on the reference learners' expected abstentions, derived from their attackable-point bounds."""

from collections.abc import Mapping
from typing import Any

from demur.claims.claim import Claim
from demur.claims.ours import disagreement as disagreement_claims
from demur.claims.ours import two_sided as two_sided_claims
from demur.claims.paper import theorem_2, theorem_2_attackable
from demur.claims.thesis import theorem_2_37_attackable, theorem_2_37_evidence
from demur.language import claim
from demur.properties.guarantees import box_evidence, disagreement, leave_one_out_two_sided, pair_votes
from demur.properties.guarantees.attackable_abstentions import (
    derive_abstention_guarantee,
    get_total_bound,
    prove_abstention_guarantee,
)
from demur.properties.guarantees.expected_loss import MEASURABILITY_NOTE
from demur.properties.guarantees.guarantee import Guarantee


def _build_abstention_claim(
    id: str, guarantee: Guarantee, attackable: Claim, forced: Claim, hints: Mapping[str, Any]
) -> Claim:
    """Return the claim `id`, which states the bound on the expected abstentions that `guarantee` implies.

    The proof uses the claim `attackable`, which bounds the number of attackable points, and the claim
    `forced`, which states that the learner predicts forced labels. `hints` are the search hints.
    """
    return claim(
        id,
        derive_abstention_guarantee(guarantee).theorem,
        says=f"Under the premises of {attackable.id}, the learner abstains on at most Σ min(1, k/i) draws in "
        f"expectation, summed over i ≤ T, with k = {get_total_bound(guarantee)}.",
        source="demur, by the exchangeability argument of both sources",
        note=MEASURABILITY_NOTE,
        proof=prove_abstention_guarantee(guarantee, attackable=attackable.fact, forced=forced.fact),
        hints={"T": [2, 3], **hints},
        effort=0.1,
        expect="proved",
    )


claims = [
    _build_abstention_claim(
        "demur/disagreement/abstentions",
        disagreement.ATTACKABLE_BOUND,
        disagreement_claims.attackable,
        disagreement_claims.forced_labels,
        {"s": [1, 2, 3]},
    ),
    _build_abstention_claim(
        "demur/two-sided/abstentions",
        leave_one_out_two_sided.ATTACKABLE_BOUND,
        two_sided_claims.attackable,
        two_sided_claims.forced_labels,
        {},
    ),
    _build_abstention_claim(
        "demur/two-sided/abstentions/no-twins",
        leave_one_out_two_sided.ATTACKABLE_WITHOUT_TWINS,
        two_sided_claims.attackable_without_twins,
        two_sided_claims.forced_labels,
        {},
    ),
    _build_abstention_claim(
        "demur/box-evidence/abstentions",
        box_evidence.ATTACKABLE_BOUND,
        theorem_2_37_attackable.attackable,
        theorem_2_37_evidence.forced,
        {"p": [1, 2]},
    ),
    _build_abstention_claim(
        "demur/pair-votes/abstentions",
        pair_votes.ATTACKABLE_ON_HALFPLANES,
        theorem_2_attackable.sharp_total,
        theorem_2.right_when_forced,
        {"alpha": [1, 0]},
    ),
]
