"""Loads a user's Python file, and resolves the references `FILE.py:NAME` and `package.module:NAME`."""

import functools
import importlib
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from demur.internal.errors import InputError
from demur.internal.import_scope import ImportScope
from demur.internal.module_resolver import edits_sys_path
from demur.internal.module_sources import (
    ModuleSource,
    find_host_spec,
    find_source,
    get_parent_directories,
    is_library,
    list_imports,
)
from demur.internal.suggestions import format_unknown_name
from demur.internal.user_code import call_user_code

_CURRENT_SCOPES: dict[tuple[Path, ...], ImportScope] = {}


@dataclass(frozen=True)
class UserModule:
    """A user's file, as the module `name` of `scope`. A pickle of it contains the source text."""

    scope: ImportScope
    name: str

    @property
    def source(self) -> ModuleSource:
        return self.scope.sources[self.name]

    def import_module(self) -> ModuleType:
        """Import and return the module `name` of `scope`. Raise `UserCodeError` if the import fails."""
        return _call_import(self.scope.load_module, self.name)


def open_user_module(path: str | os.PathLike[str], package_depth: int = 0) -> UserModule:
    """Return the `UserModule` for the file at `path`, without executing it.

    At least `package_depth` parent directories are treated as packages. The files of one directory share a
    scope until a source file of that scope changes. A file that edits `sys.path` has a separate scope. Raise
    `InputError` if `path` is unreadable.
    """
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a Python file.") from None
    file = Path(path).resolve()
    imports = list_imports(text)
    relative_level = max((len(name) - len(name.lstrip(".")) for name in imports), default=0)
    depth = min(max(package_depth, relative_level - 1), len(file.parents) - 1)
    while depth < len(file.parents) - 1 and (file.parents[depth] / "__init__.py").is_file():
        depth += 1
    root = file.parents[depth]
    parts = list(file.relative_to(root).with_suffix("").parts)
    # A file that does not use its package must not depend on that package's __init__.py.
    uses_package = package_depth or relative_level or parts[0] in (name.split(".")[0] for name in imports)
    if not uses_package:
        parts = parts[-1:]

    key = (file.parent, root, *([file] if edits_sys_path(text) else []))
    scope = _CURRENT_SCOPES.get(key)
    if scope is None or not scope.has_current_sources():
        scope = _CURRENT_SCOPES[key] = ImportScope(list(dict.fromkeys([str(file.parent), str(root)])))
    return UserModule(scope, _register_file(scope, file, text, parts))


def _register_file(scope: ImportScope, file: Path, text: bytes, parts: list[str]) -> str:
    """Add `file`, with the source `text`, and its parent packages to `scope`, and return its module name.

    `parts` are the components of the dotted name. A component that resolves to another file gets the suffix
    "-".
    """
    name = ""
    for index, part in enumerate(parts):
        if part == "__init__" and name:
            break
        if index == len(parts) - 1:
            source = ModuleSource(str(file), text)
        else:
            directory = file.parents[len(parts) - 2 - index]
            initializer = directory / "__init__.py"
            source = (
                ModuleSource(str(initializer), initializer.read_bytes(), (str(directory),))
                if initializer.is_file()
                else ModuleSource(None, None, (str(directory),))
            )
        name = f"{name}.{part.replace('.', '-')}".lstrip(".")
        # `import name` may mean another file, as for the package rule/ and the file rule/rule.py.
        while (scope.find_module_source(name) or source).path != source.path:
            name += "-"
        scope.sources.setdefault(name, source)
    return name


def clear_module_cache() -> None:
    """Clear the cached scopes, so that the next load executes each file again even if it is unchanged."""
    _CURRENT_SCOPES.clear()


def locate_module(name: str) -> UserModule | None:
    """Return the user's module with the dotted `name` in the current directory or on `sys.path`.

    Return None if `name` belongs to demur or an installed library. Raise `InputError` if no Python source for
    `name` is found.
    """
    top_level, *submodules = name.split(".")
    source = None if top_level == "demur" else find_source(top_level, [os.getcwd()])
    spec = find_host_spec(top_level)
    if source is None or (source.path is None and not submodules) or _is_shadowed_directory(source, spec):
        if top_level == "demur" or (spec is not None and is_library(spec)):
            return None
        source = find_source(top_level, get_parent_directories(spec) if spec else [])
    for part in submodules:
        source = source and find_source(part, source.package_directories or ())
    if source is None or source.path is None or source.text is None:
        raise InputError(
            f"there is no module {name} in the current directory or on the import path. "
            "Give package.module:NAME or FILE.py:NAME."
        )
    return open_user_module(source.path, len(submodules) + (source.package_directories is not None))


def _is_shadowed_directory(source: ModuleSource, spec: ModuleSpec | None) -> bool:
    """Return whether `source` is a directory without `__init__.py` and `spec` a regular module."""
    return source.path is None and spec is not None and spec.origin is not None


def _call_import(import_module: Callable[[str], ModuleType], name: str) -> ModuleType:
    def run_import() -> ModuleType:
        return import_module(name)

    run_import.__qualname__ = "loading the file"
    return call_user_code(run_import, (), math.inf)  # No timeout: large libraries import slowly.


def import_library(name: str) -> ModuleType:
    """Import and return the installed module `name`. Raise `UserCodeError` if the import fails."""
    return _call_import(importlib.import_module, name)


def load_module(path: str | os.PathLike[str]) -> ModuleType:
    """Import and return the user's module at `path`.

    The file is executed on its first load, and again after a file of its scope has changed. Raise
    `InputError` if `path` is unreadable, and `UserCodeError` if the execution fails.
    """
    return open_user_module(path).import_module()


def is_module_name(text: str) -> bool:
    """Return whether `text` is one or more Python identifiers joined by dots, as in `package.module`."""
    return all(part.isidentifier() for part in text.split("."))


def is_code_reference(text: object) -> bool:
    """Return whether `text` is a string of the form `FILE.py`, `FILE.py:NAME` or `package.module:NAME`."""
    return isinstance(text, str) and (
        ".py:" in text or text.endswith(".py") or (":" in text and is_module_name(text.partition(":")[0]))
    )


def load_object(reference: str) -> Any:
    """Return the object named by `reference`, which is `FILE.py:NAME` or `package.module:NAME`.

    NAME may contain dots. Raise `InputError` if `reference` is malformed or NAME is undefined.
    """
    location, _, name = reference.rpartition(":")
    if not (name and (location.endswith(".py") or is_module_name(location))):
        raise InputError(f"{reference}: invalid reference. Expected FILE.py:NAME or package.module:NAME.")
    user_module = open_user_module(location) if location.endswith(".py") else locate_module(location)
    value: Any = user_module.import_module() if user_module else import_library(location)
    for part in name.split("."):
        # Reading the attribute resolves a lazy import, which executes the user's code.
        if not call_user_code(functools.partial(hasattr, value), (part,), math.inf):
            members = getattr(value, "__dict__", {})
            callable_names = [
                key for key, member in members.items() if callable(member) and not key.startswith("_")
            ]
            raise InputError(f"{location}: {format_unknown_name('name', part, callable_names)}")
        value = getattr(value, part)
    return value
