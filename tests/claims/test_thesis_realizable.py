"""Tests that the claims on Algorithms 3 and 4 are refuted for mutated learners or without a premise."""

from dataclasses import replace

import pytest

from demur.claims.engine.check import check
from demur.claims.thesis import (
    lemma_2_30,
    lemma_2_33,
    lemma_2_33_proof,
    theorem_2_37_attackable,
    theorem_2_37_evidence,
)
from demur.learners.incremental.box_witnesses import SortedEvidence
from demur.learners.realizable.box_evidence import BoxEvidence
from demur.learners.realizable.leave_one_out import LeaveOneOut
from demur.symbolic import kernel
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax.terms import all_of, implies
from demur.symbolic.theories import trees
from demur.symbolic.theories.learning import F, f


def check_without_proof(claim, fixtures):
    (result,) = check(replace(claim, proof=None, expect="tested"), fixtures=fixtures, workers=1)
    return result.verdict


@pytest.mark.parametrize(
    ("learner", "shift", "claim"),
    [
        (LeaveOneOut, -1, lemma_2_30.lemma_2_30),
        (LeaveOneOut, 1, lemma_2_33.no_twins),
        (BoxEvidence, -1, theorem_2_37_evidence.retired),
    ],
    ids=["predicts on a₀ = α − 1", "abstains on a₀ = α", "predicts on α − 1 witnesses"],
)
def test_learner_with_off_by_one_threshold_is_refuted(learner, shift, claim, monkeypatch, tmp_path):
    original_init = learner.__init__

    def init_with_shifted_threshold(self, *arguments):
        original_init(self, *arguments)
        vars(self)["_min_witnesses" if learner is BoxEvidence else "_min_size"] += shift

    monkeypatch.setattr(learner, "__init__", init_with_shifted_threshold)
    assert check_without_proof(claim, tmp_path) == "refuted"


def test_learner_without_evidence_removal_is_refuted(monkeypatch, tmp_path):
    monkeypatch.setattr(SortedEvidence, "count_witnesses", lambda self, x: self._negative_count)
    assert check_without_proof(theorem_2_37_evidence.retired, tmp_path) == "refuted"


@pytest.mark.parametrize(
    ("lemma", "dropped"),
    [
        (trees.chain, trees.tree_like(F, f)),
        (lemma_2_33_proof.drops_lowest, trees.twin_free(F, f)),
        (lemma_2_33_proof.later_counts, ~lemma_2_33_proof.is_positive_point(trees.v)),
        (theorem_2_37_attackable.between_serves, theorem_2_37_attackable.has_ends),
    ],
    ids=["VC dimension 1", "no twins", "v is negative", "the target is a box"],
)
def test_lemma_fails_with_premise_removed(lemma, dropped):
    premises, conclusion = lemma.formula.arguments
    remaining_premises = [premise for premise in premises.arguments if premise is not dropped]
    assert len(remaining_premises) == len(premises.arguments) - 1
    weakened = kernel.prove(
        "weakened", implies(all_of(*remaining_premises), conclusion), lemma.uses, lemma.unfold
    )
    assert kernel.find_step_error(lemma) is None
    assert (
        z3_backend.check_satisfiability(kernel.build_obligation(weakened), z3_backend.ATTEMPTS[:2]) != "unsat"
    )
