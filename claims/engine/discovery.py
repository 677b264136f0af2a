"""Discovery of claims: bundled claims by id prefix, and a user's claims by file or module."""

import ast
import contextlib
import difflib
import functools
import importlib
import math
import os
import pkgutil
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from demur.claims.claim import Claim
from demur.claims.source import discover_sources
from demur.internal.errors import InputError, UserCodeError
from demur.internal.loader import UserModule, import_library, is_module_name, locate_module, open_user_module
from demur.internal.suggestions import format_unknown_name
from demur.internal.user_code import call_user_code

type Selector = str | os.PathLike[str] | Claim

_PACKAGES = {source.prefix: package for package, source in discover_sources().items()}
"""The package name of each bundled source, by id prefix."""


@dataclass(frozen=True)
class CollectionError:
    """The `id` and the `message` of an error that one top-level statement of a user's file raised."""

    id: str
    message: str
    may_hide_claims: bool = False
    """Whether the statement names no claim id but calls a function, which could create any claim."""


@dataclass(frozen=True)
class ClaimFile:
    """A user's file of claims. Terms cannot be pickled, so each worker executes the source of `module`."""

    module: UserModule


@dataclass(frozen=True)
class ClaimEntry:
    """A claim, and the `origin` from which a worker loads it: a file, a bundled source's prefix, or None."""

    claim: Claim
    origin: ClaimFile | str | None


def _iter_claims(values: Iterable[object], depth: int = 2) -> Iterator[Claim]:
    for value in values:
        if isinstance(value, Claim):
            yield value
            yield from _iter_claims([value.repair])
        elif depth and isinstance(value, list | tuple | dict):
            yield from _iter_claims(value.values() if isinstance(value, dict) else value, depth - 1)


def _index_by_id(claims: Iterable[Claim]) -> dict[str, Claim]:
    claims_by_id: dict[str, Claim] = {}
    for claim in claims:
        if (existing := claims_by_id.setdefault(claim.id, claim)) is not claim:
            raise InputError(
                f"{claim.file}, line {claim.line}: the id {claim.id} is taken "
                f"({existing.file}, line {existing.line}). Give each claim a unique id."
            )
    return claims_by_id


def _build_sort_key(id: str) -> list[tuple[int, str]]:
    """Return a key that orders `id` by the source's numbering, so theorem-2.9 precedes lemma-2.30."""
    numbers = [(int(number), "") for number in re.findall(r"\d+", id.split("/")[1])]
    return [*(numbers or [(sys.maxsize, "")]), *((0, part) for part in id.split("/")[1:])]


@functools.cache
def _load_bundled_claims(source: str) -> dict[str, Claim]:
    package = importlib.import_module(_PACKAGES[source])
    names = [module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    claims = _index_by_id(claim for claim in _iter_claims(values) if claim.id.startswith(f"{source}/"))
    return {id: claims[id] for id in sorted(claims, key=_build_sort_key)}


@functools.cache
def _load_claims(file: ClaimFile) -> tuple[dict[str, Claim], tuple[CollectionError, ...]]:
    """Return the claims that `file` and its imported user modules create, by id, and the errors of `file`."""
    scope, name = file.module.scope, file.module.name
    if package := name.rpartition(".")[0]:
        UserModule(scope, package).import_module()
    module = sys.modules.get(scope.qualify_name(name))
    errors: list[CollectionError] = []
    if module is None or not scope.is_module_executed(name):
        module = scope.get_partial_module(name)
        errors = _execute_statements(file.module, module)
    created = [value for value in scope.list_recorded_objects(name) if isinstance(value, Claim)]
    # These add the claims of installed libraries and cached functions, which may predate the file.
    referenced = (value for value in _iter_claims([*created, *vars(module).values()]) if not value.is_bundled)
    claims = _merge_copies(dict.fromkeys([*created, *referenced]))
    return _index_by_id(_order_repairs(claims)), tuple(errors)


def _order_repairs(claims: Sequence[Claim]) -> Iterator[Claim]:
    """Yield `claims` in order, except that a repair created in a claim's arguments follows that claim."""
    nested = {
        claim: claim.repair
        for claim in claims
        if claim.repair is not None and claim.repair.file == claim.file and claim.repair.line >= claim.line
    }
    remaining, repairs = dict.fromkeys(claims), set(nested.values())
    for outermost in (claim for claim in claims if claim not in repairs):
        current: Claim | None = outermost
        while current is not None:
            if current in remaining:
                del remaining[current]
                yield current
            current = nested.get(current)
    yield from remaining


def _execute_statements(file: UserModule, module: ModuleType) -> list[CollectionError]:
    """Execute `file` in `module` one top-level statement at a time, and return the errors.

    An error therefore affects only the claims that depend on the failed statement.
    """
    path, text = file.source.path, file.source.text
    assert path is not None and text is not None
    errors = []

    def execute_statement(node: ast.stmt) -> None:
        exec(compile(ast.Module([node], []), path, "exec"), vars(module))

    def parse_file() -> list[ast.stmt]:
        return ast.parse(text, path).body

    execute_statement.__qualname__, parse_file.__qualname__ = "this statement", "reading the file"
    statements = call_user_code(parse_file)
    sys.modules[module.__name__] = module
    is_complete = False
    try:
        with file.scope.track_execution(file.name):
            for node in statements:
                try:
                    call_user_code(execute_statement, (node,), math.inf)
                except UserCodeError as error:
                    claim_id, location = _find_claim_id(node), f"{Path(path).name}:{node.lineno}"
                    has_call = any(isinstance(part, ast.Call) for part in ast.walk(node))
                    errors.append(
                        CollectionError(claim_id or location, str(error), has_call and not claim_id)
                    )
        is_complete = not errors
    finally:
        if not is_complete:  # As after a failed import, the next importer gets the error too.
            file.scope.discard_module(file.name)
    return errors


def _merge_copies(claims: Iterable[Claim]) -> list[Claim]:
    """Return `claims` with only the last of the copies from `dataclasses.replace` or from a repeated call."""
    merged: dict[tuple[object, ...], Claim] = {}
    keys: dict[tuple[str, int], tuple[object, ...]] = {}
    for claim in claims:
        call_key = (claim.id, claim.statement.formula, claim.file, claim.line, claim.expect, not claim.proof)
        search_key = repr(claim.hints), None if claim.twin is None else claim.twin.formula
        merged[keys.setdefault((claim.id, id(claim.statement)), (*call_key, *search_key))] = claim
    return list(merged.values())


@functools.cache
def _load_library_claims(name: str) -> dict[str, Claim]:
    """Return the claims in the namespace of the installed module `name`, by id."""
    return _index_by_id(_iter_claims(vars(import_library(name)).values()))


def _find_claim_id(node: ast.stmt) -> str | None:
    for part in ast.walk(node):
        match part:
            case ast.Call(
                func=ast.Name("claim") | ast.Attribute(attr="claim"), args=[ast.Constant(str(id)), *_]
            ):
                return id
    return None


def load_claim(origin: ClaimFile | str, id: str) -> Claim:
    if isinstance(origin, str):
        return _load_bundled_claims(origin)[id]
    claims, errors = _load_claims(origin)
    if id not in claims:
        path = origin.module.source.path
        cause = errors[0].message if errors else f"{path} does not create it on every execution."
        raise UserCodeError(f"a worker cannot load {id}: {cause} Fix the file, or use --workers 1.")
    return claims[id]


def _collect_bundled_claims(prefix: str) -> list[ClaimEntry]:
    sources = [
        source for source in _PACKAGES if f"{source}/".startswith(prefix) or prefix.startswith(f"{source}/")
    ]
    entries = [
        ClaimEntry(claim, source)
        for source in sources
        for id, claim in _load_bundled_claims(source).items()
        if id.startswith(prefix)
    ]
    if not entries:
        ids = [id for source in _PACKAGES for id in _load_bundled_claims(source)]
        close_matches = difflib.get_close_matches(prefix, ids, n=1, cutoff=0.5)
        advice = (
            f"Did you mean {close_matches[0]}?"
            if close_matches
            else "Give an id prefix, FILE.py or FILE.py:ID."
        )
        raise InputError(f"no claim's id starts with {prefix!r}. {advice}")
    return entries


def split_selector(selector: str | os.PathLike[str]) -> tuple[str, str]:
    """Return (location, id) from `selector`: `FILE.py:ID`, `package.module:ID`, `FILE.py` or `ID`.

    A missing part is the empty string. The location of a module keeps its colon, so that the location is a
    valid selector.
    """
    text = os.fspath(selector)
    path, colon, id = text.partition(".py:")
    if colon or text.endswith(".py"):
        return (f"{path}.py", id) if colon else (text, "")
    module_name, colon, id = text.partition(":")
    if is_module_name(module_name) and (colon or "." in module_name):
        with contextlib.suppress(InputError):  # Without such a module, the text is an id.
            locate_module(module_name)
            return f"{module_name}:", id
    return "", text


def _collect_file_claims(path: str, prefix: str) -> tuple[list[ClaimEntry], list[CollectionError]]:
    module = locate_module(path[:-1]) if path.endswith(":") else open_user_module(path)
    path = path.removesuffix(":")
    file = ClaimFile(module) if module else None
    claims, errors = _load_claims(file) if file else (_load_library_claims(path), ())
    if not claims and not errors:
        raise InputError(f"{path}: the file defines no claim. Call claim(...) when the file is loaded.")
    entries = [ClaimEntry(claim, file) for id, claim in claims.items() if id.startswith(prefix)]
    # Where no claim matches, any statement that raised may be the cause.
    matching_errors = [
        error for error in errors if error.id.startswith(prefix) or error.may_hide_claims or not entries
    ]
    if not entries and not matching_errors:
        raise InputError(f"{path}: {format_unknown_name('claim', prefix, list(claims))}")
    return entries, matching_errors


def collect_claims(selectors: Sequence[Selector] = ()) -> tuple[list[ClaimEntry], list[CollectionError]]:
    """Return the distinct claims that `selectors` select, with their repairs, and the collection errors.

    Empty `selectors` select every bundled claim.
    """
    entries: list[ClaimEntry] = []
    collection_errors: list[CollectionError] = []
    for selector in selectors or [""]:
        if isinstance(selector, Claim):
            entries += [ClaimEntry(claim, None) for claim in _iter_claims([selector])]
            continue
        path, prefix = split_selector(selector)
        selected_entries, errors = (
            _collect_file_claims(path, prefix) if path else (_collect_bundled_claims(prefix), [])
        )
        entries += selected_entries
        collection_errors += errors
    _index_by_id(entry.claim for entry in entries)
    return list({entry.claim: entry for entry in entries}.values()), collection_errors


def find_claim(id: str, files: Sequence[Selector] = ()) -> Claim | None:
    """Return the claim with exactly this `id`, or None. Claims in `files` precede bundled claims."""
    user_claims = {entry.claim.id: entry.claim for entry in collect_claims(files)[0]} if files else {}
    source = id.partition("/")[0]
    return user_claims.get(id) or (_load_bundled_claims(source).get(id) if source in _PACKAGES else None)


def get_claim(id: str | Claim, files: Sequence[Selector] = ()) -> Claim:
    if isinstance(id, Claim):
        return id
    path, id = split_selector(id)
    files = [path, *files] if path else files
    if (claim := find_claim(id, files)) is not None:
        return claim
    entries, collection_errors = collect_claims(files)
    if error := next((error for error in collection_errors if error.id == id), None):
        raise UserCodeError(error.message)
    ids = [entry.claim.id for entry in entries]
    close_matches = [other for other in ids if other.startswith(id)][:6] or difflib.get_close_matches(
        id.lower(), ids, n=1
    )
    advice = (
        f"Did you mean {' or '.join(close_matches)}?"
        if close_matches
        else "For a claim of your own, add --claims FILE.py."
    )
    raise InputError(f"no claim has the id {id!r}. {advice}")
