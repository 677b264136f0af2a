"""Error messages for unknown names, with spelling suggestions."""

from collections.abc import Iterable
lazy import difflib

from demur.internal.rationals import format_short_repr


def format_unknown_name(kind: str, name: object, known_names: Iterable[str]) -> str:
    """Return the error message for the unknown `name` of a `kind`.

    The message suggests the closest match in `known_names`, or lists `known_names` if none is close.
    """
    names = list(known_names)
    prefix = f"unknown {kind} {format_short_repr(name)}."
    if close_matches := difflib.get_close_matches(format_short_repr(name).strip("'").lower(), names, n=1):
        return f"{prefix} Did you mean {close_matches[0]!r}?"
    return f"{prefix} Use one of: {', '.join(names)}." if names else f"{prefix} There is none; remove it."
