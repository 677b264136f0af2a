"""A named adversary on thresholds, as the value of a statement's variable."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from demur.counterexamples.scenario import Scenario
from demur.internal.errors import InputError
from demur.internal.rationals import parse_rational
from demur.internal.suggestions import format_unknown_name
from demur.learners.classes import Thresholds
from demur.learners.distributions import Uniform
from demur.learners.game import NO_TARGET, Adversary, View
from demur.learners.types import Point, Sample
from demur.properties.adversaries.batches import BATCH_ADVERSARIES
from demur.properties.adversaries.catalog import build_adversary

_NAMES = ("nature", *BATCH_ADVERSARIES)
_IGNORE_LABELS = ("nature", "opening", "two-points", "even-batches", "padded-batches", "outer-thirds")


@dataclass(frozen=True)
class NamedAdversary:
    """The bundled adversary `name` as a function of the history, which it replays on each call."""

    name: str
    parameters: tuple[tuple[str, Any], ...]

    @property
    def is_fixed(self) -> bool:
        return self.name in _IGNORE_LABELS

    @property
    def peeks(self) -> bool:
        return self.name == "outer-thirds"

    @property
    def strategy(self) -> dict[str, Any]:
        """The adversary in the format of `Scenario.strategy`."""
        return {"name": self.name, **dict(self.parameters)}

    def create_adversary(self) -> Adversary:
        return build_adversary(Scenario(Thresholds(), strategy=self.strategy), Random(0))

    def __call__(self, history: Sample, draw: Point | None = None) -> Point | None:
        adversary, view = self.create_adversary(), View(Thresholds(), len(history) + 1, Uniform(), NO_TARGET)
        view.draw = draw
        for x, y in history:
            adversary.move(view)
            view.history.append((x, int(y)))
        return adversary.move(view)


def create_named_adversary(name: str, **parameters: Any) -> NamedAdversary:
    return decode_named_adversary({"name": name, **parameters})


def decode_named_adversary(data: Mapping[str, Any]) -> NamedAdversary:
    if not isinstance(name := data["name"], str) or name not in _NAMES:
        raise InputError(format_unknown_name("adversary", name, ["policy", *_NAMES]))
    value = NamedAdversary(
        name, tuple(sorted((key, parse_rational(raw)) for key, raw in data.items() if key != "name"))
    )
    value.create_adversary()
    return value
