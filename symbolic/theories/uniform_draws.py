"""Means over uniform draws from 0..B−1. They are finite sums, so they need no trusted fact."""

from collections.abc import Callable, Sequence

from demur.symbolic.kernel import Step, choice, definition, induction_hypothesis, prove
from demur.symbolic.syntax.operators import length, total_of
from demur.symbolic.syntax.quantity import Quantity, define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    choose,
    forall,
    function,
    implies,
    maximum,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories import sums
from demur.symbolic.theories.analysis import scaled
from demur.symbolic.theories.index_lists import (
    NO_STEPS,
    STEPS,
    B,
    append_step,
    c,
    in_range,
    is_step,
    n,
    prefix,
    prefix_parent,
    prefix_reflexive,
    theta,
    u,
)

g, w = variables("g w", function_of(INT, REAL))
G, W = variables("G W", function_of(STEPS, REAL))
tight = variable("tight", BOOL)

UNIFORM_MASS = 1 / B

average_of = define(
    "average",
    [B, g],
    UNIFORM_MASS * total_of(0, B - 1, g),
    text="E[{g.var} ∼ [{B}]] {g.body}",
    latex=r"\mathbb{{E}}_{{{g.var} \sim [{B}]}} {g.body}",
    domain=B >= 1,
)


def average(bound: Term, value: Operand) -> Term:
    """Return the term for the expectation of `value` when `bound` is uniform on 0..B−1."""
    return average_of(B, function(bound, to_term(value, REAL)))


continued_of = define_recursive(
    "continued",
    [B, n, u, G],
    on=n,
    varying=[u],
    base=G(u),
    step=lambda later: average(c, later(u.append(c))),
    text="E[{G.var} ∼ {u} + [{B}]^{n}] {G.body}",
    latex=r"\mathbb{{E}}_{{{G.var} \sim {u} + [{B}]^{{{n}}}}} {G.body}",
    domain=B >= 1,
)


def continuation_mean(bound: Term, draws: Operand, value: Operand, start: Term = NO_STEPS) -> Term:
    """Return the expectation of `value` when `bound` is `start` followed by `draws` i.i.d. uniform draws."""
    return continued_of(B, draws, start, function(bound, to_term(value, REAL)))


continues = define(
    "continues",
    [B, n, u, theta],
    all_of(
        prefix(u, theta),
        length(theta) == length(u) + maximum(n, 0),
        implies(in_range(B, u), in_range(B, theta)),
    ),
)


def build_inequality(left: Operand, right: Operand, equal_if: Operand = tight) -> Term:
    """Return the formula that `left` ≥ `right`, and that `equal_if` implies `left` = `right`.

    One proof of this formula establishes both a bound and its tightness.
    """
    left = to_term(left, REAL)
    return left == right if equal_if is True else (left >= right) & implies(equal_if, left <= right)


uniform_mass_range = prove(
    "1/B is a probability",
    implies(B >= 1, all_of(UNIFORM_MASS > 0, UNIFORM_MASS <= 1, UNIFORM_MASS * B == 1)),
)

_Rule = tuple[Term, Term, Quantity, Step]
_RULES: dict[Quantity, _Rule] = {}


def _build_termwise_rule(mean: Term, other: Term, bound: Term, within: Term, monotone: Step) -> _Rule:
    """Return the quantifier-free form of the lemma `monotone`, which compares two means term by term.

    The rule compares the summand of `mean` with `other` at one chosen value of `bound` that satisfies
    `within`: a counterexample to the inequality, if one exists.
    """
    summand = mean.arguments[-1]
    fails = within & ~build_inequality(summand(bound), other(bound))
    parameters = [*mean.arguments, other, tight]
    counterexample = define("doubtful", parameters, choose(bound, fails))
    rule = prove(
        "means compare as their terms do",
        implies(
            (B >= 1) & ~fails.where(**{bound.value: counterexample(*parameters)}),
            build_inequality(mean, mean.where(**{summand.value: other})),
        ),
        [monotone, choice(bound, fails), definition(counterexample(*parameters))],
    )
    return other, function(bound, within), counterexample, rule


def prove_termwise_inequality(
    name: str,
    bound: Term,
    left: Term,
    right: Term,
    given: Sequence[Term] = (),
    using: Sequence[Step] = (),
    unfold: Sequence[Quantity] = (),
    equal_if: Operand = True,
) -> Step:
    """Prove `left` ≥ `right`, with equality if `equal_if`, for two means over the same draws, term by term.

    The facts in `using` are stated for the variable `bound`.
    """
    other, within, counterexample, rule = _RULES[left.value]
    values = {v.value: value for v, value in zip(left.value.parameters, left.arguments, strict=True)}
    within = within.where(**{v.value: values[v.value] for v in within.free})
    first, second = left.arguments[-1], right.arguments[-1]
    premises = all_of(B >= 1, *given)
    pointwise = prove(
        f"{name} (each term)",
        implies(premises & within(bound), build_inequality(first(bound), second(bound), equal_if)),
        using,
        unfold,
    )
    return prove(
        name,
        implies(premises, build_inequality(left, right, equal_if)),
        [
            rule.of(**values, **{other.value: second}, tight=equal_if),
            pointwise.of(**{bound.value: counterexample(*left.arguments, second, equal_if)}),
        ],
    )


_sum, _other_sum = total_of(0, B - 1, g), total_of(0, B - 1, w)
_average_monotone = prove(
    "averages keep order",
    implies(
        (B >= 1) & forall(c, implies(is_step(c), build_inequality(g(c), w(c)))),
        build_inequality(average_of(B, g), average_of(B, w)),
    ),
    [
        uniform_mass_range,
        *(sums.total_monotone.of(m=0, n=B - 1, g=low, u=high) for low, high in ((g, w), (w, g))),
        *(scaled.of(x=low, y=high, c=UNIFORM_MASS) for low, high in ((_sum, _other_sum), (_other_sum, _sum))),
    ],
    unfold=[average_of],
)
_RULES[average_of] = _build_termwise_rule(average_of(B, g), w, c, is_step(c), _average_monotone)


def unroll_first_draw(mean: Term) -> Term:
    """Return `mean`, which is over at least one draw, as an average over the first draw."""
    _, draws, start, value = mean.arguments
    return average(c, continued_of(B, draws - 1, start.append(c), value))


def prove_by_draw_count(
    name: str, goal: Term, means: Sequence[Term], step: Callable[[list[Term]], Sequence[Step]]
) -> Step:
    """Prove `goal` by induction on the number n of draws after the prefix u, unfolding each of `means` once.

    `step` maps the premises of the inductive step to the facts that prove the inductive step.
    """
    facts = step([n >= 1, induction_hypothesis(goal, n, [u])])
    return by_induction(name, goal, n, [*map(definition, means), *facts], varying=[u])


_ordered = define(
    "ordered",
    [B, n, u, G, W, tight],
    forall(theta, implies(continues(B, n, u, theta), build_inequality(G(theta), W(theta)))),
)
_in_order = _ordered(B, n, u, G, W, tight)
_of_G, _of_W = continued_of(B, n, u, G), continued_of(B, n, u, W)
_still_ordered = prove(
    "terms stay in order after a draw",
    implies((n >= 1) & is_step(c) & _in_order, _in_order.where(n=n - 1, u=u.append(c))),
    [
        prove(
            "what continues a child continues its parent",
            implies(
                (n >= 1) & is_step(c) & continues(B, n - 1, u.append(c), theta), continues(B, n, u, theta)
            ),
            [prefix_parent, append_step.of(S=u)],
            unfold=[continues],
        ).for_all("theta")
    ],
    unfold=[_ordered],
)
_continued_monotone = prove_by_draw_count(
    "means over several draws keep order",
    implies((B >= 1) & _in_order, build_inequality(_of_G, _of_W)),
    [_of_G, _of_W],
    lambda given: [
        prove(
            "no draw",
            implies((n <= 0) & _in_order, build_inequality(G(u), W(u))),
            [prove("u itself", implies(n <= 0, continues(B, n, u, u)), [prefix_reflexive], [continues])],
            unfold=[_ordered],
        ),
        prove_termwise_inequality(
            "one draw more",
            c,
            unroll_first_draw(_of_G),
            unroll_first_draw(_of_W),
            [*given, _in_order],
            [_still_ordered],
            equal_if=tight,
        ),
    ],
)
_RULES[continued_of] = _build_termwise_rule(
    _of_G,
    W,
    theta,
    continues(B, n, u, theta),
    prove(
        "means over several draws keep order",
        implies((B >= 1) & definition(_in_order).formula.arguments[1], build_inequality(_of_G, _of_W)),
        [_continued_monotone],
        unfold=[_ordered],
    ),
)
