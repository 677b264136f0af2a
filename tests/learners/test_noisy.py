import math
from fractions import Fraction as F
from random import Random

import pytest

import demur
from demur.internal.errors import InputError
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import Intervals, Thresholds
from demur.learners.distributions import Uniform, Weighted
from demur.learners.game import play_adversarial_game
from demur.learners.noise import ConstantNoise, MassartNoise, PiecewiseNoise
from demur.learners.noisy.weights import FastWeights, LiteralWeights

ATOMS = Weighted((F(0), F(1, 4), F(1, 2), F(5, 8), F(1)), (F(1, 8), F(1, 2), F(0), F(1, 4), F(1, 8)))


def build_learner(name, horizon=100, distribution=None, literal=False, **parameters):
    return LearnerSpec(name, parameters).build(Thresholds(), horizon, distribution, literal=literal)


def train_learner(learner, *examples):
    for x, y in examples:
        learner.update(F(x), y)
    return learner


@pytest.mark.parametrize("name", ["noisy-thirds", "noisy-batches"])
@pytest.mark.parametrize("distribution", [None, ATOMS])
def test_fast_version_space_matches_literal_implementation(name, distribution):
    disconnected_count = 0
    for seed in range(120):
        rng = Random(seed)
        batch, grid = rng.randint(1, 7), rng.choice([3, 8, 36])
        parameters = {"batch": batch, "slack": F(rng.randint(0, batch), 2 * batch)}
        fast, literal = (build_learner(name, 10, distribution, form, **parameters) for form in (False, True))
        for _ in range(30):
            x, y = F(rng.randint(0, grid), grid), rng.randrange(2)
            fast.copy().update(x, 1 - y)
            assert fast.predict(x) == literal.predict(x)
            assert fast.survivors.get_restricted_span(x, y) == literal.survivors.get_restricted_span(x, y)
            train_learner(fast, (x, y)), train_learner(literal, (x, y))
            assert fast.state() == literal.state()
        disconnected_count += len(fast.survivors.get_state_key()) > 2
    assert disconnected_count or (name, distribution) == ("noisy-thirds", ATOMS)


@pytest.mark.parametrize("eta", [F(0), F(1, 4), F(1, 3), F(499, 1000)])
def test_fast_majority_matches_literal_implementation(eta):
    for seed in range(40):
        rng = Random(seed)
        cells = rng.randint(1, 16)
        fast, literal = (form(cells, 1 / (2 - 2 * eta)) for form in (FastWeights, LiteralWeights))
        for _ in range(10):
            cell, y = rng.randrange(cells), rng.randrange(2)
            fast.copy().add(cell, 1 - y)
            fast.add(cell, y), literal.add(cell, y)
            for query_cell in range(cells):
                assert fast.get_majority_label(query_cell) == literal.get_majority_label(query_cell)
                if parts := fast._partition_thresholds(query_cell):
                    assert (fast._compute_exact_margin(parts) > 0) == literal.get_majority_label(query_cell)


@pytest.mark.parametrize("y", [0, 1])
def test_margin_below_float_precision_is_decided_exactly(y):
    # Mirrored labels leave the middle cell of 2001 tied. The 200 labels at each end make the outermost
    # thresholds weigh 2^-200, and one more label there breaks the tie by about that much.
    weights = FastWeights(2001, F(1, 2))
    for cell in range(1, 201):
        weights.add(cell, 1), weights.add(2000 - cell, 0)
    assert weights.get_majority_label(1000) == 0
    weights.add(0, y)
    assert weights.get_majority_label(1000) == y


def test_default_parameters_match_theorem_3_6():
    resolved = LearnerSpec("noisy-batches", {"eta": "3/10"}).resolve_defaults(Thresholds(), 10**4)
    assert resolved.parameters == {"eta": F(3, 10), "batch": 922, "slack": F(1, 5), "alpha": F(1, 10**4)}
    assert build_learner("noisy-thirds", batch="9/2", slack=0).batch == 5


def test_algorithm_6_counts_only_closed_middle_third_including_duplicates():
    learner = train_learner(
        build_learner("noisy-thirds", batch=3, slack="1/3"), ("1/4", 0), ("1/3", 1), ("1/3", 1), ("3/4", 1)
    )
    assert learner.predict(F(1, 6)) is None
    train_learner(learner, ("2/3", 0))
    # Thresholds below 1/3 have two errors and are removed. Those from 2/3 have one, which equals the slack.
    assert [learner.predict(F(x)) for x in ("1/3", "1/2", 1)] == [1, None, None]
    assert learner.middle_third == (F(5, 9), F(7, 9))


def test_algorithm_6_removes_no_threshold_when_batch_is_balanced_around_target():
    learner = train_learner(build_learner("noisy-thirds", eta=0, batch=4), *[("2/5", 1), ("3/5", 0)] * 2)
    assert (learner.batches, learner.rho) == (1, 1)


def test_algorithm_7_compares_masses_across_a_gap_and_abstains_only_below_alpha():
    learner = train_learner(
        build_learner("noisy-batches", batch=2, slack=0, alpha="1/4"), ("1/5", 0), ("9/10", 1)
    )
    assert learner.survivors.get_state_key() == (0, F(1, 5), F(9, 10), 2)
    assert learner.predict(F(1, 4)) == 0  # ρ₁ is 1/5 for 0, and 1/10 for 1.
    train_learner(learner, ("1/2", 0), ("1/2", 0))
    assert [learner.predict(F(x)) for x in (0, "1/10", "1/5")] == [1, None, 0]


def test_fresh_cell_majority_abstains_on_a_seen_cell_and_ignores_its_label():
    learner = train_learner(build_learner("fresh-cell-majority", horizon=3, eta=0), ("2/9", 1))
    before = learner.state()
    assert [learner.predict(F(x)) for x in ("1/9", "1/6", "1/4")] == [1, None, 1]
    assert train_learner(learner, ("1/6", 0)).state() == before


def test_fresh_cell_majority_disagreements_with_target_are_within_bound():
    horizon, eta, target = 2000, F(1, 5), F(2, 7)
    learner = build_learner("fresh-cell-majority", horizon, eta=eta)
    game = play_adversarial_game(
        learner,
        None,
        Thresholds(),
        horizon,
        rng=Random(0),
        distribution=Uniform(),
        target=target,
        noise=ConstantNoise(eta),
    )
    disagreement_count = sum(
        prediction == (x > target)
        for (x, _, _), prediction in zip(game.rounds, game.predictions, strict=True)
    )
    assert 0 < disagreement_count <= 1 + 4 * math.log(2 * (horizon**2 + 1)) / (1 - 2 * eta) ** 2
    assert 330 < game.flips < 470


def test_massart_noise_flips_each_region_at_its_rate():
    noise, rng = PiecewiseNoise((0, "2/5"), ("1/2",)), Random(0)
    assert not any(noise.draw_flip(F(1, 2), rng) for _ in range(1000))
    assert 340 < sum(noise.draw_flip(F(3, 4), rng) for _ in range(1000)) < 460
    with pytest.raises(InputError, match="its bound, 1/4"):
        MassartNoise(lambda x: x, "1/4").get_rate(F(1, 3))


def test_excess_mistakes_subtract_target_mistakes_on_abstained_rounds():
    rounds = [("1/4", 0), ("3/4", 0)]
    game = demur.run(concepts="thresholds", learner="noisy-thirds", noise="1/10", target="1/2", rounds=rounds)
    assert (game.predictions, game.flips, game.excess_mistakes) == ((None, None), 1, -1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs eta"),
        ({"eta": "1/2"}, "below 1/2"),
        ({"eta": 0, "horizon": 1}, "Give batch"),
        ({"eta": 0, "slack": -1}, "slack"),
        ({"eta": 0, "batch": 0}, "batch"),
    ],
)
def test_invalid_parameters_are_rejected(options, message):
    with pytest.raises(InputError, match=message):
        build_learner("noisy-thirds", **options)


def test_non_threshold_classes_are_rejected():
    with pytest.raises(InputError, match="Use class thresholds"):
        LearnerSpec("fresh-cell-majority", {"eta": 0}).build(Intervals(), 5)
