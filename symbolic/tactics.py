"""Untrusted wrappers around the kernel's proof rules."""

from collections.abc import Callable, Sequence

from demur.symbolic.kernel import Step, induct, induction_hypothesis, prove
from demur.symbolic.syntax.quantity import Quantity
from demur.symbolic.syntax.terms import Term, implies, iter_subterms

type Tactic = Callable[[str, Term], Step]
"""A function from a step name and a goal to a step that proves the goal."""


def by(*using: Step, unfold: Sequence[Quantity] = ()) -> Tactic:
    """Return the tactic that calls `prove` on a claim's goal with `using` and `unfold`."""
    return lambda name, goal: prove(name, goal, using, unfold)


def by_induction(
    name: str,
    goal: Term,
    on: Term,
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
    varying: Sequence[Term] = (),
) -> Step:
    """Prove `goal` by induction on `on`, with one solver step for the base and inductive cases.

    The facts in `using` may refer to `on.init` or `on - 1`.
    """
    step = prove(
        f"{name} (inductive step)", implies(induction_hypothesis(goal, on, varying), goal), using, unfold
    )
    return induct(name, goal, on, step, varying)


def list_defined_quantities(*formulas: Term) -> list[Quantity]:
    """Return the quantities with a defining term that `formulas` use, directly or transitively."""
    quantities: dict[Quantity, None] = {}
    pending = list(formulas)
    while pending:
        for use in iter_subterms(pending.pop()):
            if use.op == "call" and use.value.body is not None and use.value not in quantities:
                quantities[use.value] = None
                pending.append(use.value.body)
    return list(quantities)
