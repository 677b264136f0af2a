"""Reads the signatures of users' functions."""

import annotationlib
import inspect
from collections.abc import Callable
from typing import Any


def get_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature of `function` with string annotations, which may name unimported types."""
    return inspect.signature(function, annotation_format=annotationlib.Format.STRING)
