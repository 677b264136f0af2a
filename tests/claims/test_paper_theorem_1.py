"""Tests that the defining terms of Theorem 1's game give the same expected error as the solver."""

import random
from itertools import product

import pytest

from demur import optimal_loss, tree_adversary
from demur.claims.paper.theorem_1_definitions import L, cautious, expected_error, h, leaf_paths, x
from demur.claims.paper.theorem_1_game import block_value
from demur.claims.paper.theorem_1_sums import OPTIMUM
from demur.learners.classes import Paths
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.theories.index_lists import B, prefix, theta


def compute_expected_error(learner, adversary):
    """Return the expected error of `learner`, summed over each hidden state and transcript of `adversary`."""

    def compute_remaining_error(state, history):
        if len(history) == adversary.horizon:
            return 0
        expected = 0
        for probability, (point, label, injected) in adversary.play(state, len(history) + 1):
            prediction = learner(history, point)
            loss = not injected if prediction is None else prediction != label
            expected += probability * (loss + compute_remaining_error(state, (*history, (point, label))))
        return expected

    return sum(
        probability * compute_remaining_error(state, ()) for state, probability in adversary.prior.items()
    )


@pytest.mark.parametrize(("arity", "seed"), [(1, 0), *((2, seed) for seed in range(8))])
def test_expected_error_definition_matches_game(arity, seed):
    def predict_label(history, point):
        seen = [(node, int(label)) for node, label in history]
        return random.Random(f"{seed} {seen} {point}").choice((0, 1, None))

    defined = Valuation({L: predict_label, B: arity}, by_definition=True).evaluate(expected_error(L, B))
    assert defined == compute_expected_error(predict_label, tree_adversary(arity))


@pytest.mark.parametrize("arity", [1, 2, 3, 4])
def test_proved_optimum_matches_solver(arity):
    values = Valuation({B: arity}, by_definition=True)
    assert (
        values.evaluate(OPTIMUM) == values.evaluate(B * block_value(B)) == optimal_loss(tree_adversary(arity))
    )


def test_cautious_learner_attains_optimum():
    learner = Valuation({B: 2}).evaluate(cautious(B))
    assert compute_expected_error(learner, tree_adversary(2)) == optimal_loss(tree_adversary(2))


def test_a_concept_of_the_class_labels_the_prefixes_of_its_leaf():
    paths = Paths(3, 3, leaves_only=True)
    for leaf, node in product(product(range(3), repeat=3), paths.domain):
        assert Valuation({x: node, theta: leaf}).evaluate(prefix(x, theta)) == paths.label(leaf, node)


def test_leaf_paths_definition_matches_paths_class(monkeypatch):
    paths = Valuation({B: 2}).evaluate(leaf_paths(B))
    monkeypatch.setattr(quantifiers, "_list_values", lambda sort, model: paths.domain)
    members = 0
    for labels in product((0, 1), repeat=len(paths.domain)):
        sample = tuple(zip(paths.domain, labels, strict=True))
        defined = Valuation({B: 2, h: Table(sample, 0)}).evaluate(unfold_call(leaf_paths(B))(h))
        assert defined == paths.consistent(sample)
        members += defined
    assert members == 4
