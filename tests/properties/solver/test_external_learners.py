import random
import threading
from fractions import Fraction

import pytest

from demur import InputError, UserCodeError, expected_loss, solve

STAR = {"parents": [-1] * 4, "distribution": ["1/10", "1/5", "3/10", "2/5"], "target": 0, "horizon": 12}


class MinimalLearner:
    """The `leave-one-out` learner on a star, without `copy()` or `state()`."""

    def __init__(self, alpha=2):
        self.alpha, self.negatives, self.positive = alpha, set(), None

    def predict(self, x):
        if self.positive is not None:
            return int(x == self.positive)
        return 0 if x in self.negatives or len(self.negatives) >= self.alpha else None

    def update(self, x, y):
        if y:
            self.positive = x
        else:
            self.negatives.add(x)


class LearnerWithState(MinimalLearner):
    def state(self):
        return frozenset(self.negatives), self.positive


class UnpicklableLearner(MinimalLearner):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class PredictionCachingLearner(LearnerWithState):
    def predict(self, x):
        self.last = super().predict(x)
        return self.last

    def update(self, x, y):
        if self.last != y or len(self.negatives) >= self.alpha:
            super().update(x, y)


@pytest.mark.parametrize(
    ("learner", "horizon"),
    [(MinimalLearner, 30), (LearnerWithState, 30), (PredictionCachingLearner, 9), (UnpicklableLearner, 4)],
)
def test_black_box_value_equals_built_in_learner_value(learner, horizon):
    game = STAR | {"horizon": horizon}
    assert solve(learner=learner, **game).exact == solve(learner="leave-one-out", alpha=2, **game).exact


class StateOmitsNegatives(MinimalLearner):
    def state(self):
        return len(self.negatives), self.positive


class StateOmitsRoundCount(LearnerWithState):
    rounds = 0

    def predict(self, x):
        return None if self.rounds == 10 else super().predict(x)

    def update(self, x, y):
        self.rounds += 1
        super().update(x, y)


class StateOmitsRepeatCount(LearnerWithState):
    repeats, last = 0, None

    def predict(self, x):
        return 1 if self.repeats >= 8 else super().predict(x)

    def update(self, x, y):
        self.repeats, self.last = (self.repeats + 1 if x == self.last else 1), x
        super().update(x, y)


class StateOmitsFirstPoint(LearnerWithState):
    first = None

    def predict(self, x):
        return None if self.first == 3 and len(self.negatives) == 3 else super().predict(x)

    def update(self, x, y):
        self.first = x if self.first is None else self.first
        super().update(x, y)


@pytest.mark.parametrize(
    "learner", [StateOmitsNegatives, StateOmitsRoundCount, StateOmitsRepeatCount, StateOmitsFirstPoint]
)
def test_solve_rejects_an_incomplete_state_method(learner):
    with pytest.raises(UserCodeError, match=r"test_external_learners.py.*state\(\) hides"):
        solve(learner=learner, **STAR)


def test_expected_loss_rejects_an_incomplete_state_method():
    with pytest.raises(UserCodeError, match="hides"):
        expected_loss(learner=StateOmitsRoundCount, **STAR)


def test_solve_rejects_a_random_learner():
    class RandomLearner(LearnerWithState):
        def predict(self, x):
            return random.getrandbits(1)

    with pytest.raises(UserCodeError, match="random"):
        solve(learner=RandomLearner, **STAR)


class HistoryStoringLearner(MinimalLearner):
    history = ()

    def update(self, x, y):
        self.history += (x,)


@pytest.mark.parametrize(
    ("keys", "expected_message"),
    [
        ({"learner": HistoryStoringLearner, "max_states": 500}, r"more than 500 states.*hashable state\(\)"),
        ({"parents": [-1] * 40, "distribution": "uniform", "horizon": 50, "max_states": 100_000}, "a sample"),
        ({"horizon": 10**6}, "digits.*--fast"),
        ({"horizon": 10**11, "fast": True}, "shorter horizon"),
        ({"parents": [-1] * 6000, "distribution": "uniform"}, "6,000 points"),
        ({"noise": Fraction(1, 10)}, "without noise"),
        ({"distribution": None}, "finitely many points"),
        ({"horizon": None}, "horizon"),
        ({"objective": "mistake"}, "mistakes"),
    ],
)
def test_solver_input_errors_include_the_fix(keys, expected_message):
    with pytest.raises(InputError, match=expected_message):
        solve(**STAR | {"learner": "disagreement"} | keys)
