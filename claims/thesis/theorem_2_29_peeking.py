"""Theorem 2.29 against an adversary that observes each draw before its move: false for large T."""

from fractions import Fraction
from functools import cache
from typing import Any

from demur.claims.thesis.lemma_2_33 import AS_PRINTED
from demur.claims.thesis.theorem_2_29 import LONG, SHORT, SOURCE, abstentions_repaired, build_printed_bound
from demur.counterexamples.scenario import Scenario, load_scenario
from demur.language import Concept, by, claim
from demur.learners.classes import Tree
from demur.learners.realizable.alpha import compute_thesis_alpha
from demur.learners.types import Label
from demur.properties.falsifier.derived_values import decode_policy
from demur.properties.guarantees.expected_loss import MEASURABILITY_NOTE
from demur.symbolic.evaluation.values import ALL_ZEROS
from demur.symbolic.theories.algorithms.default_alpha import defined
lazy from demur.properties.solver.policy_evaluation import with_adversary


def build_outer_band_scenario(
    level_count: int, leg_count: int, draws_per_level: int, horizon: int, **overrides: Any
) -> Scenario:
    """Return a scenario with a peeking adversary on a caterpillar tree.

    The tree has `level_count` spine nodes with `leg_count` leaves each. The adversary accepts
    `draws_per_level` draws from one level's leaves, then injects the next spine node. `overrides` replaces
    scenario keys.
    """

    width = leg_count + 1
    parents = [level * width - width if level else -1 for level in range(level_count) for _ in range(width)]
    weights = [Fraction(bool(node % width), level_count * leg_count) for node in range(len(parents))]
    overrides = {
        "learner": "leave-one-out",
        "distribution": weights,
        "target": len(parents) - width,
    } | overrides

    def choose_injection(memory: tuple[int, int]) -> int:
        level, passed = memory
        # Until enough draws are accepted, inject the previous spine node, or on level 0 the last leaf.
        return (
            level * width if passed == draws_per_level else (level - 1) * width if level else len(parents) - 1
        )

    def update_state(memory: tuple[int, int], x: Any, y: Label) -> tuple[int, int]:
        level, passed = memory
        if x // width != level:
            return memory
        return (level + 1, 0) if y else (level, passed + 1)

    return with_adversary(
        load_scenario(parents=parents, horizon=horizon, adversary="peeking", **overrides),
        start=(0, 0),
        inject=choose_injection,
        lets_through=lambda memory, draw: draw // width == memory[0] and memory[1] < draws_per_level,
        then=update_state,
    )


LEVELS = 9


@cache
def _build_scenario(horizon: int, leg_count: int) -> Scenario:
    return build_outer_band_scenario(LEVELS, leg_count, compute_thesis_alpha(horizon) - 1, horizon)


def _build_scenario_for_tree(tree: Tree, horizon: int) -> Scenario:
    return _build_scenario(horizon, len(tree.parents) // LEVELS - 1)


peeking = claim(
    "thesis/theorem-2.29/peeking",
    build_printed_bound(LONG, *AS_PRINTED, peeking=True),
    says="In long games, Algorithm 3 with α = √(T / log T) abstains on at most √(T log T) draws in "
    "expectation, even if the adversary sees each draw before it decides whether to replace it.",
    source=f"{SOURCE}, with the order of moves that Protocol 5 can be read to have",
    kind="variant",
    note="On a caterpillar tree the adversary lets through only draws from the outermost level, fewer than "
    "α of them, and then moves inward. The horizons stated are those at which the bound is proved for an "
    "adversary that moves first, so that peeking alone breaks it.",
    hints={
        "T": [1000],
        "F": lambda T: (_build_scenario(T, legs).concepts for legs in range(25, 50, 5)),
        "f": [ALL_ZEROS],
        "target": lambda F, T: [Concept(F, _build_scenario_for_tree(F, T).target)],
        "D": lambda F, T: [_build_scenario_for_tree(F, T).distribution],
        "peeker": lambda F, T: [decode_policy(_build_scenario_for_tree(F, T).strategy, F)],
    },
    effort=0.002,
    repair=claim(
        "thesis/theorem-2.29/peeking/repaired",
        abstentions_repaired.statement,
        says="The adversary must move before the draw. Then Σ min(1, (⌈α⌉ + 1)/i) bounds the expected "
        "abstentions.",
        source=SOURCE,
        kind="theorem",
        note=MEASURABILITY_NOTE,
        proof=by(abstentions_repaired.fact),
        defined=[defined],
        hints=SHORT,
        expect="proved",
    ),
    expect="refuted",
)
