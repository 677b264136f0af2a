"""Random generation and mutation of programs, and the Hypothesis strategy for them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from typing import Any

lazy from hypothesis import strategies as st

from demur.properties.generation.program import GRIDS, Move, Program

type Draw = Callable[[int], int]
"""Draws an integer from 0 to the given maximum."""

FLOAT_GRIDS = GRIDS[:2]

# Each kind of move is repeated in proportion to its probability.
_OPENING_KINDS = ("fan",) * 3 + ("cell", "chain") * 2 + ("anywhere", "open", "tie")
_LOOP_KINDS = ("fan",) * 3 + ("chain", "open", "edge") * 2 + ("cell", "tie", "repeat")
_EVIDENCE_KINDS = ("fan",) * 4 + ("cell", "chain", "open")
_MISTAKE_KINDS = ("edge",) * 3 + ("chain", "fan", "open")
_SINGLE_POINT_KINDS = ("open",) * 3 + ("tie", "anywhere") * 2 + ("repeat",)
_MODES = ("passive", "exploit", "exploit", "exploit-once")
_SEEDS = range(1 << 24)


def wrap_hypothesis_draw(draw: Callable[[st.SearchStrategy[int]], int]) -> Draw:
    """Return a `Draw` that uses the `draw` function of a Hypothesis test or composite strategy."""
    return lambda maximum: draw(st.integers(0, maximum))


def draw_choices(draw: Draw, *options: Sequence[Any]) -> list[Any]:
    """Return one element of each sequence in `options`, using a single call of `draw`."""
    number, choices = draw(prod(map(len, options)) - 1), []
    for sequence in options:
        number, index = divmod(number, len(sequence))
        choices.append(sequence[index])
    return choices


def programs(*, horizon: int, critical: int = 1, **options: Any) -> st.SearchStrategy[Program]:
    """Generate programs of about `horizon` rounds for a learner that predicts after `critical` points."""
    return st.composite(lambda draw: draw_program(wrap_hypothesis_draw(draw), horizon, critical, **options))()


def draw_program(
    draw: Draw,
    horizon: int,
    critical_size: int,
    *,
    shapes: Sequence[str] = ("two-phase", "two-phase", "two-phase", "mix", "free", "free", "free", "free"),
    looks: Sequence[int] = (0, 1, 1, 3),
    spans: Sequence[int] = (1 << 20,),
    grids: Sequence[str] = ("whole",),
    evidence_labels: Sequence[int] = (0, 1),
    mistake_kinds: Sequence[str] = _MISTAKE_KINDS,
    nature: bool = False,
) -> Program:
    """Draw a program of about `horizon` rounds for a learner that predicts after `critical_size` points.

    Its shape, probe counts, span and grid come from `shapes`, `looks`, `spans` and `grids`. The cyclic shapes
    accumulate evidence with a label from `evidence_labels`, and then cause mistakes with a move from
    `mistake_kinds`. With `nature`, moves may also be draws.
    """
    nature_kinds = ("nature",) * 4 * nature

    def draw_move(kinds: Sequence[str], counts: Sequence[int], modes: Sequence[str] = ("passive",)) -> Move:
        kind, count, mode, probe_count, label = draw_choices(
            draw, kinds, counts, modes, looks, (0, 1, 0, 1, 0)
        )
        if kind == "nature":
            return Move(kind, count)
        if mode == "passive":
            return Move(kind, count, label, 0 if 0 in looks else probe_count)
        return Move(kind, count, label, max(1, probe_count), strikes=True, once=mode == "exploit-once")

    shape, opening_length, loop_length, span, grid = draw_choices(
        draw, shapes, (0, 0, 1, 1, 2, 3), (1, 1, 2, 2, 3), spans, grids
    )
    if shape == "two-phase":
        # Mistake bounds use potentials: raise one with one label, then cause mistakes with the other.
        evidence_move = draw_move(
            _OPENING_KINDS, [max(1, horizon * share // 32) for share in (8, 16, 24, 28, 29, 30, 31)]
        )
        opening = [*(draw_move(_OPENING_KINDS, (1, 1, 2)) for _ in range(opening_length // 2)), evidence_move]
        loop = [
            replace(
                draw_move(_MISTAKE_KINDS + nature_kinds, [horizon], ["exploit"]),
                label=1 - evidence_move.label,
            )
        ]
    elif shape in ("cycle", "delayed-cycle"):
        # The bounds are tight on a cycle: accumulate the minimum evidence, cause a mistake, and repeat.
        # A delayed cycle first accumulates evidence for at least half of the game.
        label, is_opposed = draw_choices(draw, evidence_labels, (True, False))
        evidence_move = replace(
            draw_move(_EVIDENCE_KINDS, (critical_size, critical_size, critical_size + 1, 2 * critical_size)),
            label=label,
        )
        counts = (1, 1, 2) if shape == "cycle" else (1, 2, horizon)
        mistake_move = replace(
            draw_move((*mistake_kinds, *nature_kinds), counts, ["exploit"]), label=1 - label
        )
        opening, loop = [Move("chain", 1, 1 - label)] * is_opposed, [evidence_move, mistake_move]
        if shape == "delayed-cycle":
            [eighths] = draw_choices(draw, (4, 5, 6, 7))
            opening.append(replace(evidence_move, count=max(1, horizon * eighths // 8)))
            loop.reverse()
    elif shape == "mix":
        opening, loop = (
            [],
            [
                draw_move(_SINGLE_POINT_KINDS + nature_kinds, (1, 1, 2, critical_size), _MODES)
                for _ in range(loop_length + 2)
            ],
        )
    else:
        near_critical_counts = [
            max(1, critical_size - 1),
            critical_size,
            critical_size,
            critical_size + 1,
            2 * critical_size,
        ]
        powers = [(1 << k) + 1 for k in range(horizon.bit_length() - 1)][-4:]
        horizon_fractions = [max(1, horizon * eighths // 8) for eighths in (1, 2, 4, 6)]
        opening = [
            draw_move(
                _OPENING_KINDS + nature_kinds,
                [1, 1, 2, 3, *near_critical_counts, *powers, *horizon_fractions],
            )
            for _ in range(opening_length)
        ]
        loop = [
            draw_move(
                _LOOP_KINDS + nature_kinds,
                [1, 1, 2, *near_critical_counts, *horizon_fractions[:2], *[horizon] * 4],
                _MODES,
            )
            for _ in range(loop_length)
        ]
    return Program(tuple(opening), tuple(loop), span, grid, *draw_choices(draw, _SEEDS))


def draw_variation(program: Program, horizon: int, draw: Draw) -> Program:
    """Return `program` with a new `count` for one move shorter than `horizon`, and possibly a new seed.

    `draw` selects the move, with a bias towards large counts.
    """
    moves = [*program.opening, *program.loop]
    if burst_indices := [i for i, move in enumerate(moves) if move.count < horizon]:
        *candidate_indices, twelfths, sign = draw_choices(
            draw, burst_indices, burst_indices, (1, 2, 4, 6), (-1, 1)
        )
        move = moves[index := max(candidate_indices, key=lambda i: moves[i].count)]
        # The change of a long move is limited by the rounds that remain for the other moves.
        change = min(move.count, horizon - move.count) * twelfths // 12 + 1
        moves[index] = replace(move, count=max(1, move.count + sign * change))
    keeps_seed, seed = draw_choices(draw, (True, False), _SEEDS)
    split = len(program.opening)
    opening, loop = tuple(moves[:split]), tuple(moves[split:])
    return replace(program, opening=opening, loop=loop, seed=program.seed if keeps_seed else seed)
