"""Expectations in the game with label noise, defined by recursion on the remaining rounds.

The label of x is flipped with probability noise(x), whether x is drawn or injected. The adversary is a
`peeker`, a function of the noisy history and the draw. `standard` converts an adversary to one that ignores
the draw.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Any

from demur.learners.types import Point, Sample
from demur.symbolic.evaluation.data import Table
from demur.symbolic.kernel import Step, definition, induction_hypothesis, prove
from demur.symbolic.reals import UndecidedError
from demur.symbolic.syntax.operators import bounded, mean
from demur.symbolic.syntax.quantity import Quantity, define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of
from demur.symbolic.syntax.substitution import instantiate_term
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    forall,
    function,
    if_,
    implies,
    iter_subterms,
    maximum,
    minimum,
    pair,
    to_term,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.boundedness import DEFINEDNESS_LEMMAS, product_bound, uncurry_function
from demur.symbolic.theories.expectation import absolute_bound, below_absolute_bound, bounded_by, mean_between
from demur.symbolic.theories.game import D, adversary, peeker
from demur.symbolic.theories.learning import POINT, SAMPLE, H, extended, target, x, y

GAIN = function_of(SAMPLE, POINT, BOOL, BOOL, REAL)
"""The sort of a round's score: a function of the prior history, the point, its noisy label and `drawn`."""

noise = variable("noise", function_of(POINT, REAL))
eta = variable("eta", REAL)
n = variable("n", INT)
drawn = variable("drawn", BOOL)
gain = variable("gain", GAIN)
final = variable("final", function_of(SAMPLE, REAL))
p, u, v, u2, v2 = variables("p u v u2 v2", REAL)
ZERO = to_term(Fraction(0))


@dataclass(frozen=True)
class DrawIndependentAdversary:
    """An adapter that gives `adversary` the signature of a peeking adversary and ignores the draw."""

    adversary: Callable[[Sample], Point | None]

    def __call__(self, history: Sample, draw: Point) -> Point | None:
        return self.adversary(history)


def _are_rates_in_range(rates: Any, bound: Fraction) -> bool:
    if not isinstance(rates, Table):
        raise UndecidedError("the range of a noise rate that is not a table")
    return all(0 <= rate <= bound for rate in (rates.default, *(rate for _, rate in rates.entries)))


standard = define(
    "standard", [adversary], function(H, x, adversary(H)), python=DrawIndependentAdversary, text="{adversary}"
)
massart = define(
    "massart",
    [noise, eta],
    forall(x, (noise(x) >= 0) & (noise(x) <= eta)),
    python=_are_rates_in_range,
    text="0 ≤ {noise}(·) ≤ {eta}",
    latex=r"0 \le {noise}(\cdot) \le {eta}",
)
shown = define("shown", [peeker, H, x], if_(peeker(H, x).is_nothing, x, peeker(H, x).content))
"""The round's point: the injection of `peeker` if there is one, and otherwise the draw `x`."""

blend = define("blend", [p, u, v], (1 - p) * u + p * v)
"""The mean of a variable that is `v` with probability `p` and `u` otherwise."""


def filter_free_variables(formula: Term, **values: Term) -> dict[str, Term]:
    """Return the entries of `values` whose key names a free variable of `formula`."""
    names = {free_variable.value for free_variable in formula.free}
    return {name: value for name, value in values.items() if name in names}


@dataclass(frozen=True, eq=False)
class Game:
    """The terms that parameterize a noisy game. In its methods, `H` is the history and `x` the draw."""

    target: Term
    D: Term
    noise: Term
    peeker: Term

    @property
    def values(self) -> dict[str, Term]:
        return {"target": self.target, "D": self.D, "noise": self.noise, "peeker": self.peeker}

    def specialize_term(self, generic_term: Term) -> Term:
        """Return `generic_term` with its generic point sort replaced by the point sort of this game."""
        return instantiate_term(generic_term, {noise: self.noise})

    @property
    def point(self) -> Term:
        return shown(self.peeker, self.specialize_term(H), self.specialize_term(x))

    @property
    def drawn(self) -> Term:
        return self.peeker(self.specialize_term(H), self.specialize_term(x)).is_nothing

    @property
    def labels(self) -> tuple[Term, Term]:
        """The pair of the true label and the flipped label of the round's `point`."""
        return self.target(self.point), ~self.target(self.point)

    def average_over_label(self, value: Callable[[Term], Operand]) -> Term:
        """Return the mean of `value(label)` over the round's noisy label."""
        return blend(self.noise(self.point), *map(value, self.labels))

    def build_round_term(self, score: Term, rest: Callable[[Term], Operand]) -> Term:
        """Return the mean, over the round's noisy label, of `score` plus `rest(history)`.

        `history` is `H` extended by the round's `point` and that label.
        """
        history = self.specialize_term(H)
        return self.average_over_label(
            lambda label: (
                score(history, self.point, label, self.drawn) + rest(extended(history, self.point, label))
            )
        )

    def build_gain(self, value: Operand) -> Term:
        """Return `value`, a term in H, x, y and drawn, as a function of sort `GAIN`."""
        return function(self.specialize_term(H), self.specialize_term(x), y, drawn, to_term(value, REAL))

    def build_expectation(self, score: Term, rounds: Operand, history: Term, last: Operand = 0) -> Term:
        """Return the expected total of `score` over `rounds` rounds after `history`, plus `last`.

        `last` is a term in H, which denotes the final history.
        """
        final_score = function(self.specialize_term(H), to_term(last, REAL))
        return expected(score, final_score, self.target, self.D, self.noise, self.peeker, rounds, history)

    def instantiate_at_labels(self, *facts: Step) -> list[Step]:
        """Instantiate `facts` about a round (H, x, y) at `point`, with its true and its flipped label."""
        rounds = [{"x": self.point, "y": label, "drawn": self.drawn} for label in self.labels]
        return [
            fact.of(**filter_free_variables(fact.formula, **values)) for fact in facts for values in rounds
        ]

    def prove_rate_bound(self, bound: Operand = eta) -> Step:
        """Return the lemma that the Massart condition with `bound` bounds this round's flip rate."""
        return _rate.of(noise=self.noise, eta=bound, x=self.point)


ANY = Game(target, D, noise, peeker)

expected = define_recursive(
    "expected",
    [gain, final, target, D, noise, peeker, n, H],
    on=n,
    varying=[H],
    base=final(H),
    step=lambda rest: mean(x, D, ANY.build_round_term(gain, rest)),
)
"""The expected total of `gain` over the `n` rounds after `H`, plus `final` of the resulting history."""

_rate = prove(
    "a flip rate is within its bound",
    implies(massart(noise, eta), (noise(x) >= 0) & (noise(x) <= eta)),
    unfold=[massart],
)
rates_are_probabilities = prove(
    "flip rates are probabilities",
    implies(massart(noise, eta) & (eta <= 1), massart(noise, 1)),
    unfold=[massart],
)

is_probability = (p >= 0) & (p <= 1)
blend_between = prove(
    "a two-point mean lies between its points",
    implies(is_probability, (blend(p, u, v) >= minimum(u, v)) & (blend(p, u, v) <= maximum(u, v))),
    unfold=[blend],
)
_difference = prove(
    "two-point means subtract", blend(p, u, v) - blend(p, u2, v2) == blend(p, u - u2, v - v2), unfold=[blend]
)
blend_monotone = prove(
    "a two-point mean is monotone",
    implies(is_probability, blend(p, u, v) <= blend(p, u2, v2) + maximum(u - u2, v - v2)),
    [_difference, blend_between.of(u=u - u2, v=v - v2)],
)


def list_blend_facts(*formulas: Term) -> list[Step]:
    """Return the range lemma for each call of `blend` in `formulas`, and monotonicity lemmas.

    There is a monotonicity lemma for each pair of calls that have an identical rate argument.
    """
    uses = [
        subterm.arguments
        for subterm in iter_subterms(*formulas)
        if subterm.op == "call" and subterm.value is blend
    ]
    return [
        *(blend_between.of(p=rate, u=a, v=b) for rate, a, b in uses),
        *(
            blend_monotone.of(p=rate, u=a, v=b, u2=c, v2=d)
            for (rate, a, b), (other, c, d) in permutations(uses, 2)
            if rate is other
        ),
    ]


def _prove_expectation_definedness(is_defined: Quantity) -> Step:
    """Return the lemma that `is_defined` holds if `gain`, `final` and `noise` are bounded.

    `is_defined` is the definedness predicate of `expected`, which states that each of its means exists.
    """
    functions = [uncurry_function(gain), final, noise]
    are_bounded = all_of(*map(bounded, functions))
    gain_bound, final_bound, noise_bound = map(absolute_bound, functions)
    ceiling = define_recursive(
        "ceiling", [p, u, v, n], on=n, base=v, step=lambda earlier: (1 + 2 * p) * (u + earlier)
    )(noise_bound, gain_bound, final_bound, n)
    blend_bound = prove(
        "a bound on a two-point mean",
        implies(all_of(abs(p) <= v2, abs(u) <= u2, abs(v) <= u2), abs(blend(p, u, v)) <= (1 + 2 * v2) * u2),
        [product_bound.of(x=p, y=v - u, B=v2, C=2 * u2)],
        unfold=[blend],
    )
    value = expected(*expected.parameters)
    one_round = ANY.build_round_term(gain, lambda next_history: value.where(n=n - 1, H=next_history))
    goal = implies(are_bounded, abs(value) <= ceiling)
    premises = [are_bounded, n >= 1, induction_hypothesis(goal, n, [H])]
    rate, on_true_label, on_flipped_label = one_round.arguments
    round_bound = prove(
        "a bound on a round and the rest",
        implies(all_of(*premises), abs(one_round) <= ceiling),
        [
            definition(ceiling),
            below_absolute_bound.of(g=noise, z=ANY.point),
            *(
                below_absolute_bound.of(g=functions[0], z=pair(pair(pair(H, ANY.point), label), ANY.drawn))
                for label in ANY.labels
            ),
            blend_bound.of(
                p=rate,
                u=on_true_label,
                v=on_flipped_label,
                v2=noise_bound,
                u2=gain_bound + ceiling.where(n=n - 1),
            ),
        ],
    )
    value_bound = by_induction(
        "a bound on an expectation",
        goal,
        on=n,
        varying=[H],
        using=[
            definition(value),
            definition(ceiling),
            below_absolute_bound.of(g=final, z=H),
            mean_between(
                "a bound on a mean round", x, D, one_round, -ceiling, ceiling, premises, [round_bound]
            ),
        ],
    )
    use = is_defined(*expected.parameters)
    return by_induction(
        "the means in an expectation exist",
        implies(are_bounded, use),
        on=n,
        varying=[H],
        using=[
            definition(use),
            value_bound.of(n=n - 1).for_all("H"),
            round_bound.for_all("x"),
            bounded_by.of(g=function(x, one_round), B=ceiling),
        ],
    )


DEFINEDNESS_LEMMAS[expected] = _prove_expectation_definedness
