"""Tests that searched values form a model of the logic, and that verdicts ignore variable names."""

from pathlib import Path

import pytest

import demur

HEADER = """from demur.language import *
from demur.symbolic.syntax.sorts import distribution_of
n, i = variables("n i", INT)
a = variable("a", REAL)
z, Q, o = variable("z", POINT), variable("Q", CONCEPT), variable("o", option_of(POINT))
K = variable("K", function_of(function_of(INT, BOOL), BOOL))
B = variable("B", function_of(function_of(BOOL, BOOL), BOOL))
P, c = variable("P", function_of(REAL, BOOL)), variable("c", function_of(INT, BOOL))
t, U = on_points_of(thresholds)(target), variable("U", list_of(INT))
nested = variable("nested", option_of(option_of(BOOL)))
has_content = define("has_content", [x], exists(o, ~o.is_nothing & (o.content == x)))
successor = quantity(POINT, x)(lambda point: point + 1)
shift = quantity(function_of(POINT, POINT))(lambda: lambda point: point + 1)()
halve = quantity(function_of(INT, REAL))(lambda: lambda value: value / 2)()
wrap = quantity(option_of(POINT), x)(lambda point: point)
numbered = the_class({"kind": "finite", "concepts": ["00", "01"]}, INT)
line, plane = the_class("thresholds"), the_class("halfplanes")
shattering = [K(function(n, test)) for test in (n < 0, n == 10, n == 11, (n == 10) | (n == 11))]
inverse = define("inverse", [n], 1 / n, python=lambda n: Fraction(1, n) if n else 0)
from demur.learners.distributions import Uniform
zero = log(6) - log(2) - log(3)
"""


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_claim(arguments, preamble="", trials=60):
    Path("mine.py").write_text(f"{HEADER}{preamble}\nclaim('c', {arguments})", encoding="utf-8")
    [result] = demur.check("mine.py", workers=1, trials=trials)
    return result


@pytest.mark.parametrize(
    "arguments",
    [
        "then=has_content(ABSTAIN)",
        "then=~wrap(ABSTAIN).is_nothing",
        "given=shattering, then=~vc_at_most_one(K)",
        "given=[numbered(c)], then=count(n, U, c(n)) <= 1",
        "given=[B(function(y, y)), B(function(y, ~y))], then=B(function(y, ~~y))",
        "given=[forall(z, Q(z))], then=Q(successor(x))",
        "given=[forall(z, Q(z))], then=Q(shift(x))",
        "given=[F(f), forall(z, Q(z))], then=Q(successor(x))",
        "given=[line(f), plane(Q)], then=f(x) | Q(x) | ~f(x)",
        "then=power(2, n) * power(2, -n) == 1",
        "then=factorial(n) == n * factorial(n - 1)",
        "then=inverse(n) != 0",
        "given=[forall(x, member(x, S))], then=discrete(D), hints={'D': [Uniform()], 'S': [[0, 1, 2, 3]]}",
    ],
)
def test_true_or_undefined_case_is_not_a_witness(arguments):
    result = check_claim(arguments + ", expect='tested'")
    assert result.verdict in ("bounded", "tested", "unknown"), result


@pytest.mark.parametrize(
    "arguments",
    [
        "then=~has_content(ABSTAIN), proof=compute('computed', ~has_content(ABSTAIN))",
        "then=nested.is_nothing | ~nested.content.is_nothing",
        "then=mean(nested, variable('E', distribution_of(nested.sort)), indicator(~nested.is_nothing)) == 0",
        "then=successor(x) == x",
        "then=exists(f, F(f))",
        "then=realizable(F, empty(SAMPLE))",
        "then=P(20) == P(30)",
        "then=c(100) == c(200)",
        "given=[thresholds(t)], then=t(Fraction(1001, 2000)) == t(Fraction(1002, 2000))",
        "then=zero**2 >= 1",
        "then=power(zero, 3) >= 1",
        "then=sqrt(zero**2) + sqrt(abs(zero)) + maximum(zero, 0) >= 1",
    ],
)
def test_a_false_claim_is_refuted_and_its_witness_replays(arguments):
    result = check_claim(arguments, trials=None)
    assert result.verdict == "refuted"
    [replayed] = demur.replay(result.counterexample, claims=["mine.py"])
    assert replayed.violates
    assert "refuted" in str(demur.show("mine.py:c"))


def test_finite_class_is_not_an_example_of_a_class_on_the_integers():
    assert check_claim("then=exists(K, all_of(*shattering, vc_at_most_one(K)))").verdict == "unknown"


def test_the_results_of_a_returned_function_must_be_exact():
    result = check_claim("then=halve(n) * 2 == n")
    assert result.verdict == "error" and "not an exact value" in result.reason


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ("given=[F(f)], then=realizable(F, labelled(f, S))", "non-empty classes on up to"),
        ("then=P(a + 100) | ~P(a + 100)", "each P that is false outside the points tried"),
        ("given=[thresholds(t)], then=t(0)", "one target for each labelling of the points tried"),
        ("given=[a >= 7], then=a * a >= a", " from 7"),
    ],
)
def test_bounded_verdict_reports_search_limits(arguments, limit):
    result = check_claim(arguments + ", expect='bounded'")
    assert result.verdict == "bounded" and limit in result.searched.exhausted


@pytest.mark.parametrize("rounds", ["G", "labelled(goal, Z)"])
def test_false_mistake_bound_is_refuted_with_any_variable_names(rounds):
    preamble = """
G, Z, goal = variable("G", SAMPLE), variable("Z", POINTS), variable("goal", CONCEPT)
paths, threshold = the_class("paths"), variable("threshold", REAL)
learner = the_learner("leave-one-out", paths, alpha=threshold)
"""
    premise = "realizable(paths, G)" if rounds == "G" else "paths(goal)"
    arguments = f"given=[threshold == 2, {premise}], then=mistakes(learner, {rounds}) <= 4"
    result = check_claim(arguments, preamble, trials=None)
    assert result.verdict == "refuted"


def test_undefined_value_is_rejected_as_example():
    assert check_claim("then=exists(n, inverse(n) == 0)").verdict == "unknown"


def test_classes_up_to_renaming_do_not_cover_a_hinted_point():
    result = check_claim("given=[F(f)], then=f(x) | ~f(x), hints={'x': [0]}, expect='tested'")
    assert result.verdict == "tested"


def test_example_claim_with_twin_is_an_error():
    result = check_claim("then=exists(n, n > 0), twin=statement([], n == n)")
    assert result.verdict == "error" and "twin" in result.reason


def test_claims_defined_on_one_line_cannot_share_an_id():
    with pytest.raises(demur.InputError, match="the id same is taken"):
        check_claim("then=n == n", "for k in (1, 0):\n    claim('same', given=[n >= 0], then=n >= k)")


def test_a_claim_is_listed_before_a_repair_among_its_arguments():
    source = "claim('first', then=n > n, repair=claim('second', then=n >= n))"
    Path("mine.py").write_text(HEADER + source, encoding="utf-8")
    assert [result.id for result in demur.check("mine.py", workers=1)] == ["first", "second"]


def test_the_solver_uses_no_symmetry_of_another_class():
    preamble = """
from demur.symbolic.theories.game import abstentions_after
star = the_class({"kind": "tree", "parents": [-1, 0, 0, 0]})
chain = the_class({"kind": "tree", "parents": [-1, 0, 1, 2]})
learner = the_learner("disagreement", chain)
solved = expected_abstentions(learner, target, D, adversary, T)
defined = abstentions_after(learner, target, D, adversary, T, empty(SAMPLE))
"""
    arguments = (
        "given=[star(target), chain(target)], then=solved == defined, hints={'T': [3]}, expect='tested'"
    )
    assert check_claim(arguments, preamble).verdict == "tested"


def test_a_false_lower_bound_on_an_expectation_is_refuted():
    preamble = """
class AlwaysAbstains:
    def predict(self, x):
        return None

    def update(self, x, y):
        pass
"""
    loss = "expected_abstentions(the_learner(AlwaysAbstains, line), target, D, adversary, 1)"
    result = check_claim(f"given=[line(target)], then={loss} >= 1", preamble)
    assert result.verdict == "refuted"


def test_a_witness_keeps_the_labels_that_an_infinite_class_assigned_lazily():
    preamble = """
class AtMostOneZero:
    def consistent(self, sample):
        return sum(1 - y for _, y in sample) <= 1

    def candidates(self, history):
        return [max((x for x, _ in history), default=0) + 1]

concepts = the_class(AtMostOneZero, INT)
"""
    result = check_claim("given=[concepts(c), implies(y, c(6)), ~c(5)], then=~y", preamble)
    assert result.verdict == "refuted"


def test_one_id_with_different_hints_is_refused():
    preamble = "for values in ([1000], [1]):\n    claim('same', then=n <= 5, hints={'n': values})"
    with pytest.raises(demur.InputError, match="the id same is taken"):
        check_claim("then=n == n", preamble)


def test_a_selector_keeps_the_error_of_a_statement_that_may_create_its_claims():
    source = "claim('mine/true', then=n == n)\nderive('mine', line, L, potential=lambda H: 0.5)"
    Path("mine.py").write_text(HEADER + source, encoding="utf-8")
    assert [result.verdict for result in demur.check("mine.py:mine", workers=1)] == ["proved", "error"]


def test_a_hinted_concept_must_belong_to_its_class():
    preamble = "from demur.learners.classes import Thresholds"
    result = check_claim("then=t(2), hints={'target': [Concept(Thresholds(), Fraction(5))]}", preamble)
    assert result.verdict == "error" and "the hint for target" in result.reason


def test_a_hinted_point_outside_the_default_domain_gives_no_bounded_verdict():
    assert check_claim("then=exists(z, z != x), hints={'x': [7]}").verdict == "tested"
