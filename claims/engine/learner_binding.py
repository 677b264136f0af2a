"""Substitution of a concrete learner and class for a claim's free variables, selected by sort and use."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from demur.claims.claim import Claim
from demur.claims.engine.python_terms import the_class, the_learner
from demur.internal.errors import InputError
from demur.learners.catalog import list_parameter_names
from demur.properties import strategies
from demur.properties.guarantees.registry import has_constructor_parameter
from demur.properties.guard.config import create_guard_config
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.sorts import INT, REAL, Sort, distribution_of, specialize_sort
from demur.symbolic.syntax.statement import Statement, statement
from demur.symbolic.syntax.terms import Term, iter_subterms, make_fresh_variable
from demur.symbolic.theories.learning import LEARNER, POINT, T, alpha


def is_learner(sort: Sort) -> bool:
    return len(sort.arguments) == 3 and sort == specialize_sort(LEARNER, {POINT: sort.arguments[1]})


def list_learner_variables(claim: Claim) -> list[Term]:
    return [v for v in claim.statement.variables if is_learner(v.sort)]


def list_horizon_variables(claim_statement: Statement) -> list[Term]:
    """Return the integer variables that `claim_statement` uses as a number of rounds.

    If the standard variable `T` is free, it is the only one. Otherwise these are the variables that a premise
    requires to equal or bound the length of a history, and those passed to a quantity as its parameter `T`.
    """
    variables = claim_statement.variables
    if T in claim_statement.formula.free:
        return [T]
    uses: set[Term] = set()
    for premise in claim_statement.premises:
        if premise.op in ("=", "<", "<=", ">", ">="):
            left, right = premise.arguments
            if premise.op in ("=", "<", "<=") and _is_history_length(left):
                uses.add(right)
            if premise.op in ("=", ">", ">=") and _is_history_length(right):
                uses.add(left)
    for call in (part for part in iter_subterms(claim_statement.formula) if part.op == "call"):
        if any(is_learner(argument.sort) for argument in call.arguments):
            pairs = zip(call.value.parameters, call.arguments, strict=True)
            uses.update(argument for parameter, argument in pairs if parameter is T)
    return [v for v in variables if v in uses and v.sort == INT]


def _is_history_length(term: Term) -> bool:
    lists = (part for part in term.arguments if part.sort.has_constructor("List"))
    return any(part.sort.arguments[0].has_constructor("Pair") and term is length(part) for part in lists)


def _select_variable(claim: Claim, role: str, candidates: Sequence[Term]) -> Term | None:
    """Return the only element of `candidates`, or None. Raise `InputError` if there are several."""
    if len(candidates) > 1:
        raise InputError(
            f"{claim.id}: the {role} is ambiguous, since {' and '.join(v.value for v in candidates)} "
            f"could each denote it. Leave only one {role} variable free."
        )
    return next(iter(candidates), None)


def bind_learner(
    claim: Claim, learner: Any, overrides: Mapping[str, Any], witness_names: Collection[str] | None = None
) -> Claim:
    """Return `claim` with `learner` for its learner variable, on the class that `overrides` specifies.

    Return `claim` itself if it has no learner variable. Raise `InputError` if a role is ambiguous.
    `witness_names` are the variables of a stored witness; a class variable is added only if it is among them.
    """
    if (learner_variable := _select_variable(claim, "learner", list_learner_variables(claim))) is None:
        return claim
    variables, point = claim.statement.variables, learner_variable.sort.arguments[1]
    config = create_guard_config(learner, None, overrides, checks={claim.id: lambda scenario: None})
    spec, concepts = config.learner, config.base_scenario.concepts
    class_term = the_class(concepts, point)
    class_variable = _select_variable(claim, "class", [v for v in variables if v.sort == class_term.sort])
    hints: dict[str, Any] = {}
    generated_class = class_variable
    if class_variable is None and len(variables) > 1:  # An added variable would change an existential claim.
        added_variable = make_fresh_variable("F", class_term.sort, variables)
        if witness_names is None or added_variable.value in witness_names:
            generated_class = added_variable
    if config.generates_classes and generated_class is not None:
        class_term = generated_class
        hints[generated_class.value] = (
            strategies.trees(max_points=24) if concepts.kind == "tree" else strategies.vc_one_classes()
        )

    learner_arguments: dict[str, Term] = {}
    for role, candidates in (
        ("horizon", list_horizon_variables(claim.statement)),
        ("distribution", [v for v in variables if v.sort == distribution_of(point)]),
    ):
        is_used = len(candidates) == 1 or has_constructor_parameter(spec, role)
        if is_used and (selected := _select_variable(claim, role, candidates)) is not None:
            learner_arguments[role] = selected

    # The user's α becomes part of the statement, so every shrunk or stored witness satisfies it.
    premises: list[Term] = []
    alpha_variable = next((v for v in variables if v.value == "alpha" and v.sort in (INT, REAL)), None)
    if "alpha" in list_parameter_names(spec.constructor):
        if alpha_variable is None:
            is_name_taken = any(v.value == "alpha" for v in variables)
            alpha_variable = make_fresh_variable("learner_alpha", REAL, variables) if is_name_taken else alpha
        learner_arguments["alpha"] = alpha_variable
    if alpha_variable is not None and "alpha" in spec.parameters:
        premises.append(alpha_variable == spec.parameters["alpha"])
    elif "alpha" in learner_arguments:
        premises.append(learner_arguments["alpha"] > 0)

    replacements = {learner_variable.value: the_learner(spec, class_term, **learner_arguments)}
    if class_variable is not None:
        replacements[class_variable.value] = class_term
    substituted = claim.statement.where(**replacements)
    return replace(
        claim,
        statement=statement([*premises, *substituted.premises], substituted.conclusion),
        proof=None,
        twin=None,
        repair=None,
        hints=replace(claim.hints, values={**hints, **claim.hints.values}),
    )


def list_learner_free_premises(original: Claim, bound: Claim) -> list[Term]:
    """Return the premises of `bound` without the learner that `bind_learner` substituted in `original`."""
    original_terms = set(iter_subterms(original.statement.formula))
    return [
        premise
        for premise in bound.statement.premises
        if not any(is_learner(part.sort) and part not in original_terms for part in iter_subterms(premise))
    ]


def list_added_premises(original: Claim, bound: Claim) -> list[Term]:
    """Return the premises on α that `bind_learner` added to `original`, whose result is `bound`."""
    original_premises = set(original.statement.premises)
    return [
        premise
        for premise in bound.statement.premises[:1]
        if premise not in original_premises
        and premise.op in ("=", ">")
        and [v.value for v in premise.free] in (["alpha"], ["learner_alpha"])
    ]
