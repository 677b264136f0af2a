"""Untrusted proof search for a claim that has no explicit proof. The kernel checks the result."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from demur.symbolic.automation.closed_forms import NoClosedFormError, closed_form
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.kernel import Step, build_obligation, compute, find_step_error, iter_steps, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.smt import translation, z3_backend
from demur.symbolic.syntax.operators import count_of, exp, length, log, power, sqrt, terms_of, total_of
from demur.symbolic.syntax.quantity import Quantity, unfold_call
from demur.symbolic.syntax.sorts import INT
from demur.symbolic.syntax.terms import Term, function, implies, iter_subterms, make_fresh_variable, variable
from demur.symbolic.tactics import Tactic, by_induction, list_defined_quantities
from demur.symbolic.theories import analysis, counting, hulls, learning, plane, potentials, sums

_ENCLOSURE_SCALE = 10**6
_MAX_QUICK_SIZE = 1000
"""The goal size, in subterms, above which the low-`rlimit` attempts of Z3 fail even on trivial goals."""


def _find_uses(formulas: list[Term], quantity: object) -> list[Term]:
    free = frozenset().union(*(formula.free for formula in formulas))
    return [
        use
        for use in iter_subterms(*formulas)
        if use.op == "call" and use.value is quantity and use.free <= free
    ]


def _iter_enclosure_facts(use: Term) -> Iterator[Step]:
    try:
        low = Fraction(
            math.floor(Valuation({}).evaluate(use * _ENCLOSURE_SCALE + Fraction(1, 2))) - 1, _ENCLOSURE_SCALE
        )
    except UndecidedError:
        return
    yield compute(f"{use} to six places", (low <= use) & (use <= low + Fraction(2, _ENCLOSURE_SCALE)))


def list_analytic_facts(*formulas: Term) -> list[Step]:
    """Return the standard lemmas for each log, root, exponential, power and harmonic number in `formulas`."""
    formula_list = list(formulas)
    facts: list[Step] = []
    for use in _find_uses(formula_list, sums.harmonic):
        facts += [fact.of(n=use.arguments[0]) for fact in (sums.harmonic_above, sums.harmonic_below)]
    for use in _find_uses(formula_list, sqrt):
        facts.append(analysis.root.of(x=use.arguments[0]))
    for use in _find_uses(formula_list, exp):
        facts += [fact.of(x=use.arguments[0]) for fact in (analysis.exp_log, analysis.exp_tangent)]
    for use in _find_uses(formula_list, power):
        facts.append(analysis.power_positive.of(x=use.arguments[0], n=use.arguments[1]))
    log_arguments = [
        use.arguments[0] for use in _find_uses([*formula_list, *(fact.formula for fact in facts)], log)
    ]
    for x in log_arguments:
        facts += [fact.of(x=x) for fact in (analysis.log_tangent, analysis.log_above, analysis.log_sign)]
        if x.op in ("*", "/"):
            rule = analysis.log_product if x.op == "*" else analysis.log_quotient
            facts.append(rule.of(x=x.arguments[0], y=x.arguments[1]))
    for x, y in combinations(log_arguments[:5], 2):
        facts += [analysis.log_order.of(x=x, y=y)]
        facts += [analysis.log_difference.of(x=x, y=y), analysis.log_difference.of(x=y, y=x)]
    constants = [
        use for quantity in (log, exp, sqrt) for use in _find_uses(formula_list, quantity) if not use.free
    ]
    return [*facts, *(step for use in constants for step in _iter_enclosure_facts(use))]


def list_quantified_sign_facts(formula: Term) -> list[Step]:
    """Return quantified sign lemmas for the log, sqrt and exp calls on bound variables in `formula`.

    The lemmas prove that a denominator such as √i or log(i + 1) is non-zero when i is a bound variable, at
    which no lemma can be instantiated.
    """
    bound = {use.value for use in iter_subterms(formula) if use.op == "call" and not use.free <= formula.free}
    signs = {sqrt: analysis.root_positive, log: analysis.log_sign, exp: analysis.exp_log}
    return [fact.for_all("x") for quantity, fact in signs.items() if quantity in bound]


def _iter_range_facts(formulas: list[Term]) -> Iterator[Step]:
    for use in _find_uses(formulas, learning.mistakes):
        yield potentials.mistakes_range.of(L=use.arguments[0], H=use.arguments[1])
    for use in _find_uses(formulas, count_of):
        yield counting.count_range.of(S=use.arguments[0], P=use.arguments[1])
    for use in _find_uses(formulas, length):
        (entries,) = use.arguments
        yield counting.count_range.of(S=entries, P=function(variable("z", entries.last.sort), True))


def _iter_convexity_facts(formulas: list[Term]) -> Iterator[Step]:
    free = frozenset().union(*(formula.free for formula in formulas))
    concepts = [
        part.arguments[1]
        for part in iter_subterms(*formulas)
        if part.op == "apply" and part.arguments[0] is plane.halfplanes and part.free <= free
    ]
    for hull, fact in (
        (hulls.in_triangle, hulls.triangle_shares_a_label),
        (hulls.segments_meet, hulls.segments_share_a_label),
    ):
        for use in _find_uses(formulas, hull):
            corners = dict(zip("abcd", use.arguments, strict=True))
            yield from (fact.of(h=concept, **corners) for concept in concepts)


def _list_log_root_facts(formulas: list[Term]) -> list[Step]:
    log_arguments = {use.arguments[0] for use in _find_uses(formulas, log)}
    return [
        analysis.log_root.of(x=use.arguments[0])
        for use in _find_uses(formulas, sqrt)
        if use.arguments[0] in log_arguments
    ]


def auto(*using: Step, unfold: Sequence[Quantity] = ()) -> Tactic:
    """Return the tactic `by(*using, unfold=unfold)` with standard lemmas added.

    The lemmas are those for the logs, roots, counts and hulls in the goal and in `using`.
    """

    def prove_goal(name: str, goal: Term) -> Step:
        base_step = prove(name, goal, using, unfold)  # Validates `using` and `unfold`.
        formulas = [goal, *(fact.formula for fact in base_step.uses)]
        facts = [
            *_iter_range_facts(formulas),
            *_iter_convexity_facts(formulas),
            *_list_log_root_facts(formulas),
        ]
        analytic = list_analytic_facts(*formulas, *(fact.formula for fact in facts))
        return prove(name, goal, [*using, *facts, *analytic], unfold)

    return prove_goal


def _iter_membership_facts(concepts: Term) -> Iterator[Step]:
    """Yield the lemma that characterizes the members of `concepts`, if `concepts` has a defining term.

    `concepts` is not unfolded in the goal, so that Z3 can use the term as an instantiation pattern.
    """
    if concepts.op == "call" and concepts.value.body is not None:
        h = make_fresh_variable("h", concepts.sort.arguments[0], [concepts])
        membership_formula = implies(concepts(h), unfold_call(concepts)(h))
        yield prove(f"the concepts of {concepts}", membership_formula, unfold=[concepts.value]).for_all(
            h.value
        )


def _iter_history_attempts(name: str, goal: Term, unfold: Sequence[Quantity]) -> Iterator[Step]:
    """Yield proof attempts for `goal` from lemmas about appended lists and disagreement regions.

    `member` is not unfolded, because one unrolling of its recursion is insufficient under a quantifier.
    """
    nonrecursive = [quantity for quantity in unfold if not quantity.recursion]
    facts = []
    for part in iter_subterms(*translation.expand_definitions([goal], nonrecursive)):
        if part.op == "append" and part.free <= goal.free:
            prefix, last = part.arguments
            entry = make_fresh_variable("entry", last.sort, [part])
            instance = counting.member_append.of(S=prefix, a=last, z=entry)
            facts += [instance.for_all(entry.value), counting.member_append.of(S=prefix, a=last, z=last)]
    if facts:
        yield prove(name, goal, facts, nonrecursive)
    if disagreement_uses := _find_uses([goal], learning.disagrees):
        characterizations = [
            learning.disagrees_means.of(**dict(zip("FHx", use.arguments, strict=True)))
            for use in disagreement_uses
        ]
        classes = dict.fromkeys(use.arguments[0] for use in disagreement_uses)
        yield prove(
            name,
            goal,
            [
                *characterizations,
                *(fact for concepts in classes for fact in _iter_membership_facts(concepts)),
            ],
        )


def _has_low_rlimit_proof(step: Step) -> bool:
    return z3_backend.check_satisfiability(build_obligation(step), z3_backend.ATTEMPTS[:2]) == "unsat"


def _iter_closed_forms(goal: Term) -> Iterator[Step]:
    for use in _find_uses([goal], total_of):
        try:
            proposed = closed_form(use)
        except NoClosedFormError:
            continue
        if all(_has_low_rlimit_proof(step) for step in iter_steps(proposed) if step.rule == "solver"):
            yield proposed


def _iter_attempts(name: str, goal: Term) -> Iterator[Step]:
    unfold = [
        quantity
        for quantity in list_defined_quantities(goal)
        if quantity not in (total_of, terms_of, sums.harmonic)
    ]
    yield prove(name, goal, list_analytic_facts(goal), unfold)
    is_recursive = any(quantity.recursion for quantity in list_defined_quantities(goal))
    for v in iter_subterms(goal) if is_recursive else ():
        if v in goal.free and (v.sort == INT or v.sort.has_constructor("List")):
            goals = [goal, goal.where(**{v.value: v - 1})] if v.sort == INT else [goal]
            facts = [fact for use in _find_uses(goals, total_of) for fact in sums.unrolled(use)]
            facts += [sums.harmonic_step.of(n=use.arguments[0]) for use in _find_uses(goals, sums.harmonic)]
            yield by_induction(name, goal, v, [*facts, *list_analytic_facts(*goals)], unfold)
    if forms := list(_iter_closed_forms(goal)):
        yield prove(
            name, goal, [*forms, *list_analytic_facts(goal, *(form.formula for form in forms))], unfold
        )
    yield auto()(name, goal)
    yield from _iter_history_attempts(name, goal, unfold)


def find_automatic_proof(name: str, goal: Term) -> Step | None:
    """Return a step named `name` that proves `goal` by unfolding, induction or closed forms.

    Return None if Z3 accepts none of the attempts.
    """
    for index, attempt in enumerate(_iter_attempts(name, goal)):
        last_step = next(step for step in iter_steps(attempt) if step.rule == "solver")
        if _has_low_rlimit_proof(last_step):
            return attempt
        if index == 0 and goal.tree_size > _MAX_QUICK_SIZE and find_step_error(last_step) is None:
            return attempt
    return None
