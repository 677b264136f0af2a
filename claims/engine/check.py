"""The `check` entry point, which collects each claim's evidence in workers and computes its verdict."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from demur.claims.claim import Claim
from demur.claims.engine.budget import DEFAULT_SECONDS
from demur.claims.engine.discovery import ClaimEntry, ClaimFile, Selector, collect_claims, load_claim
from demur.claims.engine.evidence import Evidence, collect_evidence
from demur.claims.engine.obligations import Failure, export_obligations, presolve_obligations
from demur.claims.engine.result import Result
from demur.claims.engine.verdict import decide_verdict
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.store import (
    BUNDLED_DIRECTORY,
    DEFAULT_FIXTURE_DIRECTORY,
    Counterexample,
    find_fixtures,
    read_counterexample,
    save_counterexample,
)
from demur.internal.errors import InputError, UserCodeError
from demur.internal.parallel.ordered_map import map_in_order
from demur.internal.partial_results import SaveError
from demur.internal.user_code import call_user_code
from demur.symbolic.smt.z3_backend import SolverError

WARM_UP_SECONDS = 2.0
"""The seconds of serial work before workers start, since each worker must load the claims again."""

_Job = tuple[Claim | tuple[ClaimFile | str, str], list[Counterexample]]


def _run_evidence_job(
    job: _Job, fresh: bool, trials: int | None, seed: int, seconds: float
) -> Evidence | str:
    """Return the evidence on the claim of `job`, or the message of an input, user code or solver error.

    `fresh`, `trials`, `seed` and `seconds` are passed to `collect_evidence`. Raise `RuntimeError` if the code
    of a bundled claim fails.
    """
    try:
        claim = job[0] if isinstance(job[0], Claim) else load_claim(*job[0])
    except UserCodeError as error:
        return str(error)

    def run_search() -> Evidence | str:
        try:
            return collect_evidence(claim, job[1], fresh, trials, seed, seconds)
        except UserCodeError:
            raise
        except SolverError as error:
            return str(error)
        except InputError as error:
            return f"{claim.location}: {error}"

    run_search.__qualname__ = "the claim"
    try:
        return call_user_code(run_search, timeout=math.inf)
    except UserCodeError as error:
        if claim.is_bundled:
            raise RuntimeError(f"{claim.id}: {error}") from error
        return (
            str(error)
            if ", line " in str(error) and __file__ not in str(error)
            else f"{claim.location}: {error}"
        )


def _load_fixtures(
    entries: Sequence[ClaimEntry], fixtures: PathLike
) -> tuple[dict[str, dict[Path, Counterexample]], dict[str, str]]:
    """Load the stored counterexamples of `entries`, with `fixtures` as the user's fixture directory.

    Return two mappings by claim id: the counterexamples, and the errors of corrupt fixtures.
    """
    claim_ids = {entry.claim.id for entry in entries}
    bundled_ids = {entry.claim.id for entry in entries if entry.claim.is_bundled}
    counterexamples: dict[str, dict[Path, Counterexample]] = defaultdict(dict)
    errors: dict[str, str] = {}
    for claim_id, path in [
        *find_fixtures(BUNDLED_DIRECTORY, bundled_ids),
        *find_fixtures(fixtures, claim_ids),
    ]:
        try:
            counterexamples[claim_id][path] = read_counterexample(path)
        except InputError as error:
            errors.setdefault(claim_id, f"{error} Repair or delete this fixture of {claim_id}.")
    return counterexamples, errors


def _find_fixture_path(witness: Counterexample, stored_witnesses: dict[Path, Counterexample]) -> Path | None:
    return next((path for path, other in stored_witnesses.items() if other.values == witness.values), None)


def _attach_witness(
    result: Result, evidence: Evidence, stored_witnesses: dict[Path, Counterexample], fresh: bool
) -> Result:
    if (witness := evidence.new_witness) is not None:
        path = _find_fixture_path(witness, stored_witnesses)
    elif evidence.stored_index is not None:
        path, witness = list(stored_witnesses.items())[evidence.stored_index]
    else:
        return result
    return replace(
        result,
        witness=witness,
        counterexample=path,
        rediscovered=bool(evidence.new_witness) if fresh else None,
    )


def _compute_result(claim: Claim, evidence: Evidence, result: Result, failure: Failure | None) -> Result:
    """Return `result` with the verdict on `claim` from `evidence`, or with `error` on a `SolverError`.

    `failure` is the failure from presolving the given proof of `claim`, or None.
    """
    if not isinstance(failure, SolverError):
        try:
            return decide_verdict(
                claim, evidence, result, evidence.remaining_seconds if failure is None else 0
            )
        except SolverError as error:
            failure = error
    return Result(claim.id, "error", claim, str(failure))


def check(
    *selectors: Selector,
    fresh: bool = False,
    fixtures: PathLike = DEFAULT_FIXTURE_DIRECTORY,
    smt2: PathLike | None = None,
    trials: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[], object] = lambda: None,
) -> list[Result]:
    """Return the results of the claims that `selectors` select, by default all bundled claims.

    A selector is an id prefix, a file or a `Claim`. Each new witness is saved in `fixtures` as soon as it is
    found. With `fresh`, stored witnesses are used only if the search finds none. `smt2` is an output
    directory for the proof obligations. `seconds` is the CPU time budget of each claim, by default 30.
    """
    seconds = DEFAULT_SECONDS if seconds is None else seconds
    if not seconds > 0:
        raise InputError(f"seconds must be greater than 0, not {seconds}.")
    entries, collection_errors = collect_claims(selectors)
    stored_witnesses, fixture_errors = _load_fixtures(entries, fixtures)
    jobs: list[_Job] = [
        (
            (entry.origin, entry.claim.id) if entry.origin else entry.claim,
            list(stored_witnesses[entry.claim.id].values()),
        )
        for entry in entries
    ]
    if any(entry.origin is None for entry in entries):
        workers, scheduler = 1, None  # A worker cannot load a claim that has no origin.
    run_job = partial(_run_evidence_job, fresh=fresh, trials=trials, seed=seed, seconds=seconds)
    save_errors: list[InputError] = []

    def save_witness(job: _Job, evidence: Evidence | str) -> None:
        witness = None if isinstance(evidence, str) else evidence.new_witness
        if (
            witness
            and witness.claim not in fixture_errors
            and not _find_fixture_path(witness, stored_witnesses[witness.claim])
        ):
            try:
                stored_witnesses[witness.claim][save_counterexample(witness, fixtures)] = witness
            except InputError as error:
                save_errors.append(error)
        on_progress()

    job_results = list(
        map_in_order(
            run_job,
            jobs,
            workers=workers,
            scheduler=scheduler,
            warm_up=WARM_UP_SECONDS,
            on_result=save_witness,
            batched=False,
        )
    )
    pending: list[tuple[Result, Evidence | None]] = []
    for entry, evidence in zip(entries, job_results, strict=True):
        claim = entry.claim
        evidence = fixture_errors.get(claim.id, evidence)
        if isinstance(evidence, str):
            pending.append((Result(claim.id, "error", claim, evidence), None))
            continue
        result = Result(claim.id, "unknown", claim, searched=evidence.searched, extent=evidence.extent)
        pending.append((_attach_witness(result, evidence, stored_witnesses[claim.id], fresh), evidence))

    budgets = {
        entry.claim: evidence.remaining_seconds
        for entry, (_, evidence) in zip(entries, pending, strict=True)
        if evidence is not None and entry.claim.proof is not None
    }
    failures = presolve_obligations(budgets, workers)
    results = [
        result
        if evidence is None
        else _compute_result(entry.claim, evidence, result, failures.get(entry.claim))
        for entry, (result, evidence) in zip(entries, pending, strict=True)
    ]
    results += [Result(error.id, "error", reason=error.message) for error in collection_errors]
    try:
        if smt2 is not None:
            export_obligations(results, smt2, seconds)
    except InputError as error:
        save_errors.append(error)
    if save_errors:
        raise SaveError(str(save_errors[0]), results)
    return results
