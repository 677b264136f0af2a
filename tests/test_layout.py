"""Tests that no module imports a higher layer or forms an import cycle, and the trusted base is closed."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["internal", "learners", "symbolic", "counterexamples", "properties", "claims", "app"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.py")
}
SOURCE_PACKAGES = ("claims.thesis.", "claims.paper.", "claims.ours.")


def resolve_module(name):
    """Return the key in MODULES of the module that provides the dotted `name`, or None for a library."""
    top, *parts = name.split(".")
    if top != "demur":
        return None
    parts = parts if parts and parts[0] in LAYERS else ["app", *parts]
    while ".".join(parts) not in MODULES:
        parts.pop()
    return ".".join(parts)


@cache
def list_imports(module, include_lazy=True):
    """Return the demur modules that `module` imports. Lazy imports count only if `include_lazy` is true."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom) and (include_lazy or not node.is_lazy):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {resolve_module(prefix + alias.name) for alias in node.names}
    return names - {None, module}


def get_layer_index(module):
    return LAYERS.index(module.partition(".")[0])


def test_modules_do_not_import_higher_layers():
    """Check that no module imports a higher layer, except `SOURCE_PACKAGES` importing `app.language`.

    The bundled claims use the same public language as users' files.
    """
    upward = {
        (module, imported)
        for module in MODULES
        for imported in list_imports(module)
        if get_layer_index(imported) > get_layer_index(module)
    }
    assert {imported for _, imported in upward} == {"app.language"}
    assert [module for module, _ in upward if not module.startswith(SOURCE_PACKAGES)] == []


def test_modules_have_no_import_cycle():
    graph = {module: list_imports(module, include_lazy=False) for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.parametrize("layer", LAYERS)
def test_the_subpackages_of_a_layer_have_no_import_cycle(layer):
    def get_subpackage(module):
        name = ".".join(module.split(".")[:2])
        return name if name.startswith(f"{layer}.") and MODULES[name].name == "__init__.py" else None

    graph = {}
    for module in filter(get_subpackage, MODULES):
        imported = set(map(get_subpackage, list_imports(module))) - {None, get_subpackage(module)}
        graph.setdefault(get_subpackage(module), set()).update(imported)
    assert set(TopologicalSorter(graph).static_order()) >= graph.keys()


def test_the_kernel_imports_exactly_the_documented_trusted_base():
    section = (ROOT / "docs/verdicts.md").read_text(encoding="utf-8").split("## The trusted base")[1]
    rows = re.findall(r"^\| `([\w/]+)/` \| ([^|]+) \|", section.split("\n## ")[0], re.M)
    documented = {
        f"{directory.replace('/', '.')}.{name}"
        for directory, names in rows
        for name in re.findall(r"\w+", names)
    }
    reached, pending = set(), {"symbolic.kernel"}
    while pending:
        reached |= pending
        pending = {imported for module in pending for imported in list_imports(module)} - reached
    assert reached == documented
