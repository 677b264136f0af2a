"""Shrink passes for a violation: fewer rounds, a lower α, then simpler points and a smaller class."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial, singledispatch
from math import gcd, lcm

from demur.counterexamples.store import Counterexample
from demur.internal.deadline import NO_DEADLINE, Deadline, SearchTimeoutError
from demur.internal.errors import UserCodeError
from demur.internal.timeout import run_with_deadline
from demur.learners.classes import ConceptClass, Finite, Paths, Tree
from demur.learners.classes.base import EuclideanClass
from demur.learners.classes.line import LineClass
from demur.learners.game import NO_TARGET
from demur.learners.types import Point
from demur.properties.guarantees.guarantee import POTENTIAL
from demur.properties.guarantees.monitors import PotentialMonitor
from demur.properties.guarantees.registry import (
    create_monitors,
    depends_on_parameters,
    get_search_profile,
    has_constructor_parameter,
    to_reference_scenario,
)
from demur.properties.guard.config import GuardConfig
from demur.properties.guard.oracle import find_violation
from demur.properties.guard.witness import (
    Violation,
    get_alpha,
    get_attacks,
    get_guarantee_name,
    get_probes,
    get_reference_name,
    get_sample,
    get_scenario,
    replace_alpha,
    replace_attacks,
    replace_probes,
    replace_sample,
    replace_scenario_fields,
)
from demur.properties.search.shrinker import Shrinker

Renaming = Mapping[Point, Point]
type _Renamings = Iterator[tuple[ConceptClass, Renaming]]


def simplify_points(config: GuardConfig, witness: Counterexample) -> Iterator[Counterexample]:
    scenario = get_scenario(witness)
    if scenario.distribution is not None or config.learner.parameters.get("reference") is not None:
        return  # A distribution or a reference refers to points too, and is not renamed.
    labels, attacks = dict(get_sample(witness)), get_attacks(witness)
    for _, injection in attacks:
        labels |= {z: scenario.concepts.label(scenario.target, z) for z in injection}
    points = list(dict.fromkeys([*labels, *(x for _, x in get_probes(witness))]))
    for concepts, renaming in _iter_renamings(scenario.concepts, points, config.generates_classes):
        sample = [(renaming[x], y) for x, y in labels.items()]
        is_changed = concepts != scenario.concepts or any(renaming[x] != x for x in points)
        if is_changed and all(map(config.allows_point, renaming.values())) and concepts.consistent(sample):
            target = NO_TARGET if scenario.target is NO_TARGET else concepts.fit_target(sample)
            renamed = replace_scenario_fields(witness, concepts=concepts, target=target)
            renamed = replace_sample(renamed, [(renaming[x], y) for x, y in get_sample(witness)])
            renamed = replace_probes(renamed, [(t, renaming[x]) for t, x in get_probes(witness)])
            yield replace_attacks(
                renamed, [(renaming[x], tuple(renaming[z] for z in injection)) for x, injection in attacks]
            )


@singledispatch
def _iter_renamings(concepts: ConceptClass, points: list[Point], may_prune: bool) -> _Renamings:
    """Yield pairs of a class and a map from `points` to simpler points of that class.

    The class differs from `concepts` only if `may_prune` is true. The default implementation yields nothing.
    """
    return iter(())


@_iter_renamings.register
def _iter_tree_renamings(concepts: Tree, points: list[Point], may_prune: bool) -> _Renamings:
    if may_prune:
        yield from _iter_pruned_trees(concepts, points)


@_iter_renamings.register
def _iter_finite_renamings(concepts: Finite, points: list[Point], may_prune: bool) -> _Renamings:
    if may_prune:
        rows = ("".join(row[x] for x in points) for row in concepts.concepts)
        yield Finite(tuple(sorted(set(rows)))), {x: i for i, x in enumerate(points)}


@_iter_renamings.register
def _iter_path_renamings(concepts: Paths, points: list[Point], may_prune: bool) -> _Renamings:
    return ((concepts, renaming) for renaming in _iter_shorter_paths(points))


@_iter_renamings.register
def _iter_line_renamings(concepts: LineClass, points: list[Point], may_prune: bool) -> _Renamings:
    inner = sorted(set(points) - {0, 1})
    scale = 1 << len(inner).bit_length()
    yield concepts, {x: x for x in points} | {x: Fraction(i, scale) for i, x in enumerate(inner, 1)}


@_iter_renamings.register
def _iter_coordinate_renamings(concepts: EuclideanClass, points: list[Point], may_prune: bool) -> _Renamings:
    return ((concepts, renaming) for renaming in _iter_smaller_coordinates(points))


def _iter_pruned_trees(tree: Tree, points: list[Point]) -> Iterator[tuple[Tree, Renaming]]:
    """Yield `tree` restricted to `points`, then to `points` with increasingly many of their ancestors.

    Each tree is paired with its renaming of the nodes. The ancestors are needed if the fault depends on
    depth.
    """
    ancestry: set[int] = set()
    for node in points:
        while node != -1 and node not in ancestry:
            ancestry.add(node)
            node = tree.parents[node]
    inner_nodes = sorted(ancestry - set(points), key=tree.get_span)
    for retained_nodes in (
        ancestry - set(inner_nodes[:cut]) for cut in (len(inner_nodes), len(inner_nodes) // 2, 1, 0)
    ):
        for order in (sorted(retained_nodes, key=tree.get_span), sorted(retained_nodes)):
            renaming = {node: i for i, node in enumerate(order)} | {-1: -1}
            parents = []
            for node in order:
                while (node := tree.parents[node]) not in renaming:
                    pass
                parents.append(renaming[node])
            if len(parents) < len(tree.parents):
                yield Tree(tuple(parents)), renaming


def _iter_shorter_paths(points: list[Point]) -> Iterator[Renaming]:
    """Yield renamings of `points` that preserve ancestry.

    The first renaming makes each point a child of its nearest ancestor in `points`. The second preserves the
    depths and lowers the child indices. Each further renaming deletes one level.
    """
    prefixes = {x[:length] for x in points for length in range(1, len(x) + 1)}
    for retained_nodes in (set(points), prefixes):
        renaming: dict[Point, Point] = {(): ()}
        children: dict[Point, int] = defaultdict(int)
        for x in sorted(retained_nodes):
            parent = next(
                renaming[x[:length]] for length in reversed(range(len(x))) if x[:length] in renaming
            )
            renaming[x], children[parent] = (*parent, children[parent]), children[parent] + 1
        yield {x: renaming[x] for x in points}
    for level in range(max(map(len, points))):
        if len({x[: level + 1] for x in points if len(x) > level}) == 1 and level + 1 not in map(len, points):
            yield {x: x[:level] + x[level + 1 :] for x in points}


def _iter_smaller_coordinates(points: list[Point]) -> Iterator[Renaming]:
    """Yield renamings of `points` with smaller coordinates: by rank, by an affine map, and by rounding.

    Ranks preserve order and ties on each axis. The affine map also preserves collinearity.
    """

    def transform_axes(transform: Callable[[list[Fraction]], list[int]]) -> Renaming:
        axes = (map(Fraction, transform(list(axis))) for axis in zip(*points, strict=True))
        return dict(zip(points, zip(*axes, strict=True), strict=True))

    def normalize_axis(axis: list[Fraction]) -> list[int]:
        scale, minimum = lcm(*(c.denominator for c in axis)), min(axis)
        integers = [int((c - minimum) * scale) for c in axis]
        divisor = gcd(*integers) or 1
        return [c // divisor for c in integers]

    def rank_axis(axis: list[Fraction]) -> list[int]:
        return list(map({c: i for i, c in enumerate(sorted(set(axis)))}.__getitem__, axis))

    yield transform_axes(rank_axis)
    yield transform_axes(normalize_axis)
    largest = max(abs(c) for x in points for c in x)
    for target_magnitude in (4, 8, 16, 64, 256):
        if largest > target_magnitude:
            yield transform_axes(lambda axis: [round(c * target_magnitude / largest) for c in axis])  # noqa: B023


MAX_REPLAYED_ROUNDS = 120_000
"""The shrinking budget. It counts replayed rounds, so that the result does not depend on the clock."""


def compute_witness_size(witness: Counterexample) -> tuple[int, Fraction]:
    extras = len(get_probes(witness)) + sum(len(injection) for _, injection in get_attacks(witness))
    return len(get_scenario(witness).rounds) + extras, _get_alpha_or_zero(witness)


def _get_alpha_or_zero(witness: Counterexample) -> Fraction:
    return get_alpha(get_scenario(witness)) or Fraction(0)


def shrink_violation(
    config: GuardConfig,
    violation: Violation,
    deadline: Deadline = NO_DEADLINE,
    round_limit: int | None = None,
) -> Violation:
    """Return the smallest violation that the shrink passes derive from `violation` before `deadline`.

    `round_limit` lowers the budget of replayed rounds below `MAX_REPLAYED_ROUNDS`.
    """
    max_rounds = MAX_REPLAYED_ROUNDS if round_limit is None else min(round_limit, MAX_REPLAYED_ROUNDS)
    shrinker = _WitnessShrinker(config, violation, max_rounds)
    if violation.scenario.rounds:
        with suppress(SearchTimeoutError):
            run_with_deadline(deadline, shrinker.run_passes)
    return shrinker.violation


def delete_rounds(witness: Counterexample, start: int, stop: int) -> Counterexample:
    rounds = get_scenario(witness).rounds
    probes = tuple((t if t <= start else max(start, t - stop + start), x) for t, x in get_probes(witness))
    return replace_probes(replace_scenario_fields(witness, rounds=rounds[:start] + rounds[stop:]), probes)


def _compute_last_potential_drop(witness: Counterexample) -> int:
    like = get_reference_name(witness)
    assert like is not None
    reference = to_reference_scenario(get_scenario(witness), like)
    monitor = create_monitors(reference, [POTENTIAL]).monitors[POTENTIAL]
    if not isinstance(monitor, PotentialMonitor):
        return 0
    return [monitor.potential.add(x, y) for x, y in get_sample(witness)][-1]


class _WitnessShrinker:
    """The shrink passes for a witness, with a budget of `max_rounds` replayed rounds.

    `violation` is the smallest violation confirmed so far.
    """

    def __init__(self, config: GuardConfig, violation: Violation, max_rounds: int) -> None:
        self.config, self.violation = config, violation
        self.shrinker = Shrinker(
            violation.witness, self._confirm_candidate, max_rounds, _estimate_replayed_rounds
        )

    def run_passes(self) -> None:
        shrinker = self.shrinker
        shrinker.repeat_passes_until_stable(self._reduce_rounds_and_alpha)
        shrinker.remaining_cost += MAX_REPLAYED_ROUNDS // 10
        shrinker.run_pass(partial(simplify_points, self.config))
        witness, scenario = shrinker.best, get_scenario(shrinker.best)
        has_own_alpha = "alpha" in self.config.varied_parameters or not depends_on_parameters(
            self.config.like
        )
        if has_own_alpha and not has_constructor_parameter(scenario.learner, "horizon"):
            shrinker.try_candidate(replace_scenario_fields(witness, horizon=None))

    def _reduce_rounds_and_alpha(self) -> None:
        shrinker = self.shrinker
        shrinker.delete_chunks(lambda witness: len(get_probes(witness)), _delete_probes)
        shrinker.delete_chunks(lambda witness: len(get_scenario(witness).rounds), delete_rounds)
        shrinker.run_pass(_delete_injections)
        if "alpha" in self.config.varied_parameters:
            shrinker.run_pass(_delete_round_and_retune_alpha)
            shrinker.run_pass(_lower_alpha)
        shrinker.run_pass(_delete_round_pairs)

    def _confirm_candidate(self, candidate: Counterexample) -> Counterexample | None:
        if not get_scenario(candidate).rounds:
            return None
        try:
            violation = find_violation(candidate, self.config.comparison_factory, self.config.checks)
        except UserCodeError:  # This is a different fault, which must not replace the current one.
            return None
        if violation is None:
            return None
        self.shrinker.remaining_cost -= len(get_scenario(candidate).rounds) * len(get_attacks(candidate))
        self.violation = violation
        return violation.witness


def _estimate_replayed_rounds(witness: Counterexample) -> int:
    round_count = len(get_scenario(witness).rounds)
    return round_count and 5 + round_count * (1 + bool(get_attacks(witness)))


def _delete_probes(witness: Counterexample, start: int, stop: int) -> Counterexample:
    probes = get_probes(witness)
    return replace_probes(witness, probes[:start] + probes[stop:])


def _delete_injections(witness: Counterexample) -> Iterator[Counterexample]:
    if any(injection for _, injection in get_attacks(witness)):
        yield replace_attacks(witness, [(x, ()) for x, _ in get_attacks(witness)])


def _delete_round_pairs(witness: Counterexample) -> Iterator[Counterexample]:
    """Yield `witness` without each pair of rounds, if `witness` has at most 16 rounds.

    Deleting a pair may preserve a violation that deleting either round alone removes.
    """
    if (round_count := len(get_scenario(witness).rounds)) <= 16:
        for j in range(round_count):
            for i in range(j):
                yield delete_rounds(delete_rounds(witness, j, j + 1), i, i + 1)


def _lower_alpha(witness: Counterexample) -> Iterator[Counterexample]:
    """Yield `witness` with several lower values of α, each with and without a range of rounds deleted.

    Rounds are deleted because the length of a minimal witness may grow with α.
    """
    alpha = _get_alpha_or_zero(witness)
    counts_votes = get_search_profile(get_reference_name(witness)).counts_votes
    minimum = 0 if counts_votes else 1
    integer_part = math.floor(alpha)
    integers = {minimum, 1, 2, 3, integer_part // 2, integer_part - 2, integer_part - 1, integer_part}
    options = {
        option
        for integer in integers
        for option in (Fraction(integer), integer + alpha - integer_part)
        if minimum <= option < alpha or 0 < option < min(alpha, Fraction(1))
    }
    round_count = len(get_scenario(witness).rounds)
    for lower in sorted(options):
        yield (lowered := replace_alpha(witness, lower))
        for gap in sorted({1, 2 if counts_votes else math.ceil(alpha) - math.ceil(lower)}):
            if 0 < gap < round_count:
                starts = range(0, round_count - gap, 1 + round_count // 24)
                yield from (delete_rounds(lowered, start, start + gap) for start in starts)


def _delete_round_and_retune_alpha(witness: Counterexample) -> Iterator[Counterexample]:
    """Yield `witness` without each round but the last, with α adjusted to the new last potential drop.

    The difference between α and that drop is preserved, and candidates with an unchanged or non-positive α
    are skipped. Yield nothing unless the guarantee of `witness` is `POTENTIAL`.
    """
    if get_guarantee_name(witness) == POTENTIAL:
        margin = _get_alpha_or_zero(witness) - _compute_last_potential_drop(witness)
        for i in range(len(get_scenario(witness).rounds) - 1):
            shorter = delete_rounds(witness, i, i + 1)
            alpha = _compute_last_potential_drop(shorter) + margin
            if alpha > 0 and alpha != _get_alpha_or_zero(witness):
                yield replace_alpha(shorter, alpha)
