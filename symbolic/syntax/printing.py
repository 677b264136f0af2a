"""Formats terms as plain text and as LaTeX."""

import re
import string

from demur.internal.rationals import encode_rational
from demur.symbolic.reals import Ball, Real, enclose_interval
from demur.symbolic.syntax.abbreviation import abbreviate_term
from demur.symbolic.syntax.operators import count_of
from demur.symbolic.syntax.sorts import BOOL, INT, REAL
from demur.symbolic.syntax.terms import BINDERS, Term, get_input_variables
from demur.symbolic.syntax.terms import to_term as term_of

QUANTIFIER, IMPLIES, OR, AND, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)

# op: precedence, minimum precedence of each operand, text, LaTeX
_FORMS: dict[str, tuple[int, tuple[int, ...], str, str]] = {
    "=>": (IMPLIES, (OR, OR), "{0} ⇒ {1}", r"{0} \Rightarrow {1}"),
    "not": (SIGN, (POWER,), "¬{0}", r"\neg {0}"),
    "=": (RELATION, (SUM, SUM), "{0} = {1}", "{0} = {1}"),
    "!=": (RELATION, (SUM, SUM), "{0} ≠ {1}", r"{0} \neq {1}"),
    "iff": (IMPLIES, (OR, OR), "{0} ⇔ {1}", r"{0} \Leftrightarrow {1}"),
    "<": (RELATION, (SUM, SUM), "{0} < {1}", "{0} < {1}"),
    ">": (RELATION, (SUM, SUM), "{0} > {1}", "{0} > {1}"),
    "<=": (RELATION, (SUM, SUM), "{0} ≤ {1}", r"{0} \le {1}"),
    ">=": (RELATION, (SUM, SUM), "{0} ≥ {1}", r"{0} \ge {1}"),
    "+": (SUM, (SUM, SUM), "{0} + {1}", "{0} + {1}"),
    "-": (SUM, (SUM, PRODUCT), "{0} − {1}", "{0} - {1}"),
    "*": (PRODUCT, (PRODUCT, POWER), "{0}·{1}", r"{0} \cdot {1}"),
    "/": (PRODUCT, (PRODUCT, POWER), "{0}/{1}", r"\frac{{{0}}}{{{1}}}"),
    "negative": (SIGN, (POWER,), "−{0}", "-{0}"),
    "abs": (ATOM, (0,), "|{0}|", r"\left|{0}\right|"),
    "floor": (ATOM, (0,), "⌊{0}⌋", r"\left\lfloor {0} \right\rfloor"),
    "ceil": (ATOM, (0,), "⌈{0}⌉", r"\left\lceil {0} \right\rceil"),
    "max": (ATOM, (0, 0), "max({0}, {1})", r"\max\left({0}, {1}\right)"),
    "min": (ATOM, (0, 0), "min({0}, {1})", r"\min\left({0}, {1}\right)"),
    "indicator": (ATOM, (0,), "[{0}]", r"\mathbf{{1}}\left[{0}\right]"),
    "if": (ATOM, (0, 0, 0), "({1} if {0}, else {2})", r"({1} \text{{ if }} {0} \text{{, else }} {2})"),
    "pair": (ATOM, (0, 0), "({0}, {1})", "({0}, {1})"),
    "first": (ATOM, (ATOM,), "{0}₁", "{{{0}}}_1"),
    "second": (ATOM, (ATOM,), "{0}₂", "{{{0}}}_2"),
    "empty": (ATOM, (), "∅", r"\emptyset"),
    "append": (SUM, (SUM, PRODUCT), "{0} + {1}", "{0} + {1}"),
    "init": (ATOM, (0,), "init({0})", r"\mathrm{{init}}({0})"),
    "last": (ATOM, (0,), "last({0})", r"\mathrm{{last}}({0})"),
    "in": (RELATION, (SUM, SUM), "{0} ∈ {1}", r"{0} \in {1}"),
    "nothing": (ATOM, (), "⊥", r"\bot"),
    "and": (AND, (RELATION,), " ∧ ", r" \wedge "),
    "or": (OR, (RELATION,), " ∨ ", r" \vee "),
    "forall": (QUANTIFIER, (), "∀{0}: {1}", r"\forall {0} : {1}"),
    "exists": (QUANTIFIER, (), "∃{0}: {1}", r"\exists {0} : {1}"),
    "lambda": (QUANTIFIER, (), "{0} ↦ {1}", r"{0} \mapsto {1}"),
    "choose": (QUANTIFIER, (), "some {0} with {1}", r"\text{{some }} {0} \text{{ with }} {1}"),
}
_IMPLICIT_OPERATORS = ("real", "some", "content")
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "eta": "η", "theta": "θ"}
_GREEK |= {"mu": "μ", "rho": "ρ", "tau": "τ", "Gamma": "Γ", "Delta": "Δ", "Phi": "Φ"}


def format_text(term: Term) -> str:
    return _format_term(term, tex=False)


def format_latex(term: Term) -> str:
    return _format_term(term, tex=True)


def _format_term(term: Term, tex: bool) -> str:
    """Format `term` as text, or as LaTeX if `tex`, followed by the definitions of its abbreviations."""
    shortened, definitions = abbreviate_term(term, tex)
    formula = _format_subterm(shortened, tex)[0]
    if not definitions:
        return formula
    equations = [
        f"{_format_subterm(name, tex)[0]} = {_format_operand(body, SUM, tex)}" for name, body in definitions
    ]
    return formula + (r" \text{, where } " if tex else ", where ") + ", ".join(equations)


def format_number(value: Real) -> str:
    """Format `value` exactly if it is rational with a numerator and a denominator below 10⁶ in magnitude.

    Otherwise format `value` as "≈" followed by six significant digits.
    """
    if isinstance(value, Ball):
        return f"≈{value.ball.str(6, radius=False)}"
    is_short = max(abs(value.numerator), value.denominator) < 10**6
    return str(value) if is_short else format_number(enclose_interval(value, value))


def format_symbol(name: str, tex: bool = False) -> str:
    """Format the identifier `name` in mathematical notation, as LaTeX if `tex` and otherwise as text.

    In LaTeX, special characters are escaped by code point.
    """
    stem, primes = name.rstrip("′"), len(name) - len(name.rstrip("′"))
    if starred := re.fullmatch("([A-Za-z])_star", "f_star" if stem == "target" else stem):
        return f"{{{starred[1]}^*}}" + "'" * primes if tex else f"{starred[1]}*" + "′" * primes
    if not tex:
        return _GREEK.get(stem, stem) + "′" * primes
    if greek := next((word for word, letter in _GREEK.items() if stem in (word, letter)), None):
        return f"{{\\{greek}}}" + "'" * primes
    if short := re.fullmatch("([A-Za-z])([0-9]*)", stem):
        return (f"{short[1]}_{{{short[2]}}}" if short[2] else stem) + "'" * primes
    return rf"\mathrm{{{re.sub('[^A-Za-z0-9]', _escape_character, stem)}}}" + "'" * primes


def _escape_character(match: re.Match[str]) -> str:
    character = match[0] if match[0].isprintable() else " "
    if character == "_":
        return r"\_"
    is_safe = character in "- " or not character.isascii()
    return rf"\text{{{character}}}" if is_safe else rf"\text{{\symbol{{{ord(character)}}}}}"


def _format_operand(term: Term, min_precedence: int, tex: bool) -> str:
    """Format `term`, in parentheses if its precedence is below `min_precedence`."""
    text, precedence = _format_subterm(term, tex)
    return text if precedence >= min_precedence else _parenthesize_text(text, tex)


def _parenthesize_text(text: str, tex: bool) -> str:
    return rf"\left({text}\right)" if tex else f"({text})"


def _format_subterm(term: Term, tex: bool) -> tuple[str, int]:
    """Return the text of `term` and the precedence of its outermost operator."""
    op, arguments = term.op, term.arguments
    if op in _IMPLICIT_OPERATORS:
        return _format_subterm(arguments[0], tex)
    if op == "variable":
        return format_symbol(term.value, tex), ATOM
    if op == "literal":
        return _format_literal(term, tex)
    if op == "^":
        base = _format_operand(arguments[0], ATOM, tex)
        superscript = str(term.value).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{{{base}}}^{{{term.value}}}" if tex else base + superscript, POWER
    if (
        op == "apply"
        and len(arguments) == 2
        and term.sort == BOOL
        and arguments[1].sort.has_constructor("Function")
    ):
        op, arguments = "in", arguments[::-1]  # A class is a predicate on concepts.
    if op == "apply":
        return _format_operand(arguments[0], ATOM, tex) + _parenthesize_text(
            _format_arguments(arguments[1:], tex), tex
        ), ATOM
    if op == "call":
        return _format_call(term, tex)
    if op == "not" and arguments[0].op == "=":
        op, arguments = "!=", arguments[0].arguments
    elif op == "=" and any(side.op in _FORMS and side.op not in ("first", "second") for side in arguments):
        op = "iff" if arguments[0].sort == BOOL else op
    precedence, operand_precedences, *forms = _FORMS[op]
    form: str = forms[tex]
    if op in BINDERS:
        return form.format(
            ", ".join(_format_declaration(v, tex) for v in term.bound), _format_subterm(term.body, tex)[0]
        ), precedence
    if op in ("and", "or"):
        return form.join(
            _format_operand(argument, operand_precedences[0], tex) for argument in arguments
        ), precedence
    if tex and op == "/":
        precedence, operand_precedences = POWER, (0, 0)
    operands = [
        _format_operand(argument, min_precedence, tex)
        for argument, min_precedence in zip(arguments, operand_precedences, strict=True)
    ]
    if (
        tex
        and op == "*"
        and re.fullmatch("[0-9]+", operands[0])
        and not re.match(r"\{*([0-9]|\\t?frac|\\mathbf)", operands[1])
    ):
        form = r"{0}\,{1}"
    return form.format(*operands), precedence


def _format_declaration(v: Term, tex: bool) -> str:
    """Format the bound variable `v`, as LaTeX if `tex`, followed by ∈ ℤ or ∈ ℝ if its sort is numeric.

    The sort is shown because the truth of a formula such as ∃n: 2·n = 1 depends on the sort of n.
    """
    sort_suffixes = {INT: (" ∈ ℤ", r" \in \mathbb{Z}"), REAL: (" ∈ ℝ", r" \in \mathbb{R}")}.get(
        v.sort, ("", "")
    )
    return format_symbol(v.value, tex) + sort_suffixes[tex]


def _format_arguments(terms: tuple[Term, ...], tex: bool) -> str:
    return ", ".join(_format_operand(argument, IMPLIES, tex) for argument in terms)


def _format_literal(term: Term, tex: bool) -> tuple[str, int]:
    if term.sort == BOOL:
        return str(int(term.value)), ATOM
    numerator, _, denominator = str(encode_rational(abs(term.value))).partition("/")
    sign = "" if term.value >= 0 else "-" if tex else "−"
    text = (
        numerator
        if not denominator
        else rf"\tfrac{{{numerator}}}{{{denominator}}}"
        if tex
        else f"{numerator}/{denominator}"
    )
    return sign + text, PRODUCT if denominator else SIGN if sign else ATOM


_OPENING_DELIMITER, _CLOSING_DELIMITER = (
    re.compile(r"([(\[{,|:=]|\\in|∈) ?$"),
    re.compile(r"^ ?([)\]},|:]|\\right|\\\})"),
)
_TIMES = r"([·×*/∖]|\\cdot|\\times|\\setminus)"
_FIELD = "\0"


def _format_call(use: Term, tex: bool) -> tuple[str, int]:
    quantity = use.value
    template: str | None = quantity.latex if tex else quantity.text
    if template is None:
        inputs = _parenthesize_text(_format_arguments(use.arguments, tex), tex) if use.arguments else ""
        return format_symbol(quantity.name, tex) + inputs, ATOM
    arguments = {v.value: argument for v, argument in zip(quantity.parameters, use.arguments, strict=True)}
    if quantity is count_of and use.arguments[1].op == "lambda" and use.arguments[1].body is term_of(True):
        template = r"\left|{S}\right|" if tex else "|{S}|"
    pieces = list(string.Formatter().parse(template))
    names = [name for _, name, _, _ in pieces if name is not None]
    outline = "".join(literal + _FIELD * (name is not None) for literal, name, _, _ in pieces)
    text, *rest = literals = outline.split(_FIELD)
    for i, (name, literal) in enumerate(zip(names, rest, strict=True), 1):
        min_precedence = _infer_field_precedence(_FIELD.join(literals[:i]), _FIELD.join(literals[i:]), name)
        text += _format_operand(_resolve_field(arguments, name), min_precedence, tex) + literal
    return text, _infer_precedence(outline, use.sort == BOOL)


def _infer_precedence(outline: str, is_formula: bool) -> int:
    """Return the precedence of the template `outline`, inferred from the text outside its brackets."""
    while (outer := re.sub(r"[({\[][^(){}\[\]]*[)}\]]", "", outline)) != outline:
        outline = outer
    if re.search(r"[∧∨⇒⇔∀∃]|\\(wedge|vee|land|lor|Rightarrow|implies|iff|forall|exists)", outline):
        return QUANTIFIER
    if re.search(f"[ +−·×*/<=>≤≥]|-{_FIELD}|{_FIELD}\\w|[0-9{_FIELD}]{_FIELD}", outline.replace("_", ",")):
        return RELATION if is_formula else SUM
    return POWER if "^" in outline or "!" in outline else ATOM


def _resolve_field(arguments: dict[str, Term], name: str) -> Term:
    parameter, _, attribute = name.partition(".")
    if not attribute:
        return arguments[parameter]
    inputs = get_input_variables(arguments[parameter])
    return inputs[0] if attribute == "var" else arguments[parameter](*inputs)


def _infer_field_precedence(before: str, after: str, name: str) -> int:
    """Return the minimum precedence of the field `name`, inferred from the text `before` and `after` it."""
    if after.lstrip("}").startswith(("^", "!", "_")) or before.endswith(("^", "_")):
        return IMPLIES if before.endswith(("^{", "_{", "= ")) else ATOM
    if _OPENING_DELIMITER.search(before) and _CLOSING_DELIMITER.search(after):
        return QUANTIFIER if name.endswith(".body") else IMPLIES
    if re.search(rf"({_TIMES} ?|[\w{_FIELD}])$", before) or re.match(rf"[\w({_FIELD}]", after):
        return POWER
    is_term = re.search("[-−+] ?$", before) or re.match(f" ?{_TIMES}", after)
    return PRODUCT if is_term or name.endswith(".body") else SUM
