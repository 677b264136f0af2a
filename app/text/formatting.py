"""Formatting of counts, single-line text and tables, shared by all output formats."""

from collections.abc import Sequence


def pluralize(count: int, noun: str) -> str:
    """Return `count` with thousands separators, followed by `noun` in the singular or plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sanitize_text(value: object) -> str:
    """Return `str(value)` with each run of whitespace or non-printable characters replaced by one space."""
    return " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())


def format_table(rows: Sequence[Sequence[str]], separator: str = "  ") -> list[str]:
    """Return one line per row of `rows`, with left-aligned columns joined by `separator`."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [separator.join(map(str.ljust, row, widths)).rstrip() for row in rows]
