"""Paper, Appendix A: equation (1), and the induction from one block to all blocks.

The game draws θ first. A block depends on θ only through its next step, and finite means commute, so that
step can equivalently be drawn after the block's points.
"""

from demur.claims.paper.theorem_1_block import (
    HEADLINE,
    SHORT_GAMES,
    build_block_cost,
    build_least_cost,
    build_singleton_labels,
    member_after,
    one_block,
    unvisited,
)
from demur.claims.paper.theorem_1_definitions import (
    BLOCK,
    IS_NATURES,
    LABELS,
    NO_ROUNDS,
    NODE,
    H,
    L,
    after,
    block_abstentions,
    block_mistakes,
    blocks,
    build_game_cost,
    cautious,
    e,
    expected_error,
    k,
    price,
    r,
)
from demur.language import (
    REAL,
    all_of,
    by,
    by_induction,
    claim,
    define,
    definition,
    each,
    extensionality,
    function,
    if_,
    implies,
    induction_hypothesis,
    length,
    prove,
    size,
    statement,
)
from demur.symbolic.syntax.terms import Term, to_term
from demur.symbolic.theories.counting import member_empty
from demur.symbolic.theories.index_lists import (
    NO_STEPS,
    B,
    S,
    append_step,
    c,
    i,
    no_steps,
    one_child,
    prefix,
    prefix_cut,
    prefix_parent,
    s,
    theta,
    u,
)
from demur.symbolic.theories.uniform_draw_laws import (
    average_add,
    average_commutes,
    average_constant,
    average_point,
    average_shift,
    continued_shift,
    draws_commute,
)
from demur.symbolic.theories.uniform_draws import (
    UNIFORM_MASS,
    average,
    build_inequality,
    continuation_mean,
    continues,
    prove_termwise_inequality,
)

_next_history = after(H, NODE, LABELS, S)
_M, _A = (loss(L, H, NODE, LABELS, S) for loss in (block_mistakes, block_abstentions))


def _build_cost_given_r(block_count: Term, history: Term) -> Term:
    return blocks(L, B, theta, price, function(i, IS_NATURES), block_count, history)


def _build_averaged_cost(block_count: Term, history: Term) -> Term:
    return blocks(L, B, theta, price, function(i, UNIFORM_MASS), block_count, history)


_without_r = implies((B >= 1) & (k <= B), average(r, _build_cost_given_r(k, H)) == _build_averaged_cost(k, H))
_unrolled = definition(_build_cost_given_r(k, H))
_rest = _build_cost_given_r(k - 1, _next_history)
_term = price * _M + IS_NATURES.where(i=BLOCK) * _A + _rest
_counted_abstentions = if_(r == B - k, to_term(_A, REAL), 0)
_average_over_r = by_induction(
    "each block is nature's with probability 1/B, whatever the transcript",
    _without_r,
    on=k,
    varying=[H],
    using=[
        definition(_build_averaged_cost(k, H)),
        prove_termwise_inequality(
            "no block", r, average(r, _build_cost_given_r(k, H)), average(r, 0), [k <= 0], [_unrolled]
        ),
        average_constant.of(a=0),
        prove_termwise_inequality(
            "the first block",
            r,
            average(r, _build_cost_given_r(k, H)),
            average(r, continuation_mean(S, B, _term)),
            [k >= 1],
            [_unrolled],
        ),
        average_commutes.of(n=B, u=NO_STEPS, q=function(r, S, _term)),
        prove_termwise_inequality(
            "given the block's draws",
            S,
            continuation_mean(S, B, average(r, _term)),
            continuation_mean(
                S, B, price * _M + UNIFORM_MASS * _A + _build_averaged_cost(k - 1, _next_history)
            ),
            [k >= 1, k <= B, induction_hypothesis(_without_r, k, [H])],
            [
                prove_termwise_inequality(
                    "its abstentions count for one r",
                    r,
                    average(r, _term),
                    average(r, _counted_abstentions + _rest + price * _M),
                ),
                average_shift.of(g=function(r, _counted_abstentions + _rest), a=price * _M),
                average_add.of(g=function(r, _counted_abstentions), w=function(r, _rest)),
                average_point.of(s=B - k, a=_A),
            ],
        ),
    ],
)
_by_nature = continuation_mean(theta, B, average(r, build_game_cost(price, IS_NATURES)))
_by_share = continuation_mean(theta, B, build_game_cost(price, UNIFORM_MASS))
_independent = prove_termwise_inequality(
    "r is independent of the transcript",
    theta,
    _by_nature,
    _by_share,
    using=[_average_over_r.of(k=B, H=NO_ROUNDS)],
)

equation_1 = claim(
    f"{HEADLINE}/equation-1",
    given=[B >= 1],
    then=(_by_nature == _by_share).where(price=0),
    says="The expected abstentions in nature's block are 1/B of the expected abstentions in all blocks.",
    source="paper, equation (1)",
    kind="step",
    headline=HEADLINE,
    note="blocks(L, B, θ, price, weight, B, ∅) is the expectation of Σ price·Mᵢ + weight(i)·Aᵢ, given θ.",
    proof=by(_independent.of(price=0)),
    twin=statement(
        [B >= 1], _by_nature.where(price=0) == continuation_mean(theta, B, build_game_cost(0, 1 / (B + 1)))
    ),
    hints=SHORT_GAMES,
    expect="proved",
)

_above = define("above", [H, u], each(e, H, length(e.first) <= length(u)))
"""The predicate that no point of H is deeper than u."""

_child = u.append(s)
_history_after_block = after(H, u, build_singleton_labels(s), S)
_above_unvisited = prove(
    "the children of the current node are new",
    implies(_above(H, u), unvisited(H, u)),
    [definition(length(e.first)).for_all("e")],
    unfold=[_above, unvisited],
)
_still_above = prove(
    "a block goes one level down",
    implies(_above(H, u), _above(_history_after_block, _child)),
    [
        member_after.of(labels=build_singleton_labels(s)).for_all("e"),
        definition(length(e.first)).for_all("e"),
        definition(length(_child)),
    ],
    unfold=[_above],
)
_at_depth = length(u) == B - k
_same_block = prove(
    "a block depends on θ only through the next step",
    implies(
        _at_depth & continues(B, k - 1, _child, theta), (NODE == u) & (LABELS == build_singleton_labels(s))
    ),
    [
        prefix_parent.of(c=s),
        prefix_cut,
        extensionality(LABELS, build_singleton_labels(s)),
        prove(
            "f_θ labels one child with 1",
            implies(prefix(_child, theta) & (NODE == u), LABELS(c) == (c == s)),
            [one_child],
        ).for_all("c"),
    ],
    unfold=[continues],
)

block_value = define("block_value", [B], continuation_mean(S, B, build_least_cost(size(S))))
"""The mean of equation (2)'s bound over a block's draws."""

_is_cautious = L == cautious(B)


def _build_remaining_cost(block_count: Term, history: Term) -> Term:
    return _build_averaged_cost(block_count, history).where(price=1)


_remaining = continuation_mean(theta, k, _build_remaining_cost(k, H), u)
_bound = implies(
    all_of(B >= 1, k >= 0, _at_depth, _above(H, u)),
    build_inequality(_remaining, k * block_value(B), _is_cautious),
)
_given = [k >= 1, _at_depth, _above(H, u), induction_hypothesis(_bound, k, [u, H])]
_later_value = (k - 1) * block_value(B)
_later = _build_remaining_cost(k - 1, _history_after_block)
_this_and_later = _later + build_block_cost(S)
_given_step = continuation_mean(theta, k - 1, _build_remaining_cost(k, H), _child)
_with_value = build_block_cost(S) + _later_value

_next_step = prove(
    "given θ's next step, the later blocks cost at least their value",
    implies(
        all_of(B >= 1, *_given),
        build_inequality(_given_step, continuation_mean(S, B, _with_value), _is_cautious),
    ),
    [
        prove_termwise_inequality(
            "the first block",
            theta,
            _given_step,
            continuation_mean(theta, k - 1, continuation_mean(S, B, _this_and_later), _child),
            [k >= 1, _at_depth],
            [
                definition(_build_remaining_cost(k, H)),
                _same_block,
                prove_termwise_inequality(
                    "its cost",
                    S,
                    continuation_mean(
                        S,
                        B,
                        (price * _M + UNIFORM_MASS * _A).where(price=1)
                        + _build_remaining_cost(k - 1, _next_history),
                    ),
                    continuation_mean(S, B, _this_and_later),
                    [NODE == u, LABELS == build_singleton_labels(s)],
                ),
            ],
        ),
        draws_commute.of(n=k - 1, u=_child, m=B, v=NO_STEPS, q=function(theta, S, _this_and_later)),
        prove_termwise_inequality(
            "the rest of θ is drawn after the block",
            S,
            continuation_mean(S, B, continuation_mean(theta, k - 1, _this_and_later, _child)),
            continuation_mean(S, B, _with_value),
            _given,
            [
                continued_shift.of(n=k - 1, u=_child, G=function(theta, _later), a=build_block_cost(S)),
                _still_above,
                append_step.of(S=u, c=s),
            ],
            equal_if=_is_cautious,
        ),
    ],
)
_all_blocks = by_induction(
    "k blocks cost at least k times the value of one",
    _bound,
    on=k,
    varying=[u, H],
    using=[
        definition(_remaining),
        definition(_build_remaining_cost(k, H).where(theta=u)),
        prove_termwise_inequality(
            "θ's next step",
            s,
            average(s, _given_step),
            average(s, continuation_mean(S, B, _with_value)),
            _given,
            [_next_step],
            equal_if=_is_cautious,
        ),
        average_commutes.of(n=B, u=NO_STEPS, q=function(s, S, _with_value)),
        prove_termwise_inequality(
            "equation (2) for each list of draws",
            S,
            continuation_mean(S, B, average(s, _with_value)),
            continuation_mean(S, B, build_least_cost(size(S)) + _later_value),
            [_above(H, u)],
            [
                average_shift.of(g=function(s, build_block_cost(S)), a=_later_value),
                one_block.of(tight=_is_cautious),
                _above_unvisited,
                no_steps,
            ],
            unfold=[continues],
            equal_if=_is_cautious,
        ),
        continued_shift.of(n=B, u=NO_STEPS, G=function(S, build_least_cost(size(S))), a=_later_value),
        definition(block_value(B)),
    ],
)

game_value = prove(
    "no learner errs less than B times a block's value, and the cautious one no more",
    implies(B >= 1, build_inequality(expected_error(L, B), B * block_value(B), _is_cautious)),
    [
        _independent.of(price=1),
        _all_blocks.of(k=B, u=NO_STEPS, H=NO_ROUNDS),
        no_steps,
        prove(
            "the game starts at the root",
            _above(NO_ROUNDS, NO_STEPS),
            [member_empty.of(z=e).for_all("e")],
            [_above],
        ),
    ],
    unfold=[expected_error],
)
