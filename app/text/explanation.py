"""Text formatting of a claim's explanation: its statement, and its proof tree or counterexample trace."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import click

from demur.claims.engine.explain import Explanation, Outline
from demur.claims.engine.trace import Trace, TraceRound
from demur.counterexamples.json_io import to_json_value
from demur.learners.protocol import is_mistake
from demur.symbolic.syntax.printing import format_number, format_symbol
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.syntax.traversal import iter_pre_order
from demur.text.formatting import format_table, pluralize
from demur.text.verdicts import colorize_verdict, format_consequence, format_search_statistics, iter_details

MAX_ROUNDS = 40
MAX_VALUE_LENGTH = 300
WIDTH = 110
_EXPANDED_DEPTH = 2
_MAX_INDENT_DEPTH = 40


def format_value(value: Any) -> str:
    """Format `value` in mathematical notation, with parentheses for sequences and `↦` for table entries."""
    data = to_json_value(value)
    if isinstance(data, list):
        return f"({', '.join(map(format_value, data))})"
    if isinstance(data, dict) and data.keys() == {"table", "default"}:
        cases = [f"{format_value(key)} ↦ {format_value(entry)}" for key, entry in data["table"]]
        return ", ".join([*cases, f"{'else' if cases else 'always'} {format_value(data['default'])}"])
    if isinstance(data, dict) and data.get("name") == "policy":
        return f"a policy with {pluralize(len(data['states']), 'state')} (in the file)"
    if isinstance(data, dict):
        return ", ".join(
            format_value(item) if key in ("kind", "name") else f"{key} {format_value(item)}"
            for key, item in data.items()
        )
    return "none" if data is None else str(data)


def format_truncated_value(value: Any) -> str:
    return textwrap.shorten(format_value(value), MAX_VALUE_LENGTH, placeholder=" … (the rest is in the file)")


def format_prediction(trace_round: TraceRound) -> str:
    if trace_round.prediction is None:
        return "abstains"
    return f"says {trace_round.prediction}" + (
        ", a mistake" if is_mistake(trace_round.prediction, trace_round.y) else ""
    )


def format_named_values(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {format_value(value)}" for name, value in values.items())


def _wrap_line(line: str) -> list[str]:
    return textwrap.wrap(line, WIDTH, subsequent_indent=" " * 9, break_on_hyphens=False)


def format_statement(statement: Statement) -> Iterator[str]:
    for i, premise in enumerate(statement.premises):
        yield from _wrap_line(f"  {'and ' if i else 'if  '} {premise}")
    yield from _wrap_line(f"  {'then ' if statement.premises else ''}{statement.conclusion}")


def format_trace_values(trace: Trace) -> list[str]:
    """Return `name = value` for each variable of `trace` that `build_trace_rows` does not include."""
    tabulated_names = ("H", "x", "y") if trace.rounds else ("attack",) if trace.attacks else ()
    return [
        f"{format_symbol(name)} = {format_truncated_value(value)}"
        for name, value in trace.values.items()
        if name not in tabulated_names
    ]


def build_trace_rows(trace: Trace, max_rows: int = MAX_ROUNDS) -> list[list[str]]:
    """Return a header and one row per attack or round of `trace`, or an empty list if it has neither.

    If there are more than `max_rows` rows, one ellipsis row replaces the excess rows in the middle.
    """
    if trace.attacks:
        heading = ["x", "label", "after the rest of S and"]
        rows = [
            [
                format_value(a.round.x),
                str(a.round.y),
                format_truncated_value([x for x, _ in a.injected]) if a.injected else "nothing",
                format_prediction(a.round),
                format_named_values(a.round.figures),
            ]
            for a in trace.attacks
        ]
    else:
        heading = ["round", "x", "label"]
        rows = [
            [str(t), format_value(r.x), str(r.y), format_prediction(r), format_named_values(r.figures)]
            for t, r in enumerate(trace.rounds, 1)
        ]
    if len(rows) > max_rows:
        rows[max_rows // 2 : -max_rows // 2] = [["…", "", "", "", ""]]
    return [[*heading, "learner", ""], *rows] if rows else []


def format_trace(trace: Trace) -> Iterator[str]:
    yield from (line for value in format_trace_values(trace) for line in _wrap_line(f"  {value}"))
    yield from (f"  {line}" for line in format_table(build_trace_rows(trace)))
    yield from (
        line
        for part, value in trace.quantities
        for line in _wrap_line(f"  {part} {format_value_suffix(value)}")
    )


def format_value_suffix(value: Any) -> str:
    """Return the text that follows a term to state its `value`, such as "= 3" or "is false"."""
    if isinstance(value, bool):
        return f"is {str(value).lower()}"
    return f"= {format_number(value)}".replace("= ≈", "≈ ")


def _find_cited_steps(root: Outline) -> list[Outline]:
    """Return the nearest descendants of `root` that prove a claim or have the rule "trusted" or "open"."""

    def is_cited_step(node: Outline) -> bool:
        return bool(node.claim) or node.rule in ("trusted", "open")

    descendants = iter_pre_order(root.uses, lambda node: () if is_cited_step(node) else node.uses)
    return list(filter(is_cited_step, descendants))


def format_proof_tree(root: Outline, full: bool) -> Iterator[str]:
    """Yield one indented line per step of the proof `root`, plus its formula if `full`.

    Unless `full`, steps deeper than `_EXPANDED_DEPTH` are listed only if they prove a claim, or are trusted
    or open.
    """
    seen: set[Outline] = set()
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        indent = "  " * (min(depth, _MAX_INDENT_DEPTH) + 1)
        depth_prefix = f"(depth {depth}) " if depth > _MAX_INDENT_DEPTH else ""
        rule_prefix = {"trusted": "trusted: ", "open": "OPEN: ", "computed": "computed: "}.get(node.rule, "")
        name = f"{node.name} [{node.claim}]" if node.claim not in (None, node.name) else node.name
        yield f"{indent}{depth_prefix}{rule_prefix}{name}{' (above)' if node in seen and node.uses else ''}"
        if node not in seen:
            seen.add(node)
            if full:
                yield click.style(f"{indent}    {node.formula}", dim=True)
            children = node.uses if full or depth < _EXPANDED_DEPTH else _find_cited_steps(node)
            stack += [(child, depth + 1) for child in reversed(children)]


def format_explanation(explanation: Explanation, full: bool = False) -> Iterator[str]:
    """Yield the output lines of `demur show` for `explanation`. `full` includes every proof step."""
    result, claim = explanation.result, explanation.result.claim
    assert claim is not None

    def format_title(text: str) -> str:
        return "\n" + click.style(text, bold=True)

    yield f"{result.id}: {colorize_verdict(result.verdict)}"
    yield from filter(None, (claim.source, claim.says))
    yield format_title("Statement")
    yield from format_statement(claim.statement)
    if explanation.trace is not None and result.witness is not None:
        yield (
            format_title("Counterexample" if result.verdict == "refuted" else "Example")
            + f" (found by {result.witness.found_by})"
        )
        yield from format_trace(explanation.trace)
        yield f"  stored in {result.counterexample}"
    if explanation.outline is not None:
        yield format_title("Proof")
        yield from format_proof_tree(explanation.outline, full)
        yield format_title("Checks")
        yield f"  trusts: {'; '.join(result.trusts) or 'no fact beyond logic and arithmetic'}"
        yield f"  on the real code: {format_search_statistics(result)}"
        yield f"  not provable in the same way: {result.twin.formula if result.twin else ''}"
    elif result.trusts:
        yield format_title("Trusts")
        yield from (f"  {method}" for method in result.trusts)
    related = {other.id: other for other in (explanation.repair, explanation.headline) if other}
    notes = [
        *iter_details(result),
        claim.note,
        format_consequence(result, related) if result.verdict == "refuted" else "",
    ]
    if any(notes):
        yield format_title("Notes")
        yield from (textwrap.indent(textwrap.fill(note, WIDTH - 2), "  ") for note in notes if note)
    if explanation.repair is not None and claim.repair is not None:
        yield f"{format_title('Repair')} {claim.repair.id}: {colorize_verdict(explanation.repair.verdict)}"
        yield from (f"  {description}" for description in [claim.repair.says] if description)
        yield from format_statement(claim.repair.statement)
