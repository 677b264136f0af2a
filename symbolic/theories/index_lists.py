"""Lists of indices in 0..B−1, which represent the nodes of a B-ary tree and draws of child indices."""

from demur.symbolic.kernel import definition, prove
from demur.symbolic.syntax.operators import count_of, length, member, size
from demur.symbolic.syntax.quantity import define_recursive
from demur.symbolic.syntax.sorts import INT, list_of
from demur.symbolic.syntax.terms import Term, all_of, empty, function, if_, implies, indicator, variables
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import count_range

STEPS = list_of(INT)
NO_STEPS = empty(STEPS)

B, c, s, i, j, m, n = variables("B c s i j m n", INT)
S, u, v, theta = variables("S u v theta", STEPS)


def is_step(step: Term) -> Term:
    return (step >= 0) & (step < B)


in_range = define_recursive(
    "in_range",
    [B, S],
    on=S,
    base=True,
    step=lambda earlier: earlier & is_step(S.last),
    text="{S} ∈ [{B}]*",
    latex=r"{S} \in [{B}]^*",
)

prefix = define_recursive(
    "prefix",
    [u, theta],
    on=theta,
    base=u == theta,
    step=lambda earlier: earlier | (u == theta),
    text="{u} is a prefix of {theta}",
    latex=r"{u} \sqsubseteq {theta}",
)

cut = define_recursive(
    "cut", [theta, i], on=theta, base=theta, step=lambda earlier: if_(length(theta) <= i, theta, earlier)
)
"""The prefix of `theta` of length `i`."""

no_steps = prove(
    "the empty list",
    all_of(length(NO_STEPS) == 0, size(NO_STEPS) == 0, in_range(B, NO_STEPS)),
    unfold=[length, count_of, in_range],
)
append_step = prove(
    "one more step",
    all_of(
        length(S.append(c)) == length(S) + 1,
        size(S.append(c)) == size(S) + indicator(~member(c, S)),
        in_range(B, S.append(c)) == (in_range(B, S) & is_step(c)),
    ),
    unfold=[length, count_of, in_range],
)
last_step = prove(
    "the last step",
    if_(
        S.is_empty,
        size(S) == 0,
        (size(S) == size(S.init) + indicator(~member(S.last, S.init)))
        & (in_range(B, S) == (in_range(B, S.init) & is_step(S.last))),
    ),
    unfold=[count_of, in_range],
)
size_nonnegative = prove("a size is not negative", size(S) >= 0, [count_range.of(S=S, P=function(c, True))])

prefix_reflexive = prove("a list is its own prefix", prefix(u, u), unfold=[prefix])
prefix_shorter = by_induction(
    "a prefix is no longer",
    implies(prefix(u, theta), length(u) <= length(theta)),
    theta,
    unfold=[prefix, length],
)
prefix_parent = by_induction(
    "the parent of a prefix is a prefix",
    implies(prefix(u.append(c), theta), prefix(u, theta)),
    on=theta,
    using=[prefix_reflexive],
    unfold=[prefix],
)
prefix_transitive = by_induction(
    "a prefix of a prefix", implies(prefix(u, v) & prefix(v, theta), prefix(u, theta)), theta, unfold=[prefix]
)
prefix_chain = by_induction(
    "the prefixes of a list form a chain",
    implies(prefix(u, theta) & prefix(v, theta), prefix(u, v) | prefix(v, u)),
    on=theta,
    using=[definition(prefix(node, theta)) for node in (u, v)],
)
prefix_cut = by_induction(
    "a prefix is fixed by its length",
    implies(prefix(u, theta), cut(theta, length(u)) == u),
    on=theta,
    using=[prefix_shorter.of(theta=theta.init), definition(length(theta))],
    unfold=[prefix, cut],
)
one_child = prove(
    "a path goes through one child",
    implies(prefix(u.append(s), theta), prefix(u.append(c), theta) == (c == s)),
    [
        fact
        for step in (c, s)
        for fact in (prefix_cut.of(u=u.append(step)), definition(length(u.append(step))))
    ],
)
