"""Guard as a Hypothesis state machine, to which users add their own rules and invariants."""

from dataclasses import replace
from typing import Any, ClassVar

from hypothesis import HealthCheck, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from demur.internal.rationals import format_short_repr
from demur.learners.external.adapter import BlackBox
from demur.learners.types import Example, Label, Point, Prediction
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.generation.program import MOVE_KINDS, Move
from demur.properties.generation.program_strategies import wrap_hypothesis_draw
from demur.properties.guarantees.monitors import format_prediction
from demur.properties.guarantees.registry import create_monitors, to_reference_scenario
from demur.properties.guard.config import GuardConfig, create_guard_config
from demur.properties.guard.trial_generation import draw_trial_plan

_PLAN_TRIAL_INDEX = 40
"""The index of a trial of kind `rounds` that is high enough to allow every game length."""

_MOVES = st.builds(
    Move,
    place=st.sampled_from([kind for kind in MOVE_KINDS if kind != "nature"]),
    count=st.sampled_from((1, 2, 3, 5, 9, 17, 33)),
    label=st.integers(0, 1),
    looks=st.sampled_from((1, 3)),
    strikes=st.booleans(),
    once=st.just(False),
)


class GuardMachine(RuleBasedStateMachine):
    """A state machine whose rule `play_move` plays a `Move` and checks the monitored guarantees per round."""

    config: ClassVar[GuardConfig]

    def __init_subclass__(cls) -> None:
        cls.TestCase.settings = settings(deadline=None, suppress_health_check=[HealthCheck.too_slow])

    @initialize(data=st.data())
    def start_game(self, data: st.DataObject) -> None:
        self._plan = draw_trial_plan(self.config, _PLAN_TRIAL_INDEX, wrap_hypothesis_draw(data.draw))
        game, like, comparison_factory = self._plan.game, self.config.like, self.config.comparison_factory
        self.concepts, self.parameters = game.concepts, game.resolve_learner().parameters
        settings = (f"{name} = {format_short_repr(value)}" for name, value in self.parameters.items())
        note(", ".join([str(self.concepts), *settings]))
        self._learner, self._comparison_learner = (
            game.build_learner(),
            comparison_factory and comparison_factory(game),
        )
        self._monitor = like and create_monitors(to_reference_scenario(game, like), self.config.guarantees)
        self._sampler = create_point_sampler(game.concepts, self._plan.program, game.target)

    @property
    def learner(self) -> Any:
        """The user's learner object. A rule may replace it."""
        return self._learner.inner if isinstance(self._learner, BlackBox) else self._learner

    @learner.setter
    def learner(self, learner: Any) -> None:
        if isinstance(self._learner, BlackBox):
            self._learner.inner = learner
        else:
            self._learner = learner

    @property
    def history(self) -> list[Example]:
        return list(self._sampler.history)

    @rule(move=_MOVES)
    def play_move(self, move: Move) -> None:
        program = replace(self._plan.program, opening=(move,), loop=())
        query, is_allowed = self._learner.predict, self.config.allows_point
        for example in ProgramInterpreter(program, self._sampler, self._plan.length, query, is_allowed):
            assert example is not None
            self.play(*example)

    def play(self, x: Point, y: Label) -> Prediction:
        """Play `x` with a label `y` that is consistent with the history, and return the prediction.

        Raise `AssertionError` if the round violates a guarantee.
        """
        self._sampler.add_example(x, y)
        prediction = self._learner.predict(x)
        note(
            f"round {len(self._sampler.history)}: x = {format_short_repr(x)}, y = {y}, "
            f"and the learner {format_prediction(prediction)}"
        )
        if self._monitor and (failure := self._monitor.add_round(x, y, prediction)):
            raise AssertionError(": ".join(failure))
        if self._comparison_learner is not None:
            if (expected := self._comparison_learner.predict(x)) != prediction:
                raise AssertionError(
                    f"same: on {format_short_repr(x)} the learner {format_prediction(prediction)}, "
                    f"and the other {format_prediction(expected)}."
                )
            self._comparison_learner.update(x, y)
        self._learner.update(x, y)
        return prediction


def guard_machine(
    learner: Any, like: str | None = None, *, same: Any = False, **keys: Any
) -> type[GuardMachine]:
    """Return a `GuardMachine` subclass that tests `learner` against the guarantees of `like`.

    The class can be run or subclassed. The arguments are those of `guard`. Raise `InputError` if the
    guarantees depend on an α that is not given.
    """
    config = create_guard_config(learner, like, keys, same)
    if config.is_alpha_missing:
        raise config.create_missing_alpha_error()
    return type("GuardMachine", (GuardMachine,), {"config": config})
