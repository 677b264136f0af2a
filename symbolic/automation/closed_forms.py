"""Closed forms of finite sums. SymPy proposes a closed form, and the kernel proves it by induction.

SymPy is not trusted. Terms are converted to and from SymPy as trees, never as text. Importing this module
does not import SymPy.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

lazy import sympy
lazy from sympy.concrete.gosper import gosper_sum

from demur.symbolic.kernel import Step, definition, prove
from demur.symbolic.side_conditions import compute_side_conditions
from demur.symbolic.syntax.operators import power, total_of
from demur.symbolic.syntax.sorts import INT, REAL, TermError
from demur.symbolic.syntax.substitution import substitute_variables
from demur.symbolic.syntax.terms import (
    Term,
    all_of,
    if_,
    implies,
    iter_subterms,
    make_fresh_variable,
    to_term,
)
from demur.symbolic.syntax.traversal import fold_graph
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories import sums

MAX_DEGREE = 8
MAX_MONOMIALS = 500
MAX_SHIFT = 8
"""Limits on the summand, because SymPy is slow on large ones. Non-polynomials get a lower degree limit."""

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negative": operator.neg,
    "real": operator.pos,
}


class NoClosedFormError(TermError):
    """Raised if a sum cannot be translated to SymPy, or SymPy's result cannot be translated to a term."""


def _compute_degree(root: Term) -> int:
    def combine_degrees(subterm: Term, degrees: list[int]) -> int:
        if subterm.op in ("*", "/"):
            return sum(degrees)
        return (
            degrees[0] * subterm.value
            if subterm.op == "^"
            else max(degrees, default=int(subterm.op == "variable"))
        )

    return fold_graph(root, lambda subterm: subterm.arguments, combine_degrees)


class _SympyTranslator:
    """Converts between terms and SymPy expressions. Each opaque subterm maps to a symbol and back."""

    def __init__(self, index: Term, count: Term) -> None:
        self.index, self.count = index, count
        self.symbols: dict[Term, Any] = {}
        self.expressions: dict[Term, Any] = {}

    def to_expression(self, root: Term) -> Any:
        return fold_graph(root, self._get_operands, self._translate_operator, self.expressions)

    def _get_operands(self, subterm: Term) -> tuple[Term, ...]:
        """Return the arguments of `subterm` to translate, or () if `subterm` is translated to a symbol.

        Raise `NoClosedFormError` if `subterm` depends on the summation index but is neither an arithmetic
        operation nor a power whose base is independent of the index.
        """
        if subterm.op in _OPERATIONS or subterm.op == "^":
            return subterm.arguments
        if subterm is self.index or self.index not in subterm.free:
            return ()
        if subterm.op != "call" or subterm.value is not power or self.index in subterm.arguments[0].free:
            raise NoClosedFormError(f"`{subterm}` is neither a rational function of the index nor a power.")
        return subterm.arguments

    def _translate_operator(self, subterm: Term, operands: list[Any]) -> Any:
        if subterm.op == "literal":
            return sympy.Rational(subterm.value.numerator, subterm.value.denominator)
        if not operands:
            return self.symbols.setdefault(subterm, sympy.Symbol(f"v{len(self.symbols)}"))
        if subterm.op in _OPERATIONS:
            return _OPERATIONS[subterm.op](*operands)
        if subterm.op == "^":
            return operands[0] ** subterm.value
        base, exponent = operands
        self._get_linear_coefficients(exponent, self.index)
        return base**exponent

    def _get_linear_coefficients(self, exponent: Any, v: Term) -> tuple[int, int]:
        """Return the integers (a, b) with `exponent` = a·`v` + b.

        Raise `NoClosedFormError` unless such integers exist with |a|, |b| ≤ 2·`MAX_SHIFT`.
        """
        b, rest = exponent.expand().as_coeff_Add()
        a = rest / self.to_expression(v)
        if not all(part.is_Integer and abs(part) <= 2 * MAX_SHIFT for part in (a, b)):
            raise NoClosedFormError(
                f"the exponent {exponent} is not a·i + b for integers |a|, |b| ≤ {2 * MAX_SHIFT}."
            )
        return int(a), int(b)

    def to_term(self, expression: Any) -> Term:
        parts = expression.args
        if expression.is_Rational:
            return to_term(Fraction(int(expression.p), int(expression.q)))
        if expression.is_Symbol:
            return to_term(
                next(subterm for subterm, symbol in self.symbols.items() if symbol == expression), REAL
            )
        if expression.is_Add or expression.is_Mul:
            return reduce(operator.add if expression.is_Add else operator.mul, map(self.to_term, parts))
        if expression.is_Pow:
            a, b = self._get_linear_coefficients(parts[1], self.count)
            factors = [power(self._build_power(parts[0], a), self.count)] if a else []
            return reduce(operator.mul, factors + ([self._build_power(parts[0], b)] if b else []))
        raise NoClosedFormError("SymPy finds no form that arithmetic and powers can express.")

    def _build_power(self, base: Any, exponent: int) -> Term:
        if base.is_Rational:
            return self.to_term(base**exponent)
        magnitude = self.to_term(base) if abs(exponent) == 1 else self.to_term(base) ** abs(exponent)
        return magnitude if exponent > 0 else 1 / magnitude


def _has_small_roots(denominator: Any, index: Any) -> bool:
    if (polynomial := denominator.as_poly(index)) is None:
        return False
    roots = [
        (root, multiplicity) for root, multiplicity in polynomial.ground_roots().items() if root.is_Rational
    ]
    return bool(polynomial.degree() == sum(n for root, n in roots if max(abs(root.p), root.q) <= MAX_SHIFT))


def propose_closed_form(sum_term: Term, count: Term) -> Term:
    """Return SymPy's closed form for the first `count` terms of `sum_term`.

    Raise `NoClosedFormError` if the sum or SymPy's result cannot be translated.
    """
    try:
        return _sum_with_sympy(sum_term, count)
    except NoClosedFormError:
        raise
    except Exception as error:  # SymPy's errors share no other base class.
        raise NoClosedFormError(f"SymPy fails on `{sum_term}`: {type(error).__name__}: {error}") from error


def _sum_with_sympy(sum_term: Term, count: Term) -> Term:
    low, _, summand = sum_term.arguments
    index = make_fresh_variable("i", INT, [sum_term, count])
    body = summand(index)
    varying = [part for part in iter_subterms(body) if index in part.free]
    denominators = [
        part.arguments[1] for part in varying if part.op == "/" and index in part.arguments[1].free
    ]
    bases = [part.arguments[0] for part in varying if part.value is power]
    if bases and denominators:
        raise NoClosedFormError(f"`{body}` has the index in both an exponent and a denominator.")
    is_polynomial = not (bases or denominators)
    degree = _compute_degree(body) * max(1, _compute_degree(low))
    max_degree = MAX_DEGREE if is_polynomial else MAX_DEGREE // (4 if any(base.free for base in bases) else 2)
    if degree > max_degree:
        raise NoClosedFormError(f"`{body}` has a degree above {max_degree}.")
    translator = _SympyTranslator(index, count)
    expression, first, index_symbol = map(translator.to_expression, (body, low, index))
    if math.comb(degree + len(translator.symbols), degree) > MAX_MONOMIALS:
        raise NoClosedFormError(f"`{body}` has too many variables for its degree.")
    if not is_polynomial and not (first.is_Integer and abs(first) <= MAX_SHIFT):
        raise NoClosedFormError(f"a sum of `{body}` must start at an integer in ±{MAX_SHIFT}.")
    if not all(
        _has_small_roots(translator.to_expression(denominator), index_symbol) for denominator in denominators
    ):
        raise NoClosedFormError(f"`{body}` has a denominator whose roots are not small rationals.")
    limits = index_symbol, first, first + translator.to_expression(count) - 1
    # For other summands `summation` tries special functions, which can take minutes. Gosper's does not.
    result = (sympy.summation if is_polynomial else gosper_sum)(expression, limits)
    if result is None:
        raise NoClosedFormError(f"SymPy finds no closed form for a sum of `{body}`.")
    return translator.to_term(result)


def _unroll_powers(*roots: Term) -> list[Step]:
    uses = [use.arguments for use in iter_subterms(*roots) if use.value is power]
    return [definition(power(x, n - offset)) for x, n in uses for offset in range(2)]


def prove_proposal(sum_term: Term, count: Term, proposal: Term) -> Step:
    """Return the step that `sum_term`, with `count` terms, equals `proposal` where `proposal` is defined."""
    low, high, summand = sum_term.arguments
    defined = all_of(*dict.fromkeys([count >= 0, *compute_side_conditions(proposal)]))
    last, decrement = summand(low + count - 1), {count: count - 1}
    recurrence = prove(
        "the proposal starts at 0 and grows by the last term",
        implies(
            defined,
            if_(count == 0, proposal == 0, proposal == substitute_variables(proposal, decrement) + last),
        ),
        _unroll_powers(proposal, last),
    )
    partial_sum = total_of(low, low + count - 1, summand)
    name = f"the closed form of {sum_term}"
    general = by_induction(
        name, implies(defined, partial_sum == proposal), count, [*sums.unrolled(partial_sum), recurrence]
    )
    term_count = high if low is to_term(1) else high + 1 if low is to_term(0) else high - low + 1
    return prove(
        name,
        substitute_variables(implies(defined, sum_term == proposal), {count: term_count}),
        [general.of(**{count.value: term_count})],
    )


def closed_form(summed: Term) -> Step:
    """Return an unchecked step that equates the sum `summed` with its closed form.

    Raise `TermError` if `summed` is not a use of `total` or no closed form is found.
    """
    if summed.op != "call" or summed.value is not total_of:
        raise TermError(f"`{summed}` is not a sum. Pass a term built by total(...).")
    count = make_fresh_variable("count", INT, [summed])
    return prove_proposal(summed, count, propose_closed_form(summed, count))
