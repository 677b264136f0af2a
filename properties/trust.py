"""Collects the assumptions that an evaluation depends on, so that its verdict can list them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

EXACT_EVALUATION = "exact evaluation of the real code"
STATISTICAL_TEST = "a statistical test on real games at the full horizon, with error probability at most 1e-9"
EXACT_SOLVER = "the exact solver, which assumes that learners with equal state() behave equally"
LEAF_SYMMETRY = "the learner's symmetry between sibling leaves that it has not seen"
CLOSED_FORM = "a closed form for the noisy game, which is a model of the learner"

_collected: ContextVar[set[str] | None] = ContextVar("collected", default=None)


@contextmanager
def collect_assumptions() -> Iterator[set[str]]:
    """Yield the set to which `record_assumption` adds descriptions inside this context.

    The set of an enclosing `collect_assumptions` context is left unchanged.
    """
    trusts: set[str] = set()
    with _collected.set(trusts):
        yield trusts


def record_assumption(description: str) -> None:
    """Add `description` to the set of the innermost `collect_assumptions` context, if there is one."""
    if (trusts := _collected.get()) is not None:
        trusts.add(description)
