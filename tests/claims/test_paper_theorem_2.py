"""Tests that the sharp bound of the paper's Theorem 2 is attained, and that mutated learners are refuted."""

from dataclasses import replace

import pytest

from demur.claims.engine.check import check
from demur.claims.ours.voting_in_space import build_moment_curve, build_projection_attack
from demur.claims.paper import theorem_2_attackable, theorem_2_mistakes
from demur.claims.paper.theorem_2_attackable import build_parabola_sample
from demur.learners.attackable import attackable_points
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import HalfPlanes, HalfSpaces
from demur.learners.realizable.voting import PairVotes, SubsetVotes
from demur.properties.guarantees.pair_votes import MAX_ATTACKABLE
from demur.symbolic import kernel
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.syntax.terms import all_of, implies
from demur.symbolic.theories import plane
from demur.symbolic.theories.learning import alpha


@pytest.mark.parametrize(
    ("votes", "expected_count"), [(0, 6), (1, 8), (2, 10), (3, 12), (4, 12), (5, 14), (18, 22)]
)
def test_two_parabolas_attain_the_sharp_bound(votes, expected_count):
    assert Valuation({alpha: votes}).evaluate(MAX_ATTACKABLE) == expected_count
    learner = LearnerSpec("pair-votes", {"alpha": votes})
    points = build_parabola_sample(votes, expected_count // 2)
    assert (
        len(attackable_points(learner, HalfPlanes(), HalfPlanes().parse_target((0, 1, 0)), points, tries=0))
        == expected_count
    )


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_moment_curve_points_are_attackable_for_every_subset_size(size):
    points = build_moment_curve(5)
    for x in points:
        learner = SubsetVotes(HalfSpaces(3), 0, size)
        for z in build_projection_attack(points, x):
            learner.update(z, int(z[0] >= 1))
        assert learner.predict(x) is None


@pytest.mark.parametrize(
    ("shift", "claim"),
    [(-1, theorem_2_mistakes.votes_spent), (1, theorem_2_attackable.sharp_total)],
    ids=["predicts on α votes", "abstains on α + 1 votes"],
)
def test_learner_with_off_by_one_threshold_is_refuted(shift, claim, monkeypatch, tmp_path):
    def init_with_shifted_threshold(self, concepts, alpha):
        SubsetVotes.__init__(self, concepts, max(alpha + shift, 0))

    monkeypatch.setattr(PairVotes, "__init__", init_with_shifted_threshold)
    (result,) = check(replace(claim, proof=None), fixtures=tmp_path, workers=1)
    assert result.verdict == "refuted"


def test_orientation_lemma_fails_with_negated_premise():
    lemma = plane.shielded_by_leaning
    premises, shielded = lemma.formula.arguments
    *heights, same_way = premises.arguments
    flipped = kernel.prove(
        "flipped", implies(all_of(*heights, ~same_way), shielded), lemma.uses, lemma.unfold
    )
    assert kernel.find_step_error(lemma) is None
    assert kernel.find_step_error(flipped) is not None
