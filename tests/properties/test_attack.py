"""Tests of the named adversaries and of the search for attacks."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path
from typing import ClassVar

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import demur
from demur.cli import cli
from demur.internal.confidence import compute_e_values, estimate_mean
from demur.internal.loader import load_module
from demur.internal.parallel.ordered_map import map_in_order
from demur.learners.catalog import LEARNERS
from demur.learners.classes import HalfSpaces, IntervalUnions, Paths
from demur.learners.game import NO_TARGET
from demur.properties import strategies
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.generation.program import GRIDS
from demur.properties.search import budget

TWO_SIDED = {"learner": "leave-one-out-two-sided", "concepts": "thresholds", "alpha": 13}
PATHS = {"learner": "leave-one-out", "concepts": "paths", "alpha": 13}
ABSTAINER_OPTIONS = "--learner abstainer.py:Abstainer --like disagreement --objective abstentions"
PLANE = {"learner": "pair-votes", "concepts": "halfplanes"}


@pytest.fixture(autouse=True)
def _temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_attack(objective, trials=12, **keys):
    return demur.attack(objective=objective, trials=trials, **{"workers": 1} | keys)


@pytest.mark.parametrize(
    ("strategy", "keys", "mistakes"),
    [
        ("descending-negatives", TWO_SIDED | {"horizon": 1000}, 987),
        ("bisection", TWO_SIDED | {"horizon": 100}, 87),
        ("caterpillar", PATHS | {"horizon": 1000}, 76),
        ("caterpillar", PATHS | {"horizon": 1000, "target": [1] * 80}, 76),
        (
            "caterpillar",
            {"learner": "leave-one-out", "parents": [-1, -1, -1, 2, 2, 4, 4], "alpha": 2, "horizon": 7},
            3,
        ),
        ("sliding-line", PLANE | {"horizon": 512, "alpha": 4096}, 30),
    ],
)
def test_named_adversary_attains_known_mistake_count(strategy, keys, mistakes):
    assert demur.run(strategy=strategy, **keys).mistakes == mistakes


def test_star_and_blocks_adversaries_supply_a_distribution():
    star = demur.run(strategy="star", learner="disagreement", concepts="paths", horizon=200, seed=1)
    assert not any(game_round.injected for game_round in star.rounds)
    assert star.abstentions > 20
    blocks = demur.run(strategy="blocks", **PATHS, horizon=103)
    drawn_indices = [t for t, game_round in enumerate(blocks.rounds) if not game_round.injected]
    assert (len(drawn_indices), drawn_indices[0] % 10, drawn_indices[-1] - drawn_indices[0]) == (10, 0, 9)
    assert [len(game_round.x) for game_round in blocks.rounds[:100]] == [1 + t // 10 for t in range(100)]


def test_peeking_adversary_exceeds_the_abstention_bound():
    keys = {"learner": "disagreement", "concepts": "thresholds", "horizon": 200, "runs": 30, "trials": 2}
    assert run_attack("abstentions", adversary="peeking", **keys).exceeds_bound
    assert not run_attack("abstentions", **keys).exceeds_bound


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("caterpilar", "caterpillar"),
        ("sliding-line", "needs halfplanes"),
        ({"name": "star", "leafs": 3}, "leaves"),
        ({"name": "program", "loop": [{"place": "fun"}]}, "fan"),
        ({"name": "program", "loop": [{"place": "fan", "count": 0}]}, "at least 1"),
    ],
)
def test_invalid_strategy_raises_input_error(strategy, message):
    with pytest.raises(demur.InputError, match=message):
        demur.run(strategy=strategy, **PATHS, horizon=5)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_every_program_expands_to_realizable_rounds_of_its_class(data):
    additional_classes = [HalfSpaces(3), IntervalUnions(2), Paths(2, 3), Paths(3, 2, True)]
    concepts = data.draw(strategies.concept_classes() | st.sampled_from(additional_classes))
    target = data.draw(st.just(NO_TARGET) | strategies.targets(concepts))
    program = data.draw(demur.programs(horizon=20, critical=3, spans=(1, 5), grids=GRIDS))
    sampler = create_point_sampler(concepts, program, target)
    for x, y in ProgramInterpreter(program, sampler, 20, lambda x: (0, 1, None)[hash(x) % 3]):
        assert concepts.point(x) == x
        assert target is NO_TARGET or concepts.label(target, x) == y
        sampler.add_example(x, y)
    assert len(sampler.history) <= 20
    assert concepts.consistent(sampler.history)


@pytest.mark.parametrize(
    ("keys", "trials", "known_mistake_count"),
    [
        (TWO_SIDED | {"horizon": 200}, 20, 187),
        (PATHS | {"horizon": 200}, 30, 15),
        (PLANE | {"horizon": 96, "alpha": 300}, 80, 13),
    ],
)
def test_generated_programs_reach_90_percent_of_the_known_mistake_count(keys, trials, known_mistake_count):
    result = run_attack("mistakes", trials, named=False, **keys)
    assert result.value >= 0.9 * known_mistake_count
    assert demur.run(result.scenario).mistakes == result.value


def test_expectation_is_estimated_on_independent_games():
    keys = {"learner": "leave-one-out", "parents": [-1, 0, 0, 1], "alpha": 2, "horizon": 4, "target": 3}
    result = run_attack("abstentions", 30, distribution="uniform", runs=400, **keys)
    exact_loss = demur.expected_loss(result.scenario, "abstentions").exact
    assert result.estimate.runs == 400
    assert abs(result.value - exact_loss) <= result.estimate.high - result.estimate.low
    assert 0.8 * demur.solve(objective="abstentions", distribution="uniform", **keys).exact <= exact_loss


def test_estimate_uses_the_student_t_interval():
    measured = estimate_mean([1, 2, 3, 4, 5])
    assert measured.high - measured.mean == pytest.approx(2.776445 * math.sqrt(2.5 / 5))


@pytest.mark.parametrize(
    ("keys", "expected_bound"),
    [
        *((PLANE | {"alpha": alpha}, most) for alpha, most in enumerate((6, 8, 10, 12))),
        ({"learner": "box-evidence", "concepts": "boxes", "alpha": 3}, 16),
        (PATHS | {"alpha": "5/2"}, 3),
        ({"learner": "leave-one-out", "concepts": ["000", "110", "111"], "alpha": 1}, 2),
    ],
)
def test_the_attackable_bounds_are_attained(keys, expected_bound):
    result = run_attack("attackable", 1 if "votes" in keys["learner"] else 30, **keys)
    assert result.value == result.bound == expected_bound
    scenario = result.scenario
    for x, injection in result.injections.items():
        points = [*(game_round.x for game_round in scenario.rounds if game_round.x != x), *injection, x]
        assert demur.run(scenario, rounds=[{"x": z} for z in points]).predictions[-1] is None


class Singletons:
    def consistent(self, sample):
        return sum(y for _, y in sample) <= 1

    def candidates(self, history):
        return [max((x for x, _ in history), default=-1) + 1]


@pytest.mark.parametrize("objective", ["mistakes", "total", "attackable"])
@pytest.mark.parametrize(
    ("learner", "concepts"),
    [("subset-votes", "halfspaces"), ("subset-votes", "interval-unions"), ("leave-one-out", Singletons)],
)
def test_attack_supports_additional_concept_classes(learner, concepts, objective):
    assert run_attack(objective, 6, learner=learner, concepts=concepts, alpha=1, horizon=8, runs=5).value >= 1


def test_attack_with_noise_counts_excess_mistakes():
    keys = {"concepts": "thresholds", "horizon": 1000, "noise": "3/10", "runs": 40}
    result = run_attack("mistakes", 1, learner="noisy-thirds", **keys | {"horizon": 2000})
    assert (result.found_by, result.exceeds_bound, result.bound_is_refuted) == ("middle-third", True, True)
    assert not run_attack(
        "mistakes", 4, learner="fresh-cell-majority", **keys | {"horizon": 100}
    ).exceeds_bound


def test_bound_for_a_fixed_adversary_is_not_reported_as_refuted():
    keys = {"concepts": "thresholds", "horizon": 100, "noise": "1/10", "slack": "1/5", "runs": 5}
    result = run_attack("mistakes", 1, learner="noisy-thirds", **keys)
    assert (result.bound, result.bound_is_refuted, result.violates_bound) == (1, False, False)


class Siblings:
    """A user-defined adversary that injects new children of the deepest positive."""

    calls: ClassVar = []

    def __init__(self, alpha):
        self.calls.append(alpha)

    def move(self, view):
        top = max((x for x, y in view.history if y), key=len, default=())
        return [*top, len(view.history)]


def test_attack_runs_and_validates_a_user_defined_adversary():
    result = run_attack("mistakes", 1, adversaries=[Siblings], named=False, horizon=200, **PATHS)
    assert (result.value, result.found_by, Siblings.calls[-1]) == (15, "Siblings", 13)

    class ReturnsInvalidPoint:
        def move(self, view):
            return "nowhere"

    with pytest.raises(demur.UserCodeError, match=r"test_attack\.py, line \d+, round 1"):
        run_attack("mistakes", adversaries=[ReturnsInvalidPoint], horizon=5, **PATHS)


def test_learner_with_impure_predict_is_queried_on_copies():
    class CountsQueries:
        """A learner that abstains on its first 20 calls of `predict`."""

        remaining_abstentions = 20

        def predict(self, x):
            self.remaining_abstentions -= 1
            return None if self.remaining_abstentions >= 0 else 0

        def update(self, x, y):
            pass

    assert (
        run_attack("mistakes", 30, learner=CountsQueries, concepts="paths", horizon=50, named=False).value
        == 30
    )


def test_float_learner_is_compared_with_the_reference_bound():
    class OnFloats(LEARNERS["leave-one-out-two-sided"]):
        def predict(self, x):
            return super().predict(Fraction(x.item()))

        def update(self, x, y):
            super().update(Fraction(x.item()), y)

    keys = {"concepts": "thresholds", "horizon": 100, "points": "float", "like": "leave-one-out"}
    result = run_attack("mistakes", learner=OnFloats, **keys)
    assert (result.value, result.bound, result.exceeds_bound) == (95, 20, True)


@pytest.mark.parametrize("objective", ["mistakes", "total"])
def test_the_result_does_not_depend_on_the_workers(objective, monkeypatch):
    keys = PATHS | {"horizon": 40, "alpha": 3, "named": False, "runs": 8, "seed": 5}
    serial = run_attack(objective, 4, **keys)
    started = iter([0])
    monkeypatch.setattr(
        budget, "map_in_order", lambda *a, **k: map_in_order(*a, **k, warm_up=next(started, 9))
    )
    assert run_attack(objective, 4, **keys, workers=2) == serial


@pytest.mark.parametrize("objective", ["mistakes", "abstentions", "attackable"])
def test_saved_scenario_is_replayed_by_the_run_command(objective):
    flags = (
        "--learner box-evidence --class boxes --horizon 30 --trials 8 --runs 5 --workers 1 --save found.json"
    )
    command = ["attack", *flags.split(), "--objective", objective]
    report = json.loads(CliRunner().invoke(cli, [*command, "--json"]).stdout)
    run_report = json.loads(CliRunner().invoke(cli, ["run", "found.json", "--json"]).stdout)
    assert 0 < report["value"] <= report["bound"]
    assert objective != "mistakes" or run_report["mistakes"] == report["value"]
    assert (report["interval"] is None) == (objective != "abstentions")
    assert "Stated bound" in CliRunner().invoke(cli, [*command, "--force"]).stdout


@pytest.mark.parametrize(
    ("flags", "exceeds", "status"),
    [
        ("--learner leave-one-out --alpha 13 --objective mistakes", False, 0),
        ("--learner leave-one-out-two-sided --alpha 13 --objective mistakes", True, 1),
        (f"{ABSTAINER_OPTIONS} --runs 30", True, 1),
        (f"{ABSTAINER_OPTIONS} --runs 2", True, 0),
        (f"{ABSTAINER_OPTIONS} --runs 30 --adversary peeking", True, 0),
        (f"{ABSTAINER_OPTIONS} --runs 30 --noise 1/10", True, 0),
    ],
)
def test_exit_status_is_1_only_for_a_significant_excess_of_an_applicable_bound(flags, exceeds, status):
    Path("abstainer.py").write_text("class Abstainer:\n    predict = update = lambda *arguments: None\n")
    command = f"attack --class thresholds --horizon 60 --trials 1 --workers 1 --json {flags}"
    result = CliRunner().invoke(cli, command.split())
    report = json.loads(result.stdout)
    assert (report["exceeds_bound"], report["violates_bound"], result.exit_code) == (
        exceeds,
        status == 1,
        status,
    )


@pytest.mark.parametrize(("bound", "minimum"), [(1, 0), (1, -3), (2.5, 0)])
def test_e_value_has_mean_1_at_the_bound(bound, minimum):
    games = list(itertools.product([minimum, 2 * bound - minimum], repeat=5))
    e_values = [list(compute_e_values(bound, values, minimum))[-1] for values in games]
    assert sum(e_values) / len(games) == pytest.approx(1) and min(e_values) > 0 and max(e_values) > 10


def test_river_example_has_more_mistakes_than_pair_votes():
    pytest.importorskip("river")
    example = load_module(Path(__file__).parents[2] / "examples" / "attack_river.py")
    results = example.main(horizon=60, trials=4, runs=3)
    assert results["River"][0].value > results["pair-votes"][0].value
