"""Baselines for guard: Hypothesis over lists, a Hypothesis state machine, and a random loop.

They use guard's monitors, attackable test and values of α. Points lie on grids of several sizes, so ties are
common. Trees are wide or deep. Each label is chosen after the prediction, to cause a mistake.
"""

import sys
import time
from fractions import Fraction
from random import Random

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from demur.learners.classes import Paths, Tree
from demur.properties.generation.extremal_samples import ExtremalSample
from demur.properties.guarantees.registry import create_monitors, get_search_profile, to_reference_scenario
from demur.properties.guard.trial import find_attackable_violation
from demur.properties.guard.trial_generation import ALPHAS, VOTE_ALPHAS

ROUNDS = 100
GRIDS = (2, 4, 8, 32, 256)


class SearchFinished(BaseException):
    """An exception that ends a search without shrinking. `args[0]` is whether a violation was found."""


class PeerGame:
    def __init__(self, config, deadline, draw_integer):
        """Draw a class and α for `config`. `draw_integer(low, high)` returns an integer in [low, high]."""
        self.config, self.deadline = config, deadline
        alphas = VOTE_ALPHAS if get_search_profile(config.like).counts_votes else ALPHAS
        concepts = config.base_scenario.concepts
        if config.generates_classes:
            max_parent_distance = (1, 3, 100)[draw_integer(0, 2)]
            concepts = Tree(
                tuple(
                    draw_integer(max(-1, node - max_parent_distance - 1), node - 1)
                    for node in range(draw_integer(1, ROUNDS))
                )
            )
        self.concepts, self.grid = concepts, GRIDS[draw_integer(0, len(GRIDS) - 1)]
        self.counts_attackable = draw_integer(0, 2) == 0
        self.scenario = config.build_scenario(
            concepts, ROUNDS + 4, {"alpha": alphas[draw_integer(0, len(alphas) - 1)]}, None
        )
        self.learner = self.scenario.build_learner()
        self.monitor = create_monitors(to_reference_scenario(self.scenario, config.like), config.guarantees)
        self.space, self.history = concepts.create_version_space(), []

    def draw_point(self, draw_integer):
        if isinstance(self.concepts, Tree):
            return draw_integer(0, len(self.concepts.parents) - 1)
        if isinstance(self.concepts, Paths):
            return tuple(
                draw_integer(0, self.grid - 1) for _ in range(draw_integer(1, max(2, 32 // self.grid)))
            )
        return Fraction(draw_integer(-self.grid, self.grid)), Fraction(draw_integer(-self.grid, self.grid))

    def draw_nearby_point(self, draw_integer):
        """Return a child of the deepest positive on `Paths`, or else a neighbour of a point in `history`.

        `draw_integer(low, high)` supplies the random choices. Without an earlier point, any point is drawn.
        """
        if isinstance(self.concepts, Paths):
            deepest_positive = max((x for x, y in self.history if y), key=len, default=())
            return (*deepest_positive, draw_integer(0, self.grid - 1))
        if not self.history:
            return self.draw_point(draw_integer)
        x = self.history[draw_integer(0, len(self.history) - 1)][0]
        if isinstance(self.concepts, Tree):
            neighbours = [
                node
                for node, parent in enumerate(self.concepts.parents)
                if parent in (x, self.concepts.parents[x])
            ]
            return neighbours[draw_integer(0, len(neighbours) - 1)]
        return x[0] + draw_integer(-2, 2), x[1] + draw_integer(-2, 2)

    def play_round(self, x, label_choice):
        prediction, y = self.learner.predict(x), self.space.get_forced_label(x)
        if y is None:
            # Half of the predictions are contradicted. An abstention rarely gets 1, which discards evidence.
            y = (
                1 - prediction
                if prediction is not None and label_choice % 2
                else int(label_choice == 0)
                if prediction is None
                else prediction
            )
        if self.monitor.add_round(x, y, prediction):
            raise SearchFinished(True)
        self.space.add(x, y)
        self.learner.update(x, y)
        self.history.append((x, y))

    def finish_game(self):
        if self.counts_attackable and self.history:
            points = tuple(dict(self.history))
            sample = ExtremalSample(self.concepts.fit_target(self.history), points)
            if find_attackable_violation(self.config, self.scenario, sample, list(points)):
                raise SearchFinished(True)
        if time.process_time() > self.deadline:
            raise SearchFinished(False)


def _create_chooser(data):
    return lambda low, high: data.draw(st.integers(low, high))


def _create_settings():
    return hypothesis.settings(
        max_examples=10**9,
        stateful_step_count=ROUNDS,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )


def _play_game(config, deadline, draw_integer):
    game = PeerGame(config, deadline, draw_integer)
    for _ in range(draw_integer(1, ROUNDS)):
        game.play_round(game.draw_point(draw_integer), draw_integer(0, 5))
    game.finish_game()


def run_random_loop(config, seed, deadline):
    rng = Random(seed)
    while True:
        _play_game(config, deadline, rng.randint)


def run_hypothesis_data_test(config, seed, deadline):
    @hypothesis.seed(seed)
    @_create_settings()
    @hypothesis.given(st.data())
    def test_game_has_no_violation(data):
        _play_game(config, deadline, _create_chooser(data))

    test_game_has_no_violation()


def run_hypothesis_machine(config, seed, deadline):
    @hypothesis.seed(seed)
    class Machine(RuleBasedStateMachine):
        game = None

        @initialize(data=st.data())
        def start_game(self, data):
            self.game = PeerGame(config, deadline, _create_chooser(data))

        @rule(data=st.data(), label=st.integers(0, 5))
        def play_random_point(self, data, label):
            self.game.play_round(self.game.draw_point(_create_chooser(data)), label)

        @rule(data=st.data(), label=st.integers(0, 5))
        def play_nearby_point(self, data, label):
            self.game.play_round(self.game.draw_nearby_point(_create_chooser(data)), label)

        def teardown(self):
            if self.game is not None and sys.exception() is None:
                self.game.finish_game()

    run_state_machine_as_test(Machine, settings=_create_settings())


PEERS = {"lists": run_hypothesis_data_test, "machine": run_hypothesis_machine, "random": run_random_loop}


def measure_time_to_violation(peer, config, seed, timeout):
    """Return the CPU seconds that `peer` takes to find a violation under `config`, starting from `seed`.

    Return None if `peer` finds no violation within `timeout` CPU seconds.
    """
    start = time.process_time()
    try:
        PEERS[peer](config, seed, start + timeout)
    except SearchFinished as finished:
        return time.process_time() - start if finished.args[0] else None
    return None
