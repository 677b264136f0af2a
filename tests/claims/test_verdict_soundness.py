"""Tests that evaluation follows the semantics of the logic, and that a search reports only its coverage."""

from pathlib import Path

import pytest

import demur

HEADER = """from demur.language import *
n, i = variables("n i", INT)
a = variable("a", REAL)
z, G = variable("z", POINT), variable("G", CLASS)
U, R = variable("U", list_of(INT)), variable("R", list_of(REAL))
line = variable("line", list_of(pair_of(REAL, BOOL)))
p = variable("p", pair_of(INT, INT))
g = variable("g", function_of(CONCEPT, INT))
P, Q = variable("P", function_of(BOOL, BOOL)), variable("Q", function_of(p.sort, BOOL))
alike = F(target) & forall(x, f(x) == target(x))
outside = define("outside", [F], function(f, ~F(f)))
two = the_class({"kind": "finite", "concepts": ["00", "11"]})
numbered = the_class({"kind": "finite", "concepts": ["00", "01"]}, INT)
c = variable("c", function_of(INT, BOOL))
refused = {"hints": {"alpha": [1, -2]}, "expect": "tested"}
possible = define("possible", [H], realizable(two, H))
as_list = quantity(U.sort, U)(lambda entries: list(entries))
as_floats = quantity(pair_of(REAL, REAL), a)(lambda value: (float(value), 0))
"""


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_source(source):
    Path("mine.py").write_text(HEADER + source, encoding="utf-8")
    return demur.check("mine.py", workers=1, trials=40)


def check_claim(arguments):
    [result] = check_source(f"claim('c', {arguments})")
    return result


@pytest.mark.parametrize(
    "arguments",
    [
        "given=[realizable(thresholds, extended(line, a, 1))], then=a <= 1",
        "given=[a > 1], then=disagreement(thresholds)(empty(line.sort), a) == says(0)",
        "given=[F(target), forall(x, z, x == z)], then=vc_at_most_one(G)",
        "given=[outside(F)(f) | F(f), F(target)], then=exists(target, F(target) & (target(x) | ~target(x)))",
        "given=[possible(extended(H, x, y))], then=possible(H)",
        "given=[alike], then=g(f) == g(target), effort=5",
        "given=[alike], then=member(f, empty(list_of(CONCEPT)).append(target))",
        "given=[numbered(c), c(n)], then=n == 1",
        "given=[n >= 1, i >= 1], then=power(2, 2000) * n >= -power(3, 2000) * i",
        "given=[F(f)], then=mistakes(leave_one_out(F, f, alpha), H) <= length(H), **refused",
        "attackable_bound(F, size(S)).where(L=leave_one_out(F, target, alpha)), **refused",
        "then=as_list(U) == U",
        "given=[forall(z, ~f(z))], then=~f(x), hints={'x': [7], 'f': [Table(((7, 1),), 0)]}",
        "given=[n >= 2], then=size(empty(R.sort).append(log(n))) == 1",
        "then=implies(P(True) & P(False), P(y))",
        "then=Q(p) == Q(pair(p.first, p.second))",
        "then=realizable(boxes(n), empty(list_of(pair_of(VECTOR, BOOL))))",
        "then=forall(i, implies((i >= 1) & (i <= n), i * i >= i))",
        "given=[n >= 10**9], then=total(i, 1, n, 1) == n",
    ],
)
def test_a_true_claim_is_neither_refuted_nor_an_error(arguments):
    result = check_claim(arguments)
    assert result.verdict not in ("refuted", "error"), result


@pytest.mark.parametrize(
    "arguments",
    [
        "given=[n >= 1, a == log(n)], then=a <= 0",
        "given=[n >= 1, a == sqrt(n), alpha == a + 1], then=(alpha < 2 + Fraction(1, 3)) | (alpha >= 3)",
        "given=[n >= 1], then=power(2, 2000) <= 1009 * n",
        "given=[F(target), G(f)], then=F(f)",
        "given=[outside(F)(f)], then=F(f)",
        "given=[length(U) == 1], then=U != empty(U.sort).append(1), hints={'U': [[1]]}",
    ],
)
def test_a_false_claim_is_refuted(arguments):
    assert check_claim(arguments).verdict == "refuted"


def test_range_with_undecided_premises_is_not_bounded():
    result = check_claim("given=[n >= 1, (n == 1) | exists(a, a * a == n)], then=n == 1")
    assert result.verdict == "tested" and result.searched.undecided


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (
            "then=total(i, 1, p.first, 1) <= 50",
            "any p, of numbers whose numerator and denominator are at most",
        ),
        ("then=exists(z, z != x)", "a domain of 4"),
        ("given=[the_class('paths')(f), f(x)], then=f(x) | f(z), expect='bounded'", " of the class's points"),
    ],
)
def test_bounded_verdict_reports_each_limit(arguments, limit):
    result = check_claim(arguments)
    assert result.verdict == "bounded" and limit in result.searched.exhausted


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("then=as_floats(a).first == a", "not an exact value of sort Pair(Real, Real)"),
        ("then=a < 0, hints={'a': [0.5]}", "the hint for a gives 0.5"),
        ("given=[two(f)], then=x != x, hints={'x': [-1]}", "cannot serve as a witness"),
        ("then=n > 0, hints={'n': 3}", "Give a list of values"),
        ("a > 0", "Give a formula as `then=`"),
        ("then=a * a >= 0, twin=a * a > 0", "`twin` takes a statement"),
        ("given=[a > 0], then=1 / a > 0, proof=by(), defined=[a != 0]", "`defined` takes a step"),
    ],
)
def test_usage_error_reports_its_cause(arguments, message):
    result = check_claim(arguments)
    assert result.verdict == "error" and message in result.reason


def test_every_top_level_claim_is_collected():
    results = check_source(
        "for k in range(2):\n    claim(f'loop{k}', then=k >= n)\n"
        "for k in range(2):\n    last = claim(f'named{k}', then=k >= n)\n"
        "[[claim('nested', then=n > 0)], {'key': 1}]\n"
    )
    assert [result.id for result in results] == ["loop0", "loop1", "named0", "named1", "nested"]
