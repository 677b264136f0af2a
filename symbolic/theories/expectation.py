"""Tactics that lift a pointwise linear inequality to the corresponding inequality between expectations."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import accumulate
from operator import add
from typing import Protocol

from demur.symbolic.kernel import Step, choice, prove, trusted
from demur.symbolic.syntax.operators import ELEMENT, bounded, bounded_within, mean, mean_of
from demur.symbolic.syntax.quantity import Quantity, define
from demur.symbolic.syntax.sorts import REAL, TermError, distribution_of, function_of
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    choose,
    forall,
    function,
    implies,
    indicator,
    maximum,
    to_term,
    variable,
    variables,
)

z = variable("z", ELEMENT)
g, w = variables("g w", function_of(ELEMENT, REAL))
D = variable("D", distribution_of(ELEMENT))
c, B, C, u = variables("c B C u", REAL)


def chance(bound: Term, distribution: Term, condition: Operand) -> Term:
    """Return the term for the probability of `condition` when `bound` is drawn from `distribution`."""
    return mean(bound, distribution, indicator(condition))


absolute_bound = define("limit", [g], choose(B, bounded_within(g, B)))

bounded_by = prove(
    "a limit makes a function bounded",
    implies(forall(z, abs(g(z)) <= B), bounded(g)),
    [prove("it is one such limit", implies(bounded_within(g, B), bounded(g)), unfold=[bounded])],
    unfold=[bounded_within],
)
below_absolute_bound = prove(
    "a bounded function has a limit",
    implies(bounded(g), abs(g(z)) <= absolute_bound(g)),
    [choice(B, bounded_within(g, B))],
    unfold=[bounded, absolute_bound, bounded_within],
)
_both = bounded(g) & bounded(w)
_limits = [below_absolute_bound.for_all("z"), below_absolute_bound.of(g=w).for_all("z")]
_common = maximum(absolute_bound(g), absolute_bound(w))

mean_constant = trusted("mean of a constant")
_monotone = prove(
    "the mean of bounded functions is monotone",
    implies(_both & forall(z, g(z) <= w(z)), mean_of(D, g) <= mean_of(D, w)),
    [trusted("mean is monotone").of(B=_common), *_limits],
)
_multiple = prove("a multiple of a bounded number", implies(abs(u) <= B, abs(c * u) <= abs(c) * B))
_combination = function(z, g(z) + c * w(z))
_combination_within = prove(
    "a linear combination has a limit",
    implies(_both, abs(_combination(z)) <= absolute_bound(g) + abs(c) * absolute_bound(w)),
    [below_absolute_bound, below_absolute_bound.of(g=w), _multiple.of(u=w(z), B=absolute_bound(w))],
)
_linear = prove(
    "the mean of bounded functions is linear",
    implies(_both, bounded(_combination) & (mean_of(D, _combination) == mean_of(D, g) + c * mean_of(D, w))),
    [
        trusted("mean is linear").of(B=_common),
        *_limits,
        _combination_within.for_all("z"),
        bounded_by.of(g=_combination, B=absolute_bound(g) + abs(c) * absolute_bound(w)),
    ],
)
_constant_bounded = prove(
    "a constant is bounded", bounded(function(z, c)), [bounded_by.of(g=function(z, c), B=abs(c))]
)


@cache
def _prove_mean_lifting(term_count: int) -> tuple[Step, Term]:
    """Return a lemma and a point: if c + Σ cᵢ·gᵢ ≤ 0 holds at the point, then c + Σ cᵢ·E[gᵢ] ≤ 0.

    The sum has `term_count` terms, and the lemma also requires |gᵢ| ≤ Bᵢ. The point is a counterexample to
    the pointwise inequalities, if one exists.
    """
    parts = [
        (variable(f"c{i}", REAL), variable(f"g{i}", g.sort), variable(f"B{i}", REAL))
        for i in range(term_count)
    ]
    sums = [function(z, s) for s in accumulate([ci * gi(z) for ci, gi, _ in parts], add, initial=c)]
    pointwise_formula = all_of(*(abs(gi(z)) <= Bi for _, gi, Bi in parts), sums[-1](z) <= 0)
    mean_formula = reduce(add, [ci * mean_of(D, gi) for ci, gi, _ in parts], c) <= 0
    zero = to_term(Fraction(0))
    everywhere = prove(
        "a linear inequality at every point carries over to means",
        implies(forall(z, pointwise_formula), mean_formula),
        [
            *(bounded_by.of(g=gi, B=Bi) for _, gi, Bi in parts),
            *(_linear.of(g=s, c=ci, w=gi) for s, (ci, gi, _) in zip(sums, parts, strict=False)),
            *(fact.of(c=value) for fact in (mean_constant, _constant_bounded) for value in (c, zero)),
            _monotone.of(g=sums[-1], w=function(z, zero)),
        ],
    )
    worst = choose(z, ~pointwise_formula)
    goal = implies(substitute_variables(pointwise_formula, {z: worst}), mean_formula)
    return prove(
        "it is enough to check the worst point", goal, [everywhere, choice(z, ~pointwise_formula)]
    ), worst


def _extract_coefficient(expression: Term, unknown: Term, unknowns: frozenset[Term]) -> Term:
    """Return the coefficient of `unknown` in `expression`.

    Raise `TermError` if `expression` is not linear in `unknowns`.
    """
    if expression is unknown or unknown not in expression.free:
        return to_term(Fraction(expression is unknown))
    parts = [_extract_coefficient(part, unknown, unknowns) for part in expression.arguments]
    is_constant = [part.free.isdisjoint(unknowns) for part in expression.arguments]
    match expression.op, is_constant:
        case "+", _:
            return parts[0] + parts[1]
        case "-", _:
            return parts[0] - parts[1]
        case "negative", _:
            return -parts[0]
        case "*", [True, False]:
            return expression.arguments[0] * parts[1]
        case "*", [False, True]:
            return parts[0] * expression.arguments[1]
        case "/", [False, True]:
            return parts[0] * (1 / expression.arguments[1])
    raise TermError(f"`{expression}` is not linear in its means. Add them, or multiply them by other terms.")


class Mean(Protocol):
    def __call__(self, value: Operand, within: Operand = 1) -> Term:
        """Return the term for the mean of `value`, where |`value`| ≤ `within` must hold at every point."""


def averaged(
    name: str,
    bound: Term,
    distribution: Term,
    relation: Callable[[Mean], Term],
    given: Sequence[Operand] = (),
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
) -> Step:
    """Prove that `given` implies `relation`, a linear ≤, ≥ or = between means, from its pointwise form.

    The means are over `bound` drawn from `distribution`. `relation` takes the mean operator as its argument:
    `lambda E: E(a + b, within=2) <= E(a) + c * E(b)`. `using` and `unfold` apply to the pointwise proof,
    which also checks each `within`.
    """
    means: dict[tuple[Term, Term], Term] = {}

    def get_mean_variable(value: Operand, within: Operand = 1) -> Term:
        key = to_term(value, REAL), to_term(within, REAL)
        return means.setdefault(key, variable(f"mean {len(means)}", REAL))

    shape = relation(get_mean_variable)
    outer_formula = all_of(shape, *given, *(within >= 0 for _, within in means))
    if shape.op not in ("<=", ">=", "=") or not means or bound in outer_formula.free | distribution.free:
        raise TermError(
            f"{name}: `relation` must be one <=, >= or == between means, with {bound} only inside them."
        )

    def add_premises(conclusion: Term) -> Term:
        return implies(all_of(*given), conclusion) if given else conclusion

    pointwise_formula = substitute_variables(shape, {m: value for (value, _), m in means.items()})
    limits = [abs(value) <= within for value, within in means]
    pointwise = prove(
        f"{name} (at each point)", add_premises(all_of(*limits, pointwise_formula)), using, unfold
    )
    left, right = shape.arguments
    facts = []
    for excess in {"<=": [left - right], ">=": [right - left], "=": [left - right, right - left]}[shape.op]:
        lifting, worst = _prove_mean_lifting(len(means))
        values = {"D": distribution, **_to_combination(bound, excess, means)}
        facts.append(lifting.of(**values))
        del values["D"]
        at_worst = {bound.value: worst.where(**values)}
        facts.append(pointwise.of(**at_worst) if bound in pointwise.formula.free else pointwise)
    mean_formula = substitute_variables(
        shape, {m: mean(bound, distribution, value) for (value, _), m in means.items()}
    )
    return prove(name, add_premises(mean_formula), facts)


def _to_combination(bound: Term, excess: Term, means: Mapping[tuple[Term, Term], Term]) -> dict[str, Term]:
    """Return the instantiation of `_prove_mean_lifting` whose linear combination equals `excess`.

    `means` maps each pair (function of `bound`, bound on its absolute value) to its variable in `excess`.
    """
    unknowns = frozenset(means.values())
    values = {"c": substitute_variables(excess, dict.fromkeys(unknowns, to_term(Fraction(0))))}
    for i, ((value, within), unknown) in enumerate(means.items()):
        values[f"c{i}"] = _extract_coefficient(excess, unknown, unknowns)
        values[f"g{i}"], values[f"B{i}"] = function(bound, value), within
    return values


def mean_between(
    name: str,
    bound: Term,
    distribution: Term,
    value: Operand,
    low: Operand,
    high: Operand,
    given: Sequence[Operand] = (),
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
) -> Step:
    """Prove that `given` implies `low` ≤ E[`value`] ≤ `high`, where `bound` is drawn from `distribution`.

    `using` and `unfold` must prove `low` ≤ `value` ≤ `high` for every value of `bound`.
    """
    premise, values = all_of(*given), function(bound, to_term(value, REAL))
    pointwise_formula = implies(premise, (values(bound) >= low) & (values(bound) <= high))
    pointwise = prove(f"{name} (at each point)", pointwise_formula, using, unfold)
    substitution = {"g": values, "B": to_term(low, REAL), "C": to_term(high, REAL)}
    at_worst = (
        pointwise.of(**{bound.value: _outlier.where(**substitution)})
        if bound in pointwise_formula.free
        else pointwise
    )
    mean_formula = (mean_of(distribution, values) >= low) & (mean_of(distribution, values) <= high)
    goal = implies(premise, mean_formula) if given else mean_formula
    return prove(name, goal, [at_worst, _between.of(D=distribution, **substitution)])


_inside = (g(z) >= B) & (g(z) <= C)
_outlier = choose(z, ~_inside)
_ends = [function(z, B), function(z, C)]
_between = prove(
    "a mean lies between the extremes",
    implies(substitute_variables(_inside, {z: _outlier}), (mean_of(D, g) >= B) & (mean_of(D, g) <= C)),
    [
        choice(z, ~_inside),
        bounded_by.of(B=abs(B) + abs(C)),
        *(fact.of(c=end) for fact in (mean_constant, _constant_bounded) for end in (B, C)),
        _monotone.of(g=_ends[0], w=g),
        _monotone.of(w=_ends[1]),
    ],
)
