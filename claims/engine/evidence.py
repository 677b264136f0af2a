"""Collection of the evidence on one claim: witness replay, and searches of the claim and its twin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.budget import AUTOMATIC_PROOF, SEARCH, TWIN_SEARCH, WITNESS_CHECK, Budget
from demur.claims.engine.result import SearchStatistics
from demur.claims.engine.trace import check_learner
from demur.claims.engine.validation import WitnessValidator
from demur.claims.engine.witness import build_search_plan, decode_witness
from demur.counterexamples.field_codecs import prefix_error_location
from demur.counterexamples.store import Counterexample
from demur.internal.errors import InputError, UserCodeError
from demur.properties.falsifier.failure_range import MAX_FAILURE_RANGE_SECONDS, describe_failure_range
from demur.properties.falsifier.falsify import falsify_statement
from demur.properties.falsifier.hints import Hints
from demur.properties.falsifier.roles import get_inequality_sides
from demur.properties.falsifier.search_state import SearchState, is_counterexample
from demur.properties.falsifier.value_codec import encode_values
from demur.properties.falsifier.variable_order import Values
from demur.properties.solver.noisy.estimation import GameEstimate
from demur.properties.trust import CLOSED_FORM, collect_assumptions
from demur.symbolic.automation.auto import find_automatic_proof
from demur.symbolic.kernel import iter_steps
from demur.symbolic.syntax.printing import format_number
from demur.symbolic.syntax.statement import Statement

TRIALS = 300
TRIALS_WITH_PROOF = 16
_EVIDENCE_FRACTION = 0.9
"""The fraction of a claim's budget for collecting evidence. The rest is reserved for its proof."""


@dataclass(frozen=True)
class Evidence:
    searched: SearchStatistics = field(default_factory=SearchStatistics)
    stored_index: int | None = None
    """The index of the first stored witness that still refutes the claim."""
    new_witness: Counterexample | None = None
    example: Mapping[str, Any] | None = None
    twin: str | None = None
    """The key in `build_twins` of the twin that has a counterexample."""
    extent: str = ""
    timeouts: tuple[str, ...] = ()
    """The phases that timed out."""
    remaining_seconds: float = 0
    """The CPU time that remains for the proof."""
    trusts: tuple[str, ...] = ()
    """The trusted methods that evaluated the witness or, without a witness, the cases of the search."""
    estimates: Mapping[str, GameEstimate] = field(default_factory=dict)
    rejection: str = ""
    """The reason why a violation that a closed form proposed was rejected as a witness."""


def build_twins(claim: Claim) -> dict[str, Statement]:
    """Return the twins of `claim` by kind: false variants of its statement, which no valid proof may prove.

    The kind is "given" if `claim.twin` is set. Otherwise the kinds are "strict", if the conclusion is an
    inequality, and then "negated".
    """
    if claim.twin is not None:
        return {"given": claim.twin}
    premises, conclusion = claim.statement.premises, claim.statement.conclusion
    strict = (
        {"strict": Statement(premises, pair[0] < pair[1])}
        if (pair := get_inequality_sides(conclusion))
        else {}
    )
    return strict | {"negated": Statement(premises, ~conclusion)}


def _find_refuted_twin(claim: Claim, search_state: SearchState, seed: int, budget: Budget) -> str | None:
    search_plan = build_search_plan(claim)
    candidate_values = [
        values for values in (search_state.tightest, search_state.example) if values is not None
    ]
    for kind, twin in build_twins(claim).items():
        if any(
            twin.formula.free <= values.keys()
            and is_counterexample(twin, search_plan.create_valuation(values))
            for values in candidate_values
        ):
            return kind
    if claim.twin is None:
        return None
    names = {v.value for v in claim.twin.variables}
    propose = claim.hints.propose if names == {v.value for v in claim.statement.variables} else None
    hints = Hints(
        {k: hint for k, hint in claim.hints.values.items() if k in names}, propose, claim.hints.effort
    )
    seconds = 0.9 * budget.remaining_seconds
    twin_search = falsify_statement(
        claim.twin, hints, trials=3 * TRIALS, seed=seed, shrink=False, seconds=seconds
    )
    if twin_search.witness is None and twin_search.is_timed_out:
        budget.record_timeout(TWIN_SEARCH)
    return None if twin_search.witness is None else "given"


def _find_valid_witness(
    claim: Claim, stored: Sequence[Counterexample], validator: WitnessValidator
) -> tuple[int, Values] | None:
    for index, witness in enumerate(stored):
        try:
            values = decode_witness(claim, witness)
        except UserCodeError:
            raise
        except InputError:
            continue  # It was saved for an earlier form of the claim. `replay` reports that.
        if validator.validate_witness(values).refutes:
            return index, values
    return None


def _search_claim(
    claim: Claim, trials: int | None, seed: int, budget: Budget, check_witness: Callable[[Values], None]
) -> SearchState:
    """Search for a counterexample to `claim` within `budget`, and return the search state.

    If `trials` is None, the search of a claim with a complete given or automatic proof is limited to
    `TRIALS_WITH_PROOF` trials. `check_witness` validates each candidate witness.
    """

    def run_search(trials: int, fraction: float, shrink: bool = True) -> SearchState:
        seconds = fraction * budget.remaining_seconds
        return falsify_statement(
            claim.refutation_target,
            claim.hints,
            trials=trials,
            seed=seed,
            shrink=shrink,
            seconds=seconds,
            check_witness=check_witness,
        )

    short_search = None
    if trials is None and claim.tries_automatic_proof:
        short_search = run_search(TRIALS_WITH_PROOF, 0.25, shrink=False)
        attempt = partial(find_automatic_proof, claim.id, claim.statement.formula)
        is_candidate = short_search.witness is None and short_search.satisfied > 0
        if is_candidate and budget.run_phase(AUTOMATIC_PROOF, attempt, 0.5) is not None:
            return short_search
    is_open = claim.proof is None or any(step.rule == "open" for step in iter_steps(claim.proof))
    trial_count = trials or (TRIALS if is_open else TRIALS_WITH_PROOF)
    search_state = run_search(trial_count, 0.85 if is_open else 0.5)
    if search_state.example is None and trial_count < TRIALS:
        search_state = run_search(TRIALS, 0.85)
    if search_state.witness is None and short_search is not None and short_search.witness is not None:
        return short_search
    return search_state


def collect_evidence(
    claim: Claim, stored: Sequence[Counterexample], fresh: bool, trials: int | None, seed: int, seconds: float
) -> Evidence:
    """Return the evidence on `claim`, using at most `_EVIDENCE_FRACTION` of `seconds` of CPU time.

    `stored` holds the witnesses to replay. With `fresh`, they are used only if the search finds no witness.
    `trials` and `seed` configure the search.
    """
    budget = Budget(seconds)
    # The nested phases have shorter limits, so only the evaluation of a witness can reach this limit.
    collect = partial(_collect_evidence, claim, stored, fresh, trials, seed, budget)
    evidence = budget.run_phase(WITNESS_CHECK, collect, _EVIDENCE_FRACTION) or Evidence()
    return replace(evidence, timeouts=budget.timeouts, remaining_seconds=budget.remaining_seconds)


def _collect_evidence(
    claim: Claim, stored: Sequence[Counterexample], fresh: bool, trials: int | None, seed: int, budget: Budget
) -> Evidence:
    search_plan, evidence, witness = build_search_plan(claim), Evidence(), None
    validator = WitnessValidator(claim)
    stored_match = None if fresh else _find_valid_witness(claim, stored, validator)
    if stored_match is None:
        with collect_assumptions() as trusts:
            search_state = _search_claim(
                claim,
                trials,
                seed,
                budget,
                lambda values: validator.check_witness(values) if CLOSED_FORM in trusts else None,
            )
        if search_state.is_timed_out:
            budget.record_timeout(SEARCH)
        if not claim.is_bundled and (
            values := search_state.witness or search_state.tightest or search_state.example
        ):
            check_learner(claim, values)
        slack = None if search_state.slack is None else format_number(search_state.slack)
        counts = search_state.cases, search_state.satisfied, search_state.undecided, search_state.vacuous
        evidence = Evidence(SearchStatistics(*counts, slack, search_state.exhausted, search_state.obstacle))
        if (witness := search_state.witness) is not None:
            encoded_witness = Counterexample(
                claim.id, encode_values(search_plan, witness), found_by=search_state.found_by
            )
            # Validate the decoded witness, because later runs read that form.
            with prefix_error_location(f"{claim.id}: a proposed case cannot serve as a witness"):
                witness = decode_witness(claim, encoded_witness)
            if not validator.validate_witness(witness).refutes:
                raise InputError(
                    f"{claim.id}: a witness no longer refutes once saved and read. Is its code random?"
                )
            evidence = replace(evidence, new_witness=encoded_witness)
        elif not fresh or (stored_match := _find_valid_witness(claim, stored, validator)) is None:
            example = (
                None if search_state.example is None else encode_values(search_plan, search_state.example)
            )
            evidence = replace(evidence, trusts=tuple(sorted(trusts)), rejection=validator.rejection)
            twin = budget.run_phase(
                TWIN_SEARCH, partial(_find_refuted_twin, claim, search_state, seed, budget), 0.8
            )
            return replace(evidence, example=example, twin=twin)
    if stored_match is not None:
        evidence, witness = replace(evidence, stored_index=stored_match[0]), stored_match[1]
    assert witness is not None
    validation = validator.validate_witness(witness)
    evidence = replace(evidence, trusts=validation.trusts, estimates=validation.estimates)
    # With estimates, the failure range would rely on closed forms instead of the real learner.
    if claim.expect is None and claim.refutation_target is claim.statement and not validation.estimates:
        seconds = min(MAX_FAILURE_RANGE_SECONDS, budget.remaining_seconds / 2)
        evidence = replace(
            evidence, extent=describe_failure_range(claim.statement, claim.hints, witness, seconds)
        )
    return evidence
