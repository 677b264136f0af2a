"""The proof kernel: the only module that constructs proof steps and theorems.

A step asserts its formula for all values of its free variables and all instances of its generic sorts.
Constructing a step checks nothing. `certify_statement` checks every step that a proof depends on before it
returns a theorem.

The trusted base is this file, `syntax` (except printing), `side_conditions`, `smt.translation`,
`smt.z3_backend`, `evaluation.compiler` and its imports, Z3, Arb, and those facts in `trusted` that the
theorem lists.
"""

from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass
from functools import cache
from typing import Protocol

from demur.symbolic.evaluation.compiler import evaluate_closed_term
from demur.symbolic.reals import UndecidedError
from demur.symbolic.side_conditions import compute_side_conditions
from demur.symbolic.smt import translation, z3_backend
from demur.symbolic.syntax.quantity import Quantity, build_base_condition, build_predecessor, unfold_call
from demur.symbolic.syntax.sorts import BOOL, TermError
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    choose,
    exists,
    forall,
    get_input_variables,
    implies,
    iter_subterms,
    make_fresh_variable,
    to_term,
)
from demur.symbolic.syntax.traversal import iter_pre_order
from demur.symbolic.trusted import FACTS

_SEAL = object()


@dataclass(frozen=True, eq=False, repr=False)
class _Sealed:
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TermError(f"only the kernel makes a {type(self).__name__}. Use prove, induct or assume.")


@dataclass(frozen=True, eq=False, repr=False)
class Step(_Sealed):
    rule: str
    name: str
    formula: Term
    uses: tuple[Step, ...] = ()
    unfold: tuple[Quantity, ...] = ()

    def __repr__(self) -> str:
        return f"{self.name or self.rule}: {self.formula}"

    def of(self, **values: Operand) -> Step:
        """Return the instance of this fact with each variable named in `values` replaced by its value."""
        return Step(_SEAL, "instance", "", self.formula.where(**values), (self,))

    def for_all(self, *names: str) -> Step:
        """Return this fact with the variables in `names` universally quantified, for Z3 to instantiate."""
        return Step(
            _SEAL, "instance", "", forall(*map(self.formula.get_variable, names), self.formula), (self,)
        )


def prove(name: str, goal: Operand, using: Sequence[Step] = (), unfold: Sequence[Quantity] = ()) -> Step:
    """Return the step `name`, which derives `goal` from the facts in `using` and the definitions in `unfold`.

    The step is valid if Z3 finds the facts and the negation of `goal` unsatisfiable. Raise `TermError` if an
    entry of `using` is not a `Step`, or an entry of `unfold` has no defining term.
    """
    if not all(isinstance(fact, Step) for fact in using):
        raise TermError(
            f"{name}: `using` takes proof steps, such as a claim's `.fact`. "
            "To use a formula without proof, `assume` it."
        )
    if not all(isinstance(quantity, Quantity) and quantity.body is not None for quantity in unfold):
        raise TermError(f"{name}: `unfold` takes quantities that have a defining term.")
    return Step(_SEAL, "solver", name, to_term(goal, BOOL), tuple(using), tuple(unfold))


def definition(use: Term) -> Step:
    """Return the step that the call `use` equals its defining term.

    Raise `TermError` if `use` is not a call of a quantity with a defining term.
    """
    if use.op != "call":
        raise TermError(f"`{use}` is not a use of a quantity.")
    return Step(_SEAL, "definition", "", use == unfold_call(use))


def choice(bound: Term, condition: Term) -> Step:
    """Return the axiom that `choose(bound, condition)` satisfies `condition` if any value does."""
    chosen = substitute_variables(condition, {bound: choose(bound, condition)})
    return Step(_SEAL, "choice", "", implies(exists(bound, condition), chosen))


def extensionality(left: Term, right: Term) -> Step:
    """Return the axiom that the functions `left` and `right` are equal if they agree on all inputs."""
    inputs: list[Term] = []
    for v in get_input_variables(left):
        inputs.append(make_fresh_variable(v.value, v.sort, [left, right, *inputs]))
    pointwise_equality = forall(*inputs, left(*inputs) == right(*inputs))
    return Step(_SEAL, "extensionality", "", implies(pointwise_equality, left == right))


def induction_hypothesis(goal: Term, on: Term, varying: Sequence[Term] = ()) -> Term:
    """Return the formula that `on` is a base case, or that `goal` holds at the predecessor of `on`.

    The base cases are n ≤ 0 and the empty list. `goal` is quantified over the variables in `varying`. Raise
    `TermError` if `on` is not a variable or is in `varying`.
    """
    if on.op != "variable" or on in set(varying):
        raise TermError("induction is on an integer or list variable, which cannot also vary.")
    return build_base_condition(on) | substitute_variables(
        forall(*varying, goal) if varying else goal, {on: build_predecessor(on)}
    )


def induct(name: str, goal: Term, on: Term, step: Step, varying: Sequence[Term] = ()) -> Step:
    """Return the step that proves `goal` by induction on `on`.

    Raise `TermError` unless `step` proves that `induction_hypothesis(goal, on, varying)` implies `goal`.
    """
    if step.formula is not implies(induction_hypothesis(goal, on, varying), goal):
        raise TermError(
            f"{name}: the step must prove implies(induction_hypothesis(goal, on, varying), goal)."
        )
    return Step(_SEAL, "induction", name, goal, (step,))


def compute(name: str, formula: Term) -> Step:
    """Return the step `name`, which decides `formula` by its definitions, in exact or ball arithmetic.

    Raise `TermError` if `formula` has a free variable.
    """
    if formula.free:
        raise TermError(f"{name}: only a formula without variables can be computed.")
    return Step(_SEAL, "computed", name, to_term(formula, BOOL))


def trusted(name: str) -> Step:
    if name not in FACTS:
        raise TermError(f"{name!r} is not one of the trusted facts: {', '.join(FACTS)}. Prove or assume it.")
    return Step(_SEAL, "trusted", name, FACTS[name])


def assume(name: str, formula: Operand) -> Step:
    """Return an open step that asserts `formula` without proof. A theorem that uses it is conditional."""
    return Step(_SEAL, "open", name, to_term(formula, BOOL))


def iter_steps(*proofs: Step) -> Iterator[Step]:
    """Yield `proofs` and each step that they transitively use, once each."""
    return iter_pre_order(proofs[::-1], lambda step: step.uses[::-1])


@cache
def build_obligation(step: Step) -> str:
    """Return the SMT-LIB script that must be unsatisfiable for the solver step `step` to be valid."""
    return translation.build_script(
        translation.expand_definitions([*(fact.formula for fact in step.uses), ~step.formula], step.unfold)
    )


@cache
def find_step_error(step: Step) -> str | None:
    """Return the reason why `step` does not follow from `step.uses`, or None if `step` is valid."""
    if (
        step.rule == "solver"
        and (answer := z3_backend.check_satisfiability(build_obligation(step))) != "unsat"
    ):
        return f"Z3 answers {answer} on “{step.name}”"
    if step.rule == "example":
        return "an example shows a claim only for its own class, so it is no lemma"
    try:
        if step.rule == "computed" and not evaluate_closed_term(step.formula):
            return f"“{step.name}” computes to false"
    except UndecidedError as reason:
        return f"“{step.name}” cannot be computed: {reason}"
    return None


@dataclass(frozen=True, eq=False)
class Theorem(_Sealed):
    statement: Statement
    proof: Step
    trusts: tuple[str, ...]
    open_steps: tuple[str, ...]


@dataclass(frozen=True)
class Rejection:
    reason: str


class Example(Protocol):
    """An assignment to the variables of a statement, found by a search."""

    def decide_condition(self, condition: Term) -> bool | None:
        """Return the truth value of `condition` under this assignment, or None if it is undecided."""


def prove_well_defined(statement: Statement, using: Sequence[Step] = ()) -> Step:
    """Return the step that proves the side conditions of `statement` from `using`.

    The side conditions require that each denominator is non-zero and that each log, root and mean is defined.
    """
    goal = all_of(*compute_side_conditions(statement.formula))
    if len(using) == 1 and using[0].formula is goal:
        return using[0]
    return prove("every denominator is non-zero, and every log, root and mean defined", goal, using)


def certify_statement(
    statement: Statement, proof: Step, example: Example | None = None, defined: Sequence[Step] = ()
) -> Theorem | Rejection:
    """Return a `Theorem` if `proof` is a valid proof of `statement`, and otherwise a `Rejection`.

    The side conditions of `statement` must follow from `defined`. The premises must hold on `example` or, if
    `example` is None, be satisfiable according to Z3.
    """
    if proof.formula is not statement.formula:
        return Rejection("the proof is of another statement")
    all_steps = list(iter_steps(proof, prove_well_defined(statement, defined)))
    if reason := next(filter(None, map(find_step_error, all_steps)), None):
        return Rejection(reason)
    if not _are_premises_satisfiable(all_of(*statement.premises), example):
        return Rejection("no values were found that satisfy the premises")

    def list_step_names(rule: str) -> tuple[str, ...]:
        return tuple(sorted({step.name for step in all_steps if step.rule == rule}))

    return Theorem(_SEAL, statement, proof, list_step_names("trusted"), list_step_names("open"))


def certify_example(statement: Statement, values: Example) -> Theorem | Rejection:
    """Return a `Theorem` if `values` witness the existential `statement`, and otherwise a `Rejection`.

    The theorem trusts the Python functions of the statement's quantities.
    """
    formula = statement.formula
    if formula.free or formula.op != "exists" or values.decide_condition(formula.body) is not True:
        return Rejection("these values do not show it")
    example = Step(_SEAL, "example", "an example", formula)
    return Theorem(_SEAL, statement, example, ("the reference code, run on an example",), ())


def _are_premises_satisfiable(premises: Term, example: Example | None) -> bool:
    if example is not None:
        return example.decide_condition(premises) is True
    # A `sat` answer is sound only if the translation is lossless.
    is_lossy = any(
        subterm.op in ("call", "choose", "/") or subterm.sort.has_constructor("Function")
        for subterm in iter_subterms(premises)
    )
    return not is_lossy and z3_backend.check_satisfiability(translation.build_script([premises])) == "sat"
