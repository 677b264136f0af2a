"""Derivation of a learner's mistake and abstention bounds from a potential and an attackable-point bound."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from demur.claims.claim import Claim, claim
from demur.internal.errors import InputError
from demur.internal.suggestions import format_unknown_name
from demur.properties.falsifier.hints import Hint
from demur.properties.guarantees.expected_loss import (
    abstention_bound,
    never_abstains_on_seen,
    prove_abstentions_by_attackable,
)
from demur.properties.guarantees.schemas import attackable_bound, mistake_bound, on_points_of, potential_step
from demur.symbolic.kernel import Step, assume
from demur.symbolic.syntax.statement import Statement, statement
from demur.symbolic.syntax.substitution import apply_term_builder
from demur.symbolic.syntax.terms import Operand, Term, empty, to_term
from demur.symbolic.tactics import Tactic, by
from demur.symbolic.theories.learning import H, L, S, T, attack, mistakes, realizable, target, x, y
from demur.symbolic.theories.novelty import capped_harmonic
from demur.symbolic.theories.potentials import divided, mistakes_by_potential

type Proof = Step | Tactic | Claim

LEMMAS = ("potential", "nonnegative", "attackable", "repeats")
_SHORT_HORIZONS = range(1, 7)
_RESERVED_VARIABLE_NAMES = frozenset(v.value for v in (H, S, attack, target, x, y))


@dataclass(frozen=True)
class _Derivation:
    id: str
    concepts: Term
    learner: Term
    given: tuple[Operand, ...]
    proofs: Mapping[str, Proof]
    hints: Mapping[str, Hint]

    def create_claim(self, name: str, claim_statement: Statement, says: str, proof: Proof | None) -> Claim:
        if L.value in {v.value for v in claim_statement.variables}:
            claim_statement = claim_statement.where(L=self.learner)
        defaults = {"T": _SHORT_HORIZONS} if name == "abstentions" else {}
        names = {v.value for v in claim_statement.variables}
        return claim(
            f"{self.id}/{name}",
            claim_statement,
            says=says,
            kind="lemma" if name in LEMMAS else "theorem",
            proof=proof.fact if isinstance(proof, Claim) else proof,
            hints={key: hint for key, hint in {**defaults, **self.hints}.items() if key in names},
        )

    def create_lemma(self, name: str, lemma_statement: Statement, says: str) -> tuple[Claim, Step]:
        """Return the claim of the lemma `name`, and a step that asserts `lemma_statement`.

        The step is `proofs[name]` if that is given, and otherwise an open step.
        """
        lemma = self.create_claim(name, lemma_statement, says, self.proofs.get(name))
        return lemma, lemma.proof or assume(lemma.id, lemma.statement.formula)


def _derive_mistake_claims(
    derivation: _Derivation, potential: Callable[[Term], Operand], drop: Operand, rise: Operand
) -> list[Claim]:
    concepts, learner, given = derivation.concepts, derivation.learner, derivation.given
    history = on_points_of(concepts)(H)
    step_lemma, step_proof = derivation.create_lemma(
        "potential",
        potential_step(concepts, potential, drop, rise, given),
        f"The potential rises by at most {rise} a round, less {drop} on a mistake.",
    )
    nonnegative_lemma, nonnegative_proof = derivation.create_lemma(
        "nonnegative",
        statement([*given, realizable(concepts, history)], apply_term_builder(potential, history) >= 0),
        "The potential is never negative.",
    )
    budget = apply_term_builder(potential, empty(history.sort)) + rise * T
    drop_is_positive = to_term(drop) > 0
    premises = [*given, drop_is_positive] if drop_is_positive.free else given
    bound = derivation.create_claim(
        "mistakes",
        mistake_bound(concepts, lambda T: budget / drop, list(dict.fromkeys(map(to_term, premises)))),
        "The potential's first value and its rises pay for every mistake.",
        by(
            mistakes_by_potential(step_proof, concepts, learner, potential, drop, rise, given),
            nonnegative_proof,
            divided.of(drop=drop, paid=mistakes(learner, history), budget=budget),
        ),
    )
    return [step_lemma, nonnegative_lemma, bound]


def _derive_abstention_claims(derivation: _Derivation, k: Operand) -> list[Claim]:
    concepts, given = derivation.concepts, derivation.given
    attackable_lemma, attackable_proof = derivation.create_lemma(
        "attackable",
        attackable_bound(concepts, k, given),
        f"At most {k} points of any sample are attackable.",
    )
    repeats_lemma, repeats_proof = derivation.create_lemma(
        "repeats",
        never_abstains_on_seen(concepts, given),
        "The learner does not abstain on a point it has seen.",
    )
    bound = derivation.create_claim(
        "abstentions",
        abstention_bound(concepts, lambda T: capped_harmonic(k, T), given, measurable=True),
        f"The learner abstains on at most Σ min(1, k/i) draws in expectation, with k = {k}.",
        prove_abstentions_by_attackable(
            "exchangeability",
            concepts,
            derivation.learner,
            k,
            given,
            attackable=attackable_proof,
            seen_point_proof=repeats_proof,
        ),
    )
    return [attackable_lemma, repeats_lemma, bound]


def derive(
    id: str,
    concepts: Term,
    learner: Term,
    *,
    potential: Callable[[Term], Operand] | None = None,
    drop: Operand = 1,
    rise: Operand = 1,
    attackable: Operand | None = None,
    given: Sequence[Operand] = (),
    proofs: Mapping[str, Proof] | None = None,
    hints: Mapping[str, Hint] | None = None,
) -> list[Claim]:
    """Return the claims `id/mistakes` and `id/abstentions` for `learner`, and the lemmas that imply them.

    `potential` gives the lemmas `potential` and `nonnegative`, and the bound (initial potential +
    rise·T)/drop. `attackable` = k gives the lemmas `attackable` and `repeats`, and the bound Σ min(1, k/i)
    under the premise `measurable_attacks`.

    `proofs` maps lemma names to proofs. A lemma without one is searched and assumed, which makes its bound
    conditional.
    """
    if not (isinstance(concepts, Term) and isinstance(learner, Term)):
        raise InputError(f"{id}: the class and the learner must be terms. Use the_class and the_learner.")
    if potential is None and attackable is None:
        raise InputError(f"{id}: there is nothing to derive from. Give `potential`, `attackable` or both.")
    if potential is not None and (isinstance(potential, Term) or not callable(potential)):
        raise InputError(
            f"{id}: the potential must be a function of the history, as in lambda H: gamma(F, f, H)."
        )
    if not isinstance(drop, Term) and drop <= 0:
        raise InputError(f"{id}: `drop` must be positive, not {drop}.")
    operands = [concepts, learner, drop, rise, 0 if attackable is None else attackable, *given]
    if reserved_names := sorted(
        _RESERVED_VARIABLE_NAMES & {v.value for part in operands for v in to_term(part).free}
    ):
        raise InputError(
            f"{id}: the lemmas range over {reserved_names[0]}, so the bounds and premises cannot use it."
        )
    derivation = _Derivation(id, concepts, learner, tuple(given), proofs or {}, hints or {})
    claims = [] if potential is None else _derive_mistake_claims(derivation, potential, drop, rise)
    claims += [] if attackable is None else _derive_abstention_claims(derivation, attackable)
    lemmas = [name for name in LEMMAS if any(derived_claim.id == f"{id}/{name}" for derived_claim in claims)]
    variables = sorted({v.value for derived_claim in claims for v in derived_claim.statement.variables})
    for category, names, allowed_names in (
        ("lemma", derivation.proofs, lemmas),
        ("variable", derivation.hints, variables),
    ):
        if unknown_names := [name for name in names if name not in allowed_names]:
            raise InputError(f"{id}: {format_unknown_name(category, unknown_names[0], allowed_names)}")
    caller = sys._getframe(1)
    return [
        replace(derived_claim, file=caller.f_code.co_filename, line=caller.f_lineno)
        for derived_claim in claims
    ]
