"""The `Claim` type: a statement with its source, proof and search hints. Creating a claim runs no check."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from demur.claims.engine.budget import AUTOMATIC_PROOF, DEFAULT_SECONDS, Budget
from demur.internal.errors import InputError
from demur.internal.import_scope import record_object
from demur.internal.suggestions import format_unknown_name
from demur.internal.user_code import format_location
from demur.properties.falsifier.hints import Hint, Hints
from demur.symbolic.automation.auto import find_automatic_proof
from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.statement import Statement, statement
from demur.symbolic.syntax.terms import Operand, Term
from demur.symbolic.tactics import Tactic

VERDICTS = ("proved", "conditional", "refuted", "bounded", "tested", "unknown", "unsatisfiable", "error")
KINDS = ("theorem", "lemma", "step", "variant")


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    statement: Statement
    says: str
    source: str
    kind: str
    headline: str | None
    note: str
    proof: Step | None
    defined: tuple[Step, ...]
    twin: Statement | None
    hints: Hints
    repair: Claim | None
    expect: str | None
    file: str
    line: int

    def __post_init__(self) -> None:
        record_object(self)

    @property
    def location(self) -> str:
        return format_location(self.file, self.line)

    @property
    def is_bundled(self) -> bool:
        return Path(self.file).is_relative_to(Path(__file__).parent)

    @property
    def tries_automatic_proof(self) -> bool:
        return self.proof is None and self.expect in (None, "proved")

    @cached_property
    def refutation_target(self) -> Statement:
        """The statement for the search to refute.

        This is the negation of `statement` if `statement` is a closed existential formula and `proof` is
        None, and otherwise `statement` itself.
        """
        return _build_refutation_target(self.statement) if self.proof is None else self.statement

    @property
    def fact(self) -> Step:
        """The proof of this claim, as a lemma that the kernel checks with each proof that uses the lemma.

        This is `proof` or, if `proof` is None, an automatic proof. Raises `InputError` if no automatic proof
        is found in `DEFAULT_SECONDS` of CPU time.
        """
        attempt = partial(find_automatic_proof, self.id, self.statement.formula)
        if proof := self.proof or Budget(DEFAULT_SECONDS).run_phase(AUTOMATIC_PROOF, attempt):
            return proof
        raise InputError(f"{self.id} has no proof to reuse. Give it one, or `assume` its formula.")


def claim(
    id: str,
    stated: Statement | None = None,
    *,
    given: Sequence[Operand] = (),
    then: Operand | None = None,
    says: str = "",
    source: str = "",
    kind: str = "lemma",
    headline: str | None = None,
    note: str = "",
    proof: Step | Tactic | None = None,
    defined: Sequence[Step] = (),
    twin: Statement | None = None,
    hints: Mapping[str, Hint] | None = None,
    propose: Callable[[], Iterable[Mapping[str, Any]]] | None = None,
    effort: float = 1,
    repair: Claim | None = None,
    expect: str | None = None,
) -> Claim:
    """Return the claim `id`: for all values that satisfy every premise in `given`, `then` holds.

    stated: a `Statement` to use instead of `then`; `given` adds premises to it.
    says, source, note: the claim in words, its location in the source, and a remark for the report.
    kind: "theorem", "lemma", "step" of a proof, or a "variant" that the source does not assert.
    headline: the id of the theorem that the claim supports.
    proof: a step that proves or implies the statement, or a tactic such as `by(...)`.
    defined: the facts that show each denominator non-zero and each log, root and mean defined.
    twin: a slightly altered, false statement. The proof is accepted only if the twin is refuted.
    hints: the values to try, by variable name: a list, a Hypothesis strategy, or a function of other
        variables that returns one. `propose` yields values for all variables at once. Both only supply
        candidates.
    effort: a factor on the number of cases searched; lower it if one case is slow.
    expect: the expected verdict, for detecting a change. Any value but "proved" skips the automatic proof.
    """
    if stated is None and then is not None:
        stated = statement([], then)
    elif stated is None or then is not None:
        raise InputError(f"{id}: give either a statement or `then`.")
    for name, values, expected_type, advice in (
        ("the second argument", [stated], Statement, "Give a formula as `then=`."),
        ("`twin`", [twin], Statement, "Write statement([premises], conclusion)."),
        ("`defined`", defined, Step, "Prove or assume each formula."),
        ("`repair`", [repair], Claim, "Create it with claim(...)."),
    ):
        if not all(value is None or isinstance(value, expected_type) for value in values):
            raise InputError(f"{id}: {name} takes a {expected_type.__name__.lower()}. {advice}")
    for category, value, allowed_values in (
        ("kind", kind, KINDS),
        ("verdict", expect or VERDICTS[0], VERDICTS),
    ):
        if value not in allowed_values:
            raise InputError(f"{id}: {format_unknown_name(category, value, allowed_values)}")
    full_statement = statement([*stated.premises, *given], stated.conclusion)
    names = [v.value for v in _build_refutation_target(full_statement).variables]
    if twin is not None and proof is None and _build_refutation_target(full_statement) is not full_statement:
        raise InputError(f"{id}: a claim that an example proves has no proof for `twin` to test. Remove it.")
    if duplicate_names := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"{id}: two variables of different sorts are named {duplicate_names[0]}. Rename one."
        )
    for name in hints or ():
        if name not in names:
            raise InputError(f"{id}: {format_unknown_name('variable', name, names)}")
    caller = sys._getframe(1)
    return Claim(
        id,
        full_statement,
        says,
        source,
        kind,
        headline,
        note,
        _resolve_proof(id, full_statement, proof),
        tuple(defined),
        twin,
        Hints(dict(hints or {}), propose, effort),
        repair,
        expect,
        caller.f_code.co_filename,
        caller.f_lineno,
    )


def _build_refutation_target(claim_statement: Statement) -> Statement:
    if claim_statement.formula.free or claim_statement.formula.op != "exists":
        return claim_statement
    *premises, last_premise = statement([claim_statement.formula.body], True).premises
    return Statement(tuple(premises), ~last_premise)


def _resolve_proof(id: str, claim_statement: Statement, proof: Step | Tactic | None) -> Step | None:
    if proof is None:
        return None
    step = proof(id, claim_statement.formula) if callable(proof) and not isinstance(proof, Term) else proof
    if not isinstance(step, Step):
        raise InputError(
            f"{id}: `proof` takes a step or a tactic. Write by(...) or auto(...), with the brackets. "
            "To use another claim, give its `.fact`."
        )
    return step if step.formula is claim_statement.formula else prove(id, claim_statement.formula, [step])
