"""Generates well-sorted statements, each as a demur term together with its naive semantics."""

import math
import operator
from collections import namedtuple
from fractions import Fraction

from differential import naive_semantics as naive
from differential.naive_semantics import (
    BOOL,
    CLASS,
    CONCEPT,
    DISTRIBUTION,
    EXAMPLE,
    INDEX,
    INDEX_CLASS,
    INDEX_CONCEPT,
    INT,
    NOTHING,
    OPTION,
    POINT,
    POINTS,
    PREDICTION,
    REAL,
    SAMPLE,
    list_values,
)

from demur import language
from demur.symbolic.syntax.terms import nothing, some, to_term

Expression = namedtuple("Expression", "term evaluate")
"""A term and its semantics. `evaluate` takes the variable values by name, and the points under "domain"."""

VARIABLE_NAMES = {
    BOOL: "y",
    INT: "nm",
    REAL: "r",
    POINT: "xz",
    INDEX: "k",
    OPTION: "o",
    PREDICTION: "p",
    EXAMPLE: "e",
    POINTS: "S",
    SAMPLE: "H",
    CONCEPT: "fh",
    CLASS: "F",
    DISTRIBUTION: "D",
    INDEX_CONCEPT: "c",
    INDEX_CLASS: "G",
}
VARIABLE_SORTS = {name: sort for sort, names in VARIABLE_NAMES.items() for name in names}
FINITE_SORTS = (BOOL, POINT, POINT, OPTION, OPTION, EXAMPLE)


def convert_sort(sort):
    match sort:
        case ("Option", content):
            return language.option_of(convert_sort(content))
        case ("Pair", *parts):
            return language.pair_of(*map(convert_sort, parts))
        case ("List", entry):
            return language.list_of(convert_sort(entry))
        case ("Concept", point):
            return language.function_of(convert_sort(point), language.BOOL)
        case ("Class", point):
            return language.function_of(convert_sort(("Concept", point)), language.BOOL)
        case ("Distribution", _):
            return language.D.sort
    return getattr(language, "INT" if sort == INDEX else sort.upper())


def build_variable(name):
    return Expression(language.variable(name, convert_sort(VARIABLE_SORTS[name])), operator.itemgetter(name))


def build_literal(value):
    return Expression(to_term(value), lambda env: value)


def combine_expressions(build_term, semantics, *parts):
    """Return the `Expression` that combines the expressions `parts`.

    Its term is `build_term` applied to the terms of `parts`, and its value is `semantics` applied to the
    values of `parts`.
    """
    return Expression(
        build_term(*(part.term for part in parts)),
        lambda env: semantics(*(p.evaluate(env) for p in parts)),
    )


def bind_variable(name, body):
    """Return the semantics of `body` as a function of the variable `name`."""
    return lambda env: lambda value: body.evaluate(env | {name: value})


def get_first_value(sort, env):
    return list_values(sort, env["domain"])[0]


@language.quantity(language.POINT, language.x)
def get_successor(point):
    return point + 1


class StatementGenerator:
    """A generator of random expressions in the variables `names`.

    If `is_definition` is true, the expressions contain no call of a Python quantity.
    """

    def __init__(self, rng, names, is_definition=False):
        self.rng, self.names, self.is_definition = rng, set(names), is_definition

    def generate_expression(self, sort, depth):
        """Return an expression of `sort` with about `depth` levels of operators."""
        rules = list(self.iter_leaf_factories(sort))
        if depth > 0 or not rules:
            rules = [*rules[:1], *self.iter_rule_factories(sort, depth - 1)]
        return self.rng.choice(rules)()

    def generate_binder_body(self, name, sort, depth):
        return StatementGenerator(self.rng, self.names | {name}, self.is_definition).generate_expression(
            sort, depth
        )

    def iter_leaf_factories(self, sort):
        for name in VARIABLE_NAMES[sort]:
            if name in self.names:
                yield lambda name=name: build_variable(name)
        constants = {BOOL: [False, True], INT: [-1, 0, 1, 2], REAL: [Fraction(1, 2)], INDEX: [0, 1, 10, 11]}
        if sort in constants:
            yield lambda: build_literal(self.rng.choice(constants[sort]))
        if sort in (OPTION, PREDICTION):
            yield lambda: Expression(nothing(convert_sort(sort)), lambda env: NOTHING)
        if sort in (POINTS, SAMPLE):
            yield lambda: Expression(language.empty(convert_sort(sort)), lambda env: ())

    def iter_rule_factories(self, sort, depth):
        def create_rule(build_term, semantics, *sorts):
            return lambda: combine_expressions(
                build_term, semantics, *(self.generate_expression(each, depth) for each in sorts)
            )

        if sort in (BOOL, INT, REAL, POINT, OPTION) and depth >= 0:
            yield create_rule(language.if_, lambda test, a, b: a if test else b, BOOL, sort, sort)
        if sort == BOOL:
            yield from self.iter_formula_factories(create_rule, depth)
        elif sort == INT:
            for operation in (operator.add, operator.sub, operator.mul):
                yield create_rule(operation, operation, INT, INT)
            yield create_rule(language.indicator, int, BOOL)
            yield create_rule(language.floor, math.floor, REAL)
            yield create_rule(language.length, len, self.rng.choice([POINTS, SAMPLE]))
            yield lambda: self.generate_aggregate("count", depth)
            yield lambda: self.generate_recursion(depth)
        elif sort == REAL:
            yield create_rule(operator.truediv, lambda a, b: Fraction(a) / b if b else 0, INT, INT)
            yield create_rule(operator.add, operator.add, REAL, INT)
            yield create_rule(language.maximum, max, REAL, REAL)
            yield create_rule(lambda a: abs(a) ** 3, lambda a: abs(a) ** 3, REAL)
            for kind in ("total", "sum_over", *["mean"] * 3 * ("D" in self.names)):
                yield lambda kind=kind: self.generate_aggregate(kind, depth)
        elif sort == POINT:
            yield create_rule(lambda pair: pair.first, operator.itemgetter(0), EXAMPLE)
            yield lambda: self.generate_content(depth)
            yield lambda: self.generate_quantifier("choose", POINT, depth)
            if not self.is_definition and not self.names & {"F", "G"}:
                yield lambda: self.generate_successor(depth)
        elif sort in (OPTION, PREDICTION):
            yield create_rule(some, lambda value: ("some", value), sort[1])
        elif sort == EXAMPLE:
            yield create_rule(language.pair, lambda a, b: (a, bool(b)), POINT, BOOL)
        elif sort in (POINTS, SAMPLE):
            yield create_rule(lambda a, b: a.append(b), lambda a, b: (*a, b), sort, sort[1])
        elif sort == CONCEPT:
            body = self.generate_binder_body("z", BOOL, depth)
            yield lambda: Expression(
                language.function(build_variable("z").term, body.term), bind_variable("z", body)
            )
        elif sort == INDEX_CONCEPT:
            yield self.generate_index_concept

    def iter_formula_factories(self, create_rule, depth):
        yield create_rule(operator.invert, operator.not_, BOOL)
        yield create_rule(operator.and_, lambda a, b: a and b, BOOL, BOOL)
        yield create_rule(operator.or_, lambda a, b: a or b, BOOL, BOOL)
        yield create_rule(language.implies, lambda a, b: not a or b, BOOL, BOOL)
        for sort in (POINT, OPTION, self.rng.choice([BOOL, INT, EXAMPLE, POINTS])):
            yield create_rule(operator.eq, operator.eq, sort, sort)
        compare, number = self.rng.choice([operator.le, operator.lt]), self.rng.choice([INT, REAL])
        yield create_rule(compare, compare, number, number)
        yield create_rule(operator.call, operator.call, CONCEPT, POINT)
        yield create_rule(language.member, lambda a, b: a in b, POINT, POINTS)
        for kind in ("forall", "exists"):
            yield lambda kind=kind: self.generate_quantifier(kind, self.rng.choice(FINITE_SORTS), depth)
        yield lambda: self.generate_guarded_quantifier(depth)
        yield from [lambda: self.generate_generic_call(depth)] * (1 if self.is_definition else 3)
        for name in sorted(self.names & {"F", "G"}):
            yield from [lambda name=name: self.generate_class_formula(name, depth)] * 6

    def generate_content(self, depth):
        option = self.generate_expression(OPTION, depth)

        def evaluate_content(env):
            value = option.evaluate(env)
            return get_first_value(POINT, env) if value == NOTHING else value[1]

        return Expression(option.term.content, evaluate_content)

    def generate_successor(self, depth):
        """Return a call of `get_successor` on a random point expression with about `depth` levels.

        The naive semantics maps a successor outside the domain to the first point of the domain.
        """
        point = self.generate_expression(POINT, depth)

        def evaluate_successor(env):
            successor = point.evaluate(env) + 1
            return successor if successor in env["domain"] else get_first_value(POINT, env)

        return Expression(get_successor(point.term), evaluate_successor)

    def generate_quantifier(self, kind, sort, depth):
        name = self.rng.choice(VARIABLE_NAMES[sort])
        body = self.generate_binder_body(name, BOOL, max(depth, 1) if kind != "choose" else depth)

        def evaluate_quantifier(env):
            values, holds = list_values(sort, env["domain"]), bind_variable(name, body)(env)
            if kind == "choose":
                return next(filter(holds, values), values[0])
            return (all if kind == "forall" else any)(map(holds, values))

        return Expression(getattr(language, kind)(build_variable(name).term, body.term), evaluate_quantifier)

    def generate_guarded_quantifier(self, depth):
        """Return a ∀ or ∃ expression over a range of integers, with about `depth` levels in its body.

        The range's upper bound may contain the variable that the quantifier binds.
        """
        name, high = self.rng.choice(VARIABLE_NAMES[INT]), self.generate_expression(INT, 0)
        v, body = build_variable(name).term, self.generate_binder_body(name, BOOL, depth)
        guard = (v > -2) & (v <= high.term) & (v < 4)

        def list_outcomes(env):
            inner = (env | {name: value} for value in range(-1, 4))
            return [body.evaluate(each) for each in inner if each[name] <= high.evaluate(each)]

        if self.rng.random() < 0.5:
            return Expression(language.exists(v, guard & body.term), lambda env: any(list_outcomes(env)))
        formula = language.forall(v, language.implies(guard, body.term))
        return Expression(formula, lambda env: all(list_outcomes(env)))

    def generate_aggregate(self, kind, depth):
        name = "m" if kind == "total" else "z"
        v = build_variable(name).term
        body = self.generate_binder_body(
            name, BOOL if kind == "count" else self.rng.choice([INT, REAL]), depth
        )
        summand = bind_variable(name, body)
        if kind == "mean":
            formula = language.mean(v, language.D, body.term)
            return Expression(formula, lambda env: sum(w * summand(env)(x) for x, w in env["D"]))
        if kind == "total":
            high = combine_expressions(
                language.minimum, min, self.generate_expression(INT, 0), build_literal(3)
            )
            formula = language.total(v, 0, high.term, body.term)
            return Expression(formula, lambda env: sum(map(summand(env), range(high.evaluate(env) + 1))))
        among, collect = self.generate_expression(POINTS, depth), set if kind == "count" else list
        formula = getattr(language, kind)(v, among.term, body.term)
        return Expression(formula, lambda env: sum(map(summand(env), collect(among.evaluate(env)))))

    def generate_generic_call(self, depth):
        """Return a call of a new generic definition on a random point, option, pair or Boolean expression.

        The argument has about `depth` levels of operators.
        """
        body = StatementGenerator(self.rng, "x", is_definition=True).generate_expression(
            BOOL, max(depth, 0) + 1
        )
        defined = language.define("defined", [language.x], body.term)
        sort = self.rng.choice([POINT, OPTION, PREDICTION, PREDICTION, EXAMPLE, BOOL])
        argument = self.generate_expression(sort, depth)

        def evaluate_call(env):
            return body.evaluate({"x": argument.evaluate(env), "domain": list_values(sort, env["domain"])})

        return Expression(defined(argument.term), evaluate_call)

    def generate_recursion(self, depth):
        """Return a call of a new recursive definition on a list, whose step term has at most `depth` levels.

        Each step adds a term in the last point and the previous value.
        """
        step = StatementGenerator(self.rng, "xn", is_definition=True).generate_expression(INT, min(depth, 1))
        x, n, S = (build_variable(name).term for name in "xnS")
        step_function = language.function(x, n, step.term + n)
        defined = language.define_recursive(
            "folded", [S], on=S, base=1, step=lambda a: step_function(S.last, a)
        )
        points = self.generate_expression(POINTS, 0)

        def evaluate_recursion(env):
            value = 1
            for point in points.evaluate(env):
                value += step.evaluate({"x": point, "n": value, "domain": env["domain"]})
            return value

        return Expression(defined(points.term), evaluate_recursion)

    def generate_index_concept(self):
        k = build_variable("k")
        compare = self.rng.choice([operator.eq, operator.eq, operator.lt])
        first, second = (build_literal(self.rng.choice([0, 1, 10, 11])) for _ in range(2))
        tests = (
            combine_expressions(compare, compare, k, first),
            combine_expressions(operator.eq, operator.eq, k, second),
        )
        body = combine_expressions(operator.or_, operator.or_, *tests)
        return Expression(language.function(k.term, body.term), bind_variable("k", body))

    def generate_class_formula(self, name, depth):
        concepts, point = build_variable(name), VARIABLE_SORTS[name][1]
        kind = self.rng.choice(
            ["member", "member", "dimension", "exists", *["realizable"] * (point == POINT)]
        )
        if kind == "realizable":
            return combine_expressions(
                language.realizable,
                naive.is_realizable_sample,
                concepts,
                self.generate_expression(SAMPLE, depth),
            )
        if kind == "dimension":
            return Expression(
                language.vc_at_most_one(concepts.term),
                lambda env: naive.has_vc_dimension_at_most_one(env[name], list_values(point, env["domain"])),
            )
        if kind == "member":
            concept = self.generate_expression(("Concept", point), depth)
            return Expression(
                concepts.term(concept.term),
                lambda env: naive.is_member(
                    concept.evaluate(env), env[name], list_values(point, env["domain"])
                ),
            )
        bound = VARIABLE_NAMES["Concept", point][-1]
        v, body = build_variable(bound), self.generate_binder_body(bound, BOOL, depth)
        if point == INDEX:
            body = combine_expressions(operator.call, operator.call, v, self.generate_expression(INDEX, 0))
        formula = language.exists(v.term, concepts.term(v.term) & body.term)
        return Expression(formula, lambda env: any(map(bind_variable(bound, body)(env), env[name])))


def generate_statement(rng):
    """Return random (premises, conclusion) from `rng`. About 15% of the results are built as tautologies."""
    names = {"x", *rng.sample("ynroSHfzD", rng.randint(0, 3)), *rng.choice(["", "", "F", "Ff", "G", "Gc"])}
    generator = StatementGenerator(rng, names)
    premises = [
        generator.generate_expression(BOOL, rng.randint(1, 2)) for _ in range(rng.choice([0, 0, 1, 2]))
    ]
    premises = [premise for premise in premises if premise.term.free]
    if rng.random() < 0.85:
        return premises, generator.generate_expression(BOOL, rng.randint(1, 4))
    body, point = generator.generate_binder_body("z", BOOL, 2), generator.generate_expression(POINT, 1)
    z, holds = build_variable("z").term, bind_variable("z", body)
    everywhere = Expression(language.forall(z, body.term), lambda env: all(map(holds(env), env["domain"])))
    instance = language.function(z, body.term)(point.term)
    return [*premises, everywhere], Expression(instance, lambda env: holds(env)(point.evaluate(env)))
