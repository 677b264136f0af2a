"""The verdict on one claim, with its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from demur.claims.claim import Claim
from demur.counterexamples.store import Counterexample
from demur.properties.solver.noisy.estimation import GameEstimate
from demur.symbolic.kernel import Step
from demur.symbolic.syntax.statement import Statement

PASSING = ("proved", "conditional", "bounded", "tested")
UNSETTLED = ("conditional", "bounded", "tested")
"""The passing verdicts that leave a claim neither proved nor refuted."""


@dataclass(frozen=True)
class SearchStatistics:
    """The case counts and the coverage of the search for a counterexample."""

    cases: int = 0
    satisfied: int = 0
    """The number of cases that satisfied the premises."""
    undecided: int = 0
    vacuous: int = 0
    """The number of cases whose bound was at least T."""
    slack: str | None = None
    """The minimum difference between the two sides of the conclusion."""
    exhausted: str | None = None
    """A description of the range that was searched exhaustively, or None."""
    obstacle: str = ""
    """The reason why the first undecided case was undecided, or a timeout message."""


@dataclass(frozen=True)
class Result:
    id: str
    verdict: str
    claim: Claim | None = None
    """The claim, or None if the code that creates it raised an exception."""
    reason: str = ""
    """The reason why the verdict is not stronger, or the error message."""
    trusts: tuple[str, ...] = ()
    """The facts that a proof uses, or the methods that evaluated the witness or the cases of the search."""
    open_steps: tuple[str, ...] = ()
    proofs: tuple[Step, ...] = ()
    """The proof that the kernel accepted, and the proof that the statement is well defined."""
    twin: Statement | None = None
    searched: SearchStatistics = SearchStatistics()
    witness: Counterexample | None = None
    """Values that refute the claim or, for an existential claim, satisfy it."""
    counterexample: Path | None = None
    rediscovered: bool | None = None
    """Whether the search rediscovered a witness. None unless `check` ran with `fresh`."""
    extent: str = ""
    """For a false bound, the range on which it holds and the largest observed ratio of its sides."""
    timeouts: tuple[str, ...] = ()
    """The phases that exceeded the claim's CPU time budget."""
    estimates: Mapping[str, GameEstimate] = field(default_factory=dict)
    """The witness's quantities that were measured in real games, by experiment key."""

    @property
    def has_proof(self) -> bool:
        return self.verdict in ("proved", "conditional")

    @property
    def as_expected(self) -> bool:
        if self.claim is None or self.verdict not in (*PASSING, "refuted"):
            return False
        if self.claim.expect is not None:
            return self.verdict == self.claim.expect
        return self.verdict in (PASSING if self.claim.proof is None else ("proved", "conditional"))

    def has_passing_verdict(self, require_proved: bool) -> bool:
        """Return whether `as_expected` is true and, if `require_proved`, `verdict` is not in `UNSETTLED`."""
        return self.as_expected and not (require_proved and self.verdict in UNSETTLED)
