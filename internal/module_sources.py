"""Locates and reads a user's modules, without executing them or reading `.pyc` files."""

import ast
import functools
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from pathlib import Path
lazy from importlib.metadata import Distribution

from demur.internal.user_code import is_user_file


@dataclass(frozen=True)
class ModuleSource:
    """The file `path` and source `text` of a module, and its `package_directories` if it is a package.

    `path` and `text` are None for a namespace package, and `text` is None for an extension module.
    """

    path: str | None
    text: bytes | None = None
    package_directories: tuple[str, ...] | None = None

    def has_current_text(self) -> bool:
        """Return whether the file at `path` is readable and equals `text`, or True if either is None."""
        try:
            return self.path is None or self.text is None or Path(self.path).read_bytes() == self.text
        except OSError:
            return False


def find_source(name: str, directories: Iterable[str]) -> ModuleSource | None:
    """Return the source of the module with the undotted `name` in `directories`, or None if not found.

    Python's precedence rules select among several matches.
    """
    portions = []
    for directory in directories:
        package = Path(directory, name)
        candidates = [
            (package / "__init__.py", (str(package),)),
            *((Path(directory, name + suffix), None) for suffix in (*EXTENSION_SUFFIXES, ".py")),
        ]
        for path, package_directories in candidates:
            if path.is_file():
                text = path.read_bytes() if path.suffix == ".py" else None
                return ModuleSource(str(path), text, package_directories)
        if package.is_dir():
            portions.append(str(package))
    return ModuleSource(None, None, tuple(dict.fromkeys(portions))) if portions else None


def find_host_spec(name: str) -> ModuleSpec | None:
    """Return the spec that `import name` resolves to outside any import scope, ignoring `sys.modules`."""
    finders = (finder for finder in sys.meta_path if not type(finder).__module__.startswith("demur."))
    return next((spec for finder in finders if (spec := finder.find_spec(name, None))), None)


def get_parent_directories(spec: ModuleSpec) -> list[str]:
    """Return the directories that contain the top-level module or package `spec`."""
    locations = spec.submodule_search_locations or (
        [spec.origin] if spec.has_location and spec.origin else []
    )
    return [str(Path(location).parent) for location in locations]


def is_user_directory(directory: str) -> bool:
    """Return whether `directory` is outside Python, demur and `pip install --target` directories."""
    return is_user_file(directory) and not any(Path(directory).glob("*.dist-info"))


def is_installed_module(name: str, directory: str) -> bool:
    """Return whether a distribution installed in `directory` provides the top-level module `name`."""
    return any(
        file.parts[0].partition(".")[0] == name
        for metadata in Path(directory).glob("*.dist-info")
        for file in Distribution.at(metadata).files or ()
    )


def is_library(spec: ModuleSpec) -> bool:
    """Return whether the top-level module `spec` is outside the user's directories or has compiled code.

    A library is loaded once per process, instead of once per import scope.
    """
    if spec.origin is None:
        return not any(map(is_user_directory, get_parent_directories(spec)))
    return (
        not spec.origin.endswith(".py")
        or not Path(spec.origin).is_file()
        or not all(map(is_user_directory, get_parent_directories(spec)))
        or any(
            any(Path(directory).rglob(f"*{EXTENSION_SUFFIXES[-1]}"))
            for directory in spec.submodule_search_locations or ()
        )
    )


@functools.cache
def list_imports(text: bytes) -> tuple[str, ...]:
    """Return the modules that the import statements in `text` may load. Relative names keep their dots."""
    names = []
    for node in _walk_syntax(text):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
            names += [prefix + alias.name for alias in node.names]
    return tuple(names)


def list_candidate_imports(name: str, source: ModuleSource) -> Iterator[str]:
    """Yield the absolute names that the module `name` may import. `package.*` means each of its modules.

    If `source` calls `import_module` or `__import__`, any sibling module or string literal is a candidate.
    """
    if source.text is None:
        return
    package = name if source.package_directories else name.rpartition(".")[0]
    candidates = list(list_imports(source.text))
    if b"import_module" in source.text or b"__import__" in source.text:
        candidates.append(".*")
        for node in _walk_syntax(source.text):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                parts = node.value.strip(".").split(".")
                if all(part.isidentifier() for part in parts):
                    candidates.append(".".join([*parts, "*"]))
    for candidate in candidates:
        try:
            # The placeholder root lets a top-level module import its siblings relatively.
            absolute = importlib.util.resolve_name(candidate, f"_.{package}".rstrip("."))
        except ImportError:
            continue
        yield absolute.removeprefix("_.") if candidate.startswith(".") else absolute


def _walk_syntax(text: bytes) -> Iterable[ast.AST]:
    try:
        return ast.walk(ast.parse(text))
    except SyntaxError, ValueError, RecursionError:  # Executing the module reports the error.
        return ()
