"""Isolates the imports of a user's files, so that `old/rule.py` and `new/rule.py` are different modules.

An `ImportScope` is a package with a unique name. The user's module `rule` is `<scope name>.rule` in
`sys.modules`, and its `__builtins__` redirect the import statement into that package. Python's modules,
demur and installed libraries are imported normally.
"""

import builtins
import contextlib
import functools
import importlib
import importlib.util
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any

from demur.internal.module_resolver import ModuleResolver
from demur.internal.module_sources import ModuleSource

_SCOPES: dict[str, ImportScope] = {}
_EXECUTING: list[tuple[ImportScope, str]] = []
"""The modules whose top level is running, innermost last."""


class ImportScope(ModuleResolver):
    """A package that executes the modules of a user's `directories`, and redirects their imports.

    Module names in this class are unqualified: they omit the prefix `<scope name>.`. A pickle of a scope
    contains its sources, for workers that cannot read the files.
    """

    def __init__(self, directories: Sequence[str], name: str | None = None) -> None:
        super().__init__(directories, name or f"_demur_{os.urandom(6).hex()}")
        self._lazy_submodules: dict[str, list[str]] = defaultdict(list)
        self._partial_modules: dict[str, ModuleType] = {}
        self._events: dict[str, list[object]] = {}
        self.importlib = _ScopedImportlib(self)
        self.builtins = vars(builtins) | {
            "__import__": self._handle_eager_import,
            "__lazy_import__": self._handle_lazy_import,
        }
        _SCOPES[self.name] = self
        sys.modules[self.name] = importlib.util.module_from_spec(ModuleSpec(self.name, None, is_package=True))
        _install_finders()

    def __reduce__(self) -> tuple[Any, ...]:
        self.read_reachable_sources()
        return _restore_scope, (self.name, self.directories, self.sources, self._is_scoped)

    def provides_module(self, name: str) -> bool:
        return get_module_scope(name) is None and super().provides_module(name)

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        """Import `name` as `importlib.import_module` does, preferring the modules of this scope."""
        if name.startswith("."):
            name = importlib.util.resolve_name(name, package)
        if name.startswith(f"{self.name}."):
            return self.load_module(name.removeprefix(f"{self.name}."))
        return self.load_module(name) if self.provides_module(name) else importlib.import_module(name)

    def load_module(self, name: str) -> ModuleType:
        """Import the scope's module `name`, even if a library has the same name."""
        self._record_import(name)
        with self._translate_errors():
            return importlib.import_module(self.qualify_name(name))

    def _handle_eager_import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if not level and not self.provides_module(name):
            module = builtins.__import__(name, globals, locals, fromlist, level)
            return self.importlib if module is importlib else module
        if fromlist == [] and not level and name not in sys.modules:
            # The C API, as called by `pickle.load`, takes the module from sys.modules[name].
            builtins.__import__(name)
        target = name if level else self.qualify_name(name)
        with self._translate_errors():
            module = builtins.__import__(target, globals, locals, fromlist, level)
        if _EXECUTING:
            imported = module.__name__.partition(".")[2] if level else name
            submodules = vars(module).get("__all__", ()) if "*" in (fromlist or ()) else fromlist or ()
            for imported_name in (imported, *(f"{imported}.{child}".lstrip(".") for child in submodules)):
                self._record_import(imported_name)
        if fromlist or level:
            return module
        top_level = name.partition(".")[0]
        while self._lazy_submodules.get(top_level):
            self.load_module(self._lazy_submodules[top_level].pop())
        if "." not in name:
            return sys.modules[target]
        # A loaded file, or a module that a worker has received, enters sys.modules without its parents.
        while "." in name:
            child = self.load_module(name)
            name, _, attribute = name.rpartition(".")
            vars(self.load_module(name)).setdefault(attribute, child)
        return self.load_module(name)

    def _handle_lazy_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """Return a lazy import of `name`. This is `__lazy_import__` for the code of this scope.

        Python resolves `lazy from` and lazy submodules through `sys.modules`, bypassing `__import__`.
        """
        if not level:
            if name == "importlib":
                return self._handle_eager_import(name, globals, locals, fromlist, level)
            if self.provides_module(name):
                if fromlist:
                    name = self.qualify_name(name)
                elif "." in name:
                    self._lazy_submodules[name.partition(".")[0]].append(name)
        return _create_lazy_import(name, globals, fromlist, level)

    @contextlib.contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Remove the scope's prefix from the `msg` and `name` of an `ImportError` raised in the block."""
        try:
            yield
        except ImportError as error:
            error.msg = str(error).replace(f"{self.name}.", "")
            error.name = error.name and error.name.removeprefix(f"{self.name}.")
            raise

    def create_spec(self, name: str) -> ModuleSpec | None:
        """Return the `ModuleSpec` of the scope's module `name`, or None if `name` has no source."""
        if (source := self.find_module_source(name)) is None:
            return None
        if source.path is not None and source.text is None:
            return importlib.util.spec_from_file_location(self.qualify_name(name), source.path)
        loader: Any = self  # typeshed requires a method that Python 3.15 removed.
        spec = ModuleSpec(self.qualify_name(name), loader, origin=source.path)
        spec.has_location = source.path is not None
        if source.package_directories is not None:
            spec.submodule_search_locations = list(source.package_directories)
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        """Return the partial module for `spec` if one exists, or a new module, with this scope's builtins."""
        module = self._partial_modules.pop(spec.name, None) or ModuleType(spec.name)
        vars(module)["__builtins__"] = self.builtins
        return module

    def exec_module(self, module: ModuleType) -> None:
        """Execute the source of `module`, and restore its previous non-dunder attributes unless reloading.

        Restoring preserves the identity of the values that a worker has unpickled into `module`.
        """
        name = module.__name__.partition(".")[2]
        source = self.sources[name]
        if source.path is None or source.text is None:
            return
        received = {key: value for key, value in vars(module).items() if not key.startswith("__")}
        is_reload = self.is_module_executed(name)
        with self.track_execution(name):
            exec(compile(source.text, source.path, "exec", dont_inherit=True), vars(module))
        if not is_reload:
            vars(module).update(received)

    def get_resource_reader(self, qualified_name: str) -> Any:
        """Return the `importlib.resources` reader of the scope's package `qualified_name`."""
        path = self.sources[qualified_name.partition(".")[2]].path
        return path and SourceFileLoader(qualified_name, path).get_resource_reader(None)

    def get_partial_module(self, name: str) -> ModuleType:
        """Return the module `name` without executing its source. A later import reuses its namespace."""
        qualified_name = self.qualify_name(name)
        if qualified_name in sys.modules:
            return sys.modules[qualified_name]
        if qualified_name not in self._partial_modules:
            spec = self.create_spec(name)
            assert spec is not None
            self._partial_modules[qualified_name] = importlib.util.module_from_spec(spec)
        return self._partial_modules[qualified_name]

    def is_module_executed(self, name: str) -> bool:
        """Return whether the source of the module `name` has run in this process."""
        return name in self._events

    def discard_module(self, name: str) -> None:
        """Remove the module `name` from the caches, so that the next import creates a new namespace."""
        for modules in (sys.modules, self._partial_modules):
            modules.pop(self.qualify_name(name), None)

    @contextlib.contextmanager
    def track_execution(self, name: str) -> Iterator[None]:
        """Attribute the block's imports, recorded objects and `sys.path` additions to the module `name`."""
        self._events[name] = []
        _EXECUTING.append((self, name))
        try:
            with self._capture_path_entries():
                yield
        finally:
            _EXECUTING.pop()

    def _record_import(self, name: str) -> None:
        if _EXECUTING and _EXECUTING[-1][0] is self:
            self._events[_EXECUTING[-1][1]].append(name)

    def list_recorded_objects(self, name: str) -> list[object]:
        """Return the values passed to `record_object` by the module `name` and its transitive imports."""
        visited = set()

        def visit_module(name: str) -> Iterator[object]:
            if name and name not in visited:
                visited.add(name)
                yield from visit_module(name.rpartition(".")[0])
                for event in self._events.get(name, ()):
                    yield from visit_module(event) if isinstance(event, str) else [event]

        return list(visit_module(name))


def record_object(value: object) -> None:
    """Append `value` to the recorded objects of the user module whose top level is executing.

    Do nothing if no user module is executing, or if the call comes from the top level of a demur module.
    """
    if not _EXECUTING:
        return
    scope, name = _EXECUTING[-1]
    for frame in _walk_stack():
        if frame.f_code.co_name == "<module>":
            module_name = str(frame.f_globals.get("__name__"))
            if module_name.startswith("demur."):
                return
            if get_module_scope(module_name):
                break
    scope._events[name].append(value)


def get_module_scope(qualified_name: object) -> ImportScope | None:
    """Return the scope of the module whose `__name__` is `qualified_name`, or None if it has no scope."""
    return _SCOPES.get(qualified_name.partition(".")[0]) if isinstance(qualified_name, str) else None


def _create_lazy_import(name: str, namespace: dict[str, Any], fromlist: Any = (), level: int = 0) -> Any:
    """Return a lazy import of `name`, created in a top-level frame with the globals `namespace`."""
    arguments = f"{name!r}, globals(), globals(), {fromlist!r}, {level}"
    return eval(f"__import__('builtins').__lazy_import__({arguments})", namespace)


def _restore_scope(
    name: str, directories: list[str], sources: dict[str, ModuleSource], is_scoped: dict[str, bool]
) -> ImportScope:
    scope = _SCOPES.get(name) or ImportScope(directories, name)
    scope.sources = sources | scope.sources
    scope._is_scoped = is_scoped | scope._is_scoped
    return scope


def _walk_stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def _find_calling_scope(name: str) -> ImportScope | None:
    """Return the scope of the innermost user frame if that scope provides the module `name`, or else None."""
    scopes = (get_module_scope(frame.f_globals.get("__name__")) for frame in _walk_stack())
    scope = next(filter(None, scopes), None)
    return scope if scope and scope.provides_module(name) and scope.find_module_source(name) else None


class _ScopedImportlib(ModuleType):
    """A proxy for `importlib` whose `import_module` and `__import__` resolve names in an `ImportScope`."""

    def __init__(self, scope: ImportScope) -> None:
        super().__init__("importlib")
        self.import_module, self.__import__ = scope.import_module, scope._handle_eager_import
        self.__spec__, self.__package__ = importlib.__spec__, importlib.__package__
        self._scope = scope

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self._scope, "importlib")


class _ForwardingModule(ModuleType):
    """A proxy in `sys.modules` for a user module that a library, such as pickle, imports by name.

    Each attribute comes from the scope of the calling code, so that one entry serves every scope.
    """

    def __getattribute__(self, attribute: str) -> Any:
        name = super().__getattribute__("__name__")
        if attribute not in ("__name__", "__class__", "__dict__") and (scope := _find_calling_scope(name)):
            return getattr(scope.load_module(name), attribute)
        return super().__getattribute__(attribute)


class _ScopeFinder:
    """The first finder on `sys.meta_path`, which finds the modules inside the package of each scope."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        scope = get_module_scope(name)
        if scope is not None:
            return scope.create_spec(name.partition(".")[2])
        is_forwarded = type(sys.modules.get(name.rpartition(".")[0])) is _ForwardingModule
        return _ForwardingFinder().find_spec(name, path) if is_forwarded else None


class _ForwardingFinder:
    """The last finder on `sys.meta_path`, which returns a `_ForwardingModule` spec for a user's module.

    It applies when a library that scoped code has called imports the user's module by its unqualified name.
    """

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if _find_calling_scope(name) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return ModuleType(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        module.__class__ = _ForwardingModule


@functools.cache
def _install_finders() -> None:
    sys.meta_path.insert(0, _ScopeFinder())
    sys.meta_path.append(_ForwardingFinder())
