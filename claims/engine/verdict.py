"""Computation of a claim's verdict from its proof and its search evidence."""

from dataclasses import replace
from functools import partial

from demur.claims.claim import Claim
from demur.claims.engine.budget import AUTOMATIC_PROOF, PROOF_CHECK, WITNESS_CHECK, Budget
from demur.claims.engine.evidence import Evidence, build_twins
from demur.claims.engine.result import Result
from demur.claims.engine.witness import build_search_plan
from demur.properties.falsifier.value_codec import decode_values
from demur.properties.solver.noisy.estimation import use_intervals
from demur.properties.trust import EXACT_EVALUATION
from demur.symbolic import kernel
from demur.symbolic.automation.auto import find_automatic_proof
from demur.symbolic.automation.definedness import prove_side_conditions
from demur.symbolic.kernel import Rejection, Step
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term, all_of

_TWIN_ATTEMPT = [("rlimit=50000",)]
_SIDE_CONDITION_ADVICE = "Add a premise, or give the facts that show it in `defined`."
_ADVICE = {
    "Z3 answers sat": ". Its facts do not imply it: add one, unfold a definition, or use `auto` for `by`.",
    "Z3 answers unknown": ". Split the step, or instantiate its quantified facts with `.of`.",
}


class ContradictionError(RuntimeError):
    """Raised if a statement is both proved and refuted.

    Either a quantity's defining term and its Python function compute different values, or demur has a bug.
    """


def _is_unconditional_proof(proof: Step) -> bool:
    return not any(step.rule == "open" or kernel.find_step_error(step) for step in kernel.iter_steps(proof))


def _proves_twin(proof: Step, twin: Statement) -> bool:
    attempt = kernel.prove("twin", twin.formula, [proof, *proof.uses], proof.unfold)
    return z3_backend.check_satisfiability(kernel.build_obligation(attempt), _TWIN_ATTEMPT) == "unsat"


def _decide_witness_verdict(claim: Claim, result: Result, budget: Budget) -> Result:
    if claim.refutation_target is not claim.statement:
        assert result.witness is not None and result.witness.values is not None
        search_plan = build_search_plan(claim)
        with use_intervals(result.estimates):
            theorem = kernel.certify_example(
                claim.statement,
                search_plan.create_valuation(decode_values(search_plan, result.witness.values)),
            )
        if isinstance(theorem, Rejection):
            return replace(result, reason=theorem.reason)
        methods = (method for method in result.trusts if method != EXACT_EVALUATION)
        return replace(result, verdict="proved", trusts=(*theorem.trusts, *methods))
    if claim.proof is not None and budget.run_phase(
        PROOF_CHECK, partial(_is_unconditional_proof, claim.proof)
    ):
        raise ContradictionError(f"{claim.id} is both proved and refuted, by {result.witness}")
    return replace(result, verdict="refuted")


def _decide_proof_verdict(claim: Claim, evidence: Evidence, result: Result, proof: Step) -> Result:
    search_plan = build_search_plan(claim)
    example = (
        None
        if evidence.example is None
        else search_plan.create_valuation(decode_values(search_plan, evidence.example))
    )
    defined = prove_side_conditions(claim.statement, claim.defined, proof.uses)
    if reason := next(filter(None, map(kernel.find_step_error, defined)), None):
        return replace(result, reason=f"the statement may be undefined: {reason}. {_SIDE_CONDITION_ADVICE}")
    theorem = kernel.certify_statement(claim.statement, proof, example, defined)
    if isinstance(theorem, Rejection):
        advice = next((text for prefix, text in _ADVICE.items() if theorem.reason.startswith(prefix)), "")
        return replace(result, reason=f"the proof fails: {theorem.reason}{advice}")
    if evidence.twin is None and claim.twin is not None:
        return replace(
            result, reason="the proof is not accepted, since no counterexample to its twin was found"
        )
    # Where nothing can be evaluated, the premises' example alone makes the negated conclusion a false twin.
    twin = build_twins(claim)[evidence.twin or "negated"]
    if _proves_twin(proof, twin):
        if theorem.open_steps:
            return replace(
                result, reason=f"the open steps cannot all be true: {'; '.join(theorem.open_steps)}"
            )
        raise ContradictionError(f"the proof of {claim.id} also proves its false twin, {twin.formula}")
    return replace(
        result,
        verdict="conditional" if theorem.open_steps else "proved",
        reason="",
        trusts=theorem.trusts,
        open_steps=theorem.open_steps,
        twin=twin,
        proofs=(proof, kernel.prove_well_defined(claim.statement, defined)),
    )


def _has_contradiction_proof(premises: tuple[Term, ...]) -> bool:
    proof = find_automatic_proof("the premises contradict each other", ~all_of(*premises))
    return proof is not None and _is_unconditional_proof(proof)


def decide_verdict(claim: Claim, evidence: Evidence, result: Result, seconds: float) -> Result:
    """Return `result` with the verdict on `claim` from `evidence`, in at most `seconds` of CPU time.

    On input, `result` has the verdict `unknown` and contains the witness, if one was found.
    """
    budget = Budget(seconds, evidence.timeouts)
    decided = _evaluate_evidence(claim, evidence, result, budget)
    return replace(decided, timeouts=budget.timeouts)


def _evaluate_evidence(claim: Claim, evidence: Evidence, result: Result, budget: Budget) -> Result:
    result = replace(result, trusts=evidence.trusts, estimates=evidence.estimates)
    if result.witness is not None:
        return _decide_witness_verdict(claim, result, budget)
    if evidence.rejection:
        return replace(result, reason=evidence.rejection)
    if WITNESS_CHECK in evidence.timeouts:
        return replace(result, reason="a possible witness could not be evaluated in time")
    searched, premises = evidence.searched, claim.statement.premises
    if claim.refutation_target is not claim.statement:
        result = replace(result, reason="the search found no such values")
    elif searched.satisfied:
        result = replace(result, verdict="bounded" if searched.exhausted else "tested")
    elif evidence.example is not None:
        result = replace(
            result, reason=f"its conclusion could not be computed on any case: {searched.obstacle}"
        )
    elif budget.run_phase(AUTOMATIC_PROOF, partial(_has_contradiction_proof, premises), fraction=0.5):
        return replace(
            result, verdict="unsatisfiable", reason="nothing satisfies its premises, so it says nothing"
        )
    else:
        obstacle = f" (undecided: {searched.obstacle})" if searched.obstacle else ""
        result = replace(result, reason=f"the search found nothing that satisfies its premises{obstacle}")
    proof = claim.proof
    if claim.tries_automatic_proof and AUTOMATIC_PROOF not in evidence.timeouts:
        proof = budget.run_phase(
            AUTOMATIC_PROOF, partial(find_automatic_proof, claim.id, claim.statement.formula), 0.9
        )
    if proof is None:
        return result
    return (
        budget.run_phase(PROOF_CHECK, partial(_decide_proof_verdict, claim, evidence, result, proof))
        or result
    )
