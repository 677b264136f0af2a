"""Checks that a learner's predictions depend only on its history, as searches and the solver assume."""

import itertools
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

from demur.internal.errors import UserCodeError
from demur.internal.user_code import format_definition_location
from demur.learners.external.adapter import BlackBox
from demur.learners.protocol import play_round
from demur.learners.types import Learner, Prediction, Sample

_CONTAINERS = (list, dict, set, bytearray)


def check_determinism(build: Callable[[], Learner], sample: Sample) -> None:
    """Raise `UserCodeError` if learners from `build` are nondeterministic on `sample` or share state.

    Do nothing if `sample` is empty or `build` does not return a `BlackBox`. Call this function before a
    search, while class-level and global state is unmodified, and again on the sample that the search returns.
    """
    first = build()
    if not isinstance(first, BlackBox) or not sample:
        return
    shared_before = dict(_iter_shared_values(first.inner))
    generators_before = _get_generator_states()
    expected = list(_play_sample(first, sample))

    def compare_predictions(
        predictions: Iterator[Prediction], method: Any, condition: str, advice: str | None = None
    ) -> None:
        for round_number, (actual, expected_prediction) in enumerate(
            zip(predictions, expected, strict=True), 1
        ):
            if actual != expected_prediction:
                raise UserCodeError(
                    f"{format_definition_location(method)}: {type(first.inner).__name__} predicted "
                    f"{expected_prediction} in round {round_number} of a game, and {actual} in the same "
                    f"round {condition}. {advice or diagnose_mismatch()}"
                )

    def diagnose_mismatch() -> str:
        changed_names = [
            name for name, value in _iter_shared_values(first.inner) if shared_before.get(name) != value
        ]
        seeding_advice = "create a random generator with a fixed seed in __init__"
        if _get_generator_states()[: len(generators_before)] != generators_before:
            return f"It is random: {seeding_advice}."
        if changed_names:
            return (
                f"It keeps state between instances, in {', '.join(changed_names)}: create that in __init__."
            )
        return (
            f"If it is random, {seeding_advice}. "
            "If it keeps state between instances, create that in __init__."
        )

    for _ in range(2):
        compare_predictions(
            _play_sample(build(), sample), first.inner.predict, "when the game was played again"
        )
    compare_predictions(
        _play_interleaved_games(build(), sample, lambda _: build()),
        first.inner.predict,
        "while another instance played",
    )
    if hasattr(first.inner, "copy"):
        advice = "Its copy() must copy everything that update() changes, lists and sets included."
        compare_predictions(
            _play_interleaved_games(build(), sample, _copy_learner),
            first.inner.copy,
            "while a copy played",
            advice,
        )
        compare_predictions(_play_sample_on_copies(build(), sample), first.inner.copy, "as a copy", advice)


def _copy_learner(learner: Any) -> Any:
    return learner.copy()


def _play_sample(learner: Learner, sample: Sample) -> Iterator[Prediction]:
    return (play_round(learner, x, y) for x, y in sample)


def _play_interleaved_games(
    learner: Learner, sample: Sample, create_other: Callable[[Learner], Any]
) -> Iterator[Prediction]:
    """Yield the predictions of `learner` on `sample`, interleaved with runs of other learners.

    Before the rounds at indices 0, n // 4 and n // 2, where n is `len(sample)`, the learner
    `create_other(learner)` plays the suffix of `sample` from that index.
    """
    predictions = _play_sample(learner, sample)
    stops = sorted({0, len(sample) // 4, len(sample) // 2, len(sample)})
    for start, end in itertools.pairwise(stops):
        list(_play_sample(create_other(learner), sample[start:]))
        yield from itertools.islice(predictions, end - start)


def _play_sample_on_copies(learner: Learner, sample: Sample) -> Iterator[Prediction]:
    for example in sample:
        learner = _copy_learner(learner)
        yield from _play_sample(learner, [example])


def _get_generator_states() -> tuple[Any, ...]:
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random is None:
        return (random.getstate(),)
    _, key, *rest = numpy_random.get_state()
    return (random.getstate(), key.tobytes(), *rest)


def _iter_shared_values(learner: Any) -> Iterator[tuple[str, Any]]:
    """Yield (name, number or container length) for each variable that instances of `learner` may share.

    The variables are the class attributes, the default arguments of `__init__`, and the globals of `update`.
    """
    learner_class = type(learner)
    variables = {
        f"{base.__name__}.{name}": value
        for base in learner_class.__mro__[:-1]
        for name, value in vars(base).items()
    }
    variables |= {
        f"the global {name}": value for name, value in getattr(learner.update, "__globals__", {}).items()
    }
    for value in getattr(learner_class.__init__, "__defaults__", None) or ():
        if isinstance(value, _CONTAINERS):
            variables["a default argument of __init__"] = value
    for name, value in variables.items():
        if not name.endswith("__") or "default" in name:
            if isinstance(value, _CONTAINERS):
                yield name, len(value)
            elif isinstance(value, int | float):
                yield name, value
