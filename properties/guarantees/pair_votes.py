"""The guarantees of `pair-votes` on any class F, and stronger ones on half-planes. The learner L is free."""

from demur.counterexamples.scenario import Scenario
from demur.internal.rationals import format_short_repr
from demur.learners.classes import ConceptClass, HalfPlanes
from demur.learners.potentials import VotesSpent
from demur.properties.guarantees.guarantee import (
    ATTACKABLE,
    FORCED,
    MISTAKES,
    POTENTIAL,
    Guarantee,
    LearnerProfile,
    Parameters,
    SearchProfile,
    get_parameters,
)
from demur.properties.guarantees.monitors import (
    ForcedLabelMonitor,
    MistakeMonitor,
    PartialForcedLabelMonitor,
    PotentialMonitor,
)
from demur.properties.guarantees.schemas import mistake_bound, on_points_of, right_outside_disagreement
from demur.symbolic.syntax.operators import count, sqrt
from demur.symbolic.syntax.statement import Statement, statement
from demur.symbolic.syntax.terms import Term, floor
from demur.symbolic.theories.algorithms.voting import has_both_labels, label, pair_votes, side, votes
from demur.symbolic.theories.learning import (
    F,
    H,
    L,
    S,
    alpha,
    attack,
    attacks,
    extended,
    realizable,
    target,
    wrong,
    x,
    y,
)
from demur.symbolic.theories.plane import halfplanes

QUORUM = floor(alpha) + 1
"""The smallest vote count that exceeds α."""

_MAX_ATTACKABLE_PER_LABEL = floor((5 + sqrt(1 + 16 * floor(alpha))) / 2)
"""The largest n with C(n − 2, 2) ≤ 2⌊α⌋."""
MAX_ATTACKABLE = 2 * _MAX_ATTACKABLE_PER_LABEL


def build_max_mistakes(rounds: Term) -> Term:
    """Return the mistake bound on half-planes, 2 + C(`rounds`, 2)/(⌊α⌋ + 1)."""
    return 2 + rounds * (rounds - 1) / (2 * QUORUM)


def build_vote_statement(wrong_votes: Term, *given: Term) -> Statement:
    """Return the statement that `wrong_votes` exceeds α at each mistake after both labels have occurred."""
    return statement(
        [alpha >= 0, *given, realizable(F, extended(H, x, y)), has_both_labels(H), wrong(L, H, x, y)],
        wrong_votes > alpha,
    )


class VoteMonitor(PotentialMonitor):
    def create_potential(self, scenario: Scenario) -> VotesSpent:
        return VotesSpent(scenario.concepts, get_parameters(scenario).get("size", 2))

    def describe_insufficient_drop(self, potential_drop: int) -> str | None:
        if potential_drop > self.alpha:
            return None
        return (
            f"which spends {potential_drop} of the votes: not more than α = {format_short_repr(self.alpha)}"
        )


def _get_game_length(concepts: ConceptClass, parameters: Parameters) -> int:
    """Return the round count of a long trial: 72 for pairs on half-planes, and 14 otherwise.

    Votes are counted incrementally only if `concepts` is `HalfPlanes()` and `size` in `parameters` is 2.
    """
    return 72 if concepts == HalfPlanes() and parameters.get("size", 2) == 2 else 14


_ON_ANY_CLASS, _ON_HALFPLANES = pair_votes(F, alpha), pair_votes(halfplanes, alpha)

FORCED_ON_HALFPLANES = Guarantee(
    FORCED, right_outside_disagreement(halfplanes, [alpha >= 0]), _ON_HALFPLANES, ForcedLabelMonitor
)
FORCED_LABELS = Guarantee(
    FORCED,
    right_outside_disagreement(F, [~side(H, y).is_empty | (H.is_empty & ~y)]),
    _ON_ANY_CLASS,
    PartialForcedLabelMonitor,
    template="it gives the label that the history forces, if it has seen that label or it is 0 in round 1",
)
VOTES_SPENT = Guarantee(
    POTENTIAL,
    build_vote_statement(votes(F, H, x, ~y)),
    _ON_ANY_CLASS,
    VoteMonitor,
    template="a mistake after both labels were seen spends more than {bound} votes",
)
MISTAKES_ON_HALFPLANES = Guarantee(
    MISTAKES, mistake_bound(halfplanes, build_max_mistakes, [alpha >= 0]), _ON_HALFPLANES, MistakeMonitor
)
MISTAKE_BOUND = Guarantee(
    MISTAKES,
    mistake_bound(F, lambda T: 2 + 3 * T * (T - 1) / (2 * QUORUM), [alpha >= 0]),
    _ON_ANY_CLASS,
    MistakeMonitor,
)
_on = on_points_of(halfplanes)
ATTACKABLE_ON_HALFPLANES = Guarantee(
    ATTACKABLE,
    statement(
        [alpha >= 0, halfplanes(_on(target))],
        _on(count(x, S, (target(x) == label) & attacks(L, target, S, x, attack(x))))
        <= _MAX_ATTACKABLE_PER_LABEL,
    ),
    _ON_HALFPLANES,
    template="at most {bound} attackable points of each label",
    per_label=True,
)

PROFILE = LearnerProfile(
    (
        FORCED_ON_HALFPLANES,
        FORCED_LABELS,
        VOTES_SPENT,
        MISTAKES_ON_HALFPLANES,
        MISTAKE_BOUND,
        ATTACKABLE_ON_HALFPLANES,
    ),
    derives_abstention_bounds=True,
    search=SearchProfile(counts_votes=True, get_game_length=_get_game_length),
)
