"""Attackable points (thesis, Definition 2.32; paper, Definition 2).

A point x of the sample S is attackable if the learner abstains on x after training on S without x, followed
by finitely many injected points. A single target labels S and every injected point.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, singledispatch
from itertools import combinations
from typing import Any, Literal

from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr
from demur.learners.catalog import LearnerSpec
from demur.learners.classes import ConceptClass
from demur.learners.classes.halfspaces import LinearClass
from demur.learners.distributions import Distribution
from demur.learners.injection_candidates import Injection, compute_margin, list_candidate_injections
from demur.learners.protocol import play_round
from demur.learners.realizable.box_evidence import BoxEvidence
from demur.learners.realizable.disagreement import Disagreement
from demur.learners.realizable.leave_one_out import LeaveOneOut
from demur.learners.realizable.voting import SubsetVotes
from demur.learners.reference_labelling import get_zero_label
from demur.learners.types import Learner, Point, Sample, Target

DEFAULT_MAX_ATTEMPTS = 2000


@dataclass(frozen=True)
class Attack:
    """The result of an attack on `x`.

    The verdict `attackable` comes with its `injection`. `safe` means that no injection exists, by the proof
    in `reason`. `none-in-pool` means only that the search found no injection.
    """

    x: Point
    verdict: Literal["attackable", "safe", "none-in-pool"]
    injection: Injection | None
    reason: str


def find_injection(
    abstains_after: Callable[[Injection], bool],
    concepts: ConceptClass | None,
    target: Target,
    points: Sequence[Point],
    x: Point,
    *,
    preferred: Injection | None = None,
    max_attempts: int | None = None,
) -> Injection | None:
    """Return the first injection for `x` that satisfies `abstains_after`, or None.

    Try `preferred` unless it is None, and then the first `max_attempts` entries of
    `list_candidate_injections(concepts, target, points, x)`. If `concepts` is None, the empty injection is
    the only candidate.
    """

    def iter_injections() -> Iterator[Injection]:
        if preferred is not None:
            yield preferred
        yield ()
        if concepts is not None and max_attempts != 1:
            yield from list_candidate_injections(concepts, target, points, x)[1:max_attempts]

    return next(filter(abstains_after, iter_injections()), None)


def attack_on(
    learner: LearnerSpec | Callable[[], Learner],
    concepts: ConceptClass,
    target: Target,
    points: Sequence[Point],
    x: Point,
    *,
    pool: Sequence[Point] | None = None,
    tries: int = DEFAULT_MAX_ATTEMPTS,
    horizon: int | None = None,
    distribution: Distribution | None = None,
) -> Attack:
    """Search for an injection after which `learner` abstains on `x`, and return the `Attack`.

    `learner` is a spec or a factory of new learners, and is trained on `points` without `x`, labelled by
    `target`. Try `list_candidate_injections`, and then up to `tries` injections built from the domain or the
    candidate points of `concepts`, shortest first. If `pool` is given, inject only points of `pool`. Raise
    `InputError` if `x` is not in `points`.
    """
    if x not in points:
        raise InputError(
            f"{format_short_repr(x)} is not among the points {format_short_repr(points)}. Attack one of them."
        )
    build = (
        partial(learner.build, concepts, horizon, distribution)
        if isinstance(learner, LearnerSpec)
        else learner
    )
    other_points = list(points)
    other_points.remove(x)
    trial = _InjectionTrial(build, concepts, target, other_points)
    if reason := _prove_safety(trial.initial_learner, concepts, target, trial.sample, x):
        return Attack(x, "safe", None, reason)
    if pool is None:
        injection = find_injection(
            lambda z: trial.apply_injection(z).predict(x) is None, concepts, target, other_points, x
        )
        if injection is not None:
            return _create_successful_attack(x, injection)
        if reason := _prove_candidates_complete(trial.initial_learner, concepts):
            return Attack(x, "safe", None, reason)
        pool = concepts.domain or (
            concepts.candidates([*trial.sample, (x, concepts.label(target, x))]) if tries else ()
        )
    return _search_injections(trial, x, pool, tries)


def attackable_points(
    learner: LearnerSpec | Callable[[], Learner],
    concepts: ConceptClass,
    target: Target,
    points: Sequence[Point],
    **options: Any,
) -> dict[Point, Injection]:
    """Return a dict that maps each attackable point of `points` to its injection.

    Each point is tested by `attack_on` with `learner`, `concepts`, `target` and `options`.
    """
    attacks = (attack_on(learner, concepts, target, points, x, **options) for x in dict.fromkeys(points))
    return {attack.x: attack.injection for attack in attacks if attack.injection is not None}


def _create_successful_attack(x: Point, injection: Injection) -> Attack:
    return Attack(x, "attackable", injection, "the learner abstains after this injection")


class _InjectionTrial:
    """A learner trained on `other_points`, the sample without the attacked point, for testing injections."""

    def __init__(
        self, build: Callable[[], Learner], concepts: ConceptClass, target: Target, other_points: list[Point]
    ) -> None:
        self._build, self.concepts, self.target = build, concepts, target
        self.sample = [(z, concepts.label(target, z)) for z in other_points]
        self.initial_learner = self._replay_sample()

    def _replay_sample(self) -> Learner:
        return _train_learner(self._build(), self.sample)

    def apply_injection(self, injection: Injection) -> Learner:
        learner = (
            self.initial_learner.copy() if hasattr(self.initial_learner, "copy") else self._replay_sample()
        )
        return _train_learner(learner, ((z, self.concepts.label(self.target, z)) for z in injection))


def _train_learner(learner: Learner, examples: Iterable[tuple[Point, int]]) -> Learner:
    # A user's learner may require a `predict` call before each `update`.
    must_predict = not _is_order_independent_learner(learner)
    for x, y in examples:
        if must_predict:
            play_round(learner, x, y)
        else:
            learner.update(x, y)
    return learner


def _is_order_independent_learner(learner: Learner) -> bool:
    """Return whether `learner` is built in, ignores the order of rounds, and predicts forced labels."""
    if not type(learner).__module__.startswith("demur.learners.realizable."):
        return False
    if isinstance(learner, Disagreement):
        return learner.budget is None
    return isinstance(learner, LeaveOneOut | BoxEvidence | SubsetVotes)


def _prove_safety(
    learner: Any, concepts: ConceptClass, target: Target, sample: Sample, x: Point
) -> str | None:
    if not _is_order_independent_learner(learner):
        return None
    if learner.version_space.get_forced_label(x) is not None:
        return "the other points force its label"
    if isinstance(learner, SubsetVotes):
        return _prove_votes_persist(concepts, learner, target, sample, x)
    return None


@singledispatch
def _prove_votes_persist(
    concepts: ConceptClass, learner: SubsetVotes, target: Target, sample: Sample, x: Point
) -> str | None:
    """Return the reason why no injection makes `learner` abstain on `x`, or None if no proof applies."""
    return None


@_prove_votes_persist.register
def _prove_halfspace_votes_persist(
    concepts: LinearClass, learner: SubsetVotes, target: Target, sample: Sample, x: Point
) -> str | None:
    if not any(target[:-1]):
        return "the target is constant, and the learner abstains only once it has seen both labels"
    if (vote_count := count_persistent_votes(concepts, target, sample, x, learner.size)) > learner.alpha:
        return f"{vote_count} of its votes survive any injection"
    return None


def count_persistent_votes(
    concepts: LinearClass, target: Target, sample: Sample, x: Point, size: int = 2
) -> int:
    """Return the number of votes for the label of `x` that no injection removes (paper, equation (3)).

    The voters are the subsets of `size` points of `sample` that have the label of `x`. A labelling of a
    subset remains realizable if a half-space that is parallel to `target`, or arbitrarily close to parallel,
    realizes it. If that labelling forces the label of `x` before an injection, it also forces the label
    afterwards.
    """
    label = concepts.label(target, x)
    depth = {z: compute_margin(target, z) * (1 if label else -1) for z, y in sample if y == label}
    opposite_space = concepts.create_version_space()
    for z, y in sample:
        if y != label:
            opposite_space.add(z, y)
    total = 0
    for subset in combinations(depth, size):
        for labelling in opposite_space.iter_labellings(subset):
            min_depth = min((depth[z] for z, y in labelling if y == label), default=None)
            if min_depth is not None and all(depth[z] <= min_depth for z, y in labelling if y != label):
                space = opposite_space.copy()
                for example in labelling:
                    space.add(*example)
                total += space.get_forced_label(x) == label
    return total


def _prove_candidates_complete(learner: Learner, concepts: ConceptClass) -> str | None:
    """Return the reason why the candidate injections are exhaustive for `learner`, or None if unproved.

    The candidates are exhaustive if, for every attackable point of `concepts`, some entry of
    `list_candidate_injections` makes `learner` abstain.
    """
    if not _is_order_independent_learner(learner):
        return None
    if isinstance(learner, BoxEvidence):
        return "negatives only add witnesses, and the positive nearest to x retires the most witnesses"
    if isinstance(learner, LeaveOneOut) and learner.reference is get_zero_label and concepts.is_tree_ordered:
        return "negatives only add to Γ, and no positive that leaves x unforced makes Γ small enough"
    return None


def _search_injections(trial: _InjectionTrial, x: Point, pool: Sequence[Point], max_attempts: int) -> Attack:
    """Search breadth first for an injection from `pool` after which the learner of `trial` abstains on `x`.

    Return the `Attack` after at most `max_attempts` non-empty injections. Visited states of an
    order-independent learner are skipped, so the search of a finite domain terminates.
    """
    is_order_independent = _is_order_independent_learner(trial.initial_learner)
    covers_domain = trial.concepts.domain is not None and set(pool) >= set(trial.concepts.domain)
    candidates = [z for z in pool if z != x]
    if is_order_independent and isinstance(trial.initial_learner, LeaveOneOut):
        # A point that agrees with the reference only adds to Γ.
        candidates = [
            z
            for z in candidates
            if trial.concepts.label(trial.target, z) != trial.initial_learner.reference(z)
        ]
    if trial.apply_injection(()).predict(x) is None:
        return _create_successful_attack(x, ())
    pending: deque[tuple[Injection, int]] = deque([((), 0)])
    visited_states, attempt_count = set(), 0
    while pending:
        injection, start_index = pending.popleft()
        for i in range(0 if is_order_independent else start_index, len(candidates)):
            if attempt_count == max_attempts:
                return Attack(
                    x,
                    "none-in-pool",
                    None,
                    f"none of the {attempt_count} shortest injections from the pool succeeds",
                )
            attempt_count += 1
            extended_injection = (*injection, candidates[i])
            learner: Any = trial.apply_injection(extended_injection)
            if learner.predict(x) is None:
                return _create_successful_attack(x, extended_injection)
            if not is_order_independent:
                pending.append((extended_injection, i + 1))
            elif (state := learner.state()) not in visited_states:
                visited_states.add(state)
                pending.append((extended_injection, 0))
    if is_order_independent and covers_domain:
        return Attack(x, "safe", None, "the learner predicts in every state that injections can reach")
    return Attack(x, "none-in-pool", None, f"no subset of these {len(candidates)} points succeeds")
