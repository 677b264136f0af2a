"""The result types of `attack`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from demur.counterexamples.scenario import Scenario
from demur.internal.confidence import Estimate
from demur.internal.long_numbers import format_record, to_printable_number
from demur.learners.injection_candidates import Injection
from demur.learners.types import Point
from demur.properties.generation.program import Program


@dataclass(frozen=True)
class Candidate:
    """A sequence, a sample or an adversary, with the score measured during the search."""

    score: float
    scenario: Scenario
    found_by: str
    injections: Mapping[Point, Injection] = field(default_factory=dict)
    program: Program | None = None
    """The program that generated the sequence, if any."""


@dataclass(frozen=True)
class AttackResult:
    objective: str
    value: int | float
    """The value of `objective` on the rounds of `scenario`, or `estimate.mean` if `estimate` is not None."""
    scenario: Scenario
    """The scenario whose rounds or strategy attain `value`. For `attackable`, its rounds are the sample."""
    found_by: str
    """The name of the adversary, or the index of the trial, that produced `scenario`."""
    trials: int
    out_of_time: bool
    estimate: Estimate | None = None
    """The estimate from independent games, which were not used to select the adversary."""
    like: str | None = None
    """The name of the reference learner to which `bound` belongs."""
    bound: Fraction | float | None = None
    bound_is_refuted: bool = False
    """Whether `bound` is stated by a source and has been refuted."""
    injections: Mapping[Point, Injection] = field(default_factory=dict)
    """For `attackable`: the injection that makes the learner abstain, for each attackable point."""
    bound_applies: bool = False
    """Whether `scenario` satisfies the premises of `bound`."""
    violates_bound: bool = False
    """Whether `bound` applies and is exceeded by an exact count or a statistically significant estimate."""

    __repr__ = format_record

    def __post_init__(self) -> None:
        if isinstance(self.bound, Fraction):
            object.__setattr__(self, "bound", to_printable_number(self.bound))

    @property
    def exceeds_bound(self) -> bool:
        lower_estimate = self.value if self.estimate is None else self.estimate.low
        return self.bound is not None and lower_estimate > self.bound
