"""Stores counterexamples in a directory, one JSON file each. Concurrent processes can share the directory."""

import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
lazy import hashlib

from demur.counterexamples import json_io
from demur.counterexamples.field_codecs import prefix_error_location
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.scenario import (
    COUNTEREXAMPLE_KEYS,
    FORMAT,
    KEYS,
    Scenario,
    check_format,
    decode_scenario,
    encode_scenario,
)
from demur.internal.errors import InputError, InputWarning
from demur.internal.files import FileConflictError, write_file
from demur.internal.long_numbers import format_record
from demur.internal.rationals import format_short_repr
from demur.internal.suggestions import format_unknown_name

BUNDLED_DIRECTORY = Path(__file__).parent / "fixtures"
DEFAULT_FIXTURE_DIRECTORY = "demur-fixtures"
"""The default directory for new counterexamples."""
EXPECTATIONS = ("violates", "holds")

_GENERATED_NAME = re.compile(r"(.+)-[0-9a-f]{10}\b")
_CLAIM_ENTRY = re.compile(rb'"claim"\s*:\s*"([^"\\]+)"')


@dataclass(frozen=True)
class Counterexample:
    claim: str
    """A claim's id, or a guarantee's name."""
    values: Mapping[str, Any] | None = None
    """The statement's variables, as JSON data."""
    scenario: Scenario | None = None
    found_by: str = "unknown"
    expect: str = "violates"
    """The expected replay outcome: "violates" for a false claim, or "holds" for a fixed bug."""

    __repr__ = format_record


def read_counterexample(path: PathLike, /, **keys: Any) -> Counterexample:
    """Return the `Counterexample` in the file `path`. `keys` are overrides, as for `load_scenario`.

    A file that was saved with a user-defined class requires `concepts=`. Raise `InputError` if the file is
    unreadable or invalid.
    """
    return decode_counterexample(json_io.read_json(path), str(path), **keys)


def decode_counterexample(data: Any, location: str = "", /, **keys: Any) -> Counterexample:
    with prefix_error_location(location):
        check_format(data)
        if "claim" not in data:
            raise InputError(
                "it names no `claim`, so it is not a counterexample. `demur record` makes it one."
            )
        present_fields = {key: value for key, value in data.items() if value is not None}
        claim, found_by = data["claim"], present_fields.get("found_by", "unknown")
        values, expect = data.get("values"), present_fields.get("expect", "violates")
        for key, text in (("claim", claim), ("found_by", found_by)):
            if not isinstance(text, str):
                raise InputError(f"`{key}` is {format_short_repr(text)}. Write text in quotes.")
        if expect not in EXPECTATIONS:
            raise InputError(format_unknown_name("value of `expect`", expect, EXPECTATIONS))
        if not isinstance(values, Mapping | None):
            raise InputError(
                f"`values` is {format_short_repr(values)}. Write an object with one key for each variable."
            )
    scenario = decode_scenario(data, location, **keys) if data.keys() & set(KEYS) else None
    return Counterexample(claim, values, scenario, found_by, expect)


def encode_counterexample(counterexample: Counterexample) -> dict[str, Any]:
    data = {
        "format": FORMAT,
        "claim": counterexample.claim,
        "expect": counterexample.expect,
        "found_by": counterexample.found_by,
    }
    if counterexample.values is not None:
        data["values"] = json_io.to_json_value(counterexample.values)
    return data | (encode_scenario(counterexample.scenario) if counterexample.scenario else {})


def save_counterexample(counterexample: Counterexample, directory: PathLike) -> Path:
    """Write `counterexample` into `directory`, named by its claim id and content hash, and return the path.

    An existing file with an equal witness is not modified. Raise `FileConflictError` if the file holds a
    different witness.
    """
    data = encode_counterexample(counterexample)
    witness = {key: value for key, value in data.items() if key not in ("found_by", "expect")}
    digest = hashlib.sha256(json_io.format_json_line(witness).encode(errors="backslashreplace")).hexdigest()
    path = Path(directory) / f"{to_file_stem(counterexample.claim)}-{digest[:10]}.json"
    try:
        return write_file(path, json_io.format_json(data))
    except FileConflictError:
        existing_data = json_io.read_json(path)
        if isinstance(existing_data, dict) and all(
            json_io.to_json_value(existing_data.get(key)) == witness[key] for key in witness
        ):
            return path
        raise


def to_file_stem(claim: str) -> str:
    """Return the claim id `claim` as a file name prefix of at most 120 portable characters."""
    return re.sub(r"[^A-Za-z0-9.]+", "-", claim).strip(".-")[:120] or "claim"


def list_fixture_paths(directory: PathLike) -> list[Path]:
    """Return the sorted paths of all JSON files under `directory`, recursively, except hidden files."""
    return sorted(path for path in Path(directory).rglob("*.json") if not path.name.startswith("."))


def find_fixtures(directory: PathLike, claim_ids: Collection[str]) -> Iterator[tuple[str, Path]]:
    """Yield (claim id, path) for each fixture under `directory` whose claim is in `claim_ids`.

    A corrupt file is matched by its file name or by a claim id recovered from its text, so that it causes an
    error only for the matching claims. Emit an `InputWarning` for a corrupt file with no match and no
    recoverable id.
    """
    for path in list_fixture_paths(directory):
        try:
            data = json_io.read_json(path)
        except InputError as error:
            problem = str(error)
        else:
            fields = data if isinstance(data, dict) else {}
            if isinstance(claim_id := fields.get("claim"), str):
                if claim_id in claim_ids:
                    yield claim_id, path
                continue
            is_scenario_or_snapshot = fields.keys() & {"class", "games"} and fields.keys().isdisjoint(
                COUNTEREXAMPLE_KEYS
            )
            problem = "" if is_scenario_or_snapshot else f"{path}: it names no `claim`."
        generated_name = _GENERATED_NAME.match(path.name)
        stem, recovered_id = generated_name and generated_name[1], _recover_claim_id(path)
        matching_ids = [id for id in claim_ids if id == recovered_id or to_file_stem(id) == stem]
        yield from ((id, path) for id in matching_ids)
        if problem and not matching_ids and recovered_id is None:
            warnings.warn(f"skipped a corrupt fixture. {problem}", InputWarning, stacklevel=2)


def _recover_claim_id(path: Path) -> str | None:
    """Return the value of "claim" in the first 4096 bytes of the corrupt file `path`, or None if absent."""
    try:
        with open(path, "rb") as file:
            entry = _CLAIM_ENTRY.search(file.read(4096))
    except OSError:
        return None
    return entry[1].decode(errors="replace") if entry else None
