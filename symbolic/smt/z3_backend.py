"""Runs Z3 on SMT-LIB text, in a new context per query, with a step limit and a fallback CPU time limit."""

import math
import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from queue import Empty
lazy from importlib.metadata import PackageNotFoundError, distribution

from demur.internal.cpu_limit import get_cpu_deadline
from demur.internal.deadline import SearchTimeoutError
from demur.internal.errors import InputError
from demur.symbolic.smt.solver_process import SolverProcess, acquire_process, release_process

_MATCHING = ("smt.auto_config=false", "smt.mbqi=false")

ATTEMPTS: tuple[tuple[str, ...], ...] = (
    ("rlimit=300000",),
    ("rlimit=300000", *_MATCHING, "smt.arith.nl=false"),
    ("rlimit=1000000", *_MATCHING, "smt.arith.solver=2"),
    ("rlimit=6000000", "smt.random_seed=1"),
)
"""The option sets, tried in order. `rlimit` counts Z3's steps, so answers do not depend on machine load."""

MAX_CPU_SECONDS = 60.0
"""The limit of one query that runs without a deadline. Parts of Z3 do not count their steps."""
MAX_MEGABYTES = 4096
_WALL_FACTOR = 10
"""The least ratio of Z3's own wall-clock timeout to a query's CPU limit, in case the parent is killed."""
_POLL_SECONDS = 0.2
_END_MARKER = "end-of-response"
_ANSWERS = ("sat", "unsat", "unknown")
_LIMIT_MESSAGE = re.compile(
    r'timeout|\(error "(line \d+ column \d+: )?'
    r'(out of memory|max\. (memory|resource limit) exceeded|(push )?canceled|Overflow encountered .*)"\)'
)
_REINSTALL_ADVICE = "Install it again with `pip install --force-reinstall z3-solver`."


class SolverError(InputError):
    """Raised if Z3 fails to start, crashes, is killed or rejects its input."""


@dataclass(frozen=True)
class Response:
    answer: str
    """`sat`, `unsat` or `unknown`."""
    values: tuple[str, ...] = ()
    """The lines that Z3 printed after `sat`, one for each `eval` command."""


@dataclass
class CpuBudget:
    """The remaining CPU `seconds` of a group of Z3 queries.

    The time of a query that ends before the first poll is not subtracted.
    """

    seconds: float
    is_cancelled: Callable[[], bool] = lambda: False


_responses: dict[tuple[str, tuple[str, ...]], Response] = {}


@cache
def _find_program() -> str:
    """Return the path of the `z3` executable that the z3-solver package installed.

    Raise `SolverError` if the package or the executable is missing.
    """
    try:
        package = distribution("z3-solver")
    except PackageNotFoundError:
        raise SolverError(f"the z3-solver package is missing. {_REINSTALL_ADVICE}") from None
    # `pip install --target` moves the executable beside the package, and leaves the old path in RECORD.
    directories = [Path(str(package.locate_file(name))) for name in ("bin", "Scripts")]
    directories += [Path(file.locate()).parent for file in package.files or () if file.stem == "z3"]
    if program := shutil.which("z3", path=os.pathsep.join(map(str, directories))):
        return program
    searched = ", ".join(dict.fromkeys(map(os.path.normpath, directories)))
    raise SolverError(f"Z3 cannot start: there is no executable named z3 in {searched}. {_REINSTALL_ADVICE}")


def _parse_response(stdout: str, stderr: str, status: int) -> Response:
    """Return the response in the `stdout` of a Z3 process that exited with `status`.

    Raise `SolverError` if the output or `status` indicates a crash or a rejected input.
    """
    lines = [line for line in map(str.strip, [*stdout.splitlines(), *stderr.splitlines()]) if line]
    answer, *values = stdout.strip().splitlines() or [""]
    if status == 0 and answer in _ANSWERS and not any(line.startswith("(error") for line in lines):
        return Response(answer, tuple(values) if answer == "sat" else ())
    if status >= 0 and any(map(_LIMIT_MESSAGE.fullmatch, lines)):
        return Response("unknown")
    if status == 1 and answer in ("unsat", "unknown") and _are_missing_model_errors(values):
        return Response(answer)
    outcome = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    message = " ".join(line for line in lines if line not in _ANSWERS)[:500]
    raise SolverError(f"Z3 {outcome} and gave no answer" + (f": {message}" if message else "."))


def _are_missing_model_errors(lines: Sequence[str]) -> bool:
    """Return whether `lines` are Z3's replies to `eval` commands when there is no model."""
    return bool(lines) and all(line.endswith('model is not available")') for line in lines)


def _start_process(command: Sequence[str], wall_seconds: int) -> SolverProcess:
    # Page faults at start-up are a large part of a short query, and huge pages avoid most of them.
    env = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}
    try:
        return SolverProcess([*command, f"-T:{wall_seconds}"], env, wall_seconds)
    except OSError as error:
        raise SolverError(f"Z3 cannot start: {command[0]}: {error.strerror}. {_REINSTALL_ADVICE}") from None


def _read_response(z3: SolverProcess, budget: CpuBudget, max_seconds: float) -> tuple[Response, bool]:
    """Return the response to the script sent to `z3`, and whether `z3` can be reused for another script.

    Wait for at most `max_seconds` of Z3's CPU time. Raise `SearchTimeoutError` if `budget` is exhausted or
    cancelled, and `SolverError` if Z3 fails.
    """
    lines: list[str] = []
    available_seconds, start_seconds, has_failed = budget.seconds, z3.cpu_seconds, False
    while z3.cpu_seconds - start_seconds < max_seconds:
        try:
            line = z3.output_lines.get(timeout=_POLL_SECONDS)
        except Empty:
            z3.update_cpu_time()
            budget.seconds = available_seconds - (z3.cpu_seconds - start_seconds)
            if budget.seconds <= 0 or budget.is_cancelled():
                raise SearchTimeoutError from None
            continue
        if line is None:
            return _parse_response("".join(lines), z3.error_output.get(), z3.wait_for_exit()), False
        if line.strip() != _END_MARKER:
            lines.append(line)
            if line.startswith("(error") and not _are_missing_model_errors([line.strip()]):
                has_failed = True
                z3.inputs.put(None)  # Z3 exits, which gives its status and its standard error.
        elif not has_failed:
            z3.update_cpu_time()
            status = int(any(line.startswith("(error") for line in lines))  # As if Z3 had exited.
            response = _parse_response("".join(lines), "", status)
            return response, response.answer != "unknown"
    return Response("unknown"), False


def _run_script(script: str, options: Sequence[str], budget: CpuBudget) -> Response:
    """Run `script` with `options` in an idle or a new Z3 process, and return the response.

    The process returns to the pool only if it decided `script`. Raise `SearchTimeoutError` if `budget` is
    exhausted.
    """
    if budget.seconds <= 0:
        raise SearchTimeoutError
    max_seconds = budget.seconds if math.isfinite(budget.seconds) else MAX_CPU_SECONDS
    wall_seconds = math.ceil(_WALL_FACTOR * min(max(max_seconds, 6), 10**5))
    # With ctrl_c=false, SIGINT kills Z3. Otherwise it would answer `unknown`.
    command = (_find_program(), "-in", f"-memory:{MAX_MEGABYTES}", "ctrl_c=false", *options)
    z3 = acquire_process(command, wall_seconds) or _start_process(command, 2 * wall_seconds)
    is_reusable = False
    try:
        # `reset` replaces the term manager and the solver, and restarts the step count.
        z3.inputs.put(f'{script}\n(echo "{_END_MARKER}")(reset)\n')
        response, is_reusable = _read_response(z3, budget, max_seconds)
        return response
    finally:
        if is_reusable:
            release_process(command, z3)
        else:
            z3.terminate()


def run_query(script: str, options: tuple[str, ...], budget: CpuBudget | None = None) -> Response:
    """Return Z3's cached response to `script` under `options`, `unknown` if Z3 reaches a resource limit.

    Raise `SolverError` if Z3 fails, and `SearchTimeoutError` if `budget` is exhausted. Neither error is
    cached. `budget` defaults to the time until this thread's CPU deadline.
    """
    if (script, options) not in _responses:
        budget = budget or CpuBudget(get_cpu_deadline().remaining_seconds)
        _responses[script, options] = _run_script(script, options, budget)
    return _responses[script, options]


def check_satisfiability(
    script: str, attempts: Sequence[tuple[str, ...]] = ATTEMPTS, *, budget: CpuBudget | None = None
) -> str:
    """Return `sat` or `unsat` from the first option set in `attempts` that decides `script`.

    Return `unknown` if no option set decides `script`. A `sat` answer under the option `smt.arith.nl=false`
    is ignored. `budget` is passed to `run_query`.
    """
    for options in attempts:
        answer = run_query(script, options, budget).answer
        if answer == "unsat" or (answer == "sat" and "smt.arith.nl=false" not in options):
            return answer
    return "unknown"
