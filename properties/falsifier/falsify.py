"""Searches for values on which a statement's premises are true and its conclusion is false."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from demur.internal.cpu_limit import call_with_cpu_limit, get_cpu_deadline
from demur.internal.deadline import SearchTimeoutError
from demur.properties.falsifier.adversarial_histories import (
    adversarial_histories,
    check_adversarial_history,
    has_adversarial_histories,
)
from demur.properties.falsifier.exhaustive import (
    has_constant_cost,
    run_exhaustive_search,
    search_empty_classes,
)
from demur.properties.falsifier.hill_climbing import run_hill_climbing
from demur.properties.falsifier.hints import Hints
from demur.properties.falsifier.search_state import SearchState
from demur.properties.falsifier.shrink_passes import shrink_witness
from demur.properties.falsifier.smt_models import find_smt_model
from demur.properties.falsifier.value_strategies import build_case_strategy
from demur.properties.falsifier.variable_order import Values, build_plan
from demur.properties.search.hypothesis_runner import run_hypothesis_search
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.terms import Term, all_of

SEARCH_SECONDS = 30.0
_MODEL_FRACTION = 0.25
"""The fraction of the remaining time that one query for a Z3 model may use."""
_MIN_TRIALS_FOR_ATTACK_SEARCH = 30
_MAX_INITIAL_STEPS = 10_000
_GAME_COST = 4
"""The divisor of `trials` if each case solves a game. Enumeration and Hypothesis divide by it twice."""
_INITIAL_STEPS_PER_TRIAL, _FINAL_STEPS_PER_TRIAL = 24, 8
"""The enumeration steps per Hypothesis trial, before and after the Hypothesis search."""


def falsify_statement(
    statement: Statement,
    hints: Hints,
    *,
    trials: int,
    seed: int = 0,
    shrink: bool = True,
    seconds: float = SEARCH_SECONDS,
    check_witness: Callable[[Values], None] = lambda values: None,
) -> SearchState:
    """Search for a counterexample to `statement`, and return the final search state.

    The engines are `hints.propose`, enumeration, an SMT model, Hypothesis and attack search. With `shrink`,
    the witness is minimized. The budget `trials` is a count, so the result is machine-independent unless the
    search exceeds `seconds` of CPU time. `check_witness` rejects a witness by raising `UndecidedError`, and
    the search then continues.
    """
    plan = build_plan(statement, hints)
    state = SearchState(
        plan, deadline=get_cpu_deadline().limit_duration(seconds), check_witness=check_witness
    )
    trials = max(1, round(trials * hints.effort / (_GAME_COST if plan.solves_games else 1)))
    cases = run_exhaustive_search(state)
    steps = trials // _GAME_COST + 2 if plan.solves_games else trials

    def search_proposals() -> bool:
        return hints.propose is not None and any(
            state.check_case(plan.resolve_names(proposal)) for proposal in hints.propose()
        )

    def find_model(formula: Term) -> Values | None:
        try:
            limit = _MODEL_FRACTION * state.deadline.remaining_seconds
            return call_with_cpu_limit(partial(find_smt_model, plan, formula), limit)
        except SearchTimeoutError:
            state.is_timed_out = True
            return None

    def search_smt_models() -> bool:
        formulas = [~statement.formula] + [all_of(*statement.premises)] * (state.example is None)
        return any(state.check_case(values) for formula in formulas if (values := find_model(formula)))

    def run_hypothesis_engine() -> bool:
        if not state.exhausted or any(slot.hint is None and not slot.is_derived for slot in plan.slots):
            strategy = build_case_strategy(
                plan, 10**12 if has_constant_cost(statement) else 8 if plan.solves_games else 24
            )
            run_hypothesis_search(
                strategy,
                partial(run_hill_climbing, state),
                trials=steps,
                seed=seed,
                max_shrinks=steps // 3 * shrink,
            )
        return state.witness is not None

    def search_adversarial_histories() -> bool:
        if trials >= _MIN_TRIALS_FOR_ATTACK_SEARCH and has_adversarial_histories(plan):
            run_hypothesis_search(
                adversarial_histories(plan),
                partial(check_adversarial_history, state),
                trials=trials // 3,
                seed=seed,
                max_shrinks=trials // 10 * shrink,
            )
        return state.witness is not None

    engines: list[tuple[str, Callable[[], bool]]] = [
        ("the claim's own search", search_proposals),
        (
            "enumeration",
            lambda: any(islice(cases, min(steps * _INITIAL_STEPS_PER_TRIAL, _MAX_INITIAL_STEPS))),
        ),
        ("a Z3 model", search_smt_models),
        ("Hypothesis", run_hypothesis_engine),
        ("attack search", search_adversarial_histories),
        ("enumeration", lambda: any(islice(cases, steps * _FINAL_STEPS_PER_TRIAL))),
        ("enumeration", lambda: search_empty_classes(state, hints)),
    ]

    def run_engines() -> None:
        for name, engine in engines:
            state.found_by = name
            if engine():
                break
        if state.witness is not None and shrink and state.found_by != "enumeration":
            shrunk_witness = shrink_witness(plan, state.witness, trials)
            with suppress(UndecidedError):
                check_witness(shrunk_witness)
                state.witness = shrunk_witness

    try:
        call_with_cpu_limit(run_engines, state.deadline.remaining_seconds)
    except SearchTimeoutError:
        state.is_timed_out = True
        state.obstacle = state.obstacle or "the search ran out of CPU time"
    if state.witness is None:
        state.found_by = ""
    return state
