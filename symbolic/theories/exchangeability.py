"""Exchangeability: if at most k points of any sample are novel, draw n is novel with probability ≤ k/n.

`Q(S, z)` is the condition that z is novel relative to the points S. The proof commutes two draws, so the
bound has the premise `measurable_chances(Q, D)`.
"""

from fractions import Fraction

from demur.symbolic.kernel import Step, definition, induction_hypothesis, prove, trusted
from demur.symbolic.syntax.operators import (
    count,
    count_of,
    discrete,
    jointly_measurable,
    length,
    mean,
    member,
    without,
)
from demur.symbolic.syntax.quantity import define_recursive
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    empty,
    function,
    if_,
    implies,
    indicator,
)
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.counting import member_append, member_without
from demur.symbolic.theories.expectation import averaged, mean_between
from demur.symbolic.theories.novelty import (
    D,
    Q,
    S,
    U,
    Z,
    build_probability_term,
    capped_harmonic,
    contained,
    hereditary,
    k,
    measurable_chances,
    n,
    novelty,
    p,
    rare,
    two_draws,
    x,
    z,
)
from demur.symbolic.theories.sums import unrolled


def _build_novelty_term(draws: Operand, points: Term) -> Term:
    return novelty(Q, D, draws, points)


_measurable = measurable_chances(Q, D)
discrete_measurable_chances = prove(
    "the probabilities under a discrete distribution are measurable",
    implies(discrete(D), _measurable),
    [trusted("a discrete distribution measures every function").of(q=two_draws).for_all("n", "S")],
    unfold=[measurable_chances],
)

_appended = member_append.for_all("S", "a", "z")
_removed = member_without.for_all("S", "a", "z")
contained_longer = prove(
    "containment after one more point",
    contained(S, S.append(x)) & implies(contained(S, U), contained(S.append(x), U.append(x))),
    [_appended],
    unfold=[contained],
)

_range = (build_probability_term(n, S) >= 0) & (
    build_probability_term(n, S) <= if_(hereditary(Q) & member(z, S), 0, 1)
)
_new = prove("a member is not novel", implies(hereditary(Q) & Q(S, z), ~member(z, S)), unfold=[hereditary])
_probability_range = by_induction(
    "the novelty probability is in [0, 1], and 0 for a member",
    _range,
    on=n,
    varying=[S],
    using=[
        definition(build_probability_term(n, S)),
        _new,
        mean_between(
            "the mean of probabilities",
            x,
            D,
            build_probability_term(n - 1, S.append(x)),
            0,
            if_(hereditary(Q) & member(z, S), 0, 1),
            given=[n >= 1, induction_hypothesis(_range, n, [S])],
            using=[member_append.of(a=x)],
        ),
    ],
)
novelty_range = prove(
    "novelty is a probability",
    (_build_novelty_term(n, S) >= 0) & (_build_novelty_term(n, S) <= 1),
    [
        definition(_build_novelty_term(n, S)),
        mean_between("its mean", z, D, build_probability_term(n, S), 0, 1, using=[_probability_range]),
    ],
)

_antitone = implies(
    hereditary(Q) & contained(S, U), build_probability_term(n, U) <= build_probability_term(n, S)
)
_probability_antitone = by_induction(
    "the novelty probability is antitone in the points",
    _antitone,
    on=n,
    varying=[S, U],
    using=[
        definition(build_probability_term(n, S)),
        definition(build_probability_term(n, U)),
        prove("heredity", implies(hereditary(Q) & contained(S, U) & Q(U, z), Q(S, z)), unfold=[hereditary]),
        averaged(
            "the same after one more draw",
            x,
            D,
            lambda E: (
                E(build_probability_term(n - 1, U.append(x))) <= E(build_probability_term(n - 1, S.append(x)))
            ),
            given=[n >= 1, induction_hypothesis(_antitone, n, [S, U]), hereditary(Q), contained(S, U)],
            using=[contained_longer, *(_probability_range.of(n=n - 1, S=s.append(x)) for s in (S, U))],
        ),
    ],
)
novelty_antitone = prove(
    "more points leave less novelty",
    implies(hereditary(Q) & contained(S, U), _build_novelty_term(n, U) <= _build_novelty_term(n, S)),
    [
        definition(_build_novelty_term(n, S)),
        definition(_build_novelty_term(n, U)),
        averaged(
            "the same for their means",
            z,
            D,
            lambda E: E(build_probability_term(n, U)) <= E(build_probability_term(n, S)),
            given=[hereditary(Q), contained(S, U)],
            using=[_probability_antitone, _probability_range, _probability_range.of(S=U)],
        ),
    ],
)

_later = build_probability_term(n - 1, S.append(x))
novelty_step = prove(
    "the tested draw may come after the next one",
    implies(
        _measurable & (n >= 1),
        _build_novelty_term(n, S) == mean(x, D, _build_novelty_term(n - 1, S.append(x))),
    ),
    [
        definition(_build_novelty_term(n, S)),
        averaged(
            "the next draw, inside",
            z,
            D,
            lambda E: E(build_probability_term(n, S)) == E(mean(x, D, _later)),
            given=[n >= 1],
            using=[definition(build_probability_term(n, S)), _probability_range],
        ),
        prove(
            "two draws are measurable",
            implies(_measurable, jointly_measurable(D, two_draws)),
            unfold=[measurable_chances],
        ).of(n=n - 1),
        trusted("independent draws commute").of(q=function(z, x, _later), B=1),
        _probability_range.of(n=n - 1, S=S.append(x)).for_all("z", "x"),
        averaged(
            "the next draw, outside",
            x,
            D,
            lambda E: E(_build_novelty_term(n - 1, S.append(x))) == E(mean(z, D, _later)),
            using=[
                definition(_build_novelty_term(n - 1, S.append(x))),
                novelty_range.of(n=n - 1, S=S.append(x)),
            ],
        ),
    ],
)

_novel_count = define_recursive(
    "tally",
    [Q, D, n, S, Z],
    on=Z,
    base=Fraction(0),
    step=lambda rest: (
        rest + if_(member(Z.last, Z.init), 0, build_probability_term(n, without(S, Z.last), Z.last))
    ),
)


def _build_count_term(draws: Operand, points: Term, among: Term) -> Term:
    """Return the term for the expected number of novel members of `among`.

    A member is tested for novelty relative to the other members of `points` and to `draws` further draws from
    D.
    """
    return _novel_count(Q, D, draws, points, among)


_novel_count_range = by_induction(
    "the expected count is at most the length",
    (_build_count_term(n, S, Z) >= 0) & (_build_count_term(n, S, Z) <= length(Z)),
    on=Z,
    using=[_probability_range.of(S=without(S, Z.last), z=Z.last)],
    unfold=[_novel_count, length],
)
_novel_count_base = by_induction(
    "with no further draw, the expected count is a count",
    implies(n <= 0, _build_count_term(n, S, Z) == count(z, Z, Q(without(S, z), z))),
    on=Z,
    using=[definition(build_probability_term(n, without(S, Z.last), Z.last))],
    unfold=[_novel_count, count_of],
)
_others = prove(
    "the other points, after one more",
    contained(without(S.append(x), z), without(S, z).append(x)) & contained(without(S.append(x), x), S),
    [_appended, _removed],
    unfold=[contained],
)


def _prove_count_step(repeated: bool) -> Step:
    """Prove the inductive step of `_novel_count_step` for the case `member(Z.last, Z.init) == repeated`."""
    rest, last = (
        _build_count_term(n - 1, S.append(x), Z.init),
        build_probability_term(n - 1, without(S, Z.last).append(x), Z.last),
    )
    return averaged(
        f"the count's last member, {'repeated' if repeated else 'new'}",
        x,
        D,
        lambda E: (
            E(rest, length(Z.init)) + int(not repeated) * E(last)
            <= E(_build_count_term(n - 1, S.append(x), Z), length(Z))
        ),
        given=[hereditary(Q), ~Z.is_empty, member(Z.last, Z.init) == repeated],
        using=[
            definition(_build_count_term(n - 1, S.append(x), Z)),
            *(_novel_count_range.of(n=n - 1, S=S.append(x), Z=among) for among in (Z, Z.init)),
            _probability_range.of(n=n - 1, S=without(S, Z.last).append(x), z=Z.last),
            _probability_antitone.of(
                n=n - 1, S=without(S.append(x), Z.last), U=without(S, Z.last).append(x), z=Z.last
            ),
            _others.of(z=Z.last),
        ],
    )


_next_novel_count = _build_count_term(n - 1, S.append(x), Z)
_novel_count_step = by_induction(
    "the expected count, conditioned on the next draw",
    implies(hereditary(Q) & (n >= 1), _build_count_term(n, S, Z) <= mean(x, D, _next_novel_count)),
    on=Z,
    using=[
        definition(_build_count_term(n, S, Z)),
        definition(build_probability_term(n, without(S, Z.last), Z.last)),
        _prove_count_step(repeated=True),
        _prove_count_step(repeated=False),
        mean_between(
            "the mean of the expected count",
            x,
            D,
            _next_novel_count,
            0,
            length(Z),
            using=[_novel_count_range.of(n=n - 1, S=S.append(x))],
        ),
    ],
)

_premises = hereditary(Q) & rare(Q, k) & _measurable
_expected = implies(_premises & (n >= 0), _build_count_term(n, S, S) + n * _build_novelty_term(n - 1, S) <= k)
_next_novelty = _build_novelty_term(n - 2, S.append(x))
_product = prove("equal factors", implies((n == 1) | (k == p), (n - 1) * k == (n - 1) * p))
_expected_count = by_induction(
    "in expectation, at most k of the points and draws are novel",
    _expected,
    on=n,
    varying=[S],
    using=[
        _novel_count_base.of(Z=S),
        prove("rarity", implies(rare(Q, k), count(z, S, Q(without(S, z), z)) <= k), unfold=[rare]),
        _novel_count_step.of(Z=S),
        definition(_build_novelty_term(n - 1, S)),
        prove(
            "the later draws, through the next one",
            implies(
                _measurable & (n >= 1),
                (n - 1) * _build_novelty_term(n - 1, S) == (n - 1) * mean(x, D, _next_novelty),
            ),
            [
                novelty_step.of(n=n - 1),
                _product.of(k=_build_novelty_term(n - 1, S), p=mean(x, D, _next_novelty)),
            ],
        ),
        averaged(
            "the count, through the next draw",
            x,
            D,
            lambda E: (
                E(_build_count_term(n - 1, S.append(x), S), length(S))
                + E(build_probability_term(n - 1, S, x))
                + (n - 1) * E(_next_novelty)
                <= k
            ),
            given=[_premises, n >= 1, induction_hypothesis(_expected, n, [S])],
            using=[
                definition(_build_count_term(n - 1, S.append(x), S.append(x))),
                _novel_count_range.of(n=n - 1, S=S.append(x), Z=S),
                _probability_range.of(n=n - 1, z=x),
                _probability_antitone.of(n=n - 1, S=without(S.append(x), x), U=S, z=x),
                _others,
                novelty_range.of(n=n - 2, S=S.append(x)),
            ],
        ),
    ],
)

_no_points = empty(S.sort)
_division = prove("dividing by the number of draws", implies((n >= 1) & (n * p <= k), p <= k / n))
exchangeable = prove(
    "draw n is novel with probability at most k/n",
    implies(_premises & (n >= 1), _build_novelty_term(n - 1, _no_points) <= k / n),
    [
        _expected_count.of(S=_no_points),
        _novel_count_range.of(S=_no_points, Z=_no_points),
        _division.of(p=_build_novelty_term(n - 1, _no_points)),
    ],
)

novelties = define_recursive(
    "novelties",
    [Q, D, n, S],
    on=n,
    base=Fraction(0),
    step=lambda earlier: earlier + _build_novelty_term(n - 1, S),
)
"""The expected number of the next `n` draws that are novel relative to `S` and the preceding draws."""


def _build_novelties_term(draws: Operand, points: Term) -> Term:
    return novelties(Q, D, draws, points)


novelties_range = by_induction(
    "at most n of n draws are novel",
    (_build_novelties_term(n, S) >= 0) & implies(n >= 0, _build_novelties_term(n, S) <= n),
    on=n,
    using=[novelty_range.of(n=n - 1)],
    unfold=[novelties],
)
novelties_antitone = by_induction(
    "the number of novel draws is antitone in the points",
    implies(hereditary(Q) & contained(S, U), _build_novelties_term(n, U) <= _build_novelties_term(n, S)),
    on=n,
    using=[novelty_antitone.of(n=n - 1)],
    unfold=[novelties],
)
_rest = _build_novelties_term(n - 1, S.append(x))
novelties_step = by_induction(
    "the novel draws: the next one, and the rest",
    implies(
        _measurable & (n >= 1), _build_novelties_term(n, S) == _build_novelty_term(0, S) + mean(x, D, _rest)
    ),
    on=n,
    using=[
        definition(_build_novelties_term(n, S)),
        definition(_build_novelties_term(n - 1, S)),
        novelty_step.of(n=n - 1),
        mean_between("no draw is left", x, D, _rest, 0, 0, given=[n == 1], using=[definition(_rest)]),
        averaged(
            "the last of the draws",
            x,
            D,
            lambda E: E(_rest, n) == E(_build_novelties_term(n - 2, S.append(x)), n) + E(_next_novelty),
            given=[n >= 2],
            using=[
                definition(_rest),
                novelty_range.of(n=n - 2, S=S.append(x)),
                novelties_range.of(n=n - 2, S=S.append(x)),
            ],
        ),
    ],
)
novelty_now = prove(
    "the next draw is novel",
    _build_novelty_term(0, S) == mean(x, D, indicator(Q(S, x))),
    [
        definition(_build_novelty_term(0, S)),
        averaged(
            "with no draw in between",
            x,
            D,
            lambda E: E(build_probability_term(0, S, x)) == E(indicator(Q(S, x))),
            using=[definition(build_probability_term(0, S, x))],
        ),
    ],
)


novelties_bound = by_induction(
    "at most Σ min(1, k/i) draws are novel",
    implies(_premises, _build_novelties_term(n, _no_points) <= capped_harmonic(k, n)),
    on=n,
    using=[
        definition(_build_novelties_term(n, _no_points)),
        exchangeable,
        novelty_range.of(n=n - 1, S=_no_points),
        *unrolled(capped_harmonic(k, n)),
    ],
)
