"""Expected losses against every adversary: the quantities, the bound schemas and their proof rules."""

from collections.abc import Callable, Sequence
from typing import Any

from demur.properties.guarantees.schemas import apply_bound_to_horizon, attackable_bound, on_points_of
from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import member
from demur.symbolic.syntax.quantity import Quantity, define
from demur.symbolic.syntax.statement import Statement, statement
from demur.symbolic.syntax.terms import Operand, Term, empty
from demur.symbolic.theories.game import (
    D,
    abstentions_after,
    adversary,
    mistakes_after,
    peeker,
    peeking_abstentions_after,
)
from demur.symbolic.theories.learning import ABSTAIN, SAMPLE, L, S, T, labelled, realizable, target, x
lazy from demur.properties.guarantees.solver_evaluation import compute_expected_value
lazy from demur.symbolic.theories import abstentions
lazy from demur.symbolic.theories.expected_mistakes import history_bound_in_expectation
lazy from demur.symbolic.theories.exposure import measurable_attacks
lazy from demur.symbolic.theories.novelty import capped_harmonic

MEASURABILITY_NOTE = (
    "The premise that the attacks are measurable is tacit in the source: exchanging the draws needs it. It "
    "holds for every discrete D."
)
"""The note of each claim that has the premise `measurable_attacks`."""

OBJECTIVES: dict[Quantity, str] = {}
"""The solver objective of each expected-loss quantity."""


def _define_expected_loss(name: str, objective: str, after: Quantity, adversary_variable: Term) -> Quantity:
    parameters, body = (
        [L, target, D, adversary_variable, T],
        after(L, target, D, adversary_variable, T, empty(SAMPLE)),
    )

    def compute_exact_loss(*values: Any) -> Any:
        return compute_expected_value(objective, body, dict(zip(parameters, values, strict=True)))

    quantity = define(
        name,
        parameters,
        body,
        python=compute_exact_loss,
        text=f"E[{objective} of {{L}} in {{T}} rounds | {{target}}, {{D}}, {{{adversary_variable.value}}}]",
        latex=rf"\mathbb{{{{E}}}}_{{{{{{target}}, {{D}}, {{{adversary_variable.value}}}}}}}"
        rf"[\mathrm{{{{{objective}}}}}_{{{{{{T}}}}}}({{L}})]",
    )
    OBJECTIVES[quantity] = objective
    return quantity


expected_abstentions = _define_expected_loss(
    "expected_abstentions", "abstentions", abstentions_after, adversary
)
expected_mistakes = _define_expected_loss("expected_mistakes", "mistakes", mistakes_after, adversary)
peeking_abstentions = _define_expected_loss(
    "peeking_abstentions", "abstentions", peeking_abstentions_after, peeker
)


def _build_bound_statement(
    loss: Term, concepts: Term, bound: Callable[[Term], Operand], given: Sequence[Operand]
) -> Statement:
    on = on_points_of(concepts)
    return statement([*given, T >= 1, concepts(on(target))], on(loss) <= apply_bound_to_horizon(bound))


def abstention_bound(
    concepts: Term,
    bound: Callable[[Term], Operand],
    given: Sequence[Operand] = (),
    *,
    peeking: bool = False,
    measurable: bool = False,
) -> Statement:
    """Return the statement that L abstains on at most `bound(T)` draws in expectation.

    It ranges over every target in `concepts`, distribution and adversary, under the premises `given`. With
    `peeking`, the adversary observes each draw. `measurable` adds the premise `measurable_attacks`, which a
    proof by exchangeability requires.
    """
    loss = (
        peeking_abstentions(L, target, D, peeker, T)
        if peeking
        else expected_abstentions(L, target, D, adversary, T)
    )
    bound_statement = _build_bound_statement(loss, concepts, bound, given)
    if not measurable:
        return bound_statement
    premise = on_points_of(concepts)(measurable_attacks(L, target, D))
    return statement([*bound_statement.premises, premise], bound_statement.conclusion)


def expected_mistake_bound(
    concepts: Term, bound: Callable[[Term], Operand], given: Sequence[Operand] = ()
) -> Statement:
    """Return the statement that L makes at most `bound(T)` mistakes in expectation.

    It ranges over every target in `concepts`, distribution and adversary, under the premises `given`.
    """
    return _build_bound_statement(expected_mistakes(L, target, D, adversary, T), concepts, bound, given)


def never_abstains_on_seen(concepts: Term, given: Sequence[Operand] = ()) -> Statement:
    """Return the statement that L never abstains on a point in its history, for `concepts` under `given`."""
    on = on_points_of(concepts)
    return statement(
        [*given, concepts(on(target)), on(member(x, S))], on(L(labelled(target, S), x) != ABSTAIN)
    )


def prove_abstentions_by_attackable(
    name: str,
    concepts: Term,
    learner: Term,
    k: Operand,
    given: Sequence[Operand] = (),
    *,
    attackable: Step,
    seen_point_proof: Step | None = None,
    forced_label_proof: Step | None = None,
) -> Step:
    """Return a proof of an abstention bound for `learner` from a bound `k` on its attackable points.

    The goal is `abstention_bound(concepts, lambda T: capped_harmonic(k, T), given, measurable=True)`.
    `attackable` proves `attackable_bound(concepts, k, given)`. Repeated draws require one more fact: either
    `seen_point_proof`, which proves `never_abstains_on_seen`, or `forced_label_proof`, which proves
    `right_outside_disagreement`.
    """
    on = on_points_of(concepts)
    facts = [] if seen_point_proof is None else [seen_point_proof]
    if forced_label_proof is not None:
        seen = {"H": on(labelled(target, S)), "y": on(target(x))}
        facts += [forced_label_proof.of(**seen), abstentions.seen_is_forced.of(F=concepts)]
    attackable_step = prove(
        f"{name}: few points are attackable",
        attackable_bound(concepts, k, given).where(L=learner).formula,
        [attackable],
    )
    seen_point_step = prove(
        f"{name}: no abstention on a point seen before",
        never_abstains_on_seen(concepts, given).where(L=learner).formula,
        facts,
    )
    return prove(
        name,
        abstention_bound(concepts, lambda T: capped_harmonic(k, T), given, measurable=True)
        .where(L=learner)
        .formula,
        [
            attackable_step.for_all("S", "attack"),
            seen_point_step.for_all("S", "x"),
            abstentions.few_attackable_few_abstentions.of(L=learner, k=k),
        ],
        unfold=[expected_abstentions],
    )


def prove_expected_mistake_bound(
    name: str,
    concepts: Term,
    learner: Term,
    bound: Callable[[Term], Operand],
    given: Sequence[Operand] = (),
    *,
    mistake_bound_proof: Step,
) -> Step:
    """Prove `expected_mistake_bound` for `learner` from `mistake_bound_proof` of its `mistake_bound`."""
    return prove(
        name,
        expected_mistake_bound(concepts, bound, given).where(L=learner).formula,
        [
            mistake_bound_proof.for_all("H"),
            history_bound_in_expectation.of(L=learner, limit=apply_bound_to_horizon(bound)),
        ],
        unfold=[expected_mistakes, realizable],
    )
