"""The definition of `fresh-cell-majority` as a term, and lemmas about its weight update.

The grid threshold j, for j from 0 to N, labels the cells with index below j with 1.
"""

from fractions import Fraction
from functools import partial

from demur.learners.classes import Thresholds
from demur.learners.noisy.fresh_cell_majority import FreshCellMajority
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.kernel import Step, prove
from demur.symbolic.syntax.operators import power, total
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    all_of,
    function,
    if_,
    implies,
    indicator,
    to_term,
    variable,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import power_positive
from demur.symbolic.theories.learning import ABSTAIN, T, says, y
from demur.symbolic.theories.noise.game import eta
from demur.symbolic.theories.noise.noisy_thirds import H, after
from demur.symbolic.theories.noise.quantile_cells import N, cell, is_visited_cell, k, visited_split
from demur.symbolic.theories.noise.version_space import NO_ROUNDS, D, x
from demur.symbolic.theories.sums import total_constant, total_gap, total_linear, total_monotone

j = variable("j", INT)
beta = variable("beta", REAL)

_latest = cell(H.last.first)
_misses = define_recursive(
    "misses",
    [D, N, H, j],
    on=H,
    base=0,
    step=lambda earlier: (
        earlier + indicator(~is_visited_cell(H.init, _latest) & ((_latest < j) != H.last.second))
    ),
)
"""The number of errors of threshold `j` on the rounds of `H` that first visit a cell."""

_weight = define("weight", [D, N, beta, H, j], power(beta, _misses(D, N, H, j)), text="weight({j}, {H})")


def weight(history: Term, threshold: Term) -> Term:
    return _weight(D, N, beta, history, threshold)


def _build_vote_term(label: Term) -> Term:
    return if_((k < j) == label, weight(H, j), 0)


_total_weight = define("whole", [D, N, beta, H], total(j, 0, N, weight(H, j)), text="weight({H})")
_votes = define(
    "votes", [D, N, beta, H, k, y], total(j, 0, N, _build_vote_term(y)), text="votes({k} → {y}, {H})"
)


def total_weight(history: Term) -> Term:
    """Return the sum of the weights of all thresholds after `history`."""
    return _total_weight(D, N, beta, history)


def votes(label: Operand) -> Term:
    """Return the total weight after `H` of the thresholds that assign `label` to the cell of `x`."""
    return _votes(D, N, beta, H, cell(x), label)


fresh = ~is_visited_cell(H, cell(x))
cell_majority = define(
    "cell_majority",
    [D, N, beta],
    function(H, x, if_(fresh, says(votes(1) > votes(0)), ABSTAIN)),
    text="majority on fresh cells(N={N}, β={beta})",
)
any_grid = cell_majority(D, N, beta)

TUNING = {"N": T * T, "beta": 1 / (2 * (1 - eta))}
fresh_cell_majority = define(
    "fresh_cell_majority",
    [D, T, eta],
    any_grid.where(**TUNING),
    python=lambda D, T, eta: Predictor(
        partial(FreshCellMajority, Thresholds(), T, D, eta=eta), Thresholds().point
    ),
    text="fresh-cell-majority(T={T}, η={eta})",
    latex=r"\mathrm{{fresh\text{{-}}cell\text{{-}}majority}}_{{{T}, {eta}}}",
)

visits = prove(
    "a round visits its cell",
    is_visited_cell(after, k) == (is_visited_cell(H, k) | (cell(x) == k)),
    [visited_split.of(H=after)],
)
weight_positive = prove(
    "weights are positive",
    implies(beta > 0, weight(H, j) > 0),
    [power_positive.of(x=beta, n=_misses(D, N, H, j))],
    unfold=[_weight],
)
_counted = by_induction("errors are not negative", _misses(D, N, H, j) >= 0, on=H, unfold=[_misses])
_penalised = fresh & ((cell(x) < j) != y)
weight_step = prove(
    "an error on a fresh cell multiplies a weight by β",
    weight(after, j) == if_(_penalised, beta * weight(H, j), weight(H, j)),
    [
        _counted,
        prove(
            "errors after one more round",
            _misses(D, N, after, j) == _misses(D, N, H, j) + indicator(_penalised),
            unfold=[_misses],
        ),
        prove(
            "the next power", implies(k >= 0, power(beta, k + 1) == beta * power(beta, k)), unfold=[power]
        ).of(k=_misses(D, N, H, j)),
    ],
    unfold=[_weight],
)
weight_start = prove("every weight starts at 1", weight(NO_ROUNDS, j) == 1, unfold=[_weight, _misses, power])


def _build_summand(value: Operand) -> Term:
    return function(j, to_term(value, REAL))


def _prove_sum_linearity(left: Term, right: Operand, factor: Operand = 0, scaled: Operand = 0) -> Step:
    """Return the lemma that lifts `left` = `right` + `factor`·`scaled` from each threshold j to the sums."""
    return total_linear.of(
        m=0, n=N, g=_build_summand(left), u=_build_summand(right), c=factor, w=_build_summand(scaled)
    )


_for, _against = (_build_vote_term(label).where(k=cell(x)) for label in (y, ~y))
_one, _zero = to_term(Fraction(1)), to_term(Fraction(0))
_sums = [_total_weight, _votes]
total_weight_start = prove(
    "the initial total weight is N + 1",
    implies(N >= 0, total_weight(NO_ROUNDS) == N + 1),
    [
        weight_start.for_all("j"),
        _prove_sum_linearity(weight(NO_ROUNDS, j), _one),
        total_constant.of(m=0, n=N, c=_one),
    ],
    unfold=_sums,
)
_no_weight = total_constant.of(m=0, n=N, c=_zero)
total_weight_above = prove(
    "the total weight is at least each weight",
    implies(all_of(beta > 0, j >= 0, j <= N), total_weight(H) >= weight(H, j)),
    [
        weight_positive.for_all("j"),
        total_gap.of(m=0, n=N, g=_build_summand(_zero), u=_build_summand(weight(H, j))),
        _no_weight,
    ],
    unfold=_sums,
)
votes_nonnegative = prove(
    "votes are not negative",
    implies((beta > 0) & (N >= 0), votes(y) >= 0),
    [
        weight_positive.for_all("j"),
        total_monotone.of(m=0, n=N, g=_build_summand(_zero), u=_build_summand(_for)),
        _no_weight,
    ],
    unfold=_sums,
)
votes_partition_weight = prove(
    "each threshold votes for one label",
    total_weight(H) == votes(y) + votes(~y),
    [_prove_sum_linearity(weight(H, j), _for, 1, _against)],
    unfold=_sums,
)
total_weight_step = prove(
    "on a fresh cell, the votes against the label shrink by β",
    total_weight(after) == if_(fresh, votes(y) + beta * votes(~y), total_weight(H)),
    [
        weight_step.for_all("j"),
        _prove_sum_linearity(weight(after, j), _for, beta, _against),
        _prove_sum_linearity(weight(after, j), weight(H, j)),
    ],
    unfold=_sums,
)
