"""Tests that the imports of user files are isolated by directory, in this process and on workers."""

import os
import pickle
import random
import sys
from types import ModuleType

import pytest

import demur
from demur.claims.engine.discovery import collect_claims
from demur.counterexamples.store import BUNDLED_DIRECTORY
from demur.internal.errors import InputError
from demur.internal.loader import load_module, load_object
from demur.internal.parallel.ordered_map import map_in_order

DIRECTORY_PREAMBLE = "import os, sys\nHERE = os.path.dirname(__file__)\n"
IMPORT_STYLES = {
    "plain": "import rule\ndef get(): return rule.VALUE",
    "star": "from rule import *\ndef get(): return VALUE",
    "in_function": "def get():\n    import rule\n    return rule.VALUE",
    "helper_of_helper": "import indirect\ndef get(): return indirect.get()",
    "package": "import package.rule\ndef get(): return package.rule.VALUE",
    "package_alias": "import package.rule as r\ndef get(): return r.VALUE",
    "late_package": "def get():\n    from package import relative\n    return relative.VALUE",
    "early_and_late": "import package.rule as early\n"
    "def get():\n    import package.rule\n    return package.rule is early and early.VALUE",
    "namespace": "from namespace import rule\ndef get(): return rule.VALUE",
    "late_namespace": "def get():\n    import namespace.rule\n    return namespace.rule.VALUE",
    "relative": "from . import rule\ndef get(): return rule.VALUE",
    "late_relative": "def get():\n    from .rule import VALUE\n    return VALUE",
    "lazy": "lazy import rule\ndef get(): return rule.VALUE",
    "lazy_from": "lazy from rule import VALUE\ndef get(): return VALUE",
    "lazy_submodules": "lazy import package.rule\nlazy import package.relative\n"
    "def get(): return max(package.rule.VALUE, package.relative.VALUE)",
    "lazy_alias": "lazy import package.rule as r\ndef get(): return r.VALUE",
    "import_module": "import importlib\ndef get(): return importlib.import_module('ru' + 'le').VALUE",
    "from_importlib": "lazy from importlib import import_module\n"
    "def get(name='rule'): return import_module(f'package.{name}').VALUE",
    "dunder": "def get(): return __import__('rule').VALUE",
    "by_library": "import pkgutil, rule\ndef get(): return pkgutil.resolve_name('rule:VALUE')",
    "unpickled": "import pickle, package.rule\ndef get(): return pickle.loads(b'cpackage.rule\\nVALUE\\n.')",
    "path_insert": DIRECTORY_PREAMBLE
    + "sys.path.insert(0, HERE + '/lib')\ndef get():\n    import extra\n    return extra.VALUE",
    "path_append": DIRECTORY_PREAMBLE
    + "sys.path.append(HERE + '/lib')\nimport extra\ndef get(): return extra.VALUE",
    "circular": "import ping\ndef get(): return ping.pong.ping.VALUE",
}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def write_project(directory, value):
    modules = ("rule.py", "package/rule.py", "namespace/rule.py", "lib/extra.py")
    write_files(directory, dict.fromkeys(modules, f"VALUE = {value}"))
    write_files(directory, {f"{style}_.py": text for style, text in IMPORT_STYLES.items()})
    write_files(
        directory,
        {
            "indirect.py": "def get():\n    import rule\n    return rule.VALUE",
            "package/__init__.py": "",
            "package/relative.py": "from .rule import VALUE",
            "ping.py": f"import pong\nVALUE = {value}",
            "pong.py": "import ping",
        },
    )


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster.scheduler_address


def call_in_workers(functions, **options):
    def call_functions(_):
        return [function() for function in functions], os.getpid()

    results = list(map_in_order(call_functions, range(2), workers=2, warm_up=0, **options))
    assert os.getpid() not in {process_id for _, process_id in results}
    return results[0][0]


@pytest.mark.parametrize("style", IMPORT_STYLES)
def test_imports_are_isolated_per_directory_and_reloaded_after_edits(tmp_path, style):
    write_project(tmp_path / "old", 1)
    write_project(tmp_path / "new", 2)
    old, new = (load_object(f"{name}/{style}_.py:get") for name in ("old", "new"))
    assert [old(), new(), old(), new()] == [1, 2, 1, 2]
    assert load_object(f"old/{style}_.py:get") is old

    times = {path: path.stat().st_mtime_ns for path in (tmp_path / "old").rglob("*.py")}
    write_project(tmp_path / "old", 3)
    for path, time in times.items():
        os.utime(path, ns=(time, time))
    assert [load_object(f"old/{style}_.py:get")(), new()] == [3, 2]


@pytest.mark.parametrize("backend", ["local", "dask"])
def test_workers_load_serialized_modules_without_source_files(tmp_path, backend, request):
    options = {"scheduler": request.getfixturevalue("scheduler")} if backend == "dask" else {}
    for first_value in (1, 3) if options else (1,):
        functions, expected = [], []
        for value, style in ((value, style) for value in (0, 1) for style in IMPORT_STYLES):
            directory = tmp_path / "projects" / f"{style}{value}"
            write_project(directory, first_value + value)
            module = load_module(directory / f"{style}_.py")
            module.__loader__.read_reachable_sources()
            functions.append(module.get)
            expected.append(first_value + value)
        (tmp_path / "projects").rename(tmp_path / f"moved{first_value}")
        assert call_in_workers(functions, **options) == expected


@pytest.mark.parametrize("style", ["plain", "lazy_from", "import_module"])
def test_host_module_does_not_shadow_sibling_module(tmp_path, monkeypatch, style):
    write_project(tmp_path, 1)
    other = ModuleType("rule")
    other.VALUE = 2
    monkeypatch.setitem(sys.modules, "rule", other)
    assert load_object(f"{style}_.py:get")() == 1
    assert sys.modules["rule"] is other


def test_file_cannot_import_sibling_module_of_another_directory(tmp_path):
    write_files(tmp_path, {"a/only_a.py": "", "a/f.py": "import only_a", "b/f.py": "import only_a"})
    load_module("a/f.py")
    with pytest.raises(InputError, match=r"b/f\.py, line 1: .*No module named 'only_a'"):
        load_module("b/f.py")


def test_sibling_files_that_edit_sys_path_get_separate_modules(tmp_path):
    for name in "ab":
        text = f"{DIRECTORY_PREAMBLE}sys.path.append(HERE + '/{name}')\nfrom rule import VALUE"
        write_files(tmp_path, {f"use_{name}.py": text, f"{name}/rule.py": f"VALUE = '{name}'"})
    assert [load_object(f"use_{name}.py:VALUE") for name in "ab"] == ["a", "b"]


def test_sibling_modules_do_not_shadow_stdlib_or_wrapped_library(tmp_path):
    text = "import random, numpy, click"
    write_files(tmp_path, {"random.py": "1 / 0", "numpy.py": text, "click/data.txt": ""})
    module = load_module("numpy.py")
    assert [module.random, module.numpy, module.click] == [random, sys.modules["numpy"], sys.modules["click"]]


def test_library_installed_in_user_directory_is_imported_normally(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    files = {"f.py": "import vendored", "vendored.py": "", "other-1.dist-info/RECORD": "vendored.py,,"}
    write_files(tmp_path, files)
    assert load_object("f.py:vendored") is sys.modules.pop("vendored")


def test_new_optional_module_invalidates_scope(tmp_path):
    write_files(
        tmp_path, {"f.py": "try:\n    from optional import VALUE\nexcept ImportError:\n    VALUE = 0"}
    )
    assert load_object("f.py:VALUE") == 0
    write_files(tmp_path, {"optional.py": "VALUE = 1"})
    assert load_object("f.py:VALUE") == 1


def test_class_shared_by_sibling_modules_pickles_and_preserves_identity_on_workers(tmp_path):
    late = "def is_shared():\n    import shape\n    return shape.Shape is Shape"
    write_files(
        tmp_path,
        {
            "shape.py": "class Shape: ...",
            "a.py": "from shape import Shape",
            "b.py": f"from a import *\n{late}",
        },
    )
    shape = load_object("a.py:Shape")
    assert load_object("b.py:Shape") is shape is load_object("shape.py:Shape")
    assert type(pickle.loads(pickle.dumps(shape()))) is shape
    assert call_in_workers([load_object("b.py:is_shared")]) == [True]


@pytest.mark.parametrize("initializer", ["from .inner.mine import Outer", None])
def test_module_references_and_relative_imports_resolve(tmp_path, initializer):
    write_files(
        tmp_path,
        {
            "project/rule.py": "VALUE = 7",
            "project/inner/mine.py": "from ..rule import VALUE\nclass Outer:\n    value = VALUE",
        },
    )
    if initializer:
        write_files(tmp_path, {"project/__init__.py": initializer, "project/inner/__init__.py": ""})
    assert load_object("project.inner.mine:Outer.value") == 7
    assert load_object("project/inner/mine.py:Outer.value") == 7
    assert load_object("random:Random") is random.Random
    for reference, message in [
        ("project.other:X", "no module project.other"),
        ("absent:X", "no module absent"),
        ("project.rule:X", "name 'X'"),
        ("json.absent:X", "No module named 'json.absent'"),
    ]:
        with pytest.raises(InputError, match=message):
            load_object(reference)


def test_package_data_is_readable(tmp_path):
    text = "from importlib.resources import files\nimport package\n"
    text += "VALUE = [files(anchor).joinpath('data.txt').read_text() for anchor in (package, 'package')]"
    write_files(tmp_path, {"f.py": text, "package/__init__.py": "", "package/data.txt": "x"})
    assert load_object("f.py:VALUE") == ["x", "x"]


MODERN_LEARNER = """
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
lazy import statistics
lazy import xml.dom.minidom
lazy import xml.sax.saxutils
lazy import not_installed
if TYPE_CHECKING:
    from fractions import Fraction
type Points = list[Fraction]

class Pair(NamedTuple):
    x: Fraction
    y: int

@dataclass
class Learner[T: Fraction]:
    alpha: Fraction = 1
    def predict(self, x: Fraction, others: Points = ()) -> int | None:
        try:
            return not_installed.predict(x)
        except ImportError:
            assert xml.dom.minidom.Node and xml.sax.saxutils.escape
            return statistics.mode(Pair(1, 1))
    def update(self, x: T, y: int): ...

def play(): return Learner().predict(0)
"""


def test_lazy_imports_and_unresolvable_annotations_are_serialized_to_workers(tmp_path):
    write_files(tmp_path, {"mine.py": MODERN_LEARNER})
    assert call_in_workers([load_object("mine.py:play")]) == [1]
    game = demur.run(concepts="thresholds", learner="mine:Learner", alpha=2, rounds=[[0.5, 1]])
    assert list(game.predictions) == [1]


LANGUAGE_FEATURES = """
import abc, contextlib, enum, functools, logging, typing
LOG = logging.getLogger(__name__)
Size = typing.NewType("Size", int)
count: Unknown = 0
class Color(enum.Enum):
    RED = 1
class Base(abc.ABC):
    __slots__ = ()
    @abc.abstractmethod
    def get(self): return Color.RED.value
class Child(Base):
    @functools.cached_property
    def size(self): return Size(super().get())
    def get(self): return self.size
@contextlib.contextmanager
def increment():
    global count
    count += 1
    yield
def create_counter():
    total = 0
    def add(step=1, *, scale=1):
        nonlocal total
        total += step * scale
    return add, lambda: total
add, get_total = create_counter()
def run():
    with increment():
        add()
    class Local:
        name = LOG.name.rpartition(".")[2]
    return Child().get(), count, get_total(), Local.name
"""


def test_globals_closures_and_classes_preserve_semantics_on_workers(tmp_path):
    write_files(tmp_path, {"rule.py": LANGUAGE_FEATURES, "f.py": "import rule\ndef run(): return rule.run()"})
    assert call_in_workers([load_object("f.py:run")]) == [(1, 1, 1, "rule")]


CLAIMS = "from demur.language import *\nn = variable('n', INT)\n"


def collect_ids(*selectors):
    entries, errors = collect_claims(selectors)
    assert not errors
    return [entry.claim.id for entry in entries]


def test_every_claim_of_a_file_and_its_helpers_is_collected_on_each_load(tmp_path):
    write_files(
        tmp_path,
        {
            "deep.py": CLAIMS + "claim('deep', then=n <= 1)",
            "helper.py": CLAIMS + "import deep\n_hidden = claim('paper/mine', then=n <= 2)\n"
            "def make(k): return claim(f'made-{k}', then=n <= k)",
            "a.py": "from helper import *\nfrom demur.claims.thesis.lemma_2_31 import *\n"
            "def run():\n    make(3), make(3)\nrun()\nclass Holder:\n    held = make(4)",
            "b.py": "def run():\n    import helper\nrun()",
            "c.py": "import a",
        },
    )
    expected = ["deep", "paper/mine", "made-3", "made-4"]
    for _ in range(2):
        assert collect_ids("a.py") == collect_ids("c.py", "a.py", "b.py") == collect_ids("a:") == expected
        assert collect_ids("b.py") == expected[:2]
    assert collect_ids("a:made-3") == ["made-3"]
    assert {result.verdict for result in demur.check("a.py", workers=1)} == {"refuted"}


def test_module_error_propagates_to_importing_file(tmp_path):
    write_files(tmp_path, {"a.py": CLAIMS + "claim('a', then=n <= n)\n1 / 0", "b.py": "import a"})
    assert [len(collect_claims([name])[1]) for name in ("a.py", "b.py", "a.py")] == [1, 1, 1]


def test_user_claim_with_bundled_id_does_not_load_bundled_fixture(tmp_path):
    write_files(tmp_path, {"a.py": CLAIMS + "claim('paper/theorem-1/last-sum', then=n <= n + 1)"})
    [result] = demur.check("a.py")
    assert (result.verdict, result.counterexample) == ("proved", None)
    [fixture] = BUNDLED_DIRECTORY.glob("paper-theorem-1-last-sum-*")
    assert demur.replay(fixture, claims=["a.py"])[0].violates


def test_derived_claims_are_collected_once_from_a_function(tmp_path):
    text = CLAIMS + "def run():\n    F = the_class('thresholds')\n"
    text += "    derive('d', F, the_learner('disagreement', F), attackable=2)\nrun()"
    write_files(tmp_path, {"a.py": text})
    assert sorted(collect_ids("a.py")) == ["d/abstentions", "d/attackable", "d/repeats"]


def test_claims_use_their_own_helper_on_dask(tmp_path, scheduler):
    for name, step in (("old", 1), ("new", -1)):
        text = CLAIMS + f"from rule import STEP\nclaim('{name}', then=n <= n + STEP)"
        write_files(tmp_path / name, {"p.py": text, "rule.py": f"STEP = {step}"})
    results = demur.check("old/p.py", "new/p.py", scheduler=scheduler, workers=1)
    assert [result.verdict for result in results] == ["proved", "refuted"]
