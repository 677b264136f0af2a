"""Runs one guard trial. The reference learner directs the search, and the oracle determines the verdict."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from random import Random

from demur.counterexamples.scenario import Scenario
from demur.counterexamples.store import Counterexample
from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.internal.errors import UserCodeError
from demur.internal.timeout import run_with_deadline
from demur.internal.user_code import format_definition_location
from demur.learners.attackable import find_injection
from demur.learners.external.determinism import check_determinism
from demur.learners.injection_candidates import Injection
from demur.learners.protocol import count_mistakes
from demur.learners.types import Example, Label, Point, Prediction
from demur.properties.generation.extremal_samples import (
    ExtremalSample,
    build_extremal_sample,
    has_extremal_construction,
)
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.guarantees.guarantee import ABSTENTIONS, ATTACKABLE, EXCESS, POTENTIAL
from demur.properties.guarantees.registry import (
    compute_attackable_bound,
    create_monitors,
    get_search_profile,
    to_reference_scenario,
)
from demur.properties.guard.config import GuardConfig
from demur.properties.guard.coverage import PlayedGame, find_exercised_guarantees
from demur.properties.guard.oracle import abstains_under_attack, find_violation, iter_learner_predictions
from demur.properties.guard.sequential_test import can_reject_bound
from demur.properties.guard.trial_generation import TrialPlan, draw_trial_plan
from demur.properties.guard.witness import (
    PURE,
    SAME,
    Violation,
    create_witness,
    get_alpha,
    get_scenario,
    replace_alpha,
    replace_attacks,
    replace_probes,
)
from demur.properties.search.budget import draw_trial_input

_MAX_INJECTION_ATTEMPTS = 5
_MAX_FAILED_ATTACKS = 4
_MAX_UNINFORMATIVE_ROUNDS = 4
_SMALL_SAMPLE_SIZE = 10


@dataclass(frozen=True)
class TrialOutcome:
    alpha: Fraction | None
    violation: Violation | None = None
    round_count: int = 0
    query_count: int = 0
    mistake_count: int = 0
    sample_count: int = 0
    """The number of samples whose attackable points were counted."""
    finished: bool = True
    exercised: frozenset[str] = frozenset()
    """The guarantees that other predictions could have violated in this trial."""


def run_trial(config: GuardConfig, seed: int, deadline: Deadline, index: int) -> TrialOutcome:
    """Run trial `index` of `config` with `seed`, and return its outcome.

    If `deadline` expires first, return an empty outcome with `finished` set to False.
    """
    plan = draw_trial_input(partial(draw_trial_plan, config, index), seed, index)
    try:
        return run_with_deadline(deadline, _run_plan, config, plan, index)
    except SearchTimeoutError:
        return TrialOutcome(None, finished=False)


def _run_plan(config: GuardConfig, plan: TrialPlan, index: int) -> TrialOutcome:
    if plan.kind == "rounds":
        return GuardTrialRunner(config, plan).run_game(
            checks_purity=index < 16 or index % 8 == 4 or len(config.guarantees) == 1
        )
    if plan.kind == "extremal":
        return _run_extremal_trial(config, plan)
    names = [name for name in (EXCESS, ABSTENTIONS) if name in config.guarantees]
    violations = (find_violation(create_witness(name, config.like, plan.game)) for name in names)
    return TrialOutcome(
        get_alpha(plan.game),
        next(filter(None, violations), None),
        plan.length * len(names),
        exercised=frozenset(name for name in names if can_reject_bound(name, config.like, plan.game)),
    )


class _ViolationFound(Exception):
    def __init__(self, violation: Violation) -> None:
        self.violation = violation


class GuardTrialRunner:
    """Runs the program of `plan`, and checks each look-ahead query as if it were the next round."""

    def __init__(self, config: GuardConfig, plan: TrialPlan) -> None:
        self.config, self.plan, self.game = config, plan, plan.game
        self.learner = self.game.build_learner()
        self.sampler = create_point_sampler(self.game.concepts, plan.program, self.game.target)
        self.reference = self.monitor = self.comparison_learner = None
        if config.like is not None:
            reference = to_reference_scenario(self.game, config.like)
            self.reference, self.monitor = (
                reference.build_learner(),
                create_monitors(reference, config.guarantees),
            )
        if config.comparison_factory is not None and SAME in config.guarantees:
            self.comparison_learner = config.comparison_factory(self.game)
        self.sample: list[Example] = []
        self.predictions: list[Prediction] = []
        self.in_disagreement: list[bool] = []
        self.probes: list[tuple[int, Point]] = []
        self.informative_points: list[Point] = []
        self.potential_drops: list[tuple[int, int]] = []
        """The drop of the potential and the round number, for each round that lowered the potential."""
        self._matches_reference = True
        self._last_informative_index = 0
        self.unexpected_abstention_count = self.sample_count = self.query_count = 0
        self._last_prediction: Prediction = None

    def run_game(self, *, checks_purity: bool) -> TrialOutcome:
        is_allowed = self.config.allows_point if self.config.takes_floats else None
        violation, exercised = None, frozenset[str]()
        try:
            for example in ProgramInterpreter(
                self.plan.program,
                self.sampler,
                self.plan.length,
                self.query_learner,
                is_allowed,
                self._approximate_prediction,
            ):
                self.play_round(*(example or self._draw_nature_example()))
                if self._is_game_stalled():
                    break
            self._repeat_queries()
            self.run_final_checks(checks_purity=checks_purity)
            played = PlayedGame(self.game, self.sample, self.predictions, self.in_disagreement)
            exercised = find_exercised_guarantees(self.config, played)
            if self.comparison_learner is None:
                exercised -= {SAME}
            if checks_purity and self.probes and self.probes[0][0] < len(self.sample):
                exercised |= {PURE}
        except _ViolationFound as signal:
            violation = signal.violation
        mistake_count = count_mistakes(self.predictions, self.sample)
        return TrialOutcome(
            get_alpha(self.game),
            violation,
            len(self.sample),
            self.query_count,
            mistake_count,
            self.sample_count,
            exercised=exercised,
        )

    def _is_game_stalled(self) -> bool:
        """Return whether more than `_MAX_UNINFORMATIVE_ROUNDS` consecutive rounds had forced labels.

        Always return False for a noisy game or a program seed divisible by 8, so that those games accumulate
        uninformative points.
        """
        plays_full_length = self.plan.program.seed % 8 == 0 or self.game.noise is not None
        return (
            not plays_full_length
            and len(self.sample) - self._last_informative_index > _MAX_UNINFORMATIVE_ROUNDS
        )

    def _repeat_queries(self) -> None:
        """Requery some `informative_points` and `probes`, to detect discarded labels and stale caches."""
        points, rng = self.informative_points, self.sampler.rng
        sampled_points = rng.sample(points, len(points) // 4)
        sampled_points += [x for _, x in rng.sample(self.probes, min(2, len(self.probes)))]
        for x in dict.fromkeys([*points[:2], *sampled_points, *points[-2:]]):
            self.query_learner(x)

    def _draw_nature_example(self) -> Example:
        assert self.game.distribution is not None
        x = self.game.distribution.draw_point(self.sampler.rng)
        forced_label = self.sampler.get_forced_label(x)
        return x, self.sampler.rng.randrange(2) if forced_label is None else forced_label

    def query_learner(self, x: Point) -> Prediction:
        prediction = self._last_prediction = self.learner.predict(x)
        self.probes.append((len(self.sample), x))
        self.query_count += 1
        if self.comparison_learner is not None and prediction != self.comparison_learner.predict(x):
            self._confirm_violation(SAME, (x, self.sampler.get_forced_label(x) or 0))
        if self.reference is not None and prediction != (reference_prediction := self.reference.predict(x)):
            self._check_deviation(x, prediction, reference_prediction)
        return prediction

    def _approximate_prediction(self, x: Point) -> Prediction:
        """Return the prediction on `x` of the faster `reference` while `_matches_reference` is true.

        Otherwise query the learner under test.
        """
        return (
            self.reference.predict(x)
            if self.reference is not None and self._matches_reference
            else self.query_learner(x)
        )

    def _check_deviation(self, x: Point, prediction: Prediction, reference_prediction: Prediction) -> None:
        assert self.monitor is not None
        self._matches_reference = False
        forced_label = self.sampler.get_forced_label(x)
        y = int(prediction == 0) if forced_label is None else forced_label
        if prediction != y and (failure := self.monitor.copy().add_round(x, y, prediction)):
            self._confirm_violation(failure[0], (x, y))
        if prediction is None and ATTACKABLE in self.config.guarantees:
            self.unexpected_abstention_count += 1
            # A count replays many games, so repeated abstentions trigger it at exponential intervals.
            if self.unexpected_abstention_count in (1, 3, 9, 27, 81):
                self._check_attackable_bound(
                    x,
                    reference_prediction if forced_label is None and reference_prediction is not None else y,
                )

    def play_round(self, x: Point, y: Label) -> None:
        if not (self.probes and self.probes[-1] == (len(self.sample), x)):
            self.query_learner(x)
        self.probes.pop()
        if self.monitor is not None and (failure := self.monitor.add_round(x, y, self._last_prediction)):
            self._confirm_violation(failure[0], (x, y))
        self.in_disagreement.append(self.sampler.add_example(x, y))
        if self.in_disagreement[-1]:
            self.informative_points.append(x)
            self._last_informative_index = len(self.sample)
            if self.monitor is not None and self.monitor.last_potential_drop:
                self.potential_drops.append((self.monitor.last_potential_drop, len(self.sample) + 1))
        if self.game.noise is not None and self.game.noise.draw_flip(x, self.sampler.rng):
            y = 1 - y
        for learner in (self.learner, self.reference, self.comparison_learner):
            if learner is not None:
                learner.update(x, y)
        self.sample.append((x, y))
        self.predictions.append(self._last_prediction)

    def run_final_checks(self, *, checks_purity: bool) -> None:
        checks_purity &= PURE in self.config.guarantees and bool(self.probes)
        if checks_purity and list(iter_learner_predictions(self.game, self.sample)) != self.predictions:
            self._confirm_violation(PURE)
        for name in filter(self.config.checks.__contains__, self.config.guarantees):
            if violation := find_violation(self._build_witness(name), checks=self.config.checks):
                raise _ViolationFound(violation)
        if self.potential_drops and "alpha" in self.config.varied_parameters:
            self._replay_at_boundary_alpha()

    def _replay_at_boundary_alpha(self) -> None:
        """Replay the rounds with α set to an entry of `potential_drops` plus at most 1.

        Raise `_ViolationFound` if the replay violates the potential guarantee.
        """
        rng = self.sampler.rng
        drop, round_count = (
            max(self.potential_drops) if rng.random() < 0.7 else rng.choice(self.potential_drops)
        )
        alpha = drop + Fraction(rng.randrange(2) + (not get_search_profile(self.config.like).counts_votes), 2)
        if alpha != get_alpha(self.game):
            self.query_count += round_count
            witness = create_witness(POTENTIAL, self.config.like, self.game, self.sample[:round_count])
            if violation := find_violation(replace_alpha(witness, alpha)):
                raise _ViolationFound(violation)

    def _build_witness(self, name: str, *final_examples: Example) -> Counterexample:
        return create_witness(name, self.config.like, self.game, [*self.sample, *final_examples])

    def _confirm_violation(self, name: str, *final_examples: Example) -> None:
        """Replay a suspected violation of guarantee `name` on a new learner, and always raise an exception.

        Raise `_ViolationFound` for `name` if the rounds and `final_examples` violate it without the
        look-ahead queries, or for `PURE` if those queries caused the failure. Raise `UserCodeError` if
        neither reproduces.
        """
        if name != PURE and (
            violation := find_violation(
                self._build_witness(name, *final_examples), self.config.comparison_factory
            )
        ):
            raise _ViolationFound(violation)
        probes = tuple(
            self.probes[:-1]
            if final_examples and self.probes[-1:] == [(len(self.sample), final_examples[0][0])]
            else self.probes
        )
        if violation := find_violation(replace_probes(self._build_witness(PURE, *final_examples), probes)):
            raise _ViolationFound(violation)
        check_determinism(self.game.build_learner, [*self.sample, *final_examples])
        if self.config.comparison_factory is not None:
            check_determinism(
                partial(self.config.comparison_factory, self.game), [*self.sample, *final_examples]
            )
        constructor = getattr(self.config.learner.source, "constructor", None)
        raise UserCodeError(
            f"{format_definition_location(constructor)}: a prediction of {self.config.learner.name}"
            f"{', or of the learner that it is compared with,' * (name == SAME)} changed when the game "
            "was replayed. Make it depend only on its own rounds, and seed any randomness in __init__."
        )

    def _check_attackable_bound(self, x: Point, y: Label) -> None:
        labels = dict([*self.sample, (x, y)])
        repeats = [z for z, count in Counter(z for z, _ in self.sample).items() for _ in range(count - 1)]
        candidate_points = list(dict.fromkeys([*self.informative_points, x]))
        injections = {z: tuple(r for r in repeats if r != z) for z in candidate_points} if repeats else {}
        sample = ExtremalSample(
            self.game.concepts.fit_target(list(labels.items())), tuple(labels), injections
        )
        self.sample_count += 1
        # Each injection replays the sample. If the class has extremal trials, they try the complex ones.
        reduced_attempts = 1 if has_extremal_construction(self.game.concepts) else 2
        max_attempts = _MAX_INJECTION_ATTEMPTS if len(labels) <= _SMALL_SAMPLE_SIZE else reduced_attempts
        if violation := find_attackable_violation(
            self.config, self.game, sample, candidate_points, max_attempts
        ):
            raise _ViolationFound(violation)


def _run_extremal_trial(config: GuardConfig, plan: TrialPlan) -> TrialOutcome:
    assert config.like is not None
    game = plan.game
    bound, _ = compute_attackable_bound(to_reference_scenario(game, config.like))
    if bound is None or bound >= plan.length:
        return GuardTrialRunner(config, replace(plan, length=min(plan.length, game.horizon or 0))).run_game(
            checks_purity=False
        )
    sample = build_extremal_sample(game.concepts, bound + 1, Random(plan.program.seed))
    if (
        config.base_scenario.horizon is None
        and "alpha" in config.varied_parameters | config.learner.parameters.keys()
    ):
        game = replace(game, horizon=max(game.horizon or 0, bound + 4))
    max_attempts = 1 if sample.injections else _MAX_INJECTION_ATTEMPTS
    is_playable = all(map(config.allows_point, sample.points))
    violation = (
        find_attackable_violation(config, game, sample, list(sample.points), max_attempts)
        if is_playable
        else None
    )
    exercised = frozenset([ATTACKABLE] if is_playable and len(sample.points) > bound else [])
    return TrialOutcome(get_alpha(game), violation, len(sample.points), sample_count=1, exercised=exercised)


def find_attackable_violation(
    config: GuardConfig,
    game: Scenario,
    sample: ExtremalSample,
    candidate_points: list[Point],
    max_attempts: int = _MAX_INJECTION_ATTEMPTS,
) -> Violation | None:
    """Return a violation if more `candidate_points` of `sample` are attackable than the bound for `game`.

    Test the points in reverse order, each with its injection from `sample` and up to `max_attempts` other
    injections, starting with the empty injection. Return None once the bound cannot be exceeded, or the
    failed attacks outnumber the successful attacks by more than `_MAX_FAILED_ATTACKS`.
    """
    assert config.like is not None
    concepts = game.concepts
    bound, per_label = compute_attackable_bound(to_reference_scenario(game, config.like))
    labels = {x: concepts.label(sample.target, x) for x in sample.points}
    if per_label:
        candidate_points = [x for x in candidate_points if labels[x] == labels[candidate_points[-1]]]
    if bound is None or len(candidate_points) <= bound:
        return None
    witness = create_witness(
        ATTACKABLE, config.like, replace(game, target=sample.target), list(labels.items())
    )

    def abstains_after_injection(x: Point, injection: Injection) -> bool:
        return all(map(config.allows_point, injection)) and abstains_under_attack(
            get_scenario(witness), x, injection
        )

    attacks: list[tuple[Point, Injection]] = []
    failure_count = 0
    for x in reversed(candidate_points):
        injection = find_injection(
            partial(abstains_after_injection, x),
            concepts,
            sample.target,
            sample.points,
            x,
            preferred=sample.injections.get(x),
            max_attempts=max_attempts,
        )
        if injection is not None:
            attacks.append((x, injection))
        elif (failure_count := failure_count + 1) > min(
            _MAX_FAILED_ATTACKS + len(attacks), len(candidate_points) - bound - 1
        ):
            return None
        if len(attacks) > bound:
            return find_violation(replace_attacks(witness, attacks))
    return None
