"""Tests of guard's fixtures, comparisons, pytest cases, state machine, and handling of learner errors."""

import json
import random
import threading
from fractions import Fraction
from math import log, sqrt
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import Phase, settings
from hypothesis.stateful import rule, run_state_machine_as_test

import demur
from demur.cli import cli
from demur.counterexamples.store import read_counterexample
from demur.internal.parallel.ordered_map import map_in_order
from demur.learners.catalog import LEARNERS
from demur.properties.guard.search import replay_guard_counterexample
from demur.properties.search import budget

SUBJECTS = Path(__file__).parent / "subjects"
CORRECT_LEARNER, FAULTY_LEARNER = (
    f"{SUBJECTS}/plain_learners.py:TreeLearner",
    f"{SUBJECTS}/tuned_faults.py:RoundsAlphaDown",
)
LeaveOneOut = LEARNERS["leave-one-out"]


def run_guard_on_trees(learner, **options):
    return demur.guard(learner, "leave-one-out", **{"concepts": "tree", "trials": 40, "workers": 1} | options)


def invoke_guard_command(*arguments):
    default_options = ["--like", "leave-one-out", "--class", "tree", "--trials", "40", "--workers", "1"]
    return CliRunner().invoke(cli, ["guard", *default_options, *arguments])


def test_violation_is_saved_replayed_first_and_retained_after_fix():
    first = invoke_guard_command(FAULTY_LEARNER, "--json")
    report = json.loads(first.stdout)
    assert (first.exit_code, report["passed"], report["violated"]) == (1, False, "potential")
    again = json.loads(invoke_guard_command(FAULTY_LEARNER, "--json").stdout)
    assert (again["replayed"], again["counterexample"]) == (True, report["counterexample"])
    assert "γ goes from 1 to 1" in invoke_guard_command(FAULTY_LEARNER).stdout
    fixed = invoke_guard_command(CORRECT_LEARNER)
    assert fixed.exit_code == 0
    assert "Passed 40 trials" in fixed.stdout
    assert "replayed 1 stored counterexample" in fixed.stdout


def test_fixture_with_another_class_or_other_parameters_is_skipped(independent_learners):
    assert not run_guard_on_trees(FAULTY_LEARNER)

    class AlwaysOne(independent_learners.TreeLearner):
        def __init__(self, concepts):
            super().__init__(concepts, 1)

    assert run_guard_on_trees(AlwaysOne, alpha=1).searched.fixtures == 0
    assert run_guard_on_trees(CORRECT_LEARNER, concepts="paths", trials=1).searched.fixtures == 0
    assert run_guard_on_trees(CORRECT_LEARNER, parents=[-1, 0, 0, 1, 1], trials=1).searched.fixtures == 0


def test_the_result_does_not_depend_on_the_workers(monkeypatch):
    serial = run_guard_on_trees(FAULTY_LEARNER, fixtures="a", seed=3)
    monkeypatch.setattr(budget, "map_in_order", lambda *a, **k: map_in_order(*a, **k, warm_up=0))
    parallel = run_guard_on_trees(FAULTY_LEARNER, fixtures="b", seed=3, workers=2)
    assert serial.counterexample.read_text() == parallel.counterexample.read_text()
    assert serial.searched == parallel.searched


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--class", "boxes"], "no guarantee on class boxes"),
        (["--like", "box-evidence"], "does not run on class tree"),
        (["--like", "leave-one-ot"], "leave-one-out"),
        (["--only", "potentail"], "potential"),
        (["--alpha", "-1"], "alpha"),
        (["--reference", "1"], "List the class"),
        (["--same-as", "missing.json"], "missing.json"),
    ],
)
def test_invalid_input_exits_with_status_2(arguments, message):
    result = invoke_guard_command(CORRECT_LEARNER, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


class Abstainer:
    def predict(self, x):
        return None

    def update(self, x, y):
        pass


def test_excess_abstentions_and_excess_mistakes_are_both_detected():
    assert run_guard_on_trees(Abstainer).violated == "forced-labels"
    assert run_guard_on_trees(Abstainer, alpha=3, only="attackable-bound").violated == "attackable-bound"

    def create_disagreement_learner(concepts, alpha):
        return LEARNERS["disagreement"](concepts)

    def create_learner_with_alpha_1(concepts, alpha):
        return LeaveOneOut(concepts, 1)

    assert run_guard_on_trees(create_disagreement_learner).violated == "attackable-bound"
    assert run_guard_on_trees(create_learner_with_alpha_1, only="mistake-bound").violated == "mistake-bound"


def test_learner_without_alpha_parameter_requires_the_alpha_option(independent_learners):
    class AlwaysThree(independent_learners.TreeLearner):
        def __init__(self, concepts):
            super().__init__(concepts, 3)

    with pytest.raises(demur.InputError, match="--alpha"):
        run_guard_on_trees(AlwaysThree)
    assert run_guard_on_trees(AlwaysThree, alpha=3).passed
    assert run_guard_on_trees(AlwaysThree, alpha=2).violated == "attackable-bound"
    assert run_guard_on_trees(AlwaysThree, alpha=4).violated == "potential"


def test_alpha_may_be_derived_from_the_horizon(independent_learners):
    class FromHorizon(independent_learners.TreeLearner):
        def __init__(self, concepts, horizon):
            super().__init__(concepts, sqrt(horizon / log(horizon)))

    assert run_guard_on_trees(FromHorizon, same=True).passed


def test_twins_allow_one_more_attackable_point():
    class RaisesAlpha(LeaveOneOut):
        def __init__(self, concepts, alpha):
            super().__init__(concepts, alpha + 1)

    twins = {"concepts": ["000", "110", "111"], "alpha": 1}
    assert run_guard_on_trees("leave-one-out", **twins).passed
    assert (
        run_guard_on_trees(RaisesAlpha, concepts=["00", "10", "01"], alpha=1).violated == "attackable-bound"
    )


def test_impure_predict_is_reported(independent_learners):
    class StaleCache(independent_learners.TreeLearner):
        def __init__(self, concepts, alpha):
            super().__init__(concepts, alpha)
            self.cache = {}

        def predict(self, x):
            return self.cache.setdefault(x, super().predict(x))

        def update(self, x, y):
            super().update(x, y)
            self.cache.pop(x, None)

    result = run_guard_on_trees(StaleCache)
    assert result.violated == "pure-predict"
    assert len(result.violation.witness.values["probes"]) == 1
    assert "pure-predict" in run_guard_on_trees(StaleCache, only="forced-labels", fixtures=None).guarantees
    assert replay_guard_counterexample(read_counterexample(result.counterexample, learner=StaleCache))


def test_learner_may_store_its_last_query_for_update(independent_learners):
    class StoresLastQuery(independent_learners.TreeLearner):
        def predict(self, x):
            self.last_query = x
            return super().predict(x)

        def update(self, x, y):
            super().update(self.last_query, y)

    assert run_guard_on_trees(StoresLastQuery, same=True).passed


def test_guard_supports_printing_and_uncopyable_learners(independent_learners, capsys):
    class Uncopyable(independent_learners.TreeLearner):
        def __init__(self, concepts, alpha):
            super().__init__(concepts, alpha)
            self.lock = threading.Lock()
            print("hello")

    assert run_guard_on_trees(Uncopyable).passed
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("job", ["guard", "attack"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda self, x: 1 / 0, "ZeroDivisionError"),
        (lambda self, x: "yes", "returned 'yes'"),
        (lambda self, x: threading.Event().wait(), "did not return"),
        (lambda self, x: random.choice([0, 1, None]), "random"),
        (lambda self, x: self.shared.append(x) or len(self.shared) % 7 % 2, "between instances"),
    ],
)
def test_learner_error_reports_its_source_location(job, fault, message, monkeypatch):
    monkeypatch.setattr("demur.internal.timeout.WALL_GRACE_SECONDS", 0)
    learner = type("Mine", (Abstainer,), {"predict": fault, "shared": []})
    keys = {
        "concepts": "paths",
        "alpha": 2,
        "horizon": 40,
        "call_timeout": 0.15,
        "like": "leave-one-out",
        "workers": 1,
    }
    with pytest.raises(demur.UserCodeError, match=rf"test_guard\.py, line \d+.*{message}"):
        getattr(demur, job)(learner=learner, **keys)


def test_comparison_with_another_learner_or_a_snapshot_detects_changes():
    assert run_guard_on_trees(CORRECT_LEARNER, same="leave-one-out").passed
    changed = demur.guard(FAULTY_LEARNER, same=CORRECT_LEARNER, concepts="tree", workers=1)
    assert changed.violated == "same"
    assert len(changed.violation.sample) == 2
    assert replay_guard_counterexample(read_counterexample(changed.counterexample, learner=FAULTY_LEARNER))
    assert (
        replay_guard_counterexample(read_counterexample(changed.counterexample, learner=CORRECT_LEARNER))
        is None
    )

    assert invoke_guard_command(CORRECT_LEARNER, "--record", "old.json").exit_code == 0
    assert invoke_guard_command(CORRECT_LEARNER, "--same-as", "old.json").exit_code == 0
    assert invoke_guard_command("leave-one-out", "--same-as", "old.json").exit_code == 0
    different = invoke_guard_command(FAULTY_LEARNER, "--same-as", "old.json", "--only", "same", "--json")
    assert json.loads(different.stdout)["violated"] == "same"
    assert invoke_guard_command(CORRECT_LEARNER, "--same-as", "old.json", "--class", "paths").exit_code == 2
    assert invoke_guard_command(FAULTY_LEARNER, "--record", "old.json").exit_code == 2


def test_guard_cases_returns_one_case_per_guarantee():
    cases = demur.guard_cases(FAULTY_LEARNER, "leave-one-out", concepts="tree", trials=40, workers=1)
    by_name = {case.__name__: case for case in cases}
    assert list(by_name) == [
        "forced-labels",
        "potential",
        "mistake-bound",
        "attackable-bound",
        "pure-predict",
    ]
    for name in ("forced-labels", "attackable-bound", "pure-predict"):
        by_name[name]()
    with pytest.raises(AssertionError, match=r"(?s)γ goes from.*round 2.*saved as"):
        by_name["potential"]()


def test_violation_of_a_custom_check_is_shrunk():
    def check_mistake_count(scenario):
        return "Three mistakes." if demur.run(scenario).mistakes >= 3 else None

    result = demur.guard(
        "leave-one-out", checks={"few": check_mistake_count}, concepts="paths", alpha=1, workers=1
    )
    assert (result.violated, len(result.violation.sample)) == ("few", 4)


def test_state_machine_accepts_additional_rules():
    short_settings = settings(
        max_examples=25, stateful_step_count=8, derandomize=True, deadline=None, phases=[Phase.generate]
    )
    machine = demur.guard_machine(CORRECT_LEARNER, "leave-one-out", concepts="paths", same=True)
    run_state_machine_as_test(machine, settings=short_settings)

    class ResettingMachine(machine):
        play_move = None  # With one rule left, the first step fails whatever Hypothesis draws.

        @rule()
        def reset_learner(self):
            self.play((0,), 1)
            self.learner = type(self.learner)(self.concepts, self.parameters["alpha"])
            self.play((0,), 1)

    with pytest.raises(AssertionError, match="forced-labels"):
        run_state_machine_as_test(ResettingMachine, settings=short_settings)


class Singletons:
    """A user-defined concept class: at most one positive among the natural numbers."""

    vc_dimension = 1

    def consistent(self, sample):
        return sum(y for _, y in sample) <= 1

    def candidates(self, history):
        return [max((x for x, _ in history), default=-1) + 1]


def test_guard_supports_a_user_defined_concept_class():
    class LowersAlpha(LeaveOneOut):
        def __init__(self, concepts, alpha):
            super().__init__(concepts, max(alpha - 1, Fraction(1, 2)))

    assert run_guard_on_trees("leave-one-out", concepts=Singletons, trials=10).passed
    result = run_guard_on_trees(LowersAlpha, concepts=Singletons)
    assert result.violated == "potential"
    assert run_guard_on_trees(LowersAlpha, concepts=Singletons).replayed


@pytest.mark.parametrize(
    ("like", "answer", "violated"),
    [
        ("noisy-batches", None, "abstention-bound"),
        ("fresh-cell-majority", None, "abstention-bound"),
        ("fresh-cell-majority", 1, "excess-mistake-bound"),
        ("noisy-thirds", 0, "excess-mistake-bound"),
    ],
)
def test_noisy_bounds_are_tested_by_simulation(like, answer, violated):
    class Constant(Abstainer):
        def __init__(self, eta, batch=None, slack=None):
            pass

        def predict(self, x):
            return answer

    result = demur.guard(Constant, like, concepts="thresholds", horizon=400, workers=1)
    assert result.violated == violated
    assert replay_guard_counterexample(read_counterexample(result.counterexample, learner=Constant))


def test_a_noisy_learner_is_compared_on_flipped_labels():
    class DropsTies(LEARNERS["noisy-thirds"]):
        def __init__(self, concepts, eta, batch, slack):
            super().__init__(concepts, eta=eta, batch=batch, slack=slack * Fraction(99, 100))

    result = demur.guard(DropsTies, "noisy-thirds", concepts="thresholds", same=True, only="same", workers=1)
    assert result.violated == "same"
    assert replay_guard_counterexample(read_counterexample(result.counterexample, learner=DropsTies))
