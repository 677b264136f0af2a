"""Generates docs/guarantees.md from the guarantee registry."""

import inspect

from demur.learners.catalog import LEARNERS, list_parameter_names
from demur.properties.guarantees.guarantee import Guarantee
from demur.properties.guarantees.registry import get_profile, iter_guarantees
from demur.symbolic.syntax.printing import format_text

_INTRODUCTION = """\
# Guarantees

Generated from `properties/guarantees/` by `python docs/generate.py guarantees`.

Each row is the statement of a bundled claim, and proved unless it says otherwise. [Check](check.md),
[guard](guard.md), [attack](attack.md) and [sweep](sweep.md) all read these statements. Of the rows with one
name, the first whose premises hold is used. A premise that cannot be computed counts as false.

F is the class, f the reference function, T the number of rounds and D the distribution. M and Δ are
`batch` and `slack`. A bound on an expectation is for an adversary that moves before the draw, unless
its row says otherwise. A bound Σ min(1, k/i) also assumes that the attacks are [measurable](verdicts.md), as
they are for every discrete D.
"""


def format_guarantee_page() -> str:
    """Return the Markdown page with one table of guarantees for each reference learner."""
    lines = [_INTRODUCTION]
    for name, constructor in sorted(LEARNERS.items()):
        parameters = ", ".join(f"`{item}`" for item in list_parameter_names(constructor)) or "none"
        summary = (inspect.getdoc(constructor) or "").partition("\n")[0]
        lines += [f"## `{name}`", "", f"{summary} Parameters: {parameters}.", ""]
        lines += ["| guarantee | statement | premises |", "|---|---|---|"]
        lines += [_format_row(f"`{item.name}`", item) for item in iter_guarantees(name)]
        lines += [
            _format_row(f"`{item.name}` as printed, **refuted**", item) for item in get_profile(name).refuted
        ]
        lines.append("")
    return "\n".join(lines)


def _format_row(title: str, guarantee: Guarantee) -> str:
    concepts = guarantee.class_term
    premises = [f"F = {format_text(concepts)}"] if concepts is not None and concepts.op != "variable" else []
    premises += [
        f"no `{name}`" if value is None else f"`{name}` = {value}"
        for name, value in guarantee.required_parameters.items()
    ]
    premises += map(format_text, (*guarantee.setting_premises, *guarantee.game_premises))
    description = guarantee.description + ", also against a peeking adversary" * guarantee.allows_peeking
    cells = (title, description, "; ".join(premises))
    return f"| {' | '.join(cell.replace('|', r'\|') for cell in cells)} |"
