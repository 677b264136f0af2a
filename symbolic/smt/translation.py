"""Translates terms to SMT-LIB. Trusted: if the terms are satisfiable, the script must be satisfiable.

Functions become values of an uninterpreted sort with an `apply` symbol, and each lambda a symbol with one
defining axiom. A quantity that is not unfolded stays uninterpreted. Both only drop constraints, so `unsat` is
sound for the terms, while `sat` need not be.

A long subterm is written once, as a `define-fun` of all its free variables, so the text is linear in the
number of distinct subterms, also under binders.
"""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cache

from demur.internal.rationals import encode_rational
from demur.symbolic.syntax.quantity import Quantity, unfold_call
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, Sort
from demur.symbolic.syntax.substitution import Replacements, rebuild_term
from demur.symbolic.syntax.terms import BINDERS, Term, forall, function, iter_subterms, variable
from demur.symbolic.syntax.traversal import Visit, fold_graph, iter_pre_order, run_recursion

_MAX_INLINE_LENGTH = 3900
_MAX_UNSHARED_TERM_SIZE = 10**7
_MAX_UNSHARED_SHAPE_SIZE = 5000

_PREFIX_OPERATORS = {"negative": "-", "real": "to_real", "floor": "to_int", "if": "ite"} | {
    op: op for op in ("+", "-", "*", "/", "<", "<=", ">", ">=", "=", "and", "or", "not", "=>")
}
_OPERATOR_TEMPLATES = {
    "ceil": "(- (to_int (- {0})))",
    "max": "(ite (>= {0} {1}) {0} {1})",
    "min": "(ite (<= {0} {1}) {0} {1})",
    "abs": "(ite (>= {0} (- {0})) {0} (- {0}))",
    "indicator": "(ite {0} 1 0)",
}
_DATATYPES = {
    "List": "((empty.{s}) (append.{s} (init.{s} {s}) (last.{s} {0})))",
    "Pair": "((pair.{s} (first.{s} {0}) (second.{s} {1})))",
    "Option": "((nothing.{s}) (some.{s} (content.{s} {0})))",
}
_CONSTRUCTORS = ("empty", "append", "pair", "nothing", "some")
_SELECTORS = ("init", "last", "first", "second", "content")


def expand_definitions(formulas: Sequence[Term], unfold: Collection[Quantity]) -> list[Term]:
    """Return `formulas` with the non-recursive quantities in `unfold` inlined.

    One unrolling equation is appended for each use of a recursive quantity in `unfold`.
    """
    nonrecursive = frozenset(quantity for quantity in unfold if not quantity.recursion)
    inlined = [_inline_definitions(formula, nonrecursive) for formula in formulas]
    recursive = frozenset(unfold) - nonrecursive
    equations: dict[Term, None] = {}
    for formula in inlined if recursive else ():
        for use, bound in _find_uses(formula, recursive):
            equation = use == _inline_definitions(unfold_call(use), nonrecursive)
            equations[forall(*bound, equation) if bound else equation] = None
    return [*inlined, *equations]


_inlined_terms: dict[frozenset[Quantity], dict[Term, Term]] = {}


def _inline_definitions(root: Term, quantities: frozenset[Quantity]) -> Term:
    def is_inlined_call(subterm: Term) -> bool:
        return subterm.op == "call" and subterm.value in quantities

    if not quantities:
        return root
    return fold_graph(
        root,
        lambda subterm: [unfold_call(subterm)] if is_inlined_call(subterm) else subterm.arguments,
        lambda subterm, parts: (
            parts[0] if is_inlined_call(subterm) else rebuild_term(subterm, parts, {}) if parts else subterm
        ),
        _inlined_terms.setdefault(quantities, {}),
    )


type _ScopedTerm = tuple[Term, tuple[Term, ...]]
"""A subterm, and those of its free variables that an enclosing binder binds."""


def _find_uses(root: Term, quantities: frozenset[Quantity]) -> list[_ScopedTerm]:
    def get_children(scoped: _ScopedTerm) -> list[_ScopedTerm]:
        subterm, bound = scoped
        if subterm.op in BINDERS:
            bound += subterm.bound
        return [(part, tuple(v for v in bound if v in part.free)) for part in subterm.arguments]

    start: _ScopedTerm = (root, ())
    return [
        (subterm, bound)
        for subterm, bound in iter_pre_order([start], get_children)
        if subterm.op == "call" and subterm.value in quantities
    ]


type _LiftedLambda = tuple[Term, tuple[Term, ...], tuple[Term, ...]]
"""A shape, its holes, and their fillings. With each hole filled, the shape is the lambda."""
type _Occurrence = tuple[Term, Replacements, int, object]
"""A subterm, the canonical names of the bound variables, their count, and a tag that prevents sharing."""


@cache
def _lift_lambda(mapping: Term) -> _LiftedLambda:
    """Return the shape of the lambda `mapping`, with a placeholder for each maximal parameter-free subterm.

    Lambdas that differ only in those subterms share a symbol, so the solver can prove them equal. If the
    shape has at most `_MAX_UNSHARED_SHAPE_SIZE` nodes, each occurrence of a subterm has a separate
    placeholder, so that more lambdas share the symbol.
    """
    if mapping.tree_size > _MAX_UNSHARED_SHAPE_SIZE:
        lifted = _extract_holes(mapping, is_shared=True)
        if lifted[0].tree_size > _MAX_UNSHARED_SHAPE_SIZE:
            return lifted
    return _extract_holes(mapping, is_shared=False)


def _extract_holes(mapping: Term, is_shared: bool) -> _LiftedLambda:
    holes: list[Term] = []
    fillings: list[Term] = []

    def visit_occurrence(occurrence: _Occurrence) -> Visit[_Occurrence, Term]:
        subterm, renaming, depth, _ = occurrence
        renamed = {old: new for old, new in renaming if old in subterm.free}
        if subterm in renamed:
            return renamed[subterm]
        if subterm is not mapping and subterm.op != "literal" and not renamed:
            holes.append(variable(f"hole{len(holes)}", subterm.sort))
            fillings.append(subterm)
            return holes[-1]
        if subterm.op in BINDERS:
            renamed |= {v: variable(f"at{depth + i}", v.sort) for i, v in enumerate(subterm.bound)}
            renaming, depth = frozenset(renamed.items()), depth + len(subterm.bound)
        parts = yield [(part, renaming, depth, None if is_shared else object()) for part in subterm.arguments]
        return rebuild_term(subterm, parts, {})

    start: _Occurrence = (mapping, frozenset(), 0, None)
    return run_recursion(start, visit_occurrence, {}), tuple(holes), tuple(fillings)


def _format_numeral(value: int | Fraction, sort: Sort) -> str:
    suffix = ".0" if sort == REAL else ""
    text = f"{encode_rational(abs(value.numerator))}{suffix}"
    if value.denominator != 1:
        text = f"(/ {text} {encode_rational(value.denominator)}{suffix})"
    return f"(- {text})" if value < 0 else text


def _format_application(head: str, arguments: Sequence[str]) -> str:
    return f"({head} {' '.join(arguments)})" if arguments else head


class _Writer:
    """Emits a declaration at each symbol's first use. Names are sanitized to letters plus a unique number."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[object, str] = {}
        self.texts: dict[Term, str] = {}

    def get_name(self, key: object, hint: str) -> str:
        if key not in self.names:
            self.names[key] = f"{re.sub('[^A-Za-z]', '', hint)[:24] or 'v'}_{len(self.names)}"
        return self.names[key]

    def declare_sort(self, sort: Sort) -> str:
        if sort in (BOOL, INT, REAL):
            return sort.name
        if sort not in self.names:
            parts = [self.declare_sort(argument) for argument in sort.arguments]
            name = self.get_name(sort, sort.name)
            if sort.name in _DATATYPES and not sort.generic:
                self.lines.append(
                    f"(declare-datatypes (({name} 0)) ({_DATATYPES[sort.name].format(*parts, s=name)}))"
                )
            else:
                self.lines.append(f"(declare-sort {name} 0)")
        return self.names[sort]

    def declare_function(self, symbol: object, hint: str, inputs: Sequence[Sort], result: Sort) -> str:
        """Return the name of the uninterpreted function for `symbol` from the sorts `inputs` to `result`.

        On first use, declare the function under a name derived from `hint`.
        """
        key = (symbol, *inputs, result)
        if key not in self.names:
            signature = f"({' '.join(map(self.declare_sort, inputs))}) {self.declare_sort(result)}"
            self.lines.append(f"(declare-fun {self.get_name(key, hint)} {signature})")
        return self.names[key]

    def name_variables(self, variables: Sequence[Term]) -> list[str]:
        return [self.get_name(v, v.value) for v in variables]

    def format_binding(self, bound: Sequence[Term]) -> str:
        return f"({' '.join(f'({self.get_name(v, v.value)} {self.declare_sort(v.sort)})' for v in bound)})"

    def translate_term(self, root: Term) -> str:
        return run_recursion(root, self._translate_subterm_or_macro, self.texts)

    def _translate_subterm_or_macro(self, subterm: Term) -> Visit[Term, str]:
        """Return the SMT-LIB text of `subterm`, or a call of a new `define-fun` macro for a long text.

        The length limit depends on `_MAX_INLINE_LENGTH` and on the number of free variables of `subterm`.
        """
        text = yield from self._translate_operator(subterm)
        # A solver expands each call of a macro, so a heavily shared term is cut into shorter definitions.
        max_length = _MAX_INLINE_LENGTH if subterm.tree_size <= _MAX_UNSHARED_TERM_SIZE else 0
        if len(text) <= max_length + 100 * (1 + len(subterm.free)):
            return text
        parameters = sorted(subterm.free, key=self.names.__getitem__)
        name, binding = self.get_name(subterm, "shared"), self.format_binding(parameters)
        self.lines.append(f"(define-fun {name} {binding} {self.declare_sort(subterm.sort)} {text})")
        return _format_application(name, self.name_variables(parameters))

    def _translate_operator(self, subterm: Term) -> Visit[Term, str]:
        op, arguments = subterm.op, subterm.arguments
        match op:
            case "variable":
                return self.get_name(subterm, subterm.value)
            case "literal":
                return (
                    str(subterm.value).lower()
                    if subterm.sort == BOOL
                    else _format_numeral(subterm.value, subterm.sort)
                )
            case "forall" | "exists":
                binding = self.format_binding(subterm.bound)
                [body] = yield [subterm.body]
                return f"({op} {binding} {body})"
            case "^":
                [base] = yield arguments
                return _format_application("*", [base] * subterm.value) if subterm.value > 1 else base
            case "lambda":
                shape, holes, arguments = _lift_lambda(subterm)
                head = yield from self._define_lambda(shape, holes, subterm.sort)
            case "choose":
                arguments = (function(*arguments),)
                head = self.declare_function(op, op, [arguments[0].sort], subterm.sort)
            case "apply" | "call":
                symbol, hint = (subterm.value, subterm.value.name) if op == "call" else (op, op)
                head = self.declare_function(symbol, hint, [part.sort for part in arguments], subterm.sort)
            case _ if op in _OPERATOR_TEMPLATES:
                return _OPERATOR_TEMPLATES[op].format(*(yield arguments))
            case _ if op in _CONSTRUCTORS or op in _SELECTORS:
                head = f"{op}.{self.declare_sort(subterm.sort if op in _CONSTRUCTORS else arguments[0].sort)}"
            case _:
                head = _PREFIX_OPERATORS[op]
        return _format_application(head, (yield arguments))

    def _define_lambda(self, shape: Term, holes: Sequence[Term], sort: Sort) -> Visit[Term, str]:
        """Return the symbol that maps values of `holes` to the function `shape`, of `sort`.

        The symbol's defining axiom is asserted on first use.
        """
        hole_sorts = [hole.sort for hole in holes]
        is_defined = (shape, *hole_sorts, sort) in self.names
        symbol = self.declare_function(shape, "lambda", hole_sorts, sort)
        if not is_defined:
            *input_sorts, result_sort = sort.arguments
            inputs = [variable(f"at{i}", input_sort) for i, input_sort in enumerate(input_sorts)]
            mapping = _format_application(symbol, self.name_variables(holes))
            apply = self.declare_function("apply", "apply", [sort, *input_sorts], result_sort)
            use = _format_application(apply, [mapping, *self.name_variables(inputs)])
            [body] = yield [shape(*inputs)]
            equation = f"(! (= {use} {body}) :pattern ({use}))"
            self.lines.append(f"(assert (forall {self.format_binding([*holes, *inputs])} {equation}))")
        return symbol


def build_script(formulas: Sequence[Term], queried_terms: Sequence[Term] = ()) -> str:
    """Return a script that checks `formulas` for satisfiability and evaluates `queried_terms` in a model."""
    writer = _Writer()
    free = frozenset().union(*(root.free for root in [*formulas, *queried_terms]))
    for v in iter_subterms(*formulas, *queried_terms):
        if v in free:
            writer.lines.append(f"(declare-const {writer.translate_term(v)} {writer.declare_sort(v.sort)})")
    assertions = [f"(assert {writer.translate_term(formula)})" for formula in formulas]
    values = [f"(eval {writer.translate_term(root)} :completion true)" for root in queried_terms]
    return "\n".join([*writer.lines, *assertions, "(check-sat)", *values, ""])
