"""Tests each decision rule at its threshold, on examples that can be verified manually from the source."""

from fractions import Fraction
from math import ceil, log, sqrt

import pytest

from demur.learners import quantities
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import Boxes, Finite, HalfPlanes, Intervals, Thresholds, Tree
from demur.learners.distributions import Uniform, Weighted, create_uniform_distribution
from demur.learners.game import Round, play
from demur.learners.realizable.alpha import compute_thesis_alpha, compute_voting_alpha

STAR = Tree([-1, 0, 0, 0, 0, 0])


@pytest.fixture(params=[False, True], ids=["fast", "literal"])
def trained_learner(request):
    def train_learner(name, concepts, sample, horizon=None, distribution=None, **parameters):
        learner = LearnerSpec(name, parameters).build(concepts, horizon, distribution, literal=request.param)
        play(learner, [Round(concepts.point(x), y) for x, y in sample])
        return learner

    return train_learner


@pytest.mark.parametrize(("alpha", "prediction"), [("3/2", 0), (2, 0), ("201/100", None)])
def test_leave_one_out_predicts_once_a0_reaches_alpha(trained_learner, alpha, prediction):
    learner = trained_learner("leave-one-out", STAR, [(1, 0), (2, 0), (2, 0)], alpha=alpha)
    assert learner.figures(3) == {"γ": 2, "a₀": 2}
    assert learner.predict(3) == prediction


def test_leave_one_out_excludes_negatives_forced_by_a_positive(trained_learner):
    tree = Tree([-1, 0, 0, 0, 3, 3])
    learner = trained_learner("leave-one-out", tree, [(1, 0), (2, 0), (3, 1)], alpha=2)
    assert learner.figures(4) == {"γ": 1, "a₀": 1}
    assert [learner.predict(x) for x in (0, 1, 4)] == [1, 0, None]


def test_leave_one_out_predicts_the_label_of_its_reference(trained_learner):
    learner = trained_learner(
        "leave-one-out", Finite(["111", "011", "101", "110"]), [(0, 1)], alpha=1, reference="111"
    )
    assert learner.predict(1) == 1


def test_gamma_on_thresholds_is_the_largest_positive_and_the_negatives():
    sample = [(Fraction(i, 10), int(i <= 3)) for i in range(1, 8)]
    assert quantities.gamma_set(Thresholds(), sample) == {Fraction(i, 10) for i in range(3, 8)}


@pytest.mark.parametrize("alpha", [1, Fraction(5, 2), 4])
def test_descending_negatives_cause_mistakes_only_for_two_sided_rule(trained_learner, alpha):
    rounds = [Round(Fraction(1, t), 0) for t in range(1, 11)]
    assert play(
        trained_learner("leave-one-out-two-sided", Thresholds(), [], alpha=alpha), rounds
    ).mistakes == 10 - ceil(alpha)
    assert play(trained_learner("leave-one-out", Thresholds(), [], alpha=alpha), rounds).mistakes == 0


def test_two_sided_rule_predicts_zero_on_tie(trained_learner):
    learner = trained_learner("leave-one-out-two-sided", Tree([-1, -1, 1]), [(0, 0), (2, 0)], alpha=1)
    assert (learner.figures(1), learner.predict(1)) == ({"γ": 2, "a₀": 1, "a₁": 1}, 0)


@pytest.mark.parametrize(("alpha", "prediction"), [(2, 0), ("5/2", None)])
def test_box_witnesses_count_repeated_rounds_and_include_coordinate_of_x(trained_learner, alpha, prediction):
    sample = [((0, 0), 1), ((2, 9), 0), ((2, 9), 0), ((0, -9), 0), ((3, 9), 0)]
    learner = trained_learner("box-evidence", Boxes(), sample, alpha=alpha)
    assert (learner.figures((2, 0))["witnesses"], learner.predict((2, 0))) == (2, prediction)


def test_box_evidence_is_removed_after_causing_a_mistake(trained_learner):
    learner = trained_learner("box-evidence", Boxes(), [((0, 0), 1), ((2, 9), 0)], alpha=1)
    assert play(learner, [Round((2, 0), 1), Round((3, 0), 1), Round((1, 0), 1)]).predictions == (0, None, 1)


def test_round_counts_as_one_witness_for_multiple_coordinates(trained_learner):
    learner = trained_learner("box-evidence", Boxes(3), [((0, 0, 0), 1), ((1, 1, 9), 0)], alpha=2)
    assert learner.predict((2, 2, 0)) is None


def test_learners_predict_default_label_until_required_labels_occur(trained_learner):
    rounds = [Round((0, 0), 0), Round((1, 1), 1), Round((5, 5), 1)]
    assert play(trained_learner("box-evidence", Boxes(), [], alpha=1), rounds).predictions == (0, 0, None)
    rounds = [Round((0, 0), 1), Round((1, 1), 0), Round((5, 0), 1)]
    assert play(trained_learner("pair-votes", HalfPlanes(), [], alpha=1), rounds).predictions == (0, 1, None)


@pytest.mark.parametrize("label", [0, 1])
@pytest.mark.parametrize(("alpha", "predicts"), [(0, True), ("9/10", True), (1, False)])
def test_votes_must_exceed_alpha(trained_learner, label, alpha, predicts):
    sample = [((0, -9), 1 - label), ((0, 0), label), ((1, 1), label), ((1, 1), label)]
    learner = trained_learner("pair-votes", HalfPlanes(), sample, alpha=alpha)
    assert learner.figures((2, 4)) == {f"votes for {label}": 1, f"votes for {1 - label}": 0}
    assert learner.predict((2, 4)) == (label if predicts else None)


def test_pair_votes_predicts_zero_on_tie(trained_learner):
    sample = [((0, 10), 1), ((1, 9), 1), ((0, -10), 0), ((1, -9), 0)]
    learner = trained_learner("pair-votes", HalfPlanes(), sample, alpha=0)
    assert (learner.figures((200, 0)), learner.predict((200, 0))) == ({"votes for 0": 1, "votes for 1": 1}, 0)


@pytest.mark.parametrize(("masses", "prediction"), [([2, 2, 1, 0], None), ([2, 2, "99/100", "1/100"], 0)])
def test_shattering_abstains_when_both_labels_retain_three_fifths_of_rho(trained_learner, masses, prediction):
    # If point 4 has label 0, points 0 and 2 remain unforced. If it has label 1, points 1 and 2 do.
    concepts = Finite(["00000", "10100", "00011", "01111"])
    distribution = Weighted(range(4), [Fraction(mass) / 5 for mass in masses])
    learner = trained_learner("shattering", concepts, [], 100, distribution)
    learner.enter_level(1)
    assert learner.predict(4) == prediction


def test_shattering_predicts_larger_rho_and_decrements_level_at_threshold(trained_learner):
    learner = trained_learner("shattering", Thresholds(), [], 4, Uniform())
    assert [learner.predict(Fraction(i, 4)) for i in (1, 2, 3)] == [1, 0, 0]
    learner.update(Fraction(26, 100), 0)
    assert learner.k == 1
    learner.update(Fraction(1, 4), 0)
    assert (learner.k, learner.predict(Fraction(1, 8))) == (0, None)


def test_shattering_decrements_level_once_per_round(trained_learner):
    point_mass = Weighted([Fraction(1)], [1])
    assert [trained_learner("shattering", Intervals(), [(1, 0)] * n, 9, point_mass).k for n in range(4)] == [
        2,
        1,
        0,
        0,
    ]


def test_repeated_draws_are_not_shattered():
    cube = Finite(["00", "01", "10", "11"])
    assert quantities.rho(cube, create_uniform_distribution(cube), 2) == Fraction(1, 2)
    assert quantities.rho(Intervals(), Uniform(), 2, [(Fraction(1, 3), 0)]) == Fraction(5, 9)


def test_cal_predicts_with_one_concept_when_budget_is_exhausted(trained_learner):
    rounds = [Round(Fraction(x), y) for x, y in [("1/4", 1), ("1/8", 1), ("3/4", 0), ("1/2", 1), ("1/2", 1)]]
    assert play(trained_learner("disagreement", Thresholds(), []), rounds).predictions == (
        None,
        1,
        None,
        None,
        1,
    )
    assert play(trained_learner("disagreement", Thresholds(), [], budget=2), rounds).predictions == (
        None,
        1,
        None,
        0,
        0,
    )


def test_default_alphas_are_exact():
    assert all(compute_thesis_alpha(t) == ceil(sqrt(t / log(t))) for t in range(2, 300))
    assert [compute_voting_alpha(t) for t in (1, 511, 512, 10**30)] == [1, 4085, 4096, 10**40]
    assert compute_voting_alpha(16, 3) == 512
