"""Types and helpers that the realizable learners share."""

from fractions import Fraction

from demur.learners.classes import ConceptClass, VersionSpace
from demur.learners.classes.base import LiteralVersionSpace

type Figures = dict[str, int | Fraction]
"""The quantities that determine a prediction, keyed by their symbols in the source."""


def create_version_space(concepts: ConceptClass, literal: bool) -> VersionSpace:
    return LiteralVersionSpace(concepts) if literal else concepts.create_version_space()
