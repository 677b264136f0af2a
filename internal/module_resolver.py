"""Decides whether an import refers to a user's module or to a library, and reads the user's modules."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from demur.internal.module_sources import (
    ModuleSource,
    find_host_spec,
    find_source,
    get_parent_directories,
    is_installed_module,
    is_library,
    is_user_directory,
    list_candidate_imports,
    list_imports,
)


class ModuleResolver:
    """The source lookup of an import scope, which maps the modules in `directories` into the package `name`.

    Each file is read once, so a scope never combines versions from before and after an edit.
    """

    def __init__(self, directories: Sequence[str], name: str) -> None:
        self.name = name
        self.directories = list(directories)
        self.sources: dict[str, ModuleSource] = {}
        self._is_scoped: dict[str, bool] = {}
        self._missing_names: set[tuple[str, tuple[str, ...]]] = set()
        self._scanned_names: set[str] = set()
        self._initial_path: list[str] | None = None

    def has_current_sources(self) -> bool:
        """Return whether all files of the scope are unchanged and all missing modules are still missing."""
        return all(source.has_current_text() for source in self.sources.values()) and not any(
            find_source(name, directories) for name, directories in self._missing_names
        )

    def qualify_name(self, name: str) -> str:
        """Return the key of the module `name` in `sys.modules`."""
        return f"{self.name}.{name}" if name else self.name

    def provides_module(self, name: str) -> bool:
        """Return whether the absolute import of `name` loads a module of this scope."""
        name = name.partition(".")[0]
        if name not in self._is_scoped:
            if not name or name in sys.stdlib_module_names or name in ("demur", "__main__"):
                self._is_scoped[name] = False
            elif not self._resolve_top_level(name):
                return False
        return self._is_scoped[name]

    def _resolve_top_level(self, name: str) -> bool:
        """Record in `_is_scoped` whether the top-level module `name` is a user module or a library.

        Return False if no module `name` is found, and True otherwise.
        """
        directories = self._list_search_directories()
        source = self.sources.get(name) or find_source(name, directories)
        # The library takes precedence over a river.py that imports river, and over a plain directory.
        is_ambiguous = source is None or source.path is None or _imports_itself(name, source)
        spec = find_host_spec(name) if is_ambiguous else None
        has_modules = source is not None and (
            source.path is not None
            or any(any(Path(directory).glob("*.py")) for directory in source.package_directories or ())
        )
        if spec is None:
            if source is None:
                self._missing_names.add((name, tuple(directories)))
                return False
        elif is_library(spec):
            source = source if has_modules and spec.origin is None else None
        elif not has_modules or (source is not None and source.path is None and spec.origin is None):
            source = find_source(name, [*directories, *get_parent_directories(spec)])
        if source is not None and (
            targets := [directory for directory in directories if is_installed_module(name, directory)]
        ):
            sys.path += [directory for directory in targets if directory not in sys.path]
            source = None  # Installed beside the user's files by `pip install --target`.
        if source is not None:
            self.sources.setdefault(name, source)
        self._is_scoped[name] = source is not None
        return True

    def _list_search_directories(self) -> list[str]:
        """Return `directories`, with the user directories on `sys.path` that belong to this scope.

        A `sys.path` entry belongs to the scope if a scoped file added it, or if it is under the last of
        `directories`.
        """
        entries = {entry: os.path.abspath(entry) for entry in sys.path if isinstance(entry, str)}
        initial = sys.path if self._initial_path is None else self._initial_path
        prepended_count = len(sys.path) - len(initial)
        added = [entry for entry in entries if sys.path.count(entry) > initial.count(entry)]
        first = [entries[entry] for entry in added if sys.path.index(entry) < prepended_count]
        nested = [path for path in entries.values() if Path(path).is_relative_to(self.directories[-1])]
        last = [*(entries[entry] for entry in added), *nested]
        return list(
            dict.fromkeys(
                [*filter(is_user_directory, first), *self.directories, *filter(is_user_directory, last)]
            )
        )

    def find_module_source(self, name: str) -> ModuleSource | None:
        """Return the source of the module `name`, read on first use, or None if it does not exist."""
        if name not in self.sources:
            parent, _, child = name.rpartition(".")
            package = sys.modules.get(self.qualify_name(parent))
            if not parent:
                directories: Sequence[str] = self._list_search_directories()
            elif package is not None:
                directories = vars(package).get("__path__", ())
            else:
                parent_source = self.find_module_source(parent)
                directories = (parent_source and parent_source.package_directories) or ()
            if (source := find_source(child, directories)) is None:
                self._missing_names.add((child, tuple(directories)))
                return None
            self.sources[name] = source
        return self.sources[name]

    def read_reachable_sources(self) -> None:
        """Add to `sources` the transitive closure of the scope's possible imports, without executing code."""
        while names := self.sources.keys() - self._scanned_names:
            self._scanned_names |= names
            for name in sorted(names):
                for candidate in list_candidate_imports(name, self.sources[name]):
                    with contextlib.suppress(OSError):  # Importing the module reports the error.
                        self._read_candidate(candidate)

    def _read_candidate(self, candidate: str) -> None:
        name = ""
        directories: Sequence[str] = self.directories
        for part in candidate.split("."):
            if part == "*":
                for path in (path for directory in directories for path in Path(directory).glob("*.py")):
                    if path.stem.isidentifier() and path.stem != "__init__":
                        self._read_candidate(f"{name}.{path.stem}".lstrip("."))
                return
            # Code that has yet to run may put another module of this name on sys.path.
            is_resolvable = name or not self._edits_path() or find_source(part, self.directories)
            name = f"{name}.{part}".lstrip(".")
            if not (is_resolvable and self.provides_module(name)):
                return
            if (source := self.find_module_source(name)) is None:
                return
            directories = source.package_directories or ()

    def _edits_path(self) -> bool:
        return any(edits_sys_path(source.text or b"") for source in self.sources.values())

    @contextlib.contextmanager
    def _capture_path_entries(self) -> Iterator[None]:
        """Save `sys.path` on entry to the outermost block, and call `_adopt_path_entries` on its exit."""
        is_outermost = self._initial_path is None
        if is_outermost:
            self._initial_path = list(sys.path)
        try:
            yield
        finally:
            if is_outermost:
                self._adopt_path_entries()

    def _adopt_path_entries(self) -> None:
        """Move the user directories that were added to `sys.path` into this scope's `directories`."""
        initial = self._initial_path
        assert initial is not None
        if sys.path != initial:
            self.directories = self._list_search_directories()
            for entry in list(sys.path):
                directory = os.path.abspath(entry)
                if sys.path.count(entry) > initial.count(entry) and is_user_directory(directory):
                    sys.path.remove(entry)
        self._initial_path = None


def edits_sys_path(text: bytes) -> bool:
    """Return whether the source `text` may add a directory to `sys.path`."""
    return any(marker in text for marker in (b"sys.path", b"addsitedir", b"path.insert", b"path.append"))


def _imports_itself(name: str, source: ModuleSource) -> bool:
    imported = () if source.package_directories else list_imports(source.text or b"")
    return any(imported_name.partition(".")[0] == name for imported_name in imported)
