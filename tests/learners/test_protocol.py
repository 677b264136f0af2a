"""Tests of `play_round` and of the loss functions that all engines share."""

from fractions import Fraction
from unittest.mock import Mock, call

import pytest

from demur.internal.errors import InputError
from demur.learners.protocol import (
    Loss,
    Objective,
    compute_expected_excess,
    compute_loss,
    count_mistakes,
    iter_predictions,
    play_round,
)


@pytest.mark.parametrize(
    ("prediction", "on_draw", "on_injection"),
    [(1, Loss.NONE, Loss.NONE), (0, Loss.MISTAKE, Loss.MISTAKE), (None, Loss.ABSTENTION, Loss.NONE)],
)
def test_abstention_has_zero_loss_only_on_injection(prediction, on_draw, on_injection):
    assert (compute_loss(prediction, 1), compute_loss(prediction, 1, injected=True)) == (
        on_draw,
        on_injection,
    )


def test_objective_includes_its_losses():
    included = {str(objective): list(filter(objective.includes_loss, Loss)) for objective in Objective}
    assert included == {
        "mistakes": [Loss.MISTAKE],
        "abstentions": [Loss.ABSTENTION],
        "total": [Loss.MISTAKE, Loss.ABSTENTION],
    }


def test_unknown_objective_is_input_error():
    with pytest.raises(InputError, match="total"):
        Objective.from_name("totl")


def test_expected_excess_subtracts_flips_on_abstained_rounds():
    excess = [compute_expected_excess(prediction, 1, Fraction(1, 10)) for prediction in (1, 0, None)]
    assert excess == [0, Fraction(4, 5), Fraction(-1, 10)]


def test_count_mistakes_ignores_abstentions_and_unplayed_rounds():
    assert count_mistakes([0, None, 1], [("a", 1), ("b", 1), ("c", 1), ("d", 0)]) == 1


def test_play_round_predicts_before_update():
    learner = Mock(**{"predict.return_value": 0})
    assert play_round(learner, "a", 1) == 0
    assert learner.mock_calls == [call.predict("a"), call.update("a", 1)]


def test_iter_predictions_yields_before_update():
    learner = Mock(**{"predict.return_value": 0})
    predictions = iter_predictions(learner, [("a", 1)])
    assert (next(predictions), learner.mock_calls) == (0, [call.predict("a")])
    assert (list(predictions), learner.mock_calls[1:]) == ([], [call.update("a", 1)])
