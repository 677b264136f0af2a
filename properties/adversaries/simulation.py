"""Simulation of one game of a scenario: its listed rounds, then its strategy or nature's draws."""

import copy
import dataclasses
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from demur.counterexamples.field_codecs import prefix_error_location
from demur.counterexamples.scenario import Scenario, Source, get_source_name, load_scenario
from demur.internal.errors import InputError
from demur.learners.classes import ConceptClass
from demur.learners.distributions import Distribution, create_uniform_distribution
from demur.learners.game import (
    NO_TARGET,
    Adversary,
    Round,
    Transcript,
    View,
    choose_label,
    play,
    play_adversarial_game,
)
from demur.learners.protocol import Loss, compute_loss
from demur.learners.types import Label, Learner, Point, Prediction, Target
lazy from demur.properties.adversaries.catalog import build_adversary

_TARGET_SAMPLE_SIZE = 12


def draw_random_target(concepts: ConceptClass, distribution: Distribution, rng: Random) -> Target:
    """Return a target in `concepts` that fits a random labelling of a small sample from `distribution`."""
    space, sample = concepts.create_version_space(), []
    for _ in range(_TARGET_SAMPLE_SIZE):
        forced = space.get_forced_label(x := distribution.draw_point(rng))
        sample.append((x, rng.randrange(2) if forced is None else forced))
        space.add(*sample[-1])
    return concepts.fit_target(sample)


def resolve_scenario(scenario: Scenario, rng: Random) -> tuple[Scenario, Adversary]:
    """Return `scenario` with a missing target and distribution filled in, and its adversary.

    If nature may draw, the target is fixed before the game, as the abstention bounds require. Raise
    `InputError` if `scenario` has no horizon.
    """
    if scenario.horizon is None:
        raise InputError("there is no horizon. Give the number of rounds, as in --horizon 100.")
    # A partially specified target caches the labels that it chooses, so each game needs its own copy.
    scenario = dataclasses.replace(scenario, target=copy.copy(scenario.target))
    adversary = build_adversary(scenario, rng)
    concepts, target = scenario.concepts, scenario.target
    distribution = scenario.distribution or getattr(adversary, "distribution", None)
    if distribution is None and getattr(adversary, "draws", False):
        distribution = create_uniform_distribution(concepts)
    defers_target = not (distribution or scenario.noise) and (
        hasattr(adversary, "label") or not hasattr(adversary, "target")
    )
    if target is NO_TARGET and not defers_target:
        if scenario.rounds:
            target = concepts.fit_target([(x, y) for x, y, _ in scenario.rounds])
        elif (target := getattr(adversary, "target", NO_TARGET)) is NO_TARGET:
            target = draw_random_target(concepts, distribution or create_uniform_distribution(concepts), rng)
    return dataclasses.replace(scenario, target=target, distribution=distribution), adversary


def play_scenario(
    scenario: Scenario,
    seed: int | str | Random | None = None,
    on_progress: Callable[[], object] | None = None,
    on_view: Callable[[View], object] | None = None,
) -> Transcript:
    """Play the rounds of `scenario`, then its strategy up to the horizon, and return the transcript.

    Without a strategy, nature draws the remaining rounds. `seed` defaults to `scenario.seed`. Before each
    round, `on_progress` is called and `on_view` receives the adversary's view, from which the caller can
    recover an interrupted game. Raise `InputError` if `scenario` has no horizon, or has both rounds and
    noise.
    """
    rng = seed if isinstance(seed, Random) else Random((scenario.seed or 0) if seed is None else seed)
    scenario, adversary = resolve_scenario(scenario, rng)
    opening = scenario.rounds
    if opening and scenario.noise:
        raise InputError("with noise, a strategy cannot follow listed rounds. Remove one of the two.")
    assert scenario.horizon is not None
    transcript = play_adversarial_game(
        scenario.build_learner(),
        _ReportingAdversary(adversary, opening, on_progress, on_view),
        scenario.concepts,
        scenario.horizon,
        rng=rng,
        distribution=scenario.distribution,
        target=scenario.target,
        noise=scenario.noise,
        model=scenario.adversary,
    )
    opening_predictions = zip(opening, transcript.predictions, strict=False)
    losses = [compute_loss(prediction, y, injected) for (_, y, injected), prediction in opening_predictions]
    return dataclasses.replace(
        transcript,
        rounds=opening + transcript.rounds[len(opening) :],
        abstentions=transcript.abstentions + losses.count(Loss.ABSTENTION),
    )


@dataclasses.dataclass
class _ReportingAdversary:
    """Plays `_opening`, then delegates to `_adversary`. Calls `_on_view` and `_on_progress` per move."""

    _adversary: Adversary
    _opening: Sequence[Round]
    _on_progress: Callable[[], object] | None
    _on_view: Callable[[View], object] | None

    def move(self, view: View) -> Point | None:
        if self._on_view:
            self._on_view(view)
        if self._on_progress:
            self._on_progress()
        t = len(view.history)
        return self._opening[t].x if t < len(self._opening) else self._adversary.move(view)

    def label(self, view: View, x: Point, prediction: Prediction) -> Label:
        if (t := len(view.history)) < len(self._opening):
            return self._opening[t].y
        return choose_label(self._adversary, view, x, prediction)


MAX_ROUNDS = 10**7


def run(source: Source = None, /, **keys: Any) -> Transcript:
    """Play one game of the scenario `load_scenario(source, **keys)`, and return its transcript."""
    return play_and_record_scenario(load_scenario(source, **keys), get_source_name(source))[1]


def play_and_record_scenario(
    scenario: Scenario, location: str = "", on_progress: Callable[[], object] | None = None
) -> tuple[Scenario, Transcript]:
    """Play `scenario`, and return (`scenario` with every played round listed, the transcript).

    Raise `InputError` if rounds must be generated, and `scenario` has neither a strategy nor a distribution
    or its horizon exceeds `MAX_ROUNDS`. `on_progress` is called once per round. `location` prefixes the
    message of an `InputError`.
    """
    if scenario.rounds and (scenario.strategy is None or len(scenario.rounds) == scenario.horizon):
        return scenario, _play_listed_rounds(scenario, location, on_progress)

    with prefix_error_location(location):
        if not (scenario.strategy or scenario.distribution):
            raise InputError("there is nothing to play. Give rounds, a strategy or a distribution.")
        if (scenario.horizon or 0) > MAX_ROUNDS:
            raise InputError(
                f"a game may have at most {MAX_ROUNDS:,} rounds, since it stores each one. Lower the horizon."
            )
        seed = scenario.seed or 0
        resolved, _ = resolve_scenario(scenario, Random(seed))
        transcript = play_scenario(scenario, seed, on_progress)
    return dataclasses.replace(resolved, rounds=transcript.rounds), transcript


def _play_listed_rounds(
    scenario: Scenario, location: str, on_progress: Callable[[], object] | None
) -> Transcript:
    with prefix_error_location(location):
        learner = _CountingLearner(scenario.build_learner(), on_progress)
    try:
        transcript = play(learner, scenario.rounds)
    except InputError as error:
        round_location = ", ".join(filter(None, [location, f"round {learner.round_count + 1}"]))
        raise type(error)(f"{round_location}: {error}") from error.__cause__
    if scenario.noise is None or scenario.target is NO_TARGET:
        return transcript
    flip_count = sum(scenario.concepts.label(scenario.target, x) != y for x, y, _ in scenario.rounds)
    return dataclasses.replace(transcript, flips=flip_count)


@dataclasses.dataclass
class _CountingLearner:
    learner: Learner
    on_progress: Callable[[], object] | None
    round_count: int = 0

    def predict(self, x: Point) -> Prediction:
        return self.learner.predict(x)

    def update(self, x: Point, y: Label) -> None:
        self.learner.update(x, y)
        self.round_count += 1
        if self.on_progress:
            self.on_progress()
