"""Differential tests on random terms with binders, lists and counts, and frequent variable shadowing."""

from fractions import Fraction
from random import Random

import pytest

from demur.symbolic.evaluation.evaluator import Valuation
from demur.symbolic.kernel import build_obligation, definition, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.smt import z3_backend
from demur.symbolic.syntax import operators as op
from demur.symbolic.syntax import terms as t
from demur.symbolic.syntax.printing import format_latex, format_text
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, TermError, function_of, list_of

NAMES = i, j, k = t.variables("i j k", INT)
a, b = t.variables("a b", REAL)
U, V = t.variables("U V", list_of(INT))
P, g = t.variable("P", function_of(INT, BOOL)), t.variable("g", function_of(INT, REAL))

above = define("above", [i, U], op.count(j, U, j > i))
walk = define_recursive("walk", [k, i], on=k, varying=[i], base=i, step=lambda rest: rest(i + k) - 1)
USES = [
    op.member(i, U),
    op.length(U),
    op.joined(U, V),
    op.without(U, i),
    op.count_of(U, P),
    op.sum_over_of(U, g),
    op.terms_of(i, k, g),
    walk(k, i),
]
DEFINITIONS = [definition(use).for_all(*sorted(v.value for v in use.free)) for use in USES]


class TermGenerator:
    def __init__(self, seed):
        self.rng = Random(seed)

    def choose_term(self, depth, leaves, *branches):
        return self.rng.choice(branches)() if depth > 0 else self.rng.choice(leaves)

    def generate_number(self, depth):
        v, d = self.rng.choice(NAMES), depth - 1
        return self.choose_term(
            depth,
            [*NAMES, *NAMES, *map(t.to_term, range(-1, 3))],
            lambda: self.generate_number(0),
            lambda: self.generate_number(d) - self.generate_number(d),
            lambda: t.if_(self.generate_formula(d), self.generate_number(d), self.generate_number(d)),
            lambda: op.count(v, self.generate_list(d), self.generate_formula(d)),
            lambda: op.length(self.generate_list(d)),
            lambda: t.floor(
                op.total(v, self.generate_number(0), self.generate_number(0), self.generate_number(d)) / 2
            ),
            lambda: t.ceil(op.sum_over(v, self.generate_list(d), self.generate_number(d) / 3)),
            lambda: t.function(v, self.generate_number(d))(self.generate_number(d)),
            lambda: above(self.generate_number(d), self.generate_list(d)),
            lambda: walk(self.generate_number(0), self.generate_number(d)),
        )

    def generate_list(self, depth):
        d = depth - 1
        return self.choose_term(
            depth,
            [t.empty(U.sort), *(t.empty(U.sort).append(1).append(v) for v in NAMES)],
            lambda: self.generate_list(d).append(self.generate_number(d)),
            lambda: op.without(self.generate_list(d), self.generate_number(d)),
            lambda: op.joined(self.generate_list(0), self.generate_list(d)),
        )

    def generate_formula(self, depth):
        v, d = self.rng.choice(NAMES), depth - 1
        return self.choose_term(
            depth,
            [i < j, j == k, k >= 1, i != k],
            lambda: self.generate_number(d) <= self.generate_number(d),
            lambda: self.generate_list(d) == self.generate_list(d),
            lambda: t.implies(self.generate_formula(d), ~self.generate_formula(d)),
            lambda: t.forall(v, t.implies(op.member(v, self.generate_list(d)), self.generate_formula(d))),
            lambda: t.exists(v, op.member(v, self.generate_list(d)) & self.generate_formula(d)),
            lambda: t.forall(
                v,
                t.implies(
                    (v > self.generate_number(0)) & (self.generate_number(0) >= v), self.generate_formula(d)
                ),
            ),
            lambda: t.exists(v, (self.generate_number(d) == v) & self.generate_formula(d)),
        )

    def generate_decidable_case(self):
        while True:
            term, values = self.generate_number(3), {v: self.rng.randint(-1, 2) for v in NAMES}
            other = self.generate_number(1)
            try:
                updated_values = values | {i: Valuation(values).evaluate(other)}
                closed = term.where(**{v.value: updated_values[v] for v in term.free})
                replaced = term.where(i=other) if i in term.free else term
                value = Valuation(updated_values).evaluate(term)
            except UndecidedError:
                continue
            return value, closed, replaced, values


@pytest.mark.parametrize("seed", range(4))
def test_code_definitions_and_substitution_agree(seed):
    terms = TermGenerator(seed)
    for _ in range(100):
        value, closed, replaced, values = terms.generate_decidable_case()
        assert Valuation({}).evaluate(closed) == value, closed
        assert Valuation({}, by_definition=True).evaluate(closed) == value, closed
        assert Valuation(values).evaluate(replaced) == value, replaced


def is_proved_by_z3(goal):
    step = prove("value", goal, DEFINITIONS, [above, op.total_of])
    return (
        z3_backend.check_satisfiability(
            build_obligation(step), [("rlimit=60000", "smt.auto_config=false", "smt.mbqi=false")]
        )
        == "unsat"
    )


def test_z3_proves_computed_value_is_unique():
    terms, confirmed = TermGenerator(0), 0
    for _ in range(30):
        value, closed, *_ = terms.generate_decidable_case()
        assert not is_proved_by_z3(closed != value), closed
        confirmed += is_proved_by_z3(closed == value)
    assert confirmed >= 8  # The others need more unrolling than this `rlimit` allows.


def test_a_variable_cannot_range_over_a_list_that_uses_it():
    with pytest.raises(TermError, match="another variable"):
        op.each(i, op.without(U, i), i > 0)


def test_an_integer_does_not_range_over_fractions():
    half = op.member(a, t.empty(list_of(REAL)).append(Fraction(1, 2)))
    assert Valuation({}, by_definition=True).decide_condition(t.exists(i, half.where(a=i))) is not True


@pytest.mark.parametrize("term", [op.total(i, 1, k, i), op.factorial(k), op.power(3, k), walk(k, 0)], ids=str)
def test_computation_exceeding_step_limit_is_undecided(term):
    assert Valuation({k: 10**12}).decide_condition(term > 0) is None


product = define("product", [a, b], a * b, text="{a}·{b}")
both = define("both", [a, b], a + b, text="f({a}) + g({b})")
either = define("either", [a, b], (a > 0) | (b > 0), text="{a} > 0 ∨ {b} > 0")


@pytest.mark.parametrize(
    ("format_term", "term", "expected"),
    [
        (format_latex, op.power(1 - a, k), r"{\left(1 - a\right)}^{k}"),
        (format_latex, op.raised(a + 1, b + 1), r"{\left(a + 1\right)}^{b + 1}"),
        (format_text, op.factorial(op.factorial(k)), "(k!)!"),
        (format_text, op.without(op.joined(U, V), i), "(U + V) ∖ {i}"),
        (format_text, op.joined(U, op.without(V, i)), "U + (V ∖ {i})"),
        (format_text, product(a + 1, b - 1) ** 2, "((a + 1)·(b − 1))²"),
        (format_text, 2 * both(a, b), "2·(f(a) + g(b))"),
        (format_text, either(a, b) & (a < b), "(a > 0 ∨ b > 0) ∧ a < b"),
        (format_text, t.exists(k, a, 2 * k == a), "∃k ∈ ℤ, a ∈ ℝ: 2·k = a"),
    ],
)
def test_templates_are_parenthesized_by_precedence(format_term, term, expected):
    assert format_term(term) == expected
