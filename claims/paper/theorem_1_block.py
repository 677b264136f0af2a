"""Paper, Appendix A, equation (2): a lower bound on the expected cost of one block, given its draws."""

from fractions import Fraction

from demur.claims.paper.theorem_1_definitions import (
    H,
    L,
    after,
    block_abstentions,
    block_mistakes,
    cautious,
    e,
    is_child,
    k,
    labels,
)
from demur.language import (
    ABSTAIN,
    BOOL,
    REAL,
    Table,
    all_of,
    by,
    by_induction,
    claim,
    define,
    definition,
    each,
    function,
    if_,
    implies,
    member,
    minimum,
    pair,
    prove,
    says,
    size,
    statement,
    total,
    variables,
    wrong,
)
from demur.symbolic.syntax.operators import count_of
from demur.symbolic.syntax.terms import Term
from demur.symbolic.theories.counting import count_append, count_none, count_range, member_append
from demur.symbolic.theories.index_lists import (
    B,
    S,
    append_step,
    c,
    i,
    in_range,
    is_step,
    last_step,
    m,
    s,
    size_nonnegative,
    u,
)
from demur.symbolic.theories.sums import unrolled
from demur.symbolic.theories.uniform_draw_laws import (
    average_add,
    average_constant,
    average_member,
    average_point,
    size_at_most,
)
from demur.symbolic.theories.uniform_draws import (
    UNIFORM_MASS,
    average,
    build_inequality,
    prove_termwise_inequality,
    tight,
)

HEADLINE = "paper/theorem-1"
SOURCE = "paper, Appendix A"
SHORT_GAMES = {"B": [1, 2], "L": [Table((), answer) for answer in (None, 1)]}
"""Hints with B ≤ 2. Each case sums over every transcript, and B = 3 has over a million."""

cheapest = define(
    "cheapest",
    [B, k],
    minimum(minimum((B - k) / B, 1 / B), (B - k + 1) / B**2),
    text="min(({B} − {k})/{B}, 1/{B}, ({B} − {k} + 1)/{B}²)",
    latex=r"\min\left\{{\frac{{{B} - {k}}}{{{B}}}, \frac{{1}}{{{B}}}, "
    r"\frac{{{B} - {k} + 1}}{{{B}^2}}\right\}}",
    domain=B >= 1,
)
"""The minimum expected cost of predicting 1, predicting 0 or abstaining on the k-th new point."""


def build_least_cost(distinct_count: Term) -> Term:
    return total(k, 1, distinct_count, cheapest(B, k))


def build_singleton_labels(step: Term) -> Term:
    """Return the labelling of a node's children in which only the child `step` is positive."""
    return function(i, i == step)


def build_block_cost(draws: Term) -> Term:
    """Return the cost Mᵢ + Aᵢ/B of a block with the given `draws`, when θ's next step is s."""
    block = L, H, u, build_singleton_labels(s), draws
    return block_mistakes(*block) + UNIFORM_MASS * block_abstentions(*block)


unvisited = define("unvisited", [H, u], each(e, H, ~is_child(e.first, u)))
"""The predicate that H contains no child of u."""

_history = after(H, u, labels, S)
member_after = by_induction(
    "the rounds after a block",
    member(e, _history)
    == (
        member(e, H) | all_of(is_child(e.first, u), member(e.first.last, S), e.second == labels(e.first.last))
    ),
    on=S,
    using=[
        definition(_history),
        definition(member(e.first.last, S)),
        member_append.of(z=e, S=after(H, u, labels, S.init), a=pair(u.append(S.last), labels(S.last))),
    ],
)

_last_round = pair(u.append(S.last), labels(S.last))
_is_child = function(e, is_child(e.first, u))
_children_seen = by_induction(
    "the history holds one example for each distinct draw",
    implies(unvisited(H, u), count_of(_history, _is_child) == size(S)),
    on=S,
    using=[
        definition(_history),
        last_step,
        count_none.of(S=H, P=_is_child),
        count_range.of(S=H, P=_is_child),
        count_append.of(S=after(H, u, labels, S.init), a=_last_round, P=_is_child),
        member_after.of(S=S.init, e=_last_round),
    ],
    unfold=[unvisited],
)


def _build_block_history(step: Term) -> Term:
    return after(H, u, build_singleton_labels(step), S)


_one_left = size(S) == B - 1
_members = member_after.of(labels=build_singleton_labels(s))
_cautious_answer = prove(
    "the cautious learner answers once the block settles the label",
    implies(
        unvisited(H, u),
        cautious(B)(_build_block_history(s), u.append(c))
        == if_(member(c, S) | member(s, S), says(c == s), if_(_one_left, says(1), ABSTAIN)),
    ),
    [
        _members.for_all("e"),
        *(_members.of(e=pair(u.append(step), y)) for step, y in ((c, True), (c, False), (s, True))),
        _children_seen.of(labels=build_singleton_labels(s)),
    ],
    unfold=[cautious, unvisited],
)
_hidden = by_induction(
    "until the singleton comes, the history does not depend on it",
    implies(~member(s, S) & ~member(c, S), _build_block_history(s) == _build_block_history(c)),
    on=S,
    unfold=[after, member],
)

_answer = L(_build_block_history(c), u.append(c))
_says_1, _says_0 = variables("says1 says0", BOOL)


def _build_action_costs(abstention_cost: Term) -> tuple[Term, Term]:
    """Return the costs of the learner's prediction on a negative point and on the positive point, as a pair.

    A correct prediction costs 0, a mistake costs 1, and an abstention costs `abstention_cost`.
    """
    return if_(_says_1, 1, if_(_says_0, 0, abstention_cost)), if_(
        _says_1, 0, if_(_says_0, 1, abstention_cost)
    )


_action = {"says1": _answer == says(1), "says0": _answer == says(0)}
"""The paper's pre-singleton action."""

_negative, _positive = (
    if_(member(c, S), 0, cost.where(**_action)) for cost in _build_action_costs(UNIFORM_MASS)
)
_cost_before_singleton = if_(member(s, S), 0, _negative)
_cost_at_singleton = if_(s == c, _positive - _negative, 0)
_optimal = implies(tight, (L == cautious(B)) & unvisited(H, u))

_b, _m = variables("b m", REAL)
_negative_cost, _positive_cost = _build_action_costs(1 / _b)
_least = minimum(minimum((_b - (_m + 1)) / _b, 1 / _b), (_b - (_m + 1) + 1) / _b**2)
_three_actions = prove(
    "no action costs less than the cheapest",
    implies(
        all_of(
            _m >= 0,
            (_m == _b - 1) | (_m <= _b - 2),
            implies(tight, ~_says_0 & (_says_1 == (_m == _b - 1))),
        ),
        build_inequality(
            _negative_cost
            + _m * (1 / _b) * (0 - _negative_cost)
            + 1 / _b * (_positive_cost - _negative_cost),
            _least,
        ),
    ),
)

_given = [in_range(B, S), is_step(c), _optimal]
_forced = average(s, _cost_before_singleton + _cost_at_singleton)
_forced_cost = prove(
    "the k-th new point costs at least the cheapest action",
    implies(all_of(*_given), build_inequality(_forced, if_(member(c, S), 0, cheapest(B, size(S) + 1)))),
    [
        average_add.of(g=function(s, _cost_before_singleton), w=function(s, _cost_at_singleton)),
        average_member.of(a=0, b=_negative),
        average_point.of(s=c, a=_positive - _negative),
        _three_actions.of(b=B, m=size(S), **_action),
        _cautious_answer.of(s=c),
        size_nonnegative,
        size_at_most.of(S=S.append(c)),
        append_step,
    ],
    unfold=[cheapest],
)
_longer = S.append(c)
_next_round = prove_termwise_inequality(
    "a round costs at least what the pre-singleton action does",
    s,
    average(s, build_block_cost(_longer)),
    average(s, build_block_cost(S) + (_cost_before_singleton + _cost_at_singleton)),
    [_optimal],
    [
        _hidden,
        _cautious_answer,
        _cautious_answer.of(s=c),
        *(
            definition(loss(L, H, u, build_singleton_labels(s), _longer))
            for loss in (block_mistakes, block_abstentions)
        ),
        prove("1/B is positive", implies(B >= 1, UNIFORM_MASS > 0)),
    ],
    unfold=[wrong],
    equal_if=tight,
)
_one_round = prove(
    "one more round",
    implies(
        all_of(*_given, build_inequality(average(s, build_block_cost(S)), build_least_cost(size(S)))),
        build_inequality(average(s, build_block_cost(_longer)), build_least_cost(size(_longer))),
    ),
    [
        _next_round,
        _forced_cost,
        average_add.of(
            g=function(s, build_block_cost(S)), w=function(s, _cost_before_singleton + _cost_at_singleton)
        ),
        append_step,
        size_nonnegative,
        *unrolled(build_least_cost(size(S) + 1)),
    ],
)
one_block = by_induction(
    "a block costs at least the cheapest action at each new point",
    implies(
        all_of(B >= 1, in_range(B, S), _optimal),
        build_inequality(average(s, build_block_cost(S)), build_least_cost(size(S))),
    ),
    on=S,
    using=[
        last_step,
        _one_round.of(S=S.init, c=S.last),
        prove_termwise_inequality(
            "no round",
            s,
            average(s, build_block_cost(S)),
            average(s, 0),
            [S.is_empty],
            unfold=[block_mistakes, block_abstentions],
        ),
        average_constant.of(a=0),
        *unrolled(build_least_cost(size(S))),
    ],
)

_new_point = [B >= 1, in_range(B, S), is_step(c), ~member(c, S), k == size(S) + 1]
_ONE, _ZERO = Fraction(1), Fraction(0)
_later, _not_before = (average(s, if_(member(s, draws), _ZERO, _ONE)) for draws in (_longer, S))
action_costs = claim(
    f"{HEADLINE}/action-costs",
    given=_new_point,
    then=all_of(
        _later == (B - k) / B,
        average(s, if_(s == c, _ONE, _ZERO)) == 1 / B,
        _not_before / B == (B - k + 1) / B**2,
    ),
    says="At a block's k-th new point, Pr(τ > k) = (B − k)/B, Pr(τ = k) = 1/B and "
    "Pr(τ ≥ k)/B = (B − k + 1)/B².",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="S lists the earlier draws, c is the new point, and the singleton s is uniform.",
    proof=by(
        *(average_member.of(S=draws, a=0, b=1) for draws in (_longer, S)),
        average_point.of(s=c, a=1),
        append_step,
        prove(
            "over the common denominator",
            implies(
                _b >= 1,
                (1 + (_m + 1) * (1 / _b) * (0 - 1) == (_b - (_m + 1)) / _b)
                & ((1 + _m * (1 / _b) * (0 - 1)) / _b == (_b - (_m + 1) + 1) / _b**2),
            ),
        ).of(b=B, m=size(S)),
    ),
    twin=statement(_new_point, _later == (B - k + 1) / B),
    hints={"B": range(1, 5), "S": [(), (0,), (2, 0, 0)], "c": range(4)},
    expect="proved",
)

_block = [B >= 1, in_range(B, S), m == size(S)]
equation_2 = claim(
    f"{HEADLINE}/equation-2",
    given=_block,
    then=average(s, build_block_cost(S)) >= build_least_cost(m),
    says="If a block's draws hit m distinct points, E[Mᵢ + Aᵢ/B] is at least the sum over k ≤ m of the "
    "least of (B − k)/B, 1/B and (B − k + 1)/B².",
    source="paper, equation (2)",
    kind="step",
    headline=HEADLINE,
    note="This holds for each list S of draws and each earlier history H, with the mean taken over the "
    "singleton s alone. The paper's form, given only m, is an average of these.",
    proof=by(one_block.of(tight=False)),
    twin=statement(_block, average(s, build_block_cost(S)) >= m / B),
    hints={"B": range(1, 5), "S": lambda B: [tuple(range(B)), (0,), (B - 1, 0, 0)]},
    effort=0.25,
    expect="proved",
)
