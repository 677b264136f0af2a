"""Serializes functions and values for workers, together with the user's code that a worker cannot import."""

import annotationlib
import builtins
import contextlib
import dis
import functools
import importlib.util
import io
import marshal
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, TypeAliasType, TypeVar

import cloudpickle

from demur.internal.import_scope import ImportScope, get_module_scope
from demur.internal.shared_pickle import get_shared_object
from demur.internal.user_code import is_user_file

_CACHED_FUNCTION = type(functools.cache(len))
_MODULE_ATTRIBUTES = ("__name__", "__package__", "__path__", "__file__")
_UNSENT_GLOBALS = {"__builtins__", "__spec__", "__loader__", "__annotate__", "__annotations__"}
_FUNCTION_ATTRIBUTES = ("__name__", "__qualname__", "__module__", "__doc__", "__defaults__", "__kwdefaults__")


def serialize_job(value: Any) -> tuple[bytes, list[Any]]:
    """Return the payload of `value` for `deserialize_job`, and the user classes and functions in `value`."""
    file = io.BytesIO()
    pickler = _JobPickler(file)
    try:
        pickler.dump(value)
        user_code = list(pickler.user_code)
        pickler.dump(user_code)
    finally:
        for module in pickler.registered_modules:
            cloudpickle.unregister_pickle_by_value(module)
    # The scopes come first, since unpickling the value may import from them.
    return pickle.dumps(list(pickler.scopes)) + file.getvalue(), user_code


def deserialize_job(payload: bytes) -> tuple[Any, list[Any]]:
    """Return the value in `payload`, and this process's copies of the user's classes and functions.

    The copies are in the order in which `serialize_job` returned the originals.
    """
    file = io.BytesIO(payload)
    pickle.load(file)
    unpickler = _JobUnpickler(file)
    value, user_code = unpickler.load(), unpickler.load()
    for item in user_code:
        # An import inside a function must yield the class that was sent, not a second definition of it.
        is_top_level_class = isinstance(item, type) and item.__qualname__.isidentifier()
        if is_top_level_class and (scope := get_module_scope(item.__module__)):
            _get_scoped_globals(scope, item.__module__).setdefault(item.__qualname__, item)
    return value, user_code


def serialize_reply(value: Any, user_code: Sequence[Any]) -> bytes:
    """Return a pickle of `value` for `load_shared_pickle`, with the items of `user_code` stored by index."""
    file = io.BytesIO()
    pickler = _ReplyPickler(file)
    pickler.indices = {id(item): index for index, item in enumerate(user_code)}
    pickler.dump(value)
    return file.getvalue()


class _Call:
    """An object whose pickle is loaded as the result of `function(*arguments)`."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.reduced


class _CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler with a custom reducer for functions.

    The reducer of cloudpickle fails on lazy imports and on unresolvable annotations.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.scopes: dict[ImportScope, None] = {}
        self._namespaces: dict[int, object] = {}

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) is CodeType:  # cloudpickle would drop the file name, which error messages need.
            return marshal.loads, (marshal.dumps(obj),)
        if type(obj) is FunctionType and not _is_importable_function(obj):
            return self.reduce_function(obj)
        if type(obj) is annotationlib.ForwardRef:
            return annotationlib.ForwardRef, (obj.__forward_arg__,)
        if type(obj) is TypeVar:
            try:
                _ = obj.__bound__, obj.__constraints__
            except NameError:
                return TypeVar, (obj.__name__,)
        return super().reducer_override(obj)

    def reduce_function(self, function: FunctionType) -> tuple[Any, ...]:
        """Return a reduce value that rebuilds `function` with the globals that its code reads."""
        namespace = function.__globals__
        if scope := get_module_scope(namespace.get("__name__")):
            self.scopes[scope] = None
            initial: object = _Call(_get_scoped_globals, scope, namespace["__name__"])
        else:
            initial = {key: namespace[key] for key in _MODULE_ATTRIBUTES if key in namespace}
        global_names, attribute_names = _list_names(function.__code__)
        used_globals = _resolve_globals(namespace, global_names)
        cells = {}
        for index, cell in enumerate(function.__closure__ or ()):
            with contextlib.suppress(ValueError):  # The cell is empty.
                cells[index] = cell.cell_contents
        attributes = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
        attributes["__annotations__"] = _get_annotations(function)
        submodules = list(_find_submodules([*used_globals.values(), *cells.values()], attribute_names))
        # Functions that share a variable share its cell, which is filled later as it may refer to them.
        closure = tuple(
            self._namespaces.setdefault(id(cell), _Call(_create_cell)) for cell in function.__closure__ or ()
        )
        arguments = (function.__code__, self._namespaces.setdefault(id(namespace), initial), closure)
        state = (used_globals, cells, attributes | vars(function), submodules)
        return _create_function, arguments, state, None, None, _set_function_state


class _JobPickler(_CodePickler):
    """A pickler that serializes the user's classes, functions and modules by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.user_code: list[Any] = []
        self.registered_modules: list[ModuleType] = []

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType):
            if not _is_user_module(obj):
                return obj.__reduce__() if "__reduce__" in vars(type(obj)) else NotImplemented
            self.user_code.append(obj)
            return self._reduce_module(obj)
        if isinstance(obj, type | FunctionType | _CACHED_FUNCTION | TypeAliasType):
            module = sys.modules.get(obj.__module__ or "")
            if module is not None and _is_user_module(module):
                return self._reduce_user_code(obj, module)
        return super().reducer_override(obj)

    def _reduce_user_code(self, obj: Any, module: ModuleType) -> Any:
        if scope := get_module_scope(module.__name__):
            self.scopes[scope] = None
        if isinstance(obj, _CACHED_FUNCTION):  # cloudpickle would send only its name.
            return _create_cached_function, (obj.__wrapped__, obj.cache_parameters())
        if isinstance(obj, TypeAliasType):  # Its value may be recursive or unresolvable.
            return TypeAliasType, (obj.__name__, Any)
        self.user_code.append(obj)
        if isinstance(obj, FunctionType):
            return self.reduce_function(obj)
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            self.registered_modules.append(module)
        return super().reducer_override(obj)

    def _reduce_module(self, module: ModuleType) -> tuple[Any, ...]:
        if scope := get_module_scope(module.__name__):
            self.scopes[scope] = None
        state = _resolve_globals(vars(module), [name for name in vars(module) if name not in _UNSENT_GLOBALS])
        return _create_module, (scope, module.__name__), state, None, None, _set_module_state


class _JobUnpickler(pickle.Unpickler):
    def find_class(self, module_name: str, name: str) -> Any:
        """Return the global `name` of `module_name`, first executing a user module that lacks `name`.

        A module that was serialized by value lacks the objects that are pickled only by name.
        """
        scope, module = get_module_scope(module_name), sys.modules.get(module_name)
        if scope and module and name.partition(".")[0] not in vars(module):
            scope.exec_module(module)
        return super().find_class(module_name, name)


class _ReplyPickler(_CodePickler):
    indices: dict[int, int]

    def reducer_override(self, obj: Any) -> Any:
        index = self.indices.get(id(obj))
        return super().reducer_override(obj) if index is None else (get_shared_object, (index,))


def _is_user_module(module: ModuleType) -> bool:
    name, file = vars(module).get("__name__"), vars(module).get("__file__")
    if get_module_scope(name):
        return file is None or file.endswith(".py")
    return name == "__main__" or (isinstance(file, str) and file.endswith(".py") and is_user_file(file))


def _is_importable_function(function: FunctionType) -> bool:
    """Return whether pickle finds `function` under its qualified name."""
    value: object = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        value = getattr(value, name, None)
    return value is function


@functools.cache
def _list_names(code: CodeType) -> tuple[tuple[str, ...], frozenset[str]]:
    """Return the global names that `code` and its nested code use, and all names including attributes."""
    operations = ("LOAD_GLOBAL", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
    global_names = [
        instruction.argval for instruction in dis.get_instructions(code) if instruction.opname in operations
    ]
    all_names = set(code.co_names)
    for constant in code.co_consts:
        if type(constant) is CodeType:
            nested_globals, nested_names = _list_names(constant)
            global_names += nested_globals
            all_names |= nested_names
    return tuple(dict.fromkeys(global_names)), frozenset(all_names)


def _resolve_globals(namespace: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Return the values of `names` in `namespace`, with lazy imports resolved."""
    values = {}
    for name in names:
        if name in namespace:
            value = namespace[name]
            try:
                values[name] = value.resolve() if type(value) is LazyImportType else value
            except ImportError as error:  # An optional dependency fails only where it is used.
                values[name] = _Call(_create_failing_import, error.name or name)
    return values


def _create_failing_import(module_name: str) -> Any:
    """Return a lazy import from `module_name` that raises `ImportError` when it is resolved."""
    namespace: dict[str, Any] = {}
    exec(f"lazy from {module_name} import __unresolved__ as value", namespace)
    return namespace["value"]


def _find_submodules(values: Iterable[Any], names: frozenset[str]) -> Iterator[ModuleType]:
    """Yield the submodules, such as `xml.dom`, that are reachable from `values` by the attributes `names`."""
    for package in values:
        if type(package) is ModuleType and "__path__" in vars(package):
            for name in sorted(names):
                qualified_name = f"{package.__name__}.{name}"
                if name not in vars(package) and qualified_name not in sys.modules:
                    with contextlib.suppress(ImportError):
                        if importlib.util.find_spec(qualified_name):
                            getattr(package, name, None)  # Resolves a pending `lazy import package.name`.
                if submodule := sys.modules.get(qualified_name):
                    yield submodule
                    yield from _find_submodules([submodule], names - {name})


def _get_annotations(function: FunctionType) -> dict[str, Any]:
    """Return the annotations of `function`, all as strings if evaluating any annotation raises."""
    try:
        return annotationlib.get_annotations(function)
    except Exception:
        return annotationlib.get_annotations(function, format=annotationlib.Format.STRING)


def _get_scoped_globals(scope: ImportScope, qualified_name: str) -> dict[str, Any]:
    return vars(scope.get_partial_module(qualified_name.partition(".")[2]))


def _create_cell() -> CellType:
    return CellType()


def _create_function(code: CodeType, namespace: dict[str, Any], cells: tuple[CellType, ...]) -> FunctionType:
    namespace.setdefault("__builtins__", vars(builtins))
    return FunctionType(code, namespace, closure=cells)


def _set_function_state(function: FunctionType, state: tuple[Any, ...]) -> None:
    used_globals, cells, attributes, _ = state
    function.__globals__.update(used_globals)
    for index, cell in enumerate(function.__closure__ or ()):
        if index in cells:
            cell.cell_contents = cells[index]
    for name, value in attributes.items():
        setattr(function, name, value)


def _create_cached_function(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _create_module(scope: ImportScope | None, name: str) -> ModuleType:
    if scope is None:
        return ModuleType(name)
    return sys.modules.setdefault(name, scope.get_partial_module(name.partition(".")[2]))


def _set_module_state(module: ModuleType, state: dict[str, Any]) -> None:
    vars(module).update(state)
