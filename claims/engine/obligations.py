"""Parallel solving of the claims' proof obligations, and their export as SMT-LIB files."""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from demur.claims.claim import Claim
from demur.claims.engine.result import Result
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.store import to_file_stem
from demur.internal.cpu_limit import call_with_cpu_limit
from demur.internal.deadline import SearchTimeoutError
from demur.internal.files import write_file
from demur.symbolic import kernel
from demur.symbolic.smt import z3_backend

type Failure = z3_backend.SolverError | SearchTimeoutError


def _list_solver_steps(proofs: Iterable[kernel.Step]) -> list[kernel.Step]:
    return [step for step in kernel.iter_steps(*proofs) if step.rule == "solver"]


def presolve_obligations(budgets: Mapping[Claim, float], workers: int | None) -> dict[Claim, Failure]:
    """Run Z3 in parallel on the given proofs of the claims in `budgets`, and return the failures by claim.

    Each step may use its claim's CPU seconds in `budgets`, and a proof stops at its first failing step. The
    solver caches the answers for the kernel, which requests them sequentially.
    """
    failures: dict[Claim, Failure] = {}
    unproved: set[Claim] = set()
    claims_by_script: dict[str, list[Claim]] = defaultdict(list)
    for claim, seconds in budgets.items():
        try:
            for script in call_with_cpu_limit(partial(_translate_proof, claim), seconds):
                claims_by_script[script].append(claim)
        except SearchTimeoutError as error:
            failures[claim] = error
    cancelled = threading.Event()

    def solve_script(script: str) -> None:
        if claims := [c for c in claims_by_script[script] if c not in failures and c not in unproved]:
            allowance = z3_backend.CpuBudget(max(budgets[claim] for claim in claims), cancelled.is_set)
            try:
                if z3_backend.check_satisfiability(script, budget=allowance) != "unsat":
                    unproved.update(claims)
            except (z3_backend.SolverError, SearchTimeoutError) as error:
                failures.update(dict.fromkeys(claims, error))

    pool = ThreadPoolExecutor(workers or os.process_cpu_count())
    try:
        list(pool.map(solve_script, claims_by_script))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
    return failures


def _translate_proof(claim: Claim) -> list[str]:
    return [
        kernel.build_obligation(step) for step in _list_solver_steps([claim.proof] if claim.proof else [])
    ]


def _get_status(script: str, seconds: float) -> str:
    try:
        return z3_backend.check_satisfiability(script, budget=z3_backend.CpuBudget(seconds))
    except SearchTimeoutError:
        return "unknown"


def export_obligations(results: Sequence[Result], output_directory: PathLike, seconds: float) -> None:
    """Write each distinct proof obligation of `results` to `output_directory` as an SMT-LIB file.

    Each file is named after the first claim that uses the obligation. The `:status` in the file is `unknown`
    unless Z3 has a cached answer or answers within `seconds` of CPU time.
    """
    written_scripts: set[str] = set()
    for result in results:
        given_proofs = [result.claim.proof] if result.claim and result.claim.proof else []
        for number, step in enumerate(_list_solver_steps(result.proofs or given_proofs), 1):
            if (script := kernel.build_obligation(step)) not in written_scripts:
                title = (
                    " ".join(f"{result.id}: {step.name}".split()).encode("ascii", "backslashreplace").decode()
                )
                status = _get_status(script, 0 if result.timeouts else seconds)
                header = f"; {title}\n(set-logic ALL)\n(set-info :status {status})\n"
                digest = hashlib.sha256(script.encode()).hexdigest()[:8]
                write_file(
                    Path(output_directory, f"{to_file_stem(result.id)}-{number:03}-{digest}.smt2"),
                    header + script,
                )
                written_scripts.add(script)
