import functools
import random
import statistics
from fractions import Fraction

import pytest

from demur import expected_loss, solve
from demur.counterexamples.scenario import load_scenario, write_scenario
from demur.learners.game import NO_TARGET
from demur.properties.adversaries.simulation import play_scenario


def solve_game_naively(scenario, objective, target, points):
    """Return the value of `objective` in `scenario` by recursion on the game tree.

    The literal learner is replayed at each node. `target` labels the points, and `points` may be injected.
    """
    concepts, horizon, nature = scenario.concepts, scenario.horizon, scenario.distribution

    @functools.cache
    def compute_predictions(history):
        learner = scenario.resolve_learner().build(concepts, horizon, nature, literal=True)
        for x in history:
            learner.update(x, concepts.label(target, x))
        return {x: learner.predict(x) for x in points}

    def compute_move_value(history, x, injected):
        prediction = compute_predictions(history)[x]
        if prediction is None:
            loss = objective != "mistakes" and not injected
        else:
            loss = objective != "abstentions" and prediction != concepts.label(target, x)
        return loss + compute_history_value((*history, x))

    @functools.cache
    def compute_history_value(history):
        if len(history) == horizon:
            return 0
        inject = max(compute_move_value(history, x, True) for x in points)
        if scenario.adversary == "peeking":
            return sum(
                p * max(inject, compute_move_value(history, x, False)) for x, p in nature.support.items()
            )
        return max(inject, sum(p * compute_move_value(history, x, False) for x, p in nature.support.items()))

    return compute_history_value(())


def generate_instance(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 4)
    line = [Fraction(i, 6) for i in rng.sample(range(7), size)]
    plane = rng.sample([(x, y) for x in range(3) for y in range(3)], size)
    rows = sorted({"".join(rng.choices("01", k=size)) for _ in range(5)})
    trees = ["leave-one-out", "leave-one-out-two-sided"]
    concepts, points, learners = rng.choice(
        [
            ({"kind": "tree", "parents": [rng.randint(-1, i - 1) for i in range(size)]}, None, trees),
            ({"kind": "finite", "concepts": rows}, None, [*trees, "subset-votes"]),
            ("thresholds", line, trees),
            ("intervals", line, ["leave-one-out"]),
            ("boxes", plane, ["box-evidence"] * 2),
            ("halfplanes", plane, ["pair-votes"] * 2),
        ]
    )
    learner = {"name": rng.choice([*learners, *learners, "disagreement", "shattering"])}
    if learner["name"] == "disagreement":
        learner["budget"] = rng.choice([None, 2])
    elif learner["name"] != "shattering":
        learner["alpha"] = rng.choice([1, Fraction(3, 2), 2] if "votes" not in learner["name"] else [0, 1])
    weights = [rng.randint(0, 4) for _ in range(size - 1)] + [1]
    nature = {"weights": [Fraction(w, sum(weights)) for w in weights]} | (
        {"points": points} if points else {}
    )
    horizon = rng.randint(2, 7 - size)
    model = rng.choice(["standard", "peeking"])
    scenario = load_scenario(
        concepts=concepts, learner=learner, distribution=nature, horizon=horizon, adversary=model
    )
    if seed % 5:
        scenario = load_scenario(
            scenario, target=rng.choice(scenario.concepts.list_targets(scenario.distribution.points))
        )
    return scenario, rng.choice(["mistakes", "abstentions", "total", "total"])


@pytest.mark.parametrize("batch", range(6))
def test_value_equals_a_naive_recursion_and_the_policy_attains_it(batch):
    values = set()
    for seed in range(50 * batch, 50 * batch + 50):
        scenario, objective = generate_instance(seed)
        points = scenario.distribution.points
        targets = (
            scenario.concepts.list_targets(points) if scenario.target is NO_TARGET else [scenario.target]
        )
        solution = solve(scenario, objective)
        assert solution.exact == max(
            solve_game_naively(scenario, objective, target, points) for target in targets
        ), seed
        assert expected_loss(solution.scenario, objective).exact == solution.exact, seed
        enclosure = solve(scenario, objective, fast=True)
        assert (
            enclosure.low
            <= expected_loss(enclosure.scenario, objective).exact
            <= solution.exact
            <= enclosure.high
        )
        values.add(solution.exact)
    assert len(values) > 15


TREE = {
    "class": {"kind": "tree", "parents": [-1, 0, 0, 1, 1, 3, 3, -1]},
    "learner": {"name": "leave-one-out", "alpha": 2},
    "distribution": {"weights": [Fraction(w, 36) for w in range(1, 9)]},
    "target": 5,
    "horizon": 25,
}


@pytest.mark.parametrize("model", ["standard", "peeking"])
def test_simulated_mean_of_a_saved_policy_matches_its_value(model, tmp_path):
    solution = solve(TREE, adversary=model)
    saved = load_scenario(write_scenario(solution.scenario, tmp_path / "worst.json"))
    totals = [play_scenario(saved, seed).total for seed in range(600)]
    assert abs(statistics.fmean(totals) - solution.exact) < 4 * statistics.stdev(totals) / 600**0.5
    assert expected_loss(saved).exact == solution.exact > expected_loss(TREE).exact + Fraction(1, 2)


def test_peeking_increases_the_worst_case_loss():
    assert solve(TREE, adversary="peeking").exact > solve(TREE).exact


@pytest.mark.parametrize("model", ["standard", "peeking"])
def test_the_enclosure_is_tight_and_valid_after_the_floats_converge(model):
    game = {"concepts": "tree", "parents": [-1, 0, 0], "learner": "leave-one-out", "alpha": 2, "target": 1}
    game |= {"distribution": ["1/7", "2/7", "4/7"], "adversary": model}
    exact, fast = solve(horizon=1500, **game), solve(horizon=1500, fast=True, **game)
    assert fast.low <= exact.exact <= fast.high < fast.low + Fraction(1, 10**10)
    assert fast.exact is None
    long = solve(horizon=10**7, fast=True, **game)
    assert exact.exact <= long.high < long.low + Fraction(1, 10**6)


def test_minimization_reduces_the_state_count_and_preserves_the_value():
    class RoundCountingLearner:
        """A learner on a star whose state includes the round count, so that states differ between rounds."""

        def __init__(self):
            self.negatives, self.has_positive, self.rounds = frozenset(), False, 0

        def predict(self, x):
            return (
                int(x == 0)
                if self.has_positive
                else 0
                if x in self.negatives or len(self.negatives) >= 2
                else None
            )

        def update(self, x, y):
            self.rounds += 1
            self.has_positive |= y == 1
            self.negatives = frozenset() if self.has_positive else self.negatives | {x}

        def state(self):
            return self.negatives, self.has_positive, self.rounds

    star = {
        "parents": [-1] * 6,
        "distribution": [Fraction(w, 21) for w in range(1, 7)],
        "target": 0,
        "horizon": 9,
    }
    solution = solve(learner="leave-one-out", alpha=2, **star)
    assert (solution.states, solution.merged_states) == (2**5 + 1, 1 + 5 + 1 + 1)
    assert solve(learner=RoundCountingLearner, **star).exact == solution.exact


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"learner": "leave-one-out-two-sided", "horizon": 4},
        {"reference": 6},
        {"learner": "disagreement"},
        {"learner": "subset-votes", "alpha": 1},
    ],
)
def test_order_free_expansion_preserves_the_solution(keys, monkeypatch):
    optimized = solve(TREE, **keys)
    monkeypatch.setattr("demur.properties.solver.state_graph.is_order_free_learner", lambda learner: False)
    assert solve(TREE, **keys) == optimized
