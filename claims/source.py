"""The sources of the bundled claims. Each is a subpackage of `demur.claims` that defines `SOURCE`."""

import functools
import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass

import demur.claims


@dataclass(frozen=True)
class Typo:
    """A misprint at `location` in a source, with its `correction`. It is reported without a verdict."""

    location: str
    correction: str


@dataclass(frozen=True)
class Source:
    prefix: str
    """The part of the source's claim ids before the first slash."""
    citation: str | None
    """The reference that reports print, or None for this project's own results."""
    typos: tuple[Typo, ...] = ()
    rank: int = 50
    """Sources are checked and listed by ascending rank, then by prefix."""


@functools.cache
def discover_sources() -> Mapping[str, Source]:
    """Return each `Source` by its package name, sorted by `rank` and `prefix`. No claim is imported."""
    modules = pkgutil.iter_modules(demur.claims.__path__, "demur.claims.")
    packages = [importlib.import_module(module.name) for module in modules if module.ispkg]
    sources = {package.__name__: package.SOURCE for package in packages if hasattr(package, "SOURCE")}
    return dict(sorted(sources.items(), key=lambda item: (item[1].rank, item[1].prefix)))
