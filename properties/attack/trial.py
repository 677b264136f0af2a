"""The three kinds of attack trial: an injection sequence, an adversary with draws, and a sample to attack."""

import copy
import math
import statistics
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, Self

from demur.counterexamples.scenario import Scenario
from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.internal.errors import InputError, UserCodeError
from demur.internal.timeout import run_with_deadline
from demur.learners.attackable import attack_on
from demur.learners.distributions import (
    Distribution,
    Uniform,
    Weighted,
    create_uniform_distribution,
    get_continuous_distribution,
)
from demur.learners.external.adapter import is_float_representable
from demur.learners.game import NO_TARGET, Round, Transcript, View
from demur.learners.injection_candidates import Injection
from demur.learners.protocol import Objective, count_mistakes, is_mistake
from demur.learners.types import Example, Point, Prediction, Sample
from demur.properties.adversaries.catalog import takes_floats
from demur.properties.adversaries.program import encode_strategy
from demur.properties.adversaries.simulation import draw_random_target, play_scenario
from demur.properties.attack.result import Candidate
from demur.properties.generation.extremal_samples import ExtremalSample, find_extremal_construction
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.generation.program import Program
from demur.properties.generation.program_strategies import Draw, draw_choices, draw_program, draw_variation
from demur.properties.generation.samples import generate_program_sample
from demur.properties.search.budget import draw_trial_input

SCREENING_RUNS = 3

type NamedStrategy = tuple[str, dict[str, Any], bool]
"""A tuple (name, strategy data, is_optional). An optional strategy is skipped if it is inapplicable."""


@dataclass(frozen=True)
class AttackTrialRunner:
    """Runs the trials of one attack, and stores their shared settings."""

    scenario: Scenario
    objective: str
    critical_size: int
    seed: int
    deadline: Deadline
    queries_copies: bool = False
    """Whether look-ahead queries go to copies of the learner, because its `predict` mutates it."""
    attackable_bound: int | None = None
    max_sequence_seconds: float = math.inf
    """The time limit in seconds for one injection sequence, which reserves time for its replay."""

    @property
    def horizon(self) -> int:
        assert self.scenario.horizon is not None
        return self.scenario.horizon

    @property
    def point_filter(self) -> Callable[[Point], bool] | None:
        return is_float_representable if takes_floats(self.scenario) else None

    @property
    def is_exact(self) -> bool:
        """Whether `objective` is `mistakes` without noise, so that a fixed sequence attains the optimum.

        Without noise, injections can reproduce any sequence of draws.
        """
        return self.objective == "mistakes" and self.scenario.noise is None

    def compute_loss(self, transcript: Transcript) -> int:
        return Objective(self.objective).sum_losses(transcript.excess_mistakes, transcript.abstentions)

    def simulate_loss(self, scenario: Scenario, stage: str, run: int) -> int | None:
        """Return the loss of one game of `scenario`, whose seed is derived from `stage` and the index `run`.

        Return None if `self.deadline` expires before the game ends.
        """
        with suppress(SearchTimeoutError):
            seed = f"{self.seed}/{stage}/{run}"
            return self.compute_loss(run_with_deadline(self.deadline, play_scenario, scenario, seed))
        return None

    def estimate_mean_loss(self, scenario: Scenario, stage: str, runs: int) -> float | None:
        """Return the mean loss of up to `runs` games of `scenario`, with seeds derived from `stage`.

        Return None if `self.deadline` expires during the first game.
        """
        losses: list[int] = []
        while len(losses) < runs and (loss := self.simulate_loss(scenario, stage, len(losses))) is not None:
            losses.append(loss)
        return statistics.fmean(losses) if losses else None

    def run_trial(self, trial: int | NamedStrategy) -> Candidate | None:
        """Run `trial`, a trial index or a named strategy, and return the resulting candidate.

        Return None if an optional strategy does not apply to `self.scenario`, or if `self.deadline` expires
        before there is a result.
        """
        if isinstance(trial, tuple):
            return self._run_named_strategy(*trial)
        injects_only = self.is_exact or (
            self.objective == "total" and self.scenario.noise is None and trial % 2 == 0
        )
        runner = self._copy_target()
        with suppress(SearchTimeoutError):
            if self.objective == "attackable":
                return runner._run_sample_trial(trial)
            return runner._run_sequence_trial(trial) if injects_only else runner._run_stochastic_trial(trial)
        return None

    def _copy_target(self) -> Self:
        """Return this runner with a copy of `scenario.target`, since a partial target caches its labels."""
        target = copy.copy(self.scenario.target)
        if target is self.scenario.target:
            return self
        return replace(self, scenario=replace(self.scenario, target=target))

    def _draw_program(self, draw: Draw, horizon: int, **options: Any) -> Program:
        grid = "fine" if isinstance(self.scenario.distribution, Uniform) or options.get("nature") else "whole"
        return draw_program(draw, horizon, self.critical_size, **{"grids": (grid,), **options})

    def _run_named_strategy(self, name: str, strategy: dict[str, Any], optional: bool) -> Candidate | None:
        scenario = replace(self.scenario, strategy=strategy)
        views: deque[View] = deque(maxlen=1)
        try:
            if not self.is_exact:
                return self._screen_strategy(scenario, name)
            deadline = self.deadline.limit_duration(self.max_sequence_seconds)
            transcript = run_with_deadline(deadline, play_scenario, scenario, self.seed, on_view=views.append)
        except SearchTimeoutError:
            if not views:
                return None
            sample = [(x, y) for x, y in views[0].history if y is not None]
            return self._build_sequence_candidate(count_mistakes(views[0].predictions, sample), sample, name)
        except InputError as error:
            if isinstance(error, UserCodeError) or not optional:
                raise
            return None
        return self._build_sequence_candidate(
            transcript.mistakes, [(x, y) for x, y, _ in transcript.rounds], name
        )

    def _build_sequence_candidate(self, score: int, sample: Sample, found_by: str) -> Candidate:
        rounds = tuple([Round(x, y, True) for x, y in sample])
        return Candidate(score, replace(self.scenario, rounds=rounds, strategy=None), found_by)

    def _screen_strategy(self, scenario: Scenario, found_by: str) -> Candidate | None:
        score = self.estimate_mean_loss(scenario, "screen", SCREENING_RUNS)
        return None if score is None else Candidate(score, scenario, found_by)

    def _run_sequence_trial(self, index: int) -> Candidate:
        return self._run_program(
            draw_trial_input(partial(self._draw_program, horizon=self.horizon), self.seed, index),
            f"trial {index}",
        )

    def run_variation(self, candidate: Candidate, index: int) -> Candidate:
        """Run mutation number `index` of the program of `candidate`, and return the resulting candidate."""
        assert candidate.program is not None
        program = draw_trial_input(
            partial(draw_variation, candidate.program, self.horizon), self.seed, -1 - index
        )
        return self._copy_target()._run_program(program, candidate.found_by)

    def _run_program(self, program: Program, found_by: str) -> Candidate:
        rounds: list[tuple[Example, bool]] = []
        with suppress(SearchTimeoutError):
            deadline = self.deadline.limit_duration(self.max_sequence_seconds)
            run_with_deadline(deadline, rounds.extend, self._play_program(program))
        mistake_count = sum(is_mistake for _, is_mistake in rounds)
        candidate = self._build_sequence_candidate(
            mistake_count, [example for example, _ in rounds], found_by
        )
        return replace(candidate, program=program)

    def _play_program(self, program: Program) -> Iterator[tuple[Example, bool]]:
        """Play `program`, and yield each example with a flag that is true if the learner mispredicts it."""
        learner: Any = self.scenario.build_learner()
        sampler = create_point_sampler(self.scenario.concepts, program, self.scenario.target)
        last_query: list[Any] = [None, None]

        def query_learner(x: Point) -> Prediction:
            if self.queries_copies:
                return learner.copy().predict(x)  # type: ignore[no-any-return]
            last_query[:] = x, learner.predict(x)
            return last_query[1]  # type: ignore[no-any-return]

        for example in ProgramInterpreter(program, sampler, self.horizon, query_learner, self.point_filter):
            assert example is not None
            x, y = example
            yield example, is_mistake(last_query[1] if last_query[0] is x else learner.predict(x), y)
            learner.update(x, y)
            sampler.add_example(x, y)
            last_query[0] = None

    def _run_stochastic_trial(self, index: int) -> Candidate | None:
        def draw_inputs(draw: Draw) -> tuple[Program, Program, int]:
            sizes = [
                max(2, size)
                for size in (2 * self.critical_size, 8 * self.critical_size, self.horizon // 4, self.horizon)
            ]
            size = min(*draw_choices(draw, sizes), self.horizon, 2000)
            return self._draw_program(draw, self.horizon, nature=True), self._draw_program(draw, size), size

        program, support_program, size = draw_trial_input(draw_inputs, self.seed, index)
        scenario, rng = self.scenario, Random(support_program.seed)
        concepts, target = scenario.concepts, scenario.target
        distribution: Distribution | None = scenario.distribution
        has_uniform = concepts.domain is not None or get_continuous_distribution(concepts) is not None
        if distribution is None and has_uniform and (scenario.noise or rng.random() < 0.4):
            distribution = create_uniform_distribution(concepts)
        if distribution is None or (target is NO_TARGET and rng.random() < 0.3):
            sample = run_with_deadline(
                self.deadline, generate_program_sample, support_program, concepts, size, self.point_filter
            )
            points = tuple(dict(sample)) or (concepts.candidates([])[0],)
            distribution = distribution or Weighted(points, (Fraction(1, len(points)),) * len(points))
            target = concepts.fit_target(sample) if target is NO_TARGET else target
        elif target is NO_TARGET:
            target = draw_random_target(concepts, distribution, rng)
        resolved = replace(
            scenario, target=target, distribution=distribution, strategy=encode_strategy(program)
        )
        return self._screen_strategy(resolved, f"trial {index}")

    def _run_sample_trial(self, index: int) -> Candidate:
        scenario, concepts = self.scenario, self.scenario.concepts
        max_size, bound = max(1, self.horizon - 3), self.attackable_bound or 2 * self.critical_size + 4

        def draw_inputs(draw: Draw) -> tuple[Program, int]:
            size = min(
                max_size,
                *draw_choices(
                    draw, (self.critical_size, bound // 2 + 1, bound, bound + 1, bound + 2, 2 * bound)
                ),
            )
            return self._draw_program(draw, size, spans=(3, 8, 64, 1024), grids=("whole",)), size

        program, size = draw_trial_input(draw_inputs, self.seed, index)
        construction = find_extremal_construction(concepts)
        if construction and scenario.target is NO_TARGET and index % 4 == 0:
            group_count = construction.group_count
            group_size = max(1, min(max_size, bound + (index // 4) % 3 * group_count) // group_count)
            sample = construction.build(group_size, Random(program.seed), True)
        else:
            examples = dict(
                run_with_deadline(
                    self.deadline, generate_program_sample, program, concepts, size, self.point_filter
                )
            )
            target = (
                concepts.fit_target(list(examples.items()))
                if scenario.target is NO_TARGET
                else scenario.target
            )
            sample = ExtremalSample(target, tuple(examples))
        points = sample.points[-max_size:]
        injections: dict[Point, Injection] = {}
        with suppress(SearchTimeoutError):
            run_with_deadline(
                self.deadline, injections.update, self._iter_attacks(replace(sample, points=points))
            )
        candidate = self._build_sequence_candidate(
            len(injections), [(x, concepts.label(sample.target, x)) for x in points], f"trial {index}"
        )
        return replace(
            candidate, scenario=replace(candidate.scenario, target=sample.target), injections=injections
        )

    def _iter_attacks(self, sample: ExtremalSample) -> Iterable[tuple[Point, Injection]]:
        attack_point = partial(
            attack_on, self.scenario.build_learner, self.scenario.concepts, sample.target, sample.points
        )
        for x in sample.points:
            try:
                hint = sample.injections.get(x)
                injection = (
                    attack_point(x, pool=hint, tries=4) if hint else attack_point(x, tries=30)
                ).injection
            except InputError as error:
                if isinstance(error, UserCodeError) or not self.point_filter:
                    raise
                continue  # An injection is not representable in floats.
            if injection is not None:
                yield x, injection
