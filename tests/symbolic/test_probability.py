"""Tests of the trusted facts about means, and of the proof rules derived from them."""

from fractions import Fraction
from itertools import permutations, product
from random import Random

import pytest
from agreement import assert_matches_definition

from demur.claims.thesis import theorem_2_21
from demur.learners.classes import Finite
from demur.learners.distributions import Weighted
from demur.properties.guarantees.expected_loss import (
    abstention_bound,
    expected_abstentions,
    expected_mistakes,
    peeking_abstentions,
)
from demur.properties.guarantees.schemas import on_points_of
from demur.properties.solver.worst_case import solve
from demur.symbolic.automation.definedness import prove_side_conditions
from demur.symbolic.evaluation import quantifiers
from demur.symbolic.evaluation.data import Table
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.evaluation.values import Concept
from demur.symbolic.kernel import Rejection, Theorem, certify_statement, find_step_error, iter_steps, prove
from demur.symbolic.syntax.operators import each
from demur.symbolic.syntax.quantity import unfold_call
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, TermError, distribution_of, function_of, list_of
from demur.symbolic.syntax.statement import statement
from demur.symbolic.syntax.terms import (
    empty,
    function,
    if_,
    implies,
    indicator,
    nothing,
    some,
    variable,
    variables,
)
from demur.symbolic.theories import abstentions, exchangeability
from demur.symbolic.theories.algorithms.disagreement import disagreement
from demur.symbolic.theories.algorithms.leave_one_out import leave_one_out
from demur.symbolic.theories.algorithms.shattering import algorithm_2
from demur.symbolic.theories.expectation import averaged, chance, mean_between
from demur.symbolic.theories.game import D, adversary, peeker
from demur.symbolic.theories.learning import ABSTAIN, POINT, F, H, L, S, T, f, realizable, target, x
from demur.symbolic.theories.line import thresholds
from demur.symbolic.theories.novelty import capped_harmonic
from demur.symbolic.theories.shattering import d, has_dimension, k, rho, shatters
from demur.symbolic.trusted import FACTS

POINTS = (0, 1, 2, 3)
p, q = variables("p q", function_of(POINT, BOOL))
g = variable("g", function_of(POINT, REAL))


def generate_distribution(rng, points=POINTS):
    weights = [rng.randint(1, 6), *(rng.randint(0, 6) for _ in points[1:])]
    return Weighted(points, tuple(Fraction(weight, sum(weights)) for weight in weights))


def generate_value(sort, rng):
    if sort.has_constructor("Distribution"):
        return generate_distribution(rng)
    if sort.has_constructor("Function"):
        keys = POINTS if len(sort.arguments) == 2 else product(POINTS, repeat=2)
        return Table(tuple((key, generate_value(REAL, rng)) for key in keys), 0)
    return Fraction(rng.randint(-12, 12), rng.randint(1, 12))


def list_step_errors(step):
    return [reason for reason in map(find_step_error, iter_steps(step)) if reason]


@pytest.mark.parametrize(
    "name",
    [
        "mean of a constant",
        "mean is linear",
        "mean is monotone",
        "independent draws commute",
        "Hoeffding's lemma",
    ],
)
def test_a_trusted_fact_holds_on_random_values(name):
    fact, rng, satisfied_count = FACTS[name], Random(0), 0
    for _ in range(400):
        values = {v: generate_value(v.sort, rng) for v in sorted(fact.free, key=lambda v: v.value)}
        values |= {v: 12 for v in values if v.value == "B"}
        valuation = Valuation(values, POINTS)
        assert valuation.decide_condition(fact) is not False
        satisfied_count += valuation.decide_condition(fact) is True and (
            fact.op != "=>" or valuation.decide_condition(fact.arguments[0])
        )
    assert satisfied_count >= 15


def test_quantile_fact_requires_its_premise():
    premise, conclusion = FACTS["a distribution without atoms has every quantile"].arguments
    atom = {"D": Weighted((Fraction(0),), (1,)), "c": Fraction(1, 2)}
    for part in (premise.arguments[0], conclusion):
        at = [{v: atom.get(v.value, y) for v in part.body.free} for y in (-1, 0, 1)]
        truths = [Valuation(values).decide_condition(part.body) for values in at]
        assert truths == ([False] * 3 if part is conclusion else [True, False, True])


def test_averaging_proves_the_union_bound_and_not_its_reverse():
    def build_union_sides(E):
        return E(indicator(p(x) | q(x))), E(indicator(p(x))) + E(indicator(q(x)))

    proof = averaged("union", x, D, lambda E: build_union_sides(E)[0] <= build_union_sides(E)[1])
    assert proof.formula is (chance(x, D, p(x) | q(x)) <= chance(x, D, p(x)) + chance(x, D, q(x)))
    union_bound = statement([], proof.formula)
    theorem = certify_statement(union_bound, proof, defined=prove_side_conditions(union_bound, (), ()))
    assert isinstance(theorem, Theorem)
    assert theorem.trusts == ("mean is linear", "mean is monotone", "mean of a constant")
    assert list_step_errors(
        averaged("reversed", x, D, lambda E: build_union_sides(E)[0] >= build_union_sides(E)[1])
    )


def test_averaging_requires_bounded_functions():
    assert list_step_errors(averaged("unbounded", x, D, lambda E: E(g(x) + 1, 5) == E(g(x), 5) + 1))
    assert list_step_errors(mean_between("unbounded", x, D, g(x), 0, 1))


@pytest.mark.parametrize(
    "relation", [lambda E: E(g(x)) < 1, lambda E: E(g(x)) * E(g(x)) <= 1, lambda E: E(g(x)) <= g(x)]
)
def test_averaging_rejects_unsupported_relations(relation):
    with pytest.raises(TermError):
        averaged("wrong", x, D, relation)


def test_exchangeability_is_tight_for_records():
    """Check that the second of two uniform draws from 10 points exceeds the first with probability 9/20."""
    numbers, source = variable("S", list_of(INT)), variable("D", distribution_of(INT))
    z, v = variables("z v", INT)
    record = function(numbers, z, each(v, numbers, v < z))
    second = exchangeability.novelty(record, source, 1, empty(numbers.sort))
    assert Valuation({source: Weighted(tuple(range(10)), (Fraction(1, 10),) * 10)}).evaluate(
        second
    ) == Fraction(9, 20)


def test_the_kernel_rejects_the_peeking_form_of_theorem_2_21():
    peeking = abstention_bound(thresholds, lambda T: capped_harmonic(2, T), peeking=True, measurable=True)
    peeking = peeking.where(L=theorem_2_21.learner)
    standard = theorem_2_21.by_exchangeability
    assert certify_statement(peeking, standard) == Rejection("the proof is of another statement")
    assert find_step_error(
        prove("peeking", peeking.formula, [standard], unfold=[peeking_abstentions, expected_abstentions])
    )
    with pytest.raises(TermError):
        standard.of(adversary=on_points_of(thresholds)(peeker))


def test_only_the_peeking_adversary_exceeds_the_harmonic_bound():
    game = {"concepts": "thresholds", "learner": "disagreement", "horizon": 200, "target": 0}
    nature = {"points": [Fraction(i, 20) for i in range(1, 21)], "weights": ["1/20"] * 20}
    standard, peeking = (
        solve(None, "abstentions", fast=True, distribution=nature, adversary=model, **game)
        for model in ("standard", "peeking")
    )
    assert standard.high < 2 * sum(Fraction(1, i) for i in range(1, 201)) < peeking.low


def test_attackable_bound_alone_does_not_imply_abstention_bound():
    """Check that a learner that always abstains has T = 5 expected abstentions on a one-point domain.

    Only one point is attackable, so the number of attackable points alone does not bound the abstentions.
    """
    one_point = Finite(("0", "1"))
    always = function(H, x, ABSTAIN)
    values = {target: Concept(one_point, "0"), D: Weighted((0,), (1,)), T: 5, adversary: Table((), None)}
    assert Valuation(values, (0,)).evaluate(expected_abstentions(always, target, D, adversary, T)) == 5
    theorem = abstentions.few_attackable_few_abstentions
    without_memory = implies(
        abstentions.few_attackable & abstentions.measurable_attacks(L, target, D),
        theorem.formula.arguments[1],
    )
    assert not list_step_errors(theorem)
    assert find_step_error(prove("without memory", without_memory, [theorem]))


@pytest.mark.parametrize(
    ("loss", "adversary_variable"),
    [(expected_abstentions, adversary), (expected_mistakes, adversary), (peeking_abstentions, peeker)],
)
def test_the_solver_computes_the_defined_expectation(loss, adversary_variable):
    use = loss(leave_one_out(F, f, 1), target, D, adversary_variable, T)
    classes = [Finite(("000", "100", "110", "101")), Finite(("000", "110", "111"))]
    assert_matches_definition(use, [F(target), T >= 1], {"T": [3, 4], "F": classes}, trials=40)


def test_expected_loss_accepts_adversary_term():
    first_then_nature = function(H, if_(H.is_empty, some(x), nothing(some(x).sort)))
    two = Finite(("00", "01", "10", "11"))
    values = {F: two, target: Concept(two, "00"), D: Weighted((0, 1), ("1/3", "2/3")), x: 0}
    loss = expected_abstentions(disagreement(F), target, D, first_then_nature, 3)
    assert Valuation(values, (0, 1)).evaluate(loss) == 1 - Fraction(1, 3) ** 2


def test_shattering_quantities_agree_with_their_definitions():
    assert_matches_definition(shatters(F, H, S))
    assert_matches_definition(rho(F, D, k, H), [realizable(F, H)], {"k": [0, 1, 2]}, trials=30)


@pytest.mark.parametrize(
    ("rows", "dimension"), [(("010",), 0), (("000", "100", "110"), 1), (("000", "011", "100", "111"), 2)]
)
def test_the_dimension_agrees_with_its_definition(monkeypatch, rows, dimension):
    """Check that `has_dimension` and its defining term both hold only at `dimension` for the class `rows`.

    The quantifier ranges only over lists of distinct points, because no other list is shattered.
    """
    lists, original_list_values = (
        [points for n in range(4) for points in permutations(range(3), n)],
        quantifiers._list_values,
    )
    monkeypatch.setattr(
        quantifiers,
        "_list_values",
        lambda sort, model: lists if sort == S.sort else original_list_values(sort, model),
    )
    for candidate in range(4):
        evaluate = Valuation({F: Finite(rows), d: candidate}, (0, 1, 2)).evaluate
        assert (
            evaluate(has_dimension(F, d))
            == evaluate(unfold_call(has_dimension(F, d)))
            == (candidate == dimension)
        )


@pytest.mark.parametrize(("horizon", "mistakes"), [(3, 2), (20, 5), (50, 6)])
def test_worst_case_mistakes_of_algorithm_2_grow_as_log2_of_the_horizon(horizon, mistakes):
    game = {
        "concepts": "thresholds",
        "learner": "shattering",
        "distribution": theorem_2_21.build_grid_distribution(128),
    }
    assert solve(None, "mistakes", horizon=horizon, target=1, **game).exact == mistakes


def test_the_learners_agree_with_their_definitions():
    assert_matches_definition(disagreement(F), [realizable(F, H)], at=(H, x))
    hints = {"T": [1, 2, 9], "d": lambda F: [F.vc_dimension]}
    assert_matches_definition(
        algorithm_2, [has_dimension(F, d), realizable(F, H)], hints, trials=120, at=(H, x)
    )
