"""Applies matplotlib's default settings temporarily, without changing the user's configuration."""

import contextlib
import functools
import importlib
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
lazy import tempfile

_SETTINGS = {"svg.hashsalt": "demur", "text.parse_math": False}


@functools.cache
def _import_matplotlib() -> ModuleType:
    """Import matplotlib with the user's configuration, or without that configuration on `ValueError`.

    The import raises `ValueError` for an unknown MPLBACKEND, and for a matplotlibrc that is not UTF-8.
    """
    with contextlib.suppress(ValueError):
        return importlib.import_module("matplotlib")
    for name in [name for name in sys.modules if name.startswith("matplotlib.")]:
        del sys.modules[name]  # They refer to the package object whose import failed.
    with contextlib.ExitStack() as stack:
        if (backend := os.environ.pop("MPLBACKEND", None)) is not None:
            stack.callback(os.environ.update, MPLBACKEND=backend)
        # A matplotlibrc in the working directory takes precedence over every other.
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        Path(directory, "matplotlibrc").touch()
        stack.enter_context(contextlib.chdir(directory))
        return importlib.import_module("matplotlib")


@contextlib.contextmanager
def use_default_style(settings: Mapping[str, object] | None = None) -> Iterator[None]:
    """Apply matplotlib's default settings, overridden by `settings`, within the block.

    Import matplotlib's modules only inside the block. A glyph that the font lacks is drawn as a box, without
    a warning.
    """
    matplotlib = _import_matplotlib()
    # Reading "backend" would import pyplot and select one. Saving a `Figure` needs none.
    defaults = {
        key: matplotlib.rcParamsDefault[key] for key in matplotlib.rcParamsDefault if key != "backend"
    }
    with matplotlib.rc_context(defaults | _SETTINGS | dict(settings or {})), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield
