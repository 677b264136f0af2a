"""Checks of claims with a free learner variable `L` against one concrete learner."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.check import check
from demur.claims.engine.claim_check import ClaimCheck
from demur.claims.engine.discovery import Selector, collect_claims
from demur.claims.engine.learner_binding import bind_learner, list_added_premises
from demur.claims.engine.result import PASSING, Result
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.store import DEFAULT_FIXTURE_DIRECTORY
from demur.internal.errors import UserCodeError
from demur.internal.rationals import parse_rational
from demur.properties.guard.config import create_guard_config
from demur.properties.guard.search import DEFAULT_TRIALS, GuardResult, run_trials
from demur.properties.search.budget import create_budget


def _add_premises_to_scope(result: Result, original: Claim) -> Result:
    """Return `result` with a scope that states the premises that `bind_learner` added to `original`."""
    if result.claim is None or result.searched.exhausted is None:
        return result
    restrictions = [f"only {premise}" for premise in list_added_premises(original, result.claim)]
    scope = "; ".join([result.searched.exhausted, *restrictions])
    return replace(result, searched=replace(result.searched, exhausted=scope))


def search_claims(
    learner: Any,
    selectors: Sequence[Selector],
    like: str | None = None,
    *,
    fixtures: PathLike = DEFAULT_FIXTURE_DIRECTORY,
    seed: int | None = None,
    trials: int | None = None,
    seconds: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[], object] | None = None,
    **overrides: Any,
) -> tuple[list[Result], GuardResult | None]:
    """Return (claim results, guard result) for the claims in `selectors`, with `learner` substituted for `L`.

    The guard result covers the claims that passed guard's trials, and is None if there are no such claims.
    `like` names the reference learner for which trials are generated. The keyword arguments are those of
    `guard`.
    """
    entries, collection_errors = collect_claims(selectors)
    claims = {entry.claim.id: bind_learner(entry.claim, learner, overrides) for entry in entries}
    check_claims = partial(check, fixtures=fixtures, seed=seed or 0, trials=trials)
    # The small cases and the trials each get half of `seconds`. The limit of `check` is for one claim.
    phase_seconds = None if seconds is None else float(parse_rational(seconds)) / 2
    small_case_results = (
        check_claims(*claims.values(), seconds=phase_seconds and phase_seconds / len(claims))
        if claims
        else []
    )
    results = {
        result.id: _add_premises_to_scope(result, entry.claim)
        for entry, result in zip(entries, small_case_results, strict=True)
    }
    checks = {
        entry.claim.id: claim_check
        for entry in entries
        if results[entry.claim.id].verdict in ("bounded", "tested")
        for source in [(entry.origin, entry.claim.id) if entry.origin else entry.claim]
        if (claim_check := ClaimCheck(source, learner, overrides)).is_single_game
    }
    limits = create_budget(DEFAULT_TRIALS, trials, phase_seconds, workers, scheduler)
    if any(entry.origin is None for entry in entries):
        # A worker cannot load a claim that has no origin.
        limits = replace(limits, workers=1, scheduler=None)
    guard_result = None
    while checks and guard_result is None:
        config = create_guard_config(learner, like, overrides, checks=checks).select_guarantees(checks)
        outcome = run_trials(config, seed or 0, limits, on_progress)
        if outcome.violation is None:
            guard_result = outcome
        else:
            claim_id, scenario = outcome.violation.guarantee, outcome.violation.scenario
            if claim_id not in checks:
                raise UserCodeError(outcome.violation.reason)
            violation = checks.pop(claim_id).find_violation(scenario)
            assert violation is not None
            claim = claims[claim_id]
            hints = replace(claim.hints, propose=partial(list, [violation[1]]))
            [results[claim.id]] = check_claims(replace(claim, hints=hints))
            if results[claim.id].verdict in PASSING:
                raise UserCodeError(
                    f"{claim.id} failed in one game but not on replay. Is the learner random?"
                )
    for claim_id, reason in guard_result.inconclusive.items() if guard_result is not None else ():
        results[claim_id] = replace(results[claim_id], verdict="unknown", reason=reason)
    return [
        *results.values(),
        *(Result(error.id, "error", reason=error.message) for error in collection_errors),
    ], guard_result


def guard_claims(learner: Any, *claims: Selector, like: str | None = None, **options: Any) -> list[Result]:
    """Return the result of each of `claims`, with `learner` substituted for the variable `L`.

    Stored witnesses and small cases are checked first. A single-game claim that passes both checks is then
    checked in guard's trials, which are generated as for the reference learner `like`. `options` are the
    keyword arguments of `guard`.
    """
    return search_claims(learner, claims, like, **options)[0]
