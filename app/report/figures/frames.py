"""Splits a witness into frames: one per round or attack, or a single frame if it has neither."""

from dataclasses import dataclass

from demur.claims.engine.trace import TraceRound
from demur.learners.types import Point, Sample
from demur.report.figures.canvas import truncate_text
from demur.report.figures.figure_data import FigureData
from demur.text.explanation import format_named_values, format_prediction, format_value

MAX_FRAMES = 12
_TRUNCATED_FRAME_COUNT = 6


@dataclass(frozen=True)
class Frame:
    title: str = ""
    history: Sample = ()
    injected: frozenset[Point] = frozenset()
    round: TraceRound | None = None
    has_learner: bool = True
    """False if the statement has no learner, in which case the prediction of `round` is ignored."""

    @property
    def caption(self) -> list[str]:
        if self.round is None:
            return [self.title] if self.title else []
        trace_round = self.round
        label_text = f"label {trace_round.y}" + (
            f": {format_prediction(trace_round)}" if self.has_learner else ""
        )
        return [
            f"{self.title} {truncate_text(format_value(trace_round.x), 14)}",
            label_text,
            format_named_values(trace_round.figures),
        ]

    @property
    def outcome(self) -> str:
        if self.round is None or not self.has_learner:
            return "new point"
        return {None: "abstention", self.round.y: "right answer"}.get(self.round.prediction, "mistake")


def _select_indices(count: int) -> list[int]:
    """Return all indices below `count`, or the first two and last four if `count` exceeds `MAX_FRAMES`."""
    return (
        list(range(count))
        if count <= MAX_FRAMES
        else [0, 1, *range(count + 2 - _TRUNCATED_FRAME_COUNT, count)]
    )


def _build_round_frames(rounds: list[TraceRound], injected: list[bool], has_learner: bool) -> list[Frame]:
    history = tuple((trace_round.x, trace_round.y) for trace_round in rounds)
    return [
        Frame(
            f"Round {t + 1}: x =",
            history[:t],
            frozenset(
                trace_round.x
                for trace_round, is_injected in zip(rounds[: t + 1], injected, strict=False)
                if is_injected
            ),
            rounds[t],
            has_learner,
        )
        for t in _select_indices(len(rounds))
    ]


def build_frames(figure_data: FigureData) -> tuple[list[Frame], int]:
    """Return the frames to draw for `figure_data`, and the frame count before truncation."""
    trace, game = figure_data.trace, figure_data.game
    if trace.attacks:
        target = figure_data.target
        sample = (
            [(x, target(x)) for x in figure_data.points] if target and figure_data.points else trace.sample
        )
        return [
            Frame(
                "Attack on x =",
                (*(example for example in sample if example[0] != attack.round.x), *attack.injected),
                frozenset(x for x, _ in attack.injected),
                attack.round,
            )
            for attack in (trace.attacks[i] for i in _select_indices(len(trace.attacks)))
        ], len(trace.attacks)
    if game is not None:
        rounds_with_predictions = zip(game.transcript.rounds, game.transcript.predictions, strict=True)
        rounds = [TraceRound(x, y, prediction, {}) for (x, y, _), prediction in rounds_with_predictions]
        return _build_round_frames(
            rounds, [r.injected for r in game.transcript.rounds], game.has_learner
        ), len(rounds)
    if trace.rounds:
        return _build_round_frames(list(trace.rounds), [], True), len(trace.rounds)
    if "H" in trace.values and trace.sample:
        return _build_round_frames([TraceRound(x, y, None, {}) for x, y in trace.sample], [], False), len(
            trace.sample
        )
    return [Frame(history=trace.sample)], 1
