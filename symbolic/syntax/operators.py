"""The built-in quantities of the statement language: counts, sums, logs and expectations."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Protocol, runtime_checkable

from demur.symbolic import reals
from demur.symbolic.syntax.quantity import define, define_python_quantity, define_recursive
from demur.symbolic.syntax.sorts import (
    BOOL,
    INT,
    REAL,
    TermError,
    distribution_of,
    function_of,
    list_of,
    make_generic_sort,
)
from demur.symbolic.syntax.terms import (
    Operand,
    Term,
    exists,
    forall,
    function,
    if_,
    implies,
    indicator,
    to_term,
    variable,
    variables,
)

ELEMENT = make_generic_sort("Element")

_z = variable("z", ELEMENT)
_S, _U = variables("S U", list_of(ELEMENT))
_P = variable("P", function_of(ELEMENT, BOOL))
_w = variable("w", function_of(ELEMENT, REAL))
_D = variable("D", distribution_of(ELEMENT))
_g = variable("g", function_of(INT, REAL))
_m, _n = variables("m n", INT)
_x, _y = variables("x y", REAL)
_q = variable("q", function_of(ELEMENT, ELEMENT, REAL))

member = define_recursive(
    "member",
    [_z, _S],
    on=_S,
    base=False,
    step=lambda earlier: earlier | (_z == _S.last),
    python=lambda z, S: z in S,
    text="{z} ∈ {S}",
    latex=r"{z} \in {S}",
)

length = define_recursive(
    "length", [_S], on=_S, base=0, step=lambda earlier: earlier + 1, python=len, text="len({S})"
)

joined = define_recursive(
    "joined",
    [_S, _U],
    on=_U,
    base=_S,
    step=lambda earlier: earlier.append(_U.last),
    python=lambda S, U: (*S, *U),
    text="{S} + {U}",
    latex="{S} + {U}",
)

without = define_recursive(
    "without",
    [_S, _z],
    on=_S,
    base=_S,
    step=lambda earlier: if_(_S.last == _z, earlier, earlier.append(_S.last)),
    python=lambda S, z: tuple(entry for entry in S if entry != z),
    text="{S} ∖ {{{z}}}",
    latex=r"{S} \setminus \{{{z}\}}",
)

count_of = define_recursive(
    "count",
    [_S, _P],
    on=_S,
    base=0,
    step=lambda earlier: earlier + indicator(_P(_S.last) & ~member(_S.last, _S.init)),
    python=lambda S, P: sum(1 for z in dict.fromkeys(S) if P(z)),
    text="|{{{P.var} ∈ {S} : {P.body}}}|",
    latex=r"\left|\{{{P.var} \in {S} : {P.body}\}}\right|",
)
"""The number of distinct members of `S` that satisfy `P`."""

sum_over_of = define_recursive(
    "sum_over",
    [_S, _w],
    on=_S,
    base=Fraction(0),
    step=lambda earlier: earlier + _w(_S.last),
    python=lambda S, w: sum(map(w, S)),
    text="Σ[{w.var} in {S}] {w.body}",
    latex=r"\sum_{{{w.var} \text{{ in }} {S}}} {w.body}",
)
"""The sum of `w` over the entries of `S`, with multiplicity."""

_k = variable("k", INT)
terms_of = define_recursive(
    "terms",
    [_m, _k, _g],
    on=_k,
    base=Fraction(0),
    step=lambda earlier: earlier + _g(_m + _k - 1),
)
"""The sum g(m) + g(m + 1) + ... of `k` terms."""

total_of = define(
    "total",
    [_m, _n, _g],
    terms_of(_m, _n - _m + 1, _g),
    python=lambda m, n, g: reals.compute_sum(map(g, range(m, m + reals.check_step_count(n - m + 1)))),
    text="Σ[{g.var} = {m}..{n}] {g.body}",
    latex=r"\sum_{{{g.var} = {m}}}^{{{n}}} {g.body}",
)

power = define_recursive(
    "power",
    [_x, _n],
    on=_n,
    base=Fraction(1),
    step=lambda earlier: earlier * _x,
    python=reals.compute_power,
    text="{x}^{n}",
    latex="{{{x}}}^{{{n}}}",
    domain=_n >= 0,
)

factorial = define_recursive(
    "factorial",
    [_n],
    on=_n,
    base=1,
    step=lambda earlier: earlier * _n,
    python=reals.compute_factorial,
    text="{n}!",
    latex="{n}!",
    domain=_n >= 0,
)

log = define_python_quantity(
    "log", [_x], REAL, reals.compute_log, text="log({x})", latex=r"\log\left({x}\right)", domain=_x > 0
)
exp = define_python_quantity(
    "exp", [_x], REAL, reals.compute_exp, text="exp({x})", latex=r"\exp\left({x}\right)"
)
sqrt = define_python_quantity(
    "sqrt", [_x], REAL, reals.compute_sqrt, text="√({x})", latex=r"\sqrt{{{x}}}", domain=_x >= 0
)
raised = define("raised", [_x, _y], exp(_y * log(_x)), text="{x}^{y}", latex="{{{x}}}^{{{y}}}", domain=_x > 0)


@runtime_checkable
class _FiniteDistribution(Protocol):
    points: Sequence[Any]
    weights: Sequence[Fraction]


def _compute_mean(distribution: object, value: Callable[[Any], reals.Real]) -> reals.Real:
    if not isinstance(distribution, _FiniteDistribution):
        raise reals.UndecidedError("an expectation over infinitely many points")
    weighted = zip(distribution.points, distribution.weights, strict=True)
    return sum((weight * value(point) for point, weight in weighted if weight), Fraction(0))


mean_of = define_python_quantity(
    "mean",
    [_D, _w],
    REAL,
    _compute_mean,
    text="E[{w.var} ∼ {D}] {w.body}",
    latex=r"\mathbb{{E}}_{{{w.var} \sim {D}}} {w.body}",
)


def require_finite_support(distribution: object) -> bool:
    """Return True if `distribution` has finitely many points, and raise `UndecidedError` otherwise.

    Every function is measurable and integrable for such a distribution.
    """
    if not isinstance(distribution, _FiniteDistribution):
        raise reals.UndecidedError("measurability or integrability over infinitely many points")
    return True


bounded_within = define("within", [_w, _x], forall(_z, abs(_w(_z)) <= _x))
bounded = define(
    "bounded",
    [_w],
    exists(_x, bounded_within(_w, _x)),
    text="{w} is bounded",
    latex=r"{w} \text{{ is bounded}}",
)
integrable = define_python_quantity(
    "integrable",
    [_D, _w],
    BOOL,
    lambda D, w: require_finite_support(D),
    text="{w} is integrable for {D}",
    latex=r"{w} \text{{ is integrable for }} {D}",
)
"""The condition that `w` is Lebesgue integrable for `D`. It has no defining term and no trusted fact."""

jointly_measurable = define_python_quantity(
    "jointly_measurable",
    [_D, _q],
    BOOL,
    lambda D, q: require_finite_support(D),
    text="{q} is measurable for two draws from {D}",
    latex=r"{q} \text{{ is measurable for }} {D} \otimes {D}",
)
"""The condition that `q` is measurable for the completion of D ⊗ D. It has no defining term."""


def count(bound: Term, among: Term, condition: Operand) -> Term:
    """Return the term |{`bound` ∈ `among` : `condition`}|. A repeated member counts once."""
    return count_of(among, function(bound, to_term(condition, BOOL)))


def size(among: Term) -> Term:
    """Return the term for the number of distinct members of the list `among`."""
    return count(variable("z", among.last.sort), among, True)


def sum_over(bound: Term, among: Term, value: Operand) -> Term:
    """Return the term for the sum of `value` as `bound` ranges over the entries of the list `among`."""
    return sum_over_of(among, function(bound, to_term(value, REAL)))


def total(index: Term, low: Operand, high: Operand, value: Operand) -> Term:
    """Return the term for the sum of `value` for `index` from `low` to `high`, inclusive."""
    return total_of(low, high, function(index, to_term(value, REAL)))


def mean(bound: Term, distribution: Term, value: Operand) -> Term:
    """Return the term for the expectation of `value` when `bound` is drawn from `distribution`."""
    return mean_of(distribution, function(bound, to_term(value, REAL)))


_finite_mass = mean(_z, _D, indicator(member(_z, _S)))
discrete = define(
    "discrete",
    [_D],
    forall(_x, implies(_x < 1, exists(_S, _finite_mass > _x))),
    python=lambda D: isinstance(D, _FiniteDistribution),
    text="{D} is discrete",
    latex=r"{D} \text{{ is discrete}}",
)
"""The condition that finite sets have probability arbitrarily close to 1, so `D` has countable support."""


def _build_range_guard(bound: Term, among: Term) -> Term:
    guard = member(bound, among)
    if bound in among.free:
        raise TermError(f"`{bound}` cannot range over `{among}`, which uses it. Range with another variable.")
    return guard


def each(bound: Term, among: Term, condition: Operand) -> Term:
    """Return the formula ∀ `bound` ∈ `among`: `condition`."""
    return forall(bound, implies(_build_range_guard(bound, among), condition))


def one(bound: Term, among: Term, condition: Operand) -> Term:
    """Return the formula ∃ `bound` ∈ `among`: `condition`."""
    return exists(bound, _build_range_guard(bound, among) & condition)
