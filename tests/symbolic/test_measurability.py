"""Tests that two draws commute only under joint measurability, so U[0,1] is a model of the trusted facts."""

import pytest

from demur.claims.thesis import theorem_2_21
from demur.learners.distributions import Uniform
from demur.properties.guarantees.expected_loss import (
    abstention_bound,
)
from demur.properties.guarantees.schemas import on_points_of
from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.kernel import find_step_error, iter_steps, prove, trusted
from demur.symbolic.syntax.operators import discrete, integrable, jointly_measurable, mean
from demur.symbolic.syntax.sorts import BOOL, REAL, distribution_of, function_of
from demur.symbolic.syntax.terms import (
    all_of,
    forall,
    function,
    implies,
    indicator,
    to_term,
    variable,
    variables,
)
from demur.symbolic.theories import abstentions
from demur.symbolic.theories.algorithms.disagreement import disagreement
from demur.symbolic.theories.expectation import averaged, mean_between
from demur.symbolic.theories.game import D
from demur.symbolic.theories.learning import POINT
from demur.symbolic.theories.line import thresholds
from demur.symbolic.theories.novelty import capped_harmonic


@pytest.mark.parametrize("premise", ["none", "measurable", "discrete"])
def test_sierpinski_argument_requires_measurability(premise):
    """Check that a total relation with null columns is consistent without a measurability `premise`.

    The axiom of choice gives such a relation on U[0,1].
    """
    z, v = variables("z v", POINT)
    precedes = variable("precedes", function_of(POINT, POINT, BOOL))
    forward, backward = indicator(precedes(z, v)), indicator(precedes(v, z))
    row, column, entry = mean(v, D, forward), mean(z, D, forward), function(z, v, to_term(forward, REAL))
    is_total, has_null_columns = forall(z, v, precedes(z, v) | precedes(v, z)), forall(v, column == 0)
    given = [is_total, has_null_columns]
    row_facts = [
        averaged("a row and its column", v, D, lambda E: E(forward) + E(backward) >= 1, [is_total]),
        mean_between("a row", v, D, forward, 0, 1),
    ]
    facts = [
        mean_between("by rows", z, D, row, 1, 1, given, row_facts),
        mean_between("by columns", v, D, column, 0, 0, given),
        trusted("independent draws commute").of(q=entry, B=1, D=D),
        trusted("a discrete distribution measures every function").of(q=entry, D=D),
    ]
    extra = {"none": [], "measurable": [jointly_measurable(D, entry)], "discrete": [discrete(D)]}[premise]
    contradiction = prove("contradiction", ~all_of(*given, *extra), facts)
    assert [step for step in iter_steps(contradiction) if find_step_error(step)] == [contradiction] * (
        premise == "none"
    )


def test_measurability_is_decided_only_on_finitely_many_points():
    source, (z, v) = variable("D", distribution_of(REAL)), variables("z v", REAL)
    on = on_points_of(thresholds)
    conditions = [
        jointly_measurable(source, function(z, v, z * v)),
        integrable(source, function(z, z)),
        abstentions.measurable_attacks(disagreement(thresholds), function(z, z <= 0), on(D)),
        discrete(source),
    ]
    finite, uniform = (
        Valuation({source: theorem_2_21.build_grid_distribution(3)}),
        Valuation({source: Uniform()}),
    )
    assert [finite.decide_condition(condition) for condition in conditions] == [True] * 4
    assert [uniform.decide_condition(condition) for condition in conditions] == [None, None, None, False]


def test_exchangeability_requires_measurable_attacks_or_discrete_distribution():
    on, learner = on_points_of(thresholds), theorem_2_21.learner
    facts = [theorem_2_21.by_exchangeability, abstentions.discrete_measurable_attacks.of(L=learner)]
    bound = abstention_bound(thresholds, lambda T: capped_harmonic(2, T)).where(L=learner).formula
    assert find_step_error(prove("every distribution", bound, facts))
    assert not any(
        map(
            find_step_error,
            iter_steps(prove("discrete distributions", implies(discrete(on(D)), bound), facts)),
        )
    )
