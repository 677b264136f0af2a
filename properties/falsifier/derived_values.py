"""Computes the values of derived variables: the worst-case adversary, and the attack on each point."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from demur.counterexamples import field_codecs
from demur.internal.errors import InputError
from demur.learners.attackable import find_injection
from demur.learners.classes import ConceptClass
from demur.learners.injection_candidates import Injection
from demur.learners.types import ABSTAIN, Point
from demur.properties.adversaries.policy import Policy, parse_policy
from demur.properties.falsifier.roles import get_inequality_sides
from demur.properties.falsifier.variable_order import Plan, Values
from demur.properties.guarantees.expected_loss import OBJECTIVES
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.syntax.terms import Term, iter_subterms
lazy from demur.properties.guarantees.solver_evaluation import build_solver_scenario, compute_optimal_policy


def compute_worst_adversary(plan: Plan, losses: Sequence[Term], values: Values) -> Policy:
    """Return the policy that maximizes the expectation of the terms `losses` at `values`.

    If `losses` contains both mistakes and abstentions, the objective is their total.
    """

    learner, target, distribution, adversary, horizon = losses[0].arguments
    parts = map(plan.create_valuation(dict(values)).evaluate, (learner, target, distribution, horizon))
    objective, *others = {OBJECTIVES[loss.value] for loss in losses}
    return compute_optimal_policy(
        build_solver_scenario(*parts, adversary_variable=adversary), "total" if others else objective
    )


def list_constant_adversaries(plan: Plan, losses: Sequence[Term], values: Values) -> list[Table]:
    """Return adversaries that never inject or always inject one point, if a small loss may refute `plan`.

    The list is empty if each of `losses` occurs only on the smaller side of inequalities in the conclusion.
    """
    conclusion = plan.statement.conclusion
    conjuncts = conclusion.arguments if conclusion.op == "and" else (conclusion,)
    upper_sides = [sides[1] if (sides := get_inequality_sides(part)) else part for part in conjuncts]
    if set(losses).isdisjoint(iter_subterms(*upper_sides, *plan.statement.premises)):
        return []
    distribution = plan.create_valuation(dict(values)).evaluate(losses[0].arguments[2])
    return [Table((), x) for x in (None, *distribution.points[:2])]


def encode_policy(policy: Policy) -> dict[str, Any]:
    """Return `policy` in the format of `Scenario.strategy`."""
    return {"name": "policy", **policy.to_parameters()}


def decode_policy(data: Any, concepts: ConceptClass | None) -> Policy:
    keys = ("name", "points", "states")
    field_codecs.check_keys(data, keys, keys)
    if data["name"] != "policy" or concepts is None:
        raise InputError(
            "give the `strategy` that `demur solve --save` writes, or omit it for the worst-case policy."
        )
    return parse_policy(concepts, data["points"], data["states"])


def find_best_attack(plan: Plan, attacks_call: Term, values: Values) -> Table:
    """Return a table from each attackable point to a history that causes an abstention on it.

    `attacks_call` is the statement's term `attacks(L, target, S, ...)`. A point with no successful attack
    maps to the empty history.
    """
    learner, target, points = map(plan.create_valuation(dict(values)).evaluate, attacks_call.arguments[:3])
    concepts, concept = (
        (plan.get_concepts(values), target.target) if isinstance(target, Concept) else (None, None)
    )

    def build_history(x: Point, injection: Injection) -> tuple[Point, ...]:
        return (*(z for z in points if z != x), *injection)

    def causes_abstention(x: Point, injection: Injection) -> bool:
        return learner(tuple((z, int(target(z))) for z in build_history(x, injection)), x) is ABSTAIN

    histories = []
    for x in dict.fromkeys(points):
        if (
            injection := find_injection(partial(causes_abstention, x), concepts, concept, points, x)
        ) is not None:
            histories.append((x, build_history(x, injection)))
    return Table(tuple(histories), ())
