"""The adversary that runs a `Program`, which `attack` uses to store results that include nature's draws."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from demur.counterexamples.field_codecs import check_keys
from demur.internal.errors import InputError
from demur.internal.rationals import parse_integer
from demur.internal.suggestions import format_unknown_name
from demur.learners.classes.base import parse_list
from demur.learners.external.adapter import is_float_representable
from demur.learners.game import NO_TARGET, View
from demur.learners.protocol import play_round
from demur.learners.types import Label, Learner, Point, Prediction
from demur.properties.adversaries.base import ScriptedAdversary
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.generation.program import GRIDS, MOVE_KINDS, Move, Program

MAX_PROBE_COUNT = 1000


class ProgramAdversary(ScriptedAdversary):
    """An adversary that runs a program, and evaluates look-ahead queries on a replica of the learner."""

    def __init__(
        self,
        learner: Callable[[], Learner],
        floats: bool = False,
        opening: Any = (),
        loop: Any = (),
        span: Any = Program.span,
        grid: Any = Program.grid,
        seed: Any = Program.seed,
    ) -> None:
        if grid not in GRIDS:
            raise InputError(format_unknown_name("grid", grid, GRIDS))
        self._program = Program(
            _parse_moves(opening),
            _parse_moves(loop),
            parse_integer(span, "span", 1),
            grid,
            parse_integer(seed, "seed"),
        )
        self._build_learner, self._is_allowed = learner, is_float_representable if floats else None
        self._replica: Learner | None = None
        self._replayed_count = 0
        self._label: Label = 0

    def _query_replica(self, x: Point) -> Prediction:
        self._replica = replica = self._replica or self._build_learner()
        for past_point, y in self._view.history[self._replayed_count :]:
            if y is None:
                break
            play_round(replica, past_point, y)
            self._replayed_count += 1
        return replica.predict(x)

    def iter_moves(self, view: View) -> Iterator[Point | None]:
        sampler = create_point_sampler(view.concepts, self._program, view.target)

        def sync_sampler() -> None:
            for x, y in view.history[len(sampler.history) :]:
                sampler.add_example(
                    x, (y or 0) if view.target is NO_TARGET else view.concepts.label(view.target, x)
                )

        sync_sampler()
        for example in ProgramInterpreter(
            self._program, sampler, view.horizon, self._query_replica, self._is_allowed
        ):
            x, self._label = example or (None, 0)
            yield x
            sync_sampler()

    def label(self, view: View, x: Point, prediction: Prediction) -> Label:
        return self._label


def _parse_moves(raw: Any) -> tuple[Move, ...]:
    return tuple(
        map(_parse_move, parse_list(raw, 'a list of moves, such as [{"place": "fan", "count": 10}]'))
    )


def _parse_move(raw: Any) -> Move:
    if isinstance(raw, Move):
        return raw
    check_keys(raw, [field.name for field in dataclasses.fields(Move)], ["place"])
    move = Move(**raw)
    if move.place not in MOVE_KINDS:
        raise InputError(format_unknown_name("place", move.place, MOVE_KINDS))
    if not (isinstance(move.strikes, bool) and isinstance(move.once, bool)):
        raise InputError("`strikes` and `once` must be true or false.")
    return dataclasses.replace(
        move,
        count=parse_integer(move.count, "a move's count", 1),
        label=parse_integer(move.label, "a move's label", 0, 1),
        looks=parse_integer(move.looks, "a move's looks", 0, MAX_PROBE_COUNT),
    )


def encode_strategy(program: Program) -> dict[str, Any]:
    """Return the `strategy` entry of a scenario that runs `program`."""
    return {"name": "program", **dataclasses.asdict(program)}
