"""Snapshots: recorded predictions of a learner, for regression tests after its code has been replaced."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from demur.counterexamples import json_io
from demur.counterexamples.field_codecs import check_keys, prefix_error_location
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.scenario import FORMAT, Scenario, encode_scenario
from demur.internal.deadline import Deadline, SearchTimeoutError
from demur.internal.errors import InputError
from demur.internal.files import write_result_file
from demur.internal.rationals import format_short_repr, parse_integer
from demur.internal.timeout import run_with_deadline
from demur.learners.classes.base import parse_list
from demur.learners.types import Learner, Point, Prediction, Sample
from demur.properties.guard.config import GuardConfig
from demur.properties.guard.coverage import PlayedGame, find_exercised_guarantees
from demur.properties.guard.oracle import find_violation
from demur.properties.guard.trial import GuardTrialRunner, TrialOutcome
from demur.properties.guard.trial_generation import TrialPlan, draw_trial_plan
from demur.properties.guard.witness import (
    PURE,
    SAME,
    create_witness,
    get_alpha,
    get_scenario,
    replace_probes,
    replace_values,
)
from demur.properties.search.budget import Budget, draw_trial_input


def is_snapshot(same: object) -> bool:
    return isinstance(same, Path) or (isinstance(same, str) and same.endswith(".json"))


def write_snapshot(
    config: GuardConfig,
    path: PathLike,
    seed: int,
    budget: Budget,
    on_progress: Callable[[], object] | None,
    *,
    replace: bool,
) -> int:
    """Write the games of the trials of `config` within `budget` to `path`, and return the game count.

    Raise `InputError` if no game ends before `budget.deadline`.
    """
    record_trial = partial(_record_trial, config.select_guarantees([]), seed, budget.deadline)
    if not (games := list(filter(None, budget.run_trials(record_trial, on_progress=on_progress)))):
        raise InputError("no game ended before the timeout, so there is nothing to record. Raise --seconds.")
    lines = ",\n".join(map(json_io.format_json_line, games))
    write_result_file(path, f'{{"format": {FORMAT}, "games": [\n{lines}\n]}}\n', replace=replace)
    return len(games)


def _record_trial(config: GuardConfig, seed: int, deadline: Deadline, index: int) -> dict[str, Any] | None:
    """Return the snapshot entry of trial `index`, or None if `deadline` expires first."""
    trial_plan = draw_trial_input(partial(draw_trial_plan, config, index), seed, index)
    try:
        return run_with_deadline(deadline, _record_game, config, trial_plan)
    except SearchTimeoutError:
        return None


def _record_game(config: GuardConfig, trial_plan: TrialPlan) -> dict[str, Any]:
    runner = GuardTrialRunner(config, trial_plan)
    runner.run_game(checks_purity=False)
    game = get_scenario(create_witness(SAME, config.like, runner.game, runner.sample))
    queries = sorted([*runner.probes, *enumerate(x for x, _ in runner.sample)], key=lambda query: query[0])
    return {
        "game": encode_scenario(game),
        "answers": list(_replay_queries(game.build_learner(), runner.sample, queries)),
    }


def _replay_queries(
    learner: Learner, sample: Sample, queries: list[tuple[int, Point]]
) -> Iterator[tuple[int, Point, Prediction]]:
    """Yield each of `queries`, a (round index, point) pair, with the prediction of `learner` on `sample`.

    The last query with a given round index is the point of that round.
    """
    update_count = 0
    for round_index, x in queries:
        for example in sample[update_count:round_index]:
            learner.update(*example)
        update_count = round_index
        yield round_index, x, learner.predict(x)


def compare_with_snapshot(config: GuardConfig, path: PathLike) -> Iterator[TrialOutcome]:
    """Compare the learner of `config` with the snapshot at `path`, and yield one outcome per recorded game.

    Raise `InputError` if the file is not a snapshot, or was recorded with another class or other parameters.
    Violations are not shrunk, since the recorded learner's predictions in other games are unknown.
    """
    data = json_io.read_json(path)
    with prefix_error_location(str(path)):
        if not isinstance(data, dict) or data.get("format") != FORMAT or not data.get("games"):
            raise InputError("this is not a snapshot. Create one with `demur guard --record FILE.json`.")
        for entry in parse_list(data["games"], "a list of games"):
            check_keys(entry, ("game", "answers"), ("game", "answers"))
            game = config.load_compatible_scenario(entry["game"])
            if game is None:
                raise InputError(
                    "the snapshot was recorded on another class or with other parameters. Give the same ones."
                )
            sample = [(x, y) for x, y, _ in game.rounds]
            recorded = [
                _parse_answer(game.concepts.point, raw)
                for raw in parse_list(entry["answers"], "a list of answers")
            ]
            current = _replay_queries(game.build_learner(), sample, [answer[:2] for answer in recorded])
            mismatch = next((old for old, new in zip(recorded, current, strict=True) if old != new), None)
            violation = None
            if mismatch is not None:
                round_index, x, expected = mismatch
                prefix = sample[:round_index]
                rounds = [*prefix, (x, int(not game.concepts.consistent([*prefix, (x, 0)])))]
                same, pure = (create_witness(name, config.like, game, rounds) for name in (SAME, PURE))
                violation = find_violation(replace_values(same, expected=expected)) or find_violation(
                    replace_probes(pure, (answer[:2] for answer in recorded))
                )
            exercised = find_exercised_guarantees(config, _rebuild_game(game, sample, recorded)) & {SAME}
            yield TrialOutcome(
                get_alpha(game), violation, len(game.rounds), len(recorded), exercised=exercised
            )


def _rebuild_game(
    scenario: Scenario, sample: Sample, answers: list[tuple[int, Point, Prediction]]
) -> PlayedGame:
    """Return the game of `scenario` on `sample`, with its predictions taken from the recorded `answers`."""
    predictions = {round_index: prediction for round_index, _, prediction in answers}
    version_space = scenario.concepts.create_version_space()
    # Flipped labels need not be realizable.
    in_disagreement = [scenario.noise is not None or version_space.add(x, y) for x, y in sample]
    return PlayedGame(scenario, sample, [*map(predictions.get, range(len(sample)))], in_disagreement)


def _parse_answer(parse_point: Callable[[object], Point], raw: object) -> tuple[int, Point, Prediction]:
    round_index, x, prediction = parse_list(
        raw, "an answer: the rounds before it, a point and a prediction", 3
    )
    if prediction not in (0, 1, None):
        raise InputError(f"{format_short_repr(prediction)} is not a prediction. Record the snapshot again.")
    return parse_integer(round_index, "a number of rounds", 0), parse_point(x), prediction
