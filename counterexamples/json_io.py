"""JSON parsing and formatting, with exact numbers and limits on size, nesting and exponents."""

import collections
import dataclasses
import enum
import itertools
import json
import os
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from demur.internal.errors import InputError
from demur.internal.rationals import encode_rational, format_short_repr, parse_rational

type PathLike = str | os.PathLike[str]

MAX_BYTES = 256 * 2**20
MAX_NESTING = 64
MAX_EXPONENT_SUM = 10**7
"""The limit on the sum of the exponents in a file. A short literal such as `1e99999` takes much memory."""

_EXPONENT = re.compile(r"[eE](?<=[\d.].)[-+]?0*(\d{3,6})\b")


def read_json(path: PathLike) -> Any:
    """Return the content of the JSON file at `path`, parsed by `parse_json`.

    Raise `InputError` if the file is unreadable, is not Unicode text, exceeds `MAX_BYTES`, or is rejected by
    `parse_json`.
    """
    try:
        with open(path, "rb") as file:
            is_too_large = os.fstat(file.fileno()).st_size > MAX_BYTES
            content = b"" if is_too_large else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a JSON file.") from None
    if is_too_large or len(content) > MAX_BYTES:
        raise InputError(f"{path}: the file is over the limit of {MAX_BYTES // 2**20} MB. Use fewer rounds.")
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from None
    return parse_json(text, str(path))


def parse_json(text: str, location: str) -> Any:
    """Parse the JSON `text`, with integers as `int` and decimals as `Fraction`.

    Raise `InputError`, prefixed with `location`, if `text` is empty or malformed, has a duplicate key, or
    exceeds `MAX_NESTING`, `MAX_EXPONENT_SUM` or the digit limit of `parse_rational`.
    """
    if not text.strip():
        raise InputError(f"{location}: the input is empty. Write a JSON object.")
    nesting_message = f"brackets are nested over the limit of {MAX_NESTING} deep. Flatten them."

    def parse_number(token: str) -> Fraction:
        try:
            return parse_rational(token)
        except InputError as error:
            raise _InvalidNumberError(str(error), text, text.index(token)) from None

    def parse_integer(token: str) -> int:
        return int(token) if len(token) < 600 else parse_number(token).numerator

    try:
        if sum(map(int, _EXPONENT.findall(text))) > MAX_EXPONENT_SUM:
            raise InputError(
                f"the exponents add up to over the limit of {MAX_EXPONENT_SUM:,}. Use smaller ones."
            )
        data = json.loads(
            text,
            parse_int=parse_integer,
            parse_float=parse_number,
            parse_constant=parse_number,
            object_pairs_hook=_build_object,
        )
        if _measure_nesting(data) > MAX_NESTING:
            raise InputError(nesting_message)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{location}, line {error.lineno}, column {error.colno}: {_format_decode_error(error)}"
        ) from None
    except RecursionError:
        raise InputError(f"{location}: {nesting_message}") from None
    except InputError as error:
        raise InputError(f"{location}: {error}") from None
    return data


class _InvalidNumberError(json.JSONDecodeError):
    """A syntactically valid number that `parse_rational` rejects."""


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return `pairs` as a dict. Raise `InputError` on a duplicate key."""
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = collections.Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {format_short_repr(key)} appears twice in one object. Keep one.")
    return result


def _measure_nesting(data: Any) -> int:
    """Return the nesting depth of `data`, capped at `MAX_NESTING + 1`."""
    level = [data]
    for depth in itertools.count():
        containers = [
            item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)
        ]
        if not containers or depth > MAX_NESTING:
            break
        level = list(itertools.chain.from_iterable(containers))
    return depth


def _format_decode_error(error: json.JSONDecodeError) -> str:
    """Return the message for `error`, with an excerpt of the input and a suggested fix."""
    if isinstance(error, _InvalidNumberError):
        return error.msg
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 30]
    if not rest:
        advice = "The text ends too early: close its brackets."
    elif rest.startswith(("//", "/*", "#")):
        advice = "JSON has no comments: remove this one."
    elif rest.startswith("```"):
        advice = "Remove the Markdown fence."
    elif rest.startswith("/"):
        advice = 'Put a fraction in quotes, as in "1/3".'
    elif re.match(r",\s*[]}]", rest) or (before.endswith(",") and rest[0] in "]}"):
        advice = "Remove the comma before the closing bracket."
    elif rest.startswith(("True", "False", "None")):
        advice = "Write true, false and null."
    elif rest[0] in "'“”‘’" or rest[0].isalpha():
        advice = 'Put keys and text in straight double quotes (").'
    elif before.endswith("0") and rest[0].isdigit():
        advice = 'Put a bit string in quotes, as in "010".'
    else:
        advice = "Check the commas, quotes and brackets there."
    excerpt = f" at {rest.splitlines()[0]!r}" if rest else ""
    return f"malformed JSON{excerpt} ({error.msg.removesuffix(' at')}). {advice}"


def to_json_value(value: Any) -> Any:
    """Convert `value` recursively to JSON types. Raise `InputError` if `value` contains an unsupported type.

    Integers and fractions are encoded by `encode_rational`, sets become sorted lists, and dataclasses become
    dicts.
    """
    if value is None or isinstance(value, bool | float) or type(value) is str:
        return value
    if isinstance(value, enum.Enum):
        return to_json_value(value.value)
    if isinstance(value, int | Fraction):
        return encode_rational(value)
    if isinstance(value, tuple | list | range):
        return [to_json_value(item) for item in value]
    if isinstance(value, Mapping):
        return {str(to_json_value(key)): to_json_value(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return to_json_value(sorted(value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if dataclasses.is_dataclass(value):
        return {field.name: to_json_value(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return to_json_value(value.tolist())
    raise InputError(
        f"{format_short_repr(value)} cannot be written as JSON. Use numbers, text, tuples and dicts."
    )


_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def format_json_line(value: Any) -> str:
    return _encode_json(to_json_value(value))


def format_json(value: Any) -> str:
    """Return `value` as indented JSON for a file, with one line per top-level key and per round."""
    return _format_indented_json(to_json_value(value), "") + "\n"


def _format_indented_json(data: Any, indent: str, key: str = "") -> str:
    inner_indent = indent + "  "
    line = _encode_json(data) if key != "rounds" and indent else None
    if line is not None and len(line) <= 100 and '"rounds"' not in line:
        return line
    if isinstance(data, dict) and data:
        lines = [
            f"{inner_indent}{_encode_json(key)}: {_format_indented_json(item, inner_indent, key)}"
            for key, item in data.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(data, list) and data and isinstance(data[0], dict | list):
        return "[\n" + ",\n".join(inner_indent + _encode_json(item) for item in data) + f"\n{indent}]"
    return line or _encode_json(data)
