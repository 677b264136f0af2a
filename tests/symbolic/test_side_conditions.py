"""Tests that a theorem requires each quotient, log, root and mean to be defined, also inside definitions."""

import pytest

import demur
from demur.language import (
    BOOL,
    INT,
    POINT,
    REAL,
    D,
    Fraction,
    L,
    T,
    adversary,
    all_of,
    by,
    by_induction,
    choose,
    claim,
    count,
    define,
    define_recursive,
    exists,
    exp,
    expected_abstentions,
    expected_mistakes,
    forall,
    function,
    function_of,
    if_,
    implies,
    indicator,
    integrable,
    length,
    list_of,
    log,
    maximum,
    mean,
    minimum,
    sqrt,
    statement,
    target,
    total,
    variable,
    variables,
    well_defined,
    x,
)
from demur.symbolic import kernel
from demur.symbolic.automation.definedness import prove_side_conditions
from demur.symbolic.side_conditions import compute_side_conditions
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax.sorts import TermError, distribution_of
from demur.symbolic.syntax.terms import iter_subterms

a, b, c, r, s = variables("a b c r s", REAL)
i, n = variables("i n", INT)
P = variable("P", distribution_of(REAL))
g = variable("g", function_of(REAL, REAL))
values = variable("values", list_of(REAL))
z = variable("z", POINT)
ZERO = Fraction(0)

moment = define("moment", [P], mean(r, P, r))
nested_moment = define("nested_moment", [P], 1 + define("middle", [P], 2 * moment(P))(P))
average = define("average", [P, g], mean(r, P, g(r)))
shifted_mean = define("shifted_mean", [P], function(s, mean(r, P, r + s)))
has_moment = define("has_moment", [P], 1, domain=exists(c, moment(P) == c))
moment_in_base = define_recursive(
    "moment_in_base", [P, n], on=n, base=moment(P), step=lambda earlier: earlier
)
inverse = define("inverse", [a], 1 / a)
step_size = define("step_size", [a], function(i, a / sqrt(i)))
inverse_square = define("inverse_square", [a], 1 / define("one_plus_square", [a], 1 + a * a)(a))
pole_at_three = define_recursive(
    "pole_at_three", [n], on=n, base=ZERO, step=lambda earlier: earlier + 1 / (n - 3)
)
newton = define_recursive(
    "newton", [n], on=n, base=Fraction(1), step=lambda earlier: (earlier + 2 / earlier) / 2
)
descent = define_recursive("descent", [n, a], on=n, varying=[a], base=log(a), step=lambda later: later(a - 1))


def define_walk(payoff):
    """Return the expected `payoff` of a random walk from `a` after `n` steps."""
    return define_recursive(
        "walk", [P, g, n, a], on=n, varying=[a], base=payoff, step=lambda later: mean(r, P, later(a + r))
    )


discounted = define_recursive(
    "discounted",
    [P, c, n, a],
    on=n,
    varying=[a],
    base=ZERO,
    step=lambda later: mean(r, P, indicator(r > a) + c * later(maximum(a, r))),
)
in_unit_interval = forall(r, (g(r) >= 0) & (g(r) <= 1))


def is_well_defined_term(value, given=(), facts=()):
    """Return whether the kernel accepts the side conditions of a statement that contains `value`.

    The statement has the premises `given`, and the proof may use `facts`.
    """
    stated = statement(given, value if value.sort == BOOL else exists(s, value == s))
    defined = prove_side_conditions(stated, facts)
    return not any(
        map(
            kernel.find_step_error, [*defined, *kernel.iter_steps(kernel.prove_well_defined(stated, defined))]
        )
    )


UNDEFINED = {
    "unbounded mean": (mean(r, P, r), []),
    "bounded below only": (mean(r, P, g(r)), [forall(r, g(r) >= 0)]),
    "another function is integrable": (mean(r, P, abs(r) + 1), [integrable(P, g)]),
    "mean in a premise": (a, [moment(P) >= 0]),
    "mean in a definition": (nested_moment(P), []),
    "mean of a lambda argument": (average(P, function(r, r)), []),
    "mean in a lambda argument": (average(P, function(a, indicator(moment(P) > a))), []),
    "mean in a defined function": (shifted_mean(P)(0), []),
    "mean under a binder": (choose(a, mean(r, P, a + r) == 0), []),
    "mean in a sum": (total(i, 1, n, mean(r, P, r + i)), []),
    "mean in a domain": (has_moment(P), []),
    "mean in a base case": (moment_in_base(P, n), [n >= 1]),
    "mean in a recursive step": (define_walk(a)(P, g, n, 0), []),
    "inner mean": (mean(a, P, indicator(mean(r, P, r) > a)), []),
    "pole in a mean": (mean(r, P, indicator(1 / r > 0)), []),
    "quotient in a definition": (inverse(0), []),
    "root in a defined function": (step_size(a)(n), [n >= 0]),
    "defined function in a sum": (total(i, 0, n, step_size(a)(i)), []),
    "pole at an earlier step": (pole_at_three(n), [n >= 4]),
    "log at a varying argument": (descent(2, 2), []),
    "guard after the use": ((inverse(a) > 0) & (a > 0), []),
    "index shadows a limit": (total(n, 0, n, 1 / n), [n >= 1]),
}
DEFINED = {
    "probability": (mean(r, P, indicator(r > a)), []),
    "polynomial in events": (mean(r, P, (a * indicator(r > 0) - b) ** 2 / 3), []),
    "clipped value": (mean(r, P, maximum(-a, minimum(r, a))), []),
    "truncated value": (mean(r, P, if_(abs(r) <= 5, r, 0)), []),
    "bounded quotient": (mean(r, P, 1 / (1 + r * r)), []),
    "bounded by a premise": (mean(r, P, g(r) * g(r)), [in_unit_interval]),
    "moment generating function": (mean(r, P, exp(a * g(r))), [forall(r, abs(g(r)) <= b)]),
    "root and log": (mean(r, P, sqrt(g(r)) + log(1 + g(r))), [in_unit_interval]),
    "integrable by a premise": (nested_moment(P), [integrable(P, function(r, r))]),
    "variance of an event": (mean(a, P, (indicator(a > 0) - mean(r, P, indicator(r > 0))) ** 2), []),
    "two draws": (mean(a, P, mean(r, P, indicator(r < a))), []),
    "mean under a binder": (forall(a, mean(r, P, a * indicator(r > a)) <= abs(a)), []),
    "sum in a mean": (mean(r, P, total(i, 1, n, indicator(r > i))), []),
    "count in a mean": (mean(r, P, count(a, values, a < r)), []),
    "bounded lambda argument": (average(P, function(r, indicator(r > 0))), []),
    "bounded recursion": (define_walk(indicator(a > 0) + ZERO)(P, g, n, 0), []),
    "recursion bounded by a premise": (define_walk(g(a))(P, g, n, 0), [in_unit_interval]),
    "discounted recursion": (discounted(P, c, n, 0), []),
    "expected mistakes": (expected_mistakes(L, target, D, adversary, T), []),
    "mean of expected losses": (
        mean(x, D, expected_abstentions(L, function(z, z == x), D, adversary, T)),
        [],
    ),
    "quotient in a definition": (inverse(a), [a > 0]),
    "defined function at one input": (step_size(a)(n), [n >= 1]),
    "defined function in a sum": (total(i, 1, n, step_size(a)(i)), []),
    "defined denominator": (inverse_square(a), []),
    "length as a denominator": (define("share", [values], 1 / (length(values) + 1))(values), []),
    "pole at a later step": (pole_at_three(n), [n <= 2]),
    "positive recursion": (newton(n), []),
}


@pytest.mark.parametrize("name", UNDEFINED)
def test_an_undefined_term_is_rejected(name, monkeypatch):
    check_satisfiability = z3_backend.check_satisfiability
    # Omit the last attempt, which takes seconds on a false goal.
    monkeypatch.setattr(
        z3_backend,
        "check_satisfiability",
        lambda script, attempts=z3_backend.ATTEMPTS[:3]: check_satisfiability(script, attempts),
    )
    assert not is_well_defined_term(*UNDEFINED[name])


@pytest.mark.parametrize("name", DEFINED)
def test_well_defined_term_requires_no_facts(name):
    assert is_well_defined_term(*DEFINED[name])


def test_recursion_invariant_is_accepted_as_fact():
    is_defined = well_defined(descent)
    invariant = by_induction(
        "invariant", implies((n >= 0) & (a > n), is_defined(n, a)), on=n, varying=[a], unfold=[is_defined]
    )
    assert is_well_defined_term(descent(n, n + 1), [n >= 0], [invariant.of(a=n + 1)])
    assert not is_well_defined_term(descent(n, n), [n >= 0], [invariant.of(a=n)])


def test_a_total_definition_has_no_definedness_predicate():
    with pytest.raises(TermError, match="no side condition"):
        well_defined(length)


def test_a_domain_uses_only_parameters():
    with pytest.raises(TermError, match="uses b"):
        define("loose", [a], a, domain=b > 0)


def test_a_finite_mean_is_not_proved_directly_or_through_a_lemma(tmp_path):
    direct = claim("direct", then=exists(c, mean(r, P, r) <= c), proof=by())
    hidden = claim("hidden", then=exists(c, moment(P) <= c), proof=by(direct.fact, unfold=[moment]))
    event = claim("event", then=exists(c, mean(r, P, indicator(r > 0)) <= c))
    results = demur.check(direct, hidden, event, fixtures=tmp_path, workers=1, trials=4)
    assert {result.id: result.verdict == "proved" for result in results} == {
        "direct": False,
        "hidden": False,
        "event": True,
    }
    assert all("side condition" in result.reason for result in results if result.id != "event")


def test_the_kernel_checks_side_conditions_without_the_tactics():
    for value in (moment(P), inverse(0)):
        stated = statement([], value == value)
        rejection = kernel.certify_statement(stated, kernel.prove("reflexivity", stated.formula))
        assert (
            isinstance(rejection, kernel.Rejection) and "every log, root and mean defined" in rejection.reason
        )


def test_example_outside_domain_has_unknown_verdict(tmp_path):
    positive = define("positive", [a], a, domain=a > 0)
    doubled = define("doubled", [a], 2 * positive(a))
    claims = [
        claim(name, then=exists(a, doubled(a) == value), hints={"a": [-1, 1]})
        for name, value in (("inside", 2), ("outside", -2))
    ]
    results = demur.check(*claims, fixtures=tmp_path, workers=1)
    assert {result.id: result.verdict for result in results} == {"inside": "proved", "outside": "unknown"}


def count_subterms(conditions):
    return sum(1 for _ in iter_subterms(*conditions))


def test_conditions_are_linear_in_a_deep_term_with_shared_subterms():
    value = a
    for index in range(3000):
        value = if_(value > index, 1 / value, value + value)
    assert count_subterms(compute_side_conditions(value)) < 4 * count_subterms([value])


def test_conditions_are_linear_in_a_long_conjunction():
    formula = all_of(*(1 / (a - index) > 0 for index in range(2000)))
    assert sum(len(part.arguments) for part in iter_subterms(*compute_side_conditions(formula))) < 40 * 2000


def test_conditions_are_linear_in_nested_definitions():
    nested = inverse
    for _ in range(1200):
        nested = define("nested", [a], nested(a + 1) + nested(2 * a))
    assert [condition.value for condition in compute_side_conditions(nested(a))] == [well_defined(nested)]
