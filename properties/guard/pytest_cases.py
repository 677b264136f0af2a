"""Guard as pytest cases, one for each guarantee."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from demur.internal.rationals import format_short_repr
from demur.properties.guard.config import create_guard_config
from demur.properties.guard.coverage import INCONCLUSIVE_ADVICE
from demur.properties.guard.search import GuardResult, guard
from demur.properties.guard.snapshot import is_snapshot

_SEARCH_KEYS = ("seed", "trials", "seconds", "workers", "scheduler", "fixtures", "same", "checks")


@dataclass(frozen=True)
class GuardCase:
    """A callable test case that raises `AssertionError` if `guarantee` is violated or inconclusive."""

    guarantee: str
    learner: Any
    like: str | None
    options: Mapping[str, Any]

    @property
    def __name__(self) -> str:
        """The guarantee's name, which pytest uses as the id of the case."""
        return self.guarantee

    def __repr__(self) -> str:
        return self.guarantee

    def __call__(self) -> None:
        __tracebackhide__ = True
        result = guard(self.learner, self.like, only=self.guarantee, **self.options)
        if reason := result.inconclusive.get(self.guarantee):
            raise AssertionError(f"{self.guarantee} is inconclusive: {reason}. {INCONCLUSIVE_ADVICE}")
        if not result.passed:
            raise AssertionError(_format_failure_message(result))


def guard_cases(learner: Any, like: str | None = None, **options: Any) -> list[GuardCase]:
    """Return one `GuardCase` for `learner` per guarantee of `like` and per additional check.

    The list is for `pytest.mark.parametrize`. The arguments are those of `guard`.
    """
    same, keys = options.get("same", False), {k: v for k, v in options.items() if k not in _SEARCH_KEYS}
    config = create_guard_config(
        learner, like, keys, same, options.get("checks"), same if is_snapshot(same) else None
    )
    return [GuardCase(name, learner, like, options) for name in config.guarantees]


def _format_failure_message(result: GuardResult) -> str:
    violation = result.violation
    assert violation is not None
    parameters = violation.scenario.resolve_learner().parameters
    lines = [
        f"{violation.guarantee} ({result.guarantees[violation.guarantee]})",
        violation.reason,
        f"class: {violation.scenario.concepts}",
        "parameters: "
        + ", ".join(f"{name} = {format_short_repr(value)}" for name, value in parameters.items()),
        *(f"round {t}: x = {format_short_repr(x)}, y = {y}" for t, (x, y) in enumerate(violation.sample, 1)),
        *(
            f"abstains on {format_short_repr(x)} after the injection {format_short_repr(list(injection))}"
            for x, injection in violation.attacks
        ),
    ]
    return "\n".join(lines + [f"saved as {result.counterexample}"] * (result.counterexample is not None))
