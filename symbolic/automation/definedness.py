"""Untrusted tactics that prove the side conditions of a statement. The kernel checks their steps."""

from collections.abc import Iterator, Sequence
from functools import cache

from demur.symbolic.automation.auto import list_analytic_facts, list_quantified_sign_facts
from demur.symbolic.kernel import (
    Step,
    build_obligation,
    definition,
    find_step_error,
    prove,
    prove_well_defined,
)
from demur.symbolic.side_conditions import (
    DEFINEDNESS_PREDICATES,
    compute_side_conditions,
    get_definedness_predicate,
    list_quantities,
)
from demur.symbolic.smt import translation, z3_backend
from demur.symbolic.syntax.operators import bounded, power
from demur.symbolic.syntax.quantity import Quantity, unfold_call
from demur.symbolic.syntax.sorts import INT, REAL, TermError
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import BINDERS, Term, all_of, implies, iter_subterms, to_term, variable
from demur.symbolic.syntax.traversal import list_post_order
from demur.symbolic.tactics import by_induction, list_defined_quantities
from demur.symbolic.theories.analysis import power_positive
from demur.symbolic.theories.boundedness import (
    DEFINEDNESS_LEMMAS,
    BoundFinder,
    generalize_recursion,
    get_recursion_argument,
    make_unique_variable,
)

SIDE_CONDITION = "the side condition"
"""The prefix of the name of a step that proves one side condition."""

_COMPARISONS = ("<", "<=", ">", ">=", "=", "min", "max")

type _Attempt = tuple[list[Step], list[Quantity]]
"""The facts to use, and the quantities to unfold."""


def well_defined(quantity: Quantity) -> Quantity:
    """Return the predicate that the defining term of `quantity` is well defined at given arguments.

    A fact about the predicate, proved by unfolding or by induction, can be passed in a claim's `defined`.
    Raise `TermError` if `quantity` is not a `Quantity` or has no side condition.
    """
    if not isinstance(quantity, Quantity):
        raise TermError(
            f"well_defined takes a quantity made by define or define_recursive, not `{quantity}`."
        )
    if (predicate := get_definedness_predicate(quantity)) is None:
        raise TermError(f"the definition of {quantity.name} has no side condition to prove.")
    return predicate


def _is_valid_step(step: Step) -> bool:
    """Return whether a low-`rlimit` Z3 run accepts `step` or, for an induction, its inductive step."""
    solver_step = step.uses[0] if step.rule == "induction" else step
    return z3_backend.check_satisfiability(build_obligation(solver_step), z3_backend.ATTEMPTS[:2]) == "unsat"


def _generalize_fact(fact: Step, bound: Sequence[Term]) -> Step:
    names = [v.value for v in bound if v in fact.formula.free]
    return fact.for_all(*names) if names else fact


def _find_uses(formula: Term, quantities: set[Quantity]) -> Iterator[tuple[Term, list[Term]]]:
    """Yield (call, variables) for each call of one of `quantities` in `formula`.

    The bound variables in each call are replaced with unique variables, which `variables` lists.
    """
    relevant: set[Term] = set()
    for part in list_post_order([formula], lambda part: part.arguments):
        if (part.op == "call" and part.value in quantities) or not relevant.isdisjoint(part.arguments):
            relevant.add(part)

    def get_children(occurrence: tuple[Term, frozenset[Term]]) -> list[tuple[Term, frozenset[Term]]]:
        part, bound = occurrence
        inner = bound.union(part.bound) if part.op in BINDERS else bound
        return [(argument, inner & argument.free) for argument in part.arguments if argument in relevant]

    for part, bound in list_post_order([(formula, frozenset[Term]())], get_children):
        if part.op == "call" and part.value in quantities:
            renaming = {v: make_unique_variable(v.sort) for v in iter_subterms(part) if v in bound}
            yield substitute_variables(part, renaming), list(renaming.values())


def _propose_bound(formulas: Sequence[Term], free: frozenset[Term]) -> Term:
    """Return 1 + Σ |t| over the terms t in the variables `free` that `formulas` compare under a binder.

    Only comparisons with a term that contains a bound variable are considered.
    """
    limits: dict[Term, None] = {}
    for binder in (part for part in iter_subterms(*formulas) if part.op in BINDERS):
        for part in iter_subterms(binder.body):
            if (
                part.op in _COMPARISONS
                and part.arguments[0].sort in (INT, REAL)
                and not part.free.isdisjoint(binder.bound)
            ):
                limits |= {
                    side: None for side in part.arguments if side.free <= free.difference(binder.bound)
                }
    return sum((abs(to_term(limit, REAL)) for limit in limits), to_term(1, REAL))


def _is_range_predicate(part: Term) -> bool:
    """Return whether `part` is a call whose body is a ∀ over inequalities, like `massart(noise, eta)`."""
    if part.op != "call" or part.value.body is None or part.value.body.op != "forall":
        return False
    inequalities = all_of(part.value.body.body)
    return all(
        inequality.op in ("<", "<=", ">", ">=")
        for inequality in (inequalities.arguments if inequalities.op == "and" else [inequalities])
    )


def _prove_boundedness(
    use: Term, goal: Term, hypotheses: Sequence[Term], facts: Sequence[Step]
) -> list[Step]:
    """Return the facts that imply `use`, a call of `bounded`.

    The bounds on opaque terms are derived from the comparisons in `goal`, `hypotheses` and `facts`.
    """
    context = [goal, *hypotheses, *(fact.formula for fact in facts)]
    free = use.free.union(*(formula.free for formula in context))
    ranges = [
        definition(part)
        for part in iter_subterms(*context)
        if _is_range_predicate(part) and part.free <= free
    ]
    default_bound = cache(lambda: _propose_bound([*context, *(fact.formula for fact in ranges)], free))
    finder = BoundFinder(hypotheses, [*facts, *ranges], default_bound, _is_valid_step)
    return [*finder.prove_boundedness(use.arguments[0]), *ranges]


@cache
def _prove_sign(quantity: Quantity) -> Step | None:
    """Return a lemma that the recursive `quantity` is positive or, if that proof fails, non-negative.

    Return None if both proofs by induction fail.
    """
    assert quantity.recursion is not None
    use, on, varying = quantity(*quantity.parameters), quantity.recursion.on, quantity.recursion.varying
    attempts = (
        by_induction(f"the sign of {quantity.name}", goal, on, [definition(use)], varying=varying)
        for goal in (use > 0, use >= 0)
    )
    return next(filter(_is_valid_step, attempts), None)


def _apply_lemma(lemma: Step, use: Term, is_under_binder: bool = False) -> Step:
    """Return `lemma`, whose variables are the parameters of the quantity in `use`, at the arguments of `use`.

    If `is_under_binder`, `lemma` is universally quantified instead, because the solver cannot match
    arithmetic in a pattern.
    """
    values = {v.value: argument for v, argument in zip(use.value.parameters, use.arguments, strict=True)}
    if is_under_binder:
        return lemma.of(**{name: variable(name, value.sort) for name, value in values.items()}).for_all(
            *values
        )
    return lemma.of(**values)


def _list_sign_facts(formula: Term) -> list[Step]:
    quantities = {q for q in list_quantities(formula) if q.recursion and q.sort in (INT, REAL)}
    return [
        _apply_lemma(lemma, use, bool(bound))
        for use, bound in _find_uses(formula, quantities)
        if (lemma := power_positive if use.value is power else _prove_sign(use.value))
    ]


@cache
def _prove_general_lemma(predicate: Quantity) -> Step | None:
    """Return the lemma that `predicate` holds on the domain of its quantity, or None if no proof is found."""
    quantity = DEFINEDNESS_PREDICATES[predicate]
    if quantity in DEFINEDNESS_LEMMAS:
        return DEFINEDNESS_LEMMAS[quantity](predicate)
    domain = quantity.domain
    hypotheses = [] if domain is None else [domain]
    use = predicate(*predicate.parameters)
    if recursion := predicate.recursion:
        return _prove_by_induction(use, recursion.on, recursion.varying, hypotheses, [])
    inner_lemmas = map(_prove_general_lemma, _list_inner_predicates(predicate))
    if domain is None and any(lemma is None or _needs_bounds(lemma) for lemma in inner_lemmas):
        return None  # The hypotheses that the inner predicate needs can come only from a statement.
    goal = implies(all_of(*hypotheses), use)
    attempts = (
        prove(predicate.name, goal, facts, [predicate, *unfold])
        for facts, unfold in _generate_attempts(unfold_call(use), hypotheses, [])
    )
    return next(filter(_is_valid_step, attempts), None)


def _needs_bounds(lemma: Step) -> bool:
    return bounded in list_quantities(lemma.formula)


def _prove_by_induction(
    use: Term, on: Term, varying: Sequence[Term], hypotheses: Sequence[Term], facts: Sequence[Step]
) -> Step | None:
    """Return the lemma that `hypotheses` imply `use` of a recursive predicate, or None if unproved.

    The proof uses `facts`, and induction on `on` generalized over `varying`.
    """
    goal = implies(all_of(*hypotheses), use)
    attempts = (
        by_induction(use.value.name, goal, on, [definition(use), *using], unfold, varying)
        for using, unfold in _generate_attempts(unfold_call(use), hypotheses, facts, use.value)
    )
    return next(filter(_is_valid_step, attempts), None)


def _list_predicates(formula: Term) -> list[Quantity]:
    return [quantity for quantity in list_quantities(formula) if quantity in DEFINEDNESS_PREDICATES]


def _list_inner_predicates(predicate: Quantity) -> list[Quantity]:
    assert predicate.body is not None
    return _list_predicates(predicate.body)


def _prove_recursive_use(
    use: Term, bound: Sequence[Term], hypotheses: Sequence[Term], facts: Sequence[Step]
) -> list[Step]:
    """Return a list with the lemma for `use` of a recursive definedness predicate, or [] if unproved.

    `bound` lists the bound variables in `use`. The proof uses `facts` under `hypotheses`.
    """
    template, on, varying = generalize_recursion(use)
    limit = get_recursion_argument(use)
    if on.sort == INT and limit.free.isdisjoint(bound):
        hypotheses = [*hypotheses, on <= limit]
    lemma = _prove_by_induction(template, on, varying, hypotheses, facts)
    return [] if lemma is None else [_generalize_fact(lemma, [on, *varying])]


def _generate_attempts(
    goal: Term, hypotheses: Sequence[Term], facts: Sequence[Step], inductive: Quantity | None = None
) -> Iterator[_Attempt]:
    """Yield pairs (facts to use, quantities to unfold), of increasing size, for the side condition `goal`.

    They extend `facts` with lemmas under `hypotheses`. Uses of the predicate `inductive` need no lemma,
    because the enclosing induction proves them.
    """
    predicates = list_post_order(_list_predicates(goal), _list_inner_predicates)
    lemmas = {
        predicate: _prove_general_lemma(predicate) for predicate in predicates if predicate is not inductive
    }
    unfold = [predicate for predicate, lemma in lemmas.items() if lemma is None and not predicate.recursion]
    [expanded] = translation.expand_definitions([goal], unfold)
    using = list(facts)
    for use, bound in _find_uses(expanded, {bounded, *lemmas}):
        if use.value is bounded:
            new_facts = _prove_boundedness(use, expanded, hypotheses, facts)
        elif (lemma := lemmas[use.value]) is None:
            new_facts = _prove_recursive_use(use, bound, hypotheses, facts)
        elif _needs_bounds(lemma):
            new_facts = [instance := _apply_lemma(lemma, use)]
            for premise, _ in _find_uses(instance.formula.arguments[0], {bounded}):
                new_facts += _prove_boundedness(premise, expanded, hypotheses, facts)
        else:
            new_facts = [_apply_lemma(lemma, use, bool(bound))]
        using += [_generalize_fact(fact, bound) for fact in new_facts]
    using = [*{fact.formula: fact for fact in reversed(using)}.values()][::-1]
    yield using, unfold
    if standard := [*list_analytic_facts(expanded, *hypotheses), *list_quantified_sign_facts(expanded)]:
        yield [*using, *standard], unfold
    nonrecursive = [q for q in list_defined_quantities(expanded) if not q.recursion and q.sort in (INT, REAL)]
    [expanded] = translation.expand_definitions([expanded], nonrecursive)
    signs = _list_sign_facts(expanded)
    if nonrecursive or signs:
        yield (
            [
                *using,
                *signs,
                *list_analytic_facts(expanded, *hypotheses),
                *list_quantified_sign_facts(expanded),
            ],
            [*unfold, *nonrecursive],
        )


def _find_proof(
    name: str, goal: Term, hypotheses: Sequence[Term], facts: Sequence[Step]
) -> tuple[Step, bool]:
    """Return (step, True) for the first valid proof of `goal`, or else (the last attempted step, False).

    The step is named `name`, and is derived from `facts` under `hypotheses`.
    """
    for using, unfold in _generate_attempts(goal, hypotheses, facts):
        if _is_valid_step(attempt := prove(name, goal, using, unfold)):
            return attempt, True
    return attempt, False


def prove_side_conditions(
    statement: Statement, facts: Sequence[Step], lemmas: Sequence[Step] = ()
) -> tuple[Step, ...]:
    """Return the steps for `kernel.prove_well_defined(statement)`, proved from `facts`.

    `lemmas` are added for a side condition that `facts` do not prove. If a side condition remains unproved,
    the result contains an invalid step whose name states that condition.
    """
    combined_step = prove_well_defined(statement)
    # A lemma that assumes a premise cannot prove the side conditions of that premise.
    predicate_free_premises = [
        premise
        for premise in statement.premises
        if not _list_predicates(all_of(*compute_side_conditions(premise)))
    ]
    step, is_valid = _find_proof(combined_step.name, combined_step.formula, predicate_free_premises, facts)
    if is_valid:
        return (step,)
    steps = []
    for index, part in enumerate([*statement.premises, statement.conclusion]):
        hypotheses = statement.premises[:index]
        for condition in compute_side_conditions(part):
            name, goal = f"{SIDE_CONDITION} {condition}", implies(all_of(*hypotheses), condition)
            step, is_valid = _find_proof(name, goal, hypotheses, facts)
            if not is_valid and lemmas:
                retry, is_valid = _find_proof(name, goal, hypotheses, [*facts, *lemmas])
                step = retry if is_valid else step
            if not is_valid and find_step_error(step):
                return (step,)
            steps.append(step)
    return tuple(steps)
