"""Simulates repeated runs of each learner against each adversary at each horizon."""

import collections
import contextlib
import itertools
import random
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

lazy import numpy

from demur.counterexamples.field_codecs import prefix_error_location
from demur.counterexamples.json_io import PathLike
from demur.counterexamples.overrides import LEARNER_KEYS
from demur.counterexamples.scenario import MAX_HORIZON, Scenario, Source, load_scenario
from demur.internal.confidence import estimate_mean
from demur.internal.errors import InputError
from demur.internal.file_reads import FileVersion, record_file_reads
from demur.internal.loader import clear_module_cache, is_code_reference
from demur.internal.parallel.ordered_map import map_in_order
from demur.internal.rationals import format_short_repr, parse_integer
from demur.internal.user_code import get_display_name
from demur.learners.catalog import list_parameter_names
from demur.learners.protocol import Objective
from demur.properties.adversaries.simulation import play_scenario
from demur.properties.guarantees.registry import find_bound, to_reference_scenario
from demur.properties.sweep.curves import Curve, Row, Sweep
from demur.properties.sweep.journal import (
    Journal,
    Outcome,
    compute_digest,
    compute_game_key,
    list_user_objects,
    make_paths_relative,
)

type _Job = tuple[int, int]
"""A pair of a game index and a run index."""

HORIZONS = (100, 200, 400, 800, 1600)
RUNS = 20
MAX_RUNS = 10**7
_RUNS_PER_REPLAY = 20
"""The stride at which a resumed sweep replays the stored runs of user code. It also replays the last run."""


@dataclass(frozen=True)
class Game:
    """One combination of a learner, a strategy and a horizon."""

    scenario: Scenario
    learner: str
    strategy: str
    seed: int
    key: str
    has_user_code: bool


def sweep(
    source: Source = None,
    /,
    *,
    learners: Sequence[Any] = (),
    strategies: Sequence[Any] = (),
    horizons: Sequence[Any] = HORIZONS,
    runs: int = RUNS,
    journal: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **keys: Any,
) -> Sweep:
    """Return the mean losses of `runs` runs at each of `horizons`, with 95% confidence intervals.

    `learners` and `strategies` default to those of the scenario `source`. Run i at horizon T depends only on
    the seed, T and i. Each finished run is appended to the file `journal`, if one is given, and a later sweep
    reuses it unless the user's code or data have changed.
    """
    games = plan_games(source, learners, strategies, horizons, keys)
    run_journal = Journal(None if journal is None else Path(journal), warnings.warn)
    return simulate_games(games, runs, run_journal, workers=workers, scheduler=scheduler)


def plan_games(
    source: Source,
    learners: Sequence[Any],
    strategies: Sequence[Any],
    horizons: Sequence[Any],
    keys: Mapping[str, Any],
) -> list[Game]:
    if (
        isinstance(learners, str)
        or isinstance(strategies, str)
        or isinstance(horizons, str | int)
        or not horizons
    ):
        raise InputError("learners, strategies and horizons must be lists, with at least one horizon.")
    sorted_horizons = sorted({parse_integer(horizon, "a horizon", 1, MAX_HORIZON) for horizon in horizons})
    has_references = any(map(is_code_reference, [*learners, *strategies, *keys.values()]))
    loaded_files: set[FileVersion] = set()
    with contextlib.ExitStack() as stack:
        if has_references:
            clear_module_cache()  # A module may hold data from a file that has changed since.
            loaded_files = stack.enter_context(record_file_reads())
        scenarios = list(
            _iter_scenarios(
                source, learners or [keys.get("learner")], strategies or [keys.get("strategy")], keys
            )
        )
    games = []
    for scenario in scenarios:
        assert scenario.learner is not None
        if len(scenario.rounds) > sorted_horizons[0]:
            raise InputError(f"the scenario opens with {len(scenario.rounds):,} rounds. Use longer horizons.")
        strategy = dict(scenario.strategy or {"name": "nature"})
        names = (
            _format_label(scenario.learner.name, scenario.learner.parameters),
            _format_label(strategy.pop("name"), strategy),
        )
        seed = scenario.seed or 0
        for game in (replace(scenario, horizon=horizon) for horizon in sorted_horizons):
            with prefix_error_location(f"{names[0]}, T={game.horizon}"):
                game.resolve_learner()
            key = compute_game_key(game, seed, loaded_files)
            games.append(Game(game, *names, seed, key, bool(list_user_objects(game))))
    return games


def _iter_scenarios(
    source: Source, learners: Sequence[Any], strategies: Sequence[Any], keys: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Yield the scenario `source` for each combination of one of `learners` and one of `strategies`.

    A parameter in `keys`, such as `alpha`, is passed only to the learners that accept it. A parameter that no
    learner accepts is passed to every learner, which raises `InputError`.
    """
    optional = {
        key: keys[key] for key in (*LEARNER_KEYS, "points", "call_timeout") if keys.get(key) is not None
    }
    shared = {key: value for key, value in keys.items() if key not in optional}
    accepted_names = []
    for learner in learners:
        spec = load_scenario(source, **shared | {"learner": learner}).learner
        if spec is None:
            raise InputError("there is no learner. Give one or more, as in --learner leave-one-out.")
        accepted_names.append(
            {*list_parameter_names(spec.constructor), *(() if spec.built_in else ("points", "call_timeout"))}
        )
    unaccepted_names = optional.keys() - set().union(*accepted_names)
    for (learner, names), strategy in itertools.product(
        zip(learners, accepted_names, strict=True), strategies
    ):
        learner_keys = {key: value for key, value in optional.items() if key in names | unaccepted_names}
        yield load_scenario(source, **shared | learner_keys | {"learner": learner, "strategy": strategy})


def _format_label(name: Any, parameters: Mapping[str, Any]) -> str:
    parameters_text = ", ".join(f"{key}={format_short_repr(value)}" for key, value in parameters.items())
    return (name if isinstance(name, str) else get_display_name(name)) + (
        f" ({parameters_text})" if parameters_text else ""
    )


def compute_sweep_id(games: Sequence[Game]) -> str:
    """Return an identifier of `games` that is independent of the run count and the worker count."""
    return compute_digest([game.key for game in games])[:10]


def simulate_games(
    games: Sequence[Game],
    runs: int,
    journal: Journal,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int], object] = lambda steps: None,
) -> Sweep:
    runs = parse_integer(runs, "the number of runs", 2, MAX_RUNS // len(games))
    # Run-major order, so that a game that raises an error does so early.
    jobs = [(index, run) for run in range(runs) for index in range(len(games))]
    records_reads = journal.path is not None
    # A file that one run reads may stay cached for later runs, so they all depend on it.
    files_read: set[FileVersion] = set()

    def play_jobs(selected: Sequence[_Job], on_outcome: Callable[[Game, int, Outcome], object]) -> None:
        def handle_result(job: _Job, result: tuple[Outcome, set[FileVersion]]) -> None:
            files_read.update(make_paths_relative(result[1]))
            on_outcome(games[job[0]], job[1], result[0])

        results = map_in_order(
            lambda job: _play_run(games[job[0]], job[1], records_reads),
            selected,
            workers=workers,
            scheduler=scheduler,
            on_result=handle_result,
        )
        with contextlib.closing(results):
            collections.deque(results, maxlen=0)

    def store_outcome(game: Game, run: int, outcome: Outcome) -> None:
        journal.add_run(game.key, run, outcome, files_read if game.has_user_code else ())
        on_progress(1)

    try:
        if reason := _find_stale_reason(games, runs, journal, play_jobs):
            journal.discard_runs({game.key for game in games if game.has_user_code}, reason)
        missing = [(index, run) for index, run in jobs if (games[index].key, run) not in journal.finished]
        on_progress(len(jobs) - len(missing))
        play_jobs(missing, store_outcome)
    finally:
        journal.flush()

    rows = [
        _summarize_outcomes(game.scenario, [journal.finished[game.key, run] for run in range(runs)])
        for game in games
    ]
    size = len({row.horizon for row in rows})
    curves = [
        Curve(games[i].learner, games[i].strategy, tuple(rows[i : i + size]))
        for i in range(0, len(rows), size)
    ]
    return Sweep(tuple(curves), runs, len(jobs) - len(missing))


def _find_stale_reason(
    games: Sequence[Game],
    run_count: int,
    journal: Journal,
    play_jobs: Callable[[Sequence[_Job], Callable[[Game, int, Outcome], object]], None],
) -> str | None:
    """Return the reason why the runs of user code in `journal` cannot be reused, or None if they can.

    Replay a sample with `play_jobs`, since a run may depend on the environment or on files that compiled code
    reads.
    """
    sample = []
    for index, game in enumerate(games):
        if game.has_user_code:
            if path := journal.find_changed_file(game.key):
                return f"{path} has changed"
            stored = [run for run in range(run_count) if (game.key, run) in journal.finished]
            replayed = dict.fromkeys([*stored[::_RUNS_PER_REPLAY], *stored[-1:]])
            sample += [(index, run) for run in replayed]
    reasons = []

    def compare_outcome(game: Game, run: int, outcome: Outcome) -> None:
        if outcome != journal.finished[game.key, run]:
            reasons.append(f"a stored run of {game.learner} against {game.strategy} now ends differently")

    play_jobs(sample, compare_outcome)
    return min(reasons, default=None)


def _play_run(game: Game, run: int, records_reads: bool) -> tuple[Outcome, set[FileVersion]]:
    """Play run number `run` of `game`, and return its outcome and the set of files that user code read.

    The set is empty unless `records_reads` and `game.has_user_code` are both true.
    """
    # The seed excludes the learner, so that learners are compared on the same draws.
    seed = f"{game.seed}/{game.scenario.horizon}/{run}"
    files_read: set[FileVersion] = set()
    with contextlib.ExitStack() as stack:
        stack.enter_context(
            prefix_error_location(f"{game.learner} against {game.strategy}, T={game.scenario.horizon}")
        )
        if game.has_user_code:
            stack.enter_context(_seed_global_generators(seed))
            if records_reads:
                files_read = stack.enter_context(record_file_reads())
        transcript = play_scenario(game.scenario, seed)
    return Outcome(transcript.mistakes, transcript.abstentions, transcript.flips), files_read


@contextlib.contextmanager
def _seed_global_generators(seed: str) -> Iterator[None]:
    """Seed `random` and `numpy.random` from `seed` inside the context, and restore their states on exit.

    NumPy is always seeded, since the user's code may import it lazily.
    """
    python_state, numpy_state = random.getstate(), numpy.random.get_state()
    random.seed(f"{seed}/learner")
    numpy.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(python_state)
        numpy.random.set_state(numpy_state)


def _summarize_outcomes(scenario: Scenario, outcomes: Sequence[Outcome]) -> Row:
    assert scenario.horizon is not None
    samples = {
        objective.value: [objective.sum_losses(outcome.mistakes, outcome.abstentions) for outcome in outcomes]
        for objective in Objective
    }
    if scenario.noise:
        samples["excess-mistakes"] = [outcome.mistakes - outcome.flips for outcome in outcomes]
    return Row(
        scenario.horizon,
        {name: estimate_mean(values) for name, values in samples.items()},
        _compute_bounds(scenario),
    )


def _compute_bounds(scenario: Scenario) -> dict[str, float]:
    """Return the proved bounds of `scenario.learner` whose premises `scenario` satisfies, keyed by measure.

    Return {} if the learner is not built in.
    """
    learner, noise = scenario.resolve_learner(), scenario.noise
    if not learner.built_in:
        return {}
    reference = to_reference_scenario(scenario, learner.name)
    objectives = {"excess-mistakes" if noise else "mistakes": "mistakes", "abstentions": "abstentions"}
    bounds = {
        measure: float(bound.value)
        for measure, objective in objectives.items()
        if (bound := find_bound(reference, objective))
        and not bound.is_refuted
        and bound.applies_to_scenario(reference)
    }
    return bounds | {"total": sum(bounds.values())} if len(bounds) == 2 and not noise else bounds
