"""Abbreviates the shared and deeply nested subterms of a large term, so that it prints in linear space."""

import string
from collections import Counter
from collections.abc import Sequence
from itertools import count

from demur.symbolic.syntax.sorts import function_of
from demur.symbolic.syntax.substitution import rebuild_term
from demur.symbolic.syntax.terms import Term, iter_subterms, variable
from demur.symbolic.syntax.traversal import fold_graph

MAX_DEPTH = 100
"""The maximum nesting depth of a printed formula. It bounds the recursion of the printer and typesetters."""
MAX_UNSHARED_SIZE = 3000
"""The maximum tree size of a term that is printed without abbreviating repeated subterms."""
_MAX_REPEATED_SIZE = 6


def _get_printed_arguments(term: Term, tex: bool) -> Sequence[Term]:
    """Return the arguments of `term`, each repeated once per occurrence in its quantity's template.

    `tex` selects the LaTeX template instead of the text template.
    """
    if term.op != "call" or (template := term.value.latex if tex else term.value.text) is None:
        return term.arguments
    fields = Counter(
        name.removesuffix(".body") for _, name, _, _ in string.Formatter().parse(template) if name
    )
    pairs = zip(term.value.parameters, term.arguments, strict=True)
    return [argument for v, argument in pairs for _ in range(max(1, fields[v.value]))]


def _select_named_subterms(root: Term, tex: bool) -> set[Term]:
    arguments = {subterm: _get_printed_arguments(subterm, tex) for subterm in iter_subterms(root)}
    sizes: dict[Term, int] = {}
    is_large = (
        fold_graph(root, arguments.__getitem__, lambda _, parts: 1 + sum(parts), sizes) > MAX_UNSHARED_SIZE
    )
    use_counts = Counter(argument for printed in arguments.values() for argument in printed)
    named: set[Term] = set()

    def measure_depth(subterm: Term, depths: list[int]) -> int:
        depth = 1 + max(depths, default=0)
        is_repeated = is_large and use_counts[subterm] > 1 and sizes[subterm] > _MAX_REPEATED_SIZE
        if subterm is root or not (is_repeated or depth >= MAX_DEPTH):
            return depth
        named.add(subterm)
        return 1

    fold_graph(root, arguments.__getitem__, measure_depth)
    return named


def abbreviate_term(root: Term, tex: bool) -> tuple[Term, list[tuple[Term, Term]]]:
    """Return `root` with some subterms replaced by names, and each name with its definition, innermost first.

    A name is applied to the bound variables that its definition uses. A small term is returned unchanged.
    """
    if not (named := _select_named_subterms(root, tex)):
        return root, []
    positions = {subterm: i for i, subterm in enumerate(iter_subterms(root)) if subterm.op == "variable"}
    used_names = {v.value for v in positions}
    names = (name for number in count(1) if (name := f"t{number}") not in used_names)
    definitions: list[tuple[Term, Term]] = []

    def replace_subterm(subterm: Term, arguments: list[Term]) -> Term:
        shortened = rebuild_term(subterm, arguments, {})
        if subterm not in named:
            return shortened
        if bound := sorted(subterm.free - root.free, key=positions.__getitem__):
            name = variable(next(names), function_of(*(v.sort for v in bound), subterm.sort))(*bound)
        else:
            name = variable(next(names), subterm.sort)
        definitions.append((name, shortened))
        return name

    return fold_graph(root, lambda subterm: subterm.arguments, replace_subterm), definitions
