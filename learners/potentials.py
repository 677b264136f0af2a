"""The potentials of the mistake bounds, which depend on the history and not on the learner.

`add(x, y)` returns the round's charge to the potential, as defined by each class. Unless `exempt` was true
before the call, the charge of a mistake must be at least α (for votes: more than α). `value` is the current
potential. Examples must be realizable.
"""

from typing import Any

from demur.internal.copyable import Copyable
from demur.learners.classes import Boxes, ConceptClass
from demur.learners.incremental.box_witnesses import SortedEvidence
from demur.learners.incremental.gamma import create_incremental_estimate
from demur.learners.incremental.votes import create_vote_counter
from demur.learners.reference_labelling import resolve_labelling
from demur.learners.types import Label, Point


class Gamma(Copyable):
    """The potential γₜ. In round t, `add` returns γₜ₋₁ + 1 − γₜ (thesis, Lemma 2.30)."""

    _mutable = ("_estimate",)

    def __init__(self, concepts: ConceptClass, reference: Any = None) -> None:
        self._estimate = create_incremental_estimate(concepts, resolve_labelling(concepts, reference))
        self.value, self.exempt = 0, False

    def add(self, x: Point, y: Label) -> int:
        self._estimate.add(x, y)
        before, self.value = self.value, self._estimate.compute_size()
        return before + 1 - self.value


class EvidenceRetired(Copyable):
    """The number of (round, coordinate) pairs that positives have removed from the live evidence.

    A pair (s, i) is removed when the bounding box's interval on axis i grows to contain coordinate i of round
    s (thesis, Theorem 2.37). `add` returns the number of pairs removed in the round.
    """

    _mutable = ("_evidence",)

    def __init__(self, concepts: Boxes) -> None:
        self._evidence = SortedEvidence(concepts.dimension)
        self.value, self.exempt = 0, True

    def add(self, x: Point, y: Label) -> int:
        before = self._evidence.count_live_pairs() if y else 0
        self._evidence.add(x, y)
        retired = before - self._evidence.count_live_pairs() if y else 0
        self.value += retired
        self.exempt &= y == 0
        return retired


class VotesSpent(Copyable):
    """The total number of votes for the incorrect label over all rounds (paper, Theorem 2).

    `add(x, y)` returns the number of votes for labelling `x` as 1 − `y`.
    """

    _mutable = ("_vote_counter",)

    def __init__(self, concepts: ConceptClass, size: int = 2) -> None:
        self._vote_counter = create_vote_counter(concepts, size)
        self._seen_labels: frozenset[Label] = frozenset()
        self.value, self.exempt = 0, True

    def add(self, x: Point, y: Label) -> int:
        spent = self._vote_counter.count_votes(x, 1 - y)
        self._vote_counter.add(x, y)
        self.value += spent
        self._seen_labels |= {y}
        self.exempt = len(self._seen_labels) < 2
        return spent
