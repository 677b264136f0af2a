"""A finite game: a learner, labelled points, their probabilities, a horizon and an objective."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError
from demur.learners.distributions import Weighted
from demur.learners.external.adapter import BlackBox
from demur.learners.game import NO_TARGET
from demur.learners.protocol import Objective, compute_loss
from demur.learners.types import Example, Point, Target

OBJECTIVES = tuple(map(str, Objective))
MAX_POINTS = 5_000

_UNIQUE_STATE_IDS = itertools.count()


class SolverLimitError(InputError):
    """The game exceeds a size limit of the solver."""


@dataclass(frozen=True)
class FiniteGame:
    target: Target
    create_learner: Callable[[], Any]  # Returns a new learner that has copy().
    examples: Sequence[Example]
    weights: Sequence[Fraction]
    horizon: int
    objective: Objective

    @cached_property
    def integer_weights(self) -> list[int]:
        """`weights` multiplied by their least common denominator."""
        scale = math.lcm(*(weight.denominator for weight in self.weights))
        return [int(weight * scale) for weight in self.weights]

    @cached_property
    def support(self) -> list[int]:
        return [x for x, weight in enumerate(self.weights) if weight]

    def get_loss_mask(self, *, injected: bool) -> tuple[bool, ...]:
        """Return, for each `Loss`, whether `objective` counts it in a round whose flag is `injected`."""
        return tuple(
            self.objective.includes_loss(compute_loss(prediction, 1, injected)) for prediction in (1, 0, None)
        )

    def get_state_key_function(self, learner: Any) -> Callable[[Any], Hashable]:
        """Return a function that maps an instance of the type of `learner` to a hashable state key.

        The function is the method `state` if `learner` has it, and otherwise `_compute_fingerprint`.
        """
        return type(learner).state if hasattr(learner, "state") else _compute_fingerprint


def is_order_free_learner(learner: Any) -> bool:
    """Return whether `learner` depends only on the set of its examples, and predicts each of them correctly.

    Return False for a user's learner: a subclass inherits `order_free` even if it breaks that property.
    """
    return not isinstance(learner, BlackBox) and getattr(learner, "order_free", False)


def get_finite_distribution(scenario: Scenario) -> Weighted:
    if scenario.noise is not None:
        raise InputError(
            "the solver handles the game without noise. Remove `noise`, or simulate with `sweep`."
        )
    if not isinstance(scenario.distribution, Weighted):
        raise InputError(
            "the solver needs a distribution on finitely many points. Give `distribution` as weights (with "
            "`points` on an infinite class), or as `uniform` on a finite class."
        )
    return scenario.distribution


def get_injectable_points(scenario: Scenario) -> tuple[Point, ...]:
    """Return the domain of `scenario.concepts` if it is finite, or else the distribution's points.

    Raise `SolverLimitError` if there are more than `MAX_POINTS` points.
    """
    points = tuple(dict.fromkeys(scenario.concepts.domain or get_finite_distribution(scenario).points))
    if len(points) > MAX_POINTS:
        raise SolverLimitError(
            f"there are {len(points):,} points, and the solver's limit is {MAX_POINTS:,}. Use fewer points."
        )
    return points


def iter_finite_games(scenario: Scenario, objective: str, points: Sequence[Point]) -> Iterator[FiniteGame]:
    """Yield the game with `objective` on `points` for `scenario.target`.

    If `scenario` has no target, yield one game per realizable labelling of `points`. Raise `InputError` if
    `scenario` has noise, no horizon or no finite distribution.
    """
    objective = Objective.from_name(objective)
    masses = get_finite_distribution(scenario).support
    if not scenario.horizon:
        raise InputError("the solver needs the number of rounds. Give `horizon`.")
    concepts = scenario.concepts
    create_learner = partial(
        scenario.resolve_learner().build, concepts, scenario.horizon, scenario.distribution
    )
    weights = [masses.get(x, Fraction(0)) for x in points]
    for target in concepts.list_targets(points) if scenario.target is NO_TARGET else [scenario.target]:
        examples = [(x, concepts.label(target, x)) for x in points]
        yield FiniteGame(target, create_learner, examples, weights, scenario.horizon, objective)


def _compute_fingerprint(learner: Any) -> Hashable:
    """Return the fingerprint of `learner`, or a unique key if `learner` cannot be pickled."""
    fingerprint: Hashable = learner.compute_fingerprint()
    return next(_UNIQUE_STATE_IDS) if fingerprint is None else fingerprint
