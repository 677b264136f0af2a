import pickle
from collections import Counter
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import pytest

from demur.internal.errors import InputError
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import Thresholds, Tree
from demur.learners.distributions import Uniform, Weighted
from demur.learners.game import Round, play, play_adversarial_game
from demur.learners.protocol import AdversaryModel

HALF = Fraction(1, 2)


class ConstantLearner:
    def __init__(self, prediction=None, alpha=None):
        self.prediction, self.alpha, self.batches, self.rounds = prediction, alpha, 0, 0

    def predict(self, x):
        return self.prediction

    def update(self, x, y):
        self.rounds += 1
        self.batches = self.rounds // 3


def play_game_and_record_views(model, **options):
    observations = []
    spy = SimpleNamespace(move=lambda view: observations.append((view.draw, [y for _, y in view.history])))
    options |= {"rng": Random(0), "distribution": Uniform(), "target": 1, "model": model}
    return observations, play_adversarial_game(ConstantLearner(1), spy, Thresholds(), 5, **options)


def test_transcript_counts_all_mistakes_and_only_uninjected_abstentions():
    rounds = [Round(0, 1), Round(0, 1, injected=True), Round(1, 0, injected=True)]
    assert [(t.mistakes, t.abstentions) for t in (play(ConstantLearner(a), rounds) for a in (None, 0))] == [
        (0, 1),
        (2, 0),
    ]


def test_view_includes_draw_only_for_peeking_adversary():
    observations, transcript = play_game_and_record_views(AdversaryModel.PEEKING)
    assert [draw for draw, _ in observations] == [x for x, _, _ in transcript.rounds]
    assert play_game_and_record_views(AdversaryModel.STANDARD)[0] == [(None, [1] * t) for t in range(5)]


def test_fixed_adversary_view_includes_labels_of_completed_batches():
    observations, _ = play_game_and_record_views(AdversaryModel.FIXED)
    assert [labels for _, labels in observations] == [[], [None], [None, None], [1, 1, 1], [1, 1, 1, None]]


def test_noise_flips_labels_and_excess_excludes_target_mistakes():
    _, transcript = play_game_and_record_views(
        AdversaryModel.STANDARD, noise=SimpleNamespace(draw_flip=lambda x, rng: x < HALF)
    )
    assert 0 < transcript.mistakes == sum(x < HALF for x, _, _ in transcript.rounds)
    assert transcript.excess_mistakes == 0


def test_adaptive_labels_contradict_predictions_and_are_realizable():
    points = iter([HALF, Fraction(1, 4), Fraction(3, 4)])
    adversary = SimpleNamespace(move=lambda view: next(points))
    transcript = play_adversarial_game(ConstantLearner(1), adversary, Thresholds(), 3, rng=Random(0))
    assert transcript.mistakes == 3
    adversary = SimpleNamespace(
        move=lambda view: HALF, label=lambda view, x, prediction: 1 - len(view.history)
    )
    transcript = play_adversarial_game(ConstantLearner(1), adversary, Thresholds(), 2, rng=Random(0))
    assert transcript.rounds == (Round(HALF, 1, True),) * 2


def test_weighted_draw_frequencies_equal_weights():
    distribution = Weighted(["a", "b", "c"], ["1/6", 0, "5/6"])
    draws = (distribution.draw_point(SimpleNamespace(randrange=lambda n, i=i: i % n)) for i in range(6))
    assert Counter(draws) == {"a": 1, "c": 5}


def test_spec_resolves_defaults_and_pickles():
    spec = LearnerSpec("leave-one-out").resolve_defaults(Tree([-1]), 1000)
    assert pickle.loads(pickle.dumps(spec)) == LearnerSpec("leave-one-out", {"alpha": 13, "reference": None})


def test_user_constructor_receives_only_declared_parameters():
    learner = LearnerSpec(ConstantLearner, {"alpha": "3/2", "size": 3}).build(Thresholds(), 10)
    assert (learner.alpha, learner.prediction) == (Fraction(3, 2), None)


@pytest.mark.parametrize(
    ("source", "parameters", "message"),
    [
        ("leave-one-outt", {}, "Did you mean 'leave-one-out'"),
        ("leave-one-out", {"alpah": 1}, "Did you mean 'alpha'"),
        (ConstantLearner, {"alpah": 1}, "Did you mean 'alpha'"),
        ("leave-one-out", {"alpha": 0}, "above 0"),
        ("leave-one-out", {}, "at least 2"),
        ("leave-one-out", {"alpha": 1, "reference": 7}, "reference"),
        ("box-evidence", {"alpha": 1}, "Use class boxes"),
        ("shattering", {}, "needs distribution"),
    ],
)
def test_invalid_spec_raises_input_error(source, parameters, message):
    with pytest.raises(InputError, match=message):
        LearnerSpec(source, parameters).build(Thresholds(), 1)
