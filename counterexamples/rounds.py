"""Converts the rounds of a scenario to and from JSON data. Without noise, the labels must be realizable."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any

from demur.counterexamples.field_codecs import check_keys, prefix_error_location
from demur.internal.errors import InputError
from demur.internal.rationals import format_short_repr, parse_rational
from demur.learners.classes import ConceptClass
from demur.learners.classes.base import parse_list
from demur.learners.game import NO_TARGET, Round
from demur.learners.noise import Noise
from demur.learners.types import Example, Label, Target

_KEYS = ("x", "y", "injected")
_KEY_SET = frozenset(_KEYS)
_MAX_NAMED_ROUNDS = 6


def decode_rounds(
    data: Any,
    concepts: ConceptClass,
    target: Target = NO_TARGET,
    noise: Noise | None = None,
    seed: int = 0,
    location: str = "",
) -> tuple[Round, ...]:
    """Return the rounds in `data`, a list whose entries are objects, `[x, y]` or `[x, y, injected]`.

    An omitted label is computed from `target`, and flipped by `noise` using `seed`. Raise `InputError`,
    prefixed with `location`, if an entry is invalid or, without `noise`, contradicts `target` or `concepts`.
    """
    with prefix_error_location(location, "rounds"):
        entries = parse_list(data, 'a list of rounds, such as [{"x": 0, "y": 1}]')
    rng = Random(seed)
    space = concepts.create_version_space() if target is NO_TARGET and noise is None else None
    informative_rounds: list[tuple[int, Example]] = []
    rounds: list[Round] = []
    try:
        for entry in entries:
            raw_x, raw_y, injected = _parse_round_fields(entry)
            x = concepts.point(raw_x)
            if raw_y is not None:
                y = decode_label(raw_y)
            elif target is NO_TARGET:
                raise InputError("there is no label `y`, and no target to take it from. Give one of them.")
            else:
                y = concepts.label(target, x) ^ (noise is not None and noise.draw_flip(x, rng))
            if space is None:
                if raw_y is not None and noise is None and concepts.label(target, x) != y:
                    raise InputError(
                        f"the target labels {format_short_repr(x)} as {1 - y}, not {y}. "
                        "Check the label, or give `noise`."
                    )
            elif (forced_label := space.get_forced_label(x)) is None:
                space.restrict_to_label(x, y)
                informative_rounds.append((len(rounds) + 1, (x, y)))
            elif forced_label != y:
                raise InputError(
                    f"no concept of class {concepts.name} labels {format_short_repr(x)} as {y}"
                    f"{_format_conflicting_rounds(concepts, informative_rounds, (x, y))}. "
                    "Check the label, or give `noise`."
                )
            rounds.append(Round(x, y, injected))
    except InputError:
        with prefix_error_location(location, f"round {len(rounds) + 1}"):
            raise
    return tuple(rounds)


def _parse_round_fields(entry: Any) -> tuple[Any, Any, bool]:
    if isinstance(entry, list | tuple) and len(entry) in (2, 3):
        x, y, injected = (*entry, False)[:3]
    else:
        if not (isinstance(entry, Mapping) and "x" in entry and entry.keys() <= _KEY_SET):
            check_keys(entry, _KEYS, ("x",))
        x, y, injected = entry["x"], entry.get("y"), entry.get("injected", False)
    if getattr(injected, "ndim", 0) or injected not in (False, True):
        raise InputError(f"`injected` is {format_short_repr(injected)}. Write true or false, without quotes.")
    return x, y, bool(injected)


def decode_label(raw: Any) -> Label:
    try:
        value = (
            raw
            if isinstance(raw, int)
            else parse_rational(raw.tolist() + 0 if hasattr(raw, "tolist") else raw)
        )
    except InputError, TypeError:
        value = None
    if value not in (0, 1, -1):
        raise InputError(f"the label is {format_short_repr(raw)}. Write 0 or 1; -1 also means 0.")
    return int(value == 1)


def _format_conflicting_rounds(
    concepts: ConceptClass, earlier_rounds: list[tuple[int, Example]], example: Example
) -> str:
    """Return a message suffix that lists a minimal subset of `earlier_rounds` inconsistent with `example`.

    The suffix lists no round numbers if the subset has more than `_MAX_NAMED_ROUNDS` rounds.
    """
    round_numbers: list[int] = []
    conflict = [example]
    examples = [example for _, example in earlier_rounds]
    end = len(earlier_rounds)
    while concepts.consistent(conflict):
        if len(round_numbers) == _MAX_NAMED_ROUNDS:
            return ", given the earlier rounds"
        end = bisect_left(
            range(end - 1), True, key=lambda i: not concepts.consistent(conflict + examples[: i + 1])
        )
        round_numbers.insert(0, earlier_rounds[end][0])
        conflict.append(examples[end])
    if len(round_numbers) < 2:
        return "".join(f", given round {number}" for number in round_numbers)
    return f", given rounds {', '.join(map(str, round_numbers[:-1]))} and {round_numbers[-1]}"


def encode_rounds(rounds: Iterable[Round]) -> list[dict[str, Any]]:
    return [{"x": x, "y": y, "injected": True} if injected else {"x": x, "y": y} for x, y, injected in rounds]
