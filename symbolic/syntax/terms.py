"""Terms: well-sorted, immutable and interned, so that structurally equal terms are the same object.

Every term is built here or in `substitution`, which keeps it well sorted and beta-reduced.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from demur.internal.rationals import MAX_DIGITS
from demur.symbolic.syntax.sorts import (
    BOOL,
    INT,
    REAL,
    Binding,
    Sort,
    TermError,
    function_of,
    match_sort,
    option_of,
    pair_of,
    specialize_sort,
)
from demur.symbolic.syntax.traversal import iter_pre_order

# The methods of `Term` need these modules, which are built on terms. The printer is not trusted.
lazy from demur.symbolic.syntax.printing import format_text
lazy from demur.symbolic.syntax.substitution import instantiate_term, substitute_variables

type Operand = "Term | int | Fraction"
BINDERS = ("forall", "exists", "lambda", "choose")
MAX_EXPONENT = 64
MAX_FREE_VARIABLES = 2000
"""Each subterm stores its free variables, so the memory of a sum of distinct variables is quadratic."""


@dataclass(frozen=True, eq=False, repr=False, slots=True, weakref_slot=True)
class Term:
    """The operator `op` applied to `arguments`. A binder's arguments are its variables, then its body."""

    op: str
    arguments: tuple[Term, ...]
    sort: Sort
    value: Any
    """A variable's name, a literal's value, a power's exponent, or the quantity that is called."""
    free: frozenset[Term]
    tree_size: int
    """The number of subterms with each occurrence counted, which can be exponential in the memory used."""

    __hash__ = object.__hash__

    def __bool__(self) -> NoReturn:
        raise TermError(
            f"`{self}` has no truth value in Python. Write (a) & (b), (a) | (b), ~(a), implies(a, b), "
            "maximum(a, b) or if_(a, b, c), and split a <= b <= c in two."
        )

    def __iter__(self) -> NoReturn:
        raise TermError(
            f"`{self}` is a term, not a Python list. Put premises in brackets, as in given=[T >= 1]. "
            "Write length(H), count or sum_over, or make your Python function a @quantity."
        )

    __len__ = __iter__

    def __float__(self) -> NoReturn:
        raise TermError(
            f"`{self}` is a term, not a Python number. Write demur's log, sqrt or total(i, 1, T, ...) "
            "in place of math's functions and range."
        )

    __index__ = __float__

    def __repr__(self) -> str:
        return format_text(self)

    def __add__(self, other: Operand) -> Term:
        return _build_arithmetic("+", self, other)

    def __radd__(self, other: Operand) -> Term:
        return _build_arithmetic("+", other, self)

    def __sub__(self, other: Operand) -> Term:
        return _build_arithmetic("-", self, other)

    def __rsub__(self, other: Operand) -> Term:
        return _build_arithmetic("-", other, self)

    def __mul__(self, other: Operand) -> Term:
        return _build_arithmetic("*", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return _build_arithmetic("*", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return intern_term("/", (to_term(self, REAL), to_term(other, REAL)), REAL)

    def __rtruediv__(self, other: Operand) -> Term:
        return to_term(other) / self

    def __floordiv__(self, other: Operand) -> Term:
        return floor(self / other)

    def __neg__(self) -> Term:
        return intern_term("negative", (_to_number(self),), self.sort)

    def __abs__(self) -> Term:
        return intern_term("abs", (_to_number(self),), self.sort)

    def __pow__(self, exponent: int) -> Term:
        if type(exponent) is not int or not 1 <= exponent <= MAX_EXPONENT:
            raise TermError(
                f"** takes an integer from 1 to {MAX_EXPONENT}, not {exponent!r}. "
                "Use power(x, n) or raised(x, y)."
            )
        return intern_term("^", (_to_number(self),), self.sort, exponent)

    def __rpow__(self, base: Operand) -> NoReturn:
        raise TermError("an exponent of ** cannot be a term. Use power(x, n) or raised(x, y).")

    def __lt__(self, other: Operand) -> Term:
        return intern_term("<", _unify_operands(_to_number(self), other), BOOL)

    def __le__(self, other: Operand) -> Term:
        return intern_term("<=", _unify_operands(_to_number(self), other), BOOL)

    def __gt__(self, other: Operand) -> Term:
        return intern_term(">", _unify_operands(_to_number(self), other), BOOL)

    def __ge__(self, other: Operand) -> Term:
        return intern_term(">=", _unify_operands(_to_number(self), other), BOOL)

    def __eq__(self, other: Operand) -> Term:  # type: ignore[override]
        return intern_term("=", _unify_operands(self, other), BOOL)

    def __ne__(self, other: Operand) -> Term:  # type: ignore[override]
        return ~(self == other)

    def __and__(self, other: Operand) -> Term:
        return all_of(self, other)

    def __or__(self, other: Operand) -> Term:
        return any_of(self, other)

    def __invert__(self) -> Term:
        return intern_term("not", (to_term(self, BOOL),), BOOL)

    def __call__(self, *operands: Operand) -> Term:
        *expected, result = self._get_sort_arguments("Function")
        if len(operands) != len(expected):
            raise TermError(f"`{self}` takes {len(expected)} arguments, not {len(operands)}.")
        arguments = [to_term(operand, sort) for operand, sort in zip(operands, expected, strict=True)]
        if self.op == "lambda":
            return substitute_variables(self.body, dict(zip(self.bound, arguments, strict=True)))
        return intern_term("apply", (self, *arguments), result)

    @property
    def bound(self) -> tuple[Term, ...]:
        return self.arguments[:-1]

    @property
    def body(self) -> Term:
        return self.arguments[-1]

    @property
    def first(self) -> Term:
        return self._apply_selector("first", "pair", 0, self._get_sort_arguments("Pair")[0])

    @property
    def second(self) -> Term:
        return self._apply_selector("second", "pair", 1, self._get_sort_arguments("Pair")[1])

    @property
    def init(self) -> Term:
        """This list without its last element. The value is unspecified for the empty list."""
        self._get_sort_arguments("List")
        return self._apply_selector("init", "append", 0, self.sort)

    @property
    def last(self) -> Term:
        return self._apply_selector("last", "append", 1, self._get_sort_arguments("List")[0])

    @property
    def is_empty(self) -> Term:
        return self == empty(self.sort)

    def append(self, element: Operand) -> Term:
        return intern_term("append", (self, to_term(element, self._get_sort_arguments("List")[0])), self.sort)

    @property
    def content(self) -> Term:
        """The value that this option contains, which is unspecified for `nothing`."""
        return self._apply_selector("content", "some", 0, self._get_sort_arguments("Option")[0])

    @property
    def is_nothing(self) -> Term:
        return self == nothing(self.sort)

    def where(self, **values: Operand) -> Term:
        """Return this term with each free variable named in `values` replaced by its value."""
        return instantiate_term(self, {self.get_variable(name): value for name, value in values.items()})

    def get_variable(self, name: str) -> Term:
        matches = [v for v in self.free if v.value == name]
        if len(matches) != 1:
            names = ", ".join(sorted(v.value for v in self.free))
            raise TermError(f"{len(matches)} variables are named {name} in `{self}`, which has: {names}.")
        return matches[0]

    def _get_sort_arguments(self, constructor: str) -> tuple[Sort, ...]:
        if not self.sort.has_constructor(constructor):
            raise TermError(f"`{self}` is of sort {self.sort}, but a {constructor} is needed here.")
        return self.sort.arguments

    def _apply_selector(self, op: str, constructor: str, index: int, sort: Sort) -> Term:
        return self.arguments[index] if self.op == constructor else intern_term(op, (self,), sort)


_INTERNED_TERMS: WeakValueDictionary[object, Term] = WeakValueDictionary()


def intern_term(op: str, arguments: Sequence[Term], sort: Sort, value: Any = None) -> Term:
    """Return the interned term with the fields `op`, `arguments`, `sort` and `value`.

    Sorts are not checked, so only this module and `substitution` may call this function. Raise `TermError` if
    `arguments` have more than `MAX_FREE_VARIABLES` free variables.
    """
    key = (op, tuple(map(id, arguments)), sort, value)
    if (existing := _INTERNED_TERMS.get(key)) is not None:
        return existing
    free: frozenset[Term] = frozenset()
    tree_size = 1
    for argument in arguments:
        tree_size += argument.tree_size
        if not argument.free <= free:
            free = free | argument.free if free else argument.free
            if len(free) > MAX_FREE_VARIABLES:
                raise TermError(
                    f"a term has more than {MAX_FREE_VARIABLES:,} variables. Use a function of an index."
                )
    if op in BINDERS:
        free -= frozenset(arguments[:-1])
    new_term = Term(op, tuple(arguments), sort, value, free, tree_size)
    if op == "variable":
        object.__setattr__(new_term, "free", frozenset([new_term]))
    _INTERNED_TERMS[key] = new_term
    return new_term


def variable(name: str, sort: Sort) -> Term:
    return intern_term("variable", (), sort, name)


def variables(names: str, sort: Sort) -> tuple[Term, ...]:
    return tuple(variable(name, sort) for name in names.replace(",", " ").split())


def _make_numeral(value: int | Fraction, sort: Sort) -> Term:
    magnitude = max(abs(value.numerator), value.denominator)
    if magnitude.bit_length() > 3 * MAX_DIGITS and magnitude >= 10**MAX_DIGITS:
        raise TermError(f"a constant has more than {MAX_DIGITS:,} digits. Write it with power(x, n).")
    return intern_term("literal", (), sort, value)


def to_term(value: Operand, sort: Sort | None = None) -> Term:
    """Convert `value` to a term of `sort`, or of the natural sort of `value` if `sort` is None.

    Integers are widened to reals, and 0 and 1 are accepted as Booleans. Raise `TermError` if `value` is a
    float or cannot be converted to `sort`.
    """
    if isinstance(value, bool):
        value = intern_term("literal", (), BOOL, value)
    elif isinstance(value, int):
        is_label = sort == BOOL and value in (0, 1)
        value = to_term(bool(value)) if is_label else _make_numeral(value, INT)
    elif isinstance(value, Fraction):
        value = _make_numeral(value, REAL)
    elif isinstance(value, float):
        raise TermError(f"{value!r} is a float, which is not exact. Write Fraction(1, 3) or Fraction('0.6').")
    elif not isinstance(value, Term):
        is_code = callable(value) or isinstance(value, str)
        advice = " Make it one with the_class, the_learner or @quantity." * is_code
        raise TermError(f"{value!r} is not a term, an integer or a Fraction.{advice}")
    if sort is None or value.sort == sort:
        return value
    if (value.sort, sort) == (INT, REAL):
        return (
            to_term(Fraction(value.value)) if value.op == "literal" else intern_term("real", (value,), REAL)
        )
    if value.sort.has_constructor("Function") and sort == function_of(*value.sort.arguments[:-1], REAL):
        inputs = get_input_variables(value)
        return function(*inputs, to_term(value(*inputs), REAL))
    binding: Binding = {}
    match_sort(value.sort, sort, binding)
    is_general = value.op == "variable" and specialize_sort(value.sort, binding) == sort
    advice = f" On a class such as `thresholds`, write on_points_of(thresholds)({value})." * is_general
    raise TermError(f"`{value}` is of sort {value.sort}, but {sort} is needed here.{advice}")


def _to_number(operand: Operand) -> Term:
    converted = to_term(operand)
    return converted if converted.sort == INT else to_term(converted, REAL)


def _unify_operands(left: Operand, right: Operand) -> tuple[Term, Term]:
    sorts = [to_term(left).sort, to_term(right).sort]
    sort = REAL if REAL in sorts else sorts[0]
    return to_term(left, sort), to_term(right, sort)


def _build_arithmetic(op: str, left: Operand, right: Operand) -> Term:
    operands = _unify_operands(_to_number(left), _to_number(right))
    return intern_term(op, operands, operands[0].sort)


def floor(value: Operand) -> Term:
    return intern_term("floor", (to_term(value, REAL),), INT)


def ceil(value: Operand) -> Term:
    return intern_term("ceil", (to_term(value, REAL),), INT)


def maximum(left: Operand, right: Operand) -> Term:
    return _build_arithmetic("max", left, right)


def minimum(left: Operand, right: Operand) -> Term:
    return _build_arithmetic("min", left, right)


def indicator(condition: Operand) -> Term:
    return intern_term("indicator", (to_term(condition, BOOL),), INT)


def _build_connective(op: str, operands: Sequence[Operand]) -> Term:
    terms = [to_term(operand, BOOL) for operand in operands]
    parts = [
        *dict.fromkeys(
            part
            for operand_term in terms
            for part in (operand_term.arguments if operand_term.op == op else [operand_term])
        )
    ]
    if len(parts) > 1:
        return intern_term(op, parts, BOOL)
    return parts[0] if parts else to_term(op == "and")


def all_of(*conditions: Operand) -> Term:
    return _build_connective("and", conditions)


def any_of(*conditions: Operand) -> Term:
    return _build_connective("or", conditions)


def implies(premise: Operand, conclusion: Operand) -> Term:
    return intern_term("=>", (to_term(premise, BOOL), to_term(conclusion, BOOL)), BOOL)


def if_(condition: Operand, then: Operand, otherwise: Operand) -> Term:
    branches = _unify_operands(then, otherwise)
    return intern_term("if", (to_term(condition, BOOL), *branches), branches[0].sort)


def pair(first: Operand, second: Operand) -> Term:
    parts = to_term(first), to_term(second)
    return intern_term("pair", parts, pair_of(parts[0].sort, parts[1].sort))


def empty(sort: Sort) -> Term:
    """Return the empty list of the list sort `sort`."""
    variable("the list", sort)._get_sort_arguments("List")
    return intern_term("empty", (), sort)


def nothing(sort: Sort) -> Term:
    """Return the absent value of the option sort `sort`."""
    variable("the option", sort)._get_sort_arguments("Option")
    return intern_term("nothing", (), sort)


def some(value: Operand) -> Term:
    return intern_term("some", (to_term(value),), option_of(to_term(value).sort))


def _build_binder(op: str, operands: Sequence[Operand], body_sort: Sort | None) -> Term:
    *bound, body = [*map(to_term, operands[:-1]), to_term(operands[-1], body_sort)]
    if not bound or any(v.op != "variable" for v in bound) or len(set(bound)) < len(bound):
        raise TermError(f"{op} takes distinct variables, then a body.")
    if op == "lambda" and body.op == "apply":
        head, *inputs = body.arguments
        if list(map(id, inputs)) == list(map(id, bound)) and head.free.isdisjoint(bound):
            return head
    sort = function_of(*[v.sort for v in bound], body.sort) if op == "lambda" else BOOL
    return intern_term(op, (*bound, body), bound[0].sort if op == "choose" else sort)


def forall(*variables_then_body: Operand) -> Term:
    return _build_binder("forall", variables_then_body, BOOL)


def exists(*variables_then_body: Operand) -> Term:
    return _build_binder("exists", variables_then_body, BOOL)


def function(*variables_then_body: Operand) -> Term:
    """Return the lambda term of `variables_then_body`: the parameters, followed by the body."""
    return _build_binder("lambda", variables_then_body, None)


def choose(bound: Term, condition: Operand) -> Term:
    """Return a term for a value of `bound` that satisfies `condition`.

    The value is arbitrary if `condition` is unsatisfiable.
    """
    return _build_binder("choose", (bound, condition), BOOL)


def build_call(quantity: Any, arguments: Sequence[Term], sort: Sort) -> Term:
    """Return the call of `quantity` on `arguments`, of `sort`. The caller, `Quantity`, checks the sorts."""
    return intern_term("call", arguments, sort, quantity)


def make_fresh_variable(name: str, sort: Sort, avoiding: Sequence[Term]) -> Term:
    used_names = {v.value for avoided in avoiding for v in avoided.free}
    while name in used_names:
        name += "′"
    return variable(name, sort)


def get_input_variables(mapping: Term) -> tuple[Term, ...]:
    """Return one variable for each input of the function `mapping`, none of them free in `mapping`."""
    if mapping.op == "lambda":
        return mapping.bound
    inputs: list[Term] = []
    for sort in mapping._get_sort_arguments("Function")[:-1]:
        inputs.append(make_fresh_variable("i" if sort == INT else "z", sort, [mapping, *inputs]))
    return tuple(inputs)


def strip_cast(number: Term) -> Term:
    """Return the operand of `number` if `number` is a cast from integer to real, and otherwise `number`."""
    return number.arguments[0] if number.op == "real" else number


def iter_subterms(*roots: Term) -> Iterator[Term]:
    """Yield each distinct subterm of `roots` once, in pre-order."""
    return iter_pre_order(roots, attrgetter("arguments"))
