"""The guarantees of `subset-votes` with subsets of size s, on any class F. The learner L is free."""

from dataclasses import replace

from demur.properties.guarantees import pair_votes
from demur.properties.guarantees.guarantee import Guarantee, get_parameters
from demur.properties.guarantees.pair_votes import QUORUM, build_vote_statement
from demur.properties.guarantees.schemas import mistake_bound
from demur.symbolic.syntax.operators import power
from demur.symbolic.syntax.statement import Statement
from demur.symbolic.theories.algorithms.subset_votes import s, subset_count, subset_votes, votes_of_subsets
from demur.symbolic.theories.learning import F, H, alpha, x, y

LEARNER = subset_votes(F, alpha, s)


def _generalize_to_subsets(
    guarantee: Guarantee, subset_statement: Statement, template: str = ""
) -> Guarantee:
    """Return `guarantee` of `pair-votes` with the statement `subset_statement`, about subsets of size s."""
    template = template or guarantee.template
    size = {"s": lambda scenario: get_parameters(scenario)["size"]}
    return replace(guarantee, statement=subset_statement, learner=LEARNER, variables=size, template=template)


def _restrict_to_pairs(guarantee: Guarantee) -> Guarantee:
    """Return `guarantee` restricted to `size` = 2, at which `subset-votes` equals `pair-votes`."""
    return replace(guarantee, required_parameters={"size": 2})


FORCED_LABELS = _generalize_to_subsets(pair_votes.FORCED_LABELS, pair_votes.FORCED_LABELS.statement)
VOTES_SPENT = _generalize_to_subsets(
    pair_votes.VOTES_SPENT, build_vote_statement(votes_of_subsets(F, s, H, x, ~y))
)
MISTAKE_BOUND = _generalize_to_subsets(
    pair_votes.MISTAKE_BOUND,
    mistake_bound(F, lambda T: 2 + (power(2, s) - 1) * subset_count(T, s) / QUORUM, [alpha >= 0, s >= 1]),
    "at most {bound} mistakes, where s is the size",
)

PROFILE = replace(
    pair_votes.PROFILE,
    guarantees=(
        _restrict_to_pairs(pair_votes.FORCED_ON_HALFPLANES),
        FORCED_LABELS,
        VOTES_SPENT,
        _restrict_to_pairs(pair_votes.MISTAKES_ON_HALFPLANES),
        MISTAKE_BOUND,
        _restrict_to_pairs(pair_votes.ATTACKABLE_ON_HALFPLANES),
    ),
)
