"""The pair-voting learner (paper, Algorithm 1), and its generalization to subsets of any size."""

from collections.abc import Hashable
from fractions import Fraction
from math import floor
from typing import Any

from demur.internal.copyable import Copyable
from demur.internal.rationals import parse_integer
from demur.learners.classes import ConceptClass
from demur.learners.incremental.votes import VoteCounter, create_vote_counter
from demur.learners.realizable.alpha import compute_voting_alpha, parse_alpha
from demur.learners.realizable.base import Figures, create_version_space
from demur.learners.types import ABSTAIN, Label, Point, Prediction

MAX_SIZE = 16


class SubsetVotes(Copyable):
    """Predicts the label with the most votes from subsets of `size` points, if that count exceeds α.

    A same-label subset casts one vote for its label for each of its labellings that the opposite label on x
    would make unrealizable. A forced label takes precedence. Until both labels have occurred, the learner
    predicts the only observed label, or 0 in the first round.
    """

    catalog_name = "subset-votes"
    _mutable = ("version_space", "vote_counter")
    order_free = True

    def __init__(
        self, concepts: ConceptClass, alpha: Fraction | int, size: int = 2, *, literal: bool = False
    ) -> None:
        self.alpha = parse_alpha(alpha, may_be_zero=True)
        self.size, self._vote_threshold = size, floor(self.alpha)
        self.version_space = create_version_space(concepts, literal)
        self.vote_counter = (VoteCounter if literal else create_vote_counter)(concepts, size)
        self._seen_labels: frozenset[Label] = frozenset()

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        size = parse_integer(given.get("size", 2), "size", 1, MAX_SIZE)
        alpha = given["alpha"] if "alpha" in given else compute_voting_alpha(horizon, size)
        return {"alpha": parse_alpha(alpha, may_be_zero=True), "size": size}

    def predict(self, x: Point) -> Prediction:
        if 1 not in self._seen_labels:
            return 0
        if 0 not in self._seen_labels:
            return 1
        if (label := self.version_space.get_forced_label(x)) is not None:
            return label
        votes_0, votes_1 = self.vote_counter.count_votes(x, 0), self.vote_counter.count_votes(x, 1)
        if max(votes_0, votes_1) > self._vote_threshold:
            return 1 if votes_1 > votes_0 else 0
        return ABSTAIN

    def update(self, x: Point, y: Label) -> None:
        self.version_space.add(x, y)
        self.vote_counter.add(x, y)
        self._seen_labels |= {y}

    def figures(self, x: Point) -> Figures:
        if len(self._seen_labels) < 2 or self.version_space.get_forced_label(x) is not None:
            return {}
        return {f"votes for {label}": self.vote_counter.count_votes(x, label) for label in (0, 1)}

    def state(self) -> Hashable:
        return self.vote_counter.get_state_key()


class PairVotes(SubsetVotes):
    """Algorithm 1 of the paper, with subsets of size 2. Theorem 2 of the paper analyses it on half-planes."""

    catalog_name = "pair-votes"

    def __init__(self, concepts: ConceptClass, alpha: Fraction | int, *, literal: bool = False) -> None:
        super().__init__(concepts, alpha, 2, literal=literal)

    @staticmethod
    def resolve_parameters(
        concepts: ConceptClass, horizon: int | None, given: dict[str, Any]
    ) -> dict[str, Any]:
        return {"alpha": SubsetVotes.resolve_parameters(concepts, horizon, given)["alpha"]}
