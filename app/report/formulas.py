"""Splits formulas at the allowed line breaks, and renders the pieces as LaTeX and MathML."""

import functools
import html
import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from demur.internal.errors import InputError
from demur.symbolic.syntax.printing import format_latex
from demur.symbolic.syntax.terms import Term

_INNERMOST_DELIMITERS = re.compile(
    r"\\left(\\[a-zA-Z]+|\\?.)((?:(?!\\left\W|\\right\W).)*?)\\right(\\[a-zA-Z]+|\\?.)"
)
_TALL_COMMAND = re.compile(r"\\(frac|sum|binom)")
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\?.", re.S)
_MAX_DELIMITED_LENGTH = 90  # characters of LaTeX. A line cannot break between \left and \right.
_RELATIONS = {"=", "<", ">", r"\le", r"\ge", r"\neq", r"\wedge", r"\vee", r"\Rightarrow", r"\Leftrightarrow"}
_BREAK_TOKENS = {*_RELATIONS, "+", "-", ",", ":", r"\cdot", r"\mapsto", r"\supseteq"}
_OPENING_BRACKETS, _CLOSING_BRACKETS = (
    {"(", "[", r"\{", r"\lceil", r"\lfloor"},
    {")", "]", r"\}", r"\rceil", r"\rfloor"},
)
_UNSPACED_OPERATORS = set("()[]{}|⊥∗∅")
_LIMIT_TAGS = {"msub": "munder", "msubsup": "munderover"}
# Replacements for the latex2mathml glyphs that math fonts lack or render badly.
_GLYPH_REPLACEMENTS = {
    "\N{REVERSE SOLIDUS OPERATOR}": "\N{SET MINUS}",
    "*": "\N{ASTERISK OPERATOR}",
    "~": "\N{TILDE OPERATOR}",
}


def _simplify_delimiters(tex: str) -> str:
    r"""Return `tex` with \left and \right kept only around short content that matches `_TALL_COMMAND`."""

    def resize_delimiters(pair: re.Match[str]) -> str:
        left, inside, right = pair.groups()
        if not _TALL_COMMAND.search(inside):
            return f"{left} {inside} {right} "
        if len(inside) > _MAX_DELIMITED_LENGTH:
            return rf"\Big{left} {inside} \Big{right} "
        return rf"\LEFT{left} {inside} \RIGHT{right} "

    replacement_count = 1
    while replacement_count:
        tex, replacement_count = _INNERMOST_DELIMITERS.subn(resize_delimiters, tex)
    return tex.replace(r"\LEFT", r"\left").replace(r"\RIGHT", r"\right")


def _iter_pieces(tex: str) -> Iterator[tuple[str, bool]]:
    """Split `tex` at the allowed line breaks, and yield (piece, whether it ends in a top-level relation)."""
    piece, group_depth, bracket_depth, previous = "", 0, 0, ","
    for token in _TOKEN.findall(tex):
        if token == r"\text" and not group_depth and previous not in (*_BREAK_TOKENS, "_", "^"):
            yield piece, False
            piece = ""
        piece += token
        group_depth += (token in ("{", r"\left", r"\begin")) - (token in ("}", r"\right", r"\end"))
        bracket_depth += (token in _OPENING_BRACKETS) - (token in _CLOSING_BRACKETS)
        if (
            token in _BREAK_TOKENS
            and not group_depth
            and previous not in (*_BREAK_TOKENS, *_OPENING_BRACKETS, "_", "^")
        ):
            yield piece + (r"\," if token == "," else " {}"), token in _RELATIONS and not bracket_depth
            piece = ""
        previous = token.strip() or previous
    yield piece, True


@functools.cache
def split_clauses(term: Term) -> tuple[tuple[str, ...], ...]:
    """Return the LaTeX of `term` as a tuple of clauses, each a tuple of pieces.

    A line break is preferred between clauses, and allowed between pieces.
    """
    clause_pieces: list[list[str]] = [[]]
    for piece, ends_clause in _iter_pieces(_simplify_delimiters(format_latex(term))):
        clause_pieces[-1].append(re.sub(" +", " ", piece))
        clause_pieces += [[]] * ends_clause
    return tuple(map(tuple, clause_pieces[:-1]))


def _normalize_element(element: ElementTree.Element) -> None:
    """Apply TeX's spacing to `element` in place, and unescape the entities in latex2mathml's output."""
    element.text = html.unescape(element.text or "")
    if element.tag != "mtext" and element.text in _GLYPH_REPLACEMENTS:
        element.tag, element.text = "mo", _GLYPH_REPLACEMENTS[element.text]
    if element.tag == "mo" and element.text.isalpha():
        element.tag, element.attrib = "mi", {}
    elif element.tag == "mo" and element.text in _UNSPACED_OPERATORS:
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag == "mi" and element.text == ":":
        element.tag, element.attrib = "mo", {"lspace": "0.28em", "rspace": "0.28em"}
    elif element.tag == "mi" and re.fullmatch("[Γ-Ω]", element.text):
        element.set("mathvariant", "normal")
    elif element.tag == "mn" and element.text == "1" and element.get("mathvariant") == "bold":
        element.text = "\N{MATHEMATICAL BOLD DIGIT ONE}"
    children = list(element)
    for child in children:
        _normalize_element(child)
    if element.tag in _LIMIT_TAGS and children[0].text == "∑":
        element.tag = _LIMIT_TAGS[element.tag]
    if element.tag == "mrow":
        for is_upright, run in groupby(
            children, lambda c: c.tag == "mi" and c.get("mathvariant") == "normal"
        ):
            first, *rest = run
            for letter in rest if is_upright else ():
                first.text = f"{first.text}{letter.text}"
                element.remove(letter)


@functools.cache
def _convert_piece(piece: str) -> str:
    try:
        element = convert_to_element(re.sub(r"\\symbol\{(\d+)\}", r"&#\1;", piece))
    except Exception as error:  # The exceptions of latex2mathml have no other common base class.
        raise InputError(
            f"cannot typeset {piece} ({type(error).__name__}). Check its quantity's latex=."
        ) from None
    _normalize_element(element)
    element.attrib = {"displaystyle": "true"}
    return ElementTree.tostring(element, encoding="unicode", method="html")


def render_mathml(term: Term) -> Markup:
    """Return `term` as HTML with one <math> element per piece of `split_clauses(term)`.

    Browsers do not wrap lines inside a <math> element. Raise `InputError` if a piece cannot be converted.
    """
    spans = (
        f'<span class="clause">{"<wbr>".join(map(_convert_piece, clause))}</span>'
        for clause in split_clauses(term)
    )
    return Markup(f'<span class="formula">{"<wbr>".join(spans)}</span>')
