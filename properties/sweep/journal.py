"""Stores finished runs on disk, so that an interrupted sweep can resume."""

import contextlib
import functools
import hashlib
import inspect
import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from demur.counterexamples.json_io import format_json_line
from demur.counterexamples.scenario import Scenario, encode_scenario
from demur.internal.errors import InputError
from demur.internal.file_reads import FileVersion, hash_file
from demur.internal.import_scope import get_module_scope
from demur.internal.user_code import format_definition_location, get_display_name, is_user_file
from demur.learners.classes import CustomClass

_HEADER = b"demur sweep journal 1"


class Outcome(NamedTuple):
    mistakes: int
    abstentions: int
    flips: int


def _parse_journal(content: bytes) -> tuple[dict[tuple[str, int], Outcome], dict[str, set[FileVersion]]]:
    """Parse `content` into the outcomes by (game key, run index) and the file dependencies by game key."""
    runs: dict[str, dict[int, Outcome]] = defaultdict(dict)
    files: dict[str, set[FileVersion]] = defaultdict(set)
    for line in content.splitlines()[1:]:
        with contextlib.suppress(ValueError, TypeError):  # The line is truncated.
            match json.loads(line):
                case {"discard": str(game)}:
                    runs.pop(game, None)
                    files.pop(game, None)
                case {"game": str(game), "files": versions}:
                    files[game].update((str(path), file_digest) for path, file_digest in versions)
                case [game, run, *counts]:
                    runs[game][run] = Outcome(*map(int, counts))
    return {(game, run): outcome for game in runs for run, outcome in runs[game].items()}, files


class Journal:
    """An append-only log of finished runs in the file `path`, or only in memory if `path` is None.

    Each entry starts with a newline, so a partial write does not corrupt the next entry.
    """

    def __init__(self, path: Path | None, warn: Callable[[str], object]) -> None:
        self.path, self._warn = path, warn
        self.finished: dict[tuple[str, int], Outcome] = {}
        self._files: dict[str, set[FileVersion]] = defaultdict(set)
        self._unwritten = b""
        self._warned = False
        if path is None:
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            content = path.read_bytes()
        except OSError as error:
            raise InputError(
                f"{path}: cannot open the journal ({error.strerror}). Choose another path."
            ) from None
        if not _HEADER.startswith(content[: len(_HEADER)]):
            raise InputError(f"{path}: this is not the journal of a sweep. Choose another path.")
        self._unwritten = _HEADER[len(content) :]
        self.flush()
        self.finished, self._files = _parse_journal(content)

    def add_run(self, game: str, run: int, outcome: Outcome, files: Iterable[FileVersion] = ()) -> None:
        """Store `outcome` for run index `run` of `game`, and add `files` to the dependencies of `game`."""
        if new_files := set(files) - self._files[game]:
            self._files[game] |= new_files
            self._append_entry({"game": game, "files": list(new_files)})
        self.finished[game, run] = outcome
        self._append_entry([game, run, *outcome])

    def find_changed_file(self, game: str) -> str | None:
        """Return the path of a file that has changed since a run of `game` read that file, or None."""
        return next((path for path, expected in self._files[game] if hash_file(path) != expected), None)

    def discard_runs(self, games: set[str], reason: str) -> None:
        """Discard every run of `games`, also for later sweeps, and warn with `reason`."""
        self._warn(f"{self.path}: {reason}. The runs of your code are played again.")
        self.finished = {key: outcome for key, outcome in self.finished.items() if key[0] not in games}
        for game in sorted(games):
            self._files.pop(game, None)
            self._append_entry({"discard": game})

    def _append_entry(self, entry: object) -> None:
        if self.path is not None:
            self._unwritten += b"\n" + json.dumps(entry).encode()
            self.flush()

    def flush(self) -> None:
        """Append the buffered entries to the file `path`.

        On `OSError`, keep the unwritten bytes for the next call. Only the first error causes a warning.
        """
        if self.path is None or not self._unwritten:
            return
        try:
            with open(self.path, "ab", buffering=0) as file:
                while self._unwritten:
                    self._unwritten = self._unwritten[file.write(self._unwritten) :]
        except OSError as error:
            if not self._warned:
                self._warn(
                    f"{self.path}: {error.strerror}. Finished runs stay in memory until a write succeeds."
                )
            self._warned = True

    def count_saved_runs(self) -> int:
        """Return the number of finished runs in the file, which excludes runs that could not be written."""
        try:
            content = self.path.read_bytes() if self.path else b""
        except OSError:
            return 0
        return len(self.finished.keys() & _parse_journal(content)[0].keys())


def compute_digest(*parts: object) -> str:
    return hashlib.sha256(format_json_line(parts).encode(errors="backslashreplace")).hexdigest()[:20]


def list_user_objects(scenario: Scenario) -> list[Any]:
    """Return the user-defined objects among the learner, the adversary and the class of `scenario`."""
    assert scenario.learner is not None
    candidates = [
        getattr(scenario.learner.source, "constructor", scenario.learner.source),
        (scenario.strategy or {}).get("name"),
        scenario.concepts.user_object if isinstance(scenario.concepts, CustomClass) else None,
    ]
    return [candidate for candidate in candidates if candidate is not None and not isinstance(candidate, str)]


def make_paths_relative(versions: Iterable[FileVersion]) -> set[FileVersion]:
    """Return `versions` with paths under the current directory made relative, so that it can be moved."""
    return {(path.removeprefix(os.path.join(os.getcwd(), "")), content) for path, content in versions}


def compute_game_key(scenario: Scenario, seed: int, loaded_files: Iterable[FileVersion]) -> str:
    """Return a key that changes with `scenario`, `seed`, demur's version and the user's code.

    `loaded_files` are the files that were read while the user's code was loaded.
    """
    try:
        data: object = encode_scenario(scenario)
    except InputError:  # A user-defined parameter object has no JSON form.
        data = repr(scenario)
    user_code = [_describe_user_object(user_object) for user_object in list_user_objects(scenario)]
    files = user_code and [_hash_user_modules(), sorted(map(repr, make_paths_relative(loaded_files)))]
    return compute_digest(_get_version(), seed, data, user_code, files)


def _describe_user_object(user_object: Any) -> list[str]:
    """Return the fingerprint parts of `user_object`, and the digests of the sources that it can import."""
    description = list(_iter_fingerprint_parts(user_object))
    while isinstance(user_object, functools.partial):
        user_object = user_object.func
    if (scope := get_module_scope(getattr(user_object, "__module__", None))) is None:
        return description
    scope.read_reachable_sources()
    sources = [
        (name, hashlib.sha256(source.text or b"").hexdigest()) for name, source in scope.sources.items()
    ]
    return [*(text.replace(scope.name, "") for text in description), repr(sorted(sources))]


@functools.cache
def _get_version() -> str:
    return version("demur")


def _iter_fingerprint_parts(user_object: Any) -> Iterator[str]:
    """Yield the name of `user_object` and the reprs of the values that it references.

    An object that cannot be compared yields different text in each process, so its runs are never reused.
    """
    while isinstance(user_object, functools.partial):
        yield repr((user_object.args, user_object.keywords))
        user_object = user_object.func
    if not isinstance(user_object, type) and not inspect.isfunction(user_object):
        yield repr(getattr(user_object, "__dict__", user_object))
        user_object = type(user_object)
    yield get_display_name(user_object)
    for part in vars(user_object).values() if isinstance(user_object, type) else [user_object]:
        if inspect.isfunction(part):
            values = inspect.getclosurevars(part)
            scalar_globals = {
                name: value for name, value in values.globals.items() if isinstance(value, int | float | str)
            }
            closure_values = {
                name: value for name, value in values.nonlocals.items() if value is not user_object
            }
            on_disk = os.path.exists(part.__code__.co_filename)  # Interactive code has no source to hash.
            is_interactive = not on_disk and is_user_file(part.__code__.co_filename)
            yield repr(
                (
                    part.__defaults__,
                    scalar_globals,
                    closure_values,
                    os.urandom(8) if is_interactive else format_definition_location(part),
                )
            )


def _hash_user_modules() -> list[str]:
    """Return the digests of the user's modules that the calling program has imported."""
    modules = [module for name, module in list(sys.modules.items()) if not get_module_scope(name)]
    names = {getattr(module, "__dict__", {}).get("__file__") for module in modules}
    files = [name for name in names if isinstance(name, str) and is_user_file(name) and os.path.isfile(name)]
    return sorted(hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in files)
