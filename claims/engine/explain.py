"""The explanation of one claim: its result, proof outline or counterexample trace, repair and headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.check import check
from demur.claims.engine.discovery import Selector, collect_claims, get_claim, split_selector
from demur.claims.engine.result import Result
from demur.claims.engine.trace import Trace, build_trace
from demur.claims.engine.witness import decode_witness
from demur.properties.falsifier.failure_range import describe_failure_range
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.terms import Term
from demur.symbolic.syntax.traversal import fold_graph, iter_pre_order


@dataclass(frozen=True, eq=False)
class Outline:
    """A node of a proof outline: a named step, with the named steps that it depends on in `uses`."""

    name: str
    rule: str
    formula: Term
    claim: str | None
    """The id of the claim that this step proves, if it proves one."""
    assumptions: tuple[str, ...]
    """The names of the trusted facts and open steps that this step depends on."""
    uses: tuple[Outline, ...] = field(repr=False)


@dataclass(frozen=True)
class Explanation:
    result: Result
    outline: Outline | None
    trace: Trace | None
    repair: Result | None
    headline: Result | None


def build_outline(proof: Step, claims: Mapping[Step, str]) -> Outline:
    """Return the tree of the named steps of `proof`. `claims` maps each proof step to the id of its claim.

    A step that is used more than once becomes one shared node.
    """

    def get_named_uses(step: Step) -> list[Step]:
        def is_internal_step(user: Step, used: Step) -> bool:
            return used not in claims and used.name in ("", user.name, f"{user.name} (inductive step)")

        def list_uses(user: Step) -> list[tuple[Step, bool]]:
            return [(used, is_internal_step(user, used)) for used in user.uses]

        descendants = iter_pre_order(list_uses(step), lambda entry: list_uses(entry[0]) if entry[1] else ())
        return [used for used, is_hidden in descendants if not is_hidden]

    def build_node(step: Step, uses: list[Outline]) -> Outline:
        direct_assumptions = [step.name] if step.rule in ("trusted", "open") else []
        assumptions = tuple(
            sorted({*direct_assumptions, *(name for used in uses for name in used.assumptions)})
        )
        name = step.name or claims.get(step, "")
        return Outline(name, step.rule, step.formula, claims.get(step), assumptions, tuple(uses))

    return fold_graph(proof, get_named_uses, build_node)


def map_proofs_to_claim_ids(results: Sequence[Result], other_claims: Sequence[Claim] = ()) -> dict[Step, str]:
    """Return a mapping from each proof in `results` and `other_claims` to the id of its claim.

    If a repair and a claim that is not a repair share a proof, the proof maps to the claim that is not a
    repair.
    """
    proofs = {other: other.proof for other in other_claims if other.proof is not None}
    proofs |= {result.claim: result.proofs[0] for result in results if result.claim and result.proofs}
    repairs = {claim.repair for claim in (*other_claims, *(result.claim for result in results)) if claim}
    ranked = sorted(proofs, key=lambda claim: (claim in repairs, claim.id), reverse=True)
    return {proofs[claim]: claim.id for claim in ranked}


def build_explanation(
    result: Result, related_results: Mapping[str, Result], claim_ids: Mapping[Step, str]
) -> Explanation:
    """Return the explanation of `result`.

    `related_results` holds the results of its repair and headline by id. `claim_ids` maps proofs to claim
    ids.
    """
    claim = result.claim
    if claim is None:
        return Explanation(result, None, None, None, None)
    return Explanation(
        result,
        build_outline(result.proofs[0], claim_ids) if result.proofs else None,
        build_trace(claim, result.witness, result.estimates) if result.witness else None,
        related_results.get(claim.repair.id) if claim.repair else None,
        related_results.get(claim.headline or ""),
    )


def show(id: str | Claim, *files: Selector, **options: Any) -> Explanation:
    """Check the claim `id`, bundled or in one of `files`, and return its explanation.

    `options` are passed to `check`.
    """
    claim = get_claim(id, files)
    if isinstance(id, str) and (path := split_selector(id)[0]):
        files = (path, *files)
    related_claims = [
        entry.claim
        for entry in collect_claims(files or ([claim.id.split("/")[0]] if claim.is_bundled else [claim]))[0]
    ]
    results = {result.id: result for result in check(claim, **options)}
    result = results[claim.id]
    # Check the headline only for a refuted claim, because its proof often takes far longer.
    headlines = [other for other in related_claims if other.id == claim.headline and other.id not in results]
    if result.verdict == "refuted" and headlines:
        results |= {other.id: other for other in check(*headlines, **options)}
    if result.verdict == "refuted" and result.witness is not None and not (result.extent or result.estimates):
        result = replace(
            result,
            extent=describe_failure_range(
                claim.statement, claim.hints, decode_witness(claim, result.witness)
            ),
        )
    return build_explanation(result, results, map_proofs_to_claim_ids([result], related_claims))
