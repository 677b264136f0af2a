"""Tests that each registered guarantee matches its bundled claim, its monitor and its learner."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

import pytest

from demur.claims.engine.discovery import collect_claims
from demur.counterexamples.scenario import load_scenario
from demur.internal.errors import InputError
from demur.learners.catalog import LEARNERS, list_parameter_names
from demur.learners.classes import Finite
from demur.learners.dimensions import vc_dimension
from demur.learners.distributions import Weighted
from demur.properties.generation.program import Move, Program
from demur.properties.generation.samples import generate_program_sample
from demur.properties.guarantees.attackable_abstentions import capped_harmonic_number
from demur.properties.guarantees.guarantee import MISTAKES, QUANTIFIED_VARIABLES
from demur.properties.guarantees.monitors import StatementMonitor
from demur.properties.guarantees.registry import (
    MONITORED_NAMES,
    compute_attackable_bound,
    find_bound,
    get_profile,
    iter_guarantees,
    to_reference_scenario,
)
from demur.properties.guarantees.shattering import divisions
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.terms import iter_subterms
from demur.symbolic.theories.algorithms.subset_votes import votes_of_subsets
from demur.symbolic.theories.learning import F, f
from demur.symbolic.theories.trees import tree_like, twin_free, vc_at_most_one
from demur.text.guarantees import format_guarantee_page

TREE = {"parents": [-1, 0, 0, 0, 3, 3, 3, 6, 6, -1]}
TWINS = {"concepts": ["000", "110", "111"]}
LINE, PLANE = {"concepts": "thresholds"}, {"concepts": "halfplanes"}
BOXES = {"concepts": "boxes", "dimension": 3}
CLASSES = [TREE, TWINS, {"concepts": ["111", "110", "100", "010"]}, LINE, BOXES, PLANE]
ALPHAS = [Fraction(1, 2), Fraction(1), Fraction(2), Fraction(5, 2), Fraction(4), Fraction(20), Fraction(80)]
NOISE = {"eta": Fraction(1, 10)}
PARAMETER_SETS = [
    {},
    *({"alpha": alpha, "size": size} for alpha in ALPHAS for size in (1, 2, 3)),
    NOISE,
    NOISE | {"slack": Fraction(1, 5)},
    NOISE | {"batch": 98, "slack": Fraction(1, 4)},
]
HORIZON = 9

GUARANTEES = [
    pytest.param(name, guarantee, id=f"{name}-{guarantee.name}")
    for name in LEARNERS
    for guarantee in iter_guarantees(name)
]
REFUTED = [
    pytest.param(name, guarantee, id=f"{name}-printed-{guarantee.name}")
    for name in LEARNERS
    for guarantee in get_profile(name).refuted
]


def create_reference(learner, **keys):
    return to_reference_scenario(load_scenario(learner=learner, **keys), learner)


@cache
def list_scenarios(learner):
    """Return a scenario for each entry of `CLASSES` and `PARAMETER_SETS` that `learner` accepts."""
    names, scenarios = list_parameter_names(LEARNERS[learner]), {}
    for class_index, keys in enumerate(CLASSES):
        for parameters in PARAMETER_SETS:
            accepted = {name: value for name, value in parameters.items() if name in names}
            with suppress(InputError):
                scenario = create_reference(learner, horizon=HORIZON, **keys, **accepted)
                if not get_profile(learner).search.is_noisy:
                    points = tuple(dict(generate_sample(scenario, 0)))[:4]
                    weights = (Fraction(1, len(points)),) * len(points)
                    scenario = replace(scenario, distribution=Weighted(points, weights))
                scenario.build_learner()
                scenarios[class_index, *accepted.items()] = scenario
    return list(scenarios.values())


def generate_sample(scenario, seed):
    moves = (Move("fan", 2), Move("open", 1, 1), Move("tie", 1, seed % 2), Move("anywhere"))
    return tuple(generate_program_sample(Program(loop=moves, span=3, seed=seed), scenario.concepts, HORIZON))


def list_covered_scenarios(learner, guarantee):
    return [scenario for scenario in list_scenarios(learner) if guarantee.applies_to_scenario(scenario)]


@cache
def list_claims(verdict):
    """Return the bundled claims whose `expect` is `verdict`. test_audit.py checks those expected verdicts."""
    return [entry.claim for entry in collect_claims()[0] if entry.claim.expect == verdict]


def list_conjuncts(formula):
    return set(formula.arguments) if formula.op == "and" else {formula}


def test_manual_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "guarantees.md"
    assert page.read_text(encoding="utf-8") == format_guarantee_page(), (
        "run python docs/generate.py guarantees"
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_has_a_guarantee(learner):
    assert get_profile(learner).guarantees


@pytest.mark.parametrize(("learner", "guarantee"), GUARANTEES)
def test_guarantee_is_the_statement_of_a_proved_claim(learner, guarantee):
    theorem = guarantee.theorem
    assert "L" in guarantee.variable_names
    assert any(
        set(claim.statement.premises) == set(theorem.premises)
        and theorem.conclusion in list_conjuncts(claim.statement.conclusion)
        for claim in list_claims("proved")
    ), f"no proved claim states {theorem.formula}"


@pytest.mark.parametrize(("learner", "guarantee"), REFUTED)
def test_refuted_bound_is_the_bound_of_a_refuted_claim(learner, guarantee):
    # A refutation may fix the class or the noise, so the left sides are compared by their quantities.
    def list_quantities(term):
        return {term.value for term in iter_subterms(term) if term.op == "call"}

    loss, bound = guarantee.theorem.conclusion.arguments
    conclusions = [claim.statement.conclusion for claim in list_claims("refuted")]
    assert any(
        term.op == "<=" and term.arguments[1] is bound and list_quantities(loss) <= list_quantities(term)
        for term in conclusions
    )


@pytest.mark.parametrize(("learner", "guarantee"), GUARANTEES + REFUTED)
def test_guarantee_applies_to_some_scenario_that_fixes_all_its_variables(learner, guarantee):
    [scenario, *_] = list_covered_scenarios(learner, guarantee)
    fixed = [term for term in guarantee.theorem.variables if term.value not in QUANTIFIED_VARIABLES]
    assert guarantee.get_values(fixed, scenario).keys() == set(fixed)
    assert (guarantee.monitor_factory is not None) == (guarantee.name in MONITORED_NAMES)
    assert "{" not in guarantee.description


@pytest.mark.parametrize(("learner", "guarantee"), GUARANTEES)
def test_learner_term_evaluates_to_the_learner_in_the_catalog(learner, guarantee):
    scenarios = list_covered_scenarios(learner, guarantee)
    for seed, scenario in enumerate(Random(0).choices(scenarios, k=4)):
        predict, expected = guarantee.evaluate_term(guarantee.learner, scenario), scenario.build_learner()
        sample = generate_sample(scenario, seed)
        for index, (x, y) in enumerate(sample):
            assert predict(sample[:index], x) == expected.predict(x)
            expected.update(x, y)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_definition_of_subset_votes_matches_the_code(size):
    parameters = votes_of_subsets.parameters
    for seed, keys in enumerate([TREE, PLANE, BOXES]):
        scenario = load_scenario(**keys)
        sample = generate_sample(scenario, seed)[:7]
        for (index, (x, _)), label in product(enumerate(sample), (0, 1)):
            values = scenario.concepts, size, sample[:index], x, label
            valuation = Valuation(dict(zip(parameters, values, strict=True)), scenario.concepts.domain)
            assert valuation.evaluate(votes_of_subsets.body) == valuation.evaluate(
                votes_of_subsets(*parameters)
            )


@pytest.mark.parametrize(
    ("learner", "guarantee"),
    [
        *(each for each in GUARANTEES if each.values[1].monitor_factory),
        *(
            ("leave-one-out", replace(each, monitor_factory=StatementMonitor))
            for each in iter_guarantees("leave-one-out", MONITORED_NAMES)
        ),
    ],
)
def test_monitor_reports_a_violation_exactly_when_its_statement_fails(learner, guarantee):
    rng, outcomes = Random(0), Counter()
    scenarios, variables = list_covered_scenarios(learner, guarantee), guarantee.statement.variables
    uses_horizon = any(term.value == "T" for term in guarantee.learner.free)
    for seed in range(60):
        scenario = rng.choice(scenarios)
        monitor, sample = guarantee.create_monitor(scenario), generate_sample(scenario, seed)
        predictions = [rng.choice((None, y, y, 1 - y, 1 - y, 1 - y)) for _, y in sample]
        for index, (x, y) in enumerate(sample):
            values = {"H": sample[:index], "x": x, "y": y, "L": replay_predictions(predictions[: index + 1])}
            if guarantee.name == MISTAKES:
                # A learner that depends on T plays all T rounds, and errs in none of those to come.
                history = (*sample[: index + 1], *[(x, y)] * (HORIZON - index - 1) * uses_horizon)
                values |= {"H": history, "T": len(history)}
            assignment = {term: values[term.value] for term in variables if term.value in values}
            assignment |= guarantee.get_values(set(variables) - assignment.keys(), scenario)
            holds = Valuation(assignment, scenario.concepts.domain).decide_condition(
                guarantee.statement.formula
            )
            assert holds is (monitor.add_round(x, y, predictions[index]) is None)
            outcomes[holds] += 1
            if not holds:
                break
    assert min(outcomes[True], outcomes[False]) >= 3


def replay_predictions(predictions):
    return lambda history, x: predictions[len(history)] if len(history) < len(predictions) else None


@pytest.mark.parametrize(
    ("learner", "keys", "expected"),
    [
        ("leave-one-out", TREE | {"alpha": "5/2"}, (3, False)),
        ("leave-one-out", TWINS | {"alpha": "5/2"}, (4, False)),
        ("leave-one-out", {"concepts": ["10", "01", "11"], "alpha": 2}, (None, False)),
        ("leave-one-out", {"concepts": ["10", "01", "11"], "alpha": 2, "reference": "11"}, (2, False)),
        ("leave-one-out", {"concepts": ["00", "01", "11"], "alpha": 2, "reference": "10"}, (None, False)),
        ("leave-one-out", LINE | {"alpha": 2, "reference": "1/2"}, (2, False)),
        ("leave-one-out-two-sided", {"concepts": "paths", "alpha": 13}, (13, False)),
        ("box-evidence", BOXES | {"alpha": "5/2"}, (24, False)),
        ("pair-votes", PLANE | {"alpha": 100}, (22, True)),
        ("subset-votes", {"concepts": "halfspaces", "dimension": 2, "alpha": 3}, (6, True)),
        ("subset-votes", PLANE | {"alpha": 3, "size": 3}, (None, False)),
        ("disagreement", LINE, (2, False)),
        ("disagreement", {"parents": [-1] * 5}, (5, False)),
        ("disagreement", {"concepts": "intervals"}, (None, False)),
    ],
)
def test_attackable_bound_has_the_expected_value(learner, keys, expected):
    assert compute_attackable_bound(create_reference(learner, horizon=9, **keys)) == expected


@pytest.mark.parametrize(
    ("learner", "keys", "objective", "expected"),
    [
        ("leave-one-out", {"concepts": "intervals", "alpha": 2}, "mistakes", None),
        ("leave-one-out", TREE | {"alpha": 3}, "mistakes", Fraction(1024, 3)),
        ("disagreement", LINE | {"budget": 3}, "mistakes", None),
        ("disagreement", LINE, "total", 2 * sum(1 / i for i in range(1, 1025)) - 1),
        ("shattering", LINE, "mistakes", 10),
        ("shattering", {"concepts": "intervals"}, "total", 20 + 14 + 12),
        (
            "subset-votes",
            TREE | {"alpha": "5/2", "size": 3},
            "mistakes",
            2 + Fraction(7 * math.comb(1024, 3), 3),
        ),
        ("noisy-batches", LINE | NOISE | {"alpha": "1/2000"}, "abstentions", 1),
        ("noisy-batches", LINE | NOISE | {"alpha": "1/1000"}, "abstentions", None),
        ("noisy-thirds", LINE | NOISE | {"batch": 30}, "mistakes", None),
    ],
)
def test_stated_bound_has_the_expected_value(learner, keys, objective, expected):
    bound = find_bound(create_reference(learner, horizon=1024, **keys), objective)
    assert (bound and bound.value) == (expected and pytest.approx(expected))


@pytest.mark.parametrize(
    ("keys", "is_refuted", "applies"),
    [
        ({"strategy": "middle-third"}, True, True),
        ({"slack": "1/5"}, False, True),
        ({"slack": "1/5", "strategy": {"name": "opening", "point": "1/2", "count": 3}}, False, True),
        ({"slack": "1/5", "strategy": "middle-third"}, False, False),
        ({"slack": "1/4", "batch": 308, "strategy": "middle-third"}, False, True),
        ({"slack": "1/4", "batch": 308, "adversary": "peeking"}, False, False),
        ({"slack": "1/4", "batch": 308, "noise": "1/5"}, False, False),
        ({"slack": "1/4", "batch": 308, "distribution": {"points": ["1/2"], "weights": [1]}}, False, False),
    ],
)
def test_theorem_3_6_bound_applies_only_under_its_premises(keys, is_refuted, applies):
    reference = create_reference("noisy-thirds", horizon=1000, **LINE, **NOISE, **{"noise": "1/10"} | keys)
    bound = find_bound(reference, "mistakes")
    assert (bound.value, bound.is_refuted, bound.applies_to_scenario(reference)) == (1, is_refuted, applies)


@pytest.mark.parametrize("limit", [-1, 0, Fraction(5, 2), 7, 2000])
@pytest.mark.parametrize("draw_count", [0, 3, 1500])
def test_capped_harmonic_number_matches_its_definition(limit, draw_count):
    term = capped_harmonic_number(limit, draw_count)
    expected = Valuation({}, by_definition=True).evaluate(term)
    assert float(Valuation({}).evaluate(term)) == pytest.approx(float(expected), rel=1e-12)


def test_divisions_is_exact_where_its_definition_is_undecided():
    assert [Valuation({}).evaluate(divisions(horizon, 3, 2)) for horizon in (7, 8, 9)] == [9, 9, 10]
    with pytest.raises(UndecidedError):
        Valuation({}, by_definition=True).evaluate(divisions(8, 3, 2))


def test_premises_on_finite_classes_match_their_definitions():
    rng, outcomes = Random(0), Counter()
    for _ in range(60):
        concepts = Finite(tuple(f"{rng.randrange(8):03b}" for _ in range(rng.randint(1, 5))))
        reference = Table(tuple((x, rng.randrange(2)) for x in concepts.domain), 0)
        assert concepts.vc_dimension == vc_dimension(concepts)
        for index, premise in enumerate((tree_like(F, f), twin_free(F, f), vc_at_most_one(F))):
            fast, literal = (
                Valuation({F: concepts, f: reference}, concepts.domain, by_definition).evaluate(premise)
                for by_definition in (False, True)
            )
            assert fast == literal
            outcomes[index, fast] += 1
    assert len(outcomes) == 6


def test_masks_of_a_tree_match_those_of_its_table():
    tree = load_scenario(parents=[-1, 0, 0]).concepts
    table = Finite(tuple("".join(str(y) for _, y in row) for row in tree.iter_labellings(tree.domain)))
    assert tree.masks == table.masks


@pytest.mark.parametrize("name", LEARNERS)
def test_a_reference_learner_has_the_methods_that_the_solver_calls(name):
    assert callable(LEARNERS[name].state) and callable(LEARNERS[name].copy)
