"""The concept classes. Each is a frozen, hashable value whose fields are its keys in a scenario file."""

import dataclasses
import importlib
import pkgutil

from demur.learners.classes.base import ConceptClass, VersionSpace
from demur.learners.classes.boxes import Boxes
from demur.learners.classes.custom import CustomClass
from demur.learners.classes.finite import Finite
from demur.learners.classes.halfplanes import HalfPlanes
from demur.learners.classes.halfspaces import HalfSpaces
from demur.learners.classes.line import Intervals, IntervalUnions, Thresholds
from demur.learners.classes.trees import Paths, Tree


def _discover_classes() -> dict[str, type[ConceptClass]]:
    """Return the concept classes of this package's modules that declare a `kind`, keyed by `kind`."""
    modules = [importlib.import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__)]
    return {
        member.kind: member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, ConceptClass)
        and "kind" in vars(member)
        and member is not CustomClass
    }


KINDS = _discover_classes()

CLASS_KEYS = {
    field.name: field.metadata
    for concept_class in KINDS.values()
    for field in dataclasses.fields(concept_class)  # type: ignore[arg-type]
}
"""Every field of a built-in class. Its metadata may hold the `metavar` and `help` of its flag."""

__all__ = [
    "CLASS_KEYS", "KINDS", "Boxes", "ConceptClass", "CustomClass", "Finite", "HalfPlanes", "HalfSpaces",
    "IntervalUnions", "Intervals", "Paths", "Thresholds", "Tree", "VersionSpace",
]  # fmt: skip
