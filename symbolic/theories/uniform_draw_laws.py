"""Lemmas about means over uniform draws: linearity, commutativity and the probability of a set."""

from demur.symbolic.kernel import Step, definition, prove
from demur.symbolic.syntax.operators import member, size, total
from demur.symbolic.syntax.quantity import Quantity
from demur.symbolic.syntax.sorts import INT, REAL, function_of
from demur.symbolic.syntax.terms import (
    Term,
    all_of,
    function,
    if_,
    implies,
    variable,
    variables,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories import sums
from demur.symbolic.theories.index_lists import (
    NO_STEPS,
    STEPS,
    B,
    S,
    append_step,
    c,
    in_range,
    is_step,
    j,
    last_step,
    m,
    n,
    no_steps,
    s,
    size_nonnegative,
    theta,
    u,
    v,
)
from demur.symbolic.theories.uniform_draws import (
    UNIFORM_MASS,
    G,
    average,
    average_of,
    continuation_mean,
    continued_of,
    g,
    prove_by_draw_count,
    prove_termwise_inequality,
    unroll_first_draw,
    w,
)

a, b, x = variables("a b x", REAL)

average_constant = prove(
    "the average of a constant",
    implies(B >= 1, average(c, a) == a),
    [
        sums.total_constant.of(m=0, n=B - 1, c=a),
        prove("B shares of a number", implies((b >= 1) & (x == b * a), 1 / b * x == a)).of(
            b=B, x=total(c, 0, B - 1, a)
        ),
    ],
    unfold=[average_of],
)
average_add = prove(
    "the average of a sum",
    average(c, g(c) + w(c)) == average_of(B, g) + average_of(B, w),
    [sums.total_add.of(m=0, n=B - 1, u=w)],
    unfold=[average_of],
)
_average_scale = prove(
    "a factor leaves an average",
    average(c, a * g(c)) == a * average_of(B, g),
    [sums.total_scale.of(m=0, n=B - 1, c=a)],
    unfold=[average_of],
)
average_shift = prove(
    "a constant leaves an average",
    implies(B >= 1, average(c, g(c) + a) == average_of(B, g) + a),
    [average_add.of(w=function(c, a)), average_constant],
)

_spike = total(c, 0, n, if_(c == s, a, 0))
average_point = prove(
    "one value has probability 1/B",
    implies(is_step(s), average(c, if_(c == s, a, 0)) == UNIFORM_MASS * a),
    [
        by_induction(
            "a sum with one term", _spike == if_((s >= 0) & (s <= n), a, 0), n, sums.unrolled(_spike)
        ).of(n=B - 1)
    ],
    unfold=[average_of],
)


def _build_membership_term(among: Term) -> Term:
    return if_(member(c, among), a, b)


_gain = if_(member(S.last, S.init), 0, a - b)
_last_only = if_(c == S.last, _gain, 0)
average_member = by_induction(
    "a set of m values has probability m/B",
    implies(
        (B >= 1) & in_range(B, S),
        average(c, _build_membership_term(S)) == b + size(S) * UNIFORM_MASS * (a - b),
    ),
    on=S,
    using=[
        last_step,
        prove_termwise_inequality(
            "no value", c, average(c, _build_membership_term(S)), average(c, b), [S.is_empty], unfold=[member]
        ),
        average_constant.of(a=b),
        prove_termwise_inequality(
            "one value more",
            c,
            average(c, _build_membership_term(S)),
            average(c, _build_membership_term(S.init) + _last_only),
            [~S.is_empty],
            [definition(member(c, S))],
        ),
        average_add.of(g=function(c, _build_membership_term(S.init)), w=function(c, _last_only)),
        average_point.of(s=S.last, a=_gain),
    ],
)
size_at_most = prove(
    "there are only B values",
    implies((B >= 1) & in_range(B, S), size(S) <= B),
    [
        average_member.of(a=0, b=1),
        average_constant.of(a=0),
        prove_termwise_inequality(
            "a probability is not negative",
            c,
            average(c, _build_membership_term(S).where(a=0, b=1)),
            average(c, 0),
            equal_if=False,
        ),
        prove("m/B ≤ 1", implies((b >= 1) & (1 + x * (1 / b) * (0 - 1) >= 0), x <= b)).of(b=B, x=size(S)),
    ],
)

_q = variable("q", function_of(INT, INT, REAL))
_column, _shorter = total(c, 0, n, _q(c, s)), total(c, 0, n - 1, _q(c, s))
_of_averages = total(c, 0, n, average(s, _q(c, s)))
_sum_commutes = by_induction(
    "a sum commutes with an average",
    implies(B >= 1, _of_averages == average(s, _column)),
    on=n,
    using=[
        *sums.unrolled(_of_averages),
        average_constant.of(a=0),
        prove_termwise_inequality(
            "no term", s, average(s, _column), average(s, 0), [n < 0], sums.unrolled(_column)
        ),
        prove_termwise_inequality(
            "one term", s, average(s, _column), average(s, _q(n, s)), [n == 0], sums.unrolled(_column)
        ),
        prove_termwise_inequality(
            "one term more",
            s,
            average(s, _column),
            average(s, _shorter + _q(n, s)),
            [n >= 1],
            sums.unrolled(_column),
        ),
        average_add.of(g=function(s, _shorter), w=function(s, _q(n, s))),
    ],
)
_whole_column = _column.where(n=B - 1)
_averages_commute = prove(
    "two averages commute",
    implies(B >= 1, average(c, average(s, _q(c, s))) == average(s, average(c, _q(c, s)))),
    [
        definition(average(c, average(s, _q(c, s)))),
        _sum_commutes.of(n=B - 1),
        _average_scale.of(a=UNIFORM_MASS, g=function(s, _whole_column)),
        prove_termwise_inequality(
            "the inner average",
            s,
            average(s, average(c, _q(c, s))),
            average(s, UNIFORM_MASS * _whole_column),
            unfold=[average_of],
        ),
    ],
)


_of_G = continued_of(B, n, u, G)
_shifted = continuation_mean(theta, n, G(theta) + a, u)
_later = continued_of(B, n - 1, u.append(c), G)
continued_shift = prove_by_draw_count(
    "a constant leaves a mean",
    implies(B >= 1, _shifted == _of_G + a),
    [_shifted, _of_G],
    lambda given: [
        prove_termwise_inequality(
            "one draw more", c, unroll_first_draw(_shifted), average(c, _later + a), given
        ),
        average_shift.of(g=function(c, _later)),
    ],
)

_scaled = continuation_mean(theta, n, a * G(theta), u)
continued_scale = prove_by_draw_count(
    "a factor leaves a mean",
    implies(B >= 1, _scaled == a * _of_G),
    [_scaled, _of_G],
    lambda given: [
        prove_termwise_inequality(
            "one draw more", c, unroll_first_draw(_scaled), average(c, a * _later), given
        ),
        _average_scale.of(g=function(c, _later)),
    ],
)

_r = variable("q", function_of(INT, STEPS, REAL))
_inner, _outer = (
    continuation_mean(theta, n, _r(s, theta), u),
    continuation_mean(theta, n, average(s, _r(s, theta)), u),
)
_inner_later = continuation_mean(theta, n - 1, _r(s, theta), u.append(c))
average_commutes = prove_by_draw_count(
    "one draw commutes with several",
    implies(B >= 1, average(s, _inner) == _outer),
    [_outer],
    lambda given: [
        prove_termwise_inequality(
            "no draw", s, average(s, _inner), average(s, _r(s, u)), [n <= 0], [definition(_inner)]
        ),
        prove_termwise_inequality(
            "the first draw",
            s,
            average(s, _inner),
            average(s, unroll_first_draw(_inner)),
            [n >= 1],
            [definition(_inner)],
        ),
        _averages_commute.of(q=function(c, s, _inner_later)),
        prove_termwise_inequality(
            "the later draws", c, average(c, average(s, _inner_later)), unroll_first_draw(_outer), given
        ),
    ],
)

_t = variable("q", function_of(STEPS, STEPS, REAL))
_over_theta = continuation_mean(theta, n, _t(theta, S), u)
_theta_first = continuation_mean(theta, n, continuation_mean(S, m, _t(theta, S), v), u)
_S_first = continuation_mean(S, m, _over_theta, v)
_theta_later = continuation_mean(theta, n - 1, _t(theta, S), u.append(c))
draws_commute = prove_by_draw_count(
    "two lists of draws commute",
    implies(B >= 1, _theta_first == _S_first),
    [_theta_first],
    lambda given: [
        prove_termwise_inequality(
            "no draw", S, _S_first, continuation_mean(S, m, _t(u, S), v), [n <= 0], [definition(_over_theta)]
        ),
        prove_termwise_inequality(
            "the first draw",
            S,
            _S_first,
            continuation_mean(S, m, unroll_first_draw(_over_theta), v),
            [n >= 1],
            [definition(_over_theta)],
        ),
        average_commutes.of(n=m, u=v, q=function(c, S, _theta_later)),
        prove_termwise_inequality(
            "the later draws",
            c,
            unroll_first_draw(_theta_first),
            average(c, continuation_mean(S, m, _theta_later, v)),
            given,
        ),
    ],
)


def unseen_count(draws: Term) -> Term:
    """Return the term for the number of values in 0..B−1 that do not occur in `draws`."""
    return B - size(draws)


def prove_by_unseen_count(name: str, value_function: Quantity, recurrence: Step) -> Step:
    """Prove E[V(B, 0, j)] = V(B, B, B), where V is `value_function` and B draws leave j values unseen.

    `recurrence` must prove, for 1 ≤ n ≤ j ≤ B, that V(B, n, j) is the mean of V(B, n − 1, ·) after a draw
    that is new with probability j/B.
    """
    mean = continuation_mean(S, n, value_function(B, 0, unseen_count(S)), u)
    same, fewer = value_function(B, n - 1, unseen_count(u)), value_function(B, n - 1, unseen_count(u) - 1)
    premises = [in_range(B, u), n <= unseen_count(u)]
    general = prove_by_draw_count(
        name,
        implies(all_of(B >= 1, n >= 0, *premises), mean == value_function(B, n, unseen_count(u))),
        [mean],
        lambda given: [
            prove_termwise_inequality(
                "a draw is old or new",
                c,
                unroll_first_draw(mean),
                average(c, if_(member(c, u), same, fewer)),
                [*given, *premises],
                [append_step.of(S=u)],
            ),
            average_member.of(S=u, a=same, b=fewer),
            size_nonnegative.of(S=u),
            recurrence.of(j=unseen_count(u)),
        ],
    )
    return prove(
        name,
        implies(B >= 1, mean.where(n=B, u=NO_STEPS) == value_function(B, B, B)),
        [general.of(n=B, u=NO_STEPS), no_steps],
    )


def build_recurrence(value_function: Quantity) -> Term:
    """Return the recurrence for V = `value_function` that `prove_by_unseen_count` requires.

    For 1 ≤ n ≤ j ≤ B, V(B, n, j) is the mean of V(B, n − 1, j − 1) with weight j/B and V(B, n − 1, j) with
    weight 1 − j/B.
    """
    same, fewer = value_function(B, n - 1, j), value_function(B, n - 1, j - 1)
    return implies(
        all_of(n >= 1, n <= j, j <= B),
        value_function(B, n, j) == fewer + (B - j) * UNIFORM_MASS * (same - fewer),
    )
